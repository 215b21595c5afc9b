"""Train on a user's problem, and measure in money on its held-out rows."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.arguments import check_choice
from edcpaper.blend.minimum_risk import MinimumRiskClassifier
from edcpaper.costs import Costs, DominatedCostsWarning, Floats
from edcpaper.data.files import replacing
from edcpaper.models.bayes_risk import BayesRiskClassifier
from edcpaper.models.capacity import check_capacity
from edcpaper.models.cheapest_action import CheapestActionClassifier
from edcpaper.models.stake_sizes import fit_sizes
from edcpaper.policy.bill import Bill
from edcpaper.policy.decide import write_csv
from edcpaper.policy.policies import Policy, Ruling, acts
from edcpaper.policy.reasons import typical_values
from edcpaper.policy.uncertainty import calibration, interval
from edcpaper.report import analyses
from edcpaper.report.analyses import AMOUNTS, TODAY
from edcpaper.report.problem import Problem

MODELS = ("blend", "network")
FILES = ("model.npz", "decisions.csv", "summary.json")
OPTIONAL_FILES = ("review_model.npz", "review_decisions.csv", "report.html")
ROWS_SEEN = 15_000_000  # a large table needs few epochs, since each has many steps


class Study:
    """Fits `model` when it is made, and the other one when a comparison asks for it.

    Nothing in it is chosen by looking at the held-out rows. `network` are the network's settings.
    """

    def __init__(
        self,
        problem: Problem,
        capacity: float | None = None,
        model: str = "network",
        **network: Any,
    ) -> None:
        check_choice("model", model, MODELS)
        if capacity is not None:
            check_capacity(capacity)
        self.problem, self.capacity, self.seed = problem, capacity, problem.settings["seed"]
        self.name, self.other = model, MODELS[model == "blend"]
        train, test = ~problem.held_out, problem.held_out
        self.features, self.cases = problem.features[test], problem.cases[test]
        self.positive, self.costs = problem.positive[test], problem.costs[test]
        self.groups = pd.factorize(problem.groups[test])[0]
        epochs = int(np.clip(ROWS_SEEN // train.sum(), 10, 300))
        self.network: dict[str, Any] = (
            {"max_epochs": epochs} | network | {"random_state": self.seed}
        )
        self._fitted: dict[str, tuple[Policy, Ruling]] = {}
        self._tables: dict[Any, pd.DataFrame] = {}
        policy, ruling = self.fitted(model)
        self.model, self.scores, self.acted = policy.model, ruling.scores, ruling.acted
        self.paid = self.costs.paid(self.positive, self.acted)
        typical = typical_values(policy.columns, problem.features[train])
        self.policy = policy.with_(Bill.of(self.costs, self.positive, self.acted), typical)
        self._fitted[model] = self.policy, ruling

    def fitted(self, name: str) -> tuple[Policy, Ruling]:
        """One of `MODELS`, and what it makes of the held-out rows."""
        if name not in self._fitted:
            problem, train, sizes = self.problem, ~self.problem.held_out, None
            features, costs = problem.features[train], problem.costs[train]
            model: Any = MinimumRiskClassifier(pos_label=problem.pos_label, random_state=self.seed)
            if name == "network":
                model = BayesRiskClassifier(pos_label=problem.pos_label, **self.network)
            # The problem has its own warning of that, which counts the rows as the file does.
            with warnings.catch_warnings(action="ignore", category=DominatedCostsWarning):
                model.fit(features, problem.labels[train], **vars(costs))
            if name == "network":
                stakes = costs.stakes(problem.positive[train])[None]
                sizes = fit_sizes(model.encoder_, features, stakes)
            policy = Policy.of(model, problem.settings | {"capacity": self.capacity}, sizes)
            self._fitted[name] = policy, policy.rule(self.cases, explain=name == self.name)
        return self._fitted[name]

    @cached_property
    def _foreseen(self) -> Costs:
        """The held-out rows' costs as a decision may know them: estimated, if they come later."""
        known = Costs(**self.problem.foreseen)[self.problem.held_out]
        if not any(np.isnan(cost).any() for cost in vars(known).values()):
            return known
        estimated = self.fitted("blend")[1].costs
        assert estimated is not None
        return estimated

    def saved(self, gains: Floats) -> pd.Series:
        """The sum of each row's gain, with a 95 % interval for another sample of this size."""
        return interval(gains, self.groups)

    def _against(self, bills: Mapping[str, Floats]) -> pd.DataFrame:
        rows = {n: {"cost": b.sum(), **self.saved(b - self.paid)} for n, b in bills.items()}
        return pd.DataFrame(rows).T

    def _bill(self, scores: Floats) -> Floats:
        return self.costs.paid(self.positive, acts(scores, self.capacity))

    def _trivial_bills(self, costs: Costs) -> dict[str, Floats]:
        """The policies that treat all cases alike. With a capacity, acting on all is not one."""
        never, always = (costs.paid(self.positive, decision) for decision in (False, True))
        if self.capacity is None:
            return {"never act": never, "always act": always}
        return {"never act": never, "act at random": never + self.capacity * (always - never)}

    @cached_property
    def _amounts_only(self) -> dict[str, Floats]:
        """The scores of a rule that sees each case's costs and nothing else, if they differ."""
        costs = self._foreseen
        if not any(np.ptp(costs.stakes(outcome)) for outcome in (False, True)):
            return {}
        return {AMOUNTS: costs.expected_stakes(analyses.chance_by_amounts(self.problem))}

    @cached_property
    def policies(self) -> pd.DataFrame:
        """What each policy without a model costs, and what the model saves over it."""
        bills = self._trivial_bills(self.costs)
        if self.problem.current is not None:
            today = self.problem.current[self.problem.held_out]
            bills[TODAY] = self.costs.paid(self.positive, today)
        return self._against(bills | {n: self._bill(s) for n, s in self._amounts_only.items()})

    @property
    def trivial(self) -> str:
        return str(self.policies["cost"].iloc[:2].idxmin())

    @property
    def savings(self) -> float | None:
        """Savings (26) on the held-out rows, or None where they are undefined."""
        return Bill.of(self.costs, self.positive, self.acted).savings

    @cached_property
    def rivals(self) -> pd.DataFrame:
        """What each other calibrated two-step rule costs, and what the model saves over it."""
        chances = self.fitted("blend")[0].model.member_probabilities(self.features)
        scores = {n: self._foreseen.expected_stakes(p) for n, p in chances.items()}
        return self._against({n: self._bill(s) for n, s in scores.items() if n != self.name})

    @cached_property
    def alternative(self) -> pd.Series:
        """What the other of `MODELS` costs, and what this one saves over it."""
        bill = self._bill(self.fitted(self.other)[1].scores)
        return self._against({self.other: bill}).iloc[0]

    @property
    def probability(self) -> Floats:
        """The blend's chance that each held-out case is positive. A network has none."""
        return np.asarray(self.fitted("blend")[1].probability)

    def calibration(self) -> pd.DataFrame:
        """The blend's chances, in bands, beside the share of positives that each band had."""
        return calibration(self.probability, self.positive)

    def money_by_count(self) -> pd.DataFrame:
        """What acting on the best so many cases saves over the trivial policy, by each ranking."""
        scores = {name: self.fitted(name)[1].scores for name in (self.name, self.other)}
        stakes = self.costs.stakes(self.positive)
        curves = analyses.running_gains(stakes, scores | self._amounts_only, self.acted.sum())
        return curves + self.policies["cost"][self.trivial] - self.policies["cost"]["never act"]

    def by_group(self) -> pd.DataFrame | None:
        """For each value of `group_by`: its rates of action and of error, and its cost."""
        if (values := self.problem.grouping) is None:
            return None
        test, trivial = self.problem.held_out, self._trivial_bills(self.costs)[self.trivial]
        today = {} if self.problem.current is None else {"acted today": self.problem.current[test]}
        money = {"cost": self.paid, "saved": trivial - self.paid}
        return analyses.by_group(values[test], self.positive, self.acted, **today, **money)

    def sensitivity(self, factors: tuple[float, ...] = (0.5, 0.8, 1, 1.25, 2)) -> pd.DataFrame:
        """If an error's cost, beyond that of the right decision, is really a multiple of the stated
        one: the same decisions' saving over the then cheaper trivial policy, and the share of the
        blend's decisions that change."""

        def scaled(costs: Costs, error: str, right: str, factor: float) -> Costs:
            wrong, correct = getattr(costs, error), getattr(costs, right)
            return replace(costs, **{error: correct + factor * (wrong - correct)})

        table, before = {}, self.fitted("blend")[1].acted
        for error, right in (("fn_cost", "tp_cost"), ("fp_cost", "tn_cost")):
            for factor in factors:
                billed, told = (
                    scaled(c, error, right, factor) for c in (self.costs, self._foreseen)
                )
                cheapest = min(bill.sum() for bill in self._trivial_bills(billed).values())
                moved = acts(told.expected_stakes(self.probability), self.capacity) != before
                saved = cheapest - billed.paid(self.positive, self.acted).sum()
                table[error, factor] = {"saved": saved, "changed": moved.mean()}
        return pd.DataFrame(table).T

    def importance(self, repeats: int = 5, most: int = 30) -> pd.DataFrame:
        """For each column, the money lost when it is shuffled, and the range over the shuffles.

        Only the `most` columns that move the scores most are tried; the others have NaN. `clear`
        says that chance does not explain the loss.
        """
        stakes, stream = self.costs.stakes(self.positive), np.random.default_rng(self.seed)
        facts = self.cases, self.positive, stakes, self.groups
        return analyses.shuffling_losses(self.policy, *facts, repeats, most, stream)

    @cached_property
    def review(self) -> tuple[CheapestActionClassifier, pd.Series] | None:
        """With a review cost: a network of three actions, and what it saves over two."""
        problem, train, test = self.problem, ~self.problem.held_out, self.problem.held_out
        if problem.review_cost is None:
            return None
        negative = problem.labels[~problem.positive].iloc[0]
        bills = pd.DataFrame(
            {
                str(negative): problem.costs.paid(problem.positive, False),
                str(problem.pos_label): problem.costs.paid(problem.positive, True),
                "review": np.where(problem.positive, *problem.review_cost[::-1]),
            }
        )
        model = CheapestActionClassifier(**self.network).fit(problem.features[train], bills[train])
        policy = Policy.of(model, problem.settings)
        ruling = policy.rule(self.cases)
        chosen = bills.columns.get_indexer(ruling.decisions)
        paid = bills.to_numpy()[np.flatnonzero(test), chosen]
        unlimited = self.costs.paid(self.positive, self.scores >= 0)
        facts = self.saved(unlimited - paid)
        facts["share"], facts["cost"] = (chosen == 2).mean(), paid.sum()
        promise = Bill.of(self.costs, self.positive, chosen == 2, paid)
        self._fitted["review"] = policy.with_(promise, self.policy.typical), ruling
        return model, facts

    def decisions(self, model: Any = None) -> pd.DataFrame:
        """The columns of decisions.csv, for the held-out rows."""
        if (model := model or self.model) not in self._tables:
            ids = self.problem.identifiers[self.problem.held_out]
            known = [pair for pair in self._fitted.values() if pair[0].model is model]
            policy, ruling = known[0] if known else (Policy.restored(model, model.state()), None)
            self._tables[model] = policy.table(self.cases, ids, ruling)
        return self._tables[model].copy()

    def summary(self) -> dict[str, Any]:
        def plain(table: pd.DataFrame) -> dict[str, Any]:
            return json.loads(table.rename(columns={"difference": "saved"}).to_json(orient="index"))

        groups = self.by_group()
        return {
            "data": self.problem.title,
            "model": self.name,
            "rows": len(self.problem.labels),
            "test_rows": len(self.positive),
            "test_savings": self.savings,
            "test_cost": float(self.paid.sum()),
            "acted_share": float(self.acted.mean()),
            "against_policies": plain(self.policies),
            "against_two_step_rules": plain(self.rivals),
            "against_other_model": plain(self.alternative.to_frame().T),
            "with_review": self.review and plain(self.review[1].to_frame("all").T)["all"],
            "by_group": None if groups is None else plain(groups),
            "settings": self.problem.settings
            | {"capacity": self.capacity, "pos_label": self.problem.pos_label},
            "columns": self.problem.columns["use"].to_dict(),
            "notes": self.problem.notes,
            "warnings": self.problem.warnings,
        }

    def write(self, folder: str | Path, page: str | None = None) -> list[str]:
        """Write all the files or, if any of them fails, none. Returns their names.

        `page` is the text of report.html.
        """
        check_folder(folder := Path(str(folder)).expanduser(), self.problem.path)
        summary = json.dumps(self.summary(), indent=1, ensure_ascii=False) + "\n"
        writers: dict[str, Callable[[Path], Any]] = {
            "model.npz": self.policy.save,
            "decisions.csv": partial(write_csv, self.decisions()),
            "summary.json": lambda path: path.write_text(summary, "utf-8"),
        }
        if self.review is not None:
            writers["review_model.npz"] = self.review[0].save
            writers["review_decisions.csv"] = partial(write_csv, self.decisions(self.review[0]))
        if page is not None:
            writers["report.html"] = lambda path: path.write_text(page, "utf-8")
        with ExitStack() as drafts:
            for name, write in writers.items():
                write(drafts.enter_context(replacing(folder / name)))
        for name in OPTIONAL_FILES:  # those of an earlier run would pass for this one's
            if name not in writers and (folder / name).exists():
                (folder / name).replace(folder / f"earlier_{name}")
        return list(writers)


def check_folder(folder: Path, data: Path | None) -> None:
    """Raise if a study cannot be written to `folder`, or would move or replace its own `data`."""
    if files := [path for path in (folder, *folder.parents) if path.is_file()]:
        raise ValueError(f"output_dir must be a folder, but {files[0]} is a file.")
    for name in (*FILES, *OPTIONAL_FILES, *(f"earlier_{name}" for name in OPTIONAL_FILES)):
        if data and data.exists() and (path := folder / name).exists() and path.samefile(data):
            raise ValueError(
                f"The output would overwrite {path}, which is the input. Choose another output_dir."
            )
