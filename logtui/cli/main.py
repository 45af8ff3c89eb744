"""The program's entry point, which sets up the process and turns each way of ending into an exit status.

The rest of the package is imported only after the arguments are parsed, so that `--help` and a mistyped flag are quick.
"""

import atexit
import gc
import os
import resource
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType

from logtui.cli.arguments import ExitStatus, parse_arguments
from logtui.cli.messages import print_message
from logtui.support.clock import SYSTEM_CLOCK, Clock
from logtui.support.errors import LogtuiError
from logtui.support.exiting import SIGNAL_STATUS_BASE, start_signal_watchdog

_EXIT_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
_CRASH_FRAMES_SHOWN = 3
_GC_THRESHOLDS = (50_000, 20, 20)
_THREAD_STACK_BYTES = 1024 * 1024
_LARGE_ALLOCATION_BYTES = 2 << 20
_OPEN_FILES_WANTED = 65_536


def main(arguments: Sequence[str] | None = None, clock: Clock = SYSTEM_CLOCK) -> int:
    """Run logtui with these arguments, or those of `sys.argv`, and return its exit status."""
    tells_outcome = False
    try:
        options = parse_arguments(arguments)
        if options.completion:
            from logtui.cli.completion import completion_script

            print(completion_script(options))
            return 0
        if options.man:
            from logtui.cli.man_page import man_page

            print(man_page(options))
            return 0
        tells_outcome = options.exit_status
        _prepare_process()
        from logtui.cli.run import run

        return run(options, clock)
    except LogtuiError as error:
        print_message(str(error))
        return ExitStatus.BAD_INPUT
    except BrokenPipeError:
        # Discard the remaining output, or Python would report the broken pipe when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.JOB_UNDECIDED if tells_outcome else 0
    except KeyboardInterrupt:
        return SIGNAL_STATUS_BASE + signal.SIGINT
    except Exception as error:
        if os.environ.get("LOGTUI_DEBUG"):
            raise
        _report_crash(error)
        return ExitStatus.CRASH


def _report_crash(error: Exception) -> None:
    """Print only the exception's type and location: its message and local variables may hold a log's secrets."""
    places, entry = [], error.__traceback__
    while entry:
        places.append(f"{os.path.basename(entry.tb_frame.f_code.co_filename)}:{entry.tb_lineno}")
        entry = entry.tb_next
    where = " < ".join(reversed(places[-_CRASH_FRAMES_SHOWN:]))
    print_message(f"internal error ({type(error).__name__} at {where}); please report it. LOGTUI_DEBUG=1 shows more")


def _prepare_process() -> None:
    """Set up signal handling, garbage collection and resource limits for the whole process."""
    if threading.current_thread() is threading.main_thread():
        for signal_number in _EXIT_SIGNALS:
            signal.signal(signal_number, _exit_on_signal)

    # Collect rarely, and not at exit: importing and reading make objects by the million, and hardly any cycles.
    gc.set_threshold(*_GC_THRESHOLDS)
    atexit.register(gc.freeze)

    # Once it has freed so large a piece, glibc stops giving memory back after each block, only to fault it in again.
    bytes(_LARGE_ALLOCATION_BYTES)

    # Each thread's stack counts against a memory cap, and ours are shallow.
    threading.stack_size(_THREAD_STACK_BYTES)
    start_signal_watchdog()

    # A workflow can have a log for each of thousands of tasks.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES_WANTED)), hard))


def _exit_on_signal(signal_number: int, _frame: FrameType | None) -> None:
    """Exit by raising an exception, so that the temporary folder is removed on the way out."""
    for number in _EXIT_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # a second one would cut that short
    raise SystemExit(SIGNAL_STATUS_BASE + signal_number)
