"""Message types without ROS: decoding what a bag holds, and encoding our results."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from robo_ml.errors import InputError
from robo_ml.messages.wiring import Fields
from robo_ml.replay.bags.cdr_loops import BOOL, COUNTED, MESSAGE, SINGLE, TEXT, Decoder, Encoder
from robo_ml.replay.bags.part import Channel

_IDL_PART = "=" * 80 + "\nIDL: "
_SPEED_LIMIT = "std_msgs/Header header\nbool percentage\nfloat64 speed_limit"
_DEFAULTS = {("geometry_msgs/msg/Quaternion", "w"): 1.0}  # rosbags drops the defaults of .msg files
_CODES = {"string": TEXT, "bool": BOOL, "float32": "f", "float64": "d", "byte": "B", "char": "B"}
_CODES |= {f"int{bits}": code for bits, code in zip((8, 16, 32, 64), "bhiq", strict=True)}
_CODES |= {f"uint{bits}": code for bits, code in zip((8, 16, 32, 64), "BHIQ", strict=True)}
MAX_NESTING = 32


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
        little_endian = Decoder(layout(store, kind)).decode
    except KeyError as error:
        raise InputError(f"its type {kind} uses {error}, which cannot be read") from None
    return lambda raw: little_endian(raw) if raw[1] == 1 else store.deserialize_cdr(raw, kind)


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
    return Encoder(layout(standard_types(), kind))


def layout(store: Typestore, kind: str, depth: int = 0) -> tuple[type, tuple[Any, ...]]:
    """A type as cdr_loops takes it."""
    if depth > MAX_NESTING:
        raise InputError(f"its type is nested deeper than the limit of {MAX_NESTING}")
    fields = []
    definitions: Any = store.fielddefs[kind][1]
    for name, (shape, detail) in definitions:
        count = SINGLE
        if shape in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            count = detail[1] if shape == Nodetype.ARRAY else COUNTED
            shape, detail = detail[0]
        code, inner = (
            (MESSAGE, layout(store, detail, depth + 1)) if shape == Nodetype.NAME else (_CODES[detail[0]], None)
        )
        blank: Any = {} if inner else "" if code == TEXT else _DEFAULTS.get((kind, name), 0)
        fields.append((sys.intern(name), code, count, inner, blank if count == SINGLE else [blank] * max(count, 0)))
    return type(kind, (), {"__slots__": tuple(field[0] for field in fields)}), tuple(fields)
