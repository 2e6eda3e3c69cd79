"""Write standard messages to a rosbag2 in MCAP."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer

from robo_ml.messages.wiring import Fields, Topic
from robo_ml.replay.bags.types import encode, standard_types

_NEVER = QosTime(0, 0)
_LATCHED = Qos(
    history=QosHistory.KEEP_LAST,
    depth=1,
    reliability=QosReliability.RELIABLE,
    durability=QosDurability.TRANSIENT_LOCAL,
    deadline=_NEVER,
    lifespan=_NEVER,
    liveliness=QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=_NEVER,
    avoid_ros_namespace_conventions=False,
)


class _Storage:
    """A storage plugin for rosbags over the mcap library, whose writer, as of 1.7, is faster than its own."""

    def __init__(self, path: Path, _: object) -> None:
        self.path = path / f"{path.name}.mcap"
        self._file = self.path.open("xb")
        self._mcap = McapWriter(self._file, compression=CompressionType.NONE, enable_crcs=False)
        self._mcap.start("ros2")
        self._schemas: dict[str, int] = {}

    def add_msgtype(self, connection: Connection) -> None:
        kind = connection.msgtype
        self._schemas[kind] = self._mcap.register_schema(kind, "ros2msg", connection.msgdef.data.encode())

    def add_connection(self, connection: Connection, offered_qos_profiles: str) -> None:
        """Both libraries number from 1."""
        about = {"offered_qos_profiles": offered_qos_profiles}
        self._mcap.register_channel(connection.topic, "cdr", self._schemas[connection.msgtype], about)

    def write(self, connection: Connection, timestamp: int, data: Any) -> None:
        self._mcap.add_message(connection.id, timestamp, data, timestamp)

    def close(self, version: int, metadata: str) -> None:
        with self._file:
            self._mcap.add_metadata("rosbag2", {"serialized_metadata": metadata})
            self._mcap.finish()

    def abort(self) -> None:
        self._file.close()


class BagWriter:
    def __init__(self, path: Path) -> None:
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)  # Humble cannot play version 9
        self._writer.STORAGE_PLUGINS = {StoragePlugin.MCAP: _Storage}
        self._connections: dict[str, Connection] = {}

    def __enter__(self) -> BagWriter:
        self._writer.open()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._writer.close() if kind is None else self._writer.abort()

    def write(self, topic: Topic, nanoseconds: int, fields: Fields) -> None:
        self.write_bytes(topic, nanoseconds, encode(topic.type, fields))

    def write_bytes(self, topic: Topic, nanoseconds: int, raw: bytes) -> None:
        connection = self._connections.get(topic.name)
        if connection is None:
            connection = self._connections[topic.name] = self._writer.add_connection(
                f"/{topic.name.lstrip('/')}",
                topic.type,
                typestore=standard_types(),
                offered_qos_profiles=[_LATCHED] if topic.latched else [],
            )
        self._writer.write(connection, nanoseconds, raw)
