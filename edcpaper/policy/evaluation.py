"""`edcpaper evaluate`: what a policy cost on a file with outcomes, beside what was promised."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from edcpaper.benchmark.screening.columns import require
from edcpaper.costs import COST_NAMES, Costs, Floats, Mask
from edcpaper.data.amounts import rows_of
from edcpaper.data.formulas import Formula
from edcpaper.data.levels import MISSING, level_codes
from edcpaper.policy.bill import Bill
from edcpaper.policy.cases import read_cases
from edcpaper.policy.current import NAME, todays_scores
from edcpaper.policy.decisions import Decisions
from edcpaper.policy.drift import drift_in
from edcpaper.policy.evaluation_result import Statement
from edcpaper.policy.fingerprints import learned_share
from edcpaper.policy.measuring import RANDOM, TODAY, Measurement
from edcpaper.policy.policies import Policy
from edcpaper.policy.uncertainty import ENOUGH, calibration, interval
from edcpaper.policy.wording import percent

UNSEEN = (
    "Note: outcomes are often missing for the cases that were acted on. A refused loan never shows "
    "whether it would have been repaid, and a call can change what a customer does. The figures "
    "are fair only if the file has each case's outcome as it would have been without acting, as "
    "in a random sample that was left alone."
)


def evaluate(
    model_path: Path,
    path: Path,
    capacity: float | None = None,
    *,
    count: int | None = None,
    costs: dict[str, Any] | None = None,
    target: str | None = None,
    **options: Any,
) -> Statement:
    """`statement_of`, for a saved model."""
    saved, limits = (
        Policy.load(Path(model_path).expanduser()),
        {"capacity": capacity, "count": count},
    )
    return statement_of(saved, path, target, costs or {}, limits, options)


def statement_of(
    saved: Policy,
    source: Any,
    target: str | None,
    costs: dict[str, Any],
    limits: dict[str, Any],
    reading: dict[str, Any],
) -> Statement:
    """Decide on every case as `decide` would, then bill those that have an outcome."""
    prices = saved.prices.with_(costs)
    target = target or saved.settings.get("target")
    if saved.reviews and "review_cost" not in prices.formulas:
        raise ValueError("This model of several actions was saved without a report's costs.")
    if target is None:
        raise ValueError("This model does not store its target. Name that column with --target.")
    formulas = [*prices.formulas.values(), *_todays_formulas(saved)]
    cases = read_cases(saved, source, reading, formulas, target)
    table = cases.table
    require(table, "the outcome; name another with --target", [target])
    positive, known = _outcomes(table[target], saved.labels)
    billed = prices.billed(table, positive, known, target)
    late = prices.hindsight(table[known], positive[known])

    policy = saved.amended({name: c for name, c in costs.items() if name not in late}, **limits)
    decided = policy.rule(table, ids=cases.identifiers)
    today, todays_notes = _todays_policy(saved, table)
    four, fee = _four_costs(saved, billed, known), billed.get("review_cost")
    measured, over_random = _measure(
        saved, policy, decided, four, positive, today=today, review_cost=fee
    )
    measured = measured[known]
    promise = saved.promise
    if today is None and "trivial_promise" in saved.settings:
        promise = Bill(**saved.settings["trivial_promise"])

    learned = _learned(saved, table[known])
    unlike = {
        "the model has learned from these cases": learned > 0,
        "it was made under other costs": bool(prices.restated),
        "it was made under another limit": _limits(policy) != _limits(saved),
        "whether a case has an outcome depends on its decision": _selective(decided.acted, known),
        "these are too few cases to judge it by": _too_few(promise, known.sum()),
    }
    notes = [
        *cases.notes,
        *decided.notes,
        *todays_notes,
        *_on_the_yardstick(saved, measured),
        *_on_new_costs(policy, bool(prices.restated and saved.prices.formulas), late),
        *_on_the_rows(policy, decided, positive, known, learned),
        UNSEEN,
    ]
    ends = interval(measured.gains())
    chance = decided.probability
    return Statement(
        bill=measured.bill(),
        against=measured.against,
        low=float(ends["low"]),
        high=float(ends["high"]),
        over_random=over_random,
        without_outcome=int((~known).sum()),
        promise=promise,
        unlike=next((cause for cause, holds in unlike.items() if holds), None),
        calibration=None if chance is None else calibration(chance[known], positive[known]),
        drift=drift_in(saved.profile, table),
        notes=notes,
        limits="reviews" if saved.reviews else "acting",
        currency=saved.settings.get("currency"),
    )


def _todays_formulas(saved: Policy) -> list[Formula]:
    """What to read for today's policy, whether it is a column's name or a formula."""
    formulas = []
    if saved.settings.get("yardstick") == TODAY:
        source = saved.settings["current_decision"]
        for text in (f"`{source}`", source):
            with suppress(ValueError):
                formulas.append(Formula(text, NAME))
    return formulas


def _todays_policy(saved: Policy, table: pd.DataFrame) -> tuple[Floats | None, list[str]]:
    """Its scores, if it was the report's yardstick and these cases show what it would do."""
    if saved.settings.get("yardstick") != TODAY:
        return None, []
    source, spellings = saved.settings["current_decision"], saved.prices.spellings.get(NAME)
    try:
        return todays_scores(source, table, saved.labels, spellings), []
    except ValueError:
        return None, [
            f"Warning: the report compared with today's policy, {source!r}, which this file does "
            "not give for every case. So both bills are against the cheaper trivial policy."
        ]


