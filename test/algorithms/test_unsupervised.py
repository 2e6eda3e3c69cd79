import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

pytest.importorskip("sklearn")

from scipy.cluster.hierarchy import cophenet, is_monotonic, is_valid_linkage
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.datasets import make_swiss_roll

from robo_ml.algorithms.offline.agnes import LINKAGES, agnes, cut, widest_cut
from robo_ml.algorithms.offline.diana import diana
from robo_ml.algorithms.offline.elbow import elbow
from robo_ml.algorithms.offline.lle import lle
from robo_ml.algorithms.offline.mixture import mixture
from robo_ml.algorithms.offline.pca import pca

FIVE = [2, 6, 10, 9, 5, 9, 8, 4, 5, 3]  # the distances ab, ac, ad, ae, bc, ... de


def blobs(count, each=60):
    return np.random.default_rng(0).normal(size=(count * each, count)) + 15 * np.eye(count).repeat(each, axis=0)


def test_diana_matches_a_worked_example():
    """a is most remote (mean 6.75) and b follows it. Then c leaves d and e."""
    assert diana(FIVE).tolist() == [[0, 1, 2, 2], [3, 4, 3, 2], [2, 6, 5, 3], [5, 7, 10, 5]]


def test_diana_is_not_complete_linkage_upside_down():
    """22 leaves first and draws 14 after it, though 14 and 10 are neighbours that AGNES joins at once."""
    line = np.array([[0.0], [4.5], [10], [14], [22]])
    assert cut(diana(line), 20).tolist() == [0, 0, 0, 1, 1]
    assert cut(agnes(line, "complete"), 20).tolist() == [1, 1, 0, 0, 0]


@pytest.mark.parametrize(("method", "heights"), [("single", [4, 5]), ("complete", [5, 10]), ("average", [4.5, 47 / 6])])
def test_agnes_matches_a_worked_example(method, heights):
    assert agnes(FIVE, method)[:, 2] == pytest.approx([2, 3, *heights])


@given(arrays(float, st.tuples(st.integers(2, 25), st.just(2)), elements=st.integers(-4, 4)))
def test_diana_gives_a_valid_tree_even_with_ties(x):
    tree = diana(x)
    assert is_valid_linkage(tree)
    assert len(tree) == 1 or is_monotonic(tree)
    assert (cophenet(tree) >= pdist(x)).all()
    assert cut(tree, widest_cut(tree, 3)).min() == 0


@pytest.mark.parametrize("x", [[[1.0]], [[0.0], [np.nan]]])
def test_diana_refuses_what_has_no_tree(x):
    with pytest.raises(ValueError, match="DIANA"):
        diana(x)


@pytest.mark.parametrize("method", [*LINKAGES, "diana"])
def test_the_widest_cut_finds_the_groups_and_not_the_outlier(method):
    x = np.r_[blobs(4), [[300.0, 0, 0, 0]]]
    tree = diana(x) if method == "diana" else agnes(x, method)
    groups = cut(tree, widest_cut(tree, least=10), least=10)
    assert np.bincount(groups + 1).tolist() == [1, 60, 60, 60, 60]


@pytest.mark.parametrize("count", [2, 3, 5])
def test_elbow_silhouette_and_bic_find_the_number_of_groups(count):
    x = blobs(count, 150)
    found = elbow(x, 10)
    assert found.bend == found.clearest == count
    assert min(range(1, 8), key=lambda k: mixture(x, k).bic(x)) == count


def test_elbow_stops_at_the_number_of_different_rows():
    assert len(elbow([[0.0], [0.0], [1.0], [1.0]]).models) == 2


def test_soft_assignments_are_the_true_posterior():
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(-2, 1, 6000), rng.normal(2, 1, 2000)][:, None]
    at = np.linspace(-1, 1, 5)
    exact = 1 / (1 + 3 * np.exp(-4 * at))
    assert mixture(x, 2, [[-2.0], [2.0]]).predict_proba(at[:, None])[:, 1] == pytest.approx(exact, abs=0.06)


def test_lle_unrolls_a_swiss_roll_that_pca_does_not():
    x, along = make_swiss_roll(1000, random_state=0)

    def order_kept(flat):
        return max(abs(spearmanr(axis, along)[0]) for axis in flat.T)

    assert order_kept(lle(x)) > 0.97
    assert order_kept(pca(x).transform(x)) < 0.4
