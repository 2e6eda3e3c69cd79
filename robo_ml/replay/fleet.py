"""Replay many bags, each in a process of its own, and compare them on one page."""

from __future__ import annotations

import hashlib
import json
import multiprocessing
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

import robo_ml
from robo_ml.errors import InputError
from robo_ml.messages.catalogue import NAMES, wiring
from robo_ml.perception.frames import Frames
from robo_ml.replay.bags.locate import Location
from robo_ml.replay.folders import results_folder
from robo_ml.replay.parameters import load_settings
from robo_ml.replay.report import Link, write_report
from robo_ml.replay.run import Job, replay, write_summary
from robo_ml.replay.sections.section import Section, Table

Summary = dict[str, Any]
TRIES = 2  # for a bag whose process dies


@dataclass(frozen=True)
class Task:
    bag: Location
    out: Path
    job: Job
    fingerprint: str

    def finished(self) -> Summary | None:
        """The summary of an earlier replay of the same bag with the same settings, state and version."""
        with suppress(OSError, ValueError):
            summary: Summary = json.loads((self.out / "summary.json").read_bytes())
            if summary.get("fingerprint") == self.fingerprint:
                return summary
        return None

    def run(self) -> Summary:
        try:
            with results_folder(self.out, self.bag.files) as folder:
                summary = replay(self.bag, folder, self.job) | {"fingerprint": self.fingerprint}
                write_summary(folder, summary)
        except Exception as error:  # one bad bag must not cost the others
            return self.failure(str(error) if isinstance(error, InputError) else repr(error))
        return summary

    def failure(self, why: str) -> Summary:
        return {"bag": str(self.bag.path), "error": why}


def replay_fleet(bags: Sequence[Location], out: Path, job: Job, workers: int | None, scheduler: str | None) -> Summary:
    """Every bag starts from the same state and none saves, so results do not depend on scheduling."""
    for name in NAMES:  # a mistake in a file that all bags share is refused once
        wiring(name).pipeline(load_settings(wiring(name), job.params, job.overrides()), Frames())
    params, doors, state = (path and path.resolve() for path in (job.params, job.doors, job.state))
    job = replace(job, params=params, doors=doors, state=state, keep_state=True)
    with results_folder(out) as folder:
        tasks = list(_tasks(bags, out.resolve() / "bags", job))
        done = {task: summary for task in tasks if (summary := task.finished())}
        skipped, waiting = len(done), [task for task in tasks if task not in done]
        runs = _on_cluster(waiting, scheduler) if scheduler else _on_this_machine(waiting, workers)
        done.update(tqdm(runs, total=len(waiting), unit=" bags", leave=False, disable=None))
        by_folder = {task.out.name: {k: v for k, v in done[task].items() if k != "settings"} for task in tasks}
        failed = {summary["bag"]: summary["error"] for summary in by_folder.values() if "error" in summary}
        headline = f"{len(tasks) - len(failed)} of {len(tasks)} bags replayed; {skipped} were already done."
        write_report(folder / "report.html", "Fleet", _sections(headline, by_folder, failed))
        write_summary(folder, summary := {"headlines": {"Bags": headline}, "failed": failed, "bags": by_folder})
    return summary


def _tasks(bags: Sequence[Location], out: Path, job: Job) -> Iterator[Task]:
    doors = load_settings(wiring("doors"), job.params, job.overrides()).doors_file  # type: ignore[attr-defined]
    files = [job.params, doors and Path(doors).expanduser(), *sorted(job.state.glob("*.npz") if job.state else ())]
    shared = [robo_ml.__version__, repr(job), *(_digest(path.read_bytes()) for path in files if path)]
    names = [re.sub(r"[^\w.-]", "_", bag.name).lstrip(".") for bag in bags]
    uses = Counter(name.lower() for name in names)
    for bag, name in zip(bags, names, strict=True):
        whole = Location(bag.path.resolve(), tuple(file.absolute() for file in bag.files))
        if uses[name.lower()] > 1 or not name:
            name += f"-{_digest(bytes(whole.path))[:8]}"
        sizes = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in whole.files]
        yield Task(whole, out / name, job, _digest(repr([shared, sizes]).encode()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _on_this_machine(tasks: Sequence[Task], workers: int | None) -> Iterator[tuple[Task, Summary]]:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, *(f"robo_ml.replay.sections.{name}" for name in NAMES)])

    def alone(task: Task) -> tuple[Task, Summary]:
        for _ in range(TRIES):
            with suppress(BrokenExecutor), ProcessPoolExecutor(1, context) as process:
                return task, process.submit(task.run).result()
        return task, task.failure("its process was killed: check the memory, then run the command again")

    threads = ThreadPoolExecutor(workers or os.cpu_count())
    try:
        yield from (run.result() for run in as_completed([threads.submit(alone, task) for task in tasks]))
    finally:
        threads.shutdown(cancel_futures=True)


def _on_cluster(tasks: Sequence[Task], scheduler: str) -> Iterator[tuple[Task, Summary]]:
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: check the address ({error})") from None
    with client:
        runs = {client.submit(Task.run, task, pure=False): task for task in tasks}
        for run in distributed.as_completed(runs):
            yield runs[run], run.result() if run.status == "finished" else runs[run].failure(repr(run.exception()))


def _sections(headline: str, by_folder: dict[str, Summary], failed: dict[str, str]) -> list[Section]:
    titles = [name.title() for name in NAMES]
    rows = [
        [
            Link(name, f"bags/{name}/report.html"),
            round(s["seconds"]),
            *(s["headlines"].get(t, "") for t in titles),
            len(s["warnings"]),
        ]
        for name, s in by_folder.items()
        if "error" not in s
    ]
    sections = [
        Section(
            "Bags",
            headline,
            [Table("Each name opens that bag's report", ["Bag", "Seconds", *titles, "Warnings"], rows)],
        )
    ]
    if failed:
        table = Table("Running the command again retries only these", ["Bag", "Why"], list(failed.items()))
        sections.append(Section("Failed", f"{len(failed)} could not be replayed.", [table]))
    return sections
