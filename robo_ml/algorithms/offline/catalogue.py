"""The supervised methods, by name.

>>> x, y = [[0.0, 0.1], [0.2, 0.0], [1.0, 0.9], [0.9, 1.1]], ["tile", "tile", "gravel", "gravel"]
>>> CLASSIFIERS["svm"].fit(x, y, C=3).predict([[0.8, 1.0]]).tolist()
['gravel']
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any
from warnings import catch_warnings, simplefilter

from numpy.typing import ArrayLike
from sklearn import ensemble, linear_model
from sklearn.base import is_regressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from robo_ml.algorithms.offline.least_squares import KernelLeastSquares, WeightedLeastSquares
from robo_ml.algorithms.offline.preparation import Discriminants, Preparation, Standardizer, Whitener
from robo_ml.algorithms.offline.svm import SupportVectorMachine

PLAIN, WHITENED, SHARPENED = (Standardizer,), (Standardizer, Whitener), (Standardizer, Discriminants)
PAIRWISE_ROWS = 6_000  # for methods whose time or size grows with the square of the rows


@dataclass(frozen=True)
class Method:
    estimator: Callable[[], Any]
    preparation: tuple[type[Preparation], ...]
    knob: str = ""
    """The option that trades bias against variance."""
    turns: tuple[Any, ...] = ()
    """Values of the knob, from the stiffest model to the most flexible."""
    usual: bool = False
    """Compared when the user names no method."""
    most_rows: int = 20_000
    """Beyond this, fitting takes long and gains little. Callers thin their rows to it."""
    raw: bool = False
    """Takes raw samples instead of features."""

    def make(self, **options: Any) -> Pipeline:
        """An unfitted, seeded scikit-learn pipeline. `options` are those of its estimator."""
        estimator = self.estimator()
        seeds = {name: 0 for name in estimator.get_params() if name.endswith("random_state")}
        estimator.set_params(**(seeds | options))
        if is_regressor(estimator):
            estimator = TransformedTargetRegressor(estimator, transformer=StandardScaler(), check_inverse=False)
        return make_pipeline(*(step() for step in self.preparation), estimator)

    def fit(self, x: ArrayLike, y: ArrayLike, **options: Any) -> Pipeline:
        with catch_warnings():
            simplefilter("ignore", UserWarning)  # of capped iterations or few rows: validation judges the result
            return self.make(**options).fit(x, y)


def _sparse_logistic() -> Any:
    model = linear_model.LogisticRegression(C=0.3, l1_ratio=1.0, solver="saga", tol=1e-3, max_iter=40)
    before_1_8 = model.get_params().get("penalty") == "l2"  # those versions ignore l1_ratio unless told
    return model.set_params(penalty="elasticnet") if before_1_8 else model


def _network(name: str) -> Any:
    return getattr(import_module("robo_ml.algorithms.offline.networks"), name)()  # PyTorch is optional


def _trees() -> dict[str, Method]:
    methods = {}
    for criterion in ("gini", "entropy"):
        tree = partial(DecisionTreeClassifier, criterion=criterion)
        stopped, cut_back = partial(tree, max_depth=8, min_samples_leaf=5), partial(tree, ccp_alpha=0.002)
        methods[f"tree-{criterion}"] = Method(stopped, SHARPENED, "max_depth", (1, 2, 4, 8, 16), criterion == "gini")
        methods[f"tree-{criterion}-pruned"] = Method(cut_back, SHARPENED, "ccp_alpha", (0.1, 0.03, 0.01, 0.002, 0.0002))
    return methods


def _neighbours(kind: Any, preparation: tuple[type[Preparation], ...]) -> dict[str, Method]:
    method = partial(Method, preparation=preparation, knob="n_neighbors", turns=(81, 27, 9, 3, 1), most_rows=10_000)
    return {"knn": method(partial(kind, 9)), "knn-weighted": method(partial(kind, 9, weights="distance"), usual=True)}


def _perceptrons(kind: Any, preparation: tuple[type[Preparation], ...]) -> dict[str, Method]:
    """`mlp`, and mlp-ACTIVATION-OPTIMIZER for every pair."""
    activations = {"sigmoid": "logistic", "tanh": "tanh", "relu": "relu"}
    optimizers = {
        "sgd": {"solver": "sgd", "momentum": 0.0, "learning_rate_init": 0.05, "max_iter": 120},
        "momentum": {"solver": "sgd", "momentum": 0.9, "learning_rate_init": 0.01},
        "adam": {"solver": "adam", "learning_rate_init": 0.004},
    }
    method = partial(Method, preparation=preparation, knob="alpha", turns=(30, 3, 0.3, 0.03, 0.003))
    base = partial(kind, hidden_layer_sizes=(64,), alpha=0.3, max_iter=40)
    return {"mlp": method(partial(base, **optimizers["adam"]), usual=True)} | {
        f"mlp-{activation}-{optimizer}": method(partial(base, activation=function, **options))
        for activation, function in activations.items()
        for optimizer, options in optimizers.items()
    }


def _ensembles(role: str, tree: Any, preparation: tuple[type[Preparation], ...], share: Any) -> dict[str, Method]:
    """`role` ends scikit-learn's class names. Each split of a forest or a boosted tree sees `share` of the features."""
    names = "Bagging", "RandomForest", "AdaBoost", "GradientBoosting"
    bagging, forest, adaboost, boosting = (getattr(ensemble, name + role) for name in names)
    sizes, rounds = ("min_samples_leaf", (300, 60, 12, 3, 1)), ("n_estimators", (3, 10, 25, 60, 150))
    return {
        "bagging": Method(
            lambda: bagging(tree(min_samples_leaf=3), 15, max_samples=0.5),
            preparation,
            f"estimator__{sizes[0]}",
            sizes[1],
            most_rows=10_000,
        ),
        "forest": Method(
            partial(forest, 50, min_samples_leaf=3, max_features=share, max_samples=0.5),
            preparation,
            *sizes,
            usual=True,
            most_rows=10_000,
        ),
        "adaboost": Method(
            lambda: adaboost(tree(max_depth=4, max_features=share), n_estimators=60),
            preparation,
            *rounds,
            most_rows=10_000,
        ),
        "gradient-boosting": Method(
            partial(boosting, n_estimators=60, subsample=0.5, max_features=share),
            preparation,
            *rounds,
            most_rows=10_000,
        ),
    }


