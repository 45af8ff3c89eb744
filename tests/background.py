"""The command in a process of its own, for runs that go on while a test changes their logs."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.compose import COMMAND
from tests.s3 import wait_for


class Run:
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

    def goes_on_for(self, seconds):
        try:
            self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            return True
        return False

    def status(self):
        return self.process.wait(60)


@contextmanager
def started(*arguments, stdin=subprocess.DEVNULL):
    with (
        tempfile.TemporaryDirectory() as name,
        open(f"{name}/out", "wb") as out,
        open(f"{name}/err", "wb") as err,
        subprocess.Popen([*COMMAND, *map(str, arguments)], stdin=stdin, stdout=out, stderr=err) as process,
    ):
        try:
            yield Run(process, Path(name))
        finally:
            process.terminate()


def unprivileged(*arguments):
    """Run the command to its end without root's power to read everything, so that a file's mode counts."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    return subprocess.run([*drop, *COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(") ")[2][0] != "Z"
