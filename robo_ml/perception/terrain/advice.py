"""Speed advice: for each cluster, the limit that makes the most progress within a vibration budget."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.algorithms.qlearning import QLearning
from robo_ml.errors import InputError
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.settings import Settings, setting
from robo_ml.perception.terrain.features import HOPS
from robo_ml.perception.terrain.limits import Limit, Limiter

SHARES = tuple(tenths / 10 for tenths in range(2, 11))  # of the maximum speed: the limits to choose from
TOP = len(SHARES) - 1
ROWS = 64  # clusters that are remembered
DISCOUNT = 0.2  # low, since a limit hardly decides which surface comes next
RATE = 0.05
IMAGINED = 0.25  # the weight of a lesson about a speed other than the one driven
FIRST_GUESS = 2.0  # while exploring, imagined lessons stop at this weight, so that trials decide
WORST = 3.0  # budgets: a harder knock costs no more than this
SLOWEST = 0.15  # of the maximum: a slower window says too little about the surface
STEADY = 0.08  # of the maximum: if the speed changes more within a window, no one speed was driven
MARGIN = 2  # windows on each side of a lesson that must share its cluster, as windows straddle surfaces
LONGEST_GAP = 2.0  # seconds between windows
TRIAL_WINDOWS, TRIAL_CHANCE, TRIAL_REACH = 12, 0.3, 2  # exploring: how long, how often, and how many steps away


@dataclass(frozen=True)
class AdviceSettings(Settings):
    speed_advice: bool = setting(False, "Learn a speed limit for each cluster, and send it to Nav2's controller.")
    max_speed: float = setting(0.0, "The controller's own maximum. Speed advice needs it.", "m/s", (0, 50))
    vibration_budget: float = setting(0.0, "The highest roughness wanted. Speed advice needs it.", "m/s^2", (0, 1000))
    advice_explores: bool = setting(False, "Now and then try a limit up to 20% of the maximum off the best.", live=True)
    upstream_limit_topic: str = setting("speed_limit", "Where others send speed limits. Empty says that nobody does.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.speed_advice and not (self.max_speed >= 0.01 and self.vibration_budget):
            raise InputError(
                "speed_advice needs max_speed (the controller's maximum in m/s) and vibration_budget (the highest "
                "roughness wanted, as in terrain.csv): set both, or switch it off"
            )


class _Step(NamedTuple):
    stamp: float
    cluster: int
    share: float
    """Speed over the whole window, as a share of the maximum."""
    load: float
    """Roughness, as a share of the budget."""
    steady: bool

    @property
    def level(self) -> int:
        return min(max(round((self.share - SHARES[0]) * 10), 0), TOP)

    def rewards(self) -> dict[int, float]:
        """For each level that this window speaks of: its progress, or a penalty if it is too rough.

        Roughness is taken to be in proportion to speed. Far above the speed driven that is a poor guess, so such a
        level counts only if the ride is too rough already, or would be smooth even with the square of the speed.
        """
        if not (SLOWEST <= self.share < 2 and 0 <= self.load < inf):
            return {}
        rewards = {}
        for level, share in enumerate(SHARES):
            load = self.load * share / self.share
            if level <= self.level + 1 or self.load > 1 or load * share / self.share <= 1:
                rewards[level] = share if load <= 1 else -min(load, WORST)
        return rewards


class Advice:
    """Q-learning with a cluster as the state and a limit as the action.

    It learns about the speed really driven, whoever chose it, so it also learns from bags and under other limits.
    Each window teaches the other speeds a little too, or a cluster might be redrawn before its values settle.
    """

    def __init__(self, pipeline: Pipeline[Any]) -> None:
        self._pipeline = pipeline
        settings = self._settings
        self._limiter = Limiter(settings.max_speed, alone=not settings.upstream_limit_topic)
        self._rng = np.random.default_rng(0)
        self._recent: deque[_Step] = deque(maxlen=2 * MARGIN + 1)
        self._speeds: deque[float] = deque(maxlen=HOPS)
        self._level, self._share, self._stamp = TOP, 1.0, 0.0
        self._trial, self._trial_left = 0, 0
        self.forget()

    @property
    def _settings(self) -> AdviceSettings:
        settings: AdviceSettings = self._pipeline.settings
        return settings

    def advise(self, stamp: float, cluster: int, speed: float, roughness: float) -> list[Limit]:
        """Take one window, moving or not. `speed` is that of its last hop."""
        settings = self._settings
        if not settings.speed_advice:
            return []
        self._stamp, speed = stamp, abs(float(speed))
        step = self._step(stamp, cluster, speed, float(roughness))
        if not settings.freeze:
            self._learn()
        self._level = self._best(step)
        self._share = SHARES[min(max(self._level + self._detour(), 0), TOP)]
        self._limiter.notice(speed)
        self._pipeline.report("advice", self._problem(speed))
        return self._limiter.send(stamp, self._share)

    def hear(self, upstream: Limit) -> list[Limit]:
        """Answer an upstream limit at once, since it has just replaced ours."""
        if not self._settings.speed_advice:
            return []
        problem = f"an upstream speed limit of {upstream.value} was ignored: it must be 0 or more"
        self._pipeline.report("upstream limit", None if self._limiter.hear(upstream) else problem)
        self._stamp = upstream.stamp
        return self._limiter.send(upstream.stamp, self._share)

    def farewell(self) -> list[Limit]:
        return self._limiter.restore_upstream(self._stamp)

    def rewind(self) -> None:
        """The controller keeps its limit through a jump in time, so the upstream one stays known."""
        self._recent.clear()
        self._speeds.clear()

    def forget(self) -> None:
        """Drop what was learned, as when the clusters' ids get a new meaning."""
        self._q = QLearning(ROWS, len(SHARES), DISCOUNT, RATE)
        self._clusters = [-1] * ROWS
        self._terms = [self._settings.max_speed, self._settings.vibration_budget]
        self._recent.clear()

    def limits(self) -> dict[int, float]:
        """The learned limit of each cluster, in m/s."""
        return {c: SHARES[self._learned(row)] * self._terms[0] for row, c in enumerate(self._clusters) if c >= 0}

    def figures(self) -> dict[str, float | int | str]:
        settings = self._settings
        return {"advised speed": self._share * settings.max_speed} if settings.speed_advice else {}

    def state(self) -> State:
        return {"terms": np.array(self._terms), "clusters": np.array(self._clusters), **self._q.state()}

    def restore(self, state: State | None) -> None:
        """Values that were learned for another maximum or budget are dropped, but not while advice is off."""
        if state is None:
            return
        terms = stored_array(state, "terms", (2,)).tolist()
        if terms == self._terms or not self._settings.speed_advice:
            clusters = stored_array(state, "clusters", (ROWS,), np.int64).tolist()
            self._q.restore(state)
            self._terms, self._clusters = terms, clusters

    def _step(self, stamp: float, cluster: int, speed: float, roughness: float) -> _Step:
        if self._recent and not 0 <= stamp - self._recent[-1].stamp < LONGEST_GAP:
            self.rewind()
        self._speeds.append(speed)
        share = sum(self._speeds) / len(self._speeds) / self._settings.max_speed
        steady = max(self._speeds) - min(self._speeds) < STEADY * self._settings.max_speed
        self._recent.append(_Step(stamp, cluster, share, roughness / self._settings.vibration_budget, steady))
        return self._recent[-1]

    def _learn(self) -> None:
        """From the window in the middle of the recent ones."""
        recent = self._recent
        if len(recent) <= 2 * MARGIN or any(step.cluster != recent[0].cluster for step in recent):
            return
        lesson = recent[MARGIN]
        if lesson.cluster >= 0 and (rewards := lesson.rewards()):
            row = self._row(lesson.cluster)
            for level, reward in rewards.items():
                if level == lesson.level and lesson.steady:
                    self._q.learn(row, level, reward, row)
                elif not self._settings.advice_explores or self._q.visits[row, level] < FIRST_GUESS:
                    self._q.learn(row, level, reward, row, IMAGINED)

    def _row(self, cluster: int) -> int:
        if cluster not in self._clusters:
            least_used = int(self._q.visits.sum(axis=1).argmin())
            self._q.forget(least_used)
            self._clusters[least_used] = cluster
        return self._clusters.index(cluster)

    def _best(self, step: _Step) -> int:
        """A cluster that has no values yet is judged by this window alone. With nothing to go on, the level holds."""
        if step.cluster >= 0 and step.cluster in self._clusters:
            return self._learned(self._clusters.index(step.cluster))
        rewards = step.rewards()
        return max(rewards, key=rewards.__getitem__, default=self._level)

    def _learned(self, row: int) -> int:
        """Where every level is too rough, their penalties are much alike, and the slowest is the gentlest."""
        best = self._q.predict(row)
        return best if self._q.values[row, best] > 0 else 0

    def _detour(self) -> int:
        """Steps away from the best level."""
        if not self._settings.advice_explores or self._settings.freeze:
            return 0
        if not self._trial_left:
            self._trial_left, trying = TRIAL_WINDOWS, self._rng.random() < TRIAL_CHANCE
            self._trial = int(self._rng.choice([-1, 1]) * self._rng.integers(1, TRIAL_REACH + 1)) if trying else 0
        self._trial_left -= 1
        return self._trial

    def _problem(self, speed: float) -> str | None:
        if not isfinite(speed):
            return "speed advice learns nothing without the robot's speed: publish odometry"
        if self._limiter.upstream is None:
            return (
                f"speed advice waits for a message on {self._settings.upstream_limit_topic} or for the robot to reach "
                "max_speed, so as not to lift a limit. If nothing else sets limits, set upstream_limit_topic to ''"
            )
        return None
