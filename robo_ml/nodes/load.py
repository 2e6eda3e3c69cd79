"""How long a node takes over its messages."""

from __future__ import annotations

from time import perf_counter

OVERLOADED = 0.5  # share of the time inside our callbacks; rclpy needs most of the rest


class Load:
    """Figures over the time since they were last taken."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._since, self._busy, self._longest = perf_counter(), 0.0, 0.0
        self._delay, self._worst_delay, self._results = 0.0, 0.0, 0

    def worked(self, seconds: float) -> None:
        self._busy += seconds
        if seconds > self._longest:
            self._longest = seconds

    def answered(self, delay: float) -> None:
        """A result went out `delay` seconds after its stamp."""
        self._results += 1
        self._delay += delay
        self._worst_delay = max(self._worst_delay, delay)

    def take(self) -> tuple[dict[str, float], str | None]:
        """The figures, and the problem if the node is overloaded."""
        busy = self._busy / (perf_counter() - self._since)
        figures = {
            "latency (ms)": 1e3 * self._delay / max(self._results, 1),
            "worst latency (ms)": 1e3 * self._worst_delay,
            "longest step (ms)": 1e3 * self._longest,
            "busy share": busy,
        }
        self._start()
        return figures, "overloaded: the oldest input is dropped; lower the input rate" if busy > OVERLOADED else None
