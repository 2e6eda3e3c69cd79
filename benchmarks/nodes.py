"""The nodes over real DDS against rclpy nodes that only relay or discard the same messages."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

from robo_ml.demo import tour
from robo_ml.demo.lidar import LIDARS
from robo_ml.messages.inputs import seconds
from robo_ml.nodes.convert import message_class

WARM_UP, MEASURED = 4, 15  # seconds
SENSORS = tour.SCAN, tour.IMU, tour.TACTILE, tour.MOVING, tour.ODOM, tour.CONTACT


def yardstick(relay: bool) -> None:
    rclpy.init()
    node = rclpy.create_node("yardstick")
    out = node.create_publisher(message_class(tour.SCAN.type), "obstacles/scan", 5)
    for topic in SENSORS[:1] if relay else SENSORS:
        take = (lambda message: out.publish(message)) if relay else (lambda _: None)
        node.create_subscription(message_class(topic.type), topic.name, take, qos_profile_sensor_data)
    with suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        rclpy.spin(node)


def drive(arguments: list[str], messages: list) -> tuple[float, str]:
    """CPU seconds for each second of input, and a line of other figures."""
    node, sent, delays, first = rclpy.create_node("driver"), {}, [], []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    publishers = {
        topic: node.create_publisher(message_class(topic.type), topic.name, latched if topic.latched else 50)
        for topic in {message[1] for message in messages}
    }

    def heard(scan: object) -> None:
        first.append(time.monotonic() - began)
        delays.append(time.monotonic() - sent[round(seconds(scan.header), 3)])

    node.create_subscription(message_class(tour.SCAN.type), "obstacles/scan", heard, 50)
    with TemporaryDirectory() as home:
        began, spent = time.monotonic(), None
        child = psutil.Popen(
            [sys.executable, *arguments], env=os.environ | {"ROS_HOME": home}, stderr=subprocess.DEVNULL
        )
        for stamp, topic, raw in messages:
            while (wait := began + stamp - tour.START - time.monotonic()) > 0:
                rclpy.spin_once(node, timeout_sec=wait)
            if spent is None and stamp >= tour.START + WARM_UP:
                spent = sum(child.cpu_times()[:2])
                delays.clear()
            if topic == tour.SCAN:
                sent[round(stamp, 3)] = time.monotonic()
            publishers[topic].publish(raw)
        spent, memory = sum(child.cpu_times()[:2]) - spent, child.memory_info().rss / 1e6
        child.send_signal(signal.SIGINT)
        child.wait(10)
    node.destroy_node()
    if not delays:
        return spent / MEASURED, ""
    delay = f"delay {np.median(delays) * 1e3:.1f} ms, worst {max(delays) * 1e3:.1f} ms"
    return spent / MEASURED, f"{memory:.0f} MB, first scan {first[0]:.1f} s after start, {delay}"


def rows() -> Iterator[tuple[str, str, float, float] | str]:
    from robo_ml.replay.bags.types import encode

    cases = {
        "Obstacle node, 1,080 beams at 40 Hz": (["obstacles"], 1080, 40),
        "Obstacle node, 8,000 beams at 10 Hz": (["obstacles"], 8000, 10),
        "All three nodes, 1,080 beams at 10 Hz, IMU at 200 Hz, taxels, /tf": ([], 1080, 10),
    }
    rclpy.init()
    for name, (nodes, beams, rate) in cases.items():
        moments = tour.Tour(lidar=replace(LIDARS["spinner"], beams=beams, rate=rate), imu_rate=200)
        messages = [
            (stamp, topic, bytes(encode(topic.type, fields)))
            for moment in islice(moments, (WARM_UP + MEASURED) * rate)
            for stamp, topic, fields in moment.messages
            if topic == tour.SCAN or not nodes
        ]
        ours, figures = drive(["-m", "robo_ml", "live", *nodes, "--ros-args", "-p", "save_period:=5"], messages)
        theirs, _ = drive(["-m", __name__, *nodes], messages)
        yield f"{name}: CPU a second", "rclpy relaying" if nodes else "rclpy discarding", ours, theirs
        yield f"The same, saving every 5 s: {figures}"
    rclpy.shutdown()


if __name__ == "__main__":
    yardstick(relay=len(sys.argv) > 1)
