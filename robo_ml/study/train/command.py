"""`robo-ml train`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from robo_ml.algorithms.offline.catalogue import CLASSIFIERS, REGRESSORS
from robo_ml.errors import InputError
from robo_ml.messages.terrain import WIRING
from robo_ml.perception.store import StateStore
from robo_ml.perception.terrain.model import stream_of
from robo_ml.replay.command import print_summary
from robo_ml.replay.folders import results_folder
from robo_ml.replay.report import write_report
from robo_ml.replay.run import write_summary
from robo_ml.replay.tables import CsvWriter
from robo_ml.study.train import report
from robo_ml.study.train.choice import Outcome, beats_guessing, choose, entrants
from robo_ml.study.train.examples import Examples, gather
from robo_ml.study.train.install import install
from robo_ml.study.train.intervals import LabelFile
from robo_ml.study.train.label_times import MEANINGS
from robo_ml.study.train.truth import FieldListener, labelled
from robo_ml.study.windows import WindowTable, read_windows

BUDGET = 2.0  # milliseconds for which a model may hold up the node at each window
FOLDS, MOST_FOLDS = 4, 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"Classifiers: {', '.join(CLASSIFIERS)}. Regressors: {', '.join(REGRESSORS)}."
    add, task = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("bags", nargs="*", metavar="BAG", help="a ROS 1 or ROS 2 bag, a folder of bags, or a glob")
    task("--labels", type=Path, metavar="FILE", help="a CSV file with the columns start, end and label")
    task("--label-topic", metavar="TOPIC[:FIELD]", help="a topic whose every label holds until the next")
    task("--target", metavar="TOPIC[:FIELD]", help="a number to estimate, such as /joint_states:effort[0]")
    task("--remove", action="store_true", help="only take the installed model out of the state folder")
    add("--out", type=Path, metavar="DIR", help="for the report: a new folder, or one that robo-ml wrote")
    add("--state", type=Path, metavar="DIR", help="install the chosen model here; what was learned there stays")
    add("--model", metavar="NAME", help="a method, several joined by commas, or all (default: a quick selection)")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="an option of that method, such as C=3")
    add("--budget", type=float, default=BUDGET, metavar="MS", help="time allowed for a window (default: %(default)g)")
    add("--folds", type=int, default=FOLDS, metavar="K", help="validation folds (default: %(default)s)")
    add("--ignore", action="append", default=[], metavar="STREAM", help="a sensor to leave out, such as odom")
    add("--label-times", choices=MEANINGS, help="what the file's times are, where they could be read in two ways")
    add("--params", type=Path, metavar="FILE", help="the ROS parameter file that the nodes take")


def run(args: Namespace) -> None:
    if args.remove:
        _remove(args)
        return
    _check(args)
    notes: list[str] = []
    entries = entrants(args.model, args.set, args.target is not None, notes)
    source = _source(args)
    inputs = [Path(path) for path in (*args.bags, args.labels, args.params, args.state) if path]
    with (
        results_folder(args.out, inputs) as folder,
        StateStore(args.state, WIRING.name) if args.state else nullcontext() as store,
    ):
        examples = _read(args, source, raw=any(entry.method.raw for entry in entries))
        examples.notes += notes
        outcome = choose(entries, examples, args.budget / 1e3, args.target or "")
        if useless := not beats_guessing(outcome.winner, examples):
            examples.notes.append(f"{outcome.winner.name} is hardly better than guessing")
        refused = useless and store and not args.model
        summary = _write(folder, outcome, examples)
        summary["headlines"]["Installed"] = "nothing." if store else "nothing, as no --state was given."
        if store and not refused:
            before = install(store, outcome.model)
            summary["headlines"]["Installed"] = f"in {args.state}{f', in place of {before}' if before else ''}."
            summary["warnings"] += store.notes
        write_summary(folder, summary)
    print_summary(summary, args.out)
    if refused:
        raise InputError(
            "no model is clearly better than guessing, so none was installed: check that the times match the bag, "
            "give more driving, or name a --model to install it anyway"
        )


def _check(args: Namespace) -> None:
    if not args.bags or args.out is None:
        raise InputError("train needs at least one bag, and --out for its report")
    if not 0 < args.budget <= 500:
        raise InputError("--budget must be above 0 and at most 500 ms")
    if not 2 <= args.folds <= MOST_FOLDS:
        raise InputError(f"--folds must be from 2 to {MOST_FOLDS}")


def _remove(args: Namespace) -> None:
    if args.bags or args.state is None or not args.state.is_dir():
        raise InputError("--remove takes only --state, with a state folder that exists")
    with StateStore(args.state, WIRING.name) as store:
        before = install(store, None)
    print(f"Removed {before} from {args.state}." if before else f"{args.state} has no model.", *store.notes)


def _source(args: Namespace) -> LabelFile | FieldListener:
    if args.labels:
        return LabelFile(args.labels, args.label_times)
    return FieldListener(args.target or args.label_topic or "", text=args.target is None)


def _read(args: Namespace, source: LabelFile | FieldListener, raw: bool) -> Examples:
    listeners = {source.wiring: source.hear} if isinstance(source, FieldListener) else {}
    table = read_windows(args.bags, args.params, raw=raw, listeners=listeners)
    _check_table(table, args.ignore)
    if isinstance(source, FieldListener):
        truth, ignored, notes = source.truth(table), {*args.ignore, *source.streams(table)}, []
    else:
        truth, ignored, notes = labelled(table, source.place(table.bags)), set(args.ignore), source.notes
    examples = gather(table, truth, ignored, args.folds)
    examples.notes += notes + table.warnings
    return examples


def _check_table(table: WindowTable, ignored: list[str]) -> None:
    streams = sorted(set(map(stream_of, table.names)))
    for stream in set(ignored) - set(streams):
        raise InputError(f"--ignore {stream} names no stream: the bags have {', '.join(streams)}")
    for bag in table.bags:
        if bag.jumps:
            raise InputError(f"time jumps back in {bag.path}, so its times are ambiguous: split the bag there")


def _write(folder: Path, outcome: Outcome, examples: Examples) -> dict[str, Any]:
    """The report and the leaderboard. Returns the summary."""
    sections = report.sections(outcome, examples)
    subject = f"estimating {outcome.model.target}" if outcome.model.target else f"{len(examples.labels)} labels"
    write_report(folder / "report.html", "Terrain model", list(sections.values()), f"robo-ml train, {subject}")
    table = CsvWriter(folder / "leaderboard.csv", report.LEADERBOARD)
    for row in report.leaderboard_rows(outcome):
        table.write(row)
    table.close()
    return {
        "headlines": {sections[name].title: sections[name].headline for name in ("data", "model", "test")},
        "warnings": list(examples.notes),
        **{name: section.figures for name, section in sections.items()},
    }
