"""The line under the verdict that shows a job's life, with its waits and retries labelled."""

import time
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.message import Message

from logtui.model import Episode, Job, LineRef, TimelineActivity, TimelinePoint
from logtui.support import formatting
from logtui.support.time_zone import zone_name
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import Canvas

LOOKS = {
    TimelineActivity.WORKING: ("─", "success"),
    TimelineActivity.WAITING: ("━", "warning"),
    TimelineActivity.RETRYING: ("◆", "warning"),
    TimelineActivity.FAILED: ("✖", "cause"),
    TimelineActivity.DONE: ("✔", "success"),
}
"""The glyph of each activity, and the name of its style."""
_AFTER_AN_END = ("╌", "border")
_ENDS = (TimelineActivity.FAILED, TimelineActivity.DONE)
_NOTABLE_SHARE = 0.1
"""The share of a job's life from which its wait to start is worth a timeline."""
_MAX_LABELS = 60


class Timeline(Canvas):
    """The widget that shows a job's timeline. It takes no room for a job that just ran from its start to its end."""

    class PointClicked(Message):
        """The user has clicked on the moment that this line of a log tells of."""

        def __init__(self, place: LineRef) -> None:
            super().__init__()
            self.place = place

    def __init__(self) -> None:
        super().__init__()
        self._scale: _TimeScale | None = None
        self._drawn_for: object = None

    def draw(self, job: Job, width: int) -> int:
        """Draw the line, and return how many rows that takes."""
        lasted = job.lasted(job.timeline[0].time, time.time()) if job.timeline else None
        now = job.timeline[0].time + lasted if lasted else 0
        inputs = job, self.palette, width, now
        if inputs != self._drawn_for:
            self._drawn_for = inputs
            spans = _spans_of(job, now)
            self._scale = _TimeScale(spans, width) if _is_worth_showing(spans) else None
            self.show_text([self._scale.text(self.palette)] if self._scale else [])
        return bool(self._scale)

    def on_click(self, event: events.Click) -> None:
        if self._scale:
            self.post_message(self.PointClicked(self._scale.place_at(event.x)))


class _Span(NamedTuple):
    """One activity, from its point to the time at which it ends."""

    point: TimelinePoint
    end: float
    episode: Episode | None

    def labels(self) -> Iterator[str]:
        """The words for it, the fullest first."""
        label, seconds = self.point.label, self.end - self.point.time
        length = formatting.rough_duration(self.episode.seconds or seconds if self.episode else seconds)
        if self.episode and self.episode.trigger:
            yield f"{label}, {self.episode.trigger.split()[0]}, {length}"
        if label and self.point.activity is TimelineActivity.WAITING and seconds >= 1:
            yield f"{label}, {length}"
        if label:
            yield label


class _Cell(NamedTuple):
    """One column of the line."""

    glyph: str
    style: str
    point: TimelinePoint


class _TimeScale:
    """A job's timeline spread over the cells between its first and last time."""

    def __init__(self, spans: list[_Span], width: int) -> None:
        self._start, self._end = spans[0].point.time, spans[-1].end
        pattern = _clock_pattern(self._start, self._end)
        self._left = f" {formatting.clock(self._start, pattern)} "
        self._right = f" {formatting.clock(self._end, pattern)} {zone_name(self._end)} "
        self._cells = [_Cell(*_AFTER_AN_END, spans[0].point)] * max(2, width - len(self._left) - len(self._right))
        # A wait may be far shorter than a cell, so waits and retries are drawn over the work.
        for span in spans:
            self._fill(span, _AFTER_AN_END if span.point.activity in _ENDS else LOOKS[TimelineActivity.WORKING])
        for span in spans:
            if span.point.activity not in (TimelineActivity.WORKING, *_ENDS):
                self._fill(
                    span if span.point.activity is TimelineActivity.WAITING else span._replace(end=span.point.time)
                )
        if spans[-1].point.activity in _ENDS:
            self._cells[-1] = _Cell(*LOOKS[spans[-1].point.activity], spans[-1].point)
        for span in reversed(spans[-_MAX_LABELS:]):  # the latest matter most
            self._add_label(span)

    def place_at(self, column: int) -> LineRef:
        return self._cells[max(0, min(column - len(self._left), len(self._cells) - 1))].point.place

    def text(self, palette: Palette) -> Text:
        runs = groupby(self._cells, key=lambda cell: cell.style)
        line = (("".join(cell.glyph for cell in cells), palette[style]) for style, cells in runs)
        return styled((self._left, palette["muted"]), *line, (self._right, palette["muted"]))

    def _column(self, time: float) -> int:
        return round((time - self._start) / (self._end - self._start) * (len(self._cells) - 1))

    def _fill(self, span: _Span, look: tuple[str, str] | None = None) -> None:
        first = min(self._column(span.point.time), len(self._cells) - (1 if span.point.activity in _ENDS else 2))
        end = len(self._cells) if span.end >= self._end > span.point.time else max(first + 1, self._column(span.end))
        self._cells[first:end] = [_Cell(*(look or LOOKS[span.point.activity]), span.point)] * (end - first)

    def _add_label(self, span: _Span) -> None:
        """Set a span's words into its own cells if they are enough, or else into the work before it or after it."""
        look = LOOKS[span.point.activity]
        own = [index for index, cell in enumerate(self._cells) if cell == _Cell(*look, span.point)]
        for label in (f" {each} " for each in span.labels() if own):
            if len(own) >= len(label) + 2 and own[-1] - own[0] < len(own):
                starts = [own[0] + (len(own) - len(label)) // 2]
            else:
                starts = [start for start in (own[0] - len(label), own[-1] + 1) if self._is_free(start, len(label))]
            for start in starts[:1]:
                self._cells[start : start + len(label)] = [_Cell(each, look[1], span.point) for each in label]
                return

    def _is_free(self, start: int, length: int) -> bool:
        cells = self._cells[max(0, start) : start + length]
        return len(cells) == length and all(cell[:2] == LOOKS[TimelineActivity.WORKING] for cell in cells)


def _spans_of(job: Job, now: float) -> list[_Span]:
    """The job's activities in order, up to `now` if that is later. Waits in a row with the same label are one."""
    points = sorted(job.timeline, key=lambda point: point.time)
    points[1:] = [
        point
        for before, point in pairwise(points)
        if not (point.activity is before.activity is TimelineActivity.WAITING and point.label == before.label)
    ]
    ends = [*(point.time for point in points[1:]), max([now, job.time or 0, *(point.time for point in job.timeline)])]
    episodes = (None if point.episode is None else job.episodes[point.episode] for point in points)
    return list(map(_Span, points, ends, episodes))


def _is_worth_showing(spans: list[_Span]) -> bool:
    """Whether the job waited or retried once it had begun, or else took long to begin."""
    if len(spans) < 2 or (life := spans[-1].end - spans[0].point.time) <= 0:
        return False
    first_wait = spans[0].end - spans[0].point.time if spans[0].point.label else 0
    return first_wait >= life * _NOTABLE_SHARE or any(span.point.label for span in spans[1:])


def _clock_pattern(start: float, end: float) -> str:
    if formatting.clock(start, "%F") != formatting.clock(end, "%F"):
        return "%m-%d %H:%M"
    return "%H:%M:%S" if end - start < 600 else "%H:%M"
