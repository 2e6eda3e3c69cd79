"""The space in which surfaces are clustered: the directions in which cues change slowly, unlike speed and pressure.

Slow feature analysis (Wiskott and Sejnowski, 2002), from pairs of windows a few seconds apart.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.perception.terrain import features_loops

Rows = NDArray[np.float64]

DIMENSIONS = 8
SAME_SURFACE = 0.9  # share of the pairs, the most alike, that are taken to lie on one surface
RIDGE = 0.02  # of a cue's variance: the least that counts as its noise
NUISANCE = 15.0  # times the variance that speed, turning or pressure explain is counted as noise
LEAST_CHANGE = 0.004  # of their variance: with less change than this within pairs, their effect is not believed
LEVEL_WIDTH = 0.125  # deviations: half the width of what counts as one speed or one pressure
ROBUST_ROUNDS = 3
CORE = 0.2  # share of the windows, the least extreme, that have about their full say
SQUEEZE = 0.3  # power by which far places are drawn in, since rough ground varies more than smooth
UNSQUEEZED = 5.0  # units of noise from the middle at which a place stays where it is
TEMPER = 0.25  # power by which the slowest directions are shrunk, so that they do not get every cluster
OVERLAP = 1.5  # remembered pairs that are worth one independent window
UNPROVEN = 0.001  # weight of a direction that is no slower than chance
LEAST_SCALE = 0.1  # cues are logarithms and ratios, so less than this is no change


def levelled(cues: Rows, taxels: NDArray[np.intp]) -> Rows:
    """Cues with each taxel's mean as a share of the whole load, and the logarithm of that load appended."""
    if not len(taxels):
        return cues
    level = abs(cues[..., taxels]).mean(axis=-1, keepdims=True) + 1e-9
    cues = np.concatenate([cues, np.log(level)], axis=-1)
    cues[..., taxels] *= 10 / level
    return cues


def taxels_of(names: Sequence[str]) -> NDArray[np.intp]:
    return np.flatnonzero([name.startswith("tactile.") and name.endswith(".mean") for name in names])


@dataclass
class Space:
    columns: NDArray[np.intp]
    """The cues in use."""
    taxels: NDArray[np.intp]
    mean: Rows
    scale: Rows
    axes: Rows
    """From scaled cues to units of noise. The first `DIMENSIONS` columns are the slow directions."""

    def project(self, cues: Rows) -> tuple[Rows, Rows]:
        """The place of each row of the cues in use, and the squared length of what that leaves out."""
        whole = ((levelled(cues, self.taxels) - self.mean) / self.scale) @ self.axes
        places, rests = np.empty((len(whole), DIMENSIONS)), np.empty(len(whole))
        features_loops.squeeze(whole, UNSQUEEZED, SQUEEZE, places, rests)
        return places, rests

    def state(self) -> State:
        return {name: value.copy() for name, value in vars(self).items() if name != "taxels"}

    @staticmethod
    def from_state(state: State, names: Sequence[str]) -> Space:
        columns = stored_array(state, "columns", (None,), np.intp)
        if not len(columns) or columns.min() < 0 or columns.max() >= len(names):
            raise ValueError("saved 'columns' are out of range")
        taxels = taxels_of([names[column] for column in columns])
        width = len(columns) + bool(len(taxels))
        mean, scale = (stored_array(state, key, (width,)) for key in ("mean", "scale"))
        if scale.min() < LEAST_SCALE:
            raise ValueError("saved 'scale' is out of range")
        return Space(columns, taxels, mean, scale, stored_array(state, "axes", (width, max(width, DIMENSIONS + 1))))


