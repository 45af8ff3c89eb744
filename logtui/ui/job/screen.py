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

from logtui import words
from logtui.errors import LogtuiError
from logtui.model import Outcome
from logtui.reading import limits
from logtui.reading.patience import StalledError
from logtui.ui import keys
from logtui.ui.base import BaseScreen
from logtui.ui.bottom import Hint
from logtui.ui.canvas import Canvas, fitted, progress_bar, safe, spread, styled
from logtui.ui.job import header, tabs
from logtui.ui.job.browsing import Browsing
from logtui.ui.job.desk import Desk
from logtui.ui.job.moving import Moving
from logtui.ui.job.searching import Searching
from logtui.ui.job.sharing import Sharing
from logtui.view.session import Session, find_attempt

_SIDE_BY_SIDE = 110
_BOXED_HEIGHT = 36


class JobScreen(BaseScreen):
    KEYS = keys.JOB
    DEFAULT_CSS = """
    JobScreen #title { height: 1; background: $panel; }
    JobScreen #verdict, JobScreen #timeline, JobScreen #filters { height: 0; }
    JobScreen #detail { height: 2; }
    JobScreen #panes { height: 1fr; layout: horizontal; }
    JobScreen Pane { width: 1fr; height: 1fr; }
    JobScreen #panes.stacked { layout: vertical; }
    JobScreen #panes.stacked #story { height: 2fr; }
    JobScreen #panes.stacked #logs { height: 3fr; }
    """

    def __init__(self, session: Session, *, can_go_back: bool) -> None:
        super().__init__()
        self.background_task = session
        self.desk = desk = Desk(session)
        self._can_go_back = can_go_back
        self._searching = Searching(self, desk)
        self.helpers = [Moving(self, desk), self._searching, Sharing(self, desk), Browsing(self, desk)]
        self._title, self._verdict, self._timeline = Canvas(id="title"), Canvas(id="verdict"), Canvas(id="timeline")
        self._filters, self._detail = Canvas(id="filters"), Canvas(id="detail")
        self._panes = Container(desk.story, desk.logs, id="panes")
        self._filter_targets: Sequence[tuple[int, Callable[[], object]]] = ()
        self._is_zoomed = False
        self._outcome: Outcome | None = None
        """None until there is a verdict."""
        self._phase: tuple[str, float | None] = ("", None)
        self._happenings = 0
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
        if self.desk.job.phase:
            self._draw_header()

    def _draw_frame(self) -> None:
        desk, has_verdict = self.desk, self.desk.session.reader.has_verdict
        desk.sync()
        if has_verdict:
            self._react()
        self._searching.settle()
        self._arrange()
        self._draw_header()
        self._draw_filters()

    def draw(self) -> None:
        desk = self.desk
        self._draw_frame()
        self._draw_panes()
        self._draw_detail()
        if desk.session.chore or any(view.progress < 1 for view in desk.session.on_show) or not desk.pane.view:
            self.host.pump.wake()

    def do_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed

    def do_back(self) -> None:
        """Undo the nearest thing: a selection, a search, a filter set here, the zoom, and then the job itself."""
        position, filters = self.desk.pane.position, self.desk.session.lens.filters
        if position.anchor is not None:
            position.anchor = None
        elif self._searching.clear():
            pass
        elif filters and filters[-1] not in self.host.request.lens.filters:
            self._searching.do_unfilter()
        elif self._is_zoomed:
            self._is_zoomed = False
        elif self._can_go_back:
            self.app.pop_screen()
            self.host.retask()

    def on_click(self, event: events.Click) -> None:
        job = self.desk.job
        if event.widget is self._verdict:
            self.action_command("verdict")
        elif event.widget is self._timeline and job.timeline:
            self.desk.pause()
            self.perform(partial(self.desk.go_to, header.Timeline(job, self.app.size.width).moment_at(event.x).place))
        elif event.widget is self._filters and (
            target := next((t for end, t in self._filter_targets if event.x < end), None)
        ):
            self.perform(target)

    def _react(self) -> None:
        """Do what a first or a new verdict calls for."""
        desk, job, request = self.desk, self.desk.job, self.host.request
        phase = job.phase.text if job.phase else ""
        if self._outcome is None:
            self._phase = phase, None
            self._open(
                request.follow
                or job.outcome is Outcome.RUNNING
                or not all(p.ended.is_set() for p in request.finder.pipes)
            )
        elif job.outcome is Outcome.FAILED and self._outcome is not Outcome.FAILED:
            self.app.bell()
        elif (
            desk.is_untouched
            and not desk.is_following
            and not self._outcome.is_final
            and desk.lines_read > self._lines_at_first
        ):
            desk.follow()  # nothing said that the job was running, but it writes
            desk.sync()
        self._outcome = job.outcome
        if phase != self._phase[0]:
            self._phase = phase, time.time()
        happenings = desk.session.reader.shelf.happenings
        if happenings.total > self._happenings:
            self._happenings = happenings.total
            self.say(happenings.latest[-1])

    def _open(self, follow: bool) -> None:
        desk, request = self.desk, self.host.request
        self._lines_at_first = desk.lines_read
        if not desk.is_untouched:
            return
        desk.open_on_cause()
        try:
            if request.attempt:
                desk.choose(find_attempt(desk.job, request.attempt))
                desk.pane = desk.logs if desk.has_logs else desk.story
            elif follow:
                desk.follow()
                desk.sync()
            if request.against and (compare := self.handler("compare")):
                self.call_later(self.perform, compare)
        except LogtuiError as error:
            self.say(str(error))

    def _arrange(self) -> None:
        desk, (width, height) = self.desk, self.app.size
        self._panes.set_class(width < _SIDE_BY_SIDE, "stacked")
        for pane, has_content in ((desk.story, desk.job.main is not None), (desk.logs, desk.has_logs)):
            pane.display = has_content and (pane is desk.pane or not self._is_zoomed)
            pane.is_active = pane is desk.pane
            pane.is_boxed = width >= _SIDE_BY_SIDE or height >= _BOXED_HEIGHT

    def _draw_header(self) -> None:
        job, palette, (width, height) = self.desk.job, self.palette, self.app.size
        if self._outcome is None:
            title = spread(styled((f" {job.id}", palette["strong"])), self._state(), width)
            self._title.show_text([title])
            self._verdict.show_text([styled((" Reading; the verdict comes when the end is reached", palette["muted"]))])
            return
        self._title.show_text([header.title_line(job, self._state(), palette, width)])
        basis = (job, palette, self.app.size, job.phase and header.phase_words(job.phase, self._phase[1]))
        if basis != self._drawn_for:
            self._drawn_for = basis
            self._verdict.show_text(header.verdict_lines(job, self._phase[1], palette, width, height))
            self._timeline.show_text([header.Timeline(job, width).text(palette)] if len(job.timeline) > 1 else [])

    def _state(self) -> Text:
        desk, palette = self.desk, self.palette
        done, total = desk.session.reader.progress()
        if self._outcome is None:
            return progress_bar(f"reading {words.size(total)}", done / max(1, total), palette)
        if (slowest := min((view.progress for view in desk.session.on_show), default=1.0)) < 0.99 and total > 1 << 24:
            is_sifting = desk.look.query or desk.session.lens.filters
            return progress_bar("searching" if is_sifting else "folding", slowest, palette)
        if desk.paused_at is not None:
            new = desk.lines_read - desk.paused_at
            return styled(
                (f"paused · {words.count(new, 'new line')} · F " if new > 0 else "paused · F ", palette["warning"])
            )
        return styled(("following " * desk.is_following, palette["key"]))

    def _draw_filters(self) -> None:
        lens, palette = self.desk.session.lens, self.palette
        text, targets = styled((" Filters: ", palette["muted"])), []
        for filter_ in lens.filters:
            text += styled(
                (f" {words.shorten(str(filter_), 40)} × ", palette["accent"] + palette["cursor"]),
                (" ", palette["text"]),
            )
            targets.append((text.cell_len, partial(self._searching.remove, filter_)))
        self._filter_targets = targets
        context = f"{words.count(lens.context_lines, 'line')} of context · " if lens.context_lines else ""
        text += styled((f"{context}Backspace takes one off", palette["muted"]))
        self._filters.show_text([fitted(text, self.app.size.width)] if lens.filters else [])

    def _draw_panes(self) -> None:
        desk, palette = self.desk, self.palette
        for pane in (desk.story, desk.logs):
            if not pane.display:
                continue
            if pane is desk.logs:
                title, pane.title_targets = tabs.tab_bar(desk, palette, pane.size.width)
            else:
                title = tabs.story_title(desk, palette)
            cause = desk.attempt.cause if pane is desk.logs and desk.attempt and not desk.other_file else None
            pane.draw(title, desk.look, desk.attempt, (cause.place.line if cause else 0) if desk.is_following else None)

    def _draw_detail(self) -> None:
        """The cursor's whole line, as the file has it."""
        (width, height), pane, palette = self.app.size, self.desk.pane, self.palette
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
            original = safe(words.shorten(view.document.log.original(row.first), limits.LINE_CHARACTERS))
            text = styled((words.shorten(original, (width - 2) * max(3, height // 5)), palette["text"]))
            for start, end in self.desk.look.query.spans(text.plain) if self.desk.look.query else ():
                text.stylize(palette["match"], start, end)
        self._detail.show_text(_chopped(text, width - 2), least=2)


def _chopped(text: Text, width: int) -> Iterator[Text]:
    start = 0
    for piece in chop_cells(text.plain, max(2, width)):
        yield Text(" ") + text[start : (start := start + len(piece))]
