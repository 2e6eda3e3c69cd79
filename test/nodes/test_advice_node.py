"""Speed advice on a topic that it shares with an upstream limit."""

import pytest
from support.tours import messages

from robo_ml.demo.tour import IMU, ODOM
from robo_ml.messages.advice import LIMIT, OURS

pytest.importorskip("nav2_msgs.msg")
services = pytest.importorskip("std_srvs.srv")


def test_advice_lowers_the_upstream_limit_and_gives_it_back(rig):
    def ours():
        return [(message.speed_limit, message.percentage) for message in heard if message.header.frame_id == OURS]

    def upstream(percent):
        rig.deliver([(0.0, LIMIT, {"percentage": True, "speed_limit": percent})])

    heard = rig.listen(LIMIT)
    node = rig.start("terrain", speed_advice=True, max_speed=1.0, vibration_budget=0.01)
    rig.until(lambda: rig.publisher(LIMIT).get_subscription_count() == 2)
    upstream(70.0)
    rig.deliver(messages(3, IMU, ODOM))
    rig.until(lambda: ours()[-1:] == [(20.0, True)])
    assert rig.call(node, "reset", services.Trigger).success
    rig.until(lambda: ours()[-1] == (70.0, True))  # and not the 20 that came back to the node

    rig.until(lambda: ours()[-1] == (10.0, True), lambda: upstream(10.0))
    heard.clear()
    node.trigger_deactivate()
    assert set(rig.until(ours)) == {(10.0, True)}


def test_the_topic_is_left_alone_by_default(rig):
    node = rig.start("terrain")
    topic = node.resolve_topic_name(LIMIT.name)
    assert (node.count_publishers(topic), node.count_subscribers(topic)) == (0, 0)
