"""A reader's own table as a data set for experiments."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.costs import COST_NAMES, as_masks, warn_if_reordered
from edcpaper.data.amounts import afterwards, amounts, bill
from edcpaper.data.catalogue import Source
from edcpaper.data.formulas import Formula
from edcpaper.data.public import DataSet

FEWEST = 20  # rows of each class, so that each of the three parts holds some


def as_source(
    frame: pd.DataFrame,
    target: Any,
    pos_label: Any,
    known_afterwards: str | Sequence[str] | None,
    costs: Mapping[str, Any],
) -> Source:
    """The checked table. Its fingerprint follows its contents, so a stopped run can be resumed."""
    table = frame.rename(columns=str).reset_index(drop=True)
    if len(twice := table.columns[table.columns.duplicated()]):
        raise ValueError(f"The table has two columns named {twice[0]!r}.")
    if np.ndim(target) or target is None or str(target) not in table:
        raise ValueError(f"target must name the column of outcomes: one of {list(table)[:30]}.")
    warn_if_reordered(data=frame, **costs)
    labels = table.pop(str(target))
    formulas, priced = _formulas(costs, table)
    [positive] = as_masks(pos_label, False, **{"target": labels})
    if (fewest := min(positive.sum(), (~positive).sum())) < FEWEST:
        raise ValueError(f"A comparison needs {FEWEST} rows of each class, but one has {fewest}.")

    billed = bill(formulas, priced, positive)
    billed.savings(positive, positive)  # raises if savings have no meaning under these costs
    named = [known_afterwards] if isinstance(known_afterwards, str) else known_afterwards
    late, leaks = afterwards(formulas, priced, positive, None if named is None else list(named))
    for name in formulas.keys() - set(late):
        amounts(formulas[name], priced)  # raises on a blank: a method is told it for every row
    features = table.drop(columns=leaks, errors="ignore")
    if features.columns.empty:
        raise ValueError("The table has no column left to learn from.")
    if late and named is None:
        warnings.warn(
            f"{' and '.join(late)} follows the outcome, so no method sees it, or its columns, when "
            "deciding. Say known_afterwards=[] if it is known in time.",
            stacklevel=3,
        )

    data = DataSet(features, positive, vars(billed))
    digest = hashlib.sha256(repr((features.dtypes.astype(str).to_dict(), late)).encode())
    for part in (features, pd.DataFrame(data.derived | {"positive": positive})):
        digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
    fp, fn, tp, tn = COST_NAMES  # each cost is the derived column of its name
    title = f"table_{digest.hexdigest()[:8]}"
    return Source(title, digest.hexdigest(), fp, fn, tp, tn, lambda: data, tuple(late))


def _formulas(
    costs: Mapping[str, Any], table: pd.DataFrame
) -> tuple[dict[str, Formula], pd.DataFrame]:
    """Each cost as a formula, and the table with a further column for each that was an array."""
    formulas = {}
    for name in COST_NAMES:
        cost: Any = costs.get(name)
        if cost is None and name in ("fp_cost", "fn_cost"):
            raise ValueError(f"{name} is missing: give a number, a formula or one number per row.")
        if np.ndim(cost):
            if np.shape(cost) != (len(table),):
                raise ValueError(
                    f"{name} needs {len(table)} values, but has shape {np.shape(cost)}."
                )
            table, cost = table.assign(**{f"given {name}": np.asarray(cost)}), f"`given {name}`"
        formulas[name] = Formula(0 if cost is None else cost, name)
    return formulas, table
