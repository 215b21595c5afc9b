"""From the text in a file's cells to numbers, times and categories. It never guesses in silence."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.costs import Floats
from edcpaper.data.levels import MISSING, level_key
from edcpaper.data.times import (
    DATES,
    DAYS_AND_CLOCK,
    OFFSET,
    YEAR_LAST,
    moments,
    period_start,
    seconds_in,
)
from edcpaper.reading.advice import Message, Option

TEXT = pd.StringDtype("pyarrow", na_value=float("nan"))
SIGNS = "$€£¥₹₩₽₺₪"
CODES = "USD|EUR|GBP|CHF|JPY|CAD|AUD|BRL|INR|CNY|SEK|NOK|DKK|PLN|CZK|MXN|ZAR|kr\\.?|zł|Kč"
CURRENCY = rf"(?:US|[ACR])?[{SIGNS}]|{CODES}"
SPACES = "[\xa0\u202f\u2009]"
MARKS = {".": "point", ",": "comma"}
NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # full-width forms, to ASCII
EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
PLAIN = r"(?:-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+(?:e-[0-9]{2})?)?)?"
WHOLE, LONG = r"[+-]?[0-9]+(?:\.0)?", r"[+-]?[0-9]{16,}(?:\.0)?"
ROUNDED = r"[1-9][.,][0-9]{1,5}E\+(?:1[1-9]|2[0-9])"  # how a spreadsheet saves a long number
DATE_NAME = re.compile("date|datum|fecha|birth|(opened|closed|issued|created|_at|_on)$", re.I)
TERMS = 12  # so few lengths in months or years, as of a loan, are a category
NUMBER = {  # by decimal mark: plain digits, or groups of three (or India's groups of two)
    mark: rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{2,3}})*[{group} '][0-9]{{3}})"
    rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+){EXPONENT}"
    for mark, group in ((".", ","), (",", "."))
}


@dataclass
class CellReader:
    """Types the columns of one file, and keeps `notes` of everything that it interpreted."""

    decimal: str | None = None
    dayfirst: bool | None = None
    text: Collection[str] = ()
    na_values: Collection[str] = ()
    usual_decimal: str | None = None  # what the kind of file implies, where the cells do not say
    notes: list[str] = field(default_factory=list)

    def read(self, cells: dict[str, pd.Series]) -> dict[str, pd.Series]:
        """Type each column of text. The index of a column holds its line numbers."""
        typed = {name: self._plain(name, column) for name, column in cells.items()}
        columns = {n: self._distinct(n, cells[n]) for n, found in typed.items() if found is None}
        if self.decimal is None:  # a column that cannot be misread settles it for the others
            fits = [_marks(_bare(v)) for name, (_, v) in columns.items() if name not in self.text]
            sure = {marks[0] for marks in fits if len(marks) == 1}
            if any(cells[n].str.contains(".", regex=False).any() for n in cells.keys() - columns):
                sure.add(".")
            self.usual_decimal = (
                sure.pop() if len(sure) == 1 else None if sure else self.usual_decimal
            )
        for name in list(columns):
            codes, values = columns.pop(name)
            values = values if name in self.text else self._typed(name, values)
            typed[name] = values.reset_index(drop=True).reindex(codes).reset_index(drop=True)
        for name in (name for name, values in typed.items() if _counts_days(name, values)):
            self.notes.append(f"{name}: read as numbers. If they are dates, save them as such.")
        return typed

    def _plain(self, name: str, column: pd.Series) -> Any:
        """The usual column, read in few passes: numbers that need no thought. None for others."""
        column = column.fillna("").reset_index(drop=True)
        special = name in self.text or self.decimal == ","
        if special or not column.str.fullmatch(PLAIN).all() or column.isin(self.na_values).any():
            return None
        pointed, empty = column.str.contains(".", regex=False).any(), column == ""
        if pointed and (column.str.fullmatch(NUMBER[","]) | empty).all():  # 1.234
            return None
        kind = "float64" if pointed or empty.any() else "int64"
        return column.mask(empty).astype(f"{kind}[pyarrow]").astype(kind)

    def _distinct(self, name: str, column: pd.Series) -> tuple[np.ndarray, pd.Series]:
        """Each row's code (-1: missing), and the distinct values, indexed by first line."""
        codes, found = pd.factorize(column.fillna(""))
        first = np.empty(len(found), dtype=column.index.dtype)
        first[codes[::-1]] = column.index[::-1]
        values = pd.Series(found, index=first).str.replace(SPACES, " ", regex=True)
        values = values.str.strip(" \t\r\n\u200b\ufeff")
        missing = values.str.lower().isin(MISSING) | values.isin(list(self.na_values))
        if name in self.text:
            missing = (values == "") | values.isin(list(self.na_values))
        if markers := sorted(set(values[missing]) - {""}):
            self.notes.append(f"{name}: {', '.join(map(repr, markers))} read as missing.")
        if len(cut := values[values.str.fullmatch(ROUNDED)]):
            self.notes.append(f"{name}: a spreadsheet may have cut digits off {_at(cut)}.")
        kept = ~missing.to_numpy()
        return np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)[codes], values[kept]

    def _typed(self, name: str, values: pd.Series) -> pd.Series:
        if values.empty:
            return pd.Series([], dtype=np.float64)
        if values.str.lower().isin(["true", "false"]).all():
            return values.str.lower() == "true"
        written = values
        if values.str.contains("[０-９]").any():
            values = values.str.translate(NARROW)
        bare = _bare(values)
        marks = _marks(bare)
        if not marks or values.str.fullmatch(r"0[1-9]\.[0-9]{4}").any():  # 01.2024 is a month
            if (times := self._periods(name, values)) is not None:
                return times
        if marks:
            return self._numbers(name, values, bare, marks)
        if any(values.str.fullmatch(form).all() for form in DATES):
            return self._dates(name, values)
        for kind, fits in (
            *(("numbers", bare.str.fullmatch(form)) for form in NUMBER.values()),
            ("numbers", bare.str.fullmatch("|".join(NUMBER.values()))),
            ("dates", values.str.fullmatch("|".join(DATES))),
        ):
            # A few words among many numbers are a flaw. "0, 1, 2, 3+" is a category.
            if fits.all() or (fits.mean() > 0.5 and fits.sum() >= 5):
                odd = values[~fits] if not fits.all() else values
                fact = f"The column {name!r} holds {kind}, but not all in one form: see {_at(odd)}."
                missing = Option("na_values", [odd.iloc[0]], "if it means missing")
                raise ValueError(Message(fact, missing, Option("text", [name])))
        fits = bare.str.fullmatch("|".join(NUMBER.values()))
        if not fits.any() and len(values) > TERMS and values[:20].map(_is_time).mean() > 0.5:
            fits = values.map(_is_time)
        if fits.any() and not fits.all():
            self.notes.append(f"{name}: kept as text, because of {values[~fits].iloc[0]!r}.")
        elif values.str.match("|".join(DATES)).all():
            self.notes.append(f"{name}: kept as text, though it starts with dates: {_at(values)}.")
        keys = written.iloc[:1000].drop_duplicates().map(level_key).str.removesuffix(".")
        if (again := keys.duplicated()).any():
            one, other = written.loc[keys.index[keys == keys[again].iloc[0]][:2]]
            self.notes.append(f"{name}: {one!r} and {other!r} look alike, but count as different.")
        return written

    def _numbers(
        self, name: str, values: pd.Series, bare: pd.Series, marks: list[str]
    ) -> pd.Series:
        padded = bare.str.fullmatch("0[0-9]+").any() and bare.str.fullmatch("[0-9]+").all()
        joined = bare.str.replace(" ", "")
        if padded or (joined.str.fullmatch(LONG).any() and joined.str.fullmatch(WHOLE).all()):
            self.notes.append(f"{name}: kept as text, since a number would lose digits.")
            return values
        mark = self.decimal or (marks[0] if len(marks) == 1 else self.usual_decimal)
        if not (marked := values[bare.str.contains("[.,]")]).empty:
            example = f"The column {name!r} holds {_at(marked)}"
            if mark is None:
                fact = f"{example}, which could be thousands or decimals."
                raise ValueError(Message(fact, *(Option("decimal", mark) for mark in MARKS)))
            if mark not in marks:
                fact = f"{example}; its numbers do not fit a decimal {MARKS[mark]}."
                raise ValueError(Message(fact, Option("decimal", marks[0])))
        if not bare.equals(values):
            units = _part(values[values.str.contains(f"{CURRENCY}|%")], f".*?({CURRENCY}|%)")
            if units.nunique() > 1 or ((units == "%").any() and len(units) < len(values)):
                fact = (
                    f"The column {name!r} mixes units ({', '.join(units.unique())}; see line "
                    f"{units.drop_duplicates().index[-1]}). Use one unit."
                )
                raise ValueError(Message(fact, Option("text", [name], "if it is no amount")))
            if len(units):
                unit = "read as hundredths" if units.iloc[0] == "%" else "dropped from its amounts"
                self.notes.append(f"{name}: the sign {units.iloc[0]} {unit}.")
        if not marked.empty and (mark == "," or len(marks) > 1):
            example = f", which decides {marked.iloc[0]!r}" if len(marks) > 1 else ""
            self.notes.append(f"{name}: read with a decimal {MARKS[str(mark)]}{example}.")
        digits = _digits(bare, mark)
        if values.str.contains("%").any():
            return digits.astype(np.float64) / 100
        return digits.astype(
            np.int64 if digits.str.fullmatch("-?[0-9]{1,15}").all() else np.float64
        )

    def _periods(self, name: str, values: pd.Series) -> pd.Series | None:
        """Months, quarters or weeks as their first days, or else durations. None for others."""
        if None not in (starts := _until_none(period_start, values)):
            first = f"{values.iloc[0]!r} as {starts[0]:%Y-%m-%d}"
            self.notes.append(f"{name}: periods read as their first days, such as {first}.")
            return pd.Series(starts, dtype="datetime64[us]")
        if len(values) <= TERMS and values.str.contains("(?i)[0-9] ?(?:mo|y)").all():
            return None
        if values.str.fullmatch(DAYS_AND_CLOCK).all():  # as programs write them: often all distinct
            parts = [values.str.replace(DAYS_AND_CLOCK, rf"\{n}", regex=True) for n in "1234"]
            seconds = np.dot((86_400, 3600, 60, 1), [part.astype(np.float64) for part in parts])
        elif None in (seconds := _until_none(seconds_in, values)):
            return None
        self.notes.append(f"{name}: values such as {values.iloc[0]!r} read as lengths of time.")
        return pd.Series(np.round(np.multiply(seconds, 1000)).astype("timedelta64[ms]"))

    def _dates(self, name: str, values: pd.Series) -> pd.Series:
        dayfirst, advice = False, []
        if re.fullmatch(YEAR_LAST, values.iloc[0]):
            first, second = (
                _part(values, f"{skip}([0-9]+)").astype(int) for skip in ("", "[0-9]+.")
            )
            if self.dayfirst is None and max(first.max(), second.max()) <= 12:
                if len(odd := values[first != second]):
                    fact = f"The column {name!r} holds {_at(odd)}, where either could be the day."
                    raise ValueError(Message(fact, *(Option("dayfirst", v) for v in (True, False))))
            dayfirst = bool(first.max() > 12) if self.dayfirst is None else self.dayfirst
            self.notes.append(
                f"{name}: dates read with the {'day' if dayfirst else 'month'} first."
            )
            advice = [Option("dayfirst", not dayfirst, "if day and month are the other way round")]
            values = values.where((second if dayfirst else first) <= 12, "(" + values + "?)")
        dates = moments(values, dayfirst)
        if len(bad := values[dates.isna()].str.strip("(?)")):
            fact = f"The column {name!r} holds dates, but {_at(bad)} is not one."
            missing = Option("na_values", [bad.iloc[0]], "if it means missing")
            raise ValueError(Message(fact, *advice, missing, Option("text", [name])))
        if len(shifted := values[values.str.contains(OFFSET)]):
            self.notes.append(
                f"{name}: times with an offset are read in UTC, where the day can be another: "
                f"{_at(shifted)} becomes {dates[shifted.index[0]]:%Y-%m-%d %H:%M}."
            )
        if not values.str.contains("[0-9]{4}").all():
            span = f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
            self.notes.append(f"{name}: two-digit years give {span}. Check the century.")
        return dates


