import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.contract import Contract

from robo_ml.algorithms.bayes import BayesFilter, sticky


class TestContract(Contract):
    def make(self):
        return BayesFilter(np.ones(5), sticky(5, 0.9))

    def examples(self, rng, count):
        return [(row,) for row in rng.random((count, 5))]


def test_a_gap_raises_a_door_from_0_3_to_0_794():
    assert BayesFilter([0.3, 0.7]).learn([0.9, 0.1])[0] == pytest.approx(0.27 / 0.34)


def test_it_agrees_with_summing_over_every_path():
    rng = np.random.default_rng(0)
    prior, moves, readings = rng.dirichlet(np.ones(3)), rng.dirichlet(np.ones(3), 3), rng.random((5, 3))
    totals = np.zeros(3)
    for path in itertools.product(range(3), repeat=6):
        steps = zip(itertools.pairwise(path), readings, strict=True)
        totals[path[-1]] += prior[path[0]] * np.prod([moves[a, b] * reading[b] for (a, b), reading in steps])
    usual, each_step = BayesFilter(prior, moves), BayesFilter(prior)
    for reading in readings:
        usual.learn(reading)
        each_step.learn(reading, moves)
    np.testing.assert_allclose([usual.belief, each_step.belief], [totals / totals.sum()] * 2)


def test_a_reading_that_nothing_explains_leaves_the_prediction():
    np.testing.assert_allclose(BayesFilter([1, 0], sticky(2, 0.8)).learn([0, 0]), [0.9, 0.1])
    np.testing.assert_allclose(BayesFilter([1, 0]).learn([0, 1]), [1, 0])


def test_reset_gives_equal_odds_or_the_given_ones():
    belief = BayesFilter([1, 0])
    belief.reset()
    assert belief.belief.tolist() == [0.5, 0.5]
    belief.reset([1, 3])
    assert belief.belief.tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    "arguments", [([],), ([0, 0],), ([2, -1],), ([np.nan, 1],), ([1, 1], np.eye(3)), ([1, 1], np.ones((2, 2)))]
)
def test_a_model_that_is_not_probabilities_is_refused(arguments):
    with pytest.raises(ValueError, match=r"prior|transition"):
        BayesFilter(*arguments)


@given(st.lists(st.lists(st.floats(), min_size=3, max_size=3), max_size=20), st.floats(0, 1))
def test_any_readings_leave_a_distribution(readings, stay):
    belief = BayesFilter([0.2, 0.3, 0.5], sticky(3, stay))
    for reading in readings:
        belief.learn(reading)
    assert belief.belief.min() >= 0
    assert belief.belief.sum() == pytest.approx(1)
