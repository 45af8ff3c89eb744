"""The screen for one job: its layout, and how it responds to what has been read."""

import time
from contextlib import suppress

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from logtui.model import Outcome
from logtui.sources.read_timeout import StalledError
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.commands.compare import CompareCommands
from logtui.ui.commands.display import DisplayCommands
from logtui.ui.commands.filters import FilterCommands
from logtui.ui.commands.job_dialogs import JobDialogCommands
from logtui.ui.commands.log_movement import LogMovementCommands
from logtui.ui.commands.mouse import MouseHandlers
from logtui.ui.commands.search import SearchCommands
from logtui.ui.commands.sharing import SharingCommands
from logtui.ui.commands.teaching import TeachingCommands
from logtui.ui.commands.trace import TraceCommands
from logtui.ui.job_state import JobViewState
from logtui.ui.pane_sizes import PaneSizes
from logtui.ui.styled_text import progress_bar, styled
from logtui.ui.widgets import pane_titles
from logtui.ui.widgets.bottom_line import Hint
from logtui.ui.widgets.filter_bar import FilterBar
from logtui.ui.widgets.job_header import ROOMY_HEIGHT, TitleBar, VerdictPanel
from logtui.ui.widgets.line_detail import LineDetail
from logtui.ui.widgets.log_pane import AnyPane
from logtui.ui.widgets.timeline import TimelineBar
from logtui.view.attempts import find_attempt
from logtui.view.session import JobSession

_SIDE_BY_SIDE_WIDTH = 110
_BOXED_HEIGHT = 36
_FIXED_ROWS = 3
"""The rows of the title bar, the timeline and the bottom line."""
_DETAIL_ROWS = 2
_PROGRESS_BAR_BYTES = 1 << 24
"""The size of job above which folding and searching take long enough to show their progress."""


