"""The launch files under the real `ros2 launch`, after a real `colcon build`, driven by the `ros2` verbs."""

import json
import os
import re
import shutil
import signal
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from support.programs import Program, private_environment

ROOT = Path(__file__).resolve().parents[2]
NODES = "obstacle_classifier", "terrain_clusterer", "door_belief"
DIRECT = "--no-daemon", "--spin-time", "5"
SCAN = {
    "header": {"frame_id": "base_link"},
    "angle_min": -0.2,
    "angle_max": 0.19,
    "angle_increment": 0.01,
    "range_min": 0.1,
    "range_max": 10.0,
    "ranges": [2.0] * 40,
}

pytestmark = pytest.mark.skipif(
    not (find_spec("launch_ros") and shutil.which("ros2") and shutil.which("colcon")),
    reason="launch_ros, ros2cli and colcon come with a ROS distribution",
)


class Shell:
    """A terminal in which the built workspace has been sourced."""

    def __init__(self, workspace, folder):
        self.folder, self._workspace = folder, workspace
        self._env = private_environment(folder)
        paths = self._env.get("PYTHONPATH", "").split(":")
        self._env["PYTHONPATH"] = ":".join(path for path in paths if Path(path).resolve() != ROOT)

    def stand_in(self, package, executable):
        """Install a program that prints its arguments, and the files among them."""
        prefix = self.folder / "stand_ins"
        script = '#!/bin/sh\necho "$@"; for word; do [ -f "$word" ] && cat "$word"; done; echo "$0 was called"'
        for file in f"share/ament_index/resource_index/packages/{package}", f"lib/{package}/{executable}":
            (prefix / file).parent.mkdir(parents=True, exist_ok=True)
            (prefix / file).write_text(script)
            (prefix / file).chmod(0o755)
        self._env["AMENT_PREFIX_PATH"] = f"{prefix}:{self._env['AMENT_PREFIX_PATH']}"

    def start(self, *words):
        sourced = ["bash", "-c", f'. {self._workspace}/install/local_setup.bash && exec ros2 "$@"', "ros2", *words]
        return Program(sourced, self.folder / f"{len(list(self.folder.glob('*.log')))}.log", self._env)

    def ros2(self, *words, code=0):
        with self.start(*words) as program:
            assert program.process.wait(60) == code, program.output
            return program.output

    def launch(self, *arguments):
        return self.start("launch", "robo_ml", "robot.launch.py", *arguments)

    def publish_scans(self, topic):
        return self.start("topic", "pub", "-r", "10", topic, "sensor_msgs/msg/LaserScan", json.dumps(SCAN))

    def echo(self, topic, kind):
        output = self.ros2("topic", "echo", "--once", "--no-daemon", "--no-lost-messages", topic, kind)
        return next(yaml.safe_load_all(output))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    litter = shutil.ignore_patterns(".*", "build", "install", "log", "*.so", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, folder / "src" / "robo_ml", ignore=litter)
    subprocess.run(["colcon", "build"], cwd=folder, check=True)
    return folder


@pytest.fixture
def shell(workspace, tmp_path):
    return Shell(workspace, tmp_path)


def assert_clean_end(launch, nodes):
    assert launch.interrupt() == 0
    assert launch.output.count("process has finished cleanly") == nodes, launch.output
    assert "Traceback" not in launch.output


