"""Acting on only so many cases. Equal scores never fall by the order of the file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edcpaper.costs import Floats, Mask, worth_acting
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
        return worth_acting(scores)
    return worth_acting(scores) & (ranks(scores, ids) <= places(capacity, len(scores)))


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
    chances = worth_acting(scores).astype(float)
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


@dataclass(frozen=True)
class Limit:
    """How many cases of a batch may be served: a share, an exact count, or with neither, all."""

    capacity: float | None = None
    count: int | None = None
    cutoff: float | None = None  # the score at which this capacity was reached on held-out rows
    by_cutoff: bool = False  # let the cut-off decide, however large the batch
    of: str = "acting"  # what is limited

    @property
    def is_set(self) -> bool:
        return self.capacity is not None or self.count is not None

    def _too_small(self, rows: int) -> bool:
        """Whether the capacity allows some actions, but not one in so few cases."""
        return bool(self.capacity and places(self.capacity, rows) == 0)

    def _uses_cutoff(self, rows: int) -> bool:
        return self.cutoff is not None and (self.by_cutoff or self._too_small(rows))

    def serves(self, scores: Floats, ids: pd.Series | None = None) -> Mask:
        if self.count is not None:
            return ranks(scores, ids) <= self.count
        if self.cutoff is not None and self._uses_cutoff(len(scores)):
            least = self.cutoff * (1 - 1e-9)  # a sum's last digit depends on the batch
            return worth_acting(scores) & (scores >= least)
        return acts(scores, self.capacity, ids)

    def notes(self, scores: Floats, served: Mask) -> list[str]:
        """What the limit has cut off, or forced."""
        rows, paying = len(scores), worth_acting(scores).sum()
        cases = "this one case" if rows == 1 else f"these {rows:,} cases"
        pays = f"It would pay on {paying:,}."
        if self.count is not None:
            best = f"the best {served.sum():,}"
            if losing := (served & (scores < 0)).sum():
                return [
                    f"Warning: of {best} cases, {losing:,} are expected to lose money. "
                    f"It would pay on only {paying:,}."
                ]
            return [f"Note: the count limits {self.of} to {best} of {cases}. {pays}"]
        if self.capacity is None:
            return []
        share = f"{100 * self.capacity:g} %"
        if self._uses_cutoff(rows):
            cause = "" if self.by_cutoff else f"the capacity has no place in {cases}, so "
            return [
                f"Note: {cause}the cut-off decides. It is {self.cutoff:,.6g}, the score at which "
                f"{share} was reached on the report's held-out rows, and it lets through "
                f"{served.sum():,} of {rows:,}. {pays}"
            ]
        if self._too_small(rows) and paying:
            return [
                f"Warning: a capacity of {share} has no place in {cases}, and this policy stores "
                f"no cut-off for it. {pays} Send more cases at once, or run the report with that "
                "capacity."
            ]
        return [f"Note: the capacity limits {self.of} to {share} of {cases}. {pays}"]
