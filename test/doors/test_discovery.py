"""Finding doorways with no door file, and the door ahead with no pose."""

import gzip
from itertools import pairwise

import numpy as np
import pytest
from support.office import DOOR, NEAR_WALL, Robot, door_file, office

from robo_ml.demo.lidar import LIDARS
from robo_ml.demo.scene import Scene, box, chair
from robo_ml.perception.doors.discovery import same_place
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Scan


@pytest.mark.parametrize("lidar", ["hobby", "coarse", "compact", "dense"])
def test_a_doorway_is_found_in_passing_and_keeps_its_name(lidar):
    robot = Robot(lidar=lidar).drive(-4, 3)
    assert [door.name for door in robot.found] == ["door_1"]
    robot.drive(3, 0).drive(0, 3j).drive(3j, 2 + 2j)
    assert list(robot.told) == ["door_1"]
    np.testing.assert_allclose(
        sorted(np.reshape(robot.found[0].span, (2, 2)).tolist()), np.reshape(DOOR, (2, 2)), atol=0.13
    )


def test_a_discovered_door_starts_at_0_3_and_its_first_gap_makes_that_0_794():
    robot = Robot()
    robot.pipeline.rates.evidence = lambda reading: 0.0  # leaves only what discovery adds
    assert robot.drive(-3, 0).found[0].prior == pytest.approx(0.27 / 0.34)


def test_a_discovered_door_that_shuts_stays_and_is_closed():
    robot = Robot().drive(-4, 3)
    robot.scene = office(0)
    robot.drive(3, -3).drive(-3, 0)
    assert robot.told["door_1"].state == "closed"
    assert robot.masked(0, 1.1)


def test_a_door_that_was_shut_for_long_is_found_at_full_width_once_it_opens():
    robot = Robot(office(0)).drive(-3, 3).drive(3, -1.5)
    assert not robot.found
    robot.scene = office(90)
    (door,) = robot.drive(-1.5, 2).found
    assert abs(door.span[2] - door.span[0]) > 0.7


def test_a_parked_robot_finds_the_doorway_in_front_of_it():
    assert len(Robot().stay(15).found) == 1


def test_a_double_doorway_is_found_unless_it_is_wider_than_the_setting():
    assert len(Robot(office(None, width=1.7)).drive(-4, 3).found) == 1
    assert not Robot(office(None, width=1.7), max_door_width=1.2).drive(-4, 3).found


FURNITURE = {
    "two desks": [*box(-1.15 + 1j, 1.4, 0.7), *box(1.15 + 1j, 1.4, 0.7)],
    "two shelves": [*box(-0.95 + 1j, 1, 0.3), *box(0.95 + 1j, 1, 0.3)],
    "an aisle": [*box(-2.5 + 3j, 4, 4), *box(2.5 + 3j, 4, 4)],
    "a niche": [(-8 + 1j, -0.45 + 1j), *pairwise([-0.45 + 1j, -0.45 + 1.6j, 0.45 + 1.6j, 0.45 + 1j, 8 + 1j])],
}


@pytest.mark.parametrize("kind", FURNITURE)
def test_gaps_between_furniture_are_not_doors(kind):
    robot = Robot(Scene([*box(2j, 16, 10), *FURNITURE[kind]], chair(2 - 1.5j)))
    assert not robot.drive(-4, 4).drive(4, -4).found


def test_a_door_whose_walls_go_is_dropped_and_gets_its_name_back_with_them():
    robot = Robot().drive(-3, 3)
    robot.scene = Scene(box(2j, 16, 6))
    for _ in range(2):
        robot.drive(3, -3).drive(-3, 3)
    assert (robot.told["door_1"].p_wall, robot.events[-1], robot.found) == (1, ("door_1", "dropped"), [])
    robot.scene = office()
    assert [door.name for door in robot.drive(3, -3).found] == ["door_1"]


def test_a_moment_of_bad_localization_adds_no_door_and_moves_none():
    robot = Robot().drive(-3, -0.5)
    robot.error = Pose(1.5, 0.3)
    robot.drive(-0.4, 0.1).error = Pose()
    assert [same_place(door.span, DOOR) for door in robot.drive(0.2, 4).found] == [True]


def test_with_a_door_file_only_always_discovers_and_never_a_listed_door_again(tmp_path):
    elsewhere = door_file(tmp_path, door_1=(5, -1, 6, -1))
    assert not Robot(doors_file=elsewhere).drive(-3, 2).found
    assert [door.name for door in Robot(doors_file=elsewhere, discover="always").drive(-3, 2).found] == ["door_2"]
    assert not Robot(doors_file=door_file(tmp_path), discover="always").drive(-3, 2).found
    assert not Robot(discover="never").drive(-3, 2).found


def test_doors_move_to_the_map_frame_once_the_robot_is_localized():
    robot = Robot(poses="odom").drive(-3, 2)
    assert (robot.news[-1].frame, len(robot.found)) == ("odom", 1)
    robot.poses, robot.error = "map", Pose(x=50)
    robot.drive(2, -3)
    assert robot.told["door_1"].state == "dropped"
    assert (robot.news[-1].frame, robot.found[0].span[0]) == ("map", pytest.approx(50, abs=0.6))


@pytest.mark.parametrize("lidar", LIDARS)
def test_with_no_pose_the_door_ahead_is_open_then_closed_and_a_wall_is_a_wall(lidar):
    robot = Robot(office(extra=NEAR_WALL), lidar, poses=None).stay(3, at=0.1 - 0.5j)
    assert (robot.told["ahead"].state, robot.told["ahead"].clear_width) == ("open", pytest.approx(0.85, abs=0.15))
    assert robot.table[0, :2] == pytest.approx([1.5, 0.1], abs=0.15)
    robot.scene = office(0)
    assert robot.stay(10).told["ahead"].state == "closed"
    assert robot.drive(0.1 - 0.5j, 3 - 0.5j).drive(3 - 0.5j, 3).told["ahead"].state == "wall"
    assert "only the door ahead" in robot.pipeline.problems["pose"]


def test_the_door_ahead_ends_when_a_pose_comes():
    robot = Robot(poses=None).stay(3)
    robot.poses = "map"
    assert robot.stay(1).told["ahead"].state == "dropped"
    assert "pose" not in robot.pipeline.problems


def test_most_doorways_of_a_real_corridor_are_found_in_one_pass(data):
    robot = Robot()
    with gzip.open(data / "doors/freiburg-079.log.gz", "rt") as log:
        lines = [line for line in log if line.startswith("FLASER")][:450]
    for line in lines:
        *ranges, x, y, robot.yaw = map(float, line.split()[2:365])
        robot.place = complex(x, y)
        robot.move()
        robot.feed(Scan(robot.stamp, "laser", -np.pi / 2, np.pi / 360, 0.05, 30.0, np.array(ranges, np.float32)))
    known = np.loadtxt(data / "doors/freiburg-079.csv", delimiter=",", skiprows=1)[:, 1:]
    assert sum(any(same_place(door.span, span) for door in robot.found) for span in known) >= 10
    assert len(robot.found) <= 18
