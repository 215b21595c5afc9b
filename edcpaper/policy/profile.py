"""What a policy remembers of the rows that it learned from. Reasons and drift compare with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edcpaper.costs import Mask
from edcpaper.data.encoding import Column, Encoder
from edcpaper.data.levels import as_levels
from edcpaper.policy.fingerprints import fingerprints
from edcpaper.policy.settings import Settings

Value = float | str  # a category, a number, or a date or duration in days
COMMON = 0.02  # the least share of the rows that a common value has
MOST_COMMON = 12  # values of one column
FEW_VALUES = 8  # distinct quantiles, as a flag or a small count has


def values_of(column: Column, cells: pd.Series) -> NDArray[Any]:
    """Categories as text with None for a gap, and anything else as numbers with NaN."""
    if column.kind == "category":
        return as_levels(cells).to_numpy()
    if column.kind == "number" and cells.dtype == np.float64:  # as `read_cases` leaves them
        return cells.to_numpy()
    return column.numbers(cells)


def cell_of(column: Column, value: Value) -> Any:
    """The inverse of `values_of`, for one value."""
    types = {"date": "M8[s]", "duration": "m8[s]"}
    if column.kind in types:
        return np.array(round(float(value) * 86_400), dtype=types[column.kind])[()]
    return value


def describe(features: list[Column], priced: list[str], training: pd.DataFrame) -> dict[str, Any]:
    """The settings that a `Profile` is made from. `priced` are the columns that the costs use."""
    others = [name for name in priced if name not in {column.name for column in features}]
    cost_columns = Encoder("flag", "robust").fit(training[others]).columns
    columns = [*features, *cost_columns]
    return {
        "typical": typical_values(columns, training),
        "shares": {column.name: _shares(column, training[column.name]) for column in columns},
        "cost_columns": [asdict(column) for column in cost_columns],
        "fingerprints": fingerprints(features, training),
    }


def typical_values(columns: Sequence[Column], training: pd.DataFrame) -> dict[str, Value]:
    """Each column's median, or its commonest category. A column that is all gaps has none."""
    typical: dict[str, Value] = {}
    for column in columns:
        known = training[column.name].dropna()
        if len(known) and column.kind == "category":
            typical[column.name] = as_levels(known).mode()[0]
        elif len(known):
            typical[column.name] = float(np.quantile(column.numbers(known), 0.5, method="lower"))
    return typical


def _shares(column: Column, cells: pd.Series) -> list[list[Any]]:
    """The common values, each with its share of the known ones. A continuous column has none."""
    shares = pd.Series(values_of(column, cells)).value_counts(normalize=True)
    common = shares[shares >= COMMON].head(MOST_COMMON)
    return [[value, share] for value, share in common.to_dict().items()]


@dataclass(frozen=True)
class Profile:
    features: list[Column]
    cost_columns: list[Column]  # those that only a cost uses
    typical: dict[str, Value]
    shares: dict[str, dict[Value, float]]

    @classmethod
    def of(cls, encoder: Encoder, settings: Settings) -> Profile:
        """Without a report, a number's typical value is the one that stands in for its gaps."""
        numbers = [c for c in encoder.columns if c.kind != "category" and c.missing_rate < 1]
        fills: dict[str, Value] = {c.name: c.fill for c in numbers if encoder.missing != "zero"}
        return cls(
            encoder.columns,
            [Column(**column) for column in settings.get("cost_columns", [])],
            settings.get("typical", fills),
            {name: dict(pairs) for name, pairs in settings.get("shares", {}).items()},
        )

    def columns_in(self, cases: pd.DataFrame) -> list[Column]:
        """The features, and those of the costs' columns that `cases` has."""
        return [*self.features, *(c for c in self.cost_columns if c.name in cases)]

    def typical_case(self) -> pd.DataFrame:
        """One row of typical features, with a gap where none is known."""
        known = [column for column in self.features if column.name in self.typical]
        cells = {column.name: cell_of(column, self.typical[column.name]) for column in known}
        return pd.DataFrame({c.name: [cells.get(c.name, np.nan)] for c in self.features})

    def departs(self, features: pd.DataFrame) -> Mask:
        """The cells that differ from their column's typical value, if it has one."""
        found = np.zeros(features.shape, dtype=bool)
        for position, column in enumerate(self.features):
            if column.name in self.typical:
                values = values_of(column, features.iloc[:, position])
                found[:, position] = values != self.typical[column.name]
        return found

    def background(self, column: Column) -> dict[Value, float]:
        """A few weighted values that stand for the column's training rows."""
        shares = self.shares.get(column.name, {})
        if shares and column.kind == "category":
            return {**shares, "(any rarer value)": max(1 - sum(shares.values()), 0)}
        if shares and len(column.knots) <= FEW_VALUES:
            return shares
        if len(column.knots) > FEW_VALUES:
            return dict.fromkeys(np.quantile(column.knots, np.arange(0.05, 1, 0.1)).tolist(), 0.1)
        return {self.typical[column.name]: 1} if column.name in self.typical else {}
