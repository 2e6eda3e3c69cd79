"""The doors of one map as saved state, and back."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.perception.doors.discovery import same_place
from robo_ml.perception.doors.door import LISTED_PRIOR, Door
from robo_ml.perception.doors.doorfile import NARROWEST, WIDEST, Listing
from robo_ml.perception.doors.habit import Habit
from robo_ml.perception.doors.register import MAX_DOORS, SAVED, Register
from robo_ml.perception.doors.results import FIRST_DISCOVERED
from robo_ml.perception.doors.sensor import Span

NO_ROWS = np.empty((0, len(SAVED)))


def saved_rows(places: State | None) -> NDArray[np.float64]:
    """The checked rows of saved places."""
    if places is None:
        return NO_ROWS
    rows = stored_array(places, "doors", (None, len(SAVED)))
    if len(rows) > 2 * MAX_DOORS or abs(rows).max(initial=0) > 1e12 or rows[:, 5:].min(initial=0) < 0:
        raise ValueError("the saved doors are out of range")
    width = np.hypot(*(rows[:, 3:5] - rows[:, 1:3]).T)
    if not ((rows[:, 5] <= 1) & (width > NARROWEST / 2) & (width < 2 * WIDEST)).all():
        raise ValueError("a saved door has an impossible width or probability")
    return rows


def discovered_name(number: float) -> str:
    return f"door_{int(number) - FIRST_DISCOVERED}"


def discovered_listings(rows: NDArray[np.float64]) -> list[Listing]:
    """The discovered doors that are likelier doors than not, as a door file lists them."""
    found = sorted(rows[(rows[:, 0] >= FIRST_DISCOVERED) & (rows[:, 5] < 0.5)].tolist())
    return [Listing(discovered_name(n), (x1, y1, x2, y2), 1 - p_wall) for n, x1, y1, x2, y2, p_wall, *_ in found]


def fill(
    register: Register, listed: Sequence[Listing], rows: NDArray[np.float64], discovering: bool
) -> NDArray[np.float64]:
    """Fill an empty register with listed and saved doors, and return the saved rows that found no use.

    A listed door takes what was learned at its place, so renaming it or listing a discovered door loses nothing.
    """
    for number, (name, span, prior) in enumerate(listed):
        register.add(Door(number, name, span, prior))
    names, recalled, unused = {door.name for door in listed}, set(), []
    for row in rows.tolist():
        number, x1, y1, x2, y2, p_wall, panel, recess, *habit = row
        span, found = (x1, y1, x2, y2), number >= FIRST_DISCOVERED
        door = _listed_at(register, span, int(number)) if listed else None
        if door is None and found and discovering and discovered_name(number) not in names:
            register.add(door := Door(int(number), discovered_name(number), span, 1 - p_wall))
        elif door is None or found:
            unused.append(row)
        if door is not None and door not in recalled:
            if door.id < FIRST_DISCOVERED and not 0 < listed[door.id].prior < LISTED_PRIOR:
                p_wall = 1 - listed[door.id].prior  # a file that is sure overrules what was seen
            door.recall(p_wall, Habit(*habit), panel, recess)
            register.changed(door)
            recalled.add(door)
    return np.reshape(unused[:MAX_DOORS], (-1, len(SAVED)))


def _listed_at(register: Register, span: Span, number: int) -> Door | None:
    """The listed door at this place. It is most likely the one that had this number."""
    doors = chain(register.doors[number : number + 1], register.around(*span[:2]))
    return next((door for door in doors if door.id < FIRST_DISCOVERED and same_place(door.span, span)), None)
