"""Kernels as plain data, and the steps that compare a row with stored points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from math import isfinite
from typing import Any

import numpy as np

from robo_ml.algorithms.deployed.step import CALL, ELEMENT, PRODUCT, Rows, Step, require

Kernel = list[Any]
"""One of ["rbf", gamma], ["linear", factor], ["constant", value], ["sum", kernel, kernel],
["product", kernel, kernel] and ["power", kernel, whole exponent]. Every number is positive."""

MAX_TERMS = 64
MAX_POWER = 8


def count_terms(kernel: Kernel) -> int:
    """How many terms a kernel has. Raises ValueError if it is not a kernel."""
    match kernel:
        case ["rbf" | "linear" | "constant", int() | float() as number] if isfinite(number) and number > 0:
            return 1
        case ["sum" | "product", left, right]:
            return 1 + count_terms(left) + count_terms(right)
        case ["power", base, int() as exponent] if 1 <= exponent <= MAX_POWER:
            return 1 + count_terms(base)
    raise ValueError(f"a kernel's numbers must be positive, and its powers whole and from 1 to {MAX_POWER}")


def gram(kernel: Kernel, products: Rows, distances: Rows) -> Rows:
    """The kernel's value for pairs of points, from their dot products and squared distances."""
    kind, *parts = kernel
    if kind == "rbf":
        return np.exp(-parts[0] * distances)
    if kind == "linear":
        return parts[0] * products
    if kind == "constant":
        return np.full_like(products, parts[0])
    if kind == "power":
        return gram(parts[0], products, distances) ** parts[1]
    return reduce(np.add if kind == "sum" else np.multiply, (gram(part, products, distances) for part in parts))


@dataclass(eq=False)
class _Points(Step):
    points: Rows
    values: Rows
    """A row for each point."""

    def _check(self) -> tuple[int, int, float]:
        count, inputs = self._array("points", None, None).shape
        outputs = self._array("values", count, None).shape[1]
        self._lengths = np.square(self.points).sum(axis=1)
        return inputs, outputs, 10 * CALL + count * (PRODUCT * (inputs + outputs) + ELEMENT)

    def _compare(self, x: Rows) -> tuple[Rows, Rows]:
        """Dot products and squared distances between the rows and the points."""
        products = x @ self.points.T
        return products, np.maximum(np.square(x).sum(axis=1, keepdims=True) - 2 * products + self._lengths, 0.0)


@dataclass(eq=False)
class KernelSum(_Points):
    """The points' values, weighted by a kernel: a support vector machine or kernel least squares."""

    kernel: Kernel

    def _check(self) -> tuple[int, int, float]:
        inputs, outputs, cost = super()._check()
        terms = count_terms(self.kernel)
        require(terms <= MAX_TERMS, f"its kernel has more than {MAX_TERMS} terms")
        return inputs, outputs, cost + terms * (CALL + ELEMENT * len(self.points))

    def similarity(self, x: Rows) -> Rows:
        """The kernel between each row and each point."""
        return gram(self.kernel, *self._compare(x))

    def __call__(self, x: Rows) -> Rows:
        return self.similarity(x) @ self.values


@dataclass(eq=False)
class Neighbours(_Points):
    """The mean value of the `count` nearest points, by inverse distance if `weighted`."""

    count: int
    weighted: bool

    def _check(self) -> tuple[int, int, float]:
        widths_and_cost = super()._check()
        require(isinstance(self.count, int) and 1 <= self.count <= len(self.points), "it has too few points")
        return widths_and_cost

    def __call__(self, x: Rows) -> Rows:
        distances = self._compare(x)[1]
        nearest = np.argpartition(distances, self.count - 1, axis=1)[:, : self.count]
        weights = np.ones(nearest.shape)
        if self.weighted:
            weights /= np.sqrt(np.take_along_axis(distances, nearest, axis=1) + 1e-24)
        return np.einsum("nk,nkc->nc", weights / weights.sum(axis=1, keepdims=True), self.values[nearest])
