"""A POSIX shell on another machine, reached through one connection of the system's ssh."""

import os
import secrets
import selectors
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logtui.sources.programs import Process, Program
from logtui.support import formatting, limits
from logtui.support.errors import LogtuiError

_ALIVE_SECONDS = 5
"""How often ssh checks that the host still answers. It gives up after three checks."""
_PROMPT_SECONDS = 300
"""How long the user may take over ssh's own questions, such as for a passphrase or a second factor."""
_READ_BYTES = 1 << 20


class Answer(NamedTuple):
    """What one command printed, and how it ended."""

    output: bytes
    has_succeeded: bool


class RemoteShell:
    """A shell that reads commands from its standard input. If the connection drops, the next call makes another.

    The user's login shell, which may be of any kind, is given only the word `sh`.
    """

    def __init__(self, ssh: Program, host: str, port: str, setup: str) -> None:
        """`setup` is run at the start of each connection."""
        self._ssh = ssh
        self._host = host
        self._port = port
        self._setup = setup
        self._process: Process | None = None
        self._has_connected = False
        self._end_mark = secrets.token_hex(8)
        """What follows each command's output. No file can hold it, so output of any length and kind can be read."""

    def run(self, commands: Sequence[str]) -> Iterator[Answer]:
        """Send all the commands, and yield their answers as they come. Raises `LogtuiError` if the connection fails."""
        try:
            if self._process is None:
                self._connect()
            yield from self._exchange(commands, self._ssh.timeout)
        except BaseException:
            self._disconnect()
            raise

    def close(self) -> None:
        self._ssh.close()

    def _connect(self) -> None:
        """Start ssh. Only the first time may it ask the user anything: later the screen has the terminal."""
        may_prompt = not self._has_connected
        options = {
            "ClearAllForwardings": "yes",
            "ConnectTimeout": max(1, round(self._ssh.timeout / 2)),
            "RemoteCommand": "none",
            "ServerAliveInterval": _ALIVE_SECONDS,
            **({} if may_prompt else {"BatchMode": "yes"}),
        }
        arguments = ["-T", "-x", *(word for name, value in options.items() for word in ("-o", f"{name}={value}"))]
        arguments += ["-p", self._port] if self._port else []
        self._process = self._ssh.start([*arguments, "--", self._host, "sh"], None, may_prompt=may_prompt)
        timeout = _PROMPT_SECONDS if may_prompt and sys.stderr.isatty() else self._ssh.timeout
        list(self._exchange([self._setup], timeout))  # this answer takes in whatever the user's login files print
        self._has_connected = True

    def _disconnect(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None

    def _exchange(self, commands: Sequence[str], timeout: float) -> Iterator[Answer]:
        mark = f"{self._end_mark}:".encode()
        ending_length = len(mark) + len("0\n")
        script = "".join(
            f"{{ {each}\n}} </dev/null && echo {self._end_mark}:0 || echo {self._end_mark}:1\n" for each in commands
        )
        chunks = self._send_and_receive(os.fsencode(script), timeout)
        received = bytearray()
        for _ in commands:
            searched = 0
            while (end := received.find(mark, searched)) < 0 or len(received) < end + ending_length:
                searched = max(0, len(received) - ending_length)
                received += next(chunks)
                if len(received) > limits.LISTING_BYTES:
                    limit = formatting.size(limits.LISTING_BYTES)
                    raise LogtuiError(f"its listing is over {limit}; give a folder in it")
            yield Answer(bytes(received[:end]), has_succeeded=received[end + len(mark)] == ord("0"))
            del received[: end + ending_length]

    def _send_and_receive(self, script: bytes, timeout: float) -> Iterator[bytes]:
        """Yield what the shell prints, while sending it the script as fast as it takes that."""
        process = self._process
        assert process and process.stdin and process.stdout
        os.set_blocking(process.stdin.fileno(), False)
        with selectors.PollSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            selector.register(process.stdin, selectors.EVENT_WRITE)
            while ready := {key.fileobj for key, _ in selector.select(timeout)}:
                try:
                    if process.stdin in ready:
                        script = script[process.stdin.write(script) or 0 :]
                        if not script:
                            selector.unregister(process.stdin)
                    chunk = process.stdout.read(_READ_BYTES) if process.stdout in ready else None
                except BrokenPipeError:
                    chunk = b""
                if chunk == b"":
                    raise self._connection_error(process)
                if chunk:
                    yield chunk
        raise self._ssh.timeout_error()

    def _connection_error(self, process: Process) -> LogtuiError:
        if self._has_connected:
            return LogtuiError(f"the connection is lost ({process.failure()})")
        return LogtuiError(f"{process.failure()}; check that `ssh {self._host}` gives you a shell")
