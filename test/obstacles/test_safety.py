"""The guarantees, under weights that are as bad as can be."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.lidar_rig import PLAIN, Rig, removed, room

from robo_ml.demo.phantoms import Dust, Speckle
from robo_ml.demo.scene import Scene, Truth, Walker, chair
from robo_ml.perception.obstacles import pipeline
from robo_ml.perception.obstacles.classifier import shipped

WEIGHT_SEEDS = st.none() | st.integers(0, 10**6)
LIDARS = st.builds(replace, st.just(PLAIN), beams=st.integers(180, 1500), field=st.sampled_from([240, 360]))


def hostile_rig(seed):
    rig = Rig(loss_budget=0.05, freeze=True)
    if seed is None:
        rig.distrust_everything()
    else:
        rig.use_weights(np.random.default_rng(seed).normal(-1, 20, len(shipped()["weights"])))
    return rig


@given(WEIGHT_SEEDS, LIDARS, st.floats(0, 0.1), st.floats(-0.2, 0.2), st.booleans())
def test_a_return_that_the_last_two_scans_had_is_kept(seed, lidar, stride, turn, odometry):
    rig, scene, clouds, repeated = hostile_rig(seed), room(chair(1 + 1j)), [], 0
    for n in range(6):
        place, yaw = (stride * n + 0j, turn * n) if odometry else (0j, 0.0)
        judged, _ = rig.step(scene, place, yaw, [Dust(-1 + 0.5j, 0.3, 0.1)], lidar, odometry)
        hits = np.isfinite(judged.scan.ranges)
        clouds.append(place + judged.points(hits) * np.exp(1j * yaw))
        if n >= 2:
            doomed = clouds[-1][judged.phantom[hits]]
            gaps = [abs(doomed[:, None] - earlier).min(axis=1) for earlier in clouds[-3:-1]]
            repeated += (np.maximum(*gaps) <= 0.02).sum()
    assert repeated == 0


@given(WEIGHT_SEEDS, LIDARS, st.floats(0.05, 0.15), st.floats(0, 2), st.floats(0, 6.3), st.floats(0.6, 1.6))
def test_a_smooth_segment_is_never_wholly_removed_twice_running(seed, lidar, radius, speed, course, distance):
    rig, gone = hostile_rig(seed), []
    for n in range(10):
        centre = distance + 0.3 + speed * (n - 6) / 10 * np.exp(1j * course)
        judged, truth = rig.step(room([(centre, radius)] if n > 2 else []), lidar=lidar, phantoms=[Speckle(0.002)])
        beams = np.flatnonzero(truth == Truth.SOLID)
        beams = beams[abs(judged.points(truth == Truth.SOLID) - centre) < radius + 0.02]
        whole = len(beams) >= 3 and np.ptp(beams) == len(beams) - 1
        gone.append(whole and judged.phantom[beams].all())
    assert not any(first and second for first, second in pairwise(gone))


def test_hostile_weights_do_remove_a_walker_in_single_scans():
    """So the test above has something to hold back."""
    rig, scene = hostile_rig(None), room(walkers=[Walker(1 - 2j, 1 + 2j, 1.5, head_start=-149)])
    shares = [removed([rig.step(scene)], Truth.WALKER) for _ in range(12)]
    assert max(shares) == 1
    assert all(min(pair) < 1 for pair in pairwise(shares))


def test_removing_most_smooth_surfaces_passes_the_scan_through():
    rig = hostile_rig(None)
    for n in range(4):
        judged, _ = rig.step(Scene(posts=[((1 + 0.2 * n) * np.exp(1j * k), 0.08) for k in range(5)]), odometry=True)
    assert judged.passed_through
    np.testing.assert_equal(judged.ranges, judged.scan.ranges)
    assert "most smooth surfaces" in rig.pipeline.problems["scan"]


def test_dust_may_be_over_half_of_the_returns():
    rig, scene = Rig(), Scene(walls=[(3 - 2j, 3 + 2j)])
    results = [rig.step(scene, phantoms=[Dust(0j, 1.5, 2.0)]) for _ in range(20)][2:]
    assert np.mean([judged.removed / judged.returns for judged, _ in results]) > 0.5
    assert not rig.pipeline.past_problems


def test_weights_that_are_not_numbers_pass_the_scan_through():
    rig = Rig()
    rig.pipeline.teacher.classifier.logistic.weights[0] = np.nan
    results = [rig.step(room(), phantoms=[Speckle()]) for _ in range(5)]
    assert removed(results) == 0
    assert "not a number" in rig.pipeline.problems["scan"]


def test_any_fault_passes_the_scan_through_and_work_resumes(monkeypatch):
    rig = Rig()
    [rig.step(room(), phantoms=[Speckle()]) for _ in range(5)]
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "write_probabilities", lambda *_: 1 / 0)
        judged, _ = rig.step(room(), phantoms=[Speckle()])
    np.testing.assert_equal(judged.ranges, judged.scan.ranges)
    assert "ZeroDivisionError" in rig.pipeline.problems["scan"]
    assert removed([rig.step(room(), phantoms=[Speckle()]) for _ in range(25)]) > 0.5
    assert not rig.pipeline.problems
