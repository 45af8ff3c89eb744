"""Running the application on the user's terminal, and leaving it as it was on every way out."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from logtui.sources import read_timeout
from logtui.sources.watch import watching
from logtui.support.errors import LogtuiError, reason
from logtui.support.exiting import warn_of_stuck_read
from logtui.ui.first_frame import FirstFrame
from logtui.ui.keys import check_keymap
from logtui.ui.themes import default_theme, load_palette
from logtui.ui.workspace import Workspace
from logtui.view.request import JobsRead, UserRequest

_SAVE_TITLE = b"\x1b[22;2t"
_RESTORE_TITLE = b"\x1b]2;\x1b\\\x1b[23;2t"
"""The sequence that restores the window's title. It empties the title first, for terminals that saved none."""


def show(request: UserRequest, theme: str | None) -> tuple[int, JobsRead]:
    """Run the application until the user leaves it, and return the exit status and the jobs as they last stood."""
    palette = load_palette(theme or default_theme(request.settings.theme))
    # Textual's own answer to NO_COLOR is black on black. Asking for a theme by name is asking for its colours.
    if os.environ.pop("NO_COLOR", None) is not None and not theme:
        palette = palette.without_colour()
    check_keymap(request.settings.keys)
    _take_keyboard()
    # The reading thread is often busy, and by default a key would wait 5 ms for it at every turn.
    sys.setswitchinterval(0.0005)
    workspace = Workspace(request)
    with _keeping_title(), FirstFrame() as first_frame:
        first_frame.show(workspace, palette)
        from logtui.ui.driver import run_app  # most of Textual, and all the screens

        read_timeout.set_timeout_enabled(True)
        with watching(request.finder.folders_to_watch, workspace.worker.poll_now):
            status = run_app(workspace, palette, first_frame)
    if workspace.worker.is_blocked:
        warn_of_stuck_read()
    if workspace.crash:
        raise workspace.crash
    if workspace.incident_task:
        workspace.incident_task.finish()
    finder = request.finder
    if finder.have_streams_ended() and not any(stream.local_path().stat().st_size for stream in finder.streams):
        raise LogtuiError("nothing came through the pipe; check the command that feeds it")
    return status, workspace.result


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
