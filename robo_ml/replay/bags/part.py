"""What every storage format provides."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

Record = tuple[str, int, bytes]
"""Topic, receive time in nanoseconds, and the serialized message."""


@dataclass(frozen=True)
class Channel:
    topic: str
    type: str
    encoding: str
    """cdr or ros1."""
    definition: str = ""
    """The type's .msg or IDL text, if the bag has it."""


@dataclass
class Part:
    """One storage file. It is open only while `records` is being iterated."""

    counts: dict[Channel, int]
    records: Callable[[Collection[str]], Iterator[Record]]
    """Takes the wanted topics."""
    whole: bool = True


def salvaged(walk: Callable[[], Iterable[tuple[Channel, int, bytes]]]) -> Part:
    """The part of a damaged file that `walk` gets through."""

    def intact() -> Iterator[tuple[Channel, int, bytes]]:
        try:
            yield from walk()
        except Exception:  # damage shows as any error of any decoder, and ends what is intact
            return

    counts: dict[Channel, int] = {}
    for channel, _, _ in intact():
        counts[channel] = counts.get(channel, 0) + 1
    return Part(counts, lambda topics: ((c.topic, t, raw) for c, t, raw in intact() if c.topic in topics), whole=False)
