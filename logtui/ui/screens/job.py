"""The layout of the job screen, and what is drawn where."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from rich.cells import chop_cells
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container

from logtui import formatting, limits
from logtui.errors import LogtuiError
from logtui.model import Outcome
from logtui.sources.read_timeout import StalledError
from logtui.ui import keys
from logtui.ui.commands.browsing import Browsing
from logtui.ui.commands.movement import Moving
from logtui.ui.commands.search import Searching
from logtui.ui.commands.sharing import Sharing
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import BaseScreen
from logtui.ui.widgets import job_header, pane_titles
from logtui.ui.widgets.bottom_line import Hint
from logtui.ui.widgets.canvas import Canvas, fitted, progress_bar, safe, spread, styled
from logtui.view.attempts import find_attempt
from logtui.view.session import JobSession

_SIDE_BY_SIDE = 110
_BOXED_HEIGHT = 36


class JobScreen(BaseScreen):
    KEYS = keys.JOB
    DEFAULT_CSS = """
    JobScreen #title { height: 1; background: $panel; }
    JobScreen #verdict, JobScreen #timeline, JobScreen #filters { height: 0; }
    JobScreen #detail { height: 2; }
    JobScreen #panes { height: 1fr; layout: horizontal; }
    JobScreen LogPane { width: 1fr; height: 1fr; }
    JobScreen #panes.stacked { layout: vertical; }
    JobScreen #panes.stacked #main-pane { height: 2fr; }
    JobScreen #panes.stacked #attempt-pane { height: 3fr; }
    """

    def __init__(self, session: JobSession, *, can_go_back: bool) -> None:
        super().__init__()
        self.background_task = session.task
        self.state = state = JobViewState(session)
        self._can_go_back = can_go_back
        self._searching = Searching(self, state)
        self.helpers = [Moving(self, state), self._searching, Sharing(self, state), Browsing(self, state)]
        self._title, self._verdict, self._timeline = Canvas(id="title"), Canvas(id="verdict"), Canvas(id="timeline")
        self._filters, self._detail = Canvas(id="filters"), Canvas(id="detail")
        self._panes = Container(state.main_pane, state.attempt_pane, id="panes")
        self._filter_targets: Sequence[tuple[int, Callable[[], object]]] = ()
        self._is_zoomed = False
        self._outcome: Outcome | None = None
        """None until there is a verdict."""
        self._phase: tuple[str, float | None] = ("", None)
        self._file_events_seen = 0
        self._lines_at_first = 0
        self._drawn_for: object = None

    def compose(self) -> ComposeResult:
        # With the header's height known from the start, the panes are laid out and painted only once.
        with suppress(StalledError):
            self._draw_frame()
        yield from (self._title, self._verdict, self._timeline, self._filters, self._panes, self._detail)
        yield self.bottom

    def status(self) -> str:
        return self._searching.status()

    def hints(self) -> Iterator[Hint]:
        *usual, leave = super().hints()
        back = Hint(
            keys.key_names(keys.BACK, self.host.request.settings.keys)[0], "back", partial(self.action_command, "back")
        )
        yield from (*usual, back if self._can_go_back else leave)

    def tick(self) -> None:
        super().tick()
        if self.state.job.phase:
            self._draw_header()

    def _draw_frame(self) -> None:
        state, has_verdict = self.state, self.state.session.snapshot.has_verdict
        state.sync()
        if has_verdict:
            self._react()
        self._searching.settle()
        self._arrange()
        self._draw_header()
        self._draw_filters()

    def draw(self) -> None:
        state = self.state
        self._draw_frame()
        self._draw_panes()
        self._draw_detail()
        if (
            not state.session.task.requests.empty()
            or any(view.progress < 1 for view in state.session.on_show)
            or not state.pane.view
        ):
            self.host.worker.wake()

    def do_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed

    def do_back(self) -> None:
        """Undo the nearest thing: a selection, a search, a filter set here, the zoom, and then the job itself."""
        position, filters = self.state.pane.position, self.state.session.view_options.filters
        if position.anchor is not None:
            position.anchor = None
        elif self._searching.clear():
            pass
        elif filters and filters[-1] not in self.host.request.view_options.filters:
            self._searching.do_unfilter()
        elif self._is_zoomed:
            self._is_zoomed = False
        elif self._can_go_back:
            self.app.pop_screen()
            self.host.retask()

    def on_click(self, event: events.Click) -> None:
        job = self.state.job
        if event.widget is self._verdict:
            self.action_command("verdict")
        elif event.widget is self._timeline and job.timeline:
            self.state.pause()
            self.perform(
                partial(self.state.go_to, job_header.Timeline(job, self.app.size.width).moment_at(event.x).place)
            )
        elif event.widget is self._filters and (
            target := next((t for end, t in self._filter_targets if event.x < end), None)
        ):
            self.perform(target)

    def _react(self) -> None:
        """Do what a first or a new verdict calls for."""
        state, job, request = self.state, self.state.job, self.host.request
        phase = job.phase.text if job.phase else ""
        if self._outcome is None:
            self._phase = phase, None
            self._open(
                request.follow
                or job.outcome is Outcome.RUNNING
                or not all(stream.has_ended() for stream in request.finder.streams)
            )
        elif job.outcome is Outcome.FAILED and self._outcome is not Outcome.FAILED:
            self.app.bell()
        elif (
            state.is_untouched
            and not state.is_following
            and not self._outcome.is_final
            and state.lines_read > self._lines_at_first
        ):
            state.follow()  # nothing said that the job was running, but it writes
            state.sync()
        self._outcome = job.outcome
        if phase != self._phase[0]:
            self._phase = phase, time.time()
        file_events = state.session.snapshot.file_events
        if file_events.total > self._file_events_seen:
            self._file_events_seen = file_events.total
            self.say(file_events.latest[-1])

    def _open(self, follow: bool) -> None:
        state, request = self.state, self.host.request
        self._lines_at_first = state.lines_read
        if not state.is_untouched:
            return
        state.open_on_cause()
        try:
            if request.attempt:
                state.choose(find_attempt(state.job, request.attempt))
                state.pane = state.attempt_pane if state.has_attempt_pane else state.main_pane
            elif follow:
                state.follow()
                state.sync()
            if request.against and (compare := self.handler("compare")):
                self.call_later(self.perform, compare)
        except LogtuiError as error:
            self.say(str(error))

    def _arrange(self) -> None:
        state, (width, height) = self.state, self.app.size
        self._panes.set_class(width < _SIDE_BY_SIDE, "stacked")
        for pane, has_content in (
            (state.main_pane, state.job.main is not None),
            (state.attempt_pane, state.has_attempt_pane),
        ):
            pane.display = has_content and (pane is state.pane or not self._is_zoomed)
            pane.is_active = pane is state.pane
            pane.is_boxed = width >= _SIDE_BY_SIDE or height >= _BOXED_HEIGHT

    def _draw_header(self) -> None:
        job, palette, (width, height) = self.state.job, self.palette, self.app.size
        if self._outcome is None:
            title = spread(styled((f" {job.id}", palette["strong"])), self._activity(), width)
            self._title.show_text([title])
            self._verdict.show_text([styled((" Reading; the verdict comes when the end is reached", palette["muted"]))])
            return
        self._title.show_text([job_header.title_line(job, self._activity(), palette, width)])
        basis = (job, palette, self.app.size, job.phase and job_header.phase_words(job.phase, self._phase[1]))
        if basis != self._drawn_for:
            self._drawn_for = basis
            self._verdict.show_text(job_header.verdict_lines(job, self._phase[1], palette, width, height))
            self._timeline.show_text([job_header.Timeline(job, width).text(palette)] if len(job.timeline) > 1 else [])

    def _activity(self) -> Text:
        state, palette = self.state, self.palette
        done, total = state.session.snapshot.bytes_read, state.session.snapshot.bytes_in_all
        if self._outcome is None:
            return progress_bar(f"reading {formatting.size(total)}", done / max(1, total), palette)
        if (slowest := min((view.progress for view in state.session.on_show), default=1.0)) < 0.99 and total > 1 << 24:
            is_sifting = state.display_options.query or state.session.view_options.filters
            return progress_bar("searching" if is_sifting else "folding", slowest, palette)
        if state.paused_at is not None:
            new = state.lines_read - state.paused_at
            return styled(
                (f"paused · {formatting.count(new, 'new line')} · F " if new > 0 else "paused · F ", palette["warning"])
            )
        return styled(("following " * state.is_following, palette["key"]))

    def _draw_filters(self) -> None:
        view_options, palette = self.state.session.view_options, self.palette
        text, targets = styled((" Filters: ", palette["muted"])), []
        for filter_ in view_options.filters:
            text += styled(
                (f" {formatting.shorten(str(filter_), 40)} × ", palette["accent"] + palette["cursor"]),
                (" ", palette["text"]),
            )
            targets.append((text.cell_len, partial(self._searching.remove, filter_)))
        self._filter_targets = targets
        context = (
            f"{formatting.count(view_options.context_lines, 'line')} of context · "
            if view_options.context_lines
            else ""
        )
        text += styled((f"{context}Backspace takes one off", palette["muted"]))
        self._filters.show_text([fitted(text, self.app.size.width)] if view_options.filters else [])

    def _draw_panes(self) -> None:
        state, palette = self.state, self.palette
        for pane in (state.main_pane, state.attempt_pane):
            if not pane.display:
                continue
            if pane is state.attempt_pane:
                title, pane.title_targets = pane_titles.tab_bar(state, palette, pane.size.width)
            else:
                title = pane_titles.main_title(state, palette)
            cause = (
                state.attempt.cause if pane is state.attempt_pane and state.attempt and not state.other_file else None
            )
            pane.draw(
                title,
                state.display_options,
                state.attempt,
                (cause.place.line if cause else 0) if state.is_following else None,
            )

    def _draw_detail(self) -> None:
        """The cursor's whole line, as the file has it."""
        (width, height), pane, palette = self.app.size, self.state.pane, self.palette
        row, view = pane.row, pane.view
        text = Text()
        if view and row and row.is_folded and row.fold:
            text = styled(
                (
                    f"Lines {row.first:,} to {row.last:,}: {view.describe(row.fold)[:600]}. Enter opens them.",
                    palette["muted"],
                )
            )
        elif view and row:
            original = safe(formatting.shorten(view.log.index.original(row.first), limits.LINE_CHARACTERS))
            text = styled((formatting.shorten(original, (width - 2) * max(3, height // 5)), palette["text"]))
            for start, end in (
                self.state.display_options.query.spans(text.plain) if self.state.display_options.query else ()
            ):
                text.stylize(palette["match"], start, end)
        self._detail.show_text(_chopped(text, width - 2), least=2)


def _chopped(text: Text, width: int) -> Iterator[Text]:
    start = 0
    for piece in chop_cells(text.plain, max(2, width)):
        yield Text(" ") + text[start : (start := start + len(piece))]
