"""Labelled intervals on each bag's clock, from a label file or a label topic."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from itertools import pairwise
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.errors import InputError
from robo_ml.study.train.label_file import MAX_LABEL, Row, read_rows, tidy
from robo_ml.study.train.label_times import ELAPSED, MEANINGS, readings
from robo_ml.study.windows import Recording

SAME = 0.1  # seconds by which two times may differ and still mean the same
SLACK = 5.0  # seconds by which labels may stick out of a bag and still fit it


class Interval(NamedTuple):
    bag: int
    start: float
    end: float
    label: str
    where: str = ""


class LabelFile:
    """Whatever can be checked without the bags is checked at once; `place` checks the rest.

    `meaning`, one of `MEANINGS`, settles times that could be read in two ways.
    """

    def __init__(self, path: Path, meaning: str | None = None) -> None:
        self._path, self._rows = path, read_rows(path)
        self._readings = readings(self._rows)
        if meaning:
            if meaning not in self._readings:
                raise InputError(f"the times in {path} cannot be {MEANINGS[meaning]}: leave out --label-times")
            self._readings = {meaning: self._readings[meaning]}
        self.notes: list[str] = []

    def place(self, bags: Sequence[Recording]) -> list[Interval]:
        spans = np.array([(bag.start, bag.end) for bag in bags])
        named = {name: _named(name, bags) for name in {row.bag for row in self._rows}}
        allowed = np.array([named[row.bag] for row in self._rows])
        meaning, times, hits = self._choose(spans, allowed, bags)
        self._check_one_bag_each(meaning, times, hits, spans)
        found = [
            Interval(bag, start, end, self._rows[number].label, self._rows[number].where)
            for (number, bag), (start, end) in zip(np.argwhere(hits).tolist(), times[hits].tolist(), strict=True)
        ]
        self._check_missed([row for row, hit in zip(self._rows, hits, strict=True) if not hit.any()], found)
        return _joined(found)

    def _choose(
        self, spans: NDArray[np.float64], allowed: NDArray[np.bool_], bags: Sequence[Recording]
    ) -> tuple[str, NDArray[np.float64], NDArray[np.bool_]]:
        """The meaning that fits the bags, its times by row and bag, and which rows meet which bags."""
        touching, fitting = [], []
        for meaning, written in self._readings.items():
            times = written[:, None] + spans[:, :1] * (meaning == ELAPSED)
            hits = allowed & (times[..., 0] < spans[:, 1]) & (times[..., 1] > spans[:, 0])
            inside = hits & (times[..., 0] > spans[:, 0] - SLACK) & (times[..., 1] < spans[:, 1] + SLACK)
            if hits.any():
                touching.append((meaning, times, hits))
                if inside.any(axis=1).all():
                    fitting.append(touching[-1])
        options = fitting or touching
        if not options:
            raise InputError(self._why_missed(bags))
        if len(options) > 1 and np.abs(options[0][1] - options[1][1]).max() > SAME:
            choices = " or ".join(f"{MEANINGS[meaning]} (--label-times {meaning})" for meaning, *_ in options)
            raise InputError(f"the times in {self._path} could be {choices}: say which")
        return options[0]

    def _check_one_bag_each(
        self, meaning: str, times: NDArray[np.float64], hits: NDArray[np.bool_], spans: NDArray[np.float64]
    ) -> None:
        """A row may run on from one bag into the next, but not cover two that share their times."""
        for number in np.flatnonzero(hits.sum(axis=1) > 1):
            met = spans[hits[number]]
            covered = sorted(np.clip(times[number, hits[number]], met[:, :1], met[:, 1:]).tolist())
            if meaning == ELAPSED or any(a[1] > b[0] + SLACK for a, b in pairwise(covered)):
                where = self._rows[number].where
                raise InputError(f"{where} fits several of the bags: add a column 'bag' with each row's bag name")

    def _check_missed(self, missed: list[Row], found: list[Interval]) -> None:
        met = {_key(interval.label) for interval in found}
        for row in missed:
            if _key(row.label) not in met:
                raise InputError(
                    f"{row.where}: every interval of '{row.label}' misses the bags' time span: "
                    "correct its times, add its bag, or remove its rows"
                )
        if missed:
            self.notes.append(
                f"{len(missed)} intervals miss the bags and were not used; the first is {missed[0].where}"
            )

    def _why_missed(self, bags: Sequence[Recording]) -> str:
        if names := {row.bag for row in self._rows if not _named(row.bag, bags).any()}:
            return f"{self._path} names the bag '{min(names)}', which was not given: the first bag is {bags[0].name}"
        written = next(iter(self._readings.values()))
        start, end = min(bag.start for bag in bags), max(bag.end for bag in bags)
        date = datetime.fromtimestamp(start, timezone.utc)
        first, last = self._rows[written[:, 0].argmin()].start, self._rows[written[:, 1].argmax()].end
        return (
            f"the labels in {self._path} run from {first} to {last}, and miss the bags' time span, "
            f"{start:.1f} to {end:.1f} s ({end - start:.0f} s from {date:%FT%TZ}): "
            "write seconds on that clock, seconds into the bag, or ISO dates with their time zone"
        )


def _named(name: str, bags: Sequence[Recording]) -> NDArray[np.bool_]:
    """The bags that a row's `bag` cell allows: any if it is empty."""
    tail = PurePath(name).parts
    return np.array([not tail or name == bag.name or bag.path.parts[-len(tail) :] == tail for bag in bags])


def from_topic(said: Mapping[int, Sequence[tuple[float, str]]], bags: Sequence[Recording]) -> list[Interval]:
    """Each label that was `said` in a bag holds until the next one, or the bag's end. An empty one means none."""
    return _joined(
        [
            Interval(bag, start, end, tidy(label)[:MAX_LABEL])
            for bag, messages in said.items()
            for (start, label), (end, _) in pairwise([*sorted(messages, key=lambda m: m[0]), (bags[bag].end, "")])
            if tidy(label) and end > start
        ]
    )


def _key(label: str) -> str:
    """What the spellings of one label share."""
    return label.casefold().rstrip(".")


def _joined(intervals: list[Interval]) -> list[Interval]:
    """In order, with one spelling for each label, and touching intervals of a label as one."""
    spellings = Counter(interval.label for interval in intervals).most_common()
    usual = {_key(label): label for label, _ in reversed(spellings)}
    joined: list[Interval] = []
    for interval in sorted(i._replace(label=usual[_key(i.label)]) for i in intervals):
        last = joined[-1] if joined and joined[-1].bag == interval.bag else None
        if last and last.label == interval.label and interval.start <= last.end:
            joined[-1] = last._replace(end=max(last.end, interval.end))
        elif last and interval.start < last.end - SAME:
            raise InputError(
                f"{interval.where}: '{interval.label}' overlaps '{last.label}' ({last.where}) by "
                f"{min(last.end, interval.end) - interval.start:.1f} s: give each moment one label"
            )
        else:
            joined.append(interval)
    return joined
