import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.contract import Contract

from robo_ml.algorithms.kmeans import OnlineKMeans


def blobs(rng, count):
    return rng.normal(size=(count, 5)) + 12 * np.eye(5)[np.arange(count) % 3]


class TestOnlineKMeans(Contract):
    def make(self):
        return OnlineKMeans(5, most=6, radius=7.0)

    def examples(self, rng, count):
        return [(row,) for row in blobs(rng, count)]


def test_it_finds_the_number_and_the_centres_that_scikit_learn_is_told():
    cluster = pytest.importorskip("sklearn.cluster")
    rows, means = blobs(np.random.default_rng(0), 600), OnlineKMeans(5, most=16, radius=9.0)
    for row in rows:
        means.learn(row)
    reference = cluster.KMeans(3, init=rows[:3], n_init=1).fit(rows)
    np.testing.assert_allclose(means.centres, reference.cluster_centers_)
    found, squared = means.assign(rows)
    assert (found == reference.labels_).all()
    assert squared.sum() == pytest.approx(reference.inertia_)


def test_a_short_memory_follows_a_drift():
    means = OnlineKMeans(1, most=1, memory=10)
    for x in [0.0] * 500 + [1.0] * 100:
        means.learn([x])
    assert means.centres[0, 0] == pytest.approx(1 - 0.9**100)


@given(st.lists(arrays(np.float64, 3), max_size=20))
def test_any_rows_leave_it_finite_and_within_its_limit(rows):
    means = OnlineKMeans(3, most=4)
    assert all(-1 <= means.learn(row) < 4 for row in rows)
    means.restore(means.state())
    assert np.isfinite(means.centres).all()
