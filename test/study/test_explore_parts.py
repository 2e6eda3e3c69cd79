from io import BytesIO
from itertools import pairwise
from math import nan
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("pyagrum")

from robo_ml.errors import InputError
from robo_ml.study.explore import space, structure
from robo_ml.study.explore.causes import causes_section
from robo_ml.study.explore.event_sections import data_section, rules_section, tree_section
from robo_ml.study.explore.events import Diary
from robo_ml.study.explore.network_file import DEFAULT_EDGES, NetworkFile, Query, parse_query, read_network
from robo_ml.study.explore.rules import STRONG, find_rules
from robo_ml.study.explore.spool import Spool
from robo_ml.study.explore.structure_section import structure_section

NAMES = tuple(f"imu.{number}" for number in range(12))


def spooled(values, speeds=0.5, turns=0.0, names=NAMES):
    spool, motion = Spool(BytesIO()), np.broadcast_arrays(speeds, turns, np.arange(len(values)) / 2)
    for row, speed, turn, stamp in zip(values, *motion, strict=True):
        about = {"stamp": stamp, "speed": speed, "turn": turn, "roughness": row[0], "steady": True}
        spool.add(0, SimpleNamespace(names=names[: len(row)], values=row, **about))
    spool.flush()
    return spool


def floors(count, windows=600):
    """Features, the true floor and the speed, which moves the features more than the floor does."""
    rng = np.random.default_rng(0)
    truth, speeds = np.arange(windows) // 50 % count, rng.uniform(0.2, 1, windows).repeat(35)[:windows]
    felt = np.convolve(np.r_[speeds[[0, 0]], speeds], np.ones(3) / 3, "valid")
    return rng.normal(size=(windows, 12)) + 8 * np.eye(12)[truth] + 12 * np.log(felt)[:, None], truth, speeds


def agreement(found, truth):
    pairs = np.bincount(found.surfaces * 100 + truth[found.space.placed])
    return np.sort(pairs)[-found.count :].sum() / len(found.surfaces)


@pytest.mark.parametrize("count", [1, 2, 4])
def test_surfaces_are_counted_and_speeds_are_not(count):
    values, truth, speeds = floors(count)
    found = structure.find_structure(space.find_space(spooled(values, speeds)))
    assert found.count == count
    assert agreement(found, truth) > 0.95


def test_long_drives_are_sampled_and_every_window_is_still_placed(monkeypatch):
    monkeypatch.setattr(space, "MOST_WINDOWS", 700)
    monkeypatch.setattr(structure, "TREE_WINDOWS", 200)
    monkeypatch.setattr(structure, "FIT_WINDOWS", 300)
    values, truth, speeds = floors(3, 3000)
    found = structure.find_structure(space.find_space(spooled(values, speeds)))
    assert (len(found.trees["diana"]), len(found.surfaces), found.count) == (199, 3000, 3)
    assert agreement(found, truth) > 0.95


def test_dead_channels_late_streams_and_wild_values_do_no_harm():
    values, truth, speeds = floors(2)
    values[:, 5], values[::37, 6], values[::41, 7], values[300:310] = nan, 1e300, -np.inf, nan
    rows = [row[:11] for row in values[:200]] + list(values[200:])
    found = structure.find_structure(space.find_space(spooled(rows, speeds)))
    assert (found.count, len(found.surfaces)) == (2, 590)
    assert agreement(found, truth) > 0.95


def test_turning_on_the_spot_is_not_another_surface():
    values, _, speeds = floors(1)
    spinning = np.arange(600) // 40 % 3 == 0
    values[spinning] += np.random.default_rng(1).normal(0, 5, (600, 12)).repeat(120, axis=0)[:600][spinning]
    found = space.find_space(spooled(values, np.where(spinning, 0, speeds), 1.0 * spinning))
    assert found.placed.tolist() == np.flatnonzero(~spinning).tolist()


@pytest.mark.parametrize("values", [np.ones((200, 12)), np.full((200, 12), nan), floors(2, 30)[0]])
def test_too_little_to_go_on_gives_no_space(values):
    assert space.find_space(spooled(values)) is None