class JobScreen(
    LogMovementCommands,
    DisplayCommands,
    SearchCommands,
    FilterCommands,
    JobDialogCommands,
    TraceCommands,
    CompareCommands,
    SharingCommands,
    TeachingCommands,
    MouseHandlers,
):
    """A job's verdict above two panes of its logs. Its commands come from the classes that it inherits."""

    KEYS = keys.JOB
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, session: JobSession, *, can_go_back: bool) -> None:
        super().__init__(JobViewState(session), can_go_back=can_go_back)
        self.background_tasks = [session.task]
        self._title_bar = TitleBar()
        self._verdict = VerdictPanel()
        self._timeline = TimelineBar()
        self._filter_bar = FilterBar()
        self._panes = Container(self.state.main_pane, self.state.attempt_pane, self.state.merged_pane, id="panes")
        self._pane_sizes = PaneSizes(self.state.main_pane, self.state.attempt_pane)
        self._spare_rows = 0
        """How many rows the panes would leave empty if the verdict were brief."""
        self._line_detail = LineDetail()
        self._outcome: Outcome | None = None
        """The outcome that was last shown, or None until there is a verdict."""
        self._phase_text = ""
        self._phase_began: float | None = None
        """When the job was seen to enter its phase, or None if it was in it already when the screen opened."""
        self._file_events_seen = 0
        self._has_gone_to_provisional = False
        self._lines_at_first_verdict = 0

    def compose(self) -> ComposeResult:
        # With the header's height known from the start, the panes are laid out and painted only once.
        with suppress(StalledError):
            self._update_and_draw_header()
            self._draw_line_detail()
        yield from (self._title_bar, self._verdict, self._timeline, self._filter_bar, self._panes, self._line_detail)
        yield self.bottom_line

    def draw(self) -> None:
        self._update_and_draw_header()
        self._draw_panes()
        self._draw_line_detail()  # after the panes, which may move the cursor as they follow
        self.app.worker.wake()  # drawing may have asked for another log, filter or merge

    def status(self) -> str:
        return self.search_status()

    def hints(self) -> list[Hint]:
        hints, cause = super().hints(), self.state.job.cause
        if self.state.is_merged or len(self.state.job.files) - len(self.state.job.records) < 2:
            hints = [hint for hint in hints if hint.action != "merge"]
        if len(self.state.attempts) < 2:
            hints = [hint for hint in hints if hint.action != "next_attempt"]
        if cause and not cause.known:
            hints.insert(0, self.hint("teach", "teach"))
        if (attempt := self.state.attempt) and attempt.job and attempt.job.path:
            hints.insert(1, self.hint("its job", "task_job"))
        return hints

    def cause_key(self) -> str | None:
        return next((cause.key for cause in self.state.session.snapshot.job.grouped_causes), None)

    def tick(self) -> None:
        super().tick()
        if self.state.job.phase:
            self._draw_header()

    def action_back(self) -> None:
        """Undo the nearest thing: a selection, a search, a filter set here, merging, the zoom, the job itself."""
        state, filters = self.state, self.state.session.view_options.filters
        if state.pane.position.anchor is not None:
            state.pane.position.anchor = None
        elif state.display_options.query is not None:
            self.clear_search()
        elif filters and filters[-1] not in self.app.request.view_options.filters:
            self.action_unfilter()
        elif state.is_merged:
            self.action_merge()
        elif state.is_zoomed:
            state.is_zoomed = False
        elif self.can_go_back:
            self.app.pop_screen()

    def _update_and_draw_header(self) -> None:
        """Take in the newest snapshot, and draw all that decides how much room the panes get."""
        self.state.sync()
        if self.state.session.snapshot.has_verdict:
            self._respond_to_verdict()
            self._report_file_events()
            self.report_lesson()
        else:
            self._go_to_provisional_cause()
        self.open_draft()
        self.drop_failed_search()
        if not self.drop_failed_filters():
            self.go_to_pending_match()
        self._filter_bar.draw(self.state.session.view_options, self.keymap.key("unfilter"))
        self._draw_header()
        self._arrange_panes()

    @property
    def _wants_detail(self) -> bool:
        """Whether to show the cursor's line below the panes. A small screen does so only once the user has moved."""
        return self.app.size.height >= ROOMY_HEIGHT or not self.state.is_untouched

    def _draw_line_detail(self) -> None:
        pane, query = self.state.pane, self.state.display_options.query
        if self._wants_detail:
            fold_key = "Enter" if "Enter" in self.keymap.all_keys("fold") else self.keymap.key("fold")
            self._line_detail.draw(pane.view, pane.row, query, fold_key)
        else:
            self._line_detail.show_text([])

    def _respond_to_verdict(self) -> None:
        """Open on the first verdict, and start to follow a job that turns out to be running."""
        state, job = self.state, self.state.job
        phase_text = job.phase.text if job.phase else ""
        has_grown = state.lines_read > self._lines_at_first_verdict
        if self._outcome is None:
            self._phase_text, self._lines_at_first_verdict = phase_text, state.lines_read
            if state.is_untouched:
                self._go_to_starting_point()
        elif has_grown and state.is_untouched and not state.is_following and not self._outcome.is_final:
            state.follow()  # nothing said that the job was running, but it writes
            state.sync()
        self._outcome = job.outcome
        if phase_text != self._phase_text:
            self._phase_text, self._phase_began = phase_text, time.time()

    def _go_to_provisional_cause(self) -> None:
        """Show the line of a provisional cause as soon as its number is known, unless the user has moved."""
        provisional = self.state.session.snapshot.provisional
        if provisional and provisional.has_line_numbers and not self._has_gone_to_provisional:
            self._has_gone_to_provisional = True
            if self.state.is_untouched:
                self.state.go_to(provisional.cause.place)

    def _report_file_events(self) -> None:
        file_events = self.state.session.snapshot.file_events
        if file_events.total > self._file_events_seen:
            self._file_events_seen = file_events.total
            self.show_message(file_events.latest[-1])

    def _go_to_starting_point(self) -> None:
        """Show the attempt that was asked for, the end of a job that goes on, or else the cause."""
        state, request = self.state, self.app.request
        is_piping = not all(stream.has_ended() for stream in request.finder.streams)
        should_follow = request.follow or is_piping or state.job.outcome is Outcome.RUNNING
        state.open_on_cause()
        try:
            if request.attempt:
                state.show_attempt(find_attempt(state.job, request.attempt))
                state.pane = state.attempt_pane if state.has_attempt_pane else state.main_pane
            elif should_follow:
                state.follow()
                state.sync()
            if request.against:
                self.call_later(self.run_action, "compare")
        except LogtuiError as error:
            self.show_message(str(error))

    def _arrange_panes(self) -> None:
        """Choose the panes to show and their sizes, and give the verdict any rows that they would leave empty."""
        state, (width, height) = self.state, self.app.size
        are_stacked = width < _SIDE_BY_SIDE_WIDTH
        self._panes.set_class(are_stacked, "stacked")
        is_alone = state.is_zoomed or state.is_merged
        panes: list[tuple[AnyPane, bool]] = [
            (state.main_pane, state.job.main is not None),
            (state.attempt_pane, state.has_attempt_pane),
            (state.merged_pane, state.is_merged),
        ]
        for pane, has_content in panes:
            pane.is_active = pane is state.pane
            pane.display = has_content and (pane.is_active or not is_alone)
            pane.is_boxed = not are_stacked or height >= _BOXED_HEIGHT
        rows_below = _DETAIL_ROWS if self._wants_detail else 0
        room = max(1, height - _FIXED_ROWS - self._verdict.brief_height - rows_below)
        spare_rows = self._pane_sizes.arrange(width, room, are_stacked=are_stacked)
        # The verdict keeps its height while filters, the zoom and merging come and go.
        if spare_rows != self._spare_rows and not (is_alone or state.session.view_options.filters):
            self._spare_rows = spare_rows
            self._draw_header()

    def _draw_header(self) -> None:
        job = self.state.job
        self._title_bar.draw(job, self._activity(), has_verdict=self._outcome is not None)
        if self._outcome is None:
            self._verdict.draw_while_reading(job, self.state.session.snapshot.provisional)
        else:
            self._verdict.draw(job, self._phase_began, self.app.history, self._tip(), self._spare_rows)
            self._timeline.draw(job)

    def _tip(self) -> str:
        """A sentence on what the user can do about a cause that no rule knows. Empty for any other cause."""
        cause, key = self.state.job.cause, self.keymap.key
        if not cause or cause.known or cause.is_chosen:
            return ""
        return f"{key('teach')} makes a rule of a line; {key('choose_cause')} makes a line the cause."

    def _activity(self) -> Text:
        """A progress bar, or a word on following, for the right end of the title bar."""
        state, session, palette = self.state, self.state.session, self.palette
        total = session.snapshot.total_bytes
        if self._outcome is None:
            return progress_bar(
                f"reading {formatting.size(total)}", session.snapshot.bytes_read / max(1, total), palette
            )
        progress = min((view.progress for view in session.task.views), default=1.0)
        if progress < 0.99 and total > _PROGRESS_BAR_BYTES:
            is_searching = state.display_options.query or session.view_options.filters
            return progress_bar("searching" if is_searching else "folding", progress, palette)
        if state.lines_when_paused is not None:
            new = state.lines_read - state.lines_when_paused
            news = f" · {formatting.count(new, 'new line')}" if new > 0 else ""
            return styled((f"paused{news} · {self.keymap.key('follow')} ", palette["warning"]))
        return styled(("following " if state.is_following else "", palette["key"]))

    def _draw_panes(self) -> None:
        state, main, other = self.state, self.state.main_pane, self.state.attempt_pane
        options, attempt = state.display_options, state.attempt
        if main.display:
            main.draw(pane_titles.main_title(state, self.palette), options, attempt, follow=state.is_following)
        widen_key = self.keymap.key("widen")
        if state.merged_pane.display:
            title = pane_titles.merged_title(state, self.palette, widen_key)
            state.merged_pane.draw(title, options, attempt, follow=state.is_following)
        if other.display:
            title, other.tabs = pane_titles.tab_bar(state, self.palette, other.size.width, widen_key)
            place = attempt.cause.place if attempt and attempt.cause and not state.other_file else None
            cause = place.line if place and other.view and other.view.log_range.holds(place) else None
            other.draw(title, options, attempt, follow=state.is_following, cause=cause)
