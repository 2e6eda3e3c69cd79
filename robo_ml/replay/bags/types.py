"""Message types without ROS: decoding what a bag holds, and encoding our results."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from robo_ml.errors import InputError
from robo_ml.messages.wiring import Fields
from robo_ml.replay.bags.part import Channel

_IDL_PART = "=" * 80 + "\nIDL: "
_SPEED_LIMIT = "std_msgs/Header header\nbool percentage\nfloat64 speed_limit"
_BLANKS = {"string": "", "bool": False, "float32": 0.0, "float64": 0.0}
_DEFAULTS = {"geometry_msgs/msg/Quaternion": {"w": 1.0}}  # rosbags drops the defaults of .msg files
_ARRAY_TYPES = {"byte": "uint8", "char": "uint8"}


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
    decode = store.deserialize_cdr if channel.encoding == "cdr" else store.deserialize_ros1
    return lambda raw: decode(raw, kind)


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


def encode(kind: str, fields: Fields) -> memoryview:
    """The CDR bytes of a standard message."""
    return standard_types().serialize_cdr(_builder(kind)(fields), kind)


@cache
def _builder(kind: str) -> Callable[[Any], Any]:
    """Makes an object with a message's attributes from its fields. Those left out come from the object's class."""
    blanks: dict[str, Any] = {}
    nested: dict[str, Callable[[Any], Any]] = {}
    definitions: Any = standard_types().fielddefs[kind][1]
    for name, (shape, detail) in definitions:
        if shape == Nodetype.BASE:
            blanks[name] = _BLANKS.get(detail[0], 0)
        elif shape == Nodetype.NAME:
            nested[name] = _builder(detail)
            blanks[name] = nested[name]({})
        else:
            (item_shape, item), length = detail
            if item_shape == Nodetype.NAME:
                nested[name] = partial(_each, _builder(item))
            numeric = item_shape == Nodetype.BASE and item[0] != "string"
            count = length if shape == Nodetype.ARRAY else 0
            blanks[name] = np.zeros(count, _ARRAY_TYPES.get(item[0], item[0])) if numeric else []
    message_class = type(kind, (), blanks | _DEFAULTS.get(kind, {}))

    def build(fields: Any) -> Any:
        if type(fields) is not dict:
            return fields
        message = message_class()
        values = message.__dict__ = dict(fields)
        for name, inner in nested.items():
            if name in values:
                values[name] = inner(values[name])
        return message

    return build


def _each(build: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    return [build(item) for item in items]
