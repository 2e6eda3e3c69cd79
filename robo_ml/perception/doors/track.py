"""The robot's way among the doors: how far it has come, what it drove through and what it ran into."""

from __future__ import annotations

from math import cos, dist, hypot, inf, remainder, sin, tau

from robo_ml.perception.doors.door import Door
from robo_ml.perception.frames import Frames
from robo_ml.perception.pose import Pose

TURN_ARM = 0.5  # metres of travel that a radian of turning counts for
SIGHT_ARM = 2.0  # metres to the walls that a turn of the pose displaces
JITTER = 0.05  # metres: less is the localizer's noise
TOP_SPEED = 3.0  # metres a second: faster is a jump
JUMP = 0.25  # metres by which a correction of the pose is a jump
LONGEST_STEP = 1.5  # seconds over which the robot is taken to have gone straight
INSIDE = 0.08  # metres from the line within which the robot stands in the doorway
JAMB = 0.1  # metres at each end where a bump may be on the frame
BUMPER_SLACK = 0.3  # metres that a door may seem to be beyond the robot's radius


class Track:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self.travel = 0.0
        """An odometer of how much the view has changed. It stands still while the robot does."""
        self.x = self.y = self._yaw = 0.0
        self._mark: tuple[float, float, float] | None = None
        self._from: tuple[float, float] | None = None
        self._stamp, self._step = -inf, (0.0, 0.0, 0.0)

    def restart(self) -> None:
        self._stamp = -inf

    def move(self, stamp: float, robot: Pose, frame: str, odom_frame: str) -> bool:
        """Follow the robot. Returns False if it jumped there instead of driving."""
        x, y, yaw, elapsed = robot.x, robot.y, robot.yaw, stamp - self._stamp
        step = x - self.x, y - self.y, SIGHT_ARM * remainder(yaw - self._yaw, tau)
        drove = elapsed < inf and hypot(*step[:2]) < JUMP / 2 + TOP_SPEED * elapsed
        if drove and dist(step, self._step) > JUMP / 2:
            drove = not self._corrected(stamp, robot, frame, odom_frame)
        mark = self._mark = self._mark or (x, y, yaw)
        change = hypot(x - mark[0], y - mark[1]) + TURN_ARM * abs(remainder(yaw - mark[2], tau))
        if change > JITTER:
            self.travel, self._mark = self.travel + min(change, 100.0), (x, y, yaw)
        self._from = (self.x, self.y) if drove and elapsed < LONGEST_STEP else None
        self.x, self.y, self._yaw, self._stamp, self._step = x, y, yaw, stamp, step
        return drove

    def went_through(self, door: Door) -> bool:
        """Whether the last step crossed the doorway or ended in it."""
        if self._from is None:
            return False
        along, across = door.offset(self.x, self.y)
        if abs(across) > INSIDE:
            along_before, across_before = door.offset(*self._from)
            if across * across_before >= 0:
                return False
            along += (along_before - along) * across / (across - across_before)
        return bool(abs(along) < door.width / 2)

    def ran_into(self, door: Door, bearing: float, radius: float) -> bool:
        """Whether a bump at this bearing was on the door's leaf, and not on its frame or on something else."""
        along, across = door.offset(self.x, self.y)
        ahead = door.offset(self.x + cos(self._yaw + bearing), self.y + sin(self._yaw + bearing))
        closing = (across - ahead[1]) * (1 if across > 0 else -1)
        if closing < 0.4 or not INSIDE < abs(across) < radius + BUMPER_SLACK:
            return False
        return bool(abs(along + (ahead[0] - along) * min(radius, abs(across) / closing)) < door.width / 2 - JAMB)

    def _corrected(self, stamp: float, robot: Pose, frame: str, odom_frame: str) -> bool:
        """Whether the localizer has just moved the robot, or the walls in its sight, by much."""
        before, now = (self._frames.lookup(frame, odom_frame, when) for when in (self._stamp, stamp))
        if before is None or now is None or now == before:
            return False
        x, y, _ = before.apply(*now.inverse().apply(*robot[:3]))
        return hypot(x - robot.x, y - robot.y) + SIGHT_ARM * abs(remainder(now.yaw - before.yaw, tau)) > JUMP
