"""Screens that lie over another: a list to choose from, and a page to read."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import Generic, TypeVar

from rich.style import Style as RichStyle
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.css.styles import RulesMap
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widget import Widget
from textual.widgets import OptionList

from logtui.ui import keys
from logtui.ui.fitting import abbreviated, wrapped
from logtui.ui.screens.base import BaseScreen
from logtui.ui.strips import highlighted, to_strip
from logtui.ui.styled_text import safe
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.commands import CursorCommands, Hint, Rank, hint
from logtui.ui.widgets.footer import Question
from logtui.ui.workspace import Workspace

T = TypeVar("T")

_FRAME_AND_FOOTER = 3
_UNCUT_WIDTH = 1000


class Dialog(CursorCommands, BaseScreen[None], ModalScreen[None]):
    """A titled box with a footer of its own. Escape or a click outside it closes it."""

    def __init__(self, workspace: Workspace, title: str, *contents: Widget, classes: str = "") -> None:
        super().__init__(workspace)
        self._box = Vertical(*contents, self.footer, classes=classes)
        self._box.border_title = Content(safe(title))

    def compose(self) -> ComposeResult:
        yield self._box

    def fit_to(self, rows: int) -> None:
        """Make the box as high as these rows need, if the screen allows."""
        self._box.styles.height = min(self.size.height, max(rows, 2) + _FRAME_AND_FOOTER)

    def hints(self) -> Iterable[Hint]:
        yield hint("close", "close", rank=Rank.ALWAYS)

    def action_close(self) -> None:
        if self.is_active:  # the second click of a double click comes after it has closed
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class _LazyRow(Visual):
    """One row of an `OptionList`, which is worded only when it comes into sight, as a list may have 100,000."""

    def __init__(self, render: Callable[[int], Text]) -> None:
        self._render = render

    def render_strips(self, width: int, height: int | None, style: Style, options: RenderOptions) -> list[Strip]:
        strip = to_strip(abbreviated(self._render(width), width))
        # A cursor with no colour is underlined, since Textual takes no `reverse` from the stylesheet.
        return [
            highlighted(strip, width, RichStyle(reverse=True))
            if style.underline
            else strip.apply_style(style.rich_style)
        ]

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return 1


class Picker(Dialog, Generic[T]):
    """A list that can be filtered, and that closes when the user chooses an item."""

    KEYS = keys.LIST
    BINDINGS = KEYS.bindings()

    def __init__(
        self,
        workspace: Workspace,
        title: str,
        items: Sequence[T],
        render: Callable[[T, int], Text],
        on_choice: Callable[[T], object],
        *,
        start: int = 0,
        classes: str = "",
    ) -> None:
        """Make a list with the cursor on the item at `start`. `items` may grow at its end while the list is open.

        `render` is given an item and the width. `on_choice` is called on behalf of the screen below.
        """
        self._options = OptionList(markup=False, compact=True)
        self._options.can_focus = False  # its own keys would ignore the user's settings
        super().__init__(workspace, title, self._options, classes=classes)
        self._items = items
        self._render_item = render
        self._on_choice = on_choice
        self._filter_text = ""
        self._listed: list[T] = []
        self._items_seen = 0
        self._start = start

    def search_text(self, item: T) -> str:
        """The text in which the filter looks for its words."""
        return self._render_item(item, _UNCUT_WIDTH).plain

    def progress(self) -> str:
        """Words on the search for more items, if there is one."""
        return ""

    def draw(self) -> None:
        self._list_new_items()
        self.fit_to(len(self._items))

    def status(self) -> str:
        is_all_in_sight = len(self._listed) <= self._options.size.height
        position = "" if is_all_in_sight else f"{(self._options.highlighted or 0) + 1:,} of {len(self._listed):,}"
        filtered = f"with {self._filter_text}" if self._filter_text and not self.footer.question else ""
        lack = "nothing matches" if self._filter_text and not self._listed else ""
        return " · ".join(filter(None, [filtered, lack, self.progress(), position]))

    def hints(self) -> Iterable[Hint]:
        yield from (hint("choose", "choose"), hint("filter", "search"), *super().hints())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Let the arrows move the cursor while the filter is typed."""
        return action in ("down", "up") or super().check_action(action, parameters)

    def move_cursor(self, rows: int) -> None:
        self._list_new_items()
        if self._listed:
            self._options.highlighted = max(0, min((self._options.highlighted or 0) + rows, len(self._listed) - 1))

    def rows_per_page(self) -> int:
        return self._options.size.height - 1

    def action_top(self) -> None:
        self.move_cursor(-len(self._items))

    def action_bottom(self) -> None:
        self.move_cursor(len(self._items))

    def action_choose(self) -> None:
        self._list_new_items()
        if self.is_active and (index := self._options.highlighted) is not None:
            self.dismiss()
            below = self.app.screen
            assert isinstance(below, BaseScreen)
            with below.handling_input():
                self._on_choice(self._listed[index])

    def action_search(self) -> None:
        self.footer.ask(Question.for_filter("filter", self._filter_text, self.set_filter))

    def set_filter(self, text: str) -> None:
        if text != self._filter_text:
            self._filter_text, self._listed, self._items_seen, self._start = text, [], 0, 0
            self._options.clear_options()

    def on_option_list_option_selected(self) -> None:
        self.action_choose()

    def _list_new_items(self) -> None:
        new, words = self._items[self._items_seen :], self._filter_text.lower().split()
        self._items_seen += len(new)
        if words:
            new = [item for item in new if all(map(self.search_text(item).lower().__contains__, words))]
        self._listed += new
        self._options.add_options(_LazyRow(partial(self._render_item, item)) for item in new)
        if self._listed and self._options.highlighted is None:
            self._options.highlighted = self._start
            self._options.call_after_refresh(self._options.scroll_to_highlight)


