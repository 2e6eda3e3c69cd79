"""The report's rules, its tree, and its account of the events."""

from __future__ import annotations

from collections import Counter

from robo_ml.algorithms.offline.id3 import Tree, id3
from robo_ml.replay.sections.section import Picture, Section, Table
from robo_ml.study.explore.event_pictures import MOST_SECONDS, timeline, tree_picture
from robo_ml.study.explore.events import UNKNOWN, VALUES, Events
from robo_ml.study.explore.rules import LEAST_SECONDS, STRONG, TROUBLE, WEAK, Finding, find_rules, run_length

MOST_RULES, MOST_SENTENCES, IN_HEADLINE = 25, 6, 2
CHANCE = 0.005  # that luck gains as much as a split of the tree
NEEDS = {
    "surface": "an IMU, taxels, a wrench or joint efforts, and 20 s of motion",
    "speed": "odometry",
    "phantoms": "scans",
    "bump": "a bumper",
    "door": "scans",
}


def rules_section(events: Events) -> Section:
    section, findings = (
        Section("Rules", "No event goes with another by more than luck would give."),
        find_rules(events.columns),
    )
    section.figures = {"rules": [finding._asdict() for finding in findings]}
    if len(events.columns) < 2:
        section.headline = "Rules need two kinds of event, and the bags have fewer."
    if not findings:
        return section
    said = [finding.sentence() for finding in _one_way(findings) if finding.evidence >= STRONG][:MOST_SENTENCES]
    section.headline = " ".join(said[:IN_HEADLINE]) or f"Only weak signs so far. {findings[0].sentence()}"
    rows = [
        (
            ", ".join(map(" = ".join, f.given)),
            " = ".join(f.then),
            *(f.seconds, f"{f.support:.1%}", f"{f.confidence:.0%}", f"{f.lift:.2f}"),
            f"{'strong' if f.evidence >= STRONG else 'weak'} ({f.evidence:.1f})",
        )
        for f in findings[:MOST_RULES]
    ]
    caption = f"Apriori: {len(rows)} of {len(findings)} rules. A rule says what goes together, not what causes what"
    section.parts = [
        *said[IN_HEADLINE:],
        Table(caption, ["If", "Then", "Seconds", "Support", "Confidence", "Lift", "Evidence"], rows),
        "Support is the share of seconds with both sides, confidence is how often the left brings the right, and lift "
        "is that over the right's usual rate. Evidence is in standard deviations from independence, allowing for "
        f"events that last; rules under {WEAK} are left out.",
    ]
    return section


def _one_way(findings: list[Finding]) -> list[Finding]:
    """The first of each set of rules that join the same items."""
    first: dict[frozenset[tuple[str, str]], Finding] = {}
    for finding in findings:
        first.setdefault(frozenset((*finding.given, finding.then)), finding)
    return list(first.values())


def tree_section(events: Events, event: str | None, unanswered: list[str]) -> Section:
    """Explains `event`, or else the first kind of trouble that happened."""
    columns = events.columns
    if event and event not in columns:
        unanswered.append(f"{event} cannot be explained: that event needs {NEEDS[event]}")
    happened = [name for name, value in TROUBLE if name in columns and (columns[name] == value).sum() >= LEAST_SECONDS]
    event = next((name for name in (event, *happened, "speed", "door") if name in columns), None)
    if event is None or len(columns) < 2:
        return Section("Tree", "A tree needs two kinds of event, and the bags have fewer.")
    known = columns[event] != UNKNOWN
    target, others = columns[event][known], {name: column[known] for name, column in columns.items() if name != event}
    usual, *_ = Counter(target.tolist()).most_common(1)[0]
    tree = id3(others, target, CHANCE, run_length(target == usual, target == usual))
    value = {**dict(TROUBLE), "speed": "fast", "door": "closed"}.get(event, usual)
    value = value if tree.counts[value] else usual
    section = Section("Tree", _explain(tree, event, value))
    caption = f"An ID3 tree for '{event}', without the splits that luck explains. Choose another event with --explain."
    section.parts = [Picture(tree_picture(tree, event, events.values(event)), caption)]
    section.figures = {"event": event, "nodes": [{"path": dict(p), "counts": n.counts} for p, n in tree.walk()]}
    return section


def _explain(tree: Tree, event: str, value: str) -> str:
    def share(node: Tree) -> float:
        return node.counts[value] / node.counts.total()

    if not tree.split:
        return f"No other event explains '{event}', which is '{value}' in {share(tree):.0%} of seconds."
    branches = {name or "unknown": node for name, node in tree.branches.items()}
    common = [name for name, node in branches.items() if node.counts.total() >= LEAST_SECONDS and name != "unknown"]
    low, *_, high = sorted(common if len(common) > 1 else branches, key=lambda name: share(branches[name]))
    return (
        f"'{tree.split}' says most about '{event}', which is '{value}' in {share(branches[high]):.0%} of seconds "
        f"with {high} and in {share(branches[low]):.0%} with {low}."
    )


def data_section(events: Events, bags: list[tuple[str, float, str]], warnings: list[str]) -> Section:
    seconds = sum(length for _, length, _ in bags)
    headline = f"{seconds / 60:.1f} minutes in {len(bags)} bag{'s' * (len(bags) > 1)}."
    if lacking := [event for event in VALUES if event not in events.columns]:
        headline += f" Nothing is known of: {', '.join(lacking)}."
    section = Section("Data", headline)
    rows = []
    for event in VALUES:
        counts = Counter(events.columns[event].tolist()) if event in events.columns else None
        tally = counts and ", ".join(f"{v} {counts[v]}" for v in events.values(event))
        rows.append((event, events.meanings[event] if counts else f"needs {NEEDS[event]}", tally or ""))
    if events.columns:
        part = f"The first {MOST_SECONDS} seconds" if len(events.stamps) > MOST_SECONDS else "Every second"
        section.parts.append(Picture(timeline(events), f"{part}; white is unknown. All are in events.csv."))
    section.parts.append(Table("Events", ["Event", "Meaning", "Seconds"], rows))
    if warnings:
        section.parts.append(Table("Things to know", ["Warning"], [[warning] for warning in warnings]))
    section.parts.append(Table("Bags", ["Bag", "Seconds", "Topics"], [(b, round(s), used) for b, s, used in bags]))
    section.figures = {"seconds": seconds, "events": {event: events.meanings[event] for event in events.columns}}
    return section
