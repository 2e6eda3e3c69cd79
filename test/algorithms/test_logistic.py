import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.contract import Contract

from robo_ml.algorithms.logistic import OnlineLogistic

TRUE = np.array([2.0, -1.0, 0.5])


def batch(rng, count=30, weights=TRUE):
    x = rng.normal(size=(count, 3)).astype(np.float32)
    return x, rng.random(count) < 1 / (1 + np.exp(-(x @ weights - 0.5)))


class TestLogistic(Contract):
    def make(self):
        return OnlineLogistic(3)

    def examples(self, rng, count):
        return [batch(rng) for _ in range(count)]


def test_one_step_matches_a_hand_calculation():
    # At p = 1/2 the gradient is (1/2, 1/2) and the curvature 1/4 throughout; with the prior, w = 0.5 / 1.5.
    model = OnlineLogistic(1, period=1)
    model.learn([[1.0]], [1])
    np.testing.assert_allclose(model.weights, [1 / 3, 1 / 3], rtol=1e-4)


def test_one_pass_agrees_with_scikit_learn():
    linear = pytest.importorskip("sklearn.linear_model")
    x, y = batch(np.random.default_rng(0), 20_000)
    model, reference = OnlineLogistic(3, period=2), linear.LogisticRegression().fit(x, y)
    for start in range(0, len(x), 40):
        model.learn(x[start : start + 40], y[start : start + 40])
    np.testing.assert_allclose(model.weights, [*reference.coef_[0], *reference.intercept_], atol=0.06)


def test_it_follows_a_change_once_its_memory_is_full():
    rng, model = np.random.default_rng(0), OnlineLogistic(3, memory=200)
    for weights in (TRUE, -TRUE):
        for _ in range(600):
            model.learn(*batch(rng, weights=weights))
    np.testing.assert_allclose(model.weights[:3], -TRUE, atol=0.3)


def test_a_long_run_of_easy_rows_erases_nothing():
    rng, model = np.random.default_rng(0), OnlineLogistic(3, memory=200)
    for _ in range(300):
        model.learn(*batch(rng))
    before = model.weights.copy()
    for _ in range(2000):
        model.learn(np.tile([4.0, 0, 0], (30, 1)), np.ones(30))
    np.testing.assert_allclose(model.weights[1:], before[1:], atol=0.2)


def test_a_feature_that_was_constant_may_start_to_move():
    rng, model = np.random.default_rng(0), OnlineLogistic(3)
    for number in range(600):
        x, y = batch(rng, weights=TRUE * [1, 1, 0])
        x[:, 2] = 5 if number < 400 else 50 * x[:, 2]
        model.learn(x, y)
    np.testing.assert_allclose(model.weights[:3], [2, -1, 0], atol=0.4)


def test_worth_counts_a_row_that_many_times():
    once, twice = OnlineLogistic(1, period=1), OnlineLogistic(1, period=1)
    once.learn([[1], [-1]], [1, 0], [2, 1])
    twice.learn([[1], [1], [-1]], [1, 1, 0])
    np.testing.assert_allclose(once.weights, twice.weights, atol=1e-6)


def test_targets_must_match_the_rows():
    with pytest.raises(ValueError, match="2 rows"):
        OnlineLogistic(1).learn([[1], [2]], [1])


@given(st.lists(arrays(np.float32, st.tuples(st.integers(0, 40), st.just(5))), max_size=6))
def test_no_numbers_poison_it(batches):
    model = OnlineLogistic(3, period=1)
    for table in batches:
        model.learn(table[:, :3], table[:, 3], table[:, 4])
        model.learn(table[:, :3], table[:, 3] > 0)
    OnlineLogistic(3).restore(model.state())
    assert 0 <= model.predict([[1, 2, 3]]).item() <= 1
