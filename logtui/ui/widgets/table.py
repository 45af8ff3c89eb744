"""The framed table. Textual's own needs seconds for 10,000 rows."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any, Generic, TypeVar

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from logtui.ui.fitting import abbreviated, fitted
from logtui.ui.strips import highlighted, to_strip
from logtui.ui.styled_text import styled
from logtui.ui.widgets.canvas import CursorCanvas
from logtui.ui.widgets.columns import TableLayout
from logtui.ui.widgets.frame import Frame

T = TypeVar("T")

_CACHED_ITEMS = 300
_EDGE_MARGINS = 9


class Table(CursorCanvas, Generic[T]):
    """A table whose items take a row each, or a few. It draws only those in sight, so its length does not matter."""

    class RowClicked(Message):
        """The user has clicked on an item, which now has the cursor."""

        def __init__(self, table: "Table[Any]", *, had_cursor: bool) -> None:
            super().__init__()
            self.table = table
            self.had_cursor = had_cursor

    def __init__(self, title: str) -> None:
        super().__init__()
        self.items: Sequence[T] = ()
        self.index = 0
        """The item under the cursor."""
        self.is_roomy = True
        """Whether the headings have a row of their own below the title. If not, they take the title's place."""
        self.title = title
        self.shows_dropped_cells = False
        """Whether the bottom edge has the current item's words in the columns that there is no room for."""
        self._layout: TableLayout[T] | None = None
        self._rows_of: Callable[[int], list[Strip]] = lambda _: []
        self._laid_out_items: Sequence[T] = ()
        self._made_from: tuple[object, ...] = ()
        self._draw_again: Callable[[], None] = lambda: None
        self._top = 0
        self._item_at_row: list[int] = []
        """For each row that was drawn, the index of its item."""

    @property
    def current(self) -> T | None:
        return self.items[self.index] if 0 <= self.index < len(self.items) else None

    @property
    def frame_rows(self) -> int:
        """The rows that the frame and the headings take."""
        return 2 + self.is_roomy

    def lay_out(self, make_columns: Callable[[int], TableLayout[T]], width: int, *made_from: object) -> None:
        """Make the columns anew if the items, the palette, the width or what they are `made_from` has changed."""
        made_from = self.palette, width, *made_from
        if self.items is self._laid_out_items and made_from == self._made_from:
            return
        items, columns = self.items, make_columns(width - 3)
        self._laid_out_items, self._made_from, self._layout = items, made_from, columns
        self._rows_of = lru_cache(_CACHED_ITEMS)(
            lambda index: [to_strip(fitted(row, width - 3)) for row in columns.rows(items[index])]
        )

    def rows_needed(self, limit: int) -> int:
        """How many rows the items take, from 1 up to a limit."""
        needed = sum(len(self._rows_of(index)) for index in range(min(limit, len(self.items))))
        return max(1, min(needed, limit))

    def draw(self, width: int, rows: int, *, is_focused: bool, sorted_by: str = "") -> None:
        """Draw so many rows of the table that was last laid out. `sorted_by` is the heading to highlight."""
        self._draw_again = partial(self.draw, width, rows, is_focused=is_focused, sorted_by=sorted_by)
        palette, frame = self.palette, Frame(width, self.palette, is_focused=is_focused)
        self.move_cursor(0)  # the list may have become shorter
        self._scroll_to_index(rows)
        from_top = ((index, strip) for index in range(self._top, len(self.items)) for strip in self._rows_now(index))
        in_sight = list(islice(from_top, rows))
        self._item_at_row = [index for index, _ in in_sight]
        cursor = palette["cursor" if is_focused else "inactive_cursor"]
        strips = [highlighted(strip, width - 2, cursor) if index == self.index else strip for index, strip in in_sight]
        headings = self._layout.headings(palette, sorted_by) if self._layout else Text()
        title = styled((f" {self.title} ", palette["focus" if is_focused else "strong"]))
        top = [frame.top(title), *frame.rows([to_strip(headings)], 1)] if self.is_roomy else [frame.top(headings[2:])]
        position = styled((self._position(), palette["muted"]))
        dropped = abbreviated(self._dropped_cells(), max(1, width - position.cell_len - _EDGE_MARGINS))
        self.show_and_fit([*top, *frame.rows(strips, rows), frame.bottom(position, left=dropped)])

    def tick(self) -> None:
        """Bring the lengths of time in the table up to date."""
        self._draw_again()

    def move_cursor(self, rows: int) -> None:
        self.index = max(0, min(self.index + rows, len(self.items) - 1))

    def rows_per_page(self) -> int:
        return len(self._item_at_row) - 1

    def action_top(self) -> None:
        self.index = 0

    def action_bottom(self) -> None:
        self.move_cursor(len(self.items))

    def on_click(self, event: events.Click) -> None:
        if 0 <= (row := event.y - self.frame_rows + 1) < len(self._item_at_row):
            before, self.index = self.index, self._item_at_row[row]
            self.post_message(self.RowClicked(self, had_cursor=before == self.index))

    def _rows_now(self, index: int) -> list[Strip]:
        """An item's rows, with the present times set into them. That is far quicker than making them anew."""
        first, *rest = self._rows_of(index)
        for start, (text, style) in self._layout.ticking_cells(self.items[index]) if self._layout else ():
            cell = Strip([Segment(text, style)], len(text))
            first = Strip.join([first.crop(0, start), cell, first.crop(start + len(text))])
        return [first, *rest]

    def _dropped_cells(self) -> Text:
        item = self.current if self.shows_dropped_cells else None
        return self._layout.dropped_cells(item) if self._layout and item is not None else Text()

    def _position(self) -> str:
        """Words such as "12 of 300", or nothing if the whole table is in sight."""
        is_all_in_sight = len(self.items) <= len(set(self._item_at_row))
        return "" if is_all_in_sight else f"{self.index + 1:,} of {len(self.items):,}"

    def _scroll_to_index(self, height: int) -> None:
        """Scroll as little as brings the cursor into sight, and leave no empty rows below the last item."""
        if not self.items:
            self._top = 0
            return

        def in_sight_from(top: int, bottom: int) -> int:
            """The first item from `top` on that can be at the top while the one at `bottom` is wholly in sight."""
            first, rows = bottom, len(self._rows_of(bottom))
            while first > top and (rows := rows + len(self._rows_of(first - 1))) <= height:
                first -= 1
            return first

        self._top = in_sight_from(self._top, self.index)
        if len(self.items) - self._top < height:
            self._top = min(self._top, in_sight_from(0, len(self.items) - 1))
