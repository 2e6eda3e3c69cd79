"""From the methods that the user named to the one that goes on the robot."""

from __future__ import annotations

from ast import literal_eval
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from robo_ml.algorithms.deployed.step import Chain
from robo_ml.algorithms.offline.catalogue import CLASSIFIERS, REGRESSORS, Method
from robo_ml.errors import InputError
from robo_ml.perception.terrain.model import TrainedModel
from robo_ml.study.train.contest import Entry, answer_test, fit_for_robot, validate
from robo_ml.study.train.examples import Examples

LONGEST_OPTION = 300  # characters
FAVOURITE = "svm"  # wins a tie: of models that validate alike, it tends to lose least on a new drive
CLEAR_LEAD = 0.02  # in score: never a tie
LEAST_SKILL = 0.1  # share of the way from a guess's score to a perfect one


@dataclass
class Outcome:
    entries: list[Entry]
    """Best first."""
    budget: float
    winner: Entry
    test_answers: NDArray[Any]
    fitted: Any
    """The winner as its library has it."""
    model: TrainedModel


def entrants(names: str | None, settings: Sequence[str], regression: bool, notes: list[str]) -> list[Entry]:
    """The methods that --model names, with the options of --set. Checked before any bag is read."""
    catalogue, options = REGRESSORS if regression else CLASSIFIERS, dict(map(_option, settings))
    wanted = list(dict.fromkeys(name.strip().lower().replace("_", "-") for name in (names or "").split(",") if name))
    if options and not wanted:
        raise InputError("--set changes the method that --model names: give --model too")
    if wanted == ["all"]:
        wanted = [name for name, method in catalogue.items() if not method.raw or find_spec("torch")]
        if skipped := [name for name in catalogue if name not in wanted]:
            notes.append(f"{' and '.join(skipped)} were not compared: they need the torch extra")
    wanted = wanted or [name for name, method in catalogue.items() if method.usual]
    return [Entry(name, _method(name, catalogue, options), options) for name in wanted]


def _option(setting: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in setting.partition("="))
    if not (name and equals and text) or len(setting) > LONGEST_OPTION:
        raise InputError(f"--set takes NAME=VALUE of at most {LONGEST_OPTION} characters, such as C=3")
    try:
        return name, literal_eval(text.title() if text in ("true", "false", "none") else text)
    except (SyntaxError, TypeError, ValueError):
        return name, text


def _method(name: str, catalogue: Mapping[str, Method], options: Mapping[str, Any]) -> Method:
    if name not in catalogue:
        if name in CLASSIFIERS | REGRESSORS:
            raise InputError(f"{name} needs {'--target' if name in REGRESSORS else '--labels or --label-topic'}")
        nearest = get_close_matches(name, catalogue, 1, 0.0)[0]
        raise InputError(f"there is no method '{name}'; the nearest is '{nearest}'. `train --help` lists them")
    known = catalogue[name].estimator().get_params()
    for option in options.keys() - known.keys():
        listed = ", ".join(sorted(own for own in known if "__" not in own))
        raise InputError(f"{name} has no option '{option}': it has {listed}")
    return catalogue[name]


def choose(entries: list[Entry], examples: Examples, budget: float, target: str) -> Outcome:
    """Validate every entry, then test and fit the best of those that take at most `budget` seconds a window."""
    done, failures = [], []
    for entry in (bar := tqdm(entries, unit=" methods", leave=False, disable=None)):
        bar.set_description(entry.name)
        try:
            with np.errstate(all="ignore"):  # a diverging method shows in its answers
                validate(entry, examples)
            done.append(entry)
        except (TypeError, ValueError) as error:
            failures.append(f"{entry.name} could not be fitted: {str(error).strip().splitlines()[0].rstrip('.')}")
    if not done:
        raise InputError(f"{failures[0]}. Change --model or --set, or give more data")
    examples.notes += failures
    done.sort(key=lambda entry: (-round(entry.score, 4), entry.cost))
    winner = best_within(budget, done)
    answers = answer_test(winner, examples)
    fitted, step = fit_for_robot(winner, examples, budget)
    features, step = ([], step) if winner.method.raw else (examples.features, Chain([examples.fill, step]))
    model = TrainedModel(winner.name, step, examples.sources, features, examples.labels, target, winner.trust)
    return Outcome(done, budget, winner, answers, fitted, model)


def beats_guessing(entry: Entry, examples: Examples) -> bool:
    guess = 1 / len(np.unique(examples.truth[examples.scored(*examples.folds)])) if examples.labels else 0.0
    return entry.score > guess + LEAST_SKILL * (1 - guess)


def best_within(budget: float, ranked: Sequence[Entry]) -> Entry:
    """The first that is quick enough, unless its lead over the `FAVOURITE` is small and could be chance."""
    quick = [entry for entry in ranked if entry.cost <= budget]
    if not quick:
        cheapest = min(ranked, key=lambda entry: entry.cost)
        raise InputError(
            f"no model fits the budget of {budget * 1e3:g} ms a window; {cheapest.name} needs about "
            f"{cheapest.cost * 1e3:.2g} ms: raise --budget"
        )
    favourite = next((entry for entry in quick if entry.name == FAVOURITE), quick[0])
    leads = quick[0].fold_scores - favourite.fold_scores
    chance = 2 * leads.std(ddof=1) / np.sqrt(len(leads))
    return favourite if leads.mean() <= min(chance, CLEAR_LEAD) else quick[0]
