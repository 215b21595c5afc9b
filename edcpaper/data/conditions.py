"""The conditions of a formula. Each is 1, 0, or NaN where a missing value leaves it open."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.costs import Floats
from edcpaper.data.levels import MISSING, as_levels, distinct_levels, level_codes, level_key
from edcpaper.data.times import as_days


def where(condition: Floats, then: Any, otherwise: Any) -> Floats:
    return np.where(np.isnan(condition), np.nan, np.where(condition, then, otherwise))


def negation(condition: Floats) -> Floats:
    return where(condition, 0, 1)


def both(one: Floats, other: Floats) -> Floats:
    """False as soon as one side is, even if the other is open."""
    return np.where((one == 0) | (other == 0), 0, where(one * other, 1, 0))


def either(one: Floats, other: Floats) -> Floats:
    return negation(both(negation(one), negation(other)))


def holds(column: pd.Series, text: str, seen: Collection[str]) -> Floats:
    """Whether each value is `text`, in any spelling unless both were `seen`. "" asks for a gap."""
    rows, names = distinct_levels(column)
    same = level_codes([text], column) == 0
    if text in seen:
        rivals = [position for position, name in enumerate(names) if name != text and name in seen]
        same &= ~np.isin(rows, rivals)
    means_missing = np.array([*(name.lower() in MISSING for name in names), True])
    gap = means_missing[rows] & ~same
    return np.where(gap, np.nan, same) if text else (gap | same).astype(np.float64)


def keys_of(*columns: pd.Series) -> list[Floats]:
    """Columns of text as numbers that are equal where the values are the same."""
    codes, found = pd.factorize(pd.concat(map(as_levels, columns)))
    keys = pd.factorize(np.array([*map(level_key, found)], dtype=object))[0]
    return np.split(np.append(keys, np.nan)[codes], len(columns))


def days_of(*sides: pd.Series) -> list[Floats] | None:
    """The sides in days, if all their values are dates, or all are durations."""
    for kind in ("date", "duration"):
        days = [as_days(side, kind) for side in sides]
        if all(map(_only_gaps_unread, sides, days)):
            return days
    return None


def _only_gaps_unread(values: pd.Series, days: Floats) -> bool:
    unread = as_levels(values)[np.isnan(days)].dropna()
    return unread.str.lower().isin(MISSING).all()
