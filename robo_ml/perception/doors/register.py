"""Every door, held so that work depends on how many are near and not on how many there are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import floor, hypot

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.doors.door import Door
from robo_ml.perception.doors.sensor import SIGHT, Span

MAX_DOORS = 20_000
MAX_IN_SIGHT = 16
BLOCK = 8.0  # metres
STRAY = 1.0  # metres that the robot may move before the near doors are sought again
SAVED = (
    "id",
    "x1",
    "y1",
    "x2",
    "y2",
    "p_wall",
    "panel",
    "recess",
    "openings",
    "closed_seconds",
    "closings",
    "open_seconds",
)


class Register:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.doors: list[Door] = []
        self._rows: dict[Door, int] = {}
        self._blocks: defaultdict[tuple[int, int], list[Door]] = defaultdict(list)
        self._table = np.empty((64, len(SAVED) + 7))
        self._stale: dict[Door, None] = {}
        self._near: tuple[float, float, list[Door]] | None = None

    def __contains__(self, door: Door) -> bool:
        return door in self._rows

    def add(self, door: Door) -> None:
        if len(self.doors) == len(self._table):
            self._table = np.concatenate([self._table, self._table])
        self._rows[door] = len(self.doors)
        self.doors.append(door)
        self._blocks[_block(door.x, door.y)].append(door)
        self._table[self._rows[door]], self._near = _row(door, learned=False), None

    def remove(self, door: Door) -> None:
        row, last = self._rows.pop(door), self.doors.pop()
        if last is not door:
            self.doors[row], self._rows[last], self._table[row] = last, row, self._table[len(self.doors)]
        self._unblock(door)
        self._stale.pop(door, None)

    def move(self, door: Door, span: Span) -> None:
        self._unblock(door)
        door.place(span)
        self._blocks[_block(door.x, door.y)].append(door)
        self.changed(door)

    def changed(self, door: Door) -> None:
        """Call after anything is learned of a door."""
        self._stale[door] = None

    def forget(self) -> None:
        """Forget what every door was doing."""
        for row in np.flatnonzero(self._fresh()[:, -1]):
            self.doors[row].forget()
            self.changed(self.doors[row])

    def around(self, x: float, y: float) -> Iterator[Door]:
        """At least the doors within a block of a point."""
        column, row = _block(x, y)
        return (door for i in (-1, 0, 1) for j in (-1, 0, 1) for door in self._blocks.get((column + i, row + j), ()))

    def in_sight(self, x: float, y: float) -> list[Door]:
        if self._near is None or hypot(x - self._near[0], y - self._near[1]) > STRAY:
            self._near = x, y, _nearest(self.around(x, y), x, y, SIGHT + STRAY)
        return [door for door in self._near[2] if hypot(door.x - x, door.y - y) < SIGHT + door.width / 2 - 0.4]

    def beliefs(self, stamp: float) -> NDArray[np.float64]:
        """A row of `results.COLUMNS` for each door."""
        number, x1, y1, x2, y2, p_wall, *_, p_open, since, usual, rate, clear, seen, _ = self._fresh().T
        p_open = usual + (p_open - usual) * np.exp(-(rate * (stamp - since)).clip(0, 50))
        place = (x1 + x2) / 2, (y1 + y2) / 2, np.zeros_like(x1)
        shape = np.hypot(x2 - x1, y2 - y1), np.arctan2(y2 - y1, x2 - x1)
        odds = p_wall, (1 - p_wall - p_open).clip(0), p_open
        return np.array([*place, number, *odds, clear, (stamp - seen).clip(0), *shape]).T

    def saved(self) -> NDArray[np.float64]:
        """A row of SAVED for each door of which anything was learned."""
        table = self._fresh()
        return table[table[:, -1] > 0, : len(SAVED)]

    def _fresh(self) -> NDArray[np.float64]:
        for door in self._stale:
            self._table[self._rows[door]] = _row(door, learned=True)
        self._stale.clear()
        return self._table[: len(self.doors)]

    def _unblock(self, door: Door) -> None:
        block = _block(door.x, door.y)
        self._blocks[block].remove(door)
        if not self._blocks[block]:
            del self._blocks[block]
        self._near = None


def _block(x: float, y: float) -> tuple[int, int]:
    return floor(x / BLOCK), floor(y / BLOCK)


def _row(door: Door, learned: bool) -> tuple[float, ...]:
    p_wall, *course = door.course()
    return (
        door.id,
        *door.span,
        p_wall,
        door.panel,
        door.recess,
        *door.habit,
        *course,
        door.clear_width,
        door.seen,
        learned,
    )


def _nearest(doors: Iterable[Door], x: float, y: float, reach: float) -> list[Door]:
    ranked = sorted((hypot(door.x - x, door.y - y) - door.width / 2, door.id, door) for door in doors)
    return [door for distance, _, door in ranked[:MAX_IN_SIGHT] if distance < reach]
