"""Known answers of the supervised methods, and that each deployed model answers as the trained one."""

import numpy as np
import pytest

pytest.importorskip("sklearn")

from sklearn.gaussian_process import kernels
from sklearn.kernel_ridge import KernelRidge

from robo_ml.algorithms.deployed.sequences import RAW_LENGTH
from robo_ml.algorithms.deployed.stored import load
from robo_ml.algorithms.offline.catalogue import CLASSIFIERS, REGRESSORS
from robo_ml.algorithms.offline.export import export
from robo_ml.algorithms.offline.least_squares import KernelLeastSquares, WeightedLeastSquares, parse_kernel
from robo_ml.algorithms.offline.svm import SupportVectorMachine
from robo_ml.perception.statefile import read_state, write_state

XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
NO_TORCH = "PyTorch is not installed (the torch extra)"


def surfaces(classes, seed, raw=False):
    rng = np.random.default_rng(seed)
    truth = np.arange(120) % classes
    if raw:
        x = rng.normal(size=(120, 2 * RAW_LENGTH)) * 0.3 + truth[:, None]
    else:
        x = (rng.normal(size=(120, 5)) + 4 * np.eye(5)[truth]) * [1, 10, 0.1, 1, 1] + 100
    return x, np.array(["tile", "ice", "mud", "carpet"])[truth]


def slope(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(200, 3))
    return x, 50 + x @ [3.0, -2.0, 0.0] + rng.normal(size=200) * 0.1


def through_a_file(step, folder):
    write_state(folder / "model.npz", step.state())
    return load(read_state(folder / "model.npz"))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_deployed_classifier_answers_as_the_trained_one(name, classes, tmp_path):
    method = CLASSIFIERS[name]
    if method.raw:
        pytest.importorskip("torch", reason=NO_TORCH)
    (x, y), (unseen, truth) = surfaces(classes, 0, method.raw), surfaces(classes, 1, method.raw)
    trained = method.fit(x, y)
    answers = through_a_file(export(trained, x, y), tmp_path)(unseen)
    assert (trained.classes_[answers.argmax(axis=1)] == trained.predict(unseen)).all()
    if hasattr(trained, "predict_proba"):
        assert answers == pytest.approx(trained.predict_proba(unseen), abs=1e-5)
    assert trained.score(unseen, truth) > 0.75


@pytest.mark.parametrize("name", REGRESSORS)
def test_a_deployed_regressor_answers_as_the_trained_one(name, tmp_path):
    (x, y), (unseen, truth) = slope(0), slope(1)
    trained = REGRESSORS[name].fit(x, y)
    assert through_a_file(export(trained, x, y), tmp_path)(unseen)[:, 0] == pytest.approx(trained.predict(unseen))
    assert trained.score(unseen, truth) > 0.5


@pytest.mark.parametrize("method", [*CLASSIFIERS.values(), *REGRESSORS.values()], ids=[*CLASSIFIERS, *REGRESSORS])
def test_every_knob_is_an_option(method):
    if method.raw:
        pytest.importorskip("torch", reason=NO_TORCH)
    for value in method.turns:
        assert value in [
            v for name, v in method.make(**{method.knob: value}).get_params().items() if method.knob in name
        ]


def test_a_perceptron_fails_on_xor_and_stops():
    trained = CLASSIFIERS["perceptron"].fit(*XOR)
    assert trained.score(*XOR) <= 0.75
    assert trained[-1].n_iter_ <= 50


@pytest.mark.parametrize("name", ["mlp", "mlp-tanh-momentum"])
def test_an_mlp_solves_xor(name):
    assert CLASSIFIERS[name].fit(*XOR, max_iter=500, alpha=1e-4).score(*XOR) == 1


def test_ridge_at_zero_is_least_squares():
    x, y = slope(0)
    by_hand = np.c_[x, np.ones(len(x))] @ np.linalg.lstsq(np.c_[x, np.ones(len(x))], y, rcond=None)[0]
    assert REGRESSORS["ridge"].fit(x, y, alpha=0).predict(x) == pytest.approx(by_hand)
    assert REGRESSORS["least-squares"].fit(x, y).predict(x) == pytest.approx(by_hand)


def test_an_svm_has_the_margin_worked_by_hand():
    """(2, 2) is nearest to the line through (0, 1) and (1, 0), at 3 / sqrt(2)."""
    machine = SupportVectorMachine("linear", C=1e6).fit([[0, 1], [1, 0], [-1, -1], [2, 2], [4, 3]], list("aaabb"))
    assert machine.margins() == [("a", "b", pytest.approx(3 / np.sqrt(2), rel=1e-3), 3)]


