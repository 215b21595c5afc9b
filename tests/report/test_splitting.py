"""Which rows are learned from, and what is suspected of a table. Nothing here is fitted."""

import numpy as np
import pandas as pd
import pytest

from edcpaper.benchmark.screening import checks
from edcpaper.benchmark.screening.split import split
from edcpaper.report.problem import read_problem

ROWS = 600
stream = np.random.default_rng(0)
BAD = stream.random(ROWS) < 0.25
NOISE = pd.DataFrame(stream.random((ROWS, 4)).round(4)).add_prefix("x").assign(bad=BAD.astype(int))
DAY = stream.integers(0, 700, ROWS)
DATES = pd.Timestamp("2022-01-01") + pd.to_timedelta(DAY, "D")


@pytest.fixture
def read(tmp_path):
    def problem(table, **given):
        table.to_csv(tmp_path / "t.csv", index=False)
        return read_problem(tmp_path / "t.csv", "bad", fp_cost=1, fn_cost=5, **given)

    return problem


# Families and groups

THRICE = pd.concat([NOISE] * 3)
COPIED = {
    "oversampled": pd.concat([NOISE, *[NOISE[BAD]] * 3]),
    "near": THRICE.assign(x0=THRICE["x0"] * stream.normal(1, 0.002, 3 * ROWS)),
}


@pytest.mark.parametrize("kind", COPIED)
@pytest.mark.parametrize("split_by", [None, "shop", "day"])
def test_copies_are_never_learned_and_tested(read, kind, split_by):
    table, original = COPIED[kind], COPIED[kind].index.to_numpy()
    order = np.random.default_rng(1).permutation(len(table))
    if split_by == "shop":
        table = table.assign(shop=order % 100)
    elif split_by == "day":
        table = table.assign(day=DATES[order % ROWS])
    problem = read(table, split_by=split_by)
    steps = [(problem.parts.learned, problem.held_out)]
    steps += [(period.learned, period.decided) for period in problem.parts.periods]
    for learned, tested in steps:
        assert np.isin(original[tested], original[learned]).mean() < 0.02
    assert any("near-copies" in note for note in problem.notes)


def test_customers_who_return_every_month_are_a_suspected_leak(read):
    panel = pd.concat([NOISE[:150].assign(month=f"2024-{m:02}") for m in range(1, 7)])
    assert read(panel, split_by="month").leaks


def test_one_large_group_stays_in_training():
    shops = pd.DataFrame({"shop": np.where(np.arange(ROWS) < 420, -1, np.arange(ROWS) % 45)})
    for seed in range(10):
        parts = split(shops, "shop", BAD, seed)
        assert not parts.held_out[:420].any() and 0.1 < parts.held_out.mean() < 0.25
        assert "70 % of the rows" in parts.notes[0]


# Periods


@pytest.mark.parametrize(
    "times, first, last, count",
    [
        (DATES, "2023-01", "2023-12", 12),
        (pd.Timestamp("2020-01-01") + pd.to_timedelta(2 * DAY, "D"), "2022-Q1", "2023-Q4", 8),
        (pd.Timestamp("2000-01-01") + pd.to_timedelta(5 * DAY, "D"), "2005", "2009", 5),
        (pd.Timestamp("2024-01-01") + pd.to_timedelta(DAY // 10, "D"), "2024-W06", "2024-W10", 5),
        (
            pd.PeriodIndex.from_ordinals(600 + DAY % 36, freq="M").start_time,
            "2022-01",
            "2022-12",
            12,
        ),
        (1980 + DAY % 40, "2008", "2019", 12),
        (1 + DAY % 18, "10", "18", 9),
    ],
)
def test_the_later_half_of_the_periods_is_walked_through(times, first, last, count):
    names = [p.name for p in split(pd.DataFrame({"month": times}), "month", BAD, 0).periods]
    assert (names[0], names[-1], len(names)) == (first, last, count)


@pytest.mark.parametrize("delay", [0, 2])
def test_a_delay_leaves_so_many_periods_out(delay):
    month = (12 * DATES.year + DATES.month).to_numpy()
    parts = split(pd.DataFrame({"date": DATES}), "date", BAD, 0, delay=delay)
    for period in parts.periods:
        [own] = set(month[period.decided])
        assert (period.learned == (month < own - delay)).all()
    if delay:
        assert month[parts.held_out].min() - month[parts.learned].max() == delay + 1


def test_a_count_of_days_is_a_time_to_split_by(read):
    problem = read(NOISE.assign(day_number=18_000 + DAY), split_by="day_number")
    assert DAY[problem.held_out].min() > DAY[~problem.held_out].max()
    assert len(problem.parts.periods) == 6


@pytest.mark.parametrize(
    "given, message",
    [
        ({"delay": 1}, "needs a date"),
        ({"delay": -1, "split_by": "date"}, "whole number"),
        ({"delay": 30, "split_by": "date"}, "fewer than 30 months"),
        ({"current_decision": "bad == 1"}, "uses the target"),
        ({"current_decision": "to day"}, "no column 'to day'"),
        ({"action": "refuse " * 10}, "at most 40"),
    ],
)
def test_a_parameter_that_cannot_hold_is_refused(read, given, message):
    with pytest.raises(ValueError, match=message):
        read(NOISE.assign(date=DATES), **given)


# Clocks and leaks


@pytest.mark.parametrize(
    "column",
    [
        {"ApprovalDate": 16_000 + DAY},
        {"days": 44_000 + DAY},
        {"year": 2000 + DAY // 100},
        {"opened": DATES, "xx": 16_000 + DAY + 30 * NOISE["x0"]},
    ],
)
def test_a_clock_in_disguise_is_caught_as_a_date_is(column):
    said = checks.clocks(NOISE.assign(**column))
    assert [sentence.partition(":")[0] for sentence in said] == list(column)


def test_a_feature_that_moves_with_the_time_of_the_split_is_warned_of(read):
    table = NOISE.assign(year=2000 + DAY // 240, xx=-DAY, days_late=DAY[::-1], term_month=DAY % 12)
    problem = read(table, split_by="year")
    assert [sentence.partition(":")[0] for sentence in problem.warnings] == ["xx"]


SOME = BAD & (stream.random(ROWS) < 0.4)


@pytest.mark.parametrize(
    "values",
    [
        np.where(SOME, DAY + 1, 0),
        np.where(SOME, DAY, np.nan),
        np.where(SOME, DAY, -1),
        np.where(SOME, "chased", "open"),
        np.where(SOME, "yes", None),
        pd.Series(DATES).where(SOME),
        np.where(~BAD & (DAY % 2 == 0), DAY + 1, 0),
    ],
)
def test_a_column_filled_in_for_one_outcome_is_a_suspected_leak(read, values):
    table = NOISE.assign(later=values)
    [leak] = read(table).leaks
    assert "later is filled in for one outcome only" in leak
    assert not read(table, include="later").leaks


def test_a_flag_that_only_raises_the_risk_is_no_leak():
    flag = np.random.default_rng(1).random(ROWS) < np.where(BAD, 0.5, 0.03)
    assert not list(checks.leaks(pd.DataFrame({"arrears": flag.astype(int)}), BAD))


@pytest.mark.parametrize("exclude", [None, "comment"])
def test_prose_never_names_the_rows(read, exclude):
    comments = [f"She is in hospital, call {n}" for n in range(ROWS)]
    assert read(NOISE.assign(comment=comments), exclude=exclude).identifiers.name == "row"
