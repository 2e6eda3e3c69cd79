from dataclasses import make_dataclass
from math import nan, pi

import numpy as np
import pytest
from support.tally import Tally

from robo_ml.errors import InputError
from robo_ml.messages.fields import numbers_at
from robo_ml.messages.inputs import contact_input, map_input, signal_input
from robo_ml.messages.intake import Intake
from robo_ml.messages.wiring import Wiring
from robo_ml.perception.atlas import wall_cells
from robo_ml.perception.samples import MAX_CHANNELS
from robo_ml.perception.settings import ContactSettings, MapSettings, Settings


def message(**fields):
    return make_dataclass("Message", fields)(**fields)


def head(frame="", sec=0):
    return message(stamp=message(sec=sec, nanosec=0), frame_id=frame)


def xyz(x=0.0, y=0.0, z=0.0, **more):
    return message(x=x, y=y, z=z, **more)


def contacts(content, **settings):
    source = contact_input(ContactSettings(**settings))
    return [(c.touching, c.bearing, c.frame) for c in source.decode(source, content, 0.0)]


def hazards(*kinds):
    return message(detections=[message(header=head(frame), type=kind) for frame, kind in kinds])


def test_a_path_gives_every_number_under_it_but_headers():
    wrench = message(header=head(sec=9), wrench=message(force=xyz(1, 2, 3), torque=xyz(4, 5, 6)), data=np.arange(3))
    assert numbers_at(wrench, "").tolist() == [1, 2, 3, 4, 5, 6, 0, 1, 2]
    assert numbers_at(wrench, "wrench.torque.y").tolist() == [5]
    assert numbers_at(wrench, "data[2]").tolist() == [2]
    assert numbers_at(wrench, "data[3]").tolist() == []


def test_a_wrong_path_lists_the_fields_that_exist():
    with pytest.raises(InputError, match="no 'w': that place has x, y, z"):
        numbers_at(message(force=xyz()), "force.w")
    with pytest.raises(InputError, match="not a field path"):
        signal_input("tactile", "tactile", "", "a..b")


def test_a_bool_is_a_bumper():
    assert [contacts(message(data=data)) for data in (True, False)] == [[(True, 0, "")], [(False, 0, "")]]


def test_only_the_named_hazards_count_and_an_empty_list_is_silence():
    create3 = {"contact_field": "detections.type", "contact_values": (1,)}
    create3["contact_side_field"] = "detections.header.frame_id"
    assert contacts(hazards(("cliff_front", 2), ("bump_left", 1)), **create3) == [(True, 0, "bump_left")]
    assert contacts(hazards(("base_link", 0)), **create3) == [(False, 0, "")]
    assert contacts(hazards(), **create3) == []


def test_a_named_side_takes_its_own_bearing():
    named = {"contact_side_names": ("left", "right"), "contact_bearings": (90, -90)}
    paths = {"contact_field": "detections.type", "contact_side_field": "detections.header.frame_id"}
    assert contacts(hazards(("right", 1)), **named, **paths) == [(True, -pi / 2, "")]


def test_a_kobuki_says_which_bumper_was_hit():
    kobuki = {"contact_field": "state", "contact_side_field": "bumper", "contact_bearings": (90, 0, -90)}
    assert contacts(message(bumper=2, state=1), **kobuki) == [(True, -pi / 2, "")]


def test_any_gazebo_contact_is_one_touch():
    assert contacts(message(contacts=[message(depth=1)] * 3), contact_field="contacts") == [(True, 0, "")]


def test_a_maps_walls_are_placed_by_its_origin():
    origin = message(position=xyz(10.1, 20.1), orientation=xyz(z=1.0, w=1.0))
    grid = message(info=message(origin=origin, resolution=1.0, width=3), data=np.int8([0, -1, 100, 0, 0, 0]))
    source = map_input(MapSettings())
    [seen] = source.decode(source, grid, 0.0)
    assert seen.cells.tolist() == wall_cells(np.array([[9.6, 22.6]])).tolist()


@pytest.fixture
def intake():
    taxels = signal_input("tactile", "tactile", "", "data")
    intake = Intake()
    stage = intake.add(Wiring("tally", "tally", Settings, Tally, lambda _: [taxels], list, list), Tally())
    routes = {source.role: route for source, route in intake.routes.items()}
    intake.send = lambda role, content, at=0.0: [r for _, r in intake.receive(routes[role], content, at)]
    intake.pipeline = stage.pipeline
    return intake


def test_a_bad_message_is_reported_until_a_good_one_comes(intake):
    assert intake.send("tactile", message(data=np.zeros(MAX_CHANNELS + 1))) == []
    [status] = intake.stages[0].health(0.0, "tally", {})["status"]
    assert (status["level"], f"limit of {MAX_CHANNELS}" in status["message"]) == (2, True)
    assert len(intake.send("tactile", message(data=np.zeros(4)))) == 1
    assert intake.pipeline.problems == {}


def test_a_jump_back_clears_transforms_and_rewinds(intake):
    def link(child, x):
        motion = message(translation=xyz(x), rotation=xyz(w=0.0))
        return message(header=head("/odom", 50), child_frame_id=child, transform=motion)

    intake.send("tf", message(transforms=[link("base", 1.0), link("broken", nan)]), 50)
    assert (intake.frames.lookup("odom", "base", 50).x, intake.frames.lookup("odom", "broken", 50)) == (1, None)
    for at in (50, 10):
        intake.send("tactile", message(data=np.zeros(4)), at)
    assert (intake.pipeline.rewinds, intake.frames.lookup("odom", "base", 50)) == (1, None)
