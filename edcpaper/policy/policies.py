"""A deployed model: the estimator, with all else that it takes to decide on next month's file.

`cases` is a frame with the feature columns, and with any others that the cost formulas use.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edcpaper.arguments import check_count
from edcpaper.costs import Costs, Floats, Mask
from edcpaper.data.amounts import columns_of
from edcpaper.data.encoding import Column, Encoder
from edcpaper.models import archive
from edcpaper.models.capacity import check_capacity
from edcpaper.models.stake_sizes import expected_sizes
from edcpaper.policy.bill import Bill
from edcpaper.policy.drift import common_values
from edcpaper.policy.fingerprints import fingerprints
from edcpaper.policy.limits import acts, cutoff, ranks
from edcpaper.policy.loading import rebuild
from edcpaper.policy.measuring import Measurement
from edcpaper.policy.prices import Prices
from edcpaper.policy.reasons import Typical, departs, reasons, typical_case, typical_values

FORCED, CUT_OFF = "taken only to fill the count", "would pay, but ranks outside the limit"


@dataclass(frozen=True)
class Ruling:
    """What a policy makes of each case."""

    decisions: NDArray[Any]
    acted: Mask  # for a review model: reviewed
    scores: Floats
    probability: Floats | None = None  # of the positive class; only the blend has one
    costs: Costs | None = None  # as the blend took them to be
    contributions: Floats | None = None  # if they were found on the way
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Policy(ABC):
    """What is saved, loaded and applied. There is a subclass for each kind of estimator."""

    takes_new_costs: ClassVar[bool] = False  # a network has its costs in its weights
    limits: ClassVar[str] = "acting"  # what a capacity or a count limits

    model: Any
    prices: Prices
    target: str | None
    capacity: float | None
    identifier: str | None
    reading: dict[str, Any]  # arguments of `load_table`
    sizes: list[list[float]] | None  # of the stakes, which turn a network's output into money
    promise: Bill | None  # on the report's held-out rows
    typical: Typical
    settings: dict[str, Any] = field(repr=False)  # all that the report was told, for the record
    count: int | None = None  # act on just so many cases, in place of a capacity

    @staticmethod
    def of(model: Any, settings: dict[str, Any], sizes: Any = None) -> Policy:
        """The model is left a copy of both, so that `model.save` writes the whole policy."""
        if settings:
            model.workflow_ = settings
        if sizes is not None:
            model.sizes_ = sizes
        encoder = model.encoder_
        numbers = [c for c in encoder.columns if c.kind != "category" and c.missing_rate < 1]
        fills = {c.name: c.fill for c in numbers if encoder.missing != "zero"}
        return KINDS[model._saved_as](
            model,
            prices=Prices.of(settings),
            target=settings.get("target"),
            capacity=settings.get("capacity"),
            identifier=settings.get("identifier"),
            reading=settings.get("read_options", {})
            | {"na_values": settings.get("na_values", []), "forms": settings.get("forms", {})},
            sizes=sizes,
            promise=Bill(**settings["promise"]) if "promise" in settings else None,
            typical=settings.get("typical", fills),
            settings=settings,
        )

    def with_(self, promise: Bill, typical: Typical) -> Policy:
        more = {"promise": asdict(promise), "typical": typical}
        return Policy.of(self.model, self.settings | more, self.sizes)

    def with_training(self, cases: pd.DataFrame) -> Policy:
        """Remember the rows that the model learned from: for reasons, drift and `evaluate`."""
        priced = {name for f in self.prices.beforehand for name in columns_of(f, cases)}
        others = sorted(priced - {column.name for column in self.columns})
        cost_columns = Encoder("flag", "robust").fit(cases[others]).columns
        columns = [*self.columns, *cost_columns]
        learned = {
            "typical": typical_values(columns, cases),
            "cost_columns": [asdict(column) for column in cost_columns],
            "shares": {c.name: common_values(c, cases[c.name]) for c in columns},
            "fingerprints": fingerprints(self.columns, cases),
            "format": 4,
        }
        return Policy.of(self.model, self.settings | learned, self.sizes)

    def with_promise(self, measured: Measurement, scores: Floats) -> Policy:
        """Remember what the report measured on held-out rows, which had these `scores`."""
        promised = {
            "promise": asdict(measured.bill()),
            "yardstick": measured.against,
            "trivial_promise": asdict(measured.bill(measured.trivial)),
            "cutoff": None if self.capacity is None else cutoff(scores, self.capacity),
            "format": 4,
        }
        return Policy.of(self.model, self.settings | promised, self.sizes)

    @staticmethod
    def restored(model: Any, state: archive.State) -> Policy:
        """The policy in a model's state. A model saved without a report has the defaults."""
        fitted = state.meta["fitted"]
        return Policy.of(model, fitted.get("workflow_", {}), fitted.get("sizes_"))

    @staticmethod
    def load(path: str | PathLike[str]) -> Policy:
        if not Path(path).is_file():
            raise FileNotFoundError(f"There is no model {str(path)!r}. Name a report's model.npz.")
        with archive.reading(path) as state:
            return Policy.restored(rebuild(state), state)

    def save(self, path: str | PathLike[str]) -> None:
        state = self.model.state()
        own = {"workflow_": self.settings, "sizes_": self.sizes}
        state.meta["fitted"] |= {name: value for name, value in own.items() if value}
        archive.write(path, state)

    def amended(self, costs: dict[str, Any], capacity: float | None, count: int | None) -> Self:
        """The policy for one run: with new cost formulas, or a limit in place of the saved one."""
        if capacity is not None:
            check_capacity(capacity)
        if count is not None:
            check_count("count", count)
        limits: dict[str, Any] = {"capacity": capacity, "count": count}
        given = capacity is not None or count is not None
        return replace(self, prices=self.prices.with_(costs), **(limits if given else {}))

    @property
    def columns(self) -> list[Column]:
        return self.model.encoder_.columns

    @property
    def named(self) -> bool:
        """Whether it was trained on columns with names."""
        return hasattr(self.model, "feature_names_in_")

    @property
    def labels(self) -> list[Any]:
        """The negative outcome, then the positive one."""
        classes = self.model.classes_.tolist()
        return classes if self.model.pos_label_ == classes[1] else classes[::-1]

    def features(self, cases: Any) -> Any:
        if not isinstance(cases, pd.DataFrame):
            return cases
        if self.named:
            return cases[list(self.model.feature_names_in_)]
        return cases.iloc[:, : len(self.columns)].to_numpy()

    @abstractmethod
    def rule(self, cases: Any, explain: bool = False, ids: pd.Series | None = None) -> Ruling:
        """`explain` says that reasons will be wanted, so that one pass can find both."""

    @abstractmethod
    def contributions(self, cases: Any) -> Floats:
        """Each cell's part in the model's outputs, of shape (outputs, cases, columns)."""

    def sides(self, cases: Any, ruling: Ruling) -> tuple[Any, Any]:
        """For each case: the output that settled it, and the sign that favours its decision."""
        return np.zeros(len(ruling.acted), dtype=int), np.where(ruling.acted, 1, -1)

    def pushes(self, cases: Any, ruling: Ruling) -> Floats:
        """How strongly each column speaks for each case's decision, of shape (cases, columns).

        A reason sets a value beside the typical one, so it counts only by what it adds to that.
        """
        output, side = self.sides(cases, ruling)
        parts = self.contributions(cases) if ruling.contributions is None else ruling.contributions
        own = parts[output, np.arange(len(side))] * side[:, None]
        usual = self.contributions(typical_case(self.columns, self.typical))[output, 0]
        unusual = departs(self.columns, pd.DataFrame(self.features(cases)), self.typical)
        return own - unusual * (usual * side[:, None]).clip(min=0)

    def scores(self, cases: Any) -> Floats:
        """What acting saves, so at least zero where it pays. A report's model gives money."""
        return self.rule(cases).scores

    def _ruling(self, scores: Floats, ids: pd.Series | None, **more: Any) -> Ruling:
        ids = ids if self.identifier else None
        acted = (
            acts(scores, self.capacity, ids)
            if self.count is None
            else ranks(scores, ids) <= self.count
        )
        labels = np.array(self.labels, dtype=self.model.classes_.dtype)
        return Ruling(labels[acted.astype(int)], acted, scores, **more)

    def table(self, cases: Any, ids: pd.Series, ruling: Ruling | None = None) -> pd.DataFrame:
        """The columns of decisions.csv, in the order of the rows."""
        ruling = ruling or self.rule(cases, explain=True, ids=ids)
        table = pd.DataFrame({"decision": ruling.decisions, "score": ruling.scores.round(6)})
        table["rank"] = ranks(ruling.scores, ids if self.identifier else None)
        table["probability"] = np.nan if ruling.probability is None else ruling.probability.round(6)
        features, pushes = pd.DataFrame(self.features(cases)), self.pushes(cases, ruling)
        limited = self.capacity is not None or self.count is not None
        overruled = limited & np.where(ruling.acted, ruling.scores < 0, ruling.scores > 0)
        pushes[overruled] = 0  # no column explains what the limit decided
        table = table.join(reasons(self.columns, features, pushes, self.typical))
        table.loc[overruled, "reason_1"] = np.where(ruling.acted[overruled], FORCED, CUT_OFF)
        name = f"{ids.name}_id" if ids.name in table else str(ids.name)
        table.insert(0, name, ids.reset_index(drop=True))
        return table


