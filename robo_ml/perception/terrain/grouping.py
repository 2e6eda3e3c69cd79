"""From remembered pairs of places to clusters: where the centres are, how many surfaces they are, and their ids."""

from __future__ import annotations

from collections.abc import Generator, Sequence

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.kmeans import OnlineKMeans
from robo_ml.perception.terrain.space import Rows

Labels = NDArray[np.intp]

TRIALS = 4  # centres that a refit adds, before it merges the cheapest away
ROUNDS = 4  # of Lloyd's algorithm, before and after that
FLICKER = 0.4  # pairs that straddle two clusters, for each pair within them, at which they are one surface
CLEAR_GAP = 8.0  # quiet steps between two clusters, beyond which crossing is driving over and not flicker
SEAM = 1.5  # the same ratio as FLICKER, at which a cluster holds only windows on their way to another
FEW_PAIRS = 150  # with this many, half that is enough: a space fitted to few pairs finds patterns in their noise
LEAST_GAP = 0.8  # between the centres of two surfaces
RECALL = 200.0  # windows that a centre is the mean of


def holding(centres: Rows, counts: Rows) -> OnlineKMeans:
    means = OnlineKMeans(centres.shape[1], len(centres), memory=RECALL)
    means.restore({"centres": centres, "counts": counts})
    return means


def means_of(rows: Rows, weights: Rows, labels: Labels) -> tuple[Rows, Rows]:
    """The mean and the weight of each label that occurs."""
    mass = np.bincount(labels, weights).astype(np.float64)
    sums = np.column_stack([np.bincount(labels, weights * column) for column in rows.T])
    return sums[mass > 0] / mass[mass > 0, None], mass[mass > 0]


def merge_costs(centres: Rows, mass: Rows) -> Rows:
    """Ward's: what joining each two centres adds to the squared error."""
    costs = ((centres[:, None] - centres) ** 2).sum(axis=2) * mass * mass[:, None] / (mass + mass[:, None])
    np.fill_diagonal(costs, np.inf)
    return costs


def fit_centres(
    rows: Rows, weights: Rows, start: Labels, most: int, rng: np.random.Generator
) -> Generator[None, None, Rows]:
    """At most `most` centres, moved on from the groups `start`. Centres go from where they are cheap to where
    they are needed, so the surface that came first does not keep them all."""
    centres, mass = means_of(rows, weights, start)
    error = holding(centres, mass).assign(rows)[1]
    for _ in range(min(max(most - len(centres), 0) + TRIALS, len(rows) // 4)):
        odds = np.cumsum(weights * error)
        centres = np.vstack([centres, rows[np.searchsorted(odds, rng.random() * odds[-1])]])
        error = np.minimum(error, ((rows - centres[-1]) ** 2).sum(axis=1))
    for step in range(2 * ROUNDS):
        yield
        centres, mass = means_of(rows, weights, holding(centres, np.ones(len(centres))).assign(rows)[0])
        while step == ROUNDS and len(centres) > most:
            kept, gone = divmod(int(merge_costs(centres, mass).argmin()), len(centres))
            centres[kept] += (centres[gone] - centres[kept]) * mass[gone] / (mass[kept] + mass[gone])
            mass[kept] += mass[gone]
            centres, mass = np.delete(centres, gone, 0), np.delete(mass, gone)
    return centres


def group_centres(centres: Rows, ends: Labels, step: float, names: Labels, least: int, most: int) -> Labels:
    """The surface of each centre. `ends` holds the two centres of each pair; `names` a number a centre, or -1.

    `step` is the length of a quiet pair. Centres with different names are never one surface.
    """
    count = len(centres)
    links: Rows = np.bincount(ends[:, 0] * count + ends[:, 1], minlength=count**2).reshape(count, -1).astype(float)
    links += links.T
    centres, names, groups = centres.copy(), names.copy(), np.arange(count)
    for left in range(count, least, -1):
        mass, alive = links.sum(axis=1) + 1e-9, groups == np.arange(count)
        free = alive & alive[:, None] & ((names == names[:, None]) | (names < 0) | (names[:, None] < 0))
        costs = np.where(free, merge_costs(centres, mass), np.inf)
        flickering = np.where(_one_surface(centres, links, step), costs, np.inf)
        if flickering.min() < np.inf:
            costs = flickering
        elif left <= most or costs.min() == np.inf:
            break
        kept, gone = divmod(int(costs.argmin()), count)
        centres[kept] += (centres[gone] - centres[kept]) * mass[gone] / (mass[kept] + mass[gone])
        links[kept] += links[gone]
        links[:, kept] += links[:, gone]
        links[gone], links[:, gone] = 0, 0
        groups[groups == gone], names[kept] = kept, max(names[kept], names[gone])
    return np.unique(groups, return_inverse=True)[1]


def _one_surface(centres: Rows, links: Rows, step: float) -> NDArray[np.bool_]:
    """Which groups are too close to tell apart, flicker into each other, or are only the seam between others."""
    gaps, pairs = np.linalg.norm(centres[:, None] - centres, axis=2), links.sum() / 2
    crossing = links / (np.sqrt(links.diagonal() * links.diagonal()[:, None]) + 1e-9)
    flickers = (crossing >= FLICKER * pairs / (pairs + FEW_PAIRS)) & (gaps < CLEAR_GAP * step)
    return (gaps < LEAST_GAP) | flickers | (crossing >= SEAM) | ~links.any(axis=1)


def inherit_ids(groups: Labels, before: Labels, named: Labels, spare: Sequence[int], most: int) -> Labels:
    """The id of each group, given each pair's group, its id `before`, and the id under which it was `named`.

    An id goes to the group that has most of its pairs. Of ids that merge, a named one lives on, or else the one
    that is much the larger, or else the lower, which is mostly the older. Other groups take ids from `spare`.
    """
    overlap = np.zeros((groups.max() + 1, max(before.max(), named.max()) + 1))
    np.add.at(overlap, (groups, before), 1 / (1 + before / 2))
    overlap[:, most:] = 0
    for cluster in np.unique(named[named >= 0]):  # a name never goes to a group that has only strays of its surface
        homes = np.bincount(groups[named == cluster])
        overlap[:, cluster] = 0
        overlap[homes.argmax(), cluster] = len(groups) + homes.max()
    ids = np.full(len(overlap), -1)
    while overlap.max() > 0:
        group, cluster = divmod(int(overlap.argmax()), overlap.shape[1])
        ids[group], overlap[group], overlap[:, cluster] = cluster, 0, 0
    ids[ids < 0] = [cluster for cluster in spare if cluster not in ids][: (ids < 0).sum()]
    return ids
