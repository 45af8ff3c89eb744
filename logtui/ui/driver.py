"""Running the application on the terminal until the user, a signal or the loss of the terminal ends it."""

import asyncio
import os
import signal
import threading
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

from logtui.support.exiting import GRACE_SECONDS, SIGNAL_STATUS_BASE, exit_now
from logtui.ui.app import LogtuiApp
from logtui.ui.first_frame import FirstFrame
from logtui.ui.themes import Palette
from logtui.ui.workspace import Workspace

_ALTERNATE_SCREEN = "\x1b[?1049h"


def run_app(workspace: Workspace, palette: Palette, first_frame: FirstFrame) -> int:
    """Run the application in the place of the first frame, and return its exit status."""

    class Driver(LinuxDriver):
        """Textual's driver, through which the announcer sends its escape sequences between two frames."""

        def __init__(self, app: LogtuiApp, **options: Any) -> None:
            super().__init__(app, **options)
            app.announcer.write = self.write

        def start_application_mode(self) -> None:
            super().start_application_mode()  # type: ignore[no-untyped-call]
            self.attrs_before = first_frame.hand_over() or self.attrs_before

        def write(self, data: str) -> None:
            if not (data == _ALTERNATE_SCREEN and first_frame.is_showing):  # entering it again would clear it
                super().write(data)

    app = LogtuiApp(workspace, palette, Driver)
    asyncio.run(_run(app))
    return app.return_code or 0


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
