"""One scan laid on the floor plan."""

from __future__ import annotations

from dataclasses import dataclass
from math import copysign, radians, remainder, tau

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.doors import sweep_loops
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Scan

SPACING = radians(0.5)  # finer scans are thinned to about this
REACH = 7.0  # metres within which surfaces are traced
MAX_SEGMENTS = 256
MIN_LEVEL = 0.9  # cosine of the lidar's tilt


@dataclass(slots=True)
class Sweep:
    x: float
    y: float
    """Where the lidar is."""
    rays: NDArray[np.float64]
    """Rows of direction x, direction y and length, which is 0 for no return."""
    segments: NDArray[np.float64]
    """Straight surfaces: rows of x1, y1, x2, y2, measured from the lidar."""

    def points(self) -> NDArray[np.float64]:
        hits = self.rays[self.rays[:, 2] > 0]
        return hits[:, :2] * hits[:, 2:] + (self.x, self.y)


def lay(scan: Scan, start: Pose, end: Pose) -> Sweep | None:
    """The scan, taken while the lidar moved from `start` to `end`. None if the lidar is far from level."""
    (xx, xy, _), (yx, yy, _) = start.rotate(1.0, 0.0), start.rotate(0.0, 1.0)
    level = xx * yy - xy * yx  # negative for a lidar that hangs upside down
    if not abs(level) > MIN_LEVEL:
        return None
    count, step = len(scan.ranges), scan.step
    stride = max(1, min(round(SPACING / abs(step)), count))
    if end is not start:
        step += copysign(1, level) * remainder(end.yaw - start.yaw, tau) / count
    rays, segments = np.empty((-(-count // stride), 3)), np.empty((MAX_SEGMENTS, 4))
    beams = scan.ranges, stride, scan.angle_min, step, scan.range_min, scan.range_max
    sweep_loops.place_rays(*beams, xx, xy, yx, yy, end.x - start.x, end.y - start.y, rays)
    found = sweep_loops.find_segments(rays, abs(step) * stride, REACH, segments)
    return Sweep((start.x + end.x) / 2, (start.y + end.y) / 2, rays, segments[:found])
