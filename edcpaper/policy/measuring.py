"""What a policy's decisions cost, and what they save against a yardstick.

The report and `evaluate` both bill through `measure`, so they cannot disagree.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.costs import Costs, Floats, Mask, worth_acting
from edcpaper.policy.bill import Bill
from edcpaper.policy.limits import among_best, places, rows_by_period, within_limit
from edcpaper.policy.uncertainty import interval

NEVER, ALWAYS, RANDOM = "never act", "always act", "act at random"
AMOUNTS, TODAY = "amounts only", "today's policy"


@dataclass(frozen=True)
class Measurement:
    """A policy's decisions beside those of its yardsticks, on cases whose outcome is known."""

    costs: Costs
    positive: Mask
    acted: Floats | Mask
    yardsticks: dict[str, Floats]  # each case's chance of being acted on
    trivial: str  # the cheaper of the two yardsticks that treat all cases alike
    capacity: float | None = None
    periods: Any = None
    today_acted: Mask | None = None  # before the capacity cuts today's policy
    reviewed: Mask | None = None
    review_cost: Floats | None = None

    @property
    def against(self) -> str:
        """The yardstick of the answer: today's policy if it is known, or else the trivial one."""
        return TODAY if TODAY in self.yardsticks else self.trivial

    def _bill(self, chances: Floats | Mask) -> Floats:
        if_acting = self.costs.paid(self.positive, True)
        if_not = self.costs.paid(self.positive, False)
        return chances * if_acting + (1 - chances) * if_not

    @cached_property
    def paid(self) -> Floats:
        """What each case cost under the policy. A review finds the right decision, at a price."""
        paid = self._bill(self.acted)
        if self.reviewed is None:
            return paid
        if self.review_cost is None:
            raise ValueError("Reviews cannot be billed without a review_cost.")
        return np.where(self.reviewed, self.review_cost + self._bill(self.positive), paid)

    def paid_by(self, name: str | None = None) -> Floats:
        """What each case cost under a yardstick: by default, that of the answer."""
        return self._bill(self.yardsticks[name or self.against])

    def gains(self, name: str | None = None) -> Floats:
        """What the policy saved on each case."""
        return self.paid_by(name) - self.paid

    def bill(self, name: str | None = None) -> Bill:
        limited = self.acted if self.reviewed is None else self.reviewed
        return Bill.against(self.paid_by(name).sum(), self.paid.sum(), self.positive, limited)

    def table(self, groups: Any = None, names: Iterable[str] | None = None) -> pd.DataFrame:
        """Each yardstick's `cost`, and the policy's `difference` from it, with its interval."""
        rows = {
            name: {"cost": self.paid_by(name).sum(), **interval(self.gains(name), groups)}
            for name in names or self.yardsticks
        }
        return pd.DataFrame(rows).T

    def repriced(self, costs: Costs) -> Measurement:
        """The same decisions and the same yardstick, billed at other costs."""
        return replace(self, costs=costs)

    def __getitem__(self, rows: Any) -> Measurement:
        """Some of the cases, with the same yardstick."""
        by_row = ("costs", "positive", "acted", "periods", "today_acted", "reviewed", "review_cost")
        parts = {name: getattr(self, name) for name in by_row}
        parts = {name: part[rows] for name, part in parts.items() if part is not None}
        yardsticks = {name: chances[rows] for name, chances in self.yardsticks.items()}
        return replace(self, yardsticks=yardsticks, **parts)

    @property
    def today_exceeds(self) -> bool:
        """Whether today's policy acts on more cases than the capacity allows, in any period."""
        if self.today_acted is None or self.capacity is None:
            return False
        return any(
            self.today_acted[rows].sum() > places(self.capacity, len(rows))
            for rows in rows_by_period(len(self.positive), self.periods)
        )

    def at_todays_count(self, scores: Floats) -> Measurement:
        """Today's policy uncut, against as many of the cases with the best `scores`."""
        if self.today_acted is None:
            raise ValueError("Today's policy is not among the yardsticks.")
        acted = np.zeros(len(scores))
        for rows in rows_by_period(len(scores), self.periods):
            acted[rows] = among_best(scores[rows], int(self.today_acted[rows].sum()))
        today = np.where(self.today_acted, 1.0, -1.0)
        return measure(self.costs, self.positive, acted, today=today, periods=self.periods)


def measure(
    costs: Costs,
    positive: Mask,
    acted: Floats | Mask,
    *,
    capacity: float | None = None,
    today: Floats | None = None,
    rules: Mapping[str, Floats] | None = None,
    periods: Any = None,
    reviewed: Mask | None = None,
    review_cost: Floats | None = None,
) -> Measurement:
    """Set the decisions `acted` beside the trivial policies, `today`'s and any other `rules`.

    Those are given as scores, and act where a score is above zero. The capacity binds them as it
    binds the policy, inside each of the `periods`: they keep their best cases, and equal scores
    share the places that are left. Acting on every case then becomes acting at random.

    >>> costs = Costs.of(4, fp_cost=1, fn_cost=10)
    >>> positive = np.array([True, False, False, False])
    >>> found = measure(costs, positive, positive, capacity=0.25, today=np.array([1, 1, -1, -1]))
    >>> found.against, found.today_exceeds, found.gains()
    ("today's policy", True, array([5. , 0.5, 0. , 0. ]))
    """
    rows = len(positive)
    yardsticks = {NEVER: np.zeros(rows)}
    if capacity is None:
        yardsticks[ALWAYS] = np.ones(rows)
    else:
        yardsticks[RANDOM] = np.full(rows, float(capacity))
    stakes = costs.stakes(positive)
    trivial = max(yardsticks, key=lambda name: yardsticks[name] @ stakes)
    if today is not None:
        yardsticks[TODAY] = within_limit(today, capacity, periods)
    for name, scores in (rules or {}).items():
        yardsticks[name] = within_limit(scores, capacity, periods)
    return Measurement(
        costs,
        positive,
        acted,
        yardsticks,
        trivial,
        capacity=capacity,
        periods=None if periods is None else np.asarray(periods),
        today_acted=None if today is None else worth_acting(today),
        reviewed=reviewed,
        review_cost=review_cost,
    )
