"""What two logs share and what only one has, whatever the order of their lines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from logtui.diagnosis.scanned_log import ScannedLog
from logtui.jobs.reader import JobReader
from logtui.model import LogRange
from logtui.patterns import lazy
from logtui.text.masking import coarse_shapes
from logtui.text.timestamps import ISO_STAMP

_ADDRESS = lazy(
    rf"{ISO_STAMP}|\b0x[0-9a-f]{{7,}}\b|\b[0-9a-f]{{8}}-[0-9a-f-]{{27}}\b|\b(?=[0-9]*[a-f])[0-9a-f]{{8,}}\b"
)
_NUMBER = lazy(r"\b[0-9a-f]*\d[0-9a-f]*\b|0x\w+|\d+")
_KINDS = 20_000


class LinePattern(NamedTuple):
    text: str
    """The message, with `*` for what is masked."""
    is_trouble: bool


@dataclass
class ComparedLog:
    log: ScannedLog
    part: LogRange
    counts: Counter[LinePattern] = field(default_factory=Counter)
    first_lines: dict[LinePattern, int] = field(default_factory=dict)
    is_cut: bool = False
    """Whether it has more kinds of line than are compared."""

    def tally(self) -> Iterator[None]:
        """Count the kinds of line, a block for each step."""
        log = self.log
        by_shape: dict[bytes, LinePattern] = {}
        first, last = self.part.first, self.part.last or log.scanned
        for index, block in enumerate(log.blocks):
            if block.last < first or block.first > last:
                continue
            trouble = log.errors.mask(index) | log.warnings.mask(index)
            for line, shape in enumerate(coarse_shapes(log.index.text(block)), block.first):
                if not first <= line <= last:
                    continue
                if trouble and trouble >> (line - block.first) & 1:
                    # Errors keep their sizes and codes: those may be the very difference.
                    self._count(LinePattern(self._message(line), True), line)
                    continue
                if shape not in by_shape:
                    by_shape = by_shape if len(by_shape) < _KINDS else {}
                    by_shape[shape] = LinePattern(_NUMBER.sub("*", self._message(line)), False)
                self._count(by_shape[shape], line)
            yield

    def _message(self, line: int) -> str:
        message, volatile = " ".join(self.log.entry(line).message.split()), self.log.format.volatile
        return volatile.sub("*", _ADDRESS.sub("*", message)) if volatile else _ADDRESS.sub("*", message)

    def _count(self, pattern: LinePattern, line: int) -> None:
        if pattern in self.first_lines or len(self.first_lines) < _KINDS:
            self.counts[pattern] += 1
            self.first_lines.setdefault(pattern, line)
        else:
            self.is_cut = True

    def only(self, other: "ComparedLog") -> list[LinePattern]:
        return _trouble_first(pattern for pattern in self.counts if pattern not in other.counts)

    def shared(self, other: "ComparedLog") -> list[LinePattern]:
        return _trouble_first(pattern for pattern in self.counts if pattern in other.counts)


def _trouble_first(patterns: Iterator[LinePattern]) -> list[LinePattern]:
    return sorted(patterns, key=lambda pattern: not pattern.is_trouble)


class Comparison(NamedTuple):
    one: ComparedLog
    other: ComparedLog

    def run(self, reader: JobReader) -> Iterator[None]:
        for side in self:
            while reader.read_on(side.log):
                yield
            yield from side.tally()
