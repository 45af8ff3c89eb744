"""Filters, and the passes over a log that find which lines they and a search leave."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from logtui.diagnosis.log_format import LogFormat
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.sources.encoding import decode
from logtui.text.line_index import Block
from logtui.text.line_set import LineSet
from logtui.user_patterns import PatternError
from logtui.view.query import SearchQuery, mask_of


@dataclass(frozen=True)
class Include:
    query: SearchQuery

    def __str__(self) -> str:
        return f"matching {self.query.text}"


@dataclass(frozen=True)
class Exclude:
    query: SearchQuery

    def __str__(self) -> str:
        return f"without {self.query.text}"


@dataclass(frozen=True)
class ErrorsOnly:
    def __str__(self) -> str:
        return "errors only"


@dataclass(frozen=True)
class OneActor:
    """One process or task. Logs of other formats know nothing of it, and are left alone."""

    actor: str
    format: LogFormat

    def __str__(self) -> str:
        return f"only {'process ' * self.actor.isdecimal()}{self.actor or 'the main process'}"


Filter = Include | Exclude | ErrorsOnly | OneActor


class IncrementalFilter(ABC):
    """A set of lines that is worked out a block at a time, and keeps up as the log grows."""

    def __init__(self, log: ScannedLog, part: LogRange) -> None:
        self.lines = LineSet(log.index)
        self.error = ""
        self._log = log
        self._part = part
        self._done: list[Block] = []

    @property
    def is_done(self) -> bool:
        blocks = self._log.blocks
        return bool(self.error) or (len(self._done) >= len(blocks) and self._done[-1:] == blocks[-1:])

    @property
    def reached(self) -> int:
        """The last line that has been looked at."""
        return self._done[-1].last if self._done else 0

    def advance(self) -> bool:
        blocks = self._log.blocks
        if self.is_done or len(self._done) > len(blocks):
            return False
        index = len(self._done) - (bool(self._done) and self._done[-1] != blocks[len(self._done) - 1])
        block = blocks[index]
        within = _span(block, self._part.first, self._part.last or block.last)
        if self._part.only is not None:
            within &= _bits(block, self._part.only)
        try:
            self.lines.put(index, self._passing_lines(index, block, within) if within else 0)
        except PatternError as error:
            self.error = str(error)
        self._done[index : index + 1] = [block]
        return True

    @abstractmethod
    def _passing_lines(self, index: int, block: Block, within: int) -> int: ...


class FilteredLines(IncrementalFilter):
    """The lines that pass all filters, with their context."""

    def __init__(
        self, log: ScannedLog, part: LogRange, filters: Sequence[Filter], context: int, cited: Sequence[int]
    ) -> None:
        super().__init__(log, part)
        self.picks_lines = any(isinstance(filter_, Include | ErrorsOnly) for filter_ in filters)
        """Whether the user asked for certain lines, and not merely to be spared some."""
        self.context = context if self.picks_lines else 0
        self._filters = filters
        self._cited = cited
        self._allowed = LineSet(log.index)
        self._hits = LineSet(log.index)

    def hits(self, limit: int) -> list[int]:
        """The first lines that pass, without their context."""
        return list(islice(self._hits, limit))

    def _passing_lines(self, index: int, block: Block, within: int) -> int:
        log = self._log
        text = log.index.text_uncached(block) if any(not isinstance(f, ErrorsOnly) for f in self._filters) else b""
        allowed, hits = within, within
        for filter_ in self._filters:
            match filter_:
                case Include(query):
                    hits &= query.mask(text)
                case Exclude(query):
                    allowed &= ~query.mask(text)
                case ErrorsOnly():
                    hits &= log.errors.mask(index) | _bits(block, self._cited)
                case OneActor(actor, _):
                    lines = decode(text).split("\n")
                    allowed &= mask_of([actor in line and log.format.parse(line).actor == actor for line in lines])
        hits &= allowed
        self._allowed.put(index, allowed)
        self._hits.put(index, hits)
        return allowed & self._with_context(index, block, hits) if self.context else hits

    def _with_context(self, index: int, block: Block, hits: int) -> int:
        spread, reach = hits, 0
        while reach < min(self.context, block.lines):
            step = min(reach + 1, self.context - reach)
            spread |= spread << step | spread >> step
            reach += step
        blocks = self._log.blocks
        for above in range(index - 1, -1, -1):
            if blocks[above].last < block.first - self.context:
                break
            if mask := self._hits.mask(above):
                spread |= _span(block, block.first, blocks[above].first + mask.bit_length() - 1 + self.context)
            if hits:
                top = block.first + (hits & -hits).bit_length() - 1 - self.context
                self.lines.put(
                    above, self.lines.mask(above) | self._allowed.mask(above) & _span(blocks[above], top, block.first)
                )
        return spread


class SearchMatches(IncrementalFilter):
    """The lines that a search finds, among those that the filters leave."""

    def __init__(
        self, log: ScannedLog, part: LogRange, query: SearchQuery, selection: FilteredLines | None = None
    ) -> None:
        super().__init__(log, part)
        self.query = query
        self._selection = selection

    def _passing_lines(self, index: int, block: Block, within: int) -> int:
        within &= self._selection.lines.mask(index) if self._selection else within
        return within and within & self.query.mask(self._log.index.text_uncached(block))


def _span(block: Block, first: int, last: int) -> int:
    first, last = max(first, block.first), min(last, block.last)
    return ((1 << (last - first + 1)) - 1) << (first - block.first) if first <= last else 0


def _bits(block: Block, lines: Sequence[int]) -> int:
    return sum(
        1 << (line - block.first) for line in lines[bisect_left(lines, block.first) : bisect_right(lines, block.last)]
    )
