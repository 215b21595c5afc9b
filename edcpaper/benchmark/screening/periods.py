"""Whether a column is a time, and the periods into which a backtest cuts it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edcpaper.benchmark.screening.columns import ENTITIES, ID_WORDS, words_of
from edcpaper.data.encoding import kind_of
from edcpaper.data.levels import as_levels
from edcpaper.data.times import ANY_DATE, MONTH, as_days

TIME_WORDS = {*"date dt day week month quarter year period time timestamp vintage yyyymm".split()}
CYCLES = {"quarter": 4, "month": 12, "period": 13, "day": 31, "week": 53}  # then it starts again
YEAR = "(?:19[5-9]|20[0-9])[0-9]"
DIGITS = {  # spellings of a time that a reader of files must leave as numbers, or as codes
    "%Y": YEAR,
    "%Y%m": YEAR + "[0-9]{2}",
    "%Y%m%d": YEAR + "[0-9]{4}",
    "%Y%m%d%H%M%S": YEAR + "[0-9]{10}",
    "%Y.%m": YEAR + r"\.[0-9]{2}",
    "%m%Y": "[0-9]{1,2}" + YEAR,
}
TIME_LIKE = (  # text that is probably a time, though its order may not be certain
    rf"^(?:{ANY_DATE})$",
    rf"(?:^|[\W\d_]){MONTH}(?:$|[\W\d_])",
    rf"(?i)^(?:FY ?|[QHW][0-9]+\W?|[0-9]{{1,2}}\W)?{YEAR}(?:\W?[QHWMP]?[0-9]{{1,2}}){{0,2}}$",
    "^(?:0[1-9]|1[0-2])/[0-9]{2}$",  # a month and a short year
)

MOST_TESTED = 12  # periods of a backtest
FEWEST_MONTHS = 4  # dates that span fewer are cut into weeks or days
MOST_COUNTED = 60  # a count with more values than this, as of days, is cut into equal spans
UNITS = {"year": "Y", "quarter": "Q", "month": "M", "week": "W", "day": "D"}


def times_of(name: str, values: pd.Series) -> pd.Series | None:
    """The column as dates or a count of time, or None if it holds groups. In doubt, it raises."""
    kind = kind_of(values)
    if kind == "date":
        return pd.to_datetime(values, utc=True).dt.tz_localize(None)
    words = set(words_of(name))
    named_as_time = bool(words & TIME_WORDS)
    if "group" in words or (words & (ID_WORDS | ENTITIES) and not named_as_time):
        return None
    dates = dates_in_digits(values)
    if dates is not None:
        return dates
    if kind != "category" and words & (TIME_WORDS | {"days"}) and _counts_up(values, words):
        return values if kind == "number" else pd.Series(as_days(values, kind))
    text = as_levels(values.drop_duplicates())
    spelt_as_time = np.any([text.str.contains(pattern) for pattern in TIME_LIKE], axis=0)
    if named_as_time or spelt_as_time.mean() > 0.8:
        raise ValueError(
            f"split_by {name!r} looks like a time, but the order of values such as "
            f"{text.iloc[0]!r} is not certain. Write them as 2024-03 or 2024-03-31 to hold out the "
            "latest rows. To keep groups together instead, end the column's name with _group."
        )
    return None


def dates_in_digits(values: pd.Series) -> pd.Series | None:
    """The dates that values such as 2024, 202403 or 20240331 stand for, if all of them do."""
    codes, found = pd.factorize(values)
    text = as_levels(pd.Series(found)).astype(str)
    if kind_of(values) == "number" and text.str.contains(".", regex=False).any():
        text = pd.Series(found).map("{:.2f}".format)  # October 2024 arrives as 2024.1
    for form, pattern in DIGITS.items():
        if text.str.fullmatch(pattern).all():
            padded = text.str.zfill(6) if form == "%m%Y" else text
            dates = pd.to_datetime(padded, format=form, errors="coerce")
            if dates.notna().all():
                return pd.Series(dates.to_numpy()[codes])
    return None


def _counts_up(values: pd.Series, words: set[str]) -> bool:
    """Whether a larger value is later: month 30 is, but month 3 may follow month 12."""
    if values.is_monotonic_increasing:
        return True
    if kind_of(values) != "number" or "of" in words:  # as in day_of_year
        return False
    cycle = max((CYCLES[word] for word in words & CYCLES.keys()), default=CYCLES["day"])
    return values.max() > cycle


@dataclass(frozen=True)
class Calendar:
    """Each row's period, numbered so that the next period is one more, and the periods' names."""

    unit: str
    numbers: np.ndarray
    names: dict[int, str]

    @property
    def tested(self) -> list[int]:
        """The later half of the periods that have rows, or the last `MOST_TESTED`."""
        ordered = sorted(self.names)
        return ordered[len(ordered) - min(len(ordered) // 2, MOST_TESTED) :]


def calendar_of(times: pd.Series) -> Calendar:
    if times.dtype.kind != "M":
        return _counted(times)
    codes, moments = pd.factorize(times)
    unit = _unit(moments)
    periods = moments.to_period(UNITS[unit])
    names = {period.ordinal: _name(period, unit) for period in periods.unique()}
    return Calendar(unit, periods.asi8[codes], names)


def _unit(moments: pd.DatetimeIndex) -> str:
    """Months stay months, and so on. Dates get the finest unit whose later half can be tested."""
    counts = {unit: moments.to_period(code).nunique() for unit, code in UNITS.items()}
    for unit in ("year", "quarter", "month"):
        if counts[unit] == len(moments):
            return unit
    if counts["month"] < FEWEST_MONTHS:
        return "week" if counts["day"] > 2 * MOST_TESTED else "day"
    return next((unit for unit in ("month", "quarter") if counts[unit] <= 2 * MOST_TESTED), "year")


def _name(period: pd.Period, unit: str) -> str:
    if unit == "week":
        return period.start_time.strftime("%G-W%V")
    return period.strftime("%Y-Q%q") if unit == "quarter" else str(period)


def _counted(times: pd.Series) -> Calendar:
    """Each value of a count is a period. Too many are cut into spans, named by their start."""
    if times.nunique() <= MOST_COUNTED:
        numbers = pd.factorize(times, sort=True)[0]
    else:
        numbers = pd.cut(times, MOST_TESTED, labels=False).to_numpy()
    first = times.groupby(numbers).min()
    return Calendar("period", numbers, dict(zip(first.index, as_levels(first), strict=True)))
