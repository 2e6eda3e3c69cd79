"""Two forms of least squares that need a little more than scikit-learn's classes give."""

from __future__ import annotations

import ast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge

from robo_ml.algorithms.deployed.kernels import MAX_TERMS, Kernel, KernelSum, count_terms
from robo_ml.algorithms.deployed.step import Rows, Step

LONGEST_KERNEL = 200  # characters
LEAST_SPREAD = 0.25  # of the mean residual: no row is trusted more than this implies


class WeightedLeastSquares(LinearRegression):
    """Weights each row by the inverse of its noise variance.

    Without `sample_weight`, the noise is estimated: the size of an ordinary fit's residuals is regressed on the rows.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> WeightedLeastSquares:
        if sample_weight is None:
            misses = np.abs(y - LinearRegression().fit(X, y).predict(X))
            spread = Ridge().fit(X, misses).predict(X) / (misses.mean() or 1.0)
            sample_weight = np.maximum(spread, LEAST_SPREAD) ** -2
        return super().fit(X, y, sample_weight)


class KernelLeastSquares(RegressorMixin, BaseEstimator):
    """Kernel ridge regression with a kernel that is written as a formula; see `parse_kernel`.

    >>> parabola = KernelLeastSquares("(linear + 1)^2", alpha=1e-9).fit([[0.0], [1.0], [2.0]], [0.0, 1.0, 4.0])
    >>> parabola.predict([[5.0]]).round(3).tolist()
    [25.0]
    """

    def __init__(self, kernel: str = "rbf + linear", alpha: float = 0.3) -> None:
        self.kernel, self.alpha = kernel, alpha

    def fit(self, x: ArrayLike, y: ArrayLike) -> KernelLeastSquares:
        rows = np.asarray(x, np.float64)
        kernel = parse_kernel(str(self.kernel), rows.shape[1])
        similarity = KernelSum(rows, np.zeros((len(rows), 1)), kernel).similarity(rows)
        weights = KernelRidge(alpha=self.alpha, kernel="precomputed").fit(similarity, y).dual_coef_
        self.step_ = KernelSum(rows, weights[:, None], kernel)
        return self

    def predict(self, x: ArrayLike) -> Rows:
        return self.step_(np.asarray(x, np.float64))[:, 0]

    def deployed(self) -> Step:
        return self.step_


def parse_kernel(formula: str, width: int = 1) -> Kernel:
    """A formula of `rbf`, `rbf(gamma)`, `linear` and positive numbers, with +, *, brackets and whole powers (^).

    Dot products and squared distances are divided by `width`, so a formula suits any number of standardized features.
    The text is parsed, never run.

    >>> parse_kernel("2 * rbf(0.5) + linear^2")
    ['sum', ['product', ['constant', 2], ['rbf', 0.5]], ['power', ['linear', 1.0], 2]]
    """
    try:
        if len(formula) > LONGEST_KERNEL:
            raise ValueError(f"it is longer than {LONGEST_KERNEL} characters")
        kernel = _term(ast.parse(formula.strip().lower().replace("^", "**"), mode="eval").body, width)
        if count_terms(kernel) > MAX_TERMS:
            raise ValueError(f"it has more than {MAX_TERMS} terms")
    except (SyntaxError, ValueError) as error:
        why = error.msg if isinstance(error, SyntaxError) else error
        raise ValueError(f"the kernel cannot be read ({why}): write it like 2 * rbf(0.5) + (linear + 1)^2") from None
    return kernel


def _term(node: ast.expr, width: int) -> Kernel:
    match node:
        case ast.Constant(int() | float() as value):
            return ["constant", value]
        case ast.Name("rbf" | "linear" as name):
            return [name, 1 / width]
        case ast.Call(ast.Name("rbf"), [ast.Constant(int() | float() as gamma)], []):
            return ["rbf", gamma / width]
        case ast.BinOp(base, ast.Pow(), ast.Constant(exponent)):
            return ["power", _term(base, width), exponent]
        case ast.BinOp(left, ast.Add() | ast.Mult() as sign, right):
            return ["sum" if isinstance(sign, ast.Add) else "product", _term(left, width), _term(right, width)]
    raise ValueError(f"'{ast.unparse(node)}' is not a kernel")
