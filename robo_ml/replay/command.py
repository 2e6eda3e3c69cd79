"""`robo-ml replay`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from robo_ml.errors import InputError
from robo_ml.replay.bags.locate import find_bags
from robo_ml.replay.fleet import replay_fleet
from robo_ml.replay.folders import results_folder
from robo_ml.replay.run import Job, replay


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("bags", nargs="+", metavar="BAG", help="a ROS 1 or ROS 2 bag, a folder of bags, or a glob")
    add("--out", required=True, type=Path, metavar="DIR", help="a new folder, or one that robo-ml wrote")
    add("--params", type=Path, metavar="FILE", help="the ROS parameter file that the nodes take")
    add(
        "--doors", type=Path, metavar="FILE", help="a door file or Open-RMF building; without one, doors are discovered"
    )
    add("--state", type=Path, metavar="DIR", help="start from this learned state; with one bag, also save to it")
    add("--freeze", action="store_true", help="predict without learning, and leave the state untouched")
    add("--scan-topic", metavar="TOPIC", help="the scan to use, if the bag has several")
    add("--jobs", type=int, metavar="N", help="bags to replay at once (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, whose workers see the same paths")


def run(args: Namespace) -> None:
    if args.jobs is not None and args.jobs < 1:
        raise InputError("--jobs must be 1 or more")
    bags, job = find_bags(args.bags), Job(args.params, args.doors, args.state, args.freeze, args.scan_topic)
    if len(bags) == 1 and not args.scheduler:
        inputs = [path for path in (*bags[0].files, args.params, args.doors) if path]
        with results_folder(args.out, inputs) as folder:
            summary = replay(bags[0], folder, job, alone=True)
    else:
        summary = replay_fleet(bags, args.out, job, args.jobs, args.scheduler)
    print_summary(summary, args.out)
    if failed := summary.get("failed"):
        raise InputError(
            "\n".join([f"{len(failed)} of the bags failed:", *(f"  {b}: {why}" for b, why in failed.items())])
        )


def print_summary(summary: dict[str, Any], out: Path) -> None:
    lines = [*summary["headlines"].items(), *(("Warning", text) for text in summary.get("warnings", ()))]
    for title, text in [*lines, ("Report", out / "report.html")]:
        print(f"{title + ':':11}{text}")
