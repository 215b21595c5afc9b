"""The three sentences that open a report: the saving, what the model adds, and the verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from edcpaper.policy.uncertainty import rough
from edcpaper.report.analyses import AMOUNTS, TODAY
from edcpaper.show.text import plain

if TYPE_CHECKING:  # it loads torch
    from edcpaper.report.study import Study

YARDSTICKS = {
    "never act": "never acting",
    "always act": "acting on every case",
    "act at random": "acting at random",
    AMOUNTS: "the rule on amounts",
    TODAY: "today's policy",
}


def digits(study: Study) -> int:
    return 0 if study.policies["cost"].abs().max() > 1000 else 2


def money(study: Study, amount: float) -> str:
    return f"{amount:z,.{digits(study)}f}"


def percent(share: float) -> str:
    """Whole, unless that would round a rare thing, or a rare exception, away."""
    rest = min(share, 10 * abs(1 - share))
    return f"{100 * share:.{0 if rest >= 0.1 or not rest else 1 if rest >= 0.01 else 2}f} %"


def saves(study: Study, gain: pd.Series, verb: str = "saves") -> str:
    amount = gain["difference"]
    return f"**{verb if amount >= 0 else 'loses'} {money(study, abs(amount))}**"


def range_of(study: Study, gain: pd.Series) -> str:
    kind = "rough 95 % interval" if any(rough(study.positive, study.groups)) else "95 % interval"
    of = " of the saving:" if gain["difference"] < 0 else ""
    return f"({kind}{of} {money(study, gain['low'])} to {money(study, gain['high'])})"


def outcome(study: Study) -> str:
    return f"{plain(study.problem.labels.name)} is {plain(study.problem.pos_label)}"


def _saving(study: Study) -> str:
    gain = study.policies.loc[study.trivial]
    share = f", or {percent(abs(gain['difference']) / gain['cost'])}," if gain["cost"] > 0 else ""
    return (
        f"On {len(study.positive):,} past cases that it had not seen, the model "
        f"{saves(study, gain)}{share} compared with {YARDSTICKS[study.trivial]} "
        f"{range_of(study, gain)}."
    )


def _added(study: Study) -> str:
    table = study.policies
    if AMOUNTS not in table.index:
        first = "The costs are the same for every case, so the amounts alone would save nothing"
    else:
        alone = table["cost"][study.trivial] - table["cost"][AMOUNTS]
        gain, first = table.loc[AMOUNTS], "A rule that looks only at the amounts at stake would"
        if alone <= 0:
            first += " save nothing"
        else:
            first += f" save {money(study, alone)}, and the model {saves(study, gain, 'adds')}"
            first += " to that" if gain["difference"] >= 0 else " against it"
    if TODAY not in table.index:
        return f"{first}."
    return f"{first}; compared with today's policy, the model {saves(study, table.loc[TODAY])}."


def _verdict(study: Study) -> str:
    fair = study.policies.drop(study.policies.index[:2].drop(study.trivial))
    better, level = fair[fair["high"] < 0], fair[fair["low"] <= 0]
    if len(better):
        verdict = f"but **{YARDSTICKS[better['cost'].idxmin()]} does better**"
    elif len(level):
        names = " or ".join(YARDSTICKS[name] for name in level.index)
        verdict = f"but **it is not shown to beat {names}**"
    else:
        verdict = "and **its gain is too large to be chance**"
    if study.problem.warnings:
        verdict += " (mind the warning" + "s" * (len(study.problem.warnings) > 1) + " below)"
    caught = study.acted[study.positive].mean()
    return (
        f"It acts on {percent(study.acted.mean())} of the cases, catching "
        f"{percent(caught)} of all those where {outcome(study)}, {verdict}."
    )


def sentences(study: Study) -> list[str]:
    return [_saving(study), _added(study), _verdict(study)]
