"""Speed advice: for each cluster, the limit that makes the most progress within a vibration budget."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from robo_ml.algorithms.learner import State, stored_array
from robo_ml.algorithms.qlearning import QLearning
from robo_ml.errors import InputError
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.settings import Settings, setting
from robo_ml.perception.terrain.limits import Limit, Limiter

SHARES = tuple(tenths / 10 for tenths in range(2, 11))  # of the maximum speed: the limits to choose from
TOP = len(SHARES) - 1
ROWS = 64  # clusters that are remembered
DISCOUNT = 0.2  # low, since a limit hardly decides which surface comes next
RATE = 0.02
WORST = 3.0  # budgets: a harder knock costs no more than this
TRIES = 4  # windows at a speed before its value counts
BEFORE, AFTER = 2, 4  # windows around a lesson that must share its cluster, which lags behind the surface
STEADY = 0.05  # of the maximum: how much the speed may change during a lesson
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
    """Speed, as a share of the maximum."""
    load: float
    """Roughness, as a share of the budget."""


class Advice:
    """The action that it learns about is the speed really driven, whoever chose it. So it also learns from bags."""

    def __init__(self, pipeline: Pipeline[Any]) -> None:
        self._pipeline = pipeline
        settings = self._settings
        self._limiter = Limiter(settings.max_speed, alone=not settings.upstream_limit_topic)
        self._rng = np.random.default_rng(0)
        self._recent: deque[_Step] = deque(maxlen=BEFORE + 1 + AFTER)
        self._level, self._stamp = TOP, 0.0
        self._trial, self._trial_left = 0, 0
        self.forget()

    @property
    def _settings(self) -> AdviceSettings:
        settings: AdviceSettings = self._pipeline.settings
        return settings

    def advise(self, stamp: float, cluster: int, speed: float, roughness: float) -> list[Limit]:
        """Take one window, moving or not. While the cluster is -1, the last limit holds."""
        settings = self._settings
        if not settings.speed_advice:
            return []
        self._stamp, speed = stamp, abs(float(speed))
        self._learn(_Step(stamp, cluster, speed / settings.max_speed, float(roughness) / settings.vibration_budget))
        if cluster >= 0:
            self._level = min(max(self._best(cluster) + self._detour(), 0), TOP)
        self._limiter.notice(speed)
        self._pipeline.report("advice", self._problem(speed))
        return self._limiter.send(stamp, SHARES[self._level])

    def hear(self, upstream: Limit) -> list[Limit]:
        """Answer an upstream limit at once, since it has just replaced ours."""
        if not self._settings.speed_advice:
            return []
        problem = f"an upstream speed limit of {upstream.value} was ignored: it must be 0 or more"
        self._pipeline.report("upstream limit", None if self._limiter.hear(upstream) else problem)
        self._stamp = upstream.stamp
        return self._limiter.send(upstream.stamp, SHARES[self._level])

    def farewell(self) -> list[Limit]:
        return self._limiter.restore_upstream(self._stamp)

    def rewind(self) -> None:
        """The controller keeps its limit through a jump in time, so the upstream one stays known."""
        self._recent.clear()

    def forget(self) -> None:
        """Drop what was learned, as when the clusters' ids get a new meaning."""
        self._q = QLearning(ROWS, len(SHARES), DISCOUNT, RATE)
        self._clusters = [-1] * ROWS
        self._terms = [self._settings.max_speed, self._settings.vibration_budget]
        self._recent.clear()

    def limits(self) -> dict[int, float]:
        """The learned limit of each cluster, in m/s."""
        return {c: SHARES[self._best(c)] * self._terms[0] for c in sorted(self._clusters) if c >= 0}

    def figures(self) -> dict[str, float | int | str]:
        settings = self._settings
        return {"advised speed": SHARES[self._level] * settings.max_speed} if settings.speed_advice else {}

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

    def _learn(self, step: _Step) -> None:
        recent = self._recent
        if recent and not 0 <= step.stamp - recent[-1].stamp < LONGEST_GAP:
            recent.clear()
        recent.append(step)
        if self._settings.freeze or len(recent) <= BEFORE + AFTER:
            return
        lesson = recent[BEFORE]
        one_surface = lesson.cluster >= 0 and all(other.cluster == lesson.cluster for other in recent)
        steady = all(abs(recent[BEFORE + k].share - lesson.share) < STEADY for k in (-2, -1))
        level = int(np.abs(np.subtract(SHARES, lesson.share)).argmin())
        if one_surface and steady and abs(SHARES[level] - lesson.share) <= 0.05 and 0 <= lesson.load < np.inf:
            row = self._row(lesson.cluster)
            self._q.learn(row, level, SHARES[level] if lesson.load <= 1 else -min(lesson.load, WORST), row)

    def _row(self, cluster: int) -> int:
        if cluster not in self._clusters:
            least_used = int(self._q.visits.sum(axis=1).argmin())
            self._q.forget(least_used)
            self._clusters[least_used] = cluster
        return self._clusters.index(cluster)

    def _best(self, cluster: int) -> int:
        """The level with the highest value. Where values are lacking, slow down only as far as there is reason to."""
        if cluster not in self._clusters:
            return TOP
        row = self._clusters.index(cluster)
        tried = np.flatnonzero(self._q.visits[row] >= TRIES).tolist()
        if not tried:
            return TOP
        best = self._q.predict(row, TRIES)
        value = self._q.values[row, best]
        if value < 0:  # every speed so far was too rough
            return max(tried[0] - 1, 0)
        if best and best - 1 not in tried and value < SHARES[best - 1] / (1 - DISCOUNT):
            return best - 1  # which is worth more, if it is smooth
        return min([level - 1 for level in tried if level > best], default=TOP)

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
