"""The Bayesian network's edges, prior and queries, as users write them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import yaml

from robo_ml.errors import InputError
from robo_ml.perception.doors.entry import Entry
from robo_ml.perception.yamlfile import read_yaml
from robo_ml.study.explore.events import VALUES

MOST_ENTRIES = 200  # edges, or queries
DEFAULT_EDGES = (
    *(("surface", event) for event in ("speed", "phantoms", "door", "bump")),
    *(("speed", "bump"), ("door", "bump")),
)
_NEXT_TERM = re.compile(
    rf",(?=\s*(?:\w+\s*=|(?:{'|'.join(VALUES)})\s*(?:,|$)))", re.IGNORECASE
)  # a surface's name may have commas


class Query(NamedTuple):
    asked: dict[str, str]
    """A value for each event, or an empty one to ask for them all."""
    given: dict[str, str]

    def __str__(self) -> str:
        sides = (", ".join(f"{e} = {v}" if v else e for e, v in side.items()) for side in self if side)
        return f"P({' | '.join(sides)})"


@dataclass
class NetworkFile:
    edges: list[tuple[str, str]] = field(default_factory=lambda: list(DEFAULT_EDGES))
    prior: float = 1.0
    queries: list[Query] = field(default_factory=list)


def event_named(text: str) -> str:
    name = text.strip().lower()
    if name not in VALUES:
        near = get_close_matches(name[:40], VALUES, 1)
        raise InputError(f"there is no event '{name[:40]}': " + (f"write '{near[0]}'" if near else _choices(VALUES)))
    return name


def parse_query(text: str) -> Query:
    """Such as `bump | surface = ice, speed = fast`, with or without `P(...)` around it."""
    inner = re.fullmatch(r"\s*[Pp]\s*\((.*)\)\s*", text, re.DOTALL)
    left, bar, right = (inner[1] if inner else text).partition("|")
    asked, given = ([_term(term) for term in _NEXT_TERM.split(side)] if side.strip() else [] for side in (left, right))
    if not asked or (bar and not given) or not all(value for _, value in given):
        raise InputError(f"write a query like 'bump | surface = ice, speed = fast', not '{text[:80]}'")
    if len(dict(asked + given)) < len(asked + given):
        raise InputError(f"the query '{text[:80]}' names an event twice: name each once")
    return Query(dict(asked), dict(given))


def read_network(path: Path) -> NetworkFile:
    root = read_yaml(path)
    if root is None:
        raise InputError(f"{path} is empty: list edges under 'edges:', such as '- surface -> bump'")
    if not isinstance(root, yaml.MappingNode):
        raise Entry(root, str(path)).mistake(
            "start with 'edges:', and list edges under it, such as '- surface -> bump'"
        )
    fields, network = Entry(root, str(path)).fields(optional=("edges", "prior", "queries")), NetworkFile()
    if "edges" in fields:
        network.edges = _edges(_limited(fields["edges"]))
    if "prior" in fields:
        network.prior = fields["prior"].number()
        if not network.prior >= 1e-6:
            raise fields["prior"].mistake("'prior' is a number of seconds above 0, such as 1")
    for entry in _limited(fields["queries"]) if "queries" in fields else ():
        text = entry.text()
        try:
            network.queries.append(parse_query(text))
        except InputError as error:
            raise entry.mistake(str(error)) from None
    return network


def _choices(names: Iterable[str]) -> str:
    return f"choose from {', '.join(names)}"


def _term(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    event, value = event_named(name), value.lstrip("=").strip().strip("'\"")
    if not (value and VALUES[event]):
        return event, value
    value = {"true": "yes", "false": "no"}.get(value.lower(), value.lower())
    if value not in VALUES[event]:
        raise InputError(f"{event} has no value '{value[:40]}': {_choices(VALUES[event])}")
    return event, value


def _limited(listing: Entry) -> list[Entry]:
    if len(entries := listing.items()) > MOST_ENTRIES:
        raise listing.mistake(f"'{listing.key}' has more than the limit of {MOST_ENTRIES} entries")
    return entries


def _edges(entries: list[Entry]) -> list[tuple[str, str]]:
    edges: list[tuple[str, str]] = []
    parents: dict[str, set[str]] = {event: set() for event in VALUES}
    for entry in entries:
        names = _chain(entry)
        try:
            for parent, child in pairwise(map(event_named, names)):
                parents[child].add(parent)
                edges.append((parent, child))
                TopologicalSorter(parents).prepare()
        except InputError as error:
            raise entry.mistake(str(error)) from None
        except CycleError as error:
            raise entry.mistake(f"this closes the loop {' -> '.join(error.args[1])}: remove one of its edges") from None
    return list(dict.fromkeys(edges))


def _chain(entry: Entry) -> list[str]:
    """`a -> b`, `a -> b -> c`, `[a, b]` or `{from: a, to: b}`."""
    if isinstance(entry.node, yaml.MappingNode) and len(entry.node.value) == 2:
        ends = entry.fields(required=("from", "to"), optional=())
        return [ends["from"].text(), ends["to"].text()]
    if isinstance(entry.node, yaml.SequenceNode) and len(entry.node.value) == 2:
        return [item.text() for item in entry.items()]
    if isinstance(entry.node, yaml.ScalarNode) and len(names := re.split("--?>|→", entry.text())) > 1:
        return names
    raise entry.mistake("write an edge from cause to effect, such as 'surface -> bump' or [surface, bump]")
