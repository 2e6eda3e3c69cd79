"""The model that `robo-ml train` installs, as the terrain pipeline runs it: a window in, a label or an estimate out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, inf, isfinite, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.bayes import BayesFilter, sticky
from robo_ml.algorithms.deployed.sequences import RAW_LENGTH
from robo_ml.algorithms.deployed.step import Rows, Step, require
from robo_ml.algorithms.deployed.stored import load
from robo_ml.algorithms.learner import State
from robo_ml.perception.terrain.features import Sensor
from robo_ml.perception.terrain.windows import Window

DWELL = 10.0  # seconds for which a surface is expected to last
DOUBT = 0.01  # added to each probability: no single window rules a label out
LEAST_KNOWN = 0.5  # share of a stream's inputs without which the stream counts as silent


class Answer(NamedTuple):
    label: str
    """Empty from a regressor."""
    confidence: float
    estimate: float
    """NaN from a classifier."""


class Smoother:
    """Steadies a classifier's probabilities over time. `trust` is the power to which each window's are raised."""

    def __init__(self, classes: int, trust: float) -> None:
        self._filter, self._classes, self._trust, self._stamp = BayesFilter(np.ones(classes)), classes, trust, -inf

    def follow(self, stamp: float, probabilities: Rows) -> Rows:
        """The belief in each class after this window. A gap in time fades the old belief, and a step back clears it."""
        stay = exp((self._stamp - stamp) / DWELL) if stamp > self._stamp else 0.0
        self._stamp, evidence = stamp, probabilities + DOUBT
        return self._filter.learn((evidence / evidence.max()) ** self._trust, sticky(self._classes, stay))


def stream_of(name: str) -> str:
    """The stream that a feature such as `imu.az.mean` comes from."""
    return name.partition(".")[0]


def alike(stream: str, one: Sensor, other: Sensor) -> bool:
    """Whether two sensors give the same features. Those of odometry do not depend on its rate."""
    return stream == "odom" or one.matches(other)


def resampled(samples: NDArray[np.float64]) -> Rows:
    """A stream's raw window, stretched or squeezed to `RAW_LENGTH` samples."""
    places = np.linspace(0, len(samples) - 1, RAW_LENGTH)
    before = places.astype(int)
    onward = (places - before)[:, None]
    with np.errstate(all="ignore"):
        return samples[before] * (1 - onward) + samples[np.minimum(before + 1, len(samples) - 1)] * onward


@dataclass(eq=False)
class TrainedModel:
    method: str
    step: Step
    sources: Mapping[str, Sensor]
    features: Sequence[str]
    """The step's inputs. If there are none, it takes the raw samples of `sources`."""
    labels: Sequence[str] = ()
    """The step's outputs. If there are none, it gives an estimate of `target`."""
    target: str = ""
    trust: float = 1.0

    def __post_init__(self) -> None:
        texts = self.method, self.target, *self.sources, *self.features, *self.labels
        require(all(isinstance(text, str) for text in texts), "a name in it is not text")
        width = len(self.features) or RAW_LENGTH * sum(source.width for source in self.sources.values())
        require((self.step.inputs, self.step.outputs) == (width, len(self.labels) or 1), "its names do not fit it")
        require(0 < self.trust <= 100, "its trust is out of range")
        self.needs_raw = not self.features
        self.problem: str | None = None
        """Why the last window got no answer."""
        streams = np.array([stream_of(name) for name in self.features], str)
        self._columns = {stream: np.flatnonzero(streams == stream) for stream in sorted(set(streams))}
        self._names: Sequence[str] = ()
        self._places = np.full(len(self.features), -1)
        self.rewind()

    def rewind(self) -> None:
        self._smoother = Smoother(self.step.outputs, self.trust)

    def answer(self, window: Window) -> Answer | None:
        """Takes the windows in order. None, with `problem` set, where the sensors are not those of the training."""
        row = self._raw_row(window) if self.needs_raw else self._feature_row(window)
        self.problem = self._mismatch(window, row)
        if self.problem:
            return None
        with np.errstate(all="ignore"):
            result = self.step(row[None])[0]
        if not isfinite(result.sum()):
            self.problem = "the trained model's answer is not a number: train it again"
            return None
        if not self.labels:
            return Answer("", nan, float(result[0]))
        belief = self._smoother.follow(window.stamp, result)
        return Answer(self.labels[int(belief.argmax())], float(belief.max()), nan)

    def state(self) -> State:
        return {
            "method": self.method,
            "step": self.step.state(),
            "sources": [[stream, *source] for stream, source in self.sources.items()],
            "features": list(self.features),
            "labels": list(self.labels),
            "target": self.target,
            "trust": self.trust,
        }

    @classmethod
    def from_state(cls, state: State) -> TrainedModel:
        """Raises ValueError if `state` is not a model's."""
        try:
            sources = {name: Sensor(int(width), float(rate), frame) for name, width, rate, frame in state["sources"]}
            return cls(**{**state, "step": load(state["step"]), "sources": sources})
        except (KeyError, OverflowError, TypeError) as error:
            raise ValueError(f"the stored model is not valid: {error!r}") from error

    def _feature_row(self, window: Window) -> Rows:
        if window.names != self._names:
            place = {name: number for number, name in enumerate(window.names)}
            self._names, self._places = window.names, np.array([place.get(name, -1) for name in self.features])
        return np.append(window.values, nan)[self._places]

    def _raw_row(self, window: Window) -> Rows:
        streams = [window.raw.get(stream, np.empty(0)) for stream in self.sources]
        return np.hstack([resampled(s) for s in streams]).ravel() if all(map(len, streams)) else np.empty(0)

    def _mismatch(self, window: Window, row: Rows) -> str | None:
        for stream, source in self.sources.items():
            now = window.sensors.get(stream)
            if now is None or (self.needs_raw and not len(window.raw.get(stream, ()))):
                return _silent(stream)
            if not alike(stream, source, now):
                return f"the model was trained on {stream} with {source}, not {now}: train it again with this sensor"
        known = np.isfinite(row)
        if not known.all():
            return next((_silent(s) for s, own in self._columns.items() if known[own].mean() < LEAST_KNOWN), None)
        return None


def _silent(stream: str) -> str:
    return f"the trained model needs {stream}, which is silent: start it, or train again with --ignore {stream}"
