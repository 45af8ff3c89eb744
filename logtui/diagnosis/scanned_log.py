"""A log as it is scanned: its lines, which of them are errors or warnings, and what its collector has kept."""

import copy
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import Self, TypeVar

from logtui import limits
from logtui.diagnosis.findings import Collector, Finding
from logtui.diagnosis.log_file import LogFile
from logtui.formatting import shorten
from logtui.model import LineRef, Quote, Role
from logtui.rules.matching import RuleMatcher, RuleSet
from logtui.rules.rule import RuleKind
from logtui.sources.encoding import decode
from logtui.sources.file_reader import FileReader
from logtui.text.line_index import Block, LineIndex
from logtui.text.line_set import LineSet
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.prefilter import line_starts, numbered

D = TypeVar("D", bound=Collector)

_MANY_LINES = 20


class ScannedLog:
    """An open log, which the reading thread scans block by block for the lines that matter.

    Other threads may read all but `collector`. Its name never changes, and its blocks and line sets only grow.
    """

    def __init__(self, file: LogFile, rules: RuleSet, *, keep: bool = False) -> None:
        """With `keep`, the start of the file stays in memory, to be shown even after the file is overwritten."""
        self.file = file
        self.name = file.name
        self.format = file.format
        self.rules = rules
        self.index = LineIndex(FileReader(file.path), file.byte_range, file.prefix, keep=keep)
        self.errors = LineSet(self.index)
        self.warnings = LineSet(self.index)
        self.harmless = LineSet(self.index)
        self.blocks: list[Block] = []
        """The blocks that the line sets cover. The index may be a moment ahead."""
        self.collector = self.format.collector()
        self.collected_blocks: list[Block] = []
        """The blocks that the collector has seen. They are fewer only while it starts again."""
        self._collector_saw_half_line = False
        self._arrivals = array("q"), array("q")

    @property
    def scanned(self) -> int:
        """The last line that has been scanned."""
        return self.blocks[-1].last if self.blocks else self.index.first - 1

    def renamed(self, name: str) -> Self:
        """The same log under another name, to be scanned on in place of this one. Both keep the one `index`."""
        other = copy.copy(self)
        other.name = name
        return other

    def advance(self, *, whole: bool = True) -> bool:
        """Scan one more block, if there is one. A last line with no end is held back unless `whole`."""
        if len(self.collected_blocks) == len(self.index.blocks):
            if not self.index.grow(whole=whole):
                return False
            if self._collector_saw_half_line:  # it cannot forget one, so a new collector starts from the top
                self.collector, self.collected_blocks = self.format.collector(), []
                self._collector_saw_half_line = False
        number = len(self.collected_blocks)
        if number and not self.collected_blocks[-1].is_full:
            number -= 1
        self._scan(number, self.index.blocks[number])
        return True

    def collector_as(self, kind: type[D]) -> D:
        assert isinstance(self.collector, kind)
        return self.collector

    def entry(self, line: int) -> ParsedLine:
        return self.format.parse(self.index.line(line))

    def entries(self, first: int, last: int) -> Iterator[tuple[int, ParsedLine]]:
        return ((line, self.format.parse(text)) for line, text in self.index.between(first, last))

    def finding(self, line: int) -> Finding:
        return self._classify(line, self.entry(line), self.rules.trouble)

    def quote(self, line: int) -> Quote:
        return Quote(LineRef(self.name, line), shorten(self.index.original(line), limits.LINE_CHARACTERS))

    def stamp(self, line: int, entry: ParsedLine) -> str:
        return entry.stamp or (self.format.hidden_stamp(self.index.raw_line(line)) if self._has_escapes else "")

    def seconds(self, line: int) -> float | None:
        return self.format.seconds(self.stamp(line, self.entry(line)))

    def time_near(self, line: int) -> float | None:
        """The time of this line, or of the nearest above it that has one."""
        above = range(min(line, self.scanned), max(self.index.first, line - 100) - 1, -1)
        return next((seconds for seconds in map(self.seconds, above) if seconds is not None), None)

    def role(self, line: int) -> Role | None:
        """What the line is, going by itself alone."""
        if line in self.harmless:
            return Role.HARMLESS
        return Role.ERROR if line in self.errors else Role.WARNING if line in self.warnings else None

    def note_arrival(self, poll: int) -> None:
        """Record which look at the disk found the lines that have been read since the last call."""
        lines, polls = self._arrivals
        if not lines or lines[-1] < self.scanned:
            polls.append(poll)
            lines.append(self.scanned)

    def arrival(self, line: int) -> int:
        """The look at the disk that found the line, to compare with a line of another of the job's logs."""
        lines, polls = self._arrivals
        return polls[min(bisect_left(lines, line), len(polls) - 1)] if polls else 0

    @property
    def _has_escapes(self) -> bool:
        return b"\x1b" in self.file.sample.raw

    def _scan(self, number: int, block: Block) -> None:
        """Scan a block or, of one that has grown, the lines that are new."""
        known = self.collected_blocks[number].whole_lines if number < len(self.collected_blocks) else 0
        known_bits = (1 << known) - 1
        errors, warnings, harmless = (s.mask(number) & known_bits for s in (self.errors, self.warnings, self.harmless))
        for finding in self._findings(block, known):
            bit = 1 << (finding.line - block.first)
            if finding.entry.level is Level.ERROR:
                errors |= bit
            elif finding.entry.level is Level.WARNING:
                warnings |= bit
            if finding.entry.level and finding.kind is RuleKind.HARMLESS:
                harmless |= bit
            self.collector.see(finding)
            self._collector_saw_half_line = finding.line == block.last and not block.terminated
        self.errors.put(number, errors)
        self.warnings.put(number, warnings)
        self.harmless.put(number, harmless)
        # Each assignment to a slice replaces the block, or appends it if it is new.
        self.collected_blocks[number : number + 1] = [block]
        self.blocks[number : number + 1] = [block]

    def _findings(self, block: Block, skip: int) -> list[Finding]:
        text = self.index.text(block)
        if skip:
            text = text.split(b"\n", skip)[-1]
        starts = line_starts(text.lower() if self.format.ignores_case else text, self.format.needles)
        starts |= line_starts(text, self.rules.needles)
        entries = [
            (block.first + skip + index, self.format.parse(shorten(decode(line), limits.LINE_CHARACTERS)))
            for index, line in numbered(text, starts)
        ]
        matcher = self.rules.trouble
        if len(entries) > _MANY_LINES:
            matcher = matcher.narrowed_to("\n".join([entry.message for _, entry in entries]))
        return [self._classify(line, entry, matcher) for line, entry in entries]

    def _classify(self, line: int, entry: ParsedLine, matcher: RuleMatcher) -> Finding:
        rule = matcher.first(entry.message) if entry.level or self.format.may_be_trouble(entry) else None
        if rule and rule.kind is not RuleKind.HARMLESS and not entry.level:
            entry = entry._replace(level=Level.ERROR)
        return Finding(line, entry, rule)
