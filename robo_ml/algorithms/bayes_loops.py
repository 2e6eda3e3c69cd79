"""The inner loop of the discrete Bayes filter."""

import cython

LARGEST = cython.declare(cython.double, 1.7976931348623157e308)


def step(
    belief: cython.double[::1],
    transition: cython.double[:, ::1],
    likelihood: cython.double[::1],
    out: cython.double[::1],
) -> cython.bint:
    """Write the next belief to `out`. Returns False if the likelihoods are not all finite and non-negative.

    A reading that no possible state explains leaves the prediction as it is.
    """
    count: cython.Py_ssize_t = belief.shape[0]
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    peak: cython.double = 0.0
    mass: cython.double = 0.0
    evidence: cython.double = 0.0
    share: cython.double
    for j in range(count):
        if not 0.0 <= likelihood[j] <= LARGEST:
            return False
        peak = max(peak, likelihood[j])
        out[j] = 0.0
    for i in range(count):
        share = belief[i]
        for j in range(count):
            out[j] += share * transition[i, j]
    for j in range(count):
        mass += out[j]
        if peak > 0.0:
            evidence += out[j] * (likelihood[j] / peak)
    for j in range(count):
        out[j] = out[j] * (likelihood[j] / peak) / evidence if evidence > 0.0 else out[j] / mass
    return mass > 0.0
