"""The steps of linear models and dense networks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from robo_ml.algorithms.deployed.step import CALL, ELEMENT, PRODUCT, Rows, Step, require

FARTHEST = 8.0  # standard deviations: a wild reading counts as no more than this


def sigmoid(x: Rows) -> Rows:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def softmax(x: Rows) -> Rows:
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


FUNCTIONS: dict[str, Callable[[Rows], Rows]] = {
    "identity": np.asarray,
    "logistic": sigmoid,
    "relu": lambda x: np.maximum(x, 0.0),
    "softmax": softmax,
    "square": np.square,
    "tanh": np.tanh,
}


@dataclass(eq=False)
class Standardize(Step):
    """Bounded standard scores. A missing value counts as the mean, so later steps see only finite numbers."""

    mean: Rows
    scale: Rows

    def _check(self) -> tuple[int, int, float]:
        width = len(self._array("mean", None))
        require((self._array("scale", width) > 0).all(), "a scale is not positive")
        return width, width, 6 * CALL + ELEMENT * width

    def __call__(self, x: Rows) -> Rows:
        reach = FARTHEST * self.scale
        centred = np.minimum(np.maximum(x - self.mean, -reach), reach)
        centred[np.isnan(centred)] = 0.0
        return centred / self.scale


@dataclass(eq=False)
class Fill(Standardize):
    """Replaces missing values, such as a dead taxel's, by what the rest of the row makes likeliest."""

    precision: Rows
    """The inverse of the columns' correlation matrix."""

    def _check(self) -> tuple[int, int, float]:
        width = super()._check()[0]
        np.linalg.cholesky(self._array("precision", width, width))  # raises a ValueError unless it is such an inverse
        return width, width, 3 * CALL

    def __call__(self, x: Rows) -> Rows:
        missing = ~np.isfinite(x)
        if not missing.any():
            return x
        filled, scores = x.copy(), super().__call__(np.where(missing, np.nan, x))
        for row in np.flatnonzero(missing.any(axis=1)):
            gaps = missing[row]
            ties = self.precision[gaps]
            guess = np.linalg.solve(ties[:, gaps], -ties @ scores[row])
            filled[row, gaps] = self.mean[gaps] + self.scale[gaps] * guess
        return filled


@dataclass(eq=False)
class Affine(Step):
    weights: Rows
    """Inputs by outputs."""
    bias: Rows

    def _check(self) -> tuple[int, int, float]:
        inputs, outputs = self._array("weights", None, None).shape
        self._array("bias", outputs)
        return inputs, outputs, 2 * CALL + PRODUCT * inputs * outputs

    def __call__(self, x: Rows) -> Rows:
        return x @ self.weights + self.bias


@dataclass(eq=False)
class Apply(Step):
    """One of `FUNCTIONS`, by name."""

    function: str
    width: int

    def _check(self) -> tuple[int, int, float]:
        require(self.function in FUNCTIONS, f"there is no function '{self.function}'")
        return self.width, self.width, 3 * CALL + ELEMENT * self.width

    def __call__(self, x: Rows) -> Rows:
        return FUNCTIONS[self.function](x)


@dataclass(eq=False)
class Couple(Step):
    """Class probabilities from the log-odds of each pair of classes: (0, 1), (0, 2), ..., (1, 2), ...

    A class is as likely as its odds against all of its rivals allow: p(i) ~ 1 / sum over j of odds(j beats i).
    """

    classes: int

    def _check(self) -> tuple[int, int, float]:
        require(2 <= self.classes <= 1000, "its number of classes is out of range")
        self._first, self._second = np.triu_indices(self.classes, 1)
        return len(self._first), self.classes, 9 * CALL + 2 * ELEMENT * self.classes**2

    def __call__(self, x: Rows) -> Rows:
        against = np.zeros((len(x), self.classes, self.classes))
        against[:, self._first, self._second], against[:, self._second, self._first] = -x, x
        return softmax(-np.logaddexp.reduce(against, axis=2))


@dataclass(eq=False)
class Median(Step):
    """The weighted median of each row."""

    weights: Rows

    def _check(self) -> tuple[int, int, float]:
        count = len(self._array("weights", None))
        return count, 1, 8 * CALL + ELEMENT * count

    def __call__(self, x: Rows) -> Rows:
        order = np.argsort(x, axis=1)
        below = np.cumsum(self.weights[order], axis=1)
        middle = (below >= 0.5 * below[:, -1:]).argmax(axis=1)
        rows = np.arange(len(x))
        return x[rows, order[rows, middle]][:, None]
