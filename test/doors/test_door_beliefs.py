"""What the laser, touch and time do to the belief in a listed door."""

from dataclasses import replace

import numpy as np
import pytest
from support.office import DOOR, NEAR_WALL, SOLID, UP, Robot, door_file, office

from robo_ml.demo.lidar import LIDARS
from robo_ml.demo.phantoms import Speckle
from robo_ml.demo.scene import Scene, box
from robo_ml.perception.doors.habit import NO_HABIT
from robo_ml.perception.doors.sensor import Reading, look
from robo_ml.perception.doors.sweep import lay
from robo_ml.perception.pose import Pose


@pytest.fixture
def listed(tmp_path):
    def make(scene=None, prior=0.999, span=DOOR, **options):
        return Robot(scene, doors_file=door_file(tmp_path, prior, lab=span), **options)

    return make


def sighting(scene, place=-0.5j, span=DOOR, change=None):
    scan, _ = LIDARS["classic"].scan(scene, 0.0, place, UP, np.random.default_rng(0))
    scan.ranges = change(scan.ranges).astype(np.float32) if change else scan.ranges
    pose = Pose.planar(place.real, place.imag, UP)
    return look(lay(scan, pose, pose), span, 0.5)


@pytest.mark.parametrize("lidar", LIDARS)
def test_every_lidar_sees_a_door_open_and_shut_within_half_a_second(listed, lidar):
    robot = listed(office(90, extra=NEAR_WALL), lidar=lidar).stay(2)
    robot.scene = office(0)
    assert robot.stay(0.4).lab.p_closed > 0.9
    robot.scene = office(90, extra=NEAR_WALL)
    assert robot.stay(0.4).lab.p_open > 0.9
    assert [state for _, state in robot.events if state != "unknown"] == ["open", "closed", "open"]


@pytest.mark.parametrize("degrees", [0, 90])
@pytest.mark.parametrize("error", [(0.15, 0, 0), (0, 0.15, 0), (0, -0.15, 0), (-0.1, 0.1, 0.05), (0.1, -0.1, -0.05)])
def test_it_stands_15_cm_or_3_degrees_of_pose_error(listed, degrees, error):
    robot = listed(office(degrees))
    robot.error = Pose.planar(*error)
    robot.drive(-4, 2)
    assert robot.events == [("lab", "open" if degrees else "closed")]


@pytest.mark.parametrize("shut", [False, True])
def test_a_leaf_deep_in_a_thick_wall_is_seen(listed, shut):
    walls = [*box(2j, 16, 6), *box(-4.225 + 1.2j, 7.55, 0.4), *box(4.225 + 1.2j, 7.55, 0.4)]
    robot = listed(Scene(walls + [(-0.45 + 1.38j, 0.45 + 1.38j)] * shut)).drive(-4, 4)
    assert robot.lab.state == ("closed" if shut else "open")
    robot.away(600).events.clear()
    assert ("lab", "open" if shut else "closed") not in robot.drive(4, -4).events


def test_a_door_out_of_sight_is_listed_as_a_door_in_doubt(listed):
    lab = listed().stay(at=7).lab
    assert (lab.p_wall, lab.p_open, lab.state) == (pytest.approx(0.001), pytest.approx(0.5, abs=0.01), "unknown")


def test_hidden_doorways_missing_returns_and_grazing_views_say_nothing():
    assert sighting(office(90, extra=box(0.2j, 1.5, 0.1))) is None
    for nothing in (np.inf, np.nan, 0.0, 30.0):
        assert sighting(office(None), change=lambda r, fill=nothing: np.where(r > 2, fill, r)) is None
    assert sighting(office(None), place=-3.5 + 0.6j) is None


@pytest.mark.parametrize("place", [1j, 0.1 + 0.7j, 1.3j, -0.15 + 1.1j])
def test_a_person_in_the_doorway_does_not_close_it(listed, place):
    robot = listed(office(90)).stay(1, at=-0.5j)
    robot.scene = office(90, posts=[(place, 0.22)])
    assert robot.stay(5).lab.state == "open"
    assert robot.lab.clear_width < 0.7
    assert not robot.masked(0, 1.1)


