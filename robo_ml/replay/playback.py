"""Play bags through pipelines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from robo_ml.errors import InputError
from robo_ml.messages.intake import Intake, Route
from robo_ml.messages.wiring import Wiring
from robo_ml.perception.store import StateStore
from robo_ml.replay.bags.bag import Bag
from robo_ml.replay.bags.locate import Location, find_bags
from robo_ml.replay.bags.types import decoder
from robo_ml.replay.parameters import load_settings
from robo_ml.replay.roles import choose

PROGRESS_STEP = 1024  # messages


@dataclass
class Feed:
    """A topic being played, and the routes that take it."""

    decode: Callable[[bytes], Any]
    routes: list[Route] = field(default_factory=list)
    undecodable: int = 0


class Playback:
    """Iterate to get `(wiring, result)` for the bags in turn, through one pipeline for each of `wirings`.

    Settings come from the `params` file, then `overrides`. A pipeline with a store starts from its state.
    """

    def __init__(
        self,
        paths: Iterable[Path | str] | Location,
        wirings: Sequence[Wiring],
        params: Path | None = None,
        *,
        overrides: Mapping[str, Any] | None = None,
        stores: Mapping[str, StateStore] | None = None,
        progress: bool = True,
    ) -> None:
        self.locations = [paths] if isinstance(paths, Location) else find_bags(paths)
        self.intake, self._progress = Intake(), progress
        for wiring in wirings:
            make = partial(wiring.pipeline, load_settings(wiring, params, overrides), self.intake.frames)
            self.intake.add(wiring, stores[wiring.name].load(make) if stores else make())
        self.bag = self.locations[0]
        """The bag being played."""
        self.found: dict[str, str] = {}
        """The topic of each role in that bag."""
        self.missing: dict[str, str] = {}
        """Why each other role has none."""
        self.counts: dict[str, int] = {}
        self.damage: list[str] = []
        """Why bags were only partly read."""
        self.received = 0
        """When the current message was recorded, in nanoseconds."""
        self.span: tuple[float, float] | None = None
        """The first and the last time played, on the sensors' clock. Known once a bag has ended."""
        self.seconds = 0.0
        """How much has been played."""

    def __iter__(self) -> Iterator[tuple[Wiring, Any]]:
        for place, self.bag in enumerate(self.locations):  # noqa: B020
            if place:
                self.intake.rewind()
            with Bag(self.bag) as bag:
                feeds = self._connect(bag)
                yield from self._play(bag, feeds)
            self.damage += bag.damage
            self.damage += [f"{f.undecodable} messages on {t} are damaged" for t, f in feeds.items() if f.undecodable]

    def _play(self, bag: Bag, feeds: dict[str, Feed]) -> Iterator[tuple[Wiring, Any]]:
        receive, first, total = self.intake.receive, None, sum(bag.counts[topic] for topic in feeds)
        look: dict[str, Any] = {"desc": self.bag.name, "unit": " messages", "unit_scale": True, "leave": False}
        with tqdm(total=total, disable=None if self._progress else True, **look) as bar:
            for number, (topic, self.received, raw) in enumerate(bag.records(feeds), 1):
                feed, received = feeds[topic], self.received / 1e9
                if first is None:
                    first = received
                if not number % PROGRESS_STEP:
                    bar.update(PROGRESS_STEP)
                try:
                    message = feed.decode(raw)
                except Exception:
                    feed.undecodable += 1
                    continue
                for route in feed.routes:
                    for stage, result in receive(route, message, received):
                        yield stage.wiring, result
        if first is not None:
            last, now = self.received / 1e9, self.intake.clock.now
            self.seconds += last - first
            self.span = self.span[0] if self.span else now(first), now(last)

    def _connect(self, bag: Bag) -> dict[str, Feed]:
        stages = self.intake.stages
        outputs = [topic.name for stage in stages for topic in stage.wiring.topics(stage.pipeline)]
        feeds: dict[str, Feed] = {}
        self.found, self.missing, self.counts = {}, {}, dict(bag.counts)
        for source, route in self.intake.routes.items():
            choice = choose(source, bag.channels, outputs)
            if choice.topic is None:
                if not source.command:
                    self.missing[source.role] = choice.why_not
                continue
            try:
                feed = feeds.get(choice.topic) or Feed(decoder(bag.channels[choice.topic]))
            except InputError as error:
                self.missing[source.role] = f"{choice.topic} cannot be read: {error}"
                continue
            feed.routes.append(route)
            feeds[choice.topic], self.found[source.role] = feed, choice.topic
        roles = list(dict.fromkeys(source.role for stage in stages for source in stage.sensors()))
        if not any(role in self.found for role in roles):
            raise InputError(self._nothing_usable(bag, roles))
        return feeds

    def _nothing_usable(self, bag: Bag, roles: list[str]) -> str:
        name = bag.location.path
        if not bag.channels:
            return f"{name} gave no messages: {'; '.join(bag.damage) or 'it is empty'}. Use another bag"
        reasons = [f"{role}: {why}. " for role in roles if (why := self.missing[role]) != "not in the bag"]
        topics = sorted(bag.channels)
        listed = ", ".join(topics[:8]) + (f" and {len(topics) - 8} more" if len(topics) > 8 else "")
        remedy = f"Record one of {', '.join(roles)}, or name a topic in a parameter file"
        return f"{name} has no usable topic; it holds {listed}. {''.join(reasons)}{remedy}"
