"""A bounded memory of past windows, in which no surface crowds out another."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array

CAPACITY = 1536  # pairs
NEIGHBOURS = 5  # remembered windows from which a missing cue is guessed
UNKNOWN = np.float32(3e38)  # stands for NaN in saved state, which is all finite


class Memory:
    """Pairs of windows a few seconds apart, which mostly lie on one surface. Cues that were missing are NaN."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.count = self.added = 0
        self._pairs = np.zeros((CAPACITY, 2, 0), np.float32)
        self._tags = np.zeros((CAPACITY, 3), np.intp)

    @property
    def pairs(self) -> NDArray[np.float32]:
        return self._pairs[: self.count]

    @property
    def ids(self) -> NDArray[np.intp]:
        """The cluster of each pair."""
        return self._tags[: self.count, 0]

    @property
    def centres(self) -> NDArray[np.intp]:
        """The K-means centre of each pair, from which a refit starts."""
        return self._tags[: self.count, 1]

    @property
    def named(self) -> NDArray[np.intp]:
        """The id under which each pair was given a name, or -1."""
        return self._tags[: self.count, 2]

    def widen(self, names: Sequence[str]) -> None:
        """`names` start with those held already."""
        if extra := len(names) - len(self.names):
            self._pairs = np.pad(self._pairs, ((0, 0), (0, 0), (0, extra)), constant_values=np.nan)
            self.names = list(names)

    def add(self, earlier: NDArray[np.float64], later: NDArray[np.float64], cluster: int, centre: int) -> None:
        """When full, a pair of the largest cluster makes room: one that was not named, while it has enough."""
        place = self.count
        if place == CAPACITY:
            crowd = np.flatnonzero(self.ids == np.bincount(self.ids).argmax())
            unnamed = crowd[self.named[crowd] < 0]
            crowd = unnamed if 2 * len(unnamed) > len(crowd) else crowd
            place = crowd[self.added * 7919 % len(crowd)]
        self._pairs[place], self._tags[place] = (earlier, later), (cluster, centre, -1)
        self.count, self.added = min(self.count + 1, CAPACITY), self.added + 1

    def filled(self, columns: NDArray[np.intp]) -> NDArray[np.float64]:
        """The pairs' `columns`. A missing cue is copied from another pair of the same cluster, noise and all."""
        pairs = self.pairs.take(columns, axis=2).astype(np.float64)
        missing = np.isnan(pairs[:, 0] + pairs[:, 1])
        for cluster in np.unique(self.ids[missing.any(axis=1)]):
            own = np.flatnonzero(self.ids == cluster)
            for column in np.flatnonzero(missing[own].any(axis=0)):
                lacking = missing[own, column]
                pairs[own[lacking], :, column] = pairs[np.resize(own[~lacking], lacking.sum()), :, column]
        return pairs

    def known_everywhere(self) -> NDArray[np.bool_]:
        """The cues that have been felt on every cluster, in half of its pairs or in plenty."""
        known = ~np.isnan(self.pairs[:, 0] + self.pairs[:, 1])
        if known.all():
            return known[0]
        owns = [known[self.ids == cluster] for cluster in np.unique(self.ids)]
        return np.all([own.sum(axis=0) >= min(len(own) / 2, 8) for own in owns], axis=0)

    def state(self) -> State:
        pairs = np.where(np.isnan(self.pairs), UNKNOWN, self.pairs)
        return {"names": list(self.names), "added": self.added, "tags": self._tags[: self.count].copy(), "pairs": pairs}

    def restore(self, state: State) -> None:
        names = [str(name) for name in state["names"]]
        pairs = stored_array(state, "pairs", (None, 2, len(names)), np.float32)
        tags = stored_array(state, "tags", (len(pairs), 3), np.intp)
        if len(pairs) > CAPACITY or (tags < [0, 0, -1]).any() or (tags > CAPACITY).any():
            raise ValueError("saved 'tags' are too many or out of range")
        self.widen(names)
        self.count, self.added = len(pairs), int(state["added"])
        self._pairs[: self.count], self._tags[: self.count] = np.where(pairs == UNKNOWN, np.nan, pairs), tags
