"""One fit to the memory: the space, the K-means centres and the SOM in it, and the cluster of each."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from math import inf, sqrt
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
TRUST = 0.5  # power of a window's likelihood: windows overlap, so each says less that is new
ROUND_WINDOWS = 30  # imagined windows, spread alike in all directions, that steady the shape of a small centre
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
    shapes: Rows
    """For each centre, the matrix that whitens its windows."""
    som: SelfOrganizingMap
    unit_centres: Labels
    usual_error: float
    """The SOM's squared quantization error at a novelty of 1."""

    @property
    def unit_ids(self) -> Labels:
        return self.centre_ids[self.unit_centres]

    def feel(self, cues: Rows, by_som: bool) -> Felt:
        """`cues` are those in use, with none missing."""
        (place,), (rest,) = self.space.project(cues[None])
        points = self.som.weights if by_som else self.means.centres
        owners = self.unit_centres if by_som else np.arange(len(points))
        likelihood = np.zeros(MOST_CLUSTERS)
        features_loops.likelihoods(place, points, owners, self.shapes, self.centre_ids, likelihood)
        unit, error = self.som.quantize(place)
        return Felt(place, (likelihood / likelihood.max()) ** TRUST, unit, sqrt((error + rest) / self.usual_error))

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
        arrays = {name: getattr(self, name).copy() for name in ("centre_ids", "shapes", "unit_centres")}
        return learners | arrays | {"usual_error": self.usual_error}

    @staticmethod
    def from_state(state: State, names: Sequence[str]) -> Clusters:
        centres = stored_array(state["means"], "centres", (None, DIMENSIONS))
        means, som = grouping.holding(centres, state["means"]["counts"]), SelfOrganizingMap(DIMENSIONS)
        som.restore(state["som"])
        centre_ids = stored_array(state, "centre_ids", (len(centres),), np.intp)
        shapes = stored_array(state, "shapes", (len(centres), DIMENSIONS, DIMENSIONS))
        owners, usual = stored_array(state, "unit_centres", (len(som.weights),), np.intp), float(state["usual_error"])
        if (
            centre_ids.min() < 0
            or centre_ids.max() >= MOST_CLUSTERS
            or owners.min() < 0
            or owners.max() >= len(centres)
        ):
            raise ValueError("saved ids are out of range")
        if not 1 <= usual < inf or shapes.diagonal(axis1=1, axis2=2).min() <= 0:
            raise ValueError("saved scales are out of range")
        return Clusters(Space.from_state(state["space"], names), means, centre_ids, shapes, som, owners, usual)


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
    ends = means.assign(both)[0]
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
    yield
    shapes = _shapes(places - centres[own, None], own)
    return Refit(Clusters(space, means, ids, shapes, som, means.assign(som.weights)[0], max(float(usual), 1.0)), own)


def _shapes(offsets: Rows, centres: Labels) -> Rows:
    """For each centre, the inverse Cholesky factor of the covariance of its pairs' `offsets` from it."""
    usual = max(float((offsets**2).mean()), 1e-3) * np.eye(DIMENSIONS)
    owns = [offsets[centres == centre].reshape(-1, DIMENSIONS) for centre in range(centres.max() + 1)]
    spreads = [(own.T @ own + ROUND_WINDOWS * usual) / (len(own) + ROUND_WINDOWS) for own in owns]
    return np.linalg.inv(np.linalg.cholesky(spreads)).astype(np.float64, order="C")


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
