"""MCAP and ROS 1 files that were closed properly, read by their index."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator
from io import BufferedReader
from math import inf
from operator import itemgetter
from pathlib import Path
from struct import Struct
from zlib import crc32

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Chunk, ChunkIndex
from rosbags.rosbag1 import Reader

from robo_ml.messages.cdr_loops import chunk_messages
from robo_ml.replay.bags.part import Channel, Part, Record
from robo_ml.replay.bags.salvage import UNPACK, mcap_channel

LARGE = 16_384  # bytes a message, on average, from which seeking beats reading
_STAMP = itemgetter(1)
_PLAIN_CHUNK = Struct("<33xI4xQ")  # of a chunk with no compression: its checksum, and the size of its records
_RECORD = Struct("<BQH")  # its kind, its length and, in a message, the channel


def open_mcap(path: Path) -> Part | None:
    """None if the file is whole but has no index, as rosbag2's fastwrite preset leaves it. Raises if it is cut off."""
    with path.open("rb") as file:
        summary = SeekingReader(file).get_summary()
    if not (summary and summary.statistics and summary.chunk_indexes and summary.channels):
        return None
    chunks = sorted(summary.chunk_indexes, key=lambda index: index.message_start_time)

    def records(topics: Collection[str]) -> Iterator[Record]:
        """In order of log time. Chunks may overlap, so what is not older than the next chunk waits for it."""
        wanted = {number: channel.topic for number, channel in summary.channels.items() if channel.topic in topics}
        useful = [c for c in chunks if not c.message_index_offsets or wanted.keys() & c.message_index_offsets]
        waiting: list[Record] = []
        with path.open("rb") as file:
            for index, until in zip(useful, [*(c.message_start_time for c in useful[1:]), inf], strict=False):
                content = _picked(file, index, wanted) or _unpacked(file, index)
                waiting = sorted(waiting + chunk_messages(content, wanted), key=_STAMP)
                ready = bisect_left(waiting, until, key=_STAMP)
                yield from waiting[:ready]
                del waiting[:ready]

    counts: Counter[Channel] = Counter()
    for number, channel in summary.channels.items():
        counts[mcap_channel(channel, summary.schemas)] += summary.statistics.channel_message_counts.get(number, 0)
    return Part(counts, records)


def _unpacked(file: BufferedReader, index: ChunkIndex) -> bytes:
    file.seek(index.chunk_start_offset + 9)
    chunk = Chunk.read(ReadDataStream(file))
    content: bytes = UNPACK[chunk.compression](chunk.data)
    if len(content) != chunk.uncompressed_size or (chunk.uncompressed_crc and crc32(content) != chunk.uncompressed_crc):
        raise ValueError("a chunk fails its checksum")
    return content


def _picked(file: BufferedReader, index: ChunkIndex, wanted: Collection[int]) -> bytes:
    """The wanted records of a chunk of large messages, such as images, which are stepped over.

    Empty if the chunk has to be read whole, as it is compressed or has a checksum.
    """
    if (
        index.compression
        or not index.message_index_length
        or index.uncompressed_size < LARGE * index.message_index_length / 16
    ):
        return b""
    file.seek(index.chunk_start_offset)
    crc, size = _PLAIN_CHUNK.unpack(file.read(_PLAIN_CHUNK.size))
    records, end = [], file.tell() + size
    while not crc and (start := file.tell()) < end:
        kind, length, channel = _RECORD.unpack(file.read(_RECORD.size))
        if start + 9 + length > end:
            raise ValueError("a record runs past the end of its chunk")
        if kind == Opcode.MESSAGE and channel in wanted:
            file.seek(start)
            records.append(file.read(9 + length))
        file.seek(start + 9 + length)
    return b"".join(records)


def open_ros1(path: Path) -> Part:
    def records(topics: Collection[str]) -> Iterator[Record]:
        with Reader(path) as bag:
            if wanted := [connection for connection in bag.connections if connection.topic in topics]:
                for connection, stamp, raw in bag.messages(wanted):
                    yield connection.topic, stamp, raw

    counts: Counter[Channel] = Counter()
    with Reader(path) as bag:
        for c in bag.connections:
            counts[Channel(c.topic, c.msgtype, "ros1", c.msgdef.data)] += c.msgcount
    return Part(counts, records)
