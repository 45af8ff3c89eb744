"""A program on a real pty."""

import fcntl
import os
import pty
import select
import shlex
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

import pyte

from tests.compose import COMMAND, FAST_COMMAND

LOGTUI = shlex.join(COMMAND)
FAST_LOGTUI = shlex.join(FAST_COMMAND)


class Terminal:
    def __init__(self, command, environment):
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        self._screen = pyte.Screen(140, 40)
        self.bells = []
        self._screen.bell = lambda: self.bells.append(1)
        self._stream = pyte.ByteStream(self._screen)
        take_terminal = (
            "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); os.execvp('bash', sys.argv[1:])"
        )
        # These would override the pty's size.
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            [sys.executable, "-SI", "-c", take_terminal, "bash", "-c", f"exec {command}"],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            start_new_session=True,
            env={**inherited, "TERM": "xterm-256color", "LOGTUI_DEBUG": "", **environment},
        )

    @property
    def title(self):
        return self._screen.title

    def until(self, condition):
        deadline = time.monotonic() + 30
        while True:
            if select.select([self.master] if self.master else [], [], [], 0.05)[0]:
                data = os.read(self.master, 1 << 16)
                self.output += data
                self._stream.feed(data)
            elif condition():
                return
            assert time.monotonic() < deadline, "\n".join(self._screen.display)

    def shows(self, text):
        self.until(lambda: text in "\n".join(self._screen.display))

    def type(self, keys):
        os.write(self.master, keys.encode())

    def hang_up(self):
        os.close(self.master)
        self.master = None

    def status(self):
        self.until(lambda: self.process.poll() is not None)
        return self.process.returncode

    def is_restored(self):
        left = [
            self.output.rfind(b"\x1b[?%dl" % mode) > self.output.rfind(b"\x1b[?%dh" % mode) for mode in (1049, 1000)
        ]
        return all(left) and self.has_its_modes()

    def has_its_modes(self):
        return termios.tcgetattr(self.slave) == self.modes


@contextmanager
def terminal(command, **environment):
    opened = Terminal(command, environment)
    try:
        yield opened
    finally:
        opened.process.kill()
        opened.process.wait()
        for descriptor in filter(None, (opened.master, opened.slave)):
            os.close(descriptor)
