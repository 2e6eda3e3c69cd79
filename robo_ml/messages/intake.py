"""The way from a message to results. Nodes and replay both go through `Intake.receive`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from struct import Struct
from typing import Any

from robo_ml.errors import InputError
from robo_ml.messages.clock import Clock, Track
from robo_ml.messages.inputs import MOTION_ROLES, TF, motion_inputs, seconds
from robo_ml.messages.outputs import DIAGNOSTICS, header, status
from robo_ml.messages.wiring import Fields, Input, Topic, Wiring
from robo_ml.perception.frames import Frames
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.samples import Odometry, Transform

HEALTH = Topic("diagnostics", DIAGNOSTICS)
_STAMP = Struct("<4xiI")  # of a header, in ROS 1 and in little-endian CDR


@dataclass(eq=False)
class Stage:
    """A running pipeline and its wiring."""

    wiring: Wiring
    pipeline: Pipeline[Any]

    def inputs(self) -> list[Input]:
        settings = self.pipeline.settings
        return [source for source in [*self.wiring.inputs(settings), *motion_inputs(settings)] if source.topic]

    def sensors(self) -> list[Input]:
        """The inputs of which it needs at least one to do anything."""
        inputs = [s for s in self.inputs() if not s.command and s.role not in (*MOTION_ROLES, "contact")]
        return [source for source in inputs if source.role == "scan"] or inputs

    def health(self, stamp: float, name: str, figures: dict[str, Any]) -> Fields:
        """A DiagnosticArray with the reason for any degraded state."""
        problems = self.pipeline.problems
        level = 2 if any(key.startswith("fault") for key in problems) else int(bool(problems))
        values = {"learning": not self.pipeline.settings.freeze, **self.pipeline.figures(), **figures}
        return {"header": header(stamp), "status": [status(name, level, "; ".join(problems.values()) or "OK", values)]}


@dataclass(eq=False)
class Route:
    """An input and the stages that read it."""

    input: Input
    track: Track
    stages: list[Stage] = field(default_factory=list)
    count: int = 0
    troubled: bool = False

    def skips(self, raw: bytes) -> bool:
        """Whether this message comes too soon to be needed, which its first bytes tell. For inputs with a period."""
        if len(raw) < _STAMP.size:
            return False
        sec, nanosec = _STAMP.unpack_from(raw)
        soon: bool = 0 < sec + nanosec * 1e-9 - self.track.header < self.input.period
        self.count += soon
        return soon

    def report(self, kind: str, problem: str | None) -> None:
        for stage in self.stages:
            stage.pipeline.report(f"{kind} {self.input.role}", problem)

    def blame(self, stages: list[Stage], error: Exception) -> None:
        self.troubled = True
        why = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        for stage in stages:
            stage.pipeline.report(f"fault {self.input.role}", f"a message for {self.input.role} was skipped: {why}")


class Intake:
    """Stages that share a clock and a transform buffer."""

    def __init__(self) -> None:
        self.frames, self.clock = Frames(), Clock()
        self.stages: list[Stage] = []
        self.routes: dict[Input, Route] = {}
        self._jumps = 0

    def add(self, wiring: Wiring, pipeline: Pipeline[Any]) -> Stage:
        self.stages.append(stage := Stage(wiring, pipeline))
        for source in stage.inputs():
            if source not in self.routes:
                self.routes[source] = Route(source, self.clock.track())
            self.routes[source].stages.append(stage)
        return stage

    def rewind(self) -> None:
        self.frames.clear()
        for stage in self.stages:
            stage.pipeline.rewind()

    def receive(self, route: Route, message: Any, received: float) -> Iterator[tuple[Stage, Any]]:
        """Feed one message and yield each result. A bad message is reported and skipped; it never raises."""
        route.count += 1
        if route.troubled:
            route.troubled = False
            route.report("fault", None)
        source, clock = route.input, self.clock
        try:
            if source.command or source.type == TF:  # these may be stamped long ago, or ahead
                stamp = clock.now(received)
            else:
                head = getattr(message, "header", None)
                stamp = clock.stamp(route.track, None if head is None else seconds(head), received)
                if route.track.stood_in or clock.jumps != self._jumps:
                    self._note_clock(route)
            samples = source.decode(source, message, stamp)
            for sample in samples:
                if type(sample) is Transform:
                    self.frames.add(sample)
                elif type(sample) is Odometry:
                    self.frames.add_odometry(sample)
        except Exception as error:
            route.blame(route.stages, error)
            return
        for sample in samples:
            for stage in route.stages:
                try:
                    results = stage.pipeline.feed(sample)
                except Exception as error:
                    route.blame([stage], error)
                    continue
                for result in results:
                    yield stage, result

    def _note_clock(self, route: Route) -> None:
        if route.track.stood_in:
            route.report("stamps", f"{route.input.role} had stamps that were 0 or out of order: receive time stood in")
        if self.clock.jumps != self._jumps:
            self._jumps = self.clock.jumps
            self.rewind()
