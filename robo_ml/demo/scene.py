"""A flat world of walls, posts and walkers, and where rays meet it. A point is a complex number: x + yj, in metres."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Wall = tuple[complex, complex]
Disc = tuple[complex, float]
"""A centre and a radius."""

THIN_RADIUS = 0.025  # metres: a chair leg at most
STRIDE = 1.3  # metres walked in two steps


class Truth(IntEnum):
    """What a beam really met. SPECKLE and all after it are phantoms."""

    NOTHING = 0
    SOLID = 1
    THIN = 2
    WALKER = 3
    BODY = 4
    SPECKLE = 5
    GLARE = 6
    DUST = 7
    VEIL = 8
    FLOOR = 9
    CROSSTALK = 10


def outline(*corners: complex) -> list[Wall]:
    """The walls of a closed shape."""
    return list(pairwise([*corners, corners[0]]))


def box(centre: complex, length: float, width: float, yaw: float = 0.0) -> list[Wall]:
    corners = (complex(x * length, y * width) / 2 for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1)))
    return outline(*(centre + corner * np.exp(1j * yaw) for corner in corners))


def chair(centre: complex, size: float = 0.42, yaw: float = 0.0, radius: float = 0.012) -> list[Disc]:
    return [(corner, radius) for corner, _ in box(centre, size, size, yaw)]


@dataclass(frozen=True)
class Walker:
    """Two legs that pace from `start` to `end` and back. At time 0 they have walked `head_start` metres."""

    start: complex
    end: complex
    speed: float = 1.1
    leg_radius: float = 0.06
    head_start: float = 0.0

    def legs(self, time: float) -> list[Disc]:
        length, walked = abs(self.end - self.start), self.head_start + self.speed * time
        along = length - abs(walked % (2 * length) - length)
        swing = complex(STRIDE / 6 * np.sin(2 * np.pi * walked / STRIDE), 0.04 + self.leg_radius)
        forward = (self.end - self.start) / length
        return [(self.start + forward * (along + side * swing), self.leg_radius) for side in (1, -1)]


@dataclass
class Scene:
    """The lists may be changed between scans, as when a door swings."""

    walls: Sequence[Wall] = field(default_factory=list)
    posts: Sequence[Disc] = field(default_factory=list)
    walkers: Sequence[Walker] = field(default_factory=list)

    def cast(
        self,
        origin: complex | NDArray[np.complex128],
        rays: NDArray[np.complex128],
        time: float = 0.0,
        spread: float = 0,
    ) -> tuple[NDArray[np.float64], NDArray[np.uint8], NDArray[np.intp]]:
        """For each unit ray: the range (infinite for a miss), the Truth, and a number for the thing that was hit.

        `origin` is one point, or one for each ray. A beam that is `spread` radians wide also catches posts beside it.
        """
        discs = [*self.posts, *(leg for walker in self.walkers for leg in walker.legs(time))]
        kinds = [Truth.NOTHING, *[Truth.SOLID] * len(self.walls)]
        kinds += [Truth.THIN if radius <= THIN_RADIUS else Truth.SOLID for _, radius in self.posts]
        kinds += [Truth.WALKER] * (2 * len(self.walkers))
        misses = np.full((1, len(rays)), np.inf)
        ranges = np.vstack([misses, to_walls(origin, rays, self.walls), to_discs(origin, rays, discs, spread)])
        thing = ranges.argmin(axis=0)
        return ranges[thing, np.arange(len(rays))], np.array(kinds, np.uint8)[thing], thing


def to_walls(
    origin: complex | NDArray[np.complex128], rays: NDArray[np.complex128], walls: Sequence[Wall]
) -> NDArray[np.float64]:
    """The range to each wall (rows) along each ray (columns)."""
    ends = np.array(walls, complex).reshape(-1, 2, 1)
    first, second = ((ends[:, end] - origin) * rays.conj() for end in (0, 1))  # each ray is now the x axis
    crossed = (first.imag > 0) != (second.imag > 0)
    ranges = first.real + (second.real - first.real) * first.imag / np.where(crossed, first.imag - second.imag, 1)
    return np.where(crossed & (ranges > 0), ranges, np.inf)


def to_discs(
    origin: complex | NDArray[np.complex128], rays: NDArray[np.complex128], discs: Sequence[Disc], spread: float = 0.0
) -> NDArray[np.float64]:
    """The range to each disc (rows) along each ray (columns)."""
    table = np.array(discs, complex).reshape(-1, 2, 1)
    centre, radius = (table[:, 0] - origin) * rays.conj(), table[:, 1].real
    ranges = centre.real - np.sqrt(np.maximum(radius**2 - centre.imag**2, 0))
    return np.where((abs(centre.imag) < radius + centre.real * spread / 2) & (ranges > 0), ranges, np.inf)
