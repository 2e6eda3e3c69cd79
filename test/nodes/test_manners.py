"""Parameters, lifecycle, QoS, namespaces and diagnostics."""

import numpy as np
import pytest
from support.tours import messages, scans

from robo_ml.demo.tour import MOVING, SCAN, STATIC
from robo_ml.errors import InputError
from robo_ml.messages.catalogue import NAMES, wiring
from robo_ml.messages.wiring import Topic

FILTERED = Topic("obstacles/scan", SCAN.type)


def values(status):
    return {pair.key: pair.value for pair in status.values}


def change(rig, node, **settings):
    return node.set_parameters_atomically([rig.rclpy.Parameter(k, value=v) for k, v in settings.items()])


def test_a_best_effort_driver_is_heard_and_a_reliable_listener_is_served(rig):
    rig.start("obstacles")
    rig.publisher(SCAN, reliability=rig.rclpy.qos.ReliabilityPolicy.BEST_EFFORT)
    heard, [(_, _, scan)] = rig.listen(FILTERED), scans(1)
    rig.until(lambda: heard, lambda: rig.send(SCAN, scan))
    assert heard[0].header.stamp.sec == scan["header"]["stamp"]["sec"]
    assert (np.isnan(heard[0].ranges) | (heard[0].ranges == scan["ranges"])).all()


def test_diagnostics_give_rates_and_latency(rig):
    rig.start("obstacles")
    stream = iter(scans(600))
    told = values(rig.diagnosis("", lambda: rig.deliver([next(stream)]) or rig.executor.spin_once(0.02)))
    assert told["scan input"].endswith(f"Hz on {rig.namespace}/scan")
    assert float(told["scan input"].split()[0]) > 0
    assert float(told["worst latency (ms)"]) >= float(told["latency (ms)"]) > 0
    assert any("removed" in key for key in told)


def test_a_silent_topic_is_named_with_its_publishers(rig):
    rig.start("obstacles", **{f"qos_overrides.{rig.namespace}/scan.subscription.reliability": "reliable"})
    rig.start("doors", scan_topic="scna")
    rig.publisher(SCAN, reliability=rig.rclpy.qos.ReliabilityPolicy.BEST_EFFORT)
    assert f"{rig.namespace}/scna: it has no publisher" in rig.diagnosis("scna").message
    assert f"{rig.namespace}/probe (sensor_msgs/msg/LaserScan, best_effort)" in rig.diagnosis("publishers").message


def test_an_overloaded_node_drops_old_scans_and_says_so(rig, monkeypatch):
    monkeypatch.setattr("robo_ml.nodes.load.OVERLOADED", 1e-6)
    rig.start("obstacles")
    heard, burst = rig.listen(FILTERED), scans(50)
    rig.until(lambda: heard, lambda: rig.deliver(burst[:1]))
    heard.clear()
    for _, topic, fields in burst[1:]:
        rig.send(topic, fields)
    rig.diagnosis("overloaded")
    assert len(heard) <= 10
    assert (heard[-1].header.stamp.sec, heard[-1].header.stamp.nanosec) == (*burst[-1][2]["header"]["stamp"].values(),)


@pytest.mark.parametrize("name", NAMES)
def test_every_setting_is_a_described_parameter(rig, name):
    node = rig.create(name)
    for setting, spec in wiring(name).settings.specs().items():
        described = node.describe_parameter(setting)
        assert described.description == spec.doc
        assert bool(described.integer_range or described.floating_point_range) == bool(spec.bounds)


def test_a_whole_number_passes_and_a_misspelling_is_reported(rig):
    node = rig.start("obstacles", save_period=1, observe_onyl=True, doors_file="another node's")
    assert repr(node.get_parameter("save_period").value) == "1.0"
    message = rig.diagnosis("observe_onyl").message
    assert ("nearest is 'observe_only'" in message, "doors_file" in message) == (True, False)


def test_a_bad_value_is_refused_at_start(rig):
    with pytest.raises(InputError, match="'save_period' must be from 0"):
        rig.create("obstacles", save_period=-1)


def test_only_safe_parameters_change_while_running(rig):
    node = rig.start("obstacles")
    assert change(rig, node, observe_only=True).successful
    assert node.running.intake.stages[0].pipeline.settings.observe_only
    assert "true or false" in change(rig, node, observe_only="maybe").reason
    assert "cannot change while running" in change(rig, node, scan_topic="front").reason
    node.trigger_deactivate(), node.trigger_cleanup()
    assert change(rig, node, scan_topic="front").successful
    node.start()
    assert "front" in [subscription.topic for subscription in node.subscriptions]


def test_an_inactive_node_reads_nothing_until_it_is_activated_again(rig):
    node, heard = rig.start("obstacles"), rig.listen(FILTERED)
    node.trigger_deactivate()
    assert "scan" not in [subscription.topic for subscription in node.subscriptions]
    node.trigger_activate()
    rig.until(lambda: heard, lambda: rig.send(*scans(1)[0][1:]))


def test_a_failed_transition_is_logged_and_leaves_the_node_usable(rig, tmp_path, capfd):
    node = rig.create("doors", doors_file=str(tmp_path / "absent.yaml"))
    assert node.trigger_configure().name == "FAILURE"
    assert "absent.yaml" in capfd.readouterr().err
    assert change(rig, node, doors_file="").successful
    assert node.trigger_configure().name == "SUCCESS"


def test_two_robots_share_no_topic_and_no_state(rig, tmp_path):
    for space in ("/left", "/right"):
        for name in NAMES:
            node = rig.start(name, namespace=space)
            topics = {end.topic_name for end in [*node.publishers, *node.subscriptions]} - {"/parameter_events"}
            assert all(topic.startswith(f"{space}/") for topic in topics)
            node.stop()
    assert {path.parent.name for path in tmp_path.rglob("*.npz")} == {"left", "right"}


def test_simulated_time_has_its_own_state(rig, tmp_path):
    rig.start("obstacles", use_sim_time=True).stop()
    assert [path.parent.name for path in tmp_path.rglob("*.npz")] == ["sim-time"]


@pytest.mark.parametrize("root", ["", "/"])
def test_transforms_arrive_over_dds_from_the_namespace_or_globally(rig, root):
    pytest.importorskip("tf2_msgs")
    [(_, _, static), (stamp, _, moving)] = messages(0.1, STATIC, MOVING)
    rig.send(Topic(f"{root}tf_static", STATIC.type, latched=True), static)
    frames = rig.start("doors", global_tf=bool(root)).running.intake.frames
    pose = rig.until(
        lambda: frames.lookup("map", "laser", stamp), lambda: rig.send(Topic(f"{root}tf", MOVING.type), moving)
    )
    assert pose.z == static["transforms"][0]["transform"]["translation"]["z"]


def test_a_sensor_of_any_type_is_found_when_it_appears(rig):
    node = rig.start("terrain", tactile_topic="whisker", tactile_field="range")
    rig.deliver([(0, Topic("whisker", "sensor_msgs/msg/Range"), {"range": 0.5})])
    assert "fault tactile" not in node.running.intake.stages[0].pipeline.problems
