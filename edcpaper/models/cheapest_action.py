"""Any number of actions, each with a cost per example: Paper A's loss on every pair of actions."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from edcpaper.costs import Floats, per_row, warn_if_reordered
from edcpaper.models.base import NetworkEstimator
from edcpaper.models.capacity import check_capacity as check_capacity
from edcpaper.models.capacity import within_capacity
from edcpaper.models.checks import class_labels
from edcpaper.models.stake_sizes import expected_sizes, fit_sizes


class CheapestActionClassifier(NetworkEstimator):
    """Learns which of several actions is cheapest, such as accept, refuse or review.

    This is our extension, not the papers'. One binary network for each pair of actions learns which
    of the two is cheaper, from the difference of their costs. A case gets the action that wins all
    its pairs or, if there is none, the one whose worst defeat is mildest. No costs are needed to
    predict. The parameters are those of `BayesRiskClassifier`, less the costs and class settings.

    Attributes
    ----------
    classes_ : ndarray of shape (actions,)
        The names of the actions: a frame's columns, an array's column numbers, or sorted labels.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from edcpaper import CheapestActionClassifier
    >>> risk = np.linspace(0, 1, 300)
    >>> costs = pd.DataFrame({"accept": risk, "refuse": 1 - risk, "review": 0.3})
    >>> model = CheapestActionClassifier(random_state=0).fit(risk[:, None], costs)
    >>> model.predict([[0.1], [0.5], [0.9]]).tolist()
    ['accept', 'review', 'refuse']
    """

    _saved_as = "CheapestActionClassifier"
    __metadata_request__predict = dict.fromkeys(["capacity"], True)

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """`y` is what each action would have cost, of shape (n, actions), or n plain labels.

        Plain labels mean that the right label costs 0 and any other costs 1.
        """
        warn_if_reordered(X=X, y=y)
        table = self._table(X, reset=True)
        if y is not None and np.asarray(y).ndim == 2 and np.asarray(y).shape[1] > 1:
            actions = np.asarray(pd.DataFrame(y).columns)
            if len(set(actions)) < len(actions):
                raise ValueError(f"Each action needs its own name, but they are {list(actions)}.")
        else:
            actions = np.unique(class_labels(y, len(table)))
        costs = _action_costs(y, actions, len(table))
        stakes = np.array([first - second for first, second in combinations(costs.T, 2)])
        self._train(table, costs.argmin(axis=1), stakes)
        self.classes_ = actions
        self.sizes_ = fit_sizes(self.encoder_, table, stakes)
        return self

    def _duels(self, leads: Floats) -> Floats:
        """From each pair's lead of its second action to a table of (action, rival, examples)."""
        count = len(self.classes_)
        table = np.full((count, count, leads.shape[1]), np.inf)
        first, second = np.triu_indices(count, 1)
        table[second, first], table[first, second] = leads, -leads
        return table

    def decision_function(self, X: Any) -> Floats:
        """Each action's worst result against another, (n, actions): above 0 if it wins all.

        With two actions it is that of the second alone, of shape (n,), as scikit-learn expects.
        """
        margins = self._duels(self._scores(X)).min(axis=1).T
        return margins[:, 1] if len(self.classes_) == 2 else margins

    def worth(self, X: Any, action: Any) -> Floats:
        """Roughly what `action` saves over the best other action, in the currency of the costs."""
        leads = self._scores(X)
        sizes = expected_sizes(self.sizes_, self.encoder_, self._table(X, reset=False))
        return self._duels(leads * sizes)[self._position(action)].min(axis=0)

    def _position(self, action: Any) -> int:
        if action not in (actions := self.classes_.tolist()):
            raise ValueError(f"Unknown action {action!r}: the actions are {actions}.")
        return actions.index(action)

    def predict(self, X: Any, *, capacity: Mapping[Any, float] | None = None) -> NDArray[Any]:
        """Each case's action. `capacity={"review": 0.1}` limits one action to a share of the cases.

        That action then goes to the cases where it is worth most, and the rest get their next best.
        """
        duels = self._duels(self._scores(X))
        chosen = duels.min(axis=1).argmax(axis=0)
        if capacity is not None:
            if not isinstance(capacity, Mapping) or len(capacity) != 1:
                raise ValueError(f"capacity must map one action to a share, but is {capacity!r}.")
            [(action, share)] = capacity.items()
            wanted = chosen == (scarce := self._position(action))
            served = within_capacity(np.where(wanted, self.worth(X, action).clip(min=0), -1), share)
            duels[:, scarce], duels[scarce] = np.inf, -np.inf
            chosen = np.where(wanted & ~served, duels.min(axis=1).argmax(axis=0), chosen)
        return self.classes_[chosen]

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Minus the mean cost of the chosen actions. `y` is as in `fit`."""
        chosen = pd.Index(self.classes_).get_indexer(self.predict(X))
        paid = _action_costs(y, self.classes_, len(chosen))[np.arange(len(chosen)), chosen]
        weights = per_row("sample_weight", 1 if sample_weight is None else sample_weight, len(paid))
        return -float(np.average(paid, weights=weights))


def _action_costs(y: Any, actions: NDArray[Any], rows: int) -> Floats:
    values = np.asarray(y)
    if values.ndim < 2 or values.shape[1] == 1:
        return (values.reshape(rows, 1) != actions).astype(np.float64)
    table = y if isinstance(y, pd.DataFrame) else pd.DataFrame(values)
    if set(table) != set(actions):
        raise ValueError(f"The costs must have the columns {list(actions)}, not {list(table)}.")
    return np.column_stack(
        [per_row(f"The cost of {a!r}", table[a], rows) for a in actions.tolist()]
    )
