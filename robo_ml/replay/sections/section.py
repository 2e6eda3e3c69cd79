"""What a pipeline's part of a replay provides, and the page that it ends up on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class Picture:
    figure: Figure | str
    """A figure, or once drawn its PNG in base64."""
    caption: str


@dataclass
class Table:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    """Cells are shown as text, never as markup."""


Part = Picture | Table | str | Callable[[], Picture]
"""A callable is a picture that is left for another process to make."""


@dataclass
class Section:
    """One part of a report. All of its text is escaped when the page is written."""

    title: str
    headline: str
    """One plain sentence, which the terminal shows too."""
    parts: list[Part] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    """JSON values for summary.json."""


class Recorder(Protocol):
    """Follows one pipeline through a replay, in bounded memory, and writes its tables into `folder`."""

    def __init__(self, pipeline: Any, folder: Path) -> None: ...

    def add(self, result: Any) -> None: ...

    def finish(self) -> Section:
        """Close the tables and draw the pictures."""