def _stacked_classifiers() -> Any:
    """Its inner folds are not shuffled, so neighbouring rows stay together."""
    members = [(name, CLASSIFIERS[name].make()) for name in ("logistic", "svm", "forest")]
    return ensemble.StackingClassifier(members, linear_model.LogisticRegression(), cv=3)


def _stacked_regressors() -> Any:
    members = [(name, REGRESSORS[name].make()) for name in ("ridge", "knn-weighted", "forest")]
    return ensemble.StackingRegressor(members, linear_model.Ridge(), cv=3)


_C = "C", (0.001, 0.01, 0.1, 1, 10)

CLASSIFIERS: dict[str, Method] = {
    "logistic": Method(linear_model.LogisticRegression, WHITENED, *_C, usual=True),
    "logistic-l1": Method(_sparse_logistic, PLAIN, *_C),
    "perceptron": Method(partial(linear_model.Perceptron, max_iter=50), WHITENED, "max_iter", (1, 2, 5, 15, 50)),
    "svm-linear": Method(partial(SupportVectorMachine, "linear", 0.1), WHITENED, *_C, most_rows=PAIRWISE_ROWS),
    "svm": Method(SupportVectorMachine, SHARPENED, "C", (0.01, 0.1, 1, 10, 100), True, PAIRWISE_ROWS),
    "naive-bayes": Method(
        partial(GaussianNB, var_smoothing=1e-4), SHARPENED, "var_smoothing", (10, 1, 0.1, 0.01, 1e-4), usual=True
    ),
    **_neighbours(KNeighborsClassifier, SHARPENED),
    **_trees(),
    **_ensembles("Classifier", DecisionTreeClassifier, SHARPENED, "sqrt"),
    "stacking": Method(_stacked_classifiers, (), "final_estimator__C", _C[1], most_rows=PAIRWISE_ROWS),
    **_perceptrons(MLPClassifier, WHITENED),
    "cnn": Method(partial(_network, "ConvolutionalNetwork"), (), "units", (2, 4, 8, 16, 32), False, 10_000, raw=True),
    "gru": Method(partial(_network, "RecurrentNetwork"), (), "units", (2, 4, 8, 16, 32), False, 10_000, raw=True),
}

REGRESSORS: dict[str, Method] = {
    "least-squares": Method(linear_model.LinearRegression, PLAIN, usual=True),
    "weighted-least-squares": Method(WeightedLeastSquares, PLAIN),
    "ridge": Method(partial(linear_model.Ridge, 10.0), PLAIN, "alpha", (1e5, 1e4, 1e3, 10, 0.1), usual=True),
    "lasso": Method(partial(linear_model.Lasso, 0.01), PLAIN, "alpha", (0.3, 0.1, 0.03, 0.01, 0.001), usual=True),
    "kernel-least-squares": Method(KernelLeastSquares, PLAIN, "alpha", (300, 30, 3, 0.3, 0.03), True, 3_000),
    **_neighbours(KNeighborsRegressor, PLAIN),
    **_ensembles("Regressor", DecisionTreeRegressor, PLAIN, 0.2),
    "stacking": Method(_stacked_regressors, (), "final_estimator__alpha", (1e4, 1e3, 100, 10, 1), most_rows=6_000),
    **_perceptrons(MLPRegressor, PLAIN),
}
