"""Every estimator is at home in scikit-learn."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest
import sklearn
import torch
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from edcpaper import (
    BayesRiskClassifier,
    CheapestActionClassifier,
    MinimumRiskClassifier,
    RejectClassifier,
    savings,
    savings_scorer,
)

ERRORS = {"fp_cost": 1, "fn_cost": 1}
REJECTS = {"positive_reject_cost": 0.3, "negative_reject_cost": 0.3}
stream = np.random.default_rng(0)
X = pd.DataFrame(stream.normal(size=(240, 2)), columns=["income", "debt"])
Y = np.where(X["debt"] + stream.normal(size=240) > 0.5, "bad", "good")
COSTS = {"fp_cost": stream.random(240), "fn_cost": 4 * stream.random(240)}
MODELS = [
    BayesRiskClassifier(max_epochs=10, pos_label="bad", random_state=0),
    MinimumRiskClassifier(pos_label="bad", random_state=0),
    RejectClassifier(**REJECTS, n_repeats=2, pos_label="bad", random_state=0),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


@pytest.fixture
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


@parametrize_with_checks(
    [
        BayesRiskClassifier(**ERRORS, max_epochs=20),
        CheapestActionClassifier(max_epochs=20),
        MinimumRiskClassifier(**ERRORS),
        RejectClassifier(**ERRORS, **REJECTS, n_repeats=2),
    ]
)
def test_the_common_checks(estimator, check):
    check(estimator)


def by_hand(model):
    scores = []
    for train, test in KFold(3).split(X):
        parts = [{name: cost[rows] for name, cost in COSTS.items()} for rows in (train, test)]
        scaler = StandardScaler().fit(X.iloc[train])
        fitted = clone(model).fit(scaler.transform(X.iloc[train]), Y[train], **parts[0])
        known = parts[1] if isinstance(model, MinimumRiskClassifier) else {}  # it decides by them
        decisions = fitted.predict(scaler.transform(X.iloc[test]), **known)
        scores.append(savings(Y[test], decisions, pos_label="bad", **parts[1]))
    return scores


@each_model
def test_costs_per_row_are_routed_to_each_fold(model, routing):
    pipeline, expected = make_pipeline(StandardScaler(), model), by_hand(model)
    scores = cross_validate(
        pipeline, X, Y, cv=KFold(3), scoring={"s": savings_scorer}, params=COSTS
    )
    np.testing.assert_allclose(scores["test_s"], expected)
    grid = {"standardscaler__with_mean": [True]}
    search = GridSearchCV(pipeline, grid, cv=KFold(3), scoring=savings_scorer).fit(X, Y, **COSTS)
    assert search.best_score_ == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("piped", [False, True])
@each_model
def test_a_search_with_no_scorer_still_scores_money(model, piped, routing):
    model = make_pipeline(StandardScaler(), model) if piped else model
    search = GridSearchCV(model, {}, cv=[(np.arange(240),) * 2], error_score="raise")
    best = search.fit(X, Y, **COSTS).best_estimator_
    assert search.best_score_ == best.score(X, Y, **COSTS) != (best.predict(X) == Y).mean()


@pytest.mark.parametrize("scoring", [None, savings_scorer])
@each_model
def test_a_search_without_routing_says_what_is_missing(model, scoring):
    search = GridSearchCV(
        clone(model).set_params(**ERRORS), {}, scoring=scoring, error_score="raise"
    )
    with pytest.raises(ValueError, match="enable_metadata_routing"):
        search.fit(X, Y, **COSTS)


def test_the_scorer_serves_other_classifiers(routing):
    scorer = savings_scorer.with_pos_label("bad")
    split = [(np.arange(240),) * 2]
    score = cross_validate(LogisticRegression(), X, Y, cv=split, scoring=scorer, params=COSTS)
    decisions = LogisticRegression().fit(X, Y).predict(X)
    assert score["test_score"][0] == savings(Y, decisions, pos_label="bad", **COSTS)


@each_model
def test_a_pickled_model_predicts_alike_and_knows_its_columns(model):
    model = clone(model).fit(X, Y, **COSTS)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.decision_function(X), model.decision_function(X))
    assert list(copy.feature_names_in_) == ["income", "debt"]
    with pytest.raises(ValueError, match="debt"):
        copy.predict(X[["income"]])


@each_model
def test_inputs_and_global_state_are_left_alone(model):
    def state():
        generators = random.getstate(), np.random.get_state(), torch.get_rng_state().tolist()
        return pickle.dumps((X.to_numpy(), Y, COSTS, generators, torch.get_num_threads()))

    before = state()
    clone(model).set_params(random_state=None).fit(X, Y, **COSTS).predict(X)
    assert state() == before
