"""Taking a pane's selected lines, to copy or to mark them."""

from collections.abc import Iterator
from itertools import groupby, islice

from logtui.support.errors import LogtuiError
from logtui.ui.panes.pane_state import AnyPaneState
from logtui.view.log_view import LogView

_MOST_COPIED = 20_000
_MOST_MARKED = 500
_LONGEST_GAP_READ = 2000
"""From this many hidden lines between two copied ones, it is quicker to seek than to read through them."""


def take_originals(pane: AnyPaneState) -> list[str]:
    """End the selection, and return its lines as their files have them."""
    groups = _take_selection(pane, _MOST_COPIED, "copy; -o with --print writes any amount")
    return [text for source, lines in groups for text in _originals(source, lines)]


def toggle_marks(pane: AnyPaneState) -> None:
    """End the selection and mark its lines or, if all of them have a mark, take those off."""
    if (row := pane.row) and row.is_folded and pane.position.anchor is None:
        raise LogtuiError("Open the fold to mark a line of it")
    groups = _take_selection(pane, _MOST_MARKED, "mark")
    unmarked = [(source, lines) for source, lines in groups if not source.marks.issuperset(lines)]
    for source, lines in unmarked or groups:
        source.toggle_mark(lines)


def _take_selection(pane: AnyPaneState, limit: int, verb: str) -> list[tuple[LogView, list[int]]]:
    """The selected lines, or those of the cursor's row, in groups by log. More than `limit` are refused."""
    view, selected = pane.view, pane.selected
    if not (view and selected and (numbers := list(islice(view.lines(*selected), limit + 1)))):
        raise LogtuiError("There is no line here")
    if len(numbers) > limit:
        raise LogtuiError(f"Over {limit:,} lines are too many to {verb}")
    pane.position.anchor = None
    located = groupby(map(view.locate, numbers), key=lambda each: each[0])
    return [(source, [line for _, line in group]) for source, group in located]


def _originals(view: LogView, lines: list[int]) -> Iterator[str]:
    wanted = set(lines)
    for first, last in _covering_ranges(lines):
        yield from (text for line, text in view.log.index.originals(first, last) if line in wanted)


def _covering_ranges(lines: list[int]) -> list[tuple[int, int]]:
    """The first and last lines of ranges that cover these lines, without the long gaps that a filter may leave."""
    ranges = [(lines[0], lines[0])]
    for line in lines[1:]:
        first, last = ranges[-1]
        if line - last < _LONGEST_GAP_READ:
            ranges[-1] = first, line
        else:
            ranges.append((line, line))
    return ranges
