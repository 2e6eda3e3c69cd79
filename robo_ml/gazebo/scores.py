"""Scores the nodes' answers against the simulator's truth."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import dist
from typing import Any

import numpy as np

from robo_ml.gazebo import layout, truth
from robo_ml.perception.frames import Frames
from robo_ml.perception.samples import Scan

DOOR_STATES = ("wall", "closed", "open")
DOOR_RANGE = 3.0  # m
BUMP_RANGE = 2.5  # m, within which Nav2 marks them
SETTLE = {"door": 1.0, "floor": 2.0}  # seconds allowed for an answer to follow a change
MOVING = 0.1  # m/s
AJAR = 0.02  # rad from either stop beyond which a leaf is on the move


class Judge:
    def __init__(self) -> None:
        self.poses = Frames()
        """The simulator's own poses."""
        self._scans: Counter[str] = Counter()
        self._seen, self._removed = np.zeros((2, len(truth.KINDS)), int)
        self._floors: dict[int, Counter[str]] = defaultdict(Counter)
        self._doors: dict[str, list[bool]] = {state: [] for state in DOOR_STATES}
        self._since: dict[str, tuple[str | None, float]] = {}
        self._bumps: set[bool] = set()

    def scan(self, raw: Scan, filtered: Sequence[float] | None) -> None:
        """`filtered` is None if the node never answered."""
        self._scans.update(sent=1, answered=int(filtered is not None))
        robot = self.poses.lookup(truth.WORLD, truth.ROBOT, raw.stamp)
        if robot is None or filtered is None:
            return
        hits = np.flatnonzero(np.isfinite(raw.ranges))
        points = truth.scan_points(robot @ truth.LASER, raw.angle_min + raw.step * hits, raw.ranges[hits].astype(float))
        kinds = truth.kinds_of(points, self.poses, raw.stamp)
        if kinds is not None:
            known = kinds != truth.UNSURE
            np.add.at(self._seen, kinds[known], 1)
            np.add.at(self._removed, kinds[known & np.isnan(np.asarray(filtered)[hits])], 1)

    def floor(self, stamp: float, speed: float, cluster: int) -> None:
        robot = self.poses.lookup(truth.WORLD, truth.ROBOT, stamp)
        if robot is None:
            return
        floor = layout.floor_at(robot.x)
        if self._held("floor", floor, stamp) >= SETTLE["floor"] and speed > MOVING:
            self._floors[cluster][floor] += 1

    def doors(self, stamp: float, beliefs: Mapping[str, Sequence[float]]) -> None:
        """`beliefs` has the chances of DOOR_STATES by door. A door in view that is missing from it counts as wrong."""
        for name, door in (layout.DOORS | layout.DECOYS).items():
            state = self._state_in_view(name, door, stamp)
            if self._held(name, state, stamp) >= SETTLE["door"] and state:
                self._doors[state].append(name in beliefs and DOOR_STATES[np.argmax(beliefs[name])] == state)

    def bump(self, point: layout.Point, robot: layout.Point) -> None:
        """A published bump point, in the world. Bumps are held by odometry, so far ones drift with it."""
        if dist(point, robot) <= BUMP_RANGE:
            self._bumps.add(dist(point, layout.LOW_BOX) < max(layout.LOW_BOX_SIZE))

    def _held(self, subject: str, state: str | None, stamp: float) -> float:
        if subject not in self._since or self._since[subject][0] != state:
            self._since[subject] = state, stamp
        return stamp - self._since[subject][1]

    def _state_in_view(self, name: str, door: layout.Doorway, stamp: float) -> str | None:
        """None unless the robot is near, within 63 degrees of straight on, and the leaf is at rest."""
        robot = self.poses.lookup(truth.WORLD, truth.ROBOT, stamp)
        if robot is None or dist(robot[:2], door[:2]) > DOOR_RANGE:
            return None
        if abs(robot.y - door.y) > max(2 * abs(robot.x - door.x), layout.DOOR_WIDTH / 2):
            return None
        if not door.swing:
            return "wall"
        leaf = truth.part_pose(self.poses, name, stamp)
        if leaf is None or AJAR < abs(leaf.yaw) < layout.OPEN_ANGLE - AJAR:
            return None
        return "closed" if abs(leaf.yaw) <= AJAR else "open"

    def scores(self) -> dict[str, Any]:
        """Each score is a pair: how many, out of how many. A cluster stands for the floor that it is most often on."""
        clusters = {cluster: floors for cluster, floors in self._floors.items() if cluster >= 0}
        right: Counter[str] = Counter()
        for floors in clusters.values():
            right.update(dict(floors.most_common(1)))
        total = sum(self._floors.values(), Counter())
        return {
            "scans answered": [self._scans["answered"], self._scans["sent"]],
            "returns removed": {k: [int(self._removed[n]), int(self._seen[n])] for n, k in enumerate(truth.KINDS)},
            "floors right": {floor: [right[floor], total[floor]] for floor in layout.ROOMS},
            "floors in their main cluster": {
                floor: [max((floors[floor] for floors in clusters.values()), default=0), total[floor]]
                for floor in layout.ROOMS
            },
            "clusters": len(clusters),
            "doors right": {state: [sum(calls), len(calls)] for state, calls in self._doors.items()},
            "low box marked": True in self._bumps,
            "bumps marked elsewhere": False in self._bumps,
        }


def describe(score: Any) -> str:
    if isinstance(score, dict):
        return ", ".join(f"{name} {describe(part)}" for name, part in score.items())
    if isinstance(score, list):
        return f"{score[0]}/{score[1]} ({score[0] / max(score[1], 1):.1%})"
    return str(score).lower()
