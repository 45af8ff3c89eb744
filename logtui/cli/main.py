"""Arguments in, exit status out. The screen is imported only when it is needed."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType

from logtui.cli.arguments import parse
from logtui.errors import LogtuiError

BAD_INPUT = 2
CRASH = 1


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = parse(arguments)
        _prepare_process()
        from logtui.cli.run import run

        return run(options)
    except LogtuiError as error:
        complain(str(error))
        return BAD_INPUT
    except BrokenPipeError:
        # Or Python would report it again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Exception as error:
        if os.environ.get("LOGTUI_DEBUG"):
            raise
        _report_crash(error)
        return CRASH


def complain(message: str) -> None:
    from logtui.text.control_characters import visible

    with suppress(OSError):
        print(f"logtui: {visible(message)}", file=sys.stderr)


def _report_crash(error: Exception) -> None:
    """Say where, and no more: an exception's message and local variables may hold a log's secrets."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-3:]
    where = " < ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in reversed(frames))
    complain(f"internal error ({type(error).__name__} at {where}); please report it. LOGTUI_DEBUG=1 shows more")


def _prepare_process() -> None:
    import resource
    import threading

    from logtui.exiting import start_signal_watchdog

    def leave(number: int, _: FrameType | None) -> None:
        raise SystemExit(128 + number)

    # By way of an exception, so that the temporary folder is removed.
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, leave)
    # Importing and reading make objects by the million, and hardly any cycles.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)  # nor is a last collection of any use
    # Each thread's stack counts against a memory cap, and ours are shallow.
    threading.stack_size(1 << 20)
    start_signal_watchdog()
    # A Toil run can have a log for each of thousands of tasks.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))
