"""MCAP and ROS 1 files that were closed properly, read by their index through rosbags."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from rosbags import rosbag1, rosbag2

from robo_ml.replay.bags.part import Channel, Part, Record


def open_indexed(path: Path, ros1: bool) -> Part:
    def reader() -> rosbag1.Reader | rosbag2.Reader:
        return rosbag1.Reader(path) if ros1 else rosbag2.Reader(path)

    def records(topics: Collection[str]) -> Iterator[Record]:
        with reader() as bag:
            if wanted := [connection for connection in bag.connections if connection.topic in topics]:
                for connection, stamp, raw in bag.messages(wanted):
                    yield connection.topic, stamp, raw

    counts: Counter[Channel] = Counter()
    with reader() as bag:
        for c in bag.connections:
            encoding = getattr(c.ext, "serialization_format", "ros1")
            counts[Channel(c.topic, c.msgtype, encoding, c.msgdef.data)] += c.msgcount
    return Part(counts, records)
