import numpy as np
import pytest
from support.lidar_rig import SQUARE, Rig, removed, room

from robo_ml.demo.scene import Scene, Truth
from robo_ml.errors import InputError
from robo_ml.perception.obstacles.settings import ObstacleSettings
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Contact, Transform

MAST = -0.2 + 0.1j


def with_mast(rig, scans=30, stride=0.05, mast=MAST, **options):
    """The share of the mast that is removed in the last scan."""
    for n in range(scans):
        place = stride * n - 1 + 0j
        result = rig.step(room([(place + mast, 0.02)]), place, **options)
    return removed([result], Truth.THIN)


@pytest.mark.parametrize("settings", [{"footprint": SQUARE}, {"robot_radius": 0.3}])
@pytest.mark.parametrize("odometry", [True, False])
def test_what_rides_along_inside_the_footprint_is_removed(settings, odometry):
    assert with_mast(Rig(**settings), odometry=odometry) == 1


def test_the_body_is_remembered_while_parked_and_after_a_restart():
    first, second = Rig(footprint=SQUARE), Rig(footprint=SQUARE)
    with_mast(first)
    second.pipeline.restore(first.pipeline.state())
    assert with_mast(second, scans=1) == 1
    assert with_mast(second, stride=0, mast=MAST / 2) == 0  # something new in front of it


def test_a_part_that_was_taken_off_is_forgotten():
    rig = Rig(footprint=SQUARE)
    with_mast(rig, scans=20)
    [rig.step(room(), 0.05 * n + 0j) for n in range(40)]
    assert with_mast(rig, stride=0) == 0


def test_the_footprint_is_never_guessed():
    assert with_mast(Rig()) == 0


def test_nothing_becomes_body_while_parked_even_if_the_wheels_spin():
    rig = Rig(footprint=SQUARE)
    for n in range(100):
        rig.feed(Transform(rig.stamp + 0.1, "odom", "base_link", Pose(x=0.03 * n)))
        result = rig.step(room([(MAST, 0.02)]), odometry=False)
    assert removed([result], Truth.THIN) == 0


def test_a_followed_wall_and_a_person_in_front_are_not_body():
    rig = Rig(footprint=SQUARE)
    for n in range(60):
        place = 0.05 * n - 2 + 0j
        legs = [(place + 0.42 + side * 0.1j, 0.06) for side in (1, -1)]
        judged, _ = rig.step(room(legs, walls=[(-4 - 0.27j, 4 - 0.27j)]), place)
        assert judged.body_returns == 0


def test_the_footprint_is_placed_by_the_mount():
    """The laser sits on the front edge, facing back, so what is just behind it is outside."""
    mount = Pose(0.28, 0, 0.2, 0, 0, 1, 0)

    def share(offset):
        rig = Rig(mount, footprint=SQUARE)
        for n in range(30):
            place = 0.05 * n + 0j
            result = rig.step(room([(place + offset, 0.02)]), place, np.pi, odometry=False)
        return removed([result], Truth.THIN)

    assert (share(-0.5), share(0.15)) == (1, 0)


def test_a_footprint_without_a_mount_is_named():
    rig = Rig(mount=None, footprint=SQUARE)
    assert with_mast(rig) == 0
    assert "'laser'" in rig.pipeline.problems["mount"]


@pytest.mark.parametrize(
    "text", ["0.3", "[[0, 1], [1, 0]]", "[[1, 0], [0, 1], [1]]", "[[300, 200], [-300, 200], [0, -200]]", "[[",
             "[" * 5000, "{a: b}", "[[.nan, 0], [0, 1], [1, 1]]"]
)  # fmt: skip
def test_a_bad_footprint_is_refused_with_an_example(text):
    with pytest.raises(InputError, match=r"footprint.*such as"):
        ObstacleSettings(footprint=text)


def bump(rig, scene, bearing=0.0, frame="", place=1 + 0j):
    [rig.step(scene, place) for _ in range(4)]
    return rig.feed(Contact(rig.stamp, True, bearing, frame))


@pytest.mark.parametrize(("bearing", "spot"), [(0.0, [0.35, 0]), (np.pi / 2, [0, 0.3]), (np.pi, [-0.35, 0])])
def test_an_unseen_bump_is_marked_just_outside_the_footprint(bearing, spot):
    (felt,) = bump(Rig(footprint=SQUARE), room(), bearing)
    assert felt.frame == "base_link"
    np.testing.assert_allclose(felt.points.mean(axis=0), [*spot, 0.1], atol=1e-6)


def test_a_bump_that_the_laser_explains_is_not_marked():
    rig = Rig(footprint=SQUARE)
    bump(rig, room(walls=[(1.32 - 1j, 1.32 + 1j)]))
    [rig.step(room(), 1 + 0j) for _ in range(5)]
    assert not any(len(felt.points) for felt in rig.felt)


def test_a_bump_stays_put_then_expires_and_is_cleared():
    rig = Rig(footprint=SQUARE, bump_lifetime=2)
    bump(rig, room())
    for _ in range(50):  # a bumper that is held repeats itself
        rig.feed(Contact(rig.stamp, True))
    [rig.step(room(), 0.5 + 0j) for _ in range(10)]
    assert rig.felt[-1].points[:, 0].tolist() == pytest.approx([0.85] * 9)
    [rig.step(room(), 0.5 + 0j) for _ in range(20)]
    assert len(rig.felt[-1].points) == 0
    assert (rig.felt[-1].cleared[:, 0] > 0.95).all() and len(rig.felt[-1].cleared) == 9
    [rig.step(room(), 0.5 + 0j) for _ in range(50)]
    assert len(rig.felt[-1].cleared) == 0


def test_a_bumper_frame_places_a_bump_without_a_footprint():
    rig = Rig()
    rig.feed(Transform(0, "base_link", "bump_left", Pose(0, 0.2), True))
    (felt,) = bump(rig, Scene(), frame="bump_left")
    np.testing.assert_allclose(felt.points.mean(axis=0), [0, 0.25, 0.1], atol=1e-6)


def test_a_bump_that_cannot_be_placed_names_the_remedy():
    rig = Rig()
    assert not bump(rig, room())
    assert "robot_radius" in rig.pipeline.problems["bumps"]
    rig = Rig(robot_radius=0.2)
    rig.feed(Contact(1.0, True))
    assert "odometry" in rig.pipeline.problems["bumps"]
