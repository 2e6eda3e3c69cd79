"""How far the robot is tipped against the ground that it stands on, from its IMU."""

from __future__ import annotations

from collections import deque
from math import hypot

from robo_ml.perception.frames import Frames
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Imu, Scan

FRESH = 0.25  # seconds between an IMU reading and a scan, at most
SETTLING = 3.0  # seconds in which a lasting tilt becomes the new level, as on a ramp
GYRO_TRUST = 1.0  # seconds for which the gyro outweighs the accelerometer
SMALLEST = 0.02  # radians: a smaller tilt is noise
LOWEST = 0.03  # metres: a laser lower than this has no height in its transform

Vector = tuple[float, float, float]


class Tilt:
    def __init__(self) -> None:
        self.readings: deque[Imu] = deque(maxlen=256)
        """Append each reading here. They are only read when a scan comes."""
        self._up: Vector | None = None  # in the IMU's frame
        self._level: Vector | None = None
        self._stamp = 0.0

    def dip(self, scan: Scan, frames: Frames, base: str, mount: Pose) -> tuple[float, float] | None:
        """The fall of the laser's x and y axes over a metre, as shares of its height. None if level or unknown."""
        if not self.readings:
            return None
        newest, elapsed = self.readings[-1], min(abs(scan.stamp - self._stamp), SETTLING)
        up = self._up = _from_orientation(newest) or self._from_motion(elapsed)
        self.readings.clear()
        self._stamp = scan.stamp
        if up is None or abs(newest.stamp - scan.stamp) > FRESH:
            return None
        level = self._level or up
        self._level = _blend(level, up, elapsed / SETTLING)
        lean = up[0] - level[0], up[1] - level[1], up[2] - level[2]
        if hypot(*lean) < SMALLEST or (imu := frames.lookup(base, newest.frame or base, scan.stamp)) is None:
            return None
        if not (height := (frames.lookup("base_footprint", scan.frame, scan.stamp) or mount).z) > LOWEST:
            return None
        x, y, _ = imu.rotate(*lean)
        fall_x, fall_y, _ = mount.inverse().rotate(-x, -y, -1)
        return fall_x / height, fall_y / height

    def _from_motion(self, elapsed: float) -> Vector | None:
        """A complementary filter, stepped once a scan on the mean of a few readings."""
        few = list(self.readings)[:: -(len(self.readings) // 4 + 1)]
        wx, wy, wz, *push = map(sum, zip(*[reading.values for reading in few], strict=True))
        felt, dt = _unit(*push), elapsed / len(few)
        if felt is None or self._up is None or elapsed > GYRO_TRUST:
            return felt
        x, y, z = self._up
        turned = _unit(x + (y * wz - z * wy) * dt, y + (z * wx - x * wz) * dt, z + (x * wy - y * wx) * dt)
        return turned and _blend(turned, felt, elapsed / GYRO_TRUST)


def _from_orientation(reading: Imu) -> Vector | None:
    if reading.orientation is None or not 0.9 < hypot(*reading.orientation) < 1.1 or reading.orientation[3] == 1:
        return None  # drivers with no estimate leave it at zeros or at no rotation
    x, y, z, w = reading.orientation
    return _unit(2 * (x * z - w * y), 2 * (y * z + w * x), w * w + z * z - x * x - y * y)


def _unit(x: float, y: float, z: float) -> Vector | None:
    size = hypot(x, y, z)
    return (x / size, y / size, z / size) if 1e-3 < size < 1e6 else None


def _blend(old: Vector, new: Vector, share: float) -> Vector:
    return old[0] + share * (new[0] - old[0]), old[1] + share * (new[1] - old[1]), old[2] + share * (new[2] - old[2])
