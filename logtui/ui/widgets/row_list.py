"""The list widget of the triage screen and the dialogs."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import Any, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.message import Message

from logtui.ui.fitting import fitted
from logtui.ui.styled_text import highlighted, to_strip
from logtui.ui.widgets.canvas import WHEEL_ROWS, Canvas

T = TypeVar("T")


class RowList(Canvas, Generic[T]):
    """A list whose items take a row each, or a few. It draws only those in sight, so its length does not matter."""

    class ItemClicked(Message):
        """The user has clicked on the item at `index`."""

        def __init__(self, row_list: "RowList[Any]", index: int) -> None:
            super().__init__()
            self.row_list = row_list
            self.index = index

    class ItemsScrolled(Message):
        """The user has turned the mouse wheel over the list. Rows are negative for up."""

        def __init__(self, row_list: "RowList[Any]", rows: int) -> None:
            super().__init__()
            self.row_list = row_list
            self.rows = rows

    def __init__(self, render: Callable[[T, int], Text | list[Text]], *, has_cursor: bool = True) -> None:
        """`render` is given an item and the list's width. Only in a list with a cursor may it give several rows."""
        super().__init__()
        self.items: Sequence[T] = ()
        self.index = 0
        """The item under the cursor or, in a list without one, the first item in sight."""
        self.is_active = True
        """Whether the keys act on this list, and not on another beside it."""
        self._render_item = render
        self._has_cursor = has_cursor
        self._top = 0
        self._item_at_row: list[int] = []
        """For each row that was drawn, the index of its item."""

    @property
    def current(self) -> T | None:
        return self.items[self.index] if 0 <= self.index < len(self.items) else None

    def move(self, rows: int) -> None:
        """Move the cursor, or scroll if there is none, but not beyond either end."""
        last = len(self.items) - (1 if self._has_cursor else self.size.height)
        self.index = max(0, min(self.index + rows, last))

    def draw(self, new_height: int | None = None) -> None:
        """Draw the rows in sight. `new_height` is a height that has been set and not yet laid out."""
        width, height = self.size.width, new_height or self.size.height

        @cache
        def rows_of(index: int) -> list[Text]:
            rendered = self._render_item(self.items[index], width)
            return [rendered] if isinstance(rendered, Text) else rendered

        self.move(0)  # the list may have become shorter
        self._scroll_to_index(rows_of, height)
        strips, self._item_at_row = [], []
        rows = ((index, row) for index in range(self._top, len(self.items)) for row in rows_of(index))
        for index, row in islice(rows, height):
            strip = to_strip(fitted(row, width))
            if self._has_cursor and index == self.index:
                strip = highlighted(strip, width, self.palette["cursor" if self.is_active else "inactive_cursor"])
            strips.append(strip)
            self._item_at_row.append(index)
        self.show(strips)

    def position(self) -> str:
        """Words such as "12 of 300", or nothing if the whole list is in sight."""
        if len(self.items) <= len(set(self._item_at_row)):
            return ""
        return f"{self.index + (1 if self._has_cursor else self.size.height):,} of {len(self.items):,}"

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        if self._has_cursor and event.y < len(self._item_at_row):
            self.post_message(self.ItemClicked(self, self._item_at_row[event.y]))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.ItemsScrolled(self, WHEEL_ROWS))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.ItemsScrolled(self, -WHEEL_ROWS))

    def _scroll_to_index(self, rows_of: Callable[[int], Sequence[Text]], height: int) -> None:
        """Scroll as little as brings the cursor into sight, and leave no empty rows below the last item."""
        if not (self._has_cursor and self.items):
            self._top = self.index
            return

        def in_sight_from(top: int, bottom: int) -> int:
            """The first item from `top` on that can be at the top while the one at `bottom` is wholly in sight."""
            first, rows = bottom, len(rows_of(bottom))
            while first > top and (rows := rows + len(rows_of(first - 1))) <= height:
                first -= 1
            return first

        self._top = in_sight_from(self._top, self.index)
        if len(self.items) - self._top < height:
            self._top = min(self._top, in_sight_from(0, len(self.items) - 1))
