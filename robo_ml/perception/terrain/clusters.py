"""One fit to the memory: the space, the K-means centres and the SOM in it, and the cluster of each."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.kmeans import OnlineKMeans
from robo_ml.algorithms.learner import State, stored_array
from robo_ml.algorithms.som import SelfOrganizingMap
from robo_ml.perception.terrain import features_loops, grouping
from robo_ml.perception.terrain.grouping import Labels
from robo_ml.perception.terrain.memory import NEIGHBOURS, Memory
from robo_ml.perception.terrain.settings import MOST_CLUSTERS
from robo_ml.perception.terrain.space import DIMENSIONS, Rows, Space, fit_space, overfit

LEAST_CENTRES = 16
LEAST_SHARE = 0.03  # of the weight in a fit, for a cluster however new or rare
REHEARSED = 200  # remembered windows that the SOM sees again at each refit
TRUST = 0.25  # of a window's squared distance, in the log likelihood: windows overlap, so each says little that is new
FAMILIAR = 0.95  # share of remembered windows with a novelty under 1


class Felt(NamedTuple):
    place: Rows
    likelihood: Rows
    """Of each id."""
    unit: int
    novelty: float


@dataclass
class Clusters:
    space: Space
    means: OnlineKMeans
    centre_ids: Labels
    som: SelfOrganizingMap
    unit_ids: Labels
    spread: float
    """Variance about a centre, along one direction."""
    usual_error: float
    """The SOM's squared quantization error at a novelty of 1."""

    def feel(self, cues: Rows, by_som: bool) -> Felt:
        """`cues` are those in use, with none missing."""
        (place,), (rest,) = self.space.project(cues[None])
        points, ids = (self.som.weights, self.unit_ids) if by_som else (self.means.centres, self.centre_ids)
        likelihood = np.zeros(MOST_CLUSTERS)
        features_loops.likelihoods(place, points, ids, TRUST / self.spread, likelihood)
        unit, error = self.som.quantize(place)
        return Felt(place, likelihood, unit, sqrt((error + rest) / self.usual_error))

    def complete(self, cues: Rows, memory: Memory) -> Rows:
        """The cues in use, with missing ones taken from the remembered windows that are most alike in the rest."""
        missing = np.isnan(cues)
        past = memory.pairs[:, 1, self.space.columns]
        gaps = np.nan_to_num((past[:, ~missing] - cues[~missing]) ** 2)
        distance = gaps @ (1 / (gaps.mean(axis=0) + 1e-9)) + 1e9 * np.isnan(past).sum(axis=1)
        guess = past[np.argsort(distance)[:NEIGHBOURS]].mean(axis=0)
        return np.where(missing, np.where(np.isnan(guess), self.space.mean[: len(cues)], guess), cues)

    def state(self) -> State:
        learners = {"space": self.space.state(), "means": self.means.state(), "som": self.som.state()}
        scales = np.array([self.spread, self.usual_error])
        return learners | {"centre_ids": self.centre_ids.copy(), "unit_ids": self.unit_ids.copy(), "scales": scales}

    @staticmethod
    def from_state(state: State, names: Sequence[str]) -> Clusters:
        centres = stored_array(state["means"], "centres", (None, DIMENSIONS))
        means, som = grouping.holding(centres, state["means"]["counts"]), SelfOrganizingMap(DIMENSIONS)
        som.restore(state["som"])
        centre_ids = stored_array(state, "centre_ids", (len(centres),), np.intp)
        unit_ids = stored_array(state, "unit_ids", (len(som.weights),), np.intp)
        scales, ids = stored_array(state, "scales", (2,)), np.append(centre_ids, unit_ids)
        if ids.min() < 0 or ids.max() >= MOST_CLUSTERS or scales.min() <= 0:
            raise ValueError("saved ids or scales are out of range")
        return Clusters(Space.from_state(state["space"], names), means, centre_ids, som, unit_ids, *scales.tolist())


class Refit(NamedTuple):
    clusters: Clusters
    centres: Labels
    """Of each remembered pair."""


