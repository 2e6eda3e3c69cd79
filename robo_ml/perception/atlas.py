"""Keeps what was learned about places, such as doors and rough ground, with the map that it belongs to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array

CELL = 0.25  # metres
SAME_WALLS = 0.85  # share of the smaller map's walls that the larger must have
MAX_MAPS = 64
UNKNOWN_MAP = "no map was seen, so places are not saved: publish the map or set map_name"
_ROW = 1 << 32


def wall_cells(points: NDArray[np.float64]) -> NDArray[np.int64]:
    """The coarse cells that hold `points`, which are rows of x and y."""
    cells = np.floor(points / CELL).astype(np.int64)
    return np.unique(cells[:, 0] * _ROW + cells[:, 1])


def same_map(first: NDArray[np.int64], second: NDArray[np.int64]) -> bool:
    """Whether two sets of wall cells are one map, allowing for edits and for growth under SLAM."""
    small, large = sorted((first, second), key=len)
    if not len(small):
        return False
    near = small[:: len(small) // 2000 + 1, None] + np.array([0, 1, -1, _ROW, -_ROW])
    found = large[np.searchsorted(large, near).clip(max=len(large) - 1)] == near
    return bool(found.any(axis=1).mean() >= SAME_WALLS)


@dataclass
class Page:
    name: str
    cells: NDArray[np.int64]
    places: State | None = None


class Atlas:
    """The places of each map. A map is known by `name` if one is given, and otherwise by its walls.

    `take` returns a copy of the pipeline's places in the map frame. `put` replaces them with saved ones, or with
    none. Until the map is known, saved places are not applied and new ones are not saved.
    """

    def __init__(self, name: str, take: Callable[[], State], put: Callable[[State | None], None]) -> None:
        self._name, self._take, self._put = name, take, put
        self._shelved: list[Page] = []
        self._open = Page(name, np.empty(0, np.int64)) if name else None

    @property
    def known(self) -> bool:
        return self._open is not None

    def see(self, cells: NDArray[np.int64]) -> None:
        """The robot is in the map with these walls."""
        if self._name or not len(cells):
            return
        if self._open is not None and same_map(self._open.cells, cells):
            self._open.cells = cells
            return
        places = self._unshelve(lambda page: not page.name and same_map(page.cells, cells))
        if self._open is not None:
            self._open.places = self._take()
            self._shelved = [*self._shelved, self._open][1 - MAX_MAPS :]
        if self._open is not None or places is not None:
            self._put(places)
        self._open = Page("", cells)

    def state(self) -> State:
        current = [Page(self._open.name, self._open.cells, self._take())] if self._open else []
        return {"pages": [dict(vars(page)) for page in [*self._shelved, *current][-MAX_MAPS:]]}

    def restore(self, state: State) -> None:
        self._shelved = [
            Page(p["name"], stored_array(p, "cells", (None,), np.int64), p["places"]) for p in state["pages"]
        ]
        if self._name and (places := self._unshelve(lambda page: page.name == self._name)) is not None:
            self._put(places)

    def _unshelve(self, wanted: Callable[[Page], bool]) -> State | None:
        for place in reversed(range(len(self._shelved))):
            if wanted(self._shelved[place]):
                return self._shelved.pop(place).places
        return None
