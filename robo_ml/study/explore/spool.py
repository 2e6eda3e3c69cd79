"""Terrain windows kept on disk, so that memory does not grow with their features."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.terrain.windows import Window

BLOCK = 128  # windows: about a minute
ABOUT = np.dtype([("run", int), *((name, float) for name in ("stamp", "speed", "turn", "roughness")), ("steady", bool)])
"""A run is a stretch of one bag in which time does not jump back."""


class Block(NamedTuple):
    """Windows that follow each other and have the same features."""

    about: NDArray[np.void]
    names: tuple[str, ...]
    offset: int


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.blocks: list[Block] = []
        self._names: tuple[str, ...] = ()
        self._about: list[tuple[object, ...]] = []
        self._values: list[NDArray[np.float64]] = []

    def add(self, run: int, window: Window) -> None:
        if len(self._values) == BLOCK or window.names != self._names:
            self.flush()
            self._names = window.names
        self._about.append((run, window.stamp, window.speed, window.turn, window.roughness, window.steady))
        self._values.append(window.values)

    def flush(self) -> None:
        if self._values:
            self.blocks.append(Block(np.array(self._about, ABOUT), self._names, self._file.tell()))
            values = np.array(self._values)
            np.save(self._file, np.where(abs(values) < 1e30, values, np.nan).astype(np.float32))
            self._about, self._values = [], []

    def read(self, blocks: Iterable[Block], names: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """Each block's values of the features `names`, with NaN for those that it lacks."""
        for block in blocks:
            self._file.seek(block.offset)
            values, places = np.load(self._file), {name: place for place, name in enumerate(block.names)}
            padded = np.c_[values, np.full(len(values), np.nan, np.float32)]
            yield padded[:, [places.get(name, -1) for name in names]]
