"""One bag, whatever its storage: its topics, and its messages in order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import yaml
import zstandard

from robo_ml.errors import InputError
from robo_ml.replay.bags.indexed import open_mcap, open_ros1
from robo_ml.replay.bags.locate import METADATA, Location, storage_kind
from robo_ml.replay.bags.part import Channel, Part, Record, salvaged
from robo_ml.replay.bags.salvage import walk_mcap, walk_ros1
from robo_ml.replay.bags.sqlite import open_sqlite

ZSTD = b"\x28\xb5\x2f\xfd"


class Bag:
    """Reads the storage files themselves, so metadata.yaml may be missing or out of date."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.channels: dict[str, Channel] = {}
        self.counts: Counter[str] = Counter()
        self.damage: list[str] = []
        """Why the bag is only partly read, if it is."""
        self._parts: dict[Path, Part] = {}
        self._scratch = TemporaryDirectory(prefix="robo_ml-")

    def __enter__(self) -> Bag:
        for file in self.location.files:
            try:
                part = self._parts[file] = self._open(file)
            except Exception as error:  # each storage library has errors of its own
                self.damage.append(f"{file.name} cannot be read ({getattr(error, 'strerror', None) or error})")
                continue
            if not part.whole:
                self.damage.append(
                    f"{file.name} is cut off or damaged, with {sum(part.counts.values())} messages intact"
                )
            for channel, count in part.counts.items():
                if count:
                    self.channels.setdefault(channel.topic, channel)
                    self.counts[channel.topic] += count
        self.damage += [f"{name} is missing" for name in self._missing_files()]
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        for file, part in self._parts.items():
            try:
                for record in part.records(topics):
                    if record[2][:4] == ZSTD:  # compressed by message
                        yield record[0], record[1], zstandard.ZstdDecompressor().decompressobj().decompress(record[2])
                    else:
                        yield record
            except Exception as error:
                self.damage.append(f"{file.name} is damaged and was read only up to there ({error})")

    def _open(self, file: Path) -> Part:
        kind = storage_kind(file)
        if file.suffix == ".zstd":
            file = self._plain_copy(file, kind)
        if kind == "db3":
            return open_sqlite(file, Path(mkdtemp(dir=self._scratch.name)))
        file.open("rb").close()
        closed = False
        with suppress(Exception):
            if part := open_ros1(file) if kind == "bag" else open_mcap(file):
                return part
            closed = True
        part = salvaged(lambda: walk_ros1(file) if kind == "bag" else walk_mcap(file))
        part.whole = closed
        if not part.counts and not closed:
            raise InputError(f"it is not a .{kind} file, or is cut off before its first message")
        return part

    def _plain_copy(self, file: Path, kind: str) -> Path:
        plain = Path(mkdtemp(dir=self._scratch.name)) / f"part.{kind}"
        with file.open("rb") as source, plain.open("wb") as target:
            zstandard.ZstdDecompressor().copy_stream(source, target)
        return plain

    def _missing_files(self) -> list[str]:
        """Parts that metadata.yaml lists, if it can be read, beyond those that are there."""
        with suppress(OSError, yaml.YAMLError, LookupError, TypeError):
            about = yaml.load((self.location.path / METADATA).read_bytes(), yaml.CSafeLoader)
            listed = [Path(name).name for name in about["rosbag2_bagfile_information"]["relative_file_paths"]]
            if len(listed) > len(self.location.files):
                return [name for name in listed if not (self.location.path / name).exists()]
        return []
