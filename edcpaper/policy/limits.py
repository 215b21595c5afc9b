"""Acting on only so many cases. Equal scores never fall by the order of the file."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edcpaper.costs import Floats, Mask
from edcpaper.data.levels import as_levels


def places(capacity: float, rows: int) -> int:
    """How many of `rows` cases a capacity lets through."""
    return int(capacity * rows + 1e-9)


def ranks(scores: Floats, ids: pd.Series | None = None) -> NDArray[np.intp]:
    """1 for the highest score.

    Equal scores go by a hash of their identifier, so that sorting the file changes nothing.
    Without identifiers they go by a fixed shuffle, which favours no part of the file.
    """
    keys: list[Any] = [np.random.default_rng(0).permutation(len(scores))]
    if ids is not None and len(scores) > 1:
        keys.append(pd.util.hash_array(as_levels(ids).fillna("").to_numpy(), categorize=False))
    order = np.lexsort([*keys, -scores])
    return order.argsort() + 1


def acts(scores: Floats, capacity: float | None, ids: pd.Series | None = None) -> Mask:
    """The cases worth acting on, cut to the best-ranked `capacity` share of all cases."""
    if capacity is None:
        return scores >= 0
    return (scores >= 0) & (ranks(scores, ids) <= places(capacity, len(scores)))


def among_best(scores: Floats, count: int) -> Floats:
    """Each case's chance of being among the best `count`, if equal scores draw lots.

    >>> among_best(np.array([9, 5, 5, 1]), 2)
    array([1. , 0.5, 0.5, 0. ])
    """
    ordered = np.sort(-scores)
    better = ordered.searchsorted(-scores)
    equal = ordered.searchsorted(-scores, "right") - better
    return ((count - better) / equal).clip(0, 1)


def rows_by_period(rows: int, periods: Any = None) -> list[NDArray[np.intp]]:
    """The positions of each period's rows. Without periods, all rows are one."""
    if periods is None:
        return [np.arange(rows)]
    codes, found = pd.factorize(np.asarray(periods), use_na_sentinel=False)
    return [np.flatnonzero(codes == code) for code in range(len(found))]


def within_limit(scores: Floats, capacity: float | None, periods: Any = None) -> Floats:
    """`acts` as chances, so that no lot is drawn. The capacity holds inside each period."""
    chances = (scores >= 0).astype(float)
    if capacity is not None:
        for rows in rows_by_period(len(scores), periods):
            chances[rows] *= among_best(scores[rows], places(capacity, len(rows)))
    return chances


def cutoff(scores: Floats, capacity: float) -> float | None:
    """The score at which the capacity is reached: zero if it never is, and None if it is empty."""
    count = places(capacity, len(scores))
    if count == 0:
        return None
    return max(float(np.sort(scores)[-count]), 0.0)
