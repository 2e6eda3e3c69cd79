import numpy as np
import pytest
from support.tours import messages, write_bag

from robo_ml.demo.building import door_file
from robo_ml.demo.tour import CONTACT, TACTILE
from robo_ml.messages.catalogue import NAMES, wiring
from robo_ml.messages.fields import numbers_at


@pytest.mark.parametrize("name", NAMES)
def test_dds_and_replay_give_the_same_results(rig, tmp_path, name):
    pytest.importorskip("rosbags")
    pytest.importorskip("tf2_msgs")
    from robo_ml.replay.bags.types import encode, standard_types
    from robo_ml.replay.playback import Playback

    (tmp_path / "doors.yaml").write_text(door_file())
    settings = {"doors_file": str(tmp_path / "doors.yaml")} if name == "doors" else {}
    # Messages without a header are stamped on arrival, which differs between the two.
    content = [m for m in messages(20 if name == "terrain" else 8, imu_rate=50) if m[1] not in (TACTILE, CONTACT)]

    replayed = {}
    playback = Playback([write_bag(tmp_path / "bag", content)], [wiring(name)], overrides=settings)
    for source, result in playback:
        for topic, fields in source.outgoing(result):
            message = standard_types().deserialize_cdr(encode(topic.type, fields()), topic.type)
            replayed.setdefault(topic, []).append(message)

    node = rig.start(name, **settings)
    heard = {topic: rig.listen(topic) for topic in replayed}
    rig.until(
        lambda: all(
            publisher.get_subscription_count()
            for publisher in node.publishers
            if publisher.topic in {t.name for t in heard}
        )
    )
    rig.deliver(content)
    rig.until(lambda: all(len(heard[topic]) >= len(replayed[topic]) for topic in heard))
    assert node.running.intake.clock.jumps == 0

    assert sum(map(len, replayed.values())) > 10
    for topic, expected in replayed.items():
        for live, offline in zip(heard[topic], expected, strict=True):
            np.testing.assert_array_equal(numbers_at(live, ""), numbers_at(offline, ""), topic.name)
    np.testing.assert_equal(node.running.intake.stages[0].pipeline.state(), playback.intake.stages[0].pipeline.state())
