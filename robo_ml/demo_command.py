"""`robo-ml demo`: write a generated drive as a real bag, replay it, and score the results."""

from __future__ import annotations

import csv
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from robo_ml.demo.building import door_file
from robo_ml.demo.score import Score
from robo_ml.demo.tour import PARAMETERS, Moment, Tour
from robo_ml.errors import InputError
from robo_ml.replay.bags.bag import Bag
from robo_ml.replay.bags.locate import find_bags
from robo_ml.replay.bags.types import decoder
from robo_ml.replay.bags.writer import BagWriter
from robo_ml.replay.command import print_summary
from robo_ml.replay.folders import results_folder
from robo_ml.replay.run import Job, replay, write_summary

MAX_SECONDS = 3600


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default=Path("robo-ml-demo"), metavar="DIR", help="default: %(default)s")
    add("--seconds", type=int, default=240, metavar="N", help="length of the drive (default: %(default)s)")
    add("--seed", type=int, default=0, metavar="N", help="another number gives another drive")


def run(args: Namespace) -> None:
    if not 1 <= args.seconds <= MAX_SECONDS or args.seed < 0:
        raise InputError(f"--seconds must be from 1 to {MAX_SECONDS}, and --seed 0 or more")
    tour = Tour(args.seed)
    total = round(args.seconds * tour.lidar.rate)
    with results_folder(args.out) as folder:
        drive = tqdm(islice(tour, total), "driving", total, leave=False, unit=" scans", disable=None)
        truth = [moment._replace(messages=[]) for moment in record(drive, folder / "drive")]
        (folder / "known_doors.yaml").write_text(door_file())
        (folder / "labels.csv").write_text(label_file(truth))
        (folder / "robot.yaml").write_text(PARAMETERS)
        [bag] = find_bags([folder / "drive"])
        summary = replay(bag, folder, Job(folder / "robot.yaml", folder / "known_doors.yaml"), alone=True)
        score = Score()
        for answer in answers(folder, truth):
            score.add(*answer)
        shares = score.shares()
        summary["headlines"]["Score"] = ", ".join(f"{name} {share:.1%}" for name, share in shares.items()) + "."
        write_summary(folder, summary | {"bag": str(args.out / "drive"), "score": shares})
    print_summary(summary, args.out)


def record(moments: Iterable[Moment], path: Path) -> Iterator[Moment]:
    """Write the moments to a bag as they pass."""
    with BagWriter(path) as bag:
        for moment in moments:
            for stamp, topic, fields in moment.messages:
                bag.write(topic, round(stamp * 1e6) * 1000, fields)
            yield moment


def label_file(truth: list[Moment]) -> str:
    """The true floors as a label file, to try `robo-ml train` on."""
    changes = [
        moment
        for before, moment in zip([None, *truth], truth, strict=False)
        if not before or before.floor != moment.floor
    ]
    ends = [*changes[1:], truth[-1]]
    spans = [f"{a.stamp:.1f},{b.stamp:.1f},{a.floor}\n" for a, b in zip(changes, ends, strict=True) if a is not b]
    return "start,end,label\n" + "".join(spans)


def answers(folder: Path, truth: Iterable[Moment]) -> Iterator[tuple[Moment, Any, int, dict[str, float]]]:
    """Each moment with what a replay's files say at its time, as `Score.add` takes them."""
    terrain, doors = (
        deque(csv.DictReader((folder / f"{name}.csv").read_text().splitlines())) for name in ("terrain", "doors")
    )
    cluster = -1
    p_open: dict[str, float] = {}
    with Bag(find_bags([folder / "results"])[0]) as results:
        decode = decoder(results.channels["/obstacles/scan"])
        for moment, (_, _, raw) in zip(truth, results.records(["/obstacles/scan"]), strict=True):
            for row in _rows_until(terrain, moment.stamp):
                cluster = int(row["cluster"])
            p_open |= {row["door"]: float(row["p_open"]) for row in _rows_until(doors, moment.stamp)}
            yield moment, np.asarray(decode(raw).ranges), cluster, p_open


def _rows_until(rows: deque[dict[str, str]], stamp: float) -> Iterator[dict[str, str]]:
    while rows and float(rows[0]["stamp"]) <= stamp + 1e-3:
        yield rows.popleft()
