"""Sets of line numbers that take one bit for each line."""

from collections.abc import Iterator

from logtui.text.line_index import LineIndex


def lowest_bit(mask: int) -> int:
    """The position of a mask's lowest set bit, which is that of its first line."""
    return (mask & -mask).bit_length() - 1


class LineSet:
    """A set of the line numbers of one log, kept as one bit mask for each block.

    Bit 0 of a mask is its block's first line. The masks are filled in order, from the top of the log.
    """

    def __init__(self, line_index: LineIndex) -> None:
        self._line_index = line_index
        self._masks: list[int] = []
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __contains__(self, line: int) -> bool:
        if not self._count or line < self._line_index.first:
            return False
        block_index = self._line_index.block_at(line)
        bit = line - self._line_index.blocks[block_index].first
        return bool((self.mask(block_index) >> bit) & 1)

    def __iter__(self) -> Iterator[int]:
        line = self.at_or_after(0)
        while line is not None:
            yield line
            line = self.at_or_after(line + 1)

    def mask(self, block_index: int) -> int:
        """A block's mask, which is 0 if it has not been filled yet."""
        return self._masks[block_index] if block_index < len(self._masks) else 0

    def put(self, block_index: int, mask: int) -> None:
        """Set the mask of a block that has one already, or of the next block."""
        self._count += mask.bit_count() - self.mask(block_index).bit_count()
        self._masks[block_index : block_index + 1] = [mask]  # replaces the mask, or appends it

    def at_or_after(self, line: int) -> int | None:
        """The first line in the set from this one on, if there is one."""
        if not self._count:
            return None
        for block_index in range(self._line_index.block_at(line), len(self._masks)):
            if mask := self._masks[block_index]:
                first = self._line_index.blocks[block_index].first
                skipped = max(0, line - first)
                if mask := mask >> skipped:
                    return first + skipped + lowest_bit(mask)
        return None

    def at_or_before(self, line: int) -> int | None:
        """The last line in the set up to this one, if there is one."""
        if not self._count:
            return None
        start = min(self._line_index.block_at(line), len(self._masks) - 1)
        for block_index in range(start, -1, -1):
            if self._masks[block_index] and (mask := self._mask_up_to(block_index, line)):
                return self._line_index.blocks[block_index].first + mask.bit_length() - 1
        return None

    def count(self, first: int, last: int) -> int:
        """How many of its lines lie from `first` to `last`."""
        if not self._count or last < first:
            return 0
        start, end = self._line_index.block_at(first), self._line_index.block_at(last)
        up_to_last = sum(map(int.bit_count, self._masks[start:end])) + self._mask_up_to(end, last).bit_count()
        before_first = self._mask_up_to(start, first - 1).bit_count()
        return up_to_last - before_first

    def _mask_up_to(self, block_index: int, line: int) -> int:
        """A block's mask without the lines after this one."""
        block = self._line_index.blocks[block_index]
        line_count = max(0, min(line - block.first + 1, block.lines))
        return self.mask(block_index) & ((1 << line_count) - 1)
