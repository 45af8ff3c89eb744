"""The right edge of a pane, which shows where in the log its errors, warnings and causes lie."""

from collections.abc import Sequence
from itertools import pairwise

from rich.style import Style
from textual.strip import Strip

from logtui.model import Role
from logtui.ui.styled_text import cell
from logtui.ui.themes import Palette
from logtui.view.log_view import LogView, Row


def cell_boundaries(view: LogView, rows_in_sight: Sequence[Row | None], cells: int) -> list[int]:
    """The first line that each cell of the minimap stands for, and then the line after the last.

    A long log is shared out evenly. In one that fits into the pane, each cell stands for the row beside it.
    """
    if len(rows_in_sight) >= cells:
        lines = view.last - view.first + 1
        return [view.first + (index * lines + cells - 1) // cells for index in range(cells + 1)]
    boundaries = [view.first]
    for row in rows_in_sight:
        boundaries.append(row.last + 1 if row else boundaries[-1])
    return boundaries + [boundaries[-1]] * (cells - len(rows_in_sight))


def minimap(
    view: LogView, rows_in_sight: Sequence[Row | None], cells: int, palette: Palette, frame: Style
) -> list[Strip]:
    """One cell for each stretch of the log, which shows its worst line, or else whether it is in sight."""
    log, boundaries = view.log, cell_boundaries(view, rows_in_sight, cells)
    rows = [row for row in rows_in_sight if row]
    is_scrollable = bool(rows) and len(rows_in_sight) >= cells
    in_sight = range(rows[0].first, rows[-1].last + 1) if is_scrollable else range(0)
    causes = [line for line in view.annotations.cited if view.annotations.roles[line] is Role.CAUSE]
    next_line = {"error": 0, "warning": 0}
    strips = []
    for start, end in pairwise(boundaries):
        for level, lines in (("error", log.errors), ("warning", log.warnings)):
            if next_line[level] < start:
                found = view.nearest(lines, start, 1) if view.log_range.only else lines.at_or_after(start)
                next_line[level] = found or boundaries[-1]
        worst = next((level for level, line in next_line.items() if start <= line < end), None)
        if any(start <= line < end for line in causes):
            strips.append(cell("█", palette["cause"]))
        elif worst is None:
            is_in_sight = start < in_sight.stop and max(end, start + 1) > in_sight.start
            strips.append(cell("┃" if is_in_sight else "│", frame))
        elif view.role(next_line[worst]) is Role.HARMLESS and log.errors.count(start, end - 1) < 2:
            strips.append(cell("▪", palette["muted"]))
        else:
            strips.append(cell("■" if worst == "error" else "▪", palette[worst]))
    return strips
