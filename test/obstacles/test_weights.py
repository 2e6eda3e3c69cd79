import json
from importlib.resources import files

import pytest
from support.lidar_rig import Rig, drive, removed

from robo_ml.cli import main
from robo_ml.demo.scene import Truth
from robo_ml.perception.obstacles.classifier import Classifier, shipped
from robo_ml.perception.obstacles.features import NAMES


def test_even_a_few_drives_give_weights_that_work(tmp_path):
    pytest.importorskip("sklearn")
    assert main(["weights", "--out", str(tmp_path / "weights.json"), "--drives", "10"]) == 0
    rig = Rig(freeze=True)
    rig.pipeline.teacher.classifier = Classifier(json.loads((tmp_path / "weights.json").read_text()))
    results = rig.play(drive("classic", 120, seed=3, odometry_error=0.05))
    assert removed(results) > 0.6
    assert removed(results, Truth.SOLID) < 0.01


def test_a_missing_folder_is_refused_before_the_work(tmp_path, capsys):
    pytest.importorskip("sklearn")
    assert main(["weights", "--out", str(tmp_path / "no" / "weights.json"), "--drives", "5000"]) == 2
    assert "folder" in capsys.readouterr().err


def test_the_words_the_columns_and_the_shipped_weights_agree():
    declared = (files("robo_ml.perception.obstacles") / "columns.pxd").read_text().split("enum:")[1]
    assert declared.lower().replace(",", " ").split() == list(NAMES) == shipped()["features"]