@pytest.mark.parametrize(("degrees", "is_open"), [(10, False), (25, False), (-25, False), (45, True), (60, True)])
def test_a_door_ajar_has_the_clear_width_of_its_leaf(listed, degrees, is_open):
    lab = listed(office(degrees)).stay(at=-0.4 - 0.5j).lab
    assert lab.state == ("open" if is_open else "closed")
    assert lab.clear_width <= 1.8 * np.sin(np.radians(abs(degrees)) / 2) + 0.08
    assert lab.clear_width > 0.55 or not is_open


@pytest.mark.parametrize(("clear", "state"), [(0.3, "closed"), (0.9, "open"), (1.8, "open")])
def test_a_double_door_is_open_by_what_its_leaves_leave(listed, clear, state):
    scene = office(None, width=1.8, extra=[(-0.9 + 1j, 0.9 - clear + 1j)])
    lab = listed(scene, span=(-0.9, 1, 0.9, 1)).stay(at=-0.5j).lab
    assert (lab.state, lab.clear_width) == (state, pytest.approx(clear, abs=0.08))


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_thousand_identical_scans_do_not_make_it_certain(listed, degrees):
    robot = listed(office(degrees))
    scan = robot.scan()
    for _ in range(1000):
        robot.move()
        scan.stamp = robot.stamp
        robot.feed(scan)
    assert 0.9 < robot.table[0, 6 if degrees else 5] < 0.99


def test_a_door_seen_open_is_afterwards_closed_and_solid_wall_stays_wall(tmp_path):
    robot = Robot(doors_file=door_file(tmp_path, 0.3, lab=DOOR, decoy=SOLID)).drive(-3, 5)
    robot.scene = office(None, extra=[(-1 + 0.94j, 1 + 0.94j)])  # flush with the wall
    for _ in range(4):
        robot.away(3600).drive(-3, 5)
    assert robot.lab.p_wall < 0.01
    assert robot.lab.p_closed > 0.8
    assert robot.told["decoy"].state == "wall"


@pytest.mark.parametrize(
    "error", [Pose(1, 0.7), Pose(x=3.0), Pose.planar(2, 0, 0.6)], ids=["off", "on a door", "turned"]
)
def test_one_mislocalized_moment_makes_no_door(listed, error):
    robot = listed(prior=0.3, span=SOLID).drive(-3, -0.3)
    robot.error = error
    assert robot.drive(-0.2, 0.3).lab.clear_width > 0.2
    robot.error = Pose()
    assert robot.drive(0.4, 4).lab.p_wall > 0.6


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_noisy_lidar_in_rain_still_tells_open_from_closed(listed, degrees):
    robot = listed(office(degrees))
    robot.lidar, robot.phantoms = replace(robot.lidar, noise=0.02, dropout=0.02), [Speckle(0.03)]
    assert robot.drive(-2, 2).events == [("lab", "open" if degrees else "closed")]


def test_out_of_sight_a_belief_drifts_to_the_door_s_own_habit(listed):
    usual = {}
    for mostly, rarely in ((0, 90), (90, 0)):
        robot = listed()
        for degrees in [mostly] * 9 + [rarely] + [mostly] * 9 + [rarely]:
            robot.scene = office(degrees)
            robot.away(600).stay(0.6)
        assert robot.away(1).lab.state == ("open" if rarely else "closed")
        usual[mostly] = robot.away(36000).lab.p_open
    assert usual[0] < 0.25 < 0.75 < usual[90]


def test_a_habit_finds_the_rates_of_a_simulated_door():
    rng, habit, is_open = np.random.default_rng(0), NO_HABIT, False
    for _ in range(20000):
        gap = rng.choice([1.0, 30.0], p=[0.9, 0.1])
        was_open, is_open = is_open, bool(rng.random() < 0.2 + (is_open - 0.2) * np.exp(-0.025 * gap))
        habit = habit.after(was_open, is_open, gap)
    assert habit.rates() == pytest.approx((0.005, 0.02), rel=0.25)


