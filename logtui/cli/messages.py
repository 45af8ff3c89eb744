"""Errors, notices and progress for the user, printed to standard error."""

import os
import sys
import threading
from contextlib import suppress
from typing import TextIO

from logtui.support.formatting import shorten
from logtui.text.control_characters import visible

_CLEAR_LINE = "\r\x1b[K"


def is_terminal(stream: TextIO) -> bool:
    """Whether a stream goes to a terminal that takes escape sequences."""
    return stream.isatty() and os.environ.get("TERM", "") not in ("", "dumb")


class _ProgressLine:
    """A line on standard error that says what logtui is waiting for. It is wiped before any message is printed."""

    def __init__(self) -> None:
        self._text = ""
        self._lock = threading.Lock()

    def show(self, text: str) -> None:
        """Replace the line's text, or wipe it for "". Nothing is written unless standard error is a terminal."""
        with self._lock, suppress(OSError):
            if text != self._text and is_terminal(sys.stderr):
                self._text = text
                room = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 3
                sys.stderr.write(_CLEAR_LINE + (f"{shorten(visible(text), room)}… " if text else ""))
                sys.stderr.flush()


show_progress = _ProgressLine().show


def print_message(message: str) -> None:
    """Print `logtui: message` with its control characters made visible. A failure to print is ignored."""
    show_progress("")
    with suppress(OSError):
        print(f"logtui: {visible(message)}", file=sys.stderr)
