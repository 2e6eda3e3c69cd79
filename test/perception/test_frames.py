from math import pi

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robo_ml.perception.frames import KEPT_POSES, MAX_FRAMES, Frames
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Contact, Odometry, Transform


def random_pose(seed):
    rng = np.random.default_rng(seed)
    q = rng.normal(size=4)
    return Pose(*rng.normal(size=3), *(q / np.linalg.norm(q)))


poses = st.integers(0, 10**6).map(random_pose)


def buffer(*links):
    frames = Frames()
    for link in links:
        frames.add(Transform(*link))
    return frames


@given(poses, poses)
def test_composing_poses_is_applying_them_in_turn(outer, inner):
    assert (outer @ inner).apply(1, 2, 3) == pytest.approx(outer.apply(*inner.apply(1, 2, 3)))
    assert outer.inverse().apply(*outer.apply(1, 2, 3)) == pytest.approx((1, 2, 3))


@given(poses, poses, poses)
def test_a_lookup_crosses_the_common_ancestor(base, left, right):
    frames = buffer((0, "odom", "base", base), (0, "base", "left", left, True), (0, "base", "right", right, True))
    assert left.apply(*frames.lookup("left", "right", 0).apply(1, 2, 3)) == pytest.approx(right.apply(1, 2, 3))
    assert frames.lookup("right", "odom", 0).apply(*(base @ right).apply(1, 2, 3)) == pytest.approx((1, 2, 3))


def test_poses_are_interpolated_the_short_way_round():
    frames = buffer((1, "odom", "base", Pose.planar(2, 0, -3.1)), (0, "odom", "base", Pose.planar(0, 0, 3.1)))
    pose = frames.lookup("odom", "base", 0.5)
    assert (pose.x, abs(pose.yaw)) == pytest.approx((1, pi))


def test_a_late_pose_is_carried_on_briefly_then_expires():
    frames = buffer(*((t, "odom", "base", Pose(t)) for t in (0, 0.1, 0.2)))
    assert frames.lookup("odom", "base", 0.25).x == pytest.approx(0.25)
    assert frames.lookup("odom", "base", 1.5).x == pytest.approx(0.35)
    assert frames.lookup("odom", "base", 3) is None


def test_a_localization_jump_is_not_carried_on():
    frames = buffer((0, "map", "odom", Pose()), (0.1, "map", "odom", Pose()), (0.2, "map", "odom", Pose(5)))
    assert frames.lookup("map", "odom", 0.3).x == 5


def test_odometry_messages_stand_in_for_a_missing_link():
    frames = buffer((0, "footprint", "base", Pose(z=0.1), True), (0, "base", "laser", Pose(0.2), True))
    assert frames.lookup("odom", "laser", 1) is None
    frames.add_odometry(Odometry(1, "odom", "base", Pose.planar(1, 0, pi / 2), 0, 0))
    assert frames.lookup("odom", "laser", 1)[:2] == pytest.approx((1, 0.2))


def test_clearing_keeps_static_transforms():
    frames = buffer((9, "odom", "base", Pose(1)), (9, "base", "laser", Pose(2), True))
    frames.clear()
    assert (frames.lookup("odom", "base", 9), frames.lookup("base", "laser", 0)) == (None, Pose(2))


def test_a_loop_of_frames_ends():
    assert buffer((0, "a", "b", Pose(1)), (0, "b", "a", Pose(1))).lookup("map", "a", 0) is None


def test_old_poses_and_excess_frames_are_not_kept():
    frames = buffer(*((t, "odom", "base", Pose(t)) for t in range(5 * KEPT_POSES)))
    assert frames.lookup("odom", "base", 0) is None
    with pytest.raises(ValueError, match=str(MAX_FRAMES)):
        buffer(*((0, "base", str(n), Pose()) for n in range(MAX_FRAMES + 1)))


def test_a_bumpers_frame_gives_its_bearing():
    frames = buffer((0, "base", "left", Pose(0, 0.2), True))
    assert frames.bearing(Contact(0, True, 0.3, "left"), "base") == pytest.approx(pi / 2)
    assert frames.bearing(Contact(0, True, 0.3, "unknown"), "base") == 0.3
