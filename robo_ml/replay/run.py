"""Replay one bag: the result bag, the tables, the report and the summary."""

from __future__ import annotations

import json
import marshal
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from robo_ml.errors import InputError
from robo_ml.messages.catalogue import NAMES, wiring
from robo_ml.messages.wiring import Fields, Topic
from robo_ml.perception.store import StateStore
from robo_ml.replay.bags.bag import Bag
from robo_ml.replay.bags.locate import Location
from robo_ml.replay.bags.types import encode
from robo_ml.replay.bags.writer import BagWriter
from robo_ml.replay.lane import Beside, Outcome, run_lane
from robo_ml.replay.playback import Playback, connect
from robo_ml.replay.report import write_report
from robo_ml.replay.sections.inputs import inputs_section

LANES = ("obstacles",), ("terrain", "doors")  # about equal work


@dataclass(frozen=True)
class Job:
    """How to replay. With `keep_state`, the state is read and never written."""

    params: Path | None = None
    doors: Path | None = None
    state: Path | None = None
    freeze: bool = False
    scan_topic: str | None = None
    keep_state: bool = False

    def overrides(self) -> dict[str, Any]:
        given = {"doors_file": self.doors and str(self.doors), "freeze": self.freeze, "scan_topic": self.scan_topic}
        return {name: value for name, value in given.items() if value}


def replay(location: Location, folder: Path, job: Job, alone: bool = False) -> dict[str, Any]:
    """Write everything into the empty `folder`, save the state, and return the summary.

    A replay that runs `alone` uses two cores and shows its progress. The results are the same.
    """
    with ExitStack() as stack:
        stores = _stores(job, stack)
        options: dict[str, Any] = {"overrides": job.overrides(), "stores": stores}
        lanes = [
            Playback(location, [*map(wiring, names)], job.params, progress=alone and names is LANES[0], **options)
            for names in LANES
        ]
        bag = stack.enter_context(Bag(location))
        connect(bag, lanes)
        first, second = _run_lanes(lanes, folder, alone)

        sections, seconds = first.sections | second.sections, max(first.seconds, second.seconds)
        found, missing = lanes[0].found | lanes[1].found, lanes[0].missing | lanes[1].missing
        warnings = _warnings(first, second) + [note for store in stores.values() for note in store.notes]
        shown = [*sections.values(), inputs_section(found, missing, bag.counts, seconds, warnings)]
        write_report(folder / "report.html", location.name, shown, f"robo-ml replay of {seconds:.0f} s of data")
        for name, learned in (first.states | second.states).items():
            if name in stores and (store := stores[name]).locked:
                known = len(store.notes)
                store.write(*learned)
                warnings += store.notes[known:]
    stages = [stage for lane in lanes for stage in lane.intake.stages]
    summary = {
        "bag": str(location.path),
        "seconds": round(seconds, 3),
        "partial": bool(first.damage or second.damage),
        "found": found,
        "missing": missing,
        "warnings": warnings,
        "headlines": {section.title: section.headline for section in shown},
        **{name: section.figures for name, section in sections.items()},
        "settings": {stage.wiring.node: asdict(stage.pipeline.settings) for stage in stages},
    }
    write_summary(folder, summary)
    return summary


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    """Strict JSON: a figure that is not finite becomes null."""
    plain = json.loads(json.dumps(summary, default=lambda value: value.tolist()), parse_constant=lambda _: None)
    (folder / "summary.json").write_text(json.dumps(plain, indent=2) + "\n")


def _stores(job: Job, stack: ExitStack) -> dict[str, StateStore]:
    if job.state is None:
        return {}
    read_only = job.freeze or job.keep_state
    if not job.state.is_dir() and (read_only or job.state.exists()):
        raise InputError(f"{job.state} is not a state folder: check the path, or leave out --state")
    return {name: stack.enter_context(StateStore(job.state, name, read_only)) for name in NAMES}


def _run_lanes(lanes: list[Playback], folder: Path, at_once: bool) -> tuple[Outcome, Outcome]:
    """The second lane's messages wait in a file and go in last: MCAP's index gives readers the order in time."""

    def put_by(topic: Topic, nanoseconds: int, fields: Fields) -> None:
        marshal.dump((topic.name, topic.type, topic.latched, nanoseconds, encode(topic.type, fields)), spool)

    def second_lane() -> Outcome:
        outcome = run_lane(lanes[1], folder, put_by)
        spool.flush()
        return outcome

    with (
        TemporaryFile(dir=folder) as spool,
        Beside(second_lane) if at_once else nullcontext() as beside,
        BagWriter(folder / "results") as results,
    ):
        first = run_lane(lanes[0], folder, results.write)
        second = beside.receive() if beside else second_lane()
        if beside:
            beside.send(first.sections)
        spool.seek(0)
        with suppress(EOFError):
            while True:
                name, kind, latched, nanoseconds, raw = marshal.load(spool)
                results.write_bytes(Topic(name, kind, latched), nanoseconds, raw)
        if beside:
            first.sections = beside.receive()
    return first, second


def _warnings(first: Outcome, second: Outcome) -> list[str]:
    warnings = (
        [f"the bag is partial: {damage}" for damage in first.damage + second.damage] + first.problems + second.problems
    )
    if jumps := max(first.jumps, second.jumps):
        warnings.append(f"time jumped back {jumps} times; history was cleared and learning kept")
    return list(dict.fromkeys(warnings))
