"""What a widget that carries out commands tells its screen, and the commands that move any cursor."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple


class Rank(IntEnum):
    """How much a hint matters. The footer lists hints in this order, and drops the last first if it lacks room."""

    NOW = 0
    """It goes on with what the user has begun, or acts on the row under the cursor."""
    FIRST = 1
    SECOND = 2
    THIRD = 3
    SPARE = 4
    ALWAYS = 5
    """It stands at the right end, and is never dropped for another."""


class Hint(NamedTuple):
    """A word for the footer on what one or two commands do, such as "try" for `[` and `]`. A click runs the last."""

    label: str
    command_ids: tuple[str, ...]
    rank: Rank


def hint(label: str, *command_ids: str, rank: Rank = Rank.FIRST) -> Hint:
    return Hint(label, command_ids, rank)


class HasCommands:
    """A widget or a screen with bindings. The focused widget and those around it decide what the user is offered."""

    def hints(self) -> Iterable[Hint]:
        """The hints for the footer. The screen leaves out those of commands that cannot work."""
        return ()

    def can_work(self) -> Mapping[str, object]:
        """For each command that does not always work, whether it can now. Its key still says why it cannot."""
        return {}


class CursorCommands(HasCommands):
    """Down and up by a row, a page or half a page, for a widget that says how to move and what a page is."""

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
        self.move_cursor(max(1, self.rows_per_page()))

    def action_page_up(self) -> None:
        self.move_cursor(-max(1, self.rows_per_page()))

    def action_half_down(self) -> None:
        self.move_cursor(max(1, self.rows_per_page() // 2))

    def action_half_up(self) -> None:
        self.move_cursor(-max(1, self.rows_per_page() // 2))
