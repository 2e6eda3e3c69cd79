"""What the pipelines are fed. Stamps are seconds on the sensors' clock; angles are radians.

One sample may go to several pipelines, so none of them changes it.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.pose import Pose

MAX_BEAMS = 32_768
MAX_CHANNELS = 16_384


@dataclass(slots=True)
class Sample:
    stamp: float


@dataclass(slots=True)
class Scan(Sample):
    """A laser scan as the driver sent it: ranges may hold anything. Arrays are contiguous and writable."""

    frame: str
    angle_min: float
    step: float
    range_min: float
    range_max: float
    ranges: NDArray[np.float32]
    intensities: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    time_step: float = 0.0
    message: Any = None
    """The message that this came from, whose header the outputs repeat. Pipelines never look inside."""

    def flaw(self) -> str | None:
        """Why no beam of this scan can be placed, naming the field, or None if they can."""
        if len(self.ranges) < 3:
            return "the scan has fewer than 3 ranges"
        if len(self.ranges) > MAX_BEAMS:
            return f"the scan has more than the limit of {MAX_BEAMS} ranges"
        if not self.range_max > self.range_min or not self.range_max > 0:
            return "the scan's range_max is not above its range_min: fix the driver's range_max"
        if not (abs(self.angle_min) < 100 and 1e-6 < abs(self.step) * (len(self.ranges) - 1) < 13):
            return "the scan's angle_min or angle_increment is not a usable angle in radians"
        return None


@dataclass(slots=True)
class Imu(Sample):
    frame: str
    values: tuple[float, float, float, float, float, float]
    """Angular velocity, then acceleration."""
    orientation: tuple[float, float, float, float] | None = None
    """Quaternion as x, y, z, w, where the IMU estimates one."""


@dataclass(slots=True)
class Signal(Sample):
    """One reading of a numeric stream, such as taxels, a wrench or joint efforts. Values may hold anything."""

    stream: str
    values: NDArray[np.float64]


@dataclass(slots=True)
class Odometry(Sample):
    frame: str
    child: str
    pose: Pose | None
    """None where the message's pose is not finite."""
    speed: float
    """Metres a second over the ground, negative when reversing."""
    turn: float


@dataclass(slots=True)
class Transform(Sample):
    parent: str
    child: str
    pose: Pose
    static: bool = False


@dataclass(slots=True)
class Contact(Sample):
    """A bumper's reading. Silence gives no sample."""

    touching: bool
    bearing: float = 0.0
    """Where the bumper sits, seen from the base frame."""
    frame: str = ""
    """The bumper's own frame, if known: its position then replaces the bearing."""


@dataclass(slots=True)
class MapSeen(Sample):
    """The walls of the map that the robot is localized in."""

    cells: NDArray[np.int64]
    """From `atlas.wall_cells`."""
