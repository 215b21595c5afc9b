"""Which rows a learner learns from, and which it is judged on."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from edcpaper.costs import Mask

Indices = NDArray[np.intp]
FOLDS = 5
PIECE = 4096  # rows predicted at a time


def pieces(rows: NDArray[Any]) -> list[slice]:
    return [slice(start, start + PIECE) for start in range(0, len(rows), PIECE)]


def fold_numbers(strata: NDArray[Any], stream: np.random.Generator) -> Indices:
    """Deal the rows into folds at random, each stratum evenly."""
    order = stream.permutation(len(strata))
    return order[np.argsort(strata[order], kind="stable")].argsort() % FOLDS


def held_rows(folds: Indices, enough: int, positive: Mask | None = None) -> Mask:
    """The rows of the folds that take a turn as the unseen one.

    A long table needs fewer turns to judge by `enough` rows, unless one of its classes is rare.
    """
    rows = len(folds) if positive is None else 30 * min(positive.sum(), (~positive).sum())
    turns = FOLDS * enough // min(rows, len(folds))
    return folds < np.clip(turns, 1, FOLDS)


def sample(positive: Mask, size: int, stream: np.random.Generator, share: float) -> Indices:
    """At most `share` of each class, and `size` rows in all. The rarer class is cut last."""
    rare, common = sorted((np.flatnonzero(positive), np.flatnonzero(~positive)), key=len)
    few = min(int(share * len(rare)), size // 2)
    many = min(int(share * len(common)), size - few)
    return np.append(stream.choice(rare, few, False), stream.choice(common, many, False))
