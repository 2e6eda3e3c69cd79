from dataclasses import replace

import numpy as np
import pytest
from support.floors import THREE, Robot, usual

from robo_ml.errors import InputError
from robo_ml.perception.terrain import memory, surfaces
from robo_ml.perception.terrain.pipeline import Naming


def test_three_floors_give_three_clusters(learned):
    state, ids = learned
    assert sorted(ids) == Robot(state=state).pipeline.surfaces.ids


@pytest.mark.parametrize("ids_from", ["kmeans", "som"])
def test_after_a_restart_the_answer_is_steady_and_follows_a_change_within_two_seconds(learned, ids_from):
    state, ids = learned
    robot = Robot(state=state, seed=1, ids_from=ids_from)
    for floor in 0, 1, 2, 0, 2, 1, 0:
        start = robot.stamp
        settled = [reading for reading in robot.drive(THREE[floor], 8) if reading.stamp >= start + 2]
        assert {reading.cluster for reading in settled} == {ids[floor]}
        assert np.median([reading.confidence for reading in settled]) > 0.9


def test_a_new_floor_is_novel_and_gets_its_own_cluster_within_seconds(learned):
    state, ids = learned
    robot = Robot(state=state, seed=1)
    assert np.median([reading.novelty for reading in robot.drive("tile", 10)]) < 1.2
    readings = robot.drive("grass", 12)
    assert readings[4].novelty > 1.5
    assert readings[4].confidence < 0.5
    assert len(new := {reading.cluster for reading in readings[14:]}) == 1
    assert not new & set(ids)
    assert robot.ids() == ids


def test_a_long_time_on_one_floor_forgets_no_other_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", 200)  # the drive is then over four times the memory, like an hour or two
    robot = Robot(rate=50).tour()
    ids = robot.ids()
    robot.drive("tile", 600)
    assert robot.pipeline.surfaces.memory.count == 200
    assert robot.ids() == ids
    assert len(set(ids)) == 3


def test_ids_hold_across_speeds():
    robot, speeds = Robot(), [0.3, 0.6, 0.2, 0.9, 0.4, 0.7]
    for floor in THREE * 2:
        for speed in speeds:
            robot.drive(floor, 6, speed=speed)
    assert robot.ids(speed=0.25) == robot.ids(speed=0.8)
    assert len(set(robot.ids())) == 3


def test_floors_that_are_each_driven_at_their_own_speed_stay_apart():
    robot = Robot()
    for floor, speed in [("tile", 0.8), ("carpet", 0.3)] * 3:
        robot.drive(floor, 20, speed=speed)
    assert robot.ids(["tile"], speed=0.8) != robot.ids(["carpet"], speed=0.3)


@pytest.mark.parametrize("seconds", [7, 10])
def test_two_floors_that_alternate_quickly_and_load_the_taxels_differently_stay_apart(seconds):
    assert len(set(Robot(["tactile"]).tour(THREE[:2] * 5, seconds).ids(THREE[:2]))) == 2


def test_taxels_without_odometry_learn_and_hold_across_pressure():
    robot = Robot(["tactile"])
    for floor in THREE * 2:
        for pressure in 1.0, 1.4, 0.7:
            robot.drive(floor, 8, pressure=pressure)
    assert robot.ids(pressure=0.8) == robot.ids(pressure=1.3)
    assert len(set(robot.ids())) == 3


def test_standing_still_learns_nothing_and_keeps_the_answer(learned):
    robot = Robot(state=learned[0])
    robot.drive("gravel", 5)
    robot.drive("gravel", 1, speed=0.0)
    before = robot.pipeline.state()
    assert {reading.cluster for reading in robot.drive("tile", 20, speed=0.0)} == {learned[1][2]}
    np.testing.assert_equal(robot.pipeline.state(), before)


def test_a_start_while_parked_does_no_harm():
    robot = Robot()
    assert {reading.cluster for reading in robot.drive("tile", 10, speed=0.0)} == {-1}
    assert len(set(robot.tour().ids())) == 3


def test_freeze_leaves_the_state_as_it_is(learned):
    robot = Robot(state=learned[0], freeze=True)
    robot.drive("grass", 15)
    robot.feed([Naming(robot.stamp, "lawn")])
    assert robot.ids() == learned[1]
    assert "freeze" in robot.pipeline.problems["name"]
    np.testing.assert_equal(robot.pipeline.state(), learned[0])


def test_the_same_samples_give_the_same_state():
    np.testing.assert_equal(*(Robot().tour(seconds=12).pipeline.state() for _ in range(2)))


def test_a_name_stays_with_its_floor_through_refits_and_restarts():
    robot = Robot()
    robot.drive("gravel", 15)
    robot.feed([Naming(robot.stamp, " loose  gravel\n")])
    robot.tour(["tile", "carpet", "wood", "tile"])
    robot = Robot(state=robot.pipeline.state())
    assert [robot.drive(floor, 5)[-1].label for floor in THREE] == ["", "", "loose gravel"]


