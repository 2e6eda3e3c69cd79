"""The walk down decision trees."""

import cython


def add_leaves(
    x: cython.float[:, ::1],
    roots: cython.int[::1],
    features: cython.int[::1],
    thresholds: cython.double[::1],
    children: cython.int[:, ::1],
    leaves: cython.double[:, ::1],
    sums: cython.double[:, ::1],
) -> None:
    """Add to `sums` the leaf that each row of `x` reaches in each tree. `Trees` has checked every index."""
    tree: cython.Py_ssize_t
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    node: cython.int
    for tree in range(roots.shape[0]):
        for row in range(x.shape[0]):
            node = roots[tree]
            while node >= 0:
                node = children[node, 0 if x[row, features[node]] <= thresholds[node] else 1]
            for column in range(leaves.shape[1]):
                sums[row, column] += leaves[-1 - node, column]
