"""The door pipeline's topics."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial
from math import isfinite

from robo_ml.messages.inputs import contact_input, map_input, scan_input
from robo_ml.messages.outputs import CLOUD, DIAGNOSTICS, GRID, MARKERS, cloud, grid, header, status
from robo_ml.messages.wiring import Fields, Outgoing, Topic, Wiring
from robo_ml.perception.doors.bulletin import AT_START
from robo_ml.perception.doors.doorfile import topic_name
from robo_ml.perception.doors.pipeline import DoorPipeline
from robo_ml.perception.doors.results import AHEAD_NAME, COLUMNS, FIRST_DISCOVERED, Belief, DoorNews
from robo_ml.perception.doors.settings import DoorSettings

BELIEFS = Topic("doors/beliefs", CLOUD)
EVENTS = Topic("doors/events", DIAGNOSTICS)
MASK = Topic("doors/mask", GRID, latched=True)
DOOR_MARKERS = Topic("doors/markers", MARKERS, latched=True)
COLOURS = {
    "open": (0.0, 0.62, 0.45),
    "closed": (0.84, 0.37, 0.0),
    "wall": (0.35, 0.35, 0.35),
    "unknown": (0.34, 0.6, 0.9),
}
MAX_LABELS = 12
_DELETE_ALL, _LINE_LIST, _TEXT = 3, 5, 9  # visualization_msgs/Marker


@lru_cache(maxsize=1024)
def open_topic(name: str) -> Topic:
    return Topic(f"doors/{topic_name(name)}/open", "std_msgs/msg/Float32", latched=True)


def _topics(pipeline: DoorPipeline) -> list[Topic]:
    names = [AHEAD_NAME, *(door.name for door in pipeline.building.listed[:AT_START])]
    return [BELIEFS, EVENTS, MASK, DOOR_MARKERS, *map(open_topic, names)]


def _outgoing(news: DoorNews) -> Iterator[Outgoing]:
    for belief in news.changes:
        if belief.id < (FIRST_DISCOVERED if isfinite(belief.seen) else AT_START):  # each topic costs DDS memory
            yield open_topic(belief.name), partial(dict, data=float(belief.p_open))
    head = partial(header, news.stamp, news.frame)
    if news.events:
        yield EVENTS, lambda: {"header": head(), "status": [_event(belief) for belief in news.events]}
    if table := news.table:
        yield BELIEFS, lambda: cloud(head(), COLUMNS, table())
    if mask := news.mask:
        yield MASK, lambda: grid(head(), *mask)
    if shown := news.markers:
        yield DOOR_MARKERS, lambda: _markers(news.frame, shown())


def _event(belief: Belief) -> Fields:
    return status(belief.name, 0, belief.state, {"id": belief.id, "p_open": belief.p_open})


def _markers(frame: str, doors: list[Belief]) -> Fields:
    """A line for each door and a name for the latest to change. A stamp of 0 makes RViz use its newest transform."""
    common = {"header": header(0.0, frame), "ns": "doors"}
    colours = [dict(zip("rgba", (*COLOURS[door.state], 1.0), strict=True)) for door in doors]
    lines = {
        "type": _LINE_LIST,
        "id": 1,
        "pose": {"orientation": {"w": 1.0}},
        "scale": {"x": 0.12},
        "color": {"a": 1.0},
        "points": [{"x": door.span[k], "y": door.span[k + 1]} for door in doors for k in (0, 2)],
        "colors": [colour for colour in colours for _ in range(2)],
    }
    labels = [
        {"type": _TEXT, "id": 2 + k, "pose": _above(door), "scale": {"z": 0.3}, "color": colour, "text": door.name}
        for k, (door, colour) in enumerate(zip(doors[-MAX_LABELS:], colours[-MAX_LABELS:], strict=True))
    ]
    drawn: list[Fields] = [{"action": _DELETE_ALL}, *([lines] if doors else []), *labels]
    return {"markers": [common | marker for marker in drawn]}


def _above(door: Belief) -> Fields:
    x1, y1, x2, y2 = door.span
    return {"position": {"x": (x1 + x2) / 2, "y": (y1 + y2) / 2, "z": 0.5}, "orientation": {"w": 1.0}}


WIRING = Wiring(
    name="doors",
    node="door_belief",
    settings=DoorSettings,
    pipeline=DoorPipeline,
    inputs=lambda settings: (scan_input(settings), contact_input(settings), map_input(settings)),
    topics=_topics,
    outgoing=_outgoing,
)
