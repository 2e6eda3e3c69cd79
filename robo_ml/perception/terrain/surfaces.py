"""Windows in, the surface underfoot out: recognises, remembers, and refits from time to time."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from robo_ml.algorithms.bayes import BayesFilter, sticky
from robo_ml.algorithms.learner import State
from robo_ml.perception.terrain.clusters import Clusters, Felt, Refit, refit
from robo_ml.perception.terrain.cues import Cues
from robo_ml.perception.terrain.features import HOP
from robo_ml.perception.terrain.memory import CAPACITY, Memory
from robo_ml.perception.terrain.settings import MOST_CLUSTERS, TerrainSettings
from robo_ml.perception.terrain.space import Rows
from robo_ml.perception.terrain.windows import Window

LAG = 4  # hops between the windows of a pair
STAY = 0.9  # probability that the surface lasts through a hop
NOVEL = 1.5  # novelty at which a window is of no known surface
NOVEL_RUN = LAG + 4  # novel windows in a row that start a cluster
FIRST_FIT = 8  # pairs
GROWTH = 0.15  # of the memory, in new pairs, between refits
LEAST_KNOWN = 0.75  # share of a stream's cues without which it counts as silent
PATIENCE = 600  # windows of driving without a cue, after which the clusters do without it


class Underfoot(NamedTuple):
    cluster: int = -1
    confidence: float = 0.0
    novelty: float = nan
    unit: int = -1


class Surfaces:
    def __init__(self) -> None:
        self.memory = Memory()
        self.clusters: Clusters | None = None
        self.names: dict[int, str] = {}
        self.count = 0
        """The number of clusters that the user adopted, or 0."""
        self.silent: list[str] = []
        """Streams that the clusters need and the last window lacked."""
        self._retired: list[int] = []
        self._fitted_at = 0
        self._layout: tuple[tuple[str, ...], list[str]] = (), []
        self._absent = np.zeros(0, np.intp)
        self.job: Generator[None, None, Refit] | None = None
        """The refit that is under way."""
        self.rewind()

    def rewind(self) -> None:
        self._belief = BayesFilter(np.ones(MOST_CLUSTERS), sticky(MOST_CLUSTERS, STAY))
        self._recent: deque[Rows] = deque(maxlen=NOVEL_RUN)
        self._stamp, self._hops, self.novel_run = nan, 0, 0

    @property
    def ids(self) -> list[int]:
        return sorted(set(self.clusters.centre_ids.tolist())) if self.clusters else []

    def project(self, window: Window) -> Rows | None:
        """The window's place in the learned space."""
        cues = self._in_use(self._cues(window))
        return self.clusters.space.project(cues[None])[0][0] if self.clusters and cues is not None else None

    def step(self, window: Window, settings: TerrainSettings) -> Underfoot | None:
        """Take a window in which the robot moves. None if it holds nothing that the clusters know."""
        if not settings.freeze:
            self.work()
        cues = self._cues(window)
        if window.stamp != self._stamp + HOP:
            self._recent.clear()
            self._belief.reset()
            self.novel_run = 0
        self._stamp = window.stamp
        felt, in_use = None, self._in_use(cues)
        if self.clusters and in_use is not None:
            felt = self.clusters.feel(in_use, settings.ids_from == "som")
        if settings.freeze or not window.steady:
            self._recent.clear()
        else:
            self._learn(cues, felt, settings.max_clusters)
        if felt is None:
            return None if self.clusters or settings.freeze else Underfoot(0)
        belief = self._belief.learn(felt.likelihood)
        cluster = int(belief.argmax())
        return Underfoot(cluster, float(belief[cluster]) / max(felt.novelty, 1.0) ** 2, felt.novelty, felt.unit)

    def name(self, cluster: int, text: str) -> None:
        """Name a cluster, or take its name away with empty text."""
        self.job = None
        named = self.memory.named
        named[named == cluster] = -1
        named[self.memory.ids == cluster] = cluster if text else -1
        self.names.pop(cluster, None)
        if text:
            self.names[cluster] = text

    def start_refit(self, most: int) -> None:
        self._fitted_at = self.memory.added
        self._absent = np.pad(self._absent, (0, len(self.memory.names) - len(self._absent)))
        columns = np.flatnonzero(self.memory.known_everywhere() & (self._absent < PATIENCE))
        if any(not self.memory.names[column].startswith("odom.") for column in columns):
            count = (self.count, self.count) if self.count else (1, most)
            self.job = refit(self.memory, columns, self.clusters, count, self.names, self._spare_ids(count[1]))

    def work(self) -> None:
        """Do one short step of the refit that is under way."""
        job, self.job = self.job, None
        try:
            if job is not None:
                next(job)
                self.job = job
        except StopIteration as done:
            self._adopt(done.value)

    def state(self) -> State:
        return {
            "memory": self.memory.state(),
            "clusters": self.clusters.state() if self.clusters else None,
            "names": [[cluster, text] for cluster, text in self.names.items()],
            "count": self.count,
            "retired": list(self._retired),
            "fitted_at": self._fitted_at,
        }

    def restore(self, state: State) -> None:
        self.memory.restore(state["memory"])
        self.clusters = state["clusters"] and Clusters.from_state(state["clusters"], self.memory.names)
        self.names = {int(cluster): str(text) for cluster, text in state["names"]}
        self.count, self._fitted_at = int(state["count"]), int(state["fitted_at"])
        self._retired = [int(cluster) for cluster in state["retired"]]
        ids = [*self.names, *self._retired, *self.memory.ids, *self.memory.named.clip(0), max(self.count - 1, 0)]
        if not all(0 <= cluster < MOST_CLUSTERS for cluster in ids) or (self.clusters and not self.memory.count):
            raise ValueError("saved cluster ids are out of range")
        if self.clusters:
            self._absent = np.full(len(self.memory.names), PATIENCE)
            self._absent[self.clusters.space.columns] = 0

    def _cues(self, window: Window) -> Rows:
        if window.names is not self._layout[0] or self.memory.names is not self._layout[1]:
            self._pick, self._layout = Cues(window.names, self.memory.names), (window.names, self.memory.names)
        return self._pick(window.values)

    def _in_use(self, cues: Rows) -> Rows | None:
        """The cues that the clusters use, with missing ones filled in. None if no stream of theirs is left."""
        self.silent = []
        if self.clusters is None:
            return None
        columns = self.clusters.space.columns
        cues = cues[columns]
        if not isnan(cues @ cues):
            return cues
        streams, known = np.array([self.memory.names[column].partition(".")[0] for column in columns]), ~np.isnan(cues)
        self.silent = [str(stream) for stream in np.unique(streams) if known[streams == stream].mean() < LEAST_KNOWN]
        return self.clusters.complete(cues, self.memory) if known[streams != "odom"].any() else None

    def _learn(self, cues: Rows, felt: Felt | None, most: int) -> None:
        if len(cues) != len(self._absent):
            self.job = None
            self.memory.widen(self._pick.names)
            self._absent = np.pad(self._absent, (0, len(cues) - len(self._absent)))
            self._recent.clear()
        self._absent = (self._absent + 1) * np.isnan(cues)
        if self.silent or (self.clusters and felt is None):
            self._recent.clear()
            if (self._absent == PATIENCE).any():
                self.start_refit(most)
            return
        self._recent.append(cues)
        self._hops += 1
        self.novel_run = self.novel_run + 1 if felt and felt.novelty > NOVEL else 0
        if self.job is None and len(self._recent) > LAG:
            self._remember(felt, most)

    def _remember(self, felt: Felt | None, most: int) -> None:
        memory, recent, cluster, centre = self.memory, self._recent, 0, 0
        if self.clusters and felt:
            if self.novel_run >= NOVEL_RUN and len(recent) == NOVEL_RUN:
                self._start_cluster(len(self.clusters.centre_ids), most)
                return
            if self.novel_run:
                return
            centre = self.clusters.means.learn(felt.place)
            cluster = self.clusters.centre_ids[centre]
            self.clusters.som.learn(felt.place)
        if self._hops % (1 + 4 * memory.count // CAPACITY) == 0 or (memory.ids == cluster).sum() < 2 * FIRST_FIT:
            memory.add(recent[-1 - LAG], recent[-1], cluster, centre)
        if memory.added - self._fitted_at >= max(FIRST_FIT, GROWTH * memory.count):
            self.start_refit(most)

    def _start_cluster(self, centre: int, most: int) -> None:
        """The recent windows are of a new surface. The refit weighs them as a cluster, and keeps it if it holds."""
        cluster = next((spare for spare in self._spare_ids(self.count or most) if spare not in self.ids), 0)
        for first in range(NOVEL_RUN - LAG):
            self.memory.add(self._recent[first], self._recent[first + LAG], cluster, centre)
        self.novel_run = 0
        self.start_refit(most)

    def _spare_ids(self, most: int) -> list[int]:
        """Ids for new clusters, best first: never used, longest retired, then any that may come free."""
        taken = [*self.ids, *self._retired, *self.names]
        fresh = [cluster for cluster in range(most) if cluster not in taken]
        unnamed = [cluster for cluster in [*self._retired, *range(MOST_CLUSTERS)] if cluster not in self.names]
        return list(dict.fromkeys([*fresh, *unnamed, *range(MOST_CLUSTERS)]))

    def _adopt(self, fit: Refit) -> None:
        before, self.clusters = self.ids, fit.clusters
        memory, ids = self.memory, self.ids
        shares = {c: (memory.named[memory.ids == c] == c).mean() for c in self.names if c in memory.ids}
        memory.centres[:], memory.ids[:] = fit.centres, fit.clusters.centre_ids[fit.centres]
        self._retired = [cluster for cluster in [*self._retired, *before] if cluster not in ids]
        for cluster in sorted(set(ids) - self.names.keys()):  # a part split off a named cluster keeps the name
            named = memory.named[memory.ids == cluster]
            for parent, share in shares.items():
                if (named == parent).sum() > max(share * len(named) / 2, 1):
                    self.name(cluster, self.names[parent])
