"""Between bytes and messages, for installed types. Nodes take and send bytes, which costs less than rclpy's objects."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

from robo_ml.messages.cdr import Definition, layout
from robo_ml.messages.cdr_loops import COUNTED, SINGLE, Decoder, Encoder
from robo_ml.messages.wiring import Fields

_FIELD = re.compile(r"(sequence<)?([\w/ ]+)[^\[]*(?:\[(\d+)\])?")
_IDL_NAMES = {"float": "float32", "double": "float64", "boolean": "bool", "octet": "byte"}


@cache
def message_class(kind: str) -> Any:
    """Takes `package/msg/Name` or `package/Name`. Raises ImportError if it is not installed."""
    package, *_, name = kind.split("/")
    found = getattr(import_module(f"{package}.msg"), name, None)
    if found is None:
        raise ImportError(kind)
    return found


def decoder(kind: str) -> Callable[[bytes], Any]:
    """What our decoder cannot read, such as big-endian bytes or a wstring, goes to rclpy's."""
    from rclpy.serialization import deserialize_message

    slow = partial(deserialize_message, message_type=message_class(kind))
    try:
        fast = Decoder(layout(define, kind), slow).decode
    except KeyError:
        return slow

    def decode(raw: bytes) -> Any:
        try:
            return fast(raw)
        except ValueError:
            return slow(raw)

    return decode


def encode(kind: str, fields: Fields) -> bytes:
    return _encoder(kind).encode(fields)


@cache
def _encoder(kind: str) -> Encoder:
    return Encoder(layout(define, kind))


def define(kind: str) -> Definition:
    """A message with no fields is sent as one byte."""
    for name, text in (message_class(kind).get_fields_and_field_types() or {"_": "uint8"}).items():
        listed, of, length = _FIELD.findall(text)[0]
        yield name, _IDL_NAMES.get(of, of), COUNTED if listed else int(length or SINGLE)
