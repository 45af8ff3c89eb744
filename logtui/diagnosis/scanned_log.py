"""A log being read: its lines, where its trouble lies, and its digest."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import TypeVar

from logtui import limits
from logtui.diagnosis.log_format import Collector, Finding, Level, ParsedLine
from logtui.discovery.recognition import LogFile
from logtui.formatting import shorten
from logtui.model import LineRef, Quote, Role
from logtui.rules.rule import RuleKind, RuleMatcher, RuleSet
from logtui.sources.file_reader import FileReader
from logtui.text.control_characters import decode
from logtui.text.line_index import Block, LineIndex
from logtui.text.line_set import LineSet
from logtui.text.prefilter import line_starts, numbered

D = TypeVar("D", bound=Collector)

_MANY_LINES = 20


class ScannedLog:
    def __init__(self, file: LogFile, rules: RuleSet, *, keep: bool = False) -> None:
        self.file = file
        self.name = file.name
        self.format = file.format
        self.rules = rules
        self.index = LineIndex(FileReader(file.path), file.byte_range, file.prefix, keep=keep)
        self.errors = LineSet(self.index)
        self.warnings = LineSet(self.index)
        self.harmless = LineSet(self.index)
        self.collector = self.format.collector()
        self.scanned = self.index.last
        """The last line that the sets and the digest cover. The log may be a moment ahead."""
        self.blocks: list[Block] = []
        """The log's blocks, as far as they are scanned."""
        self.is_dropped = False
        """Whether it is no longer one of any job's logs, so that whatever was kept for it can go."""
        self._half_line_mattered = False
        self._arrivals = array("q"), array("q")

    def advance(self, *, whole: bool = True) -> bool:
        """Read one more block, if there is one."""
        if len(self.blocks) == len(self.index.blocks):
            if not self.index.grow(whole=whole):
                return False
            if self._half_line_mattered:  # a digest cannot forget, so it starts again
                self.collector, self.blocks, self._half_line_mattered = self.format.collector(), [], False
        index = len(self.blocks) - (bool(self.blocks) and not self.blocks[-1].is_full)
        self._scan(index, self.index.blocks[index])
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

    def _scan(self, index: int, block: Block) -> None:
        earlier = self.blocks[index] if index < len(self.blocks) else None
        known = earlier.lines - (not earlier.terminated) if earlier else 0
        errors, warnings, harmless = (
            lines.mask(index) & ((1 << known) - 1) for lines in (self.errors, self.warnings, self.harmless)
        )
        for finding in self._findings(block, known):
            bit = 1 << (finding.line - block.first)
            if finding.entry.level:
                errors |= bit if finding.entry.level is Level.ERROR else 0
                warnings |= bit if finding.entry.level is Level.WARNING else 0
                harmless |= bit if finding.kind is RuleKind.HARMLESS else 0
            self.collector.see(finding)
            self._half_line_mattered = finding.line == block.last and not block.terminated
        self.errors.put(index, errors)
        self.warnings.put(index, warnings)
        self.harmless.put(index, harmless)
        self.blocks[index : index + 1] = [block]
        self.scanned = max(self.scanned, block.last)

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
