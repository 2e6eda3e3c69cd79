"""Keeps a node's learned state on disk without holding up its messages."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from time import monotonic
from typing import Any

from robo_ml.errors import InputError
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.statefile import read_state
from robo_ml.perception.store import StateStore


def state_folder(state_dir: str, namespace: str, sim_time: bool) -> Path:
    """Each namespace has its own folder, and simulated time has its own within that."""
    root = Path(state_dir or Path(os.environ.get("ROS_HOME") or "~/.ros", "robo_ml")).expanduser()
    return root / namespace.strip("/") / ("sim-time" if sim_time else "")


class Keeper:
    """A folder that cannot be written to becomes a `problem`: the node goes on without saving."""

    def __init__(self, folder: Path, name: str, make: Callable[[], Pipeline[Any]]) -> None:
        self._store, self._make = StateStore(folder, name), make
        self._writer = ThreadPoolExecutor(1)
        self._pending: Future[None] | None = None
        self._saved_at = monotonic()
        self._problem = ""
        try:
            self._store.lock()
        except InputError as error:
            self._problem = f"nothing will be saved: {error}"
        try:
            self.pipeline = self._store.load(make)
        except BaseException:
            self._store.close()
            raise
        self._at_start = self.pipeline.state()
        self._learning = not self.pipeline.settings.freeze

    @property
    def problem(self) -> str | None:
        return "; ".join(filter(None, [self._problem, *self._store.notes])) or None

    def tick(self) -> None:
        """Save in the background when it is time to."""
        period = self.pipeline.settings.save_period
        if period and monotonic() - self._saved_at >= period and (self._pending is None or self._pending.done()):
            self._save_if_learned()
        self._learning |= not self.pipeline.settings.freeze

    def save(self) -> str:
        self._write(checkpoint=True).result()
        return f"saved to {self._store.current}; rollback now returns to this point"

    def reset(self) -> str:
        if self._store.locked:
            self._write().result()
        known, fresh = len(self._store.notes), self._make()
        if self._store.locked:
            self._writer.submit(self._store.write, fresh.state(), "it was reset").result()
        self.pipeline, told = fresh, self._store.notes[known:]
        del self._store.notes[known:]
        return "; ".join(["learning starts afresh", *told])

    def roll_back(self) -> str:
        pipeline, checkpoint = self._make(), self._store.checkpoint
        try:
            pipeline.restore(read_state(checkpoint) if checkpoint.exists() else self._at_start)
        except Exception as error:
            raise InputError(f"{checkpoint} cannot be used, so nothing changed: {error}") from None
        self.pipeline = pipeline
        if self._store.locked:
            self._write()
        return (
            "back at the last call of save" if checkpoint.exists() else "back at the state that the node started with"
        )

    def close(self) -> None:
        self._save_if_learned()
        self._writer.shutdown()
        self._store.close()

    def _save_if_learned(self) -> None:
        """What was learned before a freeze is still saved, once."""
        if self._store.locked and (self._learning or not self.pipeline.settings.freeze):
            self._learning = False
            self._write()

    def _write(self, checkpoint: bool = False) -> Future[None]:
        if not self._store.locked:
            raise InputError(self.problem)
        foreign, self.pipeline.foreign = self.pipeline.foreign, None
        self._saved_at = monotonic()
        self._pending = self._writer.submit(self._store.write, self.pipeline.state(), foreign, checkpoint)
        self._pending.add_done_callback(self._written)
        return self._pending

    def _written(self, write: Future[None]) -> None:
        error = write.exception()
        self._problem = str(error) if error else ""
        self._learning |= bool(error)
