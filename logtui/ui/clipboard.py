"""Copying, over ssh and inside tmux too."""

import os
import subprocess
from contextlib import suppress
from typing import Any

from textual.app import App

_LARGE = 70_000


def copy(app: App[Any], text: str) -> str:
    """Send text to the clipboard. Terminals do not answer, so the result says what can be known."""
    app.copy_to_clipboard(text)
    # By default tmux swallows a program's own request, but passes on its own buffer's. Before 3.2 it has no -w.
    for flags in (["-w"], []) if os.environ.get("TMUX") else ():
        with suppress(OSError, subprocess.SubprocessError):
            subprocess.run(
                ["tmux", "load-buffer", *flags, "-"], input=text.encode(), capture_output=True, timeout=1, check=True
            )
            return "the clipboard and tmux's buffer" if flags else "tmux's buffer"
    return "the clipboard" + (", though some terminals refuse this much" if len(text) > _LARGE else "")
