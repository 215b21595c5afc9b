"""A user's file and parameters, checked and turned into labels, costs, features and a split."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.arguments import check_count
from edcpaper.benchmark.screening import checks
from edcpaper.benchmark.screening.columns import NO, YES, is_code, is_identifier, require
from edcpaper.benchmark.screening.split import split
from edcpaper.costs import COST_NAMES, Costs, Floats, Mask, positive_label
from edcpaper.data.amounts import afterwards, amounts, bill, columns_of, rows_of
from edcpaper.data.catalogue import load, source
from edcpaper.data.encoding import kind_of
from edcpaper.data.formulas import Formula
from edcpaper.data.levels import as_levels, level_codes, level_key
from edcpaper.moved import old_names
from edcpaper.policy.uncertainty import rough
from edcpaper.reading.tables import read_table
from edcpaper.report import parameters

__getattr__ = old_names(__name__)


@dataclass(frozen=True)
class Problem:
    title: str
    path: Path | None
    features: pd.DataFrame
    cases: pd.DataFrame  # the features, and the other columns of the costs known beforehand
    labels: pd.Series
    pos_label: Any
    costs: Costs  # for training and for the bill
    foreseen: dict[str, Floats]  # the costs as known when deciding: NaN where they are not
    review_cost: tuple[Floats, Floats] | None  # for a negative case, and for a positive one
    identifiers: pd.Series
    current: Mask | None  # today's decisions
    grouping: pd.Series | None  # the column by which the report breaks its results down
    held_out: Mask
    groups: np.ndarray  # rows of one group stay together, in the split and in the intervals
    split: str
    columns: pd.DataFrame  # what was read, and what became of it
    notes: list[str]
    warnings: list[str]
    settings: dict[str, Any]

    @property
    def positive(self) -> Mask:
        return (self.labels == self.pos_label).to_numpy(dtype=bool)


def read_problem(
    data: str | Path | None,
    target: str | None,
    pos_label: Any = None,
    *,
    exclude: str | Sequence[str] | None = None,
    include: str | Sequence[str] | None = None,
    identifier: str | None = None,
    split_by: str | None = None,
    current_decision: str | None = None,
    group_by: str | None = None,
    known_afterwards: str | Sequence[str] | None = None,
    read_options: dict[str, Any] | str | None = None,
    seed: int = 0,
    **prices: str | float | None,
) -> Problem:
    """`prices` are the four costs and `review_cost`. With no `data`, German Credit stands in."""
    check_count("seed", seed, least=0)
    options = parameters.reading(read_options)
    if data is None:
        target = "bad" if target is None else target
        prices |= {n: getattr(source("german"), n) for n in COST_NAMES if prices.get(n) is None}
    formulas = {name: Formula(price, name) for name, price in prices.items() if price is not None}
    if data is None:
        german = load("german")
        table = written = german.features.assign(bad=german.positive.astype(int))
    else:
        needed = [target, split_by, current_decision, group_by]
        needed += [column for formula in formulas.values() for column in formula.columns]
        whole = (
            exclude if isinstance(exclude, list | tuple) else [exclude]
        )  # a name may have commas
        unread = [identifier, *whole, *parameters.listed(exclude)]
        text: Any = _as_text(options["text"], unread, needed)
        table, written = read_table(str(data), **options | {"text": text})
        require(table, "text", [] if callable(options["text"]) else options["text"])
    if target is None:
        raise ValueError(f"target is missing: name the outcome among {', '.join(table)}.")
    if unpriced := [name for name in ("fp_cost", "fn_cost") if name not in formulas]:
        raise ValueError(f"{unpriced[0]} is missing: give a number, or a formula over the columns.")
    given = {"target": target, "identifier": identifier, "split_by": split_by}
    given |= {"current_decision": current_decision, "group_by": group_by}
    named = {k: _columns(table, k, [v])[0] for k, v in given.items() if v is not None and v != ""}
    excluded = _columns(table, "exclude", parameters.listed(exclude, table))
    included = _columns(table, "include", parameters.listed(include, table))

    labels = table[named["target"]]
    for formula in formulas.values():
        if labels.name in columns_of(formula, table):
            raise ValueError(
                f"{formula.name} uses the target {labels.name!r}: state it for either outcome."
            )
    stated = {n: amounts(formulas[n], table, False) for n in COST_NAMES if n in formulas}
    filled = {name: np.nan_to_num(values) for name, values in stated.items()}
    symmetric = Costs.of(len(table), *map(filled.get, COST_NAMES)).symmetric
    pos_label = _positive_label(labels, pos_label, symmetric)
    positive = (labels == pos_label).to_numpy(dtype=bool)
    costs = bill(formulas, table, positive)
    parts = split(table, named.get("split_by"), positive, seed)
    held_out, groups, how = parts.held_out, parts.groups, parts.words
    train = ~held_out

    priced = list({column for f in formulas.values() for column in columns_of(f, table)})
    overriding = parameters.costs_named(known_afterwards)
    late_costs, late = afterwards(formulas, table.loc[train, priced], positive[train], overriding)
    free = table.columns.difference([*priced, *included], sort=False)
    ids = [name for name in free if is_identifier(name, table[name])]
    left_out = {n: "left out: one value" for n in table if table[n].nunique(dropna=False) < 2}
    left_out |= dict.fromkeys(ids, "left out: an identifier")
    left_out |= dict.fromkeys(excluded, "left out: named in exclude")
    left_out |= dict.fromkeys(late, "left out: known only afterwards")
    roles = {role: name for role, name in reversed(named.items()) if role != "group_by"}
    left_out |= {name: f"not a feature: the {role}" for role, name in roles.items()}
    codes = {n: as_levels(table[n]) for n in free if n not in left_out and is_code(n, table[n])}
    features = table.drop(columns=list(left_out)).assign(**codes)
    if features.columns.empty:
        fates = "; ".join(f"{name} is {fate}" for name, fate in left_out.items())
        raise ValueError(f"No column is left to learn from: {fates}.")

    found = [name for name in ids if name not in excluded and name not in roles.values()]
    identifier = named.get("identifier") or max(ids, key=lambda n: table[n].nunique(), default=None)
    review = amounts(formulas["review_cost"], table) if "review_cost" in formulas else None
    today, grouping = (table.get(named.get(role)) for role in ("current_decision", "group_by"))
    others = table.drop(columns=[labels.name, *late])
    shared, memorised = checks.both_sides(others, [identifier, *ids], positive, held_out)
    spellings = {n: f.spellings(table) for n, f in formulas.items() if f.text_columns}
    kept = {n: v for n, v in options.items() if n not in ("na_values", "text")}
    return Problem(
        title="German Credit" if data is None else Path(str(data)).name,
        path=None if data is None else Path(str(data)).expanduser().resolve(),
        features=features,
        cases=features.assign(**{n: table[n] for n in left_out if n in priced and n not in late}),
        labels=labels,
        pos_label=pos_label,
        costs=costs,
        foreseen=vars(costs) | stated | dict.fromkeys(late_costs, np.full(len(table), np.nan)),
        review_cost=None if review is None else (review + costs.tn_cost, review + costs.tp_cost),
        identifiers=identifiers(written, identifier),
        current=None if today is None else _decisions(today, labels, pos_label),
        grouping=grouping,
        held_out=held_out,
        groups=groups,
        split=how,
        columns=_overview(table.assign(**codes), left_out),
        notes=[
            *table.attrs.get("notes", []),
            *checks.clocks(features),
            *checks.dropped_measurements(table.loc[train, found], positive[train]),
            *shared,
            *rough(positive[held_out], groups[held_out]),
        ],
        warnings=[
            *checks.known_afterwards(late_costs, late, overriding is None),
            *checks.inverted_costs(costs, positive),
            *checks.placeholders(costs, positive),
            *(sentence for formula in formulas.values() for sentence in formula.doubts(table)),
            *checks.inverted_decisions(today, pos_label),
            *memorised,
            *checks.leaks(features[train], positive[train]),
        ],
        settings={n: f.source for n, f in formulas.items()}
        | named
        | {"identifier": identifier, "seed": seed, "na_values": options["na_values"]}
        | {"known_afterwards": late_costs, "afterwards_columns": late, "read_options": kept}
        | ({"spellings": spellings} if spellings else {}),
    )


def identifiers(table: pd.DataFrame, name: str | None) -> pd.Series:
    """The named column or, without one, each row's number, counted from 1 below the header."""
    return table[name] if name in table else pd.Series(np.arange(1, len(table) + 1), name="row")


