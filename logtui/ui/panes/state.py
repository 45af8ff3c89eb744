"""The state of the job screen: which log is in which pane, and how the two panes move together."""

from collections.abc import Iterable

from logtui.model import Attempt, Job, LineRef, LogRange, Outcome
from logtui.reports.verdict import why_no_log
from logtui.support.errors import LogtuiError
from logtui.text.query import SearchQuery
from logtui.text.structured_lines import StructuredLine
from logtui.ui.panes.pane_state import AnyPaneState, MergedPaneState, PaneState
from logtui.ui.panes.row_painter import DisplayOptions
from logtui.view.attempts import has_own_log, latest_attempt_at, newest_attempt, range_of, same_attempt
from logtui.view.filters import Filter
from logtui.view.log_view import LogView, ViewOptions
from logtui.view.merged_view import PaneView
from logtui.view.rows import Row
from logtui.view.session import JobSession


class JobViewState:
    """The state of the job screen, which its widgets change and draw.

    The main pane has the job's main log. The attempt pane has the current attempt's log, or another file. While
    the logs are merged, the merged pane takes the place of both.
    """

    def __init__(self, session: JobSession) -> None:
        self.session = session
        self.main_pane, self.attempt_pane = PaneState[LogView](), PaneState[LogView]()
        self.merged_pane = MergedPaneState()
        self.pane: AnyPaneState = self.main_pane
        """The pane that the keys act on."""
        self.prose_view: LogView | None = None
        """The prose of the job's thread, which is searched even while no pane shows it."""
        self.display_options = DisplayOptions()
        self.attempts: list[Attempt] = []
        """The attempts that the user can step through."""
        self.attempt: Attempt | None = None
        self.other_file: str | None = None
        """The file that the attempt pane shows in place of the attempt's log, if any."""
        self.shows_history = False
        """Whether the table of the job's history takes the place of the panes."""
        self.is_zoomed = False
        self.is_following = False
        self.lines_when_paused: int | None = None
        """How many lines had been read when following was paused, or None if it is not paused."""
        self.is_untouched = True
        """Whether the user has not moved yet, so that logtui may still choose what to show."""
        self._main: LogRange | None = None
        self._newest_attempt: Attempt | None = None
        self._has_attempt_logs = False
        self._main_and_attempt_logs: set[str] = set()
        self._opened_files: list[str] = []
        self._outputs: dict[str, None] = {}
        """The job's own output, which keeps its tabs once the job has ended."""
        self._synced_job: Job | None = None
        self._pending_jump: LineRef | None = None
        """A line to go to as soon as its file has been read that far."""

    @property
    def job(self) -> Job:
        return self.session.job

    @property
    def main_range(self) -> LogRange | None:
        """What the main pane shows: the job's main log or, if it has only logs of attempts, its thread's prose."""
        job = self.job
        return job.main or (job.prose if job.attempts else None)

    @property
    def view(self) -> PaneView:
        """The active pane's view, for a command that needs one. Raises `LogtuiError` if the pane has none."""
        if self.pane.view is None:
            raise LogtuiError("There is no log in this pane")
        return self.pane.view

    @property
    def inactive_pane(self) -> PaneState[LogView]:
        return self.attempt_pane if self.pane is self.main_pane else self.main_pane

    @property
    def other_files(self) -> list[str]:
        """The logs that have a tab of their own beside the attempts': related, cited, output, prose, or opened."""
        job = self.job
        cited = [cause.place.log for cause in (job.cause, *job.other_causes, *job.suspects_to_show) if cause]
        related, prose = (each.log for each in job.related), [job.prose.log] if job.prose else []
        names = dict.fromkeys([*related, *cited, *self._outputs, *prose, *self._opened_files])
        known = {*(file.log for file in job.files), *self.session.snapshot.shared_log_names}
        return [name for name in names if name in known and name not in self._main_and_attempt_logs]

    @property
    def is_merged(self) -> bool:
        return self.session.view_options.is_merged

    @property
    def cursor(self) -> LineRef | None:
        """The line that the active pane's cursor is on, if it is on one."""
        return self.pane.place_of(row.first) if (row := self.pane.row) else None

    @property
    def has_attempt_pane(self) -> bool:
        """Whether there is anything for the attempt pane to show."""
        return self._has_attempt_logs or bool(self.other_files) or self.main_range is None

    @property
    def has_two_panes(self) -> bool:
        return self.has_attempt_pane and self.main_range is not None and not self.is_merged

    @property
    def filters(self) -> tuple[Filter, ...]:
        return self.session.view_options.filters

    @property
    def lines_read(self) -> int:
        return self.session.snapshot.lines_read

    def require_verdict(self) -> Job:
        """The job, for a command that needs its final verdict. Raises `LogtuiError` until there is one."""
        if not self.session.snapshot.has_verdict:
            raise LogtuiError("The logs are still being read; this needs the final verdict")
        return self.job

    @property
    def fields_under_cursor(self) -> StructuredLine | None:
        """The fields of the cursor's line, if that is a structured one."""
        view, row = self.pane.view, self.pane.row
        if self.shows_history or not (view and row) or row.is_folded:
            return None
        source, line = view.locate(row.first)
        return source.log.parsed_line(line).fields

    def require_row(self) -> Row:
        """The row under the cursor. Raises `LogtuiError` if there is none."""
        if self.shows_history or (row := self.pane.row) is None:
            raise LogtuiError("There is no line here")
        return row

    def require_line(self) -> tuple[LogView, int]:
        """The cursor's line, with the view of its own log. Raises `LogtuiError` if the cursor is on no single line."""
        if (row := self.require_row()).is_folded:
            raise LogtuiError("Open the fold, and pick a line of it")
        return self.view.locate(row.first)

    def sync(self) -> None:
        """Take in the newest snapshot, and leave the user's cursor where it is."""
        was_unscanned = not self.is_untouched and self._is_cursor_unscanned()
        self.session.sync()
        if self._synced_job is not self.job:
            self._synced_job = self.job
            self._take_in_job()
        self._fill_panes()
        view, place = self.pane.view, self._pending_jump
        if view and was_unscanned:  # the cursor's line must not vanish into a fold that the scan has just made
            view.reveal(self.pane.position.cursor)
        if place and view and (number := view.number_of(place)) and view.last >= number:
            self._pending_jump = None
            view.reveal(number)
            self.pane.jump(number)

    def open_on_cause(self) -> None:
        """Show the attempt that matters most, with the cursor on the cause."""
        job = self.job
        if job.focus:
            self.show_attempt(job.focus)
        is_in_record = job.cause is not None and any(each.log == job.cause.place.log for each in job.records)
        if self.main_pane.view and (is_in_record or not (job.focus and job.focus.start and job.focus.cause)):
            self.main_pane.jump(self.main_pane.view.last)
        if job.main is None:
            self.pane = self.attempt_pane
        if job.cause:
            self.go_to(job.cause.place)
        elif job.suspects and job.outcome is not Outcome.RUNNING:
            self.go_to(job.suspects[0].place)
        for pane in (self.main_pane, self.attempt_pane):
            if job.cause and pane.view and pane.view is self.prose_view:
                pane.jump(job.cause.place.line)  # both count from the top of the thread

    def show_attempt(self, attempt: Attempt) -> None:
        """Show an attempt's log, and move the main pane to where the attempt begins."""
        self._set_attempt(attempt)
        view = self.main_pane.view
        if view and attempt.start and attempt.start.log == view.log_range.log:
            self.main_pane.jump(attempt.start.line)
        elif view and not attempt.start and attempt.lines:
            self.main_pane.jump(attempt.lines[0])
        elif view and attempt.log and not has_own_log(self.job, attempt):
            self.main_pane.jump(attempt.log.first)
        if self.is_merged:
            self._pending_jump = attempt.start or (LineRef(attempt.log.log, attempt.log.first) if attempt.log else None)

    def visit(self, target: LineRef | Attempt | str) -> None:
        """Show what the user has asked for: a line or an attempt, which stops following, or the file of this name."""
        self.shows_history = self.is_untouched = False
        if not isinstance(target, str):
            self.pause()
        if isinstance(target, LineRef):
            self.go_to(target)
        elif isinstance(target, Attempt):
            self.show_attempt(target)
        else:
            self._open_file(target)

    def go_to(self, place: LineRef) -> None:
        """Put the cursor on a line of any of the job's logs. Line 0 means wherever the user last was in that log."""
        main, options = self.main_range, self.session.view_options
        if place.line and place.line not in self.job.lines_in_shared_logs.get(place.log, [place.line]):
            self.session.view_options = options._replace(is_widened=True)
        if self.is_merged and place.log not in self.session.names_to_merge():
            self.session.view_options = self.session.view_options._replace(is_merged=False)
        if owner := self._attempt_that_owns(place):
            self.show_attempt(owner)
            self.pane = self.attempt_pane
        elif main and main.log == place.log:
            self.pane = self.main_pane
        else:
            self._opened_files.append(place.log)
            self.other_file, self.pane = place.log, self.attempt_pane
        self._pending_jump = place if place.line else None
        self.sync()
        if self.pane is not self.attempt_pane:
            self._show_attempt_at_cursor()

    def go_to_same_moment(self, name: str) -> None:
        """Show another log at the time of the cursor's line or, if that has none, at the job's own."""
        view, row = self.pane.view, self.pane.row
        seconds = (view.time_of(row.first) if view and row else None) or self.job.time
        self._open_file(name)
        if seconds and (other := self.attempt_pane.view) and other.last:
            self.attempt_pane.jump(other.line_at_time(seconds))

    def jump(self, line: int) -> None:
        """Stop following, and put the active pane's cursor on a line."""
        self.pane.jump(line)
        self.cursor_moved()
        self.pause()

    def cursor_moved(self, pane: AnyPaneState | None = None) -> None:
        """Respond to the user's moving a cursor, in a pane that thereby becomes the active one."""
        self.pane = pane or self.pane
        row, view = self.pane.row, self.pane.view
        self.is_untouched, self._pending_jump = False, None
        is_at_end = row and view and row.last == view.last
        if not is_at_end:
            self.pause()
        if self.pane is not self.attempt_pane:
            self._show_attempt_at_cursor()

    def pause(self) -> None:
        """Stop moving the cursor for the user, who has taken over."""
        self.is_untouched, self._pending_jump = False, None
        if self.is_following:
            self.is_following, self.lines_when_paused = False, self.lines_read

    def follow(self) -> None:
        """Stay at the end of the logs, and with the newest attempt from the next `sync` on."""
        self.is_following, self.lines_when_paused, self._synced_job = True, None, None

    def set_view_options(self, view_options: ViewOptions) -> None:
        self.session.view_options = view_options
        self._fill_panes()

    def set_filters(self, filters: Iterable[Filter]) -> None:
        self.is_untouched = False
        self.set_view_options(self.session.view_options._replace(filters=tuple(filters)))
        for pane in (self.main_pane, self.attempt_pane, self.merged_pane):
            pane.position.top = None

    def toggle_filter(self, line_filter: Filter) -> None:
        others = [other for other in self.filters if other != line_filter]
        self.set_filters(others if line_filter in self.filters else [*others, line_filter])

    def set_query(self, query: SearchQuery | None) -> None:
        self.display_options = self.display_options._replace(query=query)
        self._fill_panes()

    def _open_file(self, name: str) -> None:
        self.set_view_options(self.session.view_options._replace(is_merged=False))
        self.go_to(LineRef(name, 0))

    def _is_cursor_unscanned(self) -> bool:
        view, line = self.pane.view, self.pane.position.cursor
        return isinstance(view, LogView) and view.last_scanned < line <= view.last

    def _take_in_job(self) -> None:
        """Find the current attempt and file again in a new diagnosis of the job."""
        job = self.job
        if (self.attempts, self._main) != (job.notable_attempts, self.main_range):
            self.attempts, self._main = job.notable_attempts, self.main_range
            ranges = [self._main, *(attempt.log for attempt in self.attempts)]
            self._main_and_attempt_logs = {log_range.log for log_range in ranges if log_range}
            self._has_attempt_logs = any(has_own_log(job, attempt) for attempt in self.attempts)
            self._newest_attempt = newest_attempt(job) if self.attempts else None
        self.attempts = job.notable_attempts
        self._outputs |= dict.fromkeys(job.output if job.is_live else ())
        self.attempt = same_attempt(job, self.attempt) or job.focus
        if not self.is_following:
            self._stay_with_overwritten_logs()
        elif not self._has_chosen_file:
            self.attempt = job.focus if job.outcome.is_final else same_attempt(job, self._newest_attempt)
            self.other_file = self._output_to_follow()
        if self.other_file not in self.other_files:
            self.other_file = None if self._has_attempt_logs else next(iter(self.other_files), None)

    @property
    def _has_chosen_file(self) -> bool:
        return self.other_file is not None and self.other_file in self._opened_files

    def _output_to_follow(self) -> str | None:
        """The job's own output, unless the latest attempt has a log that tells what is going on."""
        job, attempt = self.job, self.attempt
        is_waiting = job.phase is not None and job.phase.patience is not None
        is_restoring = attempt and attempt.log and attempt.episode == len(job.episodes) - 1 and is_waiting
        if job.output and job.is_live and not is_restoring:
            return job.output[0]
        return None if self._has_attempt_logs and job.outcome is not Outcome.SUCCEEDED else self.other_file

    def _stay_with_overwritten_logs(self) -> None:
        """Keep showing a log that has been overwritten while the user reads it, under the name that it now has."""
        for pane in (self.attempt_pane, self.main_pane):
            view = pane.view
            if view is None or (pane is self.main_pane and pane is not self.pane):
                continue
            name = self.session.snapshot.name_of(view.log)
            if name == view.log_range.log:
                continue
            owner = next((attempt for attempt in self.attempts if attempt.log and attempt.log.log == name), None)
            self._opened_files.append(name)
            self.attempt = owner or self.attempt
            self.other_file = None if owner else name
            self.attempt_pane.remember_position(view, pane.position)
            if pane is self.main_pane:
                self.pane = self.attempt_pane

    def _set_attempt(self, attempt: Attempt) -> None:
        self.attempt = attempt
        if self._has_attempt_logs:
            self.other_file = None
        self._fill_panes()

    def _fill_panes(self) -> None:
        """Give each pane the view that it is to show, and have the reading thread keep those up to date."""
        main, session = self.main_range, self.session
        self.main_pane.view = session.view(main) if main else None
        self._fill_attempt_pane()
        if self.is_merged:
            self.merged_pane.fill(session)
            self.pane = self.merged_pane
        elif main is None:
            self.pane = self.attempt_pane
        elif not self.has_attempt_pane or self.pane is self.merged_pane:
            self.pane = self.main_pane
        panes = [self.pane] if self.is_merged else [self.pane, self.inactive_pane]
        self.prose_view = session.view(self.job.prose) if self.job.prose else None
        shown = (part for pane in panes if pane.view for part in pane.view.parts)
        session.task.views = tuple(dict.fromkeys([*shown, *filter(None, [self.prose_view])]))
        for view in session.task.views:
            view.search(self.display_options.query)

    def _fill_attempt_pane(self) -> None:
        pane, log_range = self.attempt_pane, self._attempt_pane_range()
        if log_range is None:
            pane.view = None
            pane.placeholder = why_no_log(self.attempt) if self.attempt else "Waiting for logs…"
            return
        before = pane.view
        pane.view = self.session.view(log_range) if self.has_attempt_pane else None
        if before and pane.view and before is not pane.view and _shows_same_lines(before, pane.view):
            pane.jump(pane.position_in(before).cursor)
        pane.placeholder = "Opening…"
        if pane.view and pane.view.last and pane.is_first_visit and self.session.snapshot.has_verdict:
            causes = [self.attempt.cause if self.attempt else None, *self.job.causes()]
            lines = (cause.place.line for cause in causes if cause and log_range.holds(cause.place))
            moment = self.job.time if pane.view.log.format.is_shared and log_range.only is None else None
            pane.jump(next(lines, None) or (pane.view.line_at_time(moment) if moment else pane.view.last))

    def _attempt_pane_range(self) -> LogRange | None:
        if name := self.other_file:
            if name in self.job.lines_in_shared_logs:
                return range_of(self.job, name, is_widened=self.session.view_options.is_widened)
            ranges = filter(None, (*self.job.related, *self.job.records, self.job.prose))
            return next((each for each in ranges if each.log == name), LogRange(name))
        return self.attempt.log if self.attempt else None

    def _attempt_that_owns(self, place: LineRef) -> Attempt | None:
        """The attempt whose own log has this line, preferably the current one."""
        for attempt in [self.attempt, *self.attempts]:
            log = attempt.log if attempt and has_own_log(self.job, attempt) else None
            if log and (log.holds(place) or log == LogRange(place.log)):
                return attempt
        return None

    def _show_attempt_at_cursor(self) -> None:
        """Show the attempt that the cursor has entered, in the main pane or the merged one."""
        if not (self.pane.view and (row := self.pane.row)):
            return
        view, line = self.pane.view.locate(row.first)
        place = LineRef(view.log.name, line)
        holding = (attempt for attempt in self.attempts if attempt.log and attempt.log.holds(place))
        attempt = view.annotations.attempts.get(line) or next(holding, None)
        if attempt is None and not self.other_file:
            attempt = latest_attempt_at(self.job, place)
        if attempt and attempt is not self.attempt:
            self._set_attempt(attempt)


def _shows_same_lines(one: LogView, other: LogView) -> bool:
    """Whether two views show the same part of one log, though one may be narrowed or be read by other rules."""
    return one.log.index is other.log.index and one.log_range.first == other.log_range.first
