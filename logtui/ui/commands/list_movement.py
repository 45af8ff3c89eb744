"""The commands that move through a list, on the triage and incident screens and in dialogs."""

from collections.abc import Iterable
from typing import Any, TypeVar

from logtui.support import formatting
from logtui.text.control_characters import visible
from logtui.ui import clipboard
from logtui.ui.commands.cursor import CursorCommands
from logtui.ui.screens.base import BaseScreen
from logtui.ui.widgets.row_list import RowList

ResultT = TypeVar("ResultT")


class ListMovementCommands(CursorCommands, BaseScreen[ResultT]):
    """The movement keys and the mouse wheel of a screen that shows a `RowList`."""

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

    def copy_job_ids(self, job_ids: Iterable[str]) -> None:
        """Put each id on the clipboard once, one a line, and say so."""
        distinct = list(map(visible, dict.fromkeys(job_ids)))
        where = clipboard.copy(self.app, "\n".join(distinct))
        self.show_message(f"Copied {formatting.count(len(distinct), 'id')} to {where}")

    def on_row_list_scrolled(self, message: RowList.Scrolled) -> None:
        with self.handling_input():
            message.row_list.move(message.rows)
