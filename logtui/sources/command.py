"""A source that the user defines: a command that prints a job's log, such as `kubectl logs {id}`."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NoReturn

from logtui.model import Unread
from logtui.sources.mirror import ListedJob, Mirror
from logtui.sources.programs import Process, Program, ProgramFailedError, ProgramTimeoutError, size_of
from logtui.support import formatting
from logtui.support.errors import LogtuiError

_ID_FIELD = "{id}"
_PAUSE_SECONDS = 0.3
"""A pause in its output from which a command that is to be followed is taken to have printed all that it had."""
_LONGEST_TURN_SECONDS = 2.0
_RERUN_SECONDS = 3.0
_COMPLAINT_BYTES = 512
"""The most that a command which fails, and uses only one stream, is taken to print about that and not of the log."""
_MAX_NAME_CHARACTERS = 50


class CommandMirror(Mirror):
    """The output of a command. One that follows the log is left running, and one that exits is run again."""

    poll_seconds = 0.5

    def __init__(self, address: str, command: Sequence[str], job_id: str, timeout: float) -> None:
        super().__init__(address)
        if job_id.startswith("-") or (not job_id and any(_ID_FIELD in word for word in command)):
            raise LogtuiError(f"{address}: give an id after the colon, which does not start with a dash")
        self._program = Program([word.replace(_ID_FIELD, job_id) for word in command], timeout)
        self._job_id = job_id or address.removesuffix(":")
        name = re.sub(r"[/\0]|^\.|~$", "_", self._job_id)[-_MAX_NAME_CHARACTERS:].lstrip(".")
        self._log = self.folder / name
        self._running: tuple[Process, IO[bytes]] | None = None
        """The process that is running, and the file that it writes to."""
        self._has_exited_well = False
        self.jobs = (ListedJob(self._job_id, self.folder),)

    def has_ended(self) -> bool:
        """Whether the command succeeded when it was last started. The job may be going on all the same."""
        return self._has_exited_well

    def disconnect(self) -> None:
        self._program.close()

    def fetch(self) -> bool:
        size_before = _size(self._log)
        process, output = self._running = self._running or self._start()
        try:
            if self.draft_for(self._log).exists():  # once its output is the log, that is read as it grows
                self._wait_for_output(process)
        finally:
            if process.has_exited:
                process.stop()
                self._running, self.poll_seconds = None, _RERUN_SECONDS
        try:
            self._take_output(process, output)
        finally:
            if self._running is None:
                output.close()
        return _size(self._log) != size_before

    def _start(self) -> tuple[Process, IO[bytes]]:
        draft = self.draft_for(self._log)
        draft.unlink(missing_ok=True)
        output = draft.open("w+b")
        try:
            return self._program.start([], output), output
        except LogtuiError:
            output.close()
            raise

    def _wait_for_output(self, process: Process) -> None:
        started = time.monotonic()

        def is_enough(size: int, silence: float) -> bool:
            self.show_progress(f"running {self._program.name}, {formatting.size(size)}")
            has_had_turn = silence > _PAUSE_SECONDS or time.monotonic() - started > _LONGEST_TURN_SECONDS
            return self.is_following and has_had_turn and bool(size or self.fetched_at)

        try:
            process.wait(is_enough)
        except ProgramTimeoutError:
            if self.is_following:
                return
            if not _size(self.draft_for(self._log)):
                raise
            note = Unread(f"{self._program.name} had not ended; this is what it printed until then")
            self.set_problem(self.folder, note)

    def _take_output(self, process: Process, output: IO[bytes]) -> None:
        """Make a process's output the log, once it is at least as long as the log so far, or is complete."""
        draft = self.draft_for(self._log)
        has_exited = self._running is None
        failure = process.failure() if has_exited and process.has_failed else None
        size, errors_size = size_of(output), size_of(process.errors)
        if failure and not (size and errors_size) and size + errors_size <= _COMPLAINT_BYTES:
            self._raise(process.failure(whole=True))
        if draft.exists() and (size >= _size(self._log) or (has_exited and not failure)):
            os.replace(draft, self._log)
        if errors_size and not (failure and draft.exists()):  # that is where some commands put the job's own errors
            errors = os.pread(process.errors.fileno(), errors_size, 0)
            self.write(self._log.with_name(f"{self._log.name} (standard error)"), errors)
        self.set_problem(self._log, Unread(f"The log may be incomplete: {failure}") if failure else "")
        if failure and self.fetched_at:
            self._raise(failure)
        if has_exited:
            self._has_exited_well = not failure

    def _raise(self, failure: ProgramFailedError) -> NoReturn:
        self._has_exited_well = False
        raise LogtuiError(f"{failure}; check the id, and that the command works in your shell")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
