"""A log as numbered lines, through an index that keeps one entry for each block of about 128 KiB."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from logtui import limits
from logtui.formatting import shorten
from logtui.sources.encoding import decode, to_utf8
from logtui.sources.file_reader import FileReader
from logtui.sources.read_timeout import fetch
from logtui.text.control_characters import as_displayed, count_lines, without_escapes
from logtui.text.line_prefix import LinePrefix
from logtui.text.lru_cache import LruCache

BLOCK_BYTES = 120 << 10  # with the overhang, under the size from which malloc maps fresh pages for each read
_OVERHANG = 4 << 10
_FINGERPRINT = 4096
_LOST = b"[this line is no longer on disk]"


class Block(NamedTuple):
    """Whole lines up to the first that ends past `BLOCK_BYTES`.

    So blocks depend on the text alone, not on how it arrived. Only the last can change, and only by growing.
    """

    offset: int
    size: int
    first: int
    lines: int
    terminated: bool

    @property
    def last(self) -> int:
        return self.first + self.lines - 1

    @property
    def whole_lines(self) -> int:
        return self.lines if self.terminated else self.lines - 1

    @property
    def is_full(self) -> bool:
        return self.terminated and self.size >= BLOCK_BYTES


class ByteRange(NamedTuple):
    """The bytes of one log in a file that holds several."""

    start: int = 0
    end: int | None = None
    first_line: int = 1


class FileChange(StrEnum):
    """Ways in which a file stops being the log that was read from it."""

    TRUNCATED = "truncated"
    REWRITTEN = "rewritten"
    REPLACED = "replaced"


class LineIndex:
    """One thread grows the index while others read lines."""

    def __init__(self, reader: FileReader, byte_range: ByteRange, prefix: LinePrefix, *, keep: bool = False) -> None:
        self.reader = reader
        self.prefix = prefix
        self.first = byte_range.first_line
        self.blocks: list[Block] = []
        self.first_long_line: int | None = None
        self.first_nul_line: int | None = None
        self._later_firsts: list[int] = []
        """The first line of each block but the first."""
        self._byte_range = byte_range
        self._keep = limits.KEPT_BYTES if keep else 0
        self._kept: dict[int, tuple[Block, bytes]] = {}
        self._raw: LruCache[Block, bytes] = LruCache(4)
        self._lines: LruCache[Block, list[str]] = LruCache(8)
        self._in_use: tuple[Block | None, list[str]] = None, []
        self._head = self._tail = b""
        self._exhausted: tuple[int, bool] | None = None
        self._overwritten = False

    @property
    def last(self) -> int:
        """The number of the last line so far."""
        return self.blocks[-1].last if self.blocks else self.first - 1

    @property
    def size(self) -> int:
        return (self.reader.size if self._byte_range.end is None else self._byte_range.end) - self._byte_range.start

    @property
    def indexed(self) -> int:
        return self.blocks[-1].offset + self.blocks[-1].size if self.blocks else 0

    def grow(self, *, whole: bool) -> bool:
        """Index one more block, or more of the last. A last line with no end is held back unless `whole`."""
        if self._overwritten or self.size <= self.indexed or self._exhausted == (self.size, whole):
            return False
        unfinished = self.blocks[-1] if self.blocks and not self.blocks[-1].is_full else None
        offset, first = (unfinished.offset, unfinished.first) if unfinished else (self.indexed, self.last + 1)
        size, data = self._cut(offset, whole)
        if offset + size <= self.indexed:
            self._exhausted = (self.size, whole)
            return False
        terminated = data.endswith(b"\n")
        block = Block(offset, size, first, count_lines(data) + (not terminated), terminated)
        self._remember(block, data)
        if unfinished:
            self.blocks[-1] = block
        else:
            self.blocks.append(block)
            self._later_firsts += [block.first] if offset else []
        return True

    def recheck(self) -> FileChange | None:
        """Look at the path again. The file is still this log if it still holds what was read, whatever its inode."""
        current = self.reader.reopened()
        if current is None:
            return None
        try:
            if self.is_continued_by(current):
                self.reader.adopt(current)
                return None
            if current.identity != self.reader.identity:
                self.reader.measure()
                return FileChange.REPLACED
            self._overwritten = True
            return FileChange.TRUNCATED if current.size < self.indexed else FileChange.REWRITTEN
        finally:
            current.close()

    def block_at(self, line: int) -> int:
        return bisect_right(self._later_firsts, line)

    def text(self, block: Block) -> bytes:
        """The block's lines, each with its LF, free of escapes and margins."""
        return self.prefix.strip(as_displayed(self.raw(block)))

    def text_uncached(self, block: Block) -> bytes:
        """Like `text`, for a pass over all blocks. It spares the cache, and the count that shows a file has changed."""
        if block.terminated and block.offset not in self._kept and not self._overwritten:
            with suppress(OSError, ValueError):
                if (data := self._load(block.offset, block.size)).endswith(b"\n"):
                    return self.prefix.strip(as_displayed(data))
        return self.text(block)

    def lines(self, block: Block) -> list[str]:
        if (cached := self._lines.get(block)) is not None:
            return cached
        lines = decode(self.text(block)).split("\n")[:-1]
        if max(map(len, lines)) > limits.LINE_CHARACTERS:
            lines = [shorten(line, limits.LINE_CHARACTERS) for line in lines]
        return self._lines.put(block, lines)

    def line(self, number: int) -> str:
        block = self.blocks[self.block_at(number)]
        in_use, lines = self._in_use
        if in_use is not block:
            self._in_use = _, lines = block, self.lines(block)
        return lines[number - block.first]

    def between(self, first: int, last: int) -> Iterator[tuple[int, str]]:
        """The numbered lines from `first` to `last`, as far as they exist."""
        first, last = max(first, self.first), min(last, self.last)
        while first <= last:
            block = self.blocks[self.block_at(first)]
            yield from enumerate(self.lines(block)[first - block.first : last - block.first + 1], first)
            first = block.last + 1

    def raw_line(self, number: int) -> bytes:
        block = self.blocks[self.block_at(number)]
        # From the nearer end: most lines that are asked for are among a log's last.
        above, below = number - block.first, block.last - number
        if above < below:
            return self.raw(block).split(b"\n", above + 1)[above]
        return self.raw(block).rsplit(b"\n", below + 2)[-below - 2]

    def original(self, number: int) -> str:
        """The line as the file has it, less escape sequences."""
        return decode(to_utf8(without_escapes(self.raw_line(number))))

    def originals(self, first: int, last: int) -> Iterator[tuple[int, str]]:
        for block in self.blocks[self.block_at(first) : self.block_at(last) + 1]:
            lines = decode(to_utf8(without_escapes(self.raw(block)))).split("\n")[:-1]
            yield from (pair for pair in enumerate(lines, block.first) if first <= pair[0] <= last)

    def raw(self, block: Block) -> bytes:
        kept = self._kept.get(block.offset)
        if kept and kept[0] == block:
            return kept[1]
        return self._raw.get(block) or self._raw.put(block, fetch((id(self), block), lambda: self._reread(block)))

    def _read(self, offset: int, size: int) -> bytes:
        return self.reader.read(self._byte_range.start + offset, min(size, self.size - offset))

    def _cut(self, offset: int, whole: bool) -> tuple[int, bytes]:
        """The size and bytes of the block that starts at `offset`."""
        data = self._read(offset, BLOCK_BYTES + _OVERHANG)
        size = data.find(b"\n", BLOCK_BYTES - 1) + 1
        if not size:
            position = len(data)
            while not size and (more := self._read(offset + position, BLOCK_BYTES)):
                found = more.find(b"\n")
                size = position + found + 1 if found >= 0 else 0
                position += len(more)
            size = size or (position if whole else data.rfind(b"\n") + 1)
        return size, data[:size] if size <= len(data) else self._load(offset, size)

    def _load(self, offset: int, size: int) -> bytes:
        if size <= 2 * BLOCK_BYTES:
            return self._read(offset, size)
        # All that is left out lies inside the block's last line.
        return self._read(offset, 2 * BLOCK_BYTES - _OVERHANG) + self._read(offset + size - _OVERHANG, _OVERHANG)

    def _reread(self, block: Block) -> bytes:
        try:
            data = b"" if self._overwritten else self._load(block.offset, block.size)
        except (OSError, ValueError):
            data = b""
        data += b"" if block.terminated else b"\n"
        is_intact = count_lines(data) == block.lines and data.endswith(b"\n")
        return data if is_intact else (_LOST + b"\n") * block.lines

    def _remember(self, block: Block, data: bytes) -> None:
        if block.offset == 0:
            self._head = data[:_FINGERPRINT]
        self._tail = data[-_FINGERPRINT:]
        if self.first_long_line is None and block.size > BLOCK_BYTES + limits.LINE_CHARACTERS:
            self.first_long_line = block.last
        if self.first_nul_line is None and b"\0" in data and (position := data.find(b"\0\0")) >= 0:
            self.first_nul_line = block.first + data.count(b"\n", 0, position)
        data = self._raw.put(block, data if block.terminated else data + b"\n")
        if block.offset < self._keep:
            self._kept[block.offset] = (block, data)

    def is_continued_by(self, current: FileReader) -> bool:
        """Whether another file starts with what was read of this one."""
        known = [(0, self._head), (self.indexed - len(self._tail), self._tail)]
        if current.size == self.reader.size and current.modified != self.reader.modified:
            known += [(b.offset, data[: min(b.size, BLOCK_BYTES)]) for b, data in self._kept.values()]
        return all(current.read(self._byte_range.start + offset, len(data)) == data for offset, data in known)
