"""rosbag2's SQLite database, which may be cut short or have its last rows in a write-ahead log."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from rosbags.rosbag2.metadata import parse_qos

from depthseg_ros.io.bags.records import Record, RecordedTopic


def has_unmerged_log(path: Path) -> bool:
    log = path.with_name(f"{path.name}-wal")
    return log.is_file() and log.stat().st_size > 0


def scan(path: Path) -> Iterator[Record]:
    # Neither way writes to the user's folder. Only the first reads the log.
    access = "mode=ro&vfs=unix-none" if has_unmerged_log(path) else "immutable=1"
    address = f"{path.resolve().as_uri()}?{access}"
    # One thread may start the reading, and another go on with it.
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("PRAGMA writable_schema = ON")  # accepts a file shorter than it claims
        topics, last = _topics(database), -1
        # One by one: the cursor would read ahead, and lose the last whole row with the torn one.
        following = "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? LIMIT 1"
        while row := database.execute(following, [last]).fetchone():
            last, topic, time, data = row
            yield Record(topics[topic], time, data)


def _topics(database: sqlite3.Connection) -> dict[int, RecordedTopic]:
    definitions = {}
    if database.execute("PRAGMA table_info(message_definitions)").fetchall():
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(database.execute(query))
    rows = database.execute("SELECT * FROM topics")
    columns = [name for name, *_ in rows.description]  # they differ between distributions
    return {
        topic["id"]: RecordedTopic(
            name=topic["name"],
            kind=topic["type"],
            definition=definitions.get(topic["type"], ""),
            digest=topic.get("type_description_hash", ""),
            qos=parse_qos(topic.get("offered_qos_profiles", [])),
        )
        for topic in (dict(zip(columns, row, strict=True)) for row in rows)
    }
