import csv
import json

import numpy as np
import pytest
from support.tours import messages, scans, write_bag

from robo_ml.cli import main
from robo_ml.demo.building import door_file
from robo_ml.demo.tour import IMU, ODOM
from robo_ml.replay.bags.bag import Bag
from robo_ml.replay.bags.locate import find_bags
from robo_ml.replay.bags.types import decoder


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("drive") / "bag", messages(15))


def replay(bag, out, *options):
    assert main(["replay", str(bag), "--out", str(out), *map(str, options)]) == 0
    return json.loads((out / "summary.json").read_text())


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read(path, topic):
    with Bag(find_bags([path])[0]) as bag:
        decode = decoder(bag.channels[topic])
        return [decode(raw) for _, _, raw in bag.records([topic])]


def assert_only_blanked(before, after):
    for old, new in zip(before, after, strict=True):
        assert (new.header.stamp.nanosec, new.header.frame_id) == (old.header.stamp.nanosec, old.header.frame_id)
        assert (np.isnan(new.ranges) | np.equal(new.ranges, old.ranges)).all()


def test_a_replay_writes_everything_and_the_same_again(drive, tmp_path, capsys):
    summary = replay(drive, tmp_path / "out")
    first = files(tmp_path / "out")
    replay(drive, tmp_path / "out")
    assert files(tmp_path / "out") == first
    assert {path.parts[0] for path in first} >= {"results", "terrain.csv", "doors.csv", "report.html"}
    assert (summary["found"]["scan"], summary["missing"]["wrench"], summary["partial"]) == (
        "/scan",
        "not in the bag",
        False,
    )
    assert "report.html" in capsys.readouterr().out
    assert_only_blanked(read(drive, "/scan"), read(tmp_path / "out/results", "/obstacles/scan"))


def test_state_is_saved_and_freeze_leaves_it_untouched(drive, tmp_path):
    replay(drive, tmp_path / "out", "--state", tmp_path / "out/state")
    saved = files(tmp_path / "out/state")
    assert {path.name for path in saved} >= {"obstacles.npz", "terrain.npz", "doors.npz"}
    replay(drive, tmp_path / "out", "--state", tmp_path / "out/state", "--freeze")
    assert files(tmp_path / "out/state") == saved


def test_a_missing_input_switches_off_only_its_part(tmp_path):
    summary = replay(write_bag(tmp_path / "bag", messages(5, IMU)), tmp_path / "out", "--state", tmp_path / "state")
    assert list(summary["headlines"]) == ["Terrain", "Inputs"]
    assert [path.name for path in (tmp_path / "state").glob("*.npz")] == ["terrain.npz"]


def test_zero_stamps_and_a_loop_lose_no_scan(tmp_path):
    content = scans(30) * 2
    content[5] = (*content[5][:2], content[5][2] | {"header": {"frame_id": "laser"}})
    looped = [(1e9 + number / 10, topic, fields) for number, (_, topic, fields) in enumerate(content)]
    warnings = " ".join(replay(write_bag(tmp_path / "bag", looped), tmp_path / "out")["warnings"])
    assert ("receive time stood in" in warnings, "jumped back 1 " in warnings) == (True, True)
    assert_only_blanked(read(tmp_path / "bag", "/scan"), read(tmp_path / "out/results", "/obstacles/scan"))


def test_users_text_stays_text(drive, tmp_path):
    name = "=1+1<script>$x^$"
    (tmp_path / "doors.yaml").write_text(door_file().replace("office", f"'{name}'"))
    (tmp_path / "<b>bag").symlink_to(drive)
    replay(tmp_path / "<b>bag", tmp_path / "out", "--doors", tmp_path / "doors.yaml")
    page = (tmp_path / "out/report.html").read_text()
    assert ("<script>" in page, "&lt;script&gt;" in page) == (False, True)
    assert f"'{name}" in {row["door"] for row in csv.DictReader((tmp_path / "out/doors.csv").read_text().splitlines())}


@pytest.mark.parametrize(
    "options",
    [["--doors", "absent"], ["--params", "absent"], ["--state", "absent", "--freeze"], ["--scan-topic", "absent"]],
)
def test_bad_input_is_refused_and_leaves_nothing(drive, tmp_path, capsys, options):
    assert main(["replay", str(drive), "--out", str(tmp_path / "out"), *options]) == 2
    assert "absent" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_bag_with_no_usable_topic_is_refused_with_its_topics(tmp_path, capsys):
    assert main(["replay", str(write_bag(tmp_path / "bag", messages(1, ODOM))), "--out", str(tmp_path / "out")]) == 2
    assert "no usable topic; it holds /odom" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["neato_bumper", "turtlebot3", "neato_varying_beams.bag"])
def test_real_bags_replay_whole(data, tmp_path, name):
    summary = replay(data / "bags" / name, tmp_path / "out")
    assert not [warning for warning in summary["warnings"] if "skipped" in warning]
    assert_only_blanked(read(data / "bags" / name, "/scan"), read(tmp_path / "out/results", "/obstacles/scan"))


def test_the_demo_scores_well_against_its_truth(tmp_path):
    assert main(["demo", "--out", str(tmp_path), "--seconds", "120"]) == 0
    score = json.loads((tmp_path / "summary.json").read_text())["score"]
    floors = {"phantoms removed": 0.85, "walls kept": 0.995, "chair legs kept": 0.9, "walker kept": 0.98}
    floors |= {"floors right": 0.75, "doors right": 0.95}
    assert {name: share for name, share in score.items() if share < floors[name]} == {}