@pytest.mark.parametrize("values", [floors(1, 40)[0], floors(2)[0][:, :1], np.eye(12)[np.arange(200) // 50 % 2]])
def test_barely_enough_still_gives_a_section(values):
    found = structure.find_structure(space.find_space(spooled(values)))
    assert structure_section(found, ["bag"], False).figures["windows"] == len(values)


def spells(rng, values, length, seconds=1200):
    return rng.choice(values, seconds).repeat(length)[:seconds]


def test_events_that_merely_last_a_long_time_make_no_strong_rule():
    strong = 0
    for rng in map(np.random.default_rng, range(20)):
        columns = {"surface": spells(rng, list("abc"), 60), "phantoms": spells(rng, ["few", "many"], 45)}
        strong += any(finding.evidence >= STRONG for finding in find_rules(columns))
    assert strong <= 1


def test_a_rule_of_two_conditions_is_found_and_unknown_seconds_do_not_dilute_it():
    rng = np.random.default_rng(0)
    surface, speed = spells(rng, ["ice", "tile"], 10), spells(rng, ["slow", "fast"], 7)
    bump = np.where((surface == "ice") & (speed == "fast"), "yes", "no")
    bump[600:] = ""
    found = find_rules({"surface": surface, "speed": speed, "bump": bump, "door": spells(rng, ["open", "none"], 5)})
    [rule] = [f for f in found if f.then == ("bump", "yes") and len(f.given) == 2]
    share = (bump == "yes").sum() / 600
    assert set(rule.given) == {("surface", "ice"), ("speed", "fast")}
    assert (rule.support, rule.confidence, rule.lift) == pytest.approx((share, 1.0, 1 / share))


def test_a_robot_that_stops_stays_on_its_surface_until_it_has_moved_on():
    diary = Diary()
    diary.note_surface(0, 1.0, "ice")
    for stamp, (speed, turn) in enumerate([(0.9, 0), (0, 0), (0, 1), (0.2, 0), (0.5, 0), (0.9, 0)]):
        second = diary.at(0, stamp)
        second.speeds, second.turns, second.speed_count = speed, turn, 1
    columns = diary.events().columns
    assert columns["surface"].tolist() == ["ice"] * 5 + [""]
    assert columns["speed"].tolist() == ["fast", "stopped", "turning", "slow", "medium", "fast"]


SECOND = st.tuples(st.sampled_from(["", "a", "b"]), st.integers(0, 2), st.booleans(), st.sampled_from(["", "open"]))


@settings(max_examples=10)
@given(st.lists(st.tuples(SECOND, st.integers(1, 12)), max_size=8), st.booleans())
def test_any_events_give_every_section(spans, bumper):
    diary, stamps = Diary(), pairwise(np.cumsum([0, *(length for _, length in spans)]))
    diary.runs_with_bumper |= {0} if bumper else set()
    for ((surface, amount, bumped, door), _), (start, end) in zip(spans, stamps, strict=True):
        for second in (diary.at(0, stamp) for stamp in range(start, end)):
            second.surface, second.bumped, second.door = surface, bumped, door
            second.speeds, second.speed_count = amount - 1, bool(amount)
            second.returns, second.phantoms = 9 * amount, bumped
    events, unanswered = diary.events(), []
    sections = rules_section(events), tree_section(events, None, unanswered), data_section(events, [], [])
    assert all(s.headline.endswith(".") for s in (*sections, causes_section(events, NetworkFile(), unanswered)))
    assert not unanswered


def network(tmp_path, text):
    (tmp_path / "net.yaml").write_text(text)
    return read_network(tmp_path / "net.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "edges:\n  - surface -> speed\n  - speed -> bump\n",
        "\ufeffEdges:\r\n- Surface->Speed → BUMP  # mine\r\n- speed --> bump\r\n",
        "edges: [[surface, speed], {from: speed, to: bump}]\nqueries:\n",
    ],
)
def test_edges_may_be_written_in_the_usual_ways(tmp_path, text):
    assert network(tmp_path, text) == NetworkFile([("surface", "speed"), ("speed", "bump")])


def test_a_file_without_edges_keeps_the_default_ones(tmp_path):
    assert network(tmp_path, "prior: 5") == NetworkFile(list(DEFAULT_EDGES), 5.0)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "is empty"),
        ("- surface -> bump", "line 1: start with 'edges:'"),
        ("edge:\n  - surface -> bump", "line 1.*nearest is 'edges'"),
        ("edges:\n  - surface -> bump\n  - surfce -> speed", "line 3.*write 'surface'"),
        ("edges:\n  - surface -> speed\n  - speed -> bump\n  - bump -> surface", "line 4.*loop"),
        ("edges:\n  - bump -> bump", "line 2.*loop"),
        ("edges:\n  - bump <- surface", "line 2.*from cause to effect"),
        ("edges:\n  - surface: bump", "line 2.*from cause to effect"),
        ("edges:\n  - [surface, speed, bump]", "line 2.*from cause to effect"),
        ("edges:\n\t- surface -> bump", "line 2.*not valid YAML"),
        ("\nprior: 0", "line 2.*above 0"),
        ("prior: 0,5", "line 1.*plain number"),
        ("queries:\n  - bump | speed = quick", "line 2.*choose from stopped"),
        ("queries:\n  - bump | speed", "line 2.*write a query like"),
        ("queries:\n  - bump | bump = yes", "line 2.*twice"),
        ("queries: [" + "bump, " * 201 + "]", "limit of 200"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, why):
    with pytest.raises(InputError, match=why):
        network(tmp_path, text)


@pytest.mark.parametrize(
    "text", ["P(Bump=True|surface=ice, thin,speed=FAST)", "bump = yes | surface == 'ice, thin', speed = fast"]
)
def test_queries_may_be_written_in_the_usual_ways(text):
    assert parse_query(text) == Query({"bump": "yes"}, {"surface": "ice, thin", "speed": "fast"})
