"""Door files: read ours or an Open-RMF building, and write ours."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from math import hypot
from pathlib import Path
from typing import NamedTuple

import yaml

from robo_ml.errors import InputError
from robo_ml.perception.doors.door import LISTED_PRIOR
from robo_ml.perception.doors.entry import Entry
from robo_ml.perception.doors.register import MAX_DOORS
from robo_ml.perception.doors.results import AHEAD_NAME
from robo_ml.perception.doors.rmf import building_doors
from robo_ml.perception.doors.sensor import Span
from robo_ml.perception.yamlfile import read_yaml

NARROWEST, WIDEST = 0.2, 12.0  # metres
LONGEST_NAME = 100


class Listing(NamedTuple):
    name: str
    span: Span
    prior: float = LISTED_PRIOR


class DoorFile(NamedTuple):
    frame: str
    doors: list[Listing]


def topic_name(name: str) -> str:
    """A door's name as one part of a ROS topic: `Lab 2` is `Lab_2`, `101` is `door_101` and `Küche` is `Kuche`."""
    plain = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    spelt = "".join(c if c.isascii() or not c.isalnum() else f"u{ord(c):x}" for c in plain)
    token = "_".join(re.findall("[A-Za-z0-9]+", spelt))[:150].rstrip("_")
    return token if token[:1].isalpha() else f"door_{token}".rstrip("_")


def read_doors(path: Path | str, map_frame: str = "map", level: str = "") -> DoorFile:
    """The doors of a file, or an InputError that names the line and the door of the first mistake."""
    root = read_yaml(path)
    if root is None:
        raise InputError(f"{path} is empty: list doors under 'doors:', or give no door file to discover them")
    top = Entry(root, str(path))
    if "levels" in top.fields():
        return DoorFile(map_frame, _checked((at, Listing(name, span)) for at, name, span in building_doors(top, level)))
    fields = top.fields(required=("doors",), optional=("frame",))
    frame = fields["frame"].text().lstrip("/") if "frame" in fields else map_frame
    return DoorFile(frame, _checked(_listings(fields["doors"])))


def format_doors(frame: str, doors: Iterable[Listing]) -> str:
    entries = [
        {"name": name, "from": [round(v, 3) for v in span[:2]], "to": [round(v, 3) for v in span[2:]]}
        | ({"prior": round(prior, 2)} if prior < 0.99 else {})
        for name, span, prior in doors
    ]
    lines = [f"  - {yaml.safe_dump(entry, default_flow_style=True, sort_keys=False, width=999)}" for entry in entries]
    head = "# Discovered doors, from jamb to jamb in metres. Rename them, and delete any that are not doors.\n"
    return head + yaml.safe_dump({"frame": frame}) + ("doors:\n" + "".join(lines) if lines else "doors: []\n")


def _listings(doors: Entry) -> Iterator[tuple[Entry, Listing]]:
    entries = doors.items()
    if len(entries) > MAX_DOORS:
        raise doors.mistake(f"there are {len(entries)} doors, more than the limit of {MAX_DOORS}. Use a file a floor")
    for number, entry in enumerate(entries, 1):
        named = entry.about(f"door number {number}").fields().get("name")
        entry = entry.about(f"door '{named.text()[:LONGEST_NAME]}'" if named else f"door number {number}")
        fields = entry.fields(required=("name", "from", "to"), optional=("prior",))
        prior = fields["prior"].number() if "prior" in fields else LISTED_PRIOR
        if not 0 <= prior <= 1:
            raise fields["prior"].mistake(f"'prior' is a probability from 0 to 1, not {prior:g}")
        yield entry, Listing(fields["name"].text(), (*_point(fields["from"]), *_point(fields["to"])), prior)


def _point(entry: Entry) -> tuple[float, float]:
    values = entry.node.value
    if not isinstance(entry.node, yaml.SequenceNode) or len(values) != 2:
        raise entry.mistake(f"'{entry.key}' must be two numbers with decimal points, such as [1.0, 2.5]")
    x, y = entry.items()
    return x.number(), y.number()


def _checked(doors: Iterable[tuple[Entry, Listing]]) -> list[Listing]:
    listed: list[Listing] = []
    lines: dict[str, int] = {}
    for entry, door in doors:
        width, topic = hypot(door.span[2] - door.span[0], door.span[3] - door.span[1]), topic_name(door.name)
        if not NARROWEST <= width <= WIDEST:
            raise entry.mistake(f"it is {width:.3g} m wide, not {NARROWEST} to {WIDEST:g} m. Give both jambs in metres")
        if len(door.name) > LONGEST_NAME or any(unicodedata.category(c) == "Cc" for c in door.name):
            raise entry.mistake(f"a name must be plain text of at most {LONGEST_NAME} characters")
        if topic == AHEAD_NAME:
            raise entry.mistake(f"doors/{topic}/open is the topic for the door ahead of the robot. Rename it")
        if topic in lines:
            raise entry.mistake(f"the door on line {lines[topic]} has the same topic, doors/{topic}/open. Rename one")
        if len(listed) == MAX_DOORS:
            raise entry.mistake(f"there are more doors than the limit of {MAX_DOORS}")
        lines[topic] = entry.line
        listed.append(door)
    return listed
