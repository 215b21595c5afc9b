"""Splits that keep a group's rows together, such as one customer's loans."""

from __future__ import annotations

import heapq
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from edcpaper.costs import Mask

Indices = NDArray[np.intp]
LARGE = 0.05  # of a fold. A larger group is placed first, while the others can make up for it.


def group_numbers(groups: ArrayLike | None, rows: int) -> Indices | None:
    """Each row's group as 0, 1, ..., or None if no two rows share one. A blank is its own group.

    >>> group_numbers(["Ann", None, "Bo", "Ann", None], 5)
    array([0, 2, 1, 0, 3])
    """
    if groups is None:
        return None
    names = np.asarray(groups, dtype=object)
    if names.shape not in [(rows,), (rows, 1)]:
        raise ValueError(
            f"groups must name one group for each of the {rows} rows, but has shape {names.shape}."
        )
    numbers, found = pd.factorize(names.ravel())
    blank = numbers < 0
    numbers[blank] = len(found) + np.arange(blank.sum())
    return None if numbers.max() == rows - 1 else numbers


def group_folds(
    labels: NDArray[Any], groups: Indices, count: int, stream: np.random.Generator
) -> Indices:
    """Each row's fold. Whole groups are dealt out at random, each class as evenly as they allow.

    There are fewer than `count` folds if a class is found in fewer groups. The smallest fold is 0.
    """
    sizes = [
        np.bincount(groups[labels == c], minlength=groups.max() + 1) for c in pd.unique(labels)
    ]
    sizes.sort(key=lambda rows: (np.count_nonzero(rows), rows.sum()))  # the scarcest class first
    count = min(count, int(np.count_nonzero(sizes[0])))
    if count < 2:
        raise ValueError(
            "All the rows of one class are in a single group, so that class cannot be both learned "
            "and held out. Pass finer groups, or none."
        )
    fold_of = np.full(groups.max() + 1, -1)
    for rows in sizes:
        _deal(rows, fold_of, count, stream)
    folds = fold_of[groups]
    rank_by_size = np.bincount(folds).argsort(kind="stable").argsort()
    return rank_by_size[folds]


def _deal(rows: Indices, fold_of: Indices, count: int, stream: np.random.Generator) -> None:
    """Give each group that has `rows` of a class, and no fold yet, to the fold with the fewest."""
    placed = fold_of >= 0
    loads = np.bincount(fold_of[placed], rows[placed], count)
    heap = sorted((load, fold) for fold, load in enumerate(loads.tolist()))
    waiting = stream.permutation(np.flatnonzero(~placed & (rows > 0)))
    urgency = np.where(rows > LARGE * rows.sum() / count, rows, 0)
    waiting = waiting[np.argsort(-urgency[waiting], kind="stable")]
    for group, size in zip(waiting.tolist(), rows[waiting].tolist(), strict=True):
        load, fold = heap[0]
        fold_of[group] = fold
        heapq.heapreplace(heap, (load + size, fold))


def validation_sets(
    labels: NDArray[Any], groups: Indices, fraction: float, stream: np.random.Generator
) -> list[Mask]:
    """One or more disjoint sets of whole groups, each of about `fraction` of the rows.

    Each has both classes, and at most half of the rows: a huge group is always learned from.
    """
    folds = group_folds(labels, groups, max(round(1 / fraction), 2), stream)
    masks = (folds == fold for fold in range(folds.max() + 1))
    return [mask for mask in masks if mask.mean() <= 0.5 and len(pd.unique(labels[mask])) > 1]
