"""A log as it is scanned: its lines, which of them are errors or warnings, and what its collector has kept."""

import copy
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Self, TypeVar

from logtui.logs.classifying import classified
from logtui.logs.findings import Collector, CollectorSetting, Finding, RepeatedLines
from logtui.logs.found_log import FoundLog
from logtui.logs.keywords import lines_to_parse, users_rules_may_match
from logtui.logs.log_format import LogFormat
from logtui.logs.repeats import FLOOD_FINDINGS, Repeats
from logtui.model import LineRef, Quote, Role
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, RuleKind
from logtui.sources.encoding import decode
from logtui.support import limits
from logtui.support.caching import LruCache
from logtui.support.formatting import shorten
from logtui.text.control_characters import has_red
from logtui.text.line_index import BLOCK_BYTES, Block, BlockCursor, LineIndex, may_have_long_line
from logtui.text.line_set import LineSet
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.skimming import SkimmedLines, skim

CollectorT = TypeVar("CollectorT", bound=Collector)

_TIME_SEARCH_LINES = 100
"""How far above a line a timestamp is sought for it."""
_PIECE_BYTES = 2048
"""The size of the pieces in which rules are tried on a long line."""
_record_indexes: LruCache[object, LineIndex] = LruCache(4)
"""The indexes of the large record files that were opened last."""


