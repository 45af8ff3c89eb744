"""What a view shows in one place: a line, or a fold of many."""

from typing import NamedTuple


class Fold(NamedTuple):
    """Consecutive lines that can be shown as one row."""

    first: int
    last: int
    line_count: int
    """How many lines it holds, not counting those that a filter hides."""
    is_routine: bool = False
    title: str | None = None
    """What it is called, if it is a section or is still being folded."""


class Row(NamedTuple):
    """One row of a view: a single line, or a closed fold."""

    first: int
    last: int
    fold: Fold | None = None
    """The fold that this row is, or that it is an opened line of."""

    @property
    def is_folded(self) -> bool:
        return self.first != self.last
