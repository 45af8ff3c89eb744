"""The Textual application, which chooses the first screen and connects the screens to the reading thread."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual.actions import ActionParseResult
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen

from logtui.discovery.finder import JobFinder
from logtui.discovery.location import JobLocation
from logtui.discovery.omissions import Omissions
from logtui.fleet.tree_job import ReaderPool, start_reader_pool
from logtui.fleet.tree_scanner import TreeScanner
from logtui.jobs.reader import JobReader
from logtui.jobs.selection import Selection
from logtui.model import Job
from logtui.reports.history import History
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.announcements import Announcer
from logtui.ui.screens.base import BaseScreen, WaitingScreen
from logtui.ui.screens.dialogs import OneShotPalette
from logtui.ui.screens.incidents import IncidentScreen
from logtui.ui.screens.job import JobScreen
from logtui.ui.screens.triage import TriageScreen
from logtui.ui.themes import Palette
from logtui.view.job_discovery import JobDiscoveryTask
from logtui.view.request import JobsRead, UserRequest
from logtui.view.session import JobSession
from logtui.view.worker import BackgroundWorker

if TYPE_CHECKING:
    from logtui.ui.screens.export import Exporter
    from logtui.view.incident_task import IncidentTask

_FRAME_SECONDS = 0.04
"""The least time between two redraws that the reading thread asks for."""
_FIRST_READ_SECONDS = 0.4
"""How long the first screen is held back, so that it can open on the verdict."""


class LogtuiApp(App[None], inherit_bindings=False):
    """The application. It owns the palette and the reading thread, which all screens share."""

    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
        # Among a screen's bindings, the prompt would lose Enter or Escape along with a command that the user rebinds.
        *(Binding(key, action, priority=True) for key, action in keys.PROMPT_ACTIONS.items()),
    ]

    class DataChanged(Message):
        """A background task has something new to show."""

    def __init__(self, request: UserRequest, palette: Palette) -> None:
        """Start reading. Input that cannot be shown at all raises `LogtuiError`, before the terminal is taken over."""
        keys.check_keymap(request.settings.keys)
        super().__init__()
        self.request = request
        request.shared_logs.rulebook.drops_slow_patterns = True
        self.crash: BaseException | None = None
        """The first unexpected exception of either thread, for the caller to report."""
        # Textual would print a traceback with every local variable, and so with lines of the logs.
        self.error_console.quiet = True
        self.animation_level = "none"
        self._has_painted = False
        self.use_palette(palette)
        self._is_redraw_pending = False
        self._redrawn_at = 0.0
        self.incident_task = _incident_task_for(request)
        self._discovery = JobDiscoveryTask(request)
        self._discovery_shown = self._discovery.revision
        self._sessions: list[JobSession] = []
        self._scanner: TreeScanner | None = None
        self._reader_pool: ReaderPool | None = None
        self._has_seen_whole_tree = False
        self._announcer = Announcer(request.finder, self._write_to_terminal, self.bell)
        self.home_jobs: Callable[[], Sequence[Job]] = list
        """A function, for any thread, that gives the first screen's jobs that have been read and are selected."""
        self.worker = BackgroundWorker(self._request_redraw, self._exit_on_crash)
        self._first_session = self._start_reading()

    @property
    def history(self) -> History:
        """The baseline and the latest incidents, against which causes are shown."""
        incidents = self.incident_task.incidents if self.incident_task else None
        return History(self.request.baseline, incidents or {}, self.request.selection.causes)

    @property
    def result(self) -> JobsRead:
        """The jobs of the first screen, as they now stand."""
        jobs = self.home_jobs()
        if self._scanner is None:
            return JobsRead(jobs, jobs, self._discovery.is_complete)
        tree = self._scanner.snapshot
        return JobsRead(jobs, [each.job for each in tree.jobs], tree.is_complete)

    @cached_property
    def exporter(self) -> "Exporter":
        from logtui.ui.screens.export import Exporter  # Markdown and redaction take 60 ms to import

        return Exporter(self)

    def get_default_screen(self) -> BaseScreen[None]:
        self._home = self._make_home_screen()
        return self._home

    def on_mount(self) -> None:
        if self.request.settings.keys:
            self.set_keymap(self.request.settings.keys)
        self.call_after_refresh(self._after_first_paint)
        self.set_interval(1, self._tick)
        self.screen_change_signal.subscribe(self, lambda _: self._take_up_screens(), immediate=True)
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))
        if self.crash:
            self.exit()

    def on_unmount(self) -> None:
        self._stop_reading()

    def on_logtui_app_data_changed(self) -> None:
        wait = self._redrawn_at + _FRAME_SECONDS - time.monotonic()
        if wait > 0.001:
            self.set_timer(wait, self._show_changes)
        else:
            self._show_changes()

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Run an action. After a screen's command, show any error in the bottom line, and redraw."""
        screen = self.screen if action in keys.PROMPT_ACTIONS.values() else default_namespace
        if isinstance(screen, BaseScreen) and isinstance(action, str) and screen.check_action(action, ()):
            with screen.handling_input():
                await super().run_action(action, screen, namespaces)
            return True
        return await super().run_action(action, default_namespace, namespaces)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The entries of the command palette: each command of the screen, with its keys."""
        if isinstance(screen, BaseScreen):
            for command in keys.flat(screen.KEYS):
                names = " ".join(screen.keymap.all_keys(command.id)).replace("[", r"\[")
                yield SystemCommand(command.help, names, partial(screen.run_action, command.id))

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, OneShotPalette):
            self.push_screen(OneShotPalette(id="--command-palette"))

    def refresh_css(self, animate: bool = True) -> None:
        """Apply the styles again, except at the start: the first theme is in place before any style is parsed."""
        if self._has_painted:
            super().refresh_css(animate)

    def use_palette(self, palette: Palette) -> None:
        """Colour both logtui's own drawing and Textual's widgets with this palette."""
        self.palette = palette.in_256_colours() if self.console.color_system == "256" else palette
        theme = self.palette.as_theme()
        self.register_theme(theme)
        self.theme = theme.name
        self.stylesheet.set_variables(self.get_css_variables())

    def open_job(self, location: JobLocation) -> None:
        """Show a job on top of the present screen: one of a tree, or the job of a task."""
        self.push_screen(JobScreen(self._open_session(location), can_go_back=True))

    def open_paste(self, text: str) -> None:
        """Show the job or the jobs in a pasted text on top of the present screen."""
        finder = JobFinder.for_paste(text)
        locations = list(finder.locations())
        if len(locations) == 1:
            self.open_job(locations[0])
        else:
            self.push_screen(TriageScreen(TreeScanner(finder, self.request.shared_logs, Selection()), can_go_back=True))

    def open_incidents(self, task: "IncidentTask", start: str | None) -> None:
        """Show the incidents on top of the present screen, with the cursor on the one whose key is `start`."""
        self.push_screen(IncidentScreen(task, can_go_back=True, start=start))

    def tree_locations(self) -> list[JobLocation]:
        """The jobs of the topmost triage, if one is open."""
        trees = [screen.scanner.snapshot for screen in self.screen_stack if isinstance(screen, TriageScreen)]
        return [each.location for each in trees[-1].jobs] if trees else []

    def update_background_tasks(self) -> None:
        """Have the reading thread work for the screens that are open, the top one first."""
        tasks = [task for screen in reversed(self._own_screens()) for task in screen.background_tasks]
        self.worker.set_tasks(*filter(None, [self.incident_task]), *tasks, self._discovery)

    def mark_counts(self) -> dict[Path, int]:
        """How many lines the user has marked in each job that has any, by the key of its location."""
        counts = {session.reader.location.key: session.mark_count for session in self._sessions}
        return {key: count for key, count in counts.items() if count}

    def _own_screens(self) -> list[BaseScreen[Any]]:
        """The open screens, bottom first, without Textual's command palette."""
        return [screen for screen in self.screen_stack if isinstance(screen, BaseScreen)]

    def _start_reading(self) -> JobSession | None:
        """Start the reading thread. If there is just one job, wait a moment for its verdict and return its session."""
        if not (self._discovery.locations or self.request.follow or self.request.is_for_incidents):
            raise self.request.nothing_found()
        if len(self._discovery.locations) > 1:
            self._reader_pool = start_reader_pool(self.request.shared_logs, self.request.selection)
        self.worker.start()
        location = self._discovery.only_location
        if location is None:
            return None
        session = self._open_session(location)
        self.worker.set_tasks(session.task)
        deadline = time.monotonic() + _FIRST_READ_SECONDS
        while not session.task.revision and not self.crash and time.monotonic() < deadline:
            time.sleep(0.002)
        session.sync()
        self.worker.set_tasks()  # until the first screen is painted, as the two threads share the interpreter
        if session.snapshot.has_verdict and not self.request.follow and not location.is_stream:
            try:
                self.request.check(session.job)
            except LogtuiError:
                self._stop_reading()
                raise
        return session

    def _stop_reading(self) -> None:
        if self.worker.stop():
            for session in self._sessions:
                session.reader.job_files.close()
            if self._scanner:
                self._scanner.close()

    def _open_session(self, location: JobLocation) -> JobSession:
        """Start on another job, or return to one that has the user's work in it. Close the files of the others."""
        shown = [screen.state.session for screen in self.screen_stack if isinstance(screen, JobScreen)]
        key = location.key
        left = [session for session in self._sessions if session not in shown]
        session = next((each for each in left if each.has_users_work and each.reader.location.key == key), None)
        for each in left:
            if not each.has_users_work and each is not self._sessions[-1]:  # the last one's screen may still be closing
                self._sessions.remove(each)
                self.worker.call(each.reader.job_files.close)
        if session:
            session.view_options = self.request.view_options
        else:
            finder, is_alone = self.request.finder, location == self._discovery.only_location
            omissions = (lambda: finder.omissions) if is_alone else Omissions
            reader = JobReader(location, self.request.shared_logs, live=True, omissions=omissions, clock=finder.clock)
            session = JobSession(reader, self.request.view_options)
            self._sessions.append(session)
        return session

    def _make_home_screen(self) -> BaseScreen[None]:
        """The screen for what the paths hold: one job, none yet, or many. Its jobs are the ones to be recorded."""
        session, self._first_session = self._first_session, None
        if self.incident_task and self.request.is_for_incidents:
            return IncidentScreen(self.incident_task, can_go_back=False)
        if location := self._discovery.only_location:
            session = session or self._open_session(location)
            reader = session.reader
            self._set_home_jobs(lambda: [snapshot.job] if (snapshot := reader.snapshot).has_verdict else [])
            return JobScreen(session, can_go_back=False)
        if not self._discovery.locations:
            return WaitingScreen()
        request = self.request
        scanner = self._scanner = TreeScanner(request.finder, request.shared_logs, request.selection, self._reader_pool)
        self._set_home_jobs(lambda: [each.job for each in scanner.snapshot.jobs if each.is_selected])
        return TriageScreen(scanner, can_go_back=False)

    def _set_home_jobs(self, jobs: Callable[[], Sequence[Job]]) -> None:
        """Make these the `home_jobs`, which the reading thread records as they fail if there is an incident file."""
        self.home_jobs = jobs
        if self.incident_task:
            self.incident_task.jobs = jobs

    def _after_first_paint(self) -> None:
        self._has_painted = True
        self._take_up_screens()

    def _take_up_screens(self) -> None:
        self.update_background_tasks()
        self._request_redraw()

    def _request_redraw(self) -> None:
        """Ask for a redraw, from either thread. However often it is called, at most one message is waiting."""
        if self.is_running and not self._is_redraw_pending:
            self._is_redraw_pending = True
            if not self.post_message(self.DataChanged()):
                self._is_redraw_pending = False

    def _show_changes(self) -> None:
        self._is_redraw_pending, self._redrawn_at = False, time.monotonic()
        if self._discovery_shown != self._discovery.revision and self.screen is self._home:
            self._discovery_shown = self._discovery.revision
            self._home.background_tasks = []
            self.push_screen(self.get_default_screen())
        while self.incident_task and self.incident_task.problems:
            self._own_screens()[-1].show_message(self.incident_task.problems.popleft())
        for screen in self._own_screens():
            if screen.is_current:  # also one that shows from under a dialog
                screen.redraw()
        if self._scanner is None:  # a tree changes too often while it is being read, and is left to the ticks
            self._announce()

    def _tick(self) -> None:
        if isinstance(self.screen, BaseScreen):
            self.screen.tick()
        self._announce()

    def _announce(self) -> None:
        """Keep the window's title up to date, and tell the user of jobs that have ended, whatever screen is on top."""
        readers = [screen.state.session.reader for screen in self.screen_stack if isinstance(screen, JobScreen)]
        opened = {each.location.key: each for each in readers if each.snapshot.has_verdict}
        for reader in opened.values():
            self._announcer.note(reader.location, reader.snapshot.job, is_new=False)
        if self._scanner and (tree := self._scanner.snapshot).is_complete:
            for location, job, _, is_selected in tree.jobs:
                if is_selected and location.key not in opened:
                    self._announcer.note(location, job, is_new=self._has_seen_whole_tree)
            self._has_seen_whole_tree = True
        self._announcer.announce(is_tree=self._scanner is not None)
        self._announcer.show_title([readers[-1].snapshot.job] if opened else self.home_jobs())

    def _write_to_terminal(self, sequence: str) -> None:
        """Send an escape sequence between two frames. Textual has no public way to do that."""
        if self._driver:
            self._driver.write(sequence)

    def _exit_on_crash(self, error: BaseException) -> None:
        """End the application because the reading thread has crashed. This is called on that thread."""
        self.crash = error
        if self.is_running:
            self.call_later(self.exit)

    def _handle_exception(self, error: Exception) -> None:
        """Keep the exception that ends the application. Textual has no public way to learn what it was."""
        self.crash = self.crash or error
        super()._handle_exception(error)


def _incident_task_for(request: UserRequest) -> "IncidentTask | None":
    """The task for the request's incident file, if it has one. Beside jobs, all of its incidents are of interest."""
    if request.incidents is None:
        return None
    from logtui.view.incident_task import IncidentTask  # SQLite takes 10 ms to import

    return IncidentTask(request.incidents, request.selection if request.is_for_incidents else Selection())
