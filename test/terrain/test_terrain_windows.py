import numpy as np
import pytest
from support.floors import Robot

from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Imu, Odometry, Signal
from robo_ml.perception.terrain.windows import Windows


def windows_of(samples):
    windows = Windows()
    return [window for sample in samples for window in windows.feed(sample)]


def named(window):
    return dict(zip(window.names, window.values, strict=True))


@pytest.mark.parametrize("rate", [50, 100, 1000])
def test_a_tone_has_its_power_in_its_band_at_any_rate(rate):
    times = 100 + np.arange(1, 3 * rate) / rate
    window = windows_of(Imu(t, "imu", (0, 0, 0, 0, 0, 9.8 + 2 * np.sin(20 * np.pi * t))) for t in times)[-1]
    values = named(window)
    assert np.exp(values["imu.az.band4"]) == pytest.approx(2, rel=0.03)  # 8 to 12 Hz
    assert values["imu.az.band2"] < values["imu.az.band4"] - 5
    assert values["imu.az.mean"] == pytest.approx(9.8)
    assert window.roughness == pytest.approx(np.sqrt(2), rel=0.02)


def test_windows_come_twice_a_second_and_use_no_later_sample():
    samples = Robot(("imu", "tactile", "joint_states", "odom")).samples("tile", 6)
    whole = windows_of(samples)
    assert [window.stamp for window in whole] == np.arange(1001.5, 1006, 0.5).tolist()
    cut = windows_of([s for s in samples if s.stamp <= 1004] + [Imu(1004.01, "imu", (1e3,) * 6)])
    np.testing.assert_equal(cut[-1].values, whole[len(cut) - 1].values)


def test_jitter_in_delivery_changes_little():
    samples = Robot(("tactile",)).samples("gravel", 6)
    bursts = [Signal(np.ceil(s.stamp * 13) / 13, s.stream, s.values) for s in samples]
    steady, bursty = ({window.stamp: window for window in windows_of(s)}[1005.0] for s in (samples, bursts))
    assert bursty.roughness == pytest.approx(steady.roughness, rel=0.05)


def test_no_window_spans_a_gap():
    robot = Robot()
    before = robot.samples("tile", 3)
    robot.stamp += 1e6
    stamps = [window.stamp for window in windows_of(before + robot.samples("tile", 3))]
    assert min(stamp for stamp in stamps if stamp > 1003) == 1001004.5


def test_a_lone_nan_is_bridged_and_a_dead_or_saturated_taxel_is_unknown():
    samples = Robot(("tactile",)).samples("tile", 3)
    for sample in samples:
        sample.values[1:4] = 0, 1023, np.nan
    samples[-40].values[5] = np.inf
    values = named(windows_of(samples)[-1])
    assert [taxel for taxel in range(16) if np.isnan(values[f"tactile.{taxel}.mean"])] == [1, 2, 3]


def test_thousands_of_taxels_are_pooled():
    window = windows_of(Robot(("tactile",), taxels=4096).samples("tile", 2))[-1]
    assert named(window)["tactile.31.mean"] == pytest.approx(window.raw["tactile"][:, -128:].mean())
    assert len(window.names) < 400


def test_odometry_without_speeds_shows_motion_by_its_pose():
    samples = Robot().samples("tile", 3)
    for sample in samples:
        if type(sample) is Odometry:
            sample.speed = 0.0
    assert windows_of(samples)[-1].moving
    for sample in samples:
        if type(sample) is Odometry:
            sample.pose = Pose()
    assert not windows_of(samples)[-1].moving


def test_a_stream_that_changes_width_is_measured_again():
    robot = Robot(("tactile",))
    samples = robot.samples("tile", 3)
    robot.taxels = 9
    assert windows_of(samples + robot.samples("tile", 15))[-1].sensors["tactile"].width == 9
