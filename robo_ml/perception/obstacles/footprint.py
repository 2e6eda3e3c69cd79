"""The robot's outline, and where rays cross it. A point is a complex number: x + yj, in metres."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import yaml
from numpy.typing import NDArray

from robo_ml.errors import InputError
from robo_ml.perception.pose import Pose

MAX_TEXT = 10_000  # characters
MAX_REACH = 10.0  # metres from the base frame
Points = NDArray[np.complex128]


def outline_of(footprint: str, radius: float) -> Points | None:
    """The corners that Nav2's two settings describe, or None if neither is set. As in Nav2, the polygon wins."""
    if footprint.replace(" ", "") in ("", "[]"):
        return np.asarray(radius * np.exp(2j * np.pi * np.arange(48) / 48), complex) if radius else None
    try:
        plain = len(footprint) <= MAX_TEXT and footprint.count("[") < 200 and "*" not in footprint
        corners = np.array(yaml.safe_load(footprint) if plain else (), float)
    except (yaml.YAMLError, ValueError, TypeError, RecursionError):
        corners = np.empty(0)
    if corners.ndim != 2 or corners.shape[1] != 2 or len(corners) < 3 or not (abs(corners) < MAX_REACH).all():
        raise InputError(
            "setting 'footprint' must list 3 to 198 corners in metres, such as "
            f'"[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]", not {footprint[:80]!r}'
        )
    return corners[:, 0] + 1j * corners[:, 1]


@lru_cache(maxsize=8)
def flattened(pose: Pose) -> NDArray[np.float64]:
    """The 2 x 3 transform from a frame's own plane to the outer frame's, seen from above. Do not change it."""
    (xx, xy, _), (yx, yy, _) = pose.rotate(1, 0), pose.rotate(0, 1)
    return np.array([[xx, yx, pose.x], [xy, yy, pose.y]])


def moved(points: Points, flat: NDArray[np.float64]) -> Points:
    x_axis, y_axis, origin = flat[0] + 1j * flat[1]
    return points.real * x_axis + points.imag * y_axis + origin


def stretch_inside(outline: Points, origin: complex, rays: Points) -> NDArray[np.float64]:
    """For each ray, the multiples of it at which it first enters and then leaves the outline; 0 and 0 for a miss."""
    first = (outline[:, None] - origin) * rays.conj() / np.maximum(abs(rays) ** 2, 1e-9)  # each ray is now 0 to 1 on x
    second = np.roll(first, 1, axis=0)
    crossed = (first.imag > 0) != (second.imag > 0)
    along = first.real + (second.real - first.real) * first.imag / np.where(crossed, first.imag - second.imag, 1)
    crossings = np.sort(np.where(crossed & (along > 0), along, np.inf), axis=0)
    starts_inside = np.isfinite(crossings).sum(axis=0) % 2 == 1
    stretch = np.where(starts_inside, [np.zeros(len(rays)), crossings[0]], crossings[:2]).T
    return np.ascontiguousarray(np.where(np.isfinite(stretch), stretch, 0))
