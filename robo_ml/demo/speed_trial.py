"""Speed advice against each fixed limit, on the demo's route: `python -m robo_ml.demo.speed_trial`."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from robo_ml.demo import building
from robo_ml.demo.floors import Ride
from robo_ml.perception.frames import Frames
from robo_ml.perception.samples import Imu, Odometry, Sample
from robo_ml.perception.terrain.advice import SHARES
from robo_ml.perception.terrain.limits import Limit
from robo_ml.perception.terrain.pipeline import TerrainPipeline
from robo_ml.perception.terrain.settings import TerrainSettings

MAX_SPEED, BUDGET = 0.8, 1.5  # m/s and m/s^2
ACCELERATION = 1.0  # m/s^2
STEP, IMU_RATE = 0.1, 100  # seconds and Hz
TOLERATED = 0.1  # the share of time over budget that still counts as within it
LEARNING, SCORED = 600.0, 600.0  # seconds

_CORNERS = np.array([*building.ROUTE, building.ROUTE[0]])
_MARKS = np.cumsum([0, *(abs(b - a) for a, b in pairwise(_CORNERS))])


class Score(NamedTuple):
    speed: float
    """The mean, in m/s."""
    over_budget: float
    """The share of windows."""


class Robot:
    """Follows the route as fast as its limit allows, and obeys the real terrain pipeline if that gives advice."""

    def __init__(self, seed: int = 0, share: float = 1.0, **settings: object) -> None:
        given = {"max_speed": MAX_SPEED, "vibration_budget": BUDGET, **settings}
        self.pipeline = TerrainPipeline(TerrainSettings().changed(given), Frames())
        self._ride, self._share = Ride(seed), share
        self._stamp, self._travel, self._speed = 1000.0, 0.0, 0.0

    def drive(self, seconds: float) -> Score:
        start, over = self._travel, []
        for _ in range(round(seconds / STEP)):
            for result in (result for sample in self._step() for result in self.pipeline.feed(sample)):
                if isinstance(result, Limit):
                    self._share = result.value / 100
                else:
                    over.append(result.roughness > BUDGET)
        return Score((self._travel - start) / seconds, float(np.mean(over)))

    def _step(self) -> list[Sample]:
        most = ACCELERATION * STEP
        self._speed += min(max(self._share * MAX_SPEED - self._speed, -most), most)
        self._travel += self._speed * STEP
        floor = building.floor_at(complex(np.interp(self._travel % _MARKS[-1], _MARKS, _CORNERS)))
        rows = self._ride.imu(floor, self._speed, 0.0, round(STEP * IMU_RATE), IMU_RATE).tolist()
        shaking = [Imu(self._stamp + (n + 1) / IMU_RATE, "base_link", tuple(row)) for n, row in enumerate(rows)]
        self._stamp += STEP
        return [*shaking, Odometry(self._stamp, "odom", "base_link", None, self._speed, 0.0)]


def advised(seed: int = 0, learning: float = LEARNING, scored: float = SCORED, explores: bool = False) -> Score:
    """From no knowledge of the floors. The scored drive does not explore."""
    robot = Robot(seed, speed_advice=True, advice_explores=explores)
    robot.drive(learning)
    robot.pipeline.settings = robot.pipeline.settings.changed({"advice_explores": False})
    return robot.drive(scored)


def fixed(share: float, seed: int = 0) -> Score:
    """Over one lap."""
    return Robot(seed, share).drive(_MARKS[-1] / (share * MAX_SPEED))


def main() -> None:
    scores = {f"fixed at {share * MAX_SPEED:.2f} m/s": fixed(share) for share in SHARES}
    scores |= {"advice": advised(), "advice, after exploring": advised(explores=True)}
    for name, (speed, over) in scores.items():
        verdict = "within" if over <= TOLERATED else "breaks"
        print(f"{name:24} {speed:.2f} m/s, {over:5.1%} of the time over {BUDGET} m/s^2: {verdict} the budget")


if __name__ == "__main__":
    main()
