"""Turning one row of a log into styled lines."""

from typing import NamedTuple

from rich.text import Text
from textual.strip import Strip

from logtui.logs.log_format import PROSE
from logtui.model import Attempt, Role
from logtui.reports.listing import FOLD_GLYPH, GAP_GLYPH, gap_text
from logtui.support import formatting, limits
from logtui.text.parsed_line import ParsedLine
from logtui.text.query import SearchQuery
from logtui.text.stack_traces import nearest_to_fault
from logtui.text.structured_lines import StructuredLine
from logtui.ui.fitting import abbreviated, without_boilerplate, wrapped, wrapped_keeping_end
from logtui.ui.panes.time_column import TimeColumn, TimeMode, top_lines
from logtui.ui.strips import to_strip
from logtui.ui.styled_text import Piece, highlight_spans, safe, styled
from logtui.ui.themes import Palette
from logtui.view.log_view import LogView
from logtui.view.merged_view import MergedView, PaneView
from logtui.view.rows import Row

_SPARE_FOR_LINE_NUMBERS = 20
"""How much wider than its usual message a pane must be to number each line. Its bottom edge has the cursor's."""
_SPARE_FOR_MILLISECONDS = 26
_SHORTEST_USUAL_LENGTH = 60
_CAUSE_LINES = 4
_TELLING_LINES = 2
_HEADING_LINES = 3
_SHORT_PANE_HEIGHT = 12
_MIN_WRAPPED_WIDTH = 40
"""With less room than this beside the time, a wrapped message goes on below the time too."""
_MAX_TAG_CHARACTERS = 20
_USUAL_PID_WIDTH = 4
_LEVEL_WIDTH = len("ERROR")
_SHORT_LEVELS = {"warning": "warn", "information": "info", "critical": "crit", "emergency": "emerg", "notice": "note"}
_TRACE_LINES = 4
"""How many lines of a stack trace that a field holds are shown below its row, unless lines are wrapped."""


class DisplayOptions(NamedTuple):
    """The user's choices of how rows look, which hold for all panes."""

    wrap: bool = False
    time: TimeMode = TimeMode.LOG
    query: SearchQuery | None = None
    """The search whose matches are highlighted."""


