"""An index of a log's stretches, which are what folds are made of.

A stretch is consecutive lines that are all routine, or all of one shape. An error or a warning is never in one with
other lines. Of a block that is a single stretch, only a summary is kept. Any other is laid out when it is needed.
"""

import re
import threading
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from logtui.logs.scanned_log import ScannedLog
from logtui.rules.matching import RuleSet
from logtui.sources.encoding import decode
from logtui.support import limits
from logtui.support.caching import LruCache
from logtui.text.blocks import Block
from logtui.text.line_index import LineIndex
from logtui.text.masking import coarse_shapes

StretchKey = bytes | str | int
"""What the lines of a stretch share: a shape, `ROUTINE` or `PENDING`. A line that joins no other has its number."""
ROUTINE = "routine"
"""The key of a stretch of routine lines, whatever their shapes."""
PENDING = "pending"
"""The key of lines that are presumed to fold, but have not been summarised yet."""

_LIBRARY_FRAME = re.compile(
    rb'(?m)^([ \t]{1,40})File "[^"\n]{0,500}?(?:-packages/|/lib/python\d|<frozen )[^\n]*\n(?:\1[ \t][^\n]*\n){0,12}'
)
"""A frame of a Python traceback that is in library code, with the source lines below it."""
_FRAME_START = b'File "'

# A line's kind is one byte: the index of its label in `StretchIndex._labels`.
_KIND_NOT_ROUTINE = 0
_KIND_LIBRARY_FRAME = 1
_MAX_KINDS = 256

_MAX_CACHED_SHAPES = 50_000
_CACHED_LAYOUTS = 16
_CACHED_SINGLE_STRETCH_LAYOUTS = 256
"""More than of other layouts: these are small, and a screen may show a hundred while their log is being summarised."""
_PROBE_BLOCK = 4
"""The first block that may be pending. If it is a single stretch, the rest of the log is presumed to be like it."""
_MIN_PENDING_BLOCKS = 4
"""With fewer blocks than this left to summarise, none is shown as pending."""
_SAMPLE_BYTES = 2048


class Stretch(NamedTuple):
    """Consecutive lines that are all routine or all of one shape, as `key` says, or a line that cannot be folded."""

    first: int
    last: int
    key: StretchKey


class _BlockLayout(NamedTuple):
    """The stretches of one block, and the kind of each of its lines."""

    stretches: list[Stretch]
    """The stretches of several lines, and the stretch at either end, which may go on in the neighbouring block."""
    kinds: bytes


class _BlockSpan(NamedTuple):
    """Consecutive blocks, by index, that together are a single stretch."""

    first: int
    last: int
    key: StretchKey


