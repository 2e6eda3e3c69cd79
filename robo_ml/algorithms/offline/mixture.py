"""A Gaussian mixture fitted by expectation maximization, by scikit-learn."""

from __future__ import annotations

from warnings import catch_warnings, simplefilter

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

FLOOR = 1e-3  # of the mean variance, so that no component collapses onto a few rows


def mixture(x: ArrayLike, count: int, means: ArrayLike | None = None, seed: int = 0) -> GaussianMixture:
    """`predict_proba` gives the soft assignments, and `bic` compares counts. Components keep the order of `means`.

    >>> x = np.r_[np.linspace(-3, -1, 50), np.linspace(1, 3, 50)][:, None]
    >>> mixture(x, 2, means=[[-1.0], [1.0]]).predict_proba([[-2.0], [0.0]]).round(2).tolist()
    [[1.0, 0.0], [0.5, 0.5]]
    """
    rows = np.asarray(x, np.float64)
    floor = FLOOR * (rows.var(axis=0).mean() or 1.0)
    start = {} if means is None else _start(rows, np.asarray(means, np.float64), floor)
    with catch_warnings():
        simplefilter("ignore", ConvergenceWarning)  # the result's `converged_` tells
        return GaussianMixture(count, tol=1e-4, reg_covar=floor, random_state=seed, **start).fit(rows)


def _start(rows: np.ndarray, means: np.ndarray, floor: float) -> dict[str, np.ndarray]:
    """Round components of equal weight. Given only means, scikit-learn pairs them with other groups' shapes."""
    count, width = means.shape
    spread = np.min([((rows - mean) ** 2).mean(axis=1) for mean in means], axis=0).mean() + floor
    precisions = np.tile(np.eye(width) / spread, (count, 1, 1))
    return {"means_init": means, "weights_init": np.full(count, 1 / count), "precisions_init": precisions}