def test_the_parts_of_a_split_cluster_keep_its_name(learned):
    robot = Robot(state=learned[0])
    for floor, cluster in zip(THREE, learned[1], strict=True):
        robot.pipeline.name(cluster, floor)
    robot.pipeline.adopt(6)
    assert all({reading.label for reading in robot.drive(floor, 10)[5:]} == {floor} for floor in THREE)
    robot.pipeline.adopt(1)  # differently named clusters are never merged
    assert [robot.drive(floor, 5)[-1].label for floor in THREE] == list(THREE)


def test_learning_goes_on_without_a_stream_that_stays_away(monkeypatch):
    monkeypatch.setattr(surfaces, "PATIENCE", 30)
    robot = Robot(["imu", "joint_states"]).tour(seconds=20)
    ids = robot.ids()
    robot.streams.remove("joint_states")
    robot.tour(seconds=8).tour(["grass"], 12)
    assert len({*ids, *robot.ids([*THREE, "grass"])}) == 4
    assert not robot.pipeline.problems


def test_a_name_sent_on_new_ground_waits_for_its_cluster(learned):
    robot = Robot(state=learned[0])
    robot.drive("tile", 5)
    robot.drive("grass", 2)
    robot.feed([Naming(robot.stamp, "lawn")])
    assert robot.drive("grass", 10)[-1].label == "lawn"
    assert [robot.drive(floor, 5)[-1].label for floor in THREE] == ["", "", ""]


def test_a_name_for_a_short_patch_does_not_go_to_the_next_floor(learned):
    robot = Robot(state=learned[0]).tour(["tile"], 5).tour(["grass"], 1.5)
    robot.feed([Naming(robot.stamp, "lawn")])
    robot.tour(["grass"], 0.5).tour(["tile"], 12)
    assert not robot.pipeline.surfaces.names
    assert "send the name again" in robot.pipeline.problems["name"]


@pytest.mark.parametrize("count", [2, 5])
def test_an_adopted_number_of_clusters_is_kept(learned, count):
    robot = Robot(state=learned[0])
    robot.pipeline.adopt(count)
    assert len(robot.pipeline.surfaces.ids) == count
    assert len(Robot(state=robot.pipeline.state()).tour(seconds=15).pipeline.surfaces.ids) == count
    with pytest.raises(InputError, match="64"):
        robot.pipeline.adopt(65)


def test_there_are_never_more_clusters_than_allowed():
    robot = Robot(max_clusters=2)
    assert {r.cluster for floor in (*THREE, "grass") for r in robot.drive(floor, 20)} == {0, 1}


def test_a_stream_that_stops_corrupts_nothing():
    robot = Robot(["imu", "joint_states", "odom"]).tour(THREE * 2, 20)
    ids = robot.ids()
    robot.streams.remove("imu")
    robot.drive("carpet", 2)
    before = robot.pipeline.state()["surfaces"]
    assert robot.ids() == ids
    assert "imu" in robot.pipeline.problems["silent"]
    np.testing.assert_equal(robot.pipeline.state()["surfaces"], before)
    robot.streams.add("imu")
    assert robot.ids() == ids
    assert "silent" not in robot.pipeline.problems


def test_a_stream_that_starts_late_is_used_once_it_has_felt_every_floor(learned):
    robot = Robot(["imu", "joint_states", "odom"], learned[0])
    surfaces = robot.pipeline.surfaces

    def in_use():
        return any("joint" in surfaces.memory.names[column] for column in surfaces.clusters.space.columns)

    assert not robot.tour(["tile"], 40).pipeline.foreign and not in_use()
    assert robot.tour(THREE * 2, 20).ids() == learned[1]
    assert in_use()


@pytest.mark.parametrize("stuck_at", [0.0, 4095.0, np.nan])
def test_a_taxel_that_dies_changes_no_answer(stuck_at):
    robot = Robot(["tactile"]).tour(THREE * 2, 15)
    for floor, cluster in zip(THREE, robot.ids(), strict=True):
        samples = robot.samples(floor, 15)
        for sample in samples:
            sample.values[7] = stuck_at
        assert usual(robot.feed(samples)) == cluster
    assert len(robot.pipeline.surfaces.ids) == 3


def test_ids_from_may_change_while_running(learned):
    robot = Robot(state=learned[0])
    robot.pipeline.settings = replace(robot.pipeline.settings, ids_from="som")
    clusters = robot.pipeline.surfaces.clusters
    other = np.flatnonzero(clusters.centre_ids != robot.ids(["tile"])[0])[0]
    clusters.unit_centres[:] = other
    assert robot.ids(["tile"]) == [clusters.centre_ids[other]]
