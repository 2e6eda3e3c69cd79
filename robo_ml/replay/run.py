"""Replay one bag: the result bag, the tables, the report and the summary."""

from __future__ import annotations

import json
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from importlib import import_module
from math import inf
from pathlib import Path
from typing import Any

from robo_ml.errors import InputError
from robo_ml.messages.catalogue import NAMES, wiring
from robo_ml.messages.intake import HEALTH, Stage
from robo_ml.perception.store import StateStore
from robo_ml.replay.bags.locate import Location
from robo_ml.replay.bags.writer import BagWriter
from robo_ml.replay.playback import Playback
from robo_ml.replay.report import write_report
from robo_ml.replay.sections.inputs import inputs_section
from robo_ml.replay.sections.section import Recorder, Section

HEALTH_PERIOD = 5.0  # seconds between diagnostics in the result bag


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


def replay(bag: Location, folder: Path, job: Job, progress: bool = False) -> dict[str, Any]:
    """Write everything into the empty `folder`, save the state, and return the summary."""
    with ExitStack() as stack:
        stores = _stores(job, stack)
        wirings = [wiring(name) for name in NAMES]
        playback = Playback(bag, wirings, job.params, overrides=job.overrides(), stores=stores, progress=progress)
        sections = _record(playback, folder)
        running = [stage for stage in playback.intake.stages if stage.wiring.name in sections]
        warnings = _warnings(playback, running) + [note for store in stores.values() for note in store.notes]
        shown = [*sections.values(), inputs_section(playback, warnings)]
        write_report(folder / "report.html", bag.name, shown, f"robo-ml replay of {playback.seconds:.0f} s of data")
        for stage in running:
            store = stores.get(stage.wiring.name)
            if store and store.locked and not stage.pipeline.settings.freeze:
                known = len(store.notes)
                store.save(stage.pipeline)
                warnings += store.notes[known:]
    summary = {
        "bag": str(bag.path),
        "seconds": round(playback.seconds, 3),
        "partial": bool(playback.damage),
        "found": playback.found,
        "missing": playback.missing,
        "warnings": warnings,
        "headlines": {section.title: section.headline for section in shown},
        **{name: section.figures for name, section in sections.items()},
        "settings": {stage.wiring.node: asdict(stage.pipeline.settings) for stage in running},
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


def _record(playback: Playback, folder: Path) -> dict[str, Section]:
    """Play the bag into the result bag and the tables. Returns the section of each pipeline that had input."""
    stages = {stage.wiring.name: stage for stage in playback.intake.stages}
    recorders: dict[str, Recorder] = {
        name: import_module(f"robo_ml.replay.sections.{name}").Recorder(stage.pipeline, folder)
        for name, stage in stages.items()
    }
    checked = dict.fromkeys(stages, -inf)
    with BagWriter(folder / "results") as results:
        for source, result in playback:
            name, received = source.name, playback.received
            for topic, fields in source.outgoing(result):
                results.write(topic, received, fields())
            recorders[name].add(result)
            if abs(result.stamp - checked[name]) >= HEALTH_PERIOD:
                checked[name] = result.stamp
                results.write(HEALTH, received, stages[name].health(result.stamp, source.node, {}))
    sections = {name: recorder.finish() for name, recorder in recorders.items()}
    return {name: s for name, s in sections.items() if any(i.role in playback.found for i in stages[name].sensors())}


def _warnings(playback: Playback, running: list[Stage]) -> list[str]:
    problems = [problem for stage in running for problem in stage.pipeline.past_problems.values()]
    if playback.intake.clock.jumps:
        problems.append(f"time jumped back {playback.intake.clock.jumps} times; history was cleared and learning kept")
    return [f"the bag is partial: {damage}" for damage in playback.damage] + list(dict.fromkeys(problems))
