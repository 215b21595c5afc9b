"""The mean of each cost, given a case's features, for when the cost itself is not known in time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingRegressor

from edcpaper.blend.folds import Indices, fold_numbers, held_rows, pieces
from edcpaper.blend.inputs import Cells, Coder, TreeInputs
from edcpaper.blend.learners import boosted
from edcpaper.blend.trees import Trees
from edcpaper.costs import Floats, Mask, per_row
from edcpaper.models.groups import group_numbers

PAID_BY_POSITIVES = {"fp_cost": False, "fn_cost": True, "tp_cost": True, "tn_cost": False}
FEWEST, MOST = 20, 100_000  # rows to learn a cost from. With fewer, its mean stands for it.


def where_paid(name: str, cost: ArrayLike, positive: Mask) -> Floats:
    """A checked cost for each row, with zero for the class that never pays it, blank or not."""
    if np.shape(cost) == positive.shape:
        paid = pd.Series(np.asarray(cost)).where(positive == PAID_BY_POSITIVES[name], 0)
        cost = paid.to_numpy(na_value=np.nan)
    return per_row(name, cost, len(positive))


def gives_label_away(name: str, cost: ArrayLike, positive: Mask) -> bool:
    """Whether the cost is zero or blank for the class that never pays it, but not for the other."""
    if np.shape(cost) != positive.shape:
        return False
    filled = pd.Series(np.asarray(cost)).fillna(0).to_numpy() != 0
    paid = positive == PAID_BY_POSITIVES[name]
    return bool(filled[paid].any() and not filled[~paid].any() and not paid.all())


@dataclass
class Amount:
    """One cost's mean, `origin + unit * exp(trees)`, kept between the least and the most paid."""

    inputs: TreeInputs
    trees: Trees
    origin: Floats
    unit: Floats
    limits: Floats

    @classmethod
    def fit(
        cls,
        coder: Coder,
        cells: Cells,
        paid: Floats,
        stream: np.random.Generator,
        groups: Indices | None = None,
    ) -> Amount:
        """The gamma loss aims at the mean and bears heavy tails, but needs values above zero."""
        side = -1 if paid.mean() < 0 else 1
        floor = min((side * paid).min(), 0)
        origin = side * (floor - 0.1 * (side * paid - floor).mean())
        target = (paid - origin) / (paid - origin).mean()
        folds = fold_numbers(np.zeros(len(paid)), stream, groups)
        plan, inputs = TreeInputs.fit(coder, cells, target, folds)
        booster = HistGradientBoostingRegressor(
            "gamma",
            learning_rate=0.25,
            max_iter=60,
            max_leaf_nodes=6,
            min_samples_leaf=int(np.clip(len(paid) // 20, 3, 20)),
            l2_regularization=1,
            n_iter_no_change=5,
            tol=1e-4,
        )
        trees, _ = boosted(booster, inputs, target, folds, held_rows(folds, 1500))
        unit = np.sum(paid - origin) / np.exp(trees.sums(inputs)).sum()  # the total is then right
        return cls(plan, trees, origin, unit, np.array([paid.min(), paid.max()]))

    def predict(self, cells: Cells) -> Floats:
        logarithms = np.hstack(
            [self.trees.sum(self.inputs.transform(cells[n])) for n in pieces(cells)]
        )
        return self._money(logarithms)

    def without(self, cells: Cells) -> Floats:
        """For each cell, its row's estimate with that cell's part in it taken out."""
        logarithms = np.zeros(cells.shape)
        for rows in pieces(cells):
            pushes = np.zeros((inputs := self.inputs.transform(cells[rows])).shape)
            logarithms[rows] = self.trees.sum(inputs, pushes)[:, None]
            np.subtract.at(logarithms[rows].T, self.inputs.owner, pushes.T)
        return self._money(logarithms)

    def _money(self, logarithms: Floats) -> Floats:
        least, most = self.limits
        return np.clip(self.origin + self.unit * np.exp(logarithms), least, most)


class CostModel:
    """Estimates costs from features. Each is learned from the class that can pay it.

    >>> table = pd.DataFrame({"size": np.arange(200) % 2})
    >>> positive = np.arange(200) < 100
    >>> claim = np.where(positive, 100 + 400 * table["size"], np.nan)
    >>> costs = CostModel().fit(table, positive, fp_cost=7, fn_cost=claim).predict(table[:2])
    >>> costs["fp_cost"], costs["fn_cost"].round(-2)
    (array([7., 7.]), array([100., 500.]))
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.constants: dict[str, float] = {}
        self.amounts: dict[str, Amount] = {}
        self.estimated: list[str] = []  # the costs that differed between the rows that paid them

    def fit(
        self,
        table: pd.DataFrame,
        positive: Mask,
        coder: Coder | None = None,
        *,
        groups: ArrayLike | None = None,
        **costs: Any,
    ) -> Self:
        """Each cost is a number, or one for each row. `coder` is one already fitted to `table`."""
        self.coder, positive = coder or Coder.fit(table), np.asarray(positive)
        self.constants, self.amounts, self.estimated = {}, {}, []
        numbers = group_numbers(groups, len(table))
        for name, cost in costs.items():
            if cost is None:
                continue
            stream = np.random.default_rng([self.seed, list(PAID_BY_POSITIVES).index(name)])
            rows = stream.permutation(np.flatnonzero(positive == PAID_BY_POSITIVES[name]))
            paid = where_paid(name, cost, positive)[rows]
            varies = np.ptp(paid[:MOST]) > 0
            self.estimated += [name] if np.ptp(paid) else []
            own_groups = None if numbers is None else numbers[rows[:MOST]]
            can_split = own_groups is None or np.ptp(own_groups) > 0
            if varies and can_split and len(paid) >= FEWEST:
                cells = self.coder.cells(table.iloc[rows[:MOST]])
                self.amounts[name] = Amount.fit(self.coder, cells, paid[:MOST], stream, own_groups)
            else:
                self.constants[name] = float(paid.mean() if np.ptp(paid) else paid[0])
        return self

    def predict(self, table: pd.DataFrame, skip: Any = ()) -> dict[str, Floats]:
        """Each cost that `fit` was given, less those named in `skip`."""
        costs = {n: np.full(len(table), c) for n, c in self.constants.items() if n not in skip}
        if amounts := {name: amount for name, amount in self.amounts.items() if name not in skip}:
            cells = self.coder.cells(table)
            costs |= {name: amount.predict(cells) for name, amount in amounts.items()}
        return costs
