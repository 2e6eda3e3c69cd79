import json
import multiprocessing
import os
import signal
import threading
import time

import pytest
from support.tours import messages, write_bag

from robo_ml.cli import main

GOOD = ["a", "b"]


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    for seed, name in enumerate(GOOD):
        write_bag(folder / name, messages(4, seed=seed))
    return folder


def replay(out, *words):
    code = main(["replay", *map(str, words), "--out", str(out)])
    return code, json.loads((out / "summary.json").read_text())


def results(out):
    return [(out / "bags" / name / "results/results.mcap").read_bytes() for name in GOOD]


@pytest.fixture(scope="module")
def expected(bags, tmp_path_factory):
    """Each bag replayed by itself."""
    out = tmp_path_factory.mktemp("alone")
    for name in GOOD:
        replay(out / "bags" / name, bags / name)
    return results(out)


def once_a_bag_has_begun(out, action):
    def watch():
        deadline = time.monotonic() + 60
        while not list(out.glob("bags/*/.unfinished")) and time.monotonic() < deadline:
            time.sleep(0.005)
        action()

    threading.Thread(target=watch, daemon=True).start()


def test_a_bad_bag_costs_only_itself_and_a_rerun_skips_finished_ones(bags, expected, tmp_path, capsys):
    (bad := tmp_path / "bad.mcap").write_text("junk")
    code, summary = replay(tmp_path / "out", bags, bad)
    assert (code, list(summary["failed"]), results(tmp_path / "out")) == (2, [str(bad)], expected)
    assert 'href="bags/a/report.html"' in (tmp_path / "out/report.html").read_text()
    assert replay(tmp_path / "out", bags / "*")[0] == 0
    assert "2 were already done" in capsys.readouterr().out
    assert "0 were already done" in replay(tmp_path / "out", bags, "--freeze")[1]["headlines"]["Bags"]


def test_every_bag_starts_from_the_state_and_none_changes_it(bags, expected, tmp_path):
    replay(tmp_path / "taught", bags / "a", "--state", tmp_path / "state")
    before = {file: file.read_bytes() for file in (tmp_path / "state").iterdir()}
    for jobs in ("1", "2"):
        replay(tmp_path / jobs, bags, "--state", tmp_path / "state", "--jobs", jobs)
    assert results(tmp_path / "1") == results(tmp_path / "2") != expected
    assert {file: file.read_bytes() for file in (tmp_path / "state").iterdir()} == before


def test_a_killed_process_loses_nothing(bags, expected, tmp_path):
    killed = []

    def kill():
        killed.append(multiprocessing.active_children()[0].pid)
        os.kill(killed[0], signal.SIGKILL)

    once_a_bag_has_begun(tmp_path, kill)
    assert (replay(tmp_path, bags, "--jobs", "1")[0], results(tmp_path), len(killed)) == (0, expected, 1)


def test_a_dask_cluster_gives_the_same_results_though_a_worker_is_killed(bags, expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        victim = cluster.workers[0].pid
        once_a_bag_has_begun(tmp_path, lambda: os.kill(victim, signal.SIGKILL))
        assert replay(tmp_path, bags, "--scheduler", cluster.scheduler_address)[0] == 0
        assert cluster.workers[0].pid != victim
    assert results(tmp_path) == expected
