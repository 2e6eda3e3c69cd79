"""What each window should be answered with: from a label file, a label topic or a numeric field."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.errors import InputError
from robo_ml.messages.fields import numbers_at, parse_path, values_at
from robo_ml.messages.terrain import WINDOWS
from robo_ml.messages.wiring import Input
from robo_ml.perception.samples import Sample
from robo_ml.perception.terrain.features import LENGTH
from robo_ml.perception.terrain.pipeline import WindowPipeline
from robo_ml.study.train.intervals import SAME, Interval, from_topic
from robo_ml.study.windows import WindowTable

ROLE = "truth"
LARGEST_TARGET = 1e30


class Truth(NamedTuple):
    values: NDArray[np.float64]
    """For each window, a place in `labels` or the target's value. NaN where nothing is known."""
    whole: NDArray[np.bool_]
    """Whether that holds for all of the window. One that straddles a change has its later label."""
    labels: Sequence[str] = ()


def labelled(table: WindowTable, intervals: Sequence[Interval]) -> Truth:
    labels = sorted({interval.label for interval in intervals})
    numbers = {label: number for number, label in enumerate(labels)}
    values, whole = np.full(len(table.about), np.nan), np.zeros(len(table.about), bool)
    stamps = np.ascontiguousarray(table.about["stamp"])
    firsts = np.searchsorted(table.about["bag"], np.arange(len(table.bags) + 1))
    for bag, start, end, label, _ in intervals:
        edges = np.array([start, start + LENGTH - SAME, end]) + SAME / 2
        first, clear, last = firsts[bag] + np.searchsorted(stamps[firsts[bag] : firsts[bag + 1]], edges)
        values[first:last], whole[first:last], whole[clear:last] = numbers[label], False, True
    return Truth(values, whole, labels)


@dataclass(slots=True)
class _Heard(Sample):
    values: Sequence[Any] = field(default_factory=list)
    error: InputError | None = None


class _Relay(WindowPipeline):
    """Hands the field's values on as results, in place of windows."""

    def feed(self, sample: Sample) -> Sequence[Any]:
        return [sample] if isinstance(sample, _Heard) else []


class FieldListener:
    """Collects one field, written TOPIC or TOPIC:FIELD, while the bags are read: labels if `text`, else numbers."""

    def __init__(self, written: str, text: bool) -> None:
        topic, _, path = written.partition(":")
        self._topic, self._path, self._text = topic.strip(), path.strip() or "data", text
        if not self._topic:
            raise InputError(f"'{written}' names no topic: write it like /joint_states:effort[0]")
        parse_path(self._path)
        source = Input(ROLE, self._topic, "", self._decode, chosen=True, any_type=True, latched=text)
        self.wiring = replace(WINDOWS, name=ROLE, pipeline=_Relay, inputs=lambda _: [source])
        self._stamps: dict[int, array[float]] = defaultdict(lambda: array("d"))
        self._values: dict[int, Any] = defaultdict(list if text else lambda: array("d"))

    def _decode(self, _: Input, message: Any, stamp: float) -> Sequence[Sample]:
        read: Callable[[Any, str], Any] = values_at if self._text else numbers_at
        try:
            return [_Heard(stamp, read(message, self._path))]
        except InputError as error:  # raised here, it would only skip the message
            return [_Heard(stamp, error=error)]

    def hear(self, bag: int, heard: _Heard) -> None:
        where = f"{self._topic}:{self._path}"
        if heard.error:
            raise InputError(f"{self._topic}: {heard.error}. Write TOPIC:FIELD")
        if len(heard.values) > 1:
            raise InputError(f"{where} holds {len(heard.values)} values: pick one with an index or a longer field path")
        for value in heard.values:
            if self._text and not isinstance(value, str | int | np.integer):
                raise InputError(f"{where} is neither text nor a whole number: name another field, or use --target")
            self._stamps[bag].append(heard.stamp)
            self._values[bag].append(str(value) if self._text else value)

    def truth(self, table: WindowTable) -> Truth:
        if not self._stamps:
            why = table.bags[0].missing.get(ROLE) or f"{self._topic}:{self._path} holds no values"
            raise InputError(f"there is nothing to learn from, as {why}: check the topic and the field")
        return self._labels(table) if self._text else self._means(table)

    def streams(self, table: WindowTable) -> set[str]:
        """The sensors that are read from the same topic. A model must not be given its own answer."""
        return {role for bag in table.bags for role, topic in bag.topics.items() if topic == bag.topics.get(ROLE)}

    def _labels(self, table: WindowTable) -> Truth:
        said = {}
        for number, stamps in self._stamps.items():
            bag = table.bags[number]  # a label recorded before any sensor's stamp may be on the recorder's clock
            times = [stamp if bag.start <= stamp <= bag.end + SAME else bag.start for stamp in stamps]
            said[number] = list(zip(times, self._values[number], strict=True))
        return labelled(table, from_topic(said, table.bags))

    def _means(self, table: WindowTable) -> Truth:
        """The field's mean over each window."""
        means = np.full(len(table.about), np.nan)
        for bag, heard in self._stamps.items():
            values, own = np.array(self._values[bag]), table.about["bag"] == bag
            usable = np.abs(values) < LARGEST_TARGET
            stamps, values, ends = np.array(heard)[usable], values[usable], table.about["stamp"][own]
            spans: Any = np.searchsorted(stamps, np.c_[ends - LENGTH, ends], "right")
            means[own] = [values[first:last].mean() if last > first else np.nan for first, last in spans]
        return Truth(means, np.isfinite(means))
