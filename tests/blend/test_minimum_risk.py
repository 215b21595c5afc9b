"""The calibrated two-step rule: its probabilities, its decisions and its file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from edcpaper import MinimumRiskClassifier, load_model, savings
from edcpaper.blend.learners import _copy_booster
from edcpaper.blend.trees import Trees

FORMAT_3 = Path(__file__).parents[1] / "models" / "format_3"


def loans(rows, seed, shift=-1.5):
    """A raw table, its labels, and each row's true chance."""
    rng = np.random.default_rng(seed)
    debt, noise = rng.normal(size=(2, rows))
    district, days = rng.integers(300, size=rows), rng.integers(1000, size=rows)
    gap = rng.random(rows) < 0.15
    X = pd.DataFrame(
        {
            "debt": np.where(gap, np.nan, debt),
            "noise": noise,
            "job": rng.choice(["clerk", "cook", None], rows),
            "district": [f"d{number}" for number in district],
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
        }
    )
    chance = expit(shift + np.where(gap, 1.5, 1.5 * debt) + 1.5 * (district % 2) - days / 700)
    return X, rng.random(rows) < chance, chance


X, Y, _ = loans(3000, 0)
NEW, NEW_Y, CHANCE = loans(4000, 1)
SIZE = 100 + 400 * (X["job"] == "cook")
CLAIM = np.where(Y, SIZE * np.random.default_rng(2).gamma(20, 1 / 20, len(Y)), np.nan)


@pytest.fixture(scope="module")
def model():
    return MinimumRiskClassifier(random_state=0).fit(X, Y, fp_cost=60, fn_cost=CLAIM)


def test_a_raw_table_gives_nearly_the_true_chances(model):
    chance = model.predict_proba(NEW)[:, 1]
    assert np.abs(chance - CHANCE).mean() < np.abs(Y.mean() - CHANCE).mean() / 2
    tenths = pd.DataFrame({"ours": chance, "true": CHANCE}).groupby(pd.qcut(chance, 10).codes)
    np.testing.assert_allclose(tenths["ours"].mean(), tenths["true"].mean(), atol=0.05)


@pytest.mark.parametrize("column", ["debt", "district", "opened"])
def test_gaps_levels_and_dates_are_all_learned(model, column):
    shuffled = NEW.assign(**{column: NEW[column].to_numpy()[::-1]})
    lost = roc_auc_score(NEW_Y, model.probability(NEW)) - roc_auc_score(
        NEW_Y, model.probability(shuffled)
    )
    assert lost > 0.005


def test_it_decides_by_the_bayes_rule_under_the_costs_of_the_day(model):
    fp, fn, tp = np.random.default_rng(3).random((3, len(NEW))) * [[1], [4], [0]] + [[0], [1], [1]]
    chance, costs = model.probability(NEW), {"fp_cost": fp, "fn_cost": fn, "tp_cost": tp}
    a, b = chance * (fn - tp), (1 - chance) * fp
    np.testing.assert_array_equal(model.predict(NEW, **costs), a >= b)
    np.testing.assert_allclose(model.decision_function(NEW, **costs), (a - b) / (a + b))


def test_a_cost_is_learned_from_the_rows_that_paid_it(model):
    estimated = model.expected_costs(NEW)
    means = pd.Series(estimated.fn_cost).groupby((NEW["job"] == "cook").to_numpy()).mean()
    np.testing.assert_allclose(means, [100, 500], rtol=0.1)
    told = model.predict(NEW, fp_cost=60, fn_cost=estimated.fn_cost)
    np.testing.assert_array_equal(model.predict(NEW), told)


def test_the_score_does_not_let_a_cost_give_the_label_away(model):
    claim = 300.0 * NEW_Y
    honest = savings(NEW_Y, model.predict(NEW), fp_cost=60, fn_cost=claim)
    assert model.score(NEW, NEW_Y, fp_cost=60, fn_cost=claim) == pytest.approx(honest)
    assert honest < 0.9


def test_contributions_add_up_to_the_log_odds_and_pass_over_noise(model):
    chance, parts = model.explain(NEW[:500])
    assert np.ptp(logit(chance) - parts.sum(axis=1)) < 1e-3
    sizes = pd.Series(np.abs(parts).mean(axis=0), NEW.columns)
    assert set(sizes.nlargest(3).index) == {"debt", "district", "opened"}


def test_two_hundred_rows_are_enough():
    small = MinimumRiskClassifier(random_state=0).fit(X[:200], Y[:200])
    assert roc_auc_score(NEW_Y, small.probability(NEW)) > 0.72


@pytest.mark.slow
def test_one_positive_in_five_hundred_is_enough():
    (rare, y, _), (new, _, chance) = loans(25_000, 4, -7.6), loans(25_000, 5, -7.6)
    assert 0.001 < y.mean() < 0.003
    found = MinimumRiskClassifier(random_state=0).fit(rare, y).probability(new)
    assert found.mean() == pytest.approx(chance.mean(), rel=0.35)
    assert chance[found > np.quantile(found, 0.9)].sum() > 0.3 * chance.sum()


