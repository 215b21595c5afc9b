"""Which of a user's rows are held out: the latest, whole groups, or some of each class."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from edcpaper.benchmark.screening.periods import calendar_of, times_of
from edcpaper.costs import Mask
from edcpaper.data.amounts import rows_of

TEST_SHARE = 0.25
FEWEST_OF_A_CLASS = 5  # among the rows that a model learns from
FEWEST_GROUPS = 10  # among the held-out rows; with fewer there is no interval, and no verdict
MOST_FORGONE = 0.75  # of the rows to learn from, to keep relatives of the held-out ones out


@dataclass(frozen=True)
class Period:
    """A step of a backtest: a model learns from some rows, and then decides on later ones."""

    name: str
    learned: Mask
    decided: Mask


@dataclass(frozen=True)
class Split:
    held_out: Mask
    learned: Mask  # the others, less those that a delay skips and relatives of held-out rows
    groups: np.ndarray  # numbered from 0; a row that is in no group has a number of its own
    words: str  # what the held-out rows are
    times: pd.Series | None = None
    unit: str = ""  # of the periods, such as "month"
    periods: list[Period] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def split(
    table: pd.DataFrame,
    by: str | None,
    positive: Mask,
    seed: int,
    families: np.ndarray | None = None,
    delay: int = 0,
) -> Split:
    """Split by the column `by`, a time or a group, and keep each of the `families` on one side.

    `delay` is the number of periods between the last row learned and the first one decided.
    """
    if by is not None and table[by].isna().any():
        raise ValueError(f"split_by {by!r} is empty in {rows_of(table[by].isna())}.")
    times = None if by is None else times_of(by, table[by])
    if delay and times is None:
        raise ValueError("delay counts periods, so it needs a date or a period in split_by.")
    stream = np.random.default_rng([seed, 1])
    if times is not None:
        parts = _by_time(str(by), times, positive, families, delay)
    elif by is not None:
        parts = _by_group(by, pd.factorize(table[by])[0], families, stream)
    elif families is not None:
        held_out = held_groups(families, stream)
        words = "drawn at random, with each family of near-copies kept together"
        parts = Split(held_out, ~held_out, families, words)
    else:
        ranks = pd.Series(stream.random(len(table))).groupby(positive).rank(pct=True)
        held_out = ranks.to_numpy() <= TEST_SHARE
        parts = Split(held_out, ~held_out, np.arange(len(table)), "drawn at random from each class")
    _check_sizes(parts, positive, by, delay)
    return parts


def held_groups(groups: np.ndarray, stream: np.random.Generator, share: float = TEST_SHARE) -> Mask:
    """Whole groups at random, until they hold about `share` of the rows.

    A group that is larger than that stays in training, and so do half of the other groups' rows.
    """
    sizes = np.bincount(groups)
    order = stream.permutation(len(sizes))
    order = order[sizes[order] <= max(share * len(groups), sizes.min())]
    wanted = min(share * len(groups), sizes[order].sum() / 2)
    after = sizes[order].cumsum()
    taken = (after - sizes[order] < wanted) & (after <= 1.5 * wanted)
    taken[0] = True
    return np.isin(groups, order[taken])


def _by_group(
    by: str, named: np.ndarray, families: np.ndarray | None, stream: np.random.Generator
) -> Split:
    groups, kept = named, f"the rows of one {by}"
    if families is not None:
        joined = _joined(named, families)
        chained = joined.max() < named.max() / 2  # the families link most of the groups
        if not chained:
            groups, kept = joined, f"{kept}, and their near-copies,"
    held_out = held_groups(groups, stream)
    learned = _without_relatives(~held_out, held_out, families)
    parts = Split(held_out, learned, groups, f"drawn at random, with {kept} kept together")
    largest = np.bincount(groups).argmax()
    share = (groups == largest).mean()
    if share > TEST_SHARE and not held_out[groups == largest].any():
        note = (
            f"One {by} has {100 * share:.0f} % of the rows. It stays in training, so the figures "
            "say nothing about it."
        )
        parts = replace(parts, notes=[note])
    return parts


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest groups that cut through no group of either numbering."""
    offset = first.max() + 1
    count = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), shape=(count, count))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _without_relatives(learned: Mask, decided: Mask, families: np.ndarray | None) -> Mask:
    """Where few rows would be left, as if the same customers return each month, all are kept."""
    if families is None:
        return learned
    unrelated = learned & ~np.isin(families, families[decided])
    return unrelated if unrelated.sum() >= (1 - MOST_FORGONE) * learned.sum() else learned


def _by_time(
    by: str, times: pd.Series, positive: Mask, families: np.ndarray | None, delay: int
) -> Split:
    """The latest quarter of the rows is held out, and the later periods are walked through."""
    start = times.sort_values().iloc[int(len(times) * (1 - TEST_SHARE))]
    if start == times.min():
        start = times[times > start].min()
    held_out = (times >= start).to_numpy()
    calendar = calendar_of(times)
    learned = ~held_out
    if delay and held_out.any():
        learned = calendar.numbers < calendar.numbers[held_out].min() - delay

    periods, skipped = [], []
    for number in calendar.tested:
        decided = calendar.numbers == number
        earlier = _without_relatives(calendar.numbers < number - delay, decided, families)
        if _fewest(positive, earlier) >= FEWEST_OF_A_CLASS:
            periods.append(Period(calendar.names[number], earlier, decided))
        else:
            skipped.append(calendar.names[number])
    note = f"The backtest leaves out {', '.join(skipped)}: too few cases came before to learn from."
    return Split(
        held_out,
        _without_relatives(learned, held_out, families),
        np.arange(len(times)) if families is None else families,
        f"those with {by} from {str(start)[:10]} on",
        times,
        calendar.unit,
        periods,
        [note] if skipped else [],
    )


def _fewest(positive: Mask, rows: Mask) -> int:
    return int(min(positive[rows].sum(), (~positive[rows]).sum()))


def _check_sizes(parts: Split, positive: Mask, by: str | None, delay: int) -> None:
    remedy = f"Choose another split_by than {by!r}." if by else "More rows are needed."
    if delay:
        remedy = f"Choose a delay of fewer than {delay} {parts.unit}s, or another split_by."
    sides = {"training": (parts.learned, FEWEST_OF_A_CLASS), "held-out": (parts.held_out, 1)}
    for name, (rows, least) in sides.items():
        fewest = _fewest(positive, rows)
        if fewest < least:
            raise ValueError(
                f"The {name} rows have {fewest} examples of one class, and need {least}. {remedy}"
            )
