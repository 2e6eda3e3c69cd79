"""The obstacle classifier's topics."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import pi
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robo_ml.errors import InputError
from robo_ml.messages.inputs import contact_input, frame_of, imu_input, scan_input
from robo_ml.messages.outputs import CLOUD, cloud, header
from robo_ml.messages.wiring import Fields, Input, Outgoing, Topic, Wiring
from robo_ml.perception.obstacles.pipeline import ObstaclePipeline
from robo_ml.perception.obstacles.results import Correction, Felt, Judged
from robo_ml.perception.obstacles.settings import ObstacleSettings

LASER = "sensor_msgs/msg/LaserScan"
SCAN = Topic("obstacles/scan", LASER)
PROBABILITY = Topic("obstacles/probability", LASER)
SECTORS = Topic("obstacles/sectors", LASER)
REMOVED = Topic("obstacles/removed", CLOUD)
BUMPS = Topic("obstacles/bumps", CLOUD)
BUMPS_CLEARED = Topic("obstacles/bumps_cleared", CLOUD)

TILT_PERIOD = 0.028  # seconds between the IMU readings that are used
XYZ = "x", "y", "z"
_SCAN_FIELDS = (
    "header",
    "angle_min",
    "angle_max",
    "angle_increment",
    "time_increment",
    "scan_time",
    "range_min",
    "range_max",
)
_POINT_TYPES = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"), start=1))  # sensor_msgs/PointField


def _inputs(settings: ObstacleSettings) -> list[Input]:
    corrections = Input("corrections", settings.corrections_topic, CLOUD, _corrections, command=True)
    return [scan_input(settings), imu_input(settings, TILT_PERIOD), contact_input(settings), corrections]


def _corrections(_: Input, m: Any, stamp: float) -> Sequence[Correction]:
    """Points are real obstacles, unless they have a field `real` that is below a half."""
    fields = [field for field in m.fields if field.name in (*XYZ, "real")]
    try:
        layout: Any = {
            "names": [field.name for field in fields],
            "formats": [(">" if m.is_bigendian else "<") + _POINT_TYPES[field.datatype] for field in fields],
            "offsets": [field.offset for field in fields],
            "itemsize": m.point_step,
        }
        table = np.ndarray((m.height, m.width), layout, bytes(m.data), strides=(m.row_step, m.point_step)).ravel()
        points = np.column_stack([table[axis] for axis in XYZ]).astype(float)
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"a correction must be a whole point cloud with the fields x, y and z ({error})") from None
    real = table["real"] if "real" in layout["names"] else np.ones(len(table))
    verdicts = (True, real >= 0.5), (False, real < 0.5)
    return [Correction(stamp, frame_of(m.header), points[chosen], says) for says, chosen in verdicts if chosen.any()]


def _outgoing(result: Judged | Felt) -> Iterator[Outgoing]:
    if isinstance(result, Felt):
        yield BUMPS, lambda: cloud(header(result.stamp, result.frame), XYZ, result.points)
        if len(result.cleared):
            yield BUMPS_CLEARED, lambda: cloud(header(result.stamp, result.frame), XYZ, result.cleared)
        return
    yield SCAN, lambda: _like_input(result, result.ranges, result.scan.intensities)
    yield PROBABILITY, lambda: _like_input(result, result.scan.ranges, result.probability)
    yield SECTORS, lambda: _sectors(result)
    if result.removed_is_news:
        yield REMOVED, lambda: _removed(result)


def _like_input(judged: Judged, ranges: NDArray[np.float32], intensities: NDArray[np.float32]) -> Fields:
    fields = {name: getattr(judged.scan.message, name) for name in _SCAN_FIELDS}
    fields["ranges"], fields["intensities"] = ranges, intensities
    return fields


def _sectors(judged: Judged) -> Fields:
    """Around the base, or around the laser while its mount is unknown."""
    scan, mount, step = judged.scan, judged.mount, 2 * pi / judged.sector_count
    ranges, probability = judged.sectors()
    return {
        "header": {"stamp": scan.message.header.stamp, "frame_id": judged.base_frame if mount else scan.frame},
        "angle_min": -pi,
        "angle_max": pi - step,
        "angle_increment": step,
        "scan_time": scan.message.scan_time,
        "range_max": min(scan.range_max, 1e6) + (abs(mount.x) + abs(mount.y) if mount else 0.0),
        "ranges": ranges,
        "intensities": probability,
    }


def _removed(judged: Judged) -> Fields:
    points = judged.points(judged.phantom)
    rows = np.zeros((len(points), 4), np.float32)
    rows[:, 0], rows[:, 1], rows[:, 3] = points.real, points.imag, judged.probability[judged.phantom]
    return cloud(judged.scan.message.header, (*XYZ, "probability"), rows)


WIRING = Wiring(
    name="obstacles",
    node="obstacle_classifier",
    settings=ObstacleSettings,
    pipeline=ObstaclePipeline,
    inputs=_inputs,
    topics=lambda _: (SCAN, PROBABILITY, SECTORS, REMOVED, BUMPS, BUMPS_CLEARED),
    outgoing=_outgoing,
)
