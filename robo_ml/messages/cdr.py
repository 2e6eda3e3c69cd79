"""Message types in the form that cdr_loops reads and writes, whether rosbags or rclpy defines them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

from robo_ml.errors import InputError
from robo_ml.messages.cdr_loops import BOOL, MESSAGE, SINGLE, TEXT

Definition = Iterable[tuple[str, str, int]]
"""Each field's name, its type as in a .msg file, and SINGLE, COUNTED or its fixed length."""

MAX_NESTING = 32
_DEFAULTS = {("Quaternion", "w"): 1.0}  # the only default in the messages that we write
_CODES = {"string": TEXT, "bool": BOOL, "float32": "f", "float64": "d", "byte": "B", "char": "B"}
_CODES |= {f"int{bits}": code for bits, code in zip((8, 16, 32, 64), "bhiq", strict=True)}
_CODES |= {f"uint{bits}": code for bits, code in zip((8, 16, 32, 64), "BHIQ", strict=True)}


def layout(define: Callable[[str], Definition], kind: str, depth: int = 0) -> tuple[type, tuple[Any, ...]]:
    """Raises KeyError for a type that cdr_loops lacks, such as wstring."""
    if depth > MAX_NESTING:
        raise InputError(f"its type is nested deeper than the limit of {MAX_NESTING}")
    fields = []
    for name, of, count in define(kind):
        code, inner = (MESSAGE, layout(define, of, depth + 1)) if "/" in of else (_CODES[of], None)
        blank: Any = {} if inner else "" if code == TEXT else _DEFAULTS.get((kind.rpartition("/")[2], name), 0)
        fields.append((sys.intern(name), code, count, inner, blank if count == SINGLE else [blank] * max(count, 0)))
    return type(kind, (), {"__slots__": tuple(field[0] for field in fields)}), tuple(fields)
