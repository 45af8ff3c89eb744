"""Making the table of a followed job's history, and opening the log of any task in it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from logtui.jobs.reader import JobReader
from logtui.logs.found_log import FoundLog
from logtui.model import Job
from logtui.sources.listing import file_version, may_be_file
from logtui.support.background import Steps
from logtui.support.errors import LogtuiError
from logtui.systems.registry import system_named
from logtui.verdict.history_table import HistoryRow, HistoryTable, history_of

if TYPE_CHECKING:
    from logtui.verdict.roster import Roster

_BLOCKS_BEFORE_FIRST_TABLE = 8
"""How much of a long log is read for a first table, which is shown while the rest is."""


class JobHistory:
    """The history of one reader's job. It belongs to that reader's thread, and reads each line only once."""

    def __init__(self, reader: JobReader) -> None:
        self._reader = reader
        self._roster: Roster | None = None
        self._roster_of: object = None

    def tables(self, job: Job) -> Iterator[HistoryTable | None]:
        """Read what is new, and yield after each step: None, or a table. The last that is yielded is the whole one."""
        if (roster := self._roster_for(job)) is None:
            yield history_of(job)
            return
        inputs, steps = self._reader.new_input(), 0
        while roster.advance(inputs):
            steps += 1
            yield roster.table(job, is_complete=False) if steps == _BLOCKS_BEFORE_FIRST_TABLE else None
        yield roster.table(job)

    def whole_table(self, job: Job) -> Steps[HistoryTable]:
        latest = HistoryTable()
        for table in self.tables(job):
            latest = table or latest
            yield
        return latest

    def logs_of(self, task: HistoryRow) -> list[FoundLog]:
        """A task's own logs, those with lines first. They become files of the job's."""
        inputs = self._reader.new_input()
        if self._roster is None:
            return [file for file in inputs.files if file.name == task.log_paths]
        paths = list(filter(may_be_file, self._roster.logs_of(task, inputs)))
        return list(filter(None, map(inputs.links.file, sorted(paths, key=lambda path: file_version(path)[0] <= 0))))

    def open_log(self, task: HistoryRow) -> str:
        """Open the first of a task's own logs, and return its name. Raises `LogtuiError` if it has none."""
        if (file := next(iter(self.logs_of(task)), None)) is None:
            raise LogtuiError(f"{task.name} has no log of its own here")
        if self._reader.logs.open(file.name) is None:
            raise LogtuiError(f"{file.name} cannot be read")
        return file.name

    def _roster_for(self, job: Job) -> "Roster | None":
        """The roster of the job's run. It starts afresh when the log is replaced, or another run begins in it."""
        log = self._reader.job_files.logs.get(job.main.log) if job.main else None
        system = system_named(job.system)
        fresh = system.roster(log) if system and log else None
        roster_of = fresh and (fresh.log, fresh.lines)
        if roster_of != self._roster_of:
            self._roster, self._roster_of = fresh, roster_of
        return self._roster
