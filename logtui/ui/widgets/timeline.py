"""The line under the verdict that shows the job's life from start to end."""

from bisect import bisect_right
from itertools import groupby

from rich.text import Text
from textual import events
from textual.message import Message

from logtui.model import Job, LineRef, TimelineActivity, TimelinePoint
from logtui.support import formatting
from logtui.support.time_zone import zone_name
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import Canvas

_LOOKS = {
    TimelineActivity.WORKING: ("━", "success"),
    TimelineActivity.WAITING: ("▒", "warning"),
    TimelineActivity.RETRYING: ("▒", "warning"),
    TimelineActivity.FAILED: ("✖", "cause"),
    TimelineActivity.DONE: ("✔", "success"),
}
_AFTER_AN_END = ("─", "border")


class TimelineBar(Canvas):
    """The widget that shows a job's timeline, if it has one."""

    class PointClicked(Message):
        """The user has clicked on the moment that this line of a log tells of."""

        def __init__(self, place: LineRef) -> None:
            super().__init__()
            self.place = place

    def __init__(self) -> None:
        super().__init__()
        self._scale: _TimeScale | None = None
        self._drawn_for: object = None

    def draw(self, job: Job) -> None:
        inputs = job, self.palette, self.app.size.width
        if inputs != self._drawn_for:
            self._drawn_for = inputs
            self._scale = _TimeScale(job, self.app.size.width) if len(job.timeline) > 1 else None
            self.show_text([self._scale.text(self.palette)] if self._scale else [])

    def on_click(self, event: events.Click) -> None:
        if self._scale:
            self.post_message(self.PointClicked(self._scale.point_at(event.x).place))


class _TimeScale:
    """A job's timeline spread over the cells between two labels, which give its first and last time."""

    def __init__(self, job: Job, width: int) -> None:
        self._points = sorted(job.timeline, key=lambda point: point.time)
        self._times = [point.time for point in self._points]
        self._start, self._end = self._times[0], max(self._times[-1], job.time or 0)
        pattern = _clock_pattern(self._start, self._end)
        self._left_label = f" {formatting.clock(self._start, pattern)} "
        self._right_label = f" {formatting.clock(self._end, pattern)} {zone_name(self._end)} "
        self._cells = max(1, width - len(self._left_label) - len(self._right_label))

    def point_at(self, column: int) -> TimelinePoint:
        """The point that a column shows. A wait may be far shorter than a cell, so it wins the cell over work."""
        cell = max(0, min(column - len(self._left_label), self._cells - 1))
        if cell == self._cells - 1:
            return self._points[-1]
        cell_seconds = (self._end - self._start) / self._cells
        first = max(0, bisect_right(self._times, self._start + cell * cell_seconds) - 1)
        end = max(first + 1, bisect_right(self._times, self._start + (cell + 1) * cell_seconds))
        within = self._points[first:end]
        earlier = [point for point in within if point is not self._points[-1]] or within
        return next((point for point in earlier if point.activity is not TimelineActivity.WORKING), earlier[0])

    def text(self, palette: Palette) -> Text:
        looks = []
        for cell in range(self._cells):
            activity = self.point_at(len(self._left_label) + cell).activity
            has_ended = activity in (TimelineActivity.FAILED, TimelineActivity.DONE)
            looks.append(_AFTER_AN_END if has_ended and cell < self._cells - 1 else _LOOKS[activity])
        bar = ((glyph * len(list(same)), palette[style]) for (glyph, style), same in groupby(looks))
        return styled((self._left_label, palette["muted"]), *bar, (self._right_label, palette["muted"]))


def _clock_pattern(start: float, end: float) -> str:
    if formatting.clock(start, "%F") != formatting.clock(end, "%F"):
        return "%m-%d %H:%M"
    return "%H:%M:%S" if end - start < 600 else "%H:%M"
