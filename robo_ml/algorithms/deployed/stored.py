"""Plain data back into steps. The data picks among the kinds listed here, and can name no other code."""

from __future__ import annotations

import numpy as np

from robo_ml.algorithms.deployed.kernels import KernelSum, Neighbours
from robo_ml.algorithms.deployed.layers import Affine, Apply, Couple, Fill, Median, Standardize
from robo_ml.algorithms.deployed.sequences import Average, Convolve, Recur
from robo_ml.algorithms.deployed.step import Beside, Chain, Step, require
from robo_ml.algorithms.deployed.trees import Trees
from robo_ml.algorithms.learner import State

_STEPS = (
    Affine,
    Apply,
    Average,
    Beside,
    Chain,
    Convolve,
    Couple,
    Fill,
    KernelSum,
    Median,
    Neighbours,
    Recur,
    Standardize,
    Trees,
)
KINDS: dict[str, type[Step]] = {kind.__name__: kind for kind in _STEPS}
MAX_NESTING = 16
MAX_COST = 1.0  # estimated seconds for one row


def load(state: State) -> Step:
    """The step that gave `state`. Raises ValueError if the data is not a model that runs.

    >>> double = load({"kind": "Affine", "weights": [[2.0]], "bias": [0.0]})
    >>> double(np.array([[21.0]])).item()
    42.0
    """
    try:
        step = _build(state, MAX_NESTING)
        require(step.cost <= MAX_COST and step.inputs <= 1e7, "it is too large")
        with np.errstate(all="ignore"):
            trial = step(np.zeros((1, step.inputs)))
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError) as error:
        raise ValueError(f"the stored model is not valid: {error!r}") from error
    require(trial.shape == (1, step.outputs), "its answer has the wrong shape")
    return step


def _build(state: State, nesting: int) -> Step:
    values = dict(state)
    kind = values.pop("kind")
    require(kind in KINDS, f"this version has no step '{kind}'")
    require(nesting > 0, f"its steps nest deeper than {MAX_NESTING}")
    if "steps" in values:
        values["steps"] = [_build(part, nesting - 1) for part in values["steps"]]
    return KINDS[kind](**values)
