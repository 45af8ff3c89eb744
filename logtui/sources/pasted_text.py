"""Text that the user pastes into the terminal, as a source."""

import os
import re
import sys
import termios
import tty

from logtui.sources import temp_folder
from logtui.sources.pipe import STANDARD_INPUT
from logtui.sources.source import LocalPath
from logtui.support import formatting, limits
from logtui.support.errors import LogtuiError

_PROMPT = "Paste a thread or a log. If it does not open by itself, press Ctrl+D."
_MARK_PASTES, _STOP_MARKING = "\x1b[?2004h", "\x1b[?2004l"
_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_END_OF_INPUT = b"\x04"
_CHUNK_BYTES = 1 << 16


class PastedText(LocalPath):
    """A paste, which is kept in a temporary file. To the rest of the program it is a pipe that has ended."""

    is_stream = True
    shown_path = STANDARD_INPUT

    def __init__(self, text: bytes) -> None:
        if not text.strip():
            raise LogtuiError("nothing was pasted")
        if len(text) > limits.PASTE_BYTES:
            raise LogtuiError(f"the paste is over {formatting.size(limits.PASTE_BYTES)}; give the files themselves")
        super().__init__(temp_folder.new_folder() / "paste")
        try:
            self._path.write_bytes(re.sub(rb"\r\n?", b"\n", text))  # terminals send a CR for each line's end
        except OSError as error:
            raise LogtuiError(temp_folder.write_failure_message(error)) from None

    def has_ended(self) -> bool:
        return True


def read_paste() -> bytes:
    """Ask for a paste, and read it from the terminal that is standard input, up to its end or Ctrl+D."""
    before = termios.tcgetattr(0)
    text = bytearray()
    # In its usual mode a terminal would cut each line at 4,096 bytes, and echo it.
    tty.setcbreak(0, termios.TCSANOW)
    mode = termios.tcgetattr(0)
    mode[tty.IFLAG] &= ~termios.ICRNL
    termios.tcsetattr(0, termios.TCSANOW, mode)
    try:
        print(_MARK_PASTES + _PROMPT if sys.stderr.isatty() else _PROMPT, file=sys.stderr, flush=True)
        while chunk := os.read(0, _CHUNK_BYTES):
            text += chunk
            if _END_OF_INPUT in chunk or _PASTE_END in text[-len(chunk) - len(_PASTE_END) :]:
                break
    finally:
        print(_STOP_MARKING if sys.stderr.isatty() else "", end="", file=sys.stderr, flush=True)
        termios.tcsetattr(0, termios.TCSAFLUSH, before)
    return bytes(text).partition(_PASTE_END)[0].replace(_PASTE_START, b"").replace(_END_OF_INPUT, b"")
