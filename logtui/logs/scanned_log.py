"""A log as it is scanned: its lines, which of them are errors or warnings, and what its collector has kept."""

import copy
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Self, TypeVar

from logtui.logs.classifying import Classifier
from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import LogFormat
from logtui.logs.scanner import Scanner
from logtui.model import LineRef, Quote, Role
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, RuleKind
from logtui.support import limits
from logtui.support.caching import LruCache
from logtui.support.formatting import shorten
from logtui.text.blocks import BLOCK_BYTES, Block, BlockCursor, may_have_long_line
from logtui.text.control_characters import has_red
from logtui.text.line_index import LineIndex
from logtui.text.line_set import LineSet
from logtui.text.parsed_line import Level, ParsedLine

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
        self.classifier = Classifier(self.index, self.format, rules)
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
        read = self.classifier
        setting = CollectorSetting(
            self.index.first, read.parsed_line, read.finding, self.index.original, self._keeps_every_attempt
        )
        self.collector = self.format.new_collector(setting)
        self._scanner = Scanner(read, self.collector)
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
        return self.classifier.parsed_line(line)

    def parsed_lines(self, first: int, last: int) -> Iterator[tuple[int, ParsedLine]]:
        """Each line from `first` to `last` inclusive, as its number and its parsed form."""
        lines = range(max(first, self.index.first), min(last, self.index.last) + 1)
        return zip(lines, map(self.parsed_line, lines), strict=True)

    def finding(self, line: int) -> Finding:
        """The line with this number, parsed and matched against the rules, whether or not the scan picked it out."""
        return self.classifier.finding(line)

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
        # A mask has one bit for each line of the block.
        line_sets = (self.errors, self.warnings, self.harmless, *self.counted.values())
        masks = {lines: lines.mask(number) & ((1 << known_lines) - 1) for lines in line_sets}
        for finding, mask in self._scanner.scan(text, first, is_whole=block.terminated):
            for lines in self._line_sets_of(finding):
                masks[lines] |= mask << known_lines
        self._collector_saw_half_line = self._scanner.last_seen == block.last and not block.terminated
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
                known = (each.rule for each in self.classifier.findings_in(pieces, line) if each.rule and each.is_error)
                yield from ((line, f"matches the rule {rule.id}") for rule in known)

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


def _role_of(finding: Finding) -> Role | None:
    if not finding.entry.level:
        return None
    if finding.kind is RuleKind.HARMLESS:
        return Role.HARMLESS
    return Role.ERROR if finding.is_error else Role.WARNING
