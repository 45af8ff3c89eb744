"""The state of one job while it is shown on the screen or made into a report."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from logtui.diagnosis.scanned_log import ScannedLog
from logtui.errors import LogtuiError
from logtui.jobs.reader import JobReader
from logtui.model import Job, LogRange
from logtui.sources.open_files import kept_open
from logtui.text.line_index import LineIndex
from logtui.view.foldable_runs import FoldableRunsByLog
from logtui.view.log_view import LogView, ViewOptions
from logtui.view.session_task import OpenLog, RunSteps, SessionTask, ShowViews, work_until


class _ViewKey(NamedTuple):
    """What tells one view from another. It stays the same when the log is renamed or the range grows."""

    line_index: LineIndex
    first: int
    is_contiguous: bool


class JobSession:
    """A snapshot of a job, with the views of its logs and the lines that the user has marked.

    It belongs to the thread that shows the job, and reaches the reading thread only through the queue of its `task`.
    Only the reading thread may call `finished_view`, so a screen hands it a `copy` for that.
    """

    def __init__(self, reader: JobReader, view_options: ViewOptions) -> None:
        self.reader = reader
        """The job's reader. Only the reading thread may drive it; without a screen, that is the only thread."""
        self.view_options = view_options
        self.snapshot = reader.snapshot
        self.shown_views: tuple[LogView, ...] = ()
        """The views that were last passed to `show`."""
        self._folds = FoldableRunsByLog()
        self.task = SessionTask(reader, self._folds)
        self._requested_logs: set[str] = set()
        self._marks: dict[LineIndex, set[int]] = {}
        """The marked lines of each log, by its line index, which it keeps when it is renamed."""
        self._views: dict[_ViewKey, LogView] = {}

    @property
    def job(self) -> Job:
        return self.snapshot.job

    @property
    def mark_count(self) -> int:
        return sum(map(len, self._marks.values()))

    def sync(self) -> None:
        """Take the newest snapshot, and let go of the logs that it no longer has."""
        previous_job = self.job
        self.snapshot = self.reader.snapshot
        if self.job is not previous_job:
            in_use = {log.index for log in self.snapshot.logs.values()}
            self._folds.keep_only(in_use)
            self._marks = {index: lines for index, lines in self._marks.items() if index in in_use}
            self._views = {key: view for key, view in self._views.items() if view.log.index in in_use}

    def view(self, log_range: LogRange) -> LogView | None:
        """The rows of a range as they are now. If its log is not open, ask for it and give None until it is."""
        if log_range.log not in self._requested_logs:
            self._requested_logs.add(log_range.log)
            self.task.requests.put(OpenLog(log_range.log))
        log = self.snapshot.logs.get(log_range.log)
        return self._synced_view(log, log_range) if log else None

    def show(self, views: Iterable[LogView]) -> None:
        """Have the reading thread keep these views up to date, the first most urgently."""
        views = tuple(views)
        if views != self.shown_views:
            self.shown_views = views
            self.task.requests.put(ShowViews(views))

    def run_steps(self, steps: Iterator[None]) -> RunSteps:
        """Have the reading thread go through the steps before anything else. The result says when it is done."""
        request = RunSteps(steps)
        self.task.requests.put(request)
        return request

    def finished_view(self, log_range: LogRange) -> LogView | None:
        """The rows of a range, read, filtered and folded to the end by this call. None if its log cannot be read.

        Only the reading thread may call it. Raises `LogtuiError` if a filter's pattern is too slow.
        """
        log = self.snapshot.logs.get(log_range.log)
        if log is None:
            log = self.reader.open(log_range.log)
            if log is None:
                return None
            self.reader.finish()
        view = self._synced_view(log, log_range)
        with kept_open():
            work_until(math.inf, [view.advance_filters, self._folds.of(log).advance])
        if view.filtered and view.filtered.error:
            raise LogtuiError(view.filtered.error)
        return self._synced_view(log, log_range)  # again, to take in the folding

    def copy(self) -> "JobSession":
        """A session for making a report, which stays at this snapshot and has views of its own."""
        other = JobSession(self.reader, self.view_options)
        other.snapshot, other._folds = self.snapshot, self._folds
        other._marks = {index: set(lines) for index, lines in self._marks.items()}
        return other

    def marks(self) -> dict[str, list[int]]:
        """The marked lines of each log that has any, by the log's name."""
        logs = {log.index: log for log in self.snapshot.logs.values()}
        return {
            self.snapshot.name_of(logs[index]): sorted(lines)
            for index, lines in self._marks.items()
            if lines and index in logs
        }

    def _synced_view(self, log: ScannedLog, log_range: LogRange) -> LogView:
        """The view of a range, which is made on first use and brought up to date on each later one."""
        key = _ViewKey(log.index, log_range.first, is_contiguous=log_range.only is None)
        if view := self._views.get(key):
            view.sync(log, log_range, self.job, self.view_options)
        else:
            marks = self._marks.setdefault(log.index, set())
            view = self._views[key] = LogView(log, log_range, self.job, self.view_options, self._folds.of(log), marks)
        return view
