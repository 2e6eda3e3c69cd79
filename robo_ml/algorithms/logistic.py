"""Online logistic regression by Newton steps on a running quadratic summary of the rows so far."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.algorithms.logistic_loops import add_curvature, to_probabilities, weigh

CURVATURE_SAMPLES = 16  # rows of a call that go into the curvature; the gradient takes them all
LONGEST_STEP = 2.0
LARGEST_SQUARE = 1e12  # of a row's length: a longer one is skipped


class OnlineLogistic:
    """The probability that a row belongs to class 1.

    Every `period` calls of `learn`, the weights move to the minimum of the summary plus a pull of strength `stiffness`
    towards `prior` (a weight a feature, then the intercept). There is no learning rate and no scaling of features.

    The summary holds at most `memory` units of evidence, where a row predicted at one half is a quarter of a unit and
    one predicted surely and rightly is none. So old rows fade only as informative new ones come.

    >>> rng, model = np.random.default_rng(0), OnlineLogistic(2)
    >>> for _ in range(200):
    ...     x = rng.normal(size=(50, 2))
    ...     model.learn(x, rng.random(50) < 1 / (1 + np.exp(-2 * x[:, 0])))
    >>> [round(weight) for weight in model.weights.tolist()], round(model.predict([[1, 0]]).item(), 1)
    ([2, 0, 0], 0.9)
    """

    def __init__(
        self, width: int, prior: ArrayLike | None = None, stiffness: float = 1.0, memory: float = 1e4, period: int = 8
    ) -> None:
        if not (width > 0 and stiffness > 0 and memory > 0 and period > 0):
            raise ValueError("width, stiffness, memory and period must be above 0")
        self.width, self._stiffness, self._memory, self._period = width, stiffness, memory, period
        size = width + 1
        self.prior = stored_array({"prior": np.zeros(size) if prior is None else prior}, "prior", (size,))
        self.weights = self.prior.astype(np.float32)
        self._precision, self._pull = np.zeros((size, size)), np.zeros(size)  # the summary, around the prior
        self._curvature, self._gradient = np.zeros((size, size), np.float32), np.zeros(size, np.float32)
        self._calls = 0

    def predict(self, x: ArrayLike) -> NDArray[np.float32]:
        """A probability for each row, or NaN for one that is not finite."""
        with np.errstate(all="ignore"):
            scores: NDArray[np.float32] = self._rows(x) @ self.weights[:-1]
        to_probabilities(scores, self.weights[-1])
        return scores

    def learn(self, x: ArrayLike, y: ArrayLike, worth: ArrayLike | None = None) -> None:
        """Learn that the rows have targets `y`, from 0 to 1. Each counts `worth` times."""
        rows, targets = self._rows(x), np.ascontiguousarray(y, np.float32)
        worths = np.ones(len(rows), np.float32) if worth is None else np.ascontiguousarray(worth, np.float32)
        if not targets.shape == worths.shape == (len(rows),):
            raise ValueError(f"{len(rows)} rows need as many targets and worths, not {targets.shape}, {worths.shape}")
        if not np.vdot(rows, rows) < LARGEST_SQUARE:
            usable = np.square(rows, dtype=float).sum(axis=1) < LARGEST_SQUARE
            rows, targets, worths = rows[usable], targets[usable], worths[usable]
        errors, curvatures = both = np.empty((2, len(rows)), np.float32)
        if total := weigh(self.predict(rows), targets, worths, both):
            self._gradient[:-1] += errors @ rows
            self._gradient[-1] += errors.sum()
            quantum = total / CURVATURE_SAMPLES if len(rows) > CURVATURE_SAMPLES else 0.0
            add_curvature(rows, curvatures, quantum, self._curvature)
            self._calls += 1
            if self._calls >= self._period:
                self.step()

    def step(self) -> None:
        """Bring the weights up to date now."""
        curvature = np.add(self._curvature, self._curvature.T, dtype=np.float64)
        curvature.flat[:: self.width + 2] /= 2
        offset = self.weights - self.prior
        self._precision += curvature
        self._pull += curvature @ offset + self._gradient
        if (evidence := self._precision[-1, -1]) > self._memory:
            self._precision *= self._memory / evidence
            self._pull *= self._memory / evidence
        system = self._precision.copy()
        system.flat[:: self.width + 2] += self._stiffness + 1e-6 * system.diagonal()  # rounding cannot make it singular
        change = np.linalg.solve(system, self._pull) - offset
        self.weights += change * (LONGEST_STEP / max(LONGEST_STEP, float(np.sqrt(change @ change))))
        self._curvature[:], self._gradient[:], self._calls = 0, 0, 0

    def state(self) -> State:
        arrays = {"prior": self.prior, "weights": self.weights, "precision": self._precision, "pull": self._pull}
        arrays |= {"curvature": self._curvature, "gradient": self._gradient}
        return {"calls": self._calls} | {key: array.copy() for key, array in arrays.items()}

    def restore(self, state: State) -> None:
        line, square = (self.width + 1,), (self.width + 1,) * 2
        restored = (
            int(state["calls"]),
            stored_array(state, "prior", line),
            stored_array(state, "weights", line, np.float32),
            stored_array(state, "precision", square),
            stored_array(state, "pull", line),
            stored_array(state, "curvature", square, np.float32),
            stored_array(state, "gradient", line, np.float32),
        )
        self._calls, self.prior, self.weights, self._precision, self._pull, self._curvature, self._gradient = restored

    def _rows(self, x: ArrayLike) -> NDArray[np.float32]:
        rows = np.ascontiguousarray(x, np.float32)
        if rows.ndim != 2 or rows.shape[1] != self.width:
            raise ValueError(f"rows must have {self.width} features, but their shape is {rows.shape}")
        return rows
