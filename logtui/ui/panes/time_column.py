"""The times in a pane: the column before each message, and the line that marks a new day or a long pause."""

import re
import time
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from logtui.model import Attempt
from logtui.support import formatting
from logtui.support.time_zone import offset_at
from logtui.text.parsed_line import ParsedLine
from logtui.text.timestamps import epoch_seconds
from logtui.view.log_view import LogView
from logtui.view.merged_view import MergedView, PaneView
from logtui.view.rows import Row

_TIME_OF_DAY = re.compile(r"(\d\d:\d\d:\d\d)([.,]\d{1,3})?")
_SECONDS_WIDTH = len("12:34:56")
_MILLISECONDS_WIDTH = len("12:34:56.789")
_DATE_WIDTH = len("01-31 ")
_SAMPLED_LINES = 8
_SEARCHED_LINES = 100
_LONG_PAUSE_SECONDS = 3600
_ZONE_STEP_SECONDS = 900
"""The step at which a date can change: in every zone, a day begins on a quarter of an hour of UTC."""


class TimeMode(StrEnum):
    """The kinds of time that the column can show. The values are shown to the user."""

    LOG = "log time"
    WALL = "wall clock"
    GAP = "gap since the last line"


class TimeColumn(NamedTuple):
    """The time column of one view."""

    view: PaneView
    mode: TimeMode
    attempt: Attempt | None
    """The attempt that is being shown, whose start sets a clock that counts from the start of its log."""
    has_milliseconds: bool
    stamp_width: int
    """The width of the log's own times, going by its first lines."""

    @classmethod
    def of(cls, view: PaneView, mode: TimeMode, attempt: Attempt | None, *, has_milliseconds: bool) -> "TimeColumn":
        column = cls(view, mode, attempt, has_milliseconds, _MILLISECONDS_WIDTH if has_milliseconds else _SECONDS_WIDTH)
        if isinstance(view, MergedView):
            return column
        stamps = (view.log.stamp(line, entry) for line, entry in top_lines(view))
        return column._replace(stamp_width=max(len(column._shortened(stamp)) for stamp in stamps))

    def text(self, number: int) -> str:
        """The column's text for a line, with the space after it."""
        source, line = self.view.locate(number)
        stamp = source.log.stamp(line, source.log.parsed_line(line))
        seconds = self.view.time_of(number)
        if seconds is not None and self.mode is TimeMode.WALL:
            return f"{_clock(seconds, '%m-%d %H:%M:%S')} "
        if seconds is not None and self.mode is TimeMode.GAP:
            return self._gap(seconds, _time_up_to(self.view, number - 1), decimals=3)
        if source is not self.view:  # logs are merged, and each writes its times in its own way
            return f"{'' if seconds is None else _clock(seconds, '%H:%M:%S'):{self._width}.{self._width}} "
        if self.mode is not TimeMode.LOG and (elapsed := source.log.format.seconds(stamp)) is not None:
            return self._from_start_of_log(source, line, stamp, elapsed)
        return f"{self._shortened(stamp):{self._width}} " if stamp or self.stamp_width else ""

    def break_above(self, row: Row, previous: Row) -> str:
        """The words for a change of day or a long pause since the row above. Empty if there is neither."""
        now = self.view.time_of(row.first)
        if now is None or (above := timed_line_up_to(self.view, previous.first)) is None:
            return ""
        before = self.view.time_of(above) or 0
        if now // _ZONE_STEP_SECONDS == before // _ZONE_STEP_SECONDS:
            return ""
        date, pause = self._date(row.first), now - before
        phrases = [date] if date != self._date(above) else []
        if abs(pause) >= _LONG_PAUSE_SECONDS:
            phrases.append(f"{formatting.duration(abs(pause))} {'later' if pause > 0 else 'earlier'}")
        return " · ".join(phrases)

    @property
    def _width(self) -> int:
        if self.mode is TimeMode.LOG:
            return self.stamp_width
        is_relative = isinstance(self.view, LogView) and self.view.log.format.has_relative_clock
        return _MILLISECONDS_WIDTH + (_DATE_WIDTH if self.mode is TimeMode.WALL and not is_relative else 0)

    def _date(self, number: int) -> str:
        """The date of a timed line, by the clock that the column shows."""
        seconds = self.view.time_of(number) or 0
        offset = logged_offset(self.view, number) if self.mode is TimeMode.LOG else offset_at(seconds)
        return time.strftime("%a %Y-%m-%d", time.gmtime(seconds + offset))

    def _from_start_of_log(self, view: LogView, line: int, stamp: str, elapsed: float) -> str:
        """The wall clock or the gap, for a log whose clock counts from its start."""
        if self.mode is TimeMode.GAP:
            return self._gap(elapsed, view.log.time_near(line - 1), decimals=6)
        started = self.attempt.time if self.attempt and self.attempt.log == view.log_range else None
        return f"{_clock(started + elapsed, '%H:%M:%S') if started else stamp:{self._width}} "

    def _gap(self, seconds: float, before: float | None, decimals: int) -> str:
        if before is None:
            return f"{'':{self._width}} "
        sign, size = "−" if seconds < before else "+", abs(seconds - before)
        amount = f"{size:.{decimals}f}" if size < 60 else formatting.duration(size)
        return f"{sign + amount:>{self._width}} "

    def _shortened(self, stamp: str) -> str:
        """The time of day, with the zeros that some logs trim put back, so that `.5` is not read as 5 ms."""
        found = _TIME_OF_DAY.search(stamp)
        if not found:
            return stamp[:20]
        return found[0].ljust(_MILLISECONDS_WIDTH, "0") if found[2] and self.has_milliseconds else found[1]


def top_lines(view: LogView) -> Iterable[tuple[int, ParsedLine]]:
    """A view's first few lines, from which the widths of its columns are judged."""
    return view.log.parsed_lines(view.first, min(view.last, view.first + _SAMPLED_LINES))


def logged_offset(view: PaneView, number: int) -> float:
    """By how many seconds the clock that a view shows for a timed line is ahead of UTC. A log keeps its own clock."""
    seconds = view.time_of(number) or 0
    if isinstance(view, MergedView):
        return offset_at(seconds)
    stamp = view.log.stamp(number, view.log.parsed_line(number))
    reading = epoch_seconds(stamp[: len("2024-01-31T12:34:56")], is_utc=True)
    return offset_at(seconds) if reading is None else 60 * round((reading - seconds) / 60)


def timed_line_up_to(view: PaneView, number: int) -> int | None:
    """The nearest line at or above `number` that has a time. None if there is none nearby."""
    above = range(number, max(view.first, number - _SEARCHED_LINES) - 1, -1)
    return next((line for line in above if view.time_of(line) is not None), None)


def _time_up_to(view: PaneView, number: int) -> float | None:
    line = timed_line_up_to(view, number)
    return view.time_of(line) if line else None


def _clock(seconds: float, pattern: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{formatting.clock(whole, pattern)}.{milliseconds:03}"
