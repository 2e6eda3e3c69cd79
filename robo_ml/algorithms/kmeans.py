"""Online K-means (MacQueen, 1967), which starts a new centre for a row that is far from all that it has."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.algorithms.prototypes import Quantizer


class OnlineKMeans(Quantizer):
    """Up to `most` centres for rows of `width` numbers. A row farther than `radius` from every centre starts one.

    A centre is the mean of its rows until it has `memory` of them. From then on it forgets slowly.

    >>> means = OnlineKMeans(width=1, most=8, radius=3.0)
    >>> [means.learn([x]) for x in (0.0, 10.0, 1.0, 11.0)]
    [0, 1, 0, 1]
    >>> means.centres.ravel().tolist()
    [0.5, 10.5]
    """

    def __init__(self, width: int, most: int = 16, radius: float = 0.0, memory: float = 1e9) -> None:
        if not (radius >= 0 and memory >= 1):
            raise ValueError("the radius must be at least 0 and the memory at least 1")
        self.radius, self._memory = radius, memory
        self._hold(np.zeros((most, width)), np.zeros(most), 0)

    @property
    def centres(self) -> NDArray[np.float64]:
        return self._points[: self._loops.used]

    def learn(self, x: ArrayLike) -> int:
        """Move the nearest centre towards `x`, or start one there, and return it. -1 if `x` is not finite."""
        return self._loops.kmeans_step(np.ascontiguousarray(x, np.float64), self.radius, self._memory)

    def state(self) -> State:
        return {"counts": self._counts[: self._loops.used].copy(), "centres": self.centres.copy()}

    def restore(self, state: State) -> None:
        centres = stored_array(state, "centres", (None, self._points.shape[1]))
        counts = stored_array(state, "counts", (len(centres),))
        if (spare := len(self._points) - len(centres)) < 0:
            raise ValueError(f"saved 'centres' are more than {len(self._points)}")
        points = np.vstack([centres, np.zeros((spare, centres.shape[1]))])
        self._hold(points, np.append(counts, np.zeros(spare)), len(centres))
