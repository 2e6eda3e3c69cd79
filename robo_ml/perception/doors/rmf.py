"""The doors of one level of an Open-RMF building.yaml, in RMF's own metres."""

from __future__ import annotations

from cmath import phase, rect
from collections.abc import Callable, Iterator
from itertools import combinations
from statistics import fmean

from robo_ml.perception.doors.entry import Entry
from robo_ml.perception.doors.sensor import Span

MAX_FIDUCIALS = 100
Level = dict[str, Entry]


def building_doors(top: Entry, wanted: str) -> Iterator[tuple[Entry, str, Span]]:
    building = top.fields()
    levels = {name: level.about(f"level '{name}'") for name, level in building["levels"].fields().items()}
    if wanted not in levels and (wanted or len(levels) != 1):
        raise building["levels"].mistake(
            f"set doors_level to one of the levels: {', '.join(levels) or 'there are none'}"
        )
    level = levels[wanted or next(iter(levels))]
    to_metres, fields = _projection(building, levels, level), level.fields()
    vertices = _list(fields, "vertices")
    for number, door in enumerate(_list(fields, "doors"), 1):
        named = door.items(3)[2].fields().get("name")
        label = named.items(2)[1] if named else None
        name = label.text() if label and label.node.value else f"door_{number}"
        door = door.about(f"door '{name}'")
        start, end = (to_metres(_vertex(vertices, index)) for index in door.items()[:2])
        yield door, name, (start.real, start.imag, end.real, end.imag)


def _projection(building: Level, levels: dict[str, Entry], level: Entry) -> Callable[[complex], complex]:
    """Pixels have y downwards. Measurements scale the reference level, and fiducials tie the others to it."""
    system = building["coordinate_system"].text() if "coordinate_system" in building else "reference_image"
    if system == "cartesian_meters":
        return lambda point: point
    if system != "reference_image":
        raise building["coordinate_system"].mistake(f"{system} is not supported: list the doors in a door file instead")
    named = building.get("reference_level_name")
    reference = levels.get(named.text()) if named and named.node.value else next(iter(levels.values()))
    if reference is None:
        raise building["reference_level_name"].mistake("there is no level of that name")
    scale = _scale(reference)
    turn, shift = (1, 0) if level is reference else _alignment(level, reference)
    return lambda point: scale * (turn * point + shift).conjugate()


def _scale(level: Entry) -> float:
    fields, scales = level.fields(), []
    vertices = _list(fields, "vertices")
    for measurement in _list(fields, "measurements"):
        start, end, details = measurement.items(3)[:3]
        pixels = abs(_vertex(vertices, start) - _vertex(vertices, end))
        if not pixels:
            raise measurement.mistake("a measurement needs two different vertices")
        scales.append(details.fields(required=("distance",))["distance"].items(2)[1].number() / pixels)
    if not scales:
        raise level.mistake("it has no measurement, so its scale is unknown: add one in the traffic editor")
    return fmean(scales)


def _alignment(level: Entry, reference: Entry) -> tuple[complex, complex]:
    """The turn and stretch, and then the shift, that take a level's fiducials onto the reference level's."""
    ours, theirs = (
        {mark.items(3)[2].text(): _point(mark) for mark in _list(each.fields(), "fiducials")[:MAX_FIDUCIALS]}
        for each in (level, reference)
    )
    shared = [(ours[name], theirs[name]) for name in ours if name in theirs]
    ratios = [(a - c) / (b - d) for (a, b), (c, d) in combinations(shared, 2) if a != c and b != d]
    if not ratios:
        raise level.mistake("it needs two fiducials in common with the reference level: add them in the traffic editor")
    turn = 1 / rect(fmean(map(abs, ratios)), phase(sum(ratio / abs(ratio) for ratio in ratios)))
    return turn, sum(there - turn * here for here, there in shared) / len(shared)


def _list(level: Level, key: str) -> list[Entry]:
    return level[key].items() if key in level else []


def _vertex(vertices: list[Entry], index: Entry) -> complex:
    number = index.number()
    if not (number.is_integer() and 0 <= number < len(vertices)):
        raise index.mistake(f"there is no vertex {index.text()}: the level has {len(vertices)}")
    return _point(vertices[int(number)])


def _point(entry: Entry) -> complex:
    x, y = entry.items(2)[:2]
    return complex(x.number(), y.number())
