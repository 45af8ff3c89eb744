"""The user's filters, and the passes over a log that find the lines which pass them or match a search.

A mask is an int with one bit for each line of a block. Bit 0 is the block's first line.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from logtui.logs.log_format import LogFormat
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.sources.encoding import decode
from logtui.support import limits
from logtui.support.user_patterns import PatternError
from logtui.text.blocks import Block
from logtui.text.line_set import LineSet, lowest_bit
from logtui.text.query import SearchQuery, mask_of
from logtui.view.message_extents import MessageExtent, MessageExtents

if TYPE_CHECKING:
    from logtui.view.comparison import Comparison


@dataclass(frozen=True)
class Include:
    """A filter that keeps only the lines that match a query, and the whole of any message that they are in."""

    query: SearchQuery

    def __str__(self) -> str:
        return f"matching {self.query.text}"


@dataclass(frozen=True)
class Exclude:
    """A filter that hides the lines that match a query, even as context, and the whole of any message they start."""

    query: SearchQuery

    def __str__(self) -> str:
        return f"without {self.query.text}"


@dataclass(frozen=True)
class ErrorsOnly:
    """A filter that keeps only errors and the lines that the diagnosis cites, each with its whole message."""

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


@dataclass(frozen=True)
class Compared:
    """A filter that hides nothing, but folds the lines that another job or attempt has too."""

    comparison: "Comparison"

    def __str__(self) -> str:
        return f"against {self.comparison.name}"


LineFilter = Include | Exclude | ErrorsOnly | OneActor
Filter = LineFilter | Compared


class IncrementalFilter(ABC):
    """A set of lines that is worked out a block at a time, and keeps up as the log grows.

    Only the reading thread may call `advance`. Any thread may read the rest. `lines` grows at its end, but a mask in
    it is also replaced when the log has grown near it, or when it has gained context from a hit in a later block.
    """

    def __init__(self, log: ScannedLog, log_range: LogRange, blocks: Sequence[Block], reach: int = 0) -> None:
        """`blocks` is the growing list that it keeps up with. A new line bears on `reach` lines above it."""
        self._blocks = blocks
        self._reach = reach
        self.lines = LineSet(log.index)
        self.error = ""
        """Why the pass was given up, such as a pattern that is too slow. Empty if it was not."""
        self.reached = 0
        """The last line that has been tested, or 0."""
        self._log = log
        self._range = log_range
        self._to_test = range(0)
        """The indexes of the blocks that are left in this round. A round ends where the log did when it began."""
        self._round_end: Block | None = None

    @property
    def is_done(self) -> bool:
        """Whether the pass has caught up with the log, or has been given up."""
        has_grown = bool(self._blocks) and self._blocks[-1] != self._round_end
        return bool(self.error) or not (has_grown or self._to_test)

    def advance(self) -> bool:
        """Test the lines of one more block, and say whether there was one."""
        if self.is_done:
            return False
        if not self._to_test:
            self._start_round()
        index = self._to_test[0]
        block = self._blocks[index]
        try:
            self.lines.put(index, self._passing_lines(index, block, self._candidates(block)))
        except PatternError as error:
            self.error = str(error)
        self.reached = max(self.reached, block.last)
        self._to_test = self._to_test[1:]
        return True

    def _start_round(self) -> None:
        """Line up the blocks that are new or have grown, and those that their lines may bear on."""
        end = self._round_end
        first_new = end.first + end.whole_lines if end else 0
        self._to_test = range(self._log.index.block_at(first_new - self._reach), len(self._blocks))
        self._round_end = self._blocks[-1]

    def _candidates(self, block: Block) -> int:
        """The mask of the block's lines that are in the range."""
        mask = _range_mask(block, self._range.first, self._range.last or block.last)
        return mask if self._range.only is None else mask & _lines_mask(block, self._range.only)

    @abstractmethod
    def _passing_lines(self, index: int, block: Block, candidates: int) -> int:
        """The mask of the lines that pass, among the `candidates` of the block with this index."""


