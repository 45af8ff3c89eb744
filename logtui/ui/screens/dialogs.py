"""Screens that lie over another: a list to choose from, and a page to read."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from logtui.ui import keys
from logtui.ui.screens.base import BaseScreen, Question
from logtui.ui.widgets.canvas import safe, wrapped
from logtui.ui.widgets.row_list import ListMover, RowList

T = TypeVar("T")


class Dialog(BaseScreen):
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 60%; }
    Dialog > Vertical {
        width: 100%; max-width: 150; height: 100%; background: $background;
        border: round $primary; border-title-style: bold; border-title-color: $foreground;
    }
    Dialog RowList { height: 1fr; margin: 0 1; }
    """

    def __init__(self, title: str) -> None:
        super().__init__()
        self.box = Vertical()
        self.box.border_title = Content(safe(title))

    def fit(self, rows: int) -> None:
        self.box.styles.height = min(self.size.height, max(rows, 2) + 3)

    def do_close(self) -> None:
        self.app.pop_screen()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self and self.is_active:
            self.do_close()


class ListPicker(Dialog, Generic[T]):
    """`items` is asked again whenever there is news, so the list may fill while it is open."""

    KEYS = keys.LIST

    def __init__(
        self,
        title: str,
        items: Callable[[], Sequence[T]],
        render: Callable[[T, int], Text],
        chosen: Callable[[T], object],
        *,
        start: int = 0,
        words: Callable[[T], str] | None = None,
        status: Callable[[], str] = str,
    ) -> None:
        super().__init__(title)
        self._items = items
        self._chosen = chosen
        self._words = words or (lambda item: render(item, 1000).plain)
        self._status = status
        self._wanted = ""
        self._filtered_by: object = None
        self._list = RowList(render)
        self._list.items, self._list.index = items(), start
        self._list.clicked = lambda _: self.do_choose()
        self.helpers = [ListMover(lambda: self._list)]

    def compose(self) -> ComposeResult:
        with self.box:
            yield self._list
            yield self.bottom

    def draw(self) -> None:
        items = self._refilter()
        self.fit(len(items))
        self._list.draw()

    def status(self) -> str:
        return " · ".join(
            filter(None, [self._wanted and f"with {self._wanted}", self._status(), self._list.position()])
        )

    def do_choose(self) -> None:
        self._refilter()
        if (item := self._list.current) is not None:
            self.do_close()
            below = self.app.screen
            assert isinstance(below, BaseScreen)
            below.perform(lambda: self._chosen(item))

    def do_search(self) -> None:
        self.ask(Question("filter", self._want, self._want, lambda: self._want("")), self._wanted)

    def _want(self, text: str) -> None:
        self._wanted, self._list.index = text, 0

    def _refilter(self) -> Sequence[T]:
        items, wanted = self._items(), self._wanted.lower()
        if self._filtered_by != (id(items), len(items), wanted):
            self._filtered_by = id(items), len(items), wanted
            self._list.items = [item for item in items if wanted in self._words(item).lower()] if wanted else items
        return items


class TextPage(Dialog):
    KEYS = keys.PAGE

    def __init__(self, title: str, lines: Callable[[int], Iterable[Text]]) -> None:
        """`lines` is given the width that there is."""
        super().__init__(title)
        self._lines = lines
        self._laid_out_for: object = None
        self._first_rows = [0]
        self.text = RowList[Text](lambda line, _: line, has_cursor=False)
        self.helpers = [ListMover(lambda: self.text)]

    def compose(self) -> ComposeResult:
        with self.box:
            yield self.text
            yield self.bottom

    def lay_out(self, version: object = None) -> None:
        width = self.text.size.width
        if width and self._laid_out_for != (width, version):
            self._laid_out_for = width, version
            lines = [wrapped(line, width, indent=4) for line in self._lines(width)]
            self._first_rows = list(accumulate(map(len, lines), initial=0))
            self.text.items = [piece for line in lines for piece in line]

    def show_line(self, index: int) -> None:
        """Scroll so that one of the lines, counted before wrapping, is near the top."""
        self.text.index = max(0, self._first_rows[min(index, len(self._first_rows) - 1)] - 2)

    def draw(self) -> None:
        self.lay_out()
        self.fit(len(self.text.items))
        self.text.draw()

    def status(self) -> str:
        return self.text.position()
