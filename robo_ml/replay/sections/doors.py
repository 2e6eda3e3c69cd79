"""doors.csv, the exported doors.yaml, and the doors' part of the report."""

from __future__ import annotations

from collections import Counter
from math import inf, isfinite
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from robo_ml.messages.doors import COLOURS
from robo_ml.perception.doors.doorfile import format_doors
from robo_ml.perception.doors.pipeline import DoorPipeline
from robo_ml.perception.doors.results import AHEAD_ID, FIRST_DISCOVERED, Belief, DoorNews
from robo_ml.perception.doors.sweep import Sweep
from robo_ml.replay.drawing import Thinned, figure
from robo_ml.replay.sections.section import Picture, Section, Table
from robo_ml.replay.tables import CsvWriter, as_text

COLUMNS = "stamp door p_wall p_closed p_open x1 y1 x2 y2 state clear_width last_seen id frame".split()  # noqa: SIM905
MAX_SWEEPS, MAX_HISTORIES, MAX_STRIPS, MAX_ROWS = 800, 500, 40, 200
SLOTS = 1024  # moments of each door's history
PIXELS = 900  # along the floor plan's longer side


class Histories:
    """Each door's belief at evenly spaced moments. The spacing doubles whenever the run outgrows it."""

    def __init__(self) -> None:
        self._stamp = inf
        self.step, self.length = 0.1, 0.0
        self._slots: dict[int, NDArray[np.float32]] = {}

    def reach(self, stamp: float) -> None:
        """Time that jumps back carries on where it was."""
        self.length, self._stamp = self.length + max(0.0, stamp - self._stamp), stamp
        while self.length >= self.step * SLOTS:
            self.step *= 2
            for slots in self._slots.values():
                slots[: SLOTS // 2] = np.where(np.isnan(slots[1::2]), slots[::2], slots[1::2])
                slots[SLOTS // 2 :] = np.nan

    def add(self, belief: Belief) -> None:
        if belief.state == "dropped" and belief.id != AHEAD_ID:
            self._slots.pop(belief.id, None)
            return
        if belief.id not in self._slots and len(self._slots) < MAX_HISTORIES * (1 if isfinite(belief.seen) else 0.1):
            self._slots[belief.id] = np.full((SLOTS, 3), np.nan, np.float32)
        if belief.id in self._slots:
            self._slots[belief.id][int(self.length / self.step)] = belief.p_wall, belief.p_closed, belief.p_open

    def strip(self, number: int) -> NDArray[Any]:
        """A picture of one door's three probabilities, stacked, with time running to the right."""
        slots = self._slots.get(number, np.full((SLOTS, 3), np.nan))[: int(self.length / self.step) + 1]
        latest = np.maximum.accumulate(np.where(np.isnan(slots[:, 0]), 0, np.arange(len(slots))))
        p_wall, _, p_open = slots[latest].T
        height = np.linspace(1, 0, 33)[1::2, None]
        kind = np.select([np.isnan(p_open + height), height < p_open, height < 1 - p_wall], [0, 1, 2], 3)
        palette = np.array([(1, 1, 1, 1), (*COLOURS["open"], 1), (*COLOURS["closed"], 1), (0.78, 0.78, 0.78, 1)])
        return (255 * palette).astype(np.uint8)[np.pad(kind, ((2, 2), (0, 0)))]


class Recorder:
    def __init__(self, pipeline: DoorPipeline, folder: Path) -> None:
        self._pipeline, self._folder = pipeline, folder
        self._csv = CsvWriter(folder / "doors.csv", COLUMNS)
        self._doors: dict[int, Belief] = {}
        self._last_made_out: dict[int, str] = {}
        self._changes: Counter[int] = Counter()
        self._histories = Histories()
        self._sweeps: Thinned[Sweep] = Thinned(MAX_SWEEPS)
        self._frame = ""

    def add(self, news: DoorNews) -> None:
        self._histories.reach(news.stamp)
        if news.sweep:
            if news.frame != self._frame:
                self._sweeps, self._frame = Thinned(MAX_SWEEPS), news.frame
            if self._sweeps.due():
                self._sweeps.add(Sweep(news.sweep.x, news.sweep.y, news.sweep.rays, np.empty((0, 4))))
        for belief in news.changes:
            self._write(news, belief)
            self._histories.add(belief)
            self._doors[belief.id] = belief
            if belief.state in ("open", "closed") and belief.seen == news.stamp:
                self._changes[belief.id] += self._last_made_out.get(belief.id, belief.state) != belief.state
                self._last_made_out[belief.id] = belief.state
            elif belief.state == "dropped":
                for table in (self._doors, self._last_made_out, self._changes):
                    table.pop(belief.id, None)

    def finish(self) -> Section:
        self._csv.close()
        building = self._pipeline.building
        found = building.discovered()
        if building.discovery and building.frame:
            (self._folder / "doors.yaml").write_text(format_doors(building.frame, found), encoding="utf-8")
        doors = sorted(self._doors.values(), key=lambda door: (self._last_seen_as(door) == "unknown", door.id))
        placed = [door for door in doors if door.id != AHEAD_ID]
        states = Counter(map(self._last_seen_as, placed))
        section = Section("Doors", self._headline(len(found), states))
        section.figures = {"listed": len(building.listed), "discovered": len(found), "last_seen": dict(states)}
        if self._sweeps.items:
            caption = f"What the laser saw, in the {self._frame} frame, with each door as it was last seen."
            section.parts.append(Picture(self._floor_plan(placed), caption))
        if doors:
            shown = "each door" if len(doors) <= MAX_STRIPS else f"{MAX_STRIPS} of the {len(doors)} doors"
            caption = f"The belief in {shown} over time. Out of sight, it drifts to the door's habit."
            section.parts += [Picture(self._timeline(doors[:MAX_STRIPS]), caption), self._table(doors)]
        if found:
            section.parts.append(
                "doors.yaml lists the discovered doors. Check and rename them, then pass it as --doors."
            )
        return section

    def _write(self, news: DoorNews, belief: Belief) -> None:
        numbers = [f"{value:.4f}" for value in (belief.p_wall, belief.p_closed, belief.p_open, *belief.span)]
        clear = f"{belief.clear_width:.2f}" if belief.clear_width >= 0 else ""
        seen = f"{belief.seen:.6f}" if isfinite(belief.seen) else ""
        name, frame = as_text(belief.name), as_text(news.frame)
        self._csv.write((f"{news.stamp:.6f}", name, *numbers, belief.state, clear, seen, belief.id, frame))

    def _last_seen_as(self, door: Belief) -> str:
        return "wall" if door.p_wall > 0.5 and isfinite(door.seen) else self._last_made_out.get(door.id, "unknown")

    def _headline(self, found: int, states: Counter[str]) -> str:
        listed = len(self._pipeline.building.listed)
        if not self._sweeps.items:
            return "No scan had a pose, so only the door ahead of the robot was judged."
        if not listed and not found:
            return "No doors were found."
        counts = ", ".join(f"{count} {kind}" for count, kind in ((listed, "listed"), (found, "discovered")) if count)
        seen = ", ".join(f"{states[state]} {state}" for state in ("open", "closed", "wall") if states[state])
        return f"{counts}; last seen: {seen}." if seen else f"{counts}; none was seen."

    def _floor_plan(self, doors: list[Belief]) -> Any:
        route = np.array([(sweep.x, sweep.y) for sweep in self._sweeps.items])
        points = np.concatenate([sweep.points() for sweep in self._sweeps.items])
        low, high = route.min(axis=0) - 6, route.max(axis=0) + 6
        points = points[((points > low) & (points < high)).all(axis=1)]
        both = np.concatenate([points, route])
        low, high = both.min(axis=0) - 0.5, both.max(axis=0) + 0.5
        size = max(0.03, (high - low).max() / PIXELS)
        (columns, rows), cells = ((high - low) / size).astype(int) + 1, ((points - low) / size).astype(int)
        counts = np.bincount(cells[:, 1] * columns + cells[:, 0], minlength=rows * columns).reshape(rows, columns)
        drawn, axes = figure(min(8.0, max(3.0, 9.3 * rows / columns + 0.7)))
        extent = low[0], low[0] + columns * size, low[1], low[1] + rows * size
        shade = np.array([255, 190, 150, 115, 85], np.uint8)[counts.clip(max=4)]
        axes.imshow(
            np.dstack([shade, shade, shade, np.full_like(shade, 255)]),
            origin="lower",
            extent=extent,
            interpolation="nearest",
        )
        axes.plot(*route.T, color="#9ecae1", linewidth=0.7)
        doors = [door for door in doors if (low < door.span[:2]).all() and (door.span[:2] < high).all()]
        colours = [COLOURS[self._last_seen_as(door)] for door in doors]
        axes.add_collection(LineCollection([(d.span[:2], d.span[2:]) for d in doors], colors=colours, linewidths=4))
        for door in doors[:MAX_STRIPS]:
            label = str(door.id - FIRST_DISCOVERED) if door.id >= FIRST_DISCOVERED else _short(door.name)
            place = (door.span[0] + door.span[2]) / 2, (door.span[1] + door.span[3]) / 2
            axes.annotate(label, place, (4, 5), textcoords="offset points", fontweight="bold", in_layout=False)
        axes.set(xlim=extent[:2], ylim=extent[2:], xlabel="x (m)", ylabel="y (m)")
        _legend(drawn, COLOURS | {"route": "#9ecae1"})
        return drawn

    def _timeline(self, doors: list[Belief]) -> Any:
        drawn, axes = figure(1.0 + 0.22 * len(doors))
        picture = np.concatenate([self._histories.strip(door.id) for door in doors])
        extent = 0, picture.shape[1] * self._histories.step, len(doors) - 0.5, -0.5
        axes.imshow(picture, aspect="auto", extent=extent, interpolation="nearest")
        axes.set_yticks(range(len(doors)), [_short(door.name) for door in doors])
        axes.set_xlabel("seconds from the start")
        _legend(drawn, {"P(open)": COLOURS["open"], "P(closed)": COLOURS["closed"], "P(wall)": "0.78"})
        return drawn

    def _table(self, doors: list[Belief]) -> Table:
        rows = [
            (
                door.name,
                self._last_seen_as(door),
                f"{1 - door.p_wall:.2f}",
                f"{np.hypot(door.span[2] - door.span[0], door.span[3] - door.span[1]):.2f}",
                f"{door.clear_width:.2f}" if door.clear_width >= 0 else "",
                self._changes[door.id],
            )
            for door in doors[:MAX_ROWS]
        ]
        caption = "Doors" if len(doors) <= MAX_ROWS else f"{MAX_ROWS} of the doors, those that were seen first"
        return Table(caption, ("Door", "Last seen as", "P(door)", "Width (m)", "Clear width (m)", "Changes seen"), rows)


def _short(name: str) -> str:
    return name if len(name) <= 24 else name[:23] + "…"


def _legend(drawn: Any, colours: dict[str, Any]) -> None:
    handles = [Line2D([], [], color=colour, linewidth=4) for colour in colours.values()]
    drawn.legend(handles, list(colours), loc="outside upper center", ncols=len(colours))
