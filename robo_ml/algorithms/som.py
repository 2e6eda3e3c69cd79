"""The online self-organizing map (Kohonen, 1982): a grid of units in which neighbours stand for similar rows."""

from __future__ import annotations

from math import exp

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.algorithms.prototypes import Quantizer

FIRST_RATE, LAST_RATE = 0.5, 0.03
LAST_REACH = 0.6  # grid steps


class SelfOrganizingMap(Quantizer):
    """`rows` by `columns` units for rows of `width` numbers. Units are numbered row by row.

    The rate and the neighbourhood shrink over about `settle` steps, to floors at which the map still adapts.

    >>> line = SelfOrganizingMap(width=1, rows=1, columns=5, settle=200)
    >>> for x in np.random.default_rng(0).uniform(size=(2000, 1)):
    ...     _ = line.learn(x)
    >>> abs(line.predict([0.0]) - line.predict([1.0]))
    4
    """

    def __init__(self, width: int, rows: int = 12, columns: int = 12, settle: float = 1000.0, seed: int = 0) -> None:
        if not (rows > 0 and columns > 0 and settle > 0):
            raise ValueError("rows, columns and settle must be above 0")
        self.shape, self._settle, self._steps = (rows, columns), settle, 0
        self._first_reach = max(rows / 2, columns / 2, LAST_REACH)
        units = rows * columns
        self._hold(np.random.default_rng(seed).normal(0, 0.1, (units, width)), np.zeros(units), units)

    @property
    def weights(self) -> NDArray[np.float64]:
        """A row for each unit."""
        return self._points

    @property
    def hits(self) -> NDArray[np.float64]:
        """How often each unit has won while learning, as a grid."""
        return self._counts.reshape(self.shape)

    def schedule(self) -> tuple[float, float]:
        """The next step's rate, and the deviation of its Gaussian neighbourhood in grid steps."""
        left = exp(-self._steps / self._settle)
        return LAST_RATE + (FIRST_RATE - LAST_RATE) * left, LAST_REACH + (self._first_reach - LAST_REACH) * left

    def learn(self, x: ArrayLike) -> int:
        """Move the nearest unit and its neighbours towards `x`, and return that unit. -1 if `x` is not finite."""
        rate, reach = self.schedule()
        unit = self._loops.som_step(np.ascontiguousarray(x, np.float64), self.shape[1], rate, exp(-0.5 / reach**2))
        self._steps += unit >= 0
        return unit

    def u_matrix(self) -> NDArray[np.float64]:
        """Each unit's mean distance to its neighbours on the grid. Ridges part the clusters."""
        grid = self._points.reshape(*self.shape, -1)
        total, count = np.zeros(self.shape), np.zeros(self.shape)
        for axis in range(2):
            gaps = np.linalg.norm(np.diff(grid, axis=axis), axis=-1)
            for side in slice(1, None), slice(-1):
                end = (slice(None),) * axis + (side,)
                total[end] += gaps
                count[end] += 1
        return total / np.maximum(count, 1)

    def state(self) -> State:
        return {"steps": self._steps, "hits": self._counts.copy(), "weights": self._points.copy()}

    def restore(self, state: State) -> None:
        weights, hits = (
            stored_array(state, "weights", self._points.shape),
            stored_array(state, "hits", (self.hits.size,)),
        )
        if not isinstance(state["steps"], int) or state["steps"] < 0:
            raise ValueError("saved 'steps' is not a count")
        self._hold(weights, hits, len(hits))
        self._steps = state["steps"]
