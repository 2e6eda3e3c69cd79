"""What real drivers send."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.lidar_rig import PLAIN, SQUARE, Rig, removed, room

from robo_ml.demo.phantoms import Speckle
from robo_ml.demo.scene import Truth, chair
from robo_ml.perception.obstacles.results import Correction
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import MAX_BEAMS, Contact, Imu, Scan, Transform

SCENE = room([*chair(1.2 + 1j), *chair(-1.5 - 0.8j)])
SPECKS = [Speckle(widest=1, reach=2.5)]


def curve(rig, change=lambda scan, truth: (scan, truth), scans=30, lidar=lambda _: PLAIN, **options):
    """Drive along a curve, with each scan changed on its way in."""
    results = []
    for n in range(scans):
        scan, truth = change(*rig.look(SCENE, 0.03 * n - 0.5 + 0j, 0.05 * n, SPECKS, lidar(n), **options))
        results.append((rig.judge(scan), truth))
    return results[2:]


def assert_works(results):
    assert removed(results) > 0.8
    assert removed(results, Truth.SOLID, Truth.THIN) < 0.004


def verdicts(results):
    return np.array([judged.phantom for judged, _ in results])


@pytest.mark.parametrize("nothing", [0.0, np.nan, np.inf, -np.inf, 12.0, 65.5, -1.0])
def test_no_return_is_no_hit_however_it_is_written(nothing):
    def written_as(value):
        def change(scan, truth):
            scan.ranges[40:90] = scan.ranges[200] = value
            return replace(scan, range_min=0.0), truth

        return change

    rig, reference = Rig(), Rig()
    results = curve(rig, written_as(nothing))
    np.testing.assert_equal(verdicts(results), verdicts(curve(reference, written_as(np.inf))))
    np.testing.assert_equal(rig.pipeline.state(), reference.pipeline.state())
    np.testing.assert_equal(results[-1][0].ranges[40:90], np.float32(nothing))
    assert not results[-1][0].probability[40:90].any()


def test_a_changing_range_max_changes_nothing():
    results = curve(Rig(), lambda scan, truth: (replace(scan, range_max=float(scan.ranges.max()) + 0.01), truth))
    np.testing.assert_equal(verdicts(results), verdicts(curve(Rig())))


def test_a_range_max_of_zero_is_passed_through_and_named():
    rig = Rig()
    for judged, _ in curve(rig, lambda scan, truth: (replace(scan, range_max=0.0), truth), scans=4):
        np.testing.assert_equal(judged.ranges, judged.scan.ranges)
    assert "range_max" in rig.pipeline.problems["scan"]
    assert_works(curve(rig))
    assert not rig.pipeline.problems


def test_a_changing_beam_count_is_matched_by_angle():
    rig = Rig()
    assert_works(curve(rig, lidar=lambda n: replace(PLAIN, beams=(361, 300, 340, 355)[n % 4])))
    assert_works(
        curve(rig, lambda s, t: (replace(s, ranges=s.ranges[: (n := rig.rng.integers(36, 361))].copy()), t[:n]))
    )
    assert not rig.pipeline.past_problems
    assert rig.pipeline.foreign is None


def test_a_negative_increment_gives_the_same_verdicts():
    def reverse(scan, truth):
        last = scan.angle_min + scan.step * (len(truth) - 1)
        return replace(scan, angle_min=last, step=-scan.step, ranges=scan.ranges[::-1].copy()), truth[::-1]

    np.testing.assert_equal(verdicts(curve(Rig(), reverse))[:, ::-1], verdicts(curve(Rig())))


def test_angles_from_zero_to_two_pi_give_the_same_verdicts():
    results = curve(Rig(), lambda s, t: (replace(s, angle_min=0.0, ranges=np.roll(s.ranges, 180)), np.roll(t, 180)))
    assert (np.roll(verdicts(results), 180, axis=1) != verdicts(curve(Rig()))).sum() <= 2


def test_a_last_beam_that_repeats_the_first_changes_next_to_nothing():
    results = curve(Rig(), lambda s, t: (replace(s, ranges=np.append(s.ranges, s.ranges[0])), np.append(t, t[0])))
    assert (verdicts(results)[:, :-1] != verdicts(curve(Rig()))).sum() <= 2


def test_the_ends_of_a_full_circle_are_joined():
    def probabilities(bearing):
        rig = Rig()
        for _ in range(5):
            rig.step(room())
        judged, truth = rig.step(room([(1.5 * np.exp(1j * bearing), 0.06)]))
        return np.sort(judged.probability[judged.scan.ranges < 2]), truth

    (behind, _), (ahead, _) = probabilities(np.pi), probabilities(0.0)
    np.testing.assert_allclose(behind, ahead, atol=0.1)


@pytest.mark.parametrize("mount", [Pose(0, 0, 0.2, 1, 0, 0, 0), Pose(0, 0, 0.2, 0, 0, 1, 0)], ids=["flipped", "turned"])
def test_the_whole_mount_is_used(mount):
    def as_mounted(scan, truth):
        order = -np.arange(360) % 360 if mount.qx else np.roll(np.arange(360), 180)
        return replace(scan, ranges=scan.ranges[order]), truth[order]

    rig = Rig(mount)
    results, level = curve(rig, as_mounted), curve(Rig())
    assert_works(results)
    np.testing.assert_allclose(rig.pipeline.history.guesses[0], rig.pipeline.history.motion, atol=0.01)
    np.testing.assert_allclose(results[-1][0].sectors()[0], level[-1][0].sectors()[0], atol=0.1)


@pytest.mark.parametrize("values", [[], [1.0] * 7, [np.inf] * 360, [1e32] * 360, [np.nan] * 360, [0.0] * 360])
def test_useless_intensities_change_nothing(values):
    results = curve(Rig(), lambda scan, truth: (replace(scan, intensities=np.array(values, np.float32)), truth))
    np.testing.assert_equal(verdicts(results), verdicts(curve(Rig())))


@pytest.mark.parametrize("beams", [0, 1, 2, MAX_BEAMS + 1])
def test_too_few_or_too_many_beams_are_passed_through(beams):
    rig = Rig()
    judged = rig.judge(Scan(1.0, "laser", 0.0, 1e-4, 0.1, 10.0, np.ones(beams, np.float32)))
    assert judged.passed_through and judged.ranges.tolist() == [1] * beams
    assert np.isnan(judged.sectors()).all()
    assert "ranges" in rig.pipeline.problems["scan"]


def test_equal_and_slightly_backward_stamps_reset_nothing():
    rig = Rig(mount=None)
    assert_works(
        curve(rig, lambda s, t: (replace(s, stamp=s.stamp - rig.rng.choice([0, 0.1, 0.15])), t), odometry=False)
    )


def test_a_jump_back_in_time_clears_the_history_and_keeps_the_weights():
    rig = Rig()
    curve(rig, scans=60)
    learned = rig.pipeline.state()
    rig.frames.clear()
    rig.pipeline.rewind()
    rig.stamp = 5.0
    assert not rig.pipeline.history.sweeps
    np.testing.assert_equal(rig.pipeline.state(), learned)
    assert_works(curve(rig))


def test_scans_that_are_too_far_apart_are_passed_through_and_named():
    rig = Rig()
    assert removed(curve(rig, lidar=lambda _: replace(PLAIN, rate=0.2), scans=6)) == 0
    assert "apart" in rig.pipeline.problems["scan"]


def test_a_slow_lidar_on_a_turning_robot_has_its_beams_placed_by_time():
    def error(timed):
        rig, lidar = Rig(), replace(PLAIN, rate=5)
        for n in range(6):
            scan, _ = rig.look(room(), 0j, 0.3 * n, lidar=lidar, turn=1.5)
            rig.feed(Transform(scan.stamp + 0.2, "odom", "base_link", Pose.planar(0, 0, 0.3 * (n + 1))))
            rig.judge(scan if timed else replace(scan, time_step=0.0))
        sweep = rig.pipeline.history.sweeps[0]
        points = (np.asarray(sweep.px) + 1j * np.asarray(sweep.py)) * np.exp(1j * (1.5 + 0.15))
        return np.median(abs(room().cast(0j, points / abs(points))[0] - abs(points)))

    assert error(timed=True) < 0.01 < 0.05 < error(timed=False)


@pytest.mark.parametrize("odometry", ["none", "late", "running on"])
def test_work_goes_on_whatever_the_odometry_does(odometry):
    rig, results = Rig(), []
    for n in range(30):
        place = 0j if odometry == "running on" else 0.04 * n + 0j
        if odometry != "none":
            late = 4 * (odometry == "late")
            rig.feed(Transform(rig.stamp + 0.1 * (1 - late), "odom", "base_link", Pose(x=0.04 * (n - late))))
        results.append(rig.step(SCENE, place, 0.0, SPECKS, odometry=False))
    assert_works(results[2:])


def test_two_lidars_on_one_topic_are_passed_through_and_named():
    rig = Rig()
    results = curve(rig, lambda s, t: (replace(s, frame="rear" if round(s.stamp * 10) % 2 else "front"), t))
    assert removed(results) == 0
    assert "'rear'" in rig.pipeline.problems["scan"]


def mostly(usual):
    return st.one_of(usual, usual, usual, st.floats())


NUMBERS, STAMPS = mostly(st.floats(-2, 2)), st.floats(103, 104) | st.floats(103, 1e9)
FLOATS = arrays(np.float32, st.integers(0, 60), elements=st.floats(0, 3, width=32) | st.floats(width=32))
SAMPLES = st.one_of(
    *[
        st.builds(
            Scan, STAMPS, st.just("laser"), NUMBERS, mostly(st.floats(-0.3, 0.3)), mostly(st.just(0.0)),
            mostly(st.just(10.0)), FLOATS, FLOATS, mostly(st.floats(0, 0.01)),
        )
    ],
    st.builds(Imu, STAMPS, st.just(""), st.tuples(*[NUMBERS] * 6), st.none() | st.tuples(*[NUMBERS] * 4)),
    st.builds(Contact, STAMPS, st.booleans(), NUMBERS),
    st.builds(Correction, STAMPS, st.just("laser"), arrays(float, (3, 3), elements=NUMBERS), st.booleans()),
    st.builds(Transform, STAMPS, st.just("odom"), st.just("base_link"), st.floats(-1e7, 1e7).map(Pose)),
)  # fmt: skip


@settings(phases=[Phase.generate])  # shrinking these takes minutes
@given(st.lists(SAMPLES, min_size=10, max_size=30))
def test_no_samples_crash_it_or_poison_its_state(samples):
    rig = Rig(footprint=SQUARE)
    for sample in samples:
        for _ in range(3):
            results = rig.feed(sample)
        if isinstance(sample, Scan):
            judged = results[0]
            np.testing.assert_equal(judged.ranges, np.where(judged.phantom, np.nan, sample.ranges))
            assert ((judged.probability >= 0) & (judged.probability <= 1)).all()
            assert judged.sectors().shape == (2, 16)
            assert "internal" not in rig.pipeline.problems.get("scan", "")
    Rig().pipeline.restore(rig.pipeline.state())
    rig.stamp = 2e9
    told = rig.pipeline.teacher.taught.keys() & {"bumps", "corrections"}  # these may rightly make it keep more
    assert removed(curve(rig, scans=14)[10:]) > (0.0 if told else 0.5)
