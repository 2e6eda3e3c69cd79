"""Read a CSV file of labelled time intervals, as people type it or spreadsheets save it."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from robo_ml.errors import InputError

MAX_BYTES = 20_000_000
MAX_LABEL = 200  # characters
HEADER_WITHIN = 50  # lines from the top
DELIMITERS = ",;\t|"
HEADINGS = {
    "start": ("start", "starttime", "begin", "from", "tstart"),
    "end": ("end", "endtime", "stop", "to", "tend"),
    "label": ("label", "surface", "terrain", "class"),
    "bag": ("bag",),
}
REQUIRED = "start", "end", "label"
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/?[ADV]|#{3,}")


class Row(NamedTuple):
    """One interval as it was written."""

    where: str
    start: str
    end: str
    label: str
    bag: str = ""


def read_rows(path: Path) -> list[Row]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB: give the label file")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from None
    lines = StringIO(text, newline=None).readlines()
    above, delimiter, columns = _header(path, lines)
    rows = list(_rows(path, lines, above, delimiter, columns))
    if not rows:
        raise InputError(f"{path} has no intervals under its header: add rows such as 0,12.5,gravel")
    return rows


def tidy(text: str) -> str:
    """Without the differences that a reader cannot see."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("\ufeff", "").split())


def _role(heading: str) -> str:
    """The column that a heading such as 'Start time (s)' names, or nothing."""
    word = re.sub(r"[(\[].*|[\s_]s(ec(ond)?s?)?$|[\W_]", "", tidy(heading).lower())
    return next((role for role, words in HEADINGS.items() if word in words), "")


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The number of the header's line, the delimiter, and each column's role."""
    lacking = set(REQUIRED)
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for delimiter in DELIMITERS:
            headings = next(
                csv.reader([line[:4096].replace("\0", "?")], delimiter=delimiter, skipinitialspace=True), []
            )
            roles = [_role(heading) for heading in headings]
            lacking = min(lacking, set(REQUIRED) - set(roles), key=len)
            if not lacking:
                return number, delimiter, _unambiguous(f"{path} line {number}", headings, roles)
    names = " or ".join(f"'{role}'" for role in REQUIRED if role in lacking)
    raise InputError(f"{path} has no column headed {names}: it needs the header line start,end,label")


def _unambiguous(where: str, headings: list[str], roles: list[str]) -> list[str]:
    """Where several headings could be one column, the one with the usual name is."""
    for heading, role in zip(headings, roles, strict=True):
        if role in ("start", "end") and re.search(r"[(\[]\s*([mnuµ]s|milli|nano|min|h\b|hour)", heading.lower()):
            raise InputError(f"{where}: '{tidy(heading)}' is not in seconds: convert the column to seconds")
    for role in HEADINGS:
        if roles.count(role) > 1:
            roles = [r if r != role or tidy(h).lower() == role else "" for h, r in zip(headings, roles, strict=True)]
            if roles.count(role) != 1:
                raise InputError(f"{where}: several columns could be '{role}': keep one")
    return roles


def _rows(path: Path, lines: list[str], above: int, delimiter: str, columns: list[str]) -> Iterator[Row]:
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=False)
    last = above
    try:
        for record in reader:
            where, cells = f"{path} line {last + 1}", [tidy(cell) for cell in record]
            spans_lines, last = above + reader.line_num > last + 1, above + reader.line_num
            found = {role: cell for role, cell in zip(columns, cells, strict=False) if role}
            is_header = all(_role(found.get(role, "")) == role for role in REQUIRED)
            is_comment = "".join(cells).startswith("#") and not found.get("start", "")[:1].isdigit()
            if error := next(filter(_SPREADSHEET_ERROR.fullmatch, found.values()), None):
                raise InputError(f"{where} holds the spreadsheet error {error}: correct that cell")
            if not any(found.values()) or is_header or is_comment:
                continue
            if any(cells[len(columns) :]):
                raise InputError(
                    f"{where} has more cells than the header: put quotes round a value that holds '{delimiter}'"
                )
            if spans_lines and delimiter in found.get("label", ""):
                raise InputError(f"{where}: a quote is not closed: close or remove it")
            for role in REQUIRED:
                if not found.get(role):
                    raise InputError(f"{where} has no {role}: fill it in, or remove the line")
            if len(found["label"]) > MAX_LABEL or min(found["label"]) < " ":
                raise InputError(f"{where}: a label is plain text of at most {MAX_LABEL} characters")
            yield Row(where, **found)
    except csv.Error as why:
        raise InputError(f"{path} line {last + 1} is not CSV ({why}): check its quotes") from None
