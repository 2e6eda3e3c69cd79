"""Apriori's rules among the events, kept only where luck does not explain them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import fftconvolve
from scipy.special import rel_entr

from robo_ml.algorithms.offline.apriori import apriori
from robo_ml.study.explore.events import UNKNOWN, Columns

Item = tuple[str, str]
Mask = NDArray[np.bool_]

LEAST_SECONDS = 5
LEAST_LIFT = 1.2
WEAK, STRONG = 2.5, 3.5  # standard deviations from independence
LONGEST_MEMORY = 600  # seconds
TROUBLE = ("bump", "yes"), ("phantoms", "many")
ABSENCES = ("bump", "no"), ("phantoms", "few"), ("door", "none")
STANDING = ("speed", "stopped"), ("speed", "turning")
PHRASES = {
    "surface": "the robot is on {}",
    "speed": "the speed is {}",
    "phantoms": "there are {} phantoms",
    "bump": "there is a bump",
    "door": "the nearest door is {}",
}


class Finding(NamedTuple):
    given: tuple[Item, ...]
    then: Item
    seconds: int
    support: float
    confidence: float
    lift: float
    otherwise: float
    """How often the right side holds without the left."""
    evidence: float
    """In standard deviations. With two conditions, that of the one which adds less."""

    def sentence(self) -> str:
        rate = f"in {self.confidence:.0%} of seconds, and otherwise in {self.otherwise:.0%}"
        return f"{when(self.given)}, {phrase(self.then)} {rate}."


def when(given: Iterable[Item]) -> str:
    return f"When {' and '.join(map(phrase, given))}".replace("When the robot is on", "On", 1)


def phrase(item: Item) -> str:
    return ("the robot is {}" if item in STANDING else PHRASES[item[0]]).format(item[1])


def find_rules(columns: Columns) -> list[Finding]:
    """Strong evidence first, then rules that lead to trouble. Figures count the seconds in which a rule can be told."""
    names, rows = list(columns), list(zip(*(column.tolist() for column in columns.values()), strict=True))
    if len(names) < 2 or len(rows) < LEAST_SECONDS:
        return []
    baskets = ([i for i in zip(names, row, strict=True) if i[1] != UNKNOWN and i not in ABSENCES] for row in rows)
    rules = [rule for rule in apriori(baskets, (LEAST_SECONDS - 0.5) / len(rows), 0.0) if len(rule.then) == 1]
    holds = {item: columns[item[0]] == item[1] for item in {item for rule in rules for item in rule.given}}
    known = {name: column != UNKNOWN for name, column in columns.items()}
    findings = [_measure(rule.given, rule.then[0], holds, known) for rule in rules]
    kept = [finding for finding in findings if finding.evidence >= WEAK]
    return sorted(
        kept, key=lambda f: (f.evidence < STRONG, [*TROUBLE, f.then].index(f.then), len(f.given), -f.evidence)
    )


def _measure(given: tuple[Item, ...], then: Item, holds: dict[Item, Mask], known: dict[str, Mask]) -> Finding:
    told = np.logical_and.reduce([known[name] for name, _ in (*given, then)])
    conditions, result = [holds[item][told] for item in given], holds[then][told]
    met = np.logical_and.reduce(conditions)
    seconds, confidence = int((met & result).sum()), float(result[met].mean())
    # A second condition must add to what the other says alone.
    tests = [(conditions[0], np.ones_like(met))] if len(given) == 1 else [conditions, conditions[::-1]]
    gains = all(confidence >= LEAST_LIFT * result[within].mean() for _, within in tests)
    evidence = min(_evidence(added[within], result[within]) for added, within in tests) if gains else 0.0
    lift, otherwise = confidence / float(result.mean()), float(result[~met].mean()) if gains else confidence
    return Finding(given, then, seconds, seconds / len(result), confidence, lift, otherwise, evidence)


def _evidence(first: Mask, second: Mask) -> float:
    """The root of a G-test's statistic, counting seconds that merely repeat each other as one."""
    counts = np.bincount(2 * first + second, minlength=4).reshape(2, 2)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(np.sqrt(max(0.0, 2 * rel_entr(counts, expected).sum()) / run_length(first, second)))


def run_length(first: Mask, second: Mask) -> float:
    """How many seconds are worth one independent sample, when two series are compared (Bartlett, 1935)."""
    a, b = _autocorrelation(first), _autocorrelation(second)
    lasting = np.logical_and.accumulate((a > 0) & (b > 0))
    return float(1 + 2 * (a * b)[lasting].sum())


def _autocorrelation(series: Mask) -> NDArray[np.float64]:
    centred = series - series.mean()
    products = fftconvolve(centred, centred[::-1])[len(series) :][:LONGEST_MEMORY]
    return products / (centred @ centred or 1.0)
