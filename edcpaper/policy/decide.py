"""`edcpaper decide`: from a saved policy and a file to a list of decisions."""

from __future__ import annotations

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from edcpaper.costs import Floats
from edcpaper.data.files import replacing
from edcpaper.moved import old_names
from edcpaper.policy.cases import read_cases
from edcpaper.policy.policies import Policy, Ruling

__getattr__ = old_names(__name__)
NOT_CSV = (".xlsx", ".xls", ".parquet", ".npz", ".gz", ".zip")
FORMULA_LIKE = r" *[=+\-@\t\r\n]"
SIGNED_NUMBER = r"[+-][0-9]+([.,][0-9]+)?"


def decide(
    model_path: Path,
    path: Path,
    output: Path,
    capacity: float | None = None,
    *,
    count: int | None = None,
    costs: dict[str, Any] | None = None,
    **options: Any,
) -> tuple[pd.DataFrame, list[str]]:
    """Write the decisions for the file at `path`. Returns them, with notes and warnings.

    `costs` are formulas by name, in place of the saved ones. `options` are those of `load_table`.
    """
    model_path, path, output = (Path(p).expanduser() for p in (model_path, path, output))
    place = output.resolve()  # new/../a.csv is a.csv, once its folder has been made
    if place.exists() and any(p.exists() and place.samefile(p) for p in (model_path, path)):
        raise ValueError(f"The output would overwrite {output}, which is an input.")
    if output.exists() and not output.is_file():
        raise ValueError(f"The output {output} is not a file. Name one, such as decisions.csv.")
    if output.suffix.lower() in NOT_CSV:
        name = output.stem.removesuffix(".csv")
        raise ValueError(f"The decisions are written as CSV, so name the output {name}.csv.")
    policy = Policy.load(model_path).amended(costs or {}, capacity, count)
    if policy.prices.restated and not policy.takes_new_costs:
        raise ValueError(
            f"{model_path.name} is a network, which has its costs in its weights, so a new "
            f"{policy.prices.restated[0]} needs retraining. Run edcpaper report with the new "
            "costs. The blend that it saves takes later ones as they come."
        )
    formulas = policy.prices.beforehand if policy.takes_new_costs else []
    cases = read_cases(policy, path, options, formulas)
    ruling = policy.rule(cases.table, explain=True, ids=cases.identifiers)
    decisions = policy.table(cases.table, cases.identifiers, ruling)
    with replacing(output) as draft:
        write_csv(decisions, draft)
    drift = [f"Warning: {sentence}" for sentence in cases.drift]
    return decisions, [*cases.notes, *drift, *ruling.notes, *limit_notes(policy, ruling)]


def limit_notes(policy: Policy, ruling: Ruling) -> list[str]:
    """What a capacity or a count has cut off, or forced."""
    rows, paying = len(ruling.scores), (ruling.scores > 0).sum()
    if policy.count is not None:
        if losing := (ruling.acted & (ruling.scores < 0)).sum():
            return [
                f"Warning: of the best {ruling.acted.sum():,} cases, {losing:,} are expected to "
                f"lose money. It would pay on only {paying:,}."
            ]
        limit = f"the count limits {policy.limits} to the best {ruling.acted.sum():,}"
    elif policy.capacity is not None:
        limit = f"the capacity limits {policy.limits} to {100 * policy.capacity:g} %"
    else:
        return []
    return [f"Note: {limit} of these {rows:,} cases. It would pay on {paying:,}."]


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def inert(cells: pd.Series) -> pd.Series:
        if pd.api.types.is_numeric_dtype(cells):
            return cells
        text = cells.astype("string")
        risky = text.str.match(FORMULA_LIKE) & ~text.str.fullmatch(SIGNED_NUMBER)
        return text.mask(risky.fillna(False), "'" + text)

    safe = pd.DataFrame({name: inert(cells) for name, cells in table.items()})
    safe = safe.set_axis(inert(pd.Series(table.columns)), axis=1)
    text = safe.to_csv(index=False, lineterminator="\n")
    if "\r" in text:  # the writer would leave a lone carriage return unquoted, and split its row
        text = safe.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    path.write_text(text, encoding="utf-8", newline="")


def positive_scores(model: Any, features: Any) -> Floats:
    """`Policy.scores`, for an estimator."""
    return Policy.restored(model, model.state()).scores(features)


def decision_table(
    model: Any, features: Any, ids: pd.Series, capacity: float | None
) -> pd.DataFrame:
    """`Policy.table`, for an estimator."""
    return replace(Policy.restored(model, model.state()), capacity=capacity).table(features, ids)
