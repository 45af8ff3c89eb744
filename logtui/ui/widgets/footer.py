"""The last line of a screen, and the prompt that opens in it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from logtui.ui.fitting import abbreviated, left_and_right
from logtui.ui.keys import PALETTE_KEY, Keymap
from logtui.ui.styled_text import styled
from logtui.ui.widgets.canvas import Canvas, ClickTargets
from logtui.ui.widgets.commands import Hint, Rank

PALETTE = "palette"
"""The id by which a hint names the command palette, which is in no keymap."""
_MESSAGE_SECONDS = 8
_EDITING_ACTIONS = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS)}


@dataclass
class Question:
    """A request for a line of text. Each callback but `on_cancel` is given the text as it then stands."""

    label: str
    on_answer: Callable[[str], object]
    text: str = ""
    """What the prompt has in it when it opens."""
    on_change: Callable[[str], object] = lambda _: None
    on_cancel: Callable[[], object] = lambda: None
    on_toggle: Callable[[str], object] = lambda _: None
    """The callback for Ctrl+R."""
    validate: Callable[[str], object] = lambda _: None
    """A check of the answer. If it raises `LogtuiError`, the prompt stays open for the answer to be mended."""

    @classmethod
    def for_filter(cls, label: str, text: str, set_filter: Callable[[str], object]) -> "Question":
        """A question whose text filters a list as it is typed. Cancelling takes the filter off."""
        return cls(label, set_filter, text, on_change=set_filter, on_cancel=lambda: set_filter(""))


class Ask(Message):
    """A widget has a question for its screen's footer."""

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question


class Tell(Message):
    """A widget has something to say in its screen's footer."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text


class Prompt(Input):
    """A text field that takes keys in the order in which they were typed, however fast they come."""

    def __init__(self, text: str) -> None:
        super().__init__(text, select_on_focus=False, compact=True)
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        """Run an editing key at once. Left to its binding, Backspace would be overtaken by what is typed after it."""
        if action := _EDITING_ACTIONS.get(event.key):
            event.stop()
            await self.run_action(action)


class Footer(Widget):
    """One line that shows key hints, a message or a question, with a status at its right end."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,ctrl+j", "submit", priority=True),  # an Enter that is typed while logtui starts comes as Ctrl+J
        Binding("escape", "cancel", priority=True),
        Binding("ctrl+r", "toggle_question", priority=True),
    ]

    class HintClicked(Message):
        """The user has clicked on the hint of a command."""

        def __init__(self, command_id: str) -> None:
            super().__init__()
            self.command_id = command_id

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self.question: Question | None = None
        self.prompt: Prompt | None = None
        self._keymap = keymap
        self._label = Canvas()
        self._text = Canvas()
        self._hints = ClickTargets[Hint | None]()
        self._message = ""
        self._message_expiry = 0.0
        self._drawn_for: object = None

    @property
    def message(self) -> str:
        return self._message if time.monotonic() < self._message_expiry else ""

    def compose(self) -> ComposeResult:
        yield self._text

    def tell(self, message: str) -> None:
        """Show a message until the next one, or for a while."""
        self._message, self._message_expiry = message, time.monotonic() + _MESSAGE_SECONDS

    def ask(self, question: Question) -> None:
        self._close_prompt()
        self.question, self.prompt, self._label = question, Prompt(question.text), Canvas()
        self.mount(self._label, self.prompt, before=self._text)

    def draw(self, hints: Iterable[Hint], message: str, status: str) -> None:
        """Show the question, or else any message and as many hints as fit."""
        hints, label = list(hints), self.question.label if self.question else None
        inputs = hints, message, status, label, self._label, self.size.width, self._text.palette
        if inputs == self._drawn_for:
            return
        self._drawn_for, self._hints = inputs, ClickTargets()
        if label is None:
            self._draw_hints(hints, message, status)
        else:
            self._draw_question(label, message, status)

    def action_submit(self) -> None:
        if (question := self.question) and self.prompt:
            text = self.prompt.value
            question.validate(text)
            self._close_prompt()
            question.on_answer(text)

    def action_cancel(self) -> None:
        if question := self.question:
            self._close_prompt()
            question.on_cancel()

    def action_toggle_question(self) -> None:
        if self.question and self.prompt:
            self.question.on_toggle(self.prompt.value)

    def action_change(self) -> None:
        if self.question and self.prompt:
            self.question.on_change(self.prompt.value)

    async def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.prompt:
            await self.run_action("change")

    def on_click(self, event: events.Click) -> None:
        if event.button == 1 and (hint := self._hints.at(event.x)):
            self.post_message(self.HintClicked(hint.command_ids[-1]))

    def _close_prompt(self) -> None:
        if self.prompt:
            self.screen.set_focus(None)
            self.remove_children([self._label, self.prompt])
        self.question = self.prompt = None

    def _draw_question(self, label: str, message: str, status: str) -> None:
        """Show the label to the left of the prompt, and to its right the message or else the status."""
        palette = self._text.palette
        right = styled((f" {message or status} ", palette["warning" if message else "muted"]))
        right_width = min(right.cell_len, self.size.width * 2 // 3)
        self._label.styles.width, self._text.styles.width = len(label) + 2, right_width
        self._label.show_text([styled((f" {label} ", palette["key"]))])
        self._text.show_text([left_and_right(right, Text(), right_width)])

    def _draw_hints(self, hints: list[Hint], message: str, status: str) -> None:
        palette, width = self._text.palette, self.size.width
        self._text.styles.width = "1fr"
        right = styled((f" {status} " if status else "", palette["accent"]))
        left = abbreviated(styled((f" {message} " if message else "", palette["warning"])), width - right.cell_len)
        room = width - right.cell_len
        # The last hint's closing space may fall off the end, which lets one more hint in at 80 columns.
        fitting = self._with_hints(left, hints, room if status else room + 1)
        fitting.truncate(room)
        self._text.show_text([fitting + right])

    def _with_hints(self, line: Text, hints: list[Hint], width: int) -> Text:
        """The line filled to a width with the hints that fit, by rank. Those that always stay are at the right end."""
        palette = self._text.palette
        texts = {
            hint: styled((f" {keys}", palette["key"]), (f" {hint.label} ", palette["text"]))
            for hint in sorted(hints, key=lambda hint: hint.rank)
            if (keys := self._keys_of(hint))
        }
        while (gap := width - sum(text.cell_len for text in (line, *texts.values()))) < 0 and texts:
            droppable = [hint for hint in texts if hint.rank is not Rank.ALWAYS]
            del texts[droppable[-1] if droppable else next(iter(texts))]
        self._hints.add(line.cell_len, None)
        for hint, text in texts.items():
            if hint.rank is Rank.ALWAYS and gap:
                line, gap = line + Text(" " * gap), 0
                self._hints.add(line.cell_len, None)
            line += text
            self._hints.add(line.cell_len, hint)
        return line + Text(" " * gap)

    def _keys_of(self, hint: Hint) -> str:
        if hint.command_ids == (PALETTE,):
            return PALETTE_KEY
        return " ".join(key for each in hint.command_ids for key in self._keymap.all_keys(each)[:1])
