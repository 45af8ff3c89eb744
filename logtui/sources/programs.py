"""Running the user's own programs, such as ssh. No shell reads their arguments, and none outlives logtui."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import IO

from logtui.settings import Settings, config_file, timeout_remedy
from logtui.sources.encoding import decode
from logtui.support import formatting, limits
from logtui.support.errors import LogtuiError, reason

_CHECK_SECONDS = 0.1
_STOP_SECONDS = 0.5
"""How long a program may take to end after SIGTERM, before it is killed."""
_LAST_WORDS_BYTES = 4096
_LAST_WORDS_CHARACTERS = 300
_LAST_WORDS_LINES = 2
_SECRET_OPTIONS = ("-p", "--password", "-O", "--token")
_KILL_UNLESS_TOLD = 'read -r line || kill -s TERM -- "$1"'


class ProgramFailedError(LogtuiError):
    """The error for a program that ran and reported a failure. Its message has the program's own words."""


class ProgramTimeoutError(LogtuiError):
    """The error for a program that printed nothing for too long."""


class Program:
    """A program with its first arguments, and those of its processes that are running. Any thread may use it."""

    def __init__(self, command: Sequence[str], timeout: float, environment: Mapping[str, str] | None = None) -> None:
        """`timeout` is how many seconds it may print nothing for, and `environment` is added to logtui's own."""
        self.name = os.path.basename(command[0])
        """What it is called in messages, which never show its arguments: they may hold a password."""
        self.timeout = timeout
        self._command = [os.path.expanduser(command[0]), *command[1:]]
        self._environment = {**os.environ, **(environment or {})}
        self._processes: set[Process] = set()
        self._is_closed = False

    @classmethod
    def named(cls, name: str, settings: Settings, environment: Mapping[str, str] | None = None) -> "Program":
        """The program of this name, or whatever the user's settings put in its place."""
        return cls(settings.commands.get(name, [name]), settings.timeout, environment)

    @property
    def is_installed(self) -> bool:
        return shutil.which(self._command[0]) is not None

    def start(
        self,
        arguments: Sequence[str],
        output: IO[bytes] | None,
        *,
        may_prompt: bool = False,
        given: IO[bytes] | None = None,
    ) -> "Process":
        """Start it with its output going to a file or, for None, with pipes to its input and from its output.

        Unless it `may_prompt`, it has no terminal, so that it can neither ask for a password nor write over the screen.
        `given` is a file for its standard input.
        """
        try:
            process = Process(
                self, [*self._command, *arguments], self._environment, output, given, may_prompt=may_prompt
            )
        except (OSError, ValueError) as error:
            problem = "is not on the PATH" if isinstance(error, FileNotFoundError) else f"cannot run ({reason(error)})"
            raise LogtuiError(f"{self.name} {problem}; install it, or say how to run it in {config_file()}") from None
        self._processes = {process, *(other for other in self._processes if not other.is_stopped)}
        if self._is_closed:
            process.stop()
        return process

    def save(self, arguments: Sequence[str], output: IO[bytes], given: IO[bytes] | None = None) -> None:
        """Run it to its end with its output going to a file. Raises `LogtuiError` if it fails or takes too long."""
        process = self.start(arguments, output, given=given)
        try:
            process.wait()
            if process.has_failed:
                raise process.failure()
        finally:
            process.stop()

    def output(self, *arguments: str) -> str:
        """What it prints. Raises `LogtuiError` if it fails or takes too long."""
        with tempfile.TemporaryFile() as file:
            self.save(arguments, file)
            if file.seek(0, os.SEEK_END) > limits.RECORD_FILE_BYTES:
                raise LogtuiError(f"{self.name} printed over {formatting.size(limits.RECORD_FILE_BYTES)}; ask for less")
            file.seek(0)
            return decode(file.read())

    def timeout_error(self) -> ProgramTimeoutError:
        waited = formatting.duration(self.timeout)
        return ProgramTimeoutError(f"{self.name} gave no answer for {waited}; {timeout_remedy()}")

    def without_secrets(self, text: str) -> str:
        """A text without any password or token that is among the program's arguments."""
        words = [part for argument in self._command for part in argument.split("=", 1)]
        for option, value in pairwise(words):
            if option in _SECRET_OPTIONS and value and not value.isdecimal():  # ssh's -p is a port
                text = text.replace(value, "***")
        return text

    def close(self) -> None:
        """End its processes, and any that are started later."""
        self._is_closed = True
        for process in self._processes:
            process.stop()


