"""Every file in config/ agrees with the settings and topics that the nodes really have."""

from math import degrees
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from robo_ml.messages.catalogue import NAMES, is_known_parameter, wiring
from robo_ml.messages.inputs import contact_input
from robo_ml.perception.frames import Frames
from robo_ml.replay.parameters import load_settings

CONFIG = Path(__file__).resolve().parents[2] / "config"
PRESETS = sorted(CONFIG.glob("*.yaml"))


def read(name):
    return yaml.safe_load((CONFIG / name).read_text())


@pytest.fixture(scope="module")
def published():
    wirings = map(wiring, NAMES)
    return {topic.name: topic for w in wirings for topic in w.topics(w.pipeline(w.settings(), Frames()))}


@pytest.mark.parametrize("preset", PRESETS, ids=lambda path: path.stem)
def test_a_preset_passes_the_settings_checks(preset):
    sections = read(preset)
    assert list(sections) == ["/**"]  # any other key could outrank the user's file
    assert [name for name in sections["/**"]["ros__parameters"] if not is_known_parameter(name)] == []
    for target in map(wiring, NAMES):
        settings = load_settings(target, preset)
        target.pipeline(settings, Frames())
        assert not any(source.topic.startswith("/") for source in target.inputs(settings))


@pytest.mark.parametrize("name", NAMES)
def test_the_default_file_holds_the_defaults(name):
    assert load_settings(wiring(name), CONFIG / "default.yaml") == wiring(name).settings()


def bearings(preset, message):
    source = contact_input(load_settings(wiring("obstacles"), CONFIG / f"{preset}.yaml"))
    return [round(degrees(touch.bearing)) for touch in source.decode(source, message, 1.0) if touch.touching]


@pytest.mark.parametrize(("bumper", "expected"), [(0, []), (1, [0]), (2, [180]), (3, [0])])
def test_turtlebot3_bumpers(bumper, expected):
    assert bearings("turtlebot3", SimpleNamespace(bumper=bumper)) == expected


def test_turtlebot4_counts_only_bumps_among_its_hazards():
    hazards = [(0, "base_link"), (1, "bump_left"), (2, "cliff_front_left"), (1, "bump_front_right")]
    detections = [SimpleNamespace(type=kind, header=SimpleNamespace(frame_id=frame)) for kind, frame in hazards]
    assert bearings("turtlebot4", SimpleNamespace(detections=detections)) == [72, -36]


@pytest.mark.parametrize("name", ["local_costmap", "global_costmap"])
def test_nav2_reads_our_topics_and_notices_their_silence(name, published):
    costmap = read("nav2/costmaps.yaml")[name][name]["ros__parameters"]
    for layer in costmap["obstacle_layer"], costmap["bump_layer"]:
        for source in map(layer.get, layer["observation_sources"].split()):
            assert published[source["topic"].lstrip("/")].type == f"sensor_msgs/msg/{source['data_type']}"
            assert (source.get("expected_update_rate", 0) > 0) == source["marking"]
            assert source["max_obstacle_height"] > 0
    for keepout in map(costmap.get, costmap["filters"]):
        assert published[keepout["filter_info_topic"].lstrip("/").replace("filter_info", "mask")].latched


def test_rviz_shows_everything_that_can_be_drawn(published):
    displays = read("robo_ml.rviz")["Visualization Manager"]["Displays"]
    shown = {d["Topic"]["Value"]: d["Class"].rpartition("/")[2] for d in displays if "Topic" in d}
    kinds = {
        "LaserScan": "LaserScan",
        "PointCloud2": "PointCloud2",
        "MarkerArray": "MarkerArray",
        "OccupancyGrid": "Map",
    }
    drawable = {name: kinds[kind] for name, t in published.items() if (kind := t.type.rpartition("/")[2]) in kinds}
    del drawable["obstacles/bumps_cleared"]  # only for Nav2
    assert shown == drawable | {"map": "Map", "scan": "LaserScan"}
