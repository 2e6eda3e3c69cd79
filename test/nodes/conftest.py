import time
from itertools import count

import pytest
from support.rclpy_messages import fill

from robo_ml.messages.catalogue import wiring
from robo_ml.messages.intake import HEALTH
from robo_ml.nodes.command import new_executor
from robo_ml.nodes.convert import message_class

NAMESPACES = (f"/robot{number}" for number in count())


class Rig:
    """Our nodes and a probe node, on real rclpy and DDS, in a namespace of their own."""

    def __init__(self, rclpy):
        self.rclpy, self.namespace, self.executor = rclpy, next(NAMESPACES), new_executor()
        self.probe = rclpy.create_node("probe", namespace=self.namespace)
        self.executor.add_node(self.probe)
        self.nodes, self.publishers = [], {}

    def create(self, name, namespace=None, **parameters):
        from robo_ml.nodes.node import PipelineNode

        given = [self.rclpy.Parameter(key, value=value) for key, value in parameters.items()]
        node = PipelineNode(wiring(name), namespace=namespace or self.namespace, parameter_overrides=given)
        self.nodes.append(node)
        self.executor.add_node(node)
        return node

    def start(self, name, **parameters):
        node = self.create(name, **parameters)
        node.start()
        return node

    def until(self, condition, each_turn=lambda: None):
        deadline = time.monotonic() + 30
        while not (outcome := condition()):
            assert time.monotonic() < deadline, "timed out"
            each_turn()
            self.executor.spin_once(0.02)
        return outcome

    def qos(self, topic, **more):
        durability = self.rclpy.qos.DurabilityPolicy["TRANSIENT_LOCAL" if topic.latched else "VOLATILE"]
        return self.rclpy.qos.QoSProfile(depth=1000, durability=durability, **more)

    def publisher(self, topic, **qos):
        if topic.name not in self.publishers:
            kind = message_class(topic.type)
            self.publishers[topic.name] = self.probe.create_publisher(kind, topic.name, self.qos(topic, **qos))
        return self.publishers[topic.name]

    def send(self, topic, fields):
        publisher = self.publisher(topic)
        publisher.publish(fill(publisher.msg_type(), fields))

    def listen(self, topic):
        heard = []
        self.probe.create_subscription(message_class(topic.type), topic.name, heard.append, self.qos(topic))
        return heard

    def deliver(self, messages):
        """Send each message that our nodes read, and wait until they have taken it."""
        routes = [route for node in self.nodes if node.running for route in node.running.intake.routes.values()]
        for _, topic, fields in messages:
            readers = {route: route.count for route in routes if route.input.topic == topic.name}
            if readers:
                self.until(lambda: self.publisher(topic).get_subscription_count() >= len(readers))  # noqa: B023
                self.send(topic, fields)
                self.until(lambda: all(route.count > before for route, before in readers.items()))  # noqa: B023

    def call(self, node, name, kind, **request):
        client = self.probe.create_client(kind, f"{node.get_fully_qualified_name()}/{name}")
        self.until(client.service_is_ready)
        answer = client.call_async(kind.Request(**request))
        self.until(answer.done)
        return answer.result()

    def diagnosis(self, text, each_turn=lambda: None):
        """The first status whose message holds `text`."""
        heard = self.listen(HEALTH)
        return self.until(lambda: [s for m in heard for s in m.status if text in s.message], each_turn)[0]

    def close(self):
        for node in self.nodes:
            node.stop()
        for node in [*self.nodes, self.probe]:
            self.executor.remove_node(node)
            node.destroy_node()


@pytest.fixture(scope="module")
def ros():
    rclpy = pytest.importorskip("rclpy")
    rclpy.init()
    yield rclpy
    rclpy.shutdown()


@pytest.fixture
def rig(ros, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    rig = Rig(ros)
    yield rig
    rig.close()
