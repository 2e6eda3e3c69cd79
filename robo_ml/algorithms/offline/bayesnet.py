"""A discrete Bayesian network with given edges. Exact inference is pyAgrum's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from typing import Any
from warnings import catch_warnings, simplefilter

import numpy as np
from numpy.typing import ArrayLike, NDArray

with catch_warnings():
    simplefilter("ignore", DeprecationWarning)  # under `-W error`, its bindings crash on their own warning
    import pyagrum


class BayesianNetwork:
    """`values` lists each variable's values, and an edge is (parent, child). A cycle is a ValueError.

    >>> net = BayesianNetwork({"M": ["yes", "no"], "H": ["yes", "no"]}, [("M", "H")])
    >>> net.tables = {"M": np.array([0.03, 0.97]), "H": np.array([[0.6, 0.4], [0.2, 0.8]])}
    >>> net.query(["M", "H"]).round(3).tolist()
    [[0.018, 0.012], [0.194, 0.776]]
    >>> net.query(["M"], {"H": "yes"}).round(3).tolist()
    [0.085, 0.915]
    """

    def __init__(self, values: Mapping[str, Sequence[Any]], edges: Iterable[tuple[str, str]]) -> None:
        self.values = {name: list(options) for name, options in values.items()}
        self.parents: dict[str, list[str]] = {name: [] for name in values}
        for parent, child in dict.fromkeys(edges):
            if parent not in values or child not in values:
                raise ValueError(f"the edge from {parent} to {child} names an unknown variable")
            self.parents[child].append(parent)
        TopologicalSorter(self.parents).prepare()
        self.counts = {name: np.zeros([len(values[v]) for v in self._family(name)]) for name in values}
        """Like `tables`: how many rows each cell was learned from."""
        self.tables = {name: np.full_like(counts, 1 / counts.shape[-1]) for name, counts in self.counts.items()}
        """P(variable | parents): an axis for each of `parents`, and a last one for the variable."""

    def fit(self, columns: Mapping[str, ArrayLike], prior: float = 1.0) -> BayesianNetwork:
        """Learn the tables. A row counts for each table whose variables all have one of their values in it.

        Each row of a table has a Dirichlet prior worth `prior` observations, spread like the variable's overall
        frequencies (with 1 added to each count). So conditions that never arose get the usual rate, not even odds.
        """
        if not 0 < prior < np.inf:
            raise ValueError("the prior must be above 0")
        codes = {}
        for name, options in self.values.items():
            matches = np.array([np.asarray(columns[name]) == option for option in options])
            codes[name] = np.where(matches.any(axis=0), matches.argmax(axis=0), -1)
        for name, counts in self.counts.items():
            family = np.array([codes[member] for member in self._family(name)])
            counts[...] = 0
            np.add.at(counts, tuple(family[:, family.min(axis=0) >= 0]), 1)
            usual = np.bincount(codes[name] + 1, minlength=counts.shape[-1] + 1)[1:] + 1
            weights = counts + prior * usual / usual.sum()
            self.tables[name] = weights / weights.sum(axis=-1, keepdims=True)
        return self

    def query(self, targets: Sequence[str], given: Mapping[str, Any] | None = None) -> NDArray[np.float64]:
        """P(targets | given), with an axis for each target."""
        evidence = {name: self.values[name].index(value) for name, value in (given or {}).items()}
        if not targets or len({*targets, *evidence}) < len(targets) + len(evidence):
            raise ValueError("a query needs a target, and may name each variable only once")
        model = self._model()
        engine = pyagrum.LazyPropagation(model)
        engine.setEvidence(evidence)
        engine.addJointTarget(set(targets))
        try:
            joint = engine.jointPosterior(set(targets))
        except pyagrum.IncompatibleEvidence:
            raise ValueError("what is given has probability 0") from None
        axes = joint.names[::-1]
        return np.array(joint.toarray()).transpose([axes.index(name) for name in targets])

    def _family(self, name: str) -> list[str]:
        return [*self.parents[name], name]

    def _model(self) -> Any:
        model = pyagrum.BayesNet()
        for name, options in self.values.items():
            model.add(pyagrum.RangeVariable(name, "", 0, len(options) - 1))
        for name, parents in self.parents.items():
            for parent in reversed(parents):  # pyAgrum's axes run from the last parent added to the child
                model.addArc(parent, name)
            model.cpt(name).fillWith(self.tables[name].ravel().tolist())
        return model
