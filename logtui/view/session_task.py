"""The reading thread's half of a session: it takes requests from a queue, and reads, filters and folds."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import NamedTuple

from logtui.diagnosis.scanned_log import ScannedLog
from logtui.jobs.reader import JobReader
from logtui.jobs.snapshot import JobSnapshot
from logtui.view.fold_index import FoldIndexes
from logtui.view.log_view import LogView

_SLICE_SECONDS = 0.008
_FIRST_SLICE_SECONDS = 0.15
"""Long enough for a usual job, so that its first screen is its final one."""


class OpenLog(NamedTuple):
    """A request to read a file that the diagnosis had no need of."""

    name: str


class ShowViews(NamedTuple):
    """A request to keep the filters, searches and folds of these views up to date, in place of any others."""

    views: tuple[LogView, ...]


@dataclass(eq=False)
class RunSteps:
    """A request for work that the user is waiting for. It comes before all other work, and replaces any like it."""

    steps: Iterator[None]
    is_done: bool = False


class SessionTask:
    """The background task that follows one job for a screen."""

    def __init__(self, reader: JobReader, folds: FoldIndexes) -> None:
        self.requests: SimpleQueue[OpenLog | ShowViews | RunSteps] = SimpleQueue()
        self.revision = 0
        self._reader = reader
        self._folds = folds
        self._announced = reader.snapshot
        self._views: tuple[LogView, ...] = ()
        self._running: RunSteps | None = None

    def poll(self) -> None:
        self._reader.poll()

    def step(self) -> bool:
        self._take_requests()
        seconds = _SLICE_SECONDS if self.revision else _FIRST_SLICE_SECONDS
        is_busy = self._run_steps(time.monotonic() + seconds)
        is_busy |= work_until(time.monotonic() + seconds, [view.advance_filters for view in self._views])
        deadline = time.monotonic() + seconds
        is_reading = self._reader.advance(seconds)
        before, snapshot = self._announced, self._reader.snapshot
        # Folding comes last: the verdict, and a filter or search that was just typed, matter more.
        if snapshot.has_verdict and not is_busy:
            is_busy = work_until(deadline, [self._folds.of(log).advance for log in self._logs_to_fold(snapshot)])
        if is_busy or snapshot.job is not before.job or snapshot != before:
            self._announced = snapshot
            self.revision += 1
        return is_busy or is_reading

    def _take_requests(self) -> None:
        while not self.requests.empty():
            match self.requests.get():
                case OpenLog(name):
                    self._reader.open(name)
                case ShowViews(views):
                    self._views = views
                case RunSteps() as request:
                    self._running = request

    def _run_steps(self, deadline: float) -> bool:
        if self._running is None:
            return False
        for _ in self._running.steps:
            if time.monotonic() > deadline:
                return True
        self._running.is_done, self._running = True, None
        return True

    def _logs_to_fold(self, snapshot: JobSnapshot) -> list[ScannedLog]:
        """Those on show or, before there is a screen, the one that it will open on."""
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
