import numpy as np
import pytest
from support.contract import Contract

from robo_ml.algorithms.qlearning import QLearning


class TestContract(Contract):
    def make(self):
        return QLearning(4, 3)

    def examples(self, rng, count):
        return [(rng.integers(4, size=1) * 1.0, rng.integers(3), rng.normal(), rng.integers(4)) for _ in range(count)]


def test_values_match_value_iteration():
    rng = np.random.default_rng(0)
    moves, rewards, exact = rng.integers(5, size=(5, 3)), rng.normal(size=(5, 3)), np.zeros((5, 3))
    for _ in range(200):
        exact = rewards + 0.8 * exact.max(axis=1)[moves]
    q = QLearning(5, 3, discount=0.8, rate=0.5)
    for state, action in zip(rng.integers(5, size=3000), rng.integers(3, size=3000), strict=True):
        q.learn(state, action, rewards[state, action], moves[state, action])
    np.testing.assert_allclose(q.values, exact, atol=1e-4)
    assert [q.predict(state) for state in range(5)] == exact.argmax(axis=1).tolist()


def test_an_untried_action_does_not_beat_a_bad_one():
    q = QLearning(1, 3)
    q.learn(0, 2, -5.0, None)
    assert q.predict(0) == 2


def test_a_light_step_counts_for_less():
    q = QLearning(1, 1)
    q.learn(0, 0, 10.0, None, weight=0.25)
    q.learn(0, 0, 0.0, None)
    assert q.values[0, 0] == pytest.approx(2.0)


@pytest.mark.parametrize(("reward", "after"), [(np.nan, 0), (np.inf, 0), (1e300, 0), (1.0, 9), (1.0, -1)])
def test_an_unusable_step_is_skipped(reward, after):
    q = QLearning(2, 2)
    q.learn(0, 0, reward, after)
    assert not q.visits.any()


def test_an_unknown_action_is_refused():
    with pytest.raises(ValueError, match="action -1"):
        QLearning(2, 2).learn(0, -1, 1.0, None)
