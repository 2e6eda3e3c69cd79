import csv

import numpy as np
import pytest
from support.floors import THREE, Robot

from robo_ml.messages.terrain import SAMPLE_FIELDS, WIRING, colour
from robo_ml.perception.store import StateStore
from robo_ml.perception.terrain.settings import TerrainSettings


def sent(readings, name):
    return [build() for r in readings for topic, build in WIRING.outgoing(r) if topic.name == f"terrain/{name}"]


def test_what_is_published(learned):
    robot, (tile, _, gravel) = Robot(state=learned[0]), learned[1]
    robot.pipeline.name(gravel, "gravel")
    readings = robot.drive("tile", 10) + robot.drive("gravel", 10)
    assert sent(readings, "cluster")[-1] == {"data": gravel}
    assert sent(readings, "label") == [{"data": ""}, {"data": "gravel"}]
    point = dict(zip(SAMPLE_FIELDS, sent(readings, "samples")[-1]["data"].view("<f4"), strict=True))
    assert (point["x"], point["cluster"]) == (9.75, gravel)
    strips = {marker["id"]: marker for message in sent(readings, "markers") for marker in message["markers"]}
    assert (strips[0]["color"]["r"], strips[max(strips)]["color"]["r"]) == (colour(tile)[0], colour(gravel)[0])
    assert sent(readings, "mask")[0]["data"].tolist() == [-1]  # a keepout filter warns until it has one


def test_any_numeric_field_can_be_a_stream():
    inputs = {i.role: i for i in WIRING.inputs(TerrainSettings(extra_streams=("/battery: current",)))}
    assert (inputs["extra0"].topic, inputs["extra0"].options, inputs["extra0"].any_type) == (
        "/battery",
        "current",
        True,
    )


@pytest.mark.parametrize("streams", [("imu", "odom"), ("tactile",), ("joint_states",)])
def test_the_table_and_the_report(tmp_path, streams):
    pytest.importorskip("matplotlib", "3.6")
    from robo_ml.replay.sections.section import Picture
    from robo_ml.replay.sections.terrain import Recorder

    robot = Robot(streams).tour(THREE[1:], 20)
    robot.pipeline.name(robot.ids(["gravel"])[0], "=1+1")
    recorder = Recorder(robot.pipeline, tmp_path)
    for reading in robot.drive("gravel", 10) + robot.drive("carpet", 10):
        recorder.add(reading)
    section = recorder.finish()
    rows = list(csv.DictReader((tmp_path / "terrain.csv").read_text().splitlines()))
    assert (len(rows), rows[10]["label"], rows[-1]["label"]) == (40, "'=1+1", "")
    assert np.sum([surface["share"] for surface in section.figures["surfaces"]]) == pytest.approx(1)
    assert sum(isinstance(part, Picture) for part in section.parts) == 2 + ("odom" in streams)


def test_naming_from_the_command_line(learned, tmp_path, capsys):
    from robo_ml.cli import main

    command = ["name", "--state", str(tmp_path)]
    assert main([*command, "0", "gravel"]) == 2
    with StateStore(tmp_path, "terrain") as store:
        store.write(learned[0])
        assert main([*command, "0", "gravel"]) == 2  # a node has the folder
    assert main([*command, "40", "gravel"]) == 2
    assert "no cluster 40" in capsys.readouterr().err
    assert main([*command, str(learned[1][2]), "loose", "gravel"]) == 0
    assert "loose gravel" in capsys.readouterr().out
    robot = Robot()
    robot.pipeline = store.load(lambda: robot.pipeline)
    assert robot.drive("gravel", 4)[-1].label == "loose gravel"
