"""Everything that a node holds while it is configured."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from time import perf_counter, time
from typing import Any

from rclpy.node import Node

from robo_ml.messages.intake import HEALTH, Intake, Route
from robo_ml.messages.wiring import Outgoing, Wiring
from robo_ml.nodes.inlets import Inlets
from robo_ml.nodes.keeper import Keeper, state_folder
from robo_ml.nodes.load import Load
from robo_ml.nodes.outlets import Outlets
from robo_ml.perception.settings import Settings

TICKS_A_REPORT = 2


class Running:
    def __init__(self, node: Node, wiring: Wiring, settings: Settings, misspelt: list[str]) -> None:
        self._node, self._wiring, self._settings, self._misspelt = node, wiring, settings, misspelt
        sim_time = bool(node.get_parameter("use_sim_time").value)
        self._now: Callable[[], float] = (lambda: node.get_clock().now().nanoseconds / 1e9) if sim_time else time
        self._folder = state_folder(settings.state_dir, node.get_namespace(), sim_time)
        self.intake, self._load = Intake(), Load()
        self._inlets: Inlets | None = None
        self._ticks = 0
        self._logged: set[str] = set()
        self._keeper = Keeper(self._folder, wiring.name, lambda: wiring.pipeline(self._settings, self.intake.frames))
        try:
            self._stage = self.intake.add(wiring, self._keeper.pipeline)
            self._outlets = Outlets(node, [*wiring.topics(self._stage.pipeline), HEALTH])
        except BaseException:
            self._keeper.close()
            raise

    def activate(self) -> None:
        self._inlets = Inlets(self._node, self.intake, self._receive)
        topics = ", ".join(self._node.resolve_topic_name(source.topic) for source in self._stage.sensors())
        self._node.get_logger().info(f"active: reading {topics}; learned state is in {self._folder}")

    def deactivate(self) -> None:
        inlets, self._inlets = self._inlets, None
        if inlets is not None:
            inlets.close()
            for result in self._stage.pipeline.farewell():
                self._publish(self._wiring.outgoing(result))

    def close(self) -> None:
        self.deactivate()
        self._keeper.close()
        if self._keeper.problem and "state" not in self._logged:
            self._node.get_logger().warning(self._keeper.problem)
        self._outlets.close()

    def _receive(self, route: Route, message: Any) -> None:
        if self._inlets is None:
            return
        began = perf_counter()
        for _, result in self.intake.receive(route, message, self._now()):
            self._publish(self._wiring.outgoing(result))
            self._load.answered(self._now() - result.stamp)
        self._load.worked(perf_counter() - began)

    def _publish(self, messages: Iterable[Outgoing]) -> None:
        try:
            self._outlets.send(messages)
        except Exception as error:  # an exception in a callback would end the process
            self._stage.pipeline.report("fault output", f"a result could not be published: {error!r}")

    def change(self, settings: Settings) -> None:
        self._settings = self._stage.pipeline.settings = settings

    def save(self) -> str:
        return self._keeper.save()

    def reset(self) -> str:
        return self._after(self._keeper.reset())

    def roll_back(self) -> str:
        return self._after(self._keeper.roll_back())

    def _after(self, outcome: str) -> str:
        """Switch to the keeper's new pipeline. Subscribing afresh brings the latched map again."""
        active = self._inlets is not None
        self.deactivate()
        self._stage.pipeline = self._keeper.pipeline
        if active:
            self.activate()
        return outcome

    def tick(self) -> None:
        if self._inlets is None:
            return
        self._inlets.connect()
        self._keeper.tick()
        self._ticks += 1
        if not self._ticks % TICKS_A_REPORT:
            self._report(self._inlets.check())

    def _report(self, rates: dict[str, str]) -> None:
        pipeline, (load, overload) = self._stage.pipeline, self._load.take()
        pipeline.report("load", overload)
        pipeline.report("state", self._keeper.problem)
        pipeline.report("parameters", "; ".join(self._misspelt) or None)
        pipeline.report("types", "; ".join(f"install the package of {kind}" for kind in self._outlets.lacking) or None)
        name = self._node.get_fully_qualified_name()
        self._publish([(HEALTH, lambda: self._stage.health(self._now(), name, rates | load))])
        for key in pipeline.problems.keys() - self._logged:
            self._node.get_logger().warning(pipeline.problems[key])
        self._logged = set(pipeline.problems)
        pipeline.report("fault output", None)
