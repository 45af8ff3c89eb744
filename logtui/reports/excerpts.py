"""The excerpt of a log that a report quotes, and the order of importance in which its rows are chosen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from logtui.model import Attempt, Cause, Job, LineRef
from logtui.reports.github_markdown import (
    MAX_LINE_CHARACTERS,
    MAX_OPEN_LOG_LINES,
    NO_LINE_PASSES,
    MarkdownWriter,
    byte_size,
    code_block,
    collapsible,
)
from logtui.reports.listing import FOLD_GLYPH, GAP_GLYPH, citation_width, merged_row_lines
from logtui.support import formatting
from logtui.view.log_view import LogView
from logtui.view.rows import Row
from logtui.view.session import JobSession

MAX_CAUSE_LENGTH = 3000
"""The most characters quoted from the line of a job's cause."""
_LINE_NUMBER_BYTES = 12
_GAP_LINE_BYTES = 36
"""The allowance for the line that says how many lines are not shown."""
_MERGED_MARKUP_BYTES = 400
"""The allowance for the markup and wording around the merged rows."""

_LINES_AT_EACH_END = 20
"""How much is quoted of the start and of the end of a very long message."""
_CONTEXT_ROWS = 4
_CAUSES_WITH_CONTEXT = 2
_MAX_RECENT = 15
"""How many of the latest attempts, episodes and timeline points have their lines quoted."""
_MAIN_LOG_ENDING_ROWS = 25


class _QuotedRow(NamedTuple):
    """A row as a report shows it: one line, or a fold of several."""

    first: int
    last: int
    text: str


@dataclass
class LogExcerpt:
    """The rows of one log that a report quotes, added in order of importance for as long as they fit.

    Each `max_bytes` is the size that the whole excerpt may reach.
    """

    view: LogView
    writer: MarkdownWriter
    size: int = 0
    """An estimate of the bytes that the excerpt takes up in the report."""
    is_truncated: bool = False
    """Whether the latest call of `add_rows` ran out of room."""
    _rows: dict[int, _QuotedRow] = field(default_factory=dict)
    """The rows added so far, by their first line."""

    @property
    def log_name(self) -> str:
        return self.view.log_range.log

    def add_cause(self, line: int, max_bytes: int) -> None:
        """Add the line of a cause, whatever the filters say. More of it is kept than of other lines."""
        self._add(Row(line, line), max_bytes, MAX_CAUSE_LENGTH)

    def add_lines(self, lines: Iterable[int], max_bytes: int) -> int:
        """Add single lines, whatever the filters say, and return how many did not fit."""
        return sum(not self._add(Row(line, line), max_bytes) for line in lines)

    def add_rows(self, rows: Iterable[Row], max_bytes: int) -> None:
        """Add rows up to the first that does not fit."""
        self.is_truncated = not all(self._add(row, max_bytes) for row in rows)

    def lines(self) -> list[str]:
        """The rows in order, and the gaps between them. Each has its line number, so that logtui can read it back."""
        if not self._rows:
            return []
        width = len(str(max(self._rows)))
        shows_gaps, shown = self.view.log_range.only is None, self.view.log.index.number_shown

        def gap(first: int, last: int) -> str:
            return f"{shown(first):>{width}}: {GAP_GLYPH} {formatting.count(last - first + 1, 'line')} not shown"

        lines = []
        next_line = self.view.first
        for row in sorted(self._rows.values()):
            if shows_gaps and next_line < row.first:
                lines.append(gap(next_line, row.first - 1))
            lines.append(f"{shown(row.first):>{width}}: {row.text}")
            next_line = max(next_line, row.last + 1)
        if shows_gaps and next_line <= self.view.last:
            lines.append(gap(next_line, self.view.last))
        return lines

    def _add(self, row: Row, max_bytes: int, max_length: int = MAX_LINE_CHARACTERS) -> bool:
        """Add a row if it fits, and return whether it did. A fold is passed over if some of it is quoted."""
        if row.first in self._rows or (row.is_folded and any(row.first < line <= row.last for line in self._rows)):
            return True
        text = self._row_text(row, max_length)
        row_size = byte_size(text) + _LINE_NUMBER_BYTES
        if row.first - 1 not in self._rows:
            row_size += _GAP_LINE_BYTES
        if self.size + row_size > max_bytes:
            return False
        self._rows[row.first] = _QuotedRow(row.first, row.last, text)
        self.size += row_size
        return True

    def _row_text(self, row: Row, max_length: int) -> str:
        if row.is_folded and row.fold:
            return f"{FOLD_GLYPH} {self.writer.clean(self.view.describe(row.fold), max_length)}"
        text = self.writer.clean_line(self.view.log.index.line(row.first), max_length)
        label = self.view.annotations.caveats.get(row.first)
        return f"{text}  [{label}]" if label else text


