"""Locally linear embedding (Roweis and Saul, 2000), by scikit-learn. Time grows with the cube of the rows."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.manifold import locally_linear_embedding


def lle(x: ArrayLike, dimensions: int = 2, neighbours: int = 12, ridge: float = 1e-3) -> NDArray[np.float64]:
    """Coordinates that keep each row the same blend of its neighbours. Noisy rows need a larger `ridge`.

    The solver is the dense one: the sparse one fails when groups of rows share no neighbours.

    >>> turn = np.linspace(0, 5, 60)
    >>> along = lle(np.c_[np.cos(turn), np.sin(turn)], dimensions=1, neighbours=4)[:, 0]
    >>> round(abs(float(np.corrcoef(along, turn)[0, 1])), 2)
    1.0
    """
    rows = np.asarray(x, np.float64)
    return locally_linear_embedding(
        rows, n_neighbors=min(neighbours, len(rows) - 1), n_components=dimensions, reg=ridge, eigen_solver="dense"
    )[0]
