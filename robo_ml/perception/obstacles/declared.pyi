"""For linters: what the .pxd files declare."""

from typing import Any

Column: Any
INFINITY: float
PAD: int
NOTHING: int
MAX_MOVERS: int

def wrap(i: int, n: int) -> int: ...
def length(x: float, y: float) -> float: ...
def squash(value: float, half: float) -> float: ...
def closeness(distance: float, half: float) -> float: ...
