"""Choosing which rows of a log are in sight, when a row may take several lines of the screen."""

from collections.abc import Callable
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

from textual.strip import Strip

from logtui.model import Role
from logtui.ui.panes.row_painter import RowPainter
from logtui.view.log_view import LogView
from logtui.view.merged_view import MergedView
from logtui.view.rows import Row

_SCROLL_MARGIN = 2
"""How many rows stay in sight above and below the cursor."""
_CACHED_ROWS = 600
_SPARE_LINES = (2, 4)
"""How many lines each row is allowed, in turn, while the pane has some to spare."""


class ScreenLine(NamedTuple):
    """One painted line, with the row that it belongs to. A heading or a gap between rows belongs to none."""

    row: Row | None
    strip: Strip


class RowLayout:
    """The layout of one pane's rows, with a cache of those that were painted lately."""

    def __init__(self) -> None:
        self._painted: dict[tuple[LogView, Row, int, bool, Role | None], list[Strip]] = {}
        self._lines_above: dict[tuple[Row, Row | None], list[Strip]] = {}
        self._painted_for: object = None
        self._lines_above_for: object = None

    def lay_out(self, painter: RowPainter, cursor: Row, top_line: int | None) -> tuple[int, list[ScreenLine]]:
        """The number of the first line in sight, and the screen's lines from there on.

        It scrolls no further from `top_line` than the cursor demands. With None, the cursor is put in the middle.
        """
        view, height = painter.view, painter.height
        made_from = painter, [part.annotations for part in view.parts]
        if self._painted_for != made_from or len(self._painted) > _CACHED_ROWS:
            self._painted_for, self._painted, self._lines_above = made_from, {}, {}
        numbering = view.shows_gaps, view.last, view.order if isinstance(view, MergedView) else None
        if self._lines_above_for != numbering:
            self._lines_above_for, self._lines_above = numbering, {}
        above = list(islice(view.rows_upward(cursor.first - 1), height))
        below = list(islice(view.rows(cursor.last + 1), height))
        rows = [*reversed(above), cursor, *below]
        here, last = len(above), len(rows) - 1

        @cache
        def lines_of(index: int) -> list[ScreenLine]:
            return self._paint(painter, rows[index], rows[index - 1] if index else None)

        if top_line is None:
            top = _first_that_fits(lines_of, here, (height + len(lines_of(here)) + 1) // 2)
        else:
            margin = min(_SCROLL_MARGIN, (height - 1) // 4)
            unmoved = next((index for index, row in enumerate(rows) if row.last >= top_line), here)
            highest = max(0, min(unmoved, here - margin))
            top = min(here, _first_that_fits(lines_of, min(here + margin, last), height, highest))
        if len(rows) - top < height:  # the log ends in sight, so leave no room empty below it
            top = min(top, _first_that_fits(lines_of, last, height))
        lines = (line for index in range(top, len(rows)) for line in lines_of(index))
        above_cursor = sum(line.row is None for line in lines_of(here)) if top == here else 0
        skipped = max(0, min(above_cursor, len(lines_of(here)) - height))  # a heading gives way to the cursor's row
        return rows[top].first, self._wrapped_into_free_lines(painter, list(islice(lines, skipped, skipped + height)))

    def _wrapped_into_free_lines(self, painter: RowPainter, lines: list[ScreenLine]) -> list[ScreenLine]:
        """The lines of a log that does not fill its pane, with as many rows wrapped as then fit, the last first."""
        free = painter.height - len(lines)
        if not free:
            return lines
        groups = [(row, [line.strip for line in group]) for row, group in groupby(lines, lambda line: line.row)]
        for spare_lines in _SPARE_LINES:
            roomier = painter._replace(spare_lines=spare_lines)
            for row, strips in reversed(groups):
                is_cut = any("…" in strip.text for strip in strips)
                wrapped = self._strips_of(roomier, row) if row and is_cut else strips
                if 0 <= len(wrapped) - len(strips) <= free:
                    free -= len(wrapped) - len(strips)
                    strips[:] = wrapped
        return [ScreenLine(row, strip) for row, strips in groups for strip in strips]

    def _paint(self, painter: RowPainter, row: Row, previous: Row | None) -> list[ScreenLine]:
        if (row, previous) not in self._lines_above:
            self._lines_above[row, previous] = painter.lines_above(row, previous)
        return [
            *(ScreenLine(None, strip) for strip in self._lines_above[row, previous]),
            *(ScreenLine(row, strip) for strip in self._strips_of(painter, row)),
        ]

    def _strips_of(self, painter: RowPainter, row: Row) -> list[Strip]:
        source, own_row = painter.view.source_of(row)
        key = source, own_row, painter.spare_lines, own_row.first in source.marks, source.role(own_row.first)
        if key not in self._painted or own_row.last == source.last:  # the last line may be half written
            self._painted[key] = painter.paint(row)
        return self._painted[key]


def _first_that_fits(lines_of: Callable[[int], list[ScreenLine]], bottom: int, room: int, highest: int = 0) -> int:
    """The index of the highest row, up to `highest`, from which all rows down to `bottom` fit into `room` lines."""
    top = bottom
    room -= len(lines_of(bottom))
    while top > highest and len(lines_of(top - 1)) <= room:
        top -= 1
        room -= len(lines_of(top))
    return top
