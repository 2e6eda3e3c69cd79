"""`robo-ml train`, from a bag to the labels that a replay publishes."""

import csv
import json

import numpy as np
import pytest

pytest.importorskip("sklearn")
pytest.importorskip("rosbags")

from support.labelled_drive import START, STRETCH, SURFACES, surface_at, write_drive, write_labels

from robo_ml.cli import main
from robo_ml.perception.statefile import read_state
from robo_ml.perception.store import StateStore

SECONDS = 90


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    folder = tmp_path_factory.mktemp("given")
    write_drive(folder / "drive", SECONDS)
    write_drive(folder / "unseen", 30, seed=1)
    write_labels(folder / "labels.csv", SECONDS)
    return folder


@pytest.fixture
def train(given, tmp_path):
    def run(*options, bags=("drive",)):
        task = [] if {"--labels", "--label-topic", "--target"} & set(options) else ["--labels", given / "labels.csv"]
        words = [
            "train",
            *(given / bag for bag in bags),
            *task,
            "--out",
            tmp_path / "out",
            "--state",
            tmp_path / "state",
        ]
        return main([*map(str, words), *map(str, options)])

    return run


@pytest.fixture
def replay(given, tmp_path):
    def run(*options, bag="unseen"):
        words = ["replay", given / bag, "--out", tmp_path / "told", "--state", tmp_path / "state", *options]
        assert main(list(map(str, words))) == 0
        with (tmp_path / "told" / "terrain.csv").open() as file:
            rows = [row | {"at": float(row["stamp"]) - START} for row in csv.DictReader(file)]
        return [row for row in rows if row["at"] % STRETCH >= 2.5]

    return run


def summary(tmp_path, folder="out"):
    return json.loads((tmp_path / folder / "summary.json").read_text())


def share_right(rows):
    return np.mean([row["label"] == surface_at(row["at"]) for row in rows])


def test_the_default_run_compares_installs_and_is_repeatable(train, replay, tmp_path):
    assert train() == 0
    first, model = summary(tmp_path), read_state(tmp_path / "state" / "terrain.npz")["model"]
    assert len(first["model"]["leaderboard"]) > 5
    assert first["test"]["accuracy"] > 0.9
    assert len(first["margins"]["pairs"]) == 3
    assert len(first["curves"]["learning"]) > 2 < len(first["curves"]["validation"])
    assert "&lt;b&gt;Mud" in (page := (tmp_path / "out" / "report.html").read_text()) and "<b>Mud" not in page
    assert share_right(replay("--freeze")) == 1
    assert train() == 0
    np.testing.assert_equal(read_state(tmp_path / "state" / "terrain.npz")["model"], model)


def test_installing_and_removing_keep_what_was_learned(train, replay, tmp_path):
    replay()
    learned = read_state(tmp_path / "state" / "terrain.npz")
    assert train("--model", "logistic") == 0
    np.testing.assert_equal(read_state(tmp_path / "state" / "terrain.npz") | {"model": None}, learned)
    assert main(["train", "--remove", "--state", str(tmp_path / "state")]) == 0
    np.testing.assert_equal(read_state(tmp_path / "state" / "terrain.npz"), learned)


def test_a_damaged_state_is_set_aside(train, tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "terrain.npz").write_text("damaged")
    assert train("--model", "naive-bayes") == 0
    assert [path.read_text() for path in (tmp_path / "state" / "set-aside").iterdir()] == ["damaged"]


def test_labels_from_a_topic(train, replay):
    assert train("--label-topic", "/surface", "--model", "svm-linear") == 0
    replay()  # learning goes on, and the model is saved with it
    assert share_right(replay("--freeze")) == 1


def test_a_network_on_raw_windows(train, replay):
    pytest.importorskip("torch", reason="PyTorch is not installed (the torch extra)")
    assert train("--model", "cnn", "--set", "epochs=12", "--folds", "2") == 0
    assert share_right(replay("--freeze")) > 0.9


