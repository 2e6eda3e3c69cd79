"""Turns what happens after a scan into lessons: later scans, driving over a spot, bumps and corrections."""

from __future__ import annotations

from collections import Counter, deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.obstacles.body import Body
from robo_ml.perception.obstacles.calibration import Calibration
from robo_ml.perception.obstacles.classifier import Classifier, Table
from robo_ml.perception.obstacles.features import HINT, Label
from robo_ml.perception.obstacles.footprint import Points
from robo_ml.perception.obstacles.hindsight_loops import label
from robo_ml.perception.obstacles.history import History, from_world, world_points
from robo_ml.perception.obstacles.sweep_loops import Sweep

WAIT = 4  # later scans that hindsight looks at
EVERY = 4  # scans between lessons: neighbouring scans teach much the same
MOST_ROWS = 96  # of a scan that are labelled, which bounds the cost
RECALIBRATION = 8  # lessons
UNSURE_WORTH = 0.3  # an unlabelled return holds the model to what the shipped weights said of it, this strongly
TOLD_WORTH = 10.0  # a bump or a correction, against hindsight
DRIVEN_WORTH = 3.0
TOLD_RADIUS = 0.12  # metres around a bump or a correction
AHEAD = 1.5  # metres from the laser within which returns wait to be driven over
PATIENCE = 4.0  # seconds that they wait: after longer, a real thing may have been moved
DEEP_INSIDE = 0.06  # metres by which the footprint must cover a spot
_TARGETS = np.array([np.nan, np.nan, 0, 1, 1, 1], np.float32)  # by Label
_WORTHS = np.array([UNSURE_WORTH, UNSURE_WORTH, 1, 1, 1, 1], np.float32)


class Lesson(NamedTuple):
    """A sample of one scan's doubtful returns, some scans later."""

    table: Table
    labels: NDArray[np.uint8]
    scores: NDArray[np.float32]
    """As they were judged at the time."""
    untaught: NDArray[np.float32]
    """As the shipped weights judge them."""


class _Waiting(NamedTuple):
    stamp: float
    points: Points
    table: Table


class Teacher:
    def __init__(self, classifier: Classifier, calibration: Calibration) -> None:
        self.classifier, self.calibration = classifier, calibration
        self.taught: Counter[str] = Counter()
        """Examples since the start of this run, by source."""
        self._waiting: deque[_Waiting] = deque(maxlen=200)
        self._scans = 0

    def look_back(self, history: History, learn: bool, watch_ahead: bool) -> Lesson | None:
        """Label the scan that now has enough later ones. With `watch_ahead`, near returns wait to be driven over."""
        self._scans += 1
        if self._scans % EVERY or len(history.sweeps) <= WAIT:
            return None
        then = history.sweeps[WAIT]
        if len(then.scores) != then.rows or not then.hits:  # it was not judged
            return None
        stride = then.rows // MOST_ROWS + 1
        first = self._scans // EVERY % stride
        rows = np.arange(first, then.rows, stride, dtype=np.intc)
        labels = np.empty(len(rows), np.uint8)
        label(then, [history.sweeps[age] for age in range(WAIT - 1, -1, -1)], rows, labels)
        table = then.table[first::stride].copy()
        lesson = Lesson(table, labels, then.scores[rows], self.classifier.untaught.predict(table))
        if learn:
            self._learn(lesson)
            self.calibration.add(then, rows, labels)
            if watch_ahead:
                self._watch(then, rows, lesson)
        return lesson

    def drive_on(self, now: Sweep, body: Body) -> None:
        """Returns that the footprint now covers, with no bump since, were phantoms."""
        waiting = [batch for batch in self._waiting if now.stamp - batch.stamp < PATIENCE]
        self._waiting.clear()
        if not waiting:
            return
        covered = body.covers(from_world(np.concatenate([batch.points for batch in waiting]), now), DEEP_INSIDE)
        if not covered.any():
            self._waiting.extend(waiting)
            return
        ends = np.cumsum([len(batch.points) for batch in waiting])
        for (stamp, points, table), over in zip(waiting, np.split(covered, ends[:-1]), strict=True):
            self._tell("driven over", table[over], False, DRIVEN_WORTH)
            self._waiting.append(_Waiting(stamp, points[~over], table[~over]))

    def stop_watching(self) -> None:
        self._waiting.clear()

    def correct(self, history: History, spots: Points, real: bool, source: str) -> None:
        """Teach that the recent doubtful returns around these spots of the history's world were real, or were not."""
        tables = []
        for sweep in history.sweeps:
            if sweep.rows and len(sweep.scores) == sweep.rows and len(spots):
                rows = np.arange(0, sweep.rows, sweep.rows // 512 + 1)
                near = abs(world_points(sweep, rows)[:, None] - spots).min(axis=1) < TOLD_RADIUS
                # Nobody may teach that a walker is a phantom.
                near &= real or np.asarray(sweep.company)[np.asarray(sweep.beam)[rows]] < HINT
                tables.append(sweep.table[rows[near]])
        if tables and len(table := np.concatenate(tables)):
            self._tell(source, table, real, TOLD_WORTH * min(1.0, MOST_ROWS / len(table)))
            self.classifier.logistic.step()

    def _learn(self, lesson: Lesson) -> None:
        targets = np.where(lesson.labels < Label.PHANTOM, lesson.untaught, _TARGETS[lesson.labels])
        self.classifier.logistic.learn(lesson.table, targets, _WORTHS[lesson.labels])
        self.taught["hindsight"] += int(np.count_nonzero(lesson.labels >= Label.PHANTOM))
        if self._scans % (EVERY * RECALIBRATION) == 0:
            self.calibration.update()

    def _watch(self, then: Sweep, rows: NDArray[np.intc], lesson: Lesson) -> None:
        """Only specks and floor strikes wait: a wider segment may be a person who then steps aside."""
        beams = np.asarray(then.beam)[rows]
        speck = (np.asarray(then.count)[beams] <= 2) & np.isin(lesson.labels, (Label.UNSURE, Label.THIN))
        chosen = (speck | (np.asarray(then.floor)[beams] == 1)) & (np.asarray(then.company)[beams] < HINT)
        chosen &= np.asarray(then.r)[beams] < AHEAD
        if chosen.any():
            self._waiting.append(_Waiting(then.stamp, world_points(then, rows[chosen]), lesson.table[chosen]))

    def _tell(self, source: str, table: Table, real: bool, worth: float) -> None:
        if len(table):
            self.classifier.logistic.learn(table, np.full(len(table), real), np.full(len(table), worth))
            self.taught[source] += len(table)
