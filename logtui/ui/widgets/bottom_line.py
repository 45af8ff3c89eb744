"""The bottom line: hints, a message, or a question."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text
from textual import events
from textual.widget import Widget

from logtui.ui.widgets.canvas import Canvas, spread, styled

if TYPE_CHECKING:
    from logtui.ui.widgets.prompt import Prompt

_ALWAYS_HINTED = 3
"""The last hints, which stay when there is no room for all."""


class Hint(NamedTuple):
    keys: str
    label: str
    run: Callable[[], object]


class BottomLine(Widget):
    DEFAULT_CSS = """
    BottomLine { layout: horizontal; height: 1; background: $panel; }
    BottomLine > * { height: 1; background: $panel; }
    """

    def __init__(self) -> None:
        self._label, self._text = Canvas(), Canvas()
        super().__init__(self._label, self._text, id="bottom")
        self._label.styles.width = 0
        self.prompt: Prompt | None = None
        self._targets: list[tuple[int, Hint]] = []

    def open_prompt(self, text: str) -> None:
        from logtui.ui.widgets.prompt import Prompt

        self.prompt = Prompt(text)
        self.mount(self.prompt, after=self._label)
        self.screen.set_focus(self.prompt)

    def close_prompt(self) -> None:
        if self.prompt:
            self.screen.set_focus(None)
            self.prompt.remove()
            self.prompt = None

    def show_question(self, label: str, message: str, status: str) -> None:
        palette = self._text.palette
        aside = styled((f" {message or status} ", palette["warning" if message else "muted"]))
        self._label.styles.width = len(label) + 2
        self._text.styles.width = width = min(aside.cell_len, self.size.width * 2 // 3)
        self._targets = []
        self._label.show_text([styled((f" {label} ", palette["key"]))])
        self._text.show_text([spread(aside, Text(), width)])

    def show_hints(self, hints: Sequence[Hint], message: str, status: str) -> None:
        palette, width = self._text.palette, self.size.width
        self._label.styles.width, self._text.styles.width = 0, "1fr"
        right = styled((status and f"{status} ", palette["accent"]))
        shown = [] if message else list(hints)
        while len(shown) > 2 and sum(len(h.keys) + len(h.label) + 3 for h in shown) >= width - right.cell_len:
            del shown[max(0, len(shown) - _ALWAYS_HINTED - 1)]
        left, self._targets = styled((message and f" {message}", palette["warning"])), []
        for hint in shown:
            left += styled((f" {hint.keys}", palette["key"]), (f" {hint.label} ", palette["muted"]))
            self._targets.append((left.cell_len, hint))
        self._text.show_text([spread(left, right, width)])

    def on_click(self, event: events.Click) -> None:
        if event.button == 1 and (hint := next((hint for end, hint in self._targets if event.x < end), None)):
            hint.run()
