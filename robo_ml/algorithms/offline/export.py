"""Fitted scikit-learn models as steps that NumPy alone runs. Only documented attributes are read."""

from __future__ import annotations

from collections.abc import Iterable
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import ensemble, linear_model
from sklearn.base import is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree

from robo_ml.algorithms.deployed.kernels import Neighbours
from robo_ml.algorithms.deployed.layers import Affine, Apply, Median
from robo_ml.algorithms.deployed.step import Beside, Chain, Rows, Step
from robo_ml.algorithms.deployed.trees import Trees

Targets = NDArray[Any]


def export(model: Any, x: ArrayLike, y: ArrayLike) -> Step:
    """A model from the catalogue that was fitted on `x` and `y`, as a step.

    A classifier's step gives a probability for each of its `classes_`, and a regressor's gives one column.
    """
    return _export(model, np.asarray(x, np.float64), np.asarray(y))


def check_agreement(model: Any, step: Step, x: Rows) -> None:
    """Raise ValueError unless `step` answers as `model` does. Unusual options, such as another metric, have no step."""
    rows = np.random.default_rng(0).choice(x, (3, 100)).mean(axis=0)  # blends, since models often agree on seen rows
    answers, expected = step(rows), model.predict(rows)
    if hasattr(model, "predict_proba"):
        agree = np.isclose(answers, model.predict_proba(rows), atol=1e-3).all(axis=1)
    elif is_classifier(model):
        agree = model.classes_[answers.argmax(axis=1)] == expected
    else:
        agree = np.isclose(answers[:, 0], expected, atol=1e-3 * expected.std())
    if agree.mean() < 0.97:  # ties may fall either way
        raise ValueError("with these options it has no deployed form that answers alike")


@singledispatch
def _export(model: Any, x: Rows, y: Targets) -> Step:
    """Our own estimators know their deployed form."""
    if not hasattr(model, "deployed"):
        raise ValueError(f"{type(model).__name__} has no deployed form")
    return model.deployed()


@_export.register(Pipeline)
def _pipeline(model: Any, x: Rows, y: Targets) -> Step:
    steps = []
    for _, preparation in model.steps[:-1]:
        steps.append(preparation.deployed())
        x = preparation.transform(x)
    return Chain([*steps, _export(model[-1], x, y)])


@_export.register(TransformedTargetRegressor)
def _rescaled(model: Any, x: Rows, y: Targets) -> Step:
    scaler = model.transformer_
    inner = _export(model.regressor_, x, scaler.transform(y[:, None])[:, 0])
    return Chain([inner, Affine(scaler.scale_[:, None], scaler.mean_)])


def _probabilities(*steps: Step) -> Step:
    """Softmax after `steps`. A single score is the log-odds of the second of two classes."""
    if steps[-1].outputs == 1:
        steps += (Affine(np.array([[0.0, 1.0]]), np.zeros(2)),)
    return Chain([*steps, Apply("softmax", steps[-1].outputs)])


@_export.register(linear_model.LinearRegression)
@_export.register(linear_model.Ridge)
@_export.register(linear_model.Lasso)
@_export.register(linear_model.LogisticRegression)
@_export.register(linear_model.Perceptron)
def _linear(model: Any, x: Rows, y: Targets) -> Step:
    scores = Affine(np.atleast_2d(model.coef_).T, np.atleast_1d(model.intercept_))
    return _probabilities(scores) if is_classifier(model) else scores


@_export.register(GaussianNB)
def _naive_bayes(model: Any, x: Rows, y: Targets) -> Step:
    """A Gaussian's logarithm is linear in the features and their squares."""
    means, variances, width = model.theta_, model.var_, x.shape[1]
    bias = np.log(model.class_prior_) - 0.5 * (np.log(variances) + means**2 / variances).sum(axis=1)
    both = Beside([Apply("identity", width), Apply("square", width)])
    return _probabilities(both, Affine(np.c_[means / variances, -0.5 / variances].T, bias))


@_export.register(KNeighborsClassifier)
@_export.register(KNeighborsRegressor)
def _neighbours(model: Any, x: Rows, y: Targets) -> Step:
    values = y[:, None] == model.classes_ if is_classifier(model) else y[:, None]
    return Neighbours(x, values, model.n_neighbors, model.weights == "distance")


