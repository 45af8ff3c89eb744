"""Reading many jobs, one at a time, and keeping up with those that change."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.finder import JobFinder
from logtui.discovery.hidden import hidden_logs_in
from logtui.discovery.location import JobLocation
from logtui.discovery.names import is_log_like
from logtui.jobs.log_file import LogFile
from logtui.jobs.reader import JobReader
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import Job
from logtui.rules.rulebook import Rulebook
from logtui.sources.listing import file_version, list_folder

_SETTLING_SECONDS = 300
"""How long a finished job is still checked after its last change, because its cause may be logged after its end."""
_SLICE_SECONDS = 0.02
_FIND_AHEAD = 8
"""How many jobs are found for each that is read, so that the total is known early and the first rows come at once."""
_MAX_OPEN_READERS = 32
_PAUSE_FACTOR = 20
"""The pause between two rounds, as a multiple of the time that the last one took."""
_MAX_PAUSE_SECONDS = 30.0


class _JobVersion(NamedTuple):
    """The state of a job's files and of the rules. While it stays the same, the job need not be read again."""

    files_hash: int
    rulebook: Rulebook
    shared_sizes: tuple[int, ...] | None
    """The sizes of the shared logs, or None for a job that has ended with a known cause and needs no more of them."""


class TreeJob(NamedTuple):
    """One job of a tree, as it was last read."""

    location: JobLocation
    job: Job
    logs: tuple[LogFile, ...]
    is_selected: bool
    """Whether it is one of those that the user asked for."""


@dataclass(slots=True)
class _ScannedJob:
    """A job, with what it takes to tell whether it must be read again."""

    listed: TreeJob
    version: _JobVersion
    modified: float
    """When the newest of its open logs was last written."""

    @property
    def is_settled(self) -> bool:
        """Whether it ended so long ago that its files need not be checked again."""
        return self.listed.job.outcome.is_final and time.time() - self.modified > _SETTLING_SECONDS

    @property
    def is_explained(self) -> bool:
        """Whether it has ended with a known cause."""
        job = self.listed.job
        return job.outcome.is_final and job.cause is not None and job.cause.known


class TreeSnapshot(NamedTuple):
    """The jobs of a tree as they stood at one moment. It never changes: the next step publishes another."""

    jobs: tuple[TreeJob, ...] = ()
    """The jobs that have been read. It is the same tuple for as long as none of them changes."""
    found: int = 0
    """How many jobs are known of, read or not."""
    is_complete: bool = False
    """Whether every job has been read once."""
    rule_notes: tuple[str, ...] = ()
    """A note for each pattern of the user's rules that was dropped."""


