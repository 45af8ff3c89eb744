"""Sharing the room between a job's panes, by what each of them holds and which has the focus."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from textual.geometry import Size

from logtui.ui.panes.pane import AnyPane
from logtui.ui.panes.pane_painter import FRAME_COLUMNS, FRAME_ROWS
from logtui.ui.panes.state import JobViewState

_COLUMNS_WIDTH = FRAME_COLUMNS + 16
"""The approximate width of a pane's frame and of the columns before its messages."""
_MIN_WIDTH = 56
_READABLE_LENGTH = 85
"""How much of a long message must be in sight for a pane to be of use."""
_WIDTH_STEP = 5
"""The step, in percent, by which the panes' widths change, so that they stay the same for logs that are alike."""
_FOCUSED_SHARE = 0.6
_MIN_STACKED_ROWS = 4
_MAX_LINES_OF_ROW = 4


class PaneLayout(NamedTuple):
    """How the panes that are shown share their room."""

    shares: Mapping[AnyPane, tuple[int, int]]
    """Each pane's shares of the width and of the height."""
    is_stacked: bool = False
    spare_rows: int = 0
    """How many rows the panes would leave empty."""


class PaneSizes:
    """The layout of a job's panes: side by side if both can then be read, or else stacked."""

    def __init__(self, state: JobViewState) -> None:
        self._state = state
        self._stacking: dict[int, bool] = {}
        """Whether the panes are stacked at each width. That is settled once, so that they do not jump about."""

    def layout_for(self, room: Size) -> PaneLayout:
        state, (width, height) = self._state, room
        first, second = state.main_pane, state.attempt_pane
        if state.is_zoomed or not state.has_two_panes or (height < 2 * _MIN_STACKED_ROWS and self._are_stacked(width)):
            return PaneLayout({state.pane: (1, 1)}, spare_rows=height - _rows_needed(state.pane, width, height))
        if self._are_stacked(width):
            return self._stacked(room)
        wanted = [max(_MIN_WIDTH, _COLUMNS_WIDTH + pane.usual_length) for pane in (first, second)]
        percent = 50 + math.trunc(round(100 * wanted[0] / sum(wanted) - 50) / _WIDTH_STEP) * _WIDTH_STEP
        shares: dict[AnyPane, tuple[int, int]] = {first: (percent, 1), second: (100 - percent, 1)}
        needed = max(_rows_needed(pane, width * across // 100, height) for pane, (across, _) in shares.items())
        return PaneLayout(shares, spare_rows=height - needed)

    def _are_stacked(self, width: int) -> bool:
        if width in self._stacking:
            return self._stacking[width]
        lengths = [pane.usual_length for pane in (self._state.main_pane, self._state.attempt_pane)]
        are_stacked = width < sum(max(_MIN_WIDTH, _COLUMNS_WIDTH + min(each, _READABLE_LENGTH)) for each in lengths)
        if all(lengths):
            self._stacking[width] = are_stacked
        return are_stacked

    def _stacked(self, room: Size) -> PaneLayout:
        """The focused pane gets the larger part, but neither takes more than it needs if the other needs more."""
        focused, other, (width, height) = self._state.pane, self._state.inactive_pane, room
        needs = [_rows_needed(pane, width, height) for pane in (focused, other)]
        rows = min(max(math.ceil(height * _FOCUSED_SHARE), height - needs[1]), height - _MIN_STACKED_ROWS)
        if sum(needs) > height:
            rows = min(rows, needs[0])
        return PaneLayout({focused: (1, rows), other: (1, height - rows)}, True, height - sum(needs))


def _rows_needed(pane: AnyPane, width: int, limit: int) -> int:
    """About how many rows a pane needs to show all of its log, wrapped. A long log needs `limit` or more."""
    room = max(1, width - _COLUMNS_WIDTH)
    lines = sum(min(_MAX_LINES_OF_ROW, math.ceil(length / room) or 1) for length in pane.message_lengths(limit))
    headings = sum(len(part.annotations.headings) for part in pane.view.parts) if pane.view else 0
    return max(_MIN_STACKED_ROWS, lines + 2 * headings + FRAME_ROWS)
