"""The incident file as an SQLite database: its format, and transactions on it.

The file keeps SQLite's rollback journal, as a write-ahead log does not work on NFS. Closing any descriptor of a file
drops the whole process's locks on it, so only one thread at a time may use the file, and no connection is kept.
"""

import os
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

from logtui.incidents.mounts import why_locks_are_not_shared
from logtui.incidents.occurrence import digest
from logtui.sources.file_reader import open_regular
from logtui.support.errors import LogtuiError, reason

LOCK_WAIT_SECONDS = 30
_APPLICATION_ID = int.from_bytes(b"LTUI")
_MAGIC = b"SQLite format 3\0"
_HEADER = struct.Struct(">16s44xi4xi")
"""The start of an SQLite file, as far as its magic string, its `user_version` and its `application_id`."""

_SCHEMA = (
    """CREATE TABLE incident (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        cause TEXT NOT NULL,
        is_known INTEGER NOT NULL,
        is_counted INTEGER NOT NULL,
        title TEXT NOT NULL DEFAULT '',
        owner TEXT NOT NULL DEFAULT 'unknown',
        advice TEXT NOT NULL DEFAULT '',
        example_job TEXT NOT NULL DEFAULT '',
        example TEXT NOT NULL DEFAULT '',
        example_time REAL,
        solved_as_of REAL
    )""",
    """CREATE TABLE occurrence (
        id INTEGER PRIMARY KEY,
        incident INTEGER NOT NULL REFERENCES incident,
        system TEXT NOT NULL,
        job TEXT NOT NULL,
        node TEXT NOT NULL,
        time REAL NOT NULL,
        has_logged_time INTEGER NOT NULL,
        evidence_digest TEXT NOT NULL,
        path_digest TEXT NOT NULL,
        line_count INTEGER NOT NULL,
        vagueness INTEGER NOT NULL
    )""",
    """CREATE TABLE note (
        id INTEGER PRIMARY KEY,
        incident INTEGER NOT NULL REFERENCES incident,
        time REAL NOT NULL,
        text TEXT NOT NULL
    )""",
    "CREATE INDEX occurrence_by_job ON occurrence (job)",
    # These two indexes hold all that reading needs, so that it never has to visit the table.
    "CREATE INDEX occurrence_by_time ON occurrence (incident, time, job, node)",
    "CREATE INDEX occurrence_by_node ON occurrence (incident, node, time)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)
_MIGRATIONS = (
    _SCHEMA,
    (
        "ALTER TABLE occurrence ADD COLUMN zone_offset REAL NOT NULL DEFAULT 0",
        "ALTER TABLE occurrence ADD COLUMN folders TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE occurrence ADD COLUMN crash_line INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE occurrence ADD COLUMN crash_digest TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE occurrence ADD COLUMN job_digest TEXT NOT NULL DEFAULT ''",
        "UPDATE occurrence SET job_digest = digest(job)",
        "DROP INDEX occurrence_by_job",
        "CREATE INDEX occurrence_by_job ON occurrence (job_digest)",
    ),
)
"""The statements that bring a file of each version, counted from 0 for an empty one, to the next."""
FORMAT_VERSION = len(_MIGRATIONS)
_ADVICE_BY_ERROR = {
    sqlite3.SQLITE_BUSY: f"another program has kept it locked for {LOCK_WAIT_SECONDS} seconds; try again",
    sqlite3.SQLITE_FULL: "the disk is full; make room and try again",
    sqlite3.SQLITE_READONLY: "you may not write to it, or to its folder",
    sqlite3.SQLITE_CANTOPEN: "you may not open it, or write to its folder",
    sqlite3.SQLITE_IOERR: "the disk refused, perhaps because it is full or your quota is used up",
    sqlite3.SQLITE_CORRUPT: "it is damaged; restore a copy, or use another file",
}


def check_file(path: Path) -> bool:
    """Whether the file exists. Raises `LogtuiError` unless it is empty, or an incident file that this release reads.

    Only its header is read, and not by SQLite, which may write to a database on opening it.
    """
    try:
        with open_regular(path) as file:
            header = file.read(_HEADER.size)
    except FileNotFoundError:
        if not os.path.isdir(path.parent):
            raise LogtuiError(f"{path}: there is no folder {path.parent} to keep incidents in") from None
        return False
    except OSError as error:
        raise LogtuiError(f"{path} cannot be used as an incident file: {reason(error)}") from None
    if header:
        magic, version, application_id = _HEADER.unpack(header.ljust(_HEADER.size, b"\0"))
        _check_format(path, application_id if magic == _MAGIC else 0, version)
    return True


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection | None]:
    """A transaction that sees the file as it stands at one moment. None if nothing has ever been recorded."""
    if not check_file(path):
        yield None
        return
    with _connected(path, "cannot be read") as connection, connection:
        connection.execute("BEGIN")
        yield connection if _version_of(path, connection) else None


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """A transaction that makes all of its changes or none, and creates or migrates the file if need be."""
    is_there = check_file(path)
    if why := why_locks_are_not_shared(path):
        raise LogtuiError(
            f"{path} was not changed: its mount ({why}) has no locks between machines, so records could be lost; "
            "keep it on a local disk, or on a mount with locks"
        )
    with _connected(path, "was not changed", create=not is_there) as connection:
        # A transaction of its own is too small to write any page before the header, by which the file is known.
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if (version := _version_of(path, connection)) < FORMAT_VERSION:
                connection.create_function("digest", 1, digest)
                for statement in chain(*_MIGRATIONS[version:], [f"PRAGMA user_version = {FORMAT_VERSION}"]):
                    connection.execute(statement)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection


@contextmanager
def _connected(path: Path, failure: str, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection whose errors become `LogtuiError`, with `failure` as the words after the file's name."""
    try:
        if create:
            path.touch()  # SQLite would ignore a umask that lets a team write to the file
        with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            yield connection
    except (OSError, sqlite3.Error) as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise LogtuiError(f"{path} {failure}: {_ADVICE_BY_ERROR.get(primary_code) or reason(error)}") from None


def _version_of(path: Path, connection: sqlite3.Connection) -> int:
    """The file's version, or 0 if it has no tables. The format is checked again, now that nobody can change it."""
    if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        return 0
    (application_id,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    _check_format(path, application_id, version)
    return int(version)


def _check_format(path: Path, application_id: int, version: int) -> None:
    if application_id != _APPLICATION_ID:
        raise LogtuiError(f"{path} is no incident file, and was left alone; give a new name to start one")
    if not 1 <= version <= FORMAT_VERSION:
        raise LogtuiError(
            f"{path} is an incident file of version {version}, and this logtui reads up to version {FORMAT_VERSION}; "
            "it was left alone, so upgrade logtui"
        )
