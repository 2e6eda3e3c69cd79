"""Some of the pipelines, played through one bag. A replay has two lanes, so that it can use two cores."""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from math import inf
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from robo_ml.algorithms.learner import State
from robo_ml.errors import InputError
from robo_ml.messages.intake import HEALTH
from robo_ml.messages.wiring import Fields, Topic
from robo_ml.replay.playback import Playback
from robo_ml.replay.report import drawn
from robo_ml.replay.sections.section import Recorder, Section

HEALTH_PERIOD = 5.0  # seconds between diagnostics in the result bag


@dataclass
class Outcome:
    """What a lane leaves behind. Sections and states are by name, for the pipelines that had input."""

    seconds: float
    damage: list[str]
    jumps: int
    problems: list[str] = field(default_factory=list)
    sections: dict[str, Section] = field(default_factory=dict)
    states: dict[str, tuple[State, str | None]] = field(default_factory=dict)
    """The learned state, and why the state that it replaces was foreign."""


def run_lane(playback: Playback, folder: Path, write: Callable[[Topic, int, Fields], None]) -> Outcome:
    """Play a connected playback into `write` and into its tables in `folder`."""
    stages = {stage.wiring.name: stage for stage in playback.intake.stages}
    recorders: dict[str, Recorder] = {
        name: import_module(f"robo_ml.replay.sections.{name}").Recorder(stage.pipeline, folder)
        for name, stage in stages.items()
    }
    checked = dict.fromkeys(stages, -inf)
    for source, result in playback.play():
        name, received = source.name, playback.received
        for topic, fields in source.outgoing(result):
            write(topic, received, fields())
        recorders[name].add(result)
        if abs(result.stamp - checked[name]) >= HEALTH_PERIOD:
            checked[name] = result.stamp
            write(HEALTH, received, stages[name].health(result.stamp, source.node, {}))
    outcome = Outcome(playback.seconds, playback.damage, playback.intake.clock.jumps)
    for name, stage in stages.items():
        section = recorders[name].finish()
        if playback.feeds(stage):
            outcome.sections[name] = section
            outcome.problems += stage.pipeline.past_problems.values()
            if not stage.pipeline.settings.freeze:
                outcome.states[name] = stage.pipeline.state(), stage.pipeline.foreign
    return outcome


class Beside:
    """Runs `work` in a forked process, which then draws the sections that it is sent."""

    def __init__(self, work: Callable[[], Outcome]) -> None:
        self._pipe, other_end = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(target=self._serve, args=(work, other_end))
        self._process.start()
        other_end.close()

    def __enter__(self) -> Beside:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.join()

    def send(self, sections: dict[str, Section]) -> None:
        self._pipe.send(sections)

    def receive(self) -> Any:
        """Wait for the outcome, and the next time for the drawn sections. Raises the process's error."""
        try:
            result = self._pipe.recv()
        except EOFError:
            raise InputError("the replay's second process died: check the memory, then run it again") from None
        if isinstance(result, Exception):
            raise result
        return result

    def _serve(self, work: Callable[[], Outcome], pipe: Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._pipe.close()
        try:
            outcome = work()
        except (InputError, OSError) as error:
            pipe.send(error)
            return
        with suppress(EOFError, BrokenPipeError):  # the first process was killed
            outcome.sections = _all_drawn(outcome.sections)
            pipe.send(outcome)
            pipe.send(_all_drawn(pipe.recv()))


def _all_drawn(sections: dict[str, Section]) -> dict[str, Section]:
    return {name: drawn(section) for name, section in sections.items()}
