"""The pictures of the training report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from numpy.typing import NDArray

from robo_ml.algorithms.deployed.step import Rows
from robo_ml.replay.drawing import figure
from robo_ml.replay.sections.section import Picture
from robo_ml.study.train.choice import Outcome
from robo_ml.study.train.curves import Point
from robo_ml.study.train.examples import Examples

BLUE, ORANGE, GREY = "#1668b3", "#e8832a", "#aab3bf"
COUNTED_LABELS = 16  # beyond this many, the confusion matrix shows only colours
MOST_DOTS = 3_000


def _short(text: str) -> str:
    return text if len(text) <= 24 else f"{text[:23]}…"


def leaderboard(outcome: Outcome, measure: str) -> Picture:
    entries = outcome.entries[::-1]
    drawn, (scores, costs) = figure(0.9 + 0.24 * len(entries), columns=2, sharey=True, width_ratios=[2, 1])
    for place, entry in enumerate(entries):
        colour = ORANGE if entry is outcome.winner else BLUE if entry.cost <= outcome.budget else GREY
        scores.errorbar(entry.score, place, xerr=entry.fold_scores.std(), fmt="o", color=colour)
        costs.barh(place, entry.cost * 1e3, 0.6, color=colour)
    scores.set_yticks(range(len(entries)), [entry.name for entry in entries])
    scores.set(xlabel=f"{measure} in validation", xlim=(max(scores.get_xlim()[0], -1), None))
    scores.grid(axis="y", alpha=0.3)
    costs.axvline(outcome.budget * 1e3, color="black", linestyle="--", linewidth=1)
    costs.set(xlabel="estimated ms a window", xscale="log", xlim=(0.01, None))
    costs.xaxis.set_major_formatter("{x:g}")
    costs.xaxis.set_minor_formatter("")
    return Picture(drawn, "Orange is the chosen model. Whiskers show how the folds differ; dashes, the budget.")


def confusion(counts: NDArray[np.int64], labels: Sequence[str]) -> Picture:
    drawn, axes = figure(min(9.0, 2.2 + 0.35 * len(labels)))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(labels)), list(map(_short, labels)), rotation=40, ha="right")
    axes.set_yticks(range(len(labels)), list(map(_short, labels)))
    axes.set(xlabel="answer", ylabel="truth")
    for row, column in np.argwhere(counts) if len(labels) <= COUNTED_LABELS else ():
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    return Picture(drawn, "Test windows by true label and answer. Colour is the share of the row.")


def residuals(truth: Rows, estimates: Rows) -> Picture:
    drawn, (against, misses, spread) = figure(3.2, columns=3)
    dots = slice(None, None, 1 + len(truth) // MOST_DOTS)
    against.plot(truth[dots], estimates[dots], ".", color=BLUE, markersize=3)
    against.axline((truth[0], truth[0]), slope=1, color=GREY)
    against.set(xlabel="truth", ylabel="estimate")
    misses.plot(estimates[dots], (truth - estimates)[dots], ".", color=BLUE, markersize=3)
    misses.axhline(0, color=GREY)
    misses.set(xlabel="estimate", ylabel="residual")
    spread.hist((truth - estimates).round(9), 40, color=BLUE)
    spread.set(xlabel="residual", ylabel="windows")
    return Picture(drawn, "Test windows. A residual is the truth less the estimate.")


def curves(learning: Sequence[Point], turning: Sequence[Point], knob: str, measure: str) -> Picture:
    drawn, axes = figure(3.2, columns=2 if turning else 1, sharey=True, squeeze=False)
    _curve(axes[0, 0], [point.at for point in learning], learning)
    axes[0, 0].set(title="Learning curve", xlabel="windows of driving", ylabel=measure)
    axes[0, 0].set_ylim(bottom=max(-1, min(min(point[1:]) for point in [*learning, *turning]) - 0.03), top=1.02)
    axes[0, 0].legend()
    if turning:
        _curve(axes[0, 1], [f"{point.at:g}" for point in turning], turning)
        axes[0, 1].set(title="Validation curve", xlabel=f"{knob}, from stiff to flexible")
    return Picture(drawn, "Where both lines are low, the model is biased. Where they lie apart, it has variance.")


def _curve(axes: Any, places: Sequence[Any], points: Sequence[Point]) -> None:
    axes.plot(places, [point.training for point in points], "o-", color=GREY, label="training")
    axes.plot(places, [point.validation for point in points], "o-", color=BLUE, label="validation")


def split(examples: Examples) -> Picture:
    """When each label was driven, coloured by the part that those windows belong to."""
    labels = examples.labels or ["target"]
    drawn, axes = figure(1.2 + 0.25 * len(labels))
    rows = np.flatnonzero(examples.whole)
    rows = rows[:: 1 + len(rows) // (3 * MOST_DOTS)]
    parts = examples.parts[rows]
    colours = np.select([parts == examples.test, parts < 0, parts % 2 == 0], [ORANGE, GREY, BLUE], "#7fb3e0")
    axes.scatter(examples.times[rows] / 60, examples.strata[rows], c=colours.tolist(), marker="|", s=90)
    axes.set_yticks(range(len(labels)), list(map(_short, labels)))
    axes.set(xlabel="minutes, with the bags end to end", ylim=(len(labels) - 0.5, -0.5))
    keys = [Patch(color=BLUE, label="validation folds, in two shades"), Patch(color=ORANGE, label="test")]
    drawn.legend(handles=keys, loc="outside upper right", ncols=2)
    return Picture(drawn, "Each label's driving is cut into unbroken parts. Windows that overlap a cut are not scored.")
