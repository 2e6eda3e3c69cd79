"""What the door pipeline gives out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.doors.sensor import Span
from robo_ml.perception.doors.sweep import Sweep

AHEAD_ID, AHEAD_NAME = -1, "ahead"
FIRST_DISCOVERED = 100_000
"""A listed door's id is its place in the file, from 0. The discovered `door_N` has this id plus N."""
COLUMNS = ("x", "y", "z", "id", "p_wall", "p_closed", "p_open", "clear_width", "age", "width", "yaw")


class Belief(NamedTuple):
    id: int
    name: str
    span: Span
    p_wall: float
    p_closed: float
    p_open: float
    clear_width: float
    """Metres, when last measured. NaN if it never was."""
    seen: float
    """The stamp at which its state was last made out. Minus infinity if it never was."""
    state: str
    """wall, closed, open or unknown; dropped for a discovered door that is withdrawn."""


class Mask(NamedTuple):
    origin: tuple[float, float]
    resolution: float
    cells: NDArray[np.int8]


@dataclass(slots=True)
class DoorNews:
    """Everything that is due at one moment. Each part is empty unless there is something to say."""

    stamp: float
    frame: str
    changes: list[Belief] = field(default_factory=list)
    events: list[Belief] = field(default_factory=list)
    """The changes that give a door a new state."""
    table: Callable[[], NDArray[np.float64]] | None = None
    """Builds a row of COLUMNS for every door. Call it before the next sample is fed."""
    markers: Callable[[], list[Belief]] | None = None
    mask: Mask | None = None
    sweep: Sweep | None = None
    """Now and then, for drawing a floor plan."""
