"""What all screens have: commands, a bottom line for hints and messages, and a prompt."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, cast

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Input

from logtui.errors import LogtuiError
from logtui.reading.patience import StalledError
from logtui.ui import keys
from logtui.ui.canvas import Canvas, spread, styled
from logtui.ui.themes import Palette
from logtui.view.pump import Pump, Task
from logtui.view.request import Request

_MESSAGE_SECONDS = 10
_STALLED = "The disk does not answer; the keys still work, and q quits"


class Host(Protocol):
    """The application, as its screens see it."""

    palette: Palette
    pump: Pump
    request: Request

    def retask(self) -> None: ...

    def choose_theme(self) -> None: ...

    def show_help(self, commands: keys.Commands) -> None: ...


@dataclass
class Question:
    label: str
    answered: Callable[[str], object]
    changed: Callable[[str], object] = lambda _: None
    cancelled: Callable[[], object] = lambda: None
    toggled: Callable[[str], object] = lambda _: None
    """Ctrl+R was pressed."""


class _Prompt(Input):
    async def on_key(self, event: events.Key) -> None:
        """Edit at once. Left to its bindings, Backspace would be overtaken by what is typed after it."""
        for binding in self._bindings.key_to_bindings.get(event.key, [])[:1]:
            event.stop()
            await self.run_action(binding.action)


class _Hints(Canvas):
    targets: Sequence[tuple[int, str]] = ()
    """The column at which each hint ends, and its command."""

    def on_click(self, event: events.Click) -> None:
        if event.button == 1 and (command := next((command for end, command in self.targets if event.x < end), None)):
            cast(BaseScreen, self.screen).action_command(command)


class BaseScreen(Screen[None], inherit_bindings=False):
    """A command with the id `x` is the method `do_x` of the screen, or of one of its `helpers`."""

    AUTO_FOCUS = ""
    ALLOW_SELECT = False
    KEYS: ClassVar[keys.Commands]
    DEFAULT_CSS = """
    BaseScreen { overflow: hidden; }
    BaseScreen #bottom { height: 1; background: $panel; }
    BaseScreen #bottom > * { height: 1; background: $panel; }
    BaseScreen #label, BaseScreen Input { display: none; }
    BaseScreen #hints { width: 1fr; }
    BaseScreen #bottom Input, BaseScreen #bottom Input:focus { width: 1fr; border: none; padding: 0; background-tint: 0%; }
    """

    def __init_subclass__(cls) -> None:
        if "KEYS" in vars(cls):
            asking = {"enter": "answer", "escape": "cancel", "ctrl+r": "toggle_answer"}
            cls.BINDINGS = [*keys.bindings(cls.KEYS), *(Binding(k, a, priority=True) for k, a in asking.items())]
        super().__init_subclass__(inherit_bindings=False)

    def __init__(self) -> None:
        super().__init__()
        self.helpers: Sequence[object] = ()
        self.background_task: Task | None = None
        self.question: Question | None = None
        self._message = ""
        self._message_until = 0.0
        self._is_stalled = False
        self._label, self._hints = Canvas(id="label"), _Hints(id="hints")
        self._input = _Prompt(select_on_focus=False, compact=True)
        self._input.cursor_blink = False

    @property
    def host(self) -> Host:
        return cast(Host, self.app)

    @property
    def palette(self) -> Palette:
        return self.host.palette

    def bottom_line(self) -> ComposeResult:
        yield Horizontal(self._label, self._input, self._hints, id="bottom")

    def draw(self) -> None:
        """Bring the widgets up to date. Subclasses do the work."""

    def status(self) -> str:
        """What stands at the right end of the bottom line."""
        return ""

    def redraw(self) -> None:
        if not self.is_mounted or not self.size:
            return
        self._is_stalled = False
        try:
            self.draw()
        except StalledError:
            self._is_stalled = True
        self._draw_bottom_line()

    def tick(self) -> None:
        """Once a second."""
        if self._is_stalled:
            self.redraw()
        if time.monotonic() > self._message_until:
            self._message = ""
        self._draw_bottom_line()

    def say(self, message: str) -> None:
        """Show a message until the next command, or for a while."""
        self._message, self._message_until = message, time.monotonic() + _MESSAGE_SECONDS

    def ask(self, question: Question, text: str = "") -> None:
        self.question = question
        self._label.display = self._input.display = True
        with self._input.prevent(Input.Changed):
            self._input.value = text
        self._input.cursor_position = len(text)
        self.set_focus(self._input)

    def handler(self, command: str) -> Callable[[], object] | None:
        return next(filter(None, (getattr(owner, f"do_{command}", None) for owner in (*self.helpers, self))), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return (action == "command") == (self.question is None)

    def action_command(self, command: str) -> None:
        if self.question is None and (handler := self.handler(command)):
            self.perform(handler)

    def perform(self, action: Callable[[], object]) -> None:
        """Do what the user asked for, and show the result or what stood in its way."""
        self._message = ""
        self.host.pump.hush()
        try:
            action()
        except LogtuiError as error:
            self.say(str(error))
        except StalledError:
            self.say(_STALLED)
        self.app.screen.redraw() if isinstance(self.app.screen, BaseScreen) else self.redraw()

    async def action_answer(self) -> None:
        # What was typed ahead may still be waiting in the input's queue.
        typed = asyncio.Event()
        self._input.call_later(typed.set)
        await typed.wait()
        if question := self._close_question():
            self.perform(lambda: question.answered(self._input.value))

    def action_cancel(self) -> None:
        if question := self._close_question():
            self.perform(question.cancelled)

    def action_toggle_answer(self) -> None:
        if question := self.question:
            self.perform(lambda: question.toggled(self._input.value))

    def on_input_changed(self, event: Input.Changed) -> None:
        if question := self.question:
            self.perform(lambda: question.changed(event.value))

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def do_quit(self) -> None:
        self.app.exit()

    def do_theme(self) -> None:
        self.host.choose_theme()

    def do_help(self) -> None:
        self.host.show_help(self.KEYS)

    def _close_question(self) -> Question | None:
        question, self.question = self.question, None
        self._label.display = self._input.display = False
        self.set_focus(None)
        return question

    def _draw_bottom_line(self) -> None:
        palette = self.palette
        message = _STALLED if self._is_stalled else self._message
        if not message and (seconds := self.host.pump.stuck_seconds) > 3:
            message = f"Waiting for the disk, {seconds:.0f} s so far"
        width = (self._hints.parent.size.width if isinstance(self._hints.parent, Horizontal) else 0) or self.size.width
        if self.question:
            self._label.styles.width = len(self.question.label) + 2
            self._label.show_text([styled((f" {self.question.label} ", palette["key"]))])
            aside = styled((f" {message or self.status()} ", palette["warning" if message else "muted"]))
            self._hints.styles.width = aside_width = min(aside.cell_len, width * 2 // 3)
            self._hints.targets = ()
            self._hints.show_text([spread(aside, Text(), aside_width)])
            return
        self._hints.styles.width = "1fr"
        status = styled((self.status() and f"{self.status()} ", palette["accent"]))
        self._hints.targets = ()
        left = styled((f" {message}", palette["warning"])) if message else self._hint_text(width - status.cell_len - 1)
        self._hints.show_text([spread(left, status, width)])

    def _hint_text(self, width: int) -> Text:
        hints = list(self._hint_list())
        while len(hints) > 2 and sum(len(key) + len(label) + 3 for key, label, _ in hints) > width:
            del hints[-4 if len(hints) > 3 else 0]  # export, help and quit stay
        text, targets = Text(), []
        for key, label, command in hints:
            text += styled((f" {key}", self.palette["key"]), (f" {label} ", self.palette["muted"]))
            targets.append((text.cell_len, command))
        self._hints.targets = targets
        return text

    def _hint_list(self) -> Iterator[tuple[str, str, str]]:
        hinted = [command for command in keys.flat(self.KEYS) if command.hint and self.handler(command.id)]
        for label in dict.fromkeys(command.hint for command in hinted):
            commands = [command for command in hinted if command.hint == label]
            names = " ".join(keys.key_names(command, self.host.request.settings.keys)[0] for command in commands)
            yield names, label, commands[-1].id
