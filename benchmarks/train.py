"""A deployed model beside scikit-learn's own `predict`, for one window.

Run as a script, it times `robo-ml train` on generated bags: `python benchmarks/train.py [MINUTES...]`.
"""

import os
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np

from robo_ml.algorithms.offline.catalogue import CLASSIFIERS
from robo_ml.algorithms.offline.export import export
from robo_ml.messages.outputs import header
from robo_ml.messages.wiring import Topic
from robo_ml.replay.bags.writer import BagWriter

SURFACES, STRETCH, RATE = 5, 20, 100  # seconds on one surface, and Hz
START = 1_700_000_000
IMU, SAID = Topic("imu", "sensor_msgs/msg/Imu"), Topic("surface", "std_msgs/msg/String")


def each_call(work, row, calls=30):
    work(row)
    began = process_time()
    for _ in range(calls):
        work(row)
    return (process_time() - began) / calls


def rows():
    rng = np.random.default_rng(0)
    for count, width in (600, 20), (3000, 130):
        y = np.arange(count) % SURFACES
        x = rng.normal(size=(count, width)) + 3 * np.eye(width)[y]
        for name in ("logistic", "svm", "forest"):
            model = CLASSIFIERS[name].fit(x, y)
            ours, prepared = export(model, x, y), model[:-1].transform(x[:1])
            peer = getattr(model[-1], "svc_", model[-1]).predict  # given features that are already prepared
            work = f"Trained {name}, one window, {width} features"
            yield work, "scikit-learn", each_call(ours, x[:1]), each_call(peer, prepared)


def write_drive(path, minutes):
    """An IMU on surfaces that are easy to confuse, since each stretch shakes in a way of its own."""
    rng = np.random.default_rng(0)
    shakes = rng.lognormal(0, 0.3, (SURFACES, 6))
    with BagWriter(path) as bag:
        for begin in range(START, START + 60 * minutes, STRETCH):
            surface = begin // STRETCH % SURFACES
            bag.write(SAID, begin * 10**9, {"data": f"surface {surface}"})
            samples = rng.normal(0, shakes[surface] * rng.lognormal(0, 0.2, 6), (STRETCH * RATE, 6))
            for tick, (a, b, c, x, y, z) in enumerate(samples.tolist()):
                motion = {"angular_velocity": {"x": a, "y": b, "z": c}, "linear_acceleration": {"x": x, "y": y, "z": z}}
                bag.write(IMU, begin * 10**9 + tick * 10**9 // RATE, {"header": header(begin + tick / RATE), **motion})


def time_command(bag, folder):
    """CPU seconds and peak megabytes."""
    words = ["robo-ml", "train", bag, "--label-topic", "surface", "--out", folder / "out", "--state", folder / "state"]
    _, failed, usage = os.wait4(os.posix_spawnp("robo-ml", words, os.environ), 0)
    if failed:
        raise SystemExit("train failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    for minutes in map(int, sys.argv[1:] or (10, 60, 600)):
        with tempfile.TemporaryDirectory() as scratch:
            write_drive(Path(scratch, "drive"), minutes)
            cpu, peak = time_command(Path(scratch, "drive"), Path(scratch))
        print(f"{minutes} minutes: {cpu:.0f} s of CPU, {peak:.0f} MB\n", flush=True)
