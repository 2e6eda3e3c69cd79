"""The node beside Gazebo. It localizes the robot and moves the walker; given laps, it drives the tour and scores it."""

from __future__ import annotations

import json
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import LaserScan, PointCloud2
from std_msgs.msg import Bool, Float64, Int32
from tf2_msgs.msg import TFMessage

from robo_ml.gazebo import layout, truth
from robo_ml.gazebo.route import STOP, Route, Stuck, walker_goal
from robo_ml.gazebo.scores import DOOR_STATES, Judge, describe
from robo_ml.messages.inputs import frame_of, pose_of, scan_input, seconds
from robo_ml.nodes.convert import encode
from robo_ml.perception.pose import IDENTITY, Pose
from robo_ml.perception.samples import Transform
from robo_ml.perception.settings import ScanSettings

TICK = 0.25  # seconds between corrections of the odometry, commands to the building and looks at the answers
ANSWER_TIME = 1.0  # seconds after which a scan counts as lost
DEPTH = 50
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SCAN = scan_input(ScanSettings())


def transform(stamp: Any, parent: str, child: str, pose: Pose) -> bytes:
    place = {
        "translation": dict(zip("xyz", pose[:3], strict=True)),
        "rotation": dict(zip("xyzw", pose[3:], strict=True)),
    }
    fields = {"header": {"stamp": stamp, "frame_id": parent}, "child_frame_id": child, "transform": place}
    return encode("tf2_msgs/TFMessage", {"transforms": [fields]})


def columns(cloud: Any, *names: str) -> list[list[float]]:
    """Rows of the named float32 fields."""
    table = np.frombuffer(cloud.data, "<f4").reshape(-1, cloud.point_step // 4)
    offsets = {field.name: field.offset // 4 for field in cloud.fields}
    return table[:, [offsets[name] for name in names]].tolist()


class Tour(Node):
    def __init__(self) -> None:
        super().__init__("gazebo_tour")
        laps: Any = self.declare_parameter("laps", 1).value
        self.scores_file: Any = self.declare_parameter("scores_file", "").value
        self.judge, self.route = Judge(), Route()
        self.finished = False
        self._commands = self.route.commands(laps) if laps else None
        self._ticked = -TICK
        self._odom = IDENTITY
        self._raw: deque[Any] = deque()
        self._filtered: dict[float, Any] = {}
        self._started = False
        self._cluster = -1
        self._beliefs: dict[str, list[float]] = {}

        self._drive = self.create_publisher(Twist, "cmd_vel", 1)
        self._tf = self.create_publisher(TFMessage, "tf", DEPTH)
        self._parts = {n: self.create_publisher(Float64, f"building/{n}", 1) for n in (*layout.DOORS, "walker")}
        mount = transform(self.get_clock().now().to_msg(), "base_link", "laser", truth.LASER)
        self.create_publisher(TFMessage, "tf_static", LATCHED).publish(mount)
        self.create_subscription(TFMessage, "truth/rover", self._on_truth, DEPTH)
        self.create_subscription(Odometry, "odom", self._on_odometry, 1)
        if laps:
            self.create_subscription(TFMessage, "truth/building", self._on_truth, DEPTH)
            self.create_subscription(Bool, "contact", self._on_contact, 1)
            self.create_subscription(LaserScan, "scan", self._on_raw, DEPTH)
            self.create_subscription(LaserScan, "obstacles/scan", self._on_filtered, DEPTH)
            self.create_subscription(PointCloud2, "obstacles/bumps", self._on_bumps, 1)
            self.create_subscription(Int32, "terrain/cluster", self._on_cluster, DEPTH)
            self.create_subscription(PointCloud2, "doors/beliefs", self._on_beliefs, DEPTH)

    def _on_truth(self, message: Any) -> None:
        for t in message.transforms:
            if pose := pose_of(t.transform.translation, t.transform.rotation):
                self.judge.poses.add(Transform(seconds(t.header), frame_of(t.header), t.child_frame_id, pose, False))

    def _on_odometry(self, message: Any) -> None:
        """Odometry is the heartbeat, so everything follows the simulator's time."""
        now, place = seconds(message.header), message.pose.pose
        robot = self.judge.poses.lookup(truth.WORLD, truth.ROBOT, now)
        wheels = pose_of(place.position, place.orientation)
        if robot is None or wheels is None:
            return
        self.route.now, self.route.pose = now, robot
        if self._started and self._commands:
            command = next(self._commands, None)
            self.finished = command is None
            self.drive(*command or STOP)
        if abs(now - self._ticked) >= TICK:
            self._ticked = now
            self._odom = Pose.planar(robot.x, robot.y, robot.yaw) @ wheels.inverse()
            self._tf.publish(transform(message.header.stamp, "map", "odom", self._odom))
            self._parts["walker"].publish(Float64(data=walker_goal(now)))
            if self._started:
                self._look(now, abs(message.twist.twist.linear.x))

    def drive(self, forward: float, turn: float) -> None:
        self._drive.publish(encode("geometry_msgs/Twist", {"linear": {"x": forward}, "angular": {"z": turn}}))

    def _look(self, now: float, speed: float) -> None:
        for name, angle in self.route.doors.items():
            self._parts[name].publish(Float64(data=angle))
        self.judge.floor(now, speed, self._cluster)
        self.judge.doors(now, self._beliefs)
        while self._raw and self._raw[0].stamp < now - ANSWER_TIME:
            scan = self._raw.popleft()
            self.judge.scan(scan, self._filtered.get(scan.stamp))
        self._filtered = {stamp: ranges for stamp, ranges in self._filtered.items() if stamp > now - 2 * ANSWER_TIME}

    def _on_contact(self, message: Any) -> None:
        self.route.bumped |= message.data

    def _on_raw(self, message: Any) -> None:
        if self._started:
            self._raw.extend(SCAN.decode(SCAN, message, seconds(message.header)))

    def _on_filtered(self, message: Any) -> None:
        if not self._started:
            self.get_logger().info("the obstacle node answers, so the tour starts")
        self._started = True
        self._filtered[seconds(message.header)] = message.ranges

    def _on_bumps(self, message: Any) -> None:
        frame = {"map": IDENTITY, "odom": self._odom}.get(frame_of(message.header), self.route.pose)
        for x, y in columns(message, "x", "y"):
            self.judge.bump(frame.apply(x, y)[:2], self.route.pose[:2])

    def _on_cluster(self, message: Any) -> None:
        self._cluster = message.data

    def _on_beliefs(self, message: Any) -> None:
        self._beliefs = {
            name: chances
            for x, y, *chances in columns(message, "x", "y", *(f"p_{state}" for state in DOOR_STATES))
            for name, door in (layout.DOORS | layout.DECOYS).items()
            if abs(complex(x - door.x, y - door.y)) < layout.DOOR_WIDTH / 2
        }


def main() -> int:
    rclpy.init()
    tour = Tour()
    try:
        with suppress(KeyboardInterrupt, ExternalShutdownException):
            while rclpy.ok() and not tour.finished:
                rclpy.spin_once(tour, timeout_sec=0.5)
        if tour.finished:
            scores = tour.judge.scores()
            for name, score in scores.items():
                tour.get_logger().info(f"{name}: {describe(score)}")
            if tour.scores_file:
                Path(tour.scores_file).write_text(json.dumps(scores), encoding="utf-8")
    except Stuck as error:
        tour.drive(*STOP)
        tour.get_logger().error(str(error))
        return 1
    finally:
        tour.destroy_node()
        rclpy.try_shutdown()
    return 0


if __name__ == "__main__":
    sys.exit(main())