def open_for_one_of(
    below: BaseScreen[None],
    title: str,
    items: Sequence[T],
    render: Callable[[T], Text],
    screen_for: Callable[[T], Dialog],
    classes: str = "medium",
) -> None:
    """Open the dialog for an item over a screen, after asking which if there are several."""

    def open_for(item: T) -> None:
        below.app.push_screen(screen_for(item))

    if len(items) == 1:
        open_for(items[0])
    else:
        picker = Picker(below.workspace, title, items, lambda item, _: render(item), open_for, classes=classes)
        below.app.push_screen(picker)


class Page(Dialog):
    """A page of text that scrolls, and whose lines are wrapped to its width."""

    def __init__(self, workspace: Workspace, title: str, *below: Widget, classes: str = "") -> None:
        self._text = Canvas()
        self._scroller = VerticalScroll(self._text, can_focus=False)
        super().__init__(workspace, title, self._scroller, *below, classes=classes)
        self._wrapped_for: object = None
        self._first_rows = [0]
        """The row at which each line starts once it is wrapped, and then the number of rows."""

    @property
    def text_width(self) -> int:
        """The width of a line, which leaves room for the scrollbar."""
        return max(0, self._scroller.size.width - 2)

    def lines(self) -> Iterable[Text]:
        """The page's lines, before they are wrapped."""
        raise NotImplementedError

    def lines_version(self) -> object:
        """A value that changes whenever the page's lines do."""
        return None

    def wrap_lines(self) -> None:
        """Fill the page with its lines, if they or the width have changed since the last time."""
        width, version = self.text_width, self.lines_version()
        if width and self._wrapped_for != (width, version):
            self._wrapped_for = width, version
            lines = [wrapped(line, width, indent=4) for line in self.lines()]
            self._first_rows = list(accumulate(map(len, lines), initial=0))
            self._text.show_text(row for line in lines for row in line)

    def draw(self) -> None:
        self.wrap_lines()
        self.fit_to(self._first_rows[-1])

    def scroll_to_line(self, index: int) -> None:
        """Scroll so that one of the lines, counted before wrapping, is near the top."""
        row = self._first_rows[min(index, len(self._first_rows) - 1)]
        self._scroller.scroll_to(y=max(0, row - 2), animate=False)

    def hints(self) -> Iterable[Hint]:
        if self._first_rows[-1] > self._scroller.size.height:
            yield hint("scroll", "up", "down", rank=Rank.SPARE)
        yield from super().hints()

    def move_cursor(self, rows: int) -> None:
        self._scroller.scroll_relative(y=rows, animate=False, immediate=True)

    def rows_per_page(self) -> int:
        return self._scroller.size.height - 1

    def action_top(self) -> None:
        self.move_cursor(-self._first_rows[-1])

    def action_bottom(self) -> None:
        self.move_cursor(self._first_rows[-1])


class TextPage(Page):
    """A page that is only to be read."""

    KEYS = keys.PAGE
    BINDINGS = KEYS.bindings()

    def __init__(
        self, workspace: Workspace, title: str, lines: Callable[[int], Iterable[Text]], classes: str = ""
    ) -> None:
        """`lines` is given the page's width, and is asked again when that changes."""
        super().__init__(workspace, title, classes=classes)
        self._lines = lines

    def lines(self) -> Iterable[Text]:
        return self._lines(self.text_width)
