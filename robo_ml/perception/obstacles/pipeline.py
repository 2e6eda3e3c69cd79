"""The obstacle pipeline: each scan is judged as it arrives, and learned from a few scans later."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State
from robo_ml.perception.frames import Frames
from robo_ml.perception.obstacles.body import Body
from robo_ml.perception.obstacles.calibration import Calibration
from robo_ml.perception.obstacles.classifier import Classifier, shipped
from robo_ml.perception.obstacles.footprint import outline_of
from robo_ml.perception.obstacles.guard_loops import write_probabilities
from robo_ml.perception.obstacles.guards import Distrust, Guards
from robo_ml.perception.obstacles.history import ENOUGH, LONGEST_GAP, History, beam_time, to_world
from robo_ml.perception.obstacles.results import Correction, Felt, Judged
from robo_ml.perception.obstacles.sensor import Sensor
from robo_ml.perception.obstacles.settings import ObstacleSettings
from robo_ml.perception.obstacles.teacher import Teacher
from robo_ml.perception.obstacles.tilt import Tilt
from robo_ml.perception.obstacles.touch import Touch
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.pose import IDENTITY
from robo_ml.perception.samples import Contact, Imu, Sample, Scan

FAULT_SHOWN = 2.0  # seconds for which a scan that was passed through stays in the diagnostics
SEEN_BUMP = 0.12  # metres from the bumper within which a kept return explains a bump
LONGEST_PAUSE = 1.0  # seconds between a scan and a bump or correction that is held against it
RECENT = 30  # scans over which the share removed is averaged
MOST_SPOTS = 128  # of a correction


class ObstaclePipeline(Pipeline[ObstacleSettings]):
    """Every Scan gives one Judged. A Felt follows a bump, and some scans."""

    def __init__(self, settings: ObstacleSettings, frames: Frames) -> None:
        super().__init__(settings, frames)
        self._outline = outline_of(settings.footprint, settings.robot_radius)
        self._scans = self._removed = self._passed = 0
        self._share = 0.0
        self._start_afresh()
        self.rewind()

    def _start_afresh(self) -> None:
        self.teacher = Teacher(Classifier(shipped()), Calibration())
        self._body, self._sensor = Body(self._outline), Sensor()

    def rewind(self) -> None:
        self.history, self._guards, self._tilt = History(), Guards(), Tilt()
        self._touch = Touch(self._outline, self.frames)
        self._last: Judged | None = None
        self._had_phantoms = False
        self._fault_stamp = -inf
        self.teacher.stop_watching()

    def feed(self, sample: Sample) -> Sequence[Judged | Felt]:
        if type(sample) is Imu:
            self._tilt.readings.append(sample)
        elif isinstance(sample, Scan):
            return self._scan(sample)
        elif isinstance(sample, Contact):
            return self._feel(sample)
        elif isinstance(sample, Correction):
            self._correct(sample)
        return ()

    def _scan(self, scan: Scan) -> Sequence[Judged | Felt]:
        """Doubt keeps the obstacle: whatever goes wrong, the scan goes out as it came."""
        felt: Sequence[Felt] = ()
        try:
            felt = self._touch.news(scan.stamp, self.settings)
            if flaw := scan.flaw():
                raise Distrust(flaw)
            judged = self._judge(scan)
            if self.problems and not 0 <= scan.stamp - self._fault_stamp < FAULT_SHOWN:
                self.report("scan", None)
        except Exception as error:
            if not isinstance(error, Distrust):
                self.history.clear()
            why = str(error) if isinstance(error, Distrust) else f"an internal fault, {error!r}"
            self.report("scan", f"scans are passed through unchanged: {why}")
            self._fault_stamp, self._passed = scan.stamp, self._passed + 1
            judged = self._unchanged(scan)
        removed = judged.removed = int(np.count_nonzero(judged.phantom))
        judged.removed_is_news, self._had_phantoms = removed > 0 or self._had_phantoms, removed > 0
        self._scans, self._removed = self._scans + 1, self._removed + removed
        self._share += (removed / max(judged.returns, 1) - self._share) / min(self._scans, RECENT)
        self._last = judged
        return judged, *felt

    def _judge(self, scan: Scan) -> Judged:
        settings, history, learning = self.settings, self.history, not self.settings.freeze
        self._check_sensor(scan)
        teacher, touching = self.teacher, self._touch.touching(scan.stamp)
        mount = self.frames.lookup(settings.base_frame, scan.frame, scan.stamp)
        odometry = self.frames.lookup(
            settings.odom_frame, scan.frame, scan.stamp + beam_time(scan) * len(scan.ranges) / 2
        )

        # Take out the robot's own body, and line the scan up with the ones before.
        sweep, body, travel = history.begin(scan), None, 0.0
        if self._outline is not None:
            self.report("mount", None if mount else self._no_mount(scan))
            if mount:
                travel = self._body.travel(history) if learning and not touching else 0.0
                body = self._body.take_out(sweep, scan, mount, travel)
        history.add(sweep, scan, odometry)
        if history.starved:
            raise Distrust(f"they come over {LONGEST_GAP:g} s apart")

        # Score the doubtful returns, and remove those that the safety rules allow. The first scans have no past.
        dip = self._tilt.dip(scan, self.frames, settings.base_frame, mount or IDENTITY)
        sweep.table = teacher.classifier.expand(history.describe(dip))
        scores = teacher.classifier.logistic.predict(sweep.table)
        if len(history.sweeps) < ENOUGH:
            scores[:] = 1
        else:
            sweep.scores = scores
        threshold = teacher.calibration.threshold(settings.loss_budget)
        doomed = self._guards.removals(history, scores, threshold)
        probability = np.empty(sweep.n, np.float32)
        write_probabilities(sweep, scores, probability)

        # Learn from earlier scans.
        watch_ahead = body is not None and self._touch.heard and not touching
        lesson = teacher.look_back(history, learning, watch_ahead)
        if watch_ahead and travel:
            teacher.drive_on(sweep, self._body)

        phantom = (doomed if body is None else doomed | body).view(np.bool_)
        if scan.step < 0:
            phantom, probability = phantom[::-1], probability[::-1].copy()
        judged = self._result(scan, probability, phantom)
        judged.mount, judged.odometry, judged.threshold, judged.lesson = mount, odometry, threshold, lesson
        judged.body_returns = 0 if body is None else int(np.count_nonzero(body))
        judged.returns = sweep.hits + judged.body_returns
        return judged

    def _result(self, scan: Scan, probability: NDArray[np.float32], phantom: NDArray[np.bool_]) -> Judged:
        ranges = scan.ranges
        if not self.settings.observe_only:
            ranges = ranges.copy()
            ranges[phantom] = np.nan
        return Judged(scan.stamp, scan, probability, phantom, ranges, self.settings.sectors, self.settings.base_frame)

    def _unchanged(self, scan: Scan) -> Judged:
        with np.errstate(all="ignore"):
            hits = (scan.ranges > max(scan.range_min, 0)) & (scan.ranges < scan.range_max)
        judged = self._result(scan, hits.astype(np.float32), np.zeros(len(hits), bool))
        judged.returns = int(np.count_nonzero(hits))
        judged.passed_through, judged.mount = True, self._last.mount if self._last else None
        return judged

    def _no_mount(self, scan: Scan) -> str:
        return f"the footprint is not used: publish a transform from '{self.settings.base_frame}' to '{scan.frame}'"

    def _check_sensor(self, scan: Scan) -> None:
        if self._last and self._last.scan.frame != scan.frame:
            self.history.clear()
            raise Distrust(f"they come from '{self._last.scan.frame}' and '{scan.frame}': run a node for each lidar")
        if difference := self._sensor.check(scan, remember=not self.settings.freeze):
            self.foreign = difference
            self._start_afresh()
            self.history.clear()

    def _feel(self, contact: Contact) -> Sequence[Felt]:
        """A bump teaches that the returns there were real, and is marked if the filtered scan lacked them."""
        settings, last, fresh = self.settings, self._last, not self._touch.touching(contact.stamp)
        self._touch.hear(contact)
        if not contact.touching:
            return ()
        self.teacher.stop_watching()
        point = self._touch.bumper_point(contact, settings.base_frame)
        if point is None:
            self.report("bumps", "a bump could not be placed: set footprint or robot_radius")
            return ()
        seen = False
        if last and last.mount and not last.passed_through and abs(contact.stamp - last.stamp) < LONGEST_PAUSE:
            spot = np.array([complex(*last.mount.inverse().apply(point.real, point.imag, last.mount.z)[:2])])
            seen = bool((abs(last.points((last.probability > 0) & ~last.phantom) - spot) < SEEN_BUMP).any())
            if fresh and not settings.freeze and self.history.sweeps:
                self.teacher.correct(self.history, to_world(spot, self.history.sweeps[0]), True, "bumps")
        placed = seen or self._touch.mark(contact.stamp, point, settings)
        self.report("bumps", None if placed else "a bump could not be placed: publish odometry")
        return self._touch.news(contact.stamp, settings)

    def _correct(self, correction: Correction) -> None:
        """Points are placed as of the sweep nearest to their stamp, and held against all recent sweeps."""
        if self.settings.freeze or self._last is None or not self.history.sweeps:
            return
        sweep = min(self.history.sweeps, key=lambda sweep: abs(sweep.stamp - correction.stamp))
        laser = self._last.scan.frame
        pose = self.frames.lookup(laser, correction.frame or laser, sweep.stamp)
        self.report(
            "corrections", None if pose else f"corrections need a transform from '{correction.frame}' to '{laser}'"
        )
        if pose:
            points = correction.points[(abs(correction.points) < 1e8).all(axis=1)]
            x, y, _ = pose.apply(*points[:: len(points) // MOST_SPOTS + 1].T)
            self.teacher.correct(self.history, to_world(np.asarray(x + 1j * y), sweep), correction.real, "corrections")

    def state(self) -> State:
        return {
            "classifier": self.teacher.classifier.state(),
            "calibration": self.teacher.calibration.state(),
            "body": self._body.state(),
            "sensor": self._sensor.state(),
        }

    def restore(self, state: State) -> None:
        self.teacher = Teacher(Classifier.restored(state["classifier"]), Calibration())
        self.teacher.calibration.restore(state["calibration"])
        self._body.restore(state["body"])
        self._sensor.restore(state["sensor"])

    def figures(self) -> dict[str, float | int | str]:
        return {
            "scans": self._scans,
            "scans passed through": self._passed,
            "returns judged phantoms": self._removed,
            "share removed": self._share,
            "threshold": self.teacher.calibration.threshold(self.settings.loss_budget),
            "examples learned from": self.teacher.taught.total(),
            "mode": "observe only" if self.settings.observe_only else "filtering",
            "footprint": "not set" if self._outline is None else "set",
        }
