"""Reading one job. Reading a finished job is following it once."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType
from typing import Self

from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.discovery.location import JobLocation
from logtui.discovery.membership import system_of
from logtui.errors import LogtuiError
from logtui.jobs.files import JobFiles
from logtui.jobs.shared_logs import SharedLogs
from logtui.jobs.snapshot import JobSnapshot
from logtui.model import FileSummary, Job, Outcome
from logtui.sources.file_reader import FileReader
from logtui.sources.open_files import kept_open
from logtui.systems.registry import FALLBACK
from logtui.text.line_index import LineIndex

_HALF_LINE_SECONDS = 5.0
"""How long a last line with no end is held back, in case its writer is in the middle of it."""
_REST_FACTOR = 5
"""While a long log is still being read, diagnosing it again takes at most a fifth of the time."""
_COUNTED_BYTES = 256 << 20


class JobReader:
    """Reads and diagnoses one job: `poll` looks for changes, and `advance` reads them.

    It belongs to one thread. All that other threads may touch is `snapshot`, which each `advance` replaces.
    """

    def __init__(self, location: JobLocation, shared_logs: SharedLogs, *, live: bool = False) -> None:
        self.location = location
        self.job_files = JobFiles(location, shared_logs.rulebook, live=live)
        self.job = Job(location.shown_path.name, str(location.shown_path), FALLBACK.name, Outcome.UNKNOWN)
        """The latest diagnosis."""
        self.snapshot = JobSnapshot(self.job)
        self._shared_logs = shared_logs
        self._live = live
        self._has_verdict = False
        self._shared: dict[str, ScannedLog] = {}
        self._shared_notes: list[str] = []
        self._kept_open: set[str] = set()
        """Names that were asked for, so that a file which takes one over is opened too."""
        self._caches: dict[LineIndex, dict[object, object]] = {}
        self._diagnosed_logs: dict[str, ScannedLog] = {}
        self._diagnosed_state: object = None
        self._changes = 0
        """How many polls have found something different."""
        self._rest_until = 0.0
        self._deadline = math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.job_files.close()

    def read(self) -> Job:
        """Read everything that is there now, and return the diagnosis."""
        with kept_open():
            self.poll()
            self.finish()
        return self.job

    def finish(self) -> None:
        """Read all that the last poll found."""
        with kept_open():
            while self.advance(math.inf):
                pass

    def poll(self) -> None:
        """Look for files that have come, gone or grown."""
        if self.job_files.refresh():
            self._changes += 1
        if self._live:
            self._shared_logs.poll()
        self._shared, self._shared_notes = self._open_shared_logs()

    def advance(self, seconds: float) -> bool:
        """Read for about this long, publish a snapshot, and say whether there is more to do."""
        self._deadline = time.monotonic() + seconds
        for name in self._kept_open & self.job_files.files.keys():
            self.job_files.open(self.job_files.files[name])
        is_read = all(map(self._catch_up, self.logs()))
        has_rested = self._has_verdict and time.monotonic() > self._rest_until
        if (is_read or has_rested or self._diagnosed_state is None) and self._diagnosed_state != self._state():
            started = time.monotonic()
            self._diagnose()
            self._rest_until = started + _REST_FACTOR * (time.monotonic() - started)
            is_read = all(map(self._catch_up, self.logs()))
        is_done = is_read and self._diagnosed_state == self._state()
        self._has_verdict |= is_done
        self.snapshot = self._take_snapshot()
        return not is_done

    def read_on(self, log: ScannedLog) -> bool:
        """Read one more block of a log, if it has one."""
        try:
            return log.advance(whole=self._is_whole(log))
        except OSError as error:
            self.job_files.report_failure(log, error)
            return False

    def logs(self) -> list[ScannedLog]:
        """The logs that are open."""
        return [*self.job_files.logs.values(), *self._shared.values(), *self.job_files.earlier]

    def open(self, name: str) -> ScannedLog | None:
        """The log of this name, which is opened if need be, and read from then on. None if it cannot be read."""
        self._kept_open.add(name)
        if log := next((log for log in self.logs() if log.name == name), None):
            return log
        file = self.job_files.files.get(name)
        return self.job_files.open(file) if file else None

    def with_line_counts(self) -> Job:
        """The job, with the length of the files that the diagnosis had no need to read."""
        files = (
            file._replace(lines=_count_lines(self.job_files.files[file.log])) if file.lines is None else file
            for file in self.job.files
        )
        return replace(self.job, files=tuple(files))

    def _take_snapshot(self) -> JobSnapshot:
        logs = self.logs()
        # The diagnosed logs come first, so that `name_of` finds a log under the name that the job cites.
        by_name = dict(self._diagnosed_logs)
        for log in logs:
            by_name.setdefault(log.name, log)
        return JobSnapshot(
            self.job,
            MappingProxyType(by_name),
            self._has_verdict,
            bytes_read=sum(log.index.indexed for log in logs),
            bytes_in_all=sum(log.index.size for log in logs),
            lines_read=sum(log.scanned for log in logs),
            file_events=self.job_files.file_events,
        )

    def _open_shared_logs(self) -> tuple[dict[str, ScannedLog], list[str]]:
        """The logs that serve this job among others, and a note on each that cannot be read."""
        files = self.job_files.files.values()
        own = [file.path for file in files if file.format.is_shared and not file.is_pasted]
        if len(own) == len(files):  # with nothing beside it, such a log is read as the job itself
            return {}, []
        logs, notes = {}, []
        for path in (*own, *self.location.shared, *self._shared_logs.shared):
            try:
                log = self._shared_logs.shared_log(path)
                logs[log.name] = log
            except LogtuiError as error:
                notes.append(str(error))
        return logs, notes

    def _state(self) -> object:
        """A value that differs whenever a new diagnosis might."""
        progress = [(log, log.index.indexed, len(log.collected_blocks)) for log in self.logs()]
        return self._changes, self._shared_logs.rulebook.notes, progress

    def _is_whole(self, log: ScannedLog) -> bool:
        """Whether a last line with no end is to be taken as it stands."""
        if not self._live:
            return True
        if self.location.is_stream:
            has_ended = all(source.has_ended() for source in self.location.sources)
            return has_ended and log.index.size == log.file.path.stat().st_size
        return time.monotonic() - self.job_files.grew_at.get(log.index, -math.inf) > _HALF_LINE_SECONDS

    def _catch_up(self, log: ScannedLog) -> bool:
        while self.read_on(log):
            if time.monotonic() > self._deadline:
                return False
        log.note_arrival(self._changes if self._has_verdict else 0)
        return True

    def _open(self, file: LogFile) -> ScannedLog | None:
        log = self.job_files.open(file)
        if log and not log.blocks:
            self._catch_up(log)
        return log

    def _diagnose(self) -> None:
        in_use = {log.index for log in self.logs()}
        self._caches = {index: cache for index, cache in self._caches.items() if index in in_use}
        files = [file for file in self.job_files.files.values() if not self._is_shared(file)]
        pasted = [log for file in files if file.format.is_shared and (log := self._open(file))]
        inputs = DiagnosisInput(
            path=self.location.named_after,
            files=files,
            open=self._open,
            shared=[*self._shared.values(), *pasted],
            earlier=self.job_files.earlier,
            cache_for=lambda log: self._caches.setdefault(log.index, {}),
        )
        job = system_of(self.job_files.files.values()).diagnose(inputs)
        # What the diagnosis opened and left unfinished changes the state, and so calls for another.
        self._diagnosed_state = self._state()
        self._diagnosed_logs = {log.name: log for log in reversed(self.logs())}
        is_unreadable = all(log in self._shared.values() for log in self.logs())
        notes = [self.location.problem, *self.job_files.notes(), *self._shared_notes, *self._shared_logs.rulebook.notes]
        if not is_unreadable:
            notes += job.notes
        self.job = replace(
            job,
            path=str(self.location.shown_path),
            files=tuple(self._files(job)),
            notes=tuple(filter(None, notes)),
            unreadable=is_unreadable,
        )

    def _is_shared(self, file: LogFile) -> bool:
        return any(
            log.file.path.resolve() == file.path.resolve() for log in self._shared.values() if file.format.is_shared
        )

    def _files(self, job: Job) -> Iterator[FileSummary]:
        used = {part.log for part in job.related}
        for name, file in self.job_files.files.items():
            if name not in self.job_files.logs and not self._is_shared(file):
                yield FileSummary(name, self.location.path_of(file.path), file.format.name, None, file.is_pasted)
            elif log := self.job_files.logs.get(name):
                yield self._describe(log)
        yield from (
            self._describe(d)
            for d in self._shared.values()
            if d.name in used or d.file.path.parent == self.location.folder
        )
        yield from map(self._describe, self.job_files.earlier)

    def _describe(self, log: ScannedLog) -> FileSummary:
        lines = log.scanned - log.index.first + 1
        file = log.file
        return FileSummary(log.name, self.location.path_of(file.path), file.format.name, lines, file.is_pasted)


def _count_lines(file: LogFile) -> int | None:
    """None for a file that is unreadable, or so large that it is probably the job's data."""
    with suppress(OSError, LogtuiError), kept_open():
        if not file.problem and file.path.stat().st_size <= _COUNTED_BYTES:
            log = LineIndex(FileReader(file.path), file.byte_range, file.prefix)
            try:
                while log.grow(whole=True):
                    pass
            finally:
                log.reader.close()
            return log.last - log.first + 1
    return None
