"""Why a case got its decision, in words such as "DEBTINC is 48 (typical: 35)"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.costs import Floats, Mask
from edcpaper.data.encoding import Column, as_levels

Typical = dict[str, float | str]
REASONS = 3
SLIGHT = 0.2  # a column that pushes less than this share of the case's strongest is no reason


def typical_values(columns: Sequence[Column], training: pd.DataFrame) -> Typical:
    """Each column's median, or its commonest category. A column that is all gaps has none."""
    typical: Typical = {}
    for column in columns:
        known = training[column.name].dropna()
        if len(known) and column.kind == "category":
            typical[column.name] = as_levels(known).mode()[0]
        elif len(known):
            typical[column.name] = float(np.quantile(column.numbers(known), 0.5, method="lower"))
    return typical


def typical_case(columns: Sequence[Column], typical: Typical) -> pd.DataFrame:
    """One row of typical values, with a gap where none is known."""

    def cell(column: Column) -> Any:
        value, times = typical.get(column.name, np.nan), {"date": "M8[s]", "duration": "m8[s]"}
        if column.kind in times and column.name in typical:
            return np.array(round(float(value) * 86_400), dtype=times[column.kind])[()]
        return value

    return pd.DataFrame({column.name: [cell(column)] for column in columns})


def departs(columns: Sequence[Column], features: pd.DataFrame, typical: Typical) -> Mask:
    """The cells that differ from their column's typical value, if it has one."""
    found = np.zeros(features.shape, dtype=bool)
    for position, column in enumerate(columns):
        if column.name in typical:
            found[:, position] = _read(column, features.iloc[:, position]) != typical[column.name]
    return found


def _read(column: Column, values: pd.Series) -> Any:
    return as_levels(values) if column.kind == "category" else column.numbers(values)


def reasons(
    columns: Sequence[Column], features: pd.DataFrame, pushes: Floats, typical: Typical
) -> pd.DataFrame:
    """Each case's strongest columns. `pushes` is (cases, columns), positive for its decision."""
    rows, left = np.arange(len(pushes)), pushes.copy()
    least = np.maximum(SLIGHT * pushes.max(axis=1), 1e-6)
    chosen = np.empty((len(pushes), REASONS), dtype=int)
    for place in range(REASONS):
        best = left.argmax(axis=1)
        chosen[:, place] = np.where(left[rows, best] > least, best, -1)
        left[rows, best] = 0
    words = np.full(chosen.shape, "", dtype=object)
    for position, column in enumerate(columns):
        cases, places = np.nonzero(chosen == position)
        values = features.iloc[cases, position]
        words[cases, places] = _sentences(column, values, typical.get(column.name))
    return pd.DataFrame(words, columns=[f"reason_{n + 1}" for n in range(REASONS)])


def _sentences(column: Column, values: pd.Series, typical: float | str | None) -> np.ndarray:
    codes, found = pd.factorize(_read(column, values))
    usual = None if typical is None else _spelt(column, typical)

    def sentence(value: str) -> str:
        aside = "as is typical" if value == usual else f"typical: {usual}"
        return f"{column.name} is {value}" + ("" if usual is None else f" ({aside})")

    spelt = [*(_spelt(column, value) for value in found.tolist()), "missing"]
    return np.array([*map(sentence, spelt)], dtype=object)[codes]


def _spelt(column: Column, value: float | str) -> str:
    if isinstance(value, str):
        return value
    if column.kind == "date":
        return str(np.datetime64(int(value // 1), "D"))
    # Three significant digits, and more where the column's values share their first ones.
    digits = 2 + len(str(int(abs(column.low) // ((column.high - column.low) or np.inf))))
    if abs(value) >= (1000 if column.high >= 10_000 else 10_000):  # a year gets no comma
        text = f"{value:,.0f}"
    else:
        text = f"{value:.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"
    return f"{text} days" if column.kind == "duration" else text
