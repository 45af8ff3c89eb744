"""The state of one pane: the view that it shows, and where the user is in that."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from logtui.model import LineRef
from logtui.view.log_view import LogView
from logtui.view.merged_view import MergedView, PaneView
from logtui.view.rows import Row
from logtui.view.session import JobSession

ViewT = TypeVar("ViewT", bound=PaneView)

_SAMPLED_ROWS = 60
_LONGEST_MESSAGE = 120


@dataclass
class PanePosition:
    """Where the user is in one view. `cursor`, `top` and `anchor` are line numbers."""

    cursor: int
    top: int | None = None
    """The first line in sight, or None to have the cursor put in the middle."""
    shift: int = 0
    """How many columns are scrolled off to the left."""
    anchor: int | None = None
    """The end of the selection that is not the cursor, if lines are being selected."""


class PaneState(Generic[ViewT]):
    """A view with a cursor. It remembers its position in each view that it has shown."""

    def __init__(self) -> None:
        self.view: ViewT | None = None
        self.placeholder = ""
        """The text that is shown while there is no view."""
        self.rows_in_sight: list[Row | None] = []
        """The row on each line of the screen; None is a line that is not the log's, such as a heading."""
        self._positions: WeakKeyDictionary[ViewT, PanePosition] = WeakKeyDictionary()
        self._usual_lengths: WeakKeyDictionary[ViewT, int] = WeakKeyDictionary()

    @property
    def position(self) -> PanePosition:
        return self.position_in(self.view) if self.view else PanePosition(0)

    @property
    def is_first_visit(self) -> bool:
        """Whether the pane has no position in its view yet."""
        return self.view not in self._positions

    @property
    def row(self) -> Row | None:
        """The row under the cursor or, if a filter hides that line, the nearest one."""
        view, cursor = self.view, self.position.cursor
        return (view.row_from(cursor) or view.row_up_to(cursor)) if view else None

    @property
    def selected(self) -> tuple[int, int] | None:
        """The first and last line of the selection, or else of the cursor's row."""
        row, anchor = self.row, self.position.anchor
        if row is None or self.view is None:
            return None
        other_end = row if anchor is None else self.view.row_from(anchor) or row
        return min(row.first, other_end.first), max(row.last, other_end.last)

    @property
    def usual_length(self) -> int:
        """The length that most of the messages keep to, going by those that the pane first showed of its view."""
        if self.view is None:
            return 0
        if self.view not in self._usual_lengths:
            if not (lengths := sorted(filter(None, islice(self.message_lengths(), _SAMPLED_ROWS)))):
                return 0
            self._usual_lengths[self.view] = min(lengths[len(lengths) * 3 // 4], _LONGEST_MESSAGE)
        return self._usual_lengths[self.view]

    def message_lengths(self) -> Iterator[int]:
        """Yield the length of each message, from the cursor outward. A fold counts as 0."""
        if (view := self.view) and (row := self.row):
            for pair in zip_longest(view.rows(row.first), view.rows_upward(row.first - 1)):
                for source, own in map(view.source_of, filter(None, pair)):
                    yield 0 if own.is_folded else len(source.log.parsed_line(own.first).message)

    def place_of(self, number: int | None) -> LineRef | None:
        """The log and the line that a line of the view is from. None if the view has no such line."""
        if not (self.view and number and number <= self.view.last):
            return None
        source, line = self.view.locate(number)
        return LineRef(source.log_range.log, line)

    def position_in(self, view: ViewT) -> PanePosition:
        return self._positions.setdefault(view, PanePosition(view.first))

    def remember_position(self, view: ViewT, position: PanePosition) -> None:
        self._positions[view] = position

    def jump(self, line: int) -> None:
        """Put the cursor on a line, and that in the middle unless it is in sight already."""
        if not any(row and row.first <= line <= row.last for row in self.rows_in_sight):
            self.position.top = None
        self.position.cursor = line

    def move(self, rows: int) -> None:
        """Move the cursor down, or up for negative rows. For more than one row, the text scrolls as far."""
        view, row, position = self.view, self.row, self.position
        if view and row:
            position.cursor = _row_at_distance(view, row, rows).first
        if view and abs(rows) > 1 and (top := view.row_from(position.top or position.cursor)):
            position.top = _row_at_distance(view, top, rows).first


class MergedPaneState(PaneState[MergedView]):
    """A pane whose cursor stays on its line when the logs are merged anew, which gives that line another number."""

    def fill(self, session: JobSession) -> None:
        """Take the newest merged view."""
        self.placeholder = "Merging the logs…"
        order, position = self.view.order if self.view else None, self.position
        cursor, top, anchor = map(self.place_of, (position.cursor, position.top, position.anchor))
        self.view = view = session.merged_view()
        if view and order and view.order is not order:
            position.cursor = (view.number_near(cursor) if cursor else None) or view.first
            position.top, position.anchor = (view.number_of(place) if place else None for place in (top, anchor))


AnyPaneState = PaneState[LogView] | PaneState[MergedView]


def _row_at_distance(view: PaneView, row: Row, rows: int) -> Row:
    """The row so many rows below another, or above it if negative, or the last that there is on the way."""
    onward = view.rows(row.last + 1) if rows > 0 else view.rows_upward(row.first - 1)
    return [row, *islice(onward, abs(rows))][-1]
