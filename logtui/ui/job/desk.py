"""Which log is in which pane, and how the two move together."""

from logtui.errors import LogtuiError
from logtui.model import Attempt, Job, Part, Place
from logtui.reports.verdict import why_no_log
from logtui.ui.job.painter import Look
from logtui.ui.job.pane import Pane
from logtui.view.rows import Lens, View
from logtui.view.session import Session


class Desk:
    """The job's story is on the left. On the right is the current attempt's log, or another file."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.story, self.logs = Pane("story"), Pane("logs")
        self.pane = self.story
        """The one that the keys act on."""
        self.look = Look()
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
        self._heading_for: Place | None = None
        self.story.moved_by_mouse = self.logs.moved_by_mouse = self.moved

    @property
    def job(self) -> Job:
        return self.session.job

    @property
    def view(self) -> View:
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
    def has_logs(self) -> bool:
        """Whether there is anything for the right pane."""
        return self._has_attempt_logs or bool(self.other_files) or self.job.main is None

    @property
    def lines_read(self) -> int:
        return sum(document.scanned for document in self.session.reader.documents())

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
        for pane in (self.logs, self.story):
            if pane.view and pane.view.document.name != pane.view.part.log:
                name, position = pane.view.document.name, pane.position
                owner = next((attempt for attempt in self.attempts if attempt.log and attempt.log.log == name), None)
                if pane is self.logs or pane is self.pane:
                    self._opened.append(name)
                    self.attempt, self.other_file = owner or self.attempt, None if owner else name
                    self.logs.adopt(pane.view, position)
                    self.pane = self.logs if pane is self.story else self.pane

    def _fill_panes(self) -> None:
        job, session = self.job, self.session
        self.story.view = session.view(job.main) if job.main else None
        part = self._part_of(self.other_file) if self.other_file else self.attempt.log if self.attempt else None
        self.logs.view = session.view(part) if part and self.has_logs else None
        self.logs.placeholder = (
            "Opening…" if part else why_no_log(self.attempt) if self.attempt else "Waiting for logs…"
        )
        if not self.has_logs or job.main is None:
            self.pane = self.story if job.main else self.logs
        if self.logs.view and self.logs.is_new and self.logs.view.last and part and session.reader.has_verdict:
            causes = (cause.place for cause in [self.attempt and self.attempt.cause, *job.causes()] if cause)
            self.logs.jump(next((place.line for place in causes if part.holds(place)), self.logs.view.last))
        session.on_show = [
            pane.view for pane in (self.pane, self.story if self.pane is self.logs else self.logs) if pane.view
        ]
        for view in session.on_show:
            view.search(self.look.query)

    def _part_of(self, name: str) -> Part:
        return next((part for part in self.job.related if part.log == name), Part(name))

    def open_on_cause(self) -> None:
        job = self.job
        if job.focus:
            self.choose(job.focus)
        if self.story.view and not (job.focus and job.focus.start and job.focus.cause):
            self.story.jump(self.story.view.last)
        if job.cause:
            self.go_to(job.cause.place)

    def choose(self, attempt: Attempt) -> None:
        """Show an attempt's log, and move the story to where it begins."""
        self.attempt, self.other_file = attempt, None if self._has_attempt_logs else self.other_file
        self._fill_panes()
        line = attempt.start.line if attempt.start else attempt.lines[0] if attempt.lines else None
        if self.story.view and line and (not attempt.start or attempt.start.log == self.story.view.part.log):
            self.story.jump(line)

    def open_file(self, name: str) -> None:
        self.go_to(Place(name, 0))

    def go_to(self, place: Place) -> None:
        """Put the cursor on a line of any of the job's logs. Line 0 is wherever the reader was."""
        main = self.job.main
        holders = (a for a in [self.attempt, *self.attempts] if a and a.log and a.log != main)
        owner = next((a for a in holders if a.log and (a.log.holds(place) or a.log == Part(place.log))), None)
        if owner:
            self.choose(owner)
        elif not (main and main.log == place.log):
            self._opened.append(place.log)
            self.other_file = place.log
        self.pane = self.story if not owner and main and main.log == place.log else self.logs
        self._heading_for = place if place.line else None
        self.sync()
        if self.pane is self.story:
            self._follow_story()

    def moved(self, pane: Pane | None = None) -> None:
        """The reader has moved a cursor."""
        self.pane = pane or self.pane
        row, view = self.pane.row, self.pane.view
        self.pause(unless=bool(row and view and row.last == view.last))
        if self.pane is self.story:
            self._follow_story()

    def pause(self, *, unless: bool = False) -> None:
        self.is_untouched, self._heading_for = False, None
        if self.is_following and not unless:
            self.is_following, self.paused_at = False, self.lines_read

    def follow(self) -> None:
        self.is_following, self.paused_at, self._synced = True, None, None

    def set_lens(self, lens: Lens) -> None:
        self.session.lens = lens
        self._fill_panes()

    def set_look(self, look: Look) -> None:
        self.look = look
        self._fill_panes()

    def _follow_story(self) -> None:
        """Show the attempt that the story's cursor has entered."""
        view, row = self.story.view, self.story.row
        if not view or not row:
            return
        place = Place(view.document.name, row.first)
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
