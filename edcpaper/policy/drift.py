"""How a new file has left what training saw."""

from __future__ import annotations

import numpy as np
import pandas as pd

from edcpaper.costs import name_rows
from edcpaper.data.encoding import Column, as_levels

NOTABLE = 0.02  # a share of rows


def comparable(column: Column, values: pd.Series) -> pd.Series:
    """The known values, as text or as numbers."""
    if column.kind == "category":
        return as_levels(values).dropna()
    return pd.Series(column.numbers(values)).dropna()


def common_values(column: Column, training: pd.Series) -> list[tuple[float | str, float]]:
    """The commonest values, each with its share. A continuous column has none."""
    shares = comparable(column, training).value_counts(normalize=True)
    return [*shares[shares >= NOTABLE].head(12).to_dict().items()]


def drift(column: Column, values: pd.Series) -> list[str]:
    """How the new values have left what training saw of this column."""

    def unusual(share: float, before: float) -> bool:
        noise = 3 * np.sqrt(before * (1 - before) / len(values))
        return share > 0 if before == 0 else abs(share - before) > max(NOTABLE, noise)

    found, known = [], values.notna().to_numpy()
    if unusual(missing := 1 - known.mean(), column.missing_rate):
        found.append(
            f"{missing:.1%} of values are missing, against {column.missing_rate:.1%} in training"
        )
    if column.kind == "category":
        levels = as_levels(values)
        if unusual(
            (new := known & ~levels.isin(column.levels).to_numpy()).mean(), column.other_rate
        ):
            names = ", ".join(map(repr, levels[new].value_counts().index[:5]))
            found.append(f"{new.mean():.1%} of rows have a category unknown to training: {names}")
    elif known.any():
        numbers, span = column.numbers(values), column.high - column.low
        beyond = np.fmax(column.low - numbers, numbers - column.high)
        if (beyond > 0).mean() > NOTABLE or (beyond > span).any():
            limits = f" {column.low:g} to {column.high:g}" if column.kind == "number" else ""
            rows = name_rows(beyond > 0, first=1)
            found.append(f"values lie outside the training range{limits}, in data {rows}")
        elif len(column.knots) > 8 and known.sum() >= 20:
            if abs(np.interp(np.nanmedian(numbers), column.knots, column.scores)) > 1.5:
                found.append("its typical value has moved to an end of the training range")
    return found
