"""Where everything stands in the Gazebo building, in metres. The world file and the scores both come from here.

Three rooms lie in a row along x. The tour goes out along the south lane and comes back along the north one.
"""

from __future__ import annotations

from typing import NamedTuple

Point = tuple[float, float]

WIDTH = 5.0
SOUTH_LANE, NORTH_LANE = 1.25, 3.75
ROOMS = {"smooth": (-3.0, 5.0), "tiles": (5.0, 9.0), "rubble": (9.0, 13.0)}
"""Each floor, and the stretch of x that it covers."""

WALL_THICKNESS = 0.1
DOOR_WIDTH = 0.9
LEAF_THICKNESS = 0.04
OPEN_ANGLE = 1.57
LASER_HEIGHT = 0.22  # as in rover/model.sdf


class Doorway(NamedTuple):
    """A gap in a wall that runs along y. The leaf hangs on the south jamb."""

    x: float
    y: float
    swing: int
    """-1 if the leaf opens towards the east, 1 towards the west, 0 if this is solid wall."""

    @property
    def jambs(self) -> tuple[Point, Point]:
        return (self.x, self.y - DOOR_WIDTH / 2), (self.x, self.y + DOOR_WIDTH / 2)


DOORS = {
    "lab_south": Doorway(5.0, SOUTH_LANE, -1),
    "yard_south": Doorway(9.0, SOUTH_LANE, -1),
    "yard_north": Doorway(9.0, NORTH_LANE, 1),
    "lab_north": Doorway(5.0, NORTH_LANE, 1),
}
DECOYS = {"decoy": Doorway(13.0, 2.5, 0)}
"""Listed in the door file as doubtful."""

LEG_RADIUS = 0.012
LEGS = [(x, y) for x in (6.6, 7.4) for y in (2.2, 2.8)] + [(x, y) for x in (2.0, 2.4) for y in (0.25, 0.6)]

WALKER_START = (1.0, 2.3)
WALKER_STROLL = 3.0  # along x
WALKER_SPEED = 0.8  # m/s
WALKER_LEG_RADIUS = 0.055
WALKER_LEGS = [(0.12, 0.09), (-0.12, -0.09)]

RAMP = [(1.2, 0.0), (2.2, 0.12), (2.6, 0.12), (3.6, 0.0)]
"""The x and the height of each fold. It lies across the north lane."""
RAMP_WIDTH = 1.2

LOW_BOX = (0.0, 0.45)
LOW_BOX_SIZE = (0.5, 0.3, 0.12)
"""Under the laser, so that only the bumper finds it."""

DUST = (11.5, 4.3)
DUST_REACH = 1.2


def walls() -> list[tuple[Point, Point]]:
    """The centre line of each piece of wall."""
    west, east = ROOMS["smooth"][0], ROOMS["rubble"][1]
    pieces = [((west, y), (east, y)) for y in (0.0, WIDTH)]
    for x in sorted({x for room in ROOMS.values() for x in room}):
        jambs = sorted(jamb for door in DOORS.values() if door.x == x for jamb in door.jambs)
        ends = [(x, 0.0), *jambs, (x, WIDTH)]
        pieces += zip(ends[::2], ends[1::2], strict=True)
    return pieces


def floor_at(x: float) -> str:
    return next((name for name, (_, east) in ROOMS.items() if x < east), "rubble")
