"""Laying items out in columns that fit a width, for the lists of causes, jobs and incidents."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from rich.cells import cell_len
from rich.text import Text
from textual.strip import Strip

from logtui.ui.styled_text import Piece, fitted, safe, styled, titled_line, wrapped
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.row_list import RowList

T = TypeVar("T")

_GAP = "  "
_GLYPH_WIDTH = 3
_MIN_FLEXIBLE_WIDTH = 8
_MAX_CELL_CHARACTERS = 600
_LONGEST_UNWRAPPED_TITLE = 110
_TITLE_ROWS = 4
_WRAPPING_WIDTH = 100


class Column(NamedTuple, Generic[T]):
    """One column of a table."""

    heading: str
    cell: Callable[[T], Piece | Text]
    width: int
    """The width that its cells need. It gets at least that of its heading."""
    drop_order: int = 0
    """If there is no room for all, the column with the highest goes first. One with 0 always stays."""
    is_flexible: bool = False
    """Whether it takes the width that the others leave, if that is less than it needs."""
    max_rows: int = 1
    is_number: bool = False


def width_of(texts: Iterable[str]) -> int:
    """The width of the longest of some texts."""
    return max((cell_len(safe(text[:_MAX_CELL_CHARACTERS])) for text in texts), default=0)


def title_column(cell: Callable[[T], Piece], items: Iterable[T], table_width: int) -> Column[T]:
    """The column of causes' titles. Unless the table is narrow, one that does not fit goes on in the next rows."""
    width = min(_LONGEST_UNWRAPPED_TITLE, width_of(cell(item)[0] for item in items))
    return Column("cause", cell, width, is_flexible=True, max_rows=_TITLE_ROWS if table_width >= _WRAPPING_WIDTH else 1)


class Table(Generic[T]):
    """The columns that there is room for, each row behind a glyph. The last column runs on to the edge."""

    def __init__(self, glyph: Callable[[T], Piece], columns: Sequence[Column[T]], width: int) -> None:
        self._glyph = glyph
        self._width = width
        self.columns = [column._replace(width=max(column.width, len(column.heading))) for column in columns]
        while self._excess() > 0 and (first_to_go := max(self.columns, key=lambda each: each.drop_order)).drop_order:
            self.columns.remove(first_to_go)
        excess = max(0, self._excess())
        self.columns = [
            column._replace(width=max(_MIN_FLEXIBLE_WIDTH, column.width - excess)) if column.is_flexible else column
            for column in self.columns
        ]

    def heading_line(self, palette: Palette, highlighted: str = "") -> Strip:
        """The headings, set into a horizontal line. `highlighted` is the one that the rows are sorted by."""
        headings = Text()
        for column in self.columns:
            heading = styled((column.heading, palette["key" if column.heading == highlighted else "muted"]))
            headings += _padded(heading, column) + Text(_GAP)
        headings.rstrip()
        # The headings are as wide as the rows, so their line is given extra room and cropped at the edge.
        return titled_line(headings, self._width + 5, palette["border"])

    def rows(self, item: T) -> list[Text]:
        """An item's row, and further ones if a column wraps."""
        cells = [self._cell_lines(column, item) for column in self.columns]
        glyph, style = self._glyph(item)
        rows = []
        for number in range(max(map(len, cells))):
            pieces = (
                _padded(lines[number] if number < len(lines) else Text(), column)
                for column, lines in zip(self.columns, cells, strict=True)
            )
            rows.append(styled((f" {glyph if number == 0 else ' '} ", style)) + Text(_GAP).join(pieces))
        return rows

    def height_of(self, item: T) -> int:
        return max((len(self._cell_lines(column, item)) for column in self.columns if column.max_rows > 1), default=1)

    def _excess(self) -> int:
        return _GLYPH_WIDTH + sum(column.width + len(_GAP) for column in self.columns) - len(_GAP) - self._width

    def _cell_lines(self, column: Column[T], item: T) -> list[Text]:
        cell = column.cell(item)
        text = cell if isinstance(cell, Text) else styled((cell[0][:_MAX_CELL_CHARACTERS], cell[1]))
        if column.max_rows > 1:
            return [fitted(line, column.width) for line in wrapped(text, column.width, column.max_rows)]
        return [text if column is self.columns[-1] else fitted(text, column.width)]


class TableList(RowList[T]):
    """A list that is shown as a table. Its `headings` are a widget of their own, to be placed above it."""

    def __init__(self) -> None:
        super().__init__(lambda item, _: self._table.rows(item) if self._table else [])
        self.headings = Canvas(classes="headings")
        self._table: Table[T] | None = None
        self._laid_out_items = self.items
        self._made_from: tuple[object, ...] = ()

    def lay_out(
        self, make_table: Callable[[], Table[T]], made_from: tuple[object, ...] = (), highlighted: str = ""
    ) -> None:
        """Make the table anew if the items, the palette, the width or anything that it is `made_from` has changed."""
        made_from = self.palette, self.app.size.width, *made_from
        if self._table is None or self.items is not self._laid_out_items or made_from != self._made_from:
            self._table, self._laid_out_items, self._made_from = make_table(), self.items, made_from
        self.headings.show([self._table.heading_line(self.palette, highlighted)])

    def draw_within(self, max_rows: int) -> int:
        """Take the height that the items need, up to a limit, and draw them. Return that height."""
        needed = sum(map(self._table.height_of, self.items[:max_rows])) if self._table else 0
        height = max(1, min(needed, max_rows))
        if self.styles.height is None or self.styles.height.value != height:
            self.styles.height = height
        self.draw(height)
        return height


def _padded(text: Text, column: Column[T]) -> Text:
    padding = Text(" " * (column.width - text.cell_len))
    return padding + text if column.is_number else text + padding
