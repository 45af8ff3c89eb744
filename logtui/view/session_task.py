"""The reading thread's half of a `JobSession`, which reads, merges, filters and folds."""

import time
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue

from logtui.jobs.job_history import JobHistory
from logtui.jobs.reader import JobReader
from logtui.jobs.snapshot import JobSnapshot
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job
from logtui.support.background import BackgroundTask, Steps
from logtui.verdict.history_table import HistoryRow, HistoryTable
from logtui.view.attempts import opens_on_history
from logtui.view.log_view import LogView
from logtui.view.merged_order import MergedOrder
from logtui.view.stretches import StretchesByLog

_SLICE_SECONDS = 0.008
_FIRST_SLICE_SECONDS = 0.15
"""The time for the first step: long enough for a usual job, so that its first screen is its final one."""


class SessionTask(BackgroundTask[None]):
    """The background task that follows one job for a screen.

    Another thread gives it work through the public attributes, and then wakes the reading thread.
    """

    def __init__(self, reader: JobReader, stretches: StretchesByLog) -> None:
        super().__init__()
        self.logs_to_open: SimpleQueue[str] = SimpleQueue()
        """The names of logs that are to be read, though the diagnosis had no need of them."""
        self.views: tuple[LogView, ...] = ()
        """The views whose filters, searches and folds are kept up to date, the most urgent first."""
        self.merging = BackgroundTask[MergedOrder]()
        """The latest merge of the job's logs by time."""
        self.wants_history = False
        self.history: HistoryTable | None = None
        """The latest table of the job's history. It is made, and kept up to date, only while it is wanted."""
        self._job_history = JobHistory(reader)
        self._history_steps: Iterator[HistoryTable | None] = iter(())
        self._history_of: Job | None = None
        self._reader = reader
        self._stretches = stretches
        self._announced_snapshot = reader.snapshot

    def poll(self) -> None:
        self._reader.poll()

    def step(self) -> bool:
        """Give a slice of time each to merging, to filtering and to reading. Say whether any had work."""
        while not self.logs_to_open.empty():
            self._reader.logs.open(self.logs_to_open.get())
        seconds = _FIRST_SLICE_SECONDS if self.revision == 0 else _SLICE_SECONDS
        merged = self.merging.step()
        filtered = work_until(time.monotonic() + seconds, [view.advance_filters for view in self.views])
        worked = merged or filtered
        deadline = time.monotonic() + seconds
        has_more_to_read = self._reader.advance(seconds)
        announced, snapshot = self._announced_snapshot, self._reader.snapshot
        if snapshot.has_verdict and (self.wants_history or (self.history is None and opens_on_history(snapshot.job))):
            worked = work_until(deadline, [self._advance_history]) or worked
        # Folding gets what reading leaves: the verdict, and a filter or search that was just typed, matter more.
        if snapshot.has_verdict and not worked:
            worked = work_until(deadline, [self._stretches.of(log).advance for log in self._logs_to_fold(snapshot)])
        if worked or snapshot.job is not announced.job or snapshot != announced:
            self._announced_snapshot = snapshot
            self.revision += 1
        return worked or has_more_to_read

    def make_history(self) -> Steps[None]:
        """The steps that fill `history` for the first time."""
        while self.history is None and self._advance_history():
            yield

    def open_task_log(self, task: HistoryRow) -> Steps[str]:
        """The steps that add a task's own log to the job's, and give its name."""
        name = self._job_history.open_log(task)
        while self._reader.advance(_SLICE_SECONDS) and name not in {file.log for file in self._reader.job.files}:
            yield
        return name

    def _advance_history(self) -> bool:
        """Take one step towards the table of the latest diagnosis, and say whether there was one."""
        for table in self._history_steps:
            self.history = table or self.history
            return True
        if self._history_of is self._reader.job:
            return False
        self._history_of = self._reader.job
        self._history_steps = self._job_history.tables(self._history_of)
        return True

    def _logs_to_fold(self, snapshot: JobSnapshot) -> list[ScannedLog]:
        """The logs on show or, before there is a screen, the one that it will open on."""
        cause = snapshot.job.cause
        if not self.views and cause and cause.place.log in snapshot.logs:
            return [snapshot.logs[cause.place.log]]
        return [view.log for view in self.views]


def work_until(deadline: float, steps: Iterable[Callable[[], bool]]) -> bool:
    """Repeat each step while it has work and there is time, but at least once. Say whether any had work."""
    worked = False
    for step in steps:
        while step():
            worked = True
            if time.monotonic() > deadline:
                break
    return worked
