"""The estimators that a saved file can hold. Only the one that it names is imported."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from edcpaper.models import archive

MODULES = {
    "BayesRiskClassifier": "models.bayes_risk",
    "CheapestActionClassifier": "models.cheapest_action",
    "MinimumRiskClassifier": "blend.minimum_risk",
    "ReviewClassifier": "blend.review",
}


def rebuild(state: archive.State) -> Any:
    name = state.meta["estimator"]
    return getattr(import_module(f"edcpaper.{MODULES[name]}"), name).from_state(state)