def test_each_pair_of_classes_has_its_own_margin():
    machine = SupportVectorMachine("linear", C=1e6).fit([[0.0], [1.0], [4.0]], list("abc"))
    assert [margin.width for margin in machine.margins()] == pytest.approx([1, 4, 3], rel=1e-3)


def test_a_kernel_svm_has_the_margin_worked_by_hand():
    """Two points lie sqrt(2 - 2 k) apart in the kernel's space; here k is exp(-4)."""
    machine = SupportVectorMachine(C=1e6).fit([[-1.0], [1.0]], list("ab"))
    assert machine.margins()[0].width == pytest.approx(np.sqrt(2 - 2 * np.exp(-4)), rel=1e-3)


def test_l1_penalties_drop_useless_features():
    assert REGRESSORS["lasso"].fit(*slope(0))[-1].regressor_.coef_[2] == 0
    assert (CLASSIFIERS["logistic-l1"].fit(*surfaces(2, 0), C=0.1)[-1].coef_[0, 2:] == 0).all()


def test_both_kinds_of_pruning_shrink_a_tree():
    x, y = np.random.default_rng(0).normal(size=(2000, 3)), np.random.default_rng(1).integers(2, size=2000)
    whole = CLASSIFIERS["tree-gini-pruned"].fit(x, y, ccp_alpha=0)[-1].get_n_leaves()
    for name in ("tree-gini", "tree-entropy", "tree-gini-pruned"):
        assert CLASSIFIERS[name].fit(x, y)[-1].get_n_leaves() < whole / 2


def test_weighted_least_squares_matches_the_normal_equations():
    x, y = slope(0)
    weights, design = np.linspace(0.1, 5, len(x)), np.c_[x, np.ones(len(x))]
    by_hand = np.linalg.solve(design.T * weights @ design, design.T * weights @ y)
    assert WeightedLeastSquares().fit(x, y, weights).coef_ == pytest.approx(by_hand[:3])


def test_estimated_weights_beat_ordinary_least_squares_under_uneven_noise():
    rng, misses = np.random.default_rng(0), []
    for _ in range(40):
        x = rng.uniform(0, 1, (100, 1))
        y = 2 * x[:, 0] + rng.normal(size=100) * x[:, 0] ** 2
        misses.append([WeightedLeastSquares().fit(x, y, w).coef_[0] - 2 for w in (None, np.ones(100))])
    weighted, ordinary = np.std(misses, axis=0)
    assert weighted < 0.8 * ordinary


def test_kernels_combine_as_those_of_scikit_learn():
    (x, y), (unseen, _) = slope(0), slope(1)
    rbf, linear = kernels.RBF(np.sqrt(3)), kernels.DotProduct(0.0) * (1 / 3)
    reference = KernelRidge(alpha=0.3, kernel=2 * rbf + (linear + 1) ** 3 * rbf).fit(x[:40], y[:40])
    ours = KernelLeastSquares("2 * RBF(0.5) + (linear + 1)^3 * rbf(0.5)").fit(x[:40], y[:40])
    assert ours.predict(unseen) == pytest.approx(reference.predict(unseen))


@pytest.mark.parametrize(
    "formula", ["", "rbf - linear", "rbf^0.5", "rbf^99", "0 * rbf", "rbf(", "open('x')", "rbf(1e999)", "(" * 999]
)
def test_what_is_not_a_kernel_is_refused(formula):
    with pytest.raises(ValueError, match="the kernel cannot be read"):
        parse_kernel(formula)


def test_a_contrast_under_a_large_common_swing_is_found():
    rng = np.random.default_rng(0)
    y = np.arange(1200) % 2
    x = rng.normal(size=(1200, 1)) * 10 + rng.normal(size=(1200, 8)) * 0.2 + np.outer(y, np.eye(8)[0] * 2)
    for name in ("svm", "knn", "tree-gini", "logistic"):
        assert CLASSIFIERS[name].fit(x[:900], y[:900]).score(x[900:], y[900:]) > 0.97


def test_a_constant_feature_that_later_moves_changes_nothing():
    x, y = surfaces(2, 0)
    trained = CLASSIFIERS["logistic"].fit(np.c_[x, np.full(len(x), 9.81)], y)
    assert trained.predict_proba(np.c_[x, x[:, 0]]) == pytest.approx(trained.predict_proba(np.c_[x, -x[:, 0]]))


def test_gradients_are_clipped():
    torch = pytest.importorskip("torch", reason=NO_TORCH)
    network = CLASSIFIERS["gru"].fit(*surfaces(2, 0, raw=True), clip=1e-3, epochs=1)[-1]
    last = torch.cat([w.grad.ravel() for w in (*network.body_.parameters(), *network.head_.parameters())])
    assert last.norm().item() == pytest.approx(1e-3, rel=1e-2)
