import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support.floors import Robot

from robo_ml.errors import InputError
from robo_ml.perception.atlas import UNKNOWN_MAP
from robo_ml.perception.samples import Imu, MapSeen, Odometry, Signal
from robo_ml.perception.store import read_state, write_state
from robo_ml.perception.terrain import ground
from robo_ml.perception.terrain.pipeline import Naming
from robo_ml.perception.terrain.settings import TerrainSettings


def cost_at(mask, x):
    return mask.costs[int((0.1 - mask.origin[1]) / mask.resolution), int((x - mask.origin[0]) / mask.resolution)]


def last_mask(readings):
    return [reading.mask for reading in readings if reading.mask][-1]


def localized(**more):
    robot = Robot(**more)
    robot.localized = True
    return robot


def test_state_survives_the_file(learned, tmp_path):
    write_state(tmp_path / "terrain.npz", learned[0])
    np.testing.assert_equal(Robot(state=read_state(tmp_path / "terrain.npz")).pipeline.state(), learned[0])


@pytest.mark.parametrize("other", [{"rate": 400}, {"streams": ["tactile"]}])
def test_state_from_other_sensors_is_noticed_and_never_applied(learned, other):
    robot = Robot(state=learned[0], **other)
    assert {reading.cluster for reading in robot.drive("tile", 20)} == {-1}
    assert "learned with imu" in robot.pipeline.problems["sensors"]
    robot.drive("tile", 25)
    assert "imu" in robot.pipeline.foreign
    assert robot.pipeline.surfaces.ids == [0]


def test_a_pad_of_another_size_is_foreign_at_once_but_frozen_state_is_kept():
    state = Robot(["tactile"]).tour(seconds=8).pipeline.state()
    assert "16 channels" in Robot(["tactile"], state, taxels=20).tour(["tile"], 3).pipeline.foreign
    frozen = Robot(["tactile"], state, taxels=20, freeze=True)
    assert frozen.ids(["tile"]) == [-1]
    np.testing.assert_equal(frozen.pipeline.state(), state)


def test_a_known_sensor_that_slows_down_for_a_while_loses_nothing(learned):
    robot = Robot(state=learned[0]).tour(["tile"], 5)
    robot.rate = 30
    robot.drive("tile", 60)
    robot.rate = 100
    robot.drive("tile", 15)
    assert robot.ids() == learned[1]
    assert not robot.pipeline.foreign


@pytest.mark.parametrize(
    ("part", "key"),
    [
        ("memory", "tags"),
        ("memory", "pairs"),
        ("clusters", "centre_ids"),
        ("clusters", "shapes"),
        ("clusters", "unit_centres"),
    ],
)
@pytest.mark.parametrize(
    "damage", [lambda a: a[1:], lambda a: np.full(a.shape, 1e6 if a.dtype.kind == "i" else np.nan)]
)
def test_damaged_state_is_refused(learned, part, key, damage):
    state = copy.deepcopy(learned[0])
    state["surfaces"][part][key] = damage(state["surfaces"][part][key])
    with pytest.raises(ValueError, match="saved"):
        Robot(state=state)


def test_the_mask_follows_measured_roughness_and_is_never_lethal():
    robot = localized(map_name="yard", mask_roughness=1.5)
    readings = robot.drive("carpet", 10) + robot.drive("gravel", 10) + robot.drive("gravel", 25, speed=0.0)
    mask = last_mask(readings)
    assert 0 < cost_at(mask, 3) <= 10
    assert cost_at(mask, 8) == mask.costs.max() == 70
    assert cost_at(mask, 12) == -1
    assert not any(reading.mask for reading in readings[-20:])  # only on change
    np.testing.assert_equal(
        last_mask(localized(state=robot.pipeline.state(), map_name="yard", mask_roughness=1.5).drive("tile", 2)), mask
    )


def test_the_map_is_applied_only_in_the_map_that_it_was_made_in():
    walls = np.arange(100)
    robot = localized().tour(["gravel"], 10)
    assert robot.pipeline.problems["map"] == UNKNOWN_MAP
    robot.feed([MapSeen(robot.stamp, walls)])
    for cells, applied in (walls, True), (walls + 5000, False):
        later = localized(state=robot.pipeline.state())
        later.feed([MapSeen(later.stamp, cells)])
        assert (last_mask(later.drive("tile", 2, speed=0.0)).costs.max() > 0) == applied


def test_what_is_measured_in_the_odometry_frame_is_shown_but_not_saved():
    robot = Robot(map_name="yard")
    readings = robot.drive("gravel", 15)
    assert (readings[-1].frame, last_mask(readings).costs.max() > 0) == ("odom", True)
    assert not len(robot.pipeline.state()["atlas"]["pages"][0]["places"]["tiles"])


def test_a_long_route_keeps_the_map_and_the_mask_bounded():
    route = ground.Ground(0.25)
    for step in range(3000):
        route.measure((step * 3.0, step * 3.0), (step * 3.0 + 3, step * 3.0 + 3), 1.0)
    assert len(route.tiles) == ground.MOST_TILES
    assert route.mask((9000.0, 9000.0), 3.0, 70).costs.shape == (17 * 32, 17 * 32)


def test_a_jump_back_in_time_keeps_what_was_learned(learned):
    robot = Robot(state=learned[0]).tour(seconds=3)
    robot.pipeline.rewind()
    robot.pipeline.frames.clear()
    robot.stamp = 10.0
    assert robot.ids() == learned[1]


def test_extra_streams_need_a_topic_and_a_field():
    with pytest.raises(InputError, match="topic:field"):
        TerrainSettings(extra_streams=("battery",))


numbers = st.floats()
garbage = st.one_of(
    st.builds(Imu, st.just(0.0), st.just("imu"), st.tuples(*[numbers] * 6)),
    st.builds(Odometry, st.just(0.0), st.just("odom"), st.just("base_link"), st.none(), numbers, numbers),
    st.builds(
        Signal,
        st.just(0.0),
        st.sampled_from(["tactile", "wrench", "joint_states"]),
        arrays(np.float64, array_shapes(max_dims=2, min_side=0, max_side=3)),
    ),
    st.builds(Naming, st.just(0.0), st.text()),
)


@settings(max_examples=25)
@given(st.lists(garbage, min_size=1, max_size=6), st.sampled_from([0.0, 0.02, 0.3, 1e5]), st.booleans())
def test_garbage_neither_crashes_it_nor_poisons_what_it_knows(learned, bad, step, fresh):
    robot = Robot(state=None if fresh else learned[0])
    for count in range(500):
        robot.stamp += step
        sample = copy.copy(bad[count % len(bad)])
        sample.stamp = robot.stamp
        robot.feed([sample])
    later = Robot(state=robot.pipeline.state(), freeze=True)
    if not fresh and not robot.pipeline.foreign:
        assert later.ids() == learned[1]
