"""The windows that models learn from and are judged on, split so that neighbours stay together."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.deployed.step import Rows
from robo_ml.algorithms.offline.preparation import Filler
from robo_ml.algorithms.offline.splits import NO_PART, Indices, contiguous_parts, thinned
from robo_ml.errors import InputError
from robo_ml.perception.terrain.features import HOP, LENGTH, Sensor
from robo_ml.perception.terrain.model import LEAST_KNOWN, stream_of
from robo_ml.study.train.truth import Truth
from robo_ml.study.windows import WindowTable

MAX_LABELS = 64
USUAL_SHARE = 0.9  # of the windows must have a stream, or a feature, for it to be an input
PART_WINDOWS = 5  # the fewest of a label in each part, for the label to be scored
FEWEST_WINDOWS = 3  # of a label, for it to be learned
MOST_FOLLOWED = 8_000  # windows that validation and the test run over; longer drives are sampled in stretches
STRETCH = 60  # windows
BETWEEN_BAGS = 60.0  # seconds that the bags are set apart on one time line
EVERY_PART = -2


@dataclass
class Examples:
    """Each array has a row for each moving window whose truth is known, in time order."""

    features: list[str]
    values: NDArray[np.float32]
    sources: dict[str, Sensor]
    raw: list[NDArray[np.float32]]
    """Of each of `sources`, with a row for each window of the table; `places` are ours."""
    places: Indices
    times: Rows
    labels: Sequence[str]
    truth: NDArray[Any]
    whole: NDArray[np.bool_]
    folds: range
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.fill = Filler().fit(self.values[:: 1 + len(self.values) // MOST_FOLLOWED]).deployed()
        """The step that comes before any model on features."""
        for row in np.flatnonzero(np.isnan(self.values).any(axis=1)):
            self.values[row] = self.fill(self.values[row, None].astype(float))
        self.test = len(self.folds)
        self.strata = self.truth if self.labels else np.zeros(len(self.truth), int)
        counts = np.bincount(self.strata[self.whole], minlength=self.strata.max() + 1)
        cut = self.whole & (counts[self.strata] >= PART_WINDOWS * (self.test + 1))
        self.parts = np.where(self.whole, EVERY_PART, NO_PART)
        """A window's fold, or `test`. A label that is too rare to be cut is in the training of every part."""
        self.parts[cut] = contiguous_parts(self.times[cut], self.strata[cut], self.test + 1, LENGTH)
        self._followed = self._leading_into_parts()

    def inputs(self, raw: bool, rows: Indices) -> Rows:
        if raw:
            return np.concatenate([s[self.places[rows]] for s in self.raw], axis=2, dtype=float).reshape(len(rows), -1)
        return self.values[rows].astype(float)

    def training(self, held_out: int) -> Indices:
        """What may be fitted on while a part is held out. Never the test part."""
        return np.flatnonzero(~np.isin(self.parts, [NO_PART, held_out, self.test]))

    def followed(self, part: int) -> Indices:
        """A part's scored windows, and the unscored ones that the node would have seen just before them."""
        return np.flatnonzero(self._followed == part)

    def scored(self, *parts: int) -> Indices:
        return np.flatnonzero(np.isin(self._followed, parts) & (self.parts == self._followed))

    def _leading_into_parts(self) -> Indices:
        placed = np.flatnonzero(self.parts != NO_PART)
        following = placed[np.searchsorted(placed, np.arange(len(self.parts))).clip(max=len(placed) - 1)]
        parts = self.parts[following]
        kinds = self.strata * (self.test + 3) + parts  # one for each label in each part
        begins = (np.diff(kinds, prepend=-np.inf) != 0) | (np.arange(len(parts)) % STRETCH == 0)
        kept = thinned(kinds[begins], max(len(np.unique(kinds)), begins.sum() * MOST_FOLLOWED // len(parts)))
        return np.where(np.isin(begins.cumsum() - 1, kept), parts, NO_PART)


def gather(table: WindowTable, truth: Truth, ignored: Collection[str], folds: int) -> Examples:
    """Raises an InputError unless there is enough to learn from and to judge on."""
    if len(truth.labels) > MAX_LABELS:
        raise InputError(f"there are {len(truth.labels)} labels, more than the limit of {MAX_LABELS}: merge some")
    usable, notes = np.isfinite(truth.values) & table.about["moving"], list[str]()
    if not (usable & truth.whole).any():
        raise InputError(
            f"no {LENGTH:g} s window of driving has a known answer: give longer intervals, in which the robot moves"
        )
    columns, complete = _inputs(table, usable, ignored, notes)
    usable &= complete
    labels = list(truth.labels)
    values: NDArray[Any] = truth.values
    if labels:
        counts = np.bincount(values[usable & truth.whole].astype(int), minlength=len(labels))
        kept = _enough_labels(labels, counts, folds, notes)
        usable &= np.isin(values, kept)
        labels, values = [labels[number] for number in kept], np.searchsorted(kept, values)
    elif usable.sum() < 2 * PART_WINDOWS * (folds + 1) or not np.ptp(values[usable]):
        raise InputError(f"the target must vary over at least {2 * _seconds(folds):.0f} s of driving: give more bags")
    features, places = [table.names[column] for column in columns], np.flatnonzero(usable)
    sources = {stream: source for stream, source in table.sources.items() if stream in set(map(stream_of, features))}
    return Examples(
        features,
        table.values[np.ix_(places, columns)],
        sources,
        [table.raw[stream] for stream in sources if table.raw],
        places,
        _time_line(table)[places],
        labels,
        values[places],
        truth.whole[places],
        range(folds),
        notes,
    )


def _inputs(
    table: WindowTable, usable: NDArray[np.bool_], ignored: Collection[str], notes: list[str]
) -> tuple[Indices, NDArray[np.bool_]]:
    """The columns to learn from, and the windows in which none of their streams is silent."""
    streams, known = np.array([stream_of(name) for name in table.names]), np.isfinite(table.values)
    usual, complete = known[usable].mean(axis=0) >= LEAST_KNOWN, np.ones(len(usable), bool)
    columns = np.zeros(len(streams), bool)
    for stream in [stream for stream in dict.fromkeys(streams.tolist()) if stream not in ignored]:
        own = usual & (streams == stream)
        heard = known[:, own].mean(axis=1) >= LEAST_KNOWN if own.any() else np.zeros(len(usable), bool)
        if heard[usable].mean() >= USUAL_SHARE:
            columns, complete = columns | own, complete & heard
        elif known[:, streams == stream].any():
            notes.append(f"{stream} is not an input: it was silent in {1 - heard[usable].mean():.0%} of the windows")
    if not columns.any():
        left_out = sorted(set(ignored) & set(streams.tolist()))
        why = "; ".join([*notes, *(f"{stream} is ignored, or holds the answer" for stream in left_out)])
        raise InputError(f"no sensor is left to learn from ({why}): record another, or give other bags")
    return np.flatnonzero(columns), complete


def _enough_labels(labels: list[str], counts: Indices, folds: int, notes: list[str]) -> Indices:
    """The numbers of the labels that can be learned."""
    scored = counts >= PART_WINDOWS * (folds + 1)
    if scored.sum() < 2:
        have = ", ".join(f"'{label}' has {count * HOP:.0f} s" for label, count in zip(labels[:8], counts, strict=False))
        raise InputError(f"two labels need {_seconds(folds):.0f} s of driving each, but {have}: label more driving")
    for label, count in zip(np.array(labels)[~scored], counts[~scored], strict=True):
        fate = "learned but not scored" if count >= FEWEST_WINDOWS else "left out"
        notes.append(f"'{label}' has only {count * HOP:g} s of driving, so it is {fate}")
    return np.flatnonzero(counts >= FEWEST_WINDOWS)


def _seconds(folds: int) -> float:
    """The driving that fills every part."""
    return PART_WINDOWS * (folds + 1) * HOP + LENGTH


def _time_line(table: WindowTable) -> Rows:
    """Each window's time, with the bags laid end to end."""
    starts = np.array([bag.start for bag in table.bags])
    before = np.cumsum([0.0, *(bag.end - bag.start + BETWEEN_BAGS for bag in table.bags[:-1])])
    return table.about["stamp"] - (starts - before)[table.about["bag"]]
