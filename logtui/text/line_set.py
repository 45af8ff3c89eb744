"""Sets of line numbers at one bit a line."""

from collections.abc import Iterator

from logtui.text.line_index import LineIndex


class LineSet:
    """One mask for each block of a log; bit 0 is the block's first line. It is filled from the top."""

    def __init__(self, line_index: LineIndex) -> None:
        self._line_index = line_index
        self._masks: list[int] = []
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __contains__(self, line: int) -> bool:
        if not self._count or line < self._line_index.first:
            return False
        index = self._line_index.block_at(line)
        return bool(self.mask(index) >> (line - self._line_index.blocks[index].first) & 1)

    def __iter__(self) -> Iterator[int]:
        line = self.at_or_after(0)
        while line is not None:
            yield line
            line = self.at_or_after(line + 1)

    def mask(self, index: int) -> int:
        return self._masks[index] if index < len(self._masks) else 0

    def put(self, index: int, mask: int) -> None:
        self._count += mask.bit_count() - self.mask(index).bit_count()
        self._masks[index : index + 1] = [mask]

    def at_or_after(self, line: int) -> int | None:
        if not self._count:
            return None
        for index in range(self._line_index.block_at(line), len(self._masks)):
            if mask := self._masks[index]:
                first = self._line_index.blocks[index].first
                skipped = max(0, line - first)
                if mask := mask >> skipped:
                    return first + skipped + (mask & -mask).bit_length() - 1
        return None

    def at_or_before(self, line: int) -> int | None:
        if not self._count:
            return None
        for index in range(min(self._line_index.block_at(line), len(self._masks) - 1), -1, -1):
            if self._masks[index] and (mask := self._up_to(index, line)):
                return self._line_index.blocks[index].first + mask.bit_length() - 1
        return None

    def count(self, first: int, last: int) -> int:
        """How many of its lines lie from `first` to `last`."""
        if not self._count or last < first:
            return 0
        start, end = self._line_index.block_at(first), self._line_index.block_at(last)
        whole = sum(map(int.bit_count, self._masks[start:end]))
        return whole + self._up_to(end, last).bit_count() - self._up_to(start, first - 1).bit_count()

    def _up_to(self, index: int, line: int) -> int:
        block = self._line_index.blocks[index]
        return self.mask(index) & ((1 << max(0, min(line - block.first + 1, block.lines))) - 1)
