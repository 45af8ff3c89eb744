"""How one row of a log looks."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from logtui import formatting
from logtui.model import Attempt, Role
from logtui.reports.listing import FOLD, gap_text
from logtui.text.parsed_line import ParsedLine
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import cell, fitted, safe, styled, to_strip, wrapped
from logtui.view.log_view import LogView, Row
from logtui.view.query import SearchQuery

_TIME_OF_DAY = re.compile(r"\d\d:\d\d:\d\d([.,]\d{1,3})?")
_ROOMY = 88
_CAUSE_LINES = 4
_STAMP_WIDTH = 12


class TimeMode(StrEnum):
    LOG = "log time"
    WALL = "wall clock"
    GAP = "gap since the last line"


class DisplayOptions(NamedTuple):
    """The user's choices that hold for both panes."""

    wrap: bool = False
    time: TimeMode = TimeMode.LOG
    query: SearchQuery | None = None


class ColumnWidths(NamedTuple):
    """The widths that suit one log, going by its first lines."""

    number: int
    stamp: int
    indent: int
    """What every line of a quoted log starts with."""

    @classmethod
    def of(cls, view: LogView) -> "ColumnWidths":
        top = list(view.log.entries(view.first, min(view.last, view.first + 8)))
        stamp = max(len(_compact(view.log.stamp(line, entry))) for line, entry in top)
        indent = min(len(entry.message) - len(entry.message.lstrip()) for _, entry in top)
        return cls(len(str(view.last)), stamp, indent if view.part.first > 1 else 0)


@dataclass(frozen=True)
class RowPainter:
    view: LogView
    palette: Palette
    display_options: DisplayOptions
    width: int
    height: int
    shift: int
    """Columns scrolled off to the left."""
    attempt: Attempt | None
    """The one that is on show."""
    columns: ColumnWidths

    def above(self, row: Row, previous: Row | None) -> list[Strip]:
        """The lines that stand before a row and are not the log's: a gap, or a float in words."""
        lines = []
        if self.view.shows_gaps and previous and row.first > previous.last + 1:
            lines.append(styled((f"   {gap_text(row.first - previous.last - 1)}", self.palette["muted"])))
        for episode in self.view.notes.headings.get(row.first, ()):
            style = self.palette.outcome(episode.outcome)
            heading = styled(
                (f" {episode.outcome.glyph} ", style),
                (episode.name, self.palette["key"]),
                (f": {episode.story}", self.palette["accent"]),
            )
            lines += wrapped(heading, self.width, 2, indent=3)
        return [to_strip(line) for line in lines]

    def paint(self, row: Row) -> list[Strip]:
        view, palette = self.view, self.palette
        if row.is_folded and row.fold:
            fold = styled(
                (f" {FOLD} ", palette["fold"]),
                self._number(row.first),
                (view.describe(row.fold)[:1000], palette["fold"]),
            )
            return [to_strip(fitted(fold, self.width))]
        line = row.first
        entry, role = view.log.entry(line), view.role(line)
        edge = ("●", palette["mark"]) if line in view.marks else ("│" if row.fold else " ", palette["fold"])
        gutter = styled(edge, (f"{role.glyph if role else ' '} ", palette.role(role)), self._number(line))
        prefix = styled(
            self._bracket(line), (self._stamp(line, entry), palette["muted"]), (self._actor(entry), palette["accent"])
        )
        message = self._message(line, entry, palette.role(role) if role or not row.fold else palette["muted"])
        room = self.width - gutter.cell_len
        # The telling part of a cause is at its end, so that line always wraps.
        if self.display_options.wrap or (role is Role.CAUSE and not self.shift):
            most = max(1, self.height - 1) if self.display_options.wrap else min(_CAUSE_LINES, max(1, self.height // 2))
            first, *rest = wrapped(message, max(8, room - prefix.cell_len), most)
            indent = Text(" " * (gutter.cell_len + prefix.cell_len))
            return [to_strip(gutter + prefix + first), *(to_strip(indent + piece) for piece in rest)]
        body = to_strip(prefix + message)
        if body.cell_length - self.shift > room:
            return [
                Strip.join(
                    [to_strip(gutter), body.crop(self.shift, self.shift + room - 1), cell("…", palette["muted"])]
                )
            ]
        return [Strip.join([to_strip(gutter), body.crop(self.shift)])]

    def _message(self, line: int, entry: ParsedLine, style: Style) -> Text:
        indent = self.columns.indent if entry.message[: self.columns.indent].isspace() else 0
        plain = safe(
            entry.message[indent : None if self.display_options.wrap else self.shift + 4 * self.width + 200]
        ).rstrip()
        text = Text(plain, style, end="")
        for start, end in self.display_options.query.spans(plain) if self.display_options.query else ():
            text.stylize(self.palette["match"], start, end)
        label = self.view.notes.labels.get(line)
        return styled((f"[{label}] ", self.palette["warning"])) + text if label else Text(end="") + text

    def _number(self, line: int) -> tuple[str, Style]:
        return f"{line:>{self.columns.number}} " if self.width >= _ROOMY else "", self.palette["muted"]

    def _bracket(self, line: int) -> tuple[str, Style]:
        notes = self.view.notes
        if not notes.attempts or self.view.part.first > 1 or self.view.part.last:
            return "", self.palette["text"]
        bracket, attempt = notes.bracket(line), notes.attempts.get(line)
        if attempt is None or attempt is not self.attempt:
            return f"{bracket:2} ", self.palette.outcome(attempt.outcome) if attempt else self.palette["text"]
        return f"{bracket + '▶' * (bracket == '└'):2} ", self.palette["key"]

    def _actor(self, entry: ParsedLine) -> str:
        if entry.actor.isdecimal():
            return f"{entry.actor:>4} "
        return "     " if self.view.log.format.has_pid_column else ""

    def _stamp(self, line: int, entry: ParsedLine) -> str:
        log = self.view.log
        stamp = log.stamp(line, entry)
        is_relative = log.format.has_relative_clock
        width = {TimeMode.LOG: self.columns.stamp, TimeMode.WALL: 12 if is_relative else 18}.get(
            self.display_options.time, 12
        )
        seconds = log.format.seconds(stamp) if stamp and self.display_options.time is not TimeMode.LOG else None
        if seconds is None:
            return f"{_compact(stamp):{width}} " if stamp or self.columns.stamp else ""
        if self.display_options.time is TimeMode.GAP:
            before = log.time_near(line - 1) if line > log.index.first else None
            return f"{'' if before is None else _gap(seconds - before, is_relative):>{width}} "
        if not is_relative:
            return f"{_wall(seconds, '%m-%d %H:%M:%S')} "
        started = self.attempt.time if self.attempt and self.attempt.log == self.view.part else None
        return f"{_wall(started + seconds, '%H:%M:%S') if started else stamp:{width}} "


def _compact(stamp: str) -> str:
    """The time of day, with the zeros that some logs trim put back, so that `.5` is not read as 5 ms."""
    found = _TIME_OF_DAY.search(stamp)
    return stamp[:20] if not found else found[0].ljust(_STAMP_WIDTH, "0") if found[1] else found[0]


def _wall(seconds: float, pattern: str) -> str:
    milliseconds = round(seconds * 1000)
    return f"{formatting.clock(milliseconds // 1000, pattern)}.{milliseconds % 1000:03}"


def _gap(seconds: float, is_fine: bool) -> str:
    sign, size = "−" if seconds < 0 else "+", abs(seconds)
    return sign + (f"{size:.{6 if is_fine else 3}f}" if size < 60 else formatting.duration(size))
