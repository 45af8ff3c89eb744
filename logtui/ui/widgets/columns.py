"""Laying items out in columns that fit a width, for every table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Generic, TypeVar

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from logtui.ui.fitting import abbreviated, wrapped
from logtui.ui.styled_text import Piece, safe, styled
from logtui.ui.themes import Palette

T = TypeVar("T")

_GAP = 2
_GLYPH_WIDTH = 3
_MAX_CELL_CHARACTERS = 600
_MIN_TITLE_WIDTH = 8
_LONGEST_TITLE = 110
_MAX_TITLE_ROWS = 4
_NARROW = 100
_TICKING_WIDTH = len("59m59s")
_MEASURED_ITEMS = 500
"""How many items at each end of a long table, and how many between, decide the widths of its columns."""


@dataclass(frozen=True, eq=False)
class Column(Generic[T]):
    """One column of a table."""

    heading: str
    text: Callable[[T], str]
    style: Style | Callable[[T], Style]
    drop_order: int = 0
    """If not all columns fit, the column with the highest number goes first. A column with 0 always stays."""
    max_width: int = _LONGEST_TITLE
    is_number: bool = False
    is_title: bool = False
    """Whether the column takes the width that the others leave and, unless the table is narrow, is never cut."""
    render: Callable[[T, int], Text] | None = None
    """A function that draws a cell in place of its plain `text`, given the item and the width that is left."""
    ticks: bool = False
    """Whether its text is a length of time that grows by itself. It must stand before any title, and not be last."""
    spills: bool = False
    """Whether its words go on a line below the item's if the column does not fit."""


def width_of(texts: Iterable[str]) -> int:
    """The width of the longest of some texts."""
    return max((cell_len(safe(text[:_MAX_CELL_CHARACTERS])) for text in set(texts)), default=0)


def _spread(items: Sequence[T]) -> Sequence[T]:
    if len(items) <= 3 * _MEASURED_ITEMS:
        return items
    return [*items[:_MEASURED_ITEMS], *items[:: len(items) // _MEASURED_ITEMS], *items[-_MEASURED_ITEMS:]]


def _style_of(column: Column[T], item: T) -> Style:
    return column.style if isinstance(column.style, Style) else column.style(item)


def _with_heading(column: Column[T], item: T) -> Text:
    """A cell that stands away from its column, after that column's heading. Empty if it has no words."""
    words = column.text(item)[:_MAX_CELL_CHARACTERS]
    return styled((f"{column.heading} ", Style(dim=True)), (words, _style_of(column, item))) if words else Text()


class TableLayout(Generic[T]):
    """The columns of a table at one width: those that have text and room. A row's last words reach to the edge."""

    def __init__(
        self, glyph: Callable[[T], Piece], columns: Sequence[Column[T]], items: Sequence[T], width: int
    ) -> None:
        """`glyph` gives the symbol that starts an item's row."""
        self._glyph = glyph
        self._width = width
        measured = _spread(items)
        needed = ((column, width_of(map(column.text, measured))) for column in columns)
        self._widths = {
            each: max(min(need, each.max_width), len(each.heading), _TICKING_WIDTH * each.ticks)
            for each, need in needed
            if need
        }
        """The columns that are shown, in order, each with its width."""
        filled = list(self._widths)
        while self._excess() and (last_order := max(each.drop_order for each in self._widths)):
            first_to_go = next(each for each in self._widths if each.drop_order == last_order)
            alike = [each for each in self._widths if each.spills and each.drop_order == last_order]
            for column in alike if first_to_go.spills else [first_to_go]:
                del self._widths[column]
        self._spilt = [each for each in filled if each.spills and each not in self._widths]
        self._dropped = [each for each in filled if not each.spills and each not in self._widths]
        for column in self._widths:
            if column.is_title:
                self._widths[column] = max(_MIN_TITLE_WIDTH, self._widths[column] - self._excess())

    def headings(self, palette: Palette, highlighted: str) -> Text:
        """The row of headings. `highlighted` is the one that the rows are sorted by."""
        headings = Text(" " * _GLYPH_WIDTH)
        for column in self._widths:
            heading = styled((column.heading, palette["key" if column.heading == highlighted else "label"]))
            headings += self._padded(heading, column)
        headings.rstrip()
        return headings

    def rows(self, item: T) -> list[Text]:
        """An item's row. A title that is too long for its column takes the rest, and the later columns go below."""
        glyph, style = self._glyph(item)
        rows = [styled((f" {glyph} ", style))]
        for column in self._widths:
            indent = rows[-1].cell_len
            *overlong, last = self._cell_lines(column, item, room=self._width - indent)
            for line in overlong:
                rows[-1:] = [rows[-1] + line, Text(" " * indent)]
            rows[-1] += self._padded(last, column)
        rows[-1].rstrip()
        return [*rows, *self._spilt_rows(item)]

    def dropped_cells(self, item: T) -> Text:
        """An item's words in the columns that there is no room for, the most wanted first."""
        columns = sorted(self._dropped, key=lambda column: column.drop_order)
        return Text(" " * _GAP).join(filter(None, (_with_heading(column, item) for column in columns)))

    def ticking_cells(self, item: T) -> Iterator[tuple[int, Piece]]:
        """The present text of each of an item's cells that tick, with the position at which it starts."""
        start = _GLYPH_WIDTH
        for column, width in self._widths.items():
            if column.ticks:
                yield start, (column.text(item).rjust(width), _style_of(column, item))
            start += width + _GAP

    def _spilt_rows(self, item: T) -> list[Text]:
        """The words of an item's columns that do not fit, each after its heading, on as many lines as they need."""
        rows: list[Text] = []
        for column in self._spilt:
            if cell := _with_heading(column, item):
                if not rows or rows[-1].cell_len + cell.cell_len > self._width:
                    rows.append(Text(" " * (_GLYPH_WIDTH + 2 * _GAP)))
                rows[-1] += cell + Text(" " * _GAP)
        return rows

    def _excess(self) -> int:
        """By how much the columns are wider than the table."""
        return max(0, _GLYPH_WIDTH + sum(width + _GAP for width in self._widths.values()) - _GAP - self._width)

    def _cell_lines(self, column: Column[T], item: T, room: int) -> list[Text]:
        """A cell's lines: any that are too long for its column and reach to the edge, and then the one that fits."""
        if column.render:
            return [column.render(item, room)]
        text = styled((column.text(item)[:_MAX_CELL_CHARACTERS], _style_of(column, item)))
        width = self._widths[column]
        if text.cell_len <= width:
            return [text]
        _, *later = dropwhile(lambda each: each is not column, self._widths)
        if not (later and (column.is_title or any(each.ticks or each.text(item) for each in later))):
            return [abbreviated(text, room)]
        if not column.is_title or self._width < _NARROW:
            return [abbreviated(text, width)]
        lines = wrapped(text, room, _MAX_TITLE_ROWS)
        return lines if lines[-1].cell_len <= width else [*lines, Text()]

    def _padded(self, text: Text, column: Column[T]) -> Text:
        """A cell's text at its column's width, with the gap to the next."""
        padding = Text(" " * (self._widths[column] - text.cell_len))
        return (padding + text if column.is_number else text + padding) + Text(" " * _GAP)
