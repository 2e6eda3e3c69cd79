"""What a node keeps, and what it does when it cannot."""

import resource

import numpy as np
import pytest
from support.tours import scans

from robo_ml.demo.tour import SCAN
from robo_ml.messages.wiring import Topic
from robo_ml.perception.statefile import read_state

services = pytest.importorskip("std_srvs.srv")
DRIVE = scans(90)


def learned(node):
    return node.running.intake.stages[0].pipeline.state()


def same(first, second):
    try:
        np.testing.assert_equal(first, second)
    except AssertionError:
        return False
    return True


def keeps_publishing(rig):
    heard = rig.listen(Topic("obstacles/scan", SCAN.type))
    return rig.until(lambda: heard, lambda: rig.deliver(DRIVE[:1]))


@pytest.fixture
def folder(rig, tmp_path):
    return tmp_path / "robo_ml" / rig.namespace[1:]


def test_learning_survives_a_restart(rig):
    first = rig.start("obstacles")
    fresh = learned(first)
    rig.deliver(DRIVE[:30])
    before = learned(first)
    first.stop()
    assert not same(before, fresh)
    assert same(learned(rig.start("obstacles")), before)


def test_save_reset_and_rollback(rig, folder):
    node = rig.start("obstacles")
    fresh = learned(node)
    rig.deliver(DRIVE[:30])
    assert rig.call(node, "rollback", services.Trigger).success
    assert same(learned(node), fresh)
    rig.deliver(DRIVE[30:60])
    good = learned(node)
    assert rig.call(node, "save", services.Trigger).success
    rig.deliver(DRIVE[60:])
    latest = learned(node)
    assert "set-aside" in rig.call(node, "reset", services.Trigger).message
    assert same(learned(node), fresh)
    assert same(read_state(folder / "set-aside/obstacles.1.npz"), latest)
    assert rig.call(node, "rollback", services.Trigger).success
    assert same(learned(node), good)
    assert keeps_publishing(rig)


def test_freezing_stops_learning_and_loses_nothing(rig, folder):
    node = rig.start("obstacles")
    rig.deliver(DRIVE[:30])
    assert rig.call(node, "freeze", services.SetBool, data=True).success
    before = learned(node)
    rig.deliver(DRIVE[30:60])
    assert node.get_parameter("freeze").value
    node.stop()
    assert same(read_state(folder / "obstacles.npz"), before)


def test_state_is_saved_periodically(rig, folder):
    rig.start("obstacles", save_period=0.1)
    assert rig.until((folder / "obstacles.previous.npz").exists)


def test_a_folder_that_cannot_be_written_is_reported_and_work_goes_on(rig, tmp_path):
    (tmp_path / "file").touch()  # permissions do not stop root
    node = rig.start("obstacles", state_dir=str(tmp_path / "file"))
    assert "cannot write" in rig.diagnosis("nothing will be saved").message
    assert not rig.call(node, "save", services.Trigger).success
    assert keeps_publishing(rig)


def test_a_save_that_runs_out_of_room_is_reported_and_work_goes_on(rig, folder):
    node = rig.start("obstacles")
    assert rig.call(node, "save", services.Trigger).success
    good, limits = (folder / "obstacles.npz").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2, limits[1]))
    try:
        with pytest.raises(ValueError, match="cannot save"):
            node.running.save()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    rig.diagnosis("cannot save")
    assert keeps_publishing(rig)
    assert (folder / "obstacles.npz").read_bytes() == good


def test_a_second_node_on_the_same_folder_works_but_never_writes(rig, folder):
    rig.start("obstacles")
    second = rig.start("obstacles")
    rig.diagnosis("another process")
    second.stop()
    assert not (folder / "obstacles.npz").exists()


def test_damaged_state_is_named_in_the_diagnostics(rig, folder):
    folder.mkdir(parents=True)
    (folder / "obstacles.npz").write_text("junk")
    rig.start("obstacles")
    assert "set-aside" in rig.diagnosis("obstacles.npz cannot be used").message
    assert keeps_publishing(rig)
