import numpy as np
import pandas as pd
import pytest

from edcpaper import BayesRiskClassifier, CheapestActionClassifier


def desk(rows, seed=0):
    """Features, what each action cost, and what each was expected to cost."""
    stream = np.random.default_rng(seed)
    risk, amount = stream.random(rows), np.exp(stream.normal(2, 0.7, rows))

    def costs(bad):
        return pd.DataFrame(
            {"accept": amount * bad, "refuse": amount * (1 - bad) / 2, "review": 1.5}
        )

    return (
        pd.DataFrame({"risk": risk, "amount": amount}),
        costs(stream.random(rows) < risk),
        costs(risk),
    )


@pytest.fixture(scope="module")
def model():
    return CheapestActionClassifier(random_state=0).fit(*desk(6000)[:2])


def test_it_comes_close_to_the_cheapest_expected_action(model):
    X, _, expected = desk(20_000, seed=1)
    assert 1 <= -model.score(X, expected) / expected.min(axis=1).mean() < 1.02
    assert model.score(X, expected.iloc[:, ::-1]) == model.score(X, expected)


def test_a_scarce_action_goes_where_it_is_worth_most(model):
    X, _, expected = desk(20_000, seed=1)
    free, limited = model.predict(X), model.predict(X, capacity={"review": 0.05})
    assert (limited == "review").sum() == 1000
    assert (limited == free)[free != "review"].all()
    worth = expected[["accept", "refuse"]].min(axis=1) - expected["review"]
    assert worth[limited == "review"].sum() > 0.9 * worth.nlargest(1000).sum()
    assert "review" not in model.predict(X, capacity={"review": 0})


def test_two_actions_are_paper_as_classifier():
    X, costs, _ = desk(300)
    bad, settings = costs["accept"] > 0, {"max_epochs": 20, "random_state": 0}
    two = CheapestActionClassifier(**settings).fit(X, costs[["accept", "refuse"]])
    one = BayesRiskClassifier(**settings).fit(
        X, bad, fp_cost=costs["refuse"], fn_cost=costs["accept"]
    )
    np.testing.assert_allclose(two.decision_function(X), one.decision_function(X), atol=1e-6)


def test_plain_labels_give_a_multiclass_classifier():
    X = np.random.default_rng(0).normal(size=(900, 4))
    y = np.array(list("abcd"))[X.argmax(axis=1)]
    assert (CheapestActionClassifier(random_state=0).fit(X, y).predict(X) == y).mean() > 0.93


def test_bad_input_names_its_cause(model):
    X, costs, _ = desk(20)
    with pytest.raises(ValueError, match="cost of 'review' must be finite"):
        CheapestActionClassifier().fit(X, costs.assign(review=np.nan))
    with pytest.raises(ValueError, match="length 20, but has length 5"):
        CheapestActionClassifier().fit(X, costs[:5])
    with pytest.raises(ValueError, match="Unknown action 'call'"):
        model.predict(X, capacity={"call": 0.1})
    with pytest.raises(ValueError, match="from 0 to 1, but is 10"):
        model.predict(X, capacity={"review": 10})


def test_whole_groups_are_held_out_for_stopping(monkeypatch):
    held_out, choose = [], CheapestActionClassifier._held_out

    def noting(*arguments):
        held_out.append(choose(*arguments))
        return held_out[-1]

    monkeypatch.setattr(CheapestActionClassifier, "_held_out", noting)
    groups = np.arange(200) // 4
    CheapestActionClassifier(max_epochs=1).fit(groups[:, None], groups % 3, groups=groups)
    for rows in held_out[0]:
        assert rows.any() and not set(groups[rows]) & set(groups[~rows])
