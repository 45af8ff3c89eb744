"""Turning one row of a log into styled lines."""

import re
from enum import StrEnum
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from logtui import formatting
from logtui.model import Attempt, Role
from logtui.reports.listing import FOLD_GLYPH, gap_text
from logtui.text.parsed_line import ParsedLine
from logtui.text.query import SearchQuery
from logtui.ui.styled_text import Piece, cell, fitted, highlight_spans, safe, styled, to_strip, wrapped
from logtui.ui.themes import Palette
from logtui.view.log_view import Fold, LogView, Row

_TIME_OF_DAY = re.compile(r"\d\d:\d\d:\d\d([.,]\d{1,3})?")
_WIDTH_FOR_LINE_NUMBERS = 88
_CAUSE_LINES = 4
_TIME_WIDTH = len("12:34:56.789")
_DATE_AND_TIME_WIDTH = len("01-31 12:34:56.789")


class TimeMode(StrEnum):
    """What the time column shows. The values are shown to the user."""

    LOG = "log time"
    WALL = "wall clock"
    GAP = "gap since the last line"


class DisplayOptions(NamedTuple):
    """The user's choices of how rows look, which hold for both panes."""

    wrap: bool = False
    time: TimeMode = TimeMode.LOG
    query: SearchQuery | None = None
    """The search whose matches are highlighted."""


class ColumnWidths(NamedTuple):
    """The widths of the columns before a log's messages, going by its first lines."""

    number: int
    stamp: int
    indent: int
    """The spaces that start every line of a log that is quoted in another, and that are left out."""

    @classmethod
    def of(cls, view: LogView) -> "ColumnWidths":
        top = list(view.log.parsed_lines(view.first, min(view.last, view.first + 8)))
        stamp = max(len(_short_stamp(view.log.stamp(line, entry))) for line, entry in top)
        indent = min(len(entry.message) - len(entry.message.lstrip()) for _, entry in top)
        return cls(len(str(view.last)), stamp, indent if view.log_range.first > 1 else 0)


