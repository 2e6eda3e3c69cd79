"""The contract of every online learner. A learner's test file subclasses `Contract`."""

import numpy as np
import pytest


def size(state):
    if isinstance(state, dict):
        return sum(map(size, state.values()))
    return sum(map(size, state)) if isinstance(state, list) else np.size(state)


class Contract:
    def make(self):
        """A new learner."""
        raise NotImplementedError

    def examples(self, rng, count):
        """`count` argument tuples for `learn`. The first item of each is a float array that `predict` takes."""
        raise NotImplementedError

    def trained(self, count=200, seed=0):
        return self.teach(self.make(), count, seed)

    def teach(self, learner, count, seed):
        for example in self.examples(np.random.default_rng(seed), count):
            learner.learn(*example)
        return learner

    def example(self):
        return next(iter(self.examples(np.random.default_rng(99), 1)))

    def test_the_same_examples_give_the_same_state(self):
        np.testing.assert_equal(self.trained().state(), self.trained().state())

    def test_learning_changes_the_state(self):
        with pytest.raises(AssertionError):
            np.testing.assert_equal(self.trained().state(), self.make().state())

    def test_it_answers_before_any_learning(self):
        assert not np.isnan(np.asarray(self.make().predict(self.example()[0]), float)).any()

    def test_predicting_changes_nothing(self):
        learner = self.trained()
        learner.predict(self.example()[0])
        np.testing.assert_equal(learner.state(), self.trained().state())

    @pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
    def test_rows_that_are_not_finite_are_skipped(self, bad):
        learner, (x, *rest) = self.trained(), self.example()
        learner.learn(np.full_like(x, bad), *rest)
        np.testing.assert_equal(learner.state(), self.trained().state())

    def test_huge_rows_leave_it_finite(self):
        learner, (x, *rest) = self.trained(), self.example()
        learner.learn(np.full_like(x, np.finfo(x.dtype).max / 2), *rest)
        assert np.isfinite(np.asarray(self.teach(learner, 20, 1).predict(x), float)).all()

    def test_a_row_of_another_width_is_refused(self):
        x, *rest = self.example()
        with pytest.raises(ValueError, match=r"\d"):
            self.trained().learn(np.concatenate([x, x], axis=-1), *rest)

    def test_a_restored_learner_carries_on_alike(self):
        first, second = self.trained(), self.make()
        second.restore(first.state())
        np.testing.assert_equal(self.teach(first, 50, 1).state(), self.teach(second, 50, 1).state())

    def test_saved_state_is_a_copy(self):
        learner = self.trained()
        saved = learner.state()
        self.teach(learner, 50, 1)
        np.testing.assert_equal(saved, self.trained().state())

    def test_state_that_does_not_fit_changes_nothing(self):
        learner, other = self.trained(), self.trained(seed=1).state()
        last = [key for key, value in other.items() if isinstance(value, np.ndarray)][-1]
        with pytest.raises(ValueError, match=last):
            learner.restore(other | {last: other[last][..., None]})
        np.testing.assert_equal(learner.state(), self.trained().state())

    def test_memory_is_bounded(self):
        assert size(self.trained(4000).state()) <= size(self.trained(2000).state())