class Columns(NamedTuple):
    """The columns before a view's messages. A width of 0 stands for a column that is not there."""

    number: int
    tag: int
    """The width of the name of each line's log, where logs are merged."""
    has_brackets: bool
    time: TimeColumn
    pid: int
    indent: int
    """The spaces that start every line of a log that is quoted in another, and that are left out."""

    @classmethod
    def of(
        cls, view: PaneView, options: DisplayOptions, attempt: Attempt | None, width: int, usual_length: int
    ) -> "Columns":
        """The columns for a pane of this width. Those that can be done without give way to messages of that length."""
        spare = width - max(usual_length, _SHORTEST_USUAL_LENGTH)
        number = len(str(max(part.last for part in view.parts))) if spare >= _SPARE_FOR_LINE_NUMBERS else 0
        whole_logs = (part for part in view.parts if part.log_range.first == 1 and not part.log_range.last)
        has_brackets = any(part.annotations.attempts for part in whole_logs)
        tag = indent = 0
        if isinstance(view, MergedView):
            tag = min(_MAX_TAG_CHARACTERS, width // 5, max(len(part.log_range.log) for part in view.parts))
        elif view.log_range.first > 1:
            indent = min(len(entry.message) - len(entry.message.lstrip()) for _, entry in top_lines(view))
        time = TimeColumn.of(view, options.time, attempt, has_milliseconds=spare - tag >= _SPARE_FOR_MILLISECONDS)
        pid = max([_USUAL_PID_WIDTH, *(_pid_width(part) for part in view.parts if part.log.format.has_pid_column)])
        return cls(number, tag, has_brackets, time, pid, indent)


def _pid_width(view: LogView) -> int:
    """The width of the longest pid among a log's first lines."""
    return max((len(entry.actor) for _, entry in top_lines(view)), default=0)


def _level_column(entry: ParsedLine) -> str:
    """The level of a structured line, with the space after it. Any other line has its level in its text."""
    if not (entry.fields and entry.fields.level):
        return ""
    return f"{_SHORT_LEVELS.get(entry.fields.level, entry.fields.level).upper():{_LEVEL_WIDTH}.{_LEVEL_WIDTH}} "


class RowPainter(NamedTuple):
    """A painter of one view's rows at one size. Equal painters paint alike, so a painter is a cache key."""

    view: PaneView
    palette: Palette
    options: DisplayOptions
    width: int
    height: int
    shift: int
    """How many columns are scrolled off to the left."""
    attempt: Attempt | None
    """The attempt that is being shown."""
    columns: Columns
    spare_lines: int = 1
    """How many lines any row may take, in a pane that has room to spare."""

    def lines_above(self, row: Row, previous: Row | None) -> list[Strip]:
        """The lines before a row that are not the log's: a filter's gap, a break in time, a caveat, a heading."""
        view, palette, lines = self.view, self.palette, []
        if view.shows_gaps and previous and row.first > previous.last + 1:
            lines.append(styled((f"   {gap_text(row.first - previous.last - 1)}", palette["muted"])))
        time_break = self.columns.time.break_above(row, previous) if previous else ""
        caveat = view.caveat_above(row) if isinstance(view, MergedView) else ""
        for words in filter(None, [time_break, caveat]):
            lines += wrapped(styled((" ┄┄ ", palette["muted"]), (words, palette["warning"])), self.width, 2, indent=4)
        source, line = view.locate(row.first)
        for episode in source.annotations.headings.get(line, ()):
            heading = styled(
                (f" {episode.outcome.glyph} ", palette.outcome(episode.outcome)),
                (episode.name, palette["key"]),
                (f": {episode.summary}", palette["accent"]),
            )
            lines += wrapped(heading, self.width, _HEADING_LINES, indent=3)
        return [to_strip(line) for line in lines]

    def paint(self, row: Row) -> list[Strip]:
        """The row's own lines: one, unless it is wrapped."""
        source, (line, _, fold) = self.view.source_of(row)
        palette = self.palette
        if row.is_folded and fold:
            description = f"{'· ' if self.columns.number else ''}{source.describe(fold)[:1000]}", palette["fold"]
            text = styled((f" {FOLD_GLYPH} ", palette["fold"]), *self._place(source, line), description)
            return [to_strip(abbreviated(text, self.width))]
        entry, role = source.log.parsed_line(line), source.role(line)
        gutter = self._gutter(source, line, role, is_in_fold=fold is not None)
        prefix = styled(
            self._bracket(source, line),
            (self.columns.time.text(row.first), palette["muted"]),
            (self._pid(source, entry), palette["accent"]),
            (_level_column(entry), palette.role(role) if role else palette["muted"]),
        )
        is_muted = (fold is not None and not role) or (
            (source.is_foreign(line) or source.is_in_both(line)) and role is not Role.CAUSE
        )
        message = self._message(source, line, entry, role, is_muted=is_muted)
        if source.log.format is PROSE and not self.shift:  # a paragraph is one line, and all of it is to be read
            lines = wrapped(gutter + message, self.width, max(1, self.height - 1), gutter.cell_len)
            return list(map(to_strip, lines))
        if self.shift and not self.options.wrap:
            return [Strip.join([to_strip(gutter), self._scrolled(prefix + message, self.width - gutter.cell_len)])]
        is_whole = self.options.wrap or self.spare_lines > 1 or role is Role.CAUSE
        if (pattern := source.log.format.boilerplate) and not is_whole:
            room = self.width - gutter.cell_len - prefix.cell_len
            message = without_boilerplate(message, pattern, room, self._matches_in(message))
        lines = self._fitted(gutter, prefix, message, role, is_telling=line in source.annotations.telling)
        if entry.fields:
            indent = min(gutter.cell_len + prefix.cell_len, max(0, self.width - _MIN_WRAPPED_WIDTH))
            lines[-1] = self._with_other_fields(lines[-1], entry.fields)
            lines += self._trace(entry.fields, indent, is_cause=role is Role.CAUSE)
        return list(map(to_strip, lines))

    def _other_fields(self, fields: StructuredLine, room: int) -> Text:
        others = "" if fields.summary == fields.other_fields else fields.other_fields[:room]
        text = styled((f"  {others}" if others else "", self.palette["muted"]))
        highlight_spans(text, self._matches_in(text), self.palette["match"])
        return text

    def _with_other_fields(self, line: Text, fields: StructuredLine) -> Text:
        """The last line of a row, with as many of its other fields as fit. They never take room from the message."""
        if self.options.wrap or self.width - line.cell_len < _LEVEL_WIDTH:
            return line
        line = line + self._other_fields(fields, self.width)
        line.truncate(self.width, overflow="ellipsis")
        return line

    def _trace(self, fields: StructuredLine, indent: int, *, is_cause: bool) -> list[Text]:
        """The lines of a stack trace in a field or, of a long one, those nearest to the fault."""
        unwrapped = self.height // 2 if is_cause else min(_TRACE_LINES, self.height // 4)
        most = self.height - 3 if self.options.wrap else unwrapped
        shown = nearest_to_fault(fields.trace, fields.exception, most - 1 if len(fields.trace) > most else most)
        if shown and (left_out := len(fields.trace) - len(shown)):
            shown = [*shown, f"{GAP_GLYPH} {formatting.count(left_out, 'more line')}"]
        margin = " " * indent, self.palette["text"]
        lines = [styled(margin, (line[: 4 * self.width], self.palette["muted"])) for line in shown]
        return [abbreviated(line, self.width) for line in lines]

    def _fitted(self, gutter: Text, prefix: Text, message: Text, role: Role | None, *, is_telling: bool) -> list[Text]:
        """A row in as many lines as it may take. A cause may take most, and then the lines that tell the story."""
        start = gutter + prefix
        text = start + message
        if text.cell_len <= self.width:
            return [text]
        indent = start.cell_len if self.width - start.cell_len >= _MIN_WRAPPED_WIDTH else gutter.cell_len + 2
        matches = self._matches_in(message)
        keep = [(0, len(start)), *((len(start) + first, len(start) + end) for first, end in matches)]
        if self.options.wrap:
            return wrapped(text, self.width, max(1, self.height - 1), indent, keep)
        if role is Role.CAUSE and not matches:
            most = max(self.spare_lines, min(_CAUSE_LINES, self.height // 2), 1)
            is_short = self.height < _SHORT_PANE_HEIGHT and self.spare_lines == 1
            return wrapped_keeping_end(text, self.width, min(most, _TELLING_LINES) if is_short else most, most, indent)
        one_line = abbreviated(text, self.width, keep)
        has_lost_end = one_line.plain.endswith("…")
        is_wrapped = (is_telling or role is Role.CAUSE) and has_lost_end and self.height > 2 * _TELLING_LINES
        max_lines = max(self.spare_lines, _TELLING_LINES if is_wrapped else 1)
        return wrapped(text, self.width, max_lines, indent, keep) if max_lines > 1 else [one_line]

    def _matches_in(self, message: Text) -> list[tuple[int, int]]:
        return self.options.query.spans(message.plain) if self.options.query else []

    def _scrolled(self, text: Text, room: int) -> Strip:
        strip = to_strip(text)
        if strip.cell_length - self.shift <= room:
            return strip.crop(self.shift)
        return Strip.join(
            [strip.crop(self.shift, self.shift + room - 1), to_strip(styled(("…", self.palette["muted"])))]
        )

    def _gutter(self, source: LogView, line: int, role: Role | None, *, is_in_fold: bool) -> Text:
        """The columns that never scroll: the user's mark or an open fold's bar, the role's glyph, and the place."""
        edge = (
            ("●", self.palette["mark"]) if line in source.marks else ("│" if is_in_fold else " ", self.palette["fold"])
        )
        return styled(edge, (f"{role.glyph if role else ' '} ", self.palette.role(role)), *self._place(source, line))

    def _message(self, source: LogView, line: int, entry: ParsedLine, role: Role | None, *, is_muted: bool) -> Text:
        start = self.columns.indent if entry.message[: self.columns.indent].isspace() else 0
        is_whole = self.options.wrap or ((role is Role.CAUSE or source.log.format is PROSE) and not self.shift)
        # Of a long line, only as much is styled as could come into sight.
        end = None if is_whole else self.shift + 4 * self.width + 200
        plain = safe(entry.message[start:end]).rstrip()
        text = Text(plain, self.palette["muted"] if is_muted else self.palette.role(role), end="")
        highlight_spans(text, self._matches_in(text), self.palette["match"])
        if entry.fields and (self.shift or self.options.wrap):
            text += self._other_fields(entry.fields, end or limits.LINE_CHARACTERS)
        caveat = source.annotations.caveats.get(line)
        return styled((f"[{caveat}] " if caveat else "", self.palette["warning"])) + text

    def _place(self, source: LogView, line: int) -> tuple[Piece, Piece]:
        """The name of the line's log and its number, each if it has a column."""
        tag_width, number_width, number = self.columns.tag, self.columns.number, source.log.index.number_shown(line)
        tag_style = self.palette["accent" if source is self.view.parts[0] else "fold"]
        tag = f"{formatting.shorten(source.log_range.log, tag_width):{tag_width}} " if tag_width else ""
        return (tag, tag_style), (f"{number:>{number_width}} " if number_width else "", self.palette["muted"])

    def _bracket(self, source: LogView, line: int) -> Piece:
        """The piece of the numbered bracket that joins the lines which announce one attempt."""
        if not self.columns.has_brackets:
            return "", self.palette["text"]
        bracket, attempt = source.annotations.bracket(line), source.annotations.attempts.get(line)
        if attempt is None:
            return f"{bracket:2} ", self.palette["text"]
        if attempt is not self.attempt:
            return f"{bracket:2} ", self.palette.outcome(attempt.outcome)
        return "└▶ " if bracket == "└" else f"{bracket:2} ", self.palette["key"]

    def _pid(self, source: LogView, entry: ParsedLine) -> str:
        pid = entry.actor if entry.actor.isdecimal() else ""
        return f"{pid:>{self.columns.pid}} " if pid or source.log.format.has_pid_column else ""