def _counts_days(name: str, values: pd.Series) -> bool:
    """Whether these could be a spreadsheet's dates, which count the days since 1900."""
    if values.dtype.kind not in "if" or not 20_000 <= values.min() <= values.max() < 60_000:
        return False  # 1954 to 2064
    recent = 40_000 <= values.min() <= values.max() < 50_000 and values.nunique() >= 5
    return recent or bool(DATE_NAME.search(name))


def _part(values: pd.Series, start: str) -> pd.Series:
    """The one group in a pattern that all the values start with. `str.extract` loops in Python."""
    return values.str.replace(f"(?s)^{start}.*", r"\1", regex=True)


def _is_time(text: str) -> bool:
    return period_start(text) is not None or seconds_in(text) is not None


def _until_none(read: Callable[[str], Any], values: pd.Series) -> list[Any]:
    found = list(takewhile(lambda value: value is not None, map(read, values)))
    return found if len(found) == len(values) else [None]


def loose_numbers(cells: pd.Series) -> Floats:
    """Each cell's number under either decimal mark, or NaN: of shape (2, cells)."""
    bare = _bare(cells.fillna("").str.replace(SPACES, " ", regex=True).str.strip())
    read = [_digits(bare.where(bare.str.fullmatch(NUMBER[mark])), mark) for mark in MARKS]
    return np.array(read, dtype=np.float64)


