"""The sensor model: what one scan says about one doorway, and how often the laser says that of each state."""

from __future__ import annotations

from enum import IntEnum
from math import hypot, log
from typing import NamedTuple

import numpy as np

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.perception.doors import sight_loops
from robo_ml.perception.doors.sweep import Sweep

Span = tuple[float, float, float, float]
"""A doorway from jamb to jamb: x1, y1, x2, y2."""

SIGHT = 5.0  # metres within which a door is judged
FRAME = 5  # returns beside a gap which show that the robot is where it thinks
MEMORY = 20_000  # readings of each state that the hit rates rest on, at most


class Reading(IntEnum):
    SHUT = 0
    LIKELY_SHUT = 1
    MAYBE_SHUT = 2
    MAYBE_GAP = 3
    LIKELY_GAP = 4
    GAP = 5


PRIOR_COUNTS = ((1400.0, 300.0, 240.0, 50.0, 6.0, 1.0), (1.0, 6.0, 100.0, 200.0, 300.0, 1400.0))
"""Imagined readings of a closed doorway and of an open one, before any real ones."""


class View(NamedTuple):
    leaf: float
    """Share of the doorway's middle that is closed by a long, flat surface."""
    patch: float
    """Share that is closed by flat pieces short enough to be a person."""
    opening: float
    """Metres of the widest stretch that no long surface closes."""
    panel: bool
    """One flat surface ends at both jambs, as a leaf does that is not flush with the wall."""
    recessed: bool
    """A surface closes it deep inside the wall."""
    frame: int
    """Returns from the jambs and the wall beside them."""
    deep: int
    """Beams that went clearly through."""
    shallow: int
    """Beams that ended a little way in, as on the far jamb."""
    spread: float
    """Metres of the doorway between the outermost deep beams."""
    clear: float
    """Metres of the widest way through, between everything that was hit. 0 with no deep beam."""


class Sighting(NamedTuple):
    reading: Reading
    framed: bool
    """The walls beside the doorway were where they should be."""
    clear_width: float | None
    """None if this view cannot tell."""
    panel: bool = False
    recessed: bool = False


def look(sweep: Sweep, span: Span, min_clear_width: float) -> Sighting | None:
    """What the scan says of the doorway, or None if it is hidden, too far off or seen too slantwise."""
    x1, y1, x2, y2 = span[0] - sweep.x, span[1] - sweep.y, span[2] - sweep.x, span[3] - sweep.y
    view = View(*sight_loops.measure(sweep.rays, sweep.segments, x1, y1, x2, y2))
    passable = view.opening >= min(min_clear_width, 0.8 * hypot(x2 - x1, y2 - y1))
    reading = _through(view) if passable and (view.deep or view.leaf < 0.2) else _blocked(view)
    if reading is None:
        return None
    clear = None
    if reading <= Reading.LIKELY_SHUT:
        clear = min(view.opening, view.clear)
    elif reading >= Reading.LIKELY_GAP:
        clear = view.clear
    return Sighting(reading, view.frame >= FRAME and reading != Reading.MAYBE_GAP, clear, view.panel, view.recessed)


def _through(view: View) -> Reading | None:
    if view.deep >= 3 and view.spread > 0.2:
        return Reading.GAP
    if view.deep >= 2 and view.spread > 0.05:
        return Reading.LIKELY_GAP
    if view.patch > 0.3:
        return Reading.MAYBE_SHUT
    if view.deep or view.shallow >= 3:
        return Reading.MAYBE_GAP
    return None


def _blocked(view: View) -> Reading | None:
    if view.leaf > 0.6:
        return Reading.SHUT
    if view.leaf > 0.35:
        return Reading.LIKELY_SHUT
    return Reading.MAYBE_SHUT if view.leaf + view.patch > 0.2 else None


class HitRates:
    """A Dirichlet posterior over the readings of a closed doorway, and another for an open one."""

    def __init__(self) -> None:
        self._counts = [[0.0] * len(Reading) for _ in PRIOR_COUNTS]
        self._totals = [sum(row) for row in PRIOR_COUNTS]

    def rate(self, is_open: bool, reading: Reading) -> float:
        return (PRIOR_COUNTS[is_open][reading] + self._counts[is_open][reading]) / self._totals[is_open]

    def evidence(self, reading: Reading) -> float:
        """The log of how much likelier this reading is of an open doorway than of a closed one."""
        return log(self.rate(True, reading) / self.rate(False, reading))

    def agreement(self, is_open: bool) -> float:
        """The share of readings of this state that point to it."""
        return sum(self.rate(is_open, r) for r in Reading if (r >= Reading.MAYBE_GAP) == is_open)

    def learn(self, is_open: bool, reading: Reading) -> None:
        self._counts[is_open][reading] += 1
        self._totals[is_open] += 1
        if self._totals[is_open] > MEMORY:
            self._counts[is_open] = [count / 2 for count in self._counts[is_open]]
            self._add_up()

    def state(self) -> State:
        return {"counts": np.array(self._counts)}

    def restore(self, state: State) -> None:
        counts = stored_array(state, "counts", (2, len(Reading)))
        if counts.min() < 0 or counts.max() > MEMORY:
            raise ValueError("the saved hit rates are not counts")
        self._counts = counts.tolist()
        self._add_up()

    def _add_up(self) -> None:
        self._totals = [sum(prior) + sum(real) for prior, real in zip(PRIOR_COUNTS, self._counts, strict=True)]