def fit_space(
    pairs: Rows, weights: Rows, names: Sequence[str], columns: NDArray[np.intp]
) -> Generator[None, None, Space]:
    """Fit to `pairs` of the cues `names`, pausing every few milliseconds at most. `weights` sum to 1."""
    taxels = taxels_of(names)
    cues = levelled(pairs, taxels)
    width = cues.shape[2]
    mean = (weights @ cues[:, 0] + weights @ cues[:, 1]) / 2
    yield
    cues = cues - mean
    scale = np.maximum(np.sqrt(weights @ cues[:, 1] ** 2), LEAST_SCALE)
    cues /= scale
    yield
    steps = (cues[:, 1] - cues[:, 0]) / np.sqrt(2)
    rows, weights = cues.reshape(-1, width), np.repeat(weights, 2)
    driving = [place for place, name in enumerate(names) if name.startswith("odom.")] + [*range(len(names), width)]
    yield
    nuisance = NUISANCE * _explained(steps, rows[:, driving], weights, driving)
    yield
    total = _scatter(rows, weights)
    axes, _ = yield from _slowest(total, steps, nuisance)
    yield
    # Again, without the pairs that straddle a change, and with less say for rare, extreme windows.
    change, reach = (((table @ axes[:, :DIMENSIONS]) ** 2).sum(axis=1) for table in (steps, rows))
    alike = steps[change <= np.quantile(change, SAME_SURFACE)]
    yield
    core = _scatter(rows, weights / (reach + np.quantile(reach, CORE) + 1e-9))
    axes, slowness = yield from _slowest(core, alike, nuisance)
    slow = axes[:, :DIMENSIONS]
    chance = (1 + np.sqrt(overfit(width, len(pairs)))) ** 2  # the slowness that noise reaches (Marchenko and Pastur)
    proven = np.maximum(1 - chance / np.maximum((slow * (total @ slow)).sum(axis=0), 1), UNPROVEN)
    slow *= np.sqrt(proven * (1.01 - 1 / slowness)) * (slowness / slowness[-1]) ** -TEMPER
    return Space(columns, taxels, mean, scale, np.pad(axes, ((0, 0), (0, max(DIMENSIONS + 1 - width, 0)))))


def overfit(cues: int, pairs: int) -> float:
    """Cues for each independent window that a fit has seen."""
    return OVERLAP * cues / pairs


def _scatter(rows: Rows, weights: Rows) -> Rows:
    weighted = rows * np.sqrt(weights / weights.sum())[:, None]
    return weighted.T @ weighted


def _explained(steps: Rows, values: Rows, weights: Rows, driving: list[int]) -> Rows:
    """The covariance of the cues that comes of the `driving` ones, which have `values`.

    Their effect is read from changes within pairs, and believed only as far as they vary freely. So a floor that is
    always driven slowly is not put down to speed.
    """
    drivers, say = steps[:, driving], np.ones(len(steps))
    for _ in range(ROBUST_ROUNDS):  # a change of surface leaves a large miss, and loses its say
        moves = (drivers.T * (say / say.sum())) @ steps
        effect = np.linalg.solve(moves[:, driving] + LEAST_CHANGE * np.eye(len(driving)), moves)
        miss = steps - drivers @ effect
        miss = np.einsum("ij,ij->i", miss, miss)
        say = (miss + miss.mean() + 1e-9) ** -2
    effect *= np.array([_variety(column) for column in values.T])[:, None]
    effect[:, driving] = np.eye(len(driving))
    return effect.T @ _scatter(values, weights) @ effect


def _variety(values: Rows) -> float:
    """0 where scaled `values` keep to three levels, which might as well be three surfaces. 1 where they vary freely."""
    counts = np.bincount(((values - values.min()) / LEVEL_WIDTH).astype(np.intp), minlength=2)
    for _ in range(3):
        fullest = int((counts[1:] + counts[:-1]).argmax())
        counts[fullest : fullest + 2] = 0
    return min(max(5 * float(counts.sum()) / len(values) - 1, 0.0), 1.0)


def _slowest(total: Rows, steps: Rows, nuisance: Rows) -> Generator[None, None, tuple[Rows, Rows]]:
    """Axes in units of noise, slowest first, and the first few's ratio of all variance to noise."""
    yield
    doubt = len(total) / (len(total) + 2 * len(steps))  # few pairs say little of how the noise is correlated
    noise = steps.T @ steps / len(steps)
    noise = (1 - doubt) * noise + np.diag(doubt * noise.diagonal() + RIDGE) + nuisance
    whiten = np.linalg.inv(np.linalg.cholesky(noise)).T
    yield
    slowness, turn = np.linalg.eigh(whiten.T @ total @ whiten)
    return whiten @ turn[:, ::-1], np.maximum(slowness[::-1][:DIMENSIONS], 1)
