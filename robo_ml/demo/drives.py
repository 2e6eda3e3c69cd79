"""Random drives through random cluttered rooms, for the shipped weights and the tests."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.demo.lidar import Lidar
from robo_ml.demo.phantoms import Dust, Glare, Phantom, Speckle, Veil
from robo_ml.demo.scene import Disc, Scene, Walker, box, chair
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Imu, Sample, Scan, Transform

START = 1000.0  # the first stamp
SPELL = 20  # scans for which the phantoms, the walkers and the manner of driving stay the same
ROOM_TO_PASS = 0.45  # metres

Weather = Callable[[complex, np.random.Generator], Sequence[Phantom]]
"""Chooses the phantoms for a spell, given the robot's place."""


class Moment(NamedTuple):
    before: list[Sample]
    """Transforms and IMU readings that arrive ahead of the scan."""
    scan: Scan
    truth: NDArray[np.uint8]


def _around(place: complex, near: float, far: float, rng: np.random.Generator) -> complex:
    return complex(place + rng.uniform(near, far) * np.exp(2j * np.pi * rng.random()))


def mixed_weather(place: complex, rng: np.random.Generator) -> list[Phantom]:
    """Any mix of speckle, glare, dust and veils, or clean air."""
    between = rng.uniform
    kinds: list[Phantom] = [
        Speckle(np.exp(between(-6, -2.6)), int(rng.choice([1, 1, 2, 2, 3])), between(2, 7), between(0.005, 0.04)),
        Glare(between(-np.pi, np.pi), between(0.03, 0.25), between(0.2, 0.9), between(0.4, 1.5)),
        Dust(_around(place, 0.3, 3, rng), between(0.2, 0.9), np.exp(between(-1, 1.2))),
        Veil(between(0.1, 0.6), between(1.5, 4)),
    ]
    return [kind for kind in kinds if rng.random() < 0.5]


def random_room(rng: np.random.Generator) -> Scene:
    """A corridor, an office or a hall, clear around the origin."""
    length, width = rng.uniform(6, 18), np.exp(rng.uniform(0.7, 2.6))
    walls = box(0, length, width)[: 4 if rng.random() < 0.7 else 3]
    posts: list[Disc] = []
    for _ in range(rng.integers(3, 24)):
        spot = complex(rng.uniform(-0.5, 0.5) * length, rng.uniform(-0.5, 0.5) * width)
        yaw, kind = rng.uniform(0, np.pi), rng.random()
        if abs(spot) < 1.1:
            continue
        if kind < 0.35:
            walls += box(spot, rng.uniform(0.1, 1.4), rng.uniform(0.03, 0.6), yaw)
        elif kind < 0.65:
            posts += chair(spot, rng.uniform(0.35, 0.8), yaw, rng.uniform(0.008, 0.025))
        elif kind < 0.8:
            posts.append((spot, np.exp(rng.uniform(-4.8, -1.6))))
        elif kind < 0.9:  # a plant, or a tangle of cables
            posts += [(_around(spot, 0, 0.3, rng), rng.uniform(0.004, 0.03)) for _ in range(10)]
        else:  # a railing
            posts += [(spot + bar * 0.11 * np.exp(1j * yaw), 0.008) for bar in range(-4, 5)]
    return Scene(walls, posts)


def _passers_by(place: complex, time: float, rng: np.random.Generator) -> list[Walker]:
    walkers = []
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        middle, half, speed = _around(place, 0.7, 4, rng), _around(0, 3, 3, rng), rng.uniform(0.3, 1.8)
        head_start = rng.uniform(1, 3) - speed * time
        walkers.append(Walker(middle - half, middle + half, speed, rng.uniform(0.04, 0.08), head_start))
    return walkers


@dataclass(frozen=True)
class Drive:
    lidar: Lidar
    weather: Weather = mixed_weather
    odometry_error: float | None = 0.05
    """Error as a share of each movement. None is a robot without odometry."""
    pace: float = 1.0
    """Scales speeds and turns. 0 is parked."""
    walkers: bool = True
    bumpy: bool = False
    """The robot has an IMU, and now and then pitches so far that the lidar sees the floor."""
    riders: float = 0.0
    """Share of the time for which thin things keep their place beside the robot, as the legs of a towed cart do."""
    skewed: bool = False
    """The robot moves on during each scan."""

    def moments(self, seed: int) -> Iterator[Moment]:
        """An endless drive through one room."""
        rng, period = np.random.default_rng(seed), 1 / self.lidar.rate
        scene, place, yaw, speed, turn = random_room(rng), 0j, rng.uniform(-3, 3), 0.0, 0.0
        odometry, furniture = Pose(), scene.posts
        for number in count():
            stamp = START + number * period
            if number % SPELL == 0:
                phantoms = self.weather(place, rng)
                scene.walkers = _passers_by(place, stamp, rng) if self.walkers else []
                riders = [_around(0, 0.6, 3, rng) for _ in range(rng.integers(3) * (rng.random() < self.riders))]
                wanted = min(self.pace, 1.5) * rng.uniform(0, 0.8), self.pace * rng.normal(0, 0.5)
            scene.posts = [*furniture, *((place + rider * np.exp(1j * yaw), 0.015) for rider in riders)]
            ahead, _, _ = scene.cast(place, np.exp(1j * (yaw + np.linspace(-1, 1, 25))), stamp, spread=0.1)
            blocked = ahead.min() < ROOM_TO_PASS
            speed = 0.0 if blocked else speed + 0.4 * (wanted[0] - speed)
            turn += 0.4 * ((self.pace if blocked else wanted[1]) - turn) + self.pace * rng.normal(0, 0.05)
            pitch = rng.uniform(0.03, 0.15) if self.bumpy and rng.random() < 0.06 else 0.0
            velocity = speed * np.exp(1j * yaw)
            skew = (velocity, turn) if self.skewed else (0j, 0.0)
            scan, truth = self.lidar.scan(
                scene, stamp, place, yaw, rng, phantoms, velocity=skew[0], turn=skew[1], pitch=pitch
            )
            yield Moment(self._readings(stamp, odometry, pitch + rng.normal(0, 0.004)), scan, truth)
            place, yaw = place + velocity * period, yaw + turn * period
            slip = rng.normal(0, self.odometry_error or 0, 3) * period
            odometry @= Pose.planar(speed * (period + slip[0]), 0, turn * (period + slip[1]) + speed * slip[2])

    def _readings(self, stamp: float, odometry: Pose, pitch: float) -> list[Sample]:
        samples: list[Sample] = [Transform(stamp, "base_link", self.lidar.frame, Pose(z=self.lidar.height), True)]
        if self.odometry_error is not None:
            samples.append(Transform(stamp, "odom", "base_link", odometry))
        if self.bumpy:
            samples.append(Imu(stamp, "base_link", (0, 0, 0, 0, 0, 9.8), (0, np.sin(pitch / 2), 0, np.cos(pitch / 2))))
        return samples
