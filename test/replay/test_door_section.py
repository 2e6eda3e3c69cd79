"""The doors' messages, table, exported file and part of the report."""

import csv

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from support.office import DOOR, Robot, door_file, office

from robo_ml.messages.doors import WIRING
from robo_ml.perception.doors.doorfile import read_doors
from robo_ml.perception.doors.results import Belief
from robo_ml.replay.bags.writer import BagWriter
from robo_ml.replay.report import write_report
from robo_ml.replay.sections.doors import SLOTS, Histories, Recorder

NAME = "=<b>Lab $1$</b>"


def record(robot, folder):
    recorder = Recorder(robot.pipeline, folder)
    for news in robot.news:
        recorder.add(news)
    section = recorder.finish()
    write_report(folder / "report.html", "doors", [section])
    with (folder / "doors.csv").open(newline="", encoding="utf-8") as file:
        return section, list(csv.DictReader(file))


@pytest.fixture
def shut(tmp_path):
    robot = Robot(doors_file=door_file(tmp_path, **{NAME: DOOR})).drive(-2, 0)
    robot.scene = office(0)
    return robot.stay(4)


def test_every_topic_is_advertised_and_reads_back(shut, tmp_path):
    with BagWriter(tmp_path / "bag") as bag:
        for news in shut.news:
            for topic, fields in WIRING.outgoing(news):
                assert topic in WIRING.topics(shut.pipeline)
                bag.write(topic, round(news.stamp * 1e9), fields())
    with AnyReader([tmp_path / "bag"]) as reader:
        last = {c.topic: reader.deserialize(raw, c.msgtype) for c, _, raw in reader.messages()}
    assert last["/doors/b_Lab_1_b/open"].data < 0.05
    assert [(status.name, status.message) for status in last["/doors/events"].status] == [(NAME, "closed")]
    cloud = last["/doors/beliefs"]
    door = dict(zip((field.name for field in cloud.fields), cloud.data.view("<f4"), strict=True))
    assert [door[key] for key in ("y", "id", "p_closed", "clear_width", "age")] == pytest.approx(
        [1, 0, 1, 0, 0], abs=0.05
    )
    assert (last["/doors/mask"].header.frame_id, set(last["/doors/mask"].data)) == ("map", {-1, 100})
    assert [marker.text for marker in last["/doors/markers"].markers] == ["", "", NAME]


def test_a_name_stays_text_in_the_table_and_the_report(shut, tmp_path):
    section, rows = record(shut, tmp_path)
    assert {row["door"] for row in rows} == {f"'{NAME}"}
    assert (rows[-1]["state"], section.headline) == (
        "closed",
        "1 listed; last seen: 1 closed.",
    )
    page = (tmp_path / "report.html").read_text()
    assert ("<b>Lab" in page, "&lt;b&gt;Lab" in page, page.count("<img")) == (False, True, 2)


def test_discovered_doors_are_exported(tmp_path):
    section, rows = record(Robot().drive(-3, 2), tmp_path)
    (door,) = read_doors(tmp_path / "doors.yaml").doors
    assert (door.name, section.figures["discovered"]) == (rows[-1]["door"], 1)
    assert door.span == pytest.approx([float(rows[-1][key]) for key in ("x1", "y1", "x2", "y2")], abs=0.001)


def test_a_run_without_poses_reports_the_door_ahead(tmp_path):
    section, rows = record(Robot(poses=None).stay(3), tmp_path)
    assert (rows[-1]["door"], rows[-1]["frame"], "ahead" in section.headline) == ("ahead", "base_link", True)
    assert not (tmp_path / "doors.yaml").exists()


def test_a_history_of_any_length_keeps_its_size_and_its_shape():
    histories = Histories()
    for stamp, p_open in ((0, 1.0), (5e4, 0.0), (1e5, 0.0)):
        histories.reach(stamp)
        histories.add(Belief(0, "lab", DOOR, 0.0, 1 - p_open, p_open, 0.0, stamp, "open"))
    middle = histories.strip(0)[10]
    assert SLOTS / 2 <= len(middle) <= SLOTS
    assert np.mean((middle == middle[0]).all(axis=1)) == pytest.approx(0.5, abs=0.01)
