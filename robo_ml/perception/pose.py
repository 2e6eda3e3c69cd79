"""Rigid motions in 3D, as plain floats: for one pose at a time these beat NumPy several times over."""

from __future__ import annotations

from math import atan2, cos, sin, sqrt
from typing import NamedTuple


class Pose(NamedTuple):
    """Where one frame sits in another: a position and a unit quaternion."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    qx: float = 0.0
    qy: float = 0.0
    qz: float = 0.0
    qw: float = 1.0

    @staticmethod
    def planar(x: float, y: float, yaw: float) -> Pose:
        return Pose(x, y, 0.0, 0.0, 0.0, sin(yaw / 2), cos(yaw / 2))

    @property
    def yaw(self) -> float:
        """Heading of the x axis, seen from above."""
        _, _, _, qx, qy, qz, qw = self
        return atan2(2 * (qx * qy + qz * qw), 1 - 2 * (qy * qy + qz * qz))

    def rotate(self, x: float, y: float, z: float = 0.0) -> tuple[float, float, float]:
        _, _, _, qx, qy, qz, qw = self
        tx, ty, tz = 2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)
        return x + qw * tx + qy * tz - qz * ty, y + qw * ty + qz * tx - qx * tz, z + qw * tz + qx * ty - qy * tx

    def apply(self, x: float, y: float, z: float = 0.0) -> tuple[float, float, float]:
        """A point of the inner frame, in the outer one."""
        x, y, z = self.rotate(x, y, z)
        return x + self[0], y + self[1], z + self[2]

    def __matmul__(self, inner: Pose) -> Pose:
        if self == IDENTITY:
            return inner
        if inner == IDENTITY:
            return self
        _, _, _, ax, ay, az, aw = self
        x, y, z, bx, by, bz, bw = inner
        return Pose(
            *self.apply(x, y, z),
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        )

    def inverse(self) -> Pose:
        x, y, z, qx, qy, qz, qw = self
        return Pose(*Pose(0.0, 0.0, 0.0, -qx, -qy, -qz, qw).rotate(-x, -y, -z), -qx, -qy, -qz, qw)

    def towards(self, other: Pose, share: float) -> Pose:
        """The pose `share` of the way to `other`; a share above 1 carries on past it."""
        ax, ay, az, aqx, aqy, aqz, aqw = self
        bx, by, bz, bqx, bqy, bqz, bqw = other
        a = 1 - share
        b = share if aqx * bqx + aqy * bqy + aqz * bqz + aqw * bqw >= 0 else -share
        qx, qy, qz, qw = a * aqx + b * bqx, a * aqy + b * bqy, a * aqz + b * bqz, a * aqw + b * bqw
        n = 1 / sqrt(qx * qx + qy * qy + qz * qz + qw * qw)
        return Pose(a * ax + share * bx, a * ay + share * by, a * az + share * bz, qx * n, qy * n, qz * n, qw * n)


IDENTITY = Pose()