def _measure(
    saved: Policy,
    policy: Policy,
    decided: Decisions,
    costs: Costs,
    positive: Mask,
    **more: Any,
) -> tuple[Measurement, float | None]:
    """By the report's yardstick; and under a limit, what was saved against filling it at random."""
    limit = policy.limit
    share = limit.capacity if limit.count is None else min(limit.count / len(positive), 1)
    if limit.by_cutoff and not policy.reviews:
        share = float(decided.acted.mean())  # the yardstick gets as many places as the cut-off gave
    limited = policy.measure(decided, costs, positive, capacity=share, **more)
    over_random = None if share is None or share == 1 else limited.bill(RANDOM).saved
    promised_within_a_limit = saved.capacity is not None and "yardstick" in saved.settings
    if promised_within_a_limit or limited.against == TODAY:
        return limited, over_random
    return policy.measure(decided, costs, positive, capacity=None, **more), over_random


def _four_costs(policy: Policy, billed: dict[str, Floats], known: Mask) -> Costs:
    """A report's cost without a formula is zero. Any other model has those of its `fit`.

    A case without an outcome pays nothing, so it cannot change which yardstick is cheaper.
    """
    constants = {}
    if "target" not in policy.settings and not policy.reviews:
        constants = policy.model.costs_
    given: dict[str, Any] = constants | billed
    unpriced = [name for name in COST_NAMES if isinstance(given.get(name), str)]  # "per row"
    if lacking := unpriced + [name for name in COST_NAMES[:2] if given.get(name) is None]:
        flag = lacking[0].replace("_", "-")
        raise ValueError(f"This model does not store a formula for {lacking[0]}. Pass --{flag}.")
    costs = Costs.of(len(known), *map(given.get, COST_NAMES))
    return Costs(**{name: np.where(known, cost, 0) for name, cost in vars(costs).items()})


def _limits(policy: Policy) -> tuple[Any, ...]:
    """The cut-off stands for the capacity, so it is not another limit."""
    return replace(policy.limit, by_cutoff=False), policy.review_limit


def _learned(policy: Policy, cases: pd.DataFrame) -> float:
    saved = policy.settings.get("fingerprints")
    return learned_share(policy.columns, cases, saved) if saved else 0.0


def _too_few(promise: Bill | None, rows: int) -> bool:
    """Whether the rarer outcome could well be absent by chance, and the interval with it."""
    if promise is None:
        return False
    return rows * min(promise.positive_share, 1 - promise.positive_share) < 5


def _selective(acted: Mask, known: Mask) -> bool:
    counts = pd.crosstab(acted, known)
    return counts.shape == (2, 2) and bool(fisher_exact(counts).pvalue < 0.001)


def _on_the_yardstick(saved: Policy, measured: Measurement) -> Iterator[str]:
    if measured.today_exceeds and measured.today_acted is not None:
        yield (
            f"Note: today's policy acts on {percent(measured.today_acted.mean())} of these cases, "
            "which exceeds the limit. It is billed within the limit, as the model is."
        )
    if saved.capacity is not None and saved.promise and "yardstick" not in saved.settings:
        yield (
            "Note: this file of an earlier release stores its promise against the cheaper of never "
            "and always acting, though its report compared within the capacity. Run the report "
            "again to have one yardstick."
        )


def _on_new_costs(policy: Policy, restated: bool, late: list[str]) -> Iterator[str]:
    if restated and not policy.takes_new_costs:
        yield "Note: new costs change the bill alone. A network needs retraining for them."
    elif late and policy.takes_new_costs:
        yield (
            f"Note: the new {late[0]} is known only after the outcome, so it changes the bill "
            "alone. The decisions are those under the report's."
        )


def _on_the_rows(
    policy: Policy, decided: Decisions, positive: Mask, known: Mask, learned: float
) -> Iterator[str]:
    if learned:
        yield (
            f"Warning: about {percent(learned)} of these cases are rows that the model learned "
            "from, so the saving is flattered. Evaluate on cases that came after the training."
        )
    if min(positive.sum(), (known & ~positive).sum()) < ENOUGH:
        yield f"Note: with under {ENOUGH} cases of one outcome, the interval is rough."
    if not known.all():
        yield (
            f"Warning: {(~known).sum():,} of {len(known):,} cases have no outcome and are left "
            f"out, among them {(decided.acted & ~known).sum():,} of the {decided.acted.sum():,} "
            f"{'reviewed' if policy.reviews else 'acted on'}."
        )


def _outcomes(column: pd.Series, labels: list[Any]) -> tuple[Mask, Mask]:
    """Which cases are positive, and which have an outcome at all."""
    codes = level_codes([str(label) for label in labels], column)
    blank = (column.isna() | column.astype(str).str.lower().isin(MISSING)).to_numpy()
    if (odd := (codes < 0) & ~blank).any():
        raise ValueError(
            f"The target {column.name!r} must hold {labels[0]!r} or {labels[1]!r}, but holds "
            f"{column[odd].iloc[0]!r} in {rows_of(odd)}. If that means no outcome yet, name it in "
            "--na-values."
        )
    if (codes < 0).all():
        raise ValueError(f"The target {column.name!r} is empty: no case has an outcome yet.")
    return codes == 1, codes >= 0
