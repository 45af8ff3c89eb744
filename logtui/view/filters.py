"""The user's filters, and the passes over a log that find the lines which pass them or match a search.

A mask is an int with one bit for each line of a block. Bit 0 is the block's first line.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from logtui.logs.log_format import LogFormat
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.sources.encoding import decode
from logtui.support.user_patterns import PatternError
from logtui.text.line_index import Block
from logtui.text.line_set import LineSet, lowest_bit
from logtui.text.query import SearchQuery, mask_of


@dataclass(frozen=True)
class Include:
    """A filter that keeps only the lines that match a query."""

    query: SearchQuery

    def __str__(self) -> str:
        return f"matching {self.query.text}"


@dataclass(frozen=True)
class Exclude:
    """A filter that hides the lines that match a query, even as context."""

    query: SearchQuery

    def __str__(self) -> str:
        return f"without {self.query.text}"


@dataclass(frozen=True)
class ErrorsOnly:
    """A filter that keeps only errors and the lines that the diagnosis cites."""

    def __str__(self) -> str:
        return "errors only"


@dataclass(frozen=True)
class OneActor:
    """A filter that keeps only the lines of one process or task. It does not apply to logs of other formats."""

    actor: str
    format: LogFormat

    def __str__(self) -> str:
        if self.actor.isdecimal():
            return f"only process {self.actor}"
        return f"only {self.actor or 'the main process'}"


Filter = Include | Exclude | ErrorsOnly | OneActor


class IncrementalFilter(ABC):
    """A set of lines that is worked out a block at a time, and keeps up as the log grows.

    Only the reading thread may call `advance`. Any thread may read the rest. `lines` grows at its end, but a mask in
    it is also replaced when its block has grown, or has gained context from a hit in a later block.
    """

    def __init__(self, log: ScannedLog, log_range: LogRange, blocks: Sequence[Block]) -> None:
        """`blocks` is the growing list that it keeps up with."""
        self._blocks = blocks
        self.lines = LineSet(log.index)
        self.error = ""
        """Why the pass was given up, such as a pattern that is too slow. Empty if it was not."""
        self._log = log
        self._range = log_range
        self._done_blocks: list[Block] = []

    @property
    def is_done(self) -> bool:
        """Whether the pass has caught up with the log, or has been given up."""
        blocks, done = self._blocks, self._done_blocks
        return bool(self.error) or (len(done) >= len(blocks) and done[-1:] == blocks[-1:])

    @property
    def reached(self) -> int:
        """The last line that has been tested, or 0."""
        return self._done_blocks[-1].last if self._done_blocks else 0

    def advance(self) -> bool:
        """Test the lines of one more block, and say whether there was one."""
        blocks, done = self._blocks, self._done_blocks
        if self.is_done or len(done) > len(blocks):
            return False
        index = len(done)
        if done and done[-1] != blocks[index - 1]:  # that block has grown since it was tested
            index -= 1
        block = blocks[index]
        candidates = _range_mask(block, self._range.first, self._range.last or block.last)
        if self._range.only is not None:
            candidates &= _lines_mask(block, self._range.only)
        try:
            self.lines.put(index, self._passing_lines(index, block, candidates) if candidates else 0)
        except PatternError as error:
            self.error = str(error)
        done[index : index + 1] = [block]  # replaces the block, or appends it if it is new
        return True

    @abstractmethod
    def _passing_lines(self, index: int, block: Block, candidates: int) -> int:
        """The mask of the lines that pass, among the `candidates` of the block with this index."""


class FilteredLines(IncrementalFilter):
    """The lines that pass all filters, with their context."""

    def __init__(
        self, log: ScannedLog, log_range: LogRange, filters: Sequence[Filter], context: int, cited: Sequence[int]
    ) -> None:
        """`ErrorsOnly` keeps the `cited` lines, which must be sorted, as well as the errors."""
        super().__init__(log, log_range, log.blocks if ErrorsOnly() in filters else log.index.blocks)
        self.picks_lines = any(isinstance(filter_, Include | ErrorsOnly) for filter_ in filters)
        """Whether the user asked for certain lines, and not merely to be spared some."""
        self.context = context if self.picks_lines else 0
        """How many lines are shown above and below each hit."""
        self._filters = filters
        self._cited = cited
        self._allowed = LineSet(log.index)
        """The lines that no filter hides, and that may therefore be context."""
        self._hits = LineSet(log.index)
        """The lines that pass all filters themselves."""

    def hits(self, limit: int) -> list[int]:
        """The first lines that pass, without their context."""
        return list(islice(self._hits, limit))

    def _passing_lines(self, index: int, block: Block, candidates: int) -> int:
        log = self._log
        needs_text = any(not isinstance(filter_, ErrorsOnly) for filter_ in self._filters)
        text = log.index.text_uncached(block) if needs_text else b""
        allowed = hits = candidates
        for filter_ in self._filters:
            match filter_:
                case Include(query):
                    hits &= query.mask(text)
                case Exclude(query):
                    allowed &= ~query.mask(text)
                case ErrorsOnly():
                    hits &= log.errors.mask(index) | _lines_mask(block, self._cited)
                case OneActor(actor, _):
                    lines = decode(text).split("\n")
                    allowed &= mask_of([actor in line and log.format.parse(line).actor == actor for line in lines])
        hits &= allowed
        self._allowed.put(index, allowed)
        self._hits.put(index, hits)
        if not self.context:
            return hits
        if hits:
            self._add_context_above(index, block, hits)
        return allowed & (_widened(block, hits, self.context) | self._context_from_above(index, block))

    def _add_context_above(self, index: int, block: Block, hits: int) -> None:
        """Add to `lines` the context of the block's first hit that lies in earlier blocks."""
        first_hit = block.first + lowest_bit(hits)
        for above_index, above in self._blocks_in_reach(index, block):
            context = _range_mask(above, first_hit - self.context, block.first) & self._allowed.mask(above_index)
            self.lines.put(above_index, self.lines.mask(above_index) | context)

    def _context_from_above(self, index: int, block: Block) -> int:
        """The mask of the block's lines that are context of hits in earlier blocks."""
        context = 0
        for above_index, above in self._blocks_in_reach(index, block):
            if hits := self._hits.mask(above_index):
                last_hit = above.first + hits.bit_length() - 1
                context |= _range_mask(block, block.first, last_hit + self.context)
        return context

    def _blocks_in_reach(self, index: int, block: Block) -> Iterator[tuple[int, Block]]:
        """The earlier blocks that end within `context` lines of this one, nearest first, each with its index."""
        for above_index in reversed(range(index)):
            above = self._blocks[above_index]
            if above.last < block.first - self.context:
                return
            yield above_index, above


