"""The file format of learned state: arrays and JSON in one .npz file. Loading one never runs code."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from robo_ml.algorithms.learner import State

FORMAT = 1
MAX_BYTES = 2**30


def write_state(path: Path, state: State) -> None:
    arrays: dict[str, Any] = {}
    places: list[list[str | int]] = []

    def without_arrays(value: Any, place: list[str | int]) -> Any:
        if isinstance(value, np.ndarray):
            if value.dtype.hasobject:
                raise TypeError(f"{place} is an array of objects")
            arrays[str(len(places))] = value
            places.append(place)
            return None
        if isinstance(value, dict):
            return {str(key): without_arrays(item, [*place, str(key)]) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [without_arrays(item, [*place, index]) for index, item in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    index = json.dumps({"format": FORMAT, "state": without_arrays(state, []), "arrays": places})
    with replacing(path) as file:
        np.savez(file, index=np.frombuffer(index.encode(), np.uint8), **arrays)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. After a kill or a power cut, `path` is old or new."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def read_state(path: Path) -> State:
    """The whole state, with every checksum verified. Raises if any part is damaged."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as parts:
        if parts.zip is None or sum(member.file_size for member in parts.zip.infolist()) > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 30} GiB")
        if damaged := parts.zip.testzip():
            raise ValueError(f"its part {damaged} fails its checksum")
        index = json.loads(parts["index"].tobytes())
        if index["format"] != FORMAT:
            raise ValueError(f"it has format {index['format']}, from a newer robo_ml; this one reads format {FORMAT}")
        for number, (*parents, last) in enumerate(index["arrays"]):
            holder = index["state"]
            for key in parents:
                holder = holder[key]
            holder[last] = parts[str(number)]
    return dict(index["state"])
