"""What becomes of each column of a user's file: a feature, the rows' name, or nothing."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from edcpaper.benchmark.screening.columns import is_code, is_identifier, named_as_identifier
from edcpaper.data.encoding import kind_of
from edcpaper.data.levels import as_levels


@dataclass(frozen=True)
class Roles:
    features: pd.DataFrame
    left_out: dict[str, str]  # each other column, and why
    ids: list[str]  # the columns that look like identifiers
    identifier: str | None  # the one that names the rows
    overview: pd.DataFrame  # for each column: its type, its counts and its use


def assign_roles(
    table: pd.DataFrame,
    named: Mapping[str, str],
    excluded: Collection[str],
    measurements: Collection[str],
    late: Collection[str],
) -> Roles:
    """`named` has the column of each role that the user gave. `measurements` are never taken for
    identifiers or codes, and `late` columns are known only after the outcome."""
    free = [name for name in table if name not in measurements]
    ids = [name for name in free if is_identifier(name, table[name])]
    constant = [name for name in table if table[name].nunique(dropna=False) < 2]
    left_out = dict.fromkeys(constant, "left out: one value")
    left_out |= dict.fromkeys(ids, "left out: an identifier")
    left_out |= dict.fromkeys(excluded, "left out: named in exclude")
    left_out |= dict.fromkeys(late, "left out: known only afterwards")
    for role, name in named.items():
        if role != "group_by":
            left_out[name] = f"not a feature: the {role}"

    codes = [name for name in free if name not in left_out and is_code(name, table[name])]
    table = table.assign(**{name: as_levels(table[name]) for name in codes})
    features = table.drop(columns=list(left_out))
    if features.columns.empty:
        fates = "; ".join(f"{name} is {fate}" for name, fate in left_out.items())
        raise ValueError(f"No column is left to learn from: {fates}.")
    identifier = named.get("identifier") or _best_identifier(table[ids], excluded)
    return Roles(features, left_out, ids, identifier, _overview(table, left_out))


def _best_identifier(candidates: pd.DataFrame, excluded: Collection[str]) -> str | None:
    """The one that tells most rows apart. Prose is never taken, nor is what the user excluded,
    unless its name says that it is an identifier."""

    def suitable(name: str) -> bool:
        if named_as_identifier(name):
            return True
        spaces = candidates[name].dropna().iloc[:1000].astype(str).str.count(" ")
        return name not in excluded and spaces.median() < 3

    return max(filter(suitable, candidates), key=lambda n: candidates[n].nunique(), default=None)


def _overview(table: pd.DataFrame, left_out: Mapping[str, str]) -> pd.DataFrame:
    facts = {
        name: (kind_of(v), v.nunique(), int(v.isna().sum()), left_out.get(str(name), "feature"))
        for name, v in table.items()
    }
    return pd.DataFrame.from_dict(facts, "index", columns=["type", "distinct", "missing", "use"])
