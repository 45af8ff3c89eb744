"""Runs of the command that go on while a test changes their logs: in a process, or in simulated time."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from logtui.cli.main import main
from tests.clocks import SimulatedClock
from tests.compose import COMMAND, FAST_COMMAND
from tests.s3 import wait_for


class Run:
    """The command in a process of its own, for what needs one: signals, standard input and children."""

    def __init__(self, process, folder):
        self.process = process
        self._folder = folder

    @property
    def out(self):
        return (self._folder / "out").read_text()

    @property
    def err(self):
        return (self._folder / "err").read_text()

    def prints(self, text):
        wait_for(lambda: text in self.out + self.err or self.process.poll() is not None)
        assert text in self.out + self.err, (self.out, self.err)

    def status(self):
        return self.process.wait(60)


@contextmanager
def started(*arguments, stdin=subprocess.DEVNULL):
    with (
        tempfile.TemporaryDirectory() as name,
        open(f"{name}/out", "wb") as out,
        open(f"{name}/err", "wb") as err,
        subprocess.Popen([*FAST_COMMAND, *map(str, arguments)], stdin=stdin, stdout=out, stderr=err) as process,
    ):
        try:
            yield Run(process, Path(name))
        finally:
            process.terminate()


class SimulatedRun:
    """The command on a thread of this process, where time passes only inside the methods that wait for something."""

    def __init__(self, arguments, capture):
        self.clock = SimulatedClock()
        self.out = self.err = ""
        self._capture = capture
        self._status = None
        self._thread = threading.Thread(target=self._run, args=[list(map(str, arguments))], daemon=True)

    def __enter__(self):
        self.clock.start(self._thread)
        self._take_output()
        return self

    def __exit__(self, *_):
        self.clock.interrupt(self._thread)
        self._thread.join(60)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert self._thread.is_alive() and time.monotonic() < deadline, (self.out, self.err)
            self.clock.step()
            self._take_output()

    def prints(self, text):
        self.until(lambda: text in self.out + self.err)

    def goes_on_for(self, seconds):
        self.clock.advance(seconds)
        self._take_output()
        return self._thread.is_alive()

    def status(self):
        self.until(lambda: not self._thread.is_alive())
        return self._status

    def _run(self, arguments):
        self._status = main(arguments, self.clock)

    def _take_output(self):
        out, err = self._capture.readouterr()
        self.out += out.decode()
        self.err += err.decode()


def unprivileged(*arguments):
    """Run the command to its end without root's power to read everything, so that a file's mode counts."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    return subprocess.run([*drop, *COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(") ")[2][0] != "Z"
