"""ID3 (Quinlan, 1986): a decision tree over categories, with a branch for every value."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import chi2, entropy
from scipy.stats.contingency import crosstab


@dataclass
class Tree:
    counts: Counter[Any]
    """The targets of the rows that got here."""
    split: str | None = None
    gain: float = 0.0
    """Of the split, in bits."""
    branches: dict[Any, Tree] = field(default_factory=dict)

    def predict(self, row: Mapping[str, Any]) -> Any:
        """A value without a branch gets the commonest target of the node that lacks it."""
        branch = self.branches.get(row.get(self.split)) if self.split is not None else None
        return branch.predict(row) if branch else self.counts.most_common(1)[0][0]

    def walk(self, path: tuple[tuple[str, Any], ...] = ()) -> Iterator[tuple[tuple[tuple[str, Any], ...], Tree]]:
        """Every node, parents first, with the conditions that lead to it."""
        yield path, self
        for value, branch in self.branches.items():
            yield from branch.walk((*path, (str(self.split), value)))


def id3(columns: Mapping[str, ArrayLike], target: ArrayLike, chance: float = 1.0, run: float = 1.0) -> Tree:
    """Split on the column of most information gain, again and again.

    A split is left out if a G-test gives luck more than `chance` to gain as much. The test counts `run` rows as one,
    for rows that repeat their neighbours. By default the tree is grown whole.

    >>> tree = id3({"floor": ["tile", "ice", "sand"], "fast": [True, True, False]}, ["grip", "slip", "sink"])
    >>> tree.split, len(tree.branches), tree.predict({"floor": "ice"})
    ('floor', 3, 'slip')
    """
    truth, table = np.asarray(target), {name: np.asarray(column) for name, column in columns.items()}
    if truth.ndim != 1 or not len(truth) or any(column.shape != truth.shape for column in table.values()):
        raise ValueError("ID3 needs at least 1 target, and a value for each in every column")
    node = Tree(Counter(truth.tolist()))
    splits = {name: _gain(column, truth) for name, column in table.items()} if len(node.counts) > 1 else {}
    gains = {
        name: gain
        for name, (gain, freedom) in splits.items()
        if freedom and chi2.sf(2 * np.log(2) * gain * len(truth) / run, freedom) <= chance
    }
    if gains:
        node.split = max(gains, key=gains.__getitem__)
        node.gain, chosen = gains[node.split], table.pop(node.split)
        for value in np.unique(chosen).tolist():
            rows = chosen == value
            node.branches[value] = id3({name: c[rows] for name, c in table.items()}, truth[rows], chance, run)
    return node


def _gain(column: NDArray[Any], truth: NDArray[Any]) -> tuple[float, int]:
    """The information gain in bits, and its degrees of freedom."""
    counts = crosstab(column, truth).count
    left = np.average(entropy(counts, base=2, axis=1), weights=counts.sum(axis=1))
    return float(entropy(counts.sum(axis=0), base=2) - left), (counts.shape[0] - 1) * (counts.shape[1] - 1)
