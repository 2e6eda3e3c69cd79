"""The threshold that keeps the loss of real returns within a budget."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.perception.obstacles.features import Label
from robo_ml.perception.obstacles.hindsight_loops import tally
from robo_ml.perception.obstacles.sweep_loops import Sweep

BINS = 100
USUAL_BUDGET = 0.002
START, HIGHEST = 0.4, 0.5  # the threshold before any evidence, and at most, under the usual budget
LIMIT = 0.95  # of the threshold, whatever the budget

# The three groups: all real returns, those of thin things, and those of people.
MEMBERS = np.array([np.isin(list(Label), group) for group in (list(Label), Label.THIN, Label.MOVER)], float)
ALLOWANCE = np.array([1.0, 15.0, 5.0])  # multiples of the budget that each may lose
HEAD_START = np.array([2000.0, 200.0, 200.0])  # returns that START is worth
MEMORY = np.array([5e5, 2e4, 2e4])  # returns that are remembered


class Calibration:
    """A histogram of the stakes that real returns had when they were judged, by hindsight."""

    def __init__(self) -> None:
        self._counts = np.zeros((len(MEMBERS), BINS))
        self._fresh = np.zeros((len(Label), BINS))
        self._threshold: tuple[float, float] | None = None

    def add(self, sweep: Sweep, rows: NDArray[np.intc], labels: NDArray[np.uint8]) -> None:
        """Count a sweep's returns, of which these doubtful ones were labelled."""
        tally(self._fresh, sweep, rows, labels)

    def update(self) -> None:
        """Take in what was added, and let old counts fade."""
        self._counts += MEMBERS @ self._fresh
        self._counts *= (MEMORY / np.maximum(self._counts.sum(axis=1), MEMORY))[:, None]
        self._fresh[:], self._threshold = 0, None

    def threshold(self, budget: float) -> float:
        """The highest at which every group would have stayed within its allowance."""
        if self._threshold is None or self._threshold[0] != budget:
            self._threshold = budget, self._work_out(budget) if budget else 0.0
        return self._threshold[1]

    def _work_out(self, budget: float) -> float:
        start, highest = (min(LIMIT, level * (budget / USUAL_BUDGET) ** 0.5) for level in (START, HIGHEST))
        lost = self._counts.cumsum(axis=1)
        allowed = budget * ALLOWANCE * (lost[:, -1] + HEAD_START)
        lost += np.outer(budget * ALLOWANCE * HEAD_START, np.arange(1, BINS + 1) / (BINS * start))
        return min(highest, int((lost <= allowed[:, None] + 1e-9).all(axis=0).sum()) / BINS)

    def state(self) -> State:
        return {"counts": self._counts.copy()}

    def restore(self, state: State) -> None:
        self._counts, self._threshold = np.abs(stored_array(state, "counts", self._counts.shape)), None
