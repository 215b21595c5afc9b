"""Today's methods as a family: one encoding, two settings each, and a choice on validation rows."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from edcpaper.blend.cost_model import CostModel
from edcpaper.blend.two_step import calibration_for
from edcpaper.costs import Costs, Floats, Mask
from edcpaper.data.encoding import Encoder
from edcpaper.experiments.methods.base import Measures, Method, Trial
from edcpaper.experiments.methods.baselines import cost_sensitive, fit_with_costs
from edcpaper.models.bayes_risk import BayesRiskClassifier

Settings = tuple[tuple[str, Any], ...]
Inputs = dict[str, Any]  # by part: "train", "validation" and "test"
Rule = Callable[[str, Costs], Mask]  # a held-out part's decisions, given what is told of its costs
HELD_OUT = ("validation", "test")
ENCODINGS = {
    "piecewise": ("flag", "piecewise"),
    "robust": ("flag", "robust"),
    "paper": ("zero", "standard"),
}
LINEAR = ("logistic", "CSLR")  # they get the network's ramps; a tree cuts a column by itself
TWO_STEP = ("logistic", "boosting", "forest")
TREE_ROWS = 10_000  # the most rows for one tree of a forest, or for a model of the costs
KNOWLEDGE = {  # the measures, by what is known of a case's costs when it is decided
    "savings": "exact",
    "savings_noisy": "noisy",
    "savings_unknown": "unknown",
    "savings_estimated": "estimated",
}


@dataclass(frozen=True)
class Rival(Method):
    """A learner, and the settings from which each realization's validation rows choose one."""

    family, version = "rivals", 2

    learner: str
    candidates: tuple[Settings, ...]

    @classmethod
    def evaluate(cls, methods: Sequence[Self], trial: Trial) -> list[Measures]:
        encoded, known = cache(partial(inputs_of, trial)), known_costs(trial)

        @cache
        def fitted(learner: str, settings: Settings) -> tuple[Rule, float]:
            kind = "raw" if learner == "network" else "piecewise" if learner in LINEAR else "robust"
            return timed(fit, learner, dict(settings), trial, encoded(kind))

        if trial.afterwards:  # nobody has such a cost in time, exact or noisy
            told = {"exact": known["test"], "estimated": known["test"], "unknown": average(trial)}
        else:
            told = told_costs(trial, encoded("robust")["train"], encoded("robust")["test"])
        return [
            best_of([fitted(m.learner, settings) for settings in m.candidates], trial, known, told)
            for m in methods
        ]


def inputs_of(trial: Trial, kind: str) -> Inputs:
    """Each part's table, "raw" or encoded as `ENCODINGS` says."""
    raw = {name: getattr(trial, name).features for name in ("train", *HELD_OUT)}
    if kind == "raw":
        return raw
    encoder = Encoder(*ENCODINGS[kind]).fit(raw["train"])
    return {name: encoder.transform(table) for name, table in raw.items()}


def known_costs(trial: Trial) -> dict[str, Costs]:
    """The held-out parts' costs, as far as they are known when a case is decided.

    One that is known only afterwards is replaced by an estimate from the features. It is learned
    from the training rows that paid it, and is the same for every method.
    """
    train, parts = trial.train, {name: getattr(trial, name) for name in HELD_OUT}
    if not (late := {name: getattr(train.costs, name) for name in trial.afterwards}):
        return {name: part.costs for name, part in parts.items()}
    model = CostModel(trial.random_state("costs")).fit(train.features, train.positive, **late)
    return {n: replace(part.costs, **model.predict(part.features)) for n, part in parts.items()}


def timed(work: Callable[..., Any], *arguments: Any, **named: Any) -> tuple[Any, float]:
    """What `work` returns, and the seconds of processor time that it took."""
    start = time.thread_time()
    return work(*arguments, **named), time.thread_time() - start


def best_of(
    tried: Sequence[tuple[Rule, float]],
    trial: Trial,
    known: dict[str, Costs],
    told: dict[str, Costs],
) -> Measures:
    """The measures of the rule that validates best. It is charged the seconds of all."""
    rules, seconds = zip(*tried, strict=True)
    validated = [trial.validation.savings(r("validation", known["validation"])) for r in rules]
    chosen = int(np.argmax(validated))
    rule = rules[chosen]
    row = {m: trial.test.savings(rule("test", told[k])) for m, k in KNOWLEDGE.items() if k in told}
    row |= {"validation_savings": validated[chosen], "candidate": chosen}
    return row | {"fit_seconds": sum(seconds)}


