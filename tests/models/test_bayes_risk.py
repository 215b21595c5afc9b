import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit

from edcpaper import BayesRiskClassifier, savings
from edcpaper.benchmark.suite import NETWORK


def loans(rows, seed=0):
    """A curved problem that no chapter uses, with its true posterior."""
    stream = np.random.default_rng(seed)
    X = stream.normal(size=(rows, 3))
    posterior = expit(2.5 * X[:, 0] * X[:, 1] + X[:, 2] - 1)
    costs = {"fp_cost": 1 + np.abs(X[:, 2]), "fn_cost": 3 * np.exp(0.7 * X[:, 0])}
    return X, (stream.random(rows) < posterior).astype(int), costs, posterior


def quick(**settings):
    return BayesRiskClassifier(**{"max_epochs": 30, "random_state": 0} | settings)


def test_it_comes_within_three_points_of_the_bayes_rule():
    X, y, costs, _ = loans(6000)
    model = BayesRiskClassifier(hidden_layer_sizes=(25,), random_state=0).fit(X, y, **costs)
    X, y, costs, p = loans(200_000, seed=1)
    bayes = savings(y, p * costs["fn_cost"] > (1 - p) * costs["fp_cost"], **costs)
    assert bayes - 0.03 < model.score(X, y, **costs) < bayes


@pytest.mark.parametrize("optimizer", ["adam", "adaptive"])
@pytest.mark.parametrize("rate", [1e-7, 16_000])
def test_the_currency_does_not_matter(optimizer, rate):
    X, y, costs, _ = loans(300)
    converted = {name: rate * cost for name, cost in costs.items()}
    one, other = (quick(optimizer=optimizer).fit(X, y, **c) for c in (costs, converted))
    np.testing.assert_allclose(one.decision_function(X), other.decision_function(X), atol=1e-5)


def test_only_the_difference_between_the_two_decisions_matters():
    X, y, costs, _ = loans(300)
    shifted = {"fp_cost": costs["fp_cost"] - 2, "fn_cost": costs["fn_cost"] + 5}
    one, other = quick().fit(X, y, **costs), quick().fit(X, y, **shifted, tp_cost=5, tn_cost=-2)
    np.testing.assert_allclose(one.decision_function(X), other.decision_function(X), atol=1e-5)


def test_the_defaults_are_the_recipe_that_the_book_measures():
    assert BayesRiskClassifier().get_params().items() >= dict(NETWORK).items()


def test_the_linear_model_stays_linear_unless_it_is_given_ramps():
    X = np.random.default_rng(0).uniform(-1, 1, (1000, 1))
    band, model = np.abs(X[:, 0]) < 0.5, quick(hidden_layer_sizes=(), fp_cost=1, fn_cost=1)
    assert model.fit(X, band).score(X, band) < 0.5
    assert model.set_params(scaling="piecewise").fit(X, band).score(X, band) > 0.8


def test_rows_whose_wrong_decision_is_cheaper_learn_that_decision():
    X = np.random.default_rng(0).uniform(-1, 1, (800, 2))
    cheap_to_miss = X[:, 1] > 0
    model = quick(max_epochs=100).fit(
        X, X[:, 0] > 0, fp_cost=1, fn_cost=np.where(cheap_to_miss, 1, 9), tp_cost=5
    )
    assert model.predict([[0.7, -0.7], [0.7, 0.7], [-0.7, 0]]).tolist() == [True, False, False]


def test_a_class_prior_is_a_change_of_costs():
    X, y, _, _ = loans(300)
    one = quick(class_prior=0.05).fit(X, y, fp_cost=1, fn_cost=1)
    other = quick().fit(X, y, fp_cost=0.95 / (1 - y.mean()), fn_cost=0.05 / y.mean())
    np.testing.assert_allclose(one.decision_function(X), other.decision_function(X), atol=1e-5)


def test_fit_overrides_the_constructors_costs():
    X, y, _, _ = loans(300)
    one, other = quick(fp_cost=1, fn_cost=1), quick(fp_cost=1, fn_cost=9)
    assert one.fit(X, y, fn_cost=9).score(X, y) == other.fit(X, y).score(X, y)
    assert one.predict(X).mean() > one.fit(X, y).predict(X).mean()


def test_an_own_kernel_trains_like_the_named_one():
    X, y, costs, _ = loans(300)
    one, other = (quick(kernel=k, dtype="float64") for k in ("linear", lambda u: (1 + u) / 2))
    np.testing.assert_allclose(*(m.fit(X, y, **costs).weights_ for m in (one, other)), atol=1e-8)


def test_a_raw_frame_is_learned_from_every_kind_of_column():
    stream = np.random.default_rng(0)
    job, day = stream.choice(["clerk", "cook", None], 900), stream.integers(0, 100, 900)
    debt = np.where(stream.random(900) < 0.2, np.nan, stream.random(900))
    opened = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    X = pd.DataFrame({"job": job, "debt": debt, "opened": opened, "same": 1, "empty": np.nan})
    y = np.where((job == "cook") | np.isnan(debt) | (day > 80), "bad", "good")
    model = quick(pos_label="bad", max_epochs=100).fit(X, y, fp_cost=1, fn_cost=2)
    assert (model.predict(X) == y).mean() > 0.95
    assert ((model.decision_function(X) > 0) == (model.predict(X) == "good")).all()
    assert np.isfinite(model.decision_function(X.assign(job="never seen", same=np.nan))).all()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"fn_cost": None}, "fn_cost is missing"),
        ({"fp_cost": 0, "fn_cost": 0}, "nothing can be learned"),
        ({"kernel": "box"}, "Unknown kernel 'box'"),
        ({"hidden_layer_sizes": (0,)}, "hidden_layer_sizes"),
        ({"dropout": 1}, r"dropout must be a number in \[0, 1\)"),
        ({"class_prior": 1}, "class_prior"),
        ({"ensemble": "mean"}, "ensemble must be one of"),
        ({"missing": "drop"}, "missing must be one of"),
        ({"scaling": "ramps"}, "scaling must be one of.*auto"),
        ({"sparsity": -1}, "sparsity must be a number"),
        ({"pos_label": 2}, "not one of the labels"),
        ({"device": "cuda:99"}, "device='cuda:99' is not available"),
    ],
)
def test_a_bad_setting_names_itself(settings, message):
    X, y, _, _ = loans(50)
    with pytest.raises(ValueError, match=message):
        quick(**{"fp_cost": 1, "fn_cost": 2} | settings).fit(X, y)


def test_a_class_with_no_examples_is_refused():
    with pytest.raises(ValueError, match="other class has no examples"):
        quick(fp_cost=1, fn_cost=1).fit(np.eye(4), [1, 1, 1, 1])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_learns_what_the_cpu_learns():
    X, y, costs, _ = loans(300)
    models = (quick(device=d, dtype="float64", dropout=0.2) for d in ("cpu", "cuda"))
    np.testing.assert_allclose(*(m.fit(X, y, **costs).weights_ for m in models), atol=1e-6)
