"""Stands in for ros_gz_bridge where that is not installed: bridges exactly what the `config_file` parameter lists.

GZ_PYTHON_PATH may name the folder with Gazebo's Python bindings.
"""

import os
import sys
from array import array
from contextlib import suppress
from importlib import import_module
from pathlib import Path

sys.path += os.environ.get("GZ_PYTHON_PATH", "").split(os.pathsep)
try:  # before rclpy, so that the newer C++ library of the two is loaded
    transport, GZ_MSGS = import_module("gz.transport14"), "gz.msgs11"  # Ionic
except ImportError:
    transport, GZ_MSGS = import_module("gz.transport13"), "gz.msgs10"  # Harmonic

import rclpy
import yaml
from rclpy.executors import ExternalShutdownException

from robo_ml.nodes.convert import encode, message_class


def pick(message, names="xyz"):
    return {name: getattr(message, name) for name in names}


def time(stamp):
    return {"sec": stamp.sec, "nanosec": stamp.nsec}


def frame(message, key="frame_id"):
    return next((pair.value[0].replace("::", "/") for pair in message.header.data if pair.key == key), "")


def header(message):
    return {"stamp": time(message.header.stamp), "frame_id": frame(message)}


def stamped_transform(pose):
    place = {"translation": pick(pose.position), "rotation": pick(pose.orientation, "xyzw")}
    return {"header": header(pose), "child_frame_id": frame(pose, "child_frame_id"), "transform": place}


TO_ROS = {
    ("Clock", "Clock"): lambda m: {"clock": time(m.sim)},
    ("Boolean", "Bool"): lambda m: {"data": m.data},
    ("Pose_V", "TFMessage"): lambda m: {"transforms": [stamped_transform(pose) for pose in m.pose]},
    ("Wrench", "WrenchStamped"): lambda m: {
        "header": header(m),
        "wrench": {"force": pick(m.force), "torque": pick(m.torque)},
    },
    ("IMU", "Imu"): lambda m: {
        "header": header(m),
        "orientation": pick(m.orientation, "xyzw"),
        "angular_velocity": pick(m.angular_velocity),
        "linear_acceleration": pick(m.linear_acceleration),
    },
    ("Odometry", "Odometry"): lambda m: {
        "header": header(m),
        "child_frame_id": frame(m, "child_frame_id"),
        "pose": {"pose": {"position": pick(m.pose.position), "orientation": pick(m.pose.orientation, "xyzw")}},
        "twist": {"twist": {"linear": pick(m.twist.linear), "angular": pick(m.twist.angular)}},
    },
    ("LaserScan", "LaserScan"): lambda m: {
        "header": header(m),
        "angle_increment": m.angle_step,
        "ranges": array("f", m.ranges),
        "intensities": array("f", m.intensities),
        **pick(m, ["angle_min", "angle_max", "range_min", "range_max"]),
    },
}
TO_GZ = {
    ("Double", "Float64"): lambda m: {"data": m.data},
    ("Twist", "Twist"): lambda m: {"linear": pick(m.linear), "angular": pick(m.angular)},
}


def connect(ros, gz, entry):
    ros_topic, gz_topic = (entry.get(f"{side}_topic_name") or entry["topic_name"] for side in ("ros", "gz"))
    ros_type, name = message_class(entry["ros_type_name"]), entry["gz_type_name"].removeprefix("gz.msgs.")
    gz_type = getattr(import_module(f"{GZ_MSGS}.{name.lower()}_pb2"), name)
    if entry["direction"] == "GZ_TO_ROS":
        convert, publisher = TO_ROS[name, ros_type.__name__], ros.create_publisher(ros_type, ros_topic, 10)
        gz.subscribe(
            gz_type, gz_topic, lambda message: publisher.publish(encode(entry["ros_type_name"], convert(message)))
        )
    else:
        convert, publisher = TO_GZ[name, ros_type.__name__], gz.advertise(gz_topic, gz_type)
        ros.create_subscription(ros_type, ros_topic, lambda message: publisher.publish(gz_type(**convert(message))), 10)


def main():
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    ros, gz = rclpy.create_node("ros_gz_bridge"), transport.Node()
    for entry in yaml.safe_load(Path(ros.declare_parameter("config_file", "").value).read_text()):
        connect(ros, gz, entry)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        while True:
            rclpy.spin_once(ros, timeout_sec=0.2)
    os._exit(0)  # Gazebo's threads may still be calling into Python


if __name__ == "__main__":
    main()
