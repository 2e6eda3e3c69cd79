"""Walk an MCAP or ROS 1 file that has no index, as a power cut leaves it, up to its last whole message.

The libraries refuse such files or drop their last chunk, which can be most of a short bag.
"""

from __future__ import annotations

import bz2
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from struct import unpack_from
from typing import IO

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from rosbags.rosbag1.reader import Header, RecordType, normalize
from rosbags.typesys.msg import normalize_msgtype

from robo_ml.replay.bags.part import Channel

MAX_RECORD = 2**30  # bytes
Found = Iterator[tuple[Channel, int, bytes]]

UNPACK: dict[str, Callable[[bytes], bytes]] = {
    "": bytes,
    "none": bytes,
    "bz2": lambda data: bz2.BZ2Decompressor().decompress(data),
    "lz4": lambda data: lz4.frame.LZ4FrameDecompressor().decompress(data),
    "zstd": lambda data: zstandard.ZstdDecompressor().decompressobj().decompress(data),
}


def mcap_channel(channel: records.Channel, schemas: dict[int, records.Schema]) -> Channel:
    name, text = (schema.name, schema.data.decode()) if (schema := schemas.get(channel.schema_id)) else ("", "")
    return Channel(channel.topic, name, channel.message_encoding, text)


def walk_mcap(path: Path) -> Found:
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, Channel] = {}

    def walk(stream: IO[bytes]) -> Found:
        while opcode := stream.read(1):
            body, whole = _sized(stream, 8)
            if opcode[0] == Opcode.CHUNK:
                end = 32 + unpack_from("<I", body, 28)[0]
                yield from walk(BytesIO(UNPACK[body[32:end].decode()](body[end + 8 :])))
            elif not whole or not opcode[0]:
                return
            elif opcode[0] == Opcode.SCHEMA:
                schema = records.Schema.read(ReadDataStream(BytesIO(body)))
                schemas[schema.id] = schema
            elif opcode[0] == Opcode.CHANNEL:
                new = records.Channel.read(ReadDataStream(BytesIO(body)))
                channels[new.id] = mcap_channel(new, schemas)
            elif opcode[0] == Opcode.MESSAGE:
                number, _, stamp = unpack_from("<HIQ", body)
                yield channels[number], stamp, body[22:]

    with path.open("rb") as file:
        file.seek(len(b"\x89MCAP0\r\n"))
        yield from walk(file)


def walk_ros1(path: Path) -> Found:
    channels: dict[int, Channel] = {}

    def walk(stream: BytesIO | IO[bytes]) -> Found:
        while stream.read(1):
            stream.seek(-1, 1)
            head = Header.read(stream)  # type: ignore[arg-type]
            kind = head.get_uint8("op")
            if kind == RecordType.CONNECTION:
                about = Header.read(stream)  # type: ignore[arg-type]
                topic, name = normalize(head.get_string("topic")), normalize_msgtype(about.get_string("type"))
                channels[head.get_uint32("conn")] = Channel(topic, name, "ros1", about.get_string("message_definition"))
                continue
            body, whole = _sized(stream, 4)
            if kind == RecordType.CHUNK:
                yield from walk(BytesIO(UNPACK[head.get_string("compression")](body)))
            elif kind == RecordType.MSGDATA and whole:
                yield channels[head.get_uint32("conn")], head.get_time("time"), body

    with path.open("rb") as file:
        file.readline()
        yield from walk(file)


def _sized(stream: IO[bytes], width: int) -> tuple[bytes, bool]:
    """Bytes that follow their count, and whether all of them were there."""
    size = int.from_bytes(prefix := stream.read(width), "little")
    body = stream.read(min(size, MAX_RECORD))
    return body, len(prefix) == width and len(body) == size
