"""`robo-ml explore`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from math import inf
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from robo_ml.errors import InputError
from robo_ml.messages.terrain import WIRING
from robo_ml.perception.frames import Frames
from robo_ml.perception.store import StateStore
from robo_ml.perception.terrain.settings import MOST_CLUSTERS
from robo_ml.replay.bags.locate import find_bags
from robo_ml.replay.command import print_summary
from robo_ml.replay.folders import results_folder
from robo_ml.replay.parameters import load_settings
from robo_ml.replay.report import write_report
from robo_ml.replay.run import Job, write_summary
from robo_ml.replay.tables import CsvWriter, as_text
from robo_ml.study.explore.causes import causes_section
from robo_ml.study.explore.drive import Drive
from robo_ml.study.explore.event_sections import NEEDS, data_section, rules_section, tree_section
from robo_ml.study.explore.events import VALUES, Events
from robo_ml.study.explore.network_file import NetworkFile, event_named, parse_query, read_network
from robo_ml.study.explore.space import find_space
from robo_ml.study.explore.spool import Spool
from robo_ml.study.explore.structure import TREES, Cut, Structure, find_structure, surface_name
from robo_ml.study.explore.structure_section import structure_section


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"Events: {', '.join(VALUES)}. Trees: {', '.join(TREES)}."
    add, choice = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("bags", nargs="+", metavar="BAG", help="a ROS 1 or ROS 2 bag, a folder of bags, or a glob")
    add("--out", required=True, type=Path, metavar="DIR", help="a new folder, or one that robo-ml wrote")
    choice("--clusters", type=int, metavar="N", help="use this many surfaces instead of the number found")
    choice("--cut", metavar="TREE:HEIGHT", help="use as many as this cut of a dendrogram gives, such as average:3.5")
    add("--adopt", type=Path, metavar="DIR", help="have the terrain node with this state folder use that number")
    add("--explain", metavar="EVENT", help="what the tree explains (default: bumps, or else phantoms)")
    add("--network", type=Path, metavar="FILE", help="the Bayesian network's edges, in YAML")
    add("--query", action="append", default=[], metavar="QUERY", help="such as 'bump | surface = ice'; repeatable")
    add("--state", type=Path, metavar="DIR", help="take the events from this learned state, with its surfaces' names")
    add("--params", type=Path, metavar="FILE", help="the ROS parameter file that the nodes take")
    add("--doors", type=Path, metavar="FILE", help="a door file; without one, doors are discovered")
    add("--scan-topic", metavar="TOPIC", help="the scan to use, if the bags have several")


def run(args: Namespace) -> None:
    cut, explained = _cut(args.cut) if args.cut else None, event_named(args.explain) if args.explain else None
    network = read_network(args.network) if args.network else NetworkFile()
    network.queries += map(parse_query, args.query)
    if args.clusters is not None and not 1 <= args.clusters <= MOST_CLUSTERS:
        raise InputError(f"--clusters must be from 1 to {MOST_CLUSTERS}")
    if args.state and not args.state.is_dir():
        raise InputError(f"{args.state} is not a state folder: check the path, or leave out --state")
    bags, unanswered = find_bags(args.bags), list[str]()
    given = [args.params, args.doors, args.network, args.state, args.adopt, *(f for bag in bags for f in bag.files)]
    with ExitStack() as stack:
        folder = stack.enter_context(results_folder(args.out, filter(None, given)))
        store = stack.enter_context(StateStore(args.adopt, WIRING.name)) if args.adopt else None
        spool = Spool(stack.enter_context(TemporaryFile(dir=folder)))
        drive = Drive(spool, Job(args.params, args.doors, args.state, bool(args.state), args.scan_topic))
        for bag in bags:
            drive.read(bag)
        space = find_space(spool)
        found = find_structure(space, args.clusters, cut) if space else None
        summary = _write(folder, drive, found, explained, network, unanswered)
        if store and found:
            summary["headlines"]["Adopted"] = _adopt(store, args.params, found.count)
            summary["warnings"] += store.notes
        elif store:
            unanswered.append(f"nothing was adopted: counting surfaces needs {NEEDS['surface']}")
        write_summary(folder, summary)
    print_summary(summary, args.out)
    if unanswered:
        raise InputError("\n".join(unanswered))


def _cut(text: str) -> Cut:
    tree, _, height = text.lower().partition(":")
    try:
        if tree.strip() in TREES and 0 < float(height) < inf:
            return Cut(tree.strip(), float(height))
    except ValueError:
        pass
    raise InputError(f"write --cut like average:3.5, with one of {', '.join(TREES)} and a height above 0")


def _write(
    folder: Path, drive: Drive, found: Structure | None, event: str | None, network: NetworkFile, unanswered: list[str]
) -> dict[str, Any]:
    """The report and the tables. Returns the summary."""
    if found:
        _write_windows(folder / "windows.csv", found, drive.run_names)
    if found and not drive.named_by_node:
        about = found.space.about[found.space.placed]
        for run, stamp, surface in zip(about["run"].tolist(), about["stamp"], found.surfaces.tolist(), strict=True):
            drive.diary.note_surface(run, stamp, surface_name(surface))
    events = drive.diary.events()
    _write_events(folder / "events.csv", events, drive.run_names)
    sections = {
        "rules": rules_section(events),
        "tree": tree_section(events, event, unanswered),
        "network": causes_section(events, network, unanswered),
    }
    sections = {"surfaces": structure_section(found, drive.run_names, drive.named_by_node), **sections}
    sections["data"] = data_section(events, drive.bags, unanswered + drive.warnings)
    title = drive.bags[0][0] if len(drive.bags) == 1 else f"{len(drive.bags)} bags"
    write_report(folder / "report.html", title, list(sections.values()), "What robo-ml explore found")
    return {
        "headlines": {section.title: section.headline for section in sections.values()},
        "warnings": drive.warnings,
        **{name: section.figures for name, section in sections.items()},
    }


def _write_windows(path: Path, found: Structure, run_names: list[str]) -> None:
    about = found.space.about[found.space.placed]
    table = CsvWriter(path, ["bag", "stamp", "surface", *(f"p_{surface_name(n)}" for n in range(found.count))])
    for run, stamp, shares in zip(about["run"].tolist(), about["stamp"].tolist(), found.shares, strict=True):
        chances = (f"{share:.3f}" for share in shares.tolist())
        table.write([as_text(run_names[run]), f"{stamp:.1f}", surface_name(int(shares.argmax())), *chances])
    table.close()


def _write_events(path: Path, events: Events, run_names: list[str]) -> None:
    table = CsvWriter(path, ["bag", "stamp", *events.columns])
    for run, stamp, *values in zip(events.runs, events.stamps, *events.columns.values(), strict=True):
        table.write([as_text(run_names[run]), stamp, *map(as_text, values)])
    table.close()


def _adopt(store: StateStore, params: Path | None, count: int) -> str:
    settings = load_settings(WIRING, params)
    pipeline: Any = store.load(lambda: WIRING.pipeline(settings, Frames()))
    pipeline.adopt(count)
    store.save(pipeline)
    return f"the terrain node will use {count} cluster{'s' * (count > 1)} with the state in {store.folder}."
