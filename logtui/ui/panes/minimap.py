"""The strip at a pane's right edge: a scrollbar that also shows where the log's errors, warnings and causes lie."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from rich.segment import Segment

from logtui.model import LineRef, Role
from logtui.text.line_set import LineSet
from logtui.ui.themes import Palette
from logtui.view.log_view import LogView, Seek
from logtui.view.merged_view import PaneView
from logtui.view.rows import Row

CAUSE_TICK = "━"
TICKS = {"error": "─", "warning": "╌"}


def minimap(view: PaneView, rows_in_sight: Sequence[Row | None], cells: int, palette: Palette) -> list[Segment]:
    """One cell for each stretch of the log, with a tick for its worst line. There are none if all of it is in sight."""
    if _is_all_in_sight(view, rows_in_sight):
        return []
    boundaries, causes = _cell_boundaries(view, cells), _causes_in(view)
    rows = [row for row in rows_in_sight if row]
    next_line = {"error": 0, "warning": 0}
    segments = []
    for start, end in pairwise(boundaries):
        for level, seek in _SEEKS.items():
            if next_line[level] < start:
                next_line[level] = view.find(seek, start, 1) or boundaries[-1]
        worst = next((level for level, line in next_line.items() if start <= line < end), None)
        is_in_sight = start <= rows[-1].last and max(end, start + 1) > rows[0].first
        ground = palette["thumb" if is_in_sight else "track"]
        if bisect_left(causes, start) < bisect_left(causes, end):
            segments.append(Segment(CAUSE_TICK, ground + palette["cause"]))
        elif worst is None or _is_harmless_alone(view, next_line[worst], end):
            is_hatched = is_in_sight and not ground.bgcolor  # the theme has no colour for the thumb
            segments.append(Segment("░", palette["muted"]) if is_hatched else Segment(" ", ground))
        else:
            segments.append(Segment(TICKS[worst], ground + palette[worst]))
    return segments


def line_of_cell(view: PaneView, rows_in_sight: Sequence[Row | None], cells: int, index: int) -> int | None:
    """The line that a click on a cell goes to: its first error, or else its first line. None if there is no strip."""
    if _is_all_in_sight(view, rows_in_sight):
        return None
    start, end = _cell_boundaries(view, cells)[index : index + 2]
    error = _next_error(view, start)
    return error if error and error < end else min(start, view.last)


def _cell_boundaries(view: PaneView, cells: int) -> list[int]:
    """The first line that each cell stands for, and then the line after the last."""
    lines = view.last - view.first + 1
    return [view.first + (index * lines + cells - 1) // cells for index in range(cells + 1)]


def _next_error(view: PaneView, start: int) -> int | None:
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
    return LogView.role(*view.locate(number)) is Role.HARMLESS and (_next_error(view, number + 1) or end) >= end
