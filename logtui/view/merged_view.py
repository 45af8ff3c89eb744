"""All of a job's logs as one list of rows, in the order of their times."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from logtui.model import LineRef
from logtui.view.log_view import LogView, Seek
from logtui.view.merged_order import MergedOrder
from logtui.view.rows import Fold, Row


class MergedView:
    """The rows of several `LogView`s in a `MergedOrder`, whose numbers stand in for those of lines.

    Folds, filters, searches and marks are those of each log's own view. Methods that `LogView` has too do the same.
    """

    first = 1
    shows_gaps = False

    def __init__(self, order: MergedOrder, parts: Sequence[LogView]) -> None:
        self.sync(order, parts)

    def sync(self, order: MergedOrder, parts: Sequence[LogView]) -> None:
        """Take in a new order, and the view of each of its inputs. The numbers of all lines may change."""
        self.order = order
        self.parts = parts
        self.last = order.line_count
        self._part_by_name = {view.log_range.log: part for part, view in enumerate(parts)}

    def locate(self, number: int) -> tuple[LogView, int]:
        """The view that a line is from, and its number there."""
        span = self.order.span_at(number)
        return self.parts[span.part], number - span.offset

    def source_of(self, row: Row) -> tuple[LogView, Row]:
        """The view that a row is from, and the row by that view's numbers."""
        span = self.order.span_at(row.first)
        return self.parts[span.part], _shifted(row, -span.offset)

    def number_of(self, place: LineRef) -> int | None:
        """The number that a log's line has here, if it is here."""
        part = self._part_by_name.get(place.log)
        return None if part is None else self.order.number_of(part, place.line)

    def number_near(self, place: LineRef) -> int | None:
        """The number of a log's line or, if only others of that log are here, of the next or the last of those."""
        part = self._part_by_name.get(place.log)
        if part is None or not (lines := self.order.inputs[part].lines):
            return None
        return self.order.number_of(part, lines[min(bisect_left(lines, place.line), len(lines) - 1)])

    def find(self, seek: Seek, start: int, step: int) -> int | None:
        """The nearest of the lines that `seek` finds in each log, going from `start` down (1) or up (-1)."""
        start = max(start, self.first) if step > 0 else min(start, self.last)
        if not self.first <= start <= self.last:
            return None
        span = self.order.span_at(start)
        line = seek(self.parts[span.part], start - span.offset, step)
        if line and span.first <= line <= span.last:
            return line + span.offset
        found = filter(None, (self._find_in(part, seek, start, step) for part in range(len(self.parts))))
        return min(found, key=lambda number: number * step, default=None)

    def lines_up_to(self, number: int) -> Iterator[tuple[LogView, int]]:
        """Each view that has lines from the top to this one, with the last of them."""
        for part, view in enumerate(self.parts):
            if line := self.order.nearest_line(part, number, -1):
                yield view, line

    def time_of(self, number: int) -> float | None:
        """A line's own time since the epoch, if it has one."""
        span = self.order.span_at(number)
        return self.order.inputs[span.part].time_of(number - span.offset)

    def caveat_above(self, row: Row) -> str:
        """The warning to show above a log's first row if its place in the order is a guess. Otherwise empty."""
        span = self.order.span_at(row.first)
        caveat = self.order.caveats.get(span.part, "")
        is_first = bool(caveat) and self.parts[span.part].nearest_shown(0, 1) == row.first - span.offset
        return caveat if is_first else ""

    def is_shown(self, number: int) -> bool:
        return self.first <= number <= self.last and LogView.is_shown(*self.locate(number))

    def row_from(self, number: int) -> Row | None:
        return self._nearest_row(number, 1)

    def row_up_to(self, number: int) -> Row | None:
        return self._nearest_row(number, -1)

    def rows(self, start: int = 0) -> Iterator[Row]:
        while row := self.row_from(start):
            yield row
            start = row.last + 1

    def rows_upward(self, start: int) -> Iterator[Row]:
        while row := self.row_up_to(start):
            yield row
            start = row.first - 1

    def lines(self, first: int, last: int) -> Iterator[int]:
        while (number := self.find(LogView.nearest_shown, first, 1)) and number <= last:
            yield number
            first = number + 1

    def toggle(self, number: int) -> Fold | None:
        """Open or close the fold at a line. Other logs' lines may have cut it into pieces, which all go along."""
        row = self.row_from(number)
        if row and row.fold:
            LogView.toggle(*self.locate(row.first))
        return row.fold if row else None

    def reveal(self, number: int) -> bool:
        row = self.row_from(number) if self.is_shown(number) else None
        return row is not None and row.is_folded and LogView.reveal(*self.locate(number))

    def _find_in(self, part: int, seek: Seek, start: int, step: int) -> int | None:
        line = self.order.nearest_line(part, start, step)
        found = seek(self.parts[part], line, step) if line else None
        return self.order.number_of(part, found) if found else None

    def _nearest_row(self, start: int, step: int) -> Row | None:
        if (number := self.find(LogView.nearest_shown, start, step)) is None:
            return None
        span = self.order.span_at(number)
        return _shifted(self.parts[span.part].row_within(number - span.offset, span.first, span.last), span.offset)


PaneView = LogView | MergedView
"""Either kind of view, as a pane or a report may show it."""


def _shifted(row: Row, offset: int) -> Row:
    fold = row.fold._replace(first=row.fold.first + offset, last=row.fold.last + offset) if row.fold else None
    return Row(row.first + offset, row.last + offset, fold)
