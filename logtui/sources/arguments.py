"""Turning a command-line argument into the source that it names."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from logtui.sources import file_reader
from logtui.sources.archive import Archive
from logtui.sources.compression import is_archive
from logtui.sources.pasted_text import PastedText, read_paste
from logtui.sources.pipe import STANDARD_INPUT, Pipe
from logtui.sources.source import LocalFolder, LocalPath, Source
from logtui.support.errors import LogtuiError


def open_source(argument: str, hidden_logs: Sequence[str]) -> Source:
    """The source at a path, or standard input for `-`. Raises `OSError` or `LogtuiError` if there is none.

    `hidden_logs` are the shell patterns for the hidden files that a source which makes copies must not leave out.
    """
    if argument == STANDARD_INPUT:
        return PastedText(read_paste()) if os.isatty(0) else Pipe(os.dup(0), "stdin", hidden_logs)
    if not argument:
        raise LogtuiError("an empty path was given")
    path = Path(os.path.abspath(argument))
    if not os.path.exists(path) and path.is_symlink():
        raise LogtuiError(f"{argument}: a link that leads nowhere")
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        return LocalFolder(path)
    if stat.S_ISFIFO(mode):
        # The shell passes `<(command)` as a path such as /dev/fd/63.
        return Pipe(path, f"pipe-{path.name}" if path.name.isdecimal() else path.name, hidden_logs)
    if not stat.S_ISREG(mode):
        raise LogtuiError(f"{argument}: a device or socket, not a log")
    head, _ = file_reader.sample(path)
    return Archive(path, hidden_logs) if is_archive(head) else LocalPath(path)
