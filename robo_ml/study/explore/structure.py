"""How many surfaces there are, by each clustering method, and which one each window is on."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.offline.agnes import LINKAGES, agnes, cut, widest_cut
from robo_ml.algorithms.offline.diana import diana
from robo_ml.algorithms.offline.elbow import Elbow, elbow
from robo_ml.algorithms.offline.mixture import mixture
from robo_ml.errors import InputError
from robo_ml.study.explore.space import Rows, Space

TREES = {name: f"AGNES {name}" for name in LINKAGES} | {"diana": "DIANA"}
MOST_COUNTED = 16  # surfaces
FIT_WINDOWS, TREE_WINDOWS = 3000, 1000
WINDOWS_A_SURFACE = 10  # at least
SMALLEST_GROUP = 0.03  # of a tree's windows: a smaller branch is outliers
SIMPLER = 0.95  # of the best silhouette: fewer surfaces that score this much are preferred
APART = 0.5  # the silhouette of clusters that stand apart


class Cut(NamedTuple):
    tree: str
    height: float


@dataclass
class Structure:
    space: Space
    sample: NDArray[np.intp]
    """The windows that the trees, LLE and the pictures use."""
    elbow: Elbow
    bics: list[float]
    trees: dict[str, Rows]
    heights: dict[str, float]
    """Where each tree is cut."""
    opinions: dict[str, int]
    """The number that each method finds."""
    suggested: int
    count: int
    """The number of surfaces in use: the suggested one, unless the user chose."""
    shares: NDArray[np.float32]
    """The mixture's soft assignment of each placed window. Surfaces are in order from smooth to rough."""

    @property
    def surfaces(self) -> NDArray[np.intp]:
        """The surface of each placed window."""
        return self.shares.argmax(axis=1)

    @property
    def silhouette(self) -> float:
        return float(self.elbow.silhouettes[self.suggested - 1])

    def groups(self, tree: str) -> int:
        return count_groups(self.trees[tree], self.heights[tree])


def surface_name(surface: int) -> str:
    return f"surface_{surface + 1}"


def count_groups(tree: Rows, height: float) -> int:
    return int(cut(tree, height, _least(tree)).max()) + 1


def find_structure(space: Space, count: int | None = None, chosen: Cut | None = None) -> Structure:
    placed = space.placed
    sample, fitted = _sample(placed, TREE_WINDOWS), space.points[_sample(placed, FIT_WINDOWS)]
    trees = {name: agnes(space.points[sample], name) for name in LINKAGES} | {"diana": diana(space.points[sample])}
    heights = {name: widest_cut(tree, _least(tree)) for name, tree in trees.items()}
    own_cuts = {title: count_groups(trees[name], heights[name]) for name, title in TREES.items()}
    if chosen:
        heights[chosen.tree], count = chosen.height, count_groups(trees[chosen.tree], chosen.height)
        if not count:
            raise InputError(f"a cut at {chosen.height:g} leaves only outliers: cut higher on the dendrogram")
    curve = elbow(fitted, min(max(MOST_COUNTED, count or 0), len(fitted) // WINDOWS_A_SURFACE))
    if count and count > len(curve.models):
        raise InputError(f"the bags have enough motion for at most {len(curve.models)} clusters, not {count}")
    mixtures = [mixture(fitted, model.n_clusters, model.cluster_centers_) for model in curve.models]
    bics = [_bic(model.score(fitted), model.n_components, fitted) for model in mixtures]
    opinions = {"Silhouette": curve.clearest, "Elbow": curve.bend, "Mixture": int(np.argmin(bics)) + 1, **own_cuts}
    suggested = _suggest(curve.silhouettes, opinions) if space.lasting else 1
    count = count or suggested
    shares = mixtures[count - 1].predict_proba(space.points[placed]).astype(np.float32)
    felt, surfaces = np.nan_to_num(space.about["roughness"][placed]), shares.argmax(axis=1)
    roughness = np.array([np.median(felt[surfaces == n]) if n in surfaces else np.inf for n in range(count)])
    shares = shares[:, roughness.argsort()]
    return Structure(space, sample, curve, bics, trees, heights, opinions, suggested, count, shares)


def _suggest(silhouettes: Rows, opinions: dict[str, int]) -> int:
    """The silhouette decides where clusters stand apart, and the middle opinion where they do not."""
    if opinions["Mixture"] == 1:
        return 1
    if silhouettes.max() >= APART:
        return int((silhouettes >= SIMPLER * silhouettes.max()).argmax()) + 1
    return min(median_low(opinions.values()), len(silhouettes))


def _sample(rows: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    """Drawn at random, since even steps could fall in with a route's laps."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def _least(tree: Rows) -> int:
    return max(WINDOWS_A_SURFACE // 2, round(SMALLEST_GROUP * (len(tree) + 1)))


def _bic(likelihood: float, count: int, rows: Rows) -> float:
    """Overlapping windows are not independent, so every five count as one."""
    worth, width = len(rows) / 5, rows.shape[1]
    parameters = count * (1 + width + width * (width + 1) / 2) - 1
    return float(parameters * np.log(worth) - 2 * worth * likelihood)
