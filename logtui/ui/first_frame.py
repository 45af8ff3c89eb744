"""Showing a job's verdict before Textual is imported, which with its first paint takes longer than the diagnosis."""

import os
import sys
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import Any, Self

from rich.console import Console
from rich.control import Control
from rich.text import Text

from logtui.jobs.snapshot import JobSnapshot
from logtui.reports import verdict
from logtui.reports.document import VerdictDocument
from logtui.ui import keys
from logtui.ui.fitting import left_and_right, wrapped
from logtui.ui.job.title import job_title
from logtui.ui.job.verdict_wording import VerdictWording, room_for_verdict
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.workspace import Workspace


class FirstFrame:
    """The job screen's title and card, in their places on the alternate screen, until the application takes over."""

    def __init__(self) -> None:
        self._console = Console(file=sys.stderr)
        self._former_modes: list[Any] | None = None
        """The terminal's modes from before the frame, for as long as it is this object's to restore them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if modes := self.hand_over():
            with suppress(OSError, termios.error):  # the terminal may be gone
                termios.tcsetattr(0, termios.TCSANOW, modes)
                self._console.control(Control.alt_screen(False), Control.show_cursor(True))

    @property
    def is_showing(self) -> bool:
        return self._former_modes is not None

    def show(self, workspace: Workspace, palette: Palette) -> None:
        """Show the verdict, if the user has given one job and it has one already."""
        snapshot = workspace.shown[0].snapshot if workspace.shown else None
        if not (snapshot and snapshot.has_verdict and self._console.is_terminal) or self._console.is_dumb_terminal:
            return
        size, palette = os.get_terminal_size(2), palette.for_console(self._console)
        rows = chain(_rows(snapshot, workspace, palette, size), repeat(Text()))
        background = palette["background"] + palette["text"]
        self._hold_keys()
        with self._console as console:  # all in one write
            console.control(Control.alt_screen(True), Control.show_cursor(False))
            for y, row in enumerate(islice(rows, size.lines)):
                console.control(Control.move_to(0, y))
                console.print(left_and_right(row, Text(), size.columns), style=background, end="")

    def hand_over(self) -> list[Any] | None:
        """Leave the terminal to the caller, and return the modes to restore. None if no frame is showing."""
        modes, self._former_modes = self._former_modes, None
        return modes

    def _hold_keys(self) -> None:
        """Have keys that are typed now wait for the application, unechoed and unchanged."""
        self._former_modes, modes = termios.tcgetattr(0), termios.tcgetattr(0)
        modes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.ISIG | termios.IEXTEN)
        modes[tty.IFLAG] &= ~(termios.ICRNL | termios.IXON)
        termios.tcsetattr(0, termios.TCSANOW, modes)


def _rows(snapshot: JobSnapshot, workspace: Workspace, palette: Palette, size: os.terminal_size) -> Iterator[Text]:
    """The title, the card and, where the logs will be, the line that is the cause."""
    job, document = snapshot.job, VerdictDocument(snapshot.job, workspace.history)
    keymap, room = keys.Keymap(keys.JOB, workspace.request.settings.keys), room_for_verdict(size.columns, size.lines, 0)
    yield job_title(snapshot, palette, size.columns)
    card = VerdictWording(job, document, palette, keymap, room).card(verdict.present(job, time.time()))
    yield from card.framed(room, palette, keymap.key("verdict"))
    if cause := document.cause():
        yield Text()
        yield from wrapped(styled((f"  {cause.line.text}", palette["muted"])), size.columns, room.lines, indent=2)
