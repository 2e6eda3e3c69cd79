"""`robo-ml live` as a process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.tours import scans

from robo_ml.demo.tour import SCAN
from robo_ml.messages.wiring import Topic


@pytest.fixture
def live(rig):
    children = []

    def start(*nodes, arguments=(), **environment):
        command = [sys.executable, "-m", "robo_ml", "live", *nodes, "--ros-args", "-r", f"__ns:={rig.namespace}"]
        inherited = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
        children.append(
            subprocess.Popen([*command, *arguments], env=inherited | environment, stderr=subprocess.PIPE, text=True)
        )
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.communicate()


def first_answer(rig):
    heard = rig.listen(Topic("obstacles/scan", SCAN.type))
    [(_, _, scan)] = scans(1)
    return rig.until(lambda: heard, lambda: rig.send(SCAN, scan))[0]


@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGINT] * 3], ids=["SIGTERM", "Ctrl-C again"])
def test_all_nodes_save_and_exit_quietly(rig, live, tmp_path, signals):
    child = live()
    first_answer(rig)
    for number in signals:
        child.send_signal(number)
        rig.executor.spin_once(0.1)
    log = child.communicate(timeout=30)[1]
    assert (child.returncode, "Traceback" in log, "ERROR" in log) == (0, False, False)
    assert {path.stem for path in tmp_path.rglob("*.npz")} >= {"obstacles", "terrain", "doors"}


def test_a_node_loads_no_offline_library_and_one_blas_thread(rig, live):
    child = live()
    first_answer(rig)
    mapped = Path(f"/proc/{child.pid}/maps").read_text()
    assert not any(f"/{library}/" in mapped for library in ("scipy", "sklearn", "matplotlib"))
    probe = "from robo_ml.cli import main; import os; main(['live', 'x']); print(os.environ['OPENBLAS_NUM_THREADS'])"
    for given, used in (({}, "1"), ({"OMP_NUM_THREADS": "3"}, "3")):
        inherited = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
        assert (
            subprocess.check_output([sys.executable, "-I", "-c", probe], env=inherited | given, text=True).strip()
            == used
        )


def test_a_parameter_file_as_windows_saves_it_applies_in_a_namespace(rig, live, tmp_path):
    (file := tmp_path / "p.yaml").write_bytes(b"\xef\xbb\xbf/**:\r\n  ros__parameters:\r\n    scan_topic: front\r\n")
    live("obstacles", arguments=["--params-file", file])
    assert rig.until(lambda: rig.probe.count_subscribers(f"{rig.namespace}/front"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-p", "doors_file:=absent.yaml"], "absent.yaml"),
        (["--params-file", "absent.yaml"], "absent.yaml"),
        (["-p", "save_period:=-1"], "save_period"),
    ],
)
def test_a_bad_start_is_refused_plainly(live, arguments, cause):
    child = live(arguments=arguments)
    log = child.communicate(timeout=30)[1]
    assert (child.returncode, "Traceback" in log, cause in log.partition("robo-ml: ")[2]) == (2, False, True)