def message_rows(cause: Cause, view: LogView) -> list[Row]:
    """The shown rows of a cause's message in its log's view: those that say most, and then from both ends inwards."""
    ends = zip(cause.lines[:_LINES_AT_EACH_END], reversed(cause.lines), strict=False)
    lines = [*(quote.place.line for quote in cause.message), *chain.from_iterable(ends)]
    return [Row(line, line) for line in lines if view.is_shown(line)]


def rows_by_importance(job: Job, view: LogView, attempts: Sequence[Attempt]) -> Iterator[Row]:
    """Yield the rows of a log that a reader needs, the most important first. A row may come more than once.

    The causes, their consequences and the suspects come first, then the starts of attempts and episodes, the causes'
    messages, what is around those, and the end of the log.
    """

    def rows_at(line_refs: Iterable[LineRef | None]) -> list[Row]:
        lines = (ref.line for ref in line_refs if ref and ref.log == view.log_range.log)
        return [Row(line, line) for line in lines if view.is_shown(line)]

    causes = [job.cause] if job.cause else []
    causes += job.other_causes
    causes += [attempt.cause for attempt in attempts if attempt.cause]
    causes_here = [cause for cause in causes if rows_at([cause.place])]
    yield from rows_at(cause.place for cause in causes_here)
    yield from rows_at(point.place for point in job.timeline[-1:])
    yield from rows_at(quote.place for cause in causes for quote in cause.chain)
    yield from rows_at(suspect.place for suspect in job.suspects_to_show)
    yield from rows_at(attempt.start for attempt in job.notable_attempts[-_MAX_RECENT:])
    focus_first = sorted(attempts, key=lambda attempt: attempt is not job.focus)
    yield from rows_at(place for attempt in focus_first for place in attempt.details)
    episode_rows = rows_at(episode.start for episode in reversed(job.episodes[-_MAX_RECENT:]))
    yield from episode_rows

    for cause in causes_here[:_CAUSES_WITH_CONTEXT]:
        yield from message_rows(cause, view)
    for cause in causes_here[:_CAUSES_WITH_CONTEXT]:
        lines = cause.lines or [cause.place.line]
        above = (row for row in view.rows_upward(lines[0] - 1) if row.last < lines[0])
        below = (row for row in view.rows(lines[-1] + 1) if row.first > lines[-1])
        yield from chain(islice(above, _CONTEXT_ROWS), islice(below, _CONTEXT_ROWS))

    covers_whole_job = view.log_range == job.main or view.log_range.only is not None
    for row in islice(view.rows_upward(view.last), _MAIN_LOG_ENDING_ROWS if covers_whole_job else _CONTEXT_ROWS):
        if episode_rows and row.first <= episode_rows[0].first:  # back at the start of the last episode
            break
        yield row
    yield from rows_at(point.place for point in reversed(job.timeline[-_MAX_RECENT:]))


def merged_block(session: JobSession, writer: MarkdownWriter, max_bytes: int) -> str:
    """A collapsible block with all rows or, if they do not fit, those nearest to the job's cause or to its end."""
    view, cause = session.finished_merged_view(), session.job.cause
    middle = view.row_up_to((view.number_of(cause.place) if cause else None) or view.last)
    start = middle.last if middle else 0
    nearest_first = chain.from_iterable(zip_longest(view.rows_upward(start), view.rows(start + 1)))
    width, room = citation_width(view), max_bytes - _MERGED_MARKUP_BYTES
    quoted: dict[Row, list[str]] = {}
    for row in filter(None, nearest_first):
        lines = list(merged_row_lines(view, row, width, clean=lambda text: writer.clean(text, MAX_LINE_CHARACTERS)))
        room -= byte_size(*lines)
        if room < 0:
            break
        quoted[row] = lines
    rows = sorted(quoted, key=lambda row: row.first)
    lines = [line for row in rows for line in quoted[row]] or [NO_LINE_PASSES]
    if rows and view.row_up_to(rows[0].first - 1):
        lines.insert(0, f"{GAP_GLYPH} earlier lines are left out to fit GitHub's limit")
    if rows and view.row_from(rows[-1].last + 1):
        lines.append(f"{GAP_GLYPH} later lines are left out to fit GitHub's limit")
    summary = f"{formatting.count(len(view.parts), 'log')}, merged by time"
    return collapsible(summary, code_block(lines), is_open=len(lines) <= MAX_OPEN_LOG_LINES)
