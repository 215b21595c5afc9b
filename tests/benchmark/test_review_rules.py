from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from edcpaper.benchmark import review_queue
from edcpaper.benchmark.methods.review_rules import ReviewRule

EXPERIMENT = review_queue.review_table("synthetic_2")
[BOOSTING] = [rule for rule in EXPERIMENT.methods if rule.name == review_queue.BOOSTING]


def cost(rule, trial):
    [row] = ReviewRule.evaluate([rule], trial)
    return row["cost"]


def test_the_boosting_rival_stops_early_on_noise(monkeypatch):
    def shuffled(part):
        return replace(part, positive=np.random.default_rng(0).permutation(part.positive))

    def counting(model, *data, **options):
        rounds.append(fit(model, *data, **options).n_iter_)
        assert len(options["X_val"]) == len(trial.validation.positive)
        return model

    rounds, fit, trial = [], HistGradientBoostingClassifier.fit, EXPERIMENT.trial(0)
    trial = replace(trial, train=shuffled(trial.train), validation=shuffled(trial.validation))
    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", counting)
    cost(BOOSTING, trial)
    assert 0 < max(rounds) < 40


@pytest.mark.parametrize("order", [1, -1])
def test_the_validation_rows_choose_a_rivals_setting(monkeypatch, order):
    """One setting is always right on the validation rows, and the other on the test rows."""
    trial = EXPERIMENT.trial(0)
    truth = {name: 1.0 * getattr(trial, name).positive for name in ("validation", "test")}
    found = [truth | {name: 1 - truth[name]} for name in truth][::order]
    monkeypatch.setattr(ReviewRule, "_calibrated", lambda *_: found.pop())
    every_error = trial.test.costs.paid(trial.test.positive, ~trial.test.positive)
    two_settings = replace(BOOSTING, candidates=BOOSTING.candidates[:2])
    assert cost(two_settings, trial) == pytest.approx(every_error.mean())
