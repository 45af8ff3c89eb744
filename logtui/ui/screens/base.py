"""The base of every screen: redrawing, messages to the user, and questions in the bottom line."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual import events, getters
from textual.app import ComposeResult
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import Input

from logtui.sources.read_timeout import StalledError
from logtui.support import formatting
from logtui.support.background import BackgroundTask, Steps
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.bottom_line import BottomLine, Hint
from logtui.ui.widgets.canvas import Canvas

if TYPE_CHECKING:
    from logtui.ui.app import LogtuiApp

ResultT = TypeVar("ResultT")
T = TypeVar("T")

_MESSAGE_SECONDS = 10
_SLOW_DISK_SECONDS = 3


@dataclass
class Question:
    """A request for a line of text. Each callback but `on_cancel` is given the text as it then stands."""

    label: str
    on_answer: Callable[[str], object]
    on_change: Callable[[str], object] = lambda _: None
    on_cancel: Callable[[], object] = lambda: None
    on_toggle: Callable[[str], object] = lambda _: None
    """The callback for Ctrl+R."""
    validate: Callable[[str], object] = lambda _: None
    """A check of the answer. If it raises `LogtuiError`, the prompt stays open for the answer to be mended."""


class BaseScreen(Screen[ResultT], inherit_bindings=False):
    """A screen with a bottom line, which `draw` brings up to date after each command and whenever there is new data.

    A command that cannot be carried out raises `LogtuiError`, whose message is shown in the bottom line.
    """

    AUTO_FOCUS = ""
    ALLOW_SELECT = False
    KEYS: ClassVar[keys.CommandGroups]
    """The screen's commands, for its bindings, its hints, the help and the command palette."""

    if TYPE_CHECKING:
        app = getters.app(LogtuiApp)

    def __init__(self) -> None:
        super().__init__()
        self.background_tasks: list[BackgroundTask[object]] = []
        """The tasks that the reading thread works on while this screen is open, the most urgent first."""
        self._started_task: BackgroundTask[object] | None = None
        self.question: Question | None = None
        self.bottom_line = BottomLine()
        self._message = ""
        self._message_expiry = 0.0
        self._drawn_sizes: list[Size] = []
        self._is_stalled = False

    @property
    def palette(self) -> Palette:
        return self.app.palette

    @cached_property
    def keymap(self) -> keys.Keymap:
        return keys.Keymap(self.KEYS, self.app.request.settings.keys)

    def draw(self) -> None:
        """Bring the widgets above the bottom line up to date."""
        raise NotImplementedError

    def status(self) -> str:
        """The text for the right end of the bottom line."""
        return ""

    def hints(self) -> list[Hint]:
        """The hints for the bottom line. Commands with the same label share one, as in `[ ] attempt`."""
        by_label: dict[str, list[str]] = {}
        for command in keys.flat(self.KEYS):
            if command.hint and self.check_action(command.id, ()):
                by_label.setdefault(command.hint, []).append(command.id)
        return [self.hint(label, *command_ids) for label, command_ids in by_label.items()]

    def hint(self, label: str, *command_ids: str) -> Hint:
        """A hint with the first key of each command. It is not shown if the commands have no keys."""
        first_keys = (key for each in command_ids for key in self.keymap.all_keys(each)[:1])
        return Hint(" ".join(first_keys), label, command_ids[-1])

    def redraw(self) -> None:
        if not self.is_mounted or not self.size:
            return
        self._is_stalled, self._drawn_sizes = False, self._sizes()
        try:
            self.draw()
        except StalledError:
            self._is_stalled = True
        self._draw_bottom_line()

    def tick(self) -> None:
        """Update what changes with time alone. The application calls it once a second."""
        if self._is_stalled:
            self.redraw()
        if time.monotonic() > self._message_expiry:
            self._message = ""
        self._draw_bottom_line()

    @contextmanager
    def handling_input(self) -> Iterator[None]:
        """Wrap the response to a key or click: show why it failed, if it does, and then redraw the top screen.

        The application puts it around every action, so only message handlers and callbacks need it.
        """
        self._message = ""
        self.app.worker.yield_to_screen()
        try:
            yield
        except LogtuiError as error:
            self.show_message(str(error))
        except StalledError:
            self.show_message(self._stalled_message)
        top = self.app.screen
        (top if isinstance(top, BaseScreen) else self).redraw()

    def show_message(self, message: str) -> None:
        """Show a message in the bottom line until the next command, or for a while."""
        self._message, self._message_expiry = message, time.monotonic() + _MESSAGE_SECONDS

    def ask(self, question: Question, text: str = "") -> None:
        """Open a prompt in the bottom line, with `text` already in it."""
        self.question = question
        self.bottom_line.open_prompt(text)

    def start_task(self, steps: Steps[T]) -> BackgroundTask[T]:
        """Have the reading thread do this first, until the screen closes or starts something else in this way."""
        task = BackgroundTask(steps)
        self.background_tasks = [task, *(each for each in self.background_tasks if each is not self._started_task)]
        self._started_task = task
        self.app.update_background_tasks()
        return task

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Allow only the prompt's actions while a question is open, and only the others while none is."""
        is_for_prompt = action in keys.PROMPT_ACTIONS.values()
        return is_for_prompt if self.question else not is_for_prompt

    def action_quit(self) -> None:
        self.app.exit()

    async def action_submit_answer(self) -> None:
        if (question := self.question) and (prompt := self.bottom_line.prompt):
            text = await prompt.final_value()
            question.validate(text)
            self._close_question()
            question.on_answer(text)

    def action_cancel_question(self) -> None:
        if question := self.question:
            self._close_question()
            question.on_cancel()

    def action_toggle_question(self) -> None:
        if self.question and self.bottom_line.prompt:
            self.question.on_toggle(self.bottom_line.prompt.value)

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.question and event.input is self.bottom_line.prompt:
            with self.handling_input():
                self.question.on_change(event.value)

    def on_paste(self, event: events.Paste) -> None:
        """Open what is pasted, unless it is the answer to a question."""
        if not self.question:
            with self.handling_input():
                if self.is_modal:
                    raise LogtuiError("Nothing here takes a paste just now")
                self.app.open_paste(event.text)

    async def on_bottom_line_hint_clicked(self, message: BottomLine.HintClicked) -> None:
        await self.run_action(message.action)

    def on_resize(self) -> None:
        self._redraw_if_resized()

    def on_canvas_resized(self) -> None:
        self._redraw_if_resized()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        if self._drawn_sizes:
            self.redraw()
            return
        # The screen is new. Textual would now style its widgets a second time, and paint them while they are empty.
        event.refresh_styles = False
        batch = ExitStack()
        batch.enter_context(self.app.batch_update())
        self.call_next(batch.close)

    @property
    def _stalled_message(self) -> str:
        key = "Ctrl+C" if self.is_modal else self.keymap.key("quit")
        return f"The disk does not answer; the keys still work, and {key} quits"

    def _redraw_if_resized(self) -> None:
        # Each widget reports its own change of size, but one drawing serves them all.
        if self._drawn_sizes != self._sizes():
            self.redraw()

    def _sizes(self) -> list[Size]:
        return [self.size, *(canvas.size for canvas in self.walk_children(Canvas))]

    def _close_question(self) -> None:
        self.question = None
        self.bottom_line.close_prompt()

    def _draw_bottom_line(self) -> None:
        message = self._stalled_message if self._is_stalled else self._message
        if not message and (outage := self.app.request.finder.outage):
            lasted = self.app.request.finder.clock.monotonic() - outage.since
            message = f"Trying again, {formatting.duration(int(lasted))} so far: {outage.reason}"
        if not message and (seconds := self.app.worker.stuck_seconds) > _SLOW_DISK_SECONDS:
            message = f"Waiting for the disk, {seconds:.0f} s so far"
        if self.question:
            self.bottom_line.show_question(self.question.label, message, self.status())
        else:
            self.bottom_line.show_hints([hint for hint in self.hints() if hint.keys], message, self.status())


class WaitingScreen(BaseScreen[None]):
    """The screen for paths that are being followed and have no logs yet: one line that names them."""

    KEYS = keys.WAITING
    BINDINGS = keys.bindings(KEYS)

    def compose(self) -> ComposeResult:
        yield Canvas(id="waiting")
        yield self.bottom_line

    def draw(self) -> None:
        text = styled((f" Waiting for logs in {', '.join(self.app.request.finder.arguments)}", self.palette["text"]))
        self.query_one("#waiting", Canvas).show_text([text], min_height=self.size.height - 1)
