"""Putting the lines of several logs into one order by their times, without copying or even reading most of them."""

import heapq
import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.support.background import Steps
from logtui.support.time_zone import LocalTime

_SAMPLED_LINES = 100
"""How many lines at each end of a log are tried, to tell whether it has times at all."""
_LINES_PER_STEP = 500


class MergeInput(NamedTuple):
    """One of the logs to be merged, as far as it has been read."""

    log: ScannedLog
    log_range: LogRange
    last: int
    started: float | None
    """When the attempt began whose log it is. A clock that counts from the log's start is set by it."""

    @property
    def lines(self) -> Sequence[int]:
        only = self.log_range.only
        return range(self.log.index.first, self.last + 1) if only is None else only[: bisect_right(only, self.last)]

    def time_of(self, line: int) -> float | None:
        """A line's own time since the epoch, if it has one."""
        seconds = self.log.seconds(line)
        if seconds is None or not self.log.format.has_relative_clock:
            return seconds
        return None if self.started is None else self.started + seconds


class MergedSpan(NamedTuple):
    """Lines of one log that stay together in the merged order."""

    part: int
    """The index of the log among the inputs."""
    first: int
    last: int
    offset: int
    """What is added to the number of one of these lines to give its number in the merged order."""


class MergedOrder:
    """The order in which the lines of some logs are shown together, numbered from 1. Each log keeps its own order."""

    def __init__(self, inputs: Sequence[MergeInput]) -> None:
        self.inputs = inputs
        self.line_count = 0
        self.caveats: dict[int, str] = {}
        """For each log whose place is in doubt, by its index, the words that say why."""
        # Two long logs may alternate a million times, so a span is an entry in each of several arrays.
        self._starts, self._parts, self._firsts = array("q"), array("q"), array("q")
        self._spans_by_part = [array("q") for _ in inputs]

    def append(self, part: int, first: int, last: int) -> None:
        self._spans_by_part[part].append(len(self._starts))
        self._starts.append(self.line_count + 1)
        self._parts.append(part)
        self._firsts.append(first)
        self.line_count += last - first + 1

    def span_at(self, number: int) -> MergedSpan:
        return self._span(max(0, bisect_right(self._starts, number) - 1))

    def number_of(self, part: int, line: int) -> int | None:
        """The merged number of a log's line. None if the line is not in the order."""
        spans = self._spans_by_part[part]
        position = bisect_right(spans, line, key=self._firsts.__getitem__) - 1
        span = self._span(spans[position]) if position >= 0 else None
        return line + span.offset if span and line <= span.last else None

    def nearest_line(self, part: int, number: int, step: int) -> int | None:
        """A log's nearest line to a merged number, going down if `step` is positive, or else up."""
        here = self.span_at(number)
        if here.part == part:
            return number - here.offset
        spans = self._spans_by_part[part]
        position = bisect_left(spans, number, key=self._starts.__getitem__)
        if step > 0:
            return self._firsts[spans[position]] if position < len(spans) else None
        return self._span(spans[position - 1]).last if position else None

    def _span(self, index: int) -> MergedSpan:
        start, first = self._starts[index], self._firsts[index]
        end = self._starts[index + 1] if index + 1 < len(self._starts) else self.line_count + 1
        return MergedSpan(self._parts[index], first, first + end - start - 1, start - first)


def merge_by_time(inputs: Sequence[MergeInput]) -> Steps[MergedOrder]:
    """Merge some logs. A line with no time stays below the one above it, and at equal times the earlier log is first.

    A log with no times at all stands at its attempt's start, or else at the end.
    """
    order = MergedOrder(inputs)
    first_times: dict[int, float] = {}
    for part, each in enumerate(inputs):
        if (seconds := (yield from _first_time(each))) is not None:
            first_times[part] = seconds
    order.caveats = _caveats(inputs, first_times)
    # Each entry has the time of a log's next line, the log's index, and that line's position among its lines.
    queue = [
        (first_times.get(part, each.started or math.inf), part, 0) for part, each in enumerate(inputs) if each.lines
    ]
    heapq.heapify(queue)
    while queue:
        _, part, start = heapq.heappop(queue)
        lines, later = inputs[part].lines, None
        if queue and part in first_times:
            later = yield from _first_later_line(inputs[part], start, _is_after(queue[0][:2], part))
        if later:
            heapq.heappush(queue, (later.seconds, part, later.position))
        taken = lines[start : later.position if later else None]
        for first, last in [(taken[0], taken[-1])] if isinstance(taken, range) else zip(taken, taken, strict=True):
            order.append(part, first, last)
    return order


class _TimedLine(NamedTuple):
    """A line that has a time, by its position among its input's lines."""

    position: int
    seconds: float


def _is_after(rival: tuple[float, int], part: int) -> Callable[[float], bool]:
    return lambda seconds: (seconds, part) > rival


def _first_time(each: MergeInput) -> Steps[float | None]:
    lines = each.lines
    if all(each.time_of(line) is None for line in (*lines[:_SAMPLED_LINES], *lines[-_SAMPLED_LINES:])):
        return None
    found = yield from _timed_line_among(each, range(len(lines)))
    return found.seconds if found else None


def _first_later_line(each: MergeInput, start: int, is_later: Callable[[float], bool]) -> Steps[_TimedLine | None]:
    """The first line after the position `start` whose time is later. It is sought in growing steps, then by halves."""
    earlier, stride, last = start, 1, len(each.lines) - 1
    later: _TimedLine | None = None
    while earlier < (later.position - 1 if later else last):
        probe = (earlier + later.position) // 2 if later else min(earlier + stride, last)
        found = yield from _timed_line_among(each, range(probe, earlier, -1))
        if found and is_later(found.seconds):
            later = found
        else:
            earlier, stride = probe, 2 * stride
    return later


def _timed_line_among(each: MergeInput, positions: range) -> Steps[_TimedLine | None]:
    lines = each.lines
    for count, position in enumerate(positions):
        if count % _LINES_PER_STEP == 0:
            yield
        if (seconds := each.time_of(lines[position])) is not None:
            return _TimedLine(position, seconds)
    return None


def _caveats(inputs: Sequence[MergeInput], first_times: dict[int, float]) -> dict[int, str]:
    has_zoned_times = not all(isinstance(seconds, LocalTime) for seconds in first_times.values())
    caveats = {}
    for part, each in enumerate(inputs):
        if part not in first_times:
            place = "at its try's start" if each.started else "at the end"
            caveats[part] = f"{each.log_range.log} does not give the time of day, and stands {place}"
        elif has_zoned_times and isinstance(first_times[part], LocalTime):
            caveats[part] = (
                f"{each.log_range.log} has local times, so it may be hours off; set timezone in the settings"
            )
    return caveats
