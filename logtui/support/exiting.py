"""Ending the program while a thread is stuck in the kernel, as it is on a mount that has stopped answering."""

import atexit
import os
import signal
import threading
import time
from contextlib import suppress
from functools import cache
from typing import NoReturn

GRACE_SECONDS = 2.0
"""How long an orderly exit may take after a signal."""
SIGNAL_STATUS_BASE = 128
"""By the shell's convention, a program that signal N ends has the exit status 128 + N."""
_ENDING_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
_SIGNAL_CHECK_SECONDS = 1


def exit_now(status: int) -> NoReturn:
    """Remove the temporary files and exit, from any thread and without waiting for another."""
    atexit._run_exitfuncs()
    os._exit(status)


def warn_of_stuck_read() -> None:
    """Tell the user why the process may linger: the kernel cannot end one that still waits for a mount."""
    with suppress(OSError):
        os.write(2, b"logtui: a disk is not answering; if logtui does not end now, it will when that mount is back\n")


@cache
def start_signal_watchdog() -> None:
    """Start the thread that lets a signal end the program while the main thread, which handles signals, is stuck."""
    if hasattr(signal, "sigtimedwait"):
        threading.Thread(target=_watch_signals, daemon=True, name="signals").start()


def _watch_signals() -> None:
    """Wait for a signal that the main thread has not taken, hand it back, and exit if that does not end the program."""
    # Signals go to the main thread, so only one that it has left pending is found here.
    # The timeout must be 0: if a longer one runs out during Ctrl+Z, CPython returns a signal that never came.
    while (pending := signal.sigtimedwait(_ENDING_SIGNALS, 0)) is None:
        time.sleep(_SIGNAL_CHECK_SECONDS)
    signal.pthread_kill(threading.main_thread().ident or 0, pending.si_signo)
    time.sleep(GRACE_SECONDS)
    warn_of_stuck_read()
    exit_now(SIGNAL_STATUS_BASE + pending.si_signo)
