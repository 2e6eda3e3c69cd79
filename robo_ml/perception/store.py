"""One pipeline's files in a state folder. Nothing in the folder is ever deleted or half loaded."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import IO, Any, TypeVar

from robo_ml.algorithms.learner import State
from robo_ml.errors import InputError
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.statefile import read_state, replacing, write_state

P = TypeVar("P", bound=Pipeline[Any])


class StateStore:
    """NAME.npz is the state, NAME.previous.npz the save before it, and NAME.checkpoint.npz a point to roll back to.

    Only the holder of the lock writes. `with` takes it, unless the store is `read_only`.
    """

    def __init__(self, folder: Path | str, name: str, read_only: bool = False) -> None:
        self.folder, self._name, self._read_only = Path(folder), name, read_only
        self.current = self.folder / f"{name}.npz"
        self.previous = self.folder / f"{name}.previous.npz"
        self.checkpoint = self.folder / f"{name}.checkpoint.npz"
        self.notes: list[str] = []
        """Files that could not be used, why, and where they went."""
        self._lock: IO[bytes] | None = None

    def __enter__(self) -> StateStore:
        if not self._read_only:
            self.lock()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def locked(self) -> bool:
        return self._lock is not None

    def lock(self) -> None:
        """Become the only writer, or raise an InputError that says why not. The lock ends with the process."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock = (self.folder / f".{self._name}.lock").open("ab")
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise InputError(f"another process is using {self.current}: stop it, or use another state folder") from None
        except OSError as error:
            self.close()
            raise InputError(f"cannot write to {self.folder} ({error.strerror}): use another state folder") from None

    def close(self) -> None:
        if self._lock is not None:
            self._lock.close()
            self._lock = None

    def load(self, make: Callable[[], P]) -> P:
        """A pipeline from `make`, with the newest state that loads whole, if there is one."""
        for path in (self.current, self.previous):
            if not os.path.lexists(path):
                break
            pipeline = make()
            try:
                pipeline.restore(read_state(path))
            except Exception as error:  # whatever is wrong with the file, it must not stop the robot
                self._set_aside(path, f"{path} cannot be used: {str(error) or type(error).__name__}")
                continue
            if path == self.previous:
                self.notes.append("the save before it was loaded instead")
                self._reinstate_previous()
            return pipeline
        return make()

    def save(self, pipeline: Pipeline[Any]) -> None:
        foreign, pipeline.foreign = pipeline.foreign, None
        self.write(pipeline.state(), foreign)

    def write(self, state: State, retire: str | None = None, checkpoint: bool = False) -> None:
        """Make `state` the current one. With `retire`, a reason, the old file is set aside first."""
        if retire and self.locked and self.current.exists():
            self._set_aside(self.current, f"{self.current} was not kept in use: {retire}")
        if not self.locked:
            raise InputError(f"{self.current} is not ours to write")
        try:
            if self.current.exists():
                with replacing(self.previous) as file:
                    file.write(self.current.read_bytes())
            write_state(self.current, state)
            if checkpoint:
                write_state(self.checkpoint, state)
        except OSError as error:
            raise InputError(f"cannot save {self.current}: {error.strerror}. The last good state is intact") from None

    def _reinstate_previous(self) -> None:
        if self.locked:
            self.previous.replace(self.current)

    def _set_aside(self, path: Path, why: str) -> None:
        """Move a file, untouched, to where no save overwrites it. If that fails, stop writing."""
        if self.locked:
            shelf = self.folder / "set-aside"
            target = next(t for n in count(1) if not (t := shelf / f"{path.stem}.{n}.npz").exists())
            try:
                shelf.mkdir(exist_ok=True)
                why += f"; it is now {path.rename(target)}"
            except OSError as error:
                why += f"; it cannot be moved ({error.strerror}), so nothing will be saved"
                self.close()
        self.notes.append(why)
