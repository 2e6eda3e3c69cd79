import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.contract import Contract

from robo_ml.algorithms.som import SelfOrganizingMap


class TestSelfOrganizingMap(Contract):
    def make(self):
        return SelfOrganizingMap(3, rows=4, columns=5)

    def examples(self, rng, count):
        return [(row,) for row in rng.normal(size=(count, 3))]

    def test_loading_does_not_restart_the_decay(self):
        trained, loaded = self.trained(), self.make()
        loaded.restore(trained.state())
        assert loaded.schedule() == trained.schedule() < self.make().schedule()


def test_its_steps_are_those_of_minisom():
    minisom = pytest.importorskip("minisom")
    ours = SelfOrganizingMap(4, rows=5, columns=7, settle=50)
    reference = minisom.MiniSom(5, 7, 4)
    reference.get_weights()[:] = ours.weights.reshape(5, 7, 4)
    for row in np.random.default_rng(0).normal(size=(200, 4)):
        reference._learning_rate, reference._sigma = ours.schedule()
        winner = reference.winner(row)
        reference.update(row, winner, 0, 1)
        assert divmod(ours.learn(row), 7) == winner
    np.testing.assert_allclose(ours.weights.reshape(5, 7, 4), reference.get_weights(), atol=1e-4)
    assert ours.hits.sum() == 200


def test_neighbours_on_the_grid_stand_for_similar_rows():
    grid, rows = SelfOrganizingMap(2, 8, 8), np.random.default_rng(0).uniform(size=(6000, 2))
    for row in rows:
        grid.learn(row)
    first, second = np.linalg.norm(rows[:500, None] - grid.weights, axis=2).argsort()[:, :2].T
    assert (np.abs(np.subtract(divmod(first, 8), divmod(second, 8))).max(axis=0) == 1).mean() > 0.97


def test_the_u_matrix_by_hand():
    line = SelfOrganizingMap(1, 1, 3)
    line.weights[:, 0] = 0, 1, 5
    assert line.u_matrix().tolist() == [[1, 2.5, 4]]


@given(st.lists(arrays(np.float64, 3), max_size=20))
def test_any_rows_leave_it_finite(rows):
    grid = SelfOrganizingMap(3, 2, 3)
    assert all(-1 <= grid.learn(row) < 6 for row in rows)
    assert np.isfinite(grid.weights).all()
