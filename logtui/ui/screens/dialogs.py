"""Screens that lie over another: a list to choose from, a page to read, and the command palette."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import TypeVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.command import CommandPalette
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList

from logtui.ui import keys
from logtui.ui.commands.cursor import ListMovementCommands
from logtui.ui.fitting import wrapped
from logtui.ui.styled_text import safe
from logtui.ui.widgets.row_list import RowList

T = TypeVar("T")

_FRAME_AND_BOTTOM_LINE = 3


class Dialog(ListMovementCommands[T], ModalScreen[T]):
    """A titled box around a list of rows. Escape or a click outside it dismisses it with no result."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.box = Vertical()
        self.box.border_title = Content(safe(title))

    def compose(self) -> ComposeResult:
        with self.box:
            yield self.active_list
            yield self.bottom_line

    def fit_to(self, rows: int) -> None:
        """Make the box as high as these rows need, if the screen allows."""
        self.box.styles.height = min(self.size.height, max(rows, 2) + _FRAME_AND_BOTTOM_LINE)

    def action_close(self) -> None:
        if self.is_active:  # the second click of a double click comes after it has closed
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class ListPicker(Dialog[T]):
    """A list that can be filtered, and that is dismissed with the item which the user chooses."""

    KEYS = keys.LIST
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self,
        title: str,
        items: Callable[[], Sequence[T]],
        render: Callable[[T, int], Text],
        *,
        start: int = 0,
        search_text: Callable[[T], str] | None = None,
        progress: Callable[[], str] = lambda: "",
    ) -> None:
        """Make a list that may fill while it is open: `items` and `progress` are asked again at each redraw.

        `render` is given an item and the width. The filter looks in `search_text`, or else in what is rendered.
        """
        super().__init__(title)
        self._items = items
        self._search_text = search_text or (lambda item: render(item, 1000).plain)
        self._progress = progress
        self._filter_text = ""
        self._filtered_for: object = None
        self._list = RowList(render)
        self._list.items, self._list.index = items(), start

    @property
    def active_list(self) -> RowList[T]:
        return self._list

    def draw(self) -> None:
        self._apply_filter()
        self.fit_to(len(self._items()))
        self._list.draw()

    def status(self) -> str:
        parts = [f"with {self._filter_text}" if self._filter_text else "", self._progress(), self._list.position()]
        return " · ".join(part for part in parts if part)

    def action_choose(self) -> None:
        self._apply_filter()
        if self.is_active and self._list.current is not None:
            self.dismiss(self._list.current)

    def action_search(self) -> None:
        self.ask_for_filter("filter", self._filter_text, self._set_filter)

    def on_row_list_item_clicked(self, message: RowList.ItemClicked) -> None:
        with self.handling_input():
            self._list.index = message.index
            self.action_choose()

    def _set_filter(self, text: str) -> None:
        self._filter_text, self._list.index = text, 0

    def _apply_filter(self) -> None:
        items, wanted = self._items(), self._filter_text.lower()
        if self._filtered_for != (id(items), len(items), wanted):
            self._filtered_for = id(items), len(items), wanted
            self._list.items = (
                [item for item in items if wanted in self._search_text(item).lower()] if wanted else items
            )


class Page(Dialog[T]):
    """A page of text, whose lines are wrapped to its width."""

    def __init__(self, title: str, lines: Callable[[int], Iterable[Text]]) -> None:
        """`lines` is given the page's width, and is asked again when that changes."""
        super().__init__(title)
        self._lines = lines
        self._wrapped_for: object = None
        self._first_rows = [0]
        """The row at which each line starts, once it is wrapped."""
        self._rows = RowList[Text](lambda row, _: row, has_cursor=False)

    @property
    def active_list(self) -> RowList[Text]:
        return self._rows

    def wrap_lines(self, version: object = None) -> None:
        """Fill the page with its lines, unless neither the width nor `version` has changed since the last time."""
        width = self._rows.size.width
        if width and self._wrapped_for != (width, version):
            self._wrapped_for = width, version
            lines = [wrapped(line, width, indent=4) for line in self._lines(width)]
            self._first_rows = list(accumulate(map(len, lines), initial=0))
            self._rows.items = [row for line in lines for row in line]

    def scroll_to_line(self, index: int) -> None:
        """Scroll so that one of the lines, counted before wrapping, is near the top."""
        self._rows.index = max(0, self._first_rows[min(index, len(self._first_rows) - 1)] - 2)

    def draw(self) -> None:
        self.fit_to(len(self._rows.items))
        self._rows.draw()

    def status(self) -> str:
        return self._rows.position()


class TextPage(Page[None]):
    """A page that is only to be read."""

    KEYS = keys.PAGE
    BINDINGS = keys.bindings(KEYS)

    def draw(self) -> None:
        self.wrap_lines()
        super().draw()


class OneShotPalette(CommandPalette):
    """A palette that takes no choice once it has closed. The stock one would then close the screen below it."""

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def drop_late_choice(self, message: Message) -> None:
        if not self.is_active:
            message.prevent_default().stop()
