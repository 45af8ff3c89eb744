"""The widgets that show one log, or all of a job's logs merged by time."""

from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from logtui.model import Attempt, LineRef
from logtui.ui.fitting import wrapped
from logtui.ui.styled_text import cell, highlighted, styled, titled_line, to_strip
from logtui.ui.widgets.canvas import WHEEL_ROWS, Canvas, ClickTargets
from logtui.ui.widgets.minimap import cell_boundaries, minimap, next_error
from logtui.ui.widgets.row_layout import RowLayout
from logtui.ui.widgets.row_painter import Columns, DisplayOptions, RowPainter
from logtui.view.log_view import LogView
from logtui.view.merged_view import MergedView, PaneView
from logtui.view.rows import Row
from logtui.view.session import JobSession

ViewT = TypeVar("ViewT", bound=PaneView)

_NARROWEST = 12
_TITLE_COLUMN = 3
_GUTTER_WIDTH = 4


@dataclass
class PanePosition:
    """Where the user is in one view. `cursor`, `top` and `anchor` are line numbers."""

    cursor: int
    top: int | None = None
    """The first line in sight, or None to have the cursor put in the middle."""
    shift: int = 0
    """How many columns are scrolled off to the left."""
    anchor: int | None = None
    """The end of the selection that is not the cursor, if lines are being selected."""


