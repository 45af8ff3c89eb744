"""The Textual application, which chooses the first screen, keeps keys in order and redraws when there is news."""

import asyncio
import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.driver import Driver
from textual.message import Message
from textual.widget import Widget

from logtui.discovery.finder import JobFinder
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.announcements import Announcer
from logtui.ui.incidents.screen import IncidentScreen
from logtui.ui.job.screen import JobScreen
from logtui.ui.screens.base import BaseScreen, WaitingScreen
from logtui.ui.textual_theme import use_palette
from logtui.ui.themes import Palette
from logtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from logtui.fleet.tree_scanner import TreeScanner

_FRAME_SECONDS = 0.04
"""The least time between two redraws that the reading thread asks for."""


class LogtuiApp(App[None], inherit_bindings=False):
    """The application. No screen or widget imports it: what they share is in its `workspace`."""

    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    class DataChanged(Message):
        """A background task has something new to show."""

    def __init__(self, workspace: Workspace, palette: Palette, driver_class: type[Driver] | None = None) -> None:
        super().__init__(driver_class)
        # Textual would print a traceback with every local variable, and so with lines of the logs.
        self.error_console.quiet = True
        self.animation_level = "none"
        self._has_painted = False
        self._is_redraw_pending = False
        self._redrawn_at = 0.0
        use_palette(self, palette)
        self.announcer = Announcer(workspace.request.finder, self.bell)
        self.workspace = workspace
        self._discovery_shown = self.workspace.discovery.revision
        workspace.on_change, workspace.on_crash = self._request_redraw, self._exit_on_crash

    def get_default_screen(self) -> BaseScreen[None]:
        self._home = self._make_home_screen()
        return self._home

    def on_mount(self) -> None:
        if users_keys := self.workspace.request.settings.keys:
            keymaps = (keys.Keymap(commands, users_keys) for commands in keys.COMMAND_SETS)
            self.set_keymap({name: its_keys for keymap in keymaps for name, its_keys in keymap.changes().items()})
        self.call_after_refresh(self._after_first_paint)
        self.set_interval(1, self._tick)
        self.screen_change_signal.subscribe(self, lambda _: self._work_for_top_screen(), immediate=True)
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))
        if self.workspace.crash:
            self.exit()

    def on_unmount(self) -> None:
        self.workspace.stop()

    def on_logtui_app_data_changed(self) -> None:
        wait = self._redrawn_at + _FRAME_SECONDS - time.monotonic()
        if wait > 0.001:
            self.set_timer(wait, self._show_changes)
        else:
            self._show_changes()

    def on_paste(self, event: events.Paste) -> None:
        """Show the job or the jobs in a pasted text on top of the present screen. A prompt takes its own pastes."""
        workspace = self.workspace
        with self._screens()[-1].handling_input():
            if self.screen.is_modal:
                raise LogtuiError("Nothing here takes a paste just now")
            finder = JobFinder.for_paste(event.text)
            if len(locations := list(finder.locations())) == 1:
                self.push_screen(JobScreen(workspace, workspace.open_job(locations[0]), can_go_back=True))
            else:
                self.push_screen(self._triage_of(workspace.open_tree(finder), can_go_back=True))

    async def on_event(self, event: events.Event) -> None:
        """Handle an event. Before the next key, wait for the messages that a key caused, so typing ahead is safe."""
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        if not self.screen.is_mounted:
            await _caught_up(self.screen)
        receivers = (self.focused or self.screen).ancestors_with_self
        await super().on_event(event)
        for receiver in receivers:
            if isinstance(receiver, Widget):
                await _caught_up(receiver)
        while self.screen_stack and (top := self.screen) not in receivers:  # the key has opened or closed a screen
            receivers.append(top)
            await _caught_up(top)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Run an action. After that of a screen or its widget, show any error in the footer, and redraw."""
        node = default_namespace
        screen = node.screen if isinstance(node, Widget) and node.is_attached else None
        if node and isinstance(screen, BaseScreen) and isinstance(action, str) and node.check_action(action, ()):
            with screen.handling_input():
                await super().run_action(action, node, namespaces)
            return True
        return await super().run_action(action, node, namespaces)

    def refresh_css(self, animate: bool = True) -> None:
        """Apply the styles again, except at the start: the first theme is in place before any style is parsed."""
        if self._has_painted:
            super().refresh_css(animate)

    def bell(self) -> None:
        """Ring the bell. Textual rings it while it handles a fatal exception, and tells of that in no other way."""
        if error := sys.exception():
            self.workspace.crash = self.workspace.crash or error
        else:
            super().bell()

    def _screens(self) -> list[BaseScreen[Any]]:
        """The open screens, bottom first."""
        return [screen for screen in self.screen_stack if isinstance(screen, BaseScreen)]

    def _make_home_screen(self) -> BaseScreen[None]:
        """The screen for what the paths hold: one job, none yet, or many."""
        workspace = self.workspace
        if workspace.incident_task and workspace.request.is_for_incidents:
            return IncidentScreen(workspace, workspace.incident_task, can_go_back=False)
        if location := workspace.discovery.only_location:
            return JobScreen(workspace, workspace.open_home_job(location), can_go_back=False)
        if not workspace.discovery.has_found_any:
            return WaitingScreen(workspace)
        return self._triage_of(workspace.open_home_tree(), can_go_back=False)

    def _triage_of(self, scanner: "TreeScanner", *, can_go_back: bool) -> BaseScreen[None]:
        from logtui.ui.triage.screen import TriageScreen  # one job's screen is up sooner without it

        return TriageScreen(self.workspace, scanner, can_go_back=can_go_back)

    def _after_first_paint(self) -> None:
        self._has_painted = True
        self._work_for_top_screen()

    def _work_for_top_screen(self) -> None:
        for top in self._screens()[-1:]:
            top.hand_over_tasks()
        self._request_redraw()

    def _request_redraw(self) -> None:
        """Ask for a redraw, from either thread. However often it is called, at most one message is waiting."""
        if self.is_running and not self._is_redraw_pending:
            self._is_redraw_pending = True
            if not self.post_message(self.DataChanged()):
                self._is_redraw_pending = False

    def _show_changes(self) -> None:
        workspace = self.workspace
        self._is_redraw_pending, self._redrawn_at = False, time.monotonic()
        if self._discovery_shown != workspace.discovery.revision and self.screen is self._home:
            self._discovery_shown = workspace.discovery.revision
            self._home.background_tasks = []
            self.push_screen(self.get_default_screen())
        while workspace.incident_task and workspace.incident_task.problems:
            self._screens()[-1].footer.tell(workspace.incident_task.problems.popleft())
        for screen in self._screens():
            if screen.is_current:  # also one that shows from under a dialog
                screen.redraw()
        if workspace.scanner is None:  # a tree changes too often while it is being read, and is left to the ticks
            self.announcer.update(workspace)

    def _tick(self) -> None:
        for top in self._screens()[-1:]:
            top.tick()
        self.announcer.update(self.workspace)

    def _exit_on_crash(self) -> None:
        """End the application because the reading thread has crashed. This is called on that thread."""
        if self.is_running:
            self.call_later(self.exit)


async def _caught_up(widget: Widget) -> None:
    """Wait until a widget has handled the messages that it now has, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    if widget.is_attached and widget.call_later(_resolve, reached):
        await asyncio.wait([reached, widget.task], return_when=asyncio.FIRST_COMPLETED)


def _resolve(future: asyncio.Future[None]) -> None:
    """End the wait for a future. Textual inspects each callback, which takes long for a built-in method."""
    future.set_result(None)
