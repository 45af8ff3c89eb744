"""Runs of routine lines and of lines of one shape, which are what folds are made of.

A block that is all one run leaves only its counts behind. Any other is laid out line by line when it is looked at.
"""

import threading
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from logtui import limits
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.patterns import lazy
from logtui.sources.encoding import decode
from logtui.text.line_index import Block, LineIndex
from logtui.text.lru_cache import LruCache
from logtui.text.masking import coarse_shapes

ROUTINE, PENDING = "routine", "pending"
Key = bytes | str | int
"""What the lines of a run share: a shape, or being routine. Trouble has its line number, so that it joins nothing."""

_FRAME = lazy(
    rb'(?m)^([ \t]{1,40})File "[^"\n]{0,500}?(?:-packages/|/lib/python\d|<frozen )[^\n]*\n(?:\1[ \t][^\n]*\n){0,12}'
)
_NOT_ROUTINE, _LIBRARY_FRAME = 0, 1
_KNOWN_SHAPES = 50_000
_PENDING_AFTER = 4
_GLANCE = 2048


class LineRun(NamedTuple):
    first: int
    last: int
    key: Key


class _Layout(NamedTuple):
    runs: list[LineRun]
    """Those of several lines, and those at either end, which may go on in the next block."""
    kinds: bytes


class _Span(NamedTuple):
    """Neighbouring blocks that are all one run."""

    first: int
    last: int
    key: Key


class FoldIndex:
    def __init__(self, log: ScannedLog) -> None:
        self._log = log
        self._labels = ["", "library frames", *log.rules.routine_labels][:256]
        self._known: dict[bytes, int] = {}
        self._layouts: LruCache[Block, _Layout] = LruCache(16)
        self._single_runs: LruCache[Block, _Layout] = LruCache(256)
        """These are small, and a screen may show a hundred while their file is still being folded."""
        self._spans: list[_Span] = []
        self._totals: list[Counter[str]] = [Counter()]
        """The routine lines of all spans above each block."""

    @property
    def summarised(self) -> int:
        return len(self._totals) - 1

    @property
    def is_done(self) -> bool:
        return self.summarised >= len(self._log.blocks) - 1

    def advance(self) -> bool:
        """Summarise one more block. The last never is: it may still grow."""
        if self.is_done:
            return False
        index = self.summarised
        key, counts = self._summary(index)
        if key is not None:
            joins = self._spans and self._spans[-1][1:] == (index - 1, key)
            self._spans[len(self._spans) - bool(joins) :] = [
                _Span(self._spans[-1].first if joins else index, index, key)
            ]
        self._totals.append(self._totals[-1] + counts if counts else self._totals[-1])
        return True

    def run_at(self, line: int, summarised: int) -> LineRun:
        """The whole run that holds a line. Past the first `summarised` blocks, a run ends with its block."""
        blocks = self._log.index.blocks
        index = self._log.index.block_at(line)
        if pending := self._pending(index, summarised):
            return pending
        first, last, key = self._piece(index, line, summarised)
        while first == blocks[top := self._log.index.block_at(first)].first and 0 < top <= summarised:
            piece = self._piece(top - 1, first - 1, summarised)
            if piece.key != key:
                break
            first = piece.first
        while last == blocks[bottom := self._log.index.block_at(last)].last and bottom < summarised:
            piece = self._piece(bottom + 1, last + 1, summarised)
            if piece.key != key:
                break
            last = piece.last
        return LineRun(first, last, key)

    def next_run(self, line: int) -> int:
        """The first line from this one on that may be part of a run."""
        runs = self._layout(self._log.index.block_at(line)).runs
        position = bisect_left(runs, line, key=lambda run: run.last)
        return max(line, runs[position].first) if position < len(runs) else line

    def count(self, first: int, last: int) -> Counter[str]:
        """The routine lines by kind, within one run."""
        line_index = self._log.index
        top, bottom = line_index.block_at(first), line_index.block_at(last)
        counts = self._totals[bottom] - self._totals[top + 1] if bottom > top + 1 else Counter()
        for index in {top, bottom}:
            start = line_index.blocks[index].first
            counts += self._tally(self._layout(index).kinds[max(0, first - start) : last - start + 1])
        return counts

    def _tally(self, kinds: bytes) -> Counter[str]:
        return Counter({label: kinds.count(kind) for kind, label in enumerate(self._labels) if kind and kind in kinds})

    def _pending(self, index: int, summarised: int) -> LineRun | None:
        """In a long log of noise, the stretch between two troubles that has not been summarised yet."""
        log, line_index = self._log, self._log.index
        end = len(log.blocks) - 1
        if (
            not _PENDING_AFTER <= index < end
            or index <= summarised
            or end - summarised < _PENDING_AFTER
            or self._trouble(index)
        ):
            return None
        if len(self._layout(_PENDING_AFTER).runs) > 1:
            return None
        line, troubles = line_index.blocks[index].first, (log.errors, log.warnings)
        above = [line_index.block_at(found) for lines in troubles if (found := lines.at_or_before(line))]
        below = [line_index.block_at(found) for lines in troubles if (found := lines.at_or_after(line))]
        top, bottom = max([summarised, _PENDING_AFTER - 1, *above]) + 1, min([end, *below]) - 1
        return LineRun(line_index.blocks[top].first, line_index.blocks[bottom].last, PENDING)

    def _piece(self, index: int, line: int, summarised: int) -> LineRun:
        blocks = self._log.index.blocks
        position = bisect_right(self._spans, index, key=lambda span: span.first) - 1
        if index < summarised and position >= 0 and (span := self._spans[position]).last >= index:
            return LineRun(blocks[span.first].first, blocks[min(span.last, summarised - 1)].last, span.key)
        runs = self._layout(index).runs
        run = runs[bisect_right(runs, line, key=lambda run: run.first) - 1]
        return run if line <= run.last else LineRun(line, line, line)

    def _trouble(self, index: int) -> int:
        return self._log.errors.mask(index) | self._log.warnings.mask(index)

    def _summary(self, index: int) -> tuple[Key | None, Counter[str]]:
        counts: Counter[str] = Counter()
        if self._trouble(index):
            return None, counts
        text = self._log.index.text(self._log.index.blocks[index])
        if b'File "' in text[:_GLANCE]:
            layout = self._layout(index)
            return (layout.runs[0].key, self._tally(layout.kinds)) if len(layout.runs) == 1 else (None, counts)
        # Most blocks that are not one run show it in their first lines.
        for sample in (text[: text.rfind(b"\n", 0, _GLANCE) + 1], text):
            shapes = coarse_shapes(sample)
            kinds = self._kinds(sample, shapes)
            if _NOT_ROUTINE in kinds and shapes.count(shapes[0]) < len(shapes):
                return None, counts
        if _NOT_ROUTINE in kinds:
            return shapes[0], counts
        return ROUTINE, self._tally(kinds)

    def _kinds(self, text: bytes, shapes: list[bytes]) -> bytes:
        """For each line, its label's place in `_labels`. Rules are tried on one line of each shape, once."""
        log, known = self._log, self._known
        if not log.rules.routine_labels:
            return bytes(len(shapes))
        with suppress(KeyError):
            return bytes(map(known.__getitem__, shapes))
        known = self._known = known if len(known) < _KNOWN_SHAPES else {}
        for shape, line in zip(shapes, text.split(b"\n"), strict=False):
            if shape not in known:
                rule = log.rules.routine.first(log.format.parse(decode(line[: limits.LINE_CHARACTERS])).message)
                known[shape] = self._labels.index(rule.label) if rule and rule.label in self._labels else _NOT_ROUTINE
        return bytes(map(known.__getitem__, shapes))

    def _layout(self, index: int) -> _Layout:
        # The scanned block, where there is one: the masks cover no more.
        block = next(iter(self._log.blocks[index : index + 1]), self._log.index.blocks[index])
        if cached := self._single_runs.get(block) or self._layouts.get(block):
            return cached
        text = self._log.index.text(block)
        shapes = coarse_shapes(text)
        kinds = _with_library_frames(text, self._kinds(text, shapes))
        trouble = self._trouble(index) & ((1 << block.lines) - 1)
        if not trouble and _NOT_ROUTINE not in kinds:
            runs = [LineRun(block.first, block.last, ROUTINE)]
        else:
            runs = _runs(block, shapes, kinds, trouble)
        return (self._single_runs if len(runs) == 1 else self._layouts).put(block, _Layout(runs, kinds))


