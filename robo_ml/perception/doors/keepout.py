"""The keepout mask: doors lately seen closed. It expires by age and never covers the robot."""

from __future__ import annotations

from collections.abc import Iterable
from math import copysign, hypot

import numpy as np

from robo_ml.perception.doors.door import Door
from robo_ml.perception.doors.results import Mask
from robo_ml.perception.doors.settings import DoorSettings

RESOLUTION = 0.05  # metres
BEFORE, BEHIND = 0.05, 0.35  # metres of the mask on the side from which the door was seen, and on the other
OVERLAP = 0.15  # metres past each jamb
MARGIN = 0.1  # metres left clear round the robot
REACH = 30.0  # metres from the robot within which doors are masked
MASKED, FREED = 0.8, 0.6  # P(closed) that masks a door, and P(open) or P(wall) that frees it
KEEPOUT, NO_OPINION = 100, -1


class Keepout:
    def __init__(self) -> None:
        self._sides: dict[Door, float] = {}
        self._drawn: tuple[dict[Door, float], tuple[float, ...] | None] | None = None

    def update(
        self, stamp: float, robot: tuple[float, float] | None, touched: Iterable[Door], settings: DoorSettings
    ) -> Mask | None:
        """A new mask, if the last one is no longer right. Without the robot's place, nothing is masked."""
        if robot is None:
            self._sides = {}
            robot, touched = (0.0, 0.0), ()
        x, y = robot
        for door in touched:
            if door.seen_closed == stamp and door.belief(stamp)[1] > MASKED:
                self._sides[door] = copysign(1, door.offset(x, y)[1])
        self._sides = {door: side for door, side in self._sides.items() if _stays(door, stamp, x, y, settings.mask_age)}
        clear = settings.robot_radius + MARGIN
        close = any(_distance(door, side, x, y) < clear for door, side in self._sides.items())
        hole = (round(x / RESOLUTION) * RESOLUTION, round(y / RESOLUTION) * RESOLUTION, clear) if close else None
        if self._drawn == (self._sides, hole):
            return None
        before, self._drawn = self._drawn, (dict(self._sides), hole)
        # The grid still spans the doors that were just freed, so that a costmap redraws them.
        freed = [door for door in before[0] if hypot(door.x - x, door.y - y) < REACH + 5] if before else []
        return _draw(self._sides, freed, hole)

    def release(self, door: Door) -> None:
        self._sides.pop(door, None)

    def restart(self) -> None:
        self._sides = {}


def _stays(door: Door, stamp: float, x: float, y: float, age: float) -> bool:
    p_wall, _, p_open = door.belief(stamp)
    return stamp - door.seen_closed < age and max(p_wall, p_open) < FREED and hypot(door.x - x, door.y - y) < REACH


def _distance(door: Door, side: float, x: float, y: float) -> float:
    along, across = door.offset(x, y)
    return hypot(max(0, abs(along) - door.width / 2 - OVERLAP), max(0, side * across - BEFORE, -side * across - BEHIND))


def _box(door: Door) -> tuple[int, int, int, int]:
    """The first column and row of the cells that a door can cover, and those after the last."""
    reach = door.width / 2 + OVERLAP + BEHIND + RESOLUTION
    left, low, right, high = (round((at + k * reach) / RESOLUTION) for k in (-1, 1) for at in (door.x, door.y))
    return left, low, right, high


def _draw(sides: dict[Door, float], freed: list[Door], hole: tuple[float, ...] | None) -> Mask:
    boxes = {door: _box(door) for door in (*sides, *freed)}
    lefts, lows, rights, highs = zip(*boxes.values() or [(0, 0, 1, 1)], strict=True)
    column, row = min(lefts), min(lows)
    cells = np.full((max(highs) - row, max(rights) - column), NO_OPINION, np.int8)
    for door, side in sides.items():
        left, low, right, high = boxes[door]
        x, y = np.arange(left + 0.5, right) * RESOLUTION, np.arange(low + 0.5, high)[:, None] * RESOLUTION
        along, across = door.offset(x, y)
        covered = (abs(along) < door.width / 2 + OVERLAP) & (side * across < BEFORE) & (side * across > -BEHIND)
        if hole:
            covered &= np.hypot(x - hole[0], y - hole[1]) > hole[2]
        cells[low - row : high - row, left - column : right - column][covered] = KEEPOUT
    return Mask((column * RESOLUTION, row * RESOLUTION), RESOLUTION, cells)
