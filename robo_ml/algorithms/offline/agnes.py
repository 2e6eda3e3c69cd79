"""AGNES: agglomerative clustering, by SciPy. Time and memory grow with the square of the rows."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.hierarchy import fcluster, linkage

LINKAGES = "single", "complete", "average"


def agnes(x: ArrayLike, method: str = "average") -> NDArray[np.float64]:
    """The tree of the rows of `x`, or of condensed distances, as SciPy's linkage matrix.

    >>> tree = agnes([[0.0], [1.0], [5.0]], "complete")
    >>> tree[:, 2].tolist(), cut(tree, 2.0).tolist()
    ([1.0, 5.0], [0, 0, 1])
    """
    if method not in LINKAGES:
        raise ValueError(f"the linkage must be one of {', '.join(LINKAGES)}, not {method!r}")
    return linkage(np.asarray(x, np.float64), method)


def cut(tree: NDArray[np.float64], height: float, least: int = 1) -> NDArray[np.intp]:
    """Each row's group below `height`, from 0 for the largest. Rows in groups smaller than `least` get -1."""
    groups = fcluster(tree, height, "distance") - 1
    sizes = np.bincount(groups)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes[groups] >= least, rank[groups], -1)


def widest_cut(tree: NDArray[np.float64], least: int = 1) -> float:
    """The height in the middle of the longest range over which the number of groups stays the same, and above 1.

    Groups smaller than `least` are not counted, so outliers do not decide. With no such range, it is the tree's top.
    """
    sizes = np.r_[np.ones(len(tree) + 1), tree[:, 3]]
    large = (sizes[tree[:, :2].astype(int)] >= least).sum(axis=1)
    change = (tree[:, 3] >= least) - large
    heights, counts = tree[change != 0, 2], (len(tree) + 1) * (least <= 1) + np.cumsum(change[change != 0])
    spans = np.diff(heights) * (counts[:-1] > 1)
    return float(heights[spans.argmax()] + spans.max() / 2) if spans.any() else float(tree[-1, 2])
