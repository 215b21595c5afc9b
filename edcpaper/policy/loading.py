"""Opening a saved model. Only the estimator that the file names is imported."""

from __future__ import annotations

from importlib import import_module
from os import PathLike
from typing import Any

from edcpaper.models import archive

MODULES = {
    "BayesRiskClassifier": "models.bayes_risk",
    "CheapestActionClassifier": "models.cheapest_action",
    "MinimumRiskClassifier": "blend.minimum_risk",
}


def rebuild(state: archive.State) -> Any:
    name = state.meta["estimator"]
    return getattr(import_module(f"edcpaper.{MODULES[name]}"), name).from_state(state)


def load_model(path: str | PathLike[str]) -> Any:
    """The estimator that `model.save(path)` wrote, fitted and with all its settings."""
    with archive.reading(path) as state:
        return rebuild(state)


def save_model(model: Any, path: str | PathLike[str]) -> None:
    model.save(path)
