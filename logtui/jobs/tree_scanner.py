"""Reading many jobs, one at a time, and keeping up with those that change."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.finder import JobFinder
from logtui.discovery.location import JobLocation
from logtui.discovery.names import is_log_like
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import Job
from logtui.sources.listing import file_version, list_folder

_AFTERMATH_SECONDS = 300
"""A job's cause may be logged after its end, so one that has just finished is still looked at."""
_SLICE_SECONDS = 0.02
_FIND_AHEAD = 8
"""Jobs found for each that is read, so that the total is known early and the first rows still come at once."""
_OPEN_READERS = 32


@dataclass(slots=True)
class _Entry:
    location: JobLocation
    job: Job
    version: object
    changed: float


class TreeSnapshot(NamedTuple):
    """The jobs of a tree as they stood at one moment. It never changes: the next step publishes another."""

    jobs: tuple[tuple[JobLocation, Job], ...] = ()
    """Those that have been read. It is the same tuple for as long as none of them changes."""
    found: int = 0
    """How many jobs are known of, read or not."""
    is_complete: bool = False
    """Whether every job has been read once."""
    rule_notes: tuple[str, ...] = ()


class TreeScanner:
    """The task that reads every job of a tree, round after round. Other threads may read only `snapshot`."""

    def __init__(self, finder: JobFinder, shared_logs: SharedLogs) -> None:
        self.snapshot = TreeSnapshot()
        self.revision = 0
        self._has_changed = False
        self._found = 0
        self._is_complete = False
        self._finder = finder
        self._shared_logs = shared_logs
        self._entries: dict[Path, _Entry] = {}
        self._readers: dict[Path, JobReader] = {}
        self._walk: Iterator[JobLocation] | None = finder.locations()
        self._seen: set[Path] = set()
        self._queue: deque[JobLocation] = deque()
        self._reading: tuple[JobReader, object] | None = None
        self._shared_sizes: tuple[int, ...] = ()
        self._busy_seconds = 0.0
        self._rest_until = 0.0

    def poll(self) -> None:
        """Start another round, unless the last has not ended or was too recent for its cost."""
        if self._walk is None and not self._queue and not self._reading and time.monotonic() >= self._rest_until:
            self._walk, self._seen, self._busy_seconds = self._finder.locations(), set(), 0.0
            self._shared_sizes = self._shared_logs.poll()

    def step(self) -> bool:
        started = time.monotonic()
        if self._walk is None and not self._queue and not self._reading:
            return False
        while (self._walk or self._queue or self._reading) and time.monotonic() - started < _SLICE_SECONDS:
            self._find()
            self._read()
        self._busy_seconds += time.monotonic() - started
        if self._walk is None and not self._queue and not self._reading:
            self._end_round()
        self._publish()
        return True

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()

    def _publish(self) -> None:
        jobs = self.snapshot.jobs
        if self._has_changed:
            jobs = tuple((entry.location, entry.job) for entry in self._entries.values())
        self.snapshot = TreeSnapshot(jobs, self._found, self._is_complete, self._shared_logs.rulebook.notes)
        if self._has_changed:
            self._has_changed = False
            self.revision += 1

    def _find(self) -> None:
        for _ in range(_FIND_AHEAD):
            location = next(self._walk, None) if self._walk else None
            if location is None:
                self._walk = None
                return
            self._seen.add(location.key)
            self._found = max(self._found, len(self._seen))
            entry = self._entries.get(location.key)
            if entry is None or entry.location != location or not self._is_settled(entry):
                self._queue.append(location)

    def _is_settled(self, entry: _Entry) -> bool:
        return entry.job.outcome.is_final and time.time() - entry.changed > _AFTERMATH_SECONDS

    def _read(self) -> None:
        if self._reading is None and self._queue:
            self._begin(self._queue.popleft())
        if self._reading and not self._reading[0].advance(_SLICE_SECONDS):
            self._finish(*self._reading)
            self._reading = None

    def _begin(self, location: JobLocation) -> None:
        entry = self._entries.get(location.key)
        version = _versions(location)
        is_unfinished = (
            entry is None or not entry.job.outcome.is_final or not (entry.job.cause and entry.job.cause.known)
        )
        if entry and entry.location == location and entry.version in ((version, self._shared_sizes), (version, None)):
            return
        reader = self._readers.pop(location.key, None)
        if reader is None or reader.location != location:
            reader = JobReader(location, self._shared_logs)
        reader.poll()
        self._reading = reader, (version, self._shared_sizes if is_unfinished else None)

    def _finish(self, reader: JobReader, version: object) -> None:
        key = reader.location.key
        changed = max((log.index.reader.modified for log in reader.job_files.logs.values()), default=0.0)
        # A job that has changed once will again, so its place in its files is kept.
        if key in self._entries and not reader.job.outcome.is_final and len(self._readers) < _OPEN_READERS:
            self._readers[key] = reader
        else:
            reader.close()
        self._has_changed |= key not in self._entries or self._entries[key].job != reader.job
        self._entries[key] = _Entry(reader.location, reader.job, version, changed)

    def _end_round(self) -> None:
        # A tree that has wholly vanished is a lost mount, and what was read of it still holds.
        gone = (
            self._entries.keys() - self._seen
            if any(not self._entries[key].job.unreadable for key in self._seen)
            else ()
        )
        if not gone and self._entries.keys() - self._seen:
            gone = self._seen
        for key in gone:
            del self._entries[key]
        self._has_changed |= bool(gone) or not self._is_complete
        self._rest_until = time.monotonic() + (min(30.0, 20 * self._busy_seconds) if self._is_complete else 0)
        self._found, self._is_complete = len(self._entries), True


def _versions(location: JobLocation) -> object:
    paths = location.files or ()
    if location.files is None:
        with suppress(OSError):
            paths = tuple(path for path in list_folder(location.folder).files if is_log_like(path.name))
    return hash(tuple(map(file_version, paths)))
