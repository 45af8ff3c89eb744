"""Choosing the lines of a log that go into a report."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile

from logtui import formatting
from logtui.model import Attempt, Job, LineRef
from logtui.reports.github_markdown import MarkdownWriter, weight
from logtui.reports.listing import FOLD, GAP
from logtui.view.log_view import LogView, Row

_LINE = 500
_CAUSE_LINE = 3000
_GAP_WEIGHT = 36
_AROUND = 4
_TRIES = 15
_ENDING = 25


@dataclass
class LogExcerpt:
    """Rows of one log, taken in order of importance for as long as there is room."""

    view: LogView
    writer: MarkdownWriter
    size: int = 0
    is_cut: bool = False
    _rows: dict[int, tuple[int, str]] = field(default_factory=dict)

    def take_lines(self, lines: Iterable[int], room: int, limit: int = _LINE) -> int:
        """Take single lines, whatever the filters say. The result is how many did not fit."""
        return sum(not self._take(Row(line, line), room, limit) for line in lines)

    def take_cause(self, line: int, room: int) -> None:
        self.take_lines([line], room, _CAUSE_LINE)

    def take_rows(self, rows: Iterable[Row], room: int) -> None:
        self.is_cut = not all(self._take(row, room, _LINE) for row in rows)

    def lines(self) -> list[str]:
        """Each row behind its line number, so that logtui can read the report again."""
        lines: list[str] = []
        width = len(str(max(self._rows, default=0)))
        shown = self.view.first - 1
        for first, (last, text) in [*sorted(self._rows.items()), (self.view.last + 1, (0, ""))]:
            if first > shown + 1 and self._rows and self.view.part.only is None:
                lines.append(f"{shown + 1:>{width}}: {GAP} {formatting.count(first - shown - 1, 'line')} not shown")
            if last:
                lines.append(f"{first:>{width}}: {text}")
            shown = max(shown, last)
        return lines

    def _take(self, row: Row, room: int, limit: int) -> bool:
        if row.first in self._rows:
            return True
        if row.is_folded and row.fold:
            text = f"{FOLD} {self.writer.clean(self.view.describe(row.fold), limit)}"
        else:
            text = self.writer.clean(self.view.log.index.line(row.first), limit)
            text += f"  [{label}]" if (label := self.view.notes.labels.get(row.first)) else ""
        size = weight(text) + 12 + _GAP_WEIGHT * (row.first - 1 not in self._rows)
        if self.size + size > room:
            return False
        self._rows[row.first] = row.last, text
        self.size += size
        return True


def telling_rows(job: Job, view: LogView, attempts: Iterable[Attempt]) -> Iterator[Row]:
    """The rows that a reader needs most, first: the chains and the tries, what is around the cause, and the end."""

    def rows_at(places: Iterable[LineRef | None]) -> list[Row]:
        lines = (place.line for place in places if place and place.log == view.part.log)
        return [Row(line, line) for line in lines if view.is_shown(line)]

    causes = [cause for cause in [job.cause, *job.other_causes, *(a.cause for a in attempts)] if cause]
    anchors = rows_at(cause.place for cause in causes)
    yield from anchors
    yield from rows_at(moment.place for moment in job.timeline[-1:])
    yield from rows_at(quote.place for cause in causes for quote in cause.chain)
    yield from rows_at(attempt.start for attempt in job.notable_attempts[-_TRIES:])
    episodes = rows_at(episode.start for episode in reversed(job.episodes[-_TRIES:]))
    yield from episodes
    for anchor in anchors[:2]:
        yield from islice(view.rows_upward(anchor.first - 1), _AROUND)
        yield from islice(view.rows(anchor.first + 1), _AROUND)
    is_story = view.part == job.main or view.part.only is not None
    ending = islice(view.rows_upward(view.last), _ENDING if is_story else _AROUND)
    yield from takewhile(lambda row: not episodes or row.first > episodes[0].first, ending)
    yield from rows_at(moment.place for moment in reversed(job.timeline[-_TRIES:]))