class RowPainter(NamedTuple):
    """A painter of one view's rows at one size. Two that are equal paint alike, so it serves as a cache key."""

    view: LogView
    palette: Palette
    options: DisplayOptions
    width: int
    height: int
    shift: int
    """How many columns are scrolled off to the left."""
    attempt: Attempt | None
    """The attempt that is being shown."""
    columns: ColumnWidths

    def lines_above(self, row: Row, previous: Row | None) -> list[Strip]:
        """The lines that stand before a row and are not the log's: a gap left by a filter, or an episode's heading."""
        lines = []
        if self.view.shows_gaps and previous and row.first > previous.last + 1:
            lines.append(styled((f"   {gap_text(row.first - previous.last - 1)}", self.palette["muted"])))
        for episode in self.view.annotations.headings.get(row.first, ()):
            heading = styled(
                (f" {episode.outcome.glyph} ", self.palette.outcome(episode.outcome)),
                (episode.name, self.palette["key"]),
                (f": {episode.summary}", self.palette["accent"]),
            )
            lines += wrapped(heading, self.width, 2, indent=3)
        return [to_strip(line) for line in lines]

    def paint(self, row: Row) -> list[Strip]:
        """The row's own lines: one, unless it is wrapped."""
        if row.is_folded and row.fold:
            return [self._paint_fold(row, row.fold)]
        line, palette = row.first, self.palette
        entry, role = self.view.log.parsed_line(line), self.view.role(line)
        gutter = self._gutter(row, role)
        prefix = styled(
            self._bracket(line), (self._stamp(line, entry), palette["muted"]), (self._pid(entry), palette["accent"])
        )
        message = self._message(line, entry, palette["muted"] if row.fold and not role else palette.role(role))
        room = self.width - gutter.cell_len
        if max_lines := self._lines_to_wrap_over(role):
            first, *rest = wrapped(message, max(8, room - prefix.cell_len), max_lines)
            indent = Text(" " * (gutter.cell_len + prefix.cell_len))
            return [to_strip(gutter + prefix + first), *(to_strip(indent + piece) for piece in rest)]
        body = to_strip(prefix + message)
        if body.cell_length - self.shift > room:
            pieces = [body.crop(self.shift, self.shift + room - 1), cell("…", palette["muted"])]
        else:
            pieces = [body.crop(self.shift)]
        return [Strip.join([to_strip(gutter), *pieces])]

    def _paint_fold(self, row: Row, fold: Fold) -> Strip:
        style = self.palette["fold"]
        text = styled((f" {FOLD_GLYPH} ", style), self._number(row.first), (self.view.describe(fold)[:1000], style))
        return to_strip(fitted(text, self.width))

    def _lines_to_wrap_over(self, role: Role | None) -> int:
        """How many lines a row may be wrapped over, or 0 if it is to be cut at the edge."""
        if self.options.wrap:
            return max(1, self.height - 1)
        if role is Role.CAUSE and not self.shift:  # the telling part of a cause is at its end
            return min(_CAUSE_LINES, max(1, self.height // 2))
        return 0

    def _gutter(self, row: Row, role: Role | None) -> Text:
        """The columns that never scroll: the user's mark or an open fold's bar, the role's glyph, and the number."""
        if row.first in self.view.marks:
            edge = "●", self.palette["mark"]
        else:
            edge = "│" if row.fold else " ", self.palette["fold"]
        return styled(edge, (f"{role.glyph if role else ' '} ", self.palette.role(role)), self._number(row.first))

    def _message(self, line: int, entry: ParsedLine, style: Style) -> Text:
        start = self.columns.indent if entry.message[: self.columns.indent].isspace() else 0
        # Of a long line, only as much is styled as could come into sight.
        end = None if self.options.wrap else self.shift + 4 * self.width + 200
        plain = safe(entry.message[start:end]).rstrip()
        text = Text(plain, style, end="")
        if self.options.query:
            highlight_spans(text, self.options.query.spans(plain), self.palette["match"])
        caveat = self.view.annotations.caveats.get(line)
        return styled((f"[{caveat}] " if caveat else "", self.palette["warning"])) + text

    def _number(self, line: int) -> Piece:
        has_room = self.width >= _WIDTH_FOR_LINE_NUMBERS
        return f"{line:>{self.columns.number}} " if has_room else "", self.palette["muted"]

    def _bracket(self, line: int) -> Piece:
        """The piece of the numbered bracket that joins the lines which announce one attempt."""
        notes = self.view.annotations
        if not notes.attempts or self.view.log_range.first > 1 or self.view.log_range.last:
            return "", self.palette["text"]
        bracket, attempt = notes.bracket(line), notes.attempts.get(line)
        if attempt is None:
            return f"{bracket:2} ", self.palette["text"]
        if attempt is not self.attempt:
            return f"{bracket:2} ", self.palette.outcome(attempt.outcome)
        return "└▶ " if bracket == "└" else f"{bracket:2} ", self.palette["key"]

    def _pid(self, entry: ParsedLine) -> str:
        if entry.actor.isdecimal():
            return f"{entry.actor:>4} "
        return "     " if self.view.log.format.has_pid_column else ""

    def _stamp(self, line: int, entry: ParsedLine) -> str:
        """The time column of a line, as the time mode asks."""
        log, mode, width = self.view.log, self.options.time, self._stamp_width()
        stamp = log.stamp(line, entry)
        is_relative = log.format.has_relative_clock
        seconds = log.format.seconds(stamp) if stamp and mode is not TimeMode.LOG else None
        if seconds is None:
            return f"{_short_stamp(stamp):{width}} " if stamp or self.columns.stamp else ""
        if mode is TimeMode.GAP:
            before = log.time_near(line - 1) if line > log.index.first else None
            gap = "" if before is None else _signed_duration(seconds - before, decimals=6 if is_relative else 3)
            return f"{gap:>{width}} "
        if not is_relative:
            return f"{_wall_clock(seconds, '%m-%d %H:%M:%S')} "
        started = self.attempt.time if self.attempt and self.attempt.log == self.view.log_range else None
        return f"{_wall_clock(started + seconds, '%H:%M:%S') if started else stamp:{width}} "

    def _stamp_width(self) -> int:
        if self.options.time is TimeMode.LOG:
            return self.columns.stamp
        has_date = self.options.time is TimeMode.WALL and not self.view.log.format.has_relative_clock
        return _DATE_AND_TIME_WIDTH if has_date else _TIME_WIDTH


def _short_stamp(stamp: str) -> str:
    """The time of day, with the zeros that some logs trim put back, so that `.5` is not read as 5 ms."""
    found = _TIME_OF_DAY.search(stamp)
    if not found:
        return stamp[:20]
    return found[0].ljust(_TIME_WIDTH, "0") if found[1] else found[0]


def _wall_clock(seconds: float, pattern: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{formatting.clock(whole, pattern)}.{milliseconds:03}"


def _signed_duration(seconds: float, decimals: int) -> str:
    sign, size = "−" if seconds < 0 else "+", abs(seconds)
    return sign + (f"{size:.{decimals}f}" if size < 60 else formatting.duration(size))
