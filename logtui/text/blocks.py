"""The blocks of whole lines into which a log is cut, and keeping one's place among them."""

from collections.abc import Sequence
from typing import NamedTuple

from logtui.support import limits

BLOCK_BYTES = 120 << 10
"""The size at which a block is full.

Together with what a read takes beyond it, it is under the size from which malloc maps fresh pages for each read.
"""


class Block(NamedTuple):
    """Consecutive whole lines, up to the first that ends at or past `BLOCK_BYTES`: one entry of the index.

    Blocks depend on the text alone, not on how it arrived. Only the last can change, and only by growing.
    """

    offset: int
    """Where it starts, in bytes from the start of the log."""
    size: int
    """Its length in bytes."""
    first: int
    """The number of its first line."""
    lines: int
    """How many lines it has, counting a last one with no LF."""
    terminated: bool
    """Whether its last line ends with an LF."""

    @property
    def last(self) -> int:
        """The number of its last line."""
        return self.first + self.lines - 1

    @property
    def whole_lines(self) -> int:
        """How many of its lines end with an LF, and so cannot grow."""
        return self.lines if self.terminated else self.lines - 1

    @property
    def is_full(self) -> bool:
        """Whether it is final, so that further text starts a new block."""
        return self.terminated and self.size >= BLOCK_BYTES

    @property
    def is_cut(self) -> bool:
        """Whether its last line is so long that the middle of that is never read."""
        return self.size > 2 * BLOCK_BYTES


class BlockCursor:
    """How far a pass over a log's blocks has got. It goes back to a last block that has grown."""

    def __init__(self) -> None:
        self.offset = 0
        """How many bytes it has passed."""
        self._number = -1
        self._block: Block | None = None

    def pass_all(self, blocks: Sequence[Block]) -> None:
        self._number, self._block = len(blocks) - 1, blocks[-1]
        self.offset = self._block.offset + self._block.size

    def step(self, blocks: Sequence[Block]) -> tuple[int, Block, int]:
        """Pass the next block, and return its index, the block, and how many of its lines had been passed before."""
        if self._block and self._block != blocks[self._number]:
            known_lines = self._block.whole_lines
        else:
            self._number, known_lines = self._number + 1, 0
        block = self._block = blocks[self._number]
        self.offset = block.offset + block.size
        return self._number, block, known_lines


def may_have_long_line(text: bytes) -> bool:
    """Whether any line of a text may be too long to show. It is quick, and rules out most blocks."""
    step = limits.LINE_CHARACTERS // 2
    return any(text.find(b"\n", start, start + step) < 0 for start in range(0, len(text) - step, step))
