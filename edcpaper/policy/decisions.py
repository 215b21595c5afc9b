"""From scores to decisions, within a policy's limits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edcpaper.costs import Costs, Floats, Mask, worth_acting
from edcpaper.policy.limits import Limit

TINY = 1e-300  # the score of a case that a network acts on, though it expects to save nothing


@dataclass(frozen=True)
class Decisions:
    """What a policy makes of each case."""

    decisions: NDArray[Any]
    acted: Mask  # for a review model: reviewed
    scores: Floats  # what acting saves, or what a review is worth
    priority: Floats  # by which the report's capacity ranks the cases
    forced: Mask  # served at a loss, to fill a count
    cut: Mask  # worth serving, but outside a limit
    notes: list[str]
    probability: Floats | None = None  # of the positive class; only the blend has one
    costs: Costs | None = None  # as the blend took them to be
    contributions: Floats | None = None  # if they were found on the way


def act_or_not(
    labels: NDArray[Any], scores: Floats, limit: Limit, ids: pd.Series | None
) -> Decisions:
    """`labels` are the negative and the positive one."""
    acted = limit.serves(scores, ids)
    return Decisions(
        decisions=labels[acted.astype(int)],
        acted=acted,
        scores=scores,
        priority=scores,
        forced=acted & ~worth_acting(scores),
        cut=~acted & worth_acting(scores),
        notes=limit.notes(scores, acted),
    )


@dataclass(frozen=True)
class ReviewOptions:
    """Each case's options, before any limit. Actions go by position, and 0 leaves a case alone."""

    actions: NDArray[Any]
    review: int
    best: NDArray[np.intp]
    unreviewed: NDArray[np.intp]  # the best action other than a review
    worth: Floats  # what a review saves over that one
    gain: Floats  # what the best other action saves over leaving the case alone

    def within(self, limit: Limit, review_limit: Limit, ids: pd.Series | None) -> Decisions:
        """`limit` counts actions and reviews together, since a review can end in the action."""
        wanted = self.best == self.review
        worth = np.where(wanted, self.worth.clip(min=TINY), self.worth.clip(max=0))
        reviewed = review_limit.serves(worth, ids)
        chosen = np.where(reviewed, self.review, self.unreviewed)
        notes = review_limit.notes(worth, reviewed)
        if limit.is_set:
            gain = np.where(chosen > 0, self.gain.clip(min=TINY), -1)
            if review_limit.count is not None:
                gain[reviewed] = np.inf
            served = limit.serves(gain, ids)
            chosen = np.where(served, chosen, 0)
            notes += limit.notes(gain, served)
        reviewed = chosen == self.review
        return Decisions(
            decisions=self.actions[chosen],
            acted=reviewed,
            scores=self.worth,
            priority=self.gain,
            forced=reviewed & ~wanted,
            cut=~reviewed & (chosen != self.best),
            notes=notes,
        )
