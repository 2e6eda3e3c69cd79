"""DIANA: divisive clustering (Kaufman and Rousseeuw, 1990). Time and memory grow with the square of the rows."""

from __future__ import annotations

import heapq

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import pdist, squareform


def diana(x: ArrayLike) -> NDArray[np.float64]:
    """The tree of the rows of `x`, or of condensed distances, as SciPy's linkage matrix.

    The widest group is split first, at the height of its diameter. `agnes.cut` cuts the tree.

    >>> diana([[0.0], [1.0], [5.0]]).tolist()
    [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 5.0, 3.0]]
    """
    given = np.asarray(x, np.float64)
    distances = squareform(given if given.ndim == 1 else pdist(given))
    count = len(distances)
    if count < 2 or not np.isfinite(distances).all():
        raise ValueError("DIANA needs at least 2 rows, all of them finite")
    tree = np.empty((count - 1, 4))
    # Each group comes with the cell of `tree` that must name it. Rows are filled from the last, the root.
    groups = [(-distances.max(), (count, 0), np.arange(count))]
    for row in reversed(range(count - 1)):
        width, cell, members = heapq.heappop(groups)
        tree[row, 2:] = -width, len(members)
        if row < count - 2:
            tree[cell] = count + row
        leaving = _splinter(distances[np.ix_(members, members)])
        for side, part in enumerate((members[leaving], members[~leaving])):
            if len(part) == 1:
                tree[row, side] = part[0]
            else:
                heapq.heappush(groups, (-distances[np.ix_(part, part)].max(), (row, side), part))
    tree[:, :2].sort(axis=1)
    return tree


def _splinter(distances: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The most remote row leaves, and then one by one each row that is nearer to the leavers than to the rest."""
    count = len(distances)
    leaving, to_rest, to_leavers = np.zeros(count, bool), distances.sum(axis=1), np.zeros(count)
    mover = to_rest.argmax()
    for left in range(1, count):
        leaving[mover] = True
        to_rest -= distances[mover]
        to_leavers += distances[mover]
        if left == count - 1:
            break
        pull = np.where(leaving, -np.inf, to_rest / (count - left - 1) - to_leavers / left)
        mover = pull.argmax()
        if pull[mover] <= 0:
            break
    return leaving