class FoldIndexes:
    """The fold index of each of a job's logs. Both the screen and the reading thread ask for them."""

    def __init__(self) -> None:
        self._indexes: dict[LineIndex, FoldIndex] = {}
        self._lock = threading.Lock()

    def of(self, log: ScannedLog) -> FoldIndex:
        with self._lock:
            if log.index not in self._indexes:
                self._indexes[log.index] = FoldIndex(log)
            return self._indexes[log.index]

    def keep_only(self, in_use: Collection[LineIndex]) -> None:
        with self._lock:
            self._indexes = {index: folds for index, folds in self._indexes.items() if index in in_use}


def _with_library_frames(text: bytes, kinds: bytes) -> bytes:
    marked, position, offset = bytearray(kinds), 0, 0
    for frame in _FRAME.finditer(text) if b'"' in text and b'File "' in text else ():
        offset += text.count(b"\n", position, frame.start())
        position, length = frame.start(), frame[0].count(b"\n")
        marked[offset : offset + length] = [_LIBRARY_FRAME] * length
    return bytes(marked)


def _runs(block: Block, shapes: list[bytes], kinds: bytes, trouble: int) -> list[LineRun]:
    keys: list[Key] = [ROUTINE if kind else shape for kind, shape in zip(kinds, shapes, strict=True)]
    while trouble:
        offset = trouble.bit_length() - 1
        keys[offset], trouble = block.first + offset, trouble ^ (1 << offset)
    runs, line = [], block.first
    for key, members in groupby(keys):
        first, line = line, line + len(list(members))
        if line - first > 1 or first in (block.first, block.last):
            runs.append(LineRun(first, line - 1, key))
    return runs
