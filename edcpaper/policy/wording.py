"""How the report and `evaluate` write money and shares."""

from __future__ import annotations


def money(amount: float, currency: str | None = None, digits: int | None = None) -> str:
    """With cents below a thousand, unless `digits` is given.

    >>> money(12345.6, "EUR"), money(-0.5), money(-0.2, digits=0)
    ('12,346 EUR', '-0.50', '0')
    """
    if digits is None:
        digits = 0 if abs(amount) >= 1000 else 2
    number = f"{amount:z,.{digits}f}"
    return f"{number} {currency}" if currency else number


def percent(share: float, digits: int = 0) -> str:
    """With more than `digits` decimals where those would hide a rare thing, or a rare exception.

    >>> percent(0.384), percent(0.384, 1), percent(0.038), percent(0.0004), percent(0.998)
    ('38 %', '38.4 %', '3.8 %', '0.04 %', '99.8 %')
    """
    rare = min(abs(share), 10 * abs(1 - share))
    if 0 < rare < 0.01:
        digits = max(digits, 2)
    elif 0 < rare < 0.1:
        digits = max(digits, 1)
    return f"{100 * share:z.{digits}f} %"
