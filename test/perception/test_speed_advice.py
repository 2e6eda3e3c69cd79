from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robo_ml.demo import speed_trial
from robo_ml.errors import InputError
from robo_ml.perception.frames import Frames
from robo_ml.perception.statefile import read_state, write_state
from robo_ml.perception.terrain.advice import ROWS, SHARES
from robo_ml.perception.terrain.limits import Limit
from robo_ml.perception.terrain.pipeline import TerrainPipeline
from robo_ml.perception.terrain.settings import TerrainSettings

ON = {"speed_advice": True, "max_speed": 1.0, "vibration_budget": 1.0}


def smooth(speed):
    return 0.5 * speed


def rough(speed):
    return 2.2 * speed


class Car:
    """The advice, with a controller that acts as Nav2's do: the last message wins, and 0 is no limit."""

    def __init__(self, top=1.0, **settings):
        self.pipeline = TerrainPipeline(TerrainSettings(**ON | settings), Frames())
        self.advice, self.top, self.speed, self.stamp, self.sent = self.pipeline.advice, top, top, 100.0, []
        self.hops = []

    def obey(self, limits):
        for limit in limits:
            self.speed = (self.top * limit.value / 100 if limit.percentage else limit.value) or self.top
        return list(limits)

    def upstream(self, value, percentage=True):
        [limit] = self.obey([Limit(self.stamp, value, percentage)])
        self.sent += self.obey(self.pipeline.feed(limit))

    def drive(self, floor, windows=40, cluster=0):
        for _ in range(windows):
            self.stamp += 0.5
            self.hops = [*self.hops[-2:], floor(self.speed)]
            self.sent += self.obey(self.advice.advise(self.stamp, cluster, self.speed, np.mean(self.hops)))
        return self.speed

    def change(self, **settings):
        self.pipeline.settings = self.pipeline.settings.changed(settings)


def test_it_is_off_unless_asked_for():
    car = Car(speed_advice=False)
    car.upstream(50)
    car.drive(rough)
    assert car.sent + list(car.pipeline.farewell()) == []
    assert not TerrainSettings().speed_advice


@pytest.mark.parametrize("lacking", ["max_speed", "vibration_budget"])
def test_it_needs_a_maximum_and_a_budget(lacking):
    with pytest.raises(InputError, match=lacking):
        TerrainSettings(**ON | {lacking: 0.0})


@pytest.mark.parametrize(
    ("floor", "best"), [(smooth, 1.0), (rough, 0.4), (lambda v: 2.5 * v**2, 0.6), (lambda _: 9, 0.2)]
)
def test_each_cluster_gets_the_fastest_limit_within_budget(floor, best):
    car = Car()
    car.drive(smooth, cluster=7)
    assert car.drive(floor, 200) == pytest.approx(best)
    assert len({car.drive(floor, 1) for _ in range(200)}) == 1
    assert car.advice.limits() == pytest.approx({7: 1.0, 0: best})


def test_a_known_cluster_is_slowed_for_before_it_is_felt():
    car = Car()
    car.drive(rough, cluster=1)
    car.drive(smooth, cluster=2)
    assert car.drive(smooth, 1, cluster=1) == pytest.approx(0.4)


def test_it_explores_only_when_told_to_and_finds_more_speed_that_way():
    def humming(speed):
        """Mostly the motors' own vibration, so more speed adds less than it seems it would."""
        return 0.92 if speed < 0.65 else 2.5

    car = Car()
    car.drive(humming, 200)
    assert {car.drive(humming, 1) for _ in range(300)} == {0.4}
    car.change(advice_explores=True)
    assert len({car.drive(humming, 1) for _ in range(2500)}) > 3
    car.change(advice_explores=False)
    assert car.drive(humming, 300) == pytest.approx(0.6)


def test_the_limit_is_repeated_every_second():
    car = Car()
    car.drive(smooth, 21)
    assert np.diff([limit.stamp for limit in car.sent]).tolist() == [1.0] * 10


@pytest.mark.parametrize(("value", "percentage", "speed"), [(30, True, 0.3), (0.25, False, 0.25), (80, True, 0.4)])
def test_the_lower_limit_holds_and_the_upstream_one_returns_on_exit(value, percentage, speed):
    car = Car()
    car.drive(rough)
    car.upstream(value, percentage)
    assert car.speed == pytest.approx(speed)
    assert car.drive(rough) == pytest.approx(speed)
    assert car.pipeline.farewell() == [Limit(car.stamp, value, percentage)]
    assert car.pipeline.farewell() == []


