"""How a pipeline is connected to topics. Nodes and replay both work from this description."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from robo_ml.perception.frames import Frames
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.samples import Sample
from robo_ml.perception.settings import Settings

Fields = dict[str, Any]
"""A message's fields by name. A nested message is a dict, or a part of an input message, such as its header.
A numeric array is a NumPy array of the field's type. Fields that are left out keep their defaults."""


@dataclass(frozen=True)
class Input:
    """A topic that a pipeline reads. Equal inputs of several pipelines are decoded once."""

    role: str
    topic: str
    """Empty if the user switched it off."""
    type: str
    """The usual message type, such as sensor_msgs/msg/Imu."""
    decode: Callable[[Input, Any, float], Sequence[Sample]]
    """Takes this input, a message and the message's stamp."""
    options: Any = None
    """Whatever else `decode` needs. Must be hashable."""
    chosen: bool = False
    """The user named the topic, so no other may stand in."""
    any_type: bool = False
    """The topic may have any type, which a node learns from the graph."""
    command: bool = False
    """Rare messages meant for us: read reliably, never guessed in a bag, and not missed when silent."""
    latched: bool = False
    period: float = 0.0
    """Seconds: a message stamped sooner after the last one that was taken is not needed."""


@dataclass(frozen=True)
class Topic:
    """A topic that a pipeline writes: reliable, and transient local if `latched`."""

    name: str
    type: str
    latched: bool = False


Outgoing = tuple[Topic, Callable[[], Fields]]
"""A message to send. Its fields are built only if somebody listens, before the next sample is fed."""


@dataclass(frozen=True)
class Wiring:
    name: str
    """As on the command line and in the state folder."""
    node: str
    settings: type[Settings]
    pipeline: Callable[[Any, Frames], Pipeline[Any]]
    inputs: Callable[[Any], Iterable[Input]]
    """Takes the settings. Transforms and odometry are added for every pipeline."""
    topics: Callable[[Any], Iterable[Topic]]
    """Takes the pipeline: what a node advertises at start. Other topics appear with their first message."""
    outgoing: Callable[[Any], Iterable[Outgoing]]
    """Takes one result of the pipeline. Every result has a `stamp`."""
