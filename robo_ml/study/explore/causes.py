"""The report's Bayesian network: its tables, and its answers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np

from robo_ml.algorithms.offline.bayesnet import BayesianNetwork
from robo_ml.errors import InputError
from robo_ml.replay.sections.section import Picture, Section, Table
from robo_ml.study.explore.event_pictures import network_picture
from robo_ml.study.explore.events import Columns, Events
from robo_ml.study.explore.network_file import NetworkFile, Query
from robo_ml.study.explore.rules import LEAST_SECONDS, TROUBLE, phrase, when

TITLE = "Network"
MOST_ROWS = 16  # of one table or one answer
MOST_IN_HEADLINE = 3
FAST = "speed", "fast"

Answer = tuple[Query, float, int]
"""A query with a value for every event, its probability, and the seconds in which its conditions held."""


def causes_section(events: Events, wanted: NetworkFile, unanswered: list[str]) -> Section:
    """Why a query has no answer is added to `unanswered`."""
    edges = [edge for edge in wanted.edges if events.columns.keys() >= set(edge)]
    values = {event: events.values(event) for event in events.columns}
    network = BayesianNetwork(values, edges).fit(events.columns, wanted.prior)
    answers: list[Answer] = []
    for query in wanted.queries or _usual_queries(network, events.columns):
        try:
            answers += _answers(network, events, query)
        except InputError as error:
            unanswered.append(f"{query} has no answer: {error}")
    if not (edges or answers):
        return Section(TITLE, "No edge of the network joins two events that are in the bags.")
    headline = " ".join(f"{query} = {chance:.3f}." for query, chance, _ in answers[:MOST_IN_HEADLINE])
    if answers and not wanted.queries:
        query, chance, _ = max((a for a in answers if a[0].asked == answers[0][0].asked), key=lambda a: a[1])
        headline = (
            f"{when(query.given.items())}, the chance that {phrase(*query.asked.items())} is {chance:.0%} a second."
        )
    section = Section(TITLE, headline or "Ask the network a question with --query.")
    if answers:
        rows = [(str(query), f"{chance:.3f}", seconds) for query, chance, seconds in answers]
        caption = "Exact answers, for one second of driving. With few seconds behind it, an answer is mostly assumed"
        section.parts.append(Table(caption, ["Query", "Probability", "Seconds with those conditions"], rows))
    caption = "The edges are assumed, not learned: give your own with --network. An answer says what goes together."
    section.parts.append(Picture(network_picture(network.parents), caption))
    section.parts += [_table(network, event) for event in values]
    section.figures = {
        "edges": edges,
        "prior": wanted.prior,
        "answers": {str(query): chance for query, chance, _ in answers},
        "tables": {
            event: {"parents": network.parents[event], "values": values[event], "table": table}
            for event, table in network.tables.items()
        },
    }
    return section


def _usual_queries(network: BayesianNetwork, columns: Columns) -> Iterator[Query]:
    """Each kind of trouble, on each surface or else at each speed. With no trouble in sight, fast driving."""
    values = network.values
    given = next((event for event in ("surface", "speed", "door") if event in values), "")
    seen = [
        (e, v) for e, v in (*TROUBLE, FAST) if e != given and e in values and (columns[e] == v).sum() >= LEAST_SECONDS
    ]
    for event, value in [item for item in seen if item != FAST] or seen:
        for condition in values.get(given, ()):
            if (columns[given] == condition).sum() >= LEAST_SECONDS:
                yield Query({event: value}, {given: condition})


def _answers(network: BayesianNetwork, events: Events, query: Query) -> list[Answer]:
    asked, given = ({event: _value(network, event, value) for event, value in side.items()} for side in query)
    table, met = network.query(list(asked), given), np.ones(len(events.stamps), bool)
    for event, value in given.items():
        met &= events.columns[event] == value
    cells = zip(product(*(network.values[event] for event in asked)), table.ravel().tolist(), strict=True)
    answers = [
        (Query(dict(zip(asked, cell, strict=True)), given), chance, int(met.sum()))
        for cell, chance in cells
        if all(want in ("", have) for want, have in zip(asked.values(), cell, strict=True))
    ]
    return sorted(answers, key=lambda answer: -answer[1])[:MOST_ROWS]


def _value(network: BayesianNetwork, event: str, typed: str) -> str:
    """The value that the user means. A bare `bump` asks for the chance of one."""
    if event not in network.values:
        raise InputError(f"the bags have no {event} events. Ask about {', '.join(network.values) or 'other bags'}")
    options = network.values[event]
    if not typed or typed in options:
        return typed or ("yes" if event == "bump" else "")
    for option in options:
        if option.casefold() == typed.casefold():
            return str(option)
    raise InputError(f"the {event}s are {', '.join(options)}. For the node's own names, give --state")


def _table(network: BayesianNetwork, event: str) -> Table:
    parents, options = network.parents[event], network.values[event]
    chances, seconds = network.tables[event].reshape(-1, len(options)), network.counts[event].sum(axis=-1).ravel()
    cases = list(product(*(network.values[parent] for parent in parents)))
    caption = str(Query({event: ""}, dict.fromkeys(parents, "")))
    if not parents:
        return Table(caption, [event, "P"], [(v, f"{p:.3f}") for v, p in zip(options, chances[0], strict=True)])
    seen = np.sort(np.argsort(-seconds, kind="stable")[: min(MOST_ROWS, np.count_nonzero(seconds))])
    rows = [(*cases[row], *(f"{chance:.3f}" for chance in chances[row]), int(seconds[row])) for row in seen]
    caption += f": {len(seen)} of {len(cases)} cases, leaving out the rarest" if len(seen) < len(cases) else ""
    return Table(caption, [*parents, *(f"P({option})" for option in options), "Seconds"], rows)
