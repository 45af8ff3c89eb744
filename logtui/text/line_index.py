"""A log as numbered lines, through an index that keeps one entry for each block of about 120 KiB."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, Self

from logtui.sources.encoding import decode
from logtui.sources.file_reader import FileReader, PasteReader
from logtui.sources.read_timeout import read_with_timeout
from logtui.support import limits
from logtui.support.caching import LruCache
from logtui.support.formatting import shorten
from logtui.text.blocks import BLOCK_BYTES, Block, may_have_long_line
from logtui.text.control_characters import as_displayed, count_lines, without_escapes
from logtui.text.line_prefix import LinePrefix

_READ_AHEAD_BYTES = 4 << 10
"""How far past `BLOCK_BYTES` a read goes to find a line's end, and how much of a huge line's end is kept."""
_FINGERPRINT_BYTES = 4096
"""How much of each end of the indexed text is remembered, to tell whether a file is still the same log."""
_LOST_LINE = b"[this line is no longer on disk]"
_ENDING_LINES = 80
"""How many of a log's last lines are split off by themselves, since most diagnoses read no others."""
_RAW_CACHE_BLOCKS = 4
_LINES_CACHE_BLOCKS = 8


class PastedLines(NamedTuple):
    """The text of a log that was pasted into a file, which is kept in memory without the prose and marks around it.

    Its lines have the numbers that they have in the file, up to the first of the `added_lines`.
    """

    text: bytes
    first_line: int
    added_lines: tuple[int, ...] = ()
    """The sorted numbers of the lines that the file has run together with the one before."""


class FileChange(StrEnum):
    """A way in which a file stops being the log that was read from it."""

    TRUNCATED = "truncated"
    """The same file is shorter than what was read."""
    REWRITTEN = "rewritten"
    """The same file is at least as long, but holds other text."""
    REPLACED = "replaced"
    """The path names another file, as after rotation."""


