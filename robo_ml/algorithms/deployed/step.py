"""What every step of a deployed model has, and the two ways to combine steps."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array

Rows = NDArray[np.float64]

# Prices for `Step.cost`, about those of one desktop core. They are fixed, so a choice by cost is repeatable.
CALL = 2e-6  # seconds for one NumPy call on a small array
PRODUCT = 0.5e-9  # seconds for one multiply-add in a matrix product
ELEMENT = 10e-9  # seconds for one element of an exponential, a selection or a walk down a tree


@dataclass(eq=False)
class Step(ABC):
    """A function from rows of `inputs` numbers to rows of `outputs` numbers. Its fields are all that it knows.

    A step checks its fields when it is made, raising ValueError, and never changes afterwards.
    """

    def __post_init__(self) -> None:
        self.inputs, self.outputs, self.cost = self._check()

    @abstractmethod
    def _check(self) -> tuple[int, int, float]:
        """Check the fields. Returns the widths of input and output, and the estimated seconds for one row."""

    @abstractmethod
    def __call__(self, x: Rows) -> Rows: ...

    def _array(self, name: str, *shape: int | None, dtype: Any = np.float64) -> NDArray[Any]:
        """Replace a field by a checked copy of it."""
        array = stored_array(vars(self), name, shape, dtype)
        setattr(self, name, array)
        return array

    def state(self) -> State:
        """Plain data for `load`. It shares the step's arrays, so it costs next to nothing."""
        return {"kind": type(self).__name__, **{f.name: getattr(self, f.name) for f in fields(self)}}

    @property
    def size(self) -> int:
        """Bytes in the step's arrays."""
        return sum(value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray))


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise ValueError(f"the stored model is not valid: {otherwise}")


@dataclass(eq=False)
class Group(Step):
    steps: list[Step]

    def state(self) -> State:
        return {"kind": type(self).__name__, "steps": [step.state() for step in self.steps]}

    @property
    def size(self) -> int:
        return sum(step.size for step in self.steps)


class Chain(Group):
    """Each step takes what the one before gave."""

    def _check(self) -> tuple[int, int, float]:
        require(self.steps and all(a.outputs == b.inputs for a, b in pairwise(self.steps)), "its steps do not join")
        return self.steps[0].inputs, self.steps[-1].outputs, sum(step.cost for step in self.steps)

    def __call__(self, x: Rows) -> Rows:
        for step in self.steps:
            x = step(x)
        return x


class Beside(Group):
    """Every step takes the same input, and their outputs are joined."""

    def _check(self) -> tuple[int, int, float]:
        require(len({step.inputs for step in self.steps}) == 1, "its branches take different inputs")
        return self.steps[0].inputs, sum(s.outputs for s in self.steps), CALL + sum(s.cost for s in self.steps)

    def __call__(self, x: Rows) -> Rows:
        return np.concatenate([step(x) for step in self.steps], axis=1)
