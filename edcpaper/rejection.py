"""Paper B's reject option: reliability (8)-(11), the best thresholds (12), and measures (4)-(6).

A case is rejected when its reliability is strictly below its threshold, as section IV-C has it.
With the "at most" of (6), a threshold of zero would still reject a case on the boundary.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from edcpaper.costs import Floats, Mask, name_rows, per_row

REJECT_COST_NAMES = ("fp_cost", "fn_cost", "positive_reject_cost", "negative_reject_cost")


def posterior(distance: ArrayLike, slope: float = 1) -> Floats:
    """The estimate (8) of the positive class's probability, from the signed distance (7)."""
    return expit(slope * np.asarray(distance, dtype=np.float64))


def reliability(distance: ArrayLike, slope: float = 1) -> Floats:
    """(10)-(11), which reduce to 1 - exp(-slope |distance|). It never reaches 1."""
    exact = -np.expm1(-slope * np.abs(np.asarray(distance, dtype=np.float64)))
    return np.minimum(exact, np.nextafter(1, 0))


@dataclass(frozen=True)
class RejectCosts:
    """Each example's m and r of (3): the cost of an error and of a rejection, given its class."""

    error: Floats
    reject: Floats

    @classmethod
    def of(cls, positive: Mask, *costs: ArrayLike | None) -> RejectCosts:
        """Check the four costs, given in the order of `REJECT_COST_NAMES`."""
        checked = []
        for name, cost in zip(REJECT_COST_NAMES, costs, strict=True):
            values = per_row(name, cost, len(positive))
            if (values < 0).any():
                where = f"in {name_rows(values < 0)}" if np.ndim(np.asarray(cost)) else f"({cost})"
                raise ValueError(f"{name} must not be negative, but is {where}.")
            checked.append(values)
        fp, fn, reject_positive, reject_negative = checked
        return cls(np.where(positive, fn, fp), np.where(positive, reject_positive, reject_negative))

    def __getitem__(self, rows: Any) -> RejectCosts:
        return RejectCosts(self.error[rows], self.reject[rows])

    def paid(self, wrong: Mask, rejected: Mask | bool) -> Floats:
        return np.where(rejected, self.reject, self.error * wrong)


def best_threshold(reliabilities: Floats, gains: Floats) -> float:
    """The threshold that maximises the summed `gains` of the cases below it, found by sorting.

    It lies halfway between two neighbours, so tied cases share one fate. Of equally good
    thresholds it is the lowest: 0 rejects nothing, and 1 everything.

    >>> best_threshold(np.array([0.25, 0.5, 0.75]), np.array([-1.0, 3.0, -1.0]))
    0.625
    """
    values, groups = np.unique(reliabilities, return_inverse=True)
    totals = np.cumsum(np.bincount(groups, gains))
    rejected = int(np.argmax(np.r_[0, totals]))
    if rejected == 0:
        return 0.0
    if rejected == len(values):
        return 1.0
    last, first_kept = values[rejected - 1 : rejected + 1]
    halfway = (last + first_kept) / 2
    return float(max(halfway, np.nextafter(last, 1)))  # rounding could put halfway on `last`


def best_thresholds(reliabilities: Floats, side: Mask, wrong: Mask, costs: RejectCosts) -> Floats:
    """The exact minimum (12): the thresholds for the cases whose `side` is negative and positive.

    `side` is the true label in the paper's (6), and the predicted label in a rule that can be
    deployed. Either way the cost (4) is a sum over the two sides, so each is solved alone.
    """
    gains = costs.paid(wrong, False) - costs.reject
    return np.array([best_threshold(reliabilities[rows], gains[rows]) for rows in (~side, side)])


def is_rejected(reliabilities: Floats, side: Mask, thresholds: Floats) -> Mask:
    """The rule (6)."""
    return reliabilities < np.where(side, thresholds[1], thresholds[0])


def reject_measures(
    positive: Mask, wrong: Mask, rejected: Mask, costs: RejectCosts, convention: str = "per_class"
) -> pd.DataFrame:
    """Reject rate, error rate and average cost (rows) of each class and of both (columns).

    Under "per_class", the convention of Table I, each class is divided by its own size, and only
    the cost has a global value: the sum of the two. Under "pooled", that of (5), each is divided
    by the number of all examples. A rejected case is never an error, but it stays in the divisor.
    """
    if convention not in ("per_class", "pooled"):
        raise ValueError(f"convention must be 'per_class' or 'pooled', but is {convention!r}.")
    if convention == "per_class" and (positive.all() or not positive.any()):
        raise ValueError("Rates per class need examples of both classes, but one class has none.")
    terms = np.array([rejected, wrong & ~rejected, costs.paid(wrong, rejected)])
    table = np.empty((3, 3))
    for column, rows in enumerate((positive, ~positive)):
        divisor = rows.sum() if convention == "per_class" else len(rows)
        table[:, column] = terms[:, rows].sum(axis=1) / divisor
    table[:, 2] = table[:, 0] + table[:, 1]
    if convention == "per_class":
        table[:2, 2] = np.nan
    measures = ["reject_rate", "error_rate", "average_cost"]
    return pd.DataFrame(table, index=measures, columns=["positive", "negative", "global"])
