"""Rows of bars that show when each group's jobs ended."""

import math
from collections import Counter
from collections.abc import Sequence

from logtui.fleet.triage import JobGroup

_BARS = "·▁▂▃▄▅▆▇█"


class Histograms:
    """The histograms of some groups, on one scale: they cover the same time, and equal bars are equally many jobs."""

    def __init__(self, groups: Sequence[JobGroup], span: tuple[float, float] | None, width: int = 16) -> None:
        self._width = width
        self._span = span
        self._counts = {group.identity: self._count_by_column(group.times) for group in groups}
        self.full_bar = max((count for counts in self._counts.values() for count in counts.values()), default=0)
        """How many jobs a bar of full height stands for."""

    def of(self, group: JobGroup) -> str:
        """A group's bars, or spaces if none of its jobs has a time."""
        counts, full_height = self._counts[group.identity], len(_BARS) - 1
        if not counts:
            return " " * self._width
        # Heights are rounded up, so that a single job shows.
        return "".join(_BARS[math.ceil(counts[column] * full_height / self.full_bar)] for column in range(self._width))

    def _count_by_column(self, times: Sequence[float]) -> Counter[int]:
        start, end = self._span or (0, 0)
        duration = (end - start) or 1
        return Counter(min(self._width - 1, int((time - start) / duration * self._width)) for time in times)
