"""The robot's own body: returns inside its footprint that stay where they are while it moves."""

from __future__ import annotations

from math import dist, hypot

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.perception.obstacles.features import TRUSTED_FIT
from robo_ml.perception.obstacles.footprint import Points, flattened, moved, stretch_inside
from robo_ml.perception.obstacles.history import History, anticlockwise
from robo_ml.perception.obstacles.robot_loops import find_body
from robo_ml.perception.obstacles.sweep_loops import Sweep
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Scan

BEARINGS = 720
STRIDE = 0.05  # metres of travel between lessons, well above the jitter of scan matching
LEVER = 0.2  # metres of travel that a radian of turning counts as


class Body:
    def __init__(self, outline: Points | None) -> None:
        """Without an outline it only holds on to what was learned."""
        self._outline = np.zeros(3, complex) if outline is None else outline
        self._parts = np.zeros((BEARINGS, 2))
        self._inside = np.zeros((BEARINGS, 2))
        self._mount: Pose | None = None
        self._since = 0.0, 0.0, 0.0

    def take_out(self, sweep: Sweep, scan: Scan, mount: Pose, travel: float) -> NDArray[np.uint8]:
        """1 for each beam that hit the body. Those returns leave the sweep, so that they mislead nothing else."""
        if self._mount is None or dist(mount, self._mount) > 0.002:
            self._fit_to(mount)
        found = np.zeros(sweep.n, np.uint8)
        find_body(sweep, *anticlockwise(scan), self._inside, self._parts, travel, found)
        return found

    def travel(self, history: History) -> float:
        """The distance to credit for the last scan's motion: 0 until the robot has surely moved a stride."""
        if not history.sweeps or history.sweeps[0].fit < TRUSTED_FIT:  # wheels alone may be spinning
            return 0.0
        (x, y, yaw), (dx, dy, turn) = self._since, history.motion
        self._since = x + dx, y + dy, yaw + turn
        distance = hypot(x + dx, y + dy) + LEVER * abs(yaw + turn)
        if distance < STRIDE:
            return 0.0
        self._since = 0.0, 0.0, 0.0
        return min(distance, 2 * STRIDE)

    def covers(self, points: Points, margin: float) -> NDArray[np.bool_]:
        """Whether points in the laser's frame are at least `margin` inside the footprint, along their beams."""
        enter, leave = self._inside[(np.angle(points) / (2 * np.pi) % 1 * BEARINGS).astype(int) % BEARINGS].T
        return (abs(points) >= enter + margin * (enter > 0)) & (abs(points) < leave - margin)

    def state(self) -> State:
        return {"parts": self._parts.copy()}

    def restore(self, state: State) -> None:
        self._parts = stored_array(state, "parts", (BEARINGS, 2))

    def _fit_to(self, mount: Pose) -> None:
        self._mount, origin = mount, complex(mount.x, mount.y)
        rays = moved(np.exp(2j * np.pi * np.arange(BEARINGS + 1) / BEARINGS), flattened(mount)) - origin
        enter, leave = stretch_inside(self._outline, origin, rays).T
        self._inside = np.column_stack([np.maximum(enter[1:], enter[:-1]), np.minimum(leave[1:], leave[:-1])])
