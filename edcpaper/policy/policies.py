"""How each estimator scores a case, and what speaks for its decision. Import `Policy` from here."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from edcpaper.blend.review import REVIEW, action_costs
from edcpaper.costs import Costs, Floats, worth_acting
from edcpaper.models.stake_sizes import expected_sizes
from edcpaper.policy import reasons
from edcpaper.policy.base import Policy as Policy
from edcpaper.policy.decisions import TINY, Decisions, ReviewOptions
from edcpaper.policy.limits import acts as acts

Ruling = Decisions  # its released name


class NetworkPolicy(Policy, estimator="BayesRiskClassifier"):
    def rule(self, cases: Any, explain: bool = False, ids: pd.Series | None = None) -> Decisions:
        model, features = self.model, self.features(cases)
        z = model.decision_function(features)
        if model.pos_label_ != model.classes_[1]:
            z = -z
        if self.sizes is not None:
            z = z * expected_sizes(self.sizes, model.encoder_, pd.DataFrame(features))[0]
        return self._act_or_not(np.where(z == 0, TINY, z), ids)  # rule (8) acts at zero

    def contributions(self, cases: Any) -> Floats:
        from edcpaper.policy.contributions import contributions  # late: a blend needs no torch

        return contributions(self.model, pd.DataFrame(self.features(cases)))


class ReviewPolicy(NetworkPolicy, estimator="CheapestActionClassifier"):
    """Several actions. Scores and limits are those of "review", or else of the last action."""

    reviews = True

    def rule(self, cases: Any, explain: bool = False, ids: pd.Series | None = None) -> Decisions:
        model, features = self.model, self.features(cases)
        actions = pd.Index(model.classes_)
        scarce = REVIEW if REVIEW in actions else actions[-1]
        best = unreviewed = actions.get_indexer(model.predict(features))
        worth = gain = model.worth(features, scarce)
        if self.review_limit.is_set:  # each call runs the networks, and only a limit needs these
            unreviewed = actions.get_indexer(model.predict(features, capacity={scarce: 0}))
        if self.limit.is_set:
            gain = -model.worth(features, actions[0])
        review = actions.get_loc(scarce)
        options = ReviewOptions(model.classes_, review, best, unreviewed, worth, gain)
        return options.within(self.limit, self.review_limit, self._names(ids))

    def sides(self, cases: Any, decided: Decisions) -> tuple[Any, Any]:
        """The network that sets the chosen action against the best of the others."""
        chosen = pd.Index(self.model.classes_).get_indexer(decided.decisions)
        count = len(self.model.classes_)
        margins = self.model.decision_function(self.features(cases)).reshape(len(chosen), -1)
        rival = np.where(np.arange(count) == chosen[:, None], -np.inf, margins).argmax(axis=1)
        pairs = np.zeros((count, count), dtype=int)
        pairs[np.triu_indices(count, 1)] = range(count * (count - 1) // 2)
        return (pairs + pairs.T)[chosen, rival], np.sign(chosen - rival)


class BlendPolicy(Policy, estimator="MinimumRiskClassifier"):
    """Calibrated probabilities, so the costs can change from one file to the next."""

    takes_new_costs = True

    @property
    def blend(self) -> Any:
        return self.model

    def rule(self, cases: Any, explain: bool = False, ids: pd.Series | None = None) -> Decisions:
        features = self.features(cases)
        costs, notes = self.prices.expected(self.blend, features, pd.DataFrame(cases))
        if explain:
            p, parts = self.blend.explain(features)
        else:
            p, parts = self.blend.probability(features), None
        decided = self._choose(cases, costs, p, ids)
        return replace(
            decided,
            probability=p,
            costs=costs,
            contributions=None if parts is None else parts[None],
            notes=[*notes, *decided.notes],
        )

    def _choose(self, cases: Any, costs: Costs, p: Floats, ids: pd.Series | None) -> Decisions:
        return self._act_or_not(costs.expected_stakes(p), ids)

    def contributions(self, cases: Any) -> Floats:
        return self.blend.explain(self.features(cases))[1][None]

    def support(self, cases: Any, decided: Decisions) -> pd.DataFrame:
        assert decided.costs is not None
        through_costs = reasons.through_costs(
            self.prices, self.blend, self.profile, self._named(cases), decided.costs
        )
        through_odds = super().support(cases, decided)
        through_odds = through_odds.reindex(columns=through_costs.columns, fill_value=0.0)
        return through_odds + through_costs.mul(self.sides(cases, decided)[1], axis=0)


class BlendReviewPolicy(BlendPolicy, estimator="ReviewClassifier"):
    """The cheapest of leaving a case alone, acting on it, and a review."""

    reviews = True

    @property
    def blend(self) -> Any:
        return self.model.blend_

    def _choose(self, cases: Any, costs: Costs, p: Floats, ids: pd.Series | None) -> Decisions:
        stated = self.prices.stated(pd.DataFrame(cases), ["review_cost"]).get("review_cost")
        price = self.model.review_costs(self.features(cases), stated)
        alone, acting, reviewing = action_costs(costs, p, price).T
        unreviewed = costs.decide(p).astype(np.intp)
        worth = np.minimum(alone, acting) - reviewing
        best = np.where(worth_acting(worth), 2, unreviewed)
        gain = alone - np.minimum(acting, reviewing)
        options = ReviewOptions(self.model.classes_, 2, best, unreviewed, worth, gain)
        return options.within(self.limit, self.review_limit, self._names(ids))

    def sides(self, cases: Any, decided: Decisions) -> tuple[Any, Any]:
        """What speaks for a review is what speaks against the decision that it replaces."""
        assert decided.costs is not None and decided.probability is not None
        side = np.where(decided.costs.decide(decided.probability), 1, -1)
        return np.zeros(len(side), dtype=int), np.where(decided.acted, -side, side)