def _digits(bare: pd.Series, mark: str | None) -> pd.Series:
    digits = bare.str.replace("[. ']" if mark == "," else "[, ']", "", regex=True)
    return digits.str.replace(",", ".")


def _at(values: pd.Series) -> str:
    return f"{values.iloc[0]!r} on line {values.index[0]}"


def _bare(values: pd.Series) -> pd.Series:
    """Without currency and percent signs, with 0 for $-, and a plain minus for (5), 5- and −5."""
    if not values.str.contains("[^0-9.,eE-]|-$").any():
        return values
    bare = values.str.replace(rf"^([-−+(]?) ?(?:{CURRENCY}) *", r"\1", regex=True)
    bare = bare.str.replace(rf" *(?:{CURRENCY}|%)(\)?)$", r"\1", regex=True)
    bare = bare.mask(bare.isin(["-", "–", "—"]) & (bare != values), "0")
    bare = bare.str.replace(r"^\((.+)\)$", r"-\1", regex=True)
    bare = bare.str.replace(r"^([0-9].*)-$", r"-\1", regex=True)
    return bare.str.replace("−", "-").str.replace("’", "'")


def _marks(bare: pd.Series) -> list[str]:
    """The decimal marks under which every value is a number."""
    return [mark for mark, form in NUMBER.items() if bare.str.fullmatch(form).all()]
