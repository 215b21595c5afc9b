"""Paper A's networks as methods of an experiment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from edcpaper.data.encoding import Encoder
from edcpaper.experiments.methods.base import Measures, Method, Part, Trial
from edcpaper.kernels import get_kernel
from edcpaper.models.bayes_risk import BayesRiskClassifier
from edcpaper.network.examples import Examples
from edcpaper.network.group import Network
from edcpaper.network.recipe import Recipe
from edcpaper.network.training import combine, outputs, train


@dataclass(frozen=True)
class Networks(Method):
    """One network, or an ensemble of `members`, on standardised inputs."""

    family, version = "networks", 1

    recipe: Recipe
    members: int
    missing: str

    @property
    def kind(self) -> str:
        return "MLP" if self.width else "linear"

    @property
    def width(self) -> int:
        """The units of a hidden layer, or 0 for a linear model."""
        return max(self.recipe.hidden_layer_sizes, default=0)

    @property
    def kernel(self) -> str:
        return get_kernel(self.recipe.kernel).name

    def estimator(self, **changes: Any) -> BayesRiskClassifier:
        """This recipe as a classifier, which holds out a third of its rows for stopping."""
        own = {"n_estimators": self.members, "missing": self.missing, "scaling": "standard"}
        settings: dict[str, Any] = vars(self.recipe) | own | {"validation_fraction": 1 / 3}
        return BayesRiskClassifier(**settings | changes)

    @classmethod
    def fit(
        cls, methods: Sequence[Self], trial: Trial
    ) -> Iterator[tuple[Self, list[Network], list[np.ndarray]]]:
        """Each method with its trained members, and its validation and test inputs."""
        for missing in sorted({method.missing for method in methods}):
            parts = (trial.train, trial.validation, trial.test)
            encoder = Encoder(missing, "standard").fit(trial.train.features)
            inputs = [encoder.transform(part.features, np.float32) for part in parts]
            training = _examples(inputs[0], trial.train, trial.device)
            validation = (
                _examples(inputs[1], trial.validation, trial.device) if len(inputs[1]) else None
            )
            teams = {method: method._team(trial) for method in methods if method.missing == missing}
            everyone = [network for team in teams.values() for network in team]
            train(everyone, training, validation, trial.key("batches"))
            yield from ((method, team, inputs[1:]) for method, team in teams.items())

    def _team(self, trial: Trial) -> list[Network]:
        # Keyed by shape and kernel alone, so that two variants of a recipe start alike.
        shape = (self.recipe.hidden_layer_sizes, self.recipe.kernel)
        return [Network(self.recipe, trial.key(*shape, member)) for member in range(self.members)]

    @classmethod
    def evaluate(cls, methods: Sequence[Self], trial: Trial) -> list[Measures]:
        rows = {}
        for method, team, inputs in cls.fit(methods, trial):
            weights = np.stack([network.weights for network in team])
            z = outputs(method.recipe, weights, inputs[1])
            rows[method] = {
                "savings": trial.test.savings(combine(z, "addition") >= 0),
                "audit_risk": np.mean([network.audit_risk for network in team]),
                "best_epoch": np.mean([network.best_epoch for network in team]),
            }
            if len(inputs[0]):
                decisions = combine(outputs(method.recipe, weights, inputs[0]), "addition") >= 0
                rows[method]["validation_savings"] = trial.validation.savings(decisions)
            if method.members > 1:
                rows[method]["member_savings"] = np.mean([trial.test.savings(m >= 0) for m in z])
                rows[method]["vote_savings"] = trial.test.savings(combine(z, "vote") >= 0)
            if method.recipe.averages_masks:
                scaled = outputs(replace(method.recipe, dropout_masks=0), weights, inputs[1])
                rows[method] |= _dropout_bias(z, scaled, trial.test)
        return [rows[method] for method in methods]


def _dropout_bias(averaged: np.ndarray, scaled: np.ndarray, test: Part) -> Measures:
    """The same networks' outputs both ways: as the mean over masks, and with dropout off."""
    return {
        "acted": np.mean(averaged >= 0),
        "scaled_acted": np.mean(scaled >= 0),
        "scaled_member_savings": np.mean([test.savings(member >= 0) for member in scaled]),
    }


def _examples(inputs: np.ndarray, part: Part, device: str) -> Examples:
    return Examples(inputs, part.positive, part.costs.stakes(part.positive), device)
