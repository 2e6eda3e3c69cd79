"""The times in a label file: numbers in any locale, ISO dates, and minutes and seconds."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, timezone

import numpy as np
from dateutil.parser import isoparse
from numpy.typing import NDArray

from robo_ml.errors import InputError
from robo_ml.study.train.label_file import Row

CLOCK, ELAPSED, UTC, LOCAL = "clock", "elapsed", "utc", "local"
MEANINGS = {
    CLOCK: "seconds on the bag's clock",
    ELAPSED: "seconds into the bag",
    UTC: "UTC",
    LOCAL: "this computer's local time",
}
FORMS = "write seconds (12.5), minutes and seconds (3:07.5) or an ISO date (2024-05-17T14:03:07Z)"

_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ]\d.*", re.IGNORECASE)
_STOPWATCH = re.compile(r"(?:(\d{1,4}):)?(\d{1,5}):([0-5]\d(?:[.,]\d+)?)")


def readings(rows: Sequence[Row]) -> dict[str, NDArray[np.float64]]:
    """Each of `MEANINGS` that the times could have, with every row's start and end as seconds in that meaning."""
    cells = [(row.where, cell) for row in rows for cell in (row.start, row.end)]
    are_dates = [bool(_DATE.fullmatch(cell)) for _, cell in cells]
    if all(are_dates):
        dates = [_date(*cell) for cell in cells]
        found = {
            UTC: [date.replace(tzinfo=date.tzinfo or timezone.utc).timestamp() for date in dates],
            LOCAL: [date.timestamp() for date in dates],
        }
    else:
        numbers = _numbers([cell for cell, is_date in zip(cells, are_dates, strict=True) if not is_date])
        if any(are_dates):
            where, cell = cells[are_dates.index(not are_dates[0])]
            raise InputError(f"{where}: '{cell}' mixes dates with seconds: write every time in one way")
        found = {ELAPSED: numbers} if any(":" in cell for _, cell in cells) else {CLOCK: numbers, ELAPSED: numbers}
    times = {meaning: np.reshape(seconds, (-1, 2)) for meaning, seconds in found.items()}
    for row, (start, end) in zip(rows, next(iter(times.values())), strict=True):
        if not start < end:
            rounded = "e+" in (row.start + row.end).lower()
            remedy = "a spreadsheet rounded them, so save them with all digits" if rounded else "correct the line"
            raise InputError(f"{row.where}: the end ({row.end}) is not after the start ({row.start}): {remedy}")
    return times


def _date(where: str, cell: str) -> datetime:
    text = re.sub(r" (?=[+-]|Z$)", "", re.sub(r"(UTC|GMT)$", "Z", cell.upper().replace("/", "-")))
    try:
        date = isoparse(text)
        date.timestamp()
    except (ValueError, OverflowError):
        raise InputError(f"{where}: '{cell}' is not a time: {FORMS}") from None
    return date


def _numbers(cells: list[tuple[str, str]]) -> list[float]:
    """With the one decimal mark that suits the whole file. A lone mark, as in 12.500 or 12,500, is a decimal mark."""
    as_points, as_commas = ([_number(cell, *marks) for _, cell in cells] for marks in (".,", ",."))
    commas_first = any("," in cell for _, cell in cells) and not any("." in cell for _, cell in cells)
    tries = (as_commas, as_points) if commas_first else (as_points, as_commas)
    best = min(tries, key=lambda numbers: numbers.count(None))
    for (where, cell), number, *each in zip(cells, best, *tries, strict=True):
        if number is None and each != [None, None]:
            raise InputError(f"{where}: '{cell}' has another decimal mark than the other times: use one throughout")
        if number is None:
            raise InputError(f"{where}: '{cell[:40]}' is not a time: {FORMS}")
    return [number for number in best if number is not None]


def _number(cell: str, point: str, group: str) -> float | None:
    if watch := _STOPWATCH.fullmatch(cell):
        return 3600 * int(watch[1] or 0) + 60 * int(watch[2]) + float(watch[3].replace(",", "."))
    between = f"[{group} '\u2019]"
    whole = rf"\d{{0,20}}|[1-9]\d{{0,2}}(?:{between}\d{{3}})+|[1-9]\d?(?:{between}\d\d)+{between}\d{{3}}"
    found = re.fullmatch(rf"'?([+-]?(?:{whole})(?:[{point}]\d*)?(?:e[+-]?\d\d?)?) ?(?:s|secs?|seconds)?", cell.lower())
    try:
        return float(re.sub(between, "", found[1]).replace(point, ".")) if found else None
    except ValueError:  # no digits
        return None
