"""The line above the panes that lists the filters that are on."""

from textual import events
from textual.message import Message

from logtui.support import formatting
from logtui.ui.fitting import fitted
from logtui.ui.styled_text import styled
from logtui.ui.widgets.canvas import Canvas, ClickTargets
from logtui.view.filters import Filter, Include
from logtui.view.log_view import ViewOptions


class FilterBar(Canvas):
    """A label for each filter, which a click takes off. With no filter, it takes no room."""

    class FilterClicked(Message):
        """The user has clicked on this filter's label."""

        def __init__(self, line_filter: Filter) -> None:
            super().__init__()
            self.line_filter = line_filter

    def __init__(self, unfilter_key: str) -> None:
        super().__init__()
        self._unfilter_key = unfilter_key
        self._labels = ClickTargets[Filter]()

    def draw(self, options: ViewOptions, width: int) -> None:
        palette = self.palette
        self._labels = ClickTargets()
        if not options.filters:
            self.show_text([])
            return
        text = styled(("  Filters  ", palette["label"]))
        for line_filter in options.filters:
            label = f" {formatting.shorten(str(line_filter), 40)} × "
            text += styled((label, palette["accent"] + palette["cursor"]), (" ", palette["text"]))
            self._labels.add(text.cell_len, line_filter)
        context = f"{formatting.count(options.context_lines, 'line')} of context · " if options.context_lines else ""
        whole = "tracebacks stay whole · " if any(isinstance(each, Include) for each in options.filters) else ""
        text += styled((f"{whole}{context}{self._unfilter_key} takes one off", palette["muted"]))
        self.show_text([fitted(text, width)])

    def on_click(self, event: events.Click) -> None:
        if (line_filter := self._labels.at(event.x)) is not None:
            self.post_message(self.FilterClicked(line_filter))
