"""Which lidar the learned state belongs to."""

from __future__ import annotations

from math import degrees, inf

from robo_ml.algorithms.learner import State
from robo_ml.perception.samples import Scan

TRIAL = 10  # scans over which the finest step is taken, since some drivers vary it
SAME_STEP = 1.3  # ratio


class Sensor:
    """A lidar is known by its frame and its finest angle between beams."""

    def __init__(self) -> None:
        self._frame, self._step = "", 0.0  # no step: none is known yet
        self._finest, self._scans = inf, 0

    def check(self, scan: Scan, remember: bool) -> str | None:
        """How the scan's lidar differs from the one that is known, if it does."""
        if self._scans >= TRIAL and self._step:
            return None
        self._finest, self._scans = min(self._finest, abs(scan.step)), self._scans + 1
        if not self._step:
            if remember and self._scans >= TRIAL:
                self._frame, self._step = scan.frame, self._finest
        elif scan.frame != self._frame:
            return f"it was learned with the lidar '{self._frame}', not '{scan.frame}'"
        elif self._scans >= TRIAL and not 1 / SAME_STEP < self._finest / self._step < SAME_STEP:
            return f"it was learned with beams {degrees(self._step):.2f} degrees apart, not {degrees(self._finest):.2f}"
        return None

    def state(self) -> State:
        return {"frame": self._frame, "step": self._step}

    def restore(self, state: State) -> None:
        self._frame, self._step = str(state["frame"]), float(state["step"])