class StretchIndex:
    """The stretches of one log. Blocks are summarised from the top, so that a stretch can span many unread.

    Only the reading thread may call `advance`. Any thread may call the rest. `stretch_at` takes the value that
    `summarised` had at some moment, so that its answers stay the same while summarising goes on.
    """

    def __init__(self, log: ScannedLog) -> None:
        self._log = log
        self._labels = ["", "library frames", *log.rules.routine_labels][:_MAX_KINDS]
        self._kind_of_shape: dict[bytes, int] = {}
        self._layouts: LruCache[Block, _BlockLayout] = LruCache(_CACHED_LAYOUTS)
        self._single_stretch_layouts: LruCache[Block, _BlockLayout] = LruCache(_CACHED_SINGLE_STRETCH_LAYOUTS)
        self._spans: list[_BlockSpan] = []
        self._counts_above: list[Counter[str]] = [Counter()]
        """For each block, the routine lines of all spans above it, counted by label."""

    @property
    def summarised(self) -> int:
        """How many blocks have been summarised."""
        return len(self._counts_above) - 1

    @property
    def is_done(self) -> bool:
        """Whether all blocks but the last are summarised. The last never is, because it may still grow."""
        return self.summarised >= len(self._log.blocks) - 1

    def advance(self) -> bool:
        """Summarise one more block, and say whether there was one."""
        if self.is_done:
            return False
        index = self.summarised
        key, counts = self._summarise(index)
        if key is not None:
            self._add_to_spans(index, key)
        above = self._counts_above[-1]
        self._counts_above.append(above + counts if counts else above)  # shared where equal, to save memory
        return True

    def stretch_at(self, line: int, summarised: int) -> Stretch:
        """The whole stretch that holds a line. Past the first `summarised` blocks, a stretch ends with its block."""
        blocks, block_at = self._log.index.blocks, self._log.index.block_at
        index = block_at(line)
        if pending := self._pending_stretch(index, summarised):
            return pending
        first, last, key = self._stretch_piece(index, line, summarised)
        top, bottom = block_at(first), block_at(last)
        while first == blocks[top].first and 0 < top <= summarised:
            piece = self._stretch_piece(top - 1, first - 1, summarised)
            if piece.key != key:
                break
            first, top = piece.first, block_at(piece.first)
        while last == blocks[bottom].last and bottom < summarised:
            piece = self._stretch_piece(bottom + 1, last + 1, summarised)
            if piece.key != key:
                break
            last, bottom = piece.last, block_at(piece.last)
        return Stretch(first, last, key)

    def next_line_in_stretch(self, line: int) -> int:
        """The first line from this one on that may be in a stretch with others."""
        stretches = self._layout(self._log.index.block_at(line)).stretches
        position = bisect_left(stretches, line, key=lambda stretch: stretch.last)
        return max(line, stretches[position].first) if position < len(stretches) else line

    def count_by_label(self, first: int, last: int) -> Counter[str]:
        """How many routine lines of each label there are from `first` to `last`, which must be in one stretch."""
        line_index = self._log.index
        top, bottom = line_index.block_at(first), line_index.block_at(last)
        has_blocks_between = bottom > top + 1
        counts = self._counts_above[bottom] - self._counts_above[top + 1] if has_blocks_between else Counter()
        for index in {top, bottom}:
            start = line_index.blocks[index].first
            counts += self._count_kinds(self._layout(index).kinds[max(0, first - start) : last - start + 1])
        return counts

    def _count_kinds(self, kinds: bytes) -> Counter[str]:
        """How many of these lines have each routine label."""
        counts: Counter[str] = Counter()
        for kind, label in enumerate(self._labels):
            if kind != _KIND_NOT_ROUTINE and kind in kinds:
                counts[label] = kinds.count(kind)
        return counts

    def _add_to_spans(self, index: int, key: StretchKey) -> None:
        """Record that a block is a single stretch, by extending the last span if the block continues it."""
        latest = self._spans[-1] if self._spans else None
        if latest and latest.last == index - 1 and latest.key == key:
            self._spans[-1] = _BlockSpan(latest.first, index, key)
        else:
            self._spans.append(_BlockSpan(index, index, key))

    def _pending_stretch(self, index: int, summarised: int) -> Stretch | None:
        """The unsummarised blocks around this one that have no error or warning, if the log is long and repetitive."""
        log, line_index = self._log, self._log.index
        last_block = len(log.blocks) - 1
        if index < _PROBE_BLOCK or not summarised < index < last_block:
            return None
        if last_block - summarised < _MIN_PENDING_BLOCKS or self._log.trouble_mask(index):
            return None
        if len(self._layout(_PROBE_BLOCK).stretches) > 1:
            return None
        line = line_index.blocks[index].first
        top, bottom = max(summarised + 1, _PROBE_BLOCK), last_block - 1
        for trouble in (log.errors, log.warnings):
            if above := trouble.at_or_before(line):
                top = max(top, line_index.block_at(above) + 1)
            if below := trouble.at_or_after(line):
                bottom = min(bottom, line_index.block_at(below) - 1)
        return Stretch(line_index.blocks[top].first, line_index.blocks[bottom].last, PENDING)

    def _stretch_piece(self, index: int, line: int, summarised: int) -> Stretch:
        """As much of the stretch that holds a line as lies in the line's span or, outside any, in its block."""
        blocks = self._log.index.blocks
        position = bisect_right(self._spans, index, key=lambda span: span.first) - 1
        if index < summarised and position >= 0 and (span := self._spans[position]).last >= index:
            return Stretch(blocks[span.first].first, blocks[min(span.last, summarised - 1)].last, span.key)
        stretches = self._layout(index).stretches
        stretch = stretches[bisect_right(stretches, line, key=lambda stretch: stretch.first) - 1]
        return stretch if line <= stretch.last else Stretch(line, line, key=line)

    def _summarise(self, index: int) -> tuple[StretchKey | None, Counter[str]]:
        """The key of a block that is a single stretch, and its routine lines by label. Else None and no lines."""
        if self._log.trouble_mask(index):
            return None, Counter()
        text = self._log.index.text(self._log.index.blocks[index])
        if _FRAME_START in text[:_SAMPLE_BYTES]:  # only a layout finds library frames
            stretches, kinds = self._layout(index)
            return (stretches[0].key, self._count_kinds(kinds)) if len(stretches) == 1 else (None, Counter())
        # Most blocks that are not a single stretch show it in their first lines.
        first_lines = text[: text.rfind(b"\n", 0, _SAMPLE_BYTES) + 1]
        for sample in (first_lines, text):
            shapes = coarse_shapes(sample)
            kinds = self._line_kinds(sample, shapes)
            if _KIND_NOT_ROUTINE in kinds and shapes.count(shapes[0]) < len(shapes):
                return None, Counter()
        if _KIND_NOT_ROUTINE in kinds:
            return shapes[0], Counter()
        return ROUTINE, self._count_kinds(kinds)

    def _line_kinds(self, text: bytes, shapes: list[bytes]) -> bytes:
        """The kind of each line. Rules are tried on one line of each shape, once."""
        if not self._log.rules.routine_labels:
            return bytes([_KIND_NOT_ROUTINE]) * len(shapes)
        kind_of_shape = self._kind_of_shape
        with suppress(KeyError):  # usually every shape has been seen before
            return bytes(map(kind_of_shape.__getitem__, shapes))
        if len(kind_of_shape) >= _MAX_CACHED_SHAPES:
            kind_of_shape = self._kind_of_shape = {}  # not cleared, because the other thread may be using it
        for shape, line in zip(shapes, text.split(b"\n"), strict=False):
            if shape not in kind_of_shape:
                kind_of_shape[shape] = self._kind_by_rules(line)
        return bytes(map(kind_of_shape.__getitem__, shapes))

    def _kind_by_rules(self, line: bytes) -> int:
        message = self._log.format.parse(decode(line[: limits.LINE_CHARACTERS])).message
        rule = self._log.rules.routine.first(message)
        return self._labels.index(rule.label) if rule and rule.label in self._labels else _KIND_NOT_ROUTINE

    def _layout(self, index: int) -> _BlockLayout:
        # The index may be ahead of the scan, and the masks of errors and warnings cover only the block as scanned.
        scanned_blocks = self._log.blocks
        block = scanned_blocks[index] if index < len(scanned_blocks) else self._log.index.blocks[index]
        if cached := self._single_stretch_layouts.get(block) or self._layouts.get(block):
            return cached
        text = self._log.index.text(block)
        shapes = coarse_shapes(text)
        kinds = _with_library_frames(text, self._line_kinds(text, shapes))
        trouble_mask = self._log.trouble_mask(index) & ((1 << block.lines) - 1)
        if not trouble_mask and _KIND_NOT_ROUTINE not in kinds:
            stretches = [Stretch(block.first, block.last, ROUTINE)]
        else:
            stretches = _find_stretches(block, shapes, kinds, trouble_mask)
        cache = self._single_stretch_layouts if len(stretches) == 1 else self._layouts
        return cache.put(block, _BlockLayout(stretches, kinds))


