"""The base of every screen: redrawing, the focus, and the footer."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.geometry import Size
from textual.screen import Screen
from textual.widget import Widget

from logtui.sources.read_timeout import StalledError
from logtui.support import formatting
from logtui.support.background import BackgroundTask, Steps
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.styled_text import styled
from logtui.ui.textual_theme import palette_of
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.commands import HasCommands, Hint, Rank, hint
from logtui.ui.widgets.footer import Ask, Footer, Tell
from logtui.ui.workspace import Workspace

ResultT = TypeVar("ResultT")
T = TypeVar("T")

_SLOW_DISK_SECONDS = 3


class BaseScreen(HasCommands, Screen[ResultT], inherit_bindings=False):
    """A screen with a footer, which `draw` brings up to date after each command and whenever there is new data.

    A command that cannot be carried out raises `LogtuiError`, whose message is shown in the footer.
    """

    AUTO_FOCUS = ""
    ALLOW_SELECT = False
    KEYS: ClassVar[keys.CommandSet]
    """The commands of the screen and of its widgets."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.keymap = keys.Keymap(self.KEYS, workspace.request.settings.keys)
        self.footer = Footer(self.keymap)
        self.background_tasks: list[BackgroundTask[object]] = []
        """The tasks that the reading thread works on while this screen is open, the most urgent first."""
        self._started_task: BackgroundTask[object] | None = None
        self._when_done: Callable[[], object] | None = None
        self._drawn_sizes: list[Size] = []
        self._is_stalled = False

    @property
    def palette(self) -> Palette:
        return palette_of(self.app.current_theme)

    @property
    def active_widget(self) -> Widget | None:
        """The widget that has the focus whenever the footer has no question."""
        return None

    def draw(self) -> None:
        """Bring the widgets above the footer up to date."""
        raise NotImplementedError

    def status(self) -> str:
        """The text for the right end of the footer."""
        return ""

    def redraw(self) -> None:
        if not self.is_mounted or not self.size:
            self._update_focus()  # a key that was typed ahead may have opened a prompt
            return
        self._is_stalled, self._drawn_sizes = False, self._sizes()
        if self._when_done and self._started_task and self._started_task.is_done:
            callback, self._when_done = self._when_done, None
            with self._showing_errors():
                callback()
        try:
            self.draw()
        except StalledError:
            self._is_stalled = True
        self._update_focus()
        self._draw_footer()

    def tick(self) -> None:
        """Update what changes with time alone. It is called once a second."""
        if self._is_stalled:
            self.redraw()
        self._draw_footer()

    @contextmanager
    def handling_input(self) -> Iterator[None]:
        """Wrap the response to a key or click: show why it failed, if it does, and then redraw the top screen.

        It is put around every action, so only message handlers and callbacks need it.
        """
        self.footer.tell("")
        self.workspace.worker.yield_to_screen()
        with self._showing_errors():
            yield
        top = self.app.screen
        (top if isinstance(top, BaseScreen) else self).redraw()

    def start_task(
        self, steps: Steps[T], then: Callable[[BackgroundTask[T]], object] | None = None
    ) -> BackgroundTask[T]:
        """Have the reading thread do this first, until the screen closes or starts something else in this way.

        `then` is given the task at the first redraw after it has ended.
        """
        task = BackgroundTask(steps)
        self.background_tasks = [task, *(each for each in self.background_tasks if each is not self._started_task)]
        self._started_task, self._when_done = task, (lambda: then(task)) if then else None
        self.hand_over_tasks()
        return task

    def hand_over_tasks(self) -> None:
        """Have the reading thread work for this screen and then for the others that are open, the top one first."""
        screens = dict.fromkeys([self, *reversed(self.app.screen_stack)])
        self.workspace.work_on(
            task for each in screens if isinstance(each, BaseScreen) for task in each.background_tasks
        )

    def offered_commands(self) -> list[keys.Command]:
        """The screen's commands that can work just now."""
        unable = self._unable_commands()
        return [command for command in self.KEYS.by_id.values() if command.id not in unable]

    async def run_command(self, command_id: str) -> None:
        """Run a command as its key would, on the focused widget or the one around it that carries it out."""
        await next(node for node in self._commanders() if hasattr(node, f"action_{command_id}")).run_action(command_id)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Leave all keys to the prompt while a question is open."""
        return self.footer.question is None

    def action_quit(self) -> None:
        self.app.exit()

    def on_ask(self, message: Ask) -> None:
        with self.handling_input():
            self.footer.ask(message.question)

    def on_tell(self, message: Tell) -> None:
        self.footer.tell(message.text)
        self._draw_footer()

    async def on_footer_hint_clicked(self, message: Footer.HintClicked) -> None:
        await self.run_command(message.command_id)

    def on_mount(self) -> None:
        self._update_focus()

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

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        try:
            yield
        except LogtuiError as error:
            self.footer.tell(str(error))
        except StalledError:
            self.footer.tell(self._stalled_message)

    @property
    def _stalled_message(self) -> str:
        key = "Ctrl+C" if self.is_modal else self.keymap.key("quit")
        return f"The disk does not answer; the keys still work, and {key} quits"

    def _commanders(self) -> list[Widget]:
        """The active widget, and those around it up to the screen."""
        nodes = (self.active_widget or self).ancestors_with_self
        return [node for node in nodes if isinstance(node, Widget)]

    def _unable_commands(self) -> set[str]:
        """The commands that cannot work just now, and those of widgets that do not have the focus."""
        nodes = self._commanders()
        abilities = (node.can_work() for node in nodes if isinstance(node, HasCommands))
        unable = {command_id for each in abilities for command_id, can_work in each.items() if not can_work}
        return unable | _not_carried_out(self.KEYS, tuple(map(type, nodes)))

    def _offered_hints(self) -> list[Hint]:
        unable = self._unable_commands()
        hints = (hint for node in self._commanders() if isinstance(node, HasCommands) for hint in node.hints())
        return [hint for hint in hints if unable.isdisjoint(hint.command_ids)]

    def _update_focus(self) -> None:
        self.set_focus(self.footer.prompt or self.active_widget, scroll_visible=False)

    def _redraw_if_resized(self) -> None:
        # Each widget reports its own change of size, but one drawing serves them all.
        if self._drawn_sizes != self._sizes():
            self.redraw()

    def _sizes(self) -> list[Size]:
        return [self.size, *(canvas.size for canvas in self.walk_children(Canvas))]

    def _draw_footer(self) -> None:
        message = self._stalled_message if self._is_stalled else self.footer.message
        finder = self.workspace.request.finder
        if not message and (outage := finder.outage):
            lasted = finder.clock.monotonic() - outage.since
            message = f"Trying again, {formatting.duration(int(lasted))} so far: {outage.reason}"
        if not message and (seconds := self.workspace.worker.stuck_seconds) > _SLOW_DISK_SECONDS:
            message = f"Waiting for the disk, {seconds:.0f} s so far"
        try:
            self.footer.draw(self._offered_hints(), message, self.status())
        except StalledError:  # the hints go by the row under the cursor
            self.footer.draw([], self._stalled_message, "")


@cache
def _not_carried_out(commands: keys.CommandSet, widgets: tuple[type[Widget], ...]) -> set[str]:
    return {each for each in commands.by_id if not any(hasattr(widget, f"action_{each}") for widget in widgets)}


class WaitingScreen(BaseScreen[None]):
    """The screen for paths that are being followed and have no logs yet: one line that names them."""

    KEYS = keys.WAITING
    BINDINGS = KEYS.bindings()

    def compose(self) -> ComposeResult:
        yield Canvas(id="waiting")
        yield self.footer

    def draw(self) -> None:
        paths = ", ".join(self.workspace.request.finder.arguments)
        text = styled((f" Waiting for logs in {paths}", self.palette["text"]))
        self.query_one("#waiting", Canvas).show_text([text], min_height=self.size.height - 1)

    def hints(self) -> Iterable[Hint]:
        yield hint("quit", "quit", rank=Rank.ALWAYS)
