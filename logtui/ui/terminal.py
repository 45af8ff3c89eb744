"""Running the application on the user's terminal, and leaving it as it was on every way out."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

from logtui.sources import read_timeout
from logtui.sources.watch import watching
from logtui.support.errors import LogtuiError, reason
from logtui.support.exiting import GRACE_SECONDS, SIGNAL_STATUS_BASE, exit_now, warn_of_stuck_read
from logtui.ui.app import LogtuiApp
from logtui.ui.themes import default_theme, load_palette
from logtui.view.request import JobsRead, UserRequest

_SAVE_TITLE = b"\x1b[22;2t"
_RESTORE_TITLE = b"\x1b]2;\x1b\\\x1b[23;2t"
"""The sequence that restores the window's title. It empties the title first, for terminals that saved none."""


class _SharedDriver(LinuxDriver):
    """Textual's driver for a terminal, through which the announcer sends its escape sequences between two frames."""

    def __init__(self, app: LogtuiApp, **options: Any) -> None:
        super().__init__(app, **options)
        app.announcer.write = self.write


def show(request: UserRequest, theme: str | None) -> tuple[int, JobsRead]:
    """Run the application until the user leaves it, and return the exit status and the jobs as they last stood."""
    palette = load_palette(theme or default_theme(request.settings.theme))
    # Textual's own answer to NO_COLOR is black on black. Asking for a theme by name is asking for its colours.
    if os.environ.pop("NO_COLOR", None) is not None and not theme:
        palette = palette.without_colour()
    _take_keyboard()
    # The reading thread is often busy, and by default a key would wait 5 ms for it at every turn.
    sys.setswitchinterval(0.0005)
    app = LogtuiApp(request, palette, _SharedDriver)
    workspace = app.workspace
    read_timeout.set_timeout_enabled(True)
    with watching(request.finder.folders_to_watch, workspace.worker.poll_now), _keeping_title():
        asyncio.run(_run(app))
    if workspace.worker.is_blocked:
        warn_of_stuck_read()
    if workspace.crash:
        raise workspace.crash
    if workspace.incident_task:
        workspace.incident_task.finish()
    finder = request.finder
    if finder.have_streams_ended() and not any(stream.local_path().stat().st_size for stream in finder.streams):
        raise LogtuiError("nothing came through the pipe; check the command that feeds it")
    return app.return_code or 0, workspace.result


@contextmanager
def _keeping_title() -> Iterator[None]:
    """Give the window its own title back at the end, on the terminals that can keep one."""
    os.write(2, _SAVE_TITLE)
    try:
        yield
    finally:
        with suppress(OSError):  # the terminal may be gone
            os.write(2, _RESTORE_TITLE)


def _take_keyboard() -> None:
    """Make standard input the terminal. Textual reads keys there, so a log that is piped in would be typed."""
    if not os.isatty(0):
        try:
            terminal = os.open("/dev/tty", os.O_RDWR)
        except OSError as error:
            raise LogtuiError(f"there is no terminal to read keys from ({reason(error)}); use --summary") from None
        os.dup2(terminal, 0)
        os.close(terminal)


async def _run(app: LogtuiApp) -> None:
    """Run the application, and end it in good order on a signal or when the terminal goes away."""

    def leave(number: int) -> None:
        status = SIGNAL_STATUS_BASE + number
        app.exit(return_code=status)
        # Once the terminal is gone, Textual may wait for ever to restore it.
        timer = threading.Timer(GRACE_SECONDS, exit_now, [status])
        timer.daemon = True
        timer.start()

    def check_terminal() -> None:
        if os.isatty(0):
            loop.call_later(1, check_terminal)
        else:  # closed, though no hang-up was sent
            leave(signal.SIGHUP)

    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        loop.add_signal_handler(number, leave, number)
    check_terminal()
    await app.run_async()
