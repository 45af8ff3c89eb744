"""Records `logtui --demo` on a pseudo-terminal, as the README's moving picture: `make recording`."""

import os
import pty
import select
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

import pyte
from animated_svg import Frame, animated_svg

DOCS = Path(__file__).parent
COLUMNS, ROWS = 120, 32
QUIET_SECONDS = 0.05
"""How long the program must have written nothing for its screen to count as drawn."""
PATIENCE_SECONDS = 60


class Recorder:
    """A terminal that keeps each screen which is drawn on it."""

    def __init__(self, terminal: int) -> None:
        self.frames: list[Frame] = []
        self._terminal = terminal
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)

    def watch_until(self, text: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in self._text():
            if time.monotonic() > deadline:
                sys.exit(f"the screen never showed {text!r}:\n{self._text()}")
            self._watch_once()

    def watch_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self._watch_once()

    def press(self, key: str) -> None:
        os.write(self._terminal, key.encode())

    def _watch_once(self) -> None:
        while select.select([self._terminal], [], [], QUIET_SECONDS)[0]:
            self._stream.feed(os.read(self._terminal, 1 << 16))
        cells = [[self._screen.buffer[row][column] for column in range(COLUMNS)] for row in range(ROWS)]
        if self._text().strip() and not (self.frames and cells == self.frames[-1].cells):
            self.frames.append(Frame(time.monotonic(), cells))

    def _text(self) -> str:
        return "\n".join(self._screen.display)


def record(home: str) -> str:
    """Play the demo to its verdict, open the report, and return the picture."""
    terminal, program_side = pty.openpty()
    termios.tcsetwinsize(program_side, (ROWS, COLUMNS))
    environment = {"HOME": home, "TMPDIR": home, "TERM": "xterm-256color", "COLORTERM": "truecolor", "TZ": "UTC"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], program_side)
    recorder = Recorder(terminal)
    with subprocess.Popen([sys.executable, "-m", "logtui", "--demo"], cwd=home, env=environment, **streams) as program:
        try:
            recorder.watch_until("same in all 3 attempts")
            recorder.watch_for(6)
            verdict = len(recorder.frames) - 1
            recorder.press("x")
            recorder.watch_until("Report for a GitHub issue")
            recorder.watch_for(5)
        finally:
            program.kill()
    for frame in recorder.frames:
        text = "".join(cell.data for row in frame.cells for cell in row)
        if shown := [path for path in (home, str(DOCS.parent)) if path in text]:
            sys.exit(f"the recording shows {shown[0]}")
    return animated_svg(recorder.frames, end=time.monotonic(), still=verdict, title="logtui --demo")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty_home:
        (DOCS / "demo.svg").write_text(record(empty_home), encoding="utf-8")