class SearchMatches(IncrementalFilter):
    """The lines that a search finds, among those that the filters leave."""

    def __init__(
        self, log: ScannedLog, log_range: LogRange, query: SearchQuery, filtered: FilteredLines | None = None
    ) -> None:
        super().__init__(log, log_range, filtered._blocks if filtered else log.index.blocks)
        self.query = query
        self._filtered = filtered

    def _passing_lines(self, index: int, block: Block, candidates: int) -> int:
        if self._filtered:
            candidates &= self._filtered.lines.mask(index)
        if not candidates:
            return 0
        return candidates & self.query.mask(self._log.index.text_uncached(block))


def _widened(block: Block, mask: int, distance: int) -> int:
    """The mask, with the lines within `distance` of one of its own. The reach doubles each round, so rounds are few."""
    reach = 0
    while reach < min(distance, block.lines):
        shift = min(reach + 1, distance - reach)
        mask |= (mask << shift) | (mask >> shift)
        reach += shift
    return mask


def _range_mask(block: Block, first: int, last: int) -> int:
    """The mask of the block's lines from `first` to `last`."""
    first, last = max(first, block.first), min(last, block.last)
    if first > last:
        return 0
    ones = (1 << (last - first + 1)) - 1
    return ones << (first - block.first)


def _lines_mask(block: Block, sorted_lines: Sequence[int]) -> int:
    """The mask of those of the lines that are in the block."""
    start, end = bisect_left(sorted_lines, block.first), bisect_right(sorted_lines, block.last)
    return sum(1 << (line - block.first) for line in sorted_lines[start:end])
