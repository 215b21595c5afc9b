"""A sum of decision trees as three arrays, which predict without scikit-learn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edcpaper.blend.folds import pieces
from edcpaper.blend.inputs import Cells
from edcpaper.costs import Floats

MAX_DEPTH = 40
WALKS = 2**15  # pairs of a row and a tree that descend together: few enough to stay in the cache
Nodes = tuple[
    NDArray[Any], ...
]  # of one tree: left, right, feature (-1 at a leaf), threshold, value


@dataclass
class Trees:
    """The nodes of all trees, level by level. The roots come first, then each split's two children.

    So the links follow from the order, and are not stored. A row goes to the second child if its
    input is above the threshold.
    """

    feature: NDArray[np.int32]  # -1 at a leaf
    threshold: NDArray[np.float32]
    value: NDArray[np.float32]

    def __post_init__(self) -> None:
        splits = self.feature >= 0
        self.count = len(splits) - 2 * int(splits.sum())
        start, end = 0, self.count
        for _ in range(MAX_DEPTH + 1):
            start, end = end, end + 2 * int(splits[start:end].sum())
        if not 0 < start == len(splits) == len(self.threshold) == len(self.value):
            raise ValueError("its nodes do not form trees")
        # A leaf leads to itself.
        self._child = np.where(splits, self.count + 2 * splits.cumsum() - 2, np.arange(len(splits)))
        self._feature = self.feature.clip(min=0).astype(np.intp, casting="safe")
        self._threshold = np.where(splits, self.threshold, np.float32(np.inf))

    @classmethod
    def of(cls, trees: Sequence[Nodes]) -> Trees:
        sizes = [len(tree[0]) for tree in trees]
        left, right, feature, threshold, value = map(np.concatenate, zip(*trees, strict=True))
        levels = [np.cumsum([0, *sizes[:-1]])]
        children = np.column_stack([left, right]) + np.repeat(levels[0], sizes)[:, None]
        while len(level := levels[-1]):
            levels.append(children[level[feature[level] >= 0]].ravel())
        rounded = threshold.astype(np.float32)  # downwards, so that no float32 input changes side
        rounded = np.where(rounded > threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
        order = np.concatenate(levels)
        return cls(feature[order].astype(np.int32), rounded[order], value[order].astype(np.float32))

    @property
    def base(self) -> float:
        """The sum before any split."""
        return float(self.value[: self.count].sum(dtype=np.float64))

    def sums(self, inputs: Cells) -> Floats:
        return np.concatenate([self.sum(inputs[rows]) for rows in pieces(inputs)])

    def sum(self, inputs: Cells, pushes: Floats | None = None) -> Floats:
        """The sum of each row's leaves. Give it a few thousand rows at a time.

        Each step down a tree changes the value. If `pushes` is given, in the shape of `inputs`,
        that change is added to the input that the step tested.
        """
        rows, width = inputs.shape
        total, flat, together = np.zeros(rows), inputs.ravel(), max(WALKS // rows, 1)
        if self._feature.max() >= width:
            raise ValueError("its trees test an input that does not exist")
        for first in range(0, self.count, together):
            roots = np.arange(first, min(first + together, self.count))
            node, start = roots.repeat(rows), np.tile(np.arange(rows) * width, len(roots))
            while len(node):
                for _ in range(3):
                    tested, parent = start + self._feature.take(node), node
                    node = self._child.take(node) + (flat.take(tested) > self._threshold.take(node))
                    if pushes is not None:
                        change = self.value.take(node).astype(np.float64) - self.value.take(parent)
                        np.add.at(pushes.reshape(-1), tested, change)
                ended = self.feature.take(node) < 0
                done, going = np.flatnonzero(ended), np.flatnonzero(~ended)
                total += np.bincount(
                    start.take(done) // width, self.value.take(node.take(done)), rows
                )
                node, start = node.take(going), start.take(going)
        return total
