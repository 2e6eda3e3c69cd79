"""Which topic of a bag plays which role."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from robo_ml.errors import InputError
from robo_ml.messages.inputs import TF
from robo_ml.messages.wiring import Input
from robo_ml.replay.bags.part import Channel

ABSENT = "not in the bag"
_OLD_NAMES = {"tf/msg/tfMessage": TF}


@dataclass(frozen=True)
class Choice:
    topic: str | None
    why_not: str = ""


def choose(source: Input, channels: Mapping[str, Channel], outputs: Collection[str] = ()) -> Choice:
    """The topic that `source` names, else the only one of its type. Our own `outputs` are never guessed."""
    fitting = [name for name, c in channels.items() if _OLD_NAMES.get(c.type, c.type) == source.type]
    allowed, wanted = list(channels) if source.any_type else fitting, f"/{source.topic.lstrip('/')}"
    if exact := [name for name in allowed if f"/{name.lstrip('/')}" == wanted]:
        return Choice(exact[0])
    others = [name for name in fitting if not name.endswith(tuple(outputs))]
    by_name = source.chosen or source.command or source.type == TF
    candidates = [name for name in allowed if name.endswith(wanted)] if by_name else others
    if len(candidates) == 1:
        return Choice(candidates[0])
    if source.role == "scan" and (candidates or source.chosen):
        problem = "has several scan topics" if candidates else f"has no scans on {wanted}"
        listed = ", ".join(sorted(candidates or fitting)) or "it has none at all"
        raise InputError(f"the bag {problem}: choose one with --scan-topic ({listed})")
    if candidates:
        return Choice(None, f"several topics fit ({', '.join(sorted(candidates))}): name one in a parameter file")
    return Choice(None, f"{wanted} is not in the bag" if source.chosen else ABSENT)
