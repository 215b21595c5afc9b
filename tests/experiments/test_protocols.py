import numpy as np
import pandas as pd
import pytest

from edcpaper.data.catalogue import Source, load
from edcpaper.data.public import DataSet
from edcpaper.experiments.experiment import Experiment


def trial_of(protocol, realization=0, positive=None, **columns):
    rows = len(next(iter(columns.values())))
    positive = np.arange(rows) % 3 == 0 if positive is None else positive
    data = DataSet(pd.DataFrame(columns), positive, **columns)
    own = Source("mine", "", "1", "5", read=lambda: data)
    trial = Experiment("mine", (), protocol=protocol, own=own).trial(realization)
    return trial.train, trial.validation, trial.test


def test_groups_stay_whole_in_the_papers_shares_and_methods_are_told_them():
    parts = trial_of("groups", groups=np.random.default_rng(0).integers(0, 300, 2000))
    assert sum(len(set(part.groups)) for part in parts) == len(
        {*np.hstack([p.groups for p in parts])}
    )
    assert [len(part.groups) for part in parts] == pytest.approx([1000, 500, 500], abs=10)
    assert all((part.groups == part.features["groups"]).all() for part in parts)


def test_a_split_at_random_tells_no_groups():
    assert trial_of("random", groups=np.arange(100) // 2)[0].groups is None


def test_later_rows_are_tested_and_realizations_move_the_cut():
    times, starts = np.random.default_rng(0).integers(0, 100, 2000), set()
    for realization in range(5):
        train, validation, test = (
            p.features["times"] for p in trial_of("time", realization, times=times)
        )
        assert train.max() < validation.min() <= validation.max() < test.min()
        starts.add(test.min())
    assert len(starts) > 2 and 68 < min(starts) < max(starts) < 82


def test_three_uneven_periods_make_three_parts():
    parts = trial_of("time", times=np.repeat([2021, 2022, 2023], [900, 50, 50]))
    assert [len(part.positive) for part in parts] == [900, 50, 50]


@pytest.mark.parametrize(
    "protocol, given, message",
    [
        ("time", {"times": np.arange(100) // 50}, "at least three times, but has 2"),
        ("time", {"times": np.arange(100), "positive": np.arange(100) < 9}, "all of one class"),
        ("groups", {"times": np.arange(100)}, "rows have groups"),
        ("time", {"groups": np.arange(100)}, "rows have times"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(protocol, given, message):
    with pytest.raises(ValueError, match=message):
        trial_of(protocol, **given)


def test_hotel_bookings_are_ordered_by_arrival(data_files):
    data = load("hotel")
    days = pd.DatetimeIndex(data.times)
    assert (str(days.min().date()), str(days.max().date())) == ("2015-07-01", "2017-08-31")
    assert (days.month_name() == data.features["arrival_date_month"]).all()
    assert (days.day == data.features["arrival_date_day_of_month"]).all()
