"""The bottom line of a screen, and the prompt that opens in it."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from logtui.ui.fitting import abbreviated, left_and_right
from logtui.ui.styled_text import styled
from logtui.ui.widgets.canvas import Canvas, ClickTargets

ALWAYS_HINTED = 3
"""How many of the last hints stay when there is no room for all."""
_EDITING_ACTIONS = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS)}


class Hint(NamedTuple):
    """A key and a word for what it does, such as `x export`. A click on it runs `action`."""

    keys: str
    label: str
    action: str

    @property
    def width(self) -> int:
        return len(self.keys) + len(self.label) + 3


class Prompt(Input):
    """A text field that takes keys in the order in which they were typed, however fast they come."""

    def __init__(self, text: str) -> None:
        super().__init__(text, select_on_focus=False, compact=True)
        self.cursor_blink = False

    async def final_value(self) -> str:
        """The text, once the keys that were typed ahead have been taken in."""
        is_drained = asyncio.Event()
        self.call_later(is_drained.set)
        await is_drained.wait()
        return self.value

    async def on_key(self, event: events.Key) -> None:
        """Run an editing key at once. Left to its binding, Backspace would be overtaken by what is typed after it."""
        if action := _EDITING_ACTIONS.get(event.key):
            event.stop()
            await self.run_action(action)


class BottomLine(Widget):
    """One line that shows key hints, a message or a question, with a status at its right end."""

    class HintClicked(Message):
        """The user has clicked on a hint."""

        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    def __init__(self) -> None:
        self._label, self._text = Canvas(), Canvas()
        super().__init__(self._label, self._text)
        self._label.styles.width = 0
        self.prompt: Prompt | None = None
        self._hints = ClickTargets[Hint]()

    def open_prompt(self, text: str) -> None:
        self.prompt = Prompt(text)
        self.mount(self.prompt, after=self._label)
        self.screen.set_focus(self.prompt)

    def close_prompt(self) -> None:
        if self.prompt:
            self.screen.set_focus(None)
            self.prompt.remove()
            self.prompt = None

    def show_question(self, label: str, message: str, status: str) -> None:
        """Show a label to the left of the prompt, and to its right the message or else the status."""
        palette = self._text.palette
        right = styled((f" {message or status} ", palette["warning" if message else "muted"]))
        right_width = min(right.cell_len, self.size.width * 2 // 3)
        self._label.styles.width, self._text.styles.width = len(label) + 2, right_width
        self._hints = ClickTargets()
        self._label.show_text([styled((f" {label} ", palette["key"]))])
        self._text.show_text([left_and_right(right, Text(), right_width)])

    def show_hints(self, hints: Sequence[Hint], message: str, status: str) -> None:
        """Show the message or else as many hints as fit, and the status."""
        palette, width = self._text.palette, self.size.width
        self._label.styles.width, self._text.styles.width = 0, "1fr"
        right = styled((f"{status} " if status else "", palette["accent"]))
        left = abbreviated(styled((f" {message}" if message else "", palette["warning"])), width - right.cell_len - 1)
        self._hints = ClickTargets()
        for hint in [] if message else _hints_that_fit(hints, width - right.cell_len):
            left += styled((f" {hint.keys}", palette["key"]), (f" {hint.label} ", palette["muted"]))
            self._hints.add(left.cell_len, hint)
        self._text.show_text([left_and_right(left, right, width)])

    def on_click(self, event: events.Click) -> None:
        if event.button == 1 and (hint := self._hints.at(event.x)):
            self.post_message(self.HintClicked(hint.action))


def _hints_that_fit(hints: Sequence[Hint], width: int) -> list[Hint]:
    kept = list(hints)
    while len(kept) > 2 and sum(hint.width for hint in kept) >= width:
        del kept[max(0, len(kept) - ALWAYS_HINTED - 1)]
    return kept
