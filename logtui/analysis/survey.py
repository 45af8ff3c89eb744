"""Reading many jobs, one at a time, and keeping up with those that change."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from logtui.analysis.finder import Finder
from logtui.analysis.library import Library
from logtui.analysis.reader import JobReader
from logtui.analysis.sites import Site
from logtui.model import Job
from logtui.reading.folders import file_version, list_folder
from logtui.reading.names import is_log_like

_AFTERMATH_SECONDS = 300
"""A job's cause may be logged after its end, so one that has just finished is still looked at."""
_SLICE_SECONDS = 0.02
_FIND_AHEAD = 8
"""Jobs found for each that is read, so that the total is known early and the first rows still come at once."""
_OPEN_READERS = 32


@dataclass(slots=True)
class _Entry:
    site: Site
    job: Job
    version: object
    changed: float


class Survey:
    def __init__(self, finder: Finder, library: Library) -> None:
        self.revision = 0
        self.found = 0
        self.is_complete = False
        """Whether every job has been read once."""
        self._finder = finder
        self._library = library
        self._entries: dict[Path, _Entry] = {}
        self._readers: dict[Path, JobReader] = {}
        self._walk: Iterator[Site] | None = finder.sites()
        self._seen: set[Path] = set()
        self._queue: deque[Site] = deque()
        self._reading: tuple[JobReader, object] | None = None
        self._shared_sizes: tuple[int, ...] = ()
        self._busy_seconds = 0.0
        self._rest_until = 0.0

    def jobs(self) -> list[tuple[Site, Job]]:
        return [(entry.site, entry.job) for entry in list(self._entries.values())]

    def poll(self) -> None:
        """Start another round, unless the last has not ended or was too recent for its cost."""
        if self._walk is None and not self._queue and not self._reading and time.monotonic() >= self._rest_until:
            self._walk, self._seen, self._busy_seconds = self._finder.sites(), set(), 0.0
            self._shared_sizes = self._library.poll()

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
        return True

    def close(self) -> None:
        for reader in self._readers.values():
            reader.shelf.close()

    def _find(self) -> None:
        for _ in range(_FIND_AHEAD):
            site = next(self._walk, None) if self._walk else None
            if site is None:
                self._walk = None
                return
            self._seen.add(site.key)
            self.found = max(self.found, len(self._seen))
            entry = self._entries.get(site.key)
            if entry is None or entry.site != site or not self._is_settled(entry):
                self._queue.append(site)

    def _is_settled(self, entry: _Entry) -> bool:
        return entry.job.outcome.is_final and time.time() - entry.changed > _AFTERMATH_SECONDS

    def _read(self) -> None:
        if self._reading is None and self._queue:
            self._begin(self._queue.popleft())
        if self._reading and not self._reading[0].advance(_SLICE_SECONDS):
            self._finish(*self._reading)
            self._reading = None

    def _begin(self, site: Site) -> None:
        entry = self._entries.get(site.key)
        version = _versions(site)
        is_unfinished = (
            entry is None or not entry.job.outcome.is_final or not (entry.job.cause and entry.job.cause.known)
        )
        if entry and entry.site == site and entry.version in ((version, self._shared_sizes), (version, None)):
            return
        reader = self._readers.pop(site.key, None)
        if reader is None or reader.site != site:
            reader = JobReader(site, self._library)
        reader.poll()
        self._reading = reader, (version, self._shared_sizes if is_unfinished else None)

    def _finish(self, reader: JobReader, version: object) -> None:
        key = reader.site.key
        changed = max((document.log.source.modified for document in reader.shelf.documents.values()), default=0.0)
        # A job that has changed once will again, so its place in its files is kept.
        if key in self._entries and not reader.job.outcome.is_final and len(self._readers) < _OPEN_READERS:
            self._readers[key] = reader
        else:
            reader.shelf.close()
        self.revision += key not in self._entries or self._entries[key].job != reader.job
        self._entries[key] = _Entry(reader.site, reader.job, version, changed)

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
        self.revision += bool(gone) or not self.is_complete
        self._rest_until = time.monotonic() + (min(30.0, 20 * self._busy_seconds) if self.is_complete else 0)
        self.found, self.is_complete = len(self._entries), True


def _versions(site: Site) -> object:
    paths = site.files or ()
    if site.files is None:
        with suppress(OSError):
            paths = tuple(path for path in list_folder(site.folder).files if is_log_like(path.name))
    return hash(tuple(map(file_version, paths)))
