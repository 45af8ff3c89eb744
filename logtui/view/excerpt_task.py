"""The background task that reads the lines around one line of a job, for the triage screen's preview."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logtui.jobs.log_file import LogFile
from logtui.model import Job, Quote

_DISTANCE = 80
"""How many lines are read on each side, which is more than a preview has room for."""
_SLICE_SECONDS = 0.02


class ExcerptRequest(NamedTuple):
    """Which lines are wanted."""

    job: Job
    """The job as it is now. Once it has changed, the lines are read again."""
    log: LogFile
    line: int | None
    """The line in their middle, or None for the log's end."""


class ExcerptTask:
    """The task that reads the lines that were last asked for. Any thread may call `lines_for`."""

    def __init__(self) -> None:
        self.revision = 0
        self._wanted: ExcerptRequest | None = None
        self._started: ExcerptRequest | None = None
        self._steps: Iterator[None] = iter(())
        self._result: tuple[ExcerptRequest | None, Sequence[Quote]] = None, ()

    def lines_for(self, request: ExcerptRequest) -> Sequence[Quote] | None:
        """The lines if they have been read. If not, they are asked for in place of any others."""
        self._wanted = request
        answered, lines = self._result
        return lines if answered == request else None

    def poll(self) -> None:
        pass

    def step(self) -> bool:
        if (wanted := self._wanted) and wanted != self._started:
            self._started, self._steps = wanted, self._read(wanted)
        deadline = time.monotonic() + _SLICE_SECONDS
        return any(time.monotonic() > deadline for _ in self._steps)

    def _read(self, request: ExcerptRequest) -> Iterator[None]:
        lines = yield from request.log.lines_around(request.line, _DISTANCE)
        self._result = request, lines
        self.revision += 1
