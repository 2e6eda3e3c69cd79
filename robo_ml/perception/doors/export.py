"""`robo-ml doors`: write the doors that were discovered and saved in a state folder as a door file."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from robo_ml.algorithms.learner import State
from robo_ml.errors import InputError
from robo_ml.perception.doors.doorfile import format_doors
from robo_ml.perception.doors.places import discovered_listings, saved_rows
from robo_ml.perception.store import StateStore, read_state


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--state", type=Path, required=True, metavar="DIR", help="a node's or a replay's state folder")
    parser.add_argument("--map", default="", metavar="NAME", help="a map_name; by default the map that was used last")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a new file to write; by default standard output")


def run(args: Namespace) -> None:
    path = StateStore(args.state.expanduser(), "doors", read_only=True).current
    if not path.is_file():
        raise InputError(f"there is no {path}: give the folder that the door node's diagnostics name as its state")
    try:
        text = _door_file(read_state(path)["atlas"]["pages"], args.map)
    except InputError:
        raise
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(f"{path} cannot be used: {error}. The door node falls back to the save before it") from None
    if args.out is None:
        print(text, end="")
    elif args.out.exists():
        raise InputError(f"{args.out} exists and may hold your own names: choose a new file")
    else:
        args.out.write_text(text, encoding="utf-8")


def _door_file(pages: list[State], name: str) -> str:
    chosen = [page for page in pages if name in ("", page["name"])]
    if name and not chosen:
        names = ", ".join(page["name"] for page in pages if page["name"]) or "none"
        raise InputError(f"no map named '{name}' is saved there. Named maps: {names}")
    doors = discovered_listings(saved_rows(chosen[-1]["places"])) if chosen else []
    if not doors:
        raise InputError("no discovered doors are saved there: drive localized, with the map published or map_name set")
    return format_doors(chosen[-1]["places"]["frame"], doors)
