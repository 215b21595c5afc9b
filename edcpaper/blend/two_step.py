"""Today's usual learners, for the first step of the two-step rule: estimate Pr(C1 | x)."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit
from sklearn.pipeline import Pipeline

from edcpaper.costs import Floats, Mask
from edcpaper.data.encoding import Encoder


def calibration_for(positive: Mask) -> str:
    """Isotonic regression needs many examples of both classes; a sigmoid does not."""
    return "isotonic" if min(positive.sum(), (~positive).sum()) > 1000 else "sigmoid"


def calibrated_learners(positive: Mask, seed: int) -> dict[str, Any]:
    """Unfitted models for encoded inputs. Each calibrates itself on rows that it did not learn."""
    folds: Any = StratifiedKFold(5, shuffle=True, random_state=seed)
    if len(positive) > 50_000:
        folds = StratifiedShuffleSplit(1, test_size=0.2, random_state=seed)
    method = calibration_for(positive)
    learners = {
        "logistic regression": LogisticRegression(max_iter=1000),
        "boosted trees": HistGradientBoostingClassifier(max_leaf_nodes=12, random_state=seed),
    }
    return {
        name: CalibratedClassifierCV(m, method=method, cv=folds) for name, m in learners.items()
    }


class Wrapped:
    """A reader's own classifier, calibrated by cross-validation. `encoder` is fitted to `table`."""

    def __init__(
        self, estimator: Any, encoder: Encoder, table: pd.DataFrame, labels: NDArray[Any], seed: int
    ) -> None:
        if not (hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")):
            raise ValueError(
                "estimator must be a classifier with predict_proba or decision_function, but is "
                f"{estimator!r}."
            )
        plain = all(c.kind == "number" and not c.missing_rate for c in encoder.columns)
        self.encoder = None if plain or isinstance(estimator, Pipeline) else encoder
        settings, first = estimator.get_params(), labels == labels[0]
        unseeded = [n for n, v in settings.items() if n.endswith("random_state") and v is None]
        seeded = clone(estimator).set_params(**dict.fromkeys(unseeded, seed))
        count = int(min(5, np.sum(first), np.sum(~first)))
        folds = StratifiedKFold(count, shuffle=True, random_state=seed)
        self.model = CalibratedClassifierCV(seeded, method=calibration_for(first), cv=folds)
        self.model.fit(self._inputs(table), labels)

    def _inputs(self, table: pd.DataFrame) -> Any:
        return table if self.encoder is None else self.encoder.transform(table)

    def probability(self, table: pd.DataFrame, label: Any) -> Floats:
        return self.model.predict_proba(self._inputs(table))[
            :, int(label == self.model.classes_[1])
        ]
