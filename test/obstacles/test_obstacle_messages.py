from types import SimpleNamespace as Message

import numpy as np
import pytest
from support.lidar_rig import SQUARE, Rig, room

from robo_ml.demo.phantoms import Speckle
from robo_ml.errors import InputError
from robo_ml.messages.obstacles import WIRING
from robo_ml.messages.outputs import cloud
from robo_ml.perception.samples import Contact

HEADER = Message(stamp=Message(sec=1, nanosec=2), frame_id="laser")
INPUTS = {source.role: source for source in WIRING.inputs(WIRING.settings())}


def sent(result):
    return {topic.name: build() for topic, build in WIRING.outgoing(result)}


def publish(rig, phantoms=(), **changes):
    scan, _ = rig.look(room(), phantoms=phantoms)
    geometry = {"angle_min": scan.angle_min, "angle_max": 3.0, "angle_increment": scan.step, "range_min": 0.05}
    fields = geometry | {"range_max": 12.0, "time_increment": 0.0, "scan_time": 0.0, "intensities": [7.0] * 3}
    message = Message(header=HEADER, ranges=scan.ranges, **(fields | changes))
    (sample,) = INPUTS["scan"].decode(INPUTS["scan"], message, scan.stamp)
    return message, sent(rig.judge(sample))


def test_the_outputs_repeat_the_input_and_agree_with_each_other():
    rig = Rig()
    message, out = [publish(rig, [Speckle()]) for _ in range(6)][-1]
    scan, probability = out["obstacles/scan"], out["obstacles/probability"]
    gone = np.isnan(scan["ranges"])
    np.testing.assert_equal(scan, vars(message) | {"ranges": np.where(gone, np.nan, message.ranges)})
    np.testing.assert_equal(probability["ranges"], message.ranges)
    assert gone.any() and probability["intensities"][gone].max() < 0.5
    x, y, _, p = out["obstacles/removed"]["data"].view("<f4").reshape(-1, 4).T
    np.testing.assert_allclose([np.hypot(x, y), p], [message.ranges[gone], probability["intensities"][gone]], atol=1e-5)
    assert out["obstacles/sectors"]["header"] == {"stamp": HEADER.stamp, "frame_id": "base_link"}
    assert out.keys() <= {topic.name for topic in WIRING.topics(rig.pipeline)}


def test_a_scan_that_cannot_be_judged_is_still_published():
    message, out = publish(Rig(), range_max=0.0)
    np.testing.assert_equal(out["obstacles/scan"], vars(message))


def test_removed_points_are_wiped_once_and_then_left_alone():
    rig = Rig()
    [publish(rig, [Speckle()]) for _ in range(6)]
    assert publish(rig)[1]["obstacles/removed"]["width"] == 0
    assert "obstacles/removed" not in publish(rig)[1]


def test_bumps_are_published_even_while_there_are_none():
    rig = Rig(footprint=SQUARE)
    [rig.step(room()) for _ in range(10)]
    assert [sent(felt)["obstacles/bumps"]["width"] for felt in rig.felt] == [0] * 4
    assert sent(rig.feed(Contact(rig.stamp, True))[0])["obstacles/bumps"]["width"] == 9


def corrections(names, rows, **changes):
    fields = cloud(HEADER, names, rows) | {"is_bigendian": False} | changes
    message = Message(**fields | {"fields": [Message(**field) for field in fields["fields"]]})
    return [(c.real, c.points.tolist()) for c in INPUTS["corrections"].decode(INPUTS["corrections"], message, 1.0)]


def test_a_plain_cloud_says_real_and_a_field_can_say_otherwise():
    assert corrections(("x", "y", "z", "intensity"), [[1, 2, 3, 0]]) == [(True, [[1, 2, 3]])]
    rows = [[1, 0, 0, 1], [2, 0, 0, 0], [3, 0, 0, np.nan]]
    assert corrections(("x", "y", "z", "real"), rows) == [(True, [[1, 0, 0]]), (False, [[2, 0, 0]])]
    assert corrections(("x", "y", "z"), []) == []


@pytest.mark.parametrize(("names", "changes"), [(("x", "y", "w"), {}), (("x", "y", "z"), {"width": 10**9})])
def test_a_broken_cloud_is_refused(names, changes):
    with pytest.raises(InputError, match="x, y and z"):
        corrections(names, [[1, 2, 3]], **changes)
