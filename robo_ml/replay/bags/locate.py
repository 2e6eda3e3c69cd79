"""From what the user typed to bags and their storage files."""

from __future__ import annotations

import glob
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from robo_ml.errors import InputError
from robo_ml.replay.folders import MARKER

METADATA = "metadata.yaml"
_STORAGE = re.compile(r"(?P<stem>.*?)(?:_(?P<part>\d+))?\.(?P<kind>db3|mcap|bag)(?:\.zstd|\.active)?", re.IGNORECASE)
_FORMS = "give a rosbag2 folder, or a .mcap, .db3 or .bag file"


@dataclass(frozen=True)
class Location:
    path: Path
    """The folder or file by which the bag is known."""
    files: tuple[Path, ...]

    @property
    def name(self) -> str:
        return self.path.resolve().name.removesuffix(self.path.suffix if self.path.is_file() else "")


def find_bags(paths: Iterable[Path | str]) -> list[Location]:
    """The bags in files, folders at any depth, and glob patterns: each once, in a stable order."""
    found: dict[Path, Location] = {}
    for given in map(Path, paths):
        matches = [given] if given.exists() else sorted(map(Path, glob.glob(str(given), recursive=True)))  # noqa: PTH207
        if not matches:
            raise InputError(f"{given} does not exist: {_FORMS}")
        bags = [bag for match in matches for bag in _bags_at(match)]
        if not bags:
            raise InputError(f"{given} {'holds no' if given.is_dir() else 'is not a'} bag: {_FORMS}")
        for bag in bags:
            found.setdefault(bag.files[0].resolve(), bag)
    return list(found.values())


def storage_kind(path: Path) -> str:
    """db3, mcap or bag; empty for any other file."""
    return match["kind"].lower() if (match := _STORAGE.fullmatch(path.name)) else ""


def _bags_at(path: Path) -> Iterator[Location]:
    if path.is_dir():
        yield from _bags_in(path)
    elif path.name == METADATA:
        yield from _bags_in(path.parent)
    elif storage_kind(path):
        yield Location(path, (path,))


def _bags_in(folder: Path) -> Iterator[Location]:
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    series: dict[tuple[str, str], dict[int, Path]] = defaultdict(dict)
    for entry in entries:
        if entry.is_file() and (match := _STORAGE.fullmatch(entry.name)):
            # A plain file sorts before a half-written .zstd twin, and wins.
            series[match["stem"], match["kind"]].setdefault(int(match["part"] or -1), entry)
    described = (folder / METADATA).exists()
    for parts in series.values():
        files = tuple(parts[number] for number in sorted(parts))
        if described or min(parts) == 0:  # recorders number the parts of a split bag from 0
            yield Location(folder if len(series) == 1 else files[0], files)
        else:
            yield from (Location(file, (file,)) for file in files)
    if not described:
        for entry in entries:
            if entry.is_dir() and not entry.is_symlink() and not (entry / MARKER).exists():  # not our own results
                yield from _bags_in(entry)
