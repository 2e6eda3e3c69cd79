"""The sections of the training report. Their figures also go into summary.json."""

from __future__ import annotations

import numpy as np
from sklearn.metrics import confusion_matrix

from robo_ml.algorithms.offline.svm import SupportVectorMachine
from robo_ml.perception.terrain.features import HOP
from robo_ml.replay.sections.section import Section, Table
from robo_ml.study.train import pictures
from robo_ml.study.train.choice import Outcome
from robo_ml.study.train.contest import Entry, fit_for_robot, score
from robo_ml.study.train.curves import diagnosis, learning_curve, validation_curve
from robo_ml.study.train.examples import Examples

LEADERBOARD = "method", "score", "spread", "unsmoothed", "estimated_ms", "measured_ms", "kilobytes"
SHOWN_ROWS = 25  # of a long table; summary.json has all


def sections(outcome: Outcome, examples: Examples) -> dict[str, Section]:
    found = {
        "model": _model(outcome, examples),
        "test": _labels_test(outcome, examples) if examples.labels else _estimates_test(outcome, examples),
        "curves": _curves(outcome.winner, examples),
        "margins": _margins(outcome, examples),
        "coefficients": _coefficients(outcome, examples),
        "data": _data(examples),
    }
    return {name: section for name, section in found.items() if section}


def leaderboard_rows(outcome: Outcome) -> list[list[str | float]]:
    """The columns of `LEADERBOARD`."""
    rows = [(e, (e.score, e.fold_scores.std(), e.unsmoothed, e.cost * 1e3, e.latency * 1e3)) for e in outcome.entries]
    return [[e.name, *(round(figure, 3) for figure in figures), round(e.size / 1e3, 1)] for e, figures in rows]


def _measure(examples: Examples) -> str:
    return "balanced accuracy" if examples.labels else "R²"


def _model(outcome: Outcome, examples: Examples) -> Section:
    winner, step, rows = outcome.winner, outcome.model.step, leaderboard_rows(outcome)
    best = next(entry for entry in outcome.entries if entry.cost <= outcome.budget)
    rank = f"{'' if winner is best else 'level with '}the best of {len(rows)} within the time budget"
    rank = rank if len(rows) > 1 else "as asked"
    caption = (
        f"Score is {_measure(examples)} over {len(examples.folds)} validation folds. "
        "Time and size are those of a fold's model, and time is for one window."
    )
    return Section(
        "Model",
        f"{winner.name}, {rank}: about {step.cost * 1e3:.2g} ms a window and {step.size / 1e3:,.0f} kB.",
        [
            pictures.leaderboard(outcome, _measure(examples)),
            Table(caption, [column.replace("_", " ") for column in LEADERBOARD], rows),
        ],
        {
            "method": winner.name,
            "options": {name: repr(value) for name, value in winner.options.items()},
            "estimated_ms": step.cost * 1e3,
            "bytes": step.size,
            "leaderboard": [dict(zip(LEADERBOARD, row, strict=True)) for row in rows],
        },
    )


def _labels_test(outcome: Outcome, examples: Examples) -> Section:
    rows, labels = examples.scored(examples.test), examples.labels
    counts = confusion_matrix(examples.truth[rows], outcome.test_answers, labels=range(len(labels)))
    accuracy, balanced = counts.trace() / counts.sum(), score(examples, rows, outcome.test_answers)
    headline = f"{accuracy:.1%} right ({balanced:.1%} balanced) on {len(rows):,} windows that had no say in the choice."
    mistakes = counts * (1 - np.eye(len(labels)))
    if mistakes.any():
        truth, answer = np.unravel_index(mistakes.argmax(), mistakes.shape)
        headline += f" The commonest mistake is {labels[answer]} for {labels[truth]}."
    caution = "The test is the last part of each label's driving. Another day, load or place may score lower."
    figures = {"accuracy": accuracy, "balanced_accuracy": balanced, "labels": labels, "confusion": counts}
    return Section("Test", headline, [pictures.confusion(counts, labels), caution], figures)


