"""The files of a bag, each opened through its index or, failing that, from the front."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

import yaml
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, ConnectionExtRosbag2
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

from depthseg_ros.errors import InputError
from depthseg_ros.io.bags import METADATA, is_bag_file
from depthseg_ros.io.bags.records import LATCHED, Part, Record, RecordedTopic
from depthseg_ros.io.bags.unfinished import UnfinishedPart, scan
from depthseg_ros.io.bags.unfinished.chunks import zstd
from depthseg_ros.io.bags.unfinished.db3 import has_unmerged_log
from depthseg_ros.io.file_names import in_natural_order
from depthseg_ros.io.problems import Problems


class IndexedPart(Part):
    def __init__(self, path: Path, problems: Problems) -> None:
        super().__init__()
        self._path, self._problems = path, problems
        with closing(self._open()) as reader:
            for connection in reader.connections:
                self.counts[connection.topic] += connection.msgcount
                if connection.msgcount and connection.topic not in self.first:
                    _, time, data = next(iter(reader.messages([connection])))
                    self.first[connection.topic] = Record(_topic(connection), time, data)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        read: Counter[str] = Counter()
        try:
            for record in self._indexed(topics):
                read[record.topic.name] += 1
                yield record
        except Exception as error:  # damage shows in rosbags, SQLite or a decompressor
            scanned: Counter[str] = Counter()
            for record in scan(self._path):
                scanned[topic := record.topic.name] += 1
                if topic in topics and scanned[topic] > read[topic]:
                    yield record
            if lost := (self.counts - (scanned | read)).total():
                reason = f"it is damaged ({error}), and {lost} messages are left out"
                self._problems.note(self._path.name, reason)

    def _indexed(self, topics: Collection[str]) -> Iterator[Record]:
        with closing(self._open()) as reader:
            wanted = [connection for connection in reader.connections if connection.topic in topics]
            recorded = {connection.id: _topic(connection) for connection in wanted}
            for connection, time, data in reader.messages(wanted) if wanted else ():
                yield Record(recorded[connection.id], time, data)

    def _open(self) -> rosbag1.Reader | rosbag2.Reader | Sqlite3Reader:
        reader: rosbag1.Reader | rosbag2.Reader | Sqlite3Reader
        if self._path.suffix == ".db3":  # rosbags puts the path in a URI as it is
            reader = Sqlite3Reader(Path(quote(str(self._path.resolve()))))
        elif self._path.suffix == ".mcap":
            reader = rosbag2.Reader(self._path)
        else:
            reader = rosbag1.Reader(self._path)
        reader.open()
        return reader


def open_parts(path: Path, scratch: Path, problems: Problems) -> list[Part]:
    """Compressed files are expanded into `scratch`, which must outlive the parts."""
    parts = []
    for file in _files_in(path, problems) if path.is_dir() else [path]:
        try:
            parts.append(_open(_expanded(file, scratch), problems))
        except InputError as error:
            if not path.is_dir():
                raise InputError(f"cannot read the bag {path}: {error}") from error
            problems.note(f"{file.name} left out", str(error))
    if not parts:
        raise InputError(f"cannot read the bag {path}: none of its files holds a message")
    return parts


def _open(file: Path, problems: Problems) -> Part:
    fault = "its last messages are in its write-ahead log"
    if not has_unmerged_log(file):
        try:
            return IndexedPart(file, problems)
        except Exception as error:
            fault = str(error)
    part = UnfinishedPart(file)
    if not part.first:
        raise InputError(f"it holds no whole message ({fault})")
    messages = sum(part.counts.values())
    problems.note(file.name, f"it is unfinished; read as far as it goes, {messages} messages")
    return part


def _files_in(folder: Path, problems: Problems) -> list[Path]:
    """Those that the metadata lists, or else all that there are of one recording."""
    try:
        about = yaml.safe_load((folder / METADATA).read_bytes())["rosbag2_bagfile_information"]
        listed = [folder / Path(name).name for name in about["relative_file_paths"]]
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        listed = []
    if present := [file for file in listed if file.is_file()]:
        if missing := [file.name for file in listed if file not in present]:
            problems.note(METADATA, f"it lists files that are not there: {', '.join(missing)}")
        return present
    found = in_natural_order(filter(is_bag_file, folder.iterdir()))
    # Splits differ only in a number or a date.
    if len({re.sub(r"[\d_-]|\.active$|\.zstd$", "", file.name) for file in found}) > 1:
        names = ", ".join(file.name for file in found)
        raise InputError(f"{folder} holds several bags ({names}); name one")
    # A file that was still being compressed is there twice.
    return [file for file in found if file.suffix != ".zstd" or file.with_suffix("") not in found]


def _expanded(file: Path, scratch: Path) -> Path:
    if file.suffix != ".zstd":
        return file
    # What comes before any damage is read as an unfinished file is.
    with (
        zstd.open(file) as compressed,
        (scratch / file.stem).open("wb") as plain,
        suppress(EOFError, zstd.ZstdError),
    ):
        while piece := compressed.read1():  # `read` would drop what it had when the damage came
            plain.write(piece)
    return scratch / file.stem


def _topic(connection: Connection) -> RecordedTopic:
    topic = RecordedTopic(connection.topic, connection.msgtype, connection.msgdef.data)
    if isinstance(connection.ext, ConnectionExtRosbag2):
        return topic._replace(digest=connection.digest, qos=connection.ext.offered_qos_profiles)
    return topic._replace(qos=[LATCHED] if connection.ext.latching else [], is_ros1=True)
