"""What the pictures of every report share."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

import matplotlib
from matplotlib.figure import Figure

T = TypeVar("T")

matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # a label such as "$5 mat$" stays text
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
)


def figure(height: float = 3.5, rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, Any]:
    """A page-wide figure, `height` inches tall, and its axes."""
    drawn = Figure(figsize=(10, height), layout="constrained")
    return drawn, drawn.subplots(rows, columns, **options)


class Thinned(Generic[T]):
    """Evenly spaced items of a stream of any length: at most `limit`, and at least half of that."""

    def __init__(self, limit: int) -> None:
        self.items: list[T] = []
        self._limit, self._stride, self._seen = limit, 1, -1

    def due(self) -> bool:
        """Count one item of the stream, and say whether to `add` it."""
        self._seen += 1
        return self._seen % self._stride == 0

    def add(self, item: T) -> None:
        self.items.append(item)
        if len(self.items) >= self._limit:
            self.items, self._stride = self.items[::2], 2 * self._stride
