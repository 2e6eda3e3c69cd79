"""scikit-learn's support vector machine, with probabilities and margins."""

from __future__ import annotations

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC

from robo_ml.algorithms.deployed.kernels import KernelSum
from robo_ml.algorithms.deployed.layers import Affine, Couple
from robo_ml.algorithms.deployed.step import Chain, Rows, Step

LOG_ODDS = 3.0  # for a row that lies on the margin


class Margin(NamedTuple):
    first: Any
    second: Any
    width: float
    """From one class's side to the other's, in the kernel's space."""
    support_vectors: int


class SupportVectorMachine(ClassifierMixin, BaseEstimator):
    """One machine for each pair of classes. `gamma` is relative: 1 suits the spread of the rows.

    >>> machine = SupportVectorMachine("linear", C=1e6).fit([[0.0], [1.0], [5.0]], ["a", "a", "b"])
    >>> round(machine.margins()[0].width, 3)
    4.0
    """

    def __init__(self, kernel: str = "rbf", C: float = 10.0, gamma: float = 1.0) -> None:
        self.kernel, self.C, self.gamma = kernel, C, gamma

    def fit(self, x: ArrayLike, y: ArrayLike) -> SupportVectorMachine:
        if self.kernel not in ("linear", "rbf"):
            raise ValueError(f"the kernel must be linear or rbf, not {self.kernel!r}")
        rows = np.asarray(x, np.float64)
        gamma = float(self.gamma) / (rows.var(axis=0).sum() or 1.0)
        self.svc_ = SVC(kernel=self.kernel, C=self.C, gamma=gamma, decision_function_shape="ovo").fit(rows, y)
        self.classes_ = self.svc_.classes_
        self._towards_first = -1.0 if len(self.classes_) == 2 else 1.0  # scikit-learn turns a lone machine round
        kernel = ["rbf", float(gamma)] if self.kernel == "rbf" else ["linear", 1.0]
        self._sums = KernelSum(self.svc_.support_vectors_, self._dual_weights(), kernel)
        return self

    def predict_proba(self, x: ArrayLike) -> Rows:
        sides = self._towards_first * self.svc_.decision_function(x)
        return Couple(len(self.classes_))(LOG_ODDS * sides.reshape(len(sides), -1))

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        return self.classes_[self.predict_proba(x).argmax(axis=1)]

    def margins(self) -> list[Margin]:
        weights = self._sums.values
        lengths = np.sqrt(np.maximum((weights * self._sums(self._sums.points)).sum(axis=0), 1e-24))
        pairs = zip(combinations(self.classes_.tolist(), 2), lengths, weights.T, strict=True)
        return [Margin(*pair, float(2 / length), int(np.count_nonzero(own))) for pair, length, own in pairs]

    def deployed(self) -> Step:
        scale, sums = LOG_ODDS * self._towards_first, self._sums
        bias, couple = scale * self.svc_.intercept_, Couple(len(self.classes_))
        if self.kernel == "linear":
            return Chain([Affine(scale * sums.points.T @ sums.values, bias), couple])
        return Chain([sums, Affine(scale * np.eye(len(bias)), bias), couple])

    def _dual_weights(self) -> Rows:
        """Support vectors by pairs. libsvm packs them: a vector's row of weights skips its own class."""
        packed, owner = self.svc_.dual_coef_, np.repeat(np.arange(len(self.classes_)), self.svc_.n_support_)
        pairs = combinations(range(len(self.classes_)), 2)
        return np.column_stack([(owner == i) * packed[j - 1] + (owner == j) * packed[i] for i, j in pairs])
