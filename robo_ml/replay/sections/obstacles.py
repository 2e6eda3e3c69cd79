"""The obstacle classifier's table and its part of the report."""

from __future__ import annotations

from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from robo_ml.perception.obstacles.features import FEATURES
from robo_ml.perception.obstacles.footprint import flattened, moved
from robo_ml.perception.obstacles.pipeline import ObstaclePipeline
from robo_ml.perception.obstacles.results import Felt, Judged
from robo_ml.perception.obstacles.teacher import Lesson
from robo_ml.perception.pose import Pose
from robo_ml.replay.drawing import Thinned
from robo_ml.replay.sections.obstacle_pictures import Snapshot, learning_picture, removal_picture
from robo_ml.replay.sections.section import Section, Table
from robo_ml.replay.tables import CsvWriter

COLUMNS = "stamp", "beams", "returns", "removed", "body", "threshold", "passed_through"
SNAPSHOTS = 400
SNAPSHOT_POINTS = 400  # kept returns of a snapshot, and as many removed ones
ODDS_ROWS = 1000
MOST_BUMPS = 1000


class Recorder:
    def __init__(self, pipeline: ObstaclePipeline, folder: Path) -> None:
        self._pipeline, self._csv = pipeline, CsvWriter(folder / "obstacles.csv", COLUMNS)
        self._snapshots: Thinned[Snapshot] = Thinned(SNAPSHOTS)
        self._lessons: Thinned[tuple[float, Lesson]] = Thinned(SNAPSHOTS)
        self._bumps: list[complex] = []
        self._counts: Counter[str] = Counter()

    def add(self, result: Judged | Felt) -> None:
        if isinstance(result, Felt):
            self._counts["bumps"] += len(result.new)
            self._bumps += [
                self._placed_bump(bump, result.stamp) for bump in result.new[: MOST_BUMPS - len(self._bumps)]
            ]
            return
        counts, passed = self._counts, int(result.passed_through)
        counts["scans"] += 1
        counts["returns"] += result.returns
        counts["removed"] += result.removed
        counts["body"] += result.body_returns
        counts["passed_through"] += passed
        sizes = len(result.ranges), result.returns, result.removed, result.body_returns
        self._csv.write((f"{result.stamp:.6f}", *sizes, round(result.threshold, 3), passed))
        if result.returns and not passed and self._snapshots.due():
            self._snapshots.add(self._snapshot(result))
        if result.lesson and len(result.lesson.labels) and self._lessons.due():
            self._lessons.add((result.stamp, result.lesson))

    def finish(self) -> Section:
        self._csv.close()
        counts, settings = self._counts, self._pipeline.settings
        share = counts["removed"] / max(counts["returns"], 1)
        verb = "Would have removed" if settings.observe_only else "Removed"
        headline = (
            f"{verb} {counts['removed']:,} of {counts['returns']:,} returns ({share:.1%}) in {counts['scans']:,} scans."
        )
        if counts["passed_through"]:
            headline += f" Passed {counts['passed_through']:,} through unjudged."
        if counts["bumps"]:
            headline += f" Marked {counts['bumps']:,} unseen by touch."
        figures = {key: counts[key] for key in ("scans", "returns", "removed", "body", "passed_through", "bumps")}
        teacher = self._pipeline.teacher
        learned = {"threshold": teacher.calibration.threshold(settings.loss_budget), "examples": dict(teacher.taught)}
        section = Section("Obstacles", headline, figures=figures | learned)
        if self._snapshots.items:
            section.parts.append(partial(removal_picture, self._snapshots.items, self._bumps))
        if self._lessons.items:  # the picture goes through a pipe, and does not need the large tables
            light = [(stamp, lesson._replace(table=lesson.table[:0])) for stamp, lesson in self._lessons.items]
            section.parts += [partial(learning_picture, light), self._odds_table()]
        if teacher.taught:
            section.parts.append(
                "Examples learned from: " + ", ".join(f"{n:,} ({how})" for how, n in teacher.taught.items())
            )
        if not (settings.footprint.strip("[] ") or settings.robot_radius):
            section.parts.append("Set footprint or robot_radius to have the robot's own body removed and bumps placed.")
        return section

    def _snapshot(self, judged: Judged) -> Snapshot:
        """In the map frame if there is one, else in the odometry frame, else as scan matching has it."""
        pipeline, scan = self._pipeline, judged.scan
        frame, pose = (
            pipeline.settings.map_frame,
            pipeline.frames.lookup(pipeline.settings.map_frame, scan.frame, scan.stamp),
        )
        if pose is None:
            frame, pose = pipeline.settings.odom_frame, judged.odometry
        if pose is None:
            sweep = pipeline.history.sweeps[0]
            frame, pose = "", Pose.planar(sweep.x, sweep.y, sweep.yaw)
        kept, removed = (
            moved(judged.points(chosen, SNAPSHOT_POINTS), flattened(pose))
            for chosen in ((judged.probability > 0) & ~judged.phantom, judged.phantom)
        )
        return Snapshot(scan.stamp, frame, complex(pose.x, pose.y), kept, removed, judged.removed / judged.returns)

    def _placed_bump(self, bump: complex, stamp: float) -> complex:
        settings = self._pipeline.settings
        pose = self._pipeline.frames.lookup(settings.map_frame, settings.odom_frame, stamp)
        return complex(*pose.apply(bump.real, bump.imag)[:2]) if pose else bump

    def _odds_table(self) -> Table:
        classifier = self._pipeline.teacher.classifier
        table = np.concatenate([lesson.table for _, lesson in self._lessons.items])
        table = table[:: len(table) // ODDS_ROWS + 1]
        now, shipped = (
            classifier.odds_ratios(table, model.weights) for model in (classifier.logistic, classifier.untaught)
        )
        words = list(FEATURES.values())
        order = np.argsort(-abs(np.log(now)), kind="stable")
        return Table(
            "What the classifier goes by: each feature's odds ratio, from its lowest to its highest value in this bag",
            ("When a return is so described", "Its odds of being real are", "Before learning"),
            [(words[i], _in_words(now[i]), _in_words(shipped[i])) for i in order],
        )


def _in_words(ratio: float) -> str:
    factor = max(ratio, 1 / ratio)
    if factor < 1.05:
        return "the same"
    return f"{factor:,.{int(factor < 10)}f} times {'higher' if ratio > 1 else 'lower'}"
