"""Share Nav2's speed limit with whoever else sets it, without ever raising theirs.

A controller obeys the last SpeedLimit for ever, reads 0 as no limit, and takes a value above its maximum at its word.
Upstream publishers speak only on a change, so a limit may be in force that we never heard.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf

from robo_ml.perception.samples import Sample

REPEAT = 0.9  # seconds after which an unchanged limit is sent again
FULL_SPEED = 0.95  # of the maximum: a robot this fast is under no upstream limit
JUST_UNDER = 0.999  # of the maximum: DWB ignores an absolute limit that is not below it, and would stay slow


@dataclass(slots=True)
class Limit(Sample):
    """A speed limit, as an input from upstream or as our result. `value` is in percent or m/s, and 0 is no limit."""

    value: float = 0.0
    percentage: bool = True


def lower(stamp: float, share: float, max_speed: float, upstream: Limit) -> Limit:
    """The lower of our share of the maximum and the upstream limit.

    It is in the upstream limit's unit, so that it stays below that one even if `max_speed` is set wrong.
    """
    if upstream.percentage or not upstream.value:
        return Limit(stamp, min(100 * share, upstream.value or inf), percentage=True)
    return Limit(stamp, min(min(share, JUST_UNDER) * max_speed, upstream.value), percentage=False)


class Limiter:
    """Decides what to send and when. It is silent until it knows the upstream limit, unless it is `alone`."""

    def __init__(self, max_speed: float, alone: bool) -> None:
        self._max_speed, self._alone = max_speed, alone
        self.upstream: Limit | None = Limit(0.0) if alone else None
        self._sent: Limit | None = None

    def hear(self, upstream: Limit) -> bool:
        """Whether the limit was usable. Either way it may have replaced ours, so the next `send` is due."""
        usable = 0 <= upstream.value < inf
        if usable:
            self.upstream = upstream
        if self._sent:
            self._sent = replace(self._sent, stamp=-inf)
        return usable

    def notice(self, speed: float) -> None:
        if self.upstream is None and FULL_SPEED <= speed / self._max_speed < 2:
            self.upstream = Limit(0.0)

    def send(self, stamp: float, share: float) -> list[Limit]:
        if self.upstream is None:
            return []
        limit, last = lower(stamp, share, self._max_speed, self.upstream), self._sent
        if last and replace(last, stamp=stamp) == limit and 0 <= stamp - last.stamp < REPEAT:
            return []
        self._sent = limit
        return [limit]

    def restore_upstream(self, stamp: float) -> list[Limit]:
        """Hand back to upstream. What it says from now on goes unheard, so its limit is unknown again."""
        restoring = [replace(self.upstream, stamp=stamp)] if self._sent and self.upstream else []
        self.upstream, self._sent = Limit(0.0) if self._alone else None, None
        return restoring
