"""Turn repeated sightings of a doorway into a door, and withdraw it if the walls say otherwise."""

from __future__ import annotations

from collections import deque
from math import hypot, inf
from statistics import median

from robo_ml.perception.doors.door import DISCOVERED_PRIOR, Door
from robo_ml.perception.doors.plan import Plan
from robo_ml.perception.doors.register import MAX_DOORS, Register
from robo_ml.perception.doors.results import FIRST_DISCOVERED
from robo_ml.perception.doors.sensor import Span
from robo_ml.perception.doors.settings import DoorSettings
from robo_ml.perception.doors.sweep import Sweep

DRAW_TRAVEL, DRAW_SECONDS = 0.17, 1.0  # a sweep joins the plan after either
NEAR, FORGOTTEN = 4.0, 10.0  # metres within which a gap is judged, and beyond which a candidate is forgotten
SAME = 0.4  # metres between sightings of one doorway
SAME_PASSAGE = 0.9  # metres between parallel gaps that are one way through
PARALLEL = 0.85  # cosine
PROMOTED, SURE = 3, 10  # support that makes a door, and the most that one can have
SURE_TRAVEL = 1.5  # metres between checks of a door with full support
UNSIGHTED_TRAVEL = 0.7  # the same for a candidate that this sweep does not point to
MAX_CANDIDATES = 64
GAP_IF_DOOR, GAP_IF_WALL = 0.9, 0.1


