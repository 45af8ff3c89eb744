"""The application: which screen is up, its theme, and the thread that reads."""

import time
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from logtui.config import remember_theme, theme_files
from logtui.discovery.location import JobLocation
from logtui.errors import LogtuiError
from logtui.jobs.reader import JobReader
from logtui.ui import keys
from logtui.ui.screens.base import BaseScreen
from logtui.ui.screens.job import JobScreen
from logtui.ui.themes import Palette, load_palette
from logtui.ui.widgets.canvas import Canvas, styled
from logtui.view.job_discovery import JobDiscoveryTask
from logtui.view.request import UserRequest
from logtui.view.session import JobSession
from logtui.view.worker import BackgroundWorker

_FRAME_SECONDS = 0.04
_FIRST_READ_SECONDS = 0.4


class WaitingScreen(BaseScreen):
    KEYS = keys.WAITING

    def compose(self) -> ComposeResult:
        yield Canvas(id="waiting")
        yield self.bottom

    def draw(self) -> None:
        paths = ", ".join(self.host.request.finder.arguments)
        self.query_one("#waiting", Canvas).show_text(
            [styled((f" Waiting for logs in {paths}", self.palette["text"]))], self.size.height - 1
        )


class LogtuiApp(App[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    # Textual's command palette has colours of its own, which no theme reaches.
    CSS = """
    CommandList { scrollbar-size: 0 0; border-top: blank $primary; border-bottom: hkey $primary; }
    SearchIcon { display: none; }
    CommandInput > .input--cursor { color: $foreground; background: $background; text-style: reverse; }
    CommandInput, CommandInput:focus { border: blank $primary; }
    CommandPalette #--input { border: none; border-top: hkey $primary; }
    """

    class NewsArrived(Message):
        pass

    def __init__(self, request: UserRequest, palette: Palette) -> None:
        """Raises `LogtuiError` for what is better said in one line than on a screen."""
        keys.check_keymap(request.settings.keys)
        super().__init__()
        self.request = request
        request.shared_logs.rulebook.drops_slow_patterns = True
        self.crash: BaseException | None = None
        self.animation_level = "none"
        self._is_up = False
        self._use(palette)
        self._has_news = False
        self._drawn_at = 0.0
        self._discovery = JobDiscoveryTask(request)
        self._shown = self._discovery.revision
        self._sessions: list[JobSession] = []
        self.worker = BackgroundWorker(self._announce, self._fail)
        self._first_session = self._read_ahead()

    def _read_ahead(self) -> JobSession | None:
        if not self._discovery.locations and not self.request.follow:
            raise self.request.nothing_found()
        if not (location := self._discovery.only_location):
            self.worker.start()
            return None
        session = self._session(location)
        self.worker.set_tasks(session.task)
        self.worker.start()
        deadline = time.monotonic() + _FIRST_READ_SECONDS
        while not session.task.revision and not self.crash and time.monotonic() < deadline:
            time.sleep(0.002)
        session.sync()
        self.worker.set_tasks()  # until the first screen is up: they would share the interpreter
        if session.snapshot.has_verdict and not self.request.follow and not location.is_stream:
            try:
                self.request.check(session.job)
            except LogtuiError:
                self.close()
                raise
        return session

    def get_default_screen(self) -> BaseScreen:
        self._home = self._home_screen()
        return self._home

    def on_mount(self) -> None:
        if self.request.settings.keys:
            self.set_keymap(dict(self.request.settings.keys))
        self.call_after_refresh(self._came_up)
        self.set_interval(1, self._tick)
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))
        if self.crash:
            self.exit()

    def _came_up(self) -> None:
        self._is_up = True
        self.retask()

    def refresh_css(self, animate: bool = True) -> None:
        """The first theme is in place before any style is parsed, so it needs no second pass."""
        if self._is_up:
            super().refresh_css(animate)

    def on_unmount(self) -> None:
        self.close()

    def close(self) -> None:
        if self.worker.stop():
            for session in self._sessions:
                session.reader.job_files.close()

    def retask(self) -> None:
        """Have the reading thread work for the screens that are open, the top one first."""
        self.call_next(self._retask)
        self._retask()

    def _retask(self) -> None:
        screens = [screen for screen in reversed(self.screen_stack) if isinstance(screen, BaseScreen)]
        self.worker.set_tasks(
            *(screen.background_task for screen in screens if screen.background_task), self._discovery
        )
        self.worker.wake()
        self._announce()

    def open_job(self, location: JobLocation) -> None:
        self.push_screen(JobScreen(self._session(location), can_go_back=True))
        self.retask()

    def choose_theme(self) -> None:
        from logtui.ui.screens.dialogs import ListPicker

        names = list(theme_files())
        start = names.index(self.palette.name) if self.palette.name in names else 0
        self.push_screen(
            ListPicker(
                "Theme",
                lambda: names,
                lambda name, _: styled((name, self.palette["text"])),
                self._set_theme,
                start=start,
            )
        )

    def show_help(self, commands: keys.Commands) -> None:
        from logtui.ui.screens.dialogs import TextPage
        from logtui.ui.screens.help import help_lines

        self.push_screen(TextPage("Keys", partial(help_lines, commands, self.request.settings.keys, self.palette)))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, BaseScreen):
            for command in keys.flat(screen.KEYS):
                names = " ".join(keys.key_names(command, self.request.settings.keys)).replace("[", r"\[")
                yield SystemCommand(command.help, names, partial(screen.action_command, command.id))

    def on_logtui_app_news_arrived(self) -> None:
        wait = self._drawn_at + _FRAME_SECONDS - time.monotonic()
        if wait > 0.001:
            self.set_timer(wait, self._show_news)
        else:
            self._show_news()

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or error
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """Textual would print a traceback with every local variable, and so with lines of the logs."""

    def _session(self, location: JobLocation) -> JobSession:
        in_use = [screen.background_task for screen in self.screen_stack if isinstance(screen, BaseScreen)]
        for session in self._sessions[:-1]:  # the last may still be in the reading thread's hands
            if session.task not in in_use:
                session.reader.job_files.close()
        self._sessions = [
            *self._sessions[-1:],
            JobSession(JobReader(location, self.request.shared_logs, live=True), self.request.view_options),
        ]
        return self._sessions[-1]

    def _home_screen(self) -> BaseScreen:
        session, self._first_session = self._first_session, None
        if location := self._discovery.only_location:
            return JobScreen(session or self._session(location), can_go_back=False)
        if not self._discovery.locations:
            return WaitingScreen()
        from logtui.jobs.tree_scanner import TreeScanner
        from logtui.ui.screens.triage import TriageScreen

        return TriageScreen(TreeScanner(self.request.finder, self.request.shared_logs), self.open_job)

    def _use(self, palette: Palette) -> None:
        self.palette = palette = palette.in_256_colours() if self.console.color_system == "256" else palette
        theme = palette.as_theme()
        self.register_theme(theme)
        self.theme = theme.name
        self.stylesheet.set_variables(self.get_css_variables())

    def _set_theme(self, name: str) -> None:
        self._use(load_palette(name))
        remember_theme(name)

    def _announce(self) -> None:
        """From the reading thread. However much news there is, one message waits at most."""
        if not self._has_news and self.is_running:
            self._has_news = True
            self._has_news = self.post_message(self.NewsArrived()) and self._has_news

    def _fail(self, error: BaseException) -> None:
        self.crash = error
        if self.is_running:
            self.call_later(self.exit)

    def _show_news(self) -> None:
        self._has_news, self._drawn_at = False, time.monotonic()
        if self._shown != self._discovery.revision and self.screen is self._home:
            self._shown, self._home.background_task = self._discovery.revision, None
            self.push_screen(self.get_default_screen())
            self.retask()
        # Under a dialog too: a failure must ring the bell whatever is open.
        for screen in self.screen_stack:
            if isinstance(screen, BaseScreen) and screen.is_current:
                screen.redraw()

    def _tick(self) -> None:
        if isinstance(self.screen, BaseScreen):
            self.screen.tick()
