"""Families: copies and near-copies of a row that share its outcome, so that memory would pay."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression

from edcpaper.benchmark.screening.twins import Column, Integers, Twins, find_twins, telling_columns
from edcpaper.costs import Floats, Mask

FEWEST_ROWS = 20
SORTINGS = 32
FIRST_LOOK, LARGE = 8, 30_000  # a large table is sorted only so often, unless that finds families
JUDGED_ROWS = 30_000  # about; the verdict on a larger table is from a sample of whole chains
LEAST_GAIN, LEAST_Z = 0.035, 3


def find_families(features: pd.DataFrame, positive: ArrayLike) -> Integers | None:
    """A number for each row, shared by the rows of one family. None if the table has no families.

    *Twins* are rows that are more alike than chance would make them. They are families if a twin
    tells of a row's outcome what neither a model nor a similar stranger does: a split at random
    then rewards a model for remembering. Outcomes settle only that verdict. Who is whose relative
    comes from the features, and a row without relatives has a number of its own.

    >>> stream = np.random.default_rng(0)
    >>> table, positive = pd.DataFrame(stream.random((300, 4))), stream.random(300) < 0.3
    >>> find_families(table, positive) is None
    True
    >>> families = find_families(pd.concat([table, table]), np.tile(positive, 2))
    >>> bool((families[:300] == families[300:]).all())
    True
    """
    positive = np.asarray(positive, bool)
    if positive.shape != (len(features),):
        raise ValueError(f"positive needs {len(features)} values, but has shape {positive.shape}.")
    if len(positive) < FEWEST_ROWS or positive.all() or not positive.any():
        return None
    columns = telling_columns(features)
    if not columns:
        return None
    large = len(positive) > LARGE
    twins = find_twins(columns, FIRST_LOOK if large else SORTINGS)
    near, exact = memory_gains(columns, twins, positive)
    if near.counts:
        return find_twins(columns, SORTINGS).chain if large else twins.chain
    if exact.counts:
        return pd.factorize(twins.original)[0]
    return None


class Gain(NamedTuple):
    """The share of the outcome's variance that only memory explains, and its z-score."""

    share: float
    z: float

    @property
    def counts(self) -> bool:
        return self.share >= LEAST_GAIN and self.z >= LEAST_Z


def memory_gains(columns: list[Column], twins: Twins, positive: Mask) -> tuple[Gain, Gain]:
    """What remembering a row's twin would gain, and what remembering its copy would.

    A model's error on a row is multiplied by its error on the other row. Where the model has
    missed a real pattern, it errs likewise on a stranger nearby, so that product is taken off.
    """
    stream, chains = np.random.default_rng(0), twins.chain.max() + 1
    draw, half = stream.random(chains)[twins.chain], stream.integers(2, size=chains)[twins.chain]
    judged = draw <= np.quantile(draw, min(JUDGED_ROWS / len(draw), 1))
    wanted = np.union1d(np.flatnonzero(judged), twins.stranger[judged & (twins.stranger >= 0)])
    errors = _errors(columns, positive, half, judged, wanted)
    strangers_errors = np.where(twins.stranger < 0, 0, errors[twins.stranger])

    def gain(other: Integers, counted: Mask) -> Gain:
        shared = (errors * (errors[other] - strangers_errors))[counted & (other >= 0)]
        spread = np.sqrt(2) * np.linalg.norm(shared)  # a pair can be counted from both ends
        return Gain(shared.sum() / counted.sum() / positive.var(), shared.sum() / (spread or 1))

    distinct = twins.original == np.arange(len(positive))
    return gain(twins.twin, judged & distinct), gain(twins.copy, judged)


def _errors(
    columns: list[Column], positive: Mask, half: Integers, taught: Mask, wanted: Integers
) -> Floats:
    """On the `wanted` rows, the errors of boosted trees that learned the other `half`.

    Their guesses are rescaled to fit. Twins get one guess, and would otherwise share its noise.
    """

    def inputs(rows: Integers) -> Integers:
        return np.column_stack([column.places[rows] for column in columns])

    guess = np.zeros(len(positive))
    for side in (0, 1):
        train, test = np.flatnonzero(taught & (half != side)), wanted[half[wanted] == side]
        if len(train) and len(test):
            trees = HistGradientBoostingRegressor(
                max_iter=20, learning_rate=0.2, max_leaf_nodes=12, max_bins=63, early_stopping=False
            )
            trees.fit(inputs(train), positive[train])
            guess[test] = trees.predict(inputs(test))
    line = LinearRegression(positive=True).fit(guess[wanted, None], positive[wanted])
    return positive - line.predict(guess[:, None])
