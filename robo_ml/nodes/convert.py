"""From a message's fields to an rclpy message."""

from __future__ import annotations

import re
from array import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from robo_ml.messages.wiring import Fields


@cache
def message_class(kind: str) -> Any:
    """Takes `package/msg/Name` or `package/Name`. Raises ImportError if it is not installed."""
    package, *_, name = kind.split("/")
    found = getattr(import_module(f"{package}.msg"), name, None)
    if found is None:
        raise ImportError(kind)
    return found


def fill(message: Any, fields: Fields) -> Any:
    for name, value in fields.items():
        kind = type(value)
        if kind is dict:
            fill(getattr(message, name), value)
            continue
        if kind is np.ndarray and isinstance(blank := getattr(message, name), array):
            value = array(blank.typecode, value.astype(blank.typecode, copy=False).tobytes())  # rclpy's fast path
        elif kind is list and value and type(value[0]) is dict:
            item_class = _item_class(message.__class__, name)
            value = [fill(item_class(), item) for item in value]
        elif kind is int and type(getattr(message, name)) is bytes:
            value = bytes([value])
        setattr(message, name, value)
    return message


@cache
def _item_class(owner: Any, name: str) -> Any:
    return message_class(re.findall(r"\w+/\w+", owner.get_fields_and_field_types()[name])[0])
