"""Cuts streams of any rate into overlapping windows, and describes each. The node, `train` and `explore` share it."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, dist, inf, isfinite, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import MAX_CHANNELS, Imu, Odometry, Sample, Signal
from robo_ml.perception.terrain.features import HOP, HOPS, LENGTH, RATE_TOLERANCE, Describer, Sensor

LEAST_SAMPLES = 3  # in a window
ROOM, ROW_COST = 1 << 22, 1024  # numbers kept of a stream in a hop, and what a sample counts for besides its own
REMEASURE = 20  # hops at another rate or width after which a stream counts as another sensor
STILL_SPEED = 0.01  # m/s
STILL_TURN = 0.02  # rad/s
FEELERS = "imu", "tactile", "wrench"  # where roughness comes from, best first


@dataclass(slots=True)
class Window:
    """The last 1.5 s of every stream, up to `stamp`."""

    stamp: float
    names: tuple[str, ...]
    """Such as `imu.az.band3`. They change when a stream starts late, so align by name."""
    values: NDArray[np.float64]
    """NaN where a stream is silent or a channel dead."""
    raw: dict[str, NDArray[np.float64]]
    """Samples by channels, oldest first, of each stream that is not silent."""
    sensors: dict[str, Sensor]
    speed: float
    """Over the last hop. NaN without odometry, as is `turn`."""
    turn: float
    moving: bool
    """False only where odometry says that the robot stands."""
    steady: bool
    """The robot moved all through the window."""
    roughness: float


class Stream:
    """One stream's samples: those of this hop as they came, and those of the last hops as arrays."""

    def __init__(self, name: str) -> None:
        self.name, self.frame = name, ""
        self.rows: list[Any] = []
        self.sensor: Sensor | None = None
        self.first: float | None = None
        self.last, self._room = 0.0, ROOM
        self._blocks: deque[NDArray[np.float64]] = deque(maxlen=HOPS)
        self._counted = self._odd = 0

    def clear(self) -> None:
        self.rows, self._room, self._counted, self.first = [], ROOM, 0, None
        self._blocks.clear()

    def add(self, stamp: float, values: Any) -> None:
        if self._room > 0:
            self._room -= len(values) + ROW_COST
            self.rows.append(values)
            self.last = stamp
            if self.first is None:
                self.first = stamp

    def hop(self) -> NDArray[np.float64] | None:
        """End a hop. Gives the window's samples, unless there are too few or too many for this sensor."""
        rows, self.rows, self._room = self.rows, [], ROOM
        if not rows:
            self.clear()
            return None
        known = self.sensor if self._odd < REMEASURE else None
        width = known.width if known else self._blocks[-1].shape[1] if self._blocks else len(rows[0])
        if set(map(len, rows)) != {width}:
            rows = [row for row in rows if len(row) == width]
        self._blocks.append(np.array(rows, np.float64).reshape(len(rows), width))
        self._counted += len(rows)
        if not rows and not known:
            self.clear()
        if len(self._blocks) < HOPS or len(samples := np.concatenate(self._blocks)) < LEAST_SAMPLES:
            self._strayed(not rows)
            return None
        if not known:
            if self.first is None or self.last - self.first < HOP:
                return None
            rate = (self._counted - 1) / (self.last - self.first)
            known = self.sensor = Sensor(width, rate, self.frame)
            self._odd = 0
        expected = known.rate * LENGTH
        if self.name != "odom" and not expected / RATE_TOLERANCE - 1 <= len(samples) <= expected * RATE_TOLERANCE + 1:
            self._strayed(True)
            return None
        self._odd = 0
        return samples

    def _strayed(self, odd: bool) -> None:
        self._odd += odd
        if odd and self._odd == REMEASURE:
            self.clear()


class Windows:
    """Samples in, a window out at every whole half second in which some sensor other than odometry was heard."""

    def __init__(self) -> None:
        self._streams: dict[str, Stream] = {}
        self._sensors: dict[str, Sensor] = {}
        self._parts: dict[str, tuple[Describer, slice]] = {}
        self._names: tuple[str, ...] = ()
        self.rewind()

    def rewind(self) -> None:
        self._due = -inf
        self._moved = 0
        self._pose: Pose | None = None
        self._pose_before: Pose | None = None
        self._motion, self._motion_stamp = (nan, nan), -inf
        for stream in self._streams.values():
            stream.clear()

    def feed(self, sample: Sample) -> Sequence[Window]:
        values: Any
        if type(sample) is Imu:
            name, values = "imu", sample.values
        elif type(sample) is Signal and 0 < sample.values.size <= MAX_CHANNELS:
            name, values = sample.stream, sample.values.ravel()
        elif type(sample) is Odometry:
            name, values = "odom", (sample.speed, sample.turn)
        else:
            return ()
        ended = self._end_hop(sample.stamp) if sample.stamp > self._due else ()
        stream = self._streams.get(name)
        if stream is None:
            stream = self._streams[name] = Stream(name)
            stream.frame = sample.frame if isinstance(sample, Imu) else ""
        stream.add(sample.stamp, values)
        if type(sample) is Odometry:
            self._pose = sample.pose
        return ended

    def _end_hop(self, now: float) -> Sequence[Window]:
        stamp = self._due
        moving = self._is_moving(stamp)
        self._moved = self._moved + 1 if moving else 0
        raw = {name: samples for name, stream in self._streams.items() if (samples := stream.hop()) is not None}
        windows = (self._window(stamp, raw, moving),) if raw.keys() - {"odom"} else ()
        if now > stamp + HOP:
            self.rewind()
        self._due = ceil(now / HOP) * HOP
        return windows

    def _is_moving(self, stamp: float) -> bool:
        """By the odometry's speeds or, as some drivers leave those at zero, by its position."""
        odometry = self._streams.get("odom")
        rows = [row for row in odometry.rows if abs(row[0]) + abs(row[1]) < 1e6] if odometry else []
        before, self._pose_before = self._pose_before, self._pose
        if rows:
            speeds, turns = zip(*rows, strict=True)
            self._motion, self._motion_stamp = (sum(speeds) / len(rows), sum(turns) / len(rows)), stamp
        elif stamp - self._motion_stamp > LENGTH:
            self._motion = nan, nan
        speed, turn = self._motion
        shifted = before is not None and self._pose is not None and dist(before, self._pose) > 2 * STILL_SPEED * HOP
        return shifted or not (abs(speed) < STILL_SPEED and abs(turn) < STILL_TURN)

    def _window(self, stamp: float, raw: dict[str, NDArray[np.float64]], moving: bool) -> Window:
        sensors = {name: stream.sensor for name, stream in self._streams.items() if stream.sensor}
        if sensors != self._sensors:
            self._lay_out(sensors)
        values = np.full(len(self._names), nan)
        for name, samples in raw.items():
            describer, place = self._parts[name]
            describer.describe(samples, values[place])
        felt = (self._parts[name][0].roughness(values[self._parts[name][1]]) for name in FEELERS if name in raw)
        roughness = next(filter(isfinite, felt), nan)
        steady = self._moved >= HOPS
        return Window(stamp, self._names, values, raw, self._sensors, *self._motion, moving, steady, roughness)

    def _lay_out(self, sensors: dict[str, Sensor]) -> None:
        self._sensors, self._parts, self._names = sensors, {}, ()
        for name in sorted(sensors):
            describer = Describer(name, sensors[name])
            self._parts[name] = describer, slice(len(self._names), len(self._names) + len(describer.names))
            self._names += describer.names
