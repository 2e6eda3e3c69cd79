"""Tabular Q-learning (Watkins, 1989)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from robo_ml.algorithms.learner import State, stored_array

LARGEST_REWARD = 1e12


class QLearning:
    """The worth of each action in each state, learned from the steps of any policy. Both are numbered from 0.

    A value is the mean of its targets until 1 / `rate` of them are in, and from then on follows them at that rate.

    Action 1 earns nothing at once, but leads to the state that pays:

    >>> q = QLearning(states=2, actions=2, discount=0.9)
    >>> q.learn(1, 0, reward=10.0, after=None)
    >>> q.learn(0, 0, reward=1.0, after=None)
    >>> q.learn(0, 1, reward=0.0, after=1)
    >>> q.predict(0), q.values[0].tolist()
    (1, [1.0, 9.0])
    """

    def __init__(self, states: int, actions: int, discount: float = 0.9, rate: float = 0.05) -> None:
        if min(states, actions) < 1 or not 0 <= discount < 1 or not 0 < rate <= 1:
            raise ValueError("Q-learning needs a state, an action, a discount from 0 to under 1 and a rate up to 1")
        self.discount, self.rate = discount, rate
        self.values = np.zeros((states, actions))
        self.visits = np.zeros((states, actions))

    def predict(self, x: ArrayLike) -> int:
        """The best action in state `x` of those that were tried, or 0 if there is none."""
        row = self._row(x)
        return 0 if row is None else int(np.where(self.visits[row] > 0, self.values[row], -np.inf).argmax())

    def learn(self, x: ArrayLike, action: int, reward: float, after: ArrayLike | None, weight: float = 1.0) -> None:
        """One step from state `x` to `after`, which is None at an episode's end. An unusable step is skipped.

        A step that was only imagined, as in Dyna (Sutton, 1990), can be given a `weight` under 1.
        """
        if not 0 < weight <= 1:
            raise ValueError("a step's weight must be above 0 and at most 1")
        if not 0 <= action < self.values.shape[1]:
            raise ValueError(f"action {action} is not one of the {self.values.shape[1]}")
        row, following = self._row(x), None if after is None else self._row(after)
        if row is None or (following is None and after is not None) or not abs(reward) < LARGEST_REWARD:
            return
        future = 0.0 if following is None else self.values[following, self.predict(following)]
        self.visits[row, action] += weight
        step = weight * max(self.rate, 1 / self.visits[row, action])
        self.values[row, action] += step * (reward + self.discount * future - self.values[row, action])

    def forget(self, state: int) -> None:
        self.values[state] = self.visits[state] = 0.0

    def state(self) -> State:
        return {"values": self.values.copy(), "visits": self.visits.copy()}

    def restore(self, state: State) -> None:
        values, visits = (stored_array(state, key, self.values.shape) for key in ("values", "visits"))
        if visits.min() < 0:
            raise ValueError("saved 'visits' is negative")
        self.values, self.visits = values, visits

    def _row(self, x: ArrayLike) -> int | None:
        if np.size(x) != 1:
            raise ValueError(f"a state is 1 number, not {np.size(x)}")
        number = np.asarray(x).item()
        return int(number) if 0 <= number < len(self.values) else None
