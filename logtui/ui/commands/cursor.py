"""The commands that move a cursor by rows and pages, in a log or in a list."""

from collections.abc import Callable
from typing import Any, TypeVar

from logtui.ui.screens.base import BaseScreen, Question
from logtui.ui.widgets.row_list import RowList

ResultT = TypeVar("ResultT")


class CursorCommands:
    """Down and up by a row, a page or half a page, for a screen that says how to move and what a page is."""

    def move_cursor(self, rows: int) -> None:
        """Move the cursor down, or up for negative rows."""
        raise NotImplementedError

    def rows_per_page(self) -> int:
        raise NotImplementedError

    def action_down(self) -> None:
        self.move_cursor(1)

    def action_up(self) -> None:
        self.move_cursor(-1)

    def action_page_down(self) -> None:
        self.move_cursor(self.rows_per_page())

    def action_page_up(self) -> None:
        self.move_cursor(-self.rows_per_page())

    def action_half_down(self) -> None:
        self.move_cursor(max(1, self.rows_per_page() // 2))

    def action_half_up(self) -> None:
        self.move_cursor(-max(1, self.rows_per_page() // 2))


class ListMovementCommands(CursorCommands, BaseScreen[ResultT]):
    """The movement keys, the mouse wheel and the filter's prompt of a screen that shows a `RowList`."""

    @property
    def active_list(self) -> RowList[Any]:
        """The list that the keys act on."""
        raise NotImplementedError

    def move_cursor(self, rows: int) -> None:
        self.active_list.move(rows)

    def rows_per_page(self) -> int:
        return max(1, self.active_list.size.height - 1)

    def action_top(self) -> None:
        self.move_cursor(-len(self.active_list.items))

    def action_bottom(self) -> None:
        self.move_cursor(len(self.active_list.items))

    def ask_for_filter(self, label: str, text: str, set_filter: Callable[[str], object]) -> None:
        """Open a prompt whose text filters the list as it is typed. Cancelling takes the filter off."""
        self.ask(Question(label, set_filter, on_change=set_filter, on_cancel=lambda: set_filter("")), text)

    def on_row_list_items_scrolled(self, message: RowList.ItemsScrolled) -> None:
        with self.handling_input():
            message.row_list.move(message.rows)
