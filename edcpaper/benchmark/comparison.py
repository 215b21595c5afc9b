"""`compare`: your own estimator under the book's features, costs and splits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from edcpaper.arguments import check_choice
from edcpaper.benchmark import suite
from edcpaper.benchmark.methods.rivals import ENCODINGS
from edcpaper.benchmark.methods.user_estimator import Guest
from edcpaper.benchmark.own_table import as_source
from edcpaper.costs import COST_NAMES
from edcpaper.experiments import paper_a
from edcpaper.experiments.experiment import Experiment
from edcpaper.experiments.methods.baselines import paper_baselines
from edcpaper.experiments.runner import run
from edcpaper.models.estimator import TableEstimator

COLUMNS = ["method", "realization", "savings", "validation_savings"]


def compare(
    data: str | Sequence[str] | pd.DataFrame,
    estimators: Mapping[str, Any] | None = None,
    realizations: int | None = 10,
    *,
    against: str | None = None,
    decide: str | Mapping[str, str] = "predict",
    inputs: str | Mapping[str, str] | None = None,
    workers: int | None = 1,
    target: Any = None,
    pos_label: Any = None,
    known_afterwards: Sequence[str] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run your classifiers beside the book's methods, on the same splits, inputs and costs.

    Each classifier is cloned and fitted on a realization's training rows. The book's methods are
    looked up where their results ship, and are otherwise trained and cached.

    Parameters
    ----------
    data : str, list of str or DataFrame
        A data set's name, several names, "all", or a table of your own.
    estimators : dict
        Names and scikit-learn classifiers. A list of classifiers is one method, whose setting each
        realization's validation rows choose. A `fit` or `predict` that names `fp_cost`, `fn_cost`,
        `tp_cost` or `tn_cost` receives them. A `random_state` of None is set from the realization.
    realizations : int or None
        How many splits. None means as many as are shipped, or three where none are.
    against : {"paper", "today"}
        The methods of Paper A's tables, on its seven data sets, or the leaderboard's eight, on its
        sixteen. The default is "paper", and "today" for a table of your own.
    decide : {"predict", "bayes"}, or a dict of these by name
        Use a classifier's own decisions, or the Bayes rule (3) on its `predict_proba`. Against
        "today", that is first calibrated on the validation rows, as the baselines' are.
    inputs : {"piecewise", "robust", "paper", "raw"}, or a dict of these by name
        What a classifier sees: the inputs of today's linear baselines, of today's trees, of the
        paper's methods, or the table itself. Against "paper" the default is "paper". Against
        "today" it is "piecewise", and "raw" for this package's estimators.
    workers : int or None
        The processes to use. None means one for each core.
    target, pos_label
        For your own table: the column of outcomes, and the positive one unless they are 0/1 or ±1.
    known_afterwards : list of str, optional
        For your own table: the costs, such as "fn_cost", that are known only after the outcome.
        Methods decide on an estimate of these. None detects them.
    **settings
        Other costs (`fp_cost`, ...) or another `seed`. The book's methods are then retrained too.
        A cost is a number or a formula or, for your own table, one number for each row.

    Returns
    -------
    DataFrame
        The columns `method`, `realization`, `savings` (a fraction, on the test rows) and
        `validation_savings`. Your methods come first. "today" adds `fit_seconds` and `data`, and
        several data sets add `data`. `leaderboard` ranks these rows.
    """
    against = against or ("today" if isinstance(data, pd.DataFrame) else "paper")
    check_choice("against", against, ("paper", "today"))
    guests = _guests({} if estimators is None else estimators, against, decide, inputs)
    if isinstance(data, pd.DataFrame):
        if against == "paper":
            raise ValueError('The paper\'s recipes are for its own data sets: use against="today".')
        costs = {name: settings.pop(name, None) for name in COST_NAMES}
        own = as_source(data, target, pos_label, known_afterwards, costs)
        fields = [suite.field(own.title, own=own, **settings)]
    elif any(given is not None for given in (target, pos_label, known_afterwards)):
        raise ValueError("target, pos_label and known_afterwards need a DataFrame as data.")
    else:
        fields = _fields(data, against, settings)
    if taken := {guest.name for guest in guests} & {m.name for f in fields for m in f.methods}:
        raise ValueError(
            f"The book already has a method named {min(taken)!r}: choose another name."
        )
    experiments = [replace(field, methods=(*guests, *field.methods)) for field in fields]
    rows = pd.concat(
        [run(each, realizations, workers=workers).assign(data=each.data) for each in experiments],
        ignore_index=True,
    )
    if against == "today":
        return rows[[*COLUMNS, "fit_seconds", "data"]]
    return rows[[*COLUMNS, "data"] if len(fields) > 1 else COLUMNS]


def _fields(data: Any, against: str, settings: dict[str, Any]) -> list[Experiment]:
    known = suite.ALL_SETS if against == "today" else tuple(paper_a.SCHEDULES)
    if not isinstance(data, str | list | tuple) or not data:
        raise ValueError("data must be a data set's name, a list of names, or a DataFrame.")
    names = known if data == "all" else [data] if isinstance(data, str) else data
    for name in names:
        if name in suite.ALL_SETS and name not in known:
            raise ValueError(f'Paper A does not use {name}: pass against="today".')
        check_choice("data", name, known)
    build: Any = suite.field if against == "today" else _papers_field
    return [build(name, **settings) for name in dict.fromkeys(names)]


def _papers_field(data: str, **settings: Any) -> Experiment:
    """Paper A's table, with every benchmark on a guest's inputs. Tables I and II differ in that."""
    table, usual = paper_a.shallow_table(data, **settings), {m.name: m for m in paper_baselines()}
    return replace(table, methods=tuple(usual.get(m.name, m) for m in table.methods))


def _guests(estimators: Any, against: str, decide: Any, inputs: Any) -> list[Guest]:
    if not isinstance(estimators, Mapping):
        raise ValueError('estimators must map names to classifiers, as in {"Mine": model}.')
    rules = _by_name("decide", decide, estimators, ("predict", "bayes"))
    kinds = _by_name("inputs", inputs, estimators, (*ENCODINGS, "raw", None))
    guests = []
    for name, estimator in estimators.items():
        guest = Guest(name, estimator, rules.get(name, "predict"))
        needed = "predict_proba" if guest.decide == "bayes" else "predict"
        if not guest.candidates or not all(
            hasattr(model, "fit") and hasattr(model, needed) for model in guest.candidates
        ):
            raise ValueError(f"{name} needs the methods fit and {needed}.")
        if against == "today":
            ours = all(isinstance(model, TableEstimator) for model in guest.candidates)
            rule = "calibrated" if guest.decide == "bayes" else "predict"
            guest = Guest(name, estimator, rule, "raw" if ours else "piecewise")
        guests.append(replace(guest, inputs=kinds.get(name) or guest.inputs))
    return guests


def _by_name(option: str, given: Any, names: Mapping, choices: tuple) -> Mapping[str, Any]:
    """An option for each of the estimators, from one value for all or from a dict."""
    for value in given.values() if isinstance(given, Mapping) else [given]:
        check_choice(option, value, choices)
    if not isinstance(given, Mapping):
        return dict.fromkeys(names, given)
    if strays := [name for name in given if name not in names]:
        raise ValueError(f"{option} names {strays[0]!r}, which is not one of your estimators.")
    return given
