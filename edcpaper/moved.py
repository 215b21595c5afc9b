"""Released names that have moved. Each still works from its old place.

A module listed in `NAMES` ends its imports with `__getattr__ = old_names(__name__)`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MODULES = {  # from the old module to the new
    "data.advice": "reading.advice",
    "data.cells": "reading.cells",
    "data.layout": "reading.layout",
    "data.packing": "reading.compression",
    "data.parquet": "reading.parquet",
    "data.quotes": "reading.quotes",
    "data.summaries": "reading.summary_rows",
    "data.tables": "reading.tables",
    "data.workbooks": "reading.workbooks",
    "experiments.baselines": "experiments.methods.baselines",
    "experiments.board": "benchmark.standings",
    "experiments.comparison": "benchmark.comparison",
    "experiments.methods.blend": "benchmark.methods.blend",
    "experiments.methods.desk": "benchmark.methods.review_rules",
    "experiments.methods.guests": "benchmark.methods.user_estimator",
    "experiments.methods.repriced": "benchmark.methods.sweep_rules",
    "experiments.methods.rivals": "benchmark.methods.rivals",
    "experiments.modern": "benchmark.suite",
    "experiments.networks": "experiments.methods.networks",
    "experiments.own_table": "benchmark.own_table",
    "experiments.ranking": "benchmark.ranking",
    "experiments.reproduction": "reproduction",
    "experiments.review": "benchmark.review_queue",
    "experiments.rivals": "benchmark.methods.rivals",
    "experiments.sweep": "benchmark.cost_sweep",
    "models.blend.additive": "blend.additive",
    "models.blend.calibration": "blend.calibration",
    "models.blend.inputs": "blend.inputs",
    "models.blend.learners": "blend.learners",
    "models.blend.mixture": "blend.mixture",
    "models.blend.rows": "blend.folds",
    "models.blend.trees": "blend.trees",
    "models.contributions": "policy.contributions",
    "models.cost_model": "blend.cost_model",
    "models.minimum_risk": "blend.minimum_risk",
    "models.saving": "policy.loading",
    "models.sizes": "models.stake_sizes",
    "models.two_step": "blend.two_step",
    "show.answer": "report.answer",
    "show.page": "report.page",
    "show.report": "report.sections",
    "show.report_figures": "report.figures",
    "show.sending": "report.command",
    "show.standings": "benchmark.figures",
    "workflow.analyses": "report.analyses",
    "workflow.bill": "policy.bill",
    "workflow.cases": "policy.cases",
    "workflow.columns": "benchmark.screening.columns",
    "workflow.decide": "policy.decide",
    "workflow.doubts": "benchmark.screening.checks",
    "workflow.drift": "policy.drift",
    "workflow.evaluation": "policy.evaluation",
    "workflow.policy": "policy.policies",
    "workflow.prices": "policy.prices",
    "workflow.problem": "report.problem",
    "workflow.reasons": "policy.reasons",
    "workflow.split": "benchmark.screening.split",
    "workflow.statement": "policy.evaluation_result",
    "workflow.study": "report.study",
    "workflow.typed": "report.parameters",
    "workflow.uncertainty": "policy.uncertainty",
}
FOLDERS = ("models.blend", "workflow")  # every module has left these
NAMES = {  # from a module to each other one, with the names that went there
    "experiments.experiment": {"experiments.methods.base": "Measures"},
    "experiments.paper_b": {"experiments.methods.svm": "SCALERS curves"},
    "benchmark.review_queue": {"benchmark.methods.review_rules": "ACTIONS Policy bayes_policy"},
    "policy.decide": {"policy.drift": "NOTABLE drift", "policy.policies": "acts"},
    "report.problem": {"benchmark.screening.split": "FEWEST_OF_A_CLASS TEST_SHARE"},
    "show": {
        "benchmark.figures": "leads ranks regions savings_against_time",
        "report.sections": "Report",
    },
}


def old_names(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which finds the names that have left it."""

    def find(name: str) -> Any:
        for home, names in NAMES[module.removeprefix("edcpaper.")].items():
            if name in names.split():
                return getattr(import_module(f"edcpaper.{home}"), name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _OldModules:
    """An importer that answers an old module's name with the new module itself."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        package, _dot, module = name.partition(".")
        if package == "edcpaper" and module in FOLDERS:
            return ModuleSpec(name, None, is_package=True)
        if package == "edcpaper" and module in MODULES:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        new = MODULES[module.__name__.removeprefix("edcpaper.")]
        sys.modules[module.__name__] = import_module(f"edcpaper.{new}")


def keep_old_modules() -> None:
    sys.meta_path.append(_OldModules())  # type: ignore[arg-type]
