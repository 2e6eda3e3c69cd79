"""Learning and validation curves: whether a model lacks data (variance) or flexibility (bias)."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from robo_ml.algorithms.offline.splits import Indices, thinned
from robo_ml.study.train.contest import Entry, fit, outputs, plain_answers, score
from robo_ml.study.train.examples import Examples

CURVE_ROWS = 2_000  # windows fitted on, and scored, for each point
SHARES = 0.1, 0.25, 0.5, 1.0  # of the drive
FEWEST = 3  # windows of each label
WIDE_GAP, LOW_SCORE = 0.05, 0.9


class Point(NamedTuple):
    at: Any
    training: float
    validation: float


def learning_curve(entry: Entry, examples: Examples) -> list[Point]:
    """Scores, by windows of training data, had the drive on each surface ended sooner."""
    rows = examples.training(examples.folds[-1])
    groups = [rows[examples.strata[rows] == stratum] for stratum in np.unique(examples.strata[rows])]
    sooner = [np.sort(np.concatenate([g[: max(FEWEST, round(share * len(g)))] for g in groups])) for share in SHARES]
    return [point for part in sooner for point in _point(len(part), entry, examples, part)]


def validation_curve(entry: Entry, examples: Examples) -> list[Point]:
    """Scores as the method's knob goes from stiff to flexible."""
    rows, knob = examples.training(examples.folds[-1]), entry.method.knob
    turned = [(value, replace(entry, options={**entry.options, knob: value})) for value in entry.method.turns]
    return [point for value, other in turned for point in _point(value, other, examples, rows)]


def diagnosis(last: Point) -> str:
    scores = f"Single windows score {last.training:.2f} in training and {last.validation:.2f} in validation"
    if last.training - last.validation > WIDE_GAP:
        return f"{scores}. The gap is variance: more varied driving should help most."
    if last.training < LOW_SCORE:
        return f"{scores}. Both are low, which is bias: try a more flexible model or another sensor."
    return f"{scores}: neither bias nor variance is large."


def _point(at: Any, entry: Entry, examples: Examples, rows: Indices) -> list[Point]:
    held = examples.scored(examples.folds[-1])
    sides = [side[thinned(examples.strata[side], CURVE_ROWS)] for side in (rows, held)]
    with suppress(ValueError):  # such as more neighbours than rows: the curve does without that point
        step = fit(entry, examples, sides[0])[1]
        answers = [plain_answers(examples, outputs(entry, step, examples, side)) for side in sides]
        return [Point(at, *(score(examples, *pair) for pair in zip(sides, answers, strict=True)))]
    return []
