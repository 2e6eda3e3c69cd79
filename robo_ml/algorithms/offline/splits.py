"""Splitting and thinning rows that are neighbours in time, and so nearly copies of each other."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]

NO_PART = -1
SNAP = 0.3  # of a part's rows: how far a cut may move to fall into a pause


def contiguous_parts(stamps: NDArray[np.float64], strata: NDArray[Any], count: int, length: float) -> Indices:
    """Cut each stratum's rows, in time order, into `count` unbroken parts of about equal size.

    A row covers the `length` seconds before its stamp. One that overlaps a row of an earlier part gets `NO_PART`.

    >>> contiguous_parts(np.arange(9.0), np.zeros(9), 3, length=2.0).tolist()
    [0, 0, 0, -1, 1, 1, -1, 2, 2]
    """
    parts = np.full(len(stamps), NO_PART)
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        times, size = stamps[rows], len(rows) / count
        pauses = 1 + np.flatnonzero(np.diff(times) >= length)
        cuts = [_cut(number * size, pauses, SNAP * size) for number in range(1, count)]
        for number, (first, end) in enumerate(zip([0, *cuts], [*cuts, len(rows)], strict=True)):
            clear = times[first - 1] + length - 1e-6 if first else -np.inf
            parts[rows[first:end][times[first:end] >= clear]] = number
    return parts


def _cut(place: float, pauses: Indices, reach: float) -> int:
    near = pauses[np.abs(pauses - place) <= reach]
    return int(near[np.abs(near - place).argmin()]) if len(near) else round(place)


def thinned(strata: NDArray[Any], limit: int) -> Indices:
    """The places of at most `limit` rows, evenly spread, taken from the largest strata first.

    >>> thinned(np.array(list("aaaaaaaaabb")), 5).tolist()
    [0, 4, 8, 9, 10]
    """
    groups = sorted((np.flatnonzero(strata == stratum) for stratum in np.unique(strata)), key=len)
    kept = [np.empty(0, np.intp)]
    for done, rows in enumerate(groups):
        share = min(len(rows), limit // (len(groups) - done))
        kept.append(rows[np.linspace(0, len(rows) - 1, share).round().astype(int)])
        limit -= share
    return np.sort(np.concatenate(kept))
