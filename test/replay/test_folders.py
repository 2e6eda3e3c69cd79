import pytest

from robo_ml.errors import InputError
from robo_ml.replay.folders import results_folder


def write(out, *names, inputs=(), fail=False):
    with results_folder(out, inputs) as folder:
        for name in names:
            (folder / name).write_text("ours" + "!" * fail)
        if fail:
            raise InputError("bad bag")


def contents(out):
    return {file.name: file.read_text() for file in out.iterdir() if not file.name.startswith(".")}


def test_a_folder_that_we_did_not_write_is_refused(tmp_path):
    (tmp_path / "thesis").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        write(tmp_path, "a")
    assert [file.name for file in tmp_path.iterdir()] == ["thesis"]


def test_a_rerun_replaces_our_files_and_keeps_the_users(tmp_path):
    write(tmp_path, "a", "b")
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, "a")
    with pytest.raises(InputError, match="notes exists"):
        write(tmp_path, "notes")
    assert contents(tmp_path) == {"a": "ours", "notes": "mine"}


def test_a_failure_leaves_nothing_new(tmp_path):
    write(tmp_path / "old", "a")
    for name in ("new", "old"):
        with pytest.raises(InputError, match="bad bag"):
            write(tmp_path / name, "a", "b", fail=True)
    assert (contents(tmp_path / "old"), (tmp_path / "new").exists()) == ({"a": "ours"}, False)


def test_an_input_is_never_replaced(tmp_path):
    write(tmp_path, "doors.yaml")
    with pytest.raises(InputError, match="would be replaced"):
        write(tmp_path, "a", inputs=[tmp_path / "doors.yaml"])


def test_two_runs_cannot_share_a_folder(tmp_path):
    with results_folder(tmp_path), pytest.raises(InputError, match="another robo-ml"):
        write(tmp_path, "a")
