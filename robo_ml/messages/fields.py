"""Read any message by a field path such as `wrench.force`, `detections.type` or `data[3]`."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robo_ml.errors import InputError

_LISTS = list, tuple, np.ndarray, array, bytes
_STEP = re.compile(r"(\w+)(?:\[(\d*)\])?")


@lru_cache(maxsize=256)
def parse_path(path: str) -> tuple[tuple[str, int | None], ...]:
    steps = [_STEP.fullmatch(part.strip()) for part in path.split(".")] if path else []
    if not all(steps):
        raise InputError(f"'{path}' is not a field path: write it like wrench.force or data[0]")
    return tuple((step[1], int(step[2]) if step[2] else None) for step in steps if step)


def field_names(message: Any) -> list[str]:
    if hasattr(message, "get_fields_and_field_types"):
        return list(message.get_fields_and_field_types())
    names = getattr(message, "__dataclass_fields__", None) or getattr(message, "__slots__", ())
    return [name for name in names if name[0].islower()]


def values_at(message: Any, path: str) -> list[Any]:
    """What `path` leads to. A list on the way is followed through each of its items."""
    return [item for value in _follow(message, path) for item in _items(value)]


def numbers_at(message: Any, path: str) -> NDArray[np.float64]:
    """Every number at or under `path`, in field order, without headers."""
    parts = [part for value in _follow(message, path) for part in _numbers(value)]
    return np.concatenate(parts, dtype=np.float64) if parts else np.empty(0)


def _items(value: Any) -> Any:
    return value if isinstance(value, _LISTS) else (value,)


def _follow(message: Any, path: str) -> list[Any]:
    found = [message]
    for name, index in parse_path(path):
        parents = [item for value in found for item in _items(value)]
        try:
            found = [getattr(parent, name) for parent in parents]
        except AttributeError:
            has = ", ".join(field_names(parents[0])) or "no fields"
            raise InputError(f"the field path '{path}' has no '{name}': that place has {has}") from None
        if index is not None:
            found = [items[index] for items in map(_items, found) if index < len(items)]
    return found


def _numbers(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray | array):
        yield value
    elif isinstance(value, int | float | np.number):
        yield (value,)
    elif isinstance(value, _LISTS):
        for item in value:
            yield from _numbers(item)
    else:
        for name in field_names(value):
            if name not in ("header", "layout"):
                yield from _numbers(getattr(value, name))
