"""Write sections as one self-contained HTML page."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from warnings import catch_warnings, filterwarnings

from jinja2 import Environment, PackageLoader
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from robo_ml.replay.sections.section import Picture, Section, Table

DPI = 110


@dataclass
class Link:
    """A table cell that points to another page."""

    text: str
    path: str


def write_report(path: Path, title: str, sections: Sequence[Section], subtitle: str = "") -> None:
    pages = Environment(loader=PackageLoader("robo_ml.replay", "."), autoescape=True, trim_blocks=True)
    pages.filters["cell"] = lambda value: f"{value:.4g}" if isinstance(value, float) else value
    pages.tests["picture"] = lambda part: isinstance(part, Picture)
    pages.tests["table"] = lambda part: isinstance(part, Table)
    pages.tests["link"] = lambda cell: isinstance(cell, Link)
    page = pages.get_template("report.html").render(title=title, subtitle=subtitle, sections=list(map(drawn, sections)))
    path.write_text(page, "utf-8", errors="replace")


def drawn(section: Section) -> Section:
    """The section with its figures turned into images."""
    return replace(
        section, parts=[Picture(_png(p.figure), p.caption) if isinstance(p, Picture) else p for p in section.parts]
    )


def _png(figure: Figure | str) -> str:
    """Drawn once: savefig lays a figure out in a draw of its own."""
    if isinstance(figure, str):
        return figure
    canvas, file = FigureCanvasAgg(figure), BytesIO()
    figure.set_dpi(DPI)
    with catch_warnings():
        filterwarnings("ignore", "Glyph|constrained_layout")  # names may be long, or in any script
        canvas.draw()
    pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    pixels.convert("RGB").save(file, "png", compress_level=3)
    return b64encode(file.getvalue()).decode()
