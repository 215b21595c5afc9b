"""A study in sentences, tables and figures: one method for each cell of `your_data`."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from edcpaper.policy.uncertainty import rough
from edcpaper.report import answer, figures
from edcpaper.report.answer import YARDSTICKS, money, outcome, percent, range_of, saves
from edcpaper.show.style import Picture
from edcpaper.show.tables import Table, table
from edcpaper.show.text import Prose, listed, plain, say

if TYPE_CHECKING:  # it loads torch
    from edcpaper.report.study import Study

COSTS = {
    "fn_cost": "a miss",
    "fp_cost": "a false alarm",
    "tp_cost": "acting rightly",
    "tn_cost": "rightly not acting",
}
MODELS = {"blend": "a **blend** of three models", "network": "a neural **network**"}
SHOWN_COLUMNS = 12


class Report:
    """What `your_data` shows of a `Study`. A method returns None where it has nothing to show."""

    def __init__(self, study: Study) -> None:
        self.study, self.problem = study, study.problem

    def answer(self) -> Prose:
        """Three sentences, and then any warnings."""
        warnings = (f"> **Warning.** {plain(text)}" for text in self.problem.warnings)
        return say("\n\n".join([*answer.sentences(self.study), *warnings]))

    def terms(self) -> Prose:
        problem, study = self.problem, self.study
        stated = [
            f"{n} costs {plain(problem.settings[c])}"
            for c, n in COSTS.items()
            if problem.settings.get(c, "0") != "0"
        ]
        return say(
            f"{plain(problem.title)} has {len(problem.labels):,} cases. Those where",
            f"{outcome(study)} are called **positive**, and make up",
            f"{percent(problem.positive.mean())}. To **act** is to treat a case as positive.",
            "Failing to act on a positive case is a **miss**, and acting on any other is a",
            f"**false alarm**. As stated, {listed(stated)}.",
            f"At most {100 * study.capacity:g} % of the cases can be acted on."
            if study.capacity is not None
            else "",
            f"The model is {MODELS[study.name]}, and {MODELS[study.other]} is tried beside it.",
        )

    def _comparison(self, rows: pd.DataFrame, caption: str) -> Table:
        headings = {"difference": "the model saves", "low": "from", "high": "to"}
        own = f"The model's own decisions cost {money(self.study, self.study.paid.sum())}."
        doubt = "".join(f" {note}" for note in rough(self.study.positive, self.study.groups))
        caption = f"{caption} {own} The last two columns are the saving's 95 % interval.{doubt}"
        return table(rows.rename(columns=headings), caption, answer.digits(self.study))

    def yardsticks(self) -> Table:
        return self._comparison(self.study.policies, "Ways to decide without the model.")

    def yardsticks_in_words(self) -> Prose:
        study, today = self.study, self.problem.current
        return say(
            '"Amounts only" sees what each decision would cost, and nothing else about a case.'
            if answer.AMOUNTS in study.policies.index
            else "",
            "The capacity rules out acting on all, so acting at random on that share stands in."
            if study.capacity is not None
            else "",
            "If you already have a policy, it is the fairest yardstick: name it in"
            " `current_decision`."
            if today is None
            else f"Today's policy, as read, acts on {percent(today.mean())} of cases: check that.",
        )

    def money_by_count(self) -> Picture:
        study, count = self.study, int(self.study.acted.sum())
        alt = (
            f"Money saved compared with {YARDSTICKS[study.trivial]}, against the number of cases "
            f"acted on. The model stops at {count:,} of {len(study.acted):,}."
        )
        curves = study.money_by_count().rename(columns={study.name: f"the model ({study.name})"})
        return figures.money_by_count(curves, count, YARDSTICKS[study.trivial], alt)

    def groups(self) -> Table | None:
        if (groups := self.study.by_group()) is None:
            return None
        sums = ["cost", "saved"]
        shown = groups.drop(columns=["cases", *sums]).map(percent, na_action="ignore")
        shown.insert(0, "cases", groups["cases"].map("{:,}".format))
        digits = 0 if groups[sums].abs().max().max() > 100 else 2
        caption = (
            f'By {self.problem.settings["group_by"]}. "Missed" is a share of the positive cases, '
            'and "false alarms" of the others. Money is the mean for one case, and "saved" is '
            f"compared with {YARDSTICKS[self.study.trivial]}."
        )
        return table(shown.join(groups[sums]), caption, digits)

    def groups_in_words(self) -> Prose:
        if (groups := self.study.by_group()) is None:
            return say(
                "Name a column in `group_by` to see each group's decisions, errors and cost."
            )
        name, rates = self.problem.settings["group_by"], groups["acted"][groups["cases"] >= 30]
        ends = (rates.idxmin(), rates.idxmax()) if rates.nunique() > 1 else ()
        spread = " to ".join(f"{percent(rates[end])} for {plain(end)}" for end in ends)
        return say(
            f"Among groups of 30 cases or more, the share acted on runs from {spread}."
            * bool(ends),
            f"The model {'uses' if name in self.problem.cases else 'does not see'} {plain(name)}.",
            "Other columns can stand in for it, and a small group's rates are rough.",
        )

    @cached_property
    def _losses(self) -> pd.DataFrame:
        return self.study.importance(most=SHOWN_COLUMNS).dropna()

    def importance(self) -> Picture:
        alt = "The money lost when each column is shuffled, largest first."
        return figures.importance(self._losses, alt)

    def importance_in_words(self) -> Prose:
        losses, columns = self._losses, self.problem.features.shape[1]
        named = [f"{plain(n)} ({money(self.study, v)})" for n, v in losses["difference"].items()]
        if clear := [text for text, sure in zip(named, losses["clear"], strict=True) if sure]:
            found = f"The model leans most on {listed(clear[:3])}."
        elif losses["difference"].iloc[0] > 0:
            found = f"{named[0]} is worth the most, but no column's worth stands out from chance."
        else:
            found = "No single column is worth anything to the model on these cases."
        return say(
            found,
            "Chance could explain the pale bars." if 0 < len(clear) < len(losses) else "",
            f"Only the {len(losses)} of {columns:,} columns that move the scores most were tried."
            * (columns > len(losses)),
        )

    def first_decisions(self, count: int = 5) -> Table:
        first = self.study.decisions().nsmallest(count, "rank")
        first = first.set_index(first.columns[0]).drop(columns="rank")
        reasons = first[["reason_1", "reason_2", "reason_3"]].to_numpy()
        shown = first[["score"]].copy()
        if first["probability"].notna().any():
            shown["chance"] = first["probability"].map(percent)
        shown["reasons"] = ["; ".join(filter(None, row)) for row in reasons]
        caption = (
            f"The {len(first)} cases with the highest scores, each named by its {first.index.name}."
        )
        return table(shown, caption, answer.digits(self.study))

    def review(self) -> Prose | None:
        if self.study.review is None:
            return None
        study, facts = self.study, self.study.review[1]
        return say(
            "**With a review** that always finds the right decision, a network of three actions",
            f"sends {percent(facts['share'])} of the cases to a person, and costs",
            f"{money(study, facts['cost'])}. Compared with the model, with no limit on either's",
            f"capacity, it {saves(study, facts)} {range_of(study, facts)}.",
        )

    def calibration(self) -> Picture:
        alt = "The share of positive cases in each band, against the band's predicted chance."
        return figures.calibration(self.study.calibration(), alt)

    def calibration_in_words(self) -> Prose:
        study, bands = self.study, self.study.calibration()
        inside = bands["predicted"].between(bands["low"], bands["high"]).sum()
        return say(
            "The network gives no chances, so these are the blend's." * (study.name == "network"),
            f"The chances predict {study.probability.sum():,.0f} positive cases, and there were",
            f"{study.positive.sum():,}. Each vertical bar is a 95 % interval, and the line passes",
            f"through {inside} of the {len(bands)}.",
            "**So treat the chances with care.**" if inside < 0.7 * len(bands) else "",
        )

    def models(self) -> Table:
        other = self.study.alternative.to_frame().T
        rows = pd.concat([other, self.study.rivals.drop(other.index, errors="ignore")])
        return self._comparison(rows, "Other models, on the same cases.")

    def models_in_words(self) -> Prose:
        study, gain = self.study, self.study.alternative
        if gain["high"] < 0:
            verdict = f"**The {study.other} wins here.**"
        elif gain["low"] > 0:
            verdict = f"The {study.name} wins here."
        else:
            verdict = "These cases cannot separate the two."
        switch = study.name == "network" or gain["high"] < 0
        return say(
            f"The model of this report is the {study.name}. Compared with the {study.other}, it",
            f"{saves(study, gain)} {range_of(study, gain)}. {verdict}",
            f'To measure and save the {study.other} instead, set `model` to "{study.other}".'
            * bool(switch),
        )

    def sensitivity(self) -> Picture:
        saved = self.study.sensitivity()["saved"].unstack(0)
        alt = "Money saved by the same decisions if either error costs half to twice as much."
        return figures.sensitivity(saved.rename(columns=COSTS), alt)

    def sensitivity_in_words(self) -> Prose:
        off = self.study.sensitivity()
        (cost, factor), least = off["saved"].idxmin(), off["saved"].min()
        return say(
            f"At worst, if {COSTS[cost]} costs {factor:g} times as much as stated, the model",
            f"{'saves' if least >= 0 else 'loses'} {money(self.study, abs(least))} compared with",
            "treating all cases alike.",
            "So the case for the model depends on that cost." if least <= 0 else "",
            f"Knowing the true costs would change up to {percent(off['changed'].max())} of the",
            "blend's decisions.",
        )

    def reading(self) -> Prose:
        problem = self.problem
        return say(
            f"The model learned from {(~problem.held_out).sum():,} rows. It was measured on the",
            f"other {problem.held_out.sum():,}, which are {plain(problem.split)}.\n\n",
            *(f"- {plain(note)}\n" for note in problem.notes),
        )

    def columns(self) -> Table:
        shown = self.problem.columns[["use", "type", "distinct", "missing"]]
        counts = dict.fromkeys(("distinct", "missing"), float)  # a float gets its commas
        return table(shown.astype(counts), "Each column, and what became of it.", digits=0)
