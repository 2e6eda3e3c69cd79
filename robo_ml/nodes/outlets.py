"""A node's publishers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.qos_overriding_options import QoSOverridingOptions

from robo_ml.messages.wiring import Outgoing, Topic
from robo_ml.nodes.convert import encode, message_class

QUEUE = 10


class Outlets:
    def __init__(self, node: Node, topics: Iterable[Topic]) -> None:
        self._node = node
        self._publishers: dict[str, Any] = {}
        self.lacking: set[str] = set()
        """Message types that are not installed, whose topics stay silent."""
        for topic in topics:
            self._advertise(topic)

    def send(self, messages: Iterable[Outgoing]) -> None:
        """A message that nobody would get is never built."""
        for topic, fields in messages:
            publisher = self._publishers[topic.name] if topic.name in self._publishers else self._advertise(topic)
            if publisher is not None and (topic.latched or publisher.get_subscription_count()):
                publisher.publish(encode(topic.type, fields()))

    def close(self) -> None:
        for publisher in filter(None, self._publishers.values()):
            self._node.destroy_publisher(publisher)

    def _advertise(self, topic: Topic) -> Any:
        qos = (
            QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            if topic.latched
            else QoSProfile(depth=QUEUE)
        )
        self._publishers[topic.name] = None
        try:
            self._publishers[topic.name] = self._node.create_publisher(
                message_class(topic.type),
                topic.name,
                qos,
                qos_overriding_options=QoSOverridingOptions.with_default_policies(),
            )
        except ImportError:
            self.lacking.add(topic.type)
        return self._publishers[topic.name]
