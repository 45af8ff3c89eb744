"""The box around a region, with words set into its top and bottom edges."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.text import Text
from textual.strip import Strip

from logtui.ui.fitting import box_edge
from logtui.ui.strips import to_strip
from logtui.ui.themes import Palette

TITLE_COLUMN = 3
"""The column at which the words on the left of an edge begin."""
ROOMY_HEIGHT = 32
"""The height of screen from which regions take more than the fewest rows."""
CRAMPED_HEIGHT = 20
"""The height of screen below which the regions that can be done without are left out."""
_NO_WORDS = Text()
_EMPTY = Strip([])


class Frame:
    """A box of some width. Its inside is two cells narrower."""

    def __init__(self, width: int, palette: Palette, *, is_focused: bool) -> None:
        self._width = width
        self._style = palette["key" if is_focused else "border"]

    def top(self, title: Text) -> Strip:
        return to_strip(box_edge("╭─╮", self._width, self._style, title, _NO_WORDS))

    def bottom(self, right: Text, left: Text = _NO_WORDS) -> Strip:
        return to_strip(box_edge("╰─╯", self._width, self._style, left, right))

    def rows(self, insides: Sequence[Strip], height: int, last_cells: Sequence[Segment] = ()) -> list[Strip]:
        """Exactly `height` rows between the sides: these, and then empty ones. Each may end in a cell of its own."""
        side, width = Segment("│", self._style), max(0, self._width - 2 - bool(last_cells))
        rows = []
        for y in range(height):
            inside = insides[y] if y < len(insides) else _EMPTY
            padding = [Segment(" " * (width - inside.cell_length))] if inside.cell_length < width else []
            text = inside.crop(0, width) if inside.cell_length > width else inside
            rows.append(Strip([side, *text, *padding, *last_cells[y : y + 1], side], max(2, self._width)))
        return rows
