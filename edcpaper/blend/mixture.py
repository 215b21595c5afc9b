"""Three learners, each calibrated on rows that it did not learn, and their weighted sum."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from edcpaper.blend.additive import Curves, curves
from edcpaper.blend.calibration import fit_tails, tails
from edcpaper.blend.folds import Indices, fold_numbers, held_rows, pieces
from edcpaper.blend.inputs import Cells, Coder, TreeInputs
from edcpaper.blend.learners import boosted, extra_trees, forest_odds
from edcpaper.blend.trees import Trees
from edcpaper.costs import Floats, Mask

MEMBERS = ("logistic regression", "extra trees", "boosted trees")
TRUST = (0.2, 0.2, 0.6)  # their weights, until the held-out rows say otherwise


@dataclass
class Blend:
    """No weight is negative, so a column that is monotonic in every member stays so."""

    curves: Curves
    inputs: TreeInputs
    forest: Trees
    booster: Trees
    calibration: Floats  # a column for each member: its two weights and its intercept
    weights: Floats  # of the calibrated members, as `fit_tails` gives them

    @classmethod
    def fit(
        cls,
        coder: Coder,
        cells: Cells,
        positive: Mask,
        signs: Indices,
        seed: int,
        groups: Indices | None = None,
    ) -> Blend:
        streams = np.random.default_rng(seed).spawn(3)
        folds = fold_numbers(positive, streams[0], groups)
        held = held_rows(folds, 15_000, positive)
        plan, inputs = TreeInputs.fit(coder, cells, positive.astype(np.float64), folds)
        settings = HistGradientBoostingClassifier(
            learning_rate=0.12,
            max_iter=min(1000 // len(np.unique(folds[held])), 300),
            max_leaf_nodes=16,
            min_samples_leaf=int(np.clip(len(cells) // 20, 1, 10)),
            l2_regularization=1,
            max_features=0.3,
            monotonic_cst=plan.signs(signs),
            n_iter_no_change=10,
            tol=1e-4 * np.var(positive),
        )
        additive, first = curves(coder, cells, positive, folds, held, signs, streams[1])
        forest, second = extra_trees(inputs, positive, groups, held, plan.signs(signs), streams[2])
        booster, third = boosted(settings, inputs, positive, folds, held)
        scores, known = np.column_stack([first, second, third]), positive[held]
        calibration = np.column_stack([fit_tails(member, known) for member in scores.T])
        weights = fit_tails(tails(scores, *calibration), known, TRUST, penalty=2)
        return cls(additive, plan, forest, booster, calibration, weights)

    def members(self, cells: Cells, pushes: Floats | None = None) -> Floats:
        """Each member's calibrated log-odds, of shape (rows, members).

        If `pushes` is given, in the shape of `cells`, it gets each cell's part in the `mix`.
        """
        sums = np.empty((len(cells), len(MEMBERS)))
        for rows in pieces(cells):
            sums[rows] = self._sums(cells[rows], None if pushes is None else pushes[rows])
        return self._calibrated(sums)

    def mix(self, members: Floats) -> Floats:
        """The blend's log-odds."""
        return self._weighted(members).sum(axis=1) + self.weights[-1]

    def _calibrated(self, sums: Floats) -> Floats:
        first, share, third = sums.T
        return tails(np.column_stack([first, forest_odds(share), third]), *self.calibration)

    def _weighted(self, members: Floats) -> Floats:
        return tails(members, *self.weights[:-1].reshape(2, len(MEMBERS)))

    def _sums(self, cells: Cells, pushes: Floats | None) -> Floats:
        """A member's pushes add up to its own sum. They are stretched to add up to its term."""
        inputs, first = self.inputs.transform(cells), self.curves.pushes(cells)
        parts: Any = (None, None) if pushes is None else np.zeros((2, *inputs.shape))
        second, third = parts
        trees = self.forest.sum(inputs, second), self.booster.sum(inputs, third)
        sums = np.column_stack([first.sum(axis=1) + self.curves.intercept, *trees])
        if pushes is not None:
            start = np.array([[self.curves.intercept, self.forest.base, self.booster.base]])
            rise = self._weighted(self._calibrated(sums)) - self._weighted(self._calibrated(start))
            a, b, c = np.hsplit(rise / np.where(sums == start, 1, sums - start), len(MEMBERS))
            pushes[:] = a * first
            np.add.at(pushes.T, self.inputs.owner, (b * second + c * third).T)
        return sums