class NetworkPolicy(Policy):
    def rule(self, cases: Any, explain: bool = False, ids: pd.Series | None = None) -> Ruling:
        model, features = self.model, self.features(cases)
        z = model.decision_function(features) * (1 if model.pos_label_ == model.classes_[1] else -1)
        if self.sizes is not None:
            z = z * expected_sizes(self.sizes, model.encoder_, pd.DataFrame(features))[0]
        return self._ruling(z, ids)

    def contributions(self, cases: Any) -> Floats:
        from edcpaper.policy.contributions import contributions  # late: a blend needs no torch

        return contributions(self.model, pd.DataFrame(self.features(cases)))


class ReviewPolicy(NetworkPolicy):
    """Several actions. Scores and limits are those of "review", or else of the last action."""

    limits = "reviews"

    @property
    def labels(self) -> list[Any]:
        return self.model.classes_[:2].tolist()

    def rule(self, cases: Any, explain: bool = False, ids: pd.Series | None = None) -> Ruling:
        features, actions = self.features(cases), self.model.classes_
        scarce = "review" if "review" in actions.tolist() else actions[-1]
        scores, share = self.model.worth(features, scarce), 0 if self.count else self.capacity
        decisions = self.model.predict(
            features, capacity=None if share is None else {scarce: share}
        )
        if self.count:
            decisions[ranks(scores) <= self.count] = scarce
        return Ruling(decisions, decisions == scarce, scores)

    def sides(self, cases: Any, ruling: Ruling) -> tuple[Any, Any]:
        """The network that sets the chosen action against the best of the others."""
        chosen = pd.Index(self.model.classes_).get_indexer(ruling.decisions)
        count = len(self.model.classes_)
        margins = self.model.decision_function(self.features(cases)).reshape(len(chosen), -1)
        rival = np.where(np.arange(count) == chosen[:, None], -np.inf, margins).argmax(axis=1)
        pairs = np.zeros((count, count), dtype=int)
        pairs[np.triu_indices(count, 1)] = range(count * (count - 1) // 2)
        return (pairs + pairs.T)[chosen, rival], np.sign(chosen - rival)


class BlendPolicy(Policy):
    """Calibrated probabilities, so the costs can change from one file to the next."""

    takes_new_costs = True

    def rule(self, cases: Any, explain: bool = False, ids: pd.Series | None = None) -> Ruling:
        features = self.features(cases)
        costs, notes = self.prices.expected(self.model, features, pd.DataFrame(cases))
        p, parts = (
            self.model.explain(features) if explain else (self.model.probability(features), None)
        )
        ruling = self._ruling(
            costs.expected_stakes(p), ids, probability=p, costs=costs, notes=notes
        )
        return ruling if parts is None else replace(ruling, contributions=parts[None])

    def contributions(self, cases: Any) -> Floats:
        return self.model.explain(self.features(cases))[1][None]

    def pushes(self, cases: Any, ruling: Ruling) -> Floats:
        """The Bayes rule (3) acts where the log-odds and the log of the stakes' ratio add up to
        zero or more. A column can move both, as a large amount does beside a fixed fee."""
        assert ruling.costs is not None
        features, table = self.features(cases), pd.DataFrame(cases)
        leans = self.prices.leans(self.model, features, table, ruling.costs, self.typical)
        return super().pushes(cases, ruling) + leans * np.where(ruling.acted, 1, -1)[:, None]


KINDS: dict[str, Any] = {
    "BayesRiskClassifier": NetworkPolicy,
    "CheapestActionClassifier": ReviewPolicy,
    "MinimumRiskClassifier": BlendPolicy,
}
