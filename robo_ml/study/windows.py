"""Bags in; the terrain node's windows out, as one table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.deployed.sequences import RAW_LENGTH
from robo_ml.errors import InputError
from robo_ml.messages.terrain import WINDOWS
from robo_ml.messages.wiring import Wiring
from robo_ml.perception.terrain.features import Sensor
from robo_ml.perception.terrain.model import alike, resampled
from robo_ml.perception.terrain.windows import Window
from robo_ml.replay.bags.locate import Location, find_bags
from robo_ml.replay.playback import Playback

MAX_BYTES = 2 * 10**9  # of features and raw samples: hundreds of hours of an IMU's features
ROW_BYTES = 300  # what a window costs besides its numbers
ABOUT = np.dtype([("bag", int), ("stamp", float), ("moving", bool), ("speed", float), ("roughness", float)])


@dataclass
class Recording:
    """A bag that was read. Times are on its sensors' clock."""

    name: str
    path: Path
    start: float
    end: float
    topics: Mapping[str, str] = field(default_factory=dict)
    """The topic of each role that was found."""
    missing: Mapping[str, str] = field(default_factory=dict)
    """Why each other role has none."""
    jumps: int = 0
    """How often time jumped back."""


@dataclass
class WindowTable:
    """A row for each window, in the order of the bags and then of time."""

    bags: list[Recording]
    about: NDArray[Any]
    """The columns of `ABOUT`. `bag` is a place in `bags`."""
    names: list[str]
    values: NDArray[np.float32]
    """A column for each of `names`. NaN where a stream was silent."""
    raw: dict[str, NDArray[np.float32]]
    """Windows by samples by channels for each stream, if asked for."""
    sources: dict[str, Sensor]
    warnings: list[str]


def read_windows(
    paths: Iterable[Path | str],
    params: Path | None = None,
    *,
    raw: bool = False,
    listeners: Mapping[Wiring, Callable[[int, Any], None]] | None = None,
) -> WindowTable:
    """Each wiring among `listeners` runs in the same pass; its callback gets a bag's number and each result."""
    gathered = _Gathered(raw)
    for location in find_bags(paths):
        gathered.read(location, params, listeners or {})
    return gathered.table()


class _Gathered:
    def __init__(self, raw: bool) -> None:
        self._keep_raw, self._bytes = raw, 0
        self._bags: list[Recording] = []
        self._about: list[tuple[Any, ...]] = []
        self._rows: list[tuple[tuple[str, ...], NDArray[np.float32]]] = []
        self._raw: dict[str, dict[int, NDArray[np.float32]]] = {}
        self._sources: dict[str, Sensor] = {}
        self._warnings: list[str] = []

    def read(self, bag: Location, params: Path | None, listeners: Mapping[Wiring, Callable[[int, Any], None]]) -> None:
        playback, number, sensors = Playback(bag, [WINDOWS, *listeners], params), len(self._bags), {}
        for wiring, result in playback:
            if wiring is WINDOWS:
                self._add(number, result)
                sensors.update(result.sensors)
            else:
                listeners[wiring](number, result)
        if not sensors or playback.span is None:
            raise InputError(
                f"{bag.path} gave no terrain windows: record a few seconds of an IMU, taxels, a wrench or joint "
                "efforts, or name their topics in a parameter file"
            )
        for stream, now in sensors.items():
            if not alike(stream, first := self._sources.setdefault(stream, now), now):
                raise InputError(
                    f"{bag.path} has {stream} with {now}, and an earlier bag with {first}: "
                    "give bags from one set of sensors"
                )
        (start, end), jumps = playback.span, playback.intake.clock.jumps
        self._bags.append(Recording(bag.name, bag.path.resolve(), start, end, playback.found, playback.missing, jumps))
        problems = [text for stage in playback.intake.stages for text in stage.pipeline.past_problems.values()]
        problems += [f"the bag is partial: {damage}" for damage in playback.damage]
        self._warnings += [f"{bag.name}: {text}" for text in dict.fromkeys(problems)]

    def _add(self, bag: int, window: Window) -> None:
        for stream, samples in window.raw.items() if self._keep_raw else ():
            if len(samples):
                self._raw.setdefault(stream, {})[len(self._rows)] = _single(resampled(samples))
                self._bytes += 4 * RAW_LENGTH * samples.shape[1]
        self._about.append((bag, window.stamp, window.moving, window.speed, window.roughness))
        self._rows.append((window.names, _single(window.values)))
        self._bytes += 4 * len(window.values) + ROW_BYTES
        if self._bytes > MAX_BYTES:
            raise InputError(f"the bags' windows take more than the limit of {MAX_BYTES / 1e9:g} GB: give fewer bags")

    def table(self) -> WindowTable:
        """Features are matched by name, since they differ between bags and when a stream starts late."""
        runs = [(names, [values for _, values in run]) for names, run in groupby(self._rows, key=lambda row: row[0])]
        columns = {name: n for n, name in enumerate(dict.fromkeys(name for names, _ in runs for name in names))}
        values, done = np.full((len(self._rows), len(columns)), np.nan, np.float32), 0
        for names, rows in runs:
            values[done : done + len(rows), [columns[name] for name in names]] = rows
            done += len(rows)
        raw = {stream: self._raw_table(stream) for stream in self._raw if stream in self._sources}
        about = np.array(self._about, ABOUT)
        return WindowTable(self._bags, about, list(columns), values, raw, self._sources, self._warnings)

    def _raw_table(self, stream: str) -> NDArray[np.float32]:
        table = np.full((len(self._rows), RAW_LENGTH, self._sources[stream].width), np.nan, np.float32)
        for row, samples in self._raw[stream].items():
            if samples.shape == table.shape[1:]:
                table[row] = samples
        return table


def _single(values: NDArray[np.float64]) -> NDArray[np.float32]:
    """In single precision, with NaN for whatever does not fit."""
    return np.where(np.abs(values) < 1e30, values, np.nan).astype(np.float32)
