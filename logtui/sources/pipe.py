"""Standard input and other pipes, copied to a file as their bytes arrive so that they can be followed like one."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from logtui.model import Unread
from logtui.sources import compression, file_reader, temp_folder
from logtui.sources.archive import Archive
from logtui.sources.file_reader import write_all
from logtui.sources.source import LocalPath, Source
from logtui.support.errors import reason

STANDARD_INPUT = "-"
"""The argument that names standard input, and the path that is shown for any job that came through a pipe."""
_FIRST_BYTES_SECONDS = 0.2
"""How long to wait for the first bytes, which show whether the pipe can be followed."""
_POLL_SECONDS = 0.01
_CHUNK_BYTES = 1 << 16


class Pipe(LocalPath):
    """A descriptor or a FIFO, which a thread copies into a temporary file of the given name."""

    is_stream = True
    shown_path = STANDARD_INPUT

    def __init__(self, source: int | Path, name: str, hidden_logs: Sequence[str]) -> None:
        """`hidden_logs` is passed on to the `Archive` that the pipe may turn out to hold."""
        self._hidden_logs = hidden_logs
        super().__init__(temp_folder.new_folder() / name)
        self._path.touch()
        self._problem = ""
        self._ended = threading.Event()
        threading.Thread(target=self._copy, args=(source,), daemon=True, name="pipe").start()

    def notes(self, folder: Path) -> tuple[str, ...]:
        return (Unread(f"{self._path.name} {self._problem}"),) if self._problem else ()

    def has_ended(self) -> bool:
        return self._ended.is_set()

    def can_be_followed(self) -> bool:
        """Whether the pipe holds plain text, and not an archive or a compressed file, which can only be read whole.

        This waits a moment for the first bytes.
        """
        deadline = time.monotonic() + _FIRST_BYTES_SECONDS
        while not (self._path.stat().st_size or self.has_ended()) and time.monotonic() < deadline:
            self._ended.wait(_POLL_SECONDS)
        with self._path.open("rb") as file:
            head = file.read(compression.MAGIC_BYTES)
        return not (compression.is_archive(head) or compression.is_compressed(head))

    def wait_for_end(self) -> Source:
        self._ended.wait()
        with suppress(OSError):  # reported when it is read as a log
            if compression.is_archive(file_reader.sample(self._path)[0]):
                return Archive(self._path, self._hidden_logs, shown_path=self.shown_path)
        return self

    def _copy(self, source: int | Path) -> None:
        """Append all that comes through the pipe to the temporary file. This runs in its own thread."""
        try:
            # Opened here, because opening a FIFO waits for its writer.
            with open(source, "rb", buffering=0) as pipe, self._path.open("ab", buffering=0) as copy:
                os.set_blocking(pipe.fileno(), True)
                while chunk := pipe.read(_CHUNK_BYTES):
                    try:
                        write_all(copy, chunk)
                    except OSError as error:
                        self._problem = f"was read only in part: {temp_folder.write_failure_message(error)}"
                        return
        except OSError as error:
            self._problem = f"cannot be read: {reason(error)}"
        finally:
            self._ended.set()
