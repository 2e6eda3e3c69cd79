"""What the pictures of every report share. A process that draws none never imports matplotlib, which is slow."""

from __future__ import annotations

from base64 import b64encode
from io import BytesIO
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from warnings import catch_warnings, filterwarnings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")

DPI = 110
STYLE: Any = {
    "text.parse_math": False,  # a label such as "$5 mat$" stays text
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def figure(height: float = 3.5, rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, Any]:
    """A page-wide figure, `height` inches tall, and its axes."""
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams.update(STYLE)
    drawn = Figure(figsize=(10, height), dpi=DPI, layout="constrained")
    return drawn, drawn.subplots(rows, columns, **options)


def png(drawn: Figure) -> str:
    """In base64. It is drawn once, where savefig would lay it out in a draw of its own."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    canvas, file = FigureCanvasAgg(drawn), BytesIO()
    with catch_warnings():
        filterwarnings("ignore", "Glyph|constrained_layout")  # names may be long, or in any script
        canvas.draw()
    pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    pixels.convert("RGB").save(file, "png", compress_level=3)
    return b64encode(file.getvalue()).decode()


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
