import numpy as np
import pytest

from edcpaper.policy.uncertainty import calibration, interval


def coverage(draw, truth, samples):
    ends = np.array([interval(draw())[["low", "high"]] for _ in range(samples)])
    return ((ends[:, 0] <= truth) & (truth <= ends[:, 1])).mean()


def test_the_interval_covers_a_saving_that_a_few_frauds_carry():
    """0.2 % fraud and a fee of 10; the rule catches 60 %, and flags 1 % of the rest."""
    stream, rows = np.random.default_rng(0), 25_000
    caught, flagged = 0.002 * 0.6, 0.998 * 0.01

    def gains():
        hits, alarms, rest = stream.multinomial(rows, [caught, flagged, 1 - caught - flagged])
        return np.r_[stream.lognormal(5, 1.5, hits) - 10, np.full(alarms, -10), np.zeros(rest)]

    truth = rows * (caught * (np.exp(5 + 1.5**2 / 2) - 10) - flagged * 10)
    assert coverage(gains, truth, 400) >= 0.9


def test_without_skew_it_is_hardly_wider_than_students():
    gains = np.random.default_rng(0).normal(size=2000)
    found = interval(gains)
    assert 1 <= (found["high"] - found["low"]) / (2 * 1.96 * gains.std() * 2000**0.5) < 1.1


def test_copies_of_a_row_in_one_group_add_no_certainty():
    gains = np.random.default_rng(0).exponential(size=200)
    grouped = interval(gains.repeat(4), np.arange(200).repeat(4))
    assert grouped.tolist() == pytest.approx(4 * interval(gains))


@pytest.mark.parametrize("gains", [[0.0, 0, 0], [2.0], [0.0] * 300 + [5]])
def test_gains_that_hardly_vary_have_an_interval(gains):
    found = interval(np.array(gains))
    assert -np.inf < found["low"] <= sum(gains) <= found["high"] < np.inf


def test_calibration_tells_true_chances_from_doubled_ones():
    stream = np.random.default_rng(0)
    chance = stream.beta(0.5, 8, 50_000)
    positive = stream.random(50_000) < chance
    for factor, inside in ((1, range(8, 11)), (2, range(2))):
        bands = calibration((factor * chance).clip(max=1), positive)
        assert bands["cases"].sum() == 50_000
        assert bands["predicted"].between(bands["low"], bands["high"]).sum() in inside
    assert calibration(np.zeros(90), positive[:90])["cases"].tolist() == [90]


def test_rounding_or_a_chance_of_zero_adds_no_band():
    for seed in range(40):
        chance = np.random.default_rng(seed).random(250)
        chance[0] = 0
        assert len(calibration(chance, chance > 0.5)) == 6
