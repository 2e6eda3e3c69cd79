"""Ten hours of generated driving in changing conditions: memory, report size, weights and accuracy, hour by hour.

Exits with an error if memory grows, state is not finite, or the last hour is worse than the first.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.replay import cost
from robo_ml.demo.building import door_file
from robo_ml.demo.lidar import LIDARS
from robo_ml.demo.score import Score
from robo_ml.demo.tour import START, Moment, Tour
from robo_ml.demo_command import answers, label_file, record

HOURS, RATE = 10, 5
LIDAR = replace(LIDARS["spinner"], beams=360, rate=RATE)
WORN = replace(LIDAR, noise=0.015, dropout=0.05)
MORE_MEMORY, WORSE = 1.15, 0.01  # how much counts as growth, and as a loss of accuracy


def drive() -> Iterator[Moment]:
    """Speed and weather change every few seconds. Some hours have clean air, and some a worn lidar."""
    for hour in range(HOURS):
        tour = Tour(0, WORN if hour in (2, 6) else LIDAR, taxel_rate=25, clean_air=hour in (4, 5, 8))
        yield from islice(replace(tour, start=START + 3600 * hour, seed=hour % (HOURS - 1)), 3600 * RATE)


def rows() -> Iterator[str]:
    peaks = []
    for minutes in (10, 30, 60 * HOURS):
        with TemporaryDirectory() as scratch:
            bag, out, state, doors, labels = (Path(scratch, n) for n in ("bag", "out", "state", "d.yaml", "l.csv"))
            truth = [moment._replace(messages=[]) for moment in record(islice(drive(), minutes * 60 * RATE), bag)]
            doors.write_text(door_file()), labels.write_text(label_file(truth))
            commands = {
                "replay": ["--state", state, "--doors", doors],
                "train": ["--state", state, "--labels", labels],
                "explore": [],
            }
            for name, options in commands.items():
                seconds, _, peak = cost("-m", "robo_ml", name, bag, "--out", out / name, *options)
                page = (out / name / "report.html").stat().st_size / 1e6
                yield f"`{name}` of {minutes} min: {seconds:.0f} s, {peak:.0f} MB, report {page:.1f} MB"
                peaks += [peak] * (name == "replay")
            hours: dict[int, Score] = defaultdict(Score)
            for answer in answers(out / "replay", truth):
                hours[int((answer[0].stamp - START) // 3600)].add(*answer)
            with np.load(state / "obstacles.npz") as weights:
                finite = all(np.isfinite(array).all() for array in weights.values())
    for hour, score in hours.items():
        yield f"Hour {hour + 1}: " + ", ".join(f"{name} {share:.1%}" for name, share in score.shares().items())
    first, last = hours[0].shares(), hours[HOURS - 1].shares()
    if not finite or peaks[-1] > MORE_MEMORY * peaks[-2] or any(last[name] < first[name] - WORSE for name in first):
        raise SystemExit("the weights are not finite, memory grew, or accuracy fell")
