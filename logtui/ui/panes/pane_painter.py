"""Drawing one pane: its frame, the rows in sight, and the strip that stands for the whole log."""

from rich.text import Text
from textual.geometry import Size
from textual.strip import Strip

from logtui.ui.fitting import wrapped
from logtui.ui.panes.minimap import minimap
from logtui.ui.panes.pane_state import AnyPaneState
from logtui.ui.panes.row_layout import RowLayout
from logtui.ui.panes.row_painter import Columns, RowPainter
from logtui.ui.panes.state import JobViewState
from logtui.ui.strips import highlighted, to_strip
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.frame import Frame

FRAME_ROWS = 2
FRAME_COLUMNS = 4
"""The columns that are not the text's: the frame's sides, the strip, and the gap that keeps it from the text."""
_NARROWEST = 14


class PanePainter:
    """The painter of one of a job's panes. It scrolls the pane as far as its cursor demands."""

    def __init__(self, state: JobViewState, pane: AnyPaneState) -> None:
        self._state = state
        self._pane = pane
        self._row_layout = RowLayout()

    def paint(self, title: Text, size: Size, palette: Palette) -> list[Strip]:
        """The pane's lines, frame and all."""
        pane, width, height = self._pane, size.width - FRAME_COLUMNS, max(1, size.height - FRAME_ROWS)
        if size.width < _NARROWEST:
            return []
        if self._state.is_following and pane.view:
            pane.position.cursor = pane.view.last
        rows = self._rows(width, height, palette)
        cells = minimap(pane.view, pane.rows_in_sight, height, palette) if pane.view else []
        frame = Frame(size.width, palette, is_focused=pane is self._state.pane)
        position = styled((self._position(), palette["muted"]))
        return [frame.top(title), *frame.rows(rows, height, cells), frame.bottom(right=position)]

    def _position(self) -> str:
        view, row = self._pane.view, self._pane.row
        if not (view and row):
            return ""
        source, line = view.locate(row.first)
        line, last = map(source.log.index.number_shown, (line, source.last))
        return f"line {line:,} of {last:,}" + ("" if source is view else f" in {source.log_range.log}")

    def _rows(self, width: int, height: int, palette: Palette) -> list[Strip]:
        """The lines inside the frame. While following, the cursor rests on the try's cause if that is among them."""
        state, pane = self._state, self._pane
        view, position, cursor = pane.view, pane.position, pane.row
        if not view or not cursor:
            pane.rows_in_sight = []
            reason = styled((f"  {self._why_empty()}", palette["muted"]))
            return [to_strip(line) for line in wrapped(reason, width, indent=2)]
        options, attempt = state.display_options, state.attempt
        columns = Columns.of(view, options, attempt, width, pane.usual_length)
        painter = RowPainter(view, palette, options, width, height, position.shift, attempt, columns)
        position.top, lines = self._row_layout.lay_out(painter, cursor, position.top)
        pane.rows_in_sight = [line.row for line in lines]
        if (cause := self._followed_cause()) and any(row and row.first == cause for row in pane.rows_in_sight):
            position.cursor = cause
            cursor = pane.row
        first, last = pane.selected or (0, 0)
        cursor_style = palette["cursor" if pane is state.pane else "inactive_cursor"]
        return [
            highlighted(strip, width, cursor_style if row == cursor else palette["selection"])
            if row and first <= row.first <= last
            else strip
            for row, strip in lines
        ]

    def _followed_cause(self) -> int | None:
        """The line of the current attempt's cause, if this pane shows that attempt and is following."""
        state, view = self._state, self._state.attempt_pane.view
        cause = state.attempt.cause if state.attempt and state.is_following and not state.other_file else None
        is_here = cause and view and self._pane is state.attempt_pane and view.log_range.holds(cause.place)
        return cause.place.line if cause and is_here else None

    def _why_empty(self) -> str:
        if not (view := self._pane.view):
            return self._pane.placeholder
        if passes := [part.filtered for part in view.parts if part.filtered]:
            is_done = all(each.is_done for each in passes)
            return passes[0].error or ("No line passes the filters." if is_done else "Filtering…")
        return "This log is empty."
