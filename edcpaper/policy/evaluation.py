"""`edcpaper evaluate`: what a policy cost on a file with outcomes, beside what was promised."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from edcpaper.benchmark.screening.columns import require
from edcpaper.costs import COST_NAMES, Costs, Floats, Mask
from edcpaper.data.amounts import rows_of
from edcpaper.data.levels import MISSING, level_codes
from edcpaper.policy.bill import Bill
from edcpaper.policy.cases import read_cases
from edcpaper.policy.decide import limit_notes
from edcpaper.policy.evaluation_result import Statement
from edcpaper.policy.policies import Policy, ReviewPolicy, Ruling
from edcpaper.policy.uncertainty import ENOUGH, calibration, interval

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
    """Decide on every case as `decide` would, then bill those that have an outcome."""
    saved, costs = Policy.load(Path(model_path).expanduser()), costs or {}
    prices = saved.prices.with_(costs)
    if isinstance(saved, ReviewPolicy) and "review_cost" not in prices.formulas:
        raise ValueError("This model of several actions was saved without a report's costs.")
    if (target := target or saved.target) is None:
        raise ValueError("This model does not store its target. Name that column with --target.")
    cases = read_cases(saved, path, options, prices.formulas.values(), target)
    require(cases.table, "the outcome; name another with --target", [target])
    positive, known = _outcomes(cases.table[target], saved.labels)
    billed = prices.billed(cases.table, positive, known, target)
    late = prices.hindsight(cases.table[known], positive := positive[known])
    policy = saved.amended({n: c for n, c in costs.items() if n not in late}, capacity, count)
    ruling = policy.rule(cases.table, ids=cases.identifiers)

    four, paid = _paid(policy, ruling, billed, positive, known)
    trivial = {"never act": four.paid(positive, False), "always act": four.paid(positive, True)}
    against = min(trivial, key=lambda name: trivial[name].sum())
    low, high = interval(trivial[against] - paid)[["low", "high"]]
    notes = [*cases.notes, *ruling.notes, *limit_notes(policy, ruling)]
    if prices.restated and saved.prices.formulas and not policy.takes_new_costs:
        notes.append("Note: new costs change the bill alone. A network needs retraining for them.")
    elif late and policy.takes_new_costs:
        notes.append(
            f"Note: the new {late[0]} is known only after the outcome, so it changes the bill "
            "alone. The decisions are those under the report's."
        )
    if min(positive.sum(), (~positive).sum()) < ENOUGH:
        notes.append(f"Note: with under {ENOUGH} cases of one outcome, the interval is rough.")
    if not known.all():
        notes.append(
            f"Warning: {(~known).sum():,} of {len(known):,} cases have no outcome and are left "
            f"out, among them {(ruling.acted & ~known).sum():,} of the {ruling.acted.sum():,} "
            f"{'reviewed' if policy.limits == 'reviews' else 'acted on'}."
        )
    unlike = {
        "it was made under other costs": bool(prices.restated),
        "it was made under another limit": (policy.capacity, count) != (saved.capacity, None),
        "whether a case has an outcome depends on its decision": _selective(ruling.acted, known),
        "these are too few cases to judge it by": _too_few(policy.promise, len(positive)),
    }
    return Statement(
        Bill.of(four, positive, ruling.acted[known], paid),
        against,
        low,
        high,
        _over_random(policy, len(known), four, positive, paid),
        int((~known).sum()),
        policy.promise,
        next((cause for cause, holds in unlike.items() if holds), None),
        None if ruling.probability is None else calibration(ruling.probability[known], positive),
        cases.drift,
        [*notes, UNSEEN],
        policy.limits,
    )


def _paid(
    policy: Policy, ruling: Ruling, billed: dict[str, Floats], positive: Mask, known: Mask
) -> tuple[Costs, Floats]:
    """The four costs of the cases with an outcome, and what each of them paid."""
    review = isinstance(policy, ReviewPolicy)
    reported = review or policy.target is not None  # then a cost without a formula is zero
    given: dict[str, Any] = ({} if reported else policy.model.costs_) | billed
    unpriced = [name for name in COST_NAMES if isinstance(given.get(name), str)]  # "per row"
    if lacking := unpriced + [name for name in COST_NAMES[:2] if given.get(name) is None]:
        flag = lacking[0].replace("_", "-")
        raise ValueError(f"This model does not store a formula for {lacking[0]}. Pass --{flag}.")
    four = Costs.of(len(positive), *map(given.get, COST_NAMES))
    if not review:
        return four, four.paid(positive, ruling.acted[known])
    acted = pd.Index(policy.model.classes_).get_indexer(ruling.decisions[known]) == 1
    reviewed = billed["review_cost"] + four.paid(positive, positive)  # it finds the right decision
    return four, np.where(ruling.acted[known], reviewed, four.paid(positive, acted))


def _over_random(
    policy: Policy, rows: int, four: Costs, positive: Mask, paid: Floats
) -> float | None:
    """Where a limit rules out acting on all, what was saved against filling it at random."""
    share = policy.capacity if policy.count is None else policy.count / rows
    if share is None or share >= 1 or isinstance(policy, ReviewPolicy):
        return None
    return float((four.paid(positive, False) - share * four.stakes(positive) - paid).sum())


def _too_few(promise: Bill | None, rows: int) -> bool:
    """Whether the rarer outcome could well be absent by chance, and the interval with it."""
    return promise is not None and rows * (0.5 - abs(promise.positive_share - 0.5)) < 5


def _selective(acted: Mask, known: Mask) -> bool:
    return bool(fisher_exact(np.bincount(2 * acted + known, minlength=4).reshape(2, 2))[1] < 0.001)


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
