"""What all screens have: commands, a bottom line for hints and messages, and a prompt."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Protocol, cast

from textual.binding import Binding
from textual.geometry import Size
from textual.screen import Screen

from logtui.errors import LogtuiError
from logtui.sources.read_timeout import StalledError
from logtui.ui import keys
from logtui.ui.themes import Palette
from logtui.ui.widgets.bottom_line import BottomLine, Hint
from logtui.ui.widgets.canvas import Canvas
from logtui.view.request import UserRequest
from logtui.view.worker import BackgroundWorker, Task

if TYPE_CHECKING:
    from textual.widgets import Input

_MESSAGE_SECONDS = 10
_STALLED = "The disk does not answer; the keys still work, and q quits"


class Host(Protocol):
    """The application, as its screens see it."""

    palette: Palette
    worker: BackgroundWorker
    request: UserRequest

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
    check: Callable[[str], object] = lambda _: None
    """Raises `LogtuiError` for an answer that is to be mended, and then the prompt stays open."""


class BaseScreen(Screen[None], inherit_bindings=False):
    """A command with the id `x` is the method `do_x` of the screen, or of one of its `helpers`."""

    AUTO_FOCUS = ""
    ALLOW_SELECT = False
    KEYS: ClassVar[keys.Commands]
    DEFAULT_CSS = "BaseScreen { overflow: hidden; }"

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
        self._sizes: list[Size] = []
        self._is_stalled = False
        self.bottom = BottomLine()

    @property
    def host(self) -> Host:
        return cast(Host, self.app)

    @property
    def palette(self) -> Palette:
        return self.host.palette

    def draw(self) -> None:
        """Bring the widgets up to date. Subclasses do the work."""

    def status(self) -> str:
        """What stands at the right end of the bottom line."""
        return ""

    def redraw(self) -> None:
        if not self.is_mounted or not self.size:
            return
        self._is_stalled, self._sizes = False, self._measure()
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
        self.bottom.open_prompt(text)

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
        self.host.worker.yield_to_screen()
        try:
            action()
        except LogtuiError as error:
            self.say(str(error))
        except StalledError:
            self.say(_STALLED)
        (self.app.screen if isinstance(self.app.screen, BaseScreen) else self).redraw()

    async def action_answer(self) -> None:
        text = await self.bottom.prompt.typed() if self.bottom.prompt else ""

        def answer(question: Question) -> None:
            question.check(text)
            self._close_question()
            question.answered(text)

        if self.question:
            self.perform(partial(answer, self.question))

    def action_cancel(self) -> None:
        if question := self._close_question():
            self.perform(question.cancelled)

    def action_toggle_answer(self) -> None:
        if (question := self.question) and (prompt := self.bottom.prompt):
            self.perform(lambda: question.toggled(prompt.value))

    def on_input_changed(self, event: "Input.Changed") -> None:
        if (question := self.question) and event.input is self.bottom.prompt:
            self.perform(lambda: question.changed(event.value))

    def on_resize(self) -> None:
        """Each widget reports its own change of size, but one drawing serves them all."""
        if self._sizes != self._measure():
            self.redraw()

    def on_screen_resume(self) -> None:
        if self._sizes:
            self.redraw()

    def _measure(self) -> list[Size]:
        return [self.size, *(canvas.size for canvas in self.walk_children(Canvas))]

    def do_quit(self) -> None:
        self.app.exit()

    def do_theme(self) -> None:
        self.host.choose_theme()

    def do_help(self) -> None:
        self.host.show_help(self.KEYS)

    def _close_question(self) -> Question | None:
        question, self.question = self.question, None
        self.bottom.close_prompt()
        return question

    def _draw_bottom_line(self) -> None:
        message = _STALLED if self._is_stalled else self._message
        if not message and (seconds := self.host.worker.stuck_seconds) > 3:
            message = f"Waiting for the disk, {seconds:.0f} s so far"
        if self.question:
            self.bottom.show_question(self.question.label, message, self.status())
        else:
            self.bottom.show_hints(list(self.hints()), message, self.status())

    def hints(self) -> Iterator[Hint]:
        hinted = [command for command in keys.flat(self.KEYS) if command.hint and self.handler(command.id)]
        for label in dict.fromkeys(command.hint for command in hinted):
            commands = [command for command in hinted if command.hint == label]
            names = " ".join(keys.key_names(command, self.host.request.settings.keys)[0] for command in commands)
            yield Hint(names, label, partial(self.action_command, commands[-1].id))
