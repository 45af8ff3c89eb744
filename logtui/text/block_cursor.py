"""A pass's place among the blocks of a log that may be growing."""

from collections.abc import Sequence

from logtui.text.line_index import Block


class BlockCursor:
    """How far a pass over a log's blocks has got. It goes back to a last block that has grown."""

    def __init__(self) -> None:
        self.offset = 0
        """How many bytes it has passed."""
        self._number = -1
        self._block: Block | None = None

    def step(self, blocks: Sequence[Block]) -> tuple[int, Block, int]:
        """Pass the next block, and return its index, the block, and how many of its lines had been passed before."""
        if self._block and self._block != blocks[self._number]:
            known_lines = self._block.whole_lines
        else:
            self._number, known_lines = self._number + 1, 0
        block = self._block = blocks[self._number]
        self.offset = block.offset + block.size
        return self._number, block, known_lines