def test_a_monotonic_column_pushes_one_way_in_every_member():
    labels = np.where(Y[:600], "bad", "good")  # the positive class sorts first
    free = MinimumRiskClassifier(pos_label="bad", random_state=0).fit(X[:600], labels)
    bound = clone(free).set_params(monotonic={"noise": 1, "opened": -1}).fit(X[:600], labels)

    def least_steps(model, column, sign):
        values = np.sort(NEW[column].to_numpy())[::100]
        grid = NEW.loc[np.arange(30).repeat(len(values))].assign(**{column: np.tile(values, 30)})
        chances = model.member_probabilities(grid).values()
        return np.array([(sign * np.diff(p.reshape(30, -1))).min() for p in chances])

    assert (least_steps(bound, "noise", 1) > -1e-6).all()
    assert (least_steps(bound, "opened", -1) > -1e-6).all()
    assert (least_steps(free, "noise", 1) < -1e-4).all()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"monotonic": {"age": 1}}, "names 'age', but the columns"),
        ({"monotonic": {"job": 1}}, "a category has no order"),
        ({"monotonic": {"debt": 2}}, "monotonic"),
        ({"monotonic": {"debt": 1}, "estimator": LinearSVC()}, "only the default blend"),
        ({"estimator": LinearRegression()}, "predict_proba or decision_function"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        MinimumRiskClassifier(**settings).fit(X[:100], Y[:100])


def test_deciding_with_no_cost_at_all_is_an_error():
    with pytest.raises(ValueError, match="fp_cost"):
        MinimumRiskClassifier(random_state=0).fit(X[:100], Y[:100]).predict(NEW)


OWN_COLUMNS = make_column_transformer(("passthrough", ["noise"]))


@pytest.mark.parametrize(
    "estimator, least",
    [(LinearSVC(), 0.75), (make_pipeline(OWN_COLUMNS, LogisticRegression()), 0.45)],
    ids=["a score", "a pipeline"],
)
def test_any_classifier_is_calibrated_but_not_saved(estimator, least, tmp_path):
    wrapped = MinimumRiskClassifier(estimator, random_state=0).fit(X, Y)
    chance = wrapped.probability(NEW)
    assert least < roc_auc_score(NEW_Y, chance) < least + 0.12
    assert chance.mean() == pytest.approx(CHANCE.mean(), abs=0.03)
    with pytest.raises(ValueError, match="Only the default blend can be saved"):
        wrapped.save(tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


def test_the_copied_trees_predict_as_scikit_learns():
    inputs = np.random.default_rng(0).normal(size=(500, 3)).astype(np.float32)
    booster = HistGradientBoostingClassifier(max_iter=20).fit(inputs, inputs.prod(axis=1) > 0)
    copied = Trees.of(_copy_booster(booster)).sums(inputs)
    np.testing.assert_allclose(copied, booster.decision_function(inputs), atol=1e-5)


def test_a_saved_blend_comes_back_whole(model, tmp_path):
    model.save(tmp_path / "model.npz")
    copy = load_model(tmp_path / "model.npz")
    assert copy.get_params() == model.get_params() and vars(copy).keys() == vars(model).keys()
    np.testing.assert_array_equal(copy.decision_function(NEW), model.decision_function(NEW))
    np.testing.assert_array_equal(copy.explain(NEW[:50])[1], model.explain(NEW[:50])[1])


def test_a_file_of_format_3_opens_for_good():
    """Never regenerate this file: it stands for the ones that users have."""
    expected = json.loads((FORMAT_3 / "expected.json").read_text())
    cases = pd.DataFrame(expected["cases"]).astype({"debt": float, "opened": "datetime64[ns]"})
    saved = load_model(FORMAT_3 / "minimum_risk.npz")
    assert saved.monotonic == {"debt": 1}
    np.testing.assert_allclose(saved.probability(cases), expected["chances"], atol=1e-6)
    np.testing.assert_allclose(saved.decision_function(cases), expected["scores"], atol=1e-6)


DAMAGES = {
    "cut short": lambda array: array.ravel()[:-1],
    "emptied": lambda array: array.ravel()[:0],
    "not finite": lambda array: np.full(array.shape, np.nan),
    "text": lambda array: np.full(array.shape, "x"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_to_any_array_gets_a_clear_error(damage, tmp_path):
    arrays = dict(np.load(FORMAT_3 / "minimum_risk.npz"))
    opened = []
    for name, array in arrays.items():
        np.savez(tmp_path / "model.npz", **arrays | {name: DAMAGES[damage](array)})
        try:
            load_model(tmp_path / "model.npz")
            opened.append(name)
        except ValueError as error:
            assert "is damaged" in str(error)
    assert not opened


@pytest.mark.parametrize("feature", [0, 10**6], ids=["no leaf", "no such input"])
def test_trees_that_would_never_end_are_refused(feature, tmp_path):
    arrays = dict(np.load(FORMAT_3 / "minimum_risk.npz"))
    nodes = arrays["blend.forest.feature"]
    nodes[(nodes >= 0) == bool(feature)] = feature
    np.savez(tmp_path / "model.npz", **arrays)
    with pytest.raises(ValueError, match="is damaged"):
        load_model(tmp_path / "model.npz")
