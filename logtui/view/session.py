"""The state of one job while it is shown on the screen or made into a report."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from logtui.jobs.reader import JobReader
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, LogRange
from logtui.rules.matching import RuleSet
from logtui.sources.open_files import kept_open
from logtui.support import limits
from logtui.support.background import BackgroundTask, finish
from logtui.support.errors import LogtuiError
from logtui.text.line_index import LineIndex
from logtui.verdict.explain import with_chosen_cause
from logtui.view.attempts import names_of_logs, range_of
from logtui.view.log_view import LogView, ViewOptions
from logtui.view.merged_order import MergedOrder, MergeInput, merge_by_time
from logtui.view.merged_view import MergedView
from logtui.view.session_task import SessionTask, work_until
from logtui.view.stretches import StretchesByLog


class _ViewKey(NamedTuple):
    """What tells one view from another. It stays the same when the log is renamed or the range grows."""

    line_index: LineIndex
    rules: RuleSet
    first: int
    is_contiguous: bool


class JobSession:
    """A snapshot of a job, with the views of its logs and the lines that the user has marked.

    It belongs to the thread that shows the job, and reaches the reading thread only through its `task`.
    Only the reading thread may call `finished_view`, so a screen hands it a `copy` for that.
    """

    def __init__(self, reader: JobReader, view_options: ViewOptions) -> None:
        self.reader = reader
        """The job's reader. Only the reading thread may drive it; without a screen, that is the only thread."""
        self.view_options = view_options
        self.snapshot = reader.snapshot
        self.job = self.snapshot.job
        """The snapshot's job, with the cause that the user has chosen, if they have."""
        self._stretches = StretchesByLog()
        self.task = SessionTask(reader, self._stretches)
        self._order: MergedOrder | None = None
        """The result of the last merge that has ended."""
        self._merged_view: MergedView | None = None
        self._chosen: tuple[LineIndex, Cause] | None = None
        self._requested_logs: set[str] = set()
        self._marks: dict[LineIndex, set[int]] = {}
        """The marked lines of each log, by its line index, which it keeps when it is renamed."""
        self._views: dict[_ViewKey, LogView] = {}

    @property
    def mark_count(self) -> int:
        return sum(map(len, self._marks.values()))

    @property
    def has_users_work(self) -> bool:
        """Whether closing it would lose marks or a chosen cause."""
        return bool(self.mark_count or self._chosen)

    def sync(self) -> None:
        """Take the newest snapshot, and let go of the logs that it no longer has."""
        previous_job = self.snapshot.job
        self.snapshot = self.reader.snapshot
        if self.snapshot.job is not previous_job:
            self._apply_choice()
            in_use = {log.index: log.rules for log in self.snapshot.logs.values()}
            self._stretches.keep_only(in_use.items())
            self._marks = {index: lines for index, lines in self._marks.items() if index in in_use}
            self._views = {key: view for key, view in self._views.items() if in_use.get(key.line_index) is key.rules}

    def choose_cause(self, choice: tuple[LineIndex, Cause] | None) -> None:
        """Have a line of a log be the job's cause in place of logtui's own. None takes that back."""
        self._chosen = choice
        self._apply_choice()

    def view(self, log_range: LogRange) -> LogView | None:
        """The rows of a range as they are now. If its log is not open, ask for it and give None until it is."""
        log = self._requested_log(log_range.log)
        return self._synced_view(log, log_range, is_on_screen=True) if log else None

    def merged_view(self) -> MergedView | None:
        """The rows of all of the job's logs by time, as they were last merged. None until they have been."""
        inputs = self._merge_inputs(map(self._requested_log, self.names_to_merge()))
        # A merge that has begun is finished, or logs that keep growing would never be shown.
        if self.task.merging.is_done:
            self._order = self.task.merging.result or self._order
            if inputs != (self._order.inputs if self._order else ()):
                self.task.merging = BackgroundTask(merge_by_time(inputs))
        if (order := self._order) is None:
            return None
        parts = [self._synced_view(each.log, each.log_range, is_on_screen=True) for each in order.inputs]
        self._merged_view = self._merged_view or MergedView(order, parts)
        self._merged_view.sync(order, parts)
        return self._merged_view

    def names_to_merge(self) -> list[str]:
        """The job's logs and, if the view is widened, the shared logs that have no line of the job's."""
        shared = self.snapshot.shared_log_names if self.view_options.is_widened else []
        unrelated = set(self.snapshot.shared_log_names) - {*shared, *self.job.lines_in_shared_logs}
        names = dict.fromkeys([*names_of_logs(self.job), *shared])
        return [name for name in names if name not in unrelated][: limits.MERGED_LOGS]

    def finished_view(self, log_range: LogRange) -> LogView | None:
        """The rows of a range, read, filtered and folded to the end by this call. None if its log cannot be read.

        Only the reading thread may call it. Raises `LogtuiError` if a filter's pattern is too slow.
        """
        log = self.snapshot.logs.get(log_range.log)
        if log is None or log.scanned_bytes < log.index.indexed_bytes:
            log = self.reader.logs.open(log_range.log)
            if log is None:
                return None
            self.reader.finish()
        view = self._synced_view(log, log_range)
        with kept_open():
            work_until(math.inf, [view.advance_filters, self._stretches.of(log).advance])
        if view.filtered and view.filtered.error:
            raise LogtuiError(view.filtered.error)
        return self._synced_view(log, log_range)  # again, to take in the folding

    def finished_merged_view(self) -> MergedView:
        """The rows of all of the job's logs by time. They are read and merged by this call."""
        ranges = (range_of(self.job, name, is_widened=self.view_options.is_widened) for name in self.names_to_merge())
        parts = list(filter(None, map(self.finished_view, ranges)))
        return MergedView(finish(merge_by_time(self._merge_inputs(view.log for view in parts))), parts)

    def copy(self) -> "JobSession":
        """A session for making a report, which stays at this snapshot and has views of its own."""
        other = JobSession(self.reader, self.view_options)
        other.snapshot, other.job, other._stretches = self.snapshot, self.job, self._stretches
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

    def _apply_choice(self) -> None:
        """Set `job` to the snapshot's, with the user's chosen cause, unless that one's log has been overwritten."""
        self.job = self.snapshot.job
        if self._chosen:
            index, cause = self._chosen
            if (log := self.snapshot.logs.get(cause.place.log)) and log.index is index:
                self.job = with_chosen_cause(self.job, cause)
            else:
                self._chosen = None

    def _requested_log(self, name: str) -> ScannedLog | None:
        if name not in self._requested_logs:
            self._requested_logs.add(name)
            self.task.logs_to_open.put(name)
        return self.snapshot.logs.get(name)

    def _merge_inputs(self, logs: Iterable[ScannedLog | None]) -> tuple[MergeInput, ...]:
        starts = {attempt.log.log: attempt.time for attempt in reversed(self.job.notable_attempts) if attempt.log}
        inputs = []
        for log in filter(None, logs):
            name = self.snapshot.name_of(log)
            log_range = range_of(self.job, name, is_widened=self.view_options.is_widened)
            inputs.append(MergeInput(log, log_range, log.index.last, starts.get(name)))
        return tuple(inputs)

    def _synced_view(self, log: ScannedLog, log_range: LogRange, *, is_on_screen: bool = False) -> LogView:
        """The view of a range, which is made on first use and brought up to date on each later one."""
        key = _ViewKey(log.index, log.rules, log_range.first, is_contiguous=log_range.only is None)
        if view := self._views.get(key):
            view.sync(log, log_range, self.job, self.view_options)
        else:
            marks = self._marks.setdefault(log.index, set())
            view = LogView(log, log_range, self.job, self.view_options, self._stretches.of(log), marks, is_on_screen)
            self._views[key] = view
        return view
