"""The door messages on real rclpy."""

import pytest
from support.office import Robot, door_file, office

from robo_ml.messages.doors import WIRING


@pytest.mark.parametrize("poses", ["map", None])
def test_rclpy_can_send_every_message(tmp_path, poses):
    serialization = pytest.importorskip("rclpy.serialization")
    from robo_ml.nodes.convert import encode, message_class

    robot = Robot(poses=poses, doors_file=door_file(tmp_path) if poses else "").stay(3)
    robot.scene, last = office(0), {}
    for news in robot.stay(4).news:
        for topic, fields in WIRING.outgoing(news):
            last[topic.name] = serialization.deserialize_message(
                encode(topic.type, fields()), message_class(topic.type)
            )
    name = "lab" if poses else "ahead"
    assert last[f"doors/{name}/open"].data < 0.1
    assert last["doors/events"].status[0].message == "closed"
    assert last["doors/markers"].markers[-1].text == name
    assert (last["doors/beliefs"].width, max(last["doors/mask"].data)) == (1, 100 if poses else -1)
