"""The `robo-ml` command. Each subcommand is a module with `add_arguments` and `run`, imported only when used."""

from __future__ import annotations

import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from robo_ml import __version__
from robo_ml.errors import InputError

COMMANDS = {
    "demo": ("demo_command", "generate a drive, replay it and score the results; needs no ROS"),
    "replay": ("replay.command", "run obstacles, terrain and doors on bags, and write a report"),
    "live": ("nodes.command", "run the nodes in one process"),
    "train": ("study.train.command", "compare supervised terrain models on labelled bags, and install the best"),
    "explore": ("study.explore.command", "find the surfaces in unlabelled bags, and what goes with trouble"),
    "name": ("study.name", "name a terrain cluster in a state folder"),
    "doors": ("perception.doors.export", "write the doors discovered in a state folder as a door file"),
    "weights": ("demo.weights", "fit the obstacle classifier's shipped weights again, to generated drives"),
}
EXTRAS = {
    "sklearn": "all",
    "scipy": "all",
    "distributed": "all",
    "efficient_apriori": "all",
    "pyagrum": "all",
    "torch": "torch",
}


def main(arguments: Sequence[str] | None = None) -> int:
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):  # read when NumPy is first imported
        os.environ.setdefault(name, os.environ.get("OMP_NUM_THREADS", "1"))
    gc.set_threshold(20_000)  # messages make many objects and few cycles
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = ArgumentParser(
        prog="robo-ml", description="Learn obstacles, terrain and doors from a robot's laser and touch."
    )
    parser.add_argument("--version", action="version", version=__version__)
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, (place, purpose) in COMMANDS.items():
            subparser = subcommands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
            if words[:1] == [name]:
                module = import_module(f"robo_ml.{place}")
                module.add_arguments(subparser)
        args = parser.parse_args(words or ["--help"])
        gc.freeze()  # what was imported need not be searched for garbage again
        module.run(args)
    except InputError as error:
        return _refuse(str(error))
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("robo_ml"):
            raise
        return _refuse(_how_to_install((error.name or "").partition(".")[0]))
    except OSError as error:
        return _refuse(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}")
    except KeyboardInterrupt:
        return 130
    return 0


def _how_to_install(package: str) -> str:
    if package == "rclpy":
        return "this needs ROS 2: source its setup.bash first"
    target = f".[{EXTRAS[package]}]" if package in EXTRAS else "."
    return f"this needs {package}: run `pip install '{target}'` in robo_ml's folder"


def _refuse(message: str) -> int:
    print(f"robo-ml: {message}", file=sys.stderr)
    return 2
