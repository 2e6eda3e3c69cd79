"""The terrain pipeline's topics."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from colorsys import hsv_to_rgb
from dataclasses import replace
from math import isfinite
from typing import Any

from robo_ml.messages.advice import advice_inputs, advice_outgoing, advice_topics
from robo_ml.messages.inputs import imu_input, map_input, signal_input
from robo_ml.messages.outputs import CLOUD, GRID, MARKERS, cloud, grid, header
from robo_ml.messages.wiring import Fields, Input, Outgoing, Topic, Wiring
from robo_ml.perception.samples import Sample
from robo_ml.perception.terrain.limits import Limit
from robo_ml.perception.terrain.pipeline import Naming, Reading, TerrainPipeline, WindowPipeline
from robo_ml.perception.terrain.route import Strip
from robo_ml.perception.terrain.settings import TerrainSettings

CLUSTER = Topic("terrain/cluster", "std_msgs/msg/Int32")
LABEL = Topic("terrain/label", "std_msgs/msg/String", latched=True)
ESTIMATE = Topic("terrain/estimate", "std_msgs/msg/Float32")
SAMPLES = Topic("terrain/samples", CLOUD)
MASK = Topic("terrain/mask", GRID, latched=True)
ROUTE = Topic("terrain/markers", MARKERS)
SAMPLE_FIELDS = "x", "y", "z", "cluster", "confidence", "novelty", "roughness", "unit"
FLOATS = "std_msgs/msg/Float32MultiArray"
_LINE_STRIP = 4  # visualization_msgs/Marker


def colour(cluster: int) -> tuple[float, float, float]:
    """A cluster's colour, in RViz and in the report. Hues step by the golden angle, so near ids look unlike."""
    if cluster < 0:
        return 0.75, 0.75, 0.75
    return hsv_to_rgb((0.58 + 0.382 * cluster) % 1, (0.75, 0.9, 0.5)[cluster // 5 % 3], (0.85, 0.6)[cluster // 5 % 2])


def sensor_inputs(s: TerrainSettings) -> list[Input]:
    extras = (map(str.strip, entry.split(":", 1)) for entry in s.extra_streams)
    return [
        imu_input(s),
        signal_input("tactile", s.tactile_topic, FLOATS, s.tactile_field),
        signal_input("joint_states", s.joint_topic, "sensor_msgs/msg/JointState", s.joint_field),
        signal_input("wrench", s.wrench_topic, "geometry_msgs/msg/WrenchStamped", s.wrench_field),
        *(signal_input(f"extra{number}", topic, FLOATS, path) for number, (topic, path) in enumerate(extras)),
    ]


def _inputs(s: TerrainSettings) -> list[Input]:
    naming = Input("name", s.name_topic, "std_msgs/msg/String", _naming, chosen=True, command=True)
    return [*sensor_inputs(s), map_input(s), naming, *advice_inputs(s)]


def _naming(_: Input, m: Any, stamp: float) -> Sequence[Sample]:
    return (Naming(stamp, m.data),)


def _topics(pipeline: TerrainPipeline) -> list[Topic]:
    estimates = pipeline.model is not None and not pipeline.model.labels
    return [CLUSTER, LABEL, SAMPLES, MASK, ROUTE, *[ESTIMATE] * estimates, *advice_topics(pipeline.settings)]


def _outgoing(r: Reading | Limit) -> Iterator[Outgoing]:
    if isinstance(r, Limit):
        yield from advice_outgoing(r)
        return
    yield CLUSTER, lambda: {"data": r.cluster}
    yield SAMPLES, lambda: _sample(r)
    if r.new_label:
        yield LABEL, lambda: {"data": r.label}
    if isfinite(r.estimate):
        yield ESTIMATE, lambda: {"data": min(max(r.estimate, -3e38), 3e38)}
    if (mask := r.mask) is not None:
        yield MASK, lambda: grid(header(r.stamp, r.frame), *mask)
    if r.strips:
        yield ROUTE, lambda: {"markers": [_marker(strip) for strip in r.strips]}


def _sample(r: Reading) -> Fields:
    row = *(r.position or (0.0, 0.0)), 0.0, r.cluster, r.confidence, r.novelty, r.roughness, r.unit
    return cloud(header(r.stamp, r.frame), SAMPLE_FIELDS, row)


def _marker(strip: Strip) -> Fields:
    return {
        "header": header(0.0, strip.frame),  # RViz then uses the newest transform
        "ns": "route",
        "id": strip.number,
        "type": _LINE_STRIP,
        "pose": {"orientation": {"w": 1.0}},
        "scale": {"x": 0.1},
        "color": dict(zip("rgba", (*colour(strip.cluster), 1.0), strict=True)),
        "points": [{"x": float(x), "y": float(y)} for x, y in strip.points],
    }


WIRING = Wiring("terrain", "terrain_clusterer", TerrainSettings, TerrainPipeline, _inputs, _topics, _outgoing)
WINDOWS = replace(WIRING, pipeline=WindowPipeline, inputs=sensor_inputs, topics=lambda _: (), outgoing=lambda _: ())
"""Only the windows that the node works on, as results."""
