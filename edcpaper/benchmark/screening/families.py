"""Families: copies and near-copies of a row that share its outcome, so that memory would pay."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingRegressor

from edcpaper.benchmark.screening.twins import Column, Integers, Twins, find_twins, telling_columns
from edcpaper.costs import Floats, Mask

FEWEST_ROWS = 20
SORTINGS = 32
FIRST_LOOK, LARGE = 8, 30_000  # a large table is sorted only so often, unless that finds families
JUDGED_ROWS = 10_000  # about
LEAST_GAIN, LEAST_Z = 0.03, 3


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
    twins = find_twins(columns, FIRST_LOOK if len(positive) > LARGE else SORTINGS)
    gain, z = memory_gain(columns, twins, positive)
    if gain < LEAST_GAIN or z < LEAST_Z:
        return None
    if len(positive) > LARGE:
        twins = find_twins(columns, SORTINGS)
    return twins.family


def memory_gain(columns: list[Column], twins: Twins, positive: Mask) -> tuple[float, float]:
    """The share of the outcome's variance that only a twin explains, and its z-score.

    A model's error on a row is multiplied by its error on the row's twin. Where the model has
    missed a real pattern, it errs likewise on a stranger nearby, so that product is taken off.
    """
    stream = np.random.default_rng(0)
    draw = stream.random(twins.family.max() + 1)[twins.family]  # one for each family
    judged = draw <= np.quantile(draw, min(JUDGED_ROWS / len(draw), 1))
    rows = np.flatnonzero(judged & (twins.twin >= 0))
    if not len(rows):
        return 0, 0
    twin, stranger = twins.twin[rows], twins.stranger[rows]
    wanted = np.unique(np.concatenate([rows, twin, stranger]))
    errors = _errors(columns, positive, twins.family % 2, judged, wanted)
    shared = errors[rows] * (errors[twin] - np.where(stranger < 0, 0, errors[stranger]))
    by_family = np.bincount(twins.family[rows], shared)
    z = by_family.sum() / (np.linalg.norm(by_family) or 1)
    return shared.sum() / judged.sum() / positive.var(), z


def _errors(
    columns: list[Column], positive: Mask, half: Integers, taught: Mask, wanted: Integers
) -> Floats:
    """On the `wanted` rows, the errors of boosted trees that learned the other `half`."""

    def inputs(rows: Integers) -> Integers:
        return np.column_stack([column.places[rows] for column in columns])

    errors = np.zeros(len(positive))
    for side in (0, 1):
        train, test = np.flatnonzero(taught & (half != side)), wanted[half[wanted] == side]
        if len(train) and len(test):
            trees = HistGradientBoostingRegressor(
                max_iter=20, learning_rate=0.2, max_leaf_nodes=12, max_bins=63, early_stopping=False
            )
            trees.fit(inputs(train), positive[train])
            errors[test] = positive[test] - trees.predict(inputs(test))
    return errors
