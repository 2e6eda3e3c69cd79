"""The inputs that pipelines share, and how their messages become samples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import copysign, hypot, isfinite, radians, sqrt
from typing import Any, NamedTuple

import numpy as np

from robo_ml.errors import InputError
from robo_ml.messages.fields import numbers_at, parse_path, values_at
from robo_ml.messages.wiring import Input
from robo_ml.perception.atlas import wall_cells
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import MAX_CHANNELS, Contact, Imu, MapSeen, Odometry, Sample, Scan, Signal, Transform
from robo_ml.perception.settings import ContactSettings, ImuSettings, MapSettings, ScanSettings, Settings

FARTHEST = 1e8  # metres: beyond any coordinate on Earth
TF = "tf2_msgs/msg/TFMessage"
MOTION_ROLES = "tf", "tf_static", "odom"


def role(name: str, topic: str, kind: str, decode: Callable[..., Sequence[Sample]], **more: Any) -> Input:
    """An input whose default topic is its role's name."""
    return Input(name, topic, kind, decode, chosen=topic != name, **more)


def scan_input(settings: ScanSettings) -> Input:
    return role("scan", settings.scan_topic, "sensor_msgs/msg/LaserScan", _scan)


def imu_input(settings: ImuSettings, period: float = 0.0) -> Input:
    return role("imu", settings.imu_topic, "sensor_msgs/msg/Imu", _imu, period=period)


def signal_input(name: str, topic: str, kind: str, path: str) -> Input:
    """The numbers under `path` of any message, as the stream `name`."""
    parse_path(path)
    return role(name, topic, kind, _signal, options=path, any_type=True)


class Bumper(NamedTuple):
    path: str
    values: tuple[int, ...]
    frame: str
    bearings: tuple[float, ...]
    side_path: str
    side_names: tuple[str, ...]


def contact_input(s: ContactSettings) -> Input:
    parse_path(s.contact_field), parse_path(s.contact_side_field)
    bearings = tuple(map(radians, s.contact_bearings)) or (0.0,)
    bumper = Bumper(
        s.contact_field, s.contact_values, s.contact_frame, bearings, s.contact_side_field, s.contact_side_names
    )
    return role("contact", s.contact_topic, "std_msgs/msg/Bool", _contact, options=bumper, any_type=True)


def map_input(settings: MapSettings) -> Input:
    topic = "" if settings.map_name else settings.map_topic
    return role("map", topic, "nav_msgs/msg/OccupancyGrid", _map, command=True, latched=True)


def motion_inputs(settings: Settings) -> list[Input]:
    root = "/" if settings.global_tf else ""
    return [
        Input("tf", f"{root}tf", TF, _transforms),
        Input("tf_static", f"{root}tf_static", TF, _transforms, latched=True),
        role("odom", settings.odom_topic, "nav_msgs/msg/Odometry", _odometry),
    ]


def seconds(header: Any) -> float:
    return header.stamp.sec + header.stamp.nanosec * 1e-9


def frame_of(header: Any) -> str:
    """ROS 1 allowed a leading slash."""
    return header.frame_id.lstrip("/")


def pose_of(position: Any, q: Any) -> Pose | None:
    """None if it is not finite. A quaternion of zeros, which some drivers send, is no rotation."""
    x, y, z, qx, qy, qz, qw = position.x, position.y, position.z, q.x, q.y, q.z, q.w
    norm = sqrt(qx * qx + qy * qy + qz * qz + qw * qw)
    if not (abs(x) + abs(y) + abs(z) < FARTHEST and isfinite(norm)):
        return None
    return Pose(x, y, z, qx / norm, qy / norm, qz / norm, qw / norm) if norm > 1e-6 else Pose(x, y, z)


def _scan(_: Input, m: Any, stamp: float) -> Sequence[Sample]:
    ranges, intensities = np.array(m.ranges, np.float32), np.array(m.intensities, np.float32)
    geometry = m.angle_min, m.angle_increment, m.range_min, m.range_max
    return (Scan(stamp, frame_of(m.header), *geometry, ranges, intensities, m.time_increment, m),)


def _imu(_: Input, m: Any, stamp: float) -> Sequence[Sample]:
    turn, push, q = m.angular_velocity, m.linear_acceleration, m.orientation
    orientation = None if m.orientation_covariance[0] == -1 else (q.x, q.y, q.z, q.w)
    return (Imu(stamp, frame_of(m.header), (turn.x, turn.y, turn.z, push.x, push.y, push.z), orientation),)


def _signal(source: Input, m: Any, stamp: float) -> Sequence[Sample]:
    values = numbers_at(m, source.options)
    if len(values) > MAX_CHANNELS:
        raise InputError(f"a message has {len(values)} numbers, more than the limit of {MAX_CHANNELS}")
    return (Signal(stamp, source.role, values),) if len(values) else ()


def _contact(source: Input, m: Any, stamp: float) -> Sequence[Sample]:
    bumper: Bumper = source.options
    readings = values_at(m, bumper.path)
    sides = values_at(m, bumper.side_path) if bumper.side_path else range(len(readings))
    touches = []
    for place, reading in enumerate(readings):
        if reading in bumper.values if bumper.values else reading and reading == reading:
            side = sides[min(place, len(sides) - 1)] if len(sides) else 0
            if side in bumper.side_names:
                side = bumper.side_names.index(side)
            if isinstance(side, str):
                touches.append(Contact(stamp, True, bumper.bearings[0], side.lstrip("/")))
            else:
                bearing = bumper.bearings[int(side) if 0 <= side < len(bumper.bearings) else 0]
                touches.append(Contact(stamp, True, bearing, bumper.frame))
    if touches or not readings:  # an empty list is silence, not a reading
        return list({(touch.bearing, touch.frame): touch for touch in touches}.values())
    return (Contact(stamp, False),)


def _map(_: Input, m: Any, stamp: float) -> Sequence[Sample]:
    origin = pose_of(m.info.origin.position, m.info.origin.orientation)
    if origin is None or not 0 < m.info.resolution < 1e3 or not m.info.width:
        return ()
    row, column = np.divmod(np.flatnonzero(np.asarray(m.data) >= 65), m.info.width)
    walls = (column + 0.5 + 1j * (row + 0.5)) * m.info.resolution * np.exp(1j * origin.yaw) + complex(*origin[:2])
    return (MapSeen(stamp, wall_cells(np.column_stack([walls.real, walls.imag]))),)


def _transforms(source: Input, m: Any, stamp: float) -> Sequence[Sample]:
    return [
        Transform(seconds(t.header) or stamp, frame_of(t.header), t.child_frame_id.lstrip("/"), pose, source.latched)
        for t in m.transforms
        if (pose := pose_of(t.transform.translation, t.transform.rotation))
    ]


def _odometry(_: Input, m: Any, stamp: float) -> Sequence[Sample]:
    place, twist = m.pose.pose, m.twist.twist
    speed = copysign(hypot(twist.linear.x, twist.linear.y), twist.linear.x)
    pose = pose_of(place.position, place.orientation)
    return (Odometry(stamp, frame_of(m.header), m.child_frame_id.lstrip("/"), pose, speed, twist.angular.z),)
