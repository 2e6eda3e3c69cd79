import json
import multiprocessing
import os
import resource
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tally import Tally, tally

from robo_ml.errors import InputError
from robo_ml.perception import statefile
from robo_ml.perception.statefile import read_state, write_state
from robo_ml.perception.store import StateStore

leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.integers(0, 9).map(np.arange)
trees = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3))


def saved(folder, *counts):
    with StateStore(folder, "tally") as store:
        for count in counts:
            store.save(tally(count))
    return store


def loaded(folder, **options):
    with StateStore(folder, "tally", **options) as store:
        return store.load(Tally).count, " ".join(store.notes)


@given(trees)
def test_plain_data_comes_back_as_it_went(tmp_path_factory, tree):
    path = tmp_path_factory.getbasetemp() / "tree.npz"
    write_state(path, {"tree": tree})
    np.testing.assert_equal(read_state(path), {"tree": tree})


def test_a_pickle_is_never_loaded(tmp_path):
    index = json.dumps({"format": 1, "state": {"x": None}, "arrays": [["x"]]})
    np.savez(tmp_path / "x.npz", index=np.frombuffer(index.encode(), np.uint8), **{"0": np.array([{}])})
    with pytest.raises(ValueError, match="pickle"):
        read_state(tmp_path / "x.npz")


@pytest.mark.parametrize("harm", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:9000] + b"?" + b[9001:]])
def test_damaged_state_is_named_and_set_aside_and_the_save_before_loads(tmp_path, harm):
    store = saved(tmp_path, 1, 2)
    store.current.write_bytes(damaged := harm(store.current.read_bytes()))
    count, notes = loaded(tmp_path)
    assert count == 1
    assert f"{store.current} cannot be used" in notes
    assert [file.read_bytes() for file in (tmp_path / "set-aside").iterdir()] == [damaged]
    assert loaded(tmp_path) == (1, "")


def test_state_that_fails_halfway_is_not_half_loaded(tmp_path):
    write_state(tmp_path / "tally.npz", {"count": 5, "copies": np.zeros(3)})
    assert loaded(tmp_path)[0] == 0


def test_state_from_a_newer_version_is_set_aside(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(statefile, "FORMAT", statefile.FORMAT + 1)
        newer = saved(tmp_path, 7).current.read_bytes()
    count, notes = loaded(tmp_path)
    saved(tmp_path, 1)
    assert (count, "newer robo_ml" in notes) == (0, True)
    assert (tmp_path / "set-aside/tally.1.npz").read_bytes() == newer


def test_state_from_other_sensors_is_set_aside_before_the_next_save(tmp_path):
    before = saved(tmp_path, 7).current.read_bytes()
    with StateStore(tmp_path, "tally") as store:
        pipeline = tally(1)
        pipeline.foreign = "other taxels"
        store.save(pipeline)
        store.save(pipeline)
    assert [file.read_bytes() for file in (tmp_path / "set-aside").iterdir()] == [before]
    assert "other taxels" in store.notes[0]


def test_a_read_only_store_moves_nothing(tmp_path):
    saved(tmp_path, 1, 2).current.write_text("junk")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert loaded(tmp_path, read_only=True)[0] == 1
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_only_one_writer_is_let_in(tmp_path):
    with StateStore(tmp_path, "tally") as store:
        store.save(tally(1))
        with pytest.raises(InputError, match="another process"):
            saved(tmp_path, 2)
    assert loaded(tmp_path) == (1, "")


def test_a_save_that_runs_out_of_room_keeps_the_last_good_state_and_the_one_before(tmp_path):
    saved(tmp_path, 0), saved(tmp_path, 1)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(InputError, match="last good state is intact"):
            saved(tmp_path, 2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert loaded(tmp_path) == (1, "")


def save_for_ever(folder, finished, started):
    with StateStore(folder, "tally") as store:
        pipeline = store.load(Tally)
        os.write(started, b".")
        while True:
            pipeline.count += 1
            store.save(pipeline)
            finished.value = pipeline.count


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_last_good_state_loads_after_200_kills_during_saves(tmp_path):
    context, rng = multiprocessing.get_context("fork"), np.random.default_rng(0)
    finished, (waiting, started) = context.RawValue("q", 0), os.pipe()
    for _ in range(200):
        saver = context.Process(target=save_for_ever, args=(tmp_path, finished, started))
        saver.start()
        os.read(waiting, 1)
        time.sleep(rng.uniform(0, 0.02))
        saver.kill()
        saver.join()
        count, notes = loaded(tmp_path)
        assert (count - finished.value in (0, 1), notes) == (True, "")
        finished.value = count
    assert count > 0
