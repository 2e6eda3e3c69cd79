"""Generated lidars: a scan of a scene, with the truth about every beam.

>>> from robo_ml.demo.phantoms import Dust
>>> from robo_ml.demo.scene import box
>>> room, rng = Scene(walls=box(0, 8, 6)), np.random.default_rng(0)
>>> scan, truth = LIDARS["hobby"].scan(room, 0.0, 1 + 1j, 0.3, rng, [Dust(2.5 + 1j)])
>>> len(scan.ranges), Truth.DUST in truth
(360, True)
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import radians

import numpy as np
from numpy.typing import NDArray

from robo_ml.demo.phantoms import Phantom, View
from robo_ml.demo.scene import Scene, Truth
from robo_ml.perception.samples import Scan

CLEARANCE = 0.12  # metres: a false return nearer than this to the surface behind it would be that surface
GOLDEN = 0.6180339887  # spreads the numbers of things evenly over 0 to 1, to give each a fixed shade


@dataclass(frozen=True)
class Lidar:
    beams: int = 720
    field: float = 360.0
    """Degrees of view."""
    rate: float = 10.0
    range_max: float = 12.0
    noise: float = 0.006
    """Metres of range noise near by. It doubles by 4 m."""
    grain: float = 0.001
    """Metres to which ranges are rounded."""
    dropout: float = 0.005
    """Share of beams that are lost on an average surface. Dark, far ones lose many more."""
    jitter: float = 0.0
    """Error of each scan's angles, in beams."""
    spread: float = 0.003
    """Radians of beam width."""
    repeats: float = 0.0
    """Share of beams that the driver fills with a copy of their neighbour."""
    phantom_shine: float | None = None
    """Intensity of a phantom against that of a surface. None is a lidar without intensities."""
    height: float = 0.2
    frame: str = "laser"

    @property
    def step(self) -> float:
        return radians(self.field) / (self.beams if self.field == 360 else self.beams - 1)

    def scan(
        self,
        scene: Scene,
        stamp: float,
        place: complex,
        yaw: float,
        rng: np.random.Generator,
        phantoms: Iterable[Phantom] = (),
        *,
        velocity: complex = 0j,
        turn: float = 0.0,
        pitch: float = 0.0,
    ) -> tuple[Scan, NDArray[np.uint8]]:
        """One scan from `place`, and each beam's Truth. `velocity` and `turn` skew it; `pitch` dips it to the floor."""
        first, time_step = -radians(self.field) / 2, self.step / (2 * np.pi * self.rate)
        angles, delays = first + self.step * np.arange(self.beams), time_step * np.arange(self.beams)
        rays = np.exp(1j * (yaw + angles + turn * delays + rng.normal(0, self.jitter * self.step)))
        clean, truth, thing = scene.cast(place + velocity * delays, rays, stamp, self.spread)

        floor = self.height / np.maximum(np.sin(pitch) * np.cos(angles), 1e-9)
        truth[floor < clean - CLEARANCE] = Truth.FLOOR
        clean = np.minimum(clean, floor)
        shade = 0.15 + thing * GOLDEN % 1
        ranges = clean + rng.normal(0, self.noise, self.beams) * (1 + np.minimum(clean, 12) / 4)
        ranges[rng.random(self.beams) < self.dropout * (1 + np.minimum(clean, 12)) / (8 * shade**2)] = np.inf

        for phantom in phantoms:
            false = phantom(View(stamp, place, rays, clean), rng)
            chosen = (false < np.minimum(clean, ranges) - CLEARANCE) & (false > 0.12)
            ranges[chosen], truth[chosen] = false[chosen], phantom.truth

        source = np.arange(self.beams)
        source[1:] -= rng.random(self.beams - 1) < self.repeats
        ranges, truth = np.round(ranges[source] / self.grain) * self.grain, truth[source]
        missed = (ranges >= self.range_max) | (ranges <= 0.06)
        ranges[missed], truth[missed] = np.inf, Truth.NOTHING
        shine = self._intensities(shade, truth, rng)
        scan = Scan(stamp, self.frame, first, self.step, 0.05, self.range_max, ranges.astype(np.float32), shine)
        scan.time_step = time_step if velocity or turn else 0.0
        return scan, truth

    def _intensities(
        self, shade: NDArray[np.float64], truth: NDArray[np.uint8], rng: np.random.Generator
    ) -> NDArray[np.float32]:
        if self.phantom_shine is None:
            return np.empty(0, np.float32)
        shine = np.select([truth >= Truth.SPECKLE, truth == Truth.THIN], [0.6 * self.phantom_shine, 0.6 * shade], shade)
        return (200 * shine * rng.lognormal(0, 0.25, self.beams) * (truth != Truth.NOTHING)).astype(np.float32)


LIDARS = {
    "hobby": Lidar(360, 360, 5.5, 6.0, noise=0.005, dropout=0.04, jitter=0.4, phantom_shine=0.7),
    "short": Lidar(360, 360, 5, 3.5, noise=0.004, dropout=0.004, jitter=0.3),
    "spinner": Lidar(720, 360, 10, 12.0, noise=0.006, dropout=0.01, jitter=0.3, phantom_shine=0.4),
    "resampled": Lidar(1440, 360, 8, 12.0, noise=0.004, dropout=0.03, jitter=0.8, repeats=0.3),
    "coarse": Lidar(181, 180, 5, 30.0, noise=0.005, grain=0.01, dropout=0.0, spread=0.012),
    "classic": Lidar(361, 180, 6, 30.0, noise=0.006, grain=0.01, dropout=0.0, spread=0.012),
    "compact": Lidar(682, 240, 10, 5.6, noise=0.005, dropout=0.01, spread=0.006),
    "safety": Lidar(541, 270, 15, 20.0, noise=0.01, grain=0.002, dropout=0.002, spread=0.01, phantom_shine=1.0),
    "fast": Lidar(1081, 270, 40, 30.0, noise=0.008, dropout=0.001, phantom_shine=0.5),
    "dense": Lidar(2400, 360, 12, 25.0, noise=0.009, dropout=0.01, jitter=0.5),
}
"""Typical lidars, from a hobby one to an industrial one."""
