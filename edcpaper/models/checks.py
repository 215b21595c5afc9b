"""What every estimator does with its labels, its costs and its seed."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from edcpaper.arguments import check_count
from edcpaper.costs import Mask, name_rows

PER_ROW = "per row"


def class_labels(y: Any, rows: int) -> NDArray[Any]:
    """Check that `y` has one class label for each row, and at least two classes."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if len(labels) != rows:
        raise ValueError(f"X has {rows} rows, but y has {len(labels)} labels.")
    if pd.isna(labels).any():
        raise ValueError(f"y has no label (NaN) in {name_rows(pd.isna(labels))}.")
    check_classification_targets(labels)
    found = np.unique(labels).tolist()
    if len(found) < 2:
        raise ValueError(f"y has only one class, {found}: the other class has no examples.")
    return labels


def binary_classes(labels: NDArray[Any]) -> NDArray[Any]:
    classes = np.unique(labels)
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported, but y has {len(classes)} labels: "
            f"{classes[:10].tolist()}."
        )
    return classes


def labels_of(positive: Mask, classes: NDArray[Any], pos_label: Any) -> NDArray[Any]:
    """The label of each decision, given which of them are for the positive class."""
    position = classes.tolist().index(pos_label)
    return classes[np.where(positive, position, 1 - position)]


def costs_to_fit(estimator: Any, **costs: Any) -> dict[str, Any]:
    """Each cost as `fit` received it, or else as the constructor did."""
    return {name: getattr(estimator, name) if c is None else c for name, c in costs.items()}


def summary_of(costs: dict[str, Any]) -> dict[str, Any]:
    """What a fitted model remembers of its costs: a scalar, or that there was one for each row."""
    summary: dict[str, Any] = dict.fromkeys(costs)
    for name, cost in costs.items():
        if cost is not None:
            summary[name] = PER_ROW if np.ndim(cost) else float(cost)
    return summary


def costs_to_score(
    fitted: dict[str, Any], sample_weight: Any = None, **costs: Any
) -> dict[str, Any]:
    """Each cost as given for scoring, or else the scalar that the model was fitted with.

    `Pipeline.score` needs its last step to accept `sample_weight`. Here it multiplies the costs.
    """
    for name, cost in costs.items():
        if cost is None and fitted.get(name) == PER_ROW:
            raise ValueError(
                f"The model was fitted with one {name} per row, so scoring needs {name} too. In a "
                "search, call sklearn.set_config(enable_metadata_routing=True) first."
            )
    costs = {name: fitted.get(name) if cost is None else cost for name, cost in costs.items()}
    if sample_weight is None:
        return costs
    weights = np.asarray(sample_weight)  # by position: pandas would match two series by index
    return {n: c if c is None else np.multiply(c, weights) for n, c in costs.items()}


def seed_of(random_state: Any) -> int:
    if random_state is None:  # fresh entropy, so that NumPy's global state is left alone
        return int(np.random.default_rng().integers(2**31))
    if isinstance(random_state, Integral):
        check_count("random_state", random_state, least=0)
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
