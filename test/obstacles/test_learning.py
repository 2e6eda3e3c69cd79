from dataclasses import replace

import numpy as np
import pytest
from support.lidar_rig import PLAIN, SQUARE, Rig, drive, removed, room

from robo_ml.demo.lidar import LIDARS
from robo_ml.demo.phantoms import Crosstalk, Speckle
from robo_ml.demo.scene import Truth, Walker
from robo_ml.perception.obstacles.features import Label
from robo_ml.perception.obstacles.results import Correction
from robo_ml.perception.samples import Contact


def crosstalk(*_):
    return [Crosstalk()]


def clean_air(*_):
    return []


def test_learning_beats_frozen_weights_on_a_kind_they_never_met():
    moments = drive("safety", 900, seed=1, weather=crosstalk)
    frozen, learning = (Rig(freeze=freeze).play(moments)[600:] for freeze in (True, False))
    assert removed(learning) > removed(frozen) + 0.2
    assert removed(learning, Truth.WALKER) < 0.02
    assert removed(learning, Truth.SOLID, Truth.THIN) < 0.005


def test_clean_air_does_not_erase_what_was_learned():
    rig, moments = Rig(), drive("safety", 900, seed=1, weather=crosstalk)
    learned = removed(rig.play(moments)[600:])
    for stretch in [drive("safety", 200, seed=2, weather=clean_air)] * 10 + [moments[600:]]:
        rig.frames.clear()
        rig.pipeline.rewind()
        results = rig.play(stretch)
    assert removed(results) > learned - 0.1


@pytest.mark.parametrize("lidar", ["coarse", "hobby", "classic", "safety"])
def test_people_never_become_examples_of_phantoms(lidar):
    walkers = [Walker(-3 + 1j, 3 + 0.6j, 1.7), Walker(2 - 2.5j, 1 + 2j, 0.9), Walker(-1 - 2j, -2 + 2j, 0.4)]
    rig, labels = Rig(), []
    for n in range(200):
        judged, _ = rig.step(room(walkers=walkers), 0.003 * n + 0j, lidar=LIDARS[lidar])
        labels += list(judged.lesson.labels) if judged.lesson else []
    assert Label.PHANTOM not in labels
    assert labels.count(Label.MOVER) > 20


def test_freezing_leaves_the_state_alone_and_may_flip_while_running():
    rig, moments = Rig(footprint=SQUARE, freeze=True), drive("classic", 120, seed=3, odometry_error=0.05)
    start = rig.pipeline.state()
    rig.play(moments[:60])
    rig.feed(Contact(moments[59].scan.stamp, True))
    rig.feed(Correction(moments[59].scan.stamp, "laser", np.zeros((1, 3)), True))
    np.testing.assert_equal(rig.pipeline.state(), start)
    rig.pipeline.settings = rig.pipeline.settings.changed({"freeze": False})
    rig.play(moments[60:])
    assert (rig.pipeline.state()["classifier"]["logistic"]["weights"] != start["classifier"]["weights"]).any()


def wisp(rig, place, beam=180, distance=1.2):
    """A step in which one beam returns from a fixed spot ahead."""
    scan, _ = rig.look(room(), place)
    if distance - place.real > 0.35:
        scan.ranges[beam] = distance - place.real
    return rig.judge(scan)


@pytest.mark.parametrize(
    ("bumper", "settings", "taught"),
    [(False, {"footprint": SQUARE}, True), (None, {"footprint": SQUARE}, False), (True, {"footprint": SQUARE}, False),
     (False, {}, False)],
    ids=["no contact", "silent bumper", "contact", "no footprint"],
)  # fmt: skip
def test_a_spot_driven_over_without_contact_was_a_phantom(bumper, settings, taught):
    rig = Rig(**settings)
    for n in range(30):
        if bumper is not None:
            rig.feed(Contact(rig.stamp, bumper and n == 17))
        wisp(rig, 0.05 * n + 0j)
    assert bool(rig.pipeline.teacher.taught["driven over"]) == taught


def test_a_person_who_steps_aside_is_not_driven_over():
    rig = Rig(footprint=SQUARE)
    for n in range(30):
        rig.feed(Contact(rig.stamp, False))
        rig.step(room([(1.2 + 0.1j, 0.06), (1.2 - 0.1j, 0.06)] if n < 12 else []), 0.05 * n + 0j)
    assert rig.pipeline.teacher.taught["hindsight"]
    assert not rig.pipeline.teacher.taught["driven over"]


def speck_after(teach, **settings):
    """The probability of a lone new return just ahead, after `teach` has followed a few like it."""
    rig = Rig(**settings)
    for n in range(100):
        scan, _ = rig.look(room(), 1 + 0j)
        if n % 20 == 19:
            scan.ranges[180] = 0.33
        judged = rig.judge(scan)
        if n % 20 == 19:
            teach(rig)
    return judged.probability[180]


def test_a_bump_teaches_that_the_return_there_was_real():
    untold = speck_after(lambda _: None, footprint=SQUARE)
    assert speck_after(lambda rig: rig.feed(Contact(rig.stamp, True)), footprint=SQUARE) > 2 * untold


def test_corrections_teach_in_both_directions():
    def says(real, x=1.33):
        return lambda rig: rig.feed(Correction(rig.stamp, "odom", np.array([[x, 0, 0.0]]), real))

    untold = speck_after(lambda _: None)
    assert speck_after(says(False)) < untold < speck_after(says(True)) / 2
    assert speck_after(says(True, x=2.0)) == untold


def test_a_correction_in_an_unknown_frame_is_named():
    rig = Rig()
    rig.step(room())
    rig.feed(Correction(rig.stamp, "camera", np.zeros((1, 3)), True))
    assert "'camera'" in rig.pipeline.problems["corrections"]


def taught_state():
    rig = Rig()
    [rig.step(room(), phantoms=[Speckle()]) for _ in range(60)]
    return rig.pipeline.state()


def test_state_comes_back_whole():
    rig, state = Rig(), taught_state()
    rig.pipeline.restore(state)
    np.testing.assert_equal(rig.pipeline.state(), state)
    [rig.step(room()) for _ in range(15)]
    assert rig.pipeline.foreign is None


@pytest.mark.parametrize(("lidar", "named"), [({"frame": "rear"}, "'rear'"), ({"beams": 1080}, "0.33")])
def test_state_from_another_lidar_is_dropped_and_named(lidar, named):
    rig = Rig(freeze=True)
    rig.pipeline.restore(taught_state())
    [rig.step(room(), lidar=replace(PLAIN, **lidar)) for _ in range(12)]
    assert named in rig.pipeline.foreign
    np.testing.assert_equal(rig.pipeline.state(), Rig().pipeline.state())


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [("body", "parts", np.zeros((3, 2))), ("classifier", "features", ["other"]), ("classifier", "offsets", np.zeros(1)),
     ("calibration", "counts", np.full((3, 100), np.nan))],
)  # fmt: skip
def test_state_that_does_not_fit_is_refused(part, key, value):
    state = Rig().pipeline.state()
    state[part][key] = value
    with pytest.raises(ValueError, match=key):
        Rig().pipeline.restore(state)
