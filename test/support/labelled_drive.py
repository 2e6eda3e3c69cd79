"""A bag in which three surfaces shake an IMU differently and load a motor differently."""

import numpy as np

from robo_ml.messages.outputs import header
from robo_ml.messages.wiring import Topic
from robo_ml.replay.bags.writer import BagWriter

START = 1_700_000_000.0
STRETCH = 10  # seconds on each surface
SURFACES = {"tile": (0.1, 1.0), "gravel": (1.5, 3.0), "<b>Mud</b>": (0.4, 6.0)}  # shake, and mean motor effort
IMU, JOINTS = Topic("imu", "sensor_msgs/msg/Imu"), Topic("joint_states", "sensor_msgs/msg/JointState")
SAID = Topic("surface", "std_msgs/msg/String")


def surface_at(seconds):
    return list(SURFACES)[int(seconds // STRETCH) % len(SURFACES)]


def write_labels(path, seconds):
    rows = (f"{begin},{begin + STRETCH},{surface_at(begin)}\n" for begin in range(0, seconds, STRETCH))
    path.write_text("start,end,label\n" + "".join(rows))
    return path


def write_drive(path, seconds, seed=0, rate=50, start=START):
    rng = np.random.default_rng(seed)
    with BagWriter(path) as bag:
        for tick in range(seconds * rate):
            surface, stamp = surface_at(tick / rate), start + tick / rate
            (shake, effort), head, received = SURFACES[surface], header(stamp, "base_link"), round(stamp * 1e9)
            turn, push = (dict(zip("xyz", row, strict=True)) for row in rng.normal(0, shake, (2, 3)).tolist())
            bag.write(IMU, received, {"header": head, "angular_velocity": turn, "linear_acceleration": push})
            if tick % (rate // 10) == 0:
                bag.write(JOINTS, received, {"header": head, "name": ["l", "r"], "effort": rng.normal(effort, 0.3, 2)})
            if tick % (STRETCH * rate) == 0:
                bag.write(SAID, received, {"data": surface})
    return path
