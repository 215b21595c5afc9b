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
    saved: float  # against a yardstick
    savings: float | None  # (26), or None where the yardstick costs nothing

    @classmethod
    def against(cls, yardstick: float, cost: float, positive: Mask, acted: Floats | Mask) -> Bill:
        """From the total costs of the yardstick and of the policy."""
        return cls(
            rows=len(positive),
            positive_share=float(positive.mean()),
            acted_share=float(acted.mean()),
            cost=float(cost),
            saved=float(yardstick - cost),
            savings=float(1 - cost / yardstick) if yardstick > 0 else None,
        )

    @classmethod
    def of(cls, costs: Costs, positive: Mask, acted: Mask, paid: Floats | None = None) -> Bill:
        """Against (27), the cheaper of never and always acting. `paid` overrides the four costs."""
        if paid is None:
            paid = costs.paid(positive, acted)
        return cls.against(costs.trivial(positive), paid.sum(), positive, acted)
