"""What K-means and the self-organizing map share: points that stand for the rows nearest to them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robo_ml.algorithms.prototype_loops import Prototypes


class Quantizer:
    def _hold(self, points: NDArray[np.float64], counts: NDArray[np.float64], used: int) -> None:
        if not points.size or counts.min() < 0 or abs(points).max() > 1e100:
            raise ValueError("there must be at least 1 prototype of at least 1 number, with none out of range")
        self._points, self._counts = points, counts
        self._loops = Prototypes(points, counts, used)

    def predict(self, x: ArrayLike) -> int:
        """The nearest prototype, or -1 if there is none yet or `x` is not finite."""
        return self._loops.nearest(np.ascontiguousarray(x, np.float64))

    def quantize(self, x: ArrayLike) -> tuple[int, float]:
        """What `predict` gives, and the squared distance to it: the quantization error."""
        return self.predict(x), self._loops.squared

    def assign(self, rows: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """What `quantize` gives, for each row."""
        table = np.ascontiguousarray(rows, np.float64)
        found, squared = np.empty(len(table), np.intp), np.empty(len(table))
        self._loops.assign(table, found, squared)
        return found, squared
