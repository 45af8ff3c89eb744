"""Which log is in which pane, and how the two move together."""

from logtui.errors import LogtuiError
from logtui.model import Attempt, Job, LineRef, LogRange
from logtui.reports.verdict import why_no_log
from logtui.ui.widgets.log_pane import LogPane
from logtui.ui.widgets.row_painter import DisplayOptions
from logtui.view.log_view import LogView, ViewOptions
from logtui.view.session import JobSession


class JobViewState:
    """The job's story is on the left. On the right is the current attempt's log, or another file."""

    def __init__(self, session: JobSession) -> None:
        self.session = session
        self.main_pane, self.attempt_pane = LogPane("main-pane"), LogPane("attempt-pane")
        self.pane = self.main_pane
        """The one that the keys act on."""
        self.display_options = DisplayOptions()
        self.attempts: list[Attempt] = []
        self.attempt: Attempt | None = None
        self.other_file: str | None = None
        self.is_following = False
        self.paused_at: int | None = None
        """How many lines there were when following was paused."""
        self.is_untouched = True
        self._has_attempt_logs = False
        self._own_logs: set[str] = set()
        """The story's and the attempts'."""
        self._opened: list[str] = []
        self._synced: Job | None = None
        self._heading_for: LineRef | None = None
        self.main_pane.moved_by_mouse = self.attempt_pane.moved_by_mouse = self.moved

    @property
    def job(self) -> Job:
        return self.session.job

    @property
    def view(self) -> LogView:
        if self.pane.view is None:
            raise LogtuiError("There is no log in this pane")
        return self.pane.view

    @property
    def other_files(self) -> list[str]:
        """The logs that have a tab of their own, beside the attempts'."""
        job = self.job
        cited = [cause.place.log for cause in (job.cause, *job.other_causes) if cause]
        names = dict.fromkeys([*(part.log for part in job.related), *cited, *self._opened])
        return [name for name in names if name not in self._own_logs and any(file.log == name for file in job.files)]

    @property
    def has_attempt_pane(self) -> bool:
        """Whether there is anything for the right pane."""
        return self._has_attempt_logs or bool(self.other_files) or self.job.main is None

    @property
    def lines_read(self) -> int:
        return self.session.snapshot.lines_read

    def sync(self) -> None:
        """Take in what has been read, without moving a reader's cursor."""
        self.session.sync()
        if self._synced is not self.job:
            self._synced = self.job
            self._take_job()
        self._fill_panes()
        if self._heading_for and self.pane.view and self.pane.view.last >= self._heading_for.line:
            place, self._heading_for = self._heading_for, None
            self.pane.view.reveal(place.line)
            self.pane.jump(place.line)

    def _take_job(self) -> None:
        job, before = self.job, self.attempt
        self.attempts = job.notable_attempts
        self._own_logs = {part.log for part in (job.main, *(attempt.log for attempt in self.attempts)) if part}
        self._has_attempt_logs = any(attempt.log and attempt.log != job.main for attempt in self.attempts)
        same = (
            a
            for a in self.attempts
            if before and (a.episode, a.task, a.number) == (before.episode, before.task, before.number)
        )
        self.attempt = next(same, None) or job.focus
        if self.is_following and self.attempts and not self.other_file:
            self.attempt = (
                job.focus
                if job.outcome.is_final
                else max(reversed(self.attempts), key=lambda a: a.start.line if a.start and a.task else 0)
            )
        elif not self.is_following:
            self._stay_with_overwritten_logs()
        if self.other_file not in self.other_files:
            self.other_file = None if self._has_attempt_logs else next(iter(self.other_files), None)

    def _stay_with_overwritten_logs(self) -> None:
        for pane in (self.attempt_pane, self.main_pane):
            if pane.view and (name := self.session.snapshot.name_of(pane.view.log)) != pane.view.part.log:
                position = pane.position
                owner = next((attempt for attempt in self.attempts if attempt.log and attempt.log.log == name), None)
                if pane is self.attempt_pane or pane is self.pane:
                    self._opened.append(name)
                    self.attempt, self.other_file = owner or self.attempt, None if owner else name
                    self.attempt_pane.adopt(pane.view, position)
                    self.pane = self.attempt_pane if pane is self.main_pane else self.pane

    def _fill_panes(self) -> None:
        job, session = self.job, self.session
        self.main_pane.view = session.view(job.main) if job.main else None
        part = self._part_of(self.other_file) if self.other_file else self.attempt.log if self.attempt else None
        self.attempt_pane.view = session.view(part) if part and self.has_attempt_pane else None
        self.attempt_pane.placeholder = (
            "Opening…" if part else why_no_log(self.attempt) if self.attempt else "Waiting for logs…"
        )
        if not self.has_attempt_pane or job.main is None:
            self.pane = self.main_pane if job.main else self.attempt_pane
        if (
            self.attempt_pane.view
            and self.attempt_pane.is_new
            and self.attempt_pane.view.last
            and part
            and session.snapshot.has_verdict
        ):
            causes = (cause.place for cause in [self.attempt and self.attempt.cause, *job.causes()] if cause)
            self.attempt_pane.jump(
                next((place.line for place in causes if part.holds(place)), self.attempt_pane.view.last)
            )
        session.show(
            pane.view
            for pane in (self.pane, self.main_pane if self.pane is self.attempt_pane else self.attempt_pane)
            if pane.view
        )
        for view in session.on_show:
            view.search(self.display_options.query)

    def _part_of(self, name: str) -> LogRange:
        return next((part for part in self.job.related if part.log == name), LogRange(name))

    def open_on_cause(self) -> None:
        job = self.job
        if job.focus:
            self.choose(job.focus)
        if self.main_pane.view and not (job.focus and job.focus.start and job.focus.cause):
            self.main_pane.jump(self.main_pane.view.last)
        if job.cause:
            self.go_to(job.cause.place)

    def choose(self, attempt: Attempt) -> None:
        """Show an attempt's log, and move the story to where it begins."""
        self.attempt, self.other_file = attempt, None if self._has_attempt_logs else self.other_file
        self._fill_panes()
        line = attempt.start.line if attempt.start else attempt.lines[0] if attempt.lines else None
        if self.main_pane.view and line and (not attempt.start or attempt.start.log == self.main_pane.view.part.log):
            self.main_pane.jump(line)

    def open_file(self, name: str) -> None:
        self.go_to(LineRef(name, 0))

    def go_to(self, place: LineRef) -> None:
        """Put the cursor on a line of any of the job's logs. Line 0 is wherever the reader was."""
        main = self.job.main
        holders = (a for a in [self.attempt, *self.attempts] if a and a.log and a.log != main)
        owner = next((a for a in holders if a.log and (a.log.holds(place) or a.log == LogRange(place.log))), None)
        if owner:
            self.choose(owner)
        elif not (main and main.log == place.log):
            self._opened.append(place.log)
            self.other_file = place.log
        self.pane = self.main_pane if not owner and main and main.log == place.log else self.attempt_pane
        self._heading_for = place if place.line else None
        self.sync()
        if self.pane is self.main_pane:
            self._follow_main_pane()

    def moved(self, pane: LogPane | None = None) -> None:
        """The reader has moved a cursor."""
        self.pane = pane or self.pane
        row, view = self.pane.row, self.pane.view
        self.pause(unless=bool(row and view and row.last == view.last))
        if self.pane is self.main_pane:
            self._follow_main_pane()

    def pause(self, *, unless: bool = False) -> None:
        self.is_untouched, self._heading_for = False, None
        if self.is_following and not unless:
            self.is_following, self.paused_at = False, self.lines_read

    def follow(self) -> None:
        self.is_following, self.paused_at, self._synced = True, None, None

    def set_view_options(self, view_options: ViewOptions) -> None:
        self.session.view_options = view_options
        self._fill_panes()

    def set_display_options(self, display_options: DisplayOptions) -> None:
        self.display_options = display_options
        self._fill_panes()

    def _follow_main_pane(self) -> None:
        """Show the attempt that the story's cursor has entered."""
        view, row = self.main_pane.view, self.main_pane.row
        if not view or not row:
            return
        place = LineRef(view.log.name, row.first)
        attempt = view.notes.attempts.get(row.first) or next(
            (a for a in self.attempts if a.log and a.log.holds(place)), None
        )
        begun = [
            index
            for index, e in enumerate(self.job.episodes)
            if e.start and e.start.log == place.log and e.start <= place
        ]
        if not attempt and begun and not self.other_file:
            tries = [a for a in self.attempts if a.episode == begun[-1] and a.lines]
            attempt = next(
                (a for a in reversed(tries) if a.lines and a.lines[0] <= row.first), tries[0] if tries else None
            )
        if attempt and attempt is not self.attempt:
            self.attempt, self.other_file = attempt, None if self._has_attempt_logs else self.other_file
            self._fill_panes()
