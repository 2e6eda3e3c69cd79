"""With default settings, on drives that the shipped weights were not fitted to."""

from dataclasses import replace

import numpy as np
import pytest
from support.lidar_rig import PLAIN, Rig, drive, removed, room

from robo_ml.demo.phantoms import Speckle
from robo_ml.demo.scene import Truth, chair
from robo_ml.perception.samples import Imu


@pytest.mark.parametrize("lidar", ["hobby", "spinner", "classic", "safety", "fast"])
@pytest.mark.parametrize("odometry_error", [0.05, None])
def test_most_phantoms_go_and_real_things_stay(lidar, odometry_error):
    results = Rig().play(drive(lidar, 120, seed=3, odometry_error=odometry_error))
    assert removed(results) > (0.5 if lidar == "hobby" else 0.75)
    assert removed(results, Truth.SOLID, Truth.THIN) < 0.005
    assert removed(results, Truth.THIN) < 0.1
    assert removed(results, Truth.WALKER) < 0.02


def test_lone_specks_go_with_no_transforms_at_all():
    rig, scene = Rig(mount=None), room(chair(1.5 + 0.5j))
    results = [rig.step(scene, phantoms=[Speckle(widest=1, reach=2)], odometry=False) for _ in range(30)][2:]
    assert removed(results) > 0.9
    assert removed(results, Truth.SOLID, Truth.THIN) == 0
    assert not rig.pipeline.past_problems


def test_the_same_scans_give_the_same_results():
    first, second = (Rig().play(drive("classic", 120, seed=3, odometry_error=0.05)) for _ in range(2))
    np.testing.assert_equal([j.probability for j, _ in first], [j.probability for j, _ in second])


def test_observe_only_judges_alike_and_alters_nothing():
    moments = drive("classic", 120, seed=3, odometry_error=0.05)
    watched, filtered = Rig(observe_only=True).play(moments), Rig().play(moments)
    for (seen, _), (acted, _), moment in zip(watched, filtered, moments, strict=True):
        np.testing.assert_equal(seen.phantom, acted.phantom)
        np.testing.assert_equal(seen.ranges, moment.scan.ranges)
        np.testing.assert_equal(acted.ranges, np.where(acted.phantom, np.nan, moment.scan.ranges))
    assert removed(watched) > 0.5


def test_a_smaller_budget_loses_less():
    moments = drive("hobby", 120, seed=3, odometry_error=None)
    none, small, large = (Rig(loss_budget=budget).play(moments) for budget in (0, 0.0002, 0.02))
    assert removed(none) == 0 < removed(small) < removed(large)
    assert removed(small, Truth.SOLID, Truth.THIN) < removed(large, Truth.SOLID, Truth.THIN)


def test_dim_phantoms_score_lower_where_there_are_intensities():
    def mean_score(lidar):
        rig = Rig(freeze=True)
        results = [rig.step(room(), phantoms=[Speckle(widest=3)], lidar=lidar) for _ in range(30)][2:]
        return np.concatenate([judged.probability[truth == Truth.SPECKLE] for judged, truth in results]).mean()

    assert mean_score(replace(PLAIN, phantom_shine=0.3)) < mean_score(replace(PLAIN, phantom_shine=1.5))


@pytest.mark.parametrize("imu", ["orientation", "gyro", None])
def test_a_floor_strike_goes_only_if_the_imu_shows_the_tilt(imu):
    rig, pitch = Rig(), 0.09
    for dip in [0.0] * 10 + [pitch]:
        for tick in range(1, 11 if imu else 0):
            now = dip * tick / 10
            orientation = (0, np.sin(now / 2), 0, np.cos(now / 2)) if imu == "orientation" else (0, 0, 0, 0)
            values = 0, 10 * dip, 0, -9.8 * np.sin(now), 0, 9.8 * np.cos(now)
            rig.feed(Imu(rig.stamp + tick / 100, "base_link", values, orientation))
        result = rig.step(room(), pitch=dip)
    assert removed([result], Truth.FLOOR) > 0.8 if imu else removed([result], Truth.FLOOR) < 0.1
    assert removed([result], Truth.SOLID) < 0.02


def test_sectors_give_the_nearest_real_obstacle_around_the_base():
    rig, scene = Rig(sectors=4), room([(1j, 0.1)])
    scene.walls = scene.walls[-4:]
    for _ in range(5):
        scan, _ = rig.look(scene, lidar=replace(PLAIN, field=180))
        scan.ranges[170] = 0.5 if rig.stamp > 100.45 else np.inf
        judged = rig.judge(scan)
    ranges, probability = judged.sectors()
    np.testing.assert_allclose(ranges, [np.nan, np.inf, np.inf, 0.9], atol=0.02)
    np.testing.assert_allclose(probability, [np.nan, 0, 0, 1], atol=0.02)
