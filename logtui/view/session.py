"""One job as someone is looking at it."""

import math
from collections.abc import Iterable, Iterator

from logtui.diagnosis.scanned_log import ScannedLog
from logtui.errors import LogtuiError
from logtui.jobs.reader import JobReader
from logtui.model import Job, LogRange
from logtui.sources.open_files import kept_open
from logtui.text.line_index import LineIndex
from logtui.view.fold_index import FoldIndexes
from logtui.view.log_view import LogView, ViewOptions
from logtui.view.session_task import OpenLog, RunSteps, SessionTask, ShowViews, work_until


class JobSession:
    """A snapshot of a job, with the views of its logs and the lines that the user has marked.

    It belongs to whoever shows the job. It reaches the reading thread only through the queue of its `task`.
    """

    def __init__(self, reader: JobReader, view_options: ViewOptions) -> None:
        self.reader = reader
        """For the reading thread alone, which without a screen is the only one."""
        self.view_options = view_options
        self.snapshot = reader.snapshot
        self.on_show: tuple[LogView, ...] = ()
        self._folds = FoldIndexes()
        self.task = SessionTask(reader, self._folds)
        self._requested_logs: set[str] = set()
        # By index, which a log keeps when it is renamed.
        self._marks: dict[LineIndex, set[int]] = {}
        self._views: dict[tuple[LineIndex, int, bool], LogView] = {}

    @property
    def job(self) -> Job:
        return self.snapshot.job

    def sync(self) -> None:
        """Take the newest snapshot, and let go of the logs that it no longer has."""
        before, self.snapshot = self.job, self.reader.snapshot
        if self.job is not before:
            in_use = {log.index for log in self.snapshot.logs.values()}
            self._folds.keep_only(in_use)
            self._marks = {index: lines for index, lines in self._marks.items() if index in in_use}
            self._views = {key: view for key, view in self._views.items() if view.log.index in in_use}

    def view(self, part: LogRange) -> LogView | None:
        """The rows of a range as they are now. None until a later snapshot, if its file has yet to be opened."""
        if part.log not in self._requested_logs:
            self._requested_logs.add(part.log)
            self.task.requests.put(OpenLog(part.log))
        log = self.snapshot.logs.get(part.log)
        return self._view_of(log, part) if log else None

    def show(self, views: Iterable[LogView]) -> None:
        """Have the reading thread keep these views up to date, the first most urgently."""
        if (views := tuple(views)) != self.on_show:
            self.on_show = views
            self.task.requests.put(ShowViews(views))

    def run(self, steps: Iterator[None]) -> RunSteps:
        """Have the reading thread go through the steps before anything else."""
        request = RunSteps(steps)
        self.task.requests.put(request)
        return request

    def finished_view(self, part: LogRange) -> LogView | None:
        """A view with all its reading, filtering and folding done here and now. It is for the reading thread."""
        log = self.snapshot.logs.get(part.log)
        if log is None and (log := self.reader.open(part.log)):
            self.reader.finish()
        if log is None:
            return None
        view = self._view_of(log, part)
        with kept_open():
            work_until(math.inf, [view.advance_filters, self._folds.of(log).advance])
        if view.selection and view.selection.error:
            raise LogtuiError(view.selection.error)
        return self._view_of(log, part)

    def copy(self) -> "JobSession":
        """A session for making a report, which stays at this snapshot and has views of its own."""
        other = JobSession(self.reader, self.view_options)
        other.snapshot, other._folds = self.snapshot, self._folds
        other._marks = {index: set(lines) for index, lines in self._marks.items()}
        return other

    def marks(self) -> dict[str, list[int]]:
        """The marked lines of each log that has any."""
        logs = {log.index: log for log in self.snapshot.logs.values()}
        marked = ((logs[index], lines) for index, lines in self._marks.items() if lines and index in logs)
        return {self.snapshot.name_of(log): sorted(lines) for log, lines in marked}

    def _view_of(self, log: ScannedLog, part: LogRange) -> LogView:
        key = log.index, part.first, part.only is None
        if view := self._views.get(key):
            view.sync(log, part, self.job, self.view_options)
        else:
            marks = self._marks.setdefault(log.index, set())
            view = self._views[key] = LogView(log, part, self.job, self.view_options, self._folds.of(log), marks)
        return view