def _estimates_test(outcome: Outcome, examples: Examples) -> Section:
    rows = examples.scored(examples.test)
    truth, estimates = examples.truth[rows], outcome.test_answers
    r2, rmse = score(examples, rows, estimates), np.sqrt(np.mean((truth - estimates) ** 2))
    headline = (
        f"R² is {r2:.3f}, and the RMS residual {rmse:.3g}, on {len(rows):,} windows that had no say in the choice."
    )
    figures = {"r2": r2, "rms_residual": rmse, "mean_residual": np.mean(truth - estimates)}
    return Section("Test", headline, [pictures.residuals(truth, estimates)], figures)


def _curves(winner: Entry, examples: Examples) -> Section | None:
    learning, turning = learning_curve(winner, examples), validation_curve(winner, examples)
    if not learning:
        return None
    picture = pictures.curves(learning, turning, winner.method.knob, _measure(examples))
    figures = {"learning": [p._asdict() for p in learning], "validation": [p._asdict() for p in turning]}
    return Section("Curves", diagnosis(learning[-1]), [picture], figures)


def _margins(outcome: Outcome, examples: Examples) -> Section | None:
    """Of the chosen model if it is a support vector machine, else of the best such."""
    entry = next((e for e in _ranked(outcome) if isinstance(e.method.estimator(), SupportVectorMachine)), None)
    if entry is None:
        return None
    machine = (outcome.fitted if entry is outcome.winner else fit_for_robot(entry, examples, np.inf)[0])[-1]
    pairs, labels = sorted(machine.margins(), key=lambda margin: margin.width), examples.labels
    rows = [[labels[m.first], labels[m.second], m.width, m.support_vectors] for m in pairs]
    vectors, columns = len(machine.svc_.support_), ["label", "against", "margin", "support vectors"]
    return Section(
        "Margins",
        f"{entry.name} keeps {vectors:,} support vectors. The narrowest margin parts {rows[0][0]} from {rows[0][1]}.",
        [Table("The narrowest margins first, measured in the kernel's space.", columns, rows[:SHOWN_ROWS])],
        {"method": entry.name, "support_vectors": vectors, "columns": columns, "pairs": rows},
    )


def _coefficients(outcome: Outcome, examples: Examples) -> Section | None:
    """Of the chosen model if it is a linear regressor, else of the best such."""
    linear = (e for e in _ranked(outcome) if "fit_intercept" in e.method.estimator().get_params())
    if examples.labels or (entry := next(linear, None)) is None:
        return None
    model = outcome.fitted if entry is outcome.winner else fit_for_robot(entry, examples, np.inf)[0]
    scaler, last = model[0].step_, model[-1]
    effects = last.regressor_.coef_ * last.transformer_.scale_
    slopes = effects / scaler.scale
    intercept = model.predict(scaler.mean[None])[0] - slopes @ scaler.mean
    rows = [[examples.features[n], float(slopes[n]), float(effects[n])] for n in np.argsort(-np.abs(effects))]
    caption = f"The strongest first. The intercept is {intercept:.4g}. Features that move together share their effect."
    return Section(
        "Coefficients",
        f"{entry.name} uses {np.count_nonzero(effects)} of {len(effects)} features, and leans most on {rows[0][0]}.",
        [Table(caption, ["feature", "for one unit", "for one standard deviation"], rows[:SHOWN_ROWS])],
        {"method": entry.name, "intercept": intercept, "slopes": dict(zip(examples.features, slopes, strict=True))},
    )


def _ranked(outcome: Outcome) -> list[Entry]:
    return [outcome.winner, *outcome.entries]


def _data(examples: Examples) -> Section:
    counts = dict(zip(examples.labels, np.bincount(examples.strata[examples.whole]).tolist(), strict=False))
    windows, streams = int(examples.whole.sum()), ", ".join(examples.sources)
    section = Section(
        "Data",
        f"{windows * HOP / 60:,.1f} minutes of driving, with {len(examples.features)} features from {streams}.",
        [*(f"Warning: {note}." for note in examples.notes), pictures.split(examples)],
        {"windows": windows, "windows_by_label": counts, "features": examples.features},
    )
    if counts:
        rows = [[label, count, round(count * HOP)] for label, count in counts.items()]
        section.parts.append(Table("Windows of driving that lie within one label.", ["label", "windows", "s"], rows))
    return section
