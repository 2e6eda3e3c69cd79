"""The whole `robo-ml replay` command against a script that only decodes the bag and copies its scans."""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from robo_ml.demo.lidar import LIDARS
from robo_ml.demo.tour import Moment, Tour
from robo_ml.demo_command import record
from robo_ml.messages.wiring import Topic

COPY = """
import sys
from pathlib import Path
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer
with AnyReader([Path(sys.argv[1])]) as bag, Writer(sys.argv[2], version=9, storage_plugin=StoragePlugin.MCAP) as out:
    scans = out.add_connection("/scan", "sensor_msgs/msg/LaserScan", typestore=bag.typestore)
    for connection, stamp, raw in bag.messages():
        message = bag.deserialize(raw, connection.msgtype)
        if connection.topic == "/scan":
            out.write(scans, stamp, bag.typestore.serialize_cdr(message, connection.msgtype))
"""
CAMERA = Topic("image", "sensor_msgs/msg/Image")


def cost(*arguments: object) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes of a Python process."""
    # A child's peak memory counts that of whoever forked it, so a small process starts it.
    starter = "import os, sys; r = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)"
    starter += "; print(r[2].ru_utime + r[2].ru_stime, r[2].ru_maxrss / 1024); sys.exit(r[1] != 0)"
    began = perf_counter()
    told = subprocess.check_output(
        [sys.executable, "-c", starter, sys.executable, *map(str, arguments)], env=os.environ
    )
    seconds, megabytes = told.split()[-2:]
    return perf_counter() - began, float(seconds), float(megabytes)


def filmed(tour: Tour) -> Iterator[Moment]:
    image = {"height": 720, "width": 1280, "step": 3840, "data": np.zeros(720 * 3840, np.uint8)}
    return (m._replace(messages=[*m.messages, (m.stamp, CAMERA, image)]) for m in tour)


def with_beams(beams: int, **more: float) -> Tour:
    return Tour(lidar=replace(LIDARS["spinner"], beams=beams), **more)


def rows() -> Iterator[tuple[str, str, float, float]]:
    cases = {
        "30 min, 1,080 beams": (with_beams(1080), 30),
        "1 min, 360 beams": (with_beams(360), 1),
        "5 min, 8,000 beams": (with_beams(8000), 5),
        "5 min, 4,096 taxels, IMU at 1 kHz": (with_beams(360, taxels=4096, imu_rate=1000), 5),
        "3 min, 5 GB of camera images": (filmed(with_beams(720)), 3),
    }
    for name, (moments, minutes) in cases.items():
        with TemporaryDirectory() as scratch:
            bag, out, copy = (Path(scratch, part) for part in ("bag", "out", "copy"))
            deque(record(islice(moments, minutes * 600), bag), 0)
            ours, theirs = cost("-m", "robo_ml", "replay", bag, "--out", out), cost("-c", COPY, bag, copy)
            yield f"Replay of {name}", "rosbags decoding and copying", ours[0], theirs[0]
            yield "The same, in CPU time", "", ours[1], theirs[1]
