"""Principal component analysis, by scikit-learn."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from sklearn.decomposition import PCA


def pca(x: ArrayLike, dimensions: int = 2) -> PCA:
    """The directions of most variance: as many as asked for, or as `x` has.

    >>> pca([[0, 0], [1, 1], [2, 2]]).explained_variance_ratio_.round(6).tolist()
    [1.0, 0.0]
    """
    rows = np.asarray(x, np.float64)
    return PCA(min(dimensions, *rows.shape), random_state=0).fit(rows)