class Candidate:
    """A place that looks like a doorway. Each check adds to its support or takes from it."""

    def __init__(self, span: Span, support: int = 0) -> None:
        self.span, self.support, self.checked = span, support, -inf
        self.merit = 0.0
        self._sightings: deque[Span] = deque([span] * (support // 2), maxlen=15)

    def add(self, span: Span, quality: float) -> None:
        x1, y1, x2, y2 = span
        if (x2 - x1) * (self.span[2] - self.span[0]) + (y2 - y1) * (self.span[3] - self.span[1]) < 0:
            span = x2, y2, x1, y1
        self._sightings.append(span)
        x1, y1, x2, y2 = map(median, zip(*self._sightings, strict=True))
        self.span, self.support = (x1, y1, x2, y2), min(SURE, self.support + 1)
        self.merit += (quality - 0.5 * _width(span) - self.merit) / len(self._sightings)


class Discovery:
    def __init__(self, register: Register, next_number: int, taken: frozenset[str]) -> None:
        self.next_number = next_number
        self._register, self._taken = register, taken
        self._plan = Plan()
        self._doors: dict[Door, Candidate] = {}
        self._candidates: list[Candidate] = []
        self._withdrawn: deque[Door] = deque(maxlen=MAX_CANDIDATES)
        self._drawn, self._sweeps = (-inf, -inf), 0

    def restart(self) -> None:
        """The pose or the clock jumped, so what was drawn no longer lines up."""
        self._plan.clear()
        self._candidates, self._drawn = [], (-inf, -inf)

    def due(self, stamp: float, travel: float) -> bool:
        return stamp - self._drawn[0] >= DRAW_SECONDS or travel - self._drawn[1] >= DRAW_TRAVEL

    def add(self, stamp: float, travel: float, sweep: Sweep, settings: DoorSettings) -> list[Door]:
        """Draw a sweep and look for doorways. Returns the doors that were added, moved or removed."""
        self._plan.add(sweep)
        self._drawn, self._sweeps = (stamp, travel), self._sweeps + 1
        if self._sweeps % 2:
            return []
        here = sweep.x, sweep.y, sweep.x, sweep.y
        doors = self._register.in_sight(sweep.x, sweep.y)
        found = {door: self._record(door) for door in doors if door.id >= FIRST_DISCOVERED}
        self._candidates = [c for c in self._candidates[-MAX_CANDIDATES:] if _apart(c.span, here) < FORGOTTEN]
        gaps = self._plan.gaps(sweep, settings.min_door_width, settings.max_door_width)
        checked = self._take([gap for gap in gaps if _apart(gap, here) < NEAR], list(found.values()), travel)
        for candidate in (*found.values(), *self._candidates):
            if candidate not in checked and _apart(candidate.span, here) < NEAR:
                self._check(candidate, candidate.span, travel, sighted=False)
        changed = [door for door, record in found.items() if self._follow(door, record)]
        changed += [door for c in self._candidates[:] if c.support >= PROMOTED and (door := self._promote(c))]
        self._candidates = [c for c in self._candidates if c.support > 0]
        return changed

    def _record(self, door: Door) -> Candidate:
        if door not in self._doors:  # it was found in an earlier run
            self._doors[door] = Candidate(door.span, SURE)
            self._doors[door].merit = 1 - 0.5 * door.width
        return self._doors[door]

    def _take(self, gaps: list[Span], records: list[Candidate], travel: float) -> set[Candidate]:
        """Give each gap to the candidate at its place, or to a new one."""
        checked: set[Candidate] = set()
        for gap in sorted(gaps, key=_width):
            known = (c for c in (*records, *self._candidates) if same_place(c.span, gap))
            candidate = next(known, None)
            if candidate is None:
                self._candidates.append(candidate := Candidate(gap))
            if candidate not in checked:
                checked.add(candidate)
                self._check(candidate, gap, travel, sighted=True)
        return checked

    def _check(self, candidate: Candidate, span: Span, travel: float, sighted: bool) -> None:
        if travel - candidate.checked < (
            SURE_TRAVEL if candidate.support == SURE else 0 if sighted else UNSIGHTED_TRAVEL
        ):
            return
        moved, candidate.checked = travel > candidate.checked, travel
        quality = self._plan.judge(span)
        if quality == 0 and sighted and span != candidate.span:
            quality, sighted = self._plan.judge(candidate.span), False
        if quality and sighted and (moved or candidate.support < PROMOTED):
            candidate.add(span, quality)
        elif quality == 0 and moved:
            candidate.support -= 1

    def _follow(self, door: Door, record: Candidate) -> bool:
        if record.support <= 0:
            self._register.remove(door)
            self._withdrawn.append(door)
            del self._doors[door]
            return True
        if max(abs(old - new) for old, new in zip(door.span, record.span, strict=True)) < 0.03:
            return False
        self._register.move(door, record.span)
        return True

    def _promote(self, candidate: Candidate) -> Door | None:
        """Make a door, unless one already stands for this passage: then the better place of the two gets its id."""
        x, y = _middle(candidate.span)
        rival = next((door for door in self._register.around(x, y) if _one_passage(door, candidate.span)), None)
        if rival is None:
            door = self._new_door(candidate.span)
        elif rival.id >= FIRST_DISCOVERED and candidate.merit > self._record(rival).merit + 0.05:
            self._register.move(door := rival, candidate.span)
        else:
            return None
        if door:
            self._candidates.remove(candidate)
            self._doors[door] = candidate
        return door

    def _new_door(self, span: Span) -> Door | None:
        if len(self._register.doors) >= MAX_DOORS:
            return None
        number = self._number_for(span)
        door = Door(FIRST_DISCOVERED + number, f"door_{number}", span, DISCOVERED_PRIOR)
        door.confirm(GAP_IF_DOOR, GAP_IF_WALL)
        self._register.add(door)
        self._register.changed(door)
        return door

    def _number_for(self, span: Span) -> int:
        """A door that comes back gets its old number."""
        for door in self._withdrawn:
            if same_place(door.span, span):
                self._withdrawn.remove(door)
                return door.id - FIRST_DISCOVERED
        while f"door_{self.next_number}" in self._taken:
            self.next_number += 1
        self.next_number += 1
        return self.next_number - 1


def same_place(first: Span, second: Span) -> bool:
    return _apart(first, second) < SAME and _parallel(first, second)


def _middle(span: Span) -> tuple[float, float]:
    return (span[0] + span[2]) / 2, (span[1] + span[3]) / 2


def _width(span: Span) -> float:
    return hypot(span[2] - span[0], span[3] - span[1])


def _apart(a: Span, b: Span) -> float:
    return hypot(a[0] + a[2] - b[0] - b[2], a[1] + a[3] - b[1] - b[3]) / 2


def _parallel(a: Span, b: Span) -> bool:
    return abs((a[2] - a[0]) * (b[2] - b[0]) + (a[3] - a[1]) * (b[3] - b[1])) > PARALLEL * _width(a) * _width(b)


def _one_passage(door: Door, span: Span) -> bool:
    along, across = door.offset(*_middle(span))
    reach = SAME_PASSAGE if _parallel(door.span, span) else SAME
    return abs(along) < max(door.width, _width(span)) / 2 and abs(across) < reach