class FilteredLines(IncrementalFilter):
    """The lines that pass all filters, with their context."""

    def __init__(
        self, log: ScannedLog, log_range: LogRange, filters: Sequence[LineFilter], context: int, cited: Sequence[int]
    ) -> None:
        """`ErrorsOnly` keeps the `cited` lines, which must be sorted, as well as the errors."""
        self.picks_lines = any(isinstance(filter_, Include | ErrorsOnly) for filter_ in filters)
        """Whether the user asked for certain lines, and not merely to be spared some."""
        self.context = context if self.picks_lines else 0
        """How many lines are shown above and below each hit."""
        blocks = log.blocks if ErrorsOnly() in filters else log.index.blocks
        super().__init__(log, log_range, blocks, reach=limits.MESSAGE_LINES if filters else 0)
        self._messages = MessageExtents(log, log_range, blocks)
        self._matched = [LineSet(log.index) for _ in filters]
        """The lines that each filter matches by themselves. They are sought a message's length ahead of `lines`."""
        self._matched_blocks: list[Block] = []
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
        self._match_up_to(block.last + self._reach)
        allowed = hits = candidates
        messages: list[MessageExtent] | None = None
        for filter_, matched in zip(self._filters, self._matched, strict=True):
            mask = matched.mask(index)
            if not isinstance(filter_, OneActor) and self._may_share_message(index, block, matched):
                messages = self._messages.in_block(index) if messages is None else messages
                for message in messages:
                    deciding = 1 if isinstance(filter_, Exclude) else message.mask
                    if deciding & self._mask_of_lines(matched, message.first, message.last):
                        mask |= message.mask_from(block.first)
            if isinstance(filter_, Include | ErrorsOnly):
                hits &= mask
            else:
                allowed &= mask if isinstance(filter_, OneActor) else ~mask
        hits &= allowed
        self._allowed.put(index, allowed)
        self._hits.put(index, hits)
        if not self.context:
            return hits
        if hits:
            self._add_context_above(index, block, hits)
        return allowed & (_widened(block, hits, self.context) | self._context_from_above(index, block))

    def _match_up_to(self, line: int) -> None:
        """Fill in `_matched` as far as a line, if the log goes that far."""
        blocks, done = self._blocks, self._matched_blocks
        if done and done[-1] != blocks[len(done) - 1]:  # that block has grown since it was matched
            done.pop()
        needs_text = any(not isinstance(filter_, ErrorsOnly) for filter_ in self._filters)
        while len(done) < len(blocks) and (block := blocks[len(done)]).first <= line:
            candidates = self._candidates(block)
            text = self._log.index.text_uncached(block) if candidates and needs_text else b""
            for filter_, matched in zip(self._filters, self._matched, strict=True):
                matched.put(len(done), candidates and candidates & self._matching(filter_, len(done), text))
            done.append(block)

    def _matching(self, filter_: LineFilter, index: int, text: bytes) -> int:
        """The mask of the lines that a filter matches, in the block with this index and text."""
        log = self._log
        match filter_:
            case Include(query) | Exclude(query):
                return query.mask(text)
            case ErrorsOnly():
                return log.errors.mask(index) | _lines_mask(self._blocks[index], self._cited)
            case OneActor(actor, _):
                return mask_of(
                    [actor in line and log.format.parse(line).actor == actor for line in decode(text).split("\n")]
                )

    def _may_share_message(self, index: int, block: Block, lines: LineSet) -> bool:
        """Whether any of the lines may be in a message that has lines in the block."""
        first = block.first - self._reach if self._messages.may_run_into(index) else block.first
        nearest = lines.at_or_after(first)
        return nearest is not None and nearest <= block.last + self._reach

    def _mask_of_lines(self, lines: LineSet, first: int, last: int) -> int:
        """The mask of a set's lines from `first` on, across blocks. It goes at least as far as `last`."""
        top, bottom = map(self._log.index.block_at, (first, last))
        start = self._blocks[top].first
        masks = (lines.mask(index) << (self._blocks[index].first - start) for index in range(top, bottom + 1))
        return sum(masks) >> (first - start)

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
        blocks, reach = (filtered._blocks, filtered._reach + filtered.context) if filtered else (log.index.blocks, 0)
        super().__init__(log, log_range, blocks, reach)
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