@_export.register(MLPClassifier)
@_export.register(MLPRegressor)
def _perceptrons(model: Any, x: Rows, y: Targets) -> Step:
    steps: list[Step] = []
    for weights, bias in zip(model.coefs_, model.intercepts_, strict=True):
        steps += [Affine(weights, bias), Apply(model.activation, len(bias))]
    return _probabilities(*steps[:-1]) if is_classifier(model) else Chain(steps[:-1])


def _trees(x: Rows, trees: Iterable[tuple[Any, Rows]]) -> Trees:
    """Pack fitted trees, each given with a row of values for each of its nodes."""
    roots, features, thresholds, children, leaves = [], [], [], [], []
    splits_before = leaves_before = 0
    for tree, values in trees:
        nodes = tree.tree_
        split = nodes.children_left >= 0
        number = np.where(split, splits_before + split.cumsum() - 1, -leaves_before - (~split).cumsum())
        roots.append(number[0])
        features.append(nodes.feature[split])
        thresholds.append(nodes.threshold[split])
        children.append(number[np.c_[nodes.children_left, nodes.children_right][split]])
        leaves.append(values[~split])
        splits_before, leaves_before = splits_before + split.sum(), leaves_before + (~split).sum()
    return Trees(x.shape[1], np.array(roots), *map(np.concatenate, (features, thresholds, children, leaves)))


def _values(tree: Any) -> Rows:
    """Each node's class shares, or its mean target."""
    return tree.tree_.value[:, 0]


@_export.register(BaseDecisionTree)
def _tree(model: Any, x: Rows, y: Targets) -> Step:
    return _trees(x, [(model, _values(model))])


@_export.register(ensemble.BaggingClassifier)
@_export.register(ensemble.BaggingRegressor)
@_export.register(ensemble.RandomForestClassifier)
@_export.register(ensemble.RandomForestRegressor)
def _forest(model: Any, x: Rows, y: Targets) -> Step:
    return _trees(x, [(tree, _values(tree) / len(model.estimators_)) for tree in model.estimators_])


@_export.register(ensemble.AdaBoostClassifier)
def _adaboost(model: Any, x: Rows, y: Targets) -> Step:
    """Each tree votes for one class, with the weight that it earned."""
    classes, weights = model.n_classes_, model.estimator_weights_
    votes = np.eye(classes) * classes / (classes - 1) ** 2 / weights.sum()
    voters = zip(model.estimators_, weights, strict=False)  # boosting may stop early
    return _probabilities(_trees(x, [(tree, weight * votes[_values(tree).argmax(axis=1)]) for tree, weight in voters]))


@_export.register(ensemble.AdaBoostRegressor)
def _adaboost_median(model: Any, x: Rows, y: Targets) -> Step:
    trees = [_tree(tree, x, y) for tree in model.estimators_]
    return Chain([Beside(trees), Median(model.estimator_weights_[: len(trees)])])


@_export.register(ensemble.GradientBoostingClassifier)
@_export.register(ensemble.GradientBoostingRegressor)
def _gradient_boosting(model: Any, x: Rows, y: Targets) -> Step:
    """Each round has a tree for each score. What they start from is what they leave unexplained in any answer."""
    unit = np.eye(model.estimators_.shape[1])
    members = [(tree, unit[score]) for (_, score), tree in np.ndenumerate(model.estimators_)]
    trees = _trees(x, [(tree, model.learning_rate * _values(tree) * place) for tree, place in members])
    answer = model.decision_function(x[:1]) if is_classifier(model) else model.predict(x[:1])
    start = Affine(unit, answer.ravel() - trees(x[:1]).ravel())
    return _probabilities(trees, start) if is_classifier(model) else Chain([trees, start])


@_export.register(ensemble.StackingClassifier)
@_export.register(ensemble.StackingRegressor)
def _stack(model: Any, x: Rows, y: Targets) -> Step:
    """Members know classes by number. Of two classes, they pass on only the second one's probability."""
    if is_classifier(model):
        y = np.searchsorted(model.classes_, y)
    members = [_export(member, x, y) for member in model.estimators_]
    members = [Chain([m, Affine(np.array([[0.0], [1.0]]), np.zeros(1))]) if m.outputs == 2 else m for m in members]
    return Chain([Beside(members), _export(model.final_estimator_, x, y)])
