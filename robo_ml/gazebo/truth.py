"""What the laser really hit, worked out from the simulator's poses and the layout."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from robo_ml.gazebo import layout
from robo_ml.perception.frames import Frames
from robo_ml.perception.pose import Pose

WORLD, ROBOT, BUILDING = "tour", "rover", "building"  # frames in the simulator's pose messages
LASER = Pose(z=layout.LASER_HEIGHT)
REAL = ("walls and doors", "thin legs", "walker")
PHANTOMS = ("floor strikes", "dust")
KINDS = (*REAL, *PHANTOMS)
UNSURE = -1
ON = 0.04  # m from a surface within which a return is on it
CLEAR = 0.15  # m from every surface beyond which a return is in the air
Points = NDArray[np.float64]


def scan_points(laser: Pose, angles: Points, ranges: Points) -> Points:
    """Rows of x, y and z in the world."""
    flat = np.column_stack([ranges * np.cos(angles), ranges * np.sin(angles)])
    return flat @ np.array([laser.rotate(1, 0), laser.rotate(0, 1)]) + laser[:3]


def kinds_of(points: Points, poses: Frames, stamp: float) -> NDArray[np.intp] | None:
    """Each point's index in KINDS, or UNSURE. None if the simulator's poses are missing."""
    parts = [pose for name in (*layout.DOORS, "walker") if (pose := part_pose(poses, name, stamp))]
    if len(parts) <= len(layout.DOORS):
        return None
    *leaves, walker = parts
    x, y, z = points.T
    spots = x + 1j * y
    walls = _to_lines(spots, layout.walls()) - layout.WALL_THICKNESS / 2
    doors = _to_lines(spots, [(leaf[:2], leaf.apply(0, layout.DOOR_WIDTH)[:2]) for leaf in leaves])
    gaps = np.array(
        [
            np.minimum(walls, doors - layout.LEAF_THICKNESS / 2),
            _to_points(spots, layout.LEGS) - layout.LEG_RADIUS,
            _to_points(spots, [walker.apply(*leg)[:2] for leg in layout.WALKER_LEGS]) - layout.WALKER_LEG_RADIUS,
        ]
    )
    on_ramp = abs(y - layout.NORTH_LANE) < layout.RAMP_WIDTH / 2
    height = z - on_ramp * np.interp(x, *np.transpose(layout.RAMP))
    gap = gaps.min(axis=0)
    box = _to_points(spots, [layout.LOW_BOX]) < max(layout.LOW_BOX_SIZE)
    free = (gap > CLEAR) & ~box
    in_dust = _to_points(spots, [layout.DUST]) < layout.DUST_REACH
    cases = [gap < ON, free & (height < ON), free & in_dust]
    return np.select(cases, [gaps.argmin(axis=0), *map(KINDS.index, PHANTOMS)], UNSURE)


def part_pose(poses: Frames, name: str, stamp: float) -> Pose | None:
    """The building stands at the world's origin."""
    return poses.lookup(BUILDING, f"{BUILDING}/{name}", stamp)


def _to_points(spots: NDArray, places: list[layout.Point]) -> Points:
    return abs(spots[:, None] - np.array(places) @ [1, 1j]).min(axis=1)


def _to_lines(spots: NDArray, lines: list[tuple[layout.Point, layout.Point]]) -> Points:
    start, end = (np.array(lines) @ [1, 1j]).T
    local = (spots[:, None] - start) / (end - start)
    return (abs(local - local.real.clip(0, 1)) * abs(end - start)).min(axis=1)
