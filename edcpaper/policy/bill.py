"""What a policy cost on some cases: the report's promise, or a later month's result."""

from __future__ import annotations

from dataclasses import dataclass

from edcpaper.costs import Costs, Floats, Mask


@dataclass(frozen=True)
class Bill:
    rows: int
    positive_share: float
    acted_share: float  # for a review model: reviewed
    cost: float
    saved: float  # against the cheaper of never and always acting, (27)
    savings: float | None  # (26), or None where that trivial policy costs nothing

    @classmethod
    def of(cls, costs: Costs, positive: Mask, acted: Mask, paid: Floats | None = None) -> Bill:
        """`paid` is what each case cost, where that is not one of the four costs."""
        cost = float((costs.paid(positive, acted) if paid is None else paid).sum())
        trivial = costs.trivial(positive)
        savings = 1 - cost / trivial if trivial > 0 else None
        shares = float(positive.mean()), float(acted.mean())
        return cls(len(positive), *shares, cost, trivial - cost, savings)
