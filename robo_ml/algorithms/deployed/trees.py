"""Decision trees, alone or as an ensemble."""

from __future__ import annotations

from dataclasses import dataclass
from math import log2

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.deployed.step import CALL, ELEMENT, Rows, Step, require
from robo_ml.algorithms.deployed.trees_loops import add_leaves


@dataclass(eq=False)
class Trees(Step):
    """The sum of the leaves that a row reaches, one in each tree.

    A root or child from 0 up is a split, and -1, -2, ... are the rows of `leaves`.
    A row takes the first child where its feature, in single precision, is at most the threshold.
    """

    width: int
    roots: NDArray[np.int32]
    features: NDArray[np.int32]
    thresholds: Rows
    children: NDArray[np.int32]
    leaves: Rows

    def _check(self) -> tuple[int, int, float]:
        splits = len(self._array("thresholds", None))
        leaves, outputs = self._array("leaves", None, None).shape
        roots = self._array("roots", None, dtype=np.int32)
        features = self._array("features", splits, dtype=np.int32)
        children = self._array("children", splits, 2, dtype=np.int32)
        nodes = np.concatenate([roots, children.ravel()])
        require(len(roots) and nodes.min() >= -leaves and nodes.max() < splits, "a tree points outside itself")
        require(((features >= 0) & (features < self.width)).all(), "a tree asks for a feature that is not there")
        require(((children < 0) | (children > np.arange(splits)[:, None])).all(), "a tree has a cycle")
        depth = 2 * log2(1 + splits / len(roots))
        return self.width, outputs, 4 * CALL + ELEMENT * len(roots) * (depth + outputs)

    def __call__(self, x: Rows) -> Rows:
        if x.shape[1] != self.width:
            raise ValueError(f"rows have {x.shape[1]} numbers, not {self.width}")
        sums = np.zeros((len(x), self.outputs))
        add_leaves(
            x.astype(np.float32, "C"), self.roots, self.features, self.thresholds, self.children, self.leaves, sums
        )
        return sums
