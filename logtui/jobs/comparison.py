"""Comparing two logs: what they share and what only one has, whatever the order of their lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from logtui.jobs.reader import JobReader
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.text.masking import coarse_shapes
from logtui.text.timestamps import ISO_STAMP

_TIME_OR_ID = re.compile(
    rf"{ISO_STAMP}|\b0x[0-9a-f]{{7,}}\b|\b[0-9a-f]{{8}}-[0-9a-f-]{{27}}\b|\b(?=[0-9]*[a-f])[0-9a-f]{{8,}}\b"
)
"""A timestamp, an address, a UUID or a hash."""
_NUMBER = re.compile(r"\b[0-9a-f]*\d[0-9a-f]*\b|0x\w+|\d+")
MAX_PATTERNS = 20_000
"""The most kinds of line of one log that are compared."""


class LinePattern(NamedTuple):
    """A kind of line: what is left of it once the details that vary are masked."""

    text: str
    """The message, with `*` for what is masked."""
    is_trouble: bool
    """Whether the line is an error or a warning."""


@dataclass
class ComparedLog:
    """One side of a comparison: a range of a log, with how often each pattern occurs in it and where it first does."""

    log: ScannedLog
    log_range: LogRange
    counts: Counter[LinePattern] = field(default_factory=Counter)
    first_lines: dict[LinePattern, int] = field(default_factory=dict)
    is_cut: bool = False
    """Whether the log has more patterns than are compared."""

    def count_patterns(self) -> Iterator[None]:
        """Fill `counts` and `first_lines`, yielding after each block so that the caller can pause."""
        log = self.log
        pattern_of_shape: dict[bytes, LinePattern] = {}
        first, last = self.log_range.first, self.log_range.last or log.last_scanned_line
        for index, block in enumerate(log.blocks):
            if block.last < first or block.first > last:
                continue
            trouble_mask = log.trouble_mask(index)
            for line, shape in enumerate(coarse_shapes(log.index.text(block)), block.first):
                if not first <= line <= last:
                    continue
                if trouble_mask and (trouble_mask >> (line - block.first)) & 1:
                    # Errors keep their sizes and codes: those may be the very difference.
                    self._record(LinePattern(self._masked_message(line), is_trouble=True), line)
                    continue
                if shape not in pattern_of_shape:
                    if len(pattern_of_shape) >= MAX_PATTERNS:
                        pattern_of_shape.clear()
                    text = _NUMBER.sub("*", self._masked_message(line))
                    pattern_of_shape[shape] = LinePattern(text, is_trouble=False)
                self._record(pattern_of_shape[shape], line)
            yield

    def patterns_not_in(self, other: "ComparedLog") -> list[LinePattern]:
        """The patterns that this side has and the other lacks, errors and warnings first."""
        return _trouble_first(pattern for pattern in self.counts if pattern not in other.counts)

    def patterns_shared_with(self, other: "ComparedLog") -> list[LinePattern]:
        """The patterns that both sides have, errors and warnings first."""
        return _trouble_first(pattern for pattern in self.counts if pattern in other.counts)

    def _masked_message(self, line: int) -> str:
        """A line's message with single spaces, and with `*` for times, ids and what its format calls volatile."""
        message = _TIME_OR_ID.sub("*", " ".join(self.log.parsed_line(line).message.split()))
        volatile = self.log.format.volatile
        return volatile.sub("*", message) if volatile else message

    def _record(self, pattern: LinePattern, line: int) -> None:
        if pattern in self.first_lines or len(self.first_lines) < MAX_PATTERNS:
            self.counts[pattern] += 1
            self.first_lines.setdefault(pattern, line)
        else:
            self.is_cut = True


class Comparison(NamedTuple):
    """Two logs that are compared. Only the reading thread may use a comparison."""

    one: ComparedLog
    other: ComparedLog

    def run(self, reader: JobReader) -> Iterator[None]:
        """Read each log to its end and count its patterns, yielding after each block so that the caller can pause."""
        for side in (self.one, self.other):
            while reader.logs.read_block(side.log):
                yield
            yield from side.count_patterns()


def _trouble_first(patterns: Iterator[LinePattern]) -> list[LinePattern]:
    return sorted(patterns, key=lambda pattern: not pattern.is_trouble)
