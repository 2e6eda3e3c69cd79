"""Notices when learned surfaces meet sensors other than those that they were learned with."""

from __future__ import annotations

from collections.abc import Mapping

from robo_ml.algorithms.learner import State
from robo_ml.perception.terrain.features import Sensor

PATIENCE = 60  # windows for which a rate may be off, or the known streams late, before the state counts as foreign


class KnownSensors:
    def __init__(self) -> None:
        self._known: dict[str, Sensor] = {}
        self._confirmed: set[str] = set()
        self._doubts = 0
        self.foreign = False
        """The last mismatch is here to stay. A sensor that matched earlier in this run is at fault, not foreign."""

    def mismatch(self, sensors: Mapping[str, Sensor], learning: bool) -> str | None:
        """How `sensors` differ from the known ones, if they do. While `learning`, new streams become known."""
        present = {stream: sensor for stream, sensor in sensors.items() if stream != "odom"}
        for stream in sorted(present.keys() & self._known.keys()):
            known, now = self._known[stream], present[stream]
            if not known.matches(now):
                self._doubt(stream not in self._confirmed, certain=not known.matches(now._replace(rate=known.rate)))
                return f"the surfaces were learned with {stream} as {known}, not {now}"
            self._confirmed.add(stream)
        if self._known and not self._confirmed:
            self._doubt(True, certain=False)
            return f"the surfaces were learned with {', '.join(self._known)}, not {', '.join(present)}"
        self._doubts = 0
        if learning:
            self._known = present | self._known
        return None

    def state(self) -> State:
        return {stream: list(sensor) for stream, sensor in self._known.items()}

    def restore(self, state: State) -> None:
        self._known = {
            stream: Sensor(int(width), float(rate), str(frame)) for stream, (width, rate, frame) in state.items()
        }

    def _doubt(self, unconfirmed: bool, certain: bool) -> None:
        self._doubts += 1
        self.foreign = unconfirmed and (certain or self._doubts >= PATIENCE)