def test_three_nodes_start_answer_obey_and_end_cleanly(shell):
    params = shell.folder / "my params.yaml"
    params.write_text("/**:\n  ros__parameters:\n    scan_topic: front\n    observe_only: false\n")
    doors = ROOT / "config" / "gazebo" / "doors.yaml"
    arguments = "namespace:=r1", "preset:=husky", f"params_file:={params}", f"doors_file:={doors}", "observe_only:=true"
    obstacles = "/r1/obstacle_classifier"
    with shell.launch(*arguments, "nav2:=false") as launch, shell.publish_scans("/r1/front"):
        launch.wait_for("active", times=3)
        assert shell.echo("/r1/obstacles/scan", "sensor_msgs/msg/LaserScan")["ranges"] == SCAN["ranges"]
        for node in NODES:
            assert "active [3]" in shell.ros2("lifecycle", "get", *DIRECT, f"/r1/{node}")

        assert str(doors) in shell.ros2("param", "get", *DIRECT, "/r1/door_belief", "doors_file")
        assert "platform/odom/filtered" in shell.ros2("param", "get", *DIRECT, obstacles, "odom_topic")
        assert "True" in shell.ros2("param", "get", *DIRECT, obstacles, "observe_only")
        assert "successful" in shell.ros2("param", "set", *DIRECT, obstacles, "observe_only", "false")
        assert "Max value" in shell.ros2("param", "describe", *DIRECT, obstacles, "save_period")
        assert "success=True" in shell.ros2("service", "call", f"{obstacles}/save", "std_srvs/srv/Trigger")

        for transition in ("deactivate", "cleanup", "configure", "activate"):
            assert "successful" in shell.ros2("lifecycle", "set", *DIRECT, obstacles, transition)
        assert shell.echo("/r1/obstacles/scan", "sensor_msgs/msg/LaserScan")["ranges"] == SCAN["ranges"]
        assert_clean_end(launch, nodes=3)
        assert "[ERROR]" not in launch.output


def test_a_killed_obstacle_node_comes_back(shell):
    with shell.launch("nodes:=obstacles") as launch, shell.publish_scans("/scan"):
        launch.wait_for("active")
        os.kill(int(re.search(r"process started with pid \[(\d+)]", launch.output)[1]), signal.SIGKILL)
        launch.wait_for("active", times=2)
        assert "process has died" in launch.output
        assert shell.echo("/obstacles/scan", "sensor_msgs/msg/LaserScan")["ranges"] == SCAN["ranges"]
        assert_clean_end(launch, nodes=1)


def test_what_nav2_and_rviz_are_told(shell):
    shell.stand_in("nav2_map_server", "costmap_filter_info_server")
    shell.stand_in("nav2_lifecycle_manager", "lifecycle_manager")
    shell.stand_in("rviz2", "rviz2")
    with shell.launch("namespace:=r1", "nodes:=doors", "rviz:=true", "--show-all-subprocesses-output") as launch:
        launch.wait_for("was called", times=3)
    for told in "mask_topic: /r1/doors/mask", "topic: /r1/doors/filter_info", "- doors_filter_info", "/tf:=tf":
        assert told in launch.output
    assert "Visualization Manager" in launch.output


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        ("nodes:=obstacle", "is not a list of obstacles, terrain, doors"),
        ("params_file:=missing.yaml", "missing.yaml is not a file"),
        ("preset:=turtlebot", "turtlebot3"),
        ("doors_file:=missing.yaml", "door_belief refused its settings"),
    ],
)
def test_a_mistake_ends_the_launch_with_its_cause(shell, argument, complaint):
    assert complaint in shell.ros2("launch", "robo_ml", "robot.launch.py", "nav2:=false", argument, code=1)


@pytest.mark.parametrize("name", ["robot", "gazebo", "bag"])
def test_every_argument_is_described(shell, name):
    shown = shell.ros2("launch", "robo_ml", f"{name}.launch.py", "--show-args")
    assert "observe_only" in shown
    assert "no description given" not in shown


@pytest.mark.skipif(not find_spec("ros2bag"), reason="`ros2 bag` is not installed")
def test_a_bag_is_played_and_the_launch_ends_with_it(shell):
    with shell.publish_scans("/scan"), shell.start("bag", "record", "-o", "drive", "/scan") as recorder:
        recorder.wait_for("Subscribed to topic")
        shell.echo("/scan", "sensor_msgs/msg/LaserScan")
        recorder.interrupt()
    output = shell.ros2("launch", "robo_ml", "bag.launch.py", "bag:=drive")
    assert output.count("process has finished cleanly") == len(NODES) + 1
