"""Stored models: what is not a model is refused, and a model takes any row."""

from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from robo_ml.algorithms.deployed.kernels import KernelSum, Neighbours
from robo_ml.algorithms.deployed.layers import Affine, Apply, Couple, Fill, Median, Standardize
from robo_ml.algorithms.deployed.sequences import Average, Convolve, Recur
from robo_ml.algorithms.deployed.step import Beside, Chain
from robo_ml.algorithms.deployed.stored import KINDS, load
from robo_ml.algorithms.deployed.trees import Trees


def tree(**changes):
    """10 where x0 <= 0, else 20 where x1 <= 1, else 30."""
    splits = {"features": [0, 1], "thresholds": [0.0, 1.0], "children": [[-1, 1], [-2, -3]]}
    return {"kind": "Trees", "width": 4, "roots": [0], **splits, "leaves": [[10.0], [20.0], [30.0]]} | changes


def every_step():
    numbers = np.random.default_rng(0).normal
    branches = [
        load(tree()),
        KernelSum(numbers(size=(5, 4)), numbers(size=(5, 1)), ["sum", ["rbf", 0.5], ["power", ["linear", 1.0], 2]]),
        Neighbours(numbers(size=(5, 4)), numbers(size=(5, 1)), 3, True),
        Median(np.ones(4)),
        Chain([Convolve(4, numbers(size=(1, 2, 1)), np.zeros(1), 1), Average(3, 1)]),
        Recur(2, numbers(size=(2, 3)), np.zeros(3), numbers(size=(1, 3)), np.zeros(3)),
    ]
    scales = np.zeros(4), np.ones(4)
    head = [Affine(numbers(size=(7, 3)), np.zeros(3)), Apply("tanh", 3), Couple(3)]
    return Chain([Fill(*scales, np.eye(4) + 0.5), Standardize(*scales), Beside(branches), *head])


MODEL = every_step()


def places(value):
    """Every (holder, key) in nested plain data."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, item in items for place in [(value, key), *places(item)]]


def test_a_tree_is_walked_as_written():
    rows = np.array([[0.0, 9, 0, 0], [1, 1, 0, 0], [1, 2, 0, 0]])
    assert load(tree())(rows).ravel().tolist() == [10, 20, 30]


def test_every_kind_of_step_survives_being_stored():
    state = MODEL.state()
    assert {holder[key] for holder, key in places(state) if key == "kind"} == set(KINDS)
    rows = np.random.default_rng(1).normal(size=(9, 4))
    assert (load(state)(rows) == MODEL(rows)).all()


@given(arrays(np.float64, st.tuples(st.integers(1, 4), st.just(4))))
def test_any_row_gets_probabilities(rows):
    assert MODEL(rows).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"children": [[-1, 1], [-2, 0]]}, "cycle"),
        ({"children": [[-1, 2], [-2, -3]]}, "outside"),
        ({"children": [[-4, 1], [-2, -3]]}, "outside"),
        ({"roots": [7]}, "outside"),
        ({"features": [0, 4]}, "feature"),
        ({"thresholds": [0.0, np.nan]}, "not finite"),
        ({"kind": "eval"}, "no step 'eval'"),
    ],
)
def test_a_damaged_tree_is_refused(change, why):
    with pytest.raises(ValueError, match=why):
        load(tree(**change))


def test_a_missing_value_is_filled_with_its_conditional_mean():
    """With a correlation of 0.8, one deviation up in the first column means 0.8 up in the second."""
    fill = Fill(np.array([1.0, 10.0]), np.array([2.0, 5.0]), np.linalg.inv([[1, 0.8], [0.8, 1]]))
    assert fill(np.array([[3.0, np.nan], [7.0, 7.0]])) == pytest.approx(np.array([[3, 14], [7, 7]]))


def test_trees_refuse_rows_of_another_width():
    trees = load(tree())
    assert isinstance(trees, Trees)
    with pytest.raises(ValueError, match="not 4"):
        trees(np.zeros((1, 1)))


def test_endless_nesting_is_refused():
    state = tree()
    for _ in range(5000):
        state = {"kind": "Chain", "steps": [state]}
    with pytest.raises(ValueError, match="nest deeper"):
        load(state)


@settings(max_examples=300)
@given(st.integers(0, len(places(MODEL.state())) - 1), st.sampled_from([None, -1, 0, 2.5, 10**12, "x", [], [[]], {}]))
def test_damaged_data_is_refused_or_still_runs(place, damage):
    state = deepcopy(MODEL.state())
    holder, key = places(state)[place]
    holder[key] = damage
    try:
        step = load(state)
    except ValueError:
        return
    assert np.isfinite(step(np.ones((2, 4)))).all()
