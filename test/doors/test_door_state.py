"""What is saved, to which map it belongs, and what bad input cannot harm."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.office import DOOR, Robot, door_file, office

from robo_ml.errors import InputError
from robo_ml.messages.doors import WIRING
from robo_ml.perception.atlas import UNKNOWN_MAP
from robo_ml.perception.doors import export, pipeline, plan_loops, sight_loops, sweep_loops
from robo_ml.perception.doors.doorfile import read_doors
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import MapSeen, Scan
from robo_ml.perception.store import read_state, write_state

HERE, THERE = MapSeen(0, np.arange(100)), MapSeen(0, np.arange(500, 600))


@pytest.fixture
def saved(tmp_path):
    def through_a_file(robot):
        write_state(tmp_path / "doors.npz", robot.pipeline.state())
        return read_state(tmp_path / "doors.npz")

    return through_a_file


def mostly_shut(robot):
    robot.scene = office(0)
    for _ in range(8):
        robot.away(600).stay(0.6, at=0)
    return robot


def test_discovered_doors_come_back_with_their_map_and_no_other(saved):
    first = Robot()
    first.feed(HERE)
    again = Robot(state=saved(first.drive(-3, 2))).stay(1, at=50)
    assert not again.found
    again.feed(HERE)
    assert again.found == first.found
    again.stay(1, at=50).feed(THERE)
    assert again.stay(1).told["door_1"].state == "dropped"
    third = Robot(state=saved(again))
    third.feed(HERE)
    assert [door.name for door in third.drive(-3, 2).found] == ["door_1"]


def test_doors_without_a_map_or_in_the_odometry_frame_are_not_saved(saved):
    unmapped = Robot().drive(-3, 2)
    assert unmapped.pipeline.problems["map"] == UNKNOWN_MAP
    for robot in (unmapped, Robot(poses="odom", map_name="lab").drive(-3, 2)):
        assert robot.found
        assert not Robot(state=saved(robot), map_name="lab").found


@pytest.mark.parametrize("map_name", ["", "first floor"])
def test_a_listed_door_keeps_its_habit_when_renamed_but_not_when_moved(tmp_path, saved, map_name):
    state = saved(mostly_shut(Robot(doors_file=door_file(tmp_path), map_name=map_name)))
    path = door_file(tmp_path, lab=(4, 1, 5, 1), kitchen=DOOR)
    told = Robot(state=state, doors_file=path, map_name=map_name).stay(at=50).told
    assert (told["kitchen"].p_open < 0.25, told["lab"].p_open) == (True, pytest.approx(0.5, abs=0.01))


def test_a_run_with_another_door_file_loses_nothing(tmp_path, saved):
    first = Robot(map_name="lab").drive(-3, 2)
    second = Robot(state=saved(first), map_name="lab", doors_file=door_file(tmp_path, far=(9, 9, 10, 9))).stay()
    assert Robot(state=saved(second), map_name="lab").found == first.found


def test_listing_a_discovered_door_for_a_while_does_not_lose_it(tmp_path, saved):
    first = Robot(map_name="lab").drive(-3, 2)
    second = Robot(state=saved(first), map_name="lab", doors_file=door_file(tmp_path)).stay()
    assert [door.name for door in Robot(state=saved(second), map_name="lab").found] == ["door_1"]


def test_frozen_it_still_answers_and_the_state_stays(saved):
    state = saved(Robot(map_name="lab").drive(-3, 2))
    robot = mostly_shut(Robot(state=state, map_name="lab", freeze=True))
    assert robot.told["door_1"].state == "closed"
    np.testing.assert_equal(saved(robot), state)
    robot.pipeline.settings = replace(robot.pipeline.settings, freeze=False)
    assert saved(robot.drive(-1, 1))["hit_rates"]["counts"][0].sum() > 0


def test_another_lidar_starts_new_hit_rates_and_keeps_the_doors(saved):
    robot = Robot(state=saved(Robot(map_name="lab").drive(-3, 2)), map_name="lab")
    robot.lidar = replace(robot.lidar, frame="base_link")
    robot.stay(0.2)
    assert "'laser'" in robot.pipeline.foreign
    assert (len(robot.found), saved(robot)["hit_rates"]["counts"].sum()) == (1, 0)


@pytest.mark.parametrize(("column", "value"), [(1, np.nan), (1, 1e6), (5, 2.0), (7, -1.0)])
def test_impossible_saved_doors_are_refused_whichever_map_they_are_of(saved, column, value):
    state = saved(Robot(map_name="lab").drive(-3, 2))
    state["atlas"]["pages"][0]["places"]["doors"][0, column] = value
    with pytest.raises(ValueError, match="saved"):
        Robot(state=state, map_name="elsewhere")


def test_a_jump_back_in_time_keeps_the_doors_and_forgets_their_states():
    robot = Robot().drive(-3, 2)
    robot.stamp, robot.scene = 10.0, office(0)
    robot.frames.clear()
    robot.pipeline.rewind()
    assert robot.stay(1, at=50).told["door_1"].state == "unknown"
    assert robot.stay(1, at=0).told["door_1"].state == "closed"


def test_doors_are_exported_from_a_state_folder(tmp_path, saved):
    arguments = Namespace(state=tmp_path, map="", out=tmp_path / "out.yaml")
    with pytest.raises(InputError, match="there is no"):
        export.run(arguments)
    saved(Robot().drive(-3, 2))
    with pytest.raises(InputError, match="map_name"):
        export.run(arguments)
    saved(robot := Robot(map_name="lab").drive(-3, 2))
    export.run(arguments)
    frame, (door,) = read_doors(arguments.out)
    assert (frame, door.name, door.span) == ("map", "door_1", pytest.approx(robot.found[0].span, abs=0.001))
    with pytest.raises(InputError, match="exists"):
        export.run(arguments)
    with pytest.raises(InputError, match="Named maps: lab"):
        export.run(Namespace(state=tmp_path, map="attic", out=None))
    (tmp_path / "doors.npz").write_bytes(b"damaged")
    with pytest.raises(InputError, match="cannot be used"):
        export.run(arguments)


def test_work_on_a_scan_does_not_grow_with_doors_out_of_sight(tmp_path, monkeypatch):
    looks, look, counts = [], pipeline.look, []
    monkeypatch.setattr(pipeline, "look", lambda *arguments: looks.append(1) or look(*arguments))
    for many in (10, 3000):
        far = {f"d{i}": (20 + i % 50 * 3, i // 50 * 3, 21 + i % 50 * 3, i // 50 * 3) for i in range(many)}
        robot = Robot(doors_file=door_file(tmp_path, lab=DOOR, **far)).drive(-3, 3)
        counts.append(len(looks))
        looks.clear()
        assert max(len(news.changes) for news in robot.news[1:]) <= 3
        assert len(robot.table) == many + 1
    assert counts[0] == counts[1] > 0


def test_memory_does_not_grow_along_a_long_wall():
    robot = Robot(lidar="coarse")
    for lap in range(40):
        robot.error = Pose(x=1000.0 * lap)
        robot.drive(5, 6)
    building = robot.pipeline.building
    assert not building.register.doors
    assert len(building.discovery._candidates) < 10


any_float = st.floats()
any_ranges = arrays(np.float32, st.integers(0, 400), elements=st.floats(width=32) | st.floats(0, 4, width=32))
bad_scans = st.builds(
    dict,
    ranges=any_ranges,
    angle_min=any_float | st.just(0.0),
    step=any_float | st.floats(-0.03, 0.03),
    range_min=any_float | st.just(0.0),
    range_max=any_float | st.just(10.0),
    time_step=any_float,
)
places = st.floats(-2, 2) | st.floats(-1e8, 1e8)
moments = st.tuples(bad_scans, st.sampled_from([0, -0.5, 0.2, 5, 1e9]), places, places, any_float)


@pytest.mark.parametrize("poses", ["map", None])
@given(st.lists(moments, min_size=1, max_size=6))
def test_bad_samples_neither_crash_nor_poison_it(tmp_path_factory, poses, moments):
    path = door_file(tmp_path_factory.getbasetemp())
    robot = Robot(lidar="coarse", poses=poses, doors_file=path, discover="always", map_name="lab")
    for fields, gap, x, y, bearing in moments:
        robot.place = complex(x, y)
        robot.move(gap)
        robot.feed(Scan(robot.stamp, "laser", **fields))
        robot.bump(bearing)
    for news in robot.news:
        assert all(min(b[3:6]) >= 0 and sum(b[3:6]) == pytest.approx(1) for b in news.changes)
        assert all(build() for _, build in WIRING.outgoing(news))
    robot.poses = "map"
    assert robot.away(100).stay(1, at=0).lab.state == "open"
    Robot(state=robot.pipeline.state(), doors_file=path, map_name="lab")


def tables(columns):
    return arrays(np.float64, st.tuples(st.integers(0, 40), st.just(columns)), elements=any_float | st.floats(-2, 2))


@given(tables(3), tables(4), st.tuples(*[any_float | st.floats(-3, 70)] * 4))
def test_compiled_loops_stay_in_bounds_on_any_numbers(rays, segments, span):
    cells = np.zeros((64, 64), np.int8)
    plan_loops.draw(cells, *span[:2], rays, segments, 20, 120, 0, 1)
    assert cells.min() >= -8
    assert all(len(gap) == 4 for gap in plan_loops.gaps(cells, *span[:2], segments, 20, 8, 10, 40))
    assert 0 <= plan_loops.room(cells, *span, 99)[0] <= 40
    assert max(map(sum, plan_loops.strips(cells, *span, 30, 4))) <= 1
    assert sight_loops.measure(rays, segments, *span)[-1] >= 0
    assert sweep_loops.find_segments(rays, 0.01, 7.0, segments) <= len(segments)
