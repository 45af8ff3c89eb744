"""One job of a tree as it was read, and reading such jobs in other processes."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from logtui.discovery.hidden import hidden_logs_in
from logtui.discovery.location import JobLocation
from logtui.discovery.names import is_log_like
from logtui.fleet.parallel import ProcessPool
from logtui.jobs.log_file import LogFile
from logtui.jobs.reader import JobReader
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import Job
from logtui.sources.listing import file_version, list_folder, modified_at
from logtui.support.background import Steps, finish
from logtui.support.errors import LogtuiError

_SETTLING_SECONDS = 300
"""How long a finished job is still watched after its last change, because its cause may be logged after its end."""
_GLANCED_FILES = 20


class TreeJob(NamedTuple):
    """One job of a tree, as it was last read."""

    location: JobLocation
    job: Job
    logs: tuple[LogFile, ...]
    is_selected: bool
    """Whether the job meets the user's selection."""


class Reading(NamedTuple):
    """A job, with the state of its files by which to tell whether it must be read again."""

    listed: TreeJob
    files_hash: int
    modified: float
    """When the newest of the job's open logs was last written."""
    changes_at: float
    """The time, by `Clock.monotonic`, from which silence alone will change the verdict."""

    @property
    def is_settled(self) -> bool:
        """Whether the job ended so long ago that only a write to its own logs, as by a rerun, can change it."""
        job = self.listed.job
        return job.outcome.is_final and time.time() - self.modified > max(_SETTLING_SECONDS, job.settling_seconds)

    @property
    def is_active(self) -> bool:
        """Whether the job is live or has just been written to, so that a change is to be expected at any moment."""
        return self.listed.job.is_live or time.time() - self.modified < _SETTLING_SECONDS

    @property
    def is_explained(self) -> bool:
        """Whether the job has ended with a known cause."""
        job = self.listed.job
        return job.outcome.is_final and job.cause is not None and job.cause.known


ReaderPool: TypeAlias = ProcessPool[JobLocation, Reading]


def reading_of(reader: JobReader, selection: Selection, files_hash: int) -> Steps[Reading]:
    """Apply the selection to the job of a reader that has finished, and return its `Reading`."""
    job, is_selected = yield from selection.apply(reader.job, reader.logs_to_search)
    listed = TreeJob(reader.location, job, reader.log_files(), is_selected)
    return Reading(listed, files_hash, reader.job_files.modified or 0.0, reader.changes_at)


def start_reader_pool(shared_logs: SharedLogs, selection: Selection) -> ReaderPool:
    """Fork the processes that read a large tree's jobs. Each result must go through `taken_over`."""
    return ProcessPool(partial(_read_in_child, shared_logs, selection))


def taken_over(reading: Reading, shared_logs: SharedLogs) -> Reading:
    """A reading from a child process, with the parent's indexes of the shared logs put back into it."""
    logs = list(reading.listed.logs)
    for position, log in enumerate(logs):
        if log.is_shared:
            with suppress(LogtuiError):
                logs[position] = log._replace(shared_index=shared_logs.shared_log(log.path).index)
    return reading._replace(listed=reading.listed._replace(logs=tuple(logs)))


def paths_of_logs(location: JobLocation) -> Sequence[Path]:
    """The files whose change calls for reading a job again. In a folder, only those named like logs count.

    In a mirror's folder every file counts, since only logs are copied there.
    """
    if location.files is not None:
        return location.files
    with suppress(OSError):
        listing = list_folder(location.folder)
        return [
            *(path for path in listing.files if location.mirror or is_log_like(path.name)),
            *hidden_logs_in(listing),
        ]
    return ()


def hash_of_versions(paths: Iterable[Path]) -> int:
    """A number that changes when any of some files does."""
    return hash(tuple(map(file_version, paths)))


def last_written(location: JobLocation) -> float:
    """Roughly when a job was last written to, as a glance at its own files shows."""
    with suppress(OSError):
        if location.files is None:
            with os.scandir(location.folder) as entries:
                return max((entry.stat().st_mtime for entry in islice(entries, _GLANCED_FILES)), default=0)
    return max(map(modified_at, location.files or ()), default=0)


def _read_in_child(shared_logs: SharedLogs, selection: Selection, location: JobLocation) -> Reading:
    shared_logs.rulebook.drops_slow_patterns = False  # only the parent can tell the user of a dropped pattern
    files_hash = hash_of_versions(paths_of_logs(location))
    with JobReader(location, shared_logs) as reader:
        reader.read()
        reading = finish(reading_of(reader, selection, files_hash))
    logs = tuple(log._replace(shared_index=None) for log in reading.listed.logs)
    return reading._replace(listed=reading.listed._replace(logs=logs))
