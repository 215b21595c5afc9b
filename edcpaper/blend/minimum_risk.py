"""The two-step rule: calibrated probabilities, then Paper A's Bayes rule (3)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from edcpaper.arguments import check_choice
from edcpaper.blend.cost_model import Amount, CostModel, gives_label_away, where_paid
from edcpaper.blend.folds import Indices
from edcpaper.blend.inputs import Cells, Coder
from edcpaper.blend.mixture import MEMBERS, Blend
from edcpaper.blend.wrapped import Wrapped
from edcpaper.costs import COST_NAMES, Costs, Floats, positive_label, savings, warn_if_reordered
from edcpaper.models import archive, checks
from edcpaper.models.estimator import TableEstimator
from edcpaper.models.groups import group_numbers


class MinimumRiskClassifier(TableEstimator):
    """Estimates each case's chance of being positive, then takes the decision that costs less.

    The probabilities do not depend on the costs, so new costs need no new fit. By default they are
    a blend of logistic regression, extra trees and boosted trees, each calibrated on rows that it
    did not learn. `X` may be a raw data frame, with categories, dates and missing values.

    When it decides, each cost is the one passed, or else the constructor's, or else the one learned
    in `fit`: a number as it was given, or a mean estimated from the features.

    Parameters
    ----------
    estimator : classifier, optional
        Replaces the blend, and is calibrated by cross-validation. It needs `predict_proba` or
        `decision_function`. A pipeline gets `X` as it is, and so does any classifier if `X` is all
        numbers with no gaps. Otherwise `X` is encoded first. A `FrozenEstimator` gets `X` as it is,
        and is only calibrated: fit on rows that it did not learn. Such a model cannot be saved.
    fp_cost, fn_cost, tp_cost, tn_cost : float, optional
        The costs of a false positive, a false negative and the two correct decisions.
    pos_label : optional
        The positive class. Needed unless the labels are 0/1 or ±1, or the costs are symmetric.
    monotonic : dict, optional
        For example `{"debt": 1, "income": -1}`: the chance of the positive class never falls as
        `debt` grows, and never rises with `income`. An array's columns go by position. A missing
        value and an estimated cost are not bound by it.
    random_state : int, RandomState or None
        Fixes the folds and the trees.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The sorted labels.
    pos_label_
        The positive class.

    Examples
    --------
    >>> import numpy as np
    >>> from edcpaper import MinimumRiskClassifier
    >>> X, y = np.arange(200)[:, None] % 2, np.isin(np.arange(200) % 20, [0, 1, 3, 5, 7, 9, 11])
    >>> model = MinimumRiskClassifier(random_state=0).fit(X, y)
    >>> model.predict_proba([[0], [1]])[:, 1].round(1)
    array([0.1, 0.6])
    >>> model.predict([[0], [0]], fp_cost=1, fn_cost=[2, 50])
    array([False,  True])
    """

    _saved_as = "MinimumRiskClassifier"
    __metadata_request__fit = dict.fromkeys((*COST_NAMES, "groups"), True)
    __metadata_request__score = dict.fromkeys(COST_NAMES, True)
    __metadata_request__predict = __metadata_request__decision_function = __metadata_request__score

    def __init__(
        self,
        estimator: Any = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        tp_cost: float | None = None,
        tn_cost: float | None = None,
        pos_label: Any = None,
        monotonic: Mapping[Any, int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.fp_cost = fp_cost
        self.fn_cost = fn_cost
        self.tp_cost = tp_cost
        self.tn_cost = tn_cost
        self.pos_label = pos_label
        self.monotonic = monotonic
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        *,
        fp_cost: ArrayLike | None = None,
        fn_cost: ArrayLike | None = None,
        tp_cost: ArrayLike | None = None,
        tn_cost: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Learn the probabilities, and how to estimate each cost that is given for every row.

        A cost may be blank for the class that never pays it, as `fn_cost` is for negatives.
        `groups` names each row's customer, say. No inner split then parts a group's rows, so the
        probabilities hold for new groups. A row with a blank is a group of its own.
        """
        table = self._table(X, reset=True)
        labels = checks.class_labels(y, len(table))
        classes = checks.binary_classes(labels)
        given = checks.costs_to_fit(self, **_named(fp_cost, fn_cost, tp_cost, tn_cost))
        warn_if_reordered(X=X, y=y, groups=groups, **given)
        numbers = group_numbers(groups, len(table))
        fp, fn, tp, tn = (0 if cost is None else cost for cost in given.values())
        symmetric = np.all(np.array_equal(fp, fn) and np.array_equal(tp, tn)) and not self.monotonic
        pos_label = positive_label(classes, self.pos_label, bool(symmetric))
        positive = labels == pos_label
        if min(positive.sum(), (~positive).sum()) < 2:
            raise ValueError(
                "Calibration needs at least two rows of each class, but y has only one."
            )
        seed, coder = checks.seed_of(self.random_state), Coder.fit(table)
        signs = self._signs(table, coder)
        self.cost_model_ = CostModel(seed).fit(table, positive, coder, groups=numbers, **given)
        self.learner_: Blend | Wrapped
        if self.estimator is None:
            self.learner_ = Blend.fit(coder, coder.cells(table), positive, signs, seed, numbers)
        else:
            self.learner_ = Wrapped(self.estimator, coder.encoder, table, labels, seed, numbers)
        self.classes_, self.pos_label_, self.costs_ = classes, pos_label, checks.summary_of(given)
        self.encoder_, self.coder_ = coder.encoder, coder
        return self

    def _signs(self, table: pd.DataFrame, coder: Coder) -> Indices:
        wanted = {} if self.monotonic is None else self.monotonic
        if not isinstance(wanted, Mapping):
            raise ValueError(f"monotonic must map columns to 1 or -1, but is {wanted!r}.")
        if wanted and self.estimator is not None:
            raise ValueError("monotonic binds only the default blend: set it on your estimator.")
        names = list(table.columns)
        for name, sign in wanted.items():
            if name not in names:
                raise ValueError(f"monotonic names {name!r}, but the columns are {names[:30]}.")
            check_choice(f"monotonic[{name!r}]", sign, (1, 0, -1))
            if sign and coder.columns[names.index(name)].kind == "category":
                raise ValueError(f"monotonic names {name!r}, but a category has no order.")
        return np.array([wanted.get(name, 0) for name in names], dtype=np.intp)

    def _new(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "learner_")
        return self._table(X, reset=False)

    def _blend(self, X: Any) -> tuple[Blend, Cells]:
        table = self._new(X)
        if not isinstance(self.learner_, Blend):
            raise ValueError("Only the default blend can say this, not a wrapped estimator.")
        return self.learner_, self.coder_.cells(table)

    def probability(self, X: Any) -> Floats:
        """Each case's chance of being of the positive class."""
        table = self._new(X)
        if isinstance(self.learner_, Wrapped):
            return self.learner_.probability(table, self.pos_label_)
        return expit(self.learner_.mix(self.learner_.members(self.coder_.cells(table))))

    def predict_proba(self, X: Any) -> Floats:
        """The calibrated probabilities, of shape (n, 2), in the order of `classes_`."""
        p = self.probability(X)
        return np.column_stack([1 - p, p] if self.pos_label_ == self.classes_[1] else [p, 1 - p])

    def member_probabilities(self, X: Any) -> dict[str, Floats]:
        """The chance of the positive class by each calibrated member, and then by the "blend"."""
        blend, cells = self._blend(X)
        logits = blend.members(cells)
        return dict(zip((*MEMBERS, "blend"), expit([*logits.T, blend.mix(logits)]), strict=True))

    def explain(self, X: Any) -> tuple[Floats, Floats]:
        """`probability`, and how far each cell of `X` moves the positive class's log-odds.

        A row's contributions add up to its log-odds, less a constant. They describe the model, and
        do not show causes: columns that carry the same information share the credit.
        """
        blend, cells = self._blend(X)
        contributions = np.zeros(cells.shape)
        return expit(blend.mix(blend.members(cells, contributions))), contributions

    def expected_costs(self, X: Any, **costs: ArrayLike | None) -> Costs:
        """The four costs by which these cases are decided, whether passed, set or estimated."""
        table, chosen = self._new(X), checks.costs_to_fit(self, **dict.fromkeys(COST_NAMES) | costs)
        warn_if_reordered(X=X, **costs)
        chosen |= self.cost_model_.predict(table, [n for n, c in chosen.items() if c is not None])
        found = Costs.of(len(table), **chosen)
        positive_label(self.classes_, self.pos_label, found.symmetric)  # raises if it was a guess
        return found

    def _scores(self, X: Any, costs: dict[str, Any]) -> Floats:
        known, p = self.expected_costs(X, **costs), self.probability(X)
        a, b = p * known.stakes(True), (p - 1) * known.stakes(False)
        return (a - b) / np.where((a == 0) & (b == 0), 1, abs(a) + abs(b))

    def decision_function(
        self,
        X: Any,
        *,
        fp_cost: ArrayLike | None = None,
        fn_cost: ArrayLike | None = None,
        tp_cost: ArrayLike | None = None,
        tn_cost: ArrayLike | None = None,
    ) -> Floats:
        """(A - B) / (A + B), from -1 to 1: the score that `BayesRiskClassifier` aims at.

        A is what deciding "negative" is expected to lose, and B what deciding "positive" is. As
        everywhere in scikit-learn, high means `classes_[1]`, so it is negated if that is negative.
        """
        z = self._scores(X, _named(fp_cost, fn_cost, tp_cost, tn_cost))
        return z if self.pos_label_ == self.classes_[1] else -z

    def predict(
        self,
        X: Any,
        *,
        fp_cost: ArrayLike | None = None,
        fn_cost: ArrayLike | None = None,
        tp_cost: ArrayLike | None = None,
        tn_cost: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """The Bayes rule (3). Pass only costs that are known before the outcome is."""
        passed = _named(fp_cost, fn_cost, tp_cost, tn_cost)
        positive = self.expected_costs(X, **passed).decide(self.probability(X))
        decisions = checks.labels_of(positive, self.classes_, self.pos_label_)
        if self._check_predictions and all(cost is None for cost in passed.values()):
            self._check_predictions(self, X, decisions)
        return decisions

    def score(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        fp_cost: ArrayLike | None = None,
        fn_cost: ArrayLike | None = None,
        tp_cost: ArrayLike | None = None,
        tn_cost: ArrayLike | None = None,
    ) -> float:
        """The savings (26) of the decisions under these costs.

        A cost that is zero or blank for the whole class that never pays it would give the label
        away. It is billed, but the decisions use its estimate.
        """
        check_is_fitted(self, "learner_")
        positive, told = np.ravel(y) == self.pos_label_, _named(fp_cost, fn_cost, tp_cost, tn_cost)
        told = {name: cost for name, cost in told.items() if cost is not None}
        warn_if_reordered(X=X, y=y, **told)
        billed = {name: where_paid(name, cost, positive) for name, cost in told.items()}
        known = {n: c for n, c in told.items() if not gives_label_away(n, c, positive)}
        billed = checks.costs_to_fit(self, **dict.fromkeys(COST_NAMES) | billed)
        per_row = {n: None for n, c in self.costs_.items() if c == checks.PER_ROW and n not in told}
        costs = checks.costs_to_score(self.costs_, sample_weight, **billed | per_row)
        return savings(np.ravel(y), self.predict(X, **known), pos_label=self.pos_label_, **costs)

    def state(self) -> archive.State:
        """Format 3, which adds the key `blend` and an array for each field of the learned parts.

        `blend` has the categories' `levels`, the `constants` among the costs and the names of the
        `estimated` ones. The arrays are named by path, such as `blend.forest.threshold` for a
        `Blend` and `fn_cost.trees.value` for an `Amount`.
        """
        meta, costs = super().state().meta, self.cost_model_
        if not isinstance(self.learner_, Blend):
            raise ValueError(
                "Only the default blend can be saved, not a wrapped estimator, whose state is not "
                "plain arrays. Use pickle, or fit with estimator=None."
            )
        own = {"constants": costs.constants, "estimated": costs.estimated}
        meta |= {"format": 3, "blend": own | {"levels": self.coder_.levels}}
        if (signs := meta["settings"]["monotonic"]) is not None:
            meta["settings"]["monotonic"] = list(signs.items())  # JSON's keys can only be text
        arrays = archive.flatten("blend", self.learner_)
        for name, amount in costs.amounts.items():
            arrays |= archive.flatten(name, amount)
        return archive.State(meta, arrays)

    @classmethod
    def from_state(cls, state: archive.State) -> Self:
        model, own = super().from_state(state), state.meta["blend"]
        model.monotonic = None if model.monotonic is None else dict(model.monotonic)
        costs = model.cost_model_ = CostModel()
        costs.coder = model.coder_ = Coder(model.encoder_, own["levels"])
        costs.constants, costs.estimated = dict(own["constants"]), list(own["estimated"])
        for name in set(costs.estimated) - set(costs.constants):
            costs.amounts[name] = archive.restore(name, Amount, state.arrays)
        model.learner_ = archive.restore("blend", Blend, state.arrays)
        cells = model.coder_.extremes()  # parts that do not fit together fail here, not in use
        trials = [model.learner_.mix(model.learner_.members(cells, np.zeros(cells.shape)))]
        trials += [amount.predict(cells) for amount in costs.amounts.values()]
        if not all(np.isfinite(trial).all() for trial in trials):
            raise ValueError("its predictions are not finite")
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _named(*costs: ArrayLike | None) -> dict[str, Any]:
    return dict(zip(COST_NAMES, costs, strict=True))
