"""The names of a doubtful return's features, in the order of columns.pxd.

Each lies between 0 and 1, and its words describe the high end.
"""

from enum import IntEnum

SHAPE = {
    "near_gap": "far in range from both neighbouring beams",
    "far_gap": "far in range from at least one neighbouring beam",
    "second_gap": "far in range from both beams two steps away",
    "bend": "off the line between its neighbours",
    "run_on": "off the line that leads up to it from either side",
    "support": "many nearby beams have a similar range",
    "between": "its range lies between those of its neighbours",
    "in_front": "in front of both neighbours",
    "behind": "behind both neighbours",
    "beside_nothing": "its neighbours have no return",
    "jumpy": "ranges jump about around it",
    "far": "far from the laser",
    "sparse": "the beams are far apart at this range",
    "noisy": "this lidar's ranges are noisy",
    "dim": "dimmer than most of the scan",
    "floor": "where the tilted laser would meet the floor",
    "patchy": "the scan's surfaces are full of holes",
}
PAST = {
    "seen_last": "the last scan had a return here",
    "seen_before": "the scan before last had a return here",
    "seen_best": "some recent scan had a return here",
    "seen_twice": "two recent scans had a return here",
    "seen_roughly": "recent scans had returns within a hand's width",
    "on_surface": "on a surface that a recent scan had",
    "seen_solid": "a recent scan had a wide segment here",
    "streak": "seen here for many scans running",
    "through_last": "the last scan saw through this spot",
    "through": "recent scans saw through this spot",
    "empty": "recent scans had no return in this direction",
    "flickered": "recent scans had lone new returns in this direction",
    "clear": "recent scans saw nothing here, on a lidar that seldom misses",
    "ill_matched": "the scan fits the last one badly",
    "turning": "the robot is turning fast",
    "rides_along": "it keeps its place beside the moving robot",
}
SEGMENT = {
    "paired": "part of a segment of two beams or more",
    "beams": "its segment has many beams",
    "wide": "its segment is wide",
    "rough": "its segment is rough",
    "round": "its segment bulges towards the laser, like a leg",
    "segment_seen": "recent scans had the rest of its segment",
    "segment_through": "recent scans saw through the rest of its segment",
    "flicker_beside": "the beams beside it have lone new returns",
    "flicker_around": "its part of the scan has many lone new returns",
    "flicker_anywhere": "the whole scan has many lone new returns",
    "cloud": "other lone new returns are within half a metre",
}
MOVERS = {
    "follows": "a moving leg was within a step of here in the last scan",
    "followed": "a moving leg was near here in the scan before last",
    "partner": "another moving leg is beside it",
}
FEATURES = SHAPE | PAST | SEGMENT | MOVERS
NAMES = tuple(FEATURES)
TRUSTED_FIT = 0.3  # below this, scan matching has not confirmed the motion
HINT = 0.1  # strength of a mover near by that keeps a return from being an example of a phantom


class Label(IntEnum):
    """What later scans made of a return. SOLID and all after it are real."""

    UNSURE = 0
    MAYBE_MOVER = 1
    PHANTOM = 2
    SOLID = 3
    THIN = 4
    MOVER = 5