def _as_text(own: Any, unread: list[Any], needed: list[Any]) -> Callable[[str], bool]:
    """A column that nothing computes with stays text, so that its flaws cannot stop the run."""

    def among(names: list[Any], column: str) -> bool:
        return any(parameters.matches(name, column) for name in names)

    asked = own if callable(own) else own.__contains__
    return lambda column: asked(column) or (among(unread, column) and not among(needed, column))


def _columns(table: pd.DataFrame, role: str, given: list[Any]) -> list[str]:
    require(table, role, names := [parameters.meant(role, name, table) for name in given])
    return names


def _positive_label(labels: pd.Series, wanted: Any, symmetric: bool) -> Any:
    if labels.isna().any():
        raise ValueError(f"The target {labels.name!r} is empty in {rows_of(labels.isna())}.")
    found = labels.value_counts().index.tolist()
    if len(found) != 2:
        third = f" The label {found[2]!r} is in {rows_of(labels == found[2])}." if found[2:] else ""
        raise ValueError(
            f"The target {labels.name!r} must have two labels, but has {len(found)}: "
            f"{found[:6]}.{third}"
        )
    if wanted is not None:
        wanted = parameters.meant("pos_label", wanted, found, loosely=True)
    try:
        return found[found.index(positive_label(found, wanted, symmetric))]
    except ValueError as error:
        raise ValueError(f"The target {labels.name!r}: {error}") from None


def _decisions(column: pd.Series, labels: pd.Series, pos_label: Any) -> Mask:
    """Today's decisions, written as the target's labels, or else with 1 or yes for acting."""
    outcomes = as_levels(pd.Series([labels[labels != pos_label].iloc[0], pos_label]))
    if ((codes := level_codes(outcomes.tolist(), column)) >= 0).all():
        return codes == 1
    words = as_levels(column).map({word: level_key(word) for word in as_levels(column).unique()})
    if (odd := ~words.isin(YES | NO)).any():
        raise ValueError(
            f"current_decision {column.name!r} must hold the target's labels, 1/0 or yes/no, "
            f"but holds {words[odd].iloc[0]!r} in {rows_of(odd)}."
        )
    return words.isin(YES).to_numpy()


def _overview(table: pd.DataFrame, left_out: dict[str, str]) -> pd.DataFrame:
    facts = {
        name: (kind_of(v), v.nunique(), int(v.isna().sum()), left_out.get(str(name), "feature"))
        for name, v in table.items()
    }
    return pd.DataFrame.from_dict(facts, "index", columns=["type", "distinct", "missing", "use"])
