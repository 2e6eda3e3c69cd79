"""The demo's messages, spoilt at random, through every pipeline and out again as bytes."""

from math import inf, nan

import numpy as np
import pytest
from support.tours import messages

from robo_ml.demo.building import door_file
from robo_ml.demo.tour import SCAN
from robo_ml.messages.catalogue import NAMES, wiring
from robo_ml.messages.intake import Intake
from robo_ml.perception.frames import Frames

SPOILT = 1000
NUMBERS = [nan, inf, -inf, 0.0, -1.0, 1e-30, 1e6, 3e38, -3e38]


def spoil(value, rng):
    if isinstance(value, dict):
        if "sec" in value:
            return value | {"sec": int(rng.choice([0, value["sec"] - 50, value["sec"] + 50, 2**31 - 1]))}
        key = rng.choice(sorted(value))
        return value | {str(key): spoil(value[key], rng)}
    if isinstance(value, list):
        return [spoil(item, rng) for item in value[: rng.integers(3)]]
    if isinstance(value, np.ndarray):
        resized = np.resize(value, rng.choice([0, 1, 2, 3, len(value) - 1, len(value), len(value), 40_000]))
        return (
            np.where(rng.random(len(resized)) < rng.random(), rng.choice(NUMBERS), resized)
            if value.dtype.kind == "f"
            else resized
        )
    return (
        rng.choice(NUMBERS)
        if isinstance(value, float)
        else str(rng.choice(["", "odom", "é"]))
        if isinstance(value, str)
        else value
    )


@pytest.mark.parametrize("seed", range(6))
def test_nothing_crashes_no_scan_is_lost_and_the_state_still_loads(tmp_path, seed):
    pytest.importorskip("rosbags")
    from robo_ml.replay.bags.part import Channel
    from robo_ml.replay.bags.types import decoder, encode

    (tmp_path / "doors.yaml").write_text(door_file())
    given = {"robot_radius": 0.2, "doors_file": str(tmp_path / "doors.yaml")} if seed % 2 else {}
    intake, rng, content = Intake(), np.random.default_rng(seed), messages(40, seed=seed, imu_rate=50, taxel_rate=20)
    for source in map(wiring, NAMES):
        settings = source.settings(**{key: value for key, value in given.items() if key in source.settings.specs()})
        intake.add(source, source.pipeline(settings, intake.frames))
    decoders = {topic: decoder(Channel("", topic.type, "cdr")) for topic in {message[1] for message in content}}
    routes = {source.topic: route for source, route in intake.routes.items()}
    unlucky, answered = set(rng.choice(len(content) * 3 // 4, SPOILT, replace=False)), 0
    for number, (stamp, topic, fields) in enumerate(content):
        message = decoders[topic](encode(topic.type, spoil(fields, rng) if number in unlucky else fields))
        for stage, result in intake.receive(routes[topic.name], message, stamp):
            for outlet, build in stage.wiring.outgoing(result):
                encode(outlet.type, build())
                answered += outlet.name == "obstacles/scan"

    assert answered == sum(topic == SCAN for _, topic, _ in content)
    for stage in intake.stages:
        pipeline = stage.pipeline
        assert [text for text in pipeline.past_problems.values() if "Error" in text or "Warning" in text] == []
        assert [key for key in pipeline.problems if key.startswith("fault")] == []
        stage.wiring.pipeline(pipeline.settings, Frames()).restore(pipeline.state())
