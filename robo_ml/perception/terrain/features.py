"""The features of one stream's window, named `stream.channel.kind`."""

from __future__ import annotations

from functools import lru_cache
from math import nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.terrain import features_loops

HOP = 0.5  # seconds between windows
HOPS = 3  # in a window
LENGTH = HOP * HOPS
EDGES = np.array([1, 3, 5, 8, 12, 18, 27, 40, 56, 84, 130, 200, 320, 500], np.intp)  # cycles a window
MOST_CHANNELS = 32  # more are averaged in runs of neighbours
MOMENTS = "mean", "size", "logvar", "peak"
CHANNELS = {"imu": ("wx", "wy", "wz", "ax", "ay", "az"), "odom": ("speed", "turn")}
RATE_TOLERANCE = 1.4  # factor by which a sensor's rate may stray
GRAVITY = 9.81


class Sensor(NamedTuple):
    width: int
    rate: float
    frame: str = ""

    def matches(self, other: Sensor) -> bool:
        same_rate = self.rate / RATE_TOLERANCE <= other.rate <= self.rate * RATE_TOLERANCE
        return same_rate and (self.width, self.frame) == (other.width, other.frame)

    def __str__(self) -> str:
        return f"{self.width} channels at {self.rate:.0f} Hz" + (f" in frame {self.frame}" if self.frame else "")


@lru_cache(maxsize=256)
def taper(count: int) -> NDArray[np.float64]:
    """A Tukey window, scaled so that the powers of a real spectrum add up to the variance."""
    ramp = np.minimum(np.arange(1, count + 1), np.arange(count, 0, -1)) / (count + 1)
    shape = np.sin(np.pi / 2 * np.minimum(4 * ramp, 1)) ** 2
    return shape * sqrt(2 / count / (shape @ shape))


class Describer:
    """Samples count as evenly spaced: jitter comes from their delivery far more often than from the sensor."""

    def __init__(self, stream: str, sensor: Sensor) -> None:
        self._stream = stream
        channels = CHANNELS.get(stream) or tuple(map(str, range(min(sensor.width, MOST_CHANNELS))))
        self._edges = EDGES[(sensor.rate * LENGTH / 2 >= EDGES * 1.2) & (stream != "odom")]
        kinds = *MOMENTS, *(f"band{band}" for band in range(len(self._edges)))
        self._shape = len(channels), len(kinds)
        self.names = tuple(f"{stream}.{channel}.{kind}" for channel in channels for kind in kinds)

    def describe(self, samples: NDArray[np.float64], out: NDArray[np.float64]) -> None:
        """Write the features of `samples`, at least three rows of them, to `out`."""
        table = out.reshape(self._shape)
        series = np.empty((len(table), len(samples)))
        features_loops.pool(samples, series)
        features_loops.moments(series, self._stream == "tactile", table)
        if len(self._edges):
            series *= taper(len(samples))
            features_loops.bands(np.ascontiguousarray(np.fft.rfft(series)).view(np.float64), self._edges, table)

    def roughness(self, features: NDArray[np.float64]) -> float:
        """RMS vibration in m/s^2. Without an IMU: the shaking that would make a weight's force vary as much."""
        table = features.reshape(self._shape)
        if self._stream == "imu":
            return sqrt(np.exp(table[3:, 2]).sum())
        live = table[table[:, 1] > 0]
        return GRAVITY * sqrt(np.exp(live[:, 2]).sum() / (live[:, 1] @ live[:, 1] + 1e-9)) if len(live) else nan
