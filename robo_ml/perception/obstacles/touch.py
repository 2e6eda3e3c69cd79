"""Obstacles that were felt but not seen, such as glass and low boxes."""

from __future__ import annotations

from cmath import phase, rect
from collections import deque
from collections.abc import Sequence
from math import hypot, inf, isfinite
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.frames import Frames
from robo_ml.perception.obstacles.footprint import Points, flattened, moved, stretch_inside
from robo_ml.perception.obstacles.results import Felt
from robo_ml.perception.obstacles.settings import ObstacleSettings
from robo_ml.perception.samples import Contact

TOUCH_LASTS = 1.0  # seconds after a reading of contact, since some bumpers never report a release
OFF_CENTRE = 0.1  # metres
STANDOFF = 0.05  # metres outside the footprint, so that a costmap does not clear a bump as part of the robot
SPREAD = np.linspace(-0.1, 0.1, 9)  # metres along the bumper that a bump marks
HEIGHT = 0.1  # metres above the base frame
SAME_BUMP = 0.05  # metres
MAX_BUMPS = 200
PERIOD = 0.25  # seconds between messages, which a costmap expects even when they are empty
CLEARING_TIME = 5.0  # seconds for which an expired bump is cleared
CLEARING_BEYOND = 0.15  # metres
NOWHERE = np.empty((0, 3))


class _Bump(NamedTuple):
    stamp: float
    middle: complex
    along: complex


class Touch:
    """Bumps are kept in the odometry frame and published in the robot's, since Nav2 measures range from its origin."""

    def __init__(self, outline: Points | None, frames: Frames) -> None:
        self.heard = False
        """The bumper has given a reading, so the lack of a contact means something."""
        self._outline, self._frames = outline, frames
        self._bumps: deque[_Bump] = deque(maxlen=MAX_BUMPS)
        self._new: list[complex] = []
        self._touched = self._sent = -inf

    def hear(self, contact: Contact) -> None:
        self.heard = True
        if contact.touching:
            self._touched = contact.stamp

    def touching(self, stamp: float) -> bool:
        return stamp - self._touched < TOUCH_LASTS

    def bumper_point(self, contact: Contact, base: str) -> complex | None:
        """On the footprint's edge. Without a footprint, the bumper's own frame will do, if it is off centre."""
        if self._outline is not None:
            bearing = self._frames.bearing(contact, base)
            ray = rect(1, bearing if isfinite(bearing) else 0.0)
            return complex(ray * stretch_inside(self._outline, 0j, np.array([ray]))[0, 1])
        place = self._frames.lookup(base, contact.frame, contact.stamp) if contact.frame else None
        return complex(place.x, place.y) if place and hypot(place.x, place.y) > OFF_CENTRE else None

    def mark(self, stamp: float, point: complex, settings: ObstacleSettings) -> bool:
        """Add a bump at this point of the robot, or renew the one that is there. False if there is no odometry."""
        robot = self._frames.lookup(settings.odom_frame, settings.base_frame, stamp)
        if robot is None:
            return False
        outward = rect(1, phase(point) + robot.yaw)
        middle = complex(robot.x, robot.y) + outward * (abs(point) + STANDOFF)
        same = next((bump for bump in self._bumps if abs(bump.middle - middle) < SAME_BUMP), None)
        if same:
            self._bumps.remove(same)
        else:
            self._new.append(middle)
        self._bumps.append(same._replace(stamp=stamp) if same else _Bump(stamp, middle, outward * 1j))
        return True

    def news(self, stamp: float, settings: ObstacleSettings) -> Sequence[Felt]:
        """The bumps, if one is new or a message is due."""
        if not (settings.contact_topic and (self._new or abs(stamp - self._sent) >= PERIOD)):
            return ()
        while self._bumps and stamp - self._bumps[0].stamp > settings.bump_lifetime + CLEARING_TIME:
            self._bumps.popleft()
        points = cleared = NOWHERE
        if self._bumps:
            world = self._frames.lookup(settings.base_frame, settings.odom_frame, stamp)
            if world is None:
                return ()
            stamps, middles, alongs = (np.array(column) for column in zip(*self._bumps, strict=True))
            spots = moved(middles[:, None] + alongs[:, None] * SPREAD, flattened(world))
            live = stamp - stamps <= settings.bump_lifetime
            points = _rows(spots[live])
            cleared = _rows(spots[~live] + CLEARING_BEYOND * np.exp(1j * np.angle(spots[~live])))
        new, self._new, self._sent = self._new, [], stamp
        return (Felt(stamp, settings.base_frame, points, cleared, new),)


def _rows(points: Points) -> NDArray[np.float64]:
    return np.column_stack([points.real.ravel(), points.imag.ravel(), np.full(points.size, HEIGHT)])
