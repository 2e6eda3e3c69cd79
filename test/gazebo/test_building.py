"""The world, the route and the scoring, without Gazebo."""

from math import cos, sin
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

from robo_ml.gazebo import layout, truth, world
from robo_ml.gazebo.route import Route, Stuck
from robo_ml.gazebo.scores import Judge
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Scan, Transform

ROOT = Path(__file__).resolve().parents[2]
MODELS, CONFIG = ROOT / "resource" / "gazebo", ROOT / "config" / "gazebo"


def test_the_world_file_is_what_the_layout_gives():
    assert (MODELS / "building.sdf").read_text() == world.world() + "\n"


def test_the_world_needs_no_download():
    uris = [uri.text for file in MODELS.rglob("*.sdf") for uri in ElementTree.parse(file).iter("uri")]
    assert uris == ["model://rover"]


def test_the_laser_is_where_the_scores_assume():
    pose = ElementTree.parse(MODELS / "rover" / "model.sdf").find(".//sensor[@name='laser']/pose")
    assert [float(word) for word in pose.text.split()] == [0, 0, layout.LASER_HEIGHT, 0, 0, 0]


def test_the_door_file_matches_the_layout():
    listed = {d["name"]: [d["from"], d["to"]] for d in yaml.safe_load((CONFIG / "doors.yaml").read_text())["doors"]}
    assert listed == {name: np.round(d.jambs, 6).tolist() for name, d in (layout.DOORS | layout.DECOYS).items()}


def test_the_bridge_carries_every_topic_of_the_world():
    entries = yaml.safe_load((CONFIG / "bridge.yaml").read_text())
    named = {e.text for f in MODELS.rglob("*.sdf") for e in ElementTree.parse(f).iter() if e.tag.endswith("topic")}
    assert named - {entry.get("topic_name") for entry in entries} == {"/bumper"}  # arrives as /contact


def test_a_lap_passes_each_door_while_it_is_open_and_ends_with_a_bump():
    route, (x, y, yaw), passed = Route(), (0.0, layout.SOUTH_LANE, 0.0), []
    route.pose = Pose.planar(x, y, yaw)
    for forward, turn in route.commands(laps=1):
        step = forward * 0.04 * cos(yaw)
        passed += [
            (n, route.doors[n]) for n, d in layout.DOORS.items() if (x < d.x) != (x + step < d.x) and abs(y - d.y) < 0.2
        ]
        x, y, yaw = x + step, y + forward * 0.04 * sin(yaw), yaw + turn * 0.04
        route.now, route.pose = route.now + 0.04, Pose.planar(x, y, yaw)
        route.bumped |= y < 0.78
    assert passed == [(name, layout.OPEN_ANGLE) for name in layout.DOORS]
    assert route.bumped


def test_a_robot_that_does_not_move_ends_the_tour():
    route = Route()
    with pytest.raises(Stuck, match="stuck at"):
        for _ in route.commands(laps=1):
            route.now += 1


def judge_with_robot_at(x, y):
    judge = Judge()
    parts = {name: Pose(*door.jambs[0]) for name, door in layout.DOORS.items()} | {"walker": Pose(2.0, 2.3)}
    judge.poses.add(Transform(0.0, truth.WORLD, truth.ROBOT, Pose(x, y), True))
    for name, pose in parts.items():
        judge.poses.add(Transform(0.0, truth.BUILDING, f"{truth.BUILDING}/{name}", pose, True))
    return judge


@pytest.mark.parametrize(
    ("point", "kind"),
    [
        ((1.0, 0.05, 0.2), "walls and doors"),
        ((4.98, 1.25, 0.2), "walls and doors"),
        ((6.6, 2.19, 0.2), "thin legs"),
        ((2.12, 2.44, 0.2), "walker"),
        ((-1.0, 3.0, 0.01), "floor strikes"),
        ((2.4, 3.75, 0.12), "floor strikes"),
        ((11.5, 4.3, 0.2), "dust"),
        ((1.0, 0.12, 0.2), None),
    ],
)
def test_what_a_return_hit(point, kind):
    (found,) = truth.kinds_of(np.array([point]), judge_with_robot_at(0, 0).poses, 1.0)
    assert found == (truth.KINDS.index(kind) if kind else truth.UNSURE)


def test_removed_and_unanswered_scans_are_counted():
    judge = judge_with_robot_at(4.0, layout.SOUTH_LANE)
    scan = Scan(1.0, "laser", 0.0, 0.01, 0.1, 12.0, np.array([0.98, 0.98, np.inf], np.float32))
    judge.scan(scan, [0.98, np.nan, np.inf])
    judge.scan(scan, None)
    assert judge.scores()["returns removed"]["walls and doors"] == [1, 2]
    assert judge.scores()["scans answered"] == [1, 2]


def test_only_doors_in_view_are_scored_and_silence_is_wrong():
    judge = judge_with_robot_at(4.0, layout.SOUTH_LANE)
    for stamp, beliefs in enumerate([{}, {"lab_south": [0, 1, 0]}, {"lab_south": [0, 0.4, 0.6]}, {}]):
        judge.doors(stamp, beliefs)
    assert judge.scores()["doors right"] == {"wall": [0, 0], "closed": [1, 3], "open": [0, 0]}


def test_one_cluster_for_two_floors_is_right_on_only_one():
    judge = Judge()
    for stamp, x in enumerate([0.0] * 7 + [6.0] * 5):
        judge.poses.add(Transform(stamp, truth.WORLD, truth.ROBOT, Pose(x), False))
        judge.floor(stamp, 0.5, cluster=0)
    assert judge.scores()["floors right"] == {"smooth": [5, 5], "tiles": [0, 3], "rubble": [0, 0]}
    assert judge.scores()["floors in their main cluster"] == {"smooth": [5, 5], "tiles": [3, 3], "rubble": [0, 0]}
