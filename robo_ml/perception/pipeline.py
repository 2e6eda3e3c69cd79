"""What the three pipelines have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from robo_ml.algorithms.learner import State
from robo_ml.perception.frames import Frames
from robo_ml.perception.samples import Sample
from robo_ml.perception.settings import Settings

S = TypeVar("S", bound=Settings)


class Pipeline(ABC, Generic[S]):
    """Samples in, results out. The same samples in the same order give the same results.

    `settings` is replaced when a live setting changes, so read those at each use.
    With `settings.freeze` on, `state()` stays as it is.
    """

    def __init__(self, settings: S, frames: Frames) -> None:
        self.settings, self.frames = settings, frames
        self.problems: dict[str, str] = {}
        """Why the pipeline is degraded now, in words that name the remedy."""
        self.past_problems: dict[str, str] = {}
        """The latest text of every problem that there has been."""
        self.foreign: str | None = None
        """Set, with the reason, on finding that restored state came from other sensors and dropping it.
        The saved file is then set aside instead of being overwritten."""

    def report(self, key: str, problem: str | None) -> None:
        """Raise a problem, or clear it with None."""
        if problem is None:
            self.problems.pop(key, None)
        else:
            self.problems[key] = self.past_problems[key] = problem

    def farewell(self) -> Sequence[Any]:
        """Results to publish when a node stops, such as one that lifts a limit."""
        return ()

    @abstractmethod
    def feed(self, sample: Sample) -> Sequence[Any]:
        """Take one sample. Transforms and odometry are in `frames` by then."""

    @abstractmethod
    def rewind(self) -> None:
        """Time jumped back: forget history and stamps, and keep what was learned."""

    @abstractmethod
    def state(self) -> State:
        """A copy of what was learned, which another thread may write out."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Continue from saved state. Called on a new pipeline, which is thrown away if this raises."""

    @abstractmethod
    def figures(self) -> dict[str, float | int | str]:
        """A few current figures, for diagnostics."""
