"""Association rules by Apriori (Agrawal and Srikant, 1994), by efficient-apriori."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import efficient_apriori


class Rule(NamedTuple):
    given: tuple[Any, ...]
    then: tuple[Any, ...]
    support: float
    """The share of transactions that hold both sides."""
    confidence: float
    """P(then | given)."""
    lift: float
    """Confidence over P(then): 1 if the sides are independent."""


def apriori(
    transactions: Iterable[Iterable[Any]], support: float = 0.05, confidence: float = 0.5, longest: int = 3
) -> list[Rule]:
    """The rules of at most `longest` items that reach both thresholds, highest lift first. Items must be sortable.

    >>> apriori([["bump", "gravel"], ["gravel"], ["tile"], ["tile"]], confidence=0.9)
    [Rule(given=('bump',), then=('gravel',), support=0.25, confidence=1.0, lift=2.0)]
    """
    _, found = efficient_apriori.apriori(map(tuple, transactions), support, confidence, longest)
    rules = (Rule(rule.lhs, rule.rhs, rule.support, rule.confidence, rule.lift) for rule in found)
    return sorted(rules, key=lambda rule: (-rule.lift, -rule.confidence, rule.given, rule.then))