class TreeScanner:
    """The task that reads every job of a tree, round after round.

    It belongs to the reading thread. Other threads may read only `snapshot`, `selection` and `revision`.
    """

    def __init__(self, finder: JobFinder, shared_logs: SharedLogs, selection: Selection) -> None:
        self.snapshot = TreeSnapshot()
        self.revision = 0
        self._finder = finder
        self._shared_logs = shared_logs
        self.selection = selection
        self._scanned: dict[Path, _ScannedJob] = {}
        self._open_readers: dict[Path, JobReader] = {}
        self._has_changed = False
        self._found_count = 0
        self._is_complete = False
        self._next_round_at = 0.0
        # The rest is the state of the present round.
        self._walk: Iterator[JobLocation] | None = finder.locations()
        self._seen_keys: set[Path] = set()
        self._to_read: deque[JobLocation] = deque()
        self._in_progress: Iterator[None] | None = None
        """The remaining steps of the job that is being read."""
        self._rulebook = shared_logs.rulebook
        self._shared_sizes: tuple[int, ...] = ()
        self._busy_seconds = 0.0

    def poll(self) -> None:
        """Start another round, unless the last has not ended or was too recent for its cost."""
        has_new_rules = self._rulebook is not self._shared_logs.rulebook
        if not self._is_in_round() and (has_new_rules or time.monotonic() >= self._next_round_at):
            self._rulebook = self._shared_logs.rulebook
            self._walk = self._finder.locations()
            self._seen_keys = set()
            self._busy_seconds = 0.0
            self._shared_sizes = self._shared_logs.poll()

    def step(self) -> bool:
        """Go on with the round for a slice of time and publish a snapshot. Say whether a round was under way."""
        if not self._is_in_round():
            return False
        started = time.monotonic()
        while self._is_in_round() and time.monotonic() - started < _SLICE_SECONDS:
            self._find_some()
            self._read_some()
        self._busy_seconds += time.monotonic() - started
        if not self._is_in_round():
            self._end_round()
        self._publish()
        return True

    def close(self) -> None:
        for reader in self._open_readers.values():
            reader.close()

    def _is_in_round(self) -> bool:
        return self._walk is not None or bool(self._to_read) or self._in_progress is not None

    def _publish(self) -> None:
        jobs = self.snapshot.jobs
        if self._has_changed:
            jobs = tuple(scanned.listed for scanned in self._scanned.values())
        self.snapshot = TreeSnapshot(jobs, self._found_count, self._is_complete, self._shared_logs.rulebook.notes)
        if self._has_changed:
            self._has_changed = False
            self.revision += 1

    def _find_some(self) -> None:
        """Walk on to the next few jobs, and queue those that are new or may have changed."""
        for _ in range(_FIND_AHEAD):
            location = next(self._walk, None) if self._walk else None
            if location is None:
                self._walk = None
                return
            self._seen_keys.add(location.key)
            self._found_count = max(self._found_count, len(self._seen_keys))
            scanned = self._scanned.get(location.key)
            is_same = scanned and (scanned.listed.location, scanned.version.rulebook) == (location, self._rulebook)
            if not (scanned and is_same and scanned.is_settled):
                self._to_read.append(location)

    def _read_some(self) -> None:
        """Read on for a slice of time in the job that is in progress, or else in the next of the queue."""
        if self._in_progress is None and self._to_read:
            self._in_progress = self._start_reading(self._to_read.popleft())
        try:
            next(self._in_progress or iter(()))
        except StopIteration:
            self._in_progress = None

    def _start_reading(self, location: JobLocation) -> Iterator[None] | None:
        """The steps that read a job. None if nothing that it is read from has changed since the last time."""
        scanned = self._scanned.get(location.key)
        files_hash = _hash_of_file_versions(location)
        current = _JobVersion(files_hash, self._rulebook, self._shared_sizes)
        current_without_shared = _JobVersion(files_hash, self._rulebook, None)
        if scanned and scanned.listed.location == location and scanned.version in (current, current_without_shared):
            return None
        reader = self._open_readers.pop(location.key, None)
        if reader is None or reader.location != location:
            has_grown = scanned is not None and scanned.version.files_hash != files_hash
            reader = JobReader(location, self._shared_logs, has_grown=has_grown)
        reader.poll()
        return self._read(reader, current_without_shared if scanned and scanned.is_explained else current)

    def _read(self, reader: JobReader, version: _JobVersion) -> Iterator[None]:
        while reader.advance(_SLICE_SECONDS):
            yield
        logs = reader.log_files()
        selected = yield from self.selection.apply(reader.job, lambda: logs)
        self._finish_reading(reader, TreeJob(reader.location, selected or reader.job, logs, bool(selected)), version)

    def _finish_reading(self, reader: JobReader, listed: TreeJob, version: _JobVersion) -> None:
        """Record a job that has been read to the end, and close its reader or keep it for the next round."""
        key = reader.location.key
        previous = self._scanned.get(key)
        # A job that has changed once will again, so its reader is kept, to go on from where it is.
        if previous and not reader.job.outcome.is_final and len(self._open_readers) < _MAX_OPEN_READERS:
            self._open_readers[key] = reader
        else:
            reader.close()
        # A file that the diagnosis does not read may have changed too, and a search has to know.
        if previous and previous.listed == listed and previous.version.files_hash == version.files_hash:
            listed = previous.listed
        else:
            self._has_changed = True
        self._scanned[key] = _ScannedJob(listed, version, reader.job_files.modified or 0.0)

    def _end_round(self) -> None:
        """Drop the jobs that have gone, and set the time of the next round. The second follows the first at once."""
        dropped = self._keys_to_drop()
        for key in dropped:
            del self._scanned[key]
        if dropped or not self._is_complete:
            self._has_changed = True
        pause = min(_MAX_PAUSE_SECONDS, _PAUSE_FACTOR * self._busy_seconds) if self._is_complete else 0
        self._next_round_at = time.monotonic() + pause
        self._found_count = len(self._scanned)
        self._is_complete = True

    def _keys_to_drop(self) -> set[Path]:
        """The jobs to forget at the end of a round, which are usually those that it did not find.

        A tree that has wholly vanished is a lost mount, and what was read of it still holds. Then it is the unreadable
        jobs that were found instead that are dropped.
        """
        missing = self._scanned.keys() - self._seen_keys
        is_mount_lost = bool(missing) and all(self._scanned[key].listed.job.unreadable for key in self._seen_keys)
        return self._seen_keys if is_mount_lost else missing


def _hash_of_file_versions(location: JobLocation) -> int:
    """A number that changes when one of a job's files does. In a folder, only those named like logs count.

    A copy holds nothing else, so there all do.
    """
    paths = location.files or ()
    if location.files is None:
        with suppress(OSError):
            listing = list_folder(location.folder)
            logs = (path for path in listing.files if location.mirror or is_log_like(path.name))
            paths = (*logs, *hidden_logs_in(listing))
    return hash(tuple(map(file_version, paths)))
