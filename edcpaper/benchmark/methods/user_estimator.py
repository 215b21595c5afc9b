"""A reader's own estimator as a method of an experiment, on the terms that the rivals get."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from inspect import signature
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from edcpaper.benchmark.methods import rivals
from edcpaper.costs import COST_NAMES, Costs, Mask
from edcpaper.experiments.methods.base import Measures, Method, Trial


@dataclass(frozen=True)
class Guest(Method):
    """A user's estimator, or a list of them from which the validation rows choose one.

    `decide` is "predict", "bayes" for the Bayes rule (3) on its probabilities, or "calibrated" to
    calibrate them first. It is never stored, since nothing says when its code changes.
    """

    family, version, stored = "guests", 1, False

    estimator: Any
    decide: str
    inputs: str = "paper"

    @property
    def candidates(self) -> Sequence[Any]:
        return self.estimator if isinstance(self.estimator, list | tuple) else [self.estimator]

    @classmethod
    def evaluate(cls, methods: Sequence[Self], trial: Trial) -> list[Measures]:
        encoded, known = cache(partial(rivals.inputs_of, trial)), rivals.known_costs(trial)
        rows = []
        with config_context(enable_metadata_routing=False):
            for guest in methods:
                tried = [  # each on a copy, in case it writes to its inputs
                    rivals.timed(guest._fit, model, trial, deepcopy(encoded(guest.inputs)))
                    for model in guest.candidates
                ]
                rows.append(rivals.best_of(tried, trial, known, {"exact": known["test"]}))
        return rows

    def _fit(self, estimator: Any, trial: Trial, inputs: rivals.Inputs) -> rivals.Rule:
        model, train = clone(estimator), trial.train
        unseeded = [
            k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
        ]
        model.set_params(**dict.fromkeys(unseeded, trial.random_state("guest")))
        model.fit(inputs["train"], train.positive.astype(int), **_to_fit(model, train.costs))
        if self.decide == "calibrated":
            return rivals.two_step(model, trial, inputs)

        def decisions(part: str, told: Costs) -> Mask:
            if self.decide == "bayes":
                return told.expected_stakes(model.predict_proba(inputs[part])[:, 1]) > 0
            costs = _named(_last_step(model).predict, told)
            answers = np.ravel((_chosen(model) if costs else model).predict(inputs[part], **costs))
            if not np.isin(answers, (0, 1)).all():
                raise ValueError(
                    f"{self.name} must predict 0 or 1, but gave {np.unique(answers)[:5]}."
                )
            return answers == 1

        return decisions


def _named(function: Any, costs: Costs) -> dict[str, Any]:
    """The costs that `function` has parameters for."""
    named = [name for name in COST_NAMES if name in signature(function).parameters]
    if not {"tp_cost", "tn_cost"} <= set(named):  # the same stakes, with free correct decisions
        costs = Costs.of(len(costs.fp_cost), -costs.stakes(False), costs.stakes(True))
    return {name: np.array(getattr(costs, name)) for name in named}


def _to_fit(model: Any, costs: Costs) -> dict[str, Any]:
    """The costs that `fit` names, also at the end of a pipeline or inside a search."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return {f"{name}__{key}": cost for key, cost in _to_fit(last, costs).items()}
    named = _named(model.fit, costs)
    return _to_fit(model.estimator, costs) if not named and hasattr(model, "refit") else named


def _chosen(model: Any) -> Any:
    """The fitted model with each search replaced by its choice, as a search passes no costs on."""
    if isinstance(model, Pipeline):
        model.steps[-1] = model.steps[-1][0], _chosen(model[-1])
    return _chosen(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def _last_step(model: Any) -> Any:
    inner = model[-1] if isinstance(model, Pipeline) else getattr(model, "best_estimator_", None)
    return model if inner is None else _last_step(inner)
