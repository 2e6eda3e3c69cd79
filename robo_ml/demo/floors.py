"""What an IMU, a taxel array and the wheel motors feel on a few generated floors."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

GRAVITY = 9.81
RING = 32  # samples for which a jolt rings on


class Floor(NamedTuple):
    shake: float
    """RMS vertical acceleration at 1 m/s, in m/s^2."""
    pitch: float
    """Hz at which the robot rings on it."""
    sway: float
    """Sideways shaking, as a share of the vertical."""
    drag: float
    """Motor effort at a crawl."""
    softness: float
    """How evenly it spreads the load over the taxels, from 0 to 1."""


FLOORS = {
    "tile": Floor(0.6, 28.0, 0.3, 0.6, 0.1),
    "carpet": Floor(0.25, 5.0, 0.5, 1.6, 0.9),
    "gravel": Floor(3.0, 13.0, 0.9, 2.4, 0.4),
    "wood": Floor(0.45, 17.0, 0.2, 0.8, 0.25),
    "grass": Floor(1.4, 3.0, 0.7, 3.2, 0.7),
}


class Ride:
    """Readings that carry on from call to call. `speed` is in m/s and `turn` in rad/s."""

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self._jolts: dict[tuple[str, int], NDArray[np.float64]] = {}

    def imu(self, floor: str, speed: float, turn: float, count: int, rate: float = 100.0) -> NDArray[np.float64]:
        """Rows of angular velocity, then acceleration."""
        ground = FLOORS[floor]
        axes = np.array([0.06 * ground.sway, 0.05, 0.02 * ground.sway, 0.4, ground.sway, 1.0])
        shaking = self._ringing("imu", ground, count, 6, rate) * axes * ground.shake * _pace(speed, turn)
        noise = self._rng.normal(size=(count, 6)) * [0.001, 0.001, 0.001, 0.01, 0.01, 0.01]
        return shaking + noise + [0.0, 0.0, turn, 0.0, speed * turn, GRAVITY]

    def taxels(
        self, floor: str, speed: float, count: int, rate: float = 50.0, width: int = 16, pressure: float = 1.0
    ) -> NDArray[np.float64]:
        """Rows of raw counts from a pad that slides over the floor."""
        ground = FLOORS[floor]
        load = 200 * pressure * np.exp(-(1 - ground.softness) * np.linspace(-1, 1, width) ** 2)
        texture = self._ringing("taxels", ground, count, width, rate) * 0.03 * ground.shake * _pace(speed, 0.0)
        return load * (1 + texture) + self._rng.normal(0, 0.5, (count, width))

    def efforts(self, floor: str, speed: float, turn: float, count: int) -> NDArray[np.float64]:
        """Rows of the left and the right motor's effort."""
        ground, pace = FLOORS[floor], _pace(speed, turn)
        effort = ground.drag * (min(1.0, 20 * pace) + 0.3 * pace) + 0.3 * turn * np.array([-1.0, 1.0])
        return effort + self._rng.normal(0, 0.01 + 0.05 * ground.shake * pace, (count, 2))

    def _ringing(self, stream: str, ground: Floor, count: int, width: int, rate: float) -> NDArray[np.float64]:
        """Random jolts through a damped spring, with an RMS of 1."""
        steps = np.arange(RING)
        response = np.exp(-steps / 5) * np.cos(2 * np.pi * ground.pitch / rate * steps)
        before = self._jolts.get((stream, width), np.zeros((RING - 1, width)))
        jolts = np.vstack([before, self._rng.normal(size=(count, width))])
        self._jolts[stream, width] = jolts[count:]
        if not count:
            return np.empty((0, width))
        return np.lib.stride_tricks.sliding_window_view(jolts, RING, axis=0) @ response[::-1] / np.linalg.norm(response)


def _pace(speed: float, turn: float) -> float:
    """How fast the wheels roll, in m/s."""
    return abs(speed) + 0.2 * abs(turn)