class ScannedLog:
    """An open log, which the reading thread scans block by block for the lines that matter.

    Other threads may read all but `collector`. Its name never changes, and its blocks and line sets only grow. The
    `index` may be far ahead of the scan.
    """

    def __init__(
        self, file: FoundLog, rules: RuleSet, *, keep: bool = False, keeps_every_attempt: bool = False
    ) -> None:
        """Open the file. With `keep`, its ends stay in memory, to be shown even after the file is overwritten."""
        self.file = file
        self.name = file.name
        self.format = file.format
        self.index = LineIndex.open(file.path, file.prefix, file.pasted, keep=keep)
        self._keeps_every_attempt = keeps_every_attempt
        self._arrival_polls = array("q")
        """The number of each poll that found new lines."""
        self._arrival_lines = array("q")
        """The last line that each of those polls found."""
        self._start_scan(rules)
        if self.format.is_record:
            self._skip_known_blocks()

    def _skip_known_blocks(self) -> None:
        """Start where another log of the same record file has got to, since each of thousands of jobs opens it."""
        known = _record_indexes.get(self.index.version)
        if known and known.version == self.index.version and known.blocks and known.blocks[-1].terminated:
            self.index.adopt_blocks(known)
            self.blocks.extend(self.index.blocks)
            self._looked_ahead.pass_all(self.blocks)
            self._collected.pass_all(self.blocks)
        elif self.index.size > BLOCK_BYTES:
            _record_indexes.put(self.index.version, self.index)

    def _start_scan(self, rules: RuleSet) -> None:
        self.rules = rules
        self.errors = LineSet(self.index)
        self.warnings = LineSet(self.index)
        self.harmless = LineSet(self.index)
        """The errors and warnings that a rule calls harmless. They are in `errors` or `warnings` too."""
        self.counted = {rule: LineSet(self.index) for rule in rules.counting.rules}
        """The lines that each of the user's `[[count]]` rules matches."""
        self.blocks: list[Block] = []
        """The blocks that the line sets cover."""
        self.unjudged: tuple[int, str] | None = None
        """The first line whose middle may matter but is not in the verdict, and why, in words after "its middle"."""
        self._start_collector()

    def _start_collector(self) -> None:
        # It does not refer to the log, whose file is closed as soon as nothing does.
        parsed_line = partial(_parsed_line, self.format, self.index)
        finding = partial(_finding, self.format, self.rules, self.index)
        self.collector = self.format.new_collector(
            CollectorSetting(self.index.first, parsed_line, finding, self.index.original, self._keeps_every_attempt)
        )
        self._repeats = Repeats(self.format, self.rules)
        self._is_flooded = False
        """Whether the latest block had so many findings that the next is likely to repeat them."""
        self._looked_ahead = BlockCursor()
        """How far `look_ahead` has got."""
        self._collected = BlockCursor()
        """How far the collector has been given findings. It is behind `blocks` only while it starts again."""
        self._collector_saw_half_line = False
        """Whether the collector's latest finding was a last line with no end, which may yet grow."""

    @property
    def last_scanned_line(self) -> int:
        """The number of the last line that has been scanned."""
        return self.blocks[-1].last if self.blocks else self.index.first - 1

    @property
    def scanned_bytes(self) -> int:
        return self._collected.offset

    @property
    def looked_ahead_bytes(self) -> int:
        return self._looked_ahead.offset

    @property
    def is_scanning_again(self) -> bool:
        """Whether its collector has started again from the top, and has yet to get back to where it was."""
        return bool(self.blocks) and self._collected.offset <= self.blocks[-1].offset

    def trouble_mask(self, block_index: int) -> int:
        """One bit for each line of a block, set where it is an error or a warning."""
        return self.errors.mask(block_index) | self.warnings.mask(block_index)

    def renamed(self, name: str) -> Self:
        """The same log under another name, to be scanned on in place of this one. Both keep the one `index`."""
        other = copy.copy(self)
        other.name = name
        return other

    def with_rules(self, rules: RuleSet) -> Self:
        """The same log, to be scanned again from the top by other rules. Both keep the one `index`."""
        other = copy.copy(self)
        other._start_scan(rules)
        return other

    def last_part(self, size: int) -> Self:
        """About the last `size` bytes as a log of their own, yet to be scanned. See `LineIndex.last_part`."""
        other = copy.copy(self)
        other.index = self.index.last_part(size)
        other._start_scan(self.rules)
        return other

    def read_as(self, log_format: LogFormat, rules: RuleSet, size: int) -> Self:
        """About the last `size` bytes as a log of another format, already scanned. Its lines keep their numbers."""
        other = self.last_part(size)
        other.format = log_format
        other._start_scan(rules)
        while other.advance():
            pass
        return other

    def look_ahead(self, *, include_partial_line: bool = True) -> bool:
        """Index one more block but do not scan it, and say whether there was one. A partial line has no end."""
        is_behind = self._looked_ahead.offset < self.index.indexed_bytes
        if not (is_behind or self.index.grow(include_partial_line=include_partial_line)):
            return False
        if self._collector_saw_half_line:  # a collector cannot forget a line
            self._start_collector()
        number, block, known_lines = self._looked_ahead.step(self.index.blocks)
        if self.format.is_shared:
            self.collector.see_text(number, self._text_after(block, known_lines))
        return True

    def advance(self, *, include_partial_line: bool = True) -> bool:
        """Scan one more block, and say whether there was one."""
        is_behind = self._collected.offset < self._looked_ahead.offset
        if not (is_behind or self.look_ahead(include_partial_line=include_partial_line)):
            return False
        self._scan(*self._collected.step(self.index.blocks))
        if self.collector.must_start_again:
            self._start_collector()
        return True

    def collector_as(self, kind: type[CollectorT]) -> CollectorT:
        """The collector, typed as the subclass that the log's format is known to use."""
        assert isinstance(self.collector, kind)
        return self.collector

    def parsed_line(self, line: int) -> ParsedLine:
        """The line with this number, parsed."""
        return _parsed_line(self.format, self.index, line)

    def parsed_lines(self, first: int, last: int) -> Iterator[tuple[int, ParsedLine]]:
        """Each line from `first` to `last` inclusive, as its number and its parsed form."""
        lines = range(max(first, self.index.first), min(last, self.index.last) + 1)
        return zip(lines, map(self.parsed_line, lines), strict=True)

    def finding(self, line: int) -> Finding:
        """The line with this number, parsed and matched against the rules, whether or not the scan picked it out."""
        return _finding(self.format, self.rules, self.index, line)

    def classified(self, line: int, entry: ParsedLine) -> Finding:
        """A parsed line with the rule that matches it or, if none does, that matches the line which it passes on."""
        return classified(self.format, self.rules, line, entry)

    def finding_in(self, line: int, text: bytes) -> Finding:
        """The same as `finding`, for a line whose displayed text is at hand."""
        return self.classified(line, _parsed(self.format, decode(text)))

    def quote(self, line: int) -> Quote:
        """The line's original text, shortened if it is very long, with a reference to it."""
        return Quote(LineRef(self.name, line), shorten(self.index.original(line), limits.LINE_CHARACTERS))

    def stamp(self, line: int, entry: ParsedLine) -> str:
        """The line's timestamp, from its text, or else an escape sequence in it, or else its prefix. It may be ""."""
        if entry.stamp:
            return self.full_stamp(entry.stamp)
        if self._has_escapes and (hidden := self.format.hidden_stamp(self.index.raw_line(line))):
            return hidden
        if self.index.prefix.gives_times and not self.format.has_relative_clock:
            return self.full_stamp(self.index.prefix.stamp(self.index.raw_line(line)))
        return ""

    def full_stamp(self, stamp: str) -> str:
        """A parsed line's timestamp, with whatever its format leaves out of the date."""
        return self.format.complete_stamp(stamp, self.file.sample, self.index.reader.modified)

    def seconds(self, line: int) -> float | None:
        """The line's time, as `LogFormat.seconds` counts it. None if it has no timestamp."""
        return self.format.seconds(self.stamp(line, self.parsed_line(line)))

    def time_near(self, line: int) -> float | None:
        """The time of this line, or of the nearest above it that has one."""
        above = range(min(line, self.index.last), max(self.index.first, line - _TIME_SEARCH_LINES) - 1, -1)
        return next((seconds for seconds in map(self.seconds, above) if seconds is not None), None)

    def role(self, line: int) -> Role | None:
        """Whether the line is an error, a warning or harmless, going by itself alone. None for any other line."""
        if self.last_scanned_line < line <= self.index.last:
            return _role_of(self.finding(line))
        if line in self.harmless:
            return Role.HARMLESS
        if line in self.errors:
            return Role.ERROR
        return Role.WARNING if line in self.warnings else None

    def red_lines(self, lines: Iterable[int]) -> Iterator[int]:
        """Those of some lines, which are given in order, in which text is printed in red."""
        for number, lines_in_block in groupby(lines, self.index.block_at):
            block = self.index.blocks[number]
            if has_red(raw := self.index.raw(block)):
                raw_lines = raw.split(b"\n")
                yield from (line for line in lines_in_block if has_red(raw_lines[line - block.first]))

    def note_arrival(self, poll: int) -> None:
        """Record which poll of the job's files found the lines that have been scanned since the last call."""
        if not self._arrival_lines or self._arrival_lines[-1] < self.last_scanned_line:
            self._arrival_polls.append(poll)
            self._arrival_lines.append(self.last_scanned_line)

    def arrival(self, line: int) -> int:
        """The number of the poll that found the line, by which lines of the job's different logs can be ordered."""
        if not self._arrival_polls:
            return 0
        position = bisect_left(self._arrival_lines, line)
        return self._arrival_polls[min(position, len(self._arrival_polls) - 1)]

    @property
    def _has_escapes(self) -> bool:
        return b"\x1b" in self.file.sample.raw

    def _text_after(self, block: Block, known_lines: int) -> bytes:
        text = self.index.text(block)
        return text.split(b"\n", known_lines)[-1] if known_lines else text

    def _scan(self, number: int, block: Block, known_lines: int) -> None:
        """Scan a block or, of one that has grown, the lines that are new."""
        first = block.first + known_lines
        text = b"" if self.format.is_record else self._text_after(block, known_lines)
        rest, skimmed = self._skim(text, first)
        findings, repeats = self._findings_and_repeats(rest, first, is_whole=block.terminated)
        last_seen = max([*skimmed.lasts[-1:], *(finding.line for finding in findings[-1:])], default=0)
        self._collector_saw_half_line = last_seen == block.last and not block.terminated

        # A mask has one bit for each line of the block.
        line_sets = (self.errors, self.warnings, self.harmless, *self.counted.values())
        masks = {lines: lines.mask(number) & ((1 << known_lines) - 1) for lines in line_sets}
        for finding in self._collect(findings, skimmed):
            for lines in self._line_sets_of(finding):
                masks[lines] |= 1 << (finding.line - block.first)
        for repeated in repeats:
            self.collector.see_repeats(repeated)
            for lines in self._line_sets_of(repeated.example):
                masks[lines] |= repeated.mask << known_lines
        if alike := skimmed.without_task():
            mask = sum(1 << (line - block.first) for line in alike)
            example = text.split(b"\n", alike[0] - first + 1)[-2]
            for lines in self._line_sets_of(self.finding_in(alike[0], example)):
                masks[lines] |= mask
        for lines, mask in masks.items():
            lines.put(number, mask)
        self.blocks[number : number + 1] = [block]  # replaces the block, or appends it if it is new
        if self.unjudged is None and may_have_long_line(text):
            self.unjudged = next(self._unjudged_lines(block, text, first), None)

    def _unjudged_lines(self, block: Block, text: bytes, first: int) -> Iterator[tuple[int, str]]:
        """The long lines of a text, which are judged by their ends, whose middle is unread or tells of trouble."""
        for line, data in enumerate(text.split(b"\n"), first):
            if len(data) <= limits.LINE_CHARACTERS:
                continue
            if block.is_cut and line == block.last:
                yield line, "was not read"
            elif not (line in self.errors or line in self.collector.quoted_code or self.parsed_line(line).fields):
                # The pieces overlap, and their mark keeps a pattern from taking them for the start of a line.
                starts = range(0, len(data), _PIECE_BYTES // 2)
                pieces = b"".join(b"...%b\n" % data[start : start + _PIECE_BYTES] for start in starts)
                known = (each.rule for each in self._findings(pieces, line) if each.rule and each.is_error)
                yield from ((line, f"matches the rule {rule.id}") for rule in known)

    def _skim(self, text: bytes, first: int) -> tuple[bytes, SkimmedLines]:
        """Take the collector's `routine` lines out of a text, unless one of the user's rules may match in it."""
        pattern = self.collector.routine
        if pattern is None or users_rules_may_match(text, self.rules):
            return text, SkimmedLines([], [], [], [])
        return skim(text, first, pattern)

    def _findings_and_repeats(
        self, text: bytes, first: int, *, is_whole: bool
    ) -> tuple[list[Finding], list[RepeatedLines]]:
        """The findings in a text. In a flood, most are given as repeats, unless a script is quoted among them."""
        collector = self.collector
        if self._is_flooded and is_whole and collector.takes_floods and not collector.quoted_code.is_open:
            rest, repeats = self._repeats.take_out(text, first, collector, self.finding_in)
            findings = self._findings(rest, first)
            if not any(finding.rule and finding.rule.quotes_until for finding in findings):
                self._is_flooded = len(findings) + sum(each.total for each in repeats) >= FLOOD_FINDINGS
                return findings, repeats
        findings = self._findings(text, first)
        self._is_flooded = len(findings) >= FLOOD_FINDINGS
        return findings, []

    def _findings(self, text: bytes, first: int) -> list[Finding]:
        """A finding for each line of a text that holds a prefilter keyword."""
        return [self.finding_in(first + index, line) for index, line in lines_to_parse(text, self.format, self.rules)]

    def _collect(self, findings: Iterable[Finding], skimmed: SkimmedLines) -> Iterator[Finding]:
        """Give the collector the findings and the skimmed lines in order, and yield the findings that count."""
        collector = self.collector
        for finding in self._among_routine(findings, skimmed) if skimmed.firsts else findings:
            quoting_rule = finding.rule and self._quoting_rule(finding)
            may_be_quoted = quoting_rule or collector.quoted_code.is_open
            if not (may_be_quoted and collector.quoted_code.see(finding.line, finding.entry.message, quoting_rule)):
                collector.see(finding)
                yield finding

    def _quoting_rule(self, finding: Finding) -> Rule | None:
        """A line's rule, if a quoted script follows. A step's starts by repeating its command, or with a heading."""
        if finding.rule is None or not finding.rule.quotes_until:
            return None
        if finding.kind is not RuleKind.STEP or finding.line >= self.index.last:
            return finding.rule
        below = self.parsed_line(finding.line + 1).message.strip()
        return finding.rule if below in (finding.captured("step"), "") or below.endswith(":") else None

    def _among_routine(self, findings: Iterable[Finding], skimmed: SkimmedLines) -> Iterator[Finding]:
        """The findings. The skimmed lines between them go to the collector or, if it refuses, become findings too."""
        start = 0
        for finding in (*findings, None):
            end = bisect_left(skimmed.firsts, finding.line) if finding else len(skimmed.firsts)
            while start < end and not self.collector.takes_routine:
                yield from map(self.finding, range(skimmed.firsts[start], skimmed.lasts[start] + 1))
                start += 1
            if start < end:
                self.collector.see_routine(skimmed.part(start, end))
                start = end
            if finding:
                yield finding

    def _line_sets_of(self, finding: Finding) -> list[LineSet]:
        """The line sets that a finding belongs in."""
        line_sets = []
        if finding.entry.level:
            line_sets.append(self.errors if finding.entry.level is Level.ERROR else self.warnings)
            if finding.kind is RuleKind.HARMLESS:
                line_sets.append(self.harmless)
        if self.counted:
            rules = set[Rule]().union(*map(self.rules.counting.all, finding.entry.wordings))
            line_sets += map(self.counted.__getitem__, rules)
        return line_sets


def _finding(log_format: LogFormat, rules: RuleSet, index: LineIndex, line: int) -> Finding:
    return classified(log_format, rules, line, _parsed_line(log_format, index, line))


def _parsed_line(log_format: LogFormat, index: LineIndex, line: int) -> ParsedLine:
    return _parsed(log_format, index.whole_line(line))


def _parsed(log_format: LogFormat, text: str) -> ParsedLine:
    return log_format.parse(text) if len(text) <= limits.LINE_CHARACTERS else log_format.parse_long(text)


def _role_of(finding: Finding) -> Role | None:
    if not finding.entry.level:
        return None
    if finding.kind is RuleKind.HARMLESS:
        return Role.HARMLESS
    return Role.ERROR if finding.is_error else Role.WARNING
