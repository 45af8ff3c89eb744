"""What the job screen is showing: which log is in which pane, and how the two panes move together."""

from logtui.errors import LogtuiError
from logtui.model import Attempt, Job, LineRef, LogRange, Outcome
from logtui.reports.verdict import why_no_log
from logtui.ui.widgets.log_pane import LogPane
from logtui.ui.widgets.row_painter import DisplayOptions
from logtui.view.log_view import LogView, ViewOptions
from logtui.view.session import JobSession


class JobViewState:
    """The state of the job screen, which commands change and the screen draws.

    The main pane has the job's main log. The attempt pane has the current attempt's log, or another file.
    """

    def __init__(self, session: JobSession) -> None:
        self.session = session
        self.main_pane, self.attempt_pane = LogPane("main-pane"), LogPane("attempt-pane")
        self.pane = self.main_pane
        """The pane that the keys act on."""
        self.display_options = DisplayOptions()
        self.attempts: list[Attempt] = []
        """The attempts that the user can step through."""
        self.attempt: Attempt | None = None
        self.other_file: str | None = None
        """The file that the attempt pane shows in place of the attempt's log, if any."""
        self.is_zoomed = False
        self.is_following = False
        self.lines_when_paused: int | None = None
        """How many lines had been read when following was paused, or None if it is not paused."""
        self.is_untouched = True
        """Whether the user has not moved yet, so that logtui may still choose what to show."""
        self._has_attempt_logs = False
        self._main_and_attempt_logs: set[str] = set()
        self._opened_files: list[str] = []
        self._synced_job: Job | None = None
        self._pending_jump: LineRef | None = None
        """A line to go to as soon as its file has been read that far."""

    @property
    def job(self) -> Job:
        return self.session.job

    @property
    def view(self) -> LogView:
        """The active pane's view, for a command that needs one."""
        return self.require_view()

    @property
    def inactive_pane(self) -> LogPane:
        return self.attempt_pane if self.pane is self.main_pane else self.main_pane

    @property
    def other_files(self) -> list[str]:
        """The logs that have a tab of their own beside the attempts': related, cited, or opened by the user."""
        job = self.job
        cited = [cause.place.log for cause in (job.cause, *job.other_causes, *job.suspects_to_show) if cause]
        names = dict.fromkeys([*(related.log for related in job.related), *cited, *self._opened_files])
        return [
            name
            for name in names
            if name not in self._main_and_attempt_logs and any(file.log == name for file in job.files)
        ]

    @property
    def has_attempt_pane(self) -> bool:
        """Whether there is anything for the attempt pane to show."""
        return self._has_attempt_logs or bool(self.other_files) or self.job.main is None

    @property
    def lines_read(self) -> int:
        return self.session.snapshot.lines_read

    def require_view(self) -> LogView:
        """The active pane's view. If it has none, `LogtuiError` says so."""
        if self.pane.view is None:
            raise LogtuiError("There is no log in this pane")
        return self.pane.view

    def sync(self) -> None:
        """Take in the newest snapshot, and leave the user's cursor where it is."""
        self.session.sync()
        if self._synced_job is not self.job:
            self._synced_job = self.job
            self._take_in_job()
        self._fill_panes()
        view, place = self.pane.view, self._pending_jump
        if place and view and view.last >= place.line:
            self._pending_jump = None
            view.reveal(place.line)
            self.pane.jump(place.line)

    def open_on_cause(self) -> None:
        """Show what a user wants to see first: the attempt that matters most, and the cause."""
        job = self.job
        if job.focus:
            self.show_attempt(job.focus)
        is_in_account = job.cause is not None and any(each.log == job.cause.place.log for each in job.accounts)
        if self.main_pane.view and (is_in_account or not (job.focus and job.focus.start and job.focus.cause)):
            self.main_pane.jump(self.main_pane.view.last)
        if job.cause:
            self.go_to(job.cause.place)
        elif job.suspects and job.outcome is not Outcome.RUNNING:
            self.go_to(job.suspects[0].place)

    def show_attempt(self, attempt: Attempt) -> None:
        """Show an attempt's log, and move the main pane to where the attempt begins."""
        self._set_attempt(attempt)
        view = self.main_pane.view
        if view and attempt.start and attempt.start.log == view.log_range.log:
            self.main_pane.jump(attempt.start.line)
        elif view and not attempt.start and attempt.lines:
            self.main_pane.jump(attempt.lines[0])

    def open_file(self, name: str) -> None:
        self.go_to(LineRef(name, 0))

    def go_to(self, place: LineRef) -> None:
        """Put the cursor on a line of any of the job's logs. Line 0 means wherever the user last was in that log."""
        main = self.job.main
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
        if self.pane is self.main_pane:
            self._show_attempt_at_cursor()

    def jump(self, line: int) -> None:
        """Stop following, and put the active pane's cursor on a line."""
        self.pane.jump(line)
        self.cursor_moved()
        self.pause()

    def cursor_moved(self, pane: LogPane | None = None) -> None:
        """Respond to the user's moving a cursor, in a pane that thereby becomes the active one."""
        self.pane = pane or self.pane
        row, view = self.pane.row, self.pane.view
        self.is_untouched, self._pending_jump = False, None
        is_at_end = row and view and row.last == view.last
        if not is_at_end:
            self.pause()
        if self.pane is self.main_pane:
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

    def set_display_options(self, display_options: DisplayOptions) -> None:
        self.display_options = display_options
        self._fill_panes()

    def _take_in_job(self) -> None:
        """Find the current attempt and file again in a new diagnosis of the job."""
        job = self.job
        self.attempts = job.notable_attempts
        ranges = [job.main, *(attempt.log for attempt in self.attempts)]
        self._main_and_attempt_logs = {log_range.log for log_range in ranges if log_range}
        self._has_attempt_logs = any(attempt.log and attempt.log != job.main for attempt in self.attempts)
        self.attempt = self._same_attempt(self.attempt) or job.focus
        if not self.is_following:
            self._stay_with_overwritten_logs()
        elif self.attempts and not self.other_file:
            self.attempt = job.focus if job.outcome.is_final else self._newest_attempt()
        if self.other_file not in self.other_files:
            self.other_file = None if self._has_attempt_logs else next(iter(self.other_files), None)

    def _same_attempt(self, old: Attempt | None) -> Attempt | None:
        """What an attempt of an earlier diagnosis has become."""
        if old is None:
            return None
        identity = old.episode, old.task, old.number
        return next((new for new in self.attempts if (new.episode, new.task, new.number) == identity), None)

    def _newest_attempt(self) -> Attempt:
        """The task's try that started last or, where there are no tasks, the last attempt."""
        return max(reversed(self.attempts), key=lambda each: each.start.line if each.start and each.task else 0)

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
        main, session = self.job.main, self.session
        self.main_pane.view = session.view(main) if main else None
        self._fill_attempt_pane()
        if main is None:
            self.pane = self.attempt_pane
        elif not self.has_attempt_pane:
            self.pane = self.main_pane
        session.show(pane.view for pane in (self.pane, self.inactive_pane) if pane.view)
        for view in session.shown_views:
            view.search(self.display_options.query)

    def _fill_attempt_pane(self) -> None:
        pane, log_range = self.attempt_pane, self._attempt_pane_range()
        if log_range is None:
            pane.view = None
            pane.placeholder = why_no_log(self.attempt) if self.attempt else "Waiting for logs…"
            return
        pane.view = self.session.view(log_range) if self.has_attempt_pane else None
        pane.placeholder = "Opening…"
        if pane.view and pane.view.last and pane.is_first_visit and self.session.snapshot.has_verdict:
            causes = [self.attempt.cause if self.attempt else None, *self.job.causes()]
            lines = (cause.place.line for cause in causes if cause and log_range.holds(cause.place))
            pane.jump(next(lines, pane.view.last))

    def _attempt_pane_range(self) -> LogRange | None:
        if name := self.other_file:
            own_lines = (*self.job.related, *self.job.accounts)
            return next((each for each in own_lines if each.log == name), LogRange(name))
        return self.attempt.log if self.attempt else None

    def _attempt_that_owns(self, place: LineRef) -> Attempt | None:
        """The attempt whose own log has this line, preferably the current one."""
        for attempt in [self.attempt, *self.attempts]:
            log = attempt.log if attempt else None
            if log and log != self.job.main and (log.holds(place) or log == LogRange(place.log)):
                return attempt
        return None

    def _show_attempt_at_cursor(self) -> None:
        """Show the attempt that the main pane's cursor has entered."""
        view, row = self.main_pane.view, self.main_pane.row
        if not view or not row:
            return
        place = LineRef(view.log.name, row.first)
        holding = (attempt for attempt in self.attempts if attempt.log and attempt.log.holds(place))
        attempt = view.annotations.attempts.get(row.first) or next(holding, None)
        if attempt is None and not self.other_file:
            attempt = self._latest_attempt_of_episode(place)
        if attempt and attempt is not self.attempt:
            self._set_attempt(attempt)

    def _latest_attempt_of_episode(self, place: LineRef) -> Attempt | None:
        """Of the episode that a line is in, the last attempt that had begun by then, or else its first."""
        begun = [
            index
            for index, episode in enumerate(self.job.episodes)
            if episode.start and episode.start.log == place.log and episode.start <= place
        ]
        if not begun:
            return None
        attempts = [attempt for attempt in self.attempts if attempt.episode == begun[-1] and attempt.lines]
        earlier = (attempt for attempt in reversed(attempts) if attempt.lines and attempt.lines[0] <= place.line)
        return next(earlier, attempts[0] if attempts else None)
