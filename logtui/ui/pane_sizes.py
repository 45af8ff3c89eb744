"""Sharing the job screen's room between its two panes, by what each of them holds."""

import math
from itertools import islice
from weakref import WeakKeyDictionary

from logtui.ui.widgets.log_pane import LogPane
from logtui.ui.widgets.row_painter import WIDTH_FOR_LINE_NUMBERS
from logtui.view.log_view import LogView

_COLUMNS_WIDTH = 20
"""The approximate width of a pane's frame and of the columns before its messages."""
_MIN_WIDTH = 54
_MIN_SHARE = 0.35
_WIDTH_STEP = 5
"""The step, in percent, by which the panes' widths change, so that they stay the same for logs that are alike."""
_LONGEST_MESSAGE = 120
_SAMPLED_ROWS = 30
_PLACEHOLDER_ROWS = 3
_MAX_LINES_OF_ROW = 4


class PaneSizes:
    """The layout of two panes: their widths when side by side, or their heights when stacked."""

    def __init__(self, first: LogPane[LogView], second: LogPane[LogView]) -> None:
        self._panes = first, second
        self._usual_widths: WeakKeyDictionary[LogView, int] = WeakKeyDictionary()

    def arrange(self, width: int, height: int, *, are_stacked: bool) -> int:
        """Size the panes for this much room, and return how many of its rows they would leave empty."""
        shown = [pane for pane in self._panes if pane.display]
        is_shared = len(shown) > 1
        percent = self._percent_of_width(width) if is_shared and not are_stacked else None
        widths = [width, width] if percent is None else [width * percent // 100, width * (100 - percent) // 100]
        needs = [_rows_needed(pane, its_width, height) for pane, its_width in zip(shown, widths, strict=False)]
        shares = [(1, 1), (1, 1)] if percent is None else [(percent, 1), (100 - percent, 1)]
        if is_shared and are_stacked and 2 * min(needs) < height:
            # The pane that holds less gets what it needs, and the other the rest.
            shares = [(1, need if need == min(needs) else height - min(needs)) for need in needs]
        for pane, (across, down) in zip(self._panes, shares, strict=True):
            for name, share in (("width", across), ("height", down)):
                if str(getattr(pane.styles, name)) != f"{share}fr":  # any change has the screen laid out again
                    setattr(pane.styles, name, f"{share}fr")
        return height - (sum(needs) if are_stacked else max(needs, default=height))

    def _percent_of_width(self, width: int) -> int:
        """How much of the width goes to the first pane."""
        first, second = map(self._usual_width, self._panes)
        numbered_width = WIDTH_FOR_LINE_NUMBERS + self._panes[0].frame_size
        least = min(0.5, max(_MIN_SHARE, (numbered_width if width >= 2 * numbered_width else _MIN_WIDTH) / width))
        share = min(max(first / (first + second), least), 1 - least)
        return 50 + math.trunc(round(100 * share - 50) / _WIDTH_STEP) * _WIDTH_STEP

    def _usual_width(self, pane: LogPane[LogView]) -> int:
        """The width that most of a pane's rows need, going by those that it first showed."""
        if pane.view is None:
            return _MIN_WIDTH
        if pane.view in self._usual_widths:
            return self._usual_widths[pane.view]
        lengths = [min(length, _LONGEST_MESSAGE) for length in _message_lengths(pane, _SAMPLED_ROWS) if length]
        usual = sorted(lengths)[len(lengths) * 3 // 4] if lengths else 0
        # A log that has few rows can wrap them into the rest of its pane.
        width = _COLUMNS_WIDTH + min(usual, 2 * sum(lengths) // _SAMPLED_ROWS)
        if lengths:
            self._usual_widths[pane.view] = width
        return width


def _message_lengths(pane: LogPane[LogView], count: int) -> list[int]:
    """The lengths of up to `count` messages on each side of the cursor. A fold counts as 0."""
    view, cursor = pane.view, pane.position.cursor
    if view is None:
        return []
    rows = {*islice(view.rows_upward(cursor), count), *islice(view.rows(cursor), count)}
    return [0 if row.is_folded else len(view.log.parsed_line(row.first).message) for row in rows]


def _rows_needed(pane: LogPane[LogView], width: int, limit: int) -> int:
    """About how many rows a pane needs to show all of its log, wrapped. A long log needs `limit` or more."""
    room = max(1, width - _COLUMNS_WIDTH)
    lines = sum(min(_MAX_LINES_OF_ROW, math.ceil(length / room) or 1) for length in _message_lengths(pane, limit))
    headings = len(pane.view.annotations.headings) if pane.view else 0
    return max(_PLACEHOLDER_ROWS, lines + 2 * headings) + pane.frame_size
