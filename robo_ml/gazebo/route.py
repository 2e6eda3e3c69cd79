"""The scripted tour: where the robot drives and when doors move."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, islice
from math import atan2, hypot, remainder, tau

from robo_ml.gazebo.layout import DOORS, LOW_BOX, NORTH_LANE, OPEN_ANGLE, SOUTH_LANE, WALKER_SPEED, WALKER_STROLL
from robo_ml.perception.pose import IDENTITY

SPEEDS = (0.5, 0.35, 0.6)  # m/s on each lap, so that clusters cannot follow speed
CREEP = 0.2  # m/s
TURN_RATE = 1.2  # rad/s
ARRIVED = 0.08  # m
FACING = 0.2  # rad
PATIENCE = 60.0  # seconds for one straight stretch

Command = tuple[float, float]
"""Forward speed and turn rate."""
STOP = (0.0, 0.0)


class Stuck(Exception):
    pass


def walker_goal(now: float) -> float:
    return WALKER_STROLL * (now * WALKER_SPEED // WALKER_STROLL % 2)


class Route:
    """Set `now`, `pose` and `bumped`, then take the next item of `commands()` and send the angles in `doors`."""

    def __init__(self) -> None:
        self.now, self.pose, self.bumped = 0.0, IDENTITY, False
        self.doors = dict.fromkeys(DOORS, 0.0)

    def commands(self, laps: int) -> Iterator[Command]:
        for speed in islice(cycle(SPEEDS), laps):
            yield from self._go(3.4, SOUTH_LANE, speed)
            yield from self._open("lab_south")
            yield from self._go(7.4, SOUTH_LANE, speed)
            self.doors["lab_south"] = 0.0
            yield from self._open("yard_south")
            yield from self._go(11.5, SOUTH_LANE, speed)
            self.doors["yard_south"] = 0.0
            yield from self._go(11.5, NORTH_LANE, speed)
            self.doors["yard_north"] = OPEN_ANGLE
            yield from self._go(6.6, NORTH_LANE, speed)
            self.doors["yard_north"] = 0.0
            yield from self._open("lab_north")
            yield from self._go(0.0, NORTH_LANE, speed)
            self.doors["lab_north"] = 0.0
            yield from self._go(0.0, SOUTH_LANE, speed)
            yield from self._bump()
        yield from self._wait(1.0)

    def _wait(self, seconds: float) -> Iterator[Command]:
        until = self.now + seconds
        while self.now < until:
            yield STOP

    def _open(self, door: str) -> Iterator[Command]:
        yield from self._wait(0.5)
        self.doors[door] = OPEN_ANGLE
        yield from self._wait(2.0)

    def _go(self, x: float, y: float, speed: float, until_bump: bool = False) -> Iterator[Command]:
        """Turn on the spot, then drive. A negative speed reverses."""
        give_up = self.now + PATIENCE
        while (left := hypot(x - self.pose.x, y - self.pose.y)) > ARRIVED and not (until_bump and self.bumped):
            if self.now > give_up:
                raise Stuck(f"the robot is stuck at ({self.pose.x:.1f}, {self.pose.y:.1f}) on its way to ({x}, {y})")
            off = remainder(atan2((y - self.pose.y) * speed, (x - self.pose.x) * speed) - self.pose.yaw, tau)
            forward = speed * min(1.0, 0.2 + 2 * left) if abs(off) < FACING else 0.0
            yield forward, max(-TURN_RATE, min(TURN_RATE, 2 * off))

    def _bump(self) -> Iterator[Command]:
        self.bumped = False
        yield from self._go(*LOW_BOX, CREEP, until_bump=True)
        yield from self._go(0.0, SOUTH_LANE, -CREEP)
