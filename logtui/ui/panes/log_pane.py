"""The widget that shows one log, or all of a job's logs merged by time."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping

from rich.text import Text
from textual import events
from textual.message import Message

from logtui.model import Attempt, LineRef, Outcome
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.ui import clipboard, keys
from logtui.ui.panes import selection
from logtui.ui.panes.minimap import line_of_cell
from logtui.ui.panes.pane_painter import FRAME_ROWS, PanePainter
from logtui.ui.panes.pane_state import AnyPaneState
from logtui.ui.panes.state import JobViewState
from logtui.ui.widgets.canvas import ClickTargets, CursorCanvas
from logtui.ui.widgets.commands import Hint, Rank, hint
from logtui.ui.widgets.footer import Ask, Question, Tell
from logtui.ui.widgets.frame import TITLE_COLUMN
from logtui.view.log_view import LogView, Seek
from logtui.view.rows import Row

_SIDEWAYS_COLUMNS = 16
_LONGEST_LINE_NUMBER = 14
_MARKER_COLUMNS = 5


class LogPane(CursorCanvas):
    """A log in a frame. Its commands move the cursor within the log, and fold, select, copy and mark lines."""

    BINDINGS = keys.JOB.bindings(
        *keys.MOVING,
        *("left", "right", "go_to_line", "next_error", "previous_error", "next_warning", "previous_warning"),
        *("fold", "select", "copy", "mark"),
    )

    class TabClicked(Message):
        """The user has clicked on the tab of an attempt, or of the file with this name."""

        def __init__(self, tab: Attempt | str) -> None:
            super().__init__()
            self.tab = tab

    def __init__(self, state: JobViewState, pane: AnyPaneState) -> None:
        super().__init__()
        self.pane = pane
        self._state = state
        self._painter = PanePainter(state, pane)
        self._tabs = ClickTargets[Attempt | str]()
        self._is_dragging = False

    def draw(self, title: Text, tabs: ClickTargets[Attempt | str] | None = None) -> None:
        """Draw the pane under a title, which may be made of `tabs`."""
        self._tabs = tabs or ClickTargets()
        self.show(self._painter.paint(title, self.size, self.palette))

    def hints(self) -> Iterable[Hint]:
        if self.pane.position.anchor is not None:
            yield from (hint(each, each, rank=Rank.NOW) for each in ("copy", "mark"))
        elif (row := self.pane.row) and row.fold:
            yield hint("unfold" if row.is_folded else "fold", "fold", rank=Rank.NOW)
        yield hint("error", "next_error", rank=Rank.SPARE)
        yield hint("mark", "mark", rank=Rank.SPARE)

    def can_work(self) -> Mapping[str, object]:
        return dict.fromkeys(("next_error", "previous_error", "select", "copy", "mark"), self.pane.view)

    def move_cursor(self, rows: int) -> None:
        self.pane.move(rows)
        self._state.cursor_moved(self.pane)
        if rows < 0:
            self._state.pause()

    def rows_per_page(self) -> int:
        return self.size.height - FRAME_ROWS - 1

    def action_top(self) -> None:
        self._state.jump(self._state.view.first)

    def action_bottom(self) -> None:
        """Go to the last line, and in a job that goes on, stay at the end."""
        state = self._state
        if state.lines_when_paused is not None or state.is_following or state.job.outcome is Outcome.RUNNING:
            state.follow()
        else:
            state.jump(state.view.last)

    def action_left(self) -> None:
        self.pane.position.shift = max(0, self.pane.position.shift - _SIDEWAYS_COLUMNS)

    def action_right(self) -> None:
        if not self._state.display_options.wrap:
            self.pane.position.shift += _SIDEWAYS_COLUMNS

    def action_go_to_line(self) -> None:
        self.post_message(Ask(Question("line", self._go_to_line)))

    def action_next_error(self) -> None:
        self._go_to_nearest("error", 1, _nearest_error)

    def action_previous_error(self) -> None:
        self._go_to_nearest("error", -1, _nearest_error)

    def action_next_warning(self) -> None:
        self._go_to_nearest("warning", 1, _nearest_warning)

    def action_previous_warning(self) -> None:
        self._go_to_nearest("warning", -1, _nearest_warning)

    def action_fold(self) -> None:
        fold = self._state.view.toggle(row.first) if (row := self.pane.row) else None
        if fold is None:
            raise LogtuiError("There is no fold here")
        self._state.pause()
        self.pane.position.cursor = fold.first

    def action_select(self) -> None:
        position = self.pane.position
        position.anchor = position.cursor if position.anchor is None else None
        self._state.pause()

    def action_copy(self) -> None:
        lines = selection.take_originals(self.pane)
        where = clipboard.copy(self.app, "\n".join(lines))
        self.post_message(Tell(f"Copied {formatting.count(len(lines), 'line')} to {where}"))

    def action_mark(self) -> None:
        selection.toggle_marks(self.pane)

    def action_point_at(self, x: int, y: int) -> None:
        """Make this the active pane, and go to the row at a place in it, or to what the strip stands for there."""
        pane, height = self.pane, self.size.height - FRAME_ROWS
        is_on_strip = x >= self.size.width - 2 and 0 < y <= height
        if pane.view and is_on_strip and (line := line_of_cell(pane.view, pane.rows_in_sight, height, y - 1)):
            pane.jump(line)
        elif row := self._row_at(y):
            pane.position.anchor, self._is_dragging = None, True
            pane.jump(row.first)
        self._state.cursor_moved(pane)

    def action_select_to(self, line: int) -> None:
        position = self.pane.position
        position.anchor = position.anchor or position.cursor
        self.pane.jump(line)
        self._state.cursor_moved(self.pane)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.y == 0 and (tab := self._tabs.at(event.x - TITLE_COLUMN)):
            self.post_message(self.TabClicked(tab))
        else:
            await self.run_action(f"point_at({event.x}, {event.y})")

    async def on_mouse_move(self, event: events.MouseMove) -> None:
        self._is_dragging = self._is_dragging and bool(event.button)
        if self._is_dragging and (row := self._row_at(event.y)) and row.first != self.pane.position.cursor:
            await self.run_action(f"select_to({row.first})")

    async def on_click(self, event: events.Click) -> None:
        row, is_on_marker, is_double = self._row_at(event.y), event.x < _MARKER_COLUMNS, event.chain == 2
        is_end_of_drag = self.pane.position.anchor is not None
        # The second click of a double click on the marker would undo the first.
        if row and row.fold and is_on_marker != is_double and not is_end_of_drag:
            await self.run_action("fold")

    def _row_at(self, y: int) -> Row | None:
        return self.pane.rows_in_sight[y - 1] if 0 < y <= len(self.pane.rows_in_sight) else None

    def _go_to_line(self, text: str) -> None:
        """Go to a line of the log that the cursor is in."""
        state, digits = self._state, text.replace(",", "").strip()
        if not digits.isdecimal() or len(digits) > _LONGEST_LINE_NUMBER:
            raise LogtuiError(f"{text!r} is not a line number")
        if not state.view.last:
            raise LogtuiError("There is no line here")
        source, _ = state.view.locate(state.pane.position.cursor)
        wanted = int(digits)
        shown = source.log.index.number_shown
        line = min(source.first + bisect_left(range(source.first, source.last), wanted, key=shown), source.last)
        place = LineRef(source.log_range.log, line)
        if source.log_range.only is not None:
            state.visit(place)
        elif number := state.view.number_of(place):
            state.view.reveal(number)
            state.jump(number)
        if shown(line) != wanted:
            raise LogtuiError(f"The lines here are {shown(source.first):,} to {shown(source.last):,}")
        if not source.is_shown(line) and source.log_range.only is None:
            raise LogtuiError(f"A filter hides line {wanted:,}")

    def _go_to_nearest(self, noun: str, direction: int, seek: Seek) -> None:
        """Go to the nearest line that `seek` finds below (1) or above (-1) the cursor's row."""
        view, row = self._state.view, self.pane.row
        start = 0 if row is None else row.last + 1 if direction > 0 else row.first - 1
        if (line := view.find(seek, start, direction)) is None:
            is_all_scanned = all(part.last_scanned >= part.last for part in view.parts)
            where = "" if is_all_scanned else " in what has been read so far"
            raise LogtuiError(f"There is no {noun} {'below' if direction > 0 else 'above'} this line{where}")
        self._state.jump(line)


def _nearest_error(view: LogView, start: int, step: int) -> int | None:
    """The nearest shown line that is an error, or that the diagnosis cites."""
    cited = (line for line in view.annotations.cited if (line - start) * step >= 0 and view.is_shown(line))
    found = filter(None, [view.nearest(view.log.errors, start, step), *cited])
    return min(found, key=lambda line: line * step, default=None)


def _nearest_warning(view: LogView, start: int, step: int) -> int | None:
    return view.nearest(view.log.warnings, start, step)
