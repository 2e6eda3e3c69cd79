"""Results against the tour's truth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from robo_ml.demo.scene import Truth
from robo_ml.demo.tour import Moment

SETTLE = 2.0  # seconds after a change of floor that are not scored


class Score:
    def __init__(self) -> None:
        self._beams, self._removed = np.zeros(len(Truth)), np.zeros(len(Truth))
        self._floors: Counter[tuple[int, str]] = Counter()
        self._floor, self._entered = "", 0.0
        self._doors: Counter[bool] = Counter()

    def add(self, moment: Moment, ranges: NDArray[np.float32], cluster: int, p_open: Mapping[str, float]) -> None:
        """One moment, with the filtered scan and the newest other answers."""
        self._beams += np.bincount(moment.beams, minlength=len(Truth))
        self._removed += np.bincount(moment.beams[np.isnan(ranges)], minlength=len(Truth))
        if moment.floor != self._floor:
            self._floor, self._entered = moment.floor, moment.stamp
        if moment.stamp - self._entered >= SETTLE:
            self._floors[cluster, moment.floor] += 1
        self._doors.update((p_open.get(name, 0) > 0.5) == is_open for name, is_open in moment.doors_in_view.items())

    def shares(self) -> dict[str, float]:
        """A cluster stands for the floor that it mostly met; having no cluster yet counts as wrong."""
        best: Counter[int] = Counter()
        for (cluster, _), count in self._floors.items():
            best[cluster] = max(best[cluster], count if cluster >= 0 else 0)
        return {
            "phantoms removed": self._share_removed(slice(Truth.SPECKLE, None)),
            "walls kept": 1 - self._share_removed(Truth.SOLID),
            "chair legs kept": 1 - self._share_removed(Truth.THIN),
            "walker kept": 1 - self._share_removed(Truth.WALKER),
            "floors right": best.total() / max(self._floors.total(), 1),
            "doors right": self._doors[True] / max(self._doors.total(), 1),
        }

    def _share_removed(self, kinds: slice | int) -> float:
        return float(self._removed[kinds].sum() / max(self._beams[kinds].sum(), 1))
