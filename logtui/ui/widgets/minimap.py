"""The right edge of a pane, which shows where in the log its errors, warnings and causes lie."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from rich.style import Style
from textual.strip import Strip

from logtui.model import LineRef, Role
from logtui.text.line_set import LineSet
from logtui.ui.styled_text import cell
from logtui.ui.themes import Palette
from logtui.view.log_view import LogView, Seek
from logtui.view.merged_view import PaneView
from logtui.view.rows import Row


def cell_boundaries(view: PaneView, rows_in_sight: Sequence[Row | None], cells: int) -> list[int]:
    """The first line that each cell of the minimap stands for, and then the line after the last.

    A long log is shared out evenly. In a log that fits into the pane, each cell stands for the row beside it.
    """
    if not _is_all_in_sight(view, rows_in_sight):
        lines = view.last - view.first + 1
        return [view.first + (index * lines + cells - 1) // cells for index in range(cells + 1)]
    boundaries = [view.first]
    for row in rows_in_sight:
        boundaries.append(row.last + 1 if row else boundaries[-1])
    return boundaries + [boundaries[-1]] * (cells - len(rows_in_sight))


def minimap(
    view: PaneView, rows_in_sight: Sequence[Row | None], cells: int, palette: Palette, frame: Style
) -> list[Strip]:
    """One cell for each stretch of the log, which shows its worst line, or else whether it is in sight."""
    boundaries = cell_boundaries(view, rows_in_sight, cells)
    rows = [row for row in rows_in_sight if row]
    in_sight = range(0) if _is_all_in_sight(view, rows_in_sight) else range(rows[0].first, rows[-1].last + 1)
    causes = _causes_in(view)
    next_line = {"error": 0, "warning": 0}
    strips = []
    for start, end in pairwise(boundaries):
        for level, seek in _SEEKS.items():
            if next_line[level] < start:
                next_line[level] = view.find(seek, start, 1) or boundaries[-1]
        worst = next((level for level, line in next_line.items() if start <= line < end), None)
        if bisect_left(causes, start) < bisect_left(causes, end):
            strips.append(cell("█", palette["cause"]))
        elif worst is None:
            is_in_sight = start < in_sight.stop and max(end, start + 1) > in_sight.start
            strips.append(cell("┃" if is_in_sight else "│", frame))
        elif _is_harmless_alone(view, next_line[worst], end):
            strips.append(cell("▪", palette["muted"]))
        else:
            strips.append(cell("■" if worst == "error" else "▪", palette[worst]))
    return strips


def next_error(view: PaneView, start: int) -> int | None:
    return view.find(_SEEKS["error"], start, 1)


def _is_all_in_sight(view: PaneView, rows_in_sight: Sequence[Row | None]) -> bool:
    rows = [row for row in rows_in_sight if row]
    return not rows or not (view.row_up_to(rows[0].first - 1) or view.row_from(rows[-1].last + 1))


def _next_of(view: LogView, lines: LineSet, start: int) -> int | None:
    """The first of `lines` from `start` on, even if filtered out. In a shared log, only the job's own lines count."""
    return view.nearest(lines, start, 1) if view.log_range.only else lines.at_or_after(start)


_SEEKS: dict[str, Seek] = {
    "error": lambda view, start, _: _next_of(view, view.log.errors, start),
    "warning": lambda view, start, _: _next_of(view, view.log.warnings, start),
}


def _causes_in(view: PaneView) -> list[int]:
    places = (
        LineRef(part.log_range.log, line)
        for part in view.parts
        for line in part.annotations.cited
        if part.annotations.roles[line] is Role.CAUSE
    )
    return sorted(filter(None, map(view.number_of, places)))


def _is_harmless_alone(view: PaneView, number: int, end: int) -> bool:
    """Whether a line is harmless, and no error follows it before `end`."""
    return LogView.role(*view.locate(number)) is Role.HARMLESS and (next_error(view, number + 1) or end) >= end
