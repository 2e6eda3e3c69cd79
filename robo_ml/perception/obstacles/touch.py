"""Obstacles that were felt but not seen, such as glass and low boxes."""

from __future__ import annotations

from cmath import phase, rect
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.obstacles.footprint import Points, flattened, moved, stretch_inside
from robo_ml.perception.obstacles.results import Felt
from robo_ml.perception.pose import Pose

STANDOFF = 0.05  # metres outside the footprint, so that a costmap does not clear a bump as part of the robot
SPREAD = np.linspace(-0.1, 0.1, 9)  # metres along the bumper that a bump marks
HEIGHT = 0.1  # metres above the base frame
SAME_BUMP = 0.05  # metres
MAX_BUMPS = 200
PERIOD = 0.25  # seconds between messages, which a costmap expects even when they are empty
CLEARING_TIME = 5.0  # seconds for which an expired bump is cleared
CLEARING_BEYOND = 0.15  # metres


class _Bump(NamedTuple):
    stamp: float
    middle: complex
    along: complex


def bumper_point(outline: Points, bearing: float) -> complex:
    """Where the footprint ends at this bearing from the base."""
    ray = rect(1, bearing)
    return complex(ray * stretch_inside(outline, 0j, np.array([ray]))[0, 1])


class Bumps:
    """Kept in the odometry frame and published in the robot's: Nav2 measures range from the frame's origin."""

    def __init__(self) -> None:
        self._bumps: deque[_Bump] = deque(maxlen=MAX_BUMPS)
        self._new: list[complex] = []
        self._sent = -np.inf

    def add(self, stamp: float, point: complex, robot: Pose) -> None:
        """`point` is on the bumper, in the frame of the robot. A bump at the same place is renewed."""
        outward = rect(1, phase(point) + robot.yaw)
        middle = complex(robot.x, robot.y) + outward * (abs(point) + STANDOFF)
        same = next((bump for bump in self._bumps if abs(bump.middle - middle) < SAME_BUMP), None)
        if same:
            self._bumps.remove(same)
        else:
            self._new.append(middle)
        self._bumps.append(same._replace(stamp=stamp) if same else _Bump(stamp, middle, outward * 1j))

    def due(self, stamp: float) -> bool:
        return bool(self._new) or abs(stamp - self._sent) >= PERIOD

    def __bool__(self) -> bool:
        return bool(self._bumps)

    def felt(self, stamp: float, frame: str, robot: Pose, lifetime: float) -> Felt:
        while self._bumps and stamp - self._bumps[0].stamp > lifetime + CLEARING_TIME:
            self._bumps.popleft()
        new, self._new, self._sent = np.array(self._new, complex), [], stamp
        if not self._bumps:
            return Felt(stamp, frame, np.empty((0, 3)), np.empty((0, 3)), new)
        stamps, middles, alongs = (np.array(column) for column in zip(*self._bumps, strict=True))
        points = moved(middles[:, None] + alongs[:, None] * SPREAD, flattened(robot.inverse()))
        live = stamp - stamps <= lifetime
        beyond = points[~live] + CLEARING_BEYOND * np.exp(1j * np.angle(points[~live]))
        return Felt(stamp, frame, _rows(points[live]), _rows(beyond), new)


def _rows(points: Points) -> NDArray[np.float64]:
    return np.column_stack([points.real.ravel(), points.imag.ravel(), np.full(points.size, HEIGHT)])
