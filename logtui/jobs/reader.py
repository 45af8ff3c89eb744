"""Reading one job. Reading a finished job is following it once."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from logtui.diagnosis.scanned_log import ScannedLog
from logtui.discovery.location import PIPED, JobLocation
from logtui.discovery.recognition import LogFile
from logtui.errors import LogtuiError
from logtui.jobs.files import JobFiles
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import FileSummary, Job, Outcome
from logtui.sources.file_reader import FileReader
from logtui.sources.open_files import kept_open
from logtui.systems.base import DiagnosisInput
from logtui.text.line_index import LineIndex

_HALF_LINE_SECONDS = 5.0
"""How long a last line with no end is held back, in case its writer is in the middle of it."""
_COUNTED_BYTES = 256 << 20


class Analysis(NamedTuple):
    """A job with the logs that it cites, under the names that they had when it was diagnosed."""

    job: Job
    logs: Mapping[str, ScannedLog]


class JobReader:
    """`poll` looks for changes, `advance` reads them, and `job` is the analysis so far."""

    def __init__(self, location: JobLocation, shared_logs: SharedLogs, *, live: bool = False) -> None:
        self.location = location
        self.shared_logs = shared_logs
        self.job_files = JobFiles(location, shared_logs.rulebook, live=live)
        self.analysis = Analysis(Job(location.shown.name, str(location.shown), "plain", Outcome.UNKNOWN), {})
        self.has_verdict = False
        """Whether `job` rests on all that the files held when they were opened."""
        self._live = live
        self._memory: defaultdict[ScannedLog, dict[object, object]] = defaultdict(dict)
        self._shared: dict[str, ScannedLog] = {}
        self._shared_notes: list[str] = []
        self._wanted: set[str] = set()
        self._diagnosed: object = None
        self._changes = 0
        self._rest_until = 0.0
        self._deadline = math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.job_files.close()

    @property
    def job(self) -> Job:
        return self.analysis.job

    def read(self) -> Job:
        """Everything that is there now."""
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
        self._changes += self.job_files.refresh()
        if self._live:
            self.shared_logs.poll()
        self._shared, self._shared_notes = {}, []
        own = [file.path for file in self.job_files.files.values() if file.format.is_shared and not file.is_pasted]
        is_alone = len(own) == len(self.job_files.files)
        for path in () if is_alone else (*own, *self.location.shared, *self.shared_logs.shared):
            try:
                log = self.shared_logs.shared_log(path)
                self._shared[log.name] = log
            except LogtuiError as error:
                self._shared_notes.append(str(error))

    def advance(self, seconds: float) -> bool:
        """Read for about this long, and say whether there is more to do."""
        self._deadline = time.monotonic() + seconds
        for name in self._wanted & self.job_files.files.keys():
            self.job_files.open(self.job_files.files[name])
        is_read = all(map(self._catch_up, self.logs()))
        is_due = is_read or self._diagnosed is None or (self.has_verdict and time.monotonic() > self._rest_until)
        if is_due and self._diagnosed != self._state():
            started = time.monotonic()
            self._diagnose()
            self._rest_until = started + 5 * (time.monotonic() - started)
            is_read = all(map(self._catch_up, self.logs()))
        is_done = is_read and self._diagnosed == self._state()
        self.has_verdict |= is_done
        return not is_done

    def read_on(self, log: ScannedLog) -> bool:
        """Read one more block of a log, if it has one."""
        try:
            return log.advance(whole=self._is_whole(log))
        except OSError as error:
            self.job_files.report_failure(log, error)
            return False

    def logs(self) -> list[ScannedLog]:
        return [*self.job_files.logs.values(), *self._shared.values(), *self.job_files.earlier]

    def log(self, name: str) -> ScannedLog | None:
        """A log that is open. One that is not is opened by the next `advance`."""
        found = next((log for log in self.logs() if log.name == name), None)
        if found is None or name in self.job_files.files:
            self._wanted = self._wanted | {name}
        return found

    def open(self, name: str) -> ScannedLog | None:
        """Like `log`, but at once. For the reading thread."""
        file = self.job_files.files.get(name)
        return self.log(name) or (self.job_files.open(file) if file else None)

    def progress(self) -> tuple[int, int]:
        """Bytes read, and bytes in all."""
        indexes = [log.index for log in self.logs()]
        return sum(index.indexed for index in indexes), sum(index.size for index in indexes)

    def with_line_counts(self) -> Job:
        """The job, with the length of the files that the diagnosis had no need to read."""
        files = (
            file._replace(lines=_count_lines(self.job_files.files[file.log])) if file.lines is None else file
            for file in self.job.files
        )
        return replace(self.job, files=tuple(files))

    def _state(self) -> object:
        progress = [(log, log.index.indexed, len(log.blocks)) for log in self.logs()]
        return self._changes, self.shared_logs.rulebook.notes, progress

    def _is_whole(self, log: ScannedLog) -> bool:
        """Whether a last line with no end is to be taken as it stands."""
        if not self._live:
            return True
        if self.location.pipes:
            return (
                all(pipe.ended.is_set() for pipe in self.location.pipes)
                and log.index.size == log.file.path.stat().st_size
            )
        return time.monotonic() - self.job_files.grew_at.get(log, -math.inf) > _HALF_LINE_SECONDS

    def _catch_up(self, log: ScannedLog) -> bool:
        while self.read_on(log):
            if time.monotonic() > self._deadline:
                return False
        log.note_arrival(self._changes if self.has_verdict else 0)
        return True

    def _open(self, file: LogFile) -> ScannedLog | None:
        log = self.job_files.open(file)
        if log and not log.blocks:
            self._catch_up(log)
        return log

    def _diagnose(self) -> None:
        for dropped in [log for log in self._memory if log.is_dropped]:
            del self._memory[dropped]
        files = [file for file in self.job_files.files.values() if not self._is_shared(file)]
        pasted = [log for file in files if file.format.is_shared and (log := self._open(file))]
        inputs = DiagnosisInput(
            self._folder(), files, self._open, [*self._shared.values(), *pasted], self.job_files.earlier, self._memory
        )
        job = self.job_files.system.diagnose(inputs)
        # What the diagnosis opened and left unfinished changes the state, and so calls for another.
        self._diagnosed = self._state()
        notes = [
            self.location.problem,
            *(self.location.origin.notes if self.location.origin else ()),
            *self.job_files.notes(),
        ]
        notes += [*self._shared_notes, *self.shared_logs.rulebook.notes]
        is_unreadable = not self.logs() or all(log in self._shared.values() for log in self.logs())
        job = replace(
            job,
            path=str(self.location.shown),
            files=tuple(self._files(job)),
            notes=tuple(filter(None, [*notes, *(() if is_unreadable else job.notes)])),
            unreadable=is_unreadable,
        )
        self.analysis = Analysis(job, {log.name: log for log in reversed(self.logs())})

    def _is_shared(self, file: LogFile) -> bool:
        return any(
            log.file.path.resolve() == file.path.resolve() for log in self._shared.values() if file.format.is_shared
        )

    def _folder(self) -> Path:
        """The folder that the job is named after."""
        origin = self.location.origin
        if origin is None:
            return self.location.folder
        stem = origin.shown.name.partition(".")[0] if origin.shown != PIPED else ""
        return Path(stem, "" if origin.pipes else self.location.folder.relative_to(origin.root))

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
