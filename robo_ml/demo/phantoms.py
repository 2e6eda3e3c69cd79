"""Kinds of false return. Each takes a clean view and gives every beam a range, infinite where it has none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from robo_ml.demo.scene import Truth

Ranges = NDArray[np.float64]


class View(NamedTuple):
    """What a lidar would see in clean air. Rays are unit vectors in the world."""

    time: float
    origin: complex
    rays: NDArray[np.complex128]
    ranges: Ranges


class Phantom(Protocol):
    truth: ClassVar[Truth]

    def __call__(self, view: View, rng: np.random.Generator) -> Ranges: ...


def _bursts(count: int, rate: float, lengths: tuple[int, int], reach: float, rng: np.random.Generator) -> Ranges:
    """Runs of neighbouring beams that share a range."""
    ranges = np.full(count, np.inf)
    for first in np.flatnonzero(rng.random(count) < rate):
        length = min(rng.integers(lengths[0], lengths[1] + 1), rng.integers(lengths[0], 2 * lengths[1]))
        ranges[first : first + length] = 0.1 + reach * rng.random() ** 1.3
    return ranges


@dataclass(frozen=True)
class Speckle:
    """Rain, snow or electrical noise: `rate` of the beams start a speck, up to `widest` beams wide."""

    rate: float = 0.02
    widest: int = 2
    reach: float = 5.0
    scatter: float = 0.015
    truth: ClassVar[Truth] = Truth.SPECKLE

    def __call__(self, view: View, rng: np.random.Generator) -> Ranges:
        count = len(view.rays)
        return _bursts(count, self.rate, (1, self.widest), self.reach, rng) + rng.normal(0, self.scatter, count)


@dataclass(frozen=True)
class Glare:
    """Low sun from `bearing`: beams that face it report short ranges at random."""

    bearing: float
    half_width: float = 0.12
    rate: float = 0.6
    typical_range: float = 0.8
    truth: ClassVar[Truth] = Truth.GLARE

    def __call__(self, view: View, rng: np.random.Generator) -> Ranges:
        off = np.angle(view.rays * np.exp(-1j * self.bearing)) / self.half_width
        dazzled = rng.random(len(off)) < self.rate * np.exp(-(off**4))
        return np.where(dazzled, self.typical_range * rng.lognormal(0, 0.7, len(off)), np.inf)


@dataclass(frozen=True)
class Dust:
    """A round cloud. A beam inside it goes `free_path` metres, on average, before something reflects it."""

    centre: complex
    radius: float = 0.5
    free_path: float = 1.0
    truth: ClassVar[Truth] = Truth.DUST

    def __call__(self, view: View, rng: np.random.Generator) -> Ranges:
        centre = (self.centre - view.origin) * view.rays.conj()
        half = np.sqrt(np.maximum(self.radius**2 - centre.imag**2, 0))
        ranges = np.maximum(centre.real - half, 0) + rng.exponential(self.free_path, len(half))
        return np.where(ranges < centre.real + half, ranges, np.inf)


@dataclass(frozen=True)
class Veil:
    """Mixed pixels: a beam that grazes an edge reports a range between the edge and what lies behind."""

    rate: float = 0.35
    deepest: float = 2.5
    truth: ClassVar[Truth] = Truth.VEIL

    def __call__(self, view: View, rng: np.random.Generator) -> Ranges:
        behind = np.minimum(view.ranges, 1e3)
        edge = np.minimum(np.roll(behind, 1), np.roll(behind, -1))
        depth = behind - edge
        mixed = (depth > 0.35) & (depth < self.deepest) & (rng.random(len(edge)) < self.rate)
        return np.where(mixed, edge + depth * (0.1 + 0.8 * rng.beta(2, 2, len(edge))), np.inf)


@dataclass(frozen=True)
class Crosstalk:
    """Another lidar's pulses: short smooth arcs that flash up for one scan.

    The shipped weights never meet this kind, so it shows what learning adds.
    """

    per_scan: float = 1.5
    beams: tuple[int, int] = (3, 5)
    reach: float = 2.0
    truth: ClassVar[Truth] = Truth.CROSSTALK

    def __call__(self, view: View, rng: np.random.Generator) -> Ranges:
        count = len(view.rays)
        return _bursts(count, self.per_scan / count, self.beams, self.reach, rng) + rng.normal(0, 0.003, count)
