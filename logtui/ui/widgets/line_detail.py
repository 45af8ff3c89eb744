"""The lines under the panes that show the cursor's line in full."""

from collections.abc import Iterator

from rich.cells import chop_cells
from rich.text import Text

from logtui.support import formatting, limits
from logtui.text.query import SearchQuery
from logtui.ui.styled_text import highlight_spans, safe, styled
from logtui.ui.widgets.canvas import Canvas
from logtui.view.log_view import LogView
from logtui.view.merged_view import PaneView
from logtui.view.rows import Row


class LineDetail(Canvas):
    """The cursor's whole line as the file has it, or what the fold under the cursor holds."""

    def draw(self, view: PaneView | None, row: Row | None, query: SearchQuery | None, fold_key: str) -> None:
        text = self._describe(*view.source_of(row), query, fold_key) if view and row else Text()
        self.show_text(_cut_into_lines(text, self.app.size.width - 2), min_height=2)

    def _describe(self, view: LogView, row: Row, query: SearchQuery | None, fold_key: str) -> Text:
        palette, (width, height) = self.palette, self.app.size
        if row.is_folded and row.fold:
            contents = view.describe(row.fold)[:600]
            words = f"Lines {row.first:,} to {row.last:,}: {contents}. {fold_key} opens them."
            return styled((words, palette["muted"]))
        original = safe(formatting.shorten(view.log.index.original(row.first), limits.LINE_CHARACTERS))
        max_lines = max(3, height // 5)
        text = styled((formatting.shorten(original, (width - 2) * max_lines), palette["text"]))
        if query:
            highlight_spans(text, query.spans(text.plain), palette["match"])
        return text


def _cut_into_lines(text: Text, width: int) -> Iterator[Text]:
    """The text cut at exactly this width, and not at spaces, so that it can be read character for character."""
    start = 0
    for piece in chop_cells(text.plain, max(2, width)):
        end = start + len(piece)
        yield Text(" ") + text[start:end]
        start = end
