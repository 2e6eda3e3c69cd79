"""Pictures of the terrain windows' structure. Colours are the mixture's surfaces."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from scipy.cluster.hierarchy import dendrogram, leaves_list

from robo_ml.algorithms.offline.lle import lle
from robo_ml.algorithms.offline.pca import pca
from robo_ml.algorithms.som import SelfOrganizingMap
from robo_ml.replay.drawing import figure
from robo_ml.study.explore.event_pictures import colours
from robo_ml.study.explore.space import Rows
from robo_ml.study.explore.structure import TREES, Structure

LLE_NEIGHBOURS, LLE_RIDGE = 40, 0.1
SOM_SIDE, SOM_STEPS = 12, 6000
MERGES = 150  # the highest of a tree, which are all that can be made out
SHOWN_WINDOWS = 600


def counting(found: Structure) -> Figure:
    drawn, axes = figure(2.7, columns=3)
    curves = {
        "K-means: spread left (elbow)": (found.elbow.inertias / found.elbow.inertias[0], found.elbow.bend),
        "K-means: silhouette (higher is better)": (found.elbow.silhouettes, found.elbow.clearest),
        "Mixture: BIC (lower is better)": (np.array(found.bics), found.opinions["Mixture"]),
    }
    for axis, (title, (curve, pick)) in zip(axes, curves.items(), strict=True):
        axis.plot(range(1, len(curve) + 1), curve, ".-", color="#1668b3")
        axis.plot(pick, curve[pick - 1], "o", color="#c81e1e", fillstyle="none", markersize=11)
        axis.set(title=title, xlabel="clusters")
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    return drawn


def maps(found: Structure) -> Figure:
    points, tints = found.space.points[found.sample], _tints(found)
    points = np.c_[points, np.zeros((len(points), max(0, 2 - points.shape[1])))]
    drawn, (linear, curved, grid) = figure(3.4, columns=3)
    axes = pca(points)
    linear.scatter(*axes.transform(points).T, c=tints, s=7, linewidths=0)
    linear.set(title=f"PCA: {axes.explained_variance_ratio_.sum():.0%} of the variance", xticks=[], yticks=[])
    ranks = lle(points, 2, LLE_NEIGHBOURS, LLE_RIDGE).argsort(axis=0).argsort(axis=0)  # or each surface is one dot
    curved.scatter(*ranks.T, c=tints, s=7, linewidths=0)
    curved.set(title="LLE, each axis by rank", xticks=[], yticks=[])
    _draw_som(grid, (points - points.mean(axis=0)) / (points.std() or 1.0), tints)
    return drawn


def soft_assignments(found: Structure) -> Figure:
    drawn, axis = figure(1.7)
    shares = found.shares[:SHOWN_WINDOWS]
    axis.stackplot(np.arange(len(shares)) / 2, shares.T, colors=colours("surface", found.count), linewidth=0)
    axis.set(xlim=(0, (len(shares) - 1) / 2), ylim=(0, 1), xlabel="seconds of motion", ylabel="probability")
    return drawn


def dendrograms(found: Structure) -> Figure:
    drawn, axes = figure(5.2, rows=2, columns=2)
    for axis, (name, title) in zip(axes.ravel(), TREES.items(), strict=True):
        tree = found.trees[name]
        top, order = float(tree[-1, 2]), leaves_list(tree)
        axis.add_collection(LineCollection(_branches(tree), colors="#44505e", linewidths=0.7))
        axis.imshow(_tints(found)[order][None], aspect="auto", extent=(0, len(order), -0.09 * top, -0.01 * top))
        axis.axhline(found.heights[name], color="#c81e1e", linestyle="--", linewidth=1)
        axis.set(ylim=(-0.09 * top, 1.05 * top), xticks=[], ylabel="height")
        axis.set_title(f"{title}: {found.groups(name)} with --cut {name}:{found.heights[name]:.4g}")
    return drawn


def _tints(found: Structure) -> NDArray[np.float64]:
    surfaces = found.surfaces[np.searchsorted(found.space.placed, found.sample)]
    return colours("surface", found.count)[surfaces]


def _branches(tree: Rows) -> list[Any]:
    """The lines of the highest merges, with each folded branch as wide as its windows."""
    sizes = np.r_[np.ones(len(tree) + 1), tree[:, 3]]
    shape = dendrogram(tree, MERGES, "lastp", no_plot=True)
    widths = sizes[shape["leaves"]]
    across = np.interp(shape["icoord"], 5 + 10 * np.arange(len(widths)), np.cumsum(widths) - widths / 2)
    return list(np.stack([across, shape["dcoord"]], axis=-1))


def _draw_som(axis: Any, points: Rows, tints: NDArray[np.float64]) -> None:
    som, rng = SelfOrganizingMap(points.shape[1], SOM_SIDE, SOM_SIDE), np.random.default_rng(0)
    for row in rng.integers(len(points), size=SOM_STEPS):
        som.learn(points[row])
    axis.imshow(som.u_matrix(), cmap="Greys", aspect="auto")
    places = np.array(np.divmod(som.assign(points)[0], SOM_SIDE)) + rng.uniform(-0.3, 0.3, (2, len(points)))
    axis.scatter(*places[::-1], c=tints, s=5, linewidths=0)
    axis.set(title="SOM: dark ridges part the surfaces", xticks=[], yticks=[])
