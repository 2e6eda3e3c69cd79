"""Real headless Gazebo with the real nodes, scored against the simulator's truth. `.ci/gazebo` runs it."""

import json
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.programs import Program, private_environment

ROOT = Path(__file__).resolve().parents[2]
MODELS, CONFIG = ROOT / "resource" / "gazebo", ROOT / "config"
LAPS = int(os.environ.get("ROBO_ML_LAPS", "0"))
PATIENCE = 600  # seconds a lap

pytestmark = pytest.mark.skipif(not LAPS, reason="the Gazebo tour has its own command: .ci/gazebo")


def simulator(env):
    """GZ_PREFIX may name a conda environment. It goes first on the path, as Gazebo embeds the first Python it finds."""
    env = env | {"GZ_SIM_RESOURCE_PATH": str(MODELS)}
    if prefix := env.get("GZ_PREFIX"):
        env |= {"PATH": f"{prefix}/bin:{env['PATH']}", "OGRE2_RESOURCE_PATH": f"{prefix}/lib/OGRE-Next"}
        env |= {"LD_LIBRARY_PATH": "", "PYTHONPATH": ""}
    return ["gz", "sim", "-s", "-r", "--headless-rendering", MODELS / "building.sdf"], env


def bridge(env):
    real = shutil.which("ros2") and any(
        Path(prefix, "share", "ros_gz_bridge").is_dir() for prefix in env.get("AMENT_PREFIX_PATH", "").split(":")
    )
    program = (
        ["ros2", "run", "ros_gz_bridge", "parameter_bridge"]
        if real
        else [sys.executable, ROOT / "test/gazebo/bridge.py"]
    )
    return [*program, "--ros-args", "-p", f"config_file:={CONFIG / 'gazebo' / 'bridge.yaml'}"]


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tour")
    env = private_environment(folder)
    env["PYTHONPATH"] = f"{ROOT}:{env.get('PYTHONPATH', '')}"
    with ExitStack() as stack:

        def start(name, command, env=env):
            return stack.enter_context(Program(command, folder / f"{name}.log", env))

        def script(name, *arguments):
            return start(name, [sys.executable, ROOT / "scripts" / name, "--ros-args", *arguments])

        settings = ["--params-file", CONFIG / "rover.yaml", "-p", f"doors_file:={CONFIG / 'gazebo' / 'doors.yaml'}"]
        names = "obstacle_classifier", "terrain_clusterer", "door_belief"
        nodes = [script(name, *settings, "-p", "use_sim_time:=true") for name in names]
        for node in nodes:
            node.wait_for("active")
        helpers = [start("bridge", bridge(env)), start("gazebo", *simulator(env))]
        tour = script("gazebo_tour", "-p", f"laps:={LAPS}", "-p", f"scores_file:={folder / 'scores.json'}")
        try:
            tour.wait_for("the tour starts", seconds=120)
            assert tour.process.wait(PATIENCE * LAPS) == 0
            assert [node.interrupt() for node in nodes] == [0, 0, 0]
        finally:
            print("", *(program.output for program in [*helpers, *nodes, tour]), sep="\n")
        assert not any("Traceback" in node.output for node in nodes)
    return json.loads((folder / "scores.json").read_text())


def share(score):
    count, total = score
    assert total >= 20, "the tour hardly met this case"
    return count / total


def test_scans_are_answered(scores):
    assert share(scores["scans answered"]) >= 0.99


@pytest.mark.parametrize(("kind", "most"), [("walls and doors", 0.005), ("walker", 0.02), ("thin legs", 0.1)])
def test_real_returns_are_kept(scores, kind, most):
    assert share(scores["returns removed"][kind]) <= most


@pytest.mark.parametrize(("kind", "least"), [("dust", 0.5), ("floor strikes", 0.01)])
def test_phantoms_are_removed(scores, kind, least):
    """On a steady slope the strike stands still like a wall, so the safety rules keep all but its first scans."""
    assert share(scores["returns removed"][kind]) >= least


def test_the_low_box_is_marked_where_it_was_felt(scores):
    assert scores["low box marked"]
    assert not scores["bumps marked elsewhere"]


@pytest.mark.skipif(LAPS < 2, reason="in the first lap each floor is still being learned, and the score is erratic")
def test_clusters_follow_the_floor(scores):
    """One cluster for everything would score about a half."""
    assert share([sum(column) for column in zip(*scores["floors right"].values(), strict=True)]) >= 0.65


@pytest.mark.xfail(reason="tiles are often confused, and a floor gets new clusters at new speeds", strict=False)
def test_every_floor_is_told_apart_with_few_clusters(scores):
    assert min(map(share, scores["floors right"].values())) >= 0.7
    assert scores["clusters"] <= 8


@pytest.mark.parametrize("state", ["wall", "closed", "open"])
def test_doors_are_called_right(scores, state):
    assert share(scores["doors right"][state]) >= 0.9
