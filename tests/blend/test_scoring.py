"""`score` and `savings_scorer` give one answer, and no cost shows the decisions their labels."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy.special import expit
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from edcpaper import MinimumRiskClassifier, savings, savings_scorer
from edcpaper.costs import Costs

STREAM = np.random.default_rng(0)
X = STREAM.normal(size=(600, 2))
Y = STREAM.random(600) < expit(X[:, 0] - 1)
AMOUNT, WEIGHT = STREAM.lognormal(5, 1.5, 600), STREAM.random(600)
COSTS = {"fp_cost": 60, "fn_cost": AMOUNT}
RULE = MinimumRiskClassifier(LogisticRegression(), random_state=0)


@pytest.fixture(scope="module")
def model():
    return clone(RULE).fit(X, Y, **COSTS)


def piped(last):
    return make_pipeline(FunctionTransformer(), last)


def searched(inner):
    return GridSearchCV(inner, {}, cv=2)


@pytest.mark.parametrize(
    "wrapper",
    [RULE, piped(RULE), searched(piped(RULE)), piped(searched(RULE))],
    ids=["bare", "pipeline", "search of a pipeline", "pipeline with a search"],
)
def test_the_scorer_decides_by_the_costs_that_it_is_given(model, wrapper):
    decisions = model.predict(X, **COSTS)
    expected = savings(Y, decisions, fp_cost=60 * WEIGHT, fn_cost=AMOUNT * WEIGHT)
    assert (decisions != model.predict(X)).mean() > 0.1
    assert model.score(X, Y, WEIGHT, **COSTS) == pytest.approx(expected)
    with sklearn.config_context(enable_metadata_routing=True):
        fitted = clone(wrapper).fit(X, Y, **COSTS)
        for scored in (fitted, FrozenEstimator(fitted)):
            found = savings_scorer(scored, X, Y, sample_weight=WEIGHT, **COSTS)
            assert found == pytest.approx(expected)


STRAY = np.isin(np.arange(600), np.flatnonzero(~Y)[:2])
TELLING = {
    "zero": np.where(Y, AMOUNT, 0),
    "blank": np.where(Y, AMOUNT, np.nan),
    "pandas' blank": pd.Series(AMOUNT, dtype="Float64").where(Y),
    "a stand-in": np.where(Y, AMOUNT, -1),
    "two strays": np.where(Y | STRAY, AMOUNT, 0),
    "some blanks": np.where(Y | (WEIGHT < 0.5), AMOUNT, np.nan),
}


@pytest.mark.parametrize("kind", TELLING)
def test_a_cost_that_tells_the_label_is_billed_but_not_read(model, kind):
    honest = savings(Y, model.predict(X), **COSTS)
    assert model.score(X, Y, fn_cost=TELLING[kind]) == pytest.approx(honest)
    assert savings_scorer(model, X, Y, fn_cost=TELLING[kind]) == pytest.approx(honest)


def test_a_few_rows_tell_no_more(model):
    rows = np.r_[np.flatnonzero(Y)[:2], np.flatnonzero(~Y)[:6]]
    claim = 500.0 * Y[rows]
    honest = savings(Y[rows], model.predict(X[rows]), fp_cost=60, fn_cost=claim)
    assert model.score(X[rows], Y[rows], fn_cost=claim) == pytest.approx(honest) != 1


def test_a_late_cost_that_was_never_learned_is_named():
    with pytest.raises(ValueError, match="fn_cost is filled in for one class alone"):
        clone(RULE).fit(X, Y).score(X, Y, fp_cost=60, fn_cost=TELLING["zero"])


@pytest.mark.parametrize("positive, negative", [("a", "b"), ("b", "a")])
def test_a_case_with_nothing_at_stake_is_left_alone(positive, negative):
    model = clone(RULE).set_params(pos_label=positive).fit(X, np.where(Y, positive, negative))
    costs = {"fp_cost": [0, 5, 0], "fn_cost": [0, 5, 1], "tp_cost": [0, 5, 0], "tn_cost": [0, 5, 0]}
    decisions = model.predict(X[:3], **costs)
    assert decisions.tolist() == [negative, negative, positive]
    assert Costs.of(3, **costs).decide(model.probability(X[:3])).tolist() == [False, False, True]
    by_score = model.classes_[1 * (model.decision_function(X[:3], **costs) > 0)]
    np.testing.assert_array_equal(by_score, decisions)
