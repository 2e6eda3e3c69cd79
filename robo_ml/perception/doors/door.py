"""One door, and the Bayes filter over what it is."""

from __future__ import annotations

from math import exp, hypot, inf, nan
from typing import Any

import numpy as np

from robo_ml.algorithms.bayes import BayesFilter
from robo_ml.perception.doors.habit import NO_HABIT, Habit
from robo_ml.perception.doors.sensor import HitRates, Reading, Sighting, Span

LISTED_PRIOR, DISCOVERED_PRIOR = 0.999, 0.3
LOST_SHARE = 0.04  # of views of a wall, those from so wrong a pose that it seems to have a gap
LOST_TRAVEL = 1.0  # metres over which such a pose error lasts
FRAMED_WHEN_LOST = 0.2  # how likely such a gap is to have walls beside it, against a real doorway
VIEW_TRAVEL = 0.3  # metres of travel that make a view a new one
VIEW_WORTH = 3.0  # readings that one view can be worth
PROVEN = 1e-5  # once P(wall) has been this low, the door is as sure as a listed one for good
DOUBT = 0.002  # what is left for the other state however clear the view, since any model is sometimes wrong
PANEL_STEP, PANEL_MOST = 0.3, 2.3  # log odds for a door from one view of a door-sized panel, and from all
RECESS_STEP = 0.2
SETTLED = 0.9
HINDSIGHT = 3.0  # seconds within which two settled states label the readings between them
UNLIKELY = 1e-4  # a bump on an open door, or driving through a closed one


