"""With no pose: is there a door ahead? Each scan is judged alone, in the robot's own frame."""

from __future__ import annotations

from math import atan2, hypot, inf, nan, radians

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.bayes import BayesFilter
from robo_ml.perception.doors.bulletin import state_of
from robo_ml.perception.doors.door import DISCOVERED_PRIOR
from robo_ml.perception.doors.plan import Plan
from robo_ml.perception.doors.results import AHEAD_ID, AHEAD_NAME, Belief
from robo_ml.perception.doors.sensor import Reading, Span, look
from robo_ml.perception.doors.settings import DoorSettings
from robo_ml.perception.doors.sweep import Sweep

PERIOD = 0.45  # seconds between answers
REACH, CONE = 3.5, radians(35)
MOVED = 0.05  # metres by which most ranges change when the robot moves
PRIOR = np.array([1 - DISCOVERED_PRIOR, DISCOVERED_PRIOR / 2, DISCOVERED_PRIOR / 2])
DOORWAY, SURFACE, NEITHER = (0.1, 0.02, 0.9), (0.9, 0.9, 0.02), (0.9, 0.1, 0.1)
"""The likelihood of each finding if there is no door, a closed one or an open one."""
NOTHING_NEW = 1.0, 1.0, 1.0
_SWINGS = np.array([[1, 0, 0], [0, 0.9, 0.1], [0, 0.1, 0.9]])
STILL, MOVING = ((1 - renewed) * _SWINGS + renewed * PRIOR for renewed in (0.002, 0.3))
"""Transitions. What is ahead of a moving robot is soon another place."""


class Ahead:
    def __init__(self) -> None:
        self._plan, self._filter = Plan(), BayesFilter(PRIOR)
        self._ranges = np.empty(0)
        self.stamp = -inf
        self.belief = Belief(AHEAD_ID, AHEAD_NAME, (1.0, -0.45, 1.0, 0.45), 1.0, 0.0, 0.0, nan, -inf, "")

    def see(self, stamp: float, sweep: Sweep, settings: DoorSettings) -> Belief:
        ranges, last = sweep.rays[:, 2], self.belief
        still = _alike(ranges, self._ranges)
        self._ranges, self.stamp = ranges, stamp
        doorway = self._doorway(sweep, settings)
        span = doorway or (last.span if still and last.p_wall < 0.5 else _surface(sweep) or last.span)
        sighting = look(sweep, span, settings.min_clear_width)
        shut = sighting is not None and sighting.reading <= Reading.MAYBE_SHUT
        finding = SURFACE if shut else DOORWAY if doorway else NOTHING_NEW if still and last.p_wall < 0.5 else NEITHER
        p_wall, p_closed, p_open = self._filter.learn(finding, STILL if still else MOVING).tolist()
        clear = sighting.clear_width if sighting and finding is not NEITHER else None
        state = state_of(last.state, p_wall, p_closed, p_open)
        self.belief = Belief(*last[:2], span, p_wall, p_closed, p_open, nan if clear is None else clear, stamp, state)
        return self.belief

    def _doorway(self, sweep: Sweep, settings: DoorSettings) -> Span | None:
        self._plan.clear()
        self._plan.add(sweep, len(sweep.rays))
        gaps = self._plan.gaps(sweep, settings.min_door_width, settings.max_door_width)
        places = (((gap[0] + gap[2]) / 2, (gap[1] + gap[3]) / 2, gap) for gap in gaps)
        ranked = sorted((abs(atan2(y, x)), gap) for x, y, gap in places if hypot(x, y) < REACH)
        return next((gap for bearing, gap in ranked[:4] if bearing < CONE and self._plan.judge(gap)), None)


def _alike(first: NDArray[np.float64], second: NDArray[np.float64]) -> bool:
    """Whether two scans are from one spot. Beam counts may differ, so the second is resampled."""
    if not len(second):
        return False
    second = second[np.arange(len(first)) * len(second) // len(first)]
    both = (first > 0) & (second > 0)
    return bool(np.count_nonzero(both & (abs(first - second) > MOVED + 0.01 * first)) <= 0.25 * np.count_nonzero(both))


def table_of(belief: Belief) -> NDArray[np.float64]:
    """The one row of `results.COLUMNS`."""
    x1, y1, x2, y2 = belief.span
    shape = hypot(x2 - x1, y2 - y1), atan2(y2 - y1, x2 - x1)
    odds = belief.p_wall, belief.p_closed, belief.p_open
    return np.array([[(x1 + x2) / 2, (y1 + y2) / 2, 0, belief.id, *odds, belief.clear_width, 0, *shape]])


def _surface(sweep: Sweep) -> Span | None:
    """A door's width of the flat surface straight ahead."""
    for x1, y1, x2, y2 in sweep.segments[sweep.segments[:, 1] * sweep.segments[:, 3] < 0].tolist():
        x, length = x1 - y1 * (x2 - x1) / (y2 - y1), hypot(x2 - x1, y2 - y1)
        if 0 < x < REACH:
            x, dx, dy = x + sweep.x, 0.45 * (x2 - x1) / length, 0.45 * (y2 - y1) / length
            return x - dx, sweep.y - dy, x + dx, sweep.y + dy
    return None
