"""Accuracy on BorealTC (LaRocque et al. 2024), by its published protocol and with whole runs held out.

    python benchmarks/borealtc.py borealtc.npz [METHOD]

The file maps "label/run/stream" to tables that start with seconds: `imu` (angular velocity, acceleration) and `wheels`
(left and right speed, left and right current).

The protocol cuts runs into 5 s partitions, deals them into five shuffled, stratified folds, and takes 1.7 s windows
from each partition, more from rarer classes so that the classes balance. Each window is answered alone. Ours is
described by the node's features, which look only at its last 1.5 s.
"""

import sys
from collections import Counter

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from robo_ml.algorithms.offline.catalogue import CLASSIFIERS
from robo_ml.algorithms.offline.export import export
from robo_ml.algorithms.offline.splits import thinned
from robo_ml.perception.terrain.features import LENGTH, Describer, Sensor

PARTITION, WINDOW, STRIDE = 500, 170, 10  # IMU samples; the stride is that of the rarest class
IMU_RATE, WHEEL_RATE, WHEEL_BASE = 100.0, 6.5, 0.555  # Hz, Hz, metres
FOLDS, SEED, PUBLISHED = 5, 21, 0.9396
DESCRIBERS = [
    Describer("imu", Sensor(6, IMU_RATE)),
    Describer("joint_states", Sensor(2, WHEEL_RATE)),
    Describer("odom", Sensor(2, WHEEL_RATE)),
]


def features(imu, wheels, end):
    """Of the window that ends before IMU sample `end`."""
    shaking = imu[end - round(LENGTH * IMU_RATE) : end]
    rolling = wheels[(wheels[:, 0] >= shaking[0, 0]) & (wheels[:, 0] <= shaking[-1, 0])]
    motion = np.c_[rolling[:, 1:3].mean(axis=1), (rolling[:, 2] - rolling[:, 1]) / WHEEL_BASE]
    parts = [np.full(len(describer.names), np.nan) for describer in DESCRIBERS]
    for describer, samples, out in zip(DESCRIBERS, (shaking[:, 1:], rolling[:, 3:], motion), parts, strict=True):
        if len(samples) >= 3:
            describer.describe(np.ascontiguousarray(samples), out)
    return np.concatenate(parts)


def windows(path):
    """Each partition's label and run, then each window's features and partition."""
    with np.load(path) as file:
        tables = {key: file[key].astype(float) for key in sorted(file)}
    runs = [key.removesuffix("/imu") for key in tables if key.endswith("/imu")]
    partitions = [(run, n * PARTITION) for run in runs for n in range(len(tables[f"{run}/imu"]) // PARTITION)]
    labels = [run.partition("/")[0] for run, _ in partitions]
    counts, room = Counter(labels), PARTITION - WINDOW
    x, owners = [], []
    for number, ((run, first), label) in enumerate(zip(partitions, labels, strict=True)):
        slides = room // STRIDE * min(counts.values()) // counts[label]
        for end in first + WINDOW + room // slides * np.arange(slides):
            x.append(features(tables[f"{run}/imu"], tables[f"{run}/wheels"], end))
            owners.append(number)
    return np.array(labels), [run for run, _ in partitions], np.array(x), np.array(owners)


def accuracy(method, x, y, owners, splits):
    right = 0
    for training, _ in splits:
        seen = np.isin(owners, training)
        rows = np.flatnonzero(seen)[thinned(y[seen], method.most_rows)]
        model = method.fit(x[rows], y[rows])
        right += np.sum(model.classes_[export(model, x[rows], y[rows])(x[~seen]).argmax(axis=1)] == y[~seen])
    return right / len(y)


def main(path, name="svm"):
    labels, runs, x, owners = windows(path)
    print(f"{name} on {len(x):,} windows from {len(labels):,} partitions of {len(set(runs))} runs")
    for title, splits in (
        (f"Published protocol ({PUBLISHED:.2%} on the whole set)", StratifiedKFold),
        ("Whole runs held out", StratifiedGroupKFold),
    ):
        dealt = splits(FOLDS, shuffle=True, random_state=SEED)
        folds = dealt.split(labels, labels, runs if splits is StratifiedGroupKFold else None)
        print(f"{title}: {accuracy(CLASSIFIERS[name], x, labels[owners], owners, folds):.2%}")


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        raise SystemExit(__doc__)
    main(*sys.argv[1:])
