"""Message types without ROS: decoding what a bag holds, and encoding our results."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from robo_ml.errors import InputError
from robo_ml.messages.cdr import Definition, layout
from robo_ml.messages.cdr_loops import COUNTED, SINGLE, Decoder, Encoder
from robo_ml.messages.wiring import Fields
from robo_ml.replay.bags.part import Channel

_IDL_PART = "=" * 80 + "\nIDL: "
_SPEED_LIMIT = "std_msgs/Header header\nbool percentage\nfloat64 speed_limit"


@cache
def standard_types() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(get_types_from_msg(_SPEED_LIMIT, "nav2_msgs/msg/SpeedLimit"))
    return store


def decoder(channel: Channel) -> Callable[[bytes], Any]:
    """Turns a channel's bytes into message objects, or raises an InputError that says why it cannot."""
    kind = channel.type
    if channel.encoding not in ("cdr", "ros1"):
        raise InputError(f"its messages are encoded as {channel.encoding}, not as ROS messages")
    if channel.encoding == "cdr" and kind in standard_types().types:
        store = standard_types()
    elif channel.definition:
        store = _defined_types(channel)
    else:
        raise InputError(f"the bag does not define its type {kind}; bags recorded with Iron or later do")
    if channel.encoding == "ros1":
        return lambda raw: store.deserialize_ros1(raw, kind)
    try:
        return Decoder(layout(partial(define, store), kind), lambda raw: store.deserialize_cdr(raw, kind)).decode
    except KeyError as error:
        raise InputError(f"its type {kind} uses {error}, which cannot be read") from None


def _defined_types(channel: Channel) -> Typestore:
    store, text = get_typestore(Stores.EMPTY), channel.definition
    try:
        if text.startswith(_IDL_PART):
            for part in text.split(_IDL_PART)[1:]:
                store.register(get_types_from_idl(part.partition("\n")[2]))
        else:
            store.register(get_types_from_msg(text, channel.type))
    except Exception as error:
        raise InputError(f"the bag's definition of {channel.type} cannot be read") from error
    return store


def encode(kind: str, fields: Fields) -> bytes:
    """The CDR bytes of a standard message."""
    return _encoder(kind).encode(fields)


@cache
def _encoder(kind: str) -> Encoder:
    return Encoder(layout(partial(define, standard_types()), kind))


def define(store: Typestore, kind: str) -> Definition:
    definitions: Any = store.fielddefs[kind][1]
    for name, (shape, detail) in definitions:
        count = SINGLE
        if shape in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            count = detail[1] if shape == Nodetype.ARRAY else COUNTED
            shape, detail = detail[0]
        yield name, detail if shape == Nodetype.NAME else detail[0], count