def average(trial: Trial) -> Costs:
    """For every test row, each class's mean stake in the training rows."""
    positive, stakes = trial.train.positive, trial.train.costs.stakes(trial.train.positive)
    return Costs.of(len(trial.test.positive), -stakes[~positive].mean(), stakes[positive].mean())


def told_costs(trial: Trial, train_inputs: Floats, test_inputs: Floats) -> dict[str, Costs]:
    """The test rows' two stakes under each kind of knowledge.

    Noisy stakes are each off by a log-normal factor with sd 1. Unknown ones are replaced by their
    training mean. Estimated ones are predicted from the features by boosted trees.
    """
    rows, stream = len(test_inputs), np.random.default_rng(trial.key("noise"))
    told: dict[str, list[Any]] = {"exact": [], "noisy": [], "estimated": []}
    for label, sign in ((False, -1), (True, 1)):
        past, true = (sign * part.costs.stakes(label) for part in (trial.train, trial.test))
        unit = np.median(np.abs(past)) / 100 or 1
        model = HistGradientBoostingRegressor(max_iter=30, learning_rate=0.3, early_stopping=False)
        model.set_params(random_state=0).fit(
            train_inputs[:TREE_ROWS], np.arcsinh(past[:TREE_ROWS] / unit)
        )
        told["exact"].append(true)
        told["noisy"].append(true * stream.lognormal(size=rows))
        told["estimated"].append(unit * np.sinh(model.predict(test_inputs)))
    return {k: Costs.of(rows, *stakes) for k, stakes in told.items()} | {"unknown": average(trial)}


def fit(learner: str, settings: dict[str, Any], trial: Trial, inputs: Inputs) -> Rule:
    model = _trained(learner, settings, trial, inputs["train"])
    if learner not in TWO_STEP:
        decisions = {name: model.predict(inputs[name]) == 1 for name in HELD_OUT}
        return lambda name, _: decisions[name]
    return two_step(model, trial, inputs)


def two_step(model: Any, trial: Trial, inputs: Inputs) -> Rule:
    """The Bayes rule (3) on a fitted model's probabilities, calibrated on the validation rows."""
    chances = {name: model.predict_proba(inputs[name])[:, 1] for name in HELD_OUT}
    scores = {name: logit(chance.clip(1e-4, 1 - 1e-4)) for name, chance in chances.items()}
    calibrate = _calibration(scores["validation"], trial.validation.positive)
    return lambda name, told: told.expected_stakes(calibrate(scores[name])) > 0


def _trained(learner: str, settings: dict[str, Any], trial: Trial, x: Any) -> Any:
    train, seed = trial.train, trial.random_state(learner)
    labels, stakes = train.positive.astype(int), train.costs.stakes(train.positive)
    if learner == "network":
        network = BayesRiskClassifier(**settings, device=trial.device, random_state=seed)
        return network.fit(x, labels, **vars(train.costs))
    if learner == "logistic":
        return LogisticRegression(**settings, max_iter=1000).fit(x, labels)
    if learner == "forest":
        rows = min(len(x), TREE_ROWS)
        return RandomForestClassifier(**settings, max_samples=rows, random_state=seed).fit(
            x, labels
        )
    if learner == "boosting":
        return HistGradientBoostingClassifier(**settings, random_state=seed).fit(x, labels)
    if learner == "weighted boosting":
        weights = np.abs(stakes) / np.median(np.abs(stakes[stakes != 0]))
        trees = HistGradientBoostingClassifier(**settings, random_state=seed)
        return trees.fit(x, stakes > 0, sample_weight=weights)
    return fit_with_costs(cost_sensitive(learner, seed).set_params(**settings), x, train)


def _calibration(scores: Floats, positive: Mask) -> Callable[[Floats], Floats]:
    if calibration_for(positive) == "isotonic":
        return IsotonicRegression(out_of_bounds="clip").fit(scores, positive).predict
    model = LogisticRegression(C=1e4).fit(scores[:, None], positive)
    return lambda new: model.predict_proba(new[:, None])[:, 1]
