"""What is done to features before a supervised method sees them. Each is a scikit-learn transformer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from robo_ml.algorithms.deployed.layers import Affine, Fill, Standardize
from robo_ml.algorithms.deployed.step import Rows, Step


class Preparation(TransformerMixin, BaseEstimator, ABC):
    """Fitting makes a deployed step, so training and the robot prepare features with the same code."""

    @abstractmethod
    def _step(self, x: Rows, y: Any) -> Step: ...

    def fit(self, x: ArrayLike, y: Any = None) -> Preparation:
        self.step_ = self._step(np.asarray(x, np.float64), y)
        return self

    def transform(self, x: ArrayLike) -> Rows:
        return self.step_(np.asarray(x, np.float64))

    def deployed(self) -> Step:
        return self.step_


def mean_and_scale(x: Rows) -> tuple[Rows, Rows]:
    """Of each column's finite values. A column that never changes gets a scale that leaves it without effect."""
    known = np.ma.masked_invalid(x)
    mean, scale = known.mean(axis=0).filled(0.0), known.std(axis=0).filled(0.0)
    return mean, np.where(scale > 1e-7 * np.abs(mean), scale, 1e30)


class Standardizer(Preparation):
    def _step(self, x: Rows, y: Any) -> Step:
        return Standardize(*mean_and_scale(x))


class Filler(Preparation):
    """Fills each missing value from the other columns of its row."""

    FLOOR = 0.001  # of a feature's variance

    def _step(self, x: Rows, y: Any) -> Step:
        mean, scale = mean_and_scale(x)
        scores = Standardize(mean, scale)(x)
        covariance = scores.T @ scores / len(x) + _floor(x, self.FLOOR) * np.eye(len(mean))
        return Fill(mean, scale, np.linalg.inv(covariance).astype(np.float64))


class Whitener(Preparation):
    """Shrinks the directions in which standardized rows vary within a class, such as with speed or pressure."""

    FLOOR = 0.02  # of a feature's variance

    def _step(self, x: Rows, y: Any) -> Step:
        turn = _whitening(x, y, self.FLOOR)[0]
        return Affine(turn / ((x @ turn).std() or 1.0), np.zeros(x.shape[1]))


class Discriminants(Preparation):
    """Keeps standardized features and adds Fisher's discriminants: the directions that best separate the classes.

    Surfaces often differ in a small contrast between channels that rise and fall together. Distances and
    axis-parallel splits miss such a contrast unless it is a feature of its own.
    """

    FLOOR = 0.001  # of a feature's variance
    WEIGHT = 0.2  # a discriminant's spread within a class, as a share of a row's length

    def _step(self, x: Rows, y: Any) -> Step:
        width = x.shape[1]
        turn, means = _whitening(x, y, self.FLOOR)
        apart = np.linalg.svd((means - means.mean(axis=0)) @ turn, full_matrices=False)[2][: len(means) - 1]
        weights = np.c_[np.eye(width), self.WEIGHT * np.sqrt(width) * turn @ apart.T]
        return Affine(weights, np.zeros(weights.shape[1]))


def _whitening(x: Rows, y: NDArray[Any], floor: float) -> tuple[Rows, Rows]:
    """The map that gives the classes unit spread about their means, and those means."""
    classes, member = np.unique(y, return_inverse=True)
    means = np.array([x[member == number].mean(axis=0) for number in range(len(classes))])
    residuals = x - means[member]
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(x))
    return axes / np.sqrt(variances + _floor(x, floor)), means


def _floor(x: Rows, least: float) -> float:
    """What to add to a direction's variance. With few rows, a small variance is mostly chance."""
    return least + min(1.0, (x.shape[1] / len(x)) ** 2)
