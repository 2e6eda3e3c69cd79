"""The threshold that keeps the loss of real returns within a budget."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.perception.obstacles.features import Label
from robo_ml.perception.obstacles.hindsight_loops import tally

BINS = 100
START, HIGHEST = 0.15, 0.2
"""The threshold before any evidence, and at most, under the usual budget. They scale with it, up to a half."""
USUAL_BUDGET = 0.003
ALLOWANCE = np.array([1.0, 15.0, 2.0])
"""Multiples of the budget that may be lost of all real returns, of thin things' and of movers'."""
HEAD_START = np.array([3000.0, 200.0, 500.0])  # returns of each group that START is worth
MEMORY = np.array([1e6, 3e4, 3e4])  # returns of each group that are remembered


class Calibration:
    """Counts the scores that returns had which later proved real."""

    def __init__(self) -> None:
        self._counts = np.zeros((len(Label), BINS))
        self._threshold: tuple[float, float] | None = None

    def add(self, scores: NDArray[np.float32], labels: NDArray[np.uint8], worth: float, plain: int) -> None:
        """Each labelled score stands for `worth` returns. `plain` more were beyond doubt."""
        tally(self._counts, scores, labels, worth)
        self._counts[Label.SOLID, -1] += plain

    def update(self) -> None:
        """Let old counts fade, and have the threshold worked out again."""
        real = self._counts[Label.SOLID :]
        real *= (MEMORY / np.maximum(real.sum(axis=1), MEMORY))[:, None]
        self._counts[: Label.SOLID] = 0
        self._threshold = None

    def threshold(self, budget: float) -> float:
        if self._threshold is None or self._threshold[0] != budget:
            self._threshold = budget, self._work_out(budget)
        return self._threshold[1]

    def _work_out(self, budget: float) -> float:
        if budget == 0:
            return 0.0
        start, highest = (min(0.5, level * budget / USUAL_BUDGET) for level in (START, HIGHEST))
        levels = np.arange(1, BINS + 1) / BINS
        lost = self._counts[Label.SOLID :].cumsum(axis=1)
        lost[0] = lost.sum(axis=0)
        allowed = budget * ALLOWANCE * (lost[:, -1] + HEAD_START)
        lost += (budget * ALLOWANCE * HEAD_START)[:, None] * levels / start
        within = int((lost <= allowed[:, None] + 1e-9).all(axis=0).sum())
        return min(highest, max(within, 1) / BINS)

    def state(self) -> State:
        return {"counts": self._counts.copy()}

    def restore(self, state: State) -> None:
        self._counts, self._threshold = np.abs(stored_array(state, "counts", self._counts.shape)), None
