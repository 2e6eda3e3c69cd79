"""The space in which windows are clustered: what stays the same for seconds, once speed is taken out.

Raw features follow speed and single jolts as much as they follow the surface.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, solve

from robo_ml.algorithms.offline.pca import pca
from robo_ml.algorithms.offline.preparation import mean_and_scale
from robo_ml.perception.terrain.features import HOP, HOPS
from robo_ml.study.explore.spool import BLOCK, Spool

Rows = NDArray[np.float64]

LEAST_WINDOWS = 40
MOST_WINDOWS = 12_000  # that the space is fitted on
LAG = 6  # windows: twice their length, so that a pair shares no samples
DIMENSIONS = 8
LASTING = 0.5  # the correlation over LAG that makes a direction worth keeping
ROWS_A_COMPONENT, COMPONENTS = 20, (10, 100)  # with more components than the rows support, noise would look lasting
CALM = 0.75  # the share of pairs taken to lie on one surface
FLOOR = 0.02  # of a feature's variance
CLIP = 6.0  # standard deviations
TIGHTEST_TURN = 0.1  # metres of radius
WHOLE = 0.8  # the share of features that a window must have


@dataclass
class Space:
    about: NDArray[np.void]
    """Every window, with the columns of `spool.ABOUT`."""
    points: Rows
    """A row for each. NaN unless the robot moved all through it and its sensors were heard."""
    names: list[str]
    """The features used."""
    lasting: bool
    """Whether anything lasts. If not, there is one surface, and the directions are only those that last best."""
    knows_speed: bool

    @property
    def placed(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.isfinite(self.points[:, 0]))


def find_space(spool: Spool) -> Space | None:
    """None if there is too little motion."""
    _leave_out_spinning(spool)
    blocks = [block for block in spool.blocks if block.about["steady"].any()]
    blocks = blocks[:: ceil(len(blocks) * BLOCK / MOST_WINDOWS) or 1]
    names = [n for n in dict.fromkeys(n for block in blocks for n in block.names) if not n.startswith("odom.")]
    if not names:
        return None
    about, values = np.concatenate([b.about for b in blocks]), np.concatenate(list(spool.read(blocks, names)))
    shares = np.isfinite(values[about["steady"]]).mean(axis=0)
    common = np.flatnonzero(shares >= WHOLE * shares.max())
    names, values = [names[column] for column in common], values[:, common]
    usable = _usable(about, values)
    pairs = np.flatnonzero(usable[LAG:] & usable[:-LAG] & _follows(about, LAG))
    if len(pairs) < LEAST_WINDOWS - LAG:
        return None
    mean, scale = mean_and_scale(values[usable].astype(np.float64))

    def standard(rows: NDArray[np.float32]) -> Rows:
        return np.nan_to_num(np.clip((rows - mean) / scale, -CLIP, CLIP))

    x, motion = standard(values), _motion(about)
    if not x[usable].std(axis=0).max() > 1e-6:
        return None
    effect = _effect(motion[pairs + LAG] - motion[pairs], x[pairs + LAG] - x[pairs])
    usual = np.ma.masked_invalid(motion[usable]).mean(axis=0).filled(0.0)
    turn, lasting = _lasting_directions(x - np.nan_to_num(motion - usual) @ effect, usable, pairs)

    every = np.concatenate([block.about for block in spool.blocks])
    projected = [
        np.where(_usable(block.about, rows)[:, None], standard(rows) @ turn, np.nan)
        for block, rows in zip(spool.blocks, spool.read(spool.blocks, names), strict=True)
    ]
    points = np.concatenate(projected) - np.nan_to_num(_motion(every) - usual) @ (effect @ turn)
    return Space(every, _smoothed(every, points), names, lasting, bool(np.isfinite(about["speed"]).any()))


def _leave_out_spinning(spool: Spool) -> None:
    """Turning on the spot scrubs the wheels, so each surface would count twice. Use it only for want of more."""
    spinning = [abs(block.about["speed"]) < TIGHTEST_TURN * abs(block.about["turn"]) for block in spool.blocks]
    rolling = [block.about["steady"] & ~spins for block, spins in zip(spool.blocks, spinning, strict=True)]
    if sum(rows.sum() for rows in rolling) >= 2 * LEAST_WINDOWS:
        for block, rows in zip(spool.blocks, rolling, strict=True):
            block.about["steady"] = rows


def _usable(about: NDArray[np.void], values: NDArray[np.float32]) -> NDArray[np.bool_]:
    return about["steady"] & (np.isfinite(values).mean(axis=1) >= WHOLE)


def _follows(about: NDArray[np.void], lag: int) -> NDArray[np.bool_]:
    """Whether each window, bar the last, is followed without a gap by the one `lag` rows on."""
    first, second = about[:-lag], about[lag:]
    return (first["run"] == second["run"]) & (abs(second["stamp"] - first["stamp"] - lag * HOP) < HOP / 2)


def _motion(about: NDArray[np.void]) -> Rows:
    """Terms of speed and turning, averaged over each window. NaN without odometry."""
    speed, turn = abs(about["speed"]), about["turn"]
    terms = np.c_[np.log(speed + 0.2 * abs(turn) + 0.02), speed, turn, abs(turn)]
    return np.mean([terms[np.maximum(np.arange(len(terms)) - back, 0)] for back in range(HOPS)], axis=0)


def _effect(motion_changes: Rows, changes: Rows) -> Rows:
    """How features answer to motion. Fitting changes, not levels, spares a surface that is always driven slowly."""
    known = np.nan_to_num(motion_changes)
    return solve(known.T @ known + 1e-3 * len(known) * np.eye(known.shape[1]), known.T @ changes, assume_a="pos")


def _lasting_directions(x: Rows, usable: NDArray[np.bool_], pairs: NDArray[np.intp]) -> tuple[Rows, bool]:
    """Slow feature analysis (Wiskott and Sejnowski, 2002), refitted without the pairs that straddle two surfaces."""
    axes = pca(x[usable], int(np.clip(usable.sum() // ROWS_A_COMPONENT, *COMPONENTS))).components_.T
    x = x @ axes
    changes, spread = x[pairs + LAG] - x[pairs], np.atleast_2d(np.cov(x[usable].T))
    calm = changes
    for _ in range(3):
        ratios, turn = eigh(spread, calm.T @ calm / (2 * len(calm)) + FLOOR * np.eye(len(spread)))
        ratios, turn = np.maximum(ratios[::-1][:DIMENSIONS], 1e-9), turn[:, ::-1][:, :DIMENSIONS]
        moved = (changes @ turn) ** 2
        calm = changes[moved.sum(axis=1) <= np.quantile(moved.sum(axis=1), CALM)]
    lasts = (1 - moved.mean(axis=0) / (2 * ratios) > LASTING) & (ratios > 1)
    kept = lasts if lasts.any() else np.arange(len(lasts)) < 2
    return (axes @ turn * ratios**-0.25)[:, kept], bool(lasts.any())  # so that one direction does not drown the rest


def _smoothed(about: NDArray[np.void], points: Rows) -> Rows:
    """The mean of each window and its two neighbours, where it has both."""
    means, joined = (points[:-2] + points[1:-1] + points[2:]) / 3, _follows(about, 2)
    points[1:-1] = np.where(joined[:, None] & np.isfinite(means), means, points[1:-1])
    return points
