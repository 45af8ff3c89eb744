"""The background task that keeps the incident file and the screen up to date with each other."""

import time
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from threading import Lock

from logtui.incidents.incident import Edit, Incident
from logtui.incidents.incident_file import IncidentFile
from logtui.jobs.selection import Selection
from logtui.model import Job
from logtui.sources.listing import FileVersion, file_version
from logtui.support.background import BackgroundTask, in_one_step
from logtui.support.errors import LogtuiError

_LISTED_JOBS = 100
_FINISH_WAIT_SECONDS = 10
_RETRY_SECONDS = 60
"""How long recording rests after it has failed."""


class IncidentTask(BackgroundTask[None]):
    """The task that records jobs as they fail, makes the user's edits, and notices those of other people.

    It belongs to the reading thread. Another may use the public attributes, and call `finish` at the end.
    """

    def __init__(self, file: IncidentFile, selection: Selection) -> None:
        super().__init__()
        self.selection = selection
        """What narrows the incidents that are read."""
        self.jobs: Callable[[], Sequence[Job]] = tuple
        """Gives the jobs to record, as they stand."""
        self.edits: deque[Edit] = deque()
        """The changes that are yet to be made."""
        self.problems: deque[str] = deque()
        """Messages on what has failed, for the screen to take and show."""
        self.incidents: Mapping[str, Incident] | None = None
        """The incidents by key, in order. It is replaced as a whole, and is None until they have been read."""
        self._file = file
        self._recorded: dict[int, Job] = {}
        """The jobs that are in the file as they now stand, by their `id()`."""
        self._read_version: FileVersion | None = None
        self._retry_at = 0.0
        self._in_use = Lock()

    def poll(self) -> None:
        self._start(in_one_step(self._write_and_read))

    def step(self) -> bool:
        if self.edits:
            self.poll()
        super().step()
        return False  # a file that is slow at every poll must not keep the other tasks from their turn

    def read_again(self, keys: Collection[str], *, max_jobs: int) -> list[Incident]:
        """Some of the incidents, with more of their jobs. Only the reading thread may call it."""
        wanted = set(keys)
        with self._in_use:
            incidents = self._file.read(replace(self.selection, causes=tuple(wanted)), max_jobs=max_jobs)
        return [incident for incident in incidents if incident.key in wanted]

    def finish(self) -> None:
        """Write what is left when the screen has closed. Raises `LogtuiError` if that fails."""
        if not self._in_use.acquire(timeout=_FINISH_WAIT_SECONDS):
            raise LogtuiError(f"{self._file.path} does not answer, so the latest changes may not be in it")
        try:
            self._write()
        finally:
            self._in_use.release()

    def _publish(self) -> None:
        """Leave `revision` alone after a slice of work, since only new incidents or a problem call for a redraw."""

    def _write_and_read(self) -> None:
        with self._in_use:
            if self.edits or time.monotonic() >= self._retry_at:
                self._report_failure_of(self._write)
            self._report_failure_of(self._read_if_changed)

    def _write(self) -> None:
        jobs, edits = self.jobs(), [self.edits.popleft() for _ in range(len(self.edits))]
        self._file.record([job for job in jobs if id(job) not in self._recorded])
        self._recorded = {id(job): job for job in jobs}
        for edit in edits:
            self._file.edit([edit])
            self._read_version = None

    def _read_if_changed(self) -> None:
        version = file_version(self._file.path)
        if version != self._read_version:
            self._read_version = version
            incidents = self._file.read(self.selection, max_jobs=_LISTED_JOBS)
            self.incidents = {incident.key: incident for incident in incidents}
            self.revision += 1

    def _report_failure_of(self, work: Callable[[], None]) -> None:
        try:
            work()
        except LogtuiError as error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            self.problems.append(str(error))
            self.revision += 1