class LineIndex:
    """The index of one log's blocks, through which any line can be read by its number.

    One thread grows the index while others read lines. A line comes in three forms:

    - raw: as the file has it, but in UTF-8 (`raw`, `raw_line`);
    - original: without escape sequences, for quoting (`original`, `originals`);
    - displayed: as a terminal would show it, and without the line prefix (`text`, `lines`, `line`, `between`).
    """

    def __init__(self, reader: FileReader, prefix: LinePrefix, *, start: int = 0, keep: bool = False) -> None:
        """The log begins at the offset `start`. With `keep`, its ends stay in memory, in case it is overwritten."""
        self.reader = reader
        self.prefix = prefix
        self.first = 1
        """The number of the log's first line, which for a pasted log need not be 1."""
        self.added_lines: tuple[int, ...] = ()
        """See `PastedLines.added_lines`."""
        self.blocks: list[Block] = []
        self.first_long_line: int | None = None
        """The first line that is known to be too long to show whole, for a note to the user."""
        self.first_nul_line: int | None = None
        """The first line that holds a run of NULs, for a note to the user."""
        self._block_boundaries: list[int] = []
        """The number of the first line of each block but the first, for bisecting."""
        self._start = start
        self._keeps = keep
        self._kept: dict[int, tuple[Block, bytes]] = {}
        """The blocks that stay in memory, with their bytes as on disk, by offset."""
        self._raw_cache: LruCache[Block, bytes] = LruCache(_RAW_CACHE_BLOCKS)
        self._lines_cache: LruCache[Block, list[str]] = LruCache(_LINES_CACHE_BLOCKS)
        self._last_used: tuple[Block | None, list[str]] = None, []
        """The block that `line` last read, and all or the last of its lines. They change together for all threads."""
        self._head = b""
        """The first bytes that were indexed."""
        self._tail = b""
        """The last bytes that were indexed."""
        self._exhausted_at: tuple[int, bool] | None = None
        """The size and argument with which `grow` last found nothing to add, so that it does not read that again."""
        self._overwritten = False
        """Whether the file has been truncated or rewritten, so that it no longer holds this log."""

    @classmethod
    def open(cls, path: Path, prefix: LinePrefix, pasted: PastedLines | None, *, keep: bool = False) -> Self:
        """The empty index of a file, or of a log that was pasted into it. Its `reader` is the caller's to close."""
        if pasted is None:
            return cls(FileReader(path), prefix, keep=keep)
        index = cls(PasteReader(path, pasted.text), prefix)
        index.first, index.added_lines = pasted.first_line, pasted.added_lines
        return index

    @property
    def last(self) -> int:
        """The number of the last line so far."""
        return self.blocks[-1].last if self.blocks else self.first - 1

    @property
    def size(self) -> int:
        """The log's length in bytes, indexed or not."""
        return self.reader.size - self._start

    @property
    def version(self) -> object:
        """A value that two indexes share if they are of the same lines."""
        return self.reader.identity, self.reader.modified, self.size, self.first

    @property
    def indexed_bytes(self) -> int:
        """How many bytes have been indexed."""
        return self.blocks[-1].offset + self.blocks[-1].size if self.blocks else 0

    @property
    def is_as_on_disk(self) -> bool:
        """Whether another program that opens the log's path finds these lines there."""
        return self.reader.is_text_at_path and not self._overwritten

    def grow(self, *, include_partial_line: bool) -> bool:
        """Index one more block, or more of the last, and return whether there was anything to add.

        A last line with no LF is held back unless `include_partial_line`.
        """
        if (
            self._overwritten
            or self.size <= self.indexed_bytes
            or self._exhausted_at == (self.size, include_partial_line)
        ):
            return False
        unfinished = self.blocks[-1] if self.blocks and not self.blocks[-1].is_full else None
        offset, first = (unfinished.offset, unfinished.first) if unfinished else (self.indexed_bytes, self.last + 1)
        size, data = self._read_new_block(offset, include_partial_line)
        if offset + size <= self.indexed_bytes:
            self._exhausted_at = (self.size, include_partial_line)
            return False
        terminated = data.endswith(b"\n")
        line_count = count_lines(data) if terminated else count_lines(data) + 1
        block = Block(offset, size, first, line_count, terminated)
        self._record_block(block, data)
        if unfinished:
            self.blocks[-1] = block
        else:
            self.blocks.append(block)
            if offset > 0:
                self._block_boundaries.append(block.first)
        return True

    def adopt_blocks(self, other: "LineIndex") -> None:
        """Take over what another index has found in the same version of the same file, to spare reading it."""
        self.blocks[:], self._block_boundaries = other.blocks, list(other._block_boundaries)
        self.first_long_line, self.first_nul_line = other.first_long_line, other.first_nul_line
        self._head, self._tail = other._head, other._tail

    def recheck(self) -> FileChange | None:
        """Check the path again, and return how the file has stopped being this log, or None if it has not.

        The file is still this log if it still holds what was read, whatever its inode.
        """
        current = self.reader.reopened()
        if current is None:
            return None
        try:
            if self.is_continued_by(current):
                self.reader.adopt(current)
                return None
            if current.identity != self.reader.identity:
                self.reader.update_size()
                return FileChange.REPLACED
            self._overwritten = True
            return FileChange.TRUNCATED if current.size < self.indexed_bytes else FileChange.REWRITTEN
        finally:
            current.close()

    def is_continued_by(self, current: FileReader) -> bool:
        """Whether another file starts with what was read of this one, going by the bytes that were remembered."""
        expected = [(0, self._head), (self.indexed_bytes - len(self._tail), self._tail)]
        if current.size == self.reader.size and current.modified != self.reader.modified:
            # It was written without growing, so it may have been changed between its ends.
            expected += [(block.offset, data[: min(block.size, BLOCK_BYTES)]) for block, data in self._kept.values()]
        return all(current.read(self._start + offset, len(data)) == data for offset, data in expected)

    def last_part(self, size: int) -> "LineIndex":
        """A new index of the whole lines in about the last `size` bytes.

        They have their own numbers only if this index has reached them. Otherwise they count from 1.
        """
        start = max(0, self.size - size)
        if self.indexed_bytes > start:
            block = self.blocks[bisect_right(self.blocks, start, key=attrgetter("offset")) - 1]
            start, first_line = block.offset, block.first
        else:
            start, first_line = self._find_line_end(start)[0], 1
        part = LineIndex(self.reader, self.prefix, start=self._start + start)
        part.first, part.added_lines = first_line, self.added_lines
        return part

    def number_shown(self, line: int) -> int:
        """The number that a line has in the file, and so on the screen and in reports."""
        return line - bisect_right(self.added_lines, line)

    def block_at(self, line: int) -> int:
        """The index in `blocks` of the block that holds a line or, if none does, of the nearest."""
        return bisect_right(self._block_boundaries, line)

    def text(self, block: Block) -> bytes:
        """The block's displayed lines as UTF-8, each with its LF."""
        return self._displayed(self.raw(block))

    def text_uncached(self, block: Block) -> bytes:
        """Like `text`, but faster for a pass over all blocks.

        It bypasses the cache, and skips the count of lines that would show that the file has changed.
        """
        if block.terminated and block.offset not in self._kept and not self._overwritten:
            with suppress(OSError, ValueError):
                if (data := self._read_block(block.offset, block.size)).endswith(b"\n"):
                    return self._displayed(self.reader.encoding.to_utf8(data))
        return self.text(block)

    def lines(self, block: Block) -> list[str]:
        """The block's displayed lines, with the middle cut out of any that is too long to show."""
        if (cached := self._lines_cache.get(block)) is not None:
            return cached
        return self._lines_cache.put(block, _split(self.text(block)))

    def line(self, number: int) -> str:
        """The displayed line with this number."""
        block = self.blocks[self.block_at(number)]
        last_block, lines = self._last_used
        from_end = number - block.last - 1
        if last_block is not block or -from_end > len(lines):
            is_near_end = number > self.last - _ENDING_LINES and not self._lines_cache.get(block)
            lines = _split(_last_lines(self.text(block))) if is_near_end else self.lines(block)
            self._last_used = block, lines
        return lines[from_end]

    def whole_line(self, number: int) -> str:
        """The displayed line with this number, even if it is too long to show."""
        line = self.line(number)
        return (
            line if len(line) < limits.LINE_CHARACTERS else decode(self._displayed(self.raw_line(number) + b"\n"))[:-1]
        )

    def between(self, first: int, last: int) -> Iterator[tuple[int, str]]:
        """The displayed lines from `first` to `last` with their numbers, as far as they exist."""
        first, last = max(first, self.first), min(last, self.last)
        if first > self.last - _ENDING_LINES:
            yield from ((number, self.line(number)) for number in range(first, last + 1))
            return
        while first <= last:
            block = self.blocks[self.block_at(first)]
            yield from enumerate(self.lines(block)[first - block.first : last - block.first + 1], first)
            first = block.last + 1

    def raw_line(self, number: int) -> bytes:
        """The line's bytes, without its LF."""
        block = self.blocks[self.block_at(number)]
        # Split from the nearer end, because most lines that are asked for are among a log's last.
        above, below = number - block.first, block.last - number
        if above < below:
            return self.raw(block).split(b"\n", above + 1)[above]
        return self.raw(block).rsplit(b"\n", below + 2)[-below - 2]

    def original(self, number: int) -> str:
        """The line as the file has it, less escape sequences."""
        return decode(without_escapes(self.raw_line(number)))

    def originals(self, first: int, last: int) -> Iterator[tuple[int, str]]:
        """The lines from `first` to `last` with their numbers, each as `original` gives it."""
        for block in self.blocks[self.block_at(first) : self.block_at(last) + 1]:
            lines = decode(without_escapes(self.raw(block))).split("\n")[:-1]
            yield from ((number, line) for number, line in enumerate(lines, block.first) if first <= number <= last)

    def raw(self, block: Block) -> bytes:
        """The block's raw lines, each with an LF. Raises `StalledError` if this thread's read times out."""
        if cached := self._raw_cache.get(block):
            return cached
        kept_block, data = self._kept.get(block.offset, (None, b""))
        if kept_block != block:
            data = read_with_timeout((id(self), block), lambda: self._reread_block(block))
        return self._raw_cache.put(block, self.reader.encoding.to_utf8(data))

    def _displayed(self, raw: bytes) -> bytes:
        return self.prefix.strip(as_displayed(raw))

    def _read(self, offset: int, size: int) -> bytes:
        """Read from an offset within the log, and not past its end."""
        return self.reader.read(self._start + offset, min(size, self.size - offset))

    def _read_new_block(self, offset: int, include_partial_line: bool) -> tuple[int, bytes]:
        """The size and bytes of the block that starts at `offset`."""
        data = self._read(offset, BLOCK_BYTES + _READ_AHEAD_BYTES)
        size = data.find(b"\n", BLOCK_BYTES - 1) + 1
        if not size:  # the block's last line is long, or the log ends before the block is full
            end, is_terminated = self._find_line_end(offset + len(data))
            size = end - offset if is_terminated or include_partial_line else data.rfind(b"\n") + 1
        if size > len(data):
            return size, self._read_block(offset, size)
        return size, data[:size]

    def _find_line_end(self, offset: int) -> tuple[int, bool]:
        """The offset just past the next LF or, if there is none, of the log's end; and whether there is one."""
        while data := self._read(offset, BLOCK_BYTES):
            if (found := data.find(b"\n")) >= 0:
                return offset + found + 1, True
            offset += len(data)
        return offset, False

    def _read_block(self, offset: int, size: int) -> bytes:
        """A block's bytes. Of one over twice the usual size, only the start and the end are read."""
        if size <= 2 * BLOCK_BYTES:
            return self._read(offset, size)
        # All that is left out lies inside the block's last line.
        return self._read(offset, 2 * BLOCK_BYTES - _READ_AHEAD_BYTES) + self._read(
            offset + size - _READ_AHEAD_BYTES, _READ_AHEAD_BYTES
        )

    def _reread_block(self, block: Block) -> bytes:
        """An indexed block's bytes or, if the file no longer holds them, a placeholder for each of its lines."""
        try:
            data = b"" if self._overwritten else self._read_block(block.offset, block.size)
        except (OSError, ValueError):
            data = b""
        if not block.terminated:
            data += b"\n"
        is_intact = count_lines(data) == block.lines and data.endswith(b"\n")
        return data if is_intact else (_LOST_LINE + b"\n") * block.lines

    def _record_block(self, block: Block, data: bytes) -> None:
        """Update the fingerprints, the first long and NUL lines, and the caches for a block that was just read."""
        if block.offset == 0:
            self._head = data[:_FINGERPRINT_BYTES]
        self._tail = data[-_FINGERPRINT_BYTES:]
        if self.first_long_line is None and block.size > BLOCK_BYTES + limits.LINE_CHARACTERS:
            self.first_long_line = block.last
        if self.first_nul_line is None and b"\0" in data and (position := data.find(b"\0\0")) >= 0:
            self.first_nul_line = block.first + data.count(b"\n", 0, position)
        data = data if block.terminated else data + b"\n"
        self._raw_cache.put(block, self.reader.encoding.to_utf8(data))
        if self._keeps:
            self._kept[block.offset] = (block, data)
            for offset in [
                each for each in self._kept if limits.KEPT_BYTES <= each <= block.offset - limits.KEPT_END_BYTES
            ]:
                del self._kept[offset]


def _split(text: bytes) -> list[str]:
    lines = decode(text).split("\n")
    lines.pop()  # the empty piece after the last LF
    return [shorten(line, limits.LINE_CHARACTERS) for line in lines] if may_have_long_line(text) else lines


def _last_lines(text: bytes) -> bytes:
    """The last `_ENDING_LINES` of a text."""
    above, *ending = text.rsplit(b"\n", _ENDING_LINES + 1)
    return text[len(above) + 1 :] if len(ending) > _ENDING_LINES else text
