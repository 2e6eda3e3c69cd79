"""K-means for each number of clusters, by scikit-learn, and two ways to choose among them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

SILHOUETTE_ROWS = 1500  # its cost grows with their square


@dataclass
class Elbow:
    """Item i of each field is for i + 1 clusters."""

    models: list[KMeans]
    inertias: NDArray[np.float64]
    silhouettes: NDArray[np.float64]
    """From -1 to 1; above 0.5, clusters are well apart. It is 0 for one cluster."""

    @property
    def bend(self) -> int:
        """The number at which the logarithm of the inertia lies furthest under the line between its ends."""
        curve = np.log(self.inertias + 1e-9 * self.inertias[0] + 1e-300)
        return int((np.linspace(curve[0], curve[-1], len(curve)) - curve).argmax()) + 1

    @property
    def clearest(self) -> int:
        """The number with the highest silhouette."""
        return int(self.silhouettes.argmax()) + 1


def elbow(x: ArrayLike, most: int = 12, seed: int = 0) -> Elbow:
    """Fit 1 to `most` clusters, or as many as there are different rows.

    >>> x = np.random.default_rng(0).normal(size=(90, 2)) + 20 * np.eye(3, 2).repeat(30, axis=0)
    >>> found = elbow(x)
    >>> found.bend, found.clearest
    (3, 3)
    """
    rows = np.asarray(x, np.float64)
    most = min(most, len(np.unique(rows, axis=0)))
    models = [KMeans(count, n_init=3, random_state=seed).fit(rows) for count in range(1, most + 1)]
    some = np.random.default_rng(seed).permutation(len(rows))[:SILHOUETTE_ROWS]
    distances = pairwise_distances(rows[some])
    silhouettes = [
        silhouette_score(distances, groups, metric="precomputed") if 1 < len(set(groups)) < len(some) else 0.0
        for groups in (model.labels_[some] for model in models)
    ]
    return Elbow(models, np.array([model.inertia_ for model in models]), np.array(silhouettes))
