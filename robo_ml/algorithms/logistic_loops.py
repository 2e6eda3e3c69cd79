# cython: initializedcheck=False
"""The inner loops of online logistic regression. The last weight is the intercept."""

import cython
from cython import double

if False:  # for linters; the .pxd supplies C's
    from math import exp

LARGEST_SQUARE = cython.declare(double, 1e12)  # of a row's length


@cython.locals(width=cython.Py_ssize_t, score=double)
def probabilities(x: cython.float[:, ::1], weights: cython.float[::1], out: cython.float[::1]) -> None:
    """NaN for a row that is not finite."""
    row: cython.Py_ssize_t
    width = x.shape[1]
    for row in range(x.shape[0]):
        score = _dot(cython.address(x[row, 0]), cython.address(weights[0]), width) + weights[width]
        out[row] = 1 / (1 + exp(-score)) + 0 * score


@cython.locals(width=cython.Py_ssize_t, values=cython.p_float, owed=double, quantum=double, doubt=double, p=double)
@cython.locals(error=double)
def accumulate(
    x: cython.float[:, ::1],
    targets: cython.float[::1],
    worth: cython.float[::1],
    predicted: cython.float[::1],
    samples: cython.Py_ssize_t,
    gradient: cython.float[::1],
    curvature: cython.float[:, ::1],
) -> cython.Py_ssize_t:
    """Add the rows' gradient, and the lower triangle of their curvature, estimated from about `samples` rows.

    A row's chance of being sampled is in proportion to its curvature.
    Returns the number of usable rows.
    """
    row: cython.Py_ssize_t
    j: cython.Py_ssize_t
    used: cython.Py_ssize_t = 0
    width = x.shape[1]
    owed = quantum = 0.0
    for row in range(x.shape[0] if x.shape[0] > samples else 0):
        doubt = _doubt(predicted[row], targets[row], worth[row])
        quantum += doubt / samples if 0 < doubt < 1e6 else 0.0
    for row in range(x.shape[0]):
        values, p = cython.address(x[row, 0]), predicted[row]
        if 0 <= targets[row] <= 1 and 0 < worth[row] < 1e6 and p >= 0 and _dot(values, values, width) < LARGEST_SQUARE:
            used += 1
            error = worth[row] * (targets[row] - p)
            _add(cython.address(gradient[0]), values, error, width)
            gradient[width] += error
            owed += _doubt(p, targets[row], worth[row])
            if owed >= quantum:
                for j in range(width):
                    _add(cython.address(curvature[j, 0]), values, owed * values[j], j + 1)
                _add(cython.address(curvature[width, 0]), values, owed, width)
                curvature[width, width] += owed
                owed = 0.0
    return used


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _doubt(p: double, target: double, worth: double) -> double:
    """A row's curvature. A confident mistake has next to none, and without a floor would throw a step far out."""
    return worth * max(p * (1 - p), 0.25 * abs(target - p))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _dot(a: cython.p_float, b: cython.p_float, count: cython.Py_ssize_t) -> cython.float:
    """Four running sums, which the compiler may keep in one vector."""
    j: cython.Py_ssize_t
    s0: cython.float = 0
    s1: cython.float = 0
    s2: cython.float = 0
    s3: cython.float = 0
    for j in range(count // 4):
        s0 += a[4 * j] * b[4 * j]
        s1 += a[4 * j + 1] * b[4 * j + 1]
        s2 += a[4 * j + 2] * b[4 * j + 2]
        s3 += a[4 * j + 3] * b[4 * j + 3]
    for j in range(count - count % 4, count):
        s0 += a[j] * b[j]
    return s0 + s1 + s2 + s3


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _add(total: cython.p_float, values: cython.p_float, scale: cython.float, count: cython.Py_ssize_t) -> cython.bint:
    j: cython.Py_ssize_t
    for j in range(count):
        total[j] += scale * values[j]
    return True
