"""From scores to removals, under safety rules that hold whatever the weights are."""

from __future__ import annotations

from math import cos, sin

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.obstacles.guard_loops import condemn, spare_repeated, takes_most_surfaces, wide_runs
from robo_ml.perception.obstacles.history import STILL, History, Motion
from robo_ml.perception.obstacles.sight_loops import Sight


class Distrust(Exception):
    """The verdicts on this scan cannot be trusted. The message says why."""


class Guards:
    def __init__(self) -> None:
        self._removed_wide = False

    def removals(self, history: History, scores: NDArray[np.float32], threshold: float) -> NDArray[np.uint8]:
        """1 for each beam of the newest sweep that may be removed."""
        now = history.sweeps[0]
        doomed = np.zeros(now.n, np.uint8)
        removed_wide, self._removed_wide = self._removed_wide, False
        count = condemn(now, scores, threshold, doomed)
        if count < 0:
            raise Distrust("the classifier gave a score that is not a number: delete the saved state")
        if count == 0:
            return doomed
        self._spare_repeated(history, doomed)
        if takes_most_surfaces(now, doomed):
            raise Distrust(
                "most smooth surfaces in view were judged phantoms: check the IMU, or delete the saved state"
            )
        # One wide run going bars all of them in the next scan, so the rule needs no tracking and no odometry.
        self._removed_wide = wide_runs(now, doomed, removed_wide) > 0 and not removed_wide
        return doomed

    @staticmethod
    def _spare_repeated(history: History, doomed: NDArray[np.uint8]) -> None:
        """Any of three alignments may vouch for a return: by scan matching, by odometry, and none."""
        now = history.sweeps[0]
        last, before = Sight(now, history.sweeps[1]), Sight(now, history.sweeps[2])
        spare_repeated(now, last, before, doomed)
        for newer, older in {(STILL, STILL), (history.guesses[0], history.guesses[1])}:
            last.move(*newer)
            before.move(*_chained(older, newer))
            spare_repeated(now, last, before, doomed)


def _chained(first: Motion, then: Motion) -> Motion:
    c, s = cos(first[2]), sin(first[2])
    return first[0] + c * then[0] - s * then[1], first[1] + s * then[0] + c * then[1], first[2] + then[2]
