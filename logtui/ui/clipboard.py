"""Copying text to the clipboard, over ssh and inside tmux too."""

import os
import subprocess
from typing import Any

from textual.app import App

_LARGE_CHARACTERS = 70_000


def copy(app: App[Any], text: str) -> str:
    """Send text to the clipboard, and return words for where it went. Terminals do not say whether they took it."""
    app.copy_to_clipboard(text)
    # By default tmux swallows a program's own request, but passes on its own buffer's. Before 3.2 it has no -w.
    if os.environ.get("TMUX"):
        if _load_tmux_buffer(text, "-w"):
            return "the clipboard and tmux's buffer"
        if _load_tmux_buffer(text):
            return "tmux's buffer"
    if len(text) > _LARGE_CHARACTERS:
        return "the clipboard, though some terminals refuse this much"
    return "the clipboard"


def _load_tmux_buffer(text: str, *flags: str) -> bool:
    try:
        subprocess.run(
            ["tmux", "load-buffer", *flags, "-"], input=text.encode(), capture_output=True, timeout=1, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return True