def refit(
    memory: Memory,
    columns: NDArray[np.intp],
    old: Clusters | None,
    count: tuple[int, int],
    names: dict[int, str],
    spare: Sequence[int],
) -> Generator[None, None, Refit]:
    """Fit between `count[0]` and `count[1]` clusters, in short steps. Nothing that is passed in is changed."""
    rng = np.random.default_rng(memory.added)
    weights: Rows = np.maximum(LEAST_SHARE * memory.count / np.bincount(memory.ids)[memory.ids], 1.0)
    weights /= weights.sum()
    pairs = memory.filled(columns)
    yield
    space = yield from fit_space(pairs, weights, [memory.names[column] for column in columns], columns)
    places, rests = np.empty((len(pairs), 2, DIMENSIONS)), np.empty((len(pairs), 2))
    for end in range(2):
        yield
        places[:, end], rests[:, end] = space.project(pairs[:, end])
    middles, both = places.mean(axis=1), places.reshape(-1, DIMENSIONS)
    calm = weights / _unrest(places, memory.centres)
    centres = yield from grouping.fit_centres(middles, calm, memory.centres, max(count[1], LEAST_CENTRES), rng)
    yield
    own = grouping.holding(centres, np.ones(len(centres))).assign(middles)[0]
    centres, own = centres[np.unique(own)], np.unique(own, return_inverse=True)[1]
    means = grouping.holding(centres, np.full(len(centres), grouping.RECALL))
    ends, squared = means.assign(both)
    step = float(np.quantile(np.linalg.norm(places[:, 1] - places[:, 0], axis=1), 0.25))
    groups = grouping.group_centres(centres, ends.reshape(-1, 2), step, _names_of(own, memory.named, names), *count)
    ids = grouping.inherit_ids(groups[own], memory.ids, memory.named, spare, count[1])[groups]
    yield
    som = _carried_over(old, memory, middles)
    for row in rng.choice(len(places), REHEARSED, p=weights):
        som.learn(places[row, 1])
    yield
    usual = np.quantile(som.assign(places[:, 1])[1] + rests[:, 1], FAMILIAR)
    usual *= 1 + overfit(len(columns), len(pairs)) / 2  # new windows fit less well than those that were fitted
    unit_ids = ids[means.assign(som.weights)[0]]
    spread = max(squared.mean() / DIMENSIONS, 1e-3)
    return Refit(Clusters(space, means, ids, som, unit_ids, float(spread), max(float(usual), 1.0)), own)


def _unrest(places: Rows, centres: Labels) -> Rows:
    """For each pair, the typical squared step within the pairs of its centre. Calm ground deserves finer clusters."""
    steps = np.log(((places[:, 1] - places[:, 0]) ** 2).sum(axis=1) + 1e-3)
    return np.exp(np.bincount(centres, steps)[centres] / np.bincount(centres)[centres])


def _names_of(centres: Labels, named: Labels, names: dict[int, str]) -> Labels:
    """For each centre, a number for the name that most of its named pairs have, or -1."""
    texts = sorted(set(names.values()))
    votes = np.zeros((centres.max() + 1, len(texts) + 1))
    for cluster, text in names.items():
        np.add.at(votes[:, 1 + texts.index(text)], centres[named == cluster], 1)
    return votes.argmax(axis=1) - 1


def _carried_over(old: Clusters | None, memory: Memory, middles: Rows) -> SelfOrganizingMap:
    """The old map in the new space, by the linear fit that takes the old centres' pairs to their new places."""
    som = SelfOrganizingMap(DIMENSIONS)
    if old is not None:
        before = old.means.centres[np.minimum(memory.centres, len(old.means.centres) - 1)]
        before, units = (np.column_stack([rows, np.ones(len(rows))]) for rows in (before, old.som.weights))
        move = np.linalg.solve(before.T @ before + 0.05 * len(before) * np.eye(DIMENSIONS + 1), before.T @ middles)
        som.restore(old.som.state() | {"weights": units @ move})
    return som
