# cython: initializedcheck=False
"""The inner loops of online logistic regression. BLAS does the products of whole tables."""

import cython
from cython import double

if False:  # for linters; the .pxd supplies C's
    from math import exp

HEAVIEST = cython.declare(double, 1e6)  # worth of a row


@cython.locals(row=cython.Py_ssize_t, score=double)
def to_probabilities(scores: cython.float[::1], intercept: double) -> None:
    """In place. A score that is not finite gives NaN."""
    for row in range(scores.shape[0]):
        score = scores[row] + intercept
        scores[row] = 1 / (1 + exp(-score)) + 0 * score


@cython.locals(row=cython.Py_ssize_t, p=double, total=double)
def weigh(
    predicted: cython.float[::1], targets: cython.float[::1], worth: cython.float[::1], out: cython.float[:, ::1]
) -> double:
    """Write the errors and the curvatures to the two rows of `out`, and return the sum of the curvatures.

    A confident mistake has next to no curvature, and without a floor on it would throw a step far out.
    """
    total = 0.0
    for row in range(predicted.shape[0]):
        p = predicted[row]
        out[0, row] = out[1, row] = 0
        if 0 <= targets[row] <= 1 and 0 < worth[row] < HEAVIEST and p >= 0:
            out[0, row] = worth[row] * (targets[row] - p)
            out[1, row] = worth[row] * max(p * (1 - p), 0.25 * abs(targets[row] - p))
            total += out[1, row]
    return total


@cython.locals(row=cython.Py_ssize_t, j=cython.Py_ssize_t, width=cython.Py_ssize_t, owed=double, values=cython.p_float)
def add_curvature(x: cython.float[:, ::1], each: cython.float[::1], quantum: double, out: cython.float[:, ::1]) -> None:
    """Add to the lower triangle of `out`, whose last row is the intercept's.

    A row is taken each time the rows' curvatures add up to `quantum`, and stands for those that were skipped.
    """
    width, owed = x.shape[1], 0.0
    for row in range(x.shape[0]):
        owed += each[row]
        if owed > quantum:
            values = cython.address(x[row, 0])
            for j in range(width):
                _add(cython.address(out[j, 0]), values, owed * values[j], j + 1)
            _add(cython.address(out[width, 0]), values, owed, width)
            out[width, width] += owed
            owed = 0.0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _add(total: cython.p_float, values: cython.p_float, scale: cython.float, count: cython.Py_ssize_t) -> cython.bint:
    j: cython.Py_ssize_t
    for j in range(count):
        total[j] += scale * values[j]
    return True
