"""The pictures of the obstacle classifier's part of the report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from robo_ml.perception.obstacles.features import Label
from robo_ml.perception.obstacles.footprint import Points
from robo_ml.perception.obstacles.teacher import Lesson
from robo_ml.replay.drawing import figure
from robo_ml.replay.sections.section import Picture

KEPT, REMOVED, ROUTE, BUMP, FAINT = "#46505a", "#e4572e", "#2e86de", "#8e44ad", "#9aa4ae"
CURVE_POINTS = 20
FEWEST_IN_BIN = 10


class Snapshot(NamedTuple):
    stamp: float
    frame: str
    """Empty where only scan matching places it."""
    place: complex
    kept: Points
    removed: Points
    share: float


def removal_picture(snapshots: Sequence[Snapshot], bumps: Sequence[complex]) -> Picture:
    drawn, (where, when) = figure(6.5, rows=2, height_ratios=(4, 1))
    frame = Counter(snapshot.frame for snapshot in snapshots).most_common(1)[0][0]
    placed = [snapshot for snapshot in snapshots if snapshot.frame == frame]
    route = np.array([snapshot.place for snapshot in placed])
    kept, removed = np.concatenate([s.kept for s in placed]), np.concatenate([s.removed for s in placed])
    middle = np.concatenate([kept, removed])
    reach = np.percentile(np.concatenate([abs(np.concatenate([s.kept, s.removed]) - s.place) for s in placed]), 98)
    corners = [(axis(route).min() - reach, axis(route).max() + reach) for axis in (np.real, np.imag)]
    for points, colour, name in ((removed, REMOVED, "removed"), (kept, KEPT, "kept")):
        points = points[(points.real >= corners[0][0]) & (points.real <= corners[0][1])]
        points = points[(points.imag >= corners[1][0]) & (points.imag <= corners[1][1])]
        size = 1.2 if len(middle) > 20_000 else 2.5
        where.plot(points.real, points.imag, ".", color=colour, markersize=size, markeredgewidth=0, rasterized=True)
        where.plot([], [], "o", color=colour, label=name)
    where.plot(route.real, route.imag, color=ROUTE, linewidth=1, label="route")
    if bumps:
        where.plot(np.real(bumps), np.imag(bumps), "X", color=BUMP, label="felt, not seen")
    where.set(xlabel="x (m)", ylabel="y (m)")
    where.set_aspect("equal", adjustable="datalim")
    where.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4)

    seconds = np.array([snapshot.stamp for snapshot in snapshots]) - snapshots[0].stamp
    when.fill_between(seconds, [100 * snapshot.share for snapshot in snapshots], color=REMOVED, linewidth=0)
    when.set(xlabel="time (s)", ylabel="removed (%)", ylim=(0, None))
    placing = f"in the frame '{frame}'" if frame else "placed by scan matching alone, which drifts"
    return Picture(drawn, f"What was removed, where and when: {len(snapshots):,} scans, {placing}.")


def learning_picture(lessons: Sequence[tuple[float, Lesson]]) -> Picture:
    drawn, (calibration, curve) = figure(3.2, columns=2, width_ratios=(2, 3))
    labels = np.concatenate([lesson.labels for _, lesson in lessons])
    sure = labels >= Label.PHANTOM
    real = labels[sure] > Label.PHANTOM
    scores = np.concatenate([lesson.scores for _, lesson in lessons])[sure]
    untaught = np.concatenate([lesson.untaught for _, lesson in lessons])[sure]
    seconds = np.concatenate([np.full(len(lesson.labels), stamp - lessons[0][0]) for stamp, lesson in lessons])[sure]

    calibration.plot([0, 1], [0, 1], ":", color=FAINT)
    _plot_means(calibration, np.minimum(scores * 10, 9).astype(int), scores, real, "o-", color=ROUTE)
    calibration.set(title="Calibration", xlabel="probability given", ylabel="share that proved real")

    stretch = np.arange(len(seconds)) * CURVE_POINTS // max(len(seconds), 1)
    _plot_means(curve, stretch, seconds, (untaught - real) ** 2, "-", color=FAINT, label="shipped weights")
    _plot_means(curve, stretch, seconds, (scores - real) ** 2, "-", color=ROUTE, label="as judged")
    curve.set(title="Learning curve", xlabel="time (s)", ylabel="Brier score (lower is better)", ylim=(0, None))
    curve.legend()
    caption = (
        f"Scores against what later scans showed, on {len(real):,} doubtful returns. Each was scored before it was "
        "learned from. These labels are the robot's own, and leave out the returns that stayed unclear."
    )
    return Picture(drawn, caption)


def _plot_means(axes: Any, groups: Any, x: Any, y: Any, style: str, **options: Any) -> None:
    sizes = np.bincount(groups)
    enough = sizes >= FEWEST_IN_BIN
    axes.plot(*(np.bincount(groups, values)[enough] / sizes[enough] for values in (x, y)), style, **options)
