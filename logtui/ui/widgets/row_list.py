"""The list widget of the triage screen and the dialogs."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.message import Message

from logtui.ui.styled_text import fitted, highlighted, to_strip
from logtui.ui.widgets.canvas import WHEEL_ROWS, Canvas

T = TypeVar("T")


class RowList(Canvas, Generic[T]):
    """A list with one item to a row. It draws only the rows in sight, so its length does not matter."""

    class Clicked(Message):
        """The user has clicked on the item at `index`."""

        def __init__(self, row_list: "RowList[Any]", index: int) -> None:
            super().__init__()
            self.row_list = row_list
            self.index = index

    class Scrolled(Message):
        """The user has turned the mouse wheel over the list. Rows are negative for up."""

        def __init__(self, row_list: "RowList[Any]", rows: int) -> None:
            super().__init__()
            self.row_list = row_list
            self.rows = rows

    def __init__(self, render: Callable[[T, int], Text], *, has_cursor: bool = True, id: str | None = None) -> None:
        """`render` is given an item and the list's width."""
        super().__init__(id=id)
        self.items: Sequence[T] = ()
        self.index = 0
        """The item under the cursor or, in a list without one, the first item in sight."""
        self.is_active = True
        """Whether the keys act on this list, and not on another beside it."""
        self._render_item = render
        self._has_cursor = has_cursor
        self._top = 0

    @property
    def current(self) -> T | None:
        return self.items[self.index] if 0 <= self.index < len(self.items) else None

    def move(self, rows: int) -> None:
        """Move the cursor, or scroll if there is none, but not beyond either end."""
        last = len(self.items) - (1 if self._has_cursor else self.size.height)
        self.index = max(0, min(self.index + rows, last))

    def draw(self) -> None:
        width, height = self.size
        self.move(0)  # the list may have become shorter
        self._scroll_to_index()
        strips = []
        for index, item in enumerate(self.items[self._top : self._top + height], self._top):
            strip = to_strip(fitted(self._render_item(item, width), width))
            if self._has_cursor and index == self.index:
                strip = highlighted(strip, width, self.palette["cursor" if self.is_active else "inactive_cursor"])
            strips.append(strip)
        self.show(strips)

    def position(self) -> str:
        """Words such as "12 of 300", or nothing if the whole list is in sight."""
        if len(self.items) <= self.size.height:
            return ""
        return f"{self.index + (1 if self._has_cursor else self.size.height):,} of {len(self.items):,}"

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        index = self._top + event.y
        if self._has_cursor and index < len(self.items):
            self.post_message(self.Clicked(self, index))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Scrolled(self, WHEEL_ROWS))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Scrolled(self, -WHEEL_ROWS))

    def _scroll_to_index(self) -> None:
        """Scroll as little as brings the cursor into sight, and leave no empty rows below the last item."""
        if self._has_cursor:
            height = self.size.height
            top = max(self._top, self.index - height + 1)
            self._top = max(0, min(top, self.index, len(self.items) - height))
        else:
            self._top = self.index
