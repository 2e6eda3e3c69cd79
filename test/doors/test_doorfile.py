"""Door files, as people type and save them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robo_ml.errors import InputError
from robo_ml.perception.doors import doorfile
from robo_ml.perception.doors.doorfile import Listing, format_doors, read_doors, topic_name

CLEAN = """frame: map
doors:
  - {name: kitchen, from: [1.0, 2.0], to: [1.9, 2.0]}
  - {name: maybe, from: [4.0, 2.0], to: [4.9, 2.0], prior: 0.3}
"""
DOORS = [Listing("kitchen", (1, 2, 1.9, 2)), Listing("maybe", (4, 2, 4.9, 2), 0.3)]
BUILDING = """levels:
  L1:
    vertices: [[0, 0, 0, ""], [100, 0, 0, ""], [40, 60, 0, ""], [60, 60, 0, ""]]
    measurements: [[0, 1, {distance: [3, 5]}]]
    fiducials: [[0, 0, a], [100, 0, b]]
    doors: [[2, 3, {name: [1, hall]}]]
  L2:
    vertices: [[-110, 90, 0, ""], [-110, 130, 0, ""]]
    fiducials: [[10, 10, a], [10, 210, b]]
    doors: [[0, 1, {name: [1, ""]}]]
"""


@pytest.fixture
def read(tmp_path):
    def read(text, level=""):
        (tmp_path / "doors.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_doors(tmp_path / "doors.yaml", level=level)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "  \r\n\r\n"),
        "---\n# ground floor\n" + CLEAN.replace("frame: map\n", ""),
        CLEAN.replace("map", "/map").replace("name", "Name").replace("doors", "DOORS"),
        CLEAN.replace("1.0", "1").replace("4.0", "4e0").replace("0.3", "'.3'").replace("kitchen", "' kitchen '"),
        CLEAN.replace("prior: 0.3", "<<: {prior: 0.3}"),
    ],
)
def test_ways_of_saving_and_typing_give_the_clean_result(read, text):
    assert read(text) == ("map", DOORS)


@pytest.mark.parametrize("name", ["007", "1.10", "no", "null", "2024-01-02", "Küche 2"])
def test_a_name_stays_as_typed(read, name):
    assert read(CLEAN.replace("kitchen", name)).doors[0].name == name


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("to: [4.9, 2.0]", "too: [4.9, 2.0]", "line 4, door 'maybe': there is no key 'too'; the nearest is 'to'"),
        (", to: [1.9, 2.0]", "", "line 3, door 'kitchen': 'to' is missing"),
        ("name: maybe, ", "", "line 4, door number 2: 'name' is missing"),
        ("name: maybe", "name: ", "line 4, door number 2: 'name' needs a single value"),
        ("[1.9, 2.0]", "[1,9, 2,0]", "line 3, door 'kitchen': 'to' must be two numbers with decimal points"),
        ("[1.9, 2.0]", "[1.9m, 2.0]", "line 3, door 'kitchen': 'to' has '1.9m' where a plain number"),
        ("[1.9, 2.0]", "[nan, 2.0]", "door 'kitchen': 'to' has 'nan'"),
        ("[1.9, 2.0]", "[1.0, 2.0]", "door 'kitchen': it is 0 m wide"),
        ("[1.9, 2.0]", "[91, 2.0]", "it is 90 m wide, not 0.2 to 12 m. Give both jambs in metres"),
        ("0.3", "30", "line 4, door 'maybe': 'prior' is a probability"),
        ("maybe", "kitchen!", "line 4, door 'kitchen!': the door on line 3 has the same topic"),
        ("maybe", "ahead", "door ahead of the robot"),
        ("maybe", "x" * 101, "at most 100 characters"),
        ("prior: 0.3", "name: other", "line 4, door number 2: 'name' is given twice"),
        ("name: maybe", "name:maybe", "line 4"),
        ("doors:", "door:", "line 2: there is no key 'door'; the nearest is 'doors'"),
        ("  - {name: maybe", "\t- {name: maybe", "line 4 is not valid YAML"),
        (CLEAN, "", "is empty"),
        (CLEAN, "- kitchen", "line 1: expected keys with values"),
        (CLEAN, "doors: {kitchen: 1}", "'doors' must be a list"),
        (CLEAN, "doors: [&a {<<: *a}]", "cannot bring in another"),
    ],
)
def test_a_mistake_is_named_with_its_door_and_line(read, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(CLEAN.replace(old, new))


def test_too_many_doors_are_refused(read, monkeypatch):
    monkeypatch.setattr(doorfile, "MAX_DOORS", 1)
    with pytest.raises(InputError, match="2 doors, more than the limit of 1"):
        read(CLEAN)


def test_topics_are_spelt_as_the_manual_says():
    assert [topic_name(name) for name in ("Lab 2", "101", "Küche", "门")] == ["Lab_2", "door_101", "Kuche", "u95e8"]


@given(st.text(min_size=1))
def test_any_name_makes_a_valid_topic(name):
    assert re.fullmatch(r"[A-Za-z]([A-Za-z0-9]|_(?!_))*", topic_name(name))


@pytest.mark.parametrize("doors", [[], [*DOORS, Listing("no: [1] #", (0, 0, 0, 1))]])
def test_what_is_written_reads_back(read, doors):
    assert read(format_doors("floor 2", doors)) == ("floor 2", doors)


def test_building_levels_are_scaled_flipped_and_aligned(read):
    assert read(BUILDING, "L1").doors == [Listing("hall", pytest.approx((2, -3, 3, -3)))]
    assert read(BUILDING, "L2").doors == [Listing("door_1", pytest.approx((2, -3, 3, -3)))]
    metres = "coordinate_system: cartesian_meters\n" + BUILDING.replace("[60, 60", "[41, 60")
    assert read(metres, "L1").doors[0].span == (40, 60, 41, 60)


@pytest.mark.parametrize(
    ("old", "new", "level", "message"),
    [
        ("", "", "", "set doors_level to one of the levels: L1, L2"),
        ("[2, 3,", "[2, 9,", "L1", "line 6, door 'hall': there is no vertex 9"),
        ("measurements", "lanes", "L1", "level 'L1': it has no measurement"),
        ("210, b", "210, c", "L2", "level 'L2': it needs two fiducials"),
        ("levels:", "coordinate_system: wgs84\nlevels:", "L1", "wgs84 is not supported"),
    ],
)
def test_a_mistake_in_a_building_is_named(read, old, new, level, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(BUILDING.replace(old, new), level)


@given(
    st.sampled_from([CLEAN, BUILDING]), st.integers(0, 400), st.integers(0, 12), st.text("[]{},:-0a& \n", max_size=4)
)
def test_any_slip_of_the_hand_is_read_or_refused_plainly(tmp_path_factory, text, start, length, typed):
    path = tmp_path_factory.getbasetemp() / "slip.yaml"
    path.write_text(text[:start] + typed + text[start + length :])
    try:
        assert all(door.name for door in read_doors(path, level="L2").doors)
    except InputError as error:
        assert "slip.yaml" in str(error)


def test_the_real_office_has_three_doors(data):
    doors = read_doors(data / "doors/office.building.yaml").doors
    assert [door.name for door in doors] == ["main_door", "coe_door", "hardware_door"]
    assert all(0 < door.span[0] < 25 and -13 < door.span[1] < 0 for door in doors)
