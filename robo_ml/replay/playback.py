"""Play bags through pipelines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from robo_ml.errors import InputError
from robo_ml.messages.intake import Intake, Route, Stage
from robo_ml.messages.wiring import Wiring
from robo_ml.perception.store import StateStore
from robo_ml.replay.bags.bag import Bag
from robo_ml.replay.bags.locate import Location, find_bags
from robo_ml.replay.bags.types import decoder
from robo_ml.replay.parameters import load_settings
from robo_ml.replay.roles import ABSENT, choose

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
        self.found: dict[str, str] = {}
        """The topic of each role in the bag being played."""
        self.missing: dict[str, str] = {}
        """Why each other role has none."""
        self.damage: list[str] = []
        """Why bags were only partly read."""
        self.received = 0
        """When the current message was recorded, in nanoseconds."""
        self.span: tuple[float, float] | None = None
        """The first and the last time played, on the sensors' clock. Known once a bag has ended."""
        self.seconds = 0.0
        """How much has been played."""

        self._open: tuple[Bag, dict[str, Feed]] | None = None

    def __iter__(self) -> Iterator[tuple[Wiring, Any]]:
        for place, location in enumerate(self.locations):
            if place:
                self.intake.rewind()
            with Bag(location) as bag:
                connect(bag, [self])
                yield from self.play()

    def feeds(self, stage: Stage) -> bool:
        """Whether the bag has what `stage` needs."""
        return any(source.role in self.found for source in stage.sensors())

    def play(self) -> Iterator[tuple[Wiring, Any]]:
        """The results for the bag that `connect` was given."""
        if self._open is None or not any(map(self.feeds, self.intake.stages)):
            return
        bag, feeds = self._open
        receive, first, total = self.intake.receive, None, sum(bag.counts[topic] for topic in feeds)
        look: dict[str, Any] = {"desc": bag.location.name, "unit": " messages", "unit_scale": True, "leave": False}
        with tqdm(total=total, disable=None if self._progress else True, **look) as bar:
            for number, (topic, self.received, raw) in enumerate(bag.records(feeds), 1):
                feed, received = feeds[topic], self.received / 1e9
                if first is None:
                    first = received
                if not number % PROGRESS_STEP:
                    bar.update(PROGRESS_STEP)
                message = None
                for route in feed.routes:
                    if route.input.period and route.skips(raw):
                        continue
                    try:
                        message = message or feed.decode(raw)
                    except Exception:
                        feed.undecodable += 1
                        break
                    for stage, result in receive(route, message, received):
                        yield stage.wiring, result
        self.damage += bag.damage
        self.damage += [f"{f.undecodable} messages on {t} are damaged" for t, f in feeds.items() if f.undecodable]
        if first is not None:
            last, now = self.received / 1e9, self.intake.clock.now
            self.seconds += last - first
            self.span = self.span[0] if self.span else now(first), now(last)

    def _connect(self, bag: Bag) -> None:
        stages = self.intake.stages
        outputs = [topic.name for stage in stages for topic in stage.wiring.topics(stage.pipeline)]
        feeds: dict[str, Feed] = {}
        self.found, self.missing = {}, {}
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
        self._open = bag, feeds


def connect(bag: Bag, playbacks: Sequence[Playback]) -> None:
    """Find each playback's topics in an open bag. Refuses a bag that none of them can use."""
    for playback in playbacks:
        playback._connect(bag)
    if any(playback.feeds(stage) for playback in playbacks for stage in playback.intake.stages):
        return
    name = bag.location.path
    if not bag.channels:
        raise InputError(f"{name} gave no messages: {'; '.join(bag.damage) or 'it is empty'}. Use another bag")
    wanted = {s.role: p.missing[s.role] for p in playbacks for stage in p.intake.stages for s in stage.sensors()}
    reasons = "".join(f"{role}: {why}. " for role, why in wanted.items() if why != ABSENT)
    topics = sorted(bag.channels)
    listed = ", ".join(topics[:8]) + (f" and {len(topics) - 8} more" if len(topics) > 8 else "")
    remedy = f"Record one of {', '.join(wanted)}, or name a topic in a parameter file"
    raise InputError(f"{name} has no usable topic; it holds {listed}. {reasons}{remedy}")
