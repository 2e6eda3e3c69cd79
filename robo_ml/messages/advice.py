"""The topics of the terrain pipeline's speed advice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from robo_ml.messages.outputs import header
from robo_ml.messages.wiring import Input, Outgoing, Topic
from robo_ml.perception.samples import Sample
from robo_ml.perception.terrain.advice import AdviceSettings
from robo_ml.perception.terrain.limits import Limit

SPEED_LIMIT = "nav2_msgs/msg/SpeedLimit"
LIMIT = Topic("speed_limit", SPEED_LIMIT)
OURS = "robo_ml_advice"
"""The frame of our own messages, which come back to us where the topic is shared. Controllers do not read it."""


def advice_inputs(settings: AdviceSettings) -> list[Input]:
    topic = settings.upstream_limit_topic if settings.speed_advice else ""
    return [Input("upstream_limit", topic, SPEED_LIMIT, _upstream, command=True)]


def advice_topics(settings: AdviceSettings) -> list[Topic]:
    return [LIMIT] if settings.speed_advice else []


def advice_outgoing(limit: Limit) -> list[Outgoing]:
    fields = {"header": header(limit.stamp, OURS), "percentage": limit.percentage, "speed_limit": float(limit.value)}
    return [(LIMIT, lambda: fields)]


def _upstream(_: Input, m: Any, stamp: float) -> Sequence[Sample]:
    return () if m.header.frame_id == OURS else (Limit(stamp, float(m.speed_limit), bool(m.percentage)),)
