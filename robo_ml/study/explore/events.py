"""What happened in each second of a drive: surface, speed band, phantoms, bump and the nearest door's state."""

from __future__ import annotations

from dataclasses import dataclass
from math import floor, nan

import numpy as np
from numpy.typing import NDArray

from robo_ml.errors import InputError
from robo_ml.perception.terrain.features import HOP, HOPS

VALUES = {
    "surface": (),
    "speed": ("stopped", "turning", "slow", "medium", "fast"),
    "phantoms": ("few", "many"),
    "bump": ("no", "yes"),
    "door": ("none", "open", "closed"),
}
"""Each event's values. The surfaces' names come from the bags."""
UNKNOWN = ""
MOST_HOURS = 100
STOPPED, TURNING = 0.02, 0.05  # m/s and rad/s
MANY = 0.01  # of a second's returns, above what is usual for the lidar
LONGEST_HOLD, FARTHEST_HOLD = 600, 1.0  # seconds and metres for which the last surface holds
DOOR_REACH = 2.0  # metres

Columns = dict[str, NDArray[np.str_]]


@dataclass(slots=True)
class Second:
    surface: str = UNKNOWN
    speeds: float = 0.0
    turns: float = 0.0
    speed_count: int = 0
    returns: int = 0
    phantoms: int = 0
    bumped: bool = False
    door: str = UNKNOWN


@dataclass
class Events:
    """A row for each second that had data, in order."""

    runs: NDArray[np.int64]
    stamps: NDArray[np.int64]
    columns: Columns
    """Only the events that are known in some second."""
    meanings: dict[str, str]

    def values(self, event: str) -> list[str]:
        return list(VALUES[event]) or sorted(set(self.columns[event].tolist()) - {UNKNOWN}, key=lambda v: (len(v), v))


class Diary:
    """Collects seconds. A run is a stretch of one bag in which time does not jump back."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[int, int], Second] = {}
        self.runs_with_bumper: set[int] = set()

    def at(self, run: int, stamp: float) -> Second:
        key = run, floor(stamp)
        if key not in self._seconds:
            if len(self._seconds) >= MOST_HOURS * 3600:
                raise InputError(f"the bags hold more than the limit of {MOST_HOURS} hours: give fewer bags")
            self._seconds[key] = Second()
        return self._seconds[key]

    def note_surface(self, run: int, window_end: float, surface: str) -> None:
        """A window speaks for the second that its middle is in."""
        self.at(run, window_end - HOP * HOPS / 2).surface = surface

    def events(self) -> Events:
        keys = sorted(self._seconds)
        seconds, (runs, stamps) = [self._seconds[key] for key in keys], np.array(keys, np.int64).reshape(-1, 2).T
        speeds = np.array([s.speeds / s.speed_count if s.speed_count else nan for s in seconds])
        turning = np.array([s.turns > TURNING * s.speed_count for s in seconds], bool) & (speeds < STOPPED)
        phantoms = np.array([s.phantoms / s.returns if s.returns else nan for s in seconds])
        bumps = np.where([s.bumped for s in seconds], "yes", "no")
        top = _quantile(speeds[speeds >= STOPPED], 0.95)
        speed_edges = [STOPPED, max(STOPPED, top / 3), max(STOPPED, top * 2 / 3)]
        many = MANY + _quantile(phantoms, 0.25)
        columns = {
            "surface": _held(np.array([s.surface for s in seconds], str), runs, stamps, speeds),
            "speed": np.where(turning, "turning", _bands(speeds, speed_edges, ("stopped", "slow", "medium", "fast"))),
            "phantoms": _bands(phantoms, [many], VALUES["phantoms"]),
            "bump": np.where(np.isin(runs, list(self.runs_with_bumper)), bumps, UNKNOWN),
            "door": np.array([s.door for s in seconds], str),
        }
        meanings = {
            "surface": "what is underfoot",
            "speed": "stopped or turning on the spot under {:.2f} m/s, slow under {:.2f}, medium under {:.2f}".format(
                *speed_edges
            ),
            "phantoms": f"many if at least {many:.1%} of the returns are judged false",
            "bump": "yes if a contact begins",
            "door": f"the state of the nearest door within {DOOR_REACH:g} m",
        }
        known = {event: column for event, column in columns.items() if (column != UNKNOWN).any()}
        return Events(runs, stamps, known, meanings)


def _quantile(values: NDArray[np.float64], share: float) -> float:
    known = values[np.isfinite(values)]
    return float(np.quantile(known, share)) if len(known) else 0.0


def _bands(values: NDArray[np.float64], edges: list[float], names: tuple[str, ...]) -> NDArray[np.str_]:
    return np.where(np.isnan(values), UNKNOWN, np.array(names)[np.digitize(values, edges)])


def _held(
    surfaces: NDArray[np.str_], runs: NDArray[np.int64], stamps: NDArray[np.int64], speeds: NDArray[np.float64]
) -> NDArray[np.str_]:
    """Windows say nothing while the robot stops, which is just when it bumps. It is still where it last was."""
    last = np.maximum.accumulate(np.where(surfaces != UNKNOWN, np.arange(len(surfaces)), 0))
    travel = np.cumsum(np.nan_to_num(speeds, nan=1.0))  # metres
    near = (runs == runs[last]) & (stamps - stamps[last] <= LONGEST_HOLD) & (travel - travel[last] <= FARTHEST_HOLD)
    return np.where(near, surfaces[last], UNKNOWN)
