"""The demo's building: a tiled corridor, a carpeted office, a gravel yard and a store. Points are x + yj, in metres."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from robo_ml.demo.scene import Scene, Walker, Wall, box, chair

THICKNESS = 0.12
DOORS: dict[str, Wall] = {
    "office": (2 + 2.2j, 2.9 + 2.2j),
    "yard": (9 + 2.2j, 9.9 + 2.2j),
    "garden": (6 + 4.6j, 6 + 5.5j),
    "store": (6.4 + 0j, 5.5 + 0j),
}
"""Each door from its hinge to its other jamb. It swings open to the left."""
ROUTE = (
    *(2.45 + 1.2j, 9.45 + 1.2j),
    *(9.45 + 3.6j, 11 + 4.1j, 11 + 6.1j, 8 + 6.1j, 7.3 + 5.05j),
    *(4.6 + 5.05j, 4 + 6.1j, 1 + 6.1j, 1 + 4j, 2.45 + 3.7j),
)
DUSTY_SPOT = 9.4 + 5j
MAP_ORIGIN, MAP_CELL = (-1.0, -3.0), 0.1

_WALLS: list[Wall] = [
    *((0j, 5.5 + 0j), (6.4 + 0j, 12 + 0j), (12 + 0j, 12 + 7j), (12 + 7j, 7j), (7j, 0j)),
    *((2.2j, 2 + 2.2j), (2.9 + 2.2j, 9 + 2.2j), (9.9 + 2.2j, 12 + 2.2j), (6 + 2.2j, 6 + 4.6j), (6 + 5.5j, 6 + 7j)),
    *((4.5 + 0j, 4.5 - 2j), (4.5 - 2j, 7.5 - 2j), (7.5 - 2j, 7.5 + 0j)),
]
_FACES = [face for a, b in _WALLS for face in box((a + b) / 2, abs(b - a), THICKNESS, float(np.angle(b - a)))]
_LEGS = [*chair(2.6 + 5j, yaw=0.4), *chair(4.6 + 3.4j), *chair(11.3 + 1.4j, yaw=0.8)]
_WALKER = Walker(0.8 + 0.45j, 11 + 0.45j)


def scene(is_open: Mapping[str, bool]) -> Scene:
    leaves = [(a, a + (b - a) * (1j if is_open[name] else 1)) for name, (a, b) in DOORS.items()]
    return Scene([*_FACES, *leaves], _LEGS, [_WALKER])


def floor_at(place: complex) -> str:
    return "tile" if place.imag < 2.2 else "carpet" if place.real < 6 else "gravel"


def occupancy() -> NDArray[np.int8]:
    """The walls, as the cells of a map."""
    cells = np.zeros((110, 140), np.int8)
    points = (np.concatenate([np.linspace(a, b, 250) for a, b in _WALLS]) - complex(*MAP_ORIGIN)) / MAP_CELL
    cells[points.imag.round().astype(int), points.real.round().astype(int)] = 100
    return cells


def door_file() -> str:
    spans = ((name, [a.real, a.imag], [b.real, b.imag]) for name, (a, b) in DOORS.items())
    return "frame: map\ndoors:\n" + "".join(f"  - {{name: {name}, from: {a}, to: {b}}}\n" for name, a, b in spans)
