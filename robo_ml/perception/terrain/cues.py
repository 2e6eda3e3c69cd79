"""Picks from a window's features the cues that clustering uses: those that tell of the ground and not of the robot."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import isnan

import numpy as np
from numpy.typing import NDArray

SIZE_FLOOR = 0.05  # under a speed or an effort, so that rest has a logarithm


def cue_of(name: str) -> str | None:
    """The cue that a feature counts towards, if any. Features of one cue are averaged."""
    stream, _, kind = name.split(".")
    if stream == "odom":
        return name if kind == "size" else None
    if stream == "tactile":
        return name if kind == "mean" else f"{stream}.all.{kind}" if kind.startswith("band") else None
    if stream == "imu":  # its means are tilt and bias, which change from day to day
        return None if kind in ("mean", "size", "logvar") else name
    if stream == "joint_states":  # which wheel works harder depends on the turn
        return None if kind in ("mean", "peak") else f"{stream}.all.{kind}"
    return None if kind == "mean" else name


class Cues:
    """Turns the features `names` into the cues `self.names`, which start with those `known` already."""

    def __init__(self, names: Sequence[str], known: Sequence[str]) -> None:
        members = defaultdict(list)
        for place, name in enumerate(names):
            if cue := cue_of(name):
                members[cue].append(place)
        self.names = list(dict.fromkeys([*known, *members]))
        self._from = np.array([place for places in members.values() for place in places], np.intp)
        self._to = np.repeat([self.names.index(cue) for cue in members], [len(m) for m in members.values()])
        self._sizes = np.flatnonzero([name.endswith(".size") for name in self.names])
        self._counts = self._count(self._to)

    def __call__(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """NaN for a cue with no live feature."""
        values, to, counts = features[self._from], self._to, self._counts
        if isnan(values @ values):
            live = ~np.isnan(values)
            values, to = values[live], to[live]
            counts = self._count(to)
        cues = np.bincount(to, values, len(counts)) / counts
        if len(self._sizes):
            cues[self._sizes] = np.log(cues[self._sizes] + SIZE_FLOOR)
        return cues

    def _count(self, to: NDArray[np.intp]) -> NDArray[np.float64]:
        counts = np.bincount(to, minlength=len(self.names))
        return np.where(counts, counts, np.nan)