class LogPane(Canvas, Generic[ViewT]):
    """A log in a frame, with a cursor, and a minimap as its right edge. It remembers its position in each view."""

    class LineClicked(Message):
        """A mouse button went down in the pane, on a line of the log if `line` is given."""

        def __init__(self, pane: "LogPane[Any]", line: int | None = None, *, ends_selection: bool = False) -> None:
            super().__init__()
            self.pane = pane
            self.line = line
            self.ends_selection = ends_selection

    class Dragged(Message):
        """The mouse has moved onto another line while a button is held."""

        def __init__(self, pane: "LogPane[Any]", line: int) -> None:
            super().__init__()
            self.pane = pane
            self.line = line

    class LinesScrolled(Message):
        """The user has turned the mouse wheel over the pane. Rows are negative for up."""

        def __init__(self, pane: "LogPane[Any]", rows: int) -> None:
            super().__init__()
            self.pane = pane
            self.rows = rows

    class FoldClicked(Message):
        """The user has clicked on a fold's marker, or double-clicked on its text."""

        def __init__(self, pane: "LogPane[Any]") -> None:
            super().__init__()
            self.pane = pane

    class TabClicked(Message):
        """The user has clicked on the tab of an attempt, or of the file with this name."""

        def __init__(self, tab: Attempt | str) -> None:
            super().__init__()
            self.tab = tab

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.view: ViewT | None = None
        self.placeholder = ""
        """The text that is shown while there is no view."""
        self.is_boxed = True
        """Whether there is room for the frame's left and bottom sides."""
        self.is_active = False
        """Whether the keys act on this pane."""
        self.tabs = ClickTargets[Attempt | str]()
        self._positions: WeakKeyDictionary[ViewT, PanePosition] = WeakKeyDictionary()
        self._row_layout = RowLayout()
        self._rows_in_sight: list[Row | None] = []
        """The row on each line of the screen; None is a line that is not the log's, such as a heading."""
        self._is_dragging = False

    @property
    def position(self) -> PanePosition:
        return self.position_in(self.view) if self.view else PanePosition(0)

    @property
    def is_first_visit(self) -> bool:
        """Whether the pane has no position in its view yet."""
        return self.view not in self._positions

    @property
    def row(self) -> Row | None:
        """The row under the cursor or, if a filter hides that line, the nearest one."""
        view, cursor = self.view, self.position.cursor
        return (view.row_from(cursor) or view.row_up_to(cursor)) if view else None

    @property
    def page_height(self) -> int:
        """How many lines fit inside the frame."""
        return max(1, self.size.height - self.frame_size)

    @property
    def selected(self) -> tuple[int, int] | None:
        """The first and last line of the selection, or else of the cursor's row."""
        row, anchor = self.row, self.position.anchor
        if row is None or self.view is None:
            return None
        other_end = row if anchor is None else self.view.row_from(anchor) or row
        return min(row.first, other_end.first), max(row.last, other_end.last)

    @property
    def frame_size(self) -> int:
        """The cells that the frame takes, both across and down."""
        return 2 if self.is_boxed else 1

    def place_of(self, number: int | None) -> LineRef | None:
        """The log and the line that a line of the view is from. None if the view has no such line."""
        if not (self.view and number and number <= self.view.last):
            return None
        source, line = self.view.locate(number)
        return LineRef(source.log_range.log, line)

    def position_in(self, view: ViewT) -> PanePosition:
        return self._positions.setdefault(view, PanePosition(view.first))

    def remember_position(self, view: ViewT, position: PanePosition) -> None:
        self._positions[view] = position

    def jump(self, line: int) -> None:
        """Put the cursor on a line, and that in the middle unless it is in sight already."""
        if not any(row and row.first <= line <= row.last for row in self._rows_in_sight):
            self.position.top = None
        self.position.cursor = line

    def move(self, rows: int, *, scroll: bool = False) -> None:
        """Move the cursor down, or up for negative rows. With `scroll`, the text moves as far."""
        view, row, position = self.view, self.row, self.position
        if view and row:
            position.cursor = _row_at_distance(view, row, rows).first
        if view and scroll and (top := view.row_from(position.top or position.cursor)):
            position.top = _row_at_distance(view, top, rows).first

    def draw(
        self, title: Text, options: DisplayOptions, attempt: Attempt | None, *, follow: bool, cause: int | None = None
    ) -> None:
        """Draw the pane. With `follow` it shows the log's end, with the cursor on line `cause` if that is in sight."""
        width = self.size.width
        if width < _NARROWEST:
            return
        if follow and self.view:
            self.position.cursor = self.view.last
        inner_width = width - self.frame_size
        body = self._body(inner_width, options, attempt, cause if follow else None)
        body += [Strip([])] * (self.page_height - len(body))
        frame = self.palette["accent" if self.is_active else "border"]
        left_edge = [cell("│", frame)] if self.is_boxed else []
        strips = [self._top_edge(title, frame)]
        for strip, right_edge in zip(body, self._right_edge(frame), strict=False):
            strips.append(Strip.join([*left_edge, strip.adjust_cell_length(inner_width), right_edge]))
        if self.is_boxed:
            strips.append(self._bottom_edge(frame))
        self.show(strips)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.y == 0:
            tab = self.tabs.at(event.x - _TITLE_COLUMN)
            self.post_message(self.TabClicked(tab) if tab else self.LineClicked(self))
        elif self.view and event.x >= self.size.width - 1 and event.y <= self.page_height:
            start, end = cell_boundaries(self.view, self._rows_in_sight, self.page_height)[event.y - 1 : event.y + 1]
            error = next_error(self.view, start)
            self.post_message(self.LineClicked(self, error if error and error < end else start))
        else:
            self._is_dragging = True
            row = self._row_at(event.y)
            self.post_message(self.LineClicked(self, row.first if row else None, ends_selection=True))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if not event.button:
            self._is_dragging = False
        if self._is_dragging and (row := self._row_at(event.y)):
            self.post_message(self.Dragged(self, row.first))

    def on_click(self, event: events.Click) -> None:
        row = self._row_at(event.y)
        is_on_marker = event.x < _GUTTER_WIDTH + self.frame_size - 1
        is_double = event.chain == 2
        # The second click of a double click on the marker would undo the first.
        if row and row.fold and is_on_marker != is_double:
            self.post_message(self.FoldClicked(self))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.LinesScrolled(self, WHEEL_ROWS))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.LinesScrolled(self, -WHEEL_ROWS))

    def _row_at(self, y: int) -> Row | None:
        return self._rows_in_sight[y - 1] if 0 < y <= len(self._rows_in_sight) else None

    def _top_edge(self, title: Text, frame: Style) -> Strip:
        """The line with the title. Where there is no bottom edge, it has the cursor's line number too."""
        width = self.size.width
        if not self.is_boxed and self.view and (row := self.row):
            number = str(self.view.locate(row.first)[1])
            if (room := width - title.cell_len - len(number) - 9) > 0:
                title += styled((f" {'─' * room} ", frame), (number, self.palette["muted"]))
        return titled_line(title, width, frame, "╭╮" if self.is_boxed else "─╮")

    def _bottom_edge(self, frame: Style) -> Strip:
        position = ""
        if self.view and (row := self.row):
            source, line = self.view.locate(row.first)
            position = f"line {line:,} of {source.last:,}"
            if source is not self.view:
                position += f" in {source.log_range.log}"
        return titled_line(styled((position, self.palette["muted"])), self.size.width, frame, "╰╯")

    def _right_edge(self, frame: Style) -> list[Strip]:
        if self.view and self.row:
            return minimap(self.view, self._rows_in_sight, self.page_height, self.palette, frame)
        return [cell("│", frame)] * self.page_height

    def _body(self, width: int, options: DisplayOptions, attempt: Attempt | None, wanted: int | None) -> list[Strip]:
        """The lines inside the frame. The cursor moves to the line `wanted` if that is among them."""
        view, position, cursor = self.view, self.position, self.row
        if not view or not cursor:
            self._rows_in_sight = []
            reason = styled((f"  {self._why_empty()}", self.palette["muted"]))
            return [Strip([]), *map(to_strip, wrapped(reason, width, indent=2))]
        columns = Columns.of(view, options, attempt, width)
        painter = RowPainter(view, self.palette, options, width, self.page_height, position.shift, attempt, columns)
        position.top, lines = self._row_layout.lay_out(painter, cursor, position.top)
        self._rows_in_sight = [line.row for line in lines]
        if wanted and any(row and row.first == wanted for row in self._rows_in_sight):
            position.cursor = wanted
            cursor = self.row
        first, last = self.selected or (0, 0)
        cursor_style = self.palette["cursor" if self.is_active else "inactive_cursor"]
        return [
            highlighted(strip, width, cursor_style if row == cursor else self.palette["selection"])
            if row and first <= row.first <= last
            else strip
            for row, strip in lines
        ]

    def _why_empty(self) -> str:
        if not self.view:
            return self.placeholder
        if passes := [part.filtered for part in self.view.parts if part.filtered]:
            is_done = all(each.is_done for each in passes)
            return passes[0].error or ("No line passes the filters." if is_done else "Filtering…")
        return "This log is empty."


class MergedPane(LogPane[MergedView]):
    """A pane whose cursor stays on its line when the logs are merged anew, which gives that line another number."""

    def fill(self, session: JobSession) -> None:
        """Take the newest merged view."""
        self.placeholder = "Merging the logs…"
        order, position = self.view.order if self.view else None, self.position
        cursor, top, anchor = map(self.place_of, (position.cursor, position.top, position.anchor))
        self.view = view = session.merged_view()
        if view and order and view.order is not order:
            position.cursor = (view.number_near(cursor) if cursor else None) or view.first
            position.top, position.anchor = (view.number_of(place) if place else None for place in (top, anchor))


AnyPane = LogPane[LogView] | LogPane[MergedView]


def _row_at_distance(view: PaneView, row: Row, rows: int) -> Row:
    """The row so many rows below another, or above it if negative, or the last that there is on the way."""
    onward = view.rows(row.last + 1) if rows > 0 else view.rows_upward(row.first - 1)
    return [row, *islice(onward, abs(rows))][-1]
