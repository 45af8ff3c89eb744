"""A log in a frame, with a cursor, and a strip that shows where in the file the trouble lies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import cast
from weakref import WeakKeyDictionary

from rich.text import Text
from textual import events
from textual.strip import Strip

from logtui.model import Attempt, Role
from logtui.ui.screens.base import BaseScreen
from logtui.ui.widgets.canvas import Canvas, cell, highlighted, rule, styled, to_strip, wrapped
from logtui.ui.widgets.minimap import minimap, stretches
from logtui.ui.widgets.row_list import WHEEL_ROWS
from logtui.ui.widgets.row_painter import ColumnWidths, DisplayOptions, RowPainter
from logtui.view.log_view import LogView, Row

_MARGIN = 2
_PAINTED = 600


@dataclass
class PanePosition:
    """Where the reader is in one view."""

    cursor: int
    top: int | None = None
    """None asks for the cursor to be put in the middle."""
    shift: int = 0
    anchor: int | None = None
    """The other end of a selection."""


class LogPane(Canvas):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.view: LogView | None = None
        self.placeholder = ""
        self.is_boxed = True
        self.is_active = False
        self.moved_by_mouse: Callable[[LogPane], object] = lambda _: None
        self.title_targets: Sequence[tuple[int, Callable[[], object]]] = ()
        """The column at which each part of the title ends, and what a click on it does."""
        self._positions: WeakKeyDictionary[LogView, PanePosition] = WeakKeyDictionary()
        self._rows: list[Row | None] = []
        self._painted: dict[tuple[Row, bool, Role | None], list[Strip]] = {}
        self._painted_for: object = None
        self._is_dragging = False

    @property
    def position(self) -> PanePosition:
        return self._positions.setdefault(self.view, PanePosition(self.view.first)) if self.view else PanePosition(0)

    @property
    def is_new(self) -> bool:
        """Whether the reader has not been in this view before."""
        return self.view not in self._positions

    @property
    def row(self) -> Row | None:
        view, cursor = self.view, self.position.cursor
        return (view.row_from(cursor) or view.row_up_to(cursor)) if view else None

    @property
    def page(self) -> int:
        return max(1, self.size.height - 1 - self.is_boxed)

    @property
    def selected(self) -> tuple[int, int] | None:
        """The first and last line of the selection, or else of the cursor's row."""
        row, anchor = self.row, self.position.anchor
        other = self.view.row_from(anchor) if self.view and anchor is not None else None
        return (min(row.first, (other or row).first), max(row.last, (other or row).last)) if row else None

    def adopt(self, view: LogView, position: PanePosition) -> None:
        self._positions[view] = position

    def jump(self, line: int) -> None:
        if not any(row and row.first <= line <= row.last for row in self._rows):
            self.position.top = None
        self.position.cursor = line

    def move(self, rows: int, *, scroll: bool = False) -> None:
        position = self.position
        if row := self.row:
            position.cursor = self._step(row, rows).first
        if scroll and self.view and (top := self.view.row_from(position.top or position.cursor)):
            position.top = self._step(top, rows).first

    def _step(self, row: Row, rows: int) -> Row:
        assert self.view
        onward = self.view.rows(row.last + 1) if rows > 0 else self.view.rows_upward(row.first - 1)
        return [row, *islice(onward, abs(rows))][-1]

    def draw(
        self, title: Text, display_options: DisplayOptions, attempt: Attempt | None, prefer: int | None = None
    ) -> None:
        """With `prefer`, show the end of the log, with the cursor on that line if it is in sight there."""
        width, palette = self.size.width, self.palette
        if width < 12:
            return
        inner = width - 1 - self.is_boxed
        frame = palette["accent" if self.is_active else "border"]
        body = self._body(inner, display_options, attempt, prefer)
        side = [cell("│", frame)] * self.is_boxed
        edge = (
            minimap(self.view, self._rows, self.page, palette, frame)
            if self.view and self.row
            else [cell("│", frame)] * self.page
        )
        if not self.is_boxed and (row := self.row) and (room := width - title.cell_len - len(f"{row.first}") - 9) > 0:
            title += styled((f" {'─' * room} ", frame), (f"{row.first}", palette["muted"]))
        strips = [rule(title, width, frame, "╭╮" if self.is_boxed else "─╮")]
        for strip, mark in zip([*body, *[Strip([])] * self.page], edge, strict=False):
            strips.append(Strip.join([*side, strip.adjust_cell_length(inner), mark]))
        if self.is_boxed:
            strips.append(rule(styled((self._whereabouts(), palette["muted"])), width, frame, "╰╯"))
        self.show(strips)

    def _whereabouts(self) -> str:
        return f"line {row.first:,} of {self.view.last:,}" if self.view and (row := self.row) else ""

    def _body(
        self, width: int, display_options: DisplayOptions, attempt: Attempt | None, prefer: int | None
    ) -> list[Strip]:
        view, position = self.view, self.position
        if view and prefer is not None:
            position.cursor = view.last
        if not view or not (cursor := self.row):
            self._rows = []
            return [
                Strip([]),
                *map(to_strip, wrapped(styled((f"  {self._why_empty()}", self.palette["muted"])), width, indent=2)),
            ]
        painter = RowPainter(
            view, self.palette, display_options, width, self.page, position.shift, attempt, ColumnWidths.of(view)
        )
        if self._painted_for != (painter, view.notes) or len(self._painted) > _PAINTED:
            self._painted_for, self._painted = (painter, view.notes), {}
        lines = self._lay_out(painter, cursor)
        self._rows = [row for row, _ in lines]
        if prefer is not None and any(row and row.first == prefer for row in self._rows):
            position.cursor = prefer
        (first, last), cursor = self.selected or (0, 0), self.row
        styles = self.palette["selection"], self.palette["cursor" if self.is_active else "resting"]
        return [
            highlighted(strip, width, styles[row == cursor]) if row and first <= row.first <= last else strip
            for row, strip in lines
        ]

    def _why_empty(self) -> str:
        if not self.view:
            return self.placeholder
        if selection := self.view.selection:
            return selection.error or ("No line passes the filters." if selection.is_done else "Filtering…")
        return "This log is empty."

    def _paint(self, painter: RowPainter, row: Row, previous: Row | None) -> list[tuple[Row | None, Strip]]:
        view = painter.view
        key = row, row.first in view.marks, view.role(row.first)
        if key not in self._painted or row.last == view.last:  # the last line may be half written
            self._painted[key] = painter.paint(row)
        return [
            *((None, strip) for strip in painter.above(row, previous)),
            *((row, strip) for strip in self._painted[key]),
        ]

    def _lay_out(self, painter: RowPainter, cursor: Row) -> list[tuple[Row | None, Strip]]:
        """The lines in sight, scrolled no further than the cursor demands."""
        view, position, height = painter.view, self.position, self.page
        before = list(islice(view.rows_upward(cursor.first - 1), height))
        after = list(islice(view.rows(cursor.last + 1), height))
        rows = [*reversed(before), cursor, *after]
        painted: dict[int, list[tuple[Row | None, Strip]]] = {}

        def lines(index: int) -> list[tuple[Row | None, Strip]]:
            if index not in painted:
                painted[index] = self._paint(painter, rows[index], rows[index - 1] if index else None)
            return painted[index]

        def highest_top(bottom: int, room: int) -> int:
            top, room = bottom, room - len(lines(bottom))
            while top and (room := room - len(lines(top - 1))) >= 0:
                top -= 1
            return top

        here, margin = len(before), min(_MARGIN, (height - 1) // 4)
        if position.top is None:
            top = highest_top(here, (height + len(lines(here)) + 1) // 2)
        else:
            top = next((index for index, row in enumerate(rows) if row.last >= position.top), here)
            top = max(min(top, here - margin), min(here, highest_top(min(here + margin, len(rows) - 1), height)), 0)
        if len(rows) - top < height:
            top = min(top, highest_top(len(rows) - 1, height))
        position.top = rows[top].first
        return list(islice((line for index in range(top, len(rows)) for line in lines(index)), height))

    def _by_mouse(self, action: Callable[[], object]) -> None:
        def act() -> None:
            action()
            self.moved_by_mouse(self)

        cast(BaseScreen, self.screen).perform(act)

    def _row_at(self, y: int) -> Row | None:
        return self._rows[y - 1] if 0 < y <= len(self._rows) else None

    def on_resize(self) -> None:
        cast(BaseScreen, self.screen).on_resize()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.y == 0:
            target = next((target for end, target in self.title_targets if event.x - 3 < end), None)
            cast(BaseScreen, self.screen).perform(target) if target else self._by_mouse(lambda: None)
        elif self.view and event.x >= self.size.width - 1 and event.y <= self.page:
            start, end = stretches(self.view, self._rows, self.page)[event.y - 1 : event.y + 1]
            error = self.view.log.errors.at_or_after(start)
            self._by_mouse(lambda: self.jump(error if error and error < end else start))
        else:
            self._is_dragging, self.position.anchor = True, None
            row = self._row_at(event.y)
            self._by_mouse(lambda: self.jump(row.first) if row else None)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._is_dragging &= bool(event.button)
        if self._is_dragging and (row := self._row_at(event.y)) and row.first != self.position.cursor:
            self.position.anchor = self.position.anchor or self.position.cursor
            self._by_mouse(lambda: self.jump(row.first))

    def on_click(self, event: events.Click) -> None:
        row = self._row_at(event.y)
        is_on_marker = event.x < 4 + self.is_boxed
        if row and row.fold and self.position.anchor is None and (event.chain == 2) != is_on_marker:
            cast(BaseScreen, self.screen).action_command("fold")

    def on_mouse_scroll_down(self) -> None:
        self._by_mouse(lambda: self.move(WHEEL_ROWS, scroll=True))

    def on_mouse_scroll_up(self) -> None:
        self._by_mouse(lambda: self.move(-WHEEL_ROWS, scroll=True))
