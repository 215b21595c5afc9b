"""How a new file has left what training saw."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.special import bdtr

from edcpaper.costs import Floats, name_rows
from edcpaper.data.encoding import Column
from edcpaper.policy.profile import FEW_VALUES, Profile, Value, values_of

NOTABLE = 0.02  # a share of rows
SHIFTED = 0.05  # the least change in a common value's share
ENOUGH = 20  # rows, to judge a distribution by


def drift_in(profile: Profile, cases: pd.DataFrame) -> list[str]:
    """A sentence for each way in which a feature, or a column of a cost, has moved."""
    columns = profile.columns_in(cases)
    if len(cases) == 1:  # taking each column out of the frame would be a quarter of a case's time
        case = dict(zip(cases.columns.tolist(), cases.to_numpy(object)[0], strict=True))
        columns = [column for column in columns if not _familiar(column, case[column.name])]
    return [
        f"{column.name}: {way}."
        for column in columns
        for way in drift(column, cases[column.name], profile.shares.get(column.name))
    ]


def _familiar(column: Column, value: object) -> bool:
    if column.kind == "category":
        return isinstance(value, str) and value in column.levels
    return isinstance(value, float) and column.low <= value <= column.high


def drift(
    column: Column, values: pd.Series, shares: Mapping[Value, float] | None = None
) -> list[str]:
    """How the new values have left what training saw. `shares` are those of its common values."""
    cells = values_of(column, values)
    known, found = cells[~pd.isna(cells)], []
    gaps = len(cells) - len(known)
    if _unusual(gaps, len(cells), column.missing_rate, NOTABLE):
        now, before = gaps / len(cells), column.missing_rate
        found.append(f"{now:.1%} of values are missing, against {before:.1%} in training")
    if not len(known):
        return found
    if column.kind == "category":
        moved = [*_new_categories(column, cells)]
    else:
        moved = [*_new_range(column, cells)]
    return found + (moved or [*_new_shares(column, known, shares or {})])


def _unusual(count: int, rows: int, before: float, least: float, chance: float = 0.001) -> bool:
    """Whether a share has moved by more than `least`, and by more than chance explains."""
    if before == 0:
        return bool(count > 0)
    if abs(count / rows - before) <= least:
        return False
    so_few, so_many = bdtr(count, rows, before), bdtr(rows - count, rows, 1 - before)
    return bool(min(so_few, so_many) < chance)


def _new_categories(column: Column, levels: np.ndarray) -> Iterator[str]:
    known = {*column.levels, None}
    others = [level for level in levels if level not in known]
    if not others:
        return
    new = pd.Series(others, dtype=object)
    new = new[column.codes(new) < 0]
    if len(new) and _unusual(len(new), len(levels), column.other_rate, NOTABLE):
        names = ", ".join(map(repr, new.value_counts().index[:5]))
        yield f"{len(new) / len(levels):.1%} of rows have a category unknown to training: {names}"


def _new_range(column: Column, numbers: Floats) -> Iterator[str]:
    beyond = np.fmax(column.low - numbers, numbers - column.high)
    outside = np.count_nonzero(beyond > 0)
    if outside > NOTABLE * len(numbers) or (
        outside and np.nanmax(beyond) > column.high - column.low
    ):
        limits = f" {column.low:g} to {column.high:g}" if column.kind == "number" else ""
        rows = name_rows(beyond > 0, first=1)
        yield f"values lie outside the training range{limits}, in data {rows}"
    elif len(column.knots) > FEW_VALUES and np.count_nonzero(~np.isnan(numbers)) >= ENOUGH:
        if abs(np.interp(np.nanmedian(numbers), column.knots, column.scores)) > 1.5:
            yield "its typical value has moved to an end of the training range"


def _new_shares(column: Column, known: np.ndarray, shares: Mapping[Value, float]) -> Iterator[str]:
    """The common value whose share has moved most. So a flag that is now always set is drift."""
    if len(known) < ENOUGH or column.kind not in ("number", "category"):
        return
    if column.kind == "category":
        known = column.respelt(pd.Series(known)).to_numpy()
    counts = {value: int((known == value).sum()) for value in shares}
    moved = [v for v in shares if _unusual(counts[v], len(known), shares[v], SHIFTED, 1e-4)]
    if moved:
        value = max(moved, key=lambda v: abs(counts[v] / len(known) - shares[v]))
        name = repr(value) if isinstance(value, str) else f"{value:g}"
        yield (
            f"{counts[value] / len(known):.1%} of values are {name}, against {shares[value]:.1%} "
            "in training"
        )
