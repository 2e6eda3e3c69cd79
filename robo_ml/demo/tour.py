"""An endless drive round the demo's building, as the messages that a robot would record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.demo import building
from robo_ml.demo.floors import Ride
from robo_ml.demo.lidar import LIDARS, Lidar
from robo_ml.demo.phantoms import Dust, Glare, Phantom, Speckle, Veil
from robo_ml.messages.inputs import TF
from robo_ml.messages.outputs import GRID, grid, header
from robo_ml.messages.wiring import Fields, Topic
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Scan

START = 1_700_000_000.0
SPELL = 8.0  # seconds for which speed and weather stay the same
DOOR_SPELL = 30.0  # mean seconds between a door's movements
BUMP_RATE = 0.25  # bumps a second on gravel, whose stones the laser misses; no other floor has any
LASER = Pose(0.1, 0.0, 0.2)
PARAMETERS = "/**:\n  ros__parameters:\n    robot_radius: 0.17\n"

SCAN = Topic("scan", "sensor_msgs/msg/LaserScan")
IMU = Topic("imu", "sensor_msgs/msg/Imu")
ODOM = Topic("odom", "nav_msgs/msg/Odometry")
TACTILE = Topic("tactile", "std_msgs/msg/Float32MultiArray")
CONTACT = Topic("contact", "std_msgs/msg/Bool")
MOVING, STATIC, MAP = Topic("tf", TF), Topic("tf_static", TF, latched=True), Topic("map", GRID, latched=True)

Message = tuple[float, Topic, Fields]


class Moment(NamedTuple):
    """The messages since the last scan, ending with this one, and the truth at its time."""

    stamp: float
    messages: list[Message]
    beams: NDArray[np.uint8]
    floor: str
    doors_in_view: dict[str, bool]
    """Whether each door that the laser has a fair view of is open."""


@dataclass(frozen=True)
class Tour:
    seed: int = 0
    lidar: Lidar = LIDARS["spinner"]
    imu_rate: float = 100.0
    taxels: int = 16
    taxel_rate: float = 50.0
    clean_air: bool = False
    start: float = START

    def __iter__(self) -> Iterator[Moment]:
        rng, ride, period = np.random.default_rng(self.seed), Ride(self.seed), 1 / self.lidar.rate
        place, yaw, goal = building.ROUTE[0], 0.0, 1
        is_open = dict.fromkeys(building.DOORS, False)
        for number in count():
            stamp = self.start + number * period
            if number % round(SPELL / period) == 0:
                pace, weather = rng.uniform(0.35, 0.65), [] if self.clean_air else _weather(rng)
            goal += abs(building.ROUTE[goal % len(building.ROUTE)] - place) < 0.25
            error = float(np.angle((building.ROUTE[goal % len(building.ROUTE)] - place) * np.exp(-1j * yaw)))
            speed, turn = pace * max(0.3, 1 - abs(error)), max(-1.2, min(1.2, 3 * error))
            place, yaw = place + speed * period * complex(np.exp(1j * yaw)), yaw + turn * period
            for name, span in building.DOORS.items():
                needed = name != "store" and abs(sum(span) / 2 - place) < 1.6
                is_open[name] = needed or is_open[name] != (rng.random() < period / DOOR_SPELL)

            floor, pose = building.floor_at(place), Pose.planar(place.real, place.imag, yaw)
            eye, scene = complex(*(pose @ LASER)[:2]), building.scene(is_open)
            scan, beams = self.lidar.scan(scene, stamp, eye, yaw, rng, weather)
            bumped = floor == "gravel" and rng.random() < BUMP_RATE * period
            messages = [
                *(self._once(stamp - period) if number == 0 else ()),
                *self._touch(ride, stamp, floor, speed, turn),
                *_motion(stamp, pose, speed * rng.normal(1, 0.02), turn),
                (stamp, CONTACT, {"data": bool(bumped)}),
                (stamp, SCAN, _scan_fields(scan)),
            ]
            seen = {name: is_open[name] for name, span in building.DOORS.items() if _in_view(eye, span)}
            yield Moment(stamp, messages, beams, floor, seen)

    def _once(self, stamp: float) -> list[Message]:
        walls = grid(header(stamp, "map"), building.MAP_ORIGIN, building.MAP_CELL, building.occupancy())
        return [
            (stamp, STATIC, {"transforms": [_link(stamp, "base_link", self.lidar.frame, LASER)]}),
            (stamp, MAP, walls),
        ]

    def _touch(self, ride: Ride, stamp: float, floor: str, speed: float, turn: float) -> list[Message]:
        def times(rate: float) -> list[float]:
            return [stamp - back / rate for back in reversed(range(round(rate / self.lidar.rate)))]

        imu, touch = times(self.imu_rate), times(self.taxel_rate)
        shaking = ride.imu(floor, speed, turn, len(imu), self.imu_rate).tolist()
        pressures = ride.taxels(floor, speed, len(touch), self.taxel_rate, self.taxels).astype(np.float32)
        messages: list[Message] = [(t, IMU, _imu_fields(t, row)) for t, row in zip(imu, shaking, strict=True)]
        messages += [(t, TACTILE, {"data": row}) for t, row in zip(touch, pressures, strict=True)]
        return sorted(messages, key=lambda message: message[0])


def _weather(rng: np.random.Generator) -> list[Phantom]:
    passing: list[Phantom] = [Speckle(rng.uniform(0.005, 0.03)), Glare(rng.uniform(-np.pi, np.pi)), Veil()]
    return [Dust(building.DUSTY_SPOT, 0.6, 1.2), *(kind for kind in passing if rng.random() < 0.4)]


def _in_view(eye: complex, span: tuple[complex, complex]) -> bool:
    """Within 2.5 m, and no more than 60 degrees from straight on. No wall of this building hides such a door."""
    offset = (eye - sum(span) / 2) / (span[1] - span[0]) * abs(span[1] - span[0])
    return 0.4 < abs(offset) < 2.5 and abs(offset.imag) > 0.5 * abs(offset)


def _named(names: str, values: Any) -> Fields:
    return {name: float(value) for name, value in zip(names, values, strict=True)}


def _link(stamp: float, parent: str, child: str, pose: Pose) -> Fields:
    motion = {"translation": _named("xyz", pose[:3]), "rotation": _named("xyzw", pose[3:])}
    return {"header": header(stamp, parent), "child_frame_id": child, "transform": motion}


def _motion(stamp: float, pose: Pose, speed: float, turn: float) -> list[Message]:
    odometry = {
        "header": header(stamp, "odom"),
        "child_frame_id": "base_link",
        "pose": {"pose": {"position": _named("xyz", pose[:3]), "orientation": _named("xyzw", pose[3:])}},
        "twist": {"twist": {"linear": {"x": float(speed)}, "angular": {"z": float(turn)}}},
    }
    links = [_link(stamp, "map", "odom", Pose()), _link(stamp, "odom", "base_link", pose)]
    return [(stamp, MOVING, {"transforms": links}), (stamp, ODOM, odometry)]


def _imu_fields(stamp: float, row: list[float]) -> Fields:
    return {
        "header": header(stamp, "base_link"),
        "orientation": {"w": 1.0},
        "angular_velocity": _named("xyz", row[:3]),
        "linear_acceleration": _named("xyz", row[3:]),
    }


def _scan_fields(scan: Scan) -> Fields:
    return {
        "header": header(scan.stamp, scan.frame),
        "angle_min": scan.angle_min,
        "angle_max": scan.angle_min + scan.step * (len(scan.ranges) - 1),
        "angle_increment": scan.step,
        "range_min": scan.range_min,
        "range_max": scan.range_max,
        "ranges": scan.ranges,
        "intensities": scan.intensities,
    }
