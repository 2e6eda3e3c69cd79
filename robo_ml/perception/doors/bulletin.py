"""Decides what is worth telling: changed beliefs at once, the whole table and the markers now and then."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from math import inf

from robo_ml.perception.doors.door import Door
from robo_ml.perception.doors.register import Register
from robo_ml.perception.doors.results import FIRST_DISCOVERED, Belief, DoorNews

STEP = 0.02  # change in a probability that is told
WIDTH_STEP = 0.1  # metres
ENTERED, LEFT = 0.8, 0.6  # probabilities at which a state begins and ends
TABLE_PERIOD, QUIET_PERIOD = 0.39, 0.99  # seconds between tables, with a new state and without
TABLE_SECONDS_A_DOOR = 0.002  # large tables go out less often, so that their cost a scan stays the same
MARKER_PERIOD = 3.0  # seconds
MAX_MARKERS = 64
AT_START = 256  # doors that are told in the first step. The others follow in turn


def state_of(before: str, p_wall: float, p_closed: float, p_open: float) -> str:
    for state, p in (("open", p_open), ("closed", p_closed), ("wall", p_wall)):
        if p >= (LEFT if state == before else ENTERED):
            return state
    return "unknown"


def differs(told: Belief | None, now: Belief) -> bool:
    if told is None or told.state != now.state or told.span != now.span:
        return True
    moved = abs(told.p_open - now.p_open) >= STEP or abs(told.p_wall - now.p_wall) >= STEP
    crossed = (told.p_open > 0.5) != (now.p_open > 0.5) or (told.p_wall > told.p_closed) != (now.p_wall > now.p_closed)
    measured = now.clear_width >= 0 and not abs(told.clear_width - now.clear_width) < WIDTH_STEP
    return moved or crossed or measured


def dropped(told: Belief) -> Belief:
    return told._replace(p_wall=1.0, p_closed=0.0, p_open=0.0, state="dropped")


class Bulletin:
    def __init__(self, register: Register) -> None:
        self._register = register
        self._told: dict[Door, Belief] = {}
        self._drifting: dict[Door, None] = {}
        self._shown: dict[Door, None] = {}
        self._withdrawn: list[Belief] = []
        self.restart()

    def start_over(self) -> None:
        """Every door is about to be replaced, so the discovered ones are withdrawn."""
        self._withdrawn += [dropped(told) for told in self._told.values() if told.id >= FIRST_DISCOVERED]
        self._told, self._drifting, self._shown = {}, {}, {}
        self.restart()

    def restart(self) -> None:
        self._table_at = self._markers_at = -inf
        self._table_news = self._marker_news = True
        self._turn = -1

    def write(self, news: DoorNews, touched: Iterable[Door]) -> None:
        """Tell of the doors that were touched, and of a few others whose beliefs drift out of sight."""
        if self._withdrawn:
            news.changes, news.events, self._withdrawn = self._withdrawn, self._withdrawn[:], []
        for door in touched:
            self._drifting[door] = None
            self._tell(news, door, nearby=True)
        for door in self._others():
            self._tell(news, door, nearby=len(self._shown) < MAX_MARKERS)
        period = TABLE_PERIOD if self._table_news else QUIET_PERIOD
        if news.stamp - self._table_at >= max(period, TABLE_SECONDS_A_DOOR * len(self._register.doors)):
            news.table = partial(self._register.beliefs, news.stamp)
            self._table_at, self._table_news = news.stamp, False
        if self._marker_news and news.stamp - self._markers_at >= MARKER_PERIOD:
            news.markers = lambda: [self._told[door] for door in self._shown]
            self._markers_at, self._marker_news = news.stamp, False

    def _others(self) -> list[Door]:
        """By turns, the next of all doors and the next of those that are still far from their habit."""
        doors, first = self._register.doors, self._turn < 0
        self._turn += 1
        if first or not doors:
            return doors[:AT_START]
        if self._turn % 2:
            return [doors[self._turn // 2 % len(doors)]]
        if not self._drifting:
            return []
        door = next(iter(self._drifting))
        del self._drifting[door]
        if door in self._told and abs(self._told[door].p_open - door.course()[3]) > STEP:
            self._drifting[door] = None
        return [door]

    def _tell(self, news: DoorNews, door: Door, nearby: bool) -> None:
        told, kept = self._told.get(door), door in self._register
        if kept:
            odds = door.belief(news.stamp)
            state = state_of(told.state if told else "", *odds)
        elif told:
            odds, state = (1.0, 0.0, 0.0), "dropped"
        else:
            return
        now = Belief(door.id, door.name, door.span, *odds, door.clear_width, door.seen, state)
        if not differs(told, now):
            return
        self._told[door] = now
        news.changes.append(now)
        if state != (told.state if told else "unknown"):
            news.events.append(now)
            self._table_news = True
        if (nearby or door in self._shown) and (told is None or (told.state, told.span) != (state, now.span)):
            self._show(door)
        if not kept:
            del self._told[door]
            self._shown.pop(door, None)

    def _show(self, door: Door) -> None:
        """Markers are for the doors that changed last."""
        self._shown.pop(door, None)
        self._shown[door], self._marker_news = None, True
        if len(self._shown) > MAX_MARKERS:
            del self._shown[next(iter(self._shown))]
