"""The strip beside a pane, which shows where in the file the trouble lies."""

from collections.abc import Sequence
from itertools import pairwise

from rich.style import Style
from textual.strip import Strip

from logtui.model import Role
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import cell
from logtui.view.log_view import LogView, Row


def stretches(view: LogView, rows: Sequence[Row | None], cells: int) -> list[int]:
    """The first line of each cell, and the line after the last. A log that fits has each mark beside its row."""
    lines = view.last - view.first + 1
    if len(rows) >= cells:
        return [view.first - (-index * lines // cells) for index in range(cells + 1)]
    bounds = [view.first]
    for row in rows:
        bounds.append(row.last + 1 if row else bounds[-1])
    return bounds + [bounds[-1]] * (cells - len(rows))


def minimap(view: LogView, rows: Sequence[Row | None], cells: int, palette: Palette, frame: Style) -> list[Strip]:
    """For each stretch of the file, its worst line, or else whether it is in sight."""
    log, bounds = view.log, stretches(view, rows, cells)
    shown = [row for row in rows if row]
    in_sight = range(shown[0].first, shown[-1].last + 1) if shown and len(rows) >= cells else range(0)
    causes = [line for line in view.notes.cited if view.notes.roles[line] is Role.CAUSE]
    upcoming = {"error": 0, "warning": 0}
    strips = []
    for start, end in pairwise(bounds):
        for kind, lines in (("error", log.errors), ("warning", log.warnings)):
            if upcoming[kind] < start:
                found = view.nearest(lines, start, 1) if view.part.only else lines.at_or_after(start)
                upcoming[kind] = found or bounds[-1]
        worst = next((kind for kind, line in upcoming.items() if line < end and start < end), None)
        if any(start <= line < end for line in causes):
            strips.append(cell("█", palette["cause"]))
        elif worst is None:
            strips.append(cell("┃" if start < in_sight.stop and max(end, start + 1) > in_sight.start else "│", frame))
        elif view.role(upcoming[worst]) is Role.HARMLESS and log.errors.count(start, end - 1) < 2:
            strips.append(cell("▪", palette["muted"]))
        else:
            strips.append(cell("■" if worst == "error" else "▪", palette[worst]))
    return strips
