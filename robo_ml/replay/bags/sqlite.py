"""rosbag2's sqlite3 storage."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from robo_ml.replay.bags.part import Channel, Part, Record, salvaged


def open_sqlite(path: Path, scratch: Path) -> Part:
    mode = "mode=ro&immutable=1"
    if (log := Path(f"{path}-wal")).exists() and log.stat().st_size:
        # A recorder that was killed leaves its last messages in this log. Applying it writes, so use a copy.
        shutil.copy(log, scratch)
        path, mode = Path(shutil.copyfile(path, scratch / path.name)), "mode=rw"

    def connect() -> closing[sqlite3.Connection]:
        database = sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)
        database.execute("pragma writable_schema = on")  # reads on when the file is shorter than its header says
        return closing(database)

    def records(topics: Collection[str]) -> Iterator[Record]:
        names = {number: channel.topic for number, channel in channels.items() if channel.topic in topics}
        wanted = ",".join(map(str, names))
        query = f"select topic_id, timestamp, data from messages where topic_id in ({wanted}) order by timestamp, id"
        with connect() as database:
            for number, stamp, raw in database.execute(query):
                yield names[number], stamp, raw

    def in_file_order() -> Iterator[tuple[Channel, int, bytes]]:
        with connect() as database:
            for number, stamp, raw in database.execute("select topic_id, timestamp, data from messages order by id"):
                yield channels[number], stamp, raw

    with connect() as database:
        channels = _channels(database)
        with suppress(sqlite3.DatabaseError):
            counts = database.execute("select topic_id, count(*) from messages group by topic_id").fetchall()
            if not _is_cut(path):
                return Part({channels[number]: count for number, count in counts}, records)
    return salvaged(in_file_order)


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    definitions = {}
    with suppress(sqlite3.DatabaseError):  # bags before Iron have no definitions
        definitions = dict(database.execute("select topic_type, encoded_message_definition from message_definitions"))
    rows = database.execute("select id, name, type, serialization_format from topics")
    return {number: Channel(name, kind, encoding, definitions.get(kind, "")) for number, name, kind, encoding in rows}


def _is_cut(path: Path) -> bool:
    """Whether the file is shorter than the page size and page count in its header make it."""
    with path.open("rb") as file:
        head = file.read(32)
    page_size, pages = int.from_bytes(head[16:18], "big"), int.from_bytes(head[28:32], "big")
    return path.stat().st_size < pages * (65536 if page_size == 1 else page_size)
