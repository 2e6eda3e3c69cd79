"""Give every message a usable stamp on the sensors' clock, and notice when that clock jumps back."""

from __future__ import annotations

from math import inf

JUMP = 1.0  # seconds backwards: less is disorder, more is a bag loop or a simulator reset
SAME_CLOCK = 0.5  # seconds between stamp and arrival that still count as delay, not as another clock


class Track:
    """The stamps of one topic."""

    __slots__ = ("header", "offset", "stamp", "stood_in")

    def __init__(self) -> None:
        self.header = self.stamp = -inf
        self.offset: float | None = None
        self.stood_in = False
        """Whether a header's stamp has ever been unusable."""


class Clock:
    def __init__(self) -> None:
        self.jumps = 0
        self._tracks: list[Track] = []
        self._leader: Track | None = None
        self._offset = 0.0

    def track(self) -> Track:
        self._tracks.append(Track())
        return self._tracks[-1]

    def now(self, received: float) -> float:
        """A receive time, moved to the sensors' clock."""
        return received + self._offset

    def stamp(self, track: Track, header: float | None, received: float) -> float:
        """The header's stamp if it is usable, else the receive time. It only goes back when `jumps` goes up."""
        if header is None:
            stamp = received + self._offset
        elif header <= 0 or track.header - JUMP <= header <= track.header:
            stamp = received + (self._offset if track.offset is None else track.offset)
            track.stood_in = True
        else:
            stamp = track.header = header
            track.offset = offset = header - received
            if self._leader is None or stamp < track.stamp - JUMP:
                self._leader = track
            if self._leader is track:
                self._offset = offset if abs(offset) > SAME_CLOCK else 0.0
        if stamp < track.stamp - JUMP:
            self.jumps += 1
            for other in self._tracks:
                if other is not track:
                    other.header, other.stamp, other.offset = -inf, -inf, None
        elif stamp < track.stamp:
            stamp = track.stamp
        track.stamp = stamp
        return stamp