def test_when_upstream_lifts_its_limit_ours_returns_at_once():
    car = Car()
    car.drive(rough)
    car.upstream(0.0)
    assert car.speed == pytest.approx(0.4)
    assert [limit.value for limit in car.pipeline.farewell()] == [0.0]


def test_a_limit_set_before_we_listened_is_not_lifted():
    car = Car()
    car.speed = 0.3
    assert car.drive(smooth) == 0.3
    assert car.sent + list(car.pipeline.farewell()) == []
    assert "upstream_limit_topic" in car.pipeline.problems["advice"]
    car.upstream(0.0)
    assert car.drive(rough, 100) == pytest.approx(0.4)
    assert not car.pipeline.problems


def test_with_no_upstream_it_does_not_wait():
    car = Car(upstream_limit_topic="")
    car.speed = 0.7
    assert car.drive(rough) == pytest.approx(0.4)


def test_the_upstream_limit_outlasts_a_jump_in_time():
    car = Car()
    car.upstream(30)
    car.pipeline.rewind()
    car.stamp, car.sent = 1.0, []
    assert car.drive(smooth) == pytest.approx(0.3)
    assert car.sent[0].stamp == 1.5


@pytest.mark.parametrize("bad", [nan, inf, -1.0])
def test_a_senseless_upstream_limit_is_replaced_by_the_last_good_one(bad):
    car = Car()
    car.upstream(30)
    car.upstream(bad)
    assert car.speed == pytest.approx(0.3)
    assert "ignored" in car.pipeline.problems["upstream limit"]


WINDOW = st.tuples(st.integers(-1, 3), st.floats() | st.floats(0, 1), st.floats() | st.floats(0, 3))
UPSTREAM = st.tuples(st.just(0.0) | st.floats(0.01, 150), st.booleans())


@given(st.lists(UPSTREAM | st.lists(WINDOW, min_size=1, max_size=1), max_size=30), st.sampled_from([0.5, 1.0, 2.0]))
def test_whatever_comes_it_only_ever_lowers_the_speed(steps, true_top):
    """Even with `max_speed` set wrong, and while exploring."""
    car, without_us = Car(true_top, advice_explores=True), Car(true_top)
    for step in steps:
        if isinstance(step, tuple):
            car.upstream(*step)
            without_us.obey([Limit(0.0, *step)])
        for window in step * 6 if isinstance(step, list) else ():
            car.stamp += 0.5
            car.sent += car.obey(car.advice.advise(car.stamp, *window))
        assert 0 < car.speed <= without_us.speed
    assert all(0 < limit.value <= (100 if limit.percentage else 1.0) for limit in car.sent)
    assert np.isfinite(car.advice.state()["values"]).all()
    car.obey(car.pipeline.farewell())
    assert car.speed == without_us.speed


def test_frozen_it_advises_but_neither_learns_nor_explores():
    car = Car(advice_explores=True)
    car.drive(rough, 100)
    car.change(freeze=True)
    before = car.advice.state()
    assert {car.drive(smooth, 1) for _ in range(200)} == {0.4}
    np.testing.assert_equal(car.advice.state(), before)


def test_values_are_saved_but_not_used_for_another_budget(tmp_path):
    def restarted(car, **settings):
        write_state(tmp_path / "state.npz", car.pipeline.state())
        (again := Car(**settings)).pipeline.restore(read_state(tmp_path / "state.npz"))
        return again

    car = Car()
    car.drive(rough)
    assert restarted(car).advice.limits() == {0: 0.4}
    assert restarted(restarted(car, speed_advice=False, max_speed=0.0)).advice.limits() == {0: 0.4}
    assert restarted(car, vibration_budget=2.0).advice.limits() == {}


def test_memory_is_bounded():
    car = Car()
    for cluster in range(2 * ROWS):
        car.drive(smooth, 6, cluster)
    assert len(car.advice.limits()) == ROWS


def test_without_odometry_it_says_so_and_learns_nothing():
    car = Car()
    for stamp in range(20):
        assert car.advice.advise(stamp / 2, 0, nan, 5.0) == []
    assert "odometry" in car.pipeline.problems["advice"]
    assert car.advice.limits() == {}


def test_it_beats_every_fixed_limit_in_the_demo_world():
    ours = speed_trial.advised(learning=150, scored=200)
    assert ours.over_budget <= speed_trial.TOLERATED
    for theirs in map(speed_trial.fixed, SHARES):
        assert ours.speed > 1.15 * theirs.speed or theirs.over_budget > 2 * speed_trial.TOLERATED
