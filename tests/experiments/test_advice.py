"""A rerun on few splits says so, and the number that it advises is one that would do."""

import numpy as np
import pandas as pd
import pytest

from edcpaper.experiments.intervals import advice, is_clear, paired


def finding(mean, spread, count, data="pakdd", tests=7):
    """A paired difference over `count` splits that has exactly this mean and spread."""
    steps = np.arange(count) - (count - 1) / 2
    noise = steps / steps.std(ddof=1) if count > 1 else steps
    return paired(pd.Series(mean + spread * noise), data, tests)


@pytest.mark.parametrize("data, mean", [("pakdd", 3.0), ("pakdd", 2.1), ("synthetic_1", 0.5)])
def test_the_advised_number_is_the_first_ten_that_would_do(data, mean):
    said = advice(finding(mean, 1, 2, data), data=data)
    assert said.startswith("2 splits are too few") and "`realizations`" in said
    number = int(said.split("about ")[1].split(",")[0])
    assert is_clear(finding(mean, 1, number, data))
    assert number == 10 or not is_clear(finding(mean, 1, number - 10, data))


def test_a_long_run_that_just_misses_a_verdict_is_told_how_many_would_do():
    assert not is_clear(finding(2.15, 1, 20)) and is_clear(finding(2.15, 1, 30))
    assert "about 30" in advice(finding(2.15, 1, 20), data="pakdd")


def test_a_gap_that_no_number_of_splits_settles_is_not_promised_a_verdict():
    assert not is_clear(finding(0.5, 1, 100))
    assert "may stay undecided" in advice(finding(0.5, 1, 3), data="pakdd")
    assert "stay undecided at 100 splits" in advice(finding(0.5, 1, 10), data="pakdd")


def test_one_split_is_spoken_of_in_the_singular():
    said = advice(finding(2, 0, 1), data="pakdd")
    assert said == "One split is too few for a verdict: set `realizations` to about 10."


@pytest.mark.parametrize("mean, count", [(20, 5), (0.1, 20), (1.9, 100)])
def test_a_clear_result_or_a_long_run_that_more_would_not_help_gets_no_advice(mean, count):
    assert advice(finding(mean, 1, count), data="pakdd") == ""
