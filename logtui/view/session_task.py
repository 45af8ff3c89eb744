"""The reading thread's half of a `JobSession`: it takes requests from a queue, and reads, filters and folds."""

import time
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import NamedTuple

from logtui.jobs.reader import JobReader
from logtui.jobs.snapshot import JobSnapshot
from logtui.logs.scanned_log import ScannedLog
from logtui.support.background import BackgroundTask
from logtui.view.foldable_runs import FoldableRunsByLog
from logtui.view.log_view import LogView

_SLICE_SECONDS = 0.008
_FIRST_SLICE_SECONDS = 0.15
"""The time for the first step: long enough for a usual job, so that its first screen is its final one."""


class OpenLog(NamedTuple):
    """A request to read a file that the diagnosis had no need of."""

    name: str


class ShowViews(NamedTuple):
    """A request to keep the filters, searches and folds of these views up to date, in place of any others."""

    views: tuple[LogView, ...]


class SessionTask(BackgroundTask[None]):
    """The background task that follows one job for a screen.

    The reading thread calls `poll` and `step`. Other threads may only put `requests` and read `revision`.
    """

    def __init__(self, reader: JobReader, folds: FoldableRunsByLog) -> None:
        super().__init__()
        self.requests: SimpleQueue[OpenLog | ShowViews | BackgroundTask[object]] = SimpleQueue()
        """A task that is put here is a merge of the logs, which comes before all else."""
        self._reader = reader
        self._folds = folds
        self._announced_snapshot = reader.snapshot
        self._views: tuple[LogView, ...] = ()
        self._merging = BackgroundTask[object]()

    def poll(self) -> None:
        self._reader.poll()

    def step(self) -> bool:
        """Give a slice of time each to merging, to filtering and to reading. Say whether any had work."""
        self._take_requests()
        seconds = _FIRST_SLICE_SECONDS if self.revision == 0 else _SLICE_SECONDS
        merged = self._merging.step()
        filtered = work_until(time.monotonic() + seconds, [view.advance_filters for view in self._views])
        worked = merged or filtered
        deadline = time.monotonic() + seconds
        has_more_to_read = self._reader.advance(seconds)
        announced, snapshot = self._announced_snapshot, self._reader.snapshot
        # Folding gets what reading leaves: the verdict, and a filter or search that was just typed, matter more.
        if snapshot.has_verdict and not worked:
            worked = work_until(deadline, [self._folds.of(log).advance for log in self._logs_to_fold(snapshot)])
        if worked or snapshot.job is not announced.job or snapshot != announced:
            self._announced_snapshot = snapshot
            self.revision += 1
        return worked or has_more_to_read

    def _take_requests(self) -> None:
        while not self.requests.empty():
            match self.requests.get():
                case OpenLog(name):
                    self._reader.logs.open(name)
                case ShowViews(views):
                    self._views = views
                case merging:
                    self._merging = merging

    def _logs_to_fold(self, snapshot: JobSnapshot) -> list[ScannedLog]:
        """The logs on show or, before there is a screen, the one that it will open on."""
        cause = snapshot.job.cause
        if not self._views and cause and cause.place.log in snapshot.logs:
            return [snapshot.logs[cause.place.log]]
        return [view.log for view in self._views]


def work_until(deadline: float, steps: Iterable[Callable[[], bool]]) -> bool:
    """Repeat each step while it has work and there is time, but at least once. Say whether any had work."""
    worked = False
    for step in steps:
        while step():
            worked = True
            if time.monotonic() > deadline:
                break
    return worked
