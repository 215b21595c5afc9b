"""What may be wrong with a column: words among numbers, mixed units, digits that would be lost.

`values` are a column's distinct cells, and `bare` are the same without their units.
"""

from __future__ import annotations

import re

import pandas as pd

from edcpaper.data import times
from edcpaper.data.levels import level_key
from edcpaper.reading.advice import Message, Option, first_of
from edcpaper.reading.numbers import ANY_NUMBER, CURRENCY, NUMBER

WHOLE = r"[+-]?[0-9]+(?:\.0)?"
LONG = r"[+-]?[0-9]{16,}(?:\.0)?"  # more digits than a float holds
ROUNDED = r"[1-9][.,][0-9]{1,5}E\+(?:1[1-9]|2[0-9])"  # how a spreadsheet saves a long number
DATE_NAME = re.compile("date|datum|fecha|birth|(opened|closed|issued|created|_at|_on)$", re.I)
LOAN_TERMS = 12  # so few lengths in months or years are a category


def would_lose_digits(bare: pd.Series) -> bool:
    """Whether these whole numbers are codes, with zeros in front or too long for a float."""
    if bare.str.fullmatch("0[0-9]+").any() and bare.str.fullmatch("[0-9]+").all():
        return True
    joined = bare.str.replace(" ", "")
    return joined.str.fullmatch(LONG).any() and joined.str.fullmatch(WHOLE).all()


def notes_on_cut_digits(name: str, values: pd.Series) -> list[str]:
    cut = values[values.str.fullmatch(ROUNDED)]
    return [f"{name}: a spreadsheet may have cut digits off {first_of(cut)}."] if len(cut) else []


def only_unit(name: str, values: pd.Series) -> str | None:
    """The currency or percent sign of a column of numbers, if it has one. Raises if it has two."""
    signed = values[values.str.contains(f"{CURRENCY}|%")]
    if signed.empty:
        return None
    units = signed.str.replace(f"(?s)^.*?({CURRENCY}|%).*", r"\1", regex=True).drop_duplicates()
    if len(units) > 1 or (units.iloc[0] == "%" and len(signed) < len(values)):
        odd = signed.loc[units.index[1:]] if len(units) > 1 else values.drop(signed.index)
        fact = f"The column {name!r} mixes units: {first_of(signed)}, and {first_of(odd)}."
        raise ValueError(Message(f"{fact} Use one.", Option("text", [name], "if it is no amount")))
    return units.iloc[0]


def not_in_one_form(name: str, kind: str, odd: pd.Series) -> Message:
    fact = f"The column {name!r} holds {kind}, but not all in one form: see {first_of(odd)}."
    missing = Option("na_values", [odd.iloc[0]], "if it means missing")
    return Message(fact, missing, Option("text", [name]))


def refuse_flawed(name: str, values: pd.Series, bare: pd.Series) -> None:
    """A few words among many numbers or dates are a flaw, whereas "0, 1, 2, 3+" is a category."""
    tests = [("numbers", bare.str.fullmatch(form)) for form in (*NUMBER.values(), ANY_NUMBER)]
    tests.append(("dates", values.str.fullmatch(times.ANY_DATE)))
    for kind, fits in tests:
        if fits.all():
            raise ValueError(not_in_one_form(name, kind, values))
        if fits.mean() > 0.5 and fits.sum() >= 5:
            raise ValueError(not_in_one_form(name, kind, values[~fits]))


def notes_on_text(name: str, written: pd.Series, values: pd.Series, bare: pd.Series) -> list[str]:
    """Why a column stays text though some of it is not, and which of its spellings look alike."""
    notes = []
    fits = bare.str.fullmatch(ANY_NUMBER)
    if not fits.any() and len(values) > LOAN_TERMS and values[:20].map(_is_time).mean() > 0.5:
        fits = values.map(_is_time)
    if fits.any() and not fits.all():
        notes.append(f"{name}: kept as text, because of {values[~fits].iloc[0]!r}.")
    elif values.str.match(times.ANY_DATE).all():
        notes.append(f"{name}: kept as text, though it starts with dates: {first_of(values)}.")
    spellings: dict[str, str] = {}
    for text in written.iloc[:1000]:
        earlier = spellings.setdefault(level_key(text).removesuffix("."), text)
        if earlier != text:
            notes.append(f"{name}: {earlier!r} and {text!r} look alike, but count as different.")
            break
    return notes


def could_be_serial_dates(name: str, numbers: pd.Series) -> bool:
    """Whether these could be a spreadsheet's dates, which count the days since 1900."""
    if numbers.dtype.kind not in "if" or not 20_000 <= numbers.min() <= numbers.max() < 60_000:
        return False  # 1954 to 2064
    recent = 40_000 <= numbers.min() <= numbers.max() < 50_000 and numbers.nunique() >= 5
    return recent or bool(DATE_NAME.search(name))


def _is_time(text: str) -> bool:
    return times.period_start(text) is not None or times.seconds_in(text) is not None
