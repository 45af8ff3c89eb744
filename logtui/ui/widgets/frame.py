"""The box around a region, with words set into its top and bottom edges."""

from collections.abc import Iterable
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from logtui.ui.fitting import abbreviated
from logtui.ui.styled_text import cell, styled, to_strip
from logtui.ui.themes import Palette

TITLE_COLUMN = 3
"""The column at which the words on the left of an edge begin."""
ROOMY_HEIGHT = 32
"""The height of screen from which regions take more than the fewest rows."""
_NO_WORDS = Text()


class Frame(NamedTuple):
    """A box of some width. Its inside is two cells narrower."""

    width: int
    style: Style
    glyphs: str = "╭╮╰╯─│"

    @classmethod
    def of_pane(cls, width: int, palette: Palette, *, is_focused: bool) -> "Frame":
        return cls(width, palette["key" if is_focused else "border"])

    @classmethod
    def heavy(cls, width: int, style: Style) -> "Frame":
        return cls(width, style, "┏┓┗┛━┃")

    def fits(self, left: Text, right: Text = _NO_WORDS) -> bool:
        """Whether an edge has room for these words, uncut."""
        return sum(text.cell_len + 3 for text in (left, right) if text) + 3 <= self.width

    def top(self, left: Text = _NO_WORDS, right: Text = _NO_WORDS) -> Strip:
        return self._edge(self.glyphs[:2], left, right)

    def bottom(self, left: Text = _NO_WORDS, right: Text = _NO_WORDS) -> Strip:
        return self._edge(self.glyphs[2:4], left, right)

    def rows(self, insides: Iterable[Strip], height: int) -> list[Strip]:
        """Exactly `height` rows between the sides: these, and then empty ones."""
        side, inner_width = cell(self.glyphs[5], self.style), max(0, self.width - 2)
        rows = [Strip.join([side, inside.adjust_cell_length(inner_width), side]) for inside in insides][:height]
        return rows + [Strip.join([side, Strip.blank(inner_width), side])] * (height - len(rows))

    def _edge(self, corners: str, left: Text, right: Text) -> Strip:
        """An edge with words at its ends. If both do not fit, those on the right go, and then the left are cut."""
        line = self.glyphs[4]
        right = Text(" ") + right + Text(" ") if right and self.fits(left, right) else Text()
        left = Text(" ") + abbreviated(left, self.width - 6) + Text(" ") if left else left
        middle = styled((line * (self.width - 4 - left.cell_len - right.cell_len), self.style))
        start, end = styled((corners[0] + line, self.style)), styled((line + corners[1], self.style))
        return to_strip(start + left + middle + right + end)
