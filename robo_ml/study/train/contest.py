"""Compare methods by k-fold validation, test the winner once, and fit it for the robot.

Every score is that of the deployed form of a model, with the smoothing that the node applies.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import r2_score

from robo_ml.algorithms.deployed.layers import softmax
from robo_ml.algorithms.deployed.step import Rows, Step
from robo_ml.algorithms.offline.catalogue import Method
from robo_ml.algorithms.offline.export import check_agreement, export
from robo_ml.algorithms.offline.splits import Indices, thinned
from robo_ml.perception.terrain.model import DOUBT, Smoother
from robo_ml.study.train.examples import Examples

TRIAL_ROWS = 4_000  # windows that a method is fitted on while it is being compared
BATCH = 256  # windows answered at once
TIMED_CALLS = 30
POWERS = np.geomspace(0.25, 64, 25)  # tried on a classifier's probabilities, to calibrate them
NOVELTY = 0.7  # share of a window's evidence that counts as new, since windows overlap


@dataclass
class Entry:
    """A method, and how it did in validation."""

    name: str
    method: Method
    options: Mapping[str, Any] = field(default_factory=dict)
    score: float = np.nan
    fold_scores: Rows = field(default_factory=lambda: np.empty(0))
    unsmoothed: float = np.nan
    trust: float = 1.0
    cost: float = np.nan
    """Estimated seconds for a window. The choice rests on this, as `latency` differs from run to run."""
    latency: float = np.nan
    size: int = 0
    outputs: Rows = field(default_factory=lambda: np.empty((0, 0)))
    """For each window, the output of a model that was not fitted on it. NaN where there is none yet."""


def fit(entry: Entry, examples: Examples, rows: Indices, limit: int = TRIAL_ROWS) -> tuple[Any, Step]:
    """The library's model and its deployed form, fitted on at most `limit` of `rows`."""
    rows = rows[thinned(examples.strata[rows], min(limit, entry.method.most_rows))]
    x, y = examples.inputs(entry.method.raw, rows), examples.truth[rows]
    model = entry.method.fit(x, y, **entry.options)
    step = export(model, x, y)
    if entry.options:
        check_agreement(model, step, x)
    return model, step


def outputs(entry: Entry, step: Step, examples: Examples, rows: Indices) -> Rows:
    batches = np.array_split(rows, 1 + len(rows) // BATCH)
    return np.concatenate([step(examples.inputs(entry.method.raw, batch)) for batch in batches])


def plain_answers(examples: Examples, output: Rows) -> NDArray[Any]:
    return output.argmax(axis=1) if examples.labels else output[:, 0]


def score(examples: Examples, rows: Indices, answers: NDArray[Any]) -> float:
    """The mean over labels of the share answered rightly, or R² for a numeric target."""
    truth = examples.truth[rows]
    if not examples.labels:
        return float(r2_score(truth, answers))
    return float(np.mean([np.mean(answers[truth == label] == label) for label in np.unique(truth)]))


def validate(entry: Entry, examples: Examples) -> None:
    """Fill in the entry from the validation folds. The test part is left alone."""
    entry.outputs = np.full((len(examples.truth), len(examples.labels) or 1), np.nan)
    for fold in examples.folds:
        step = _hold_out(entry, examples, fold)
    rows = examples.scored(*examples.folds)
    if examples.labels:
        entry.trust = calibrated_trust(entry.outputs[rows], examples.truth[rows])
    answers = _steady_answers(entry, examples)
    entry.score = score(examples, rows, answers[rows])
    entry.fold_scores = np.array([score(examples, own, answers[own]) for own in map(examples.scored, examples.folds)])
    entry.unsmoothed = score(examples, rows, plain_answers(examples, entry.outputs[rows]))
    entry.cost, entry.size = step.cost, step.size
    entry.latency = _latency(step, examples.inputs(entry.method.raw, rows[:1]))


def answer_test(entry: Entry, examples: Examples) -> NDArray[Any]:
    """The answers for the test part's scored windows, from a model fitted on all the folds."""
    _hold_out(entry, examples, examples.test)
    return _steady_answers(entry, examples)[examples.scored(examples.test)]


def fit_for_robot(entry: Entry, examples: Examples, budget: float) -> tuple[Any, Step]:
    """Fitted on everything, the test part included, or on as much as keeps it within `budget` seconds a window."""
    rows = np.flatnonzero(examples.whole)
    limit = min(len(rows), entry.method.most_rows)
    while True:
        model, step = fit(entry, examples, rows, limit)
        if step.cost <= budget or limit < TRIAL_ROWS // 50:
            return model, step
        limit = limit * 2 // 3


def calibrated_trust(probabilities: Rows, truth: Indices) -> float:
    """The smoother's trust in a window, from the power that makes held-out probabilities fit the truth best."""
    logs, right = np.log(probabilities + DOUBT), (np.arange(len(truth)), truth)
    losses = [-np.log(softmax(power * logs)[right] + DOUBT).mean() for power in POWERS]
    return NOVELTY * float(POWERS[np.argmin(losses)])


def _hold_out(entry: Entry, examples: Examples, part: int) -> Step:
    step, rows = fit(entry, examples, examples.training(part))[1], examples.followed(part)
    entry.outputs[rows] = outputs(entry, step, examples, rows)
    if not np.isfinite(entry.outputs[rows]).all():
        raise ValueError("its answers are not numbers")
    return step


def _steady_answers(entry: Entry, examples: Examples) -> NDArray[Any]:
    if not examples.labels:
        return entry.outputs[:, 0]
    smoother, answers = Smoother(len(examples.labels), entry.trust), np.full(len(entry.outputs), -1)
    for row in np.flatnonzero(np.isfinite(entry.outputs[:, 0])):
        answers[row] = smoother.follow(examples.times[row], entry.outputs[row]).argmax()
    return answers


def _latency(step: Step, row: Rows) -> float:
    began = process_time()
    for _ in range(TIMED_CALLS):
        step(row)
    return (process_time() - began) / TIMED_CALLS
