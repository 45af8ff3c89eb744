"""Which lines of a log belong to the message of an error or a warning, for the filters to keep or hide together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.keywords import lines_to_parse
from logtui.logs.messages import Message, MessageCutter
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.rules.rule import RuleKind
from logtui.support import limits
from logtui.text.blocks import Block
from logtui.text.line_set import lowest_bit
from logtui.text.parsed_line import Level
from logtui.text.skimming import skim


class MessageExtent(NamedTuple):
    """The lines of one message. Those of other processes may stand between them."""

    first: int
    last: int
    mask: int
    """One bit for each line from `first` on, set where it belongs."""

    def mask_from(self, line: int) -> int:
        """The mask, shifted so that bit 0 is this line."""
        return self.mask << (self.first - line) if line <= self.first else self.mask >> (line - self.first)


class MessageExtents:
    """The messages of several lines in a range of a log. They are cut only near the blocks that are asked about.

    It is quickest to ask from the top down. Only the reading thread may use it.
    """

    def __init__(self, log: ScannedLog, log_range: LogRange, blocks: Sequence[Block]) -> None:
        """`blocks` is the growing list of those that may be read."""
        self._log = log
        self._range = log_range
        self._blocks = blocks
        self._only = None if log_range.only is None else frozenset(log_range.only)
        self._extents: list[MessageExtent] = []
        """The messages that have lines in the block that was last cut."""
        self._cut = -1
        """The index of that block."""

    def in_block(self, index: int) -> list[MessageExtent]:
        """The messages that have lines in a block. Asking for the same or an earlier one cuts them afresh."""
        block = self._blocks[index]
        top = self._log.index.block_at(max(block.first - limits.MESSAGE_LINES, self._range.first))
        if not top <= self._cut < index:
            self._extents.clear()
            self._cut = top - 1
        for above in range(self._cut + 1, index + 1):
            self._cut_block(above)
        self._cut = index
        return self._extents

    def may_run_into(self, index: int) -> bool:
        """Whether a message of a block that has been asked about may go on into this one."""
        return index <= self._cut or any(extent.last >= self._blocks[index].first for extent in self._extents)

    def _cut_block(self, index: int) -> None:
        """Add the messages that start in a block. An error within another message starts none."""
        block, cutter = self._blocks[index], MessageCutter(self._log)
        self._extents = [extent for extent in self._extents if extent.last >= block.first]
        end = min(self._range.last or self._blocks[-1].last, self._blocks[-1].last)
        starts = self._possible_starts(index, block)
        for extent in self._extents:
            starts &= ~extent.mask_from(block.first)
        while starts:
            first = block.first + lowest_bit(starts)
            starts &= starts - 1
            if self._range.first <= first < end and (self._only is None or first in self._only):
                message = cutter.message_at(first, end)
                if message.last > first:
                    self._extents.append(_extent_of(message, cutter))
                    starts &= ~self._extents[-1].mask_from(block.first)

    def _possible_starts(self, index: int, block: Block) -> int:
        """The mask of the errors and warnings that may start a message, the same before the scan as after it.

        A run of tasks may warn with every task, so its harmless warnings are taken to stand alone and are never cut.
        """
        log = self._log
        # Only the scan knows of quoted scripts, and it leaves their lines out.
        scripts = log.collector.quoted_code
        has_script = block.first in scripts or scripts.first_between(block.first, block.last)
        if log.format.is_record or (log.blocks[index : index + 1] == [block] and not has_script):
            routine = log.warnings.mask(index) & log.harmless.mask(index) if log.collector.routine else 0
            return log.trouble_mask(index) & ~routine
        return sum(1 << (line - block.first) for line in self._starts_ahead_of_scan(block))

    def _starts_ahead_of_scan(self, block: Block) -> Iterator[int]:
        log, routine = self._log, self._log.collector.routine
        text = log.index.text_uncached(block)
        if routine:
            text, _ = skim(text, block.first, routine)
        for offset, line in lines_to_parse(text, log.format, log.rules):
            found = log.classifier.finding_in(block.first + offset, line)
            if found.entry.level and not (routine and _is_harmless_warning(found)):
                yield found.line


def _is_harmless_warning(finding: Finding) -> bool:
    return finding.entry.level is Level.WARNING and finding.kind is RuleKind.HARMLESS


def _extent_of(message: Message, cutter: MessageCutter) -> MessageExtent:
    """A message's lines, with the blank ones between them."""
    first, last = message.first, message.last
    own = {line.number for line, _ in message.parts}
    lines = (line for line in range(first, last + 1) if line in own or not cutter.line(line).text)
    return MessageExtent(first, last, sum(1 << (line - first) for line in lines))
