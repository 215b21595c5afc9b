"""What is legal in a user's problem, but more likely a mistake. Each check yields sentences."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.benchmark.screening.columns import NO, giveaways, shares_outcomes
from edcpaper.costs import Costs, Mask, dominant
from edcpaper.data.amounts import PAID_BY, rows_of
from edcpaper.data.encoding import kind_of
from edcpaper.data.levels import as_levels, level_key

SEARCHED_ROWS = 100_000  # for a customer in a column that is not an identifier


def known_afterwards(costs: list[str], columns: list[str], detected: bool) -> Iterator[str]:
    if costs:
        cost, column = " and ".join(costs), " and ".join(columns)
        why = ", since the amounts are filled in for one outcome only" if detected else ""
        yield (
            f"{cost} {'are' if costs[1:] else 'is'} taken to be known only after the outcome{why}. "
            "The true amounts serve for training and for the bill, but every model and yardstick "
            "decides on an estimate" + (f", and none sees {column}." if column else ".")
        ) + ' If that is wrong, set known_afterwards to "none".' * detected


def inverted_costs(costs: Costs, positive: Mask | None = None) -> Iterator[str]:
    for error, right in (("fp_cost", "tn_cost"), ("fn_cost", "tp_cost")):
        rows = slice(None) if positive is None else positive == PAID_BY[error]
        if (share := (getattr(costs, error) < getattr(costs, right))[rows].mean()) > 0.9:
            yield (
                f"{error} is below {right} in {100 * share:.0f} % of the rows that can pay it, so "
                "the model is paid to make that error. Write a loss as a positive number."
            )


def placeholders(costs: Costs, positive: Mask) -> Iterator[str]:
    sizes = np.abs(costs.stakes(positive))
    if (rows := dominant(sizes, positive)).any():
        yield (
            f"{100 * sizes[rows].sum() / sizes.sum():.0f} % of all the money at stake is in "
            f"{rows_of(rows)}, and every figure here hangs on that. If those amounts are "
            "placeholders, such as 999999, correct them and run again."
        )


def inverted_decisions(today: pd.Series | None, pos_label: Any) -> Iterator[str]:
    """Where the outcome to act on is a "no", a yes/no column of decisions has two readings."""
    word = level_key(pos_label)
    if today is not None and word in NO and word in map(level_key, as_levels(today).unique()):
        yield (
            f"{today.name} is read like the target, so {pos_label} there means acted on. If it "
            "means the opposite, exchange the column's two values and run again."
        )


def leaks(features: pd.DataFrame, positive: Mask) -> Iterator[str]:
    for name, auc in giveaways(features, positive).items():
        yield (
            f"The column {name} alone all but gives the label away (ROC AUC {auc:.2f}). If it is "
            "not known when the decision is made, name it in exclude."
        )


def dates(features: pd.DataFrame) -> Iterator[str]:
    for name, values in features.items():
        if kind_of(values) == "date":
            yield (
                f"{name}: this date is a feature. If it is the date of the case, all new cases "
                "will lie beyond it: name it in split_by or exclude."
            )


def dropped_measurements(dropped: pd.DataFrame, positive: Mask) -> Iterator[str]:
    """Numbers that were taken for identifiers, yet rise or fall with the outcome."""
    for name, values in dropped.select_dtypes("number").items():
        if abs(values.rank().corr(pd.Series(positive, values.index))) * values.count() ** 0.5 > 4:
            yield (
                f"{name}: left out as an identifier, though it tracks the outcome. If it is a "
                "measurement, name it in include."
            )


def both_sides(
    table: pd.DataFrame, ids: list[Any], positive: Mask, held_out: Mask
) -> tuple[list[str], list[str]]:
    """At most one note or warning, that held-out customers are in the training rows too.

    It is a warning where a customer's rows share their outcome, for a model can then recognise her.
    """
    notes, sample = [], np.random.default_rng(0).permutation(len(table))[:SEARCHED_ROWS]
    for name in sorted(table, key=lambda n: (n not in ids, kind_of(table[n]) != "category")):
        rows = slice(None) if name in ids else sample
        values, test = table[name].iloc[rows], held_out[rows]
        codes = pd.factorize(values)[0]
        seen = (np.isin(codes[test], codes[~test]) & (codes[test] >= 0)).mean()
        if seen < (0.01 if name in ids else 0.25) or codes.max() < 19:
            continue
        alike, z = shares_outcomes(values, positive[rows])
        fact = f"{100 * seen:.0f} % of the held-out rows share their {name} with a training row"
        advice = f"To measure on new ones, name {name} in split_by."
        if (z > 2.5) if name in ids else (z > 4 and alike > 0.6):
            return [], [
                f"{fact}, and such rows tend to share their outcome. A model can then recognise "
                f"cases instead of predicting them, so the savings may be far too high. {advice}"
            ]
        notes += [f"{fact}. {advice}"] if name in ids else []
    return notes[:1], []
