"""The whole command, on the demo's drive."""

import csv
import json
from collections import Counter
from itertools import islice

import pytest
from support.tours import write_bag

from robo_ml.cli import main
from robo_ml.demo.tour import CONTACT, IMU, ODOM, SCAN, START, Tour
from robo_ml.messages.terrain import WIRING
from robo_ml.perception.frames import Frames
from robo_ml.perception.store import StateStore

pytest.importorskip("pyagrum")
Playback = pytest.importorskip("robo_ml.replay.playback").Playback


@pytest.fixture(scope="module")
def tour():
    return list(islice(Tour(taxel_rate=10, imu_rate=50), 2400))


@pytest.fixture(scope="module")
def bag(tour, tmp_path_factory):
    def write(seconds, *topics):
        content = [m for moment in tour[: 10 * seconds] for m in moment.messages if not topics or m[1] in topics]
        return write_bag(tmp_path_factory.mktemp("bags") / "drive", content)

    return write


@pytest.fixture(scope="module")
def felt(bag):
    return bag(125, IMU, ODOM, CONTACT)


@pytest.fixture
def explore(tmp_path, monkeypatch):
    """Pictures are built, but only the first test spends the time to draw them."""

    def run(*words, code=0, draw=False):
        if not draw:
            monkeypatch.setattr("robo_ml.replay.report.png", lambda _: "")
        assert main(["explore", *map(str, words), "--out", str(tmp_path / "out")]) == code
        summary = tmp_path / "out" / "summary.json"
        return json.loads(summary.read_text()) if summary.exists() else None

    return run


@pytest.fixture
def state(felt, tmp_path):
    """A folder with what the terrain node learns on that drive."""
    playback = Playback([felt], [WIRING])
    assert list(playback)
    with StateStore(tmp_path / "state", "terrain") as store:
        store.save(playback.intake.stages[0].pipeline)
    return store.folder


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def terrain(folder):
    return StateStore(folder, "terrain", read_only=True).load(lambda: WIRING.pipeline(WIRING.settings(), Frames()))


def test_the_demos_floors_and_planted_rules_are_found(explore, bag, tour, tmp_path):
    summary = explore(bag(240), draw=True)
    rows = [row for row in table(tmp_path / "out" / "events.csv") if row["surface"]]
    pairs = Counter((row["surface"], tour[10 * (int(row["stamp"]) - int(START)) + 5].floor) for row in rows[1:])
    matches = dict(pairs.most_common(3))
    assert matches.keys() == {("surface_1", "carpet"), ("surface_2", "tile"), ("surface_3", "gravel")}
    assert sum(matches.values()) > 0.95 * 240
    assert {row["door"] for row in rows} >= {"none", "open"}
    rules = [(rule["given"], rule["then"]) for rule in summary["rules"]["rules"]]
    assert rules[0] == ([["surface", "surface_3"]], ["bump", "yes"])
    assert ([["surface", "surface_3"]], ["phantoms", "many"]) in rules
    assert summary["tree"]["event"] == "bump"
    assert summary["tree"]["nodes"][1]["path"] == {"surface": "surface_1"}
    answers = summary["network"]["answers"]
    assert answers["P(bump = yes | surface = surface_3)"] == pytest.approx(0.22, abs=0.1)
    assert answers["P(bump = yes | surface = surface_1)"] < 0.03
    page = (tmp_path / "out" / "report.html").read_text()
    assert page.index("There are 3 distinct surfaces") < page.index("there is a bump in") < page.index("<img")


def test_an_imu_is_enough_to_count_surfaces(explore, bag):
    summary = explore(bag(130, IMU))
    assert summary["surfaces"]["count"] == 3
    assert "no odometry" in summary["headlines"]["Surfaces"]
    assert list(summary["data"]["events"]) == ["surface"]


def test_scans_alone_give_a_report_that_says_what_is_lacking(explore, bag):
    summary = explore(bag(10, SCAN))
    assert "needs an IMU" in summary["headlines"]["Surfaces"]
    assert "phantoms" in summary["data"]["events"]