def test_a_target_is_estimated_without_its_own_topic(train, replay, tmp_path):
    assert train("--target", "/joint_states:effort[0]", "--model", "ridge,knn") == 0
    found = summary(tmp_path)
    assert all(name.startswith("imu.") for name in found["data"]["features"])
    assert found["test"]["r2"] > 0.7
    assert set(found["coefficients"]["slopes"]) == set(found["data"]["features"])
    assert np.median([abs(float(r["estimate"]) - SURFACES[surface_at(r["at"])][1]) for r in replay("--freeze")]) < 0.3


def test_a_model_is_not_applied_to_another_sensor(train, replay, tmp_path):
    assert train("--model", "logistic") == 0
    rows = replay("--freeze", bag=write_drive(tmp_path / "faster", 15, rate=200))
    assert {row["label"] for row in rows} <= {""}
    assert any("train it again" in warning for warning in summary(tmp_path, "told")["warnings"])


def test_the_budget_rules_out_slow_models(train, tmp_path):
    assert train("--model", "svm,tree-gini", "--budget", "0.04", "--folds", "2") == 0
    assert summary(tmp_path)["model"]["method"] == "tree-gini"


def test_a_rare_label_is_learned_and_noted(train, tmp_path):
    (tmp_path / "rare.csv").write_text("start,end,label\n0,10,a\n30,40,a\n10,20,b\n40,50,b\n20,25,c\n55,56,d\n")
    assert train("--labels", tmp_path / "rare.csv", "--model", "knn") == 0
    assert summary(tmp_path)["test"]["labels"] == ["a", "b", "c"]
    assert [warning.partition("so it is ")[2] for warning in summary(tmp_path)["warnings"]] == [
        "learned but not scored",
        "left out",
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "forrest"], "the nearest is 'forest'"),
        (["--model", "ridge"], "ridge needs --target"),
        (["--set", "C=3"], "give --model too"),
        (["--model", "svm", "--set", "c=3"], "svm has no option 'c': it has C, gamma"),
        (["--model", "svm", "--set", "C=-1"], "svm could not be fitted"),
        (["--target", "/joint_states:effort[0]", "--model", "knn", "--set", "metric=chebyshev"], "no deployed form"),
        (["--model", "logistic", "--budget", "0.001"], "raise --budget"),
        (["--folds", "1"], "--folds must be"),
        (["--ignore", "lidar"], "names no stream"),
        (["--label-topic", "/nothing"], "/nothing is not in the bag"),
        (["--target", "/joint_states:effort"], "holds 2 values"),
        (["--target", "/joint_states:torque"], "has no 'torque'"),
        (["--target", "/joint_states:effort[0]", "--ignore", "imu"], "no sensor is left"),
        (["--target", "/imu:orientation.x"], "the target must vary"),
    ],
)
def test_bad_options_are_refused_and_leave_nothing(train, tmp_path, capsys, options, cause):
    assert train(*options) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    assert not (tmp_path / "state" / "terrain.npz").exists()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("5000,5010,a\n5010,5020,b", "miss the bags' time span"), ("0,90,a", "two labels"), ("0,1,a\n1,2,b", "longer")],
)
def test_labels_that_cannot_make_a_model_are_refused(train, tmp_path, capsys, rows, cause):
    (tmp_path / "bad.csv").write_text("start,end,label\n" + rows)
    assert train("--labels", tmp_path / "bad.csv") == 2
    assert cause in capsys.readouterr().err


def test_a_model_that_only_guesses_is_reported_and_not_installed(train, tmp_path, capsys):
    """The mean of the IMU's noise owes nothing to the motors."""
    assert train("--target", "/imu:angular_velocity.x", "--folds", "2") == 2
    assert "none was installed" in capsys.readouterr().err
    assert (tmp_path / "out" / "report.html").exists()
    assert not (tmp_path / "state" / "terrain.npz").exists()


def test_several_bags_must_share_their_sensors(train, tmp_path, capsys):
    assert train(bags=["drive", write_drive(tmp_path / "faster", 5, rate=200, start=START + 500)]) == 2
    assert "one set of sensors" in capsys.readouterr().err


def test_a_state_folder_in_use_is_refused(train, tmp_path, capsys):
    with StateStore(tmp_path / "state", "terrain"):
        assert train() == 2
    assert "another process" in capsys.readouterr().err