class Door:
    """The filter's states are wall, closed, open, and a wall that is seen from a wrong pose and so looks open.

    The last lets a mislocalized moment explain a gap, and is published as wall. `travel` is the robot's odometer.
    """

    def __init__(self, number: int, name: str, span: Span, prior: float) -> None:
        self.id, self.name = number, name
        self.place(span)
        self.recall(1 - prior, NO_HABIT, PANEL_MOST / 2, 0.0)

    def recall(self, p_wall: float, habit: Habit, panel: float, recess: float) -> None:
        self.recess = min(recess, 1.0)
        """The share of recent views that found the leaf deep inside the wall."""
        self._p_wall, self.habit, self.panel = p_wall, habit, min(panel, 2 * PANEL_MOST)
        self._ceiling = 1 - LISTED_PRIOR if p_wall < 1.001 * (1 - LISTED_PRIOR) else 1.0
        self.forget()

    def place(self, span: Span) -> None:
        x1, y1, x2, y2 = self.span = span
        self.x, self.y, self.width = (x1 + x2) / 2, (y1 + y2) / 2, hypot(x2 - x1, y2 - y1)

    def forget(self) -> None:
        """Keep whether it is a door and its habit, and forget what it was doing."""
        self._filter: BayesFilter | None = None
        self.clear_width = nan
        opening, closing = self.habit.rates()
        self._p_open = (1 - self._p_wall) * opening / (opening + closing)
        self.seen = self.seen_closed = self._stamp = -inf
        self._travel, self._spent = -inf, 0.0
        self._settled: tuple[bool, float] | None = None
        self._counted = -inf
        self._pending: list[Reading] = []
        self._leaning: bool | None = None

    def offset(self, x: Any, y: Any) -> tuple[Any, Any]:
        """How far a point, or each of an array, is along the doorway from its middle, and how far to its left."""
        x1, y1, x2, y2 = self.span
        x, y, dx, dy = x - self.x, y - self.y, (x2 - x1) / self.width, (y2 - y1) / self.width
        return x * dx + y * dy, y * dx - x * dy

    def course(self) -> tuple[float, float, float, float, float]:
        """P(wall); P(open) at a stamp; that stamp; and the P(open) that it drifts to, with the rate of drift."""
        opening, closing = self.habit.rates()
        rate = opening + closing
        p_door = 1 - self._p_wall
        p_open = DOUBT * p_door + (1 - 2 * DOUBT) * self._p_open
        return self._p_wall, p_open, self._stamp, p_door * opening / rate, rate

    def belief(self, stamp: float) -> tuple[float, float, float]:
        """P(wall), P(closed) and P(open)."""
        p_wall, p_open, since, usual, rate = self.course()
        p_open = usual + (p_open - usual) * exp(-rate * max(0.0, stamp - since))
        return p_wall, max(0.0, 1 - p_wall - p_open), p_open

    def see(self, stamp: float, travel: float, sighting: Sighting, rates: HitRates, learning: bool) -> None:
        """Take a laser reading. Readings from one spot share one budget of evidence."""
        gap = sighting.reading >= Reading.MAYBE_GAP
        if gap and stamp < self._stamp:  # held closed by a bump
            return
        if sighting.reading == Reading.SHUT:
            self.recess += RECESS_STEP * (sighting.recessed - self.recess)
        elif gap and sighting.reading != Reading.GAP and self.recess > 0.5:  # slant beams get in even when it is shut
            return
        evidence = rates.evidence(sighting.reading)
        if evidence == 0:
            return
        views = (travel - self._travel) / VIEW_TRAVEL
        self._spent *= exp(-views - sum(self.habit.rates()) * self._age(stamp))
        weight = min(1.0, max(0.0, VIEW_WORTH - self._spent / evidence))
        self._spent += weight * evidence
        odds = exp(weight * evidence)
        when_lost = odds * FRAMED_WHEN_LOST ** min(views, 1) if sighting.framed else odds
        self._update(stamp, travel, (1.0, 1.0, odds, when_lost), needs_jump=gap and sighting.framed)
        if sighting.reading == Reading.SHUT and self._ceiling == 1:
            self._weigh_panel(weight * (PANEL_STEP if sighting.panel else -PANEL_STEP))
        if sighting.clear_width is not None:
            self.clear_width = sighting.clear_width
            self._note_seen(stamp, not gap)
        if learning:
            self._learn(stamp, sighting.reading if weight > 0.5 else None, rates)

    def bump(self, stamp: float, travel: float, hold: float, learning: bool) -> None:
        """The robot ran into something in the doorway. For `hold` seconds the laser cannot open it."""
        self._touch(stamp, travel, (1.0, 1.0, UNLIKELY, UNLIKELY), False, learning)
        self._stamp, self.clear_width = stamp + hold, 0.0

    def pass_through(self, stamp: float, travel: float, learning: bool) -> None:
        self._touch(stamp, travel, (UNLIKELY, UNLIKELY, 1.0, 1.0), True, learning)
        self._stamp = stamp
        if not self.clear_width > 0:
            self.clear_width = nan

    def confirm(self, for_door: float, for_wall: float) -> None:
        """Take evidence of whether this is a door at all, as its likelihood either way."""
        self._adopt(self._beliefs().learn((for_wall, for_door, for_door, for_wall)).tolist())

    def _weigh_panel(self, step: float) -> None:
        """`panel` tallies the views for and against. Only its upper half counts: a flush door looks like a wall."""
        before, self.panel = self.panel, min(max(self.panel + step, 0.0), 2 * PANEL_MOST)
        if change := max(self.panel, PANEL_MOST) - max(before, PANEL_MOST):
            self.confirm(exp(change), 1.0)

    def _touch(self, stamp: float, travel: float, odds: tuple[float, ...], is_open: bool, learning: bool) -> None:
        self._stamp = min(self._stamp, stamp - 1)  # leaves room for the door to have just moved
        self._update(stamp, travel, odds)
        self._note_seen(stamp, not is_open)
        self._spent, self._pending = 0.0, []
        if learning:
            self._settle(stamp, is_open)

    def _note_seen(self, stamp: float, closed: bool) -> None:
        self.seen = stamp
        if closed:
            self.seen_closed = stamp

    def _age(self, stamp: float) -> float:
        return min(max(0.0, stamp - self._stamp), 1e9)

    def _beliefs(self) -> BayesFilter:
        if self._filter is None:
            wall, is_open = self._p_wall, self._p_open
            self._filter = BayesFilter(
                (wall * (1 - LOST_SHARE), max(0, 1 - wall - is_open), is_open, wall * LOST_SHARE)
            )
        return self._filter

    def _update(self, stamp: float, travel: float, likelihood: tuple[float, ...], needs_jump: bool = False) -> None:
        """With `needs_jump`, only a pose as wrong as the next doorway would do, which a small step hardly brings."""
        opening, closing = self.habit.rates()
        moved = (1 - exp(-(opening + closing) * self._age(stamp))) / (opening + closing)
        opens, shuts = opening * moved, closing * moved
        renewed = 1 - exp(-max(0.0, travel - self._travel) / LOST_TRAVEL)
        lost, found = renewed * (renewed if needs_jump else 1) * LOST_SHARE, renewed * (1 - LOST_SHARE)
        moves = (1 - lost, 0, 0, lost, 0, 1 - opens, opens, 0, 0, shuts, 1 - shuts, 0, found, 0, 0, 1 - found)
        self._adopt(self._beliefs().learn(likelihood, np.array(moves).reshape(4, 4)).tolist())
        self._stamp, self._travel = max(stamp, self._stamp), travel

    def _adopt(self, belief: list[float]) -> None:
        wall, closed, is_open, lost = belief
        p_wall = wall + lost
        if p_wall > self._ceiling:
            shrink = self._ceiling * (closed + is_open) / ((1 - self._ceiling) * p_wall)
            self._beliefs().reset((wall * shrink, closed + 1e-300, is_open, lost * shrink))
            p_wall, is_open = self._ceiling, float(self._beliefs().belief[2])
        elif p_wall <= PROVEN:
            self._ceiling = 1 - LISTED_PRIOR
        self._p_wall, self._p_open = min(p_wall, 1.0), is_open

    def _learn(self, stamp: float, reading: Reading | None, rates: HitRates) -> None:
        """A state is settled once two readings running leave it likely. It labels the readings since the last."""
        share = self._p_open / max(1 - self._p_wall, 1e-300)
        leaning = share > 0.5 if max(share, 1 - share) > SETTLED else None
        if leaning is not None and leaning == self._leaning:
            if self._settled and self._settled[0] == leaning and stamp - self._settled[1] < HINDSIGHT:
                for earlier in self._pending:
                    rates.learn(leaning, earlier)
            self._pending.clear()
            self._settle(stamp, leaning)
        self._leaning = leaning
        if reading is not None and len(self._pending) < 32:
            self._pending.append(reading)

    def _settle(self, stamp: float, is_open: bool) -> None:
        if self._settled is None:
            self._counted = stamp
        elif self._settled[0] != is_open or stamp - self._counted > HINDSIGHT:
            self.habit, self._counted = self.habit.after(self._settled[0], is_open, stamp - self._counted), stamp
        self._settled = is_open, stamp
