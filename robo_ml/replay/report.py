"""Write sections as one self-contained HTML page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import Environment, PackageLoader

from robo_ml.replay.drawing import png
from robo_ml.replay.sections.section import Part, Picture, Section, Table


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
    return replace(section, parts=[_drawn_part(part) for part in section.parts])


def _drawn_part(part: Part) -> Part:
    part = part() if callable(part) else part
    if isinstance(part, Picture) and not isinstance(part.figure, str):
        return Picture(png(part.figure), part.caption)
    return part
