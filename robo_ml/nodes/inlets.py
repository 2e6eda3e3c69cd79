"""A node's subscriptions, and what there is to say about them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions

from robo_ml.messages.intake import Intake, Route
from robo_ml.messages.wiring import Input
from robo_ml.nodes.convert import decoder, message_class

SILENCE = 3.0  # seconds without a message before a topic is called silent
SCAN_QUEUE, QUEUE = 5, 100  # messages; older ones are dropped, which bounds the delay under overload


def qos(source: Input) -> QoSProfile:
    """Best effort hears every driver. Latched topics and commands are reliable."""
    return QoSProfile(
        depth=SCAN_QUEUE if source.role == "scan" else QUEUE,
        reliability=ReliabilityPolicy.RELIABLE if source.latched or source.command else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if source.latched else DurabilityPolicy.VOLATILE,
    )


@dataclass
class Inlet:
    route: Route
    topic: str
    heard_at: float
    counted: int = 0
    subscription: Any = None
    lacking: str = ""
    """A message type that is not installed."""


class Inlets:
    def __init__(self, node: Node, intake: Intake, receive: Callable[[Route, Any], None]) -> None:
        self._node, self._receive, self._stage = node, receive, intake.stages[0]
        self._checked_at = now = monotonic()
        self._inlets = [Inlet(r, node.resolve_topic_name(r.input.topic), now, r.count) for r in intake.routes.values()]
        self._sensors = [inlet for inlet in self._inlets if inlet.route.input in self._stage.sensors()]
        self.connect()

    def connect(self) -> None:
        """Subscribe to what is still open. A topic of any type waits for a publisher to tell its type."""
        for inlet in self._inlets:
            if inlet.subscription is not None or inlet.lacking:
                continue
            source, kind = inlet.route.input, inlet.route.input.type
            if source.any_type:
                if not (publishers := self._node.get_publishers_info_by_topic(inlet.topic)):
                    continue
                kind = publishers[0].topic_type
            try:
                inlet.subscription = self._node.create_subscription(
                    message_class(kind),
                    source.topic,
                    partial(self._take, inlet.route, decoder(kind)),
                    qos(source),
                    raw=True,
                    qos_overriding_options=QoSOverridingOptions.with_default_policies(),
                )
            except ImportError:
                inlet.lacking = kind

    def check(self) -> dict[str, str]:
        """Report silent topics as problems. Returns each input's rate since the last check."""
        now, rates = monotonic(), {}
        for inlet in self._inlets:
            route = inlet.route
            if route.count > inlet.counted:
                inlet.heard_at = now
            if not route.input.command:
                rate = (route.count - inlet.counted) / (now - self._checked_at)
                rates[f"{route.input.role} input"] = f"{rate:.1f} Hz on {inlet.topic}"
            inlet.counted = route.count
            route.report("silent", self._complaint(inlet) if now - inlet.heard_at > SILENCE else None)
        self._checked_at = now
        return rates

    def close(self) -> None:
        for inlet in self._inlets:
            if inlet.subscription is not None:
                self._node.destroy_subscription(inlet.subscription)

    def _take(self, route: Route, decode: Callable[[bytes], Any], raw: bytes) -> None:
        if route.input.period and route.skips(raw):
            return
        try:
            message = decode(raw)
        except Exception as error:  # an exception in a callback would end the process
            route.blame(route.stages, error)
        else:
            self._receive(route, message)

    def _complaint(self, inlet: Inlet) -> str | None:
        """Why a silent topic matters, if it does. Most inputs are optional, and some speak only now and then."""
        source, heard = inlet.route.input, inlet.route.count > 0
        publishers = self._node.get_publishers_info_by_topic(inlet.topic)
        if inlet.lacking and (publishers or source.chosen):
            return f"{inlet.topic} is not read: install the package of {inlet.lacking}"
        if source.command or source.latched or (source.role == "contact" and (publishers or not source.chosen)):
            return None
        starved = inlet in self._sensors and not any(sensor.route.count for sensor in self._sensors)
        if not (starved or heard or source.chosen or (publishers and source.role != "tf")):
            return None
        who = [
            f"{p.node_namespace.rstrip('/')}/{p.node_name} ({p.topic_type}, {p.qos_profile.reliability.name.lower()})"
            for p in publishers
        ]
        return f"nothing arrives on {inlet.topic}: " + (
            f"its publishers are {', '.join(who)}" if who else "it has no publisher"
        )
