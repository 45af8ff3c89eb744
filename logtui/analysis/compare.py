"""What two logs share and what only one has, whatever the order of their lines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from logtui.analysis.reader import JobReader
from logtui.model import Part
from logtui.patterns import lazy
from logtui.reading.shapes import coarse_shapes
from logtui.systems.document import Document
from logtui.systems.format import ISO_STAMP

_ADDRESS = lazy(
    rf"{ISO_STAMP}|\b0x[0-9a-f]{{7,}}\b|\b[0-9a-f]{{8}}-[0-9a-f-]{{27}}\b|\b(?=[0-9]*[a-f])[0-9a-f]{{8,}}\b"
)
_NUMBER = lazy(r"\b[0-9a-f]*\d[0-9a-f]*\b|0x\w+|\d+")
_KINDS = 20_000


class Sighting(NamedTuple):
    text: str
    """The message, with `*` for what is masked."""
    is_trouble: bool


@dataclass
class Side:
    document: Document
    part: Part
    counts: Counter[Sighting] = field(default_factory=Counter)
    first_lines: dict[Sighting, int] = field(default_factory=dict)
    is_cut: bool = False
    """Whether it has more kinds of line than are compared."""

    def tally(self) -> Iterator[None]:
        """Count the kinds of line, a block for each step."""
        document = self.document
        by_shape: dict[bytes, Sighting] = {}
        first, last = self.part.first, self.part.last or document.scanned
        for index, block in enumerate(document.blocks):
            if block.last < first or block.first > last:
                continue
            trouble = document.errors.mask(index) | document.warnings.mask(index)
            for line, shape in enumerate(coarse_shapes(document.log.text(block)), block.first):
                if not first <= line <= last:
                    continue
                if trouble and trouble >> (line - block.first) & 1:
                    # Errors keep their sizes and codes: those may be the very difference.
                    self._count(Sighting(self._message(line), True), line)
                    continue
                if shape not in by_shape:
                    by_shape = by_shape if len(by_shape) < _KINDS else {}
                    by_shape[shape] = Sighting(_NUMBER.sub("*", self._message(line)), False)
                self._count(by_shape[shape], line)
            yield

    def _message(self, line: int) -> str:
        message, volatile = " ".join(self.document.entry(line).message.split()), self.document.format.volatile
        return volatile.sub("*", _ADDRESS.sub("*", message)) if volatile else _ADDRESS.sub("*", message)

    def _count(self, sighting: Sighting, line: int) -> None:
        if sighting in self.first_lines or len(self.first_lines) < _KINDS:
            self.counts[sighting] += 1
            self.first_lines.setdefault(sighting, line)
        else:
            self.is_cut = True

    def only(self, other: "Side") -> list[Sighting]:
        return _trouble_first(sighting for sighting in self.counts if sighting not in other.counts)

    def shared(self, other: "Side") -> list[Sighting]:
        return _trouble_first(sighting for sighting in self.counts if sighting in other.counts)


def _trouble_first(sightings: Iterator[Sighting]) -> list[Sighting]:
    return sorted(sightings, key=lambda sighting: not sighting.is_trouble)


class Comparison(NamedTuple):
    one: Side
    other: Side

    def run(self, reader: JobReader) -> Iterator[None]:
        for side in self:
            while reader.read_on(side.document):
                yield
            yield from side.tally()
