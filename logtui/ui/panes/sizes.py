"""Sharing the room between a job's panes, by what each of them holds and which has the focus."""

import math
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from textual.geometry import Size

from logtui.ui.panes.pane_painter import FRAME_COLUMNS, FRAME_ROWS
from logtui.ui.panes.pane_state import AnyPaneState
from logtui.ui.panes.state import JobViewState

_COLUMNS_WIDTH = FRAME_COLUMNS + 16
"""The approximate width of a pane's frame and of the columns before its messages."""
_MIN_WIDTH = 56
_READABLE_LENGTH = 65
"""How much of a long message must be in sight for a pane to be of use."""
_FEW_ROWS = 12
_WRAPPED_LENGTH = 45
_WIDTH_STEP = 5
"""The step, in percent, by which the panes' widths change, so that they stay the same for logs that are alike."""
_FOCUSED_SHARE = 0.6
_MIN_STACKED_ROWS = 4
_MAX_LINES_OF_ROW = 4


class PaneLayout(NamedTuple):
    """How the panes that are shown share their room."""

    shares: Mapping[AnyPaneState, tuple[int, int]]
    """Each pane's shares of the width and of the height."""
    is_stacked: bool = False
    spare_rows: int = 0
    """How many rows the panes would leave empty."""


class PaneSizes:
    """The layout of a job's panes: side by side if both can then be read, or else stacked."""

    def __init__(self, state: JobViewState) -> None:
        self._state = state
        self._settled: dict[tuple[int, str | None], int | None] = {}
        """The `_percent_of_first` at each width and for each other file. It is kept, so that panes do not jump."""

    def layout_for(self, room: Size) -> PaneLayout:
        state, (width, height) = self._state, room
        is_shared = state.has_two_panes and not state.is_zoomed
        if is_shared and (percent := self._percent_of_first(width)):
            shares: dict[AnyPaneState, tuple[int, int]] = {
                state.main_pane: (percent, 1),
                state.attempt_pane: (100 - percent, 1),
            }
        elif is_shared and height >= 2 * _MIN_STACKED_ROWS:
            return self._stacked(room)
        else:
            shares = {state.pane: (100, 1)}
        needed = 0
        for pane, (across, _) in shares.items():
            needed = needed if needed >= height else max(needed, _rows_needed(pane, width * across // 100, height))
        return PaneLayout(shares, spare_rows=height - needed)

    def _percent_of_first(self, width: int) -> int | None:
        """How much of the width goes to the main pane. None if the two cannot both be read side by side."""
        state, key = self._state, (width, self._state.other_file)
        if key in self._settled:
            return self._settled[key]
        lengths = [_wanted_length(pane) for pane in (state.main_pane, state.attempt_pane)]
        least = sum(max(_MIN_WIDTH, _COLUMNS_WIDTH + min(length, _READABLE_LENGTH)) for length in lengths)
        percent = None
        if width >= least:
            first, second = (_COLUMNS_WIDTH + length for length in lengths)
            share = min(max(first / (first + second), _MIN_WIDTH / width), 1 - _MIN_WIDTH / width)
            percent = 50 + math.trunc(round(100 * share - 50) / _WIDTH_STEP) * _WIDTH_STEP
        if all(lengths):
            self._settled[key] = percent
        return percent

    def _stacked(self, room: Size) -> PaneLayout:
        """The focused pane gets the larger part, but neither takes more than it needs if the other needs more."""
        focused, other, (width, height) = self._state.pane, self._state.inactive_pane, room
        needs = [_rows_needed(pane, width, height) for pane in (focused, other)]
        rows = min(max(math.ceil(height * _FOCUSED_SHARE), height - needs[1]), height - _MIN_STACKED_ROWS)
        if sum(needs) > height:
            rows = min(rows, needs[0])
        return PaneLayout({focused: (1, rows), other: (1, height - rows)}, True, height - sum(needs))


def _wanted_length(pane: AnyPaneState) -> int:
    """The length of message that a pane wants room for. A log of few rows can wrap them into the rest of its pane."""
    has_few_rows = len(list(islice(pane.message_lengths(), _FEW_ROWS))) < _FEW_ROWS
    return min(pane.usual_length, _WRAPPED_LENGTH) if has_few_rows else pane.usual_length


def _rows_needed(pane: AnyPaneState, width: int, limit: int) -> int:
    """About how many rows a pane needs to show all of its log, wrapped. A long log needs `limit` or more."""
    room = max(1, width - _COLUMNS_WIDTH)
    rows = FRAME_ROWS + 2 * sum(len(part.annotations.headings) for part in (pane.view.parts if pane.view else ()))
    for length in pane.message_lengths():
        rows += min(_MAX_LINES_OF_ROW, math.ceil(length / room) or 1)
        if rows >= limit:
            break
    return max(_MIN_STACKED_ROWS, rows)
