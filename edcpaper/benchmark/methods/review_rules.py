"""Ways to run a desk with three actions: accept, refuse, or pay for a review."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.svm import LinearSVC

from edcpaper.arguments import check_range
from edcpaper.benchmark.methods.rivals import Settings
from edcpaper.blend.two_step import calibrated_learners
from edcpaper.costs import Costs
from edcpaper.data.encoding import Encoder
from edcpaper.data.synthetic import PROBLEMS
from edcpaper.experiments.methods.base import Measures, Method, Part, Trial
from edcpaper.models.bayes_risk import BayesRiskClassifier
from edcpaper.models.cheapest_action import CheapestActionClassifier, within_capacity
from edcpaper.models.reject import RejectClassifier

ACTIONS = ["accept", "refuse", "review"]
CAPACITIES = (0, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
Policy = Callable[[float], NDArray[np.intp]]  # from a capacity to each test row's action


@dataclass(frozen=True)
class Review:
    """A review costs `fee` plus a `share` of what a miss would cost. It clears every good case,
    and catches the share `catch` of the bad ones."""

    fee: float
    share: float
    catch: float

    def __post_init__(self) -> None:
        check_range("review_fee", self.fee)
        check_range("review_share", self.share)
        check_range("catch_rate", self.catch, below=np.nextafter(1, 2))

    def costs(self, costs: Costs, bad: ArrayLike) -> pd.DataFrame:
        """The cost of each action, given the class, or its expectation, given the posterior."""
        p = np.asarray(bad, dtype=np.float64)
        accept, refuse = (p * costs.paid(True, d) + (1 - p) * costs.paid(False, d) for d in (0, 1))
        caught = self.catch * p * costs.stakes(True)
        review = accept - caught + self.fee + self.share * costs.fn_cost
        return pd.DataFrame(np.column_stack([accept, refuse, review]), columns=ACTIONS)


def bayes_policy(expected: pd.DataFrame) -> Policy:
    """The cheapest expected action, with scarce reviews going where they save most."""
    unaided = expected[ACTIONS[:2]].to_numpy()
    worth = unaided.min(axis=1) - expected["review"].to_numpy()
    return lambda capacity: np.where(within_capacity(worth, capacity), 2, unaided.argmin(axis=1))


@dataclass(frozen=True)
class Desk(Method):
    """A way to run the desk. Its measures are the mean cost of a test case, the share reviewed,
    and, where the method can rank its reviews, the cost at each of `CAPACITIES`."""

    family, version, headline = "review", 2, "cost"

    policy: str
    review: Review
    network: Settings

    @classmethod
    def evaluate(cls, methods: Sequence[Self], trial: Trial) -> list[Measures]:
        rows = []
        for method in methods:
            policy, test = method._fit(trial), trial.test
            bills = method.review.costs(test.costs, test.positive).to_numpy()
            actions = [policy(1)]
            if method.policy not in ("paper_a", "rejecting"):  # these cannot rank their reviews
                actions += [policy(capacity) for capacity in CAPACITIES]
            cost, *curve = (np.choose(chosen, bills.T).mean() for chosen in actions)
            row = {"cost": cost, "reviewed": np.mean(actions[0] == 2)}
            rows.append(row | ({"curve": curve} if curve else {}))
        return rows

    def _fit(self, trial: Trial) -> Policy:
        train, test = trial.train, trial.test
        seed = trial.random_state("desk")
        network: dict[str, Any] = dict(self.network, random_state=seed, device=trial.device)
        if self.policy in PROBLEMS:
            posterior = PROBLEMS[self.policy].posterior(test.features)
            return bayes_policy(self.review.costs(test.costs, posterior))
        if self.policy == "pairs":
            pairs = CheapestActionClassifier(**network)
            pairs.fit(train.features, self.review.costs(train.costs, train.positive))
            number = pd.Index(ACTIONS).get_indexer
            return lambda share: number(pairs.predict(test.features, capacity={"review": share}))
        if self.policy == "paper_a":
            model = BayesRiskClassifier(**network).fit(
                train.features, train.positive, **vars(train.costs)
            )
            return lambda _: model.predict(test.features).astype(np.intp)
        scaling = "robust" if self.policy == "boosted trees" else "piecewise"  # as for `Rival`
        encoder = Encoder("flag", scaling).fit(train.features)
        if self.policy == "rejecting":
            return self._rejecting(trial, encoder, seed)
        x, new = encoder.transform(train.features), encoder.transform(test.features)
        learner = calibrated_learners(train.positive, seed)[self.policy].fit(x, train.positive)
        return bayes_policy(self.review.costs(test.costs, learner.predict_proba(new)[:, 1]))

    def _rejecting(self, trial: Trial, encoder: Encoder, seed: int) -> Policy:
        """Paper B's rule. Its plain SVM may seldom refuse, so the validation rows choose between
        that and one that is weighted by each class's mean cost."""
        train, validation = trial.train, trial.validation
        bills = self.review.costs(train.costs, train.positive).to_numpy()
        regret = bills - bills.min(axis=1, keepdims=True)
        errors = regret[:, :2].max(axis=1)
        weights = {c: errors[train.positive == c].mean() / errors.mean() for c in (False, True)}
        costs = {"fp_cost": regret[:, 1], "fn_cost": regret[:, 0]}
        costs |= {"positive_reject_cost": regret[:, 2], "negative_reject_cost": regret[:, 2]}

        def actions(rule: RejectClassifier, part: Part) -> NDArray[np.intp]:
            x = encoder.transform(part.features)
            return np.where(rule.rejects(x), 2, rule.predict(x))

        svms = (LinearSVC(dual=False, tol=0.01, class_weight=w) for w in (None, weights))
        x = encoder.transform(train.features)
        rules = [RejectClassifier(svm, n_repeats=3, random_state=seed) for svm in svms]
        rules = [rule.fit(x, train.positive, **costs) for rule in rules]
        due = self.review.costs(validation.costs, validation.positive).to_numpy().T
        best = min(rules, key=lambda rule: np.choose(actions(rule, validation), due).sum())
        return lambda _: actions(best, trial.test)