class StretchesByLog:
    """The `StretchIndex` of each of a job's logs. Any thread may call its methods."""

    def __init__(self) -> None:
        self._indexes: dict[tuple[LineIndex, RuleSet], StretchIndex] = {}
        self._lock = threading.Lock()

    def of(self, log: ScannedLog) -> StretchIndex:
        """The log's `StretchIndex`, which is made on first use and stays the same when the log is renamed."""
        with self._lock:
            key = log.index, log.rules
            if key not in self._indexes:
                self._indexes[key] = StretchIndex(log)
            return self._indexes[key]

    def keep_only(self, in_use: Collection[tuple[LineIndex, RuleSet]]) -> None:
        with self._lock:
            self._indexes = {key: each for key, each in self._indexes.items() if key in in_use}


def _with_library_frames(text: bytes, kinds: bytes) -> bytes:
    """The kinds of a block's lines, with those of library frames marked as such."""
    if b'"' not in text or _FRAME_START not in text:  # a single byte is the quicker to rule out
        return kinds
    marked = bytearray(kinds)
    byte_offset = line_offset = 0
    for frame in _LIBRARY_FRAME.finditer(text):
        line_offset += text.count(b"\n", byte_offset, frame.start())
        byte_offset = frame.start()
        line_count = frame[0].count(b"\n")
        marked[line_offset : line_offset + line_count] = [_KIND_LIBRARY_FRAME] * line_count
    return bytes(marked)


def _find_stretches(block: Block, shapes: list[bytes], kinds: bytes, trouble_mask: int) -> list[Stretch]:
    """A block's stretches of several lines, and the stretch at either end."""
    keys: list[StretchKey] = [
        shape if kind == _KIND_NOT_ROUTINE else ROUTINE for kind, shape in zip(kinds, shapes, strict=True)
    ]
    while trouble_mask:  # an error or a warning gets its line number for a key, so that it joins nothing
        offset = trouble_mask.bit_length() - 1
        keys[offset] = block.first + offset
        trouble_mask ^= 1 << offset
    stretches = []
    first = block.first
    for key, members in groupby(keys):
        last = first + len(list(members)) - 1
        if last > first or first in (block.first, block.last):
            stretches.append(Stretch(first, last, key))
        first = last + 1
    return stretches
