"""A new ROS 2 bag in MCAP, which appears whole or not at all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.rosbag2.storage_mcap import McapWriter, Schema, write_schema
from rosbags.typesys import Stores
from rosbags.typesys.store import Typestore

from depthseg_ros.arrays import Array
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.io.bags import types
from depthseg_ros.io.bags.bag_messages import bag_message
from depthseg_ros.io.bags.records import LATCHED, Record, RecordedTopic
from depthseg_ros.io.files import new_folder
from depthseg_ros.messages import contents
from depthseg_ros.messages.fields import Message

METADATA_VERSION: Final = 8  # version 9 spells QoS in a way that Humble cannot read


def make(kind: str, *values: Any, **fields: Any) -> Message:
    return types.STORE.types[kind](*values, **fields)


def header(stamp: int, frame: str) -> Message:
    seconds, nanoseconds = divmod(stamp, 1_000_000_000)
    time = make("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    return make("std_msgs/msg/Header", stamp=time, frame_id=frame)


def image_message(head: Message, pixels: Array, name: str) -> Message:
    return bag_message(contents.image(head, pixels, name))


def cloud_message(head: Message, points: Array) -> Message:
    return bag_message(contents.cloud(head, points))


def camera_info_message(head: Message, camera: Camera) -> Message:
    return bag_message(contents.camera_info(head, camera))


def transform_message(parent: Message, child: str, matrix: Array) -> Message:
    """`matrix` takes points in `child` to the frame of the header `parent`."""
    from scipy.spatial.transform import Rotation  # slow to import

    pose = {
        "translation": dict(zip("xyz", matrix[:3, 3], strict=True)),
        "rotation": dict(zip("xyzw", Rotation.from_matrix(matrix[:3, :3]).as_quat(), strict=True)),
    }
    link = {"header": parent, "child_frame_id": child, "transform": pose}
    return bag_message(contents.Contents(types.TRANSFORMS, {"transforms": [link]}))


class BagWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._connections: dict[tuple[str, str], Connection] = {}

    def write(self, topic: str, time: int, message: Message, *, latched: bool = False) -> None:
        kind = message.__msgtype__
        if (topic, kind) not in self._connections:
            new = RecordedTopic(topic, kind, qos=[LATCHED] if latched else [])
            self._connect(types.described(new, types.STORE))
        data = types.STORE.serialize_cdr(message, kind)
        self._writer.write(self._connections[topic, kind], time, data)

    def copy(self, record: Record) -> None:
        """Write another bag's ROS 2 message untouched, whatever its type."""
        topic = record.topic
        if (topic.name, topic.kind) not in self._connections:
            can_describe = not topic.definition and topic.kind in _humble_types().types
            self._connect(types.described(topic, _humble_types()) if can_describe else topic)
        self._writer.write(self._connections[topic.name, topic.kind], record.time, record.data)

    def _connect(self, topic: RecordedTopic) -> None:
        connection = self._writer.add_connection(
            topic.name,
            topic.kind,
            msgdef=topic.definition,
            rihs01=topic.digest or "unknown",
            offered_qos_profiles=topic.qos,
        )
        # rosbags insists on a digest, but readers refuse one that is made up.
        self._writer.connections[-1] = connection._replace(digest=topic.digest)
        self._connections[topic.name, topic.kind] = self._writer.connections[-1]


class _McapWithUndefinedTypes(McapWriter):
    """A type without a definition has no encoding either, or readers take it for an empty type."""

    def add_msgtype(self, connection: Connection) -> None:
        if connection.msgdef.data:
            super().add_msgtype(connection)
        else:
            self.schemas.append(Schema(len(self.schemas) + 1, connection.msgtype, "", ""))
            write_schema(self.chunk.bio, self.schemas[-1])


@contextmanager
def new_bag(destination: Path, is_worth_keeping: Callable[[], bool] = bool) -> Iterator[BagWriter]:
    with new_folder(destination, is_worth_keeping) as partial:
        writer = Writer(partial, version=METADATA_VERSION, storage_plugin=StoragePlugin.MCAP)
        writer.STORAGE_PLUGINS = {StoragePlugin.MCAP: _McapWithUndefinedTypes}
        with writer:
            try:
                yield BagWriter(writer)
            except BaseException:
                with suppress(Exception):  # the first error is the one to tell
                    writer.close()  # or what is kept would lack its index and last messages
                raise


@cache
def _humble_types() -> Typestore:
    """Later distributions record their definitions, and changed some, such as Range's."""
    return types.types_of(Stores.ROS2_HUMBLE)
