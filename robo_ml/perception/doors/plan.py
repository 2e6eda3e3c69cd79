"""A floor plan of the robot's surroundings, in fixed memory, and the doorways that it shows."""

from __future__ import annotations

from math import floor, hypot, inf
from typing import NamedTuple

import numpy as np

from robo_ml.perception.doors import plan_loops
from robo_ml.perception.doors.sensor import Span
from robo_ml.perception.doors.sweep import Sweep

SCALE = 20  # cells a metre
SIZE = 512  # cells a side
SLACK = 4 * SCALE  # cells that the lidar may be from the middle
REACH = 6 * SCALE
CLEARING_RAYS = 120  # rays of a sweep that clear cells. The next sweep uses others
SEED = 0.4  # metres of straight surface in whose line gaps are sought
WALL = 30  # cells of wall that are looked at beside each jamb
BAND = 4  # cells that a wall may stray from its line
BLUR = 0.1  # metres by which a gap looks narrower than it is
SINGLE = 1.3  # metres: a wider doorway needs clear wall in line on both sides
SHORT_WALL, LONG_WALL = 1.0, 1.4
"""Occupied shares of the line on both sides, added. A way round a short wall shows it to be furniture. A way round a
long one is the next door or a pane of glass."""
ROOM = 0.8 * SCALE  # free depth that a doorway has on each side


class Strip(NamedTuple):
    """The shares of a strip of the plan that are occupied and free. The rest is unseen."""

    occupied: float
    free: float


class Jamb(NamedTuple):
    """What lies beyond one end of a gap."""

    wall: float
    """How well a wall goes on in line, from 0 to 1. It may be short if nothing can be seen behind its end."""
    near: Strip
    far: Strip
    """In line with the gap, over WALL and over twice that."""
    left: Strip
    right: Strip
    """At right angles to it, looking away from the gap."""


class Plan:
    def __init__(self) -> None:
        self._cells = np.zeros((SIZE, SIZE), np.int8)
        self._x = self._y = 0  # the first cell
        self._sweeps = 0

    def clear(self) -> None:
        self._cells.fill(0)

    def add(self, sweep: Sweep, clearing_rays: int = CLEARING_RAYS) -> None:
        self._follow(floor(sweep.x * SCALE) - SIZE // 2, floor(sweep.y * SCALE) - SIZE // 2)
        stride = -(-len(sweep.rays) // clearing_rays)
        self._sweeps += 1
        x, y = self._cell(sweep.x, sweep.y)
        plan_loops.draw(self._cells, x, y, sweep.rays, sweep.segments, SCALE, REACH, self._sweeps % stride, stride)

    def gaps(self, sweep: Sweep, narrowest: float, widest: float) -> list[Span]:
        """Gaps of door width in line with the straight surfaces of this sweep."""
        sizes = SEED * SCALE, round((narrowest - BLUR) * SCALE), round(widest * SCALE)
        found = plan_loops.gaps(self._cells, *self._cell(sweep.x, sweep.y), sweep.segments, SCALE, *sizes)
        x, y = self._x, self._y
        return [((x1 + x) / SCALE, (y1 + y) / SCALE, (x2 + x) / SCALE, (y2 + y) / SCALE) for x1, y1, x2, y2 in found]

    def judge(self, span: Span) -> float | None:
        """How good a doorway this is, up to 1. It is 0 if it is not one, and None if too little has been seen."""
        (x1, y1), (x2, y2) = self._cell(*span[:2]), self._cell(*span[2:])
        width = hypot(x2 - x1, y2 - y1)
        dx, dy = (x2 - x1) / width, (y2 - y1) / width
        worse, better = sorted((self._jamb(x1, y1, -dx, -dy), self._jamb(x2, y2, dx, dy)))
        if _is_passage(worse, better):
            return 0.0
        quality = _in_wall(worse, better, width / SCALE) or _in_corner(worse, better, width / SCALE)
        if not quality:
            return 0.0 if _stands_free(worse, better) else None
        if plan_loops.room(self._cells, x2, y2, x1, y1, ROOM)[0] < ROOM:
            return None
        in_line = worse.far.occupied + better.far.occupied
        depth, way_round = plan_loops.room(self._cells, x1, y1, x2, y2, ROOM if in_line > LONG_WALL else inf)
        if way_round:
            return 0.0 if in_line < SHORT_WALL else None
        return quality if depth >= ROOM else None

    def _jamb(self, x: float, y: float, dx: float, dy: float) -> Jamb:
        near, far, left, right = map(Strip._make, plan_loops.strips(self._cells, x, y, dx, dy, WALL, BAND))
        return Jamb(max(0.0, 1 - 1.5 * near.free) * min(1.0, near.occupied / 0.45), near, far, left, right)

    def _cell(self, x: float, y: float) -> tuple[float, float]:
        return x * SCALE - self._x, y * SCALE - self._y

    def _follow(self, x: int, y: int) -> None:
        """Move the first cell to (x, y) if it is far from there, keeping what both windows hold."""
        dx, dy = x - self._x, y - self._y
        if max(abs(dx), abs(dy)) <= SLACK:
            return
        moved = np.zeros_like(self._cells)
        if max(abs(dx), abs(dy)) < SIZE:
            kept = self._cells[max(dy, 0) : SIZE + min(dy, 0), max(dx, 0) : SIZE + min(dx, 0)]
            moved[max(-dy, 0) : SIZE - max(dy, 0), max(-dx, 0) : SIZE - max(dx, 0)] = kept
        self._cells, self._x, self._y = moved, x, y


def _is_passage(first: Jamb, second: Jamb) -> bool:
    """Whether walls run on from both ends of the gap, as in a corridor or an aisle."""
    return (
        min(first.left.occupied, second.right.occupied) > 0.8 or min(first.right.occupied, second.left.occupied) > 0.8
    )


def _in_wall(worse: Jamb, better: Jamb, width: float) -> float:
    """How well the two sides of a gap make one straight wall, or 0 if they do not."""
    long = max(worse.far.occupied, better.far.occupied) > 0.75
    if worse.far.free + better.far.free > (0.6 if long else 0.4):
        return 0.0
    if width > SINGLE:
        return worse.wall if min(worse.near.occupied, worse.wall) > 0.85 else 0.0
    needed = max(0.0, width - 0.9)  # the wider the gap, the likelier it is to be between furniture
    solid = better.wall > 0.7 + needed / 2 and worse.wall > 0.4 + needed and better.near.occupied > 0.45 + needed
    return (better.wall + worse.wall) / 2 if solid else 0.0


def _in_corner(worse: Jamb, better: Jamb, width: float) -> float:
    """The same for a gap between the end of a long wall and another wall across it."""
    long = min(better.near.occupied, better.wall) > 0.9 and better.far.occupied > 0.7
    return 0.7 if long and width <= SINGLE and max(worse.left.occupied, worse.right.occupied) > 0.85 else 0.0


def _stands_free(worse: Jamb, better: Jamb) -> bool:
    """Whether free space was seen where either kind of doorway has its walls."""
    no_wall = worse.near.free > 0.55 or worse.far.free + better.far.free > 0.8
    no_corner = min(worse.left.free, worse.right.free) > 0.25 or better.far.free > 0.35
    return no_wall and no_corner
