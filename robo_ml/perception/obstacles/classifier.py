"""The probability that a doubtful return is real: logistic regression on its features and on patterns of them."""

from __future__ import annotations

import json
from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.algorithms.logistic import OnlineLogistic
from robo_ml.perception.obstacles.feature_loops import append_patterns
from robo_ml.perception.obstacles.features import NAMES

WEIGHTS_FILE = "obstacle_weights.json"
STIFFNESS = 15.0  # pull towards the shipped weights
MEMORY = 1500.0  # evidence that is remembered; see OnlineLogistic
PERIOD = 8  # lessons between Newton steps

Table = NDArray[np.float32]


@lru_cache(maxsize=1)
def shipped() -> State:
    weights: State = json.loads(files("robo_ml.resource").joinpath(WEIGHTS_FILE).read_text(encoding="utf-8"))
    return weights


class Classifier:
    """A pattern is a weighted sum of features, cut off at 0. It can say "lone and new, unless legs are near".

    The patterns stay as shipped. The logistic weights, of features and patterns alike, go on learning.
    """

    def __init__(self, start: State) -> None:
        if list(start["features"]) != list(NAMES):
            raise ValueError("the weights are for other features than this version has")
        self._mix = stored_array(start, "patterns", (len(NAMES), None), np.float32)
        self._offsets = stored_array(start, "offsets", (self._mix.shape[1],), np.float32)
        width = sum(self._mix.shape)
        self.logistic = OnlineLogistic(width, start["weights"], STIFFNESS, MEMORY, PERIOD)
        self.untaught = OnlineLogistic(width, start["weights"])

    def expand(self, table: Table) -> Table:
        """The features, then the patterns."""
        rows = np.empty((len(table), self.logistic.width), np.float32)
        append_patterns(table, table @ self._mix, self._offsets, rows)
        return rows

    def odds_ratios(self, table: Table, weights: NDArray[np.float32]) -> NDArray[np.float64]:
        """By how much each feature multiplies the odds of "real", from its lowest to its highest value in `table`.

        It is the geometric mean over the rows, since a feature's part in a pattern depends on the others.
        """
        effects = []
        for column in range(len(NAMES)):
            low, high = table[:, : len(NAMES)].copy(), table[:, : len(NAMES)].copy()
            low[:, column], high[:, column] = table[:, column].min(), table[:, column].max()
            effects.append((self.expand(high) - self.expand(low)).mean(axis=0) @ weights[:-1])
        return np.exp(np.clip(np.array(effects, float), -20, 20))

    def state(self) -> State:
        """With the patterns, so that it still means the same after the shipped ones change."""
        start = {"features": list(NAMES), "patterns": self._mix.copy(), "offsets": self._offsets.copy()}
        return start | {"weights": self.logistic.prior.copy(), "logistic": self.logistic.state()}

    @classmethod
    def restored(cls, state: State) -> Classifier:
        classifier = cls(state)
        classifier.logistic.restore(state["logistic"])
        return classifier
