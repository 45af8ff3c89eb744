"""A log as it is scanned: its lines, which of them are errors or warnings, and what its collector has kept."""

import copy
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Self, TypeVar

from logtui import limits
from logtui.diagnosis.findings import Collector, Finding, classify
from logtui.diagnosis.found_log import FoundLog
from logtui.diagnosis.keywords import prefilter_for
from logtui.formatting import shorten
from logtui.model import LineRef, Quote, Role
from logtui.rules.matching import RuleSet
from logtui.rules.rule import RuleKind
from logtui.sources.encoding import decode
from logtui.sources.file_reader import FileReader
from logtui.text.control_characters import has_red
from logtui.text.line_index import Block, LineIndex
from logtui.text.line_set import LineSet
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.prefilter import numbered

CollectorT = TypeVar("CollectorT", bound=Collector)

_TIME_SEARCH_LINES = 100
"""How far above a line a timestamp is sought for it."""


class ScannedLog:
    """An open log, which the reading thread scans block by block for the lines that matter.

    Other threads may read all but `collector`. Its name never changes, and its blocks and line sets only grow.
    """

    def __init__(self, file: FoundLog, rules: RuleSet, *, keep: bool = False) -> None:
        """Open the file. With `keep`, its start stays in memory, to be shown even after the file is overwritten."""
        self.file = file
        self.name = file.name
        self.format = file.format
        self.index = LineIndex(FileReader(file.path), file.byte_range, file.prefix, keep=keep)
        self._arrival_polls = array("q")
        """The number of each poll that found new lines."""
        self._arrival_lines = array("q")
        """The last line that each of those polls found."""
        self._start_scan(rules)

    def _start_scan(self, rules: RuleSet) -> None:
        self.rules = rules
        self.errors = LineSet(self.index)
        self.warnings = LineSet(self.index)
        self.harmless = LineSet(self.index)
        """The errors and warnings that a rule calls harmless. They are in `errors` or `warnings` too."""
        self.counted = {rule: LineSet(self.index) for rule in rules.counting.rules}
        """The lines that each of the user's `[[count]]` rules matches."""
        self.blocks: list[Block] = []
        """The blocks that the line sets cover. The index may be a moment ahead."""
        self.collector = self.format.collector()
        self.collected_blocks: list[Block] = []
        """The blocks that the collector has seen. They are fewer only while it starts again."""
        self._collector_saw_half_line = False
        """Whether the collector's latest finding was a last line with no end, which may yet grow."""

    @property
    def last_scanned_line(self) -> int:
        """The number of the last line that has been scanned."""
        return self.blocks[-1].last if self.blocks else self.index.first - 1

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

    def advance(self, *, include_partial_line: bool = True) -> bool:
        """Scan one more block, and say whether there was one. A partial line is a last one with no end."""
        if len(self.collected_blocks) == len(self.index.blocks):
            if not self.index.grow(include_partial_line=include_partial_line):
                return False
            if self._collector_saw_half_line:  # a collector cannot forget a line, so a new one starts from the top
                self.collector, self.collected_blocks = self.format.collector(), []
                self._collector_saw_half_line = False
        number = len(self.collected_blocks)
        if number and not self.collected_blocks[-1].is_full:
            number -= 1  # the last block may have grown
        self._scan(number, self.index.blocks[number])
        return True

    def collector_as(self, kind: type[CollectorT]) -> CollectorT:
        """The collector, typed as the subclass that the log's format is known to use."""
        assert isinstance(self.collector, kind)
        return self.collector

    def parsed_line(self, line: int) -> ParsedLine:
        """The line with this number, parsed."""
        return self.format.parse(self.index.line(line))

    def parsed_lines(self, first: int, last: int) -> Iterator[tuple[int, ParsedLine]]:
        """Each line from `first` to `last` inclusive, as its number and its parsed form."""
        return ((line, self.format.parse(text)) for line, text in self.index.between(first, last))

    def finding(self, line: int) -> Finding:
        """The line with this number, parsed and matched against the rules, whether or not the scan picked it out."""
        return self.classified(line, self.parsed_line(line))

    def classified(self, line: int, entry: ParsedLine) -> Finding:
        """A parsed line with the rule that matches it, if the format lets rules be tried on it."""
        is_tried = entry.level or self.format.may_be_trouble(entry)
        return classify(line, entry, self.rules.trouble.first(entry.message) if is_tried else None)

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
            return self.index.prefix.stamp(self.index.raw_line(line))
        return ""

    def full_stamp(self, stamp: str) -> str:
        """A parsed line's timestamp, with whatever its format leaves out of the date."""
        return self.format.complete_stamp(stamp, self.file.sample, self.index.reader.modified)

    def seconds(self, line: int) -> float | None:
        """The line's time, as `LogFormat.seconds` counts it. None if it has no timestamp."""
        return self.format.seconds(self.stamp(line, self.parsed_line(line)))

    def time_near(self, line: int) -> float | None:
        """The time of this line, or of the nearest above it that has one."""
        above = range(min(line, self.last_scanned_line), max(self.index.first, line - _TIME_SEARCH_LINES) - 1, -1)
        return next((seconds for seconds in map(self.seconds, above) if seconds is not None), None)

    def role(self, line: int) -> Role | None:
        """Whether the line is an error, a warning or harmless, going by itself alone. None for any other line."""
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

    def _scan(self, number: int, block: Block) -> None:
        """Scan a block or, of one that has grown, the lines that are new."""
        known_lines = self.collected_blocks[number].whole_lines if number < len(self.collected_blocks) else 0
        # A mask has one bit for each line of the block.
        known_bits = (1 << known_lines) - 1
        errors = self.errors.mask(number) & known_bits
        warnings = self.warnings.mask(number) & known_bits
        harmless = self.harmless.mask(number) & known_bits
        counted = {rule: lines.mask(number) & known_bits for rule, lines in self.counted.items()}
        for finding in self._findings(block, skip=known_lines):
            self._collector_saw_half_line = finding.line == block.last and not block.terminated
            if self.collector.quoted_code.see(finding.line, finding.entry.message, finding.rule):
                continue
            bit = 1 << (finding.line - block.first)
            if finding.entry.level is Level.ERROR:
                errors |= bit
            elif finding.entry.level is Level.WARNING:
                warnings |= bit
            if finding.entry.level and finding.kind is RuleKind.HARMLESS:
                harmless |= bit
            if counted:
                for rule in self.rules.counting.all(finding.entry.message):
                    counted[rule] |= bit
            self.collector.see(finding)
        self.errors.put(number, errors)
        self.warnings.put(number, warnings)
        self.harmless.put(number, harmless)
        for rule, mask in counted.items():
            self.counted[rule].put(number, mask)
        # Each assignment to a slice replaces the block, or appends it if it is new.
        self.collected_blocks[number : number + 1] = [block]
        self.blocks[number : number + 1] = [block]

    def _findings(self, block: Block, skip: int) -> list[Finding]:
        """A finding for each line of the block that holds a prefilter keyword, after its first `skip` lines."""
        if self.format.is_account:
            return []
        text = self.index.text(block)
        if skip:
            text = text.split(b"\n", skip)[-1]
        starts = prefilter_for(self.format, self.rules).line_starts(text)
        return [
            self.classified(
                block.first + skip + index, self.format.parse(shorten(decode(line), limits.LINE_CHARACTERS))
            )
            for index, line in numbered(text, starts)
        ]
