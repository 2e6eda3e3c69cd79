"""The installed model, window by window."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from robo_ml.algorithms.deployed.layers import Affine, Apply, Standardize
from robo_ml.algorithms.deployed.sequences import RAW_LENGTH, Average
from robo_ml.algorithms.deployed.step import Chain
from robo_ml.perception.terrain.features import Sensor
from robo_ml.perception.terrain.model import TrainedModel

SOURCES, NAMES = {"imu": Sensor(1, 100.0)}, ("imu.a", "imu.b")


def classifier():
    """Says tile where imu.a is above imu.b."""
    step = Chain([Standardize(np.zeros(2), np.ones(2)), Affine(np.eye(2), np.zeros(2)), Apply("softmax", 2)])
    return TrainedModel.from_state(TrainedModel("by hand", step, SOURCES, NAMES, ["tile", "gravel"]).state())


def window(stamp, values, names=NAMES, sensors=SOURCES, raw=None):
    return SimpleNamespace(stamp=stamp, values=np.array(values, float), names=names, sensors=sensors, raw=raw or {})


def labels(model, contrasts):
    return [model.answer(window(step / 2, [contrast, 0])).label[0] for step, contrast in enumerate(contrasts)]


def test_one_odd_window_is_ridden_out_and_a_change_is_followed():
    assert "".join(labels(classifier(), [2, 2, 2, -2, 2, 2, -2, -2, -2])) == "tttttttgg"


def test_a_gap_or_a_rewind_clears_the_belief():
    model = classifier()
    labels(model, [5] * 9)
    assert model.answer(window(500, [-0.5, 0])).label == "gravel"
    labels(model, [5] * 9)
    model.rewind()
    assert model.answer(window(5, [-0.5, 0])).label == "gravel"


def test_features_are_matched_by_name():
    assert classifier().answer(window(0, [9, 0, 3], ("wrench.x", "imu.b", "imu.a"))).label == "tile"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"values": [np.nan, np.nan]}, "needs imu, which is silent"),
        ({"names": ("wrench.a", "wrench.b")}, "needs imu, which is silent"),
        ({"sensors": {}}, "needs imu, which is silent"),
        ({"sensors": {"imu": Sensor(3, 100)}}, "not 3 channels at 100 Hz"),
        ({"sensors": {"imu": Sensor(1, 400)}}, "not 1 channels at 400 Hz"),
    ],
)
def test_other_sensors_get_no_answer_and_a_reason(change, cause):
    model = classifier()
    assert model.answer(window(**{"stamp": 0, "values": [1, 0]} | change)) is None
    assert cause in model.problem
    assert model.answer(window(1, [1, 0])).label == "tile"
    assert model.problem is None


def test_raw_samples_of_any_count_are_resampled():
    model = TrainedModel("mean", Average(RAW_LENGTH, 1), SOURCES, [], target="slip")
    for count in (2, 77, 1500):
        assert model.answer(window(0, [], raw={"imu": np.linspace(1, 5, count)[:, None]})).estimate == pytest.approx(3)
    assert model.answer(window(0, [])) is None


@given(st.lists(st.tuples(st.floats(0, 2e9), arrays(np.float64, 2)), max_size=8))
def test_no_window_poisons_the_belief(windows):
    model = classifier()
    for stamp, values in windows:
        answer = model.answer(window(stamp, values))
        assert answer is None or 0.5 <= answer.confidence <= 1
    assert labels(model, [-3] * 4)[-1] == "g"


@pytest.mark.parametrize(
    "change", [{"labels": ["one"]}, {"labels": [1, 2]}, {"trust": np.nan}, {"step": None}, {"sources": [1]}, {"new": 1}]
)
def test_damaged_state_is_refused(change):
    with pytest.raises(ValueError, match="not valid"):
        TrainedModel.from_state(classifier().state() | change)
