"""The discrete Bayes filter: a belief over a few states, moved by a Markov chain and weighed by each reading."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robo_ml.algorithms import bayes_loops
from robo_ml.algorithms.learner import State, stored_array


def sticky(states: int, stay: float) -> NDArray[np.float64]:
    """Transitions that keep the state with probability `stay`, and otherwise draw any state, the same included."""
    return stay * np.eye(states) + (1 - stay) / states


class BayesFilter:
    """A belief over `len(prior)` states. A reading is given as its likelihood in each state, on any scale.

    `transition[i, j]` is the probability of going from state i to state j before each reading. By default the
    state never changes.

    A place has a prior of 0.3 of being a door. A gap is read there at 0.9 for a door and at 0.1 for a wall:

    >>> door = BayesFilter([0.3, 0.7])
    >>> door.learn([0.9, 0.1]).round(3).tolist()
    [0.794, 0.206]
    """

    def __init__(self, prior: ArrayLike, transition: ArrayLike | None = None) -> None:
        self.belief = _distribution(np.array(prior, np.float64), "prior")
        """The probability of each state. Each step makes a new array, so this one may be kept."""
        self._transition = np.eye(len(self.belief)) if transition is None else self._square(transition)
        if not ((self._transition >= 0).all() and abs(self._transition.sum(axis=1) - 1).max() < 1e-6):
            raise ValueError("each row of the transition matrix must be probabilities that sum to 1")

    def predict(self, likelihood: ArrayLike, transition: ArrayLike | None = None) -> NDArray[np.float64]:
        """The belief as it would be after this reading. A `transition` replaces the usual one for this step."""
        reading = np.ascontiguousarray(likelihood, np.float64)
        if reading.shape != self.belief.shape:
            raise ValueError(f"the likelihood has shape {reading.shape}, not {self.belief.shape}")
        moves = self._transition if transition is None else self._square(transition)
        out = np.empty_like(self.belief)
        return out if bayes_loops.step(self.belief, moves, reading, out) else self.belief

    def learn(self, likelihood: ArrayLike, transition: ArrayLike | None = None) -> NDArray[np.float64]:
        """Take one reading and return the new belief. One that is negative or not finite is skipped."""
        self.belief = self.predict(likelihood, transition)
        return self.belief

    def reset(self, belief: ArrayLike | None = None) -> None:
        """Start again from `belief`, or from equal odds."""
        start = np.ones_like(self.belief) if belief is None else np.array(belief, np.float64)
        if start.shape != self.belief.shape:
            raise ValueError(f"the belief has shape {start.shape}, not {self.belief.shape}")
        self.belief = _distribution(start, "belief")

    def state(self) -> State:
        return {"belief": self.belief.copy()}

    def restore(self, state: State) -> None:
        belief = stored_array(state, "belief", self.belief.shape)
        _distribution(belief, "saved 'belief'")
        self.belief = belief

    def _square(self, transition: ArrayLike) -> NDArray[np.float64]:
        moves = np.ascontiguousarray(transition, np.float64)
        if moves.shape != self.belief.shape * 2:
            raise ValueError(f"the transition matrix has shape {moves.shape}, not {self.belief.shape * 2}")
        return moves


def _distribution(weights: NDArray[np.float64], name: str) -> NDArray[np.float64]:
    if weights.ndim != 1 or not 0 < (total := weights.sum()) < np.inf or weights.min() < 0:
        raise ValueError(f"the {name} must be a list of probabilities, not all of them 0")
    return weights / total