def test_bags_with_different_inputs_go_together(explore, bag, felt, tmp_path):
    explore(bag(5, SCAN), felt)
    known = {tuple(bool(row[e]) for e in ("phantoms", "bump")) for row in table(tmp_path / "out" / "events.csv")}
    assert known == {(True, False), (False, True)}


def test_a_cut_is_adopted_by_the_node(explore, felt, state):
    height = explore(felt)["surfaces"]["cuts"]["average"]
    summary = explore(felt, "--cut", f"average:{height}", "--adopt", state)
    assert summary["surfaces"]["count"] == len(terrain(state).surfaces.ids) == 3


def test_a_number_is_adopted_into_a_new_state(explore, felt, tmp_path):
    summary = explore(felt, "--clusters", 2, "--adopt", tmp_path / "state")
    assert (summary["surfaces"]["count"], summary["surfaces"]["suggested"]) == (2, 3)
    assert terrain(tmp_path / "state").surfaces.count == 2
    windows = table(tmp_path / "out" / "windows.csv")
    assert all(float(w["p_surface_1"]) + float(w["p_surface_2"]) == pytest.approx(1, abs=0.002) for w in windows)


def test_the_nodes_names_can_be_asked_about_and_stay_text(explore, felt, state, tmp_path):
    name = "=<b>Ice, thin"
    with StateStore(state, "terrain") as store:
        pipeline = terrain(state)
        for cluster in pipeline.surfaces.ids:
            pipeline.name(cluster, name)
        store.save(pipeline)
    saved = (state / "terrain.npz").read_bytes()
    (tmp_path / "net.yaml").write_text(f"edges: [surface -> bump]\nqueries:\n  - bump | surface = '{name.lower()}'\n")
    network = explore(felt, "--state", state, "--network", tmp_path / "net.yaml")["network"]
    events = [row for row in table(tmp_path / "out" / "events.csv") if row["surface"]]
    share = sum(row["bump"] == "yes" for row in events) / len(events)
    assert network["answers"] == {f"P(bump = yes | surface = {name})": pytest.approx(share, abs=0.01)}
    assert network["edges"] == [["surface", "bump"]]
    assert {row["surface"] for row in events} == {f"'{name}"}
    assert "<b>Ice" not in (tmp_path / "out" / "report.html").read_text()
    assert (state / "terrain.npz").read_bytes() == saved


def test_what_the_bags_cannot_answer_is_refused_but_the_report_is_kept(explore, bag, tmp_path, capsys):
    asks = "--query", "speed | door = open", "--explain", "bump", "--adopt", tmp_path / "state"
    assert explore(bag(5, IMU, ODOM), *asks, code=2)["data"]["seconds"] > 4
    refusal = capsys.readouterr().err
    assert all(words in refusal for words in ("no door events", "needs a bumper", "nothing was adopted"))


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["--clusters", 0], "from 1 to 64"),
        (["--clusters", 60], "enough motion for at most"),
        (["--cut", "ward:3"], "like average:3.5"),
        (["--cut", "average:nan"], "like average:3.5"),
        (["--cut", "diana:1e-9"], "only outliers"),
        (["--explain", "bumps"], "write 'bump'"),
        (["--state", "/no/such/folder"], "not a state folder"),
    ],
)
def test_bad_options_are_refused_with_nothing_written(explore, felt, capsys, words, why):
    assert explore(felt, *words, code=2) is None
    assert why in capsys.readouterr().err


def test_bags_from_other_sensors_are_refused(explore, bag, tmp_path, capsys):
    fast = [m for moment in islice(Tour(imu_rate=200), 30) for m in moment.messages if m[1] == IMU]
    explore(bag(3, IMU), write_bag(tmp_path / "fast", fast), code=2)
    assert "one set of sensors" in capsys.readouterr().err
