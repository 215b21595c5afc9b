"""What a split at random adds to a score. These experiments are ours, not the paper's."""

from __future__ import annotations

from typing import Any

import pandas as pd

from edcpaper.benchmark import suite
from edcpaper.experiments import paper_a
from edcpaper.experiments.cells import Results, by_method
from edcpaper.experiments.experiment import Experiment

SPLITS = {  # for each data set, the protocols by the names that the chapter gives them
    "hmeq": {"at random": "random", "by family": "groups"},
    "hotel": {"at random": "capped", "by date": "time"},
}
CONTROL = "logistic + BMR"
MODELS = (suite.BLEND, "forest + BMR", suite.DEFAULTS, CONTROL)
LAYERS = (1, 4, 7)


def _models(data: str, protocol: str, **settings: Any) -> Experiment:
    methods = {method.name: method for method in suite.field(data).methods}
    return suite.experiment(data, [methods[name] for name in MODELS], protocol, **settings)


def _depths(protocol: str, **settings: Any) -> Experiment:
    methods = [paper_a.averaging_masks(layers) for layers in LAYERS]
    return suite.experiment("hmeq", methods, protocol, **settings)


def plan() -> list[tuple[Experiment, int]]:
    """The runs that neither the leaderboard nor Table V makes."""
    experiments = (_models("hotel", "capped"), _depths("groups"))
    return [(experiment, suite.REALIZATIONS) for experiment in experiments]


def _both(experiments: dict[str, Experiment], realizations: int | None) -> dict[str, Results]:
    """Both experiments' results, on as many splits as the second has."""
    (first, random), (second, strict) = experiments.items()
    results = Results.of(strict, realizations)
    return {first: Results.of(random, results.rows["realization"].nunique()), second: results}


def models(data: str, realizations: int | None = None, seed: int = 0) -> dict[str, Results]:
    """Four of the leaderboard's methods on "hmeq" or "hotel", split in both ways."""
    splits = SPLITS[data].items()
    return _both(
        {way: _models(data, protocol, seed=seed) for way, protocol in splits}, realizations
    )


def depths(realizations: int | None = None, seed: int = 0) -> dict[str, Results]:
    """Table V's networks at three depths, with HMEQ split in both ways."""
    splits = SPLITS["hmeq"].items()
    return _both({way: _depths(protocol, seed=seed) for way, protocol in splits}, realizations)


def means(both: dict[str, Results]) -> pd.DataFrame:
    """Each method's mean savings in % under both splits, and the change from the first."""
    table = pd.DataFrame({way: results.savings().mean() for way, results in both.items()})
    return table.assign(change=table.iloc[:, 1] - table.iloc[:, 0])


def lead_over_control(results: Results, method: str = suite.BLEND) -> pd.Series:
    """A method's paired lead over logistic regression, which is too stiff to remember much."""
    savings = results.savings()
    return results.paired(savings[method] - savings[CONTROL])


def _single_and_ensemble(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    single, ensemble = by_method(results.rows, "member_savings"), results.savings()
    return single.set_axis(LAYERS, axis=1), ensemble.set_axis(LAYERS, axis=1)


def by_depth(results: Results) -> pd.DataFrame:
    """The mean savings in % of one network and of five, by the number of hidden layers."""
    single, ensemble = _single_and_ensemble(results)
    return pd.DataFrame({"one network": single.mean(), "ensemble of five": ensemble.mean()})


def effects(results: Results) -> dict[str, pd.Series]:
    """Paired gains: of seven layers over one in a single network, and of five networks over one."""
    single, ensemble = _single_and_ensemble(results)
    return {
        "depth": results.paired(single[LAYERS[-1]] - single[LAYERS[0]]),
        "an ensemble": results.paired((ensemble - single).mean(axis=1)),
    }
