"""Fit the obstacle classifier's shipped weights to generated drives."""

from __future__ import annotations

import json
import warnings
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from robo_ml.algorithms.learner import State
from robo_ml.demo.drives import Drive
from robo_ml.demo.lidar import LIDARS
from robo_ml.demo.scene import Truth
from robo_ml.errors import InputError
from robo_ml.perception.frames import Frames
from robo_ml.perception.obstacles.classifier import WEIGHTS_FILE, Classifier, Table
from robo_ml.perception.obstacles.features import NAMES
from robo_ml.perception.obstacles.history import History
from robo_ml.perception.obstacles.tilt import Tilt
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Imu, Transform

PATTERNS = 25
BEAMS_A_DRIVE = 50_000
ROWS_A_DRIVE = 2500
WALKER_WORTH = 3.0  # losing a leg costs more than losing a piece of wall


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path(WEIGHTS_FILE), help="the file to write (default: %(default)s)")
    parser.add_argument("--drives", type=int, default=400, help="generated drives to fit to (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)


def run(args: Namespace) -> None:
    if not len(LIDARS) <= args.drives <= 5000 or args.seed < 0:
        raise InputError(f"--drives must be from {len(LIDARS)} to 5000, and --seed not negative")
    if args.out.is_dir() or not args.out.parent.is_dir():
        raise InputError(f"cannot write {args.out}: name a file in a folder that exists")
    rng = np.random.default_rng(args.seed)
    tables, truths = zip(*(examples(random_drive(number, rng), rng) for number in range(args.drives)), strict=True)
    weights = fit(np.concatenate(tables), np.concatenate(truths), args.seed)
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in weights.items())
    args.out.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Fitted to {sum(map(len, truths)):,} returns of {args.drives} drives, and wrote {args.out}")


def random_drive(number: int, rng: np.random.Generator) -> Drive:
    """Each lidar in turn, a little better or worse than typical, on a random robot."""
    lidar = list(LIDARS.values())[number % len(LIDARS)]
    lidar = replace(
        lidar,
        noise=lidar.noise * rng.uniform(0.5, 1.6),
        dropout=lidar.dropout * rng.lognormal(-0.5, 1),
        phantom_shine=rng.uniform(0.1, 0.9) if rng.random() < 0.3 else None,
    )
    return Drive(
        lidar,
        odometry_error=(None, 0.03, 0.15)[rng.integers(3)],
        pace=rng.choice([0, 0.6, 1, 1.5, 2.5]),
        bumpy=rng.random() < 0.15,
        riders=0.25,
        skewed=rng.random() < 0.5,
    )


def examples(drive: Drive, rng: np.random.Generator) -> tuple[Table, NDArray[np.uint8]]:
    """The features and the truth of a sample of one drive's doubtful returns."""
    frames, history, tilt, mount = Frames(), History(), Tilt(), Pose(z=drive.lidar.height)
    tables, truths, timed = [], [], rng.random() < 0.5
    for before, scan, truth in islice(
        drive.moments(int(rng.integers(2**32))), max(40, BEAMS_A_DRIVE // drive.lidar.beams)
    ):
        for sample in before:
            if isinstance(sample, Transform):
                frames.add(sample)
            elif isinstance(sample, Imu):
                tilt.readings.append(sample)
        scan.time_step *= timed  # many drivers leave it out
        sweep = history.begin(scan)
        history.add(sweep, scan, frames.lookup("odom", scan.frame, scan.stamp))
        tables.append(history.describe(tilt.dip(scan, frames, "base_link", mount)))
        truths.append(truth[np.asarray(sweep.beam)[: sweep.rows]])
    table, truth = np.concatenate(tables[1:]), np.concatenate(truths[1:])
    chosen = rng.permutation(len(table))[:ROWS_A_DRIVE]
    return table[chosen], truth[chosen]


def fit(table: Table, truth: NDArray[np.uint8], seed: int) -> State:
    """The patterns are the hidden layer of a small network. The logistic weights are then fitted on top of them."""
    real, worth = truth < Truth.SPECKLE, np.where(truth == Truth.WALKER, WALKER_WORTH, 1.0)
    network = MLPClassifier((PATTERNS,), alpha=0.02, batch_size=1000, learning_rate_init=0.005, max_iter=30)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.set_params(random_state=seed).fit(table, real)
    weights = {"features": NAMES, "patterns": _rounded(network.coefs_[0]), "offsets": _rounded(network.intercepts_[0])}
    rows = Classifier(weights | {"weights": None}).expand(table)
    logistic = LogisticRegression(C=0.05, solver="newton-cholesky").fit(rows.astype(float), real, worth)
    return weights | {"weights": _rounded(np.append(logistic.coef_, logistic.intercept_))}


def _rounded(values: NDArray[np.floating]) -> object:
    return (values.astype(float).round(4) + 0.0).tolist()