def test_hit_rates_follow_what_the_laser_says_of_a_door_that_stays_shut(listed):
    robot = listed(office(0))
    before = robot.pipeline.rates.rate(False, Reading.SHUT)
    robot.drive(-2, 2).drive(2, -2)
    assert robot.pipeline.rates.rate(False, Reading.SHUT) > before + 0.005
    assert robot.pipeline.state()["hit_rates"]["counts"][1].sum() == 0


def test_driving_through_opens_a_door_without_a_laser(listed):
    assert listed(prior=0.3).drive(0, 2j, blind=True).lab.state == "open"


def test_a_localization_jump_across_a_door_is_not_a_drive_through(listed):
    robot = listed(office(0)).stay(1, at=0.75j).stay(1, blind=True)
    robot.error = Pose(y=0.45)
    assert robot.stay(1, blind=True).lab.state == "closed"


def test_a_bump_closes_a_glass_door_for_a_while(listed):
    robot = listed(office(None), bump_hold=10).drive(-0.5j, 0.7j)
    assert robot.lab.state == "open"
    assert robot.bump().drive(0.7j, 0).stay(7).lab.p_closed > 0.95
    assert robot.masked(0, 1.1)
    assert robot.stay(4).lab.state == "open"
    assert not robot.masked(0, 1.1)


@pytest.mark.parametrize(("place", "bearing"), [(0.7j, np.pi), (0.7j, UP), (0.5 + 0.7j, 0), (-0.2j, 0), (0.7j, np.nan)])
def test_a_bump_on_something_else_leaves_the_door_open(listed, place, bearing):
    assert listed().stay(1).stay(1, at=place).bump(bearing).lab.state == "open"


def test_an_upside_down_lidar_off_centre_gives_the_same_answer(listed):
    robot = listed(office(90))
    robot.mount, robot.yaw = Pose(0.2, 0, 0.3, 1, 0, 0, 0), 0.0
    for _ in range(3):
        robot.move()
        scan, _ = robot.lidar.scan(robot.scene, robot.stamp, 0.2 + 0j, 0.0, robot.rng)
        scan.angle_min, scan.step = -scan.angle_min, -scan.step
        robot.feed(scan)
    assert robot.lab.state == "open"


def test_a_slow_lidar_on_a_turning_robot_is_straightened():
    lidar = LIDARS["hobby"]
    scan, _ = lidar.scan(Scene(box(0, 4, 4)), 0.0, 0j, 0.0, np.random.default_rng(0), velocity=0.5, turn=1.5)
    points = lay(scan, Pose(), Pose.planar(0.5 / lidar.rate, 0, 1.5 / lidar.rate)).points()
    assert abs(abs(points).max(axis=1) - 2).max() < 0.06


def test_the_mask_expires_by_age_even_if_the_laser_dies(listed):
    robot = listed(office(0), mask_age=20).stay(1)
    assert [robot.masked(x, 1.1) for x in (-0.45, 0, 0.45, 1)] == [True, True, True, False]
    assert robot.stay(18, blind=True).masked(0, 1.1)
    assert not robot.stay(3, blind=True).masked(0, 1.1)
    assert len(robot.masks) <= 3
    assert set(np.unique(robot.masks[-1].cells)) == {-1}


def test_the_mask_never_covers_the_robot_and_still_bars_the_way(listed):
    robot = listed(office(0))
    for y in np.arange(0, 0.75, 0.03):
        robot.stay(0.2, at=1j * y)
        rim = robot.place + np.outer([0, 0.15, 0.3], np.exp(1j * np.arange(0, 6.3, 0.2))).ravel()
        assert not any(robot.masked(point.real, point.imag) for point in rim)
    assert all(robot.masked(x, 1.25) for x in np.linspace(-0.45, 0.45, 19))


def test_without_a_pose_nothing_is_masked(listed):
    robot = listed(office(0)).stay(1)
    robot.poses = None
    assert not robot.stay(4).masked(0, 1.1)
    assert "'map'" in robot.pipeline.problems["pose"]
