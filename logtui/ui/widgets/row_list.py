"""A list that draws only the rows in sight, so that its length does not matter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar, cast

from rich.text import Text
from textual import events

from logtui.ui.screens.base import BaseScreen
from logtui.ui.widgets.canvas import Canvas, fitted, highlighted, to_strip

T = TypeVar("T")
WHEEL_ROWS = 3


class RowList(Canvas, Generic[T]):
    def __init__(self, render: Callable[[T, int], Text], *, has_cursor: bool = True, id: str | None = None) -> None:
        super().__init__(id=id)
        self.items: Sequence[T] = ()
        self.index = 0
        self.is_active = True
        self.clicked: Callable[[bool], object] = lambda _: None
        """Called after a click, with whether it was on the row that was current already."""
        self._render_item = render
        self._has_cursor = has_cursor
        self._top = 0

    @property
    def current(self) -> T | None:
        return self.items[self.index] if 0 <= self.index < len(self.items) else None

    def move(self, rows: int) -> None:
        last = len(self.items) - (1 if self._has_cursor else self.size.height)
        self.index = max(0, min(self.index + rows, last))

    def draw(self) -> None:
        width, height = self.size
        self.move(0)
        self._top = max(0, min(max(self._top, self.index - height + 1), self.index, len(self.items) - height))
        self._top = self._top if self._has_cursor else self.index
        strips = []
        for index, item in enumerate(self.items[self._top : self._top + height], self._top):
            strip = to_strip(fitted(self._render_item(item, width), width))
            is_current = self._has_cursor and index == self.index
            strips.append(
                highlighted(strip, width, self.palette["cursor" if self.is_active else "resting"])
                if is_current
                else strip
            )
        self.show(strips)

    def position(self) -> str:
        if len(self.items) <= self.size.height:
            return ""
        return f"{self.index + (1 if self._has_cursor else self.size.height):,} of {len(self.items):,}"

    def on_resize(self) -> None:
        cast(BaseScreen, self.screen).on_resize()

    def on_click(self, event: events.Click) -> None:
        index = self._top + event.y
        if self._has_cursor and index < len(self.items):
            was_current, self.index = index == self.index and self.is_active, index
            cast(BaseScreen, self.screen).perform(lambda: self.clicked(was_current))

    def on_mouse_scroll_down(self) -> None:
        cast(BaseScreen, self.screen).perform(lambda: self.move(WHEEL_ROWS))

    def on_mouse_scroll_up(self) -> None:
        cast(BaseScreen, self.screen).perform(lambda: self.move(-WHEEL_ROWS))


class Mover(ABC):
    """The commands that move a cursor."""

    @abstractmethod
    def move(self, rows: int) -> None: ...

    @abstractmethod
    def page(self) -> int: ...

    def do_down(self) -> None:
        self.move(1)

    def do_up(self) -> None:
        self.move(-1)

    def do_page_down(self) -> None:
        self.move(self.page())

    def do_page_up(self) -> None:
        self.move(-self.page())

    def do_half_down(self) -> None:
        self.move(max(1, self.page() // 2))

    def do_half_up(self) -> None:
        self.move(-max(1, self.page() // 2))


class ListMover(Mover):
    def __init__(self, active: Callable[[], RowList[Any]]) -> None:
        self._active = active

    def move(self, rows: int) -> None:
        self._active().move(rows)

    def page(self) -> int:
        return max(1, self._active().size.height - 1)

    def do_top(self) -> None:
        self.move(-len(self._active().items))

    def do_bottom(self) -> None:
        self.move(len(self._active().items))
