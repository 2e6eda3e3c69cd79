"""What the obstacle pipeline takes besides the shared samples, and what it gives."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.obstacles.footprint import Points, flattened
from robo_ml.perception.obstacles.robot_loops import fill_sectors
from robo_ml.perception.obstacles.teacher import Lesson
from robo_ml.perception.pose import IDENTITY, Pose
from robo_ml.perception.samples import MAX_BEAMS, Sample, Scan


@dataclass(slots=True)
class Correction(Sample):
    """Somebody says that there is, or is not, an obstacle at these points."""

    frame: str
    points: NDArray[np.float64]
    """Rows of x, y and z."""
    real: bool


@dataclass(slots=True)
class Judged:
    """One scan's result. Its arrays are in the order of the scan's beams."""

    stamp: float
    scan: Scan
    probability: NDArray[np.float32]
    """That each beam met a real obstacle: 0 where it has no return."""
    phantom: NDArray[np.bool_]
    """The returns judged false or part of the robot, even in observe-only mode."""
    ranges: NDArray[np.float32]
    """What to publish."""
    sector_count: int
    base_frame: str
    mount: Pose | None = None
    """The laser in the base frame."""
    odometry: Pose | None = None
    """The laser in the odometry frame."""
    threshold: float = 0.0
    returns: int = 0
    removed: int = 0
    """The number of phantoms, the body's returns included."""
    body_returns: int = 0
    passed_through: bool = False
    removed_is_news: bool = False
    """This scan or the one before has phantoms, so a display of them needs redrawing."""
    lesson: Lesson | None = None

    def points(self, chosen: NDArray[np.bool_], most: int = MAX_BEAMS) -> Points:
        """The chosen returns in the laser's frame, evenly thinned to `most`."""
        beams = chosen.nonzero()[0]
        beams = beams[:: (len(beams) - 1) // most + 1 or 1]
        rays: Points = np.exp(1j * (self.scan.angle_min + self.scan.step * beams))
        return rays * self.scan.ranges[beams]

    def sectors(self) -> NDArray[np.float32]:
        """Two rows: the range of each sector's nearest obstacle, and its probability.

        The first sector is centred behind the robot. A free one is infinite, and one out of view is NaN.
        """
        out, scan = np.full((2, self.sector_count), np.nan, np.float32), self.scan
        if scan.flaw() is None:
            limits = scan.range_min, scan.range_max, scan.angle_min, scan.step
            fill_sectors(self.ranges, self.probability, *limits, flattened(self.mount or IDENTITY), out)
        return out


@dataclass(slots=True)
class Felt:
    """The obstacles that were bumped into and not seen. Points are rows of x, y and z in `frame`, the robot's."""

    stamp: float
    frame: str
    points: NDArray[np.float64]
    cleared: NDArray[np.float64]
    """Points just beyond bumps that have expired, for a costmap to clear towards."""
    new: list[complex]
    """The middle of each bump that was just added, in the odometry frame."""
