"""Which of a user's rows are held out: the latest, whole groups, or some of each class."""

from __future__ import annotations

import calendar

import numpy as np
import pandas as pd

from edcpaper.benchmark.screening.columns import ENTITIES, ID_WORDS, words_of
from edcpaper.costs import Mask
from edcpaper.data.amounts import rows_of
from edcpaper.data.encoding import as_levels, kind_of

TEST_SHARE = 0.25
FEWEST_OF_A_CLASS = 5
TIME_WORDS = {*"date dt day week month quarter year period time timestamp vintage yyyymm".split()}
MONTHS = "|".join([*calendar.month_name[1:], *calendar.month_abbr[1:], "Sept"])
YEAR = "(?:19[5-9]|20[0-9])[0-9]"
DIGITS = {  # spellings of a time that a reader of files must leave as numbers, or as codes
    "%Y": YEAR,
    "%Y%m": YEAR + "[0-9]{2}",
    "%Y%m%d": YEAR + "[0-9]{4}",
    "%Y%m%d%H%M%S": YEAR + "[0-9]{10}",
    "%Y.%m": YEAR + r"\.[0-9]{2}",
    "%m%Y": "[0-9]{1,2}" + YEAR,
}


def split(
    table: pd.DataFrame, by: str | None, positive: Mask, seed: int
) -> tuple[Mask, np.ndarray, str]:
    """The held-out rows, each row's group, and the split in words."""
    stream, groups = np.random.default_rng([seed, 1]), np.arange(len(table))
    if by is None:
        ranks = pd.Series(stream.random(len(table))).groupby(positive).rank(pct=True)
        held_out, how = ranks.to_numpy() <= TEST_SHARE, "drawn at random from each class"
    elif (values := table[by]).isna().any():
        raise ValueError(f"split_by {by!r} is empty in {rows_of(values.isna())}.")
    elif (times := _times(by, values)) is not None:
        start = times.sort_values().iloc[int(len(times) * (1 - TEST_SHARE))]
        if start == times.min():
            start = times[times > start].min()
        held_out, how = (times >= start).to_numpy(), f"those with {by} from {str(start)[:10]} on"
    else:
        groups, found = pd.factorize(values)
        order = stream.permutation(len(found))
        before = np.r_[0, np.bincount(groups)[order].cumsum()[:-1]]
        held_out = np.isin(groups, order[before < TEST_SHARE * len(table)])
        how = f"drawn at random, with the rows of one {by} kept together"
    for name, rows, least in (
        ("training", ~held_out, FEWEST_OF_A_CLASS),
        ("held-out", held_out, 1),
    ):
        if (fewest := min(positive[rows].sum(), (~positive[rows]).sum())) < least:
            raise ValueError(
                f"The {name} rows have {fewest} examples of one class, and need {least}. "
                + (f"Choose another split_by than {by!r}." if by else "More rows are needed.")
            )
    return held_out, groups, how


def _times(name: str, values: pd.Series) -> pd.Series | None:
    """The column in the order of time, or None if it holds groups. In doubt, it raises."""
    if (kind := kind_of(values)) == "date":
        return values
    codes, found = pd.factorize(values)
    words = set(words_of(name))
    text, timely = as_levels(pd.Series(found)).astype(str), bool(words & TIME_WORDS)
    if "group" in words or (words & (ID_WORDS | ENTITIES) and not timely):
        return None
    if kind == "number" and text.str.contains(".", regex=False).any():
        text = pd.Series(found).map("{:.2f}".format)  # October 2024 arrives as 2024.1
    for form, pattern in DIGITS.items():
        if text.str.fullmatch(pattern).all():
            dates = pd.to_datetime(
                text.str.zfill(6 * (form == "%m%Y")), format=form, errors="coerce"
            )
            if dates.notna().all():
                return pd.Series(dates.to_numpy()[codes])
    counts_up = kind != "category" and values.is_monotonic_increasing
    if timely and counts_up:
        return values
    spelt = rf"(?i)(?:^|[\W\d_])(?:{MONTHS})(?:$|[\W\d_])"
    numbered = (
        rf"(?i)^(?:FY ?|[QHW][0-9]+\W?|[0-9]{{1,2}}\W)?{YEAR}(?:\W?[QHWMP]?[0-9]{{1,2}}){{0,2}}$"
    )
    if timely or (text.str.contains(spelt) | text.str.contains(numbered)).mean() > 0.8:
        raise ValueError(
            f"split_by {name!r} looks like a time, but the order of values such as "
            f"{text.iloc[0]!r} is not certain. Write them as 2024-03 or 2024-03-31 to hold out the "
            "latest rows. To keep groups together instead, end the column's name with _group."
        )
    return None