class Process:
    """One process of a `Program`."""

    def __init__(
        self,
        program: Program,
        command: Sequence[str],
        environment: Mapping[str, str],
        output: IO[bytes] | None,
        given: IO[bytes] | None,
        *,
        may_prompt: bool,
    ) -> None:
        self.is_stopped = False
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115 - closed with this object
        """What it has written to standard error."""
        self._program = program
        self._output = output
        self._popen = subprocess.Popen(
            command,
            bufsize=0,
            stdin=given or (subprocess.DEVNULL if output else subprocess.PIPE),
            stdout=output or subprocess.PIPE,
            stderr=self.errors,
            env=environment,
            start_new_session=not may_prompt,
        )
        self.stdin, self.stdout = self._popen.stdin, self._popen.stdout
        self._kill_id = self._popen.pid if may_prompt else -self._popen.pid
        """What `kill` is given to end it: with a session of its own, its whole group."""
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _KILL_UNLESS_TOLD, "sh", str(self._kill_id)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        """A shell that ends it if logtui is killed and so cannot."""

    @property
    def has_exited(self) -> bool:
        return self._popen.poll() is not None

    @property
    def has_failed(self) -> bool:
        return bool(self._popen.poll())

    def wait(self, is_enough: Callable[[int, float], bool] = lambda _size, _silence: False) -> None:
        """Wait for it to exit, or until what it has printed and the seconds since then are enough.

        Raises `LogtuiError` if it is silent for too long, or prints too much.
        """
        size, grew_at = 0, time.monotonic()
        while not self._exits_within(_CHECK_SECONDS):
            if (new_size := size_of(self._output)) != size:
                size, grew_at = new_size, time.monotonic()
            if size > limits.UNPACKED_BYTES:
                self.stop()
                raise LogtuiError(f"{self._program.name} printed over {formatting.size(limits.UNPACKED_BYTES)}")
            if is_enough(size, silence := time.monotonic() - grew_at):
                return
            if silence > self._program.timeout:
                raise self._program.timeout_error()

    def failure(self, *, whole: bool = False) -> ProgramFailedError:
        """The error that says how it failed, in its own last words if it has any, or with `whole` in all of them."""
        self._exits_within(_STOP_SECONDS)
        name = self._program.name
        lines = _last_lines(self.errors) or _last_lines(self._output)
        words = self._program.without_secrets(" ".join(lines if whole else lines[-_LAST_WORDS_LINES:]))
        words = words.removeprefix(f"{name}: ").removesuffix(".")
        words = words if whole else formatting.shorten(words, _LAST_WORDS_CHARACTERS)
        return ProgramFailedError(f"{name}: {words}" if words else f"{name} ended with status {self._popen.returncode}")

    def stop(self) -> None:
        """End it, with anything that it has started."""
        if self.is_stopped:
            return
        self.is_stopped = True
        for number in (signal.SIGTERM, signal.SIGKILL):
            if not self.has_exited:
                with suppress(OSError):
                    os.kill(self._kill_id, number)
                self._exits_within(_STOP_SECONDS)
        self._guard.communicate(b"\n")

    def _exits_within(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(seconds)
        return self.has_exited

    def __del__(self) -> None:
        # Another thread may be using these when the process is stopped.
        for name in ("errors", "stdin", "stdout"):
            if file := getattr(self, name, None):
                file.close()


def size_of(file: IO[bytes] | None) -> int:
    """How many bytes have been written to a process's file. It is 0 if there is none."""
    return os.fstat(file.fileno()).st_size if file else 0


def _last_lines(file: IO[bytes] | None) -> list[str]:
    """The last lines of a file that are not blank or warnings."""
    start = max(0, size_of(file) - _LAST_WORDS_BYTES)
    text = decode(os.pread(file.fileno(), _LAST_WORDS_BYTES, start)) if file else ""
    return [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Warning: ")]
