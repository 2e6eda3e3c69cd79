"""The last few scans, lined up with each other by odometry and scan matching."""

from __future__ import annotations

from cmath import rect
from collections import deque
from math import copysign, cos, sin

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.obstacles.feature_loops import (
    describe_past,
    describe_riders,
    describe_segments,
    describe_shape,
    pick_doubtful,
)
from robo_ml.perception.obstacles.features import NAMES
from robo_ml.perception.obstacles.footprint import Points
from robo_ml.perception.obstacles.match_loops import match
from robo_ml.perception.obstacles.mover_loops import describe_movers
from robo_ml.perception.obstacles.robot_loops import mark_dim, mark_floor
from robo_ml.perception.obstacles.sweep_loops import Sweep
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Scan

AGES = (1, 2, 3, 5, 8)  # the earlier scans that a scan is compared with
ENOUGH = 3  # scans, the newest included, that the safety rules need
LONGEST_GAP = 3.0  # seconds between scans, after which the earlier ones say nothing
LONGEST_SCAN = 0.5  # seconds: a time_increment that makes a scan longer is ignored
LONGEST_STEP = 3.0  # metres between scans: odometry that moves further was reset
SURE_FIT = 0.7  # without odometry, a worse fit of scan matching raises every stake...
MOST_CAUTION = 5.0  # ...up to this many times

Motion = tuple[float, float, float]
"""x, y and yaw of a sweep in the one before."""
STILL = 0.0, 0.0, 0.0


def beam_time(scan: Scan) -> float:
    """Seconds from one beam to the next, or 0 if the driver does not say."""
    return scan.time_step if 0 < scan.time_step * len(scan.ranges) < LONGEST_SCAN else 0.0


def anticlockwise(scan: Scan) -> tuple[float, float]:
    """The first angle and the step of the scan's beams, in the order that a sweep holds them."""
    return scan.angle_min + min(scan.step, 0) * (len(scan.ranges) - 1), abs(scan.step)


class History:
    def __init__(self) -> None:
        self.sweeps: deque[Sweep] = deque()
        """Newest first."""
        self.motion: Motion = STILL
        self.guesses: deque[Motion] = deque(maxlen=2)
        """The last two motions by odometry alone, newest first. Without odometry, none."""
        self.starved = False
        """Gaps keep coming before there are enough scans."""
        self._odometry: Pose | None = None

    def clear(self) -> None:
        self.sweeps.clear()
        self.guesses.clear()
        self.motion, self._odometry = STILL, None

    def begin(self, scan: Scan) -> Sweep:
        """A sweep with the scan's ranges in anticlockwise order, for `add`. The oldest one's memory is reused."""
        if self.sweeps and abs(scan.stamp - self.sweeps[0].stamp) > LONGEST_GAP:
            self.starved = len(self.sweeps) < ENOUGH
            self.clear()
        elif len(self.sweeps) >= ENOUGH - 1:
            self.starved = False
        sweep = self.sweeps.pop() if len(self.sweeps) > AGES[-1] else None
        if sweep is None or sweep.capacity < len(scan.ranges):
            sweep = Sweep(len(scan.ranges))
        sweep.load(scan.ranges if scan.step > 0 else scan.ranges[::-1].copy(), scan.range_min, scan.range_max)
        sweep.stamp, sweep.scores, sweep.fit = scan.stamp, sweep.scores[:0], 0.0
        return sweep

    def add(self, sweep: Sweep, scan: Scan, odometry: Pose | None) -> None:
        """Place the sweep after the others. `odometry` is the laser's pose halfway through the scan."""
        measured = self._measure(odometry)
        x, y, yaw = measured or self.motion
        share = 0.0  # of the motion since the last scan, from one beam to the next
        if self.sweeps and (tick := beam_time(scan)):
            share = copysign(tick / max(scan.stamp - self.sweeps[0].stamp, tick * sweep.n), scan.step)
        sweep.place(*anticlockwise(scan), yaw * share, x * share, y * share)
        sweep.segment()
        if self.sweeps:
            last = self.sweeps[0]
            found = match(sweep, last, x, y, yaw, measured is not None)
            self.motion = x, y, yaw = (found.x, found.y, found.yaw) if found.fit or measured else STILL
            c, s = cos(last.yaw), sin(last.yaw)
            sweep.x, sweep.y, sweep.yaw = last.x + c * x - s * y, last.y + s * x + c * y, last.yaw + yaw
            sweep.fit, sweep.turned = found.fit, yaw
            sweep.caution = 1.0 if measured else min(max(SURE_FIT / (found.fit + 1e-3), 1.0) ** 3, MOST_CAUTION)
        if len(scan.intensities) == sweep.n:
            mark_dim(sweep, scan.intensities if scan.step > 0 else scan.intensities[::-1].copy())
        self.guesses.appendleft(measured or STILL)
        self.sweeps.appendleft(sweep)

    def describe(self, dip: tuple[float, float] | None = None) -> NDArray[np.float32]:
        """A row of features for each doubtful return of the newest sweep. `dip` comes from `Tilt`."""
        sweeps = self.sweeps
        now, earlier = sweeps[0], [sweeps[age] for age in AGES if age < len(sweeps)]
        if dip:
            mark_floor(now, *dip)
        table = np.empty((pick_doubtful(now, earlier), len(NAMES)), np.float32)
        describe_shape(now, table)
        describe_past(now, earlier, table)
        describe_riders(now, earlier, table)
        describe_segments(now, table)
        describe_movers(now, earlier, table)
        return table

    def _measure(self, odometry: Pose | None) -> Motion | None:
        before, self._odometry = self._odometry, odometry
        if before is None or odometry is None:
            return None
        step = before.inverse() @ odometry
        return (step.x, step.y, step.yaw) if abs(step.x) + abs(step.y) < LONGEST_STEP else None


def world_points(sweep: Sweep, rows: NDArray[np.integer]) -> Points:
    """Where these doubtful returns are in the frame that the history's sweeps share."""
    beams = np.asarray(sweep.beam)[rows]
    return to_world(np.asarray(sweep.px)[beams] + 1j * np.asarray(sweep.py)[beams], sweep)


def to_world(points: Points, sweep: Sweep) -> Points:
    return points.astype(complex) * rect(1, sweep.yaw) + complex(sweep.x, sweep.y)


def from_world(points: Points, sweep: Sweep) -> Points:
    return (points - complex(sweep.x, sweep.y)) * rect(1, -sweep.yaw)
