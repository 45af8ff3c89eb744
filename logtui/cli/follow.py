"""The `--print --follow` output, which writes a job's rows as its logs grow."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from logtui.cli.messages import print_message
from logtui.cli.output import check_output, open_output, print_notes, write_lines
from logtui.cli.waiting import Poller, polling
from logtui.discovery.location import JobLocation
from logtui.jobs.reader import JobReader
from logtui.model import Job, Unread
from logtui.reports.listing import FollowPrinter
from logtui.support.background import finish
from logtui.support.errors import LogtuiError
from logtui.view.request import JobsRead, UserRequest
from logtui.view.session import JobSession

_SETTLE_SECONDS = 0.3
"""How long the logs must stay the same size before a fold at the end of one is printed."""


class _Batch(NamedTuple):
    """The rows that one read of the logs added."""

    rows: Iterator[str]
    result: JobsRead
    """The job as it stood after that read."""


def follow_job(request: UserRequest, output: Path | None) -> JobsRead:
    """Write rows until the input ends or, under `--wait`, the job does. Return the job as it last stood.

    A file is written in place, so that others can follow it. Its earlier contents stay until there is a job.
    """
    check_output(output, request)
    with closing(_batches_of_rows(request)) as batches:
        batch = next(batches)
        first_rows = list(islice(batch.rows, 1))  # making one row reveals most bad input before the file is emptied
        check_output(output, request, None, batch.result.all_jobs)  # by now there may be a log of that name
        with open_output(output, in_place=True) as file:
            write_lines(file, chain(first_rows, batch.rows))
            for batch in batches:
                write_lines(file, batch.rows)
    print_notes(request, (note for job in batch.result.all_jobs for note in job.unread))
    return batch.result


class _Follower:
    """Reads one job again and again, and gives the rows that are new. None come before the job is selected."""

    def __init__(self, request: UserRequest, reader: JobReader) -> None:
        self._request = request
        self._reader = reader
        self._printer = FollowPrinter(JobSession(reader, request.view_options), request.attempt)
        self._clock = request.finder.clock
        self._sizes, self._grew_at = (0, 0), self._clock.monotonic()
        self._checked_job: Job | None = None
        self._is_selected = False

    def read(self, *, is_last: bool = False) -> _Batch:
        """Read what is new. A fold at the end of a log is held back while that log is growing, unless `is_last`."""
        job, snapshot = self._reader.read(), self._reader.snapshot
        if (sizes := (snapshot.bytes_read, snapshot.total_bytes)) != self._sizes:
            self._sizes, self._grew_at = sizes, self._clock.monotonic()
        may_grow = not is_last and self._clock.monotonic() - self._grew_at < _SETTLE_SECONDS
        if job is not self._checked_job:
            self._checked_job = job
            selecting = self._request.selection.apply(job, self._reader.logs_to_search)
            self._is_selected = self._is_selected or finish(selecting)[1]
            if self._is_selected:
                _record(self._request, job)
        if not self._is_selected:
            return _Batch(iter(()), JobsRead([], [job]))
        return _Batch(self._printer.new_lines(may_grow=may_grow), JobsRead([job], [job]))


def _batches_of_rows(request: UserRequest) -> Generator[_Batch, None, None]:
    """Yield the new rows after each read of the logs, until the input ends or, under `--wait`, the job does."""
    with polling(request) as poller:
        location = _wait_for_job(request, poller)
        omissions, clock = request.finder.omissions, request.finder.clock
        print_notes(request, (note for note in omissions.notes() if not isinstance(note, Unread)))
        with JobReader(location, request.shared_logs, live=True, omissions=lambda: omissions, clock=clock) as reader:
            follower = _Follower(request, reader)
            for _ in poller.polls():
                yield follower.read()
                if location.mirror and location.mirror.is_over:
                    break
                if request.wait and not poller.is_away([location]) and poller.endings.is_over(location, reader.job):
                    break
            request.shared_logs.poll()
            reader.stop_following()
            yield follower.read(is_last=True)


def _record(request: UserRequest, job: Job) -> None:
    """Record the job if there is an incident file. A failure to do so is only reported, and following goes on."""
    try:
        if request.incidents:
            request.incidents.record([job])
    except LogtuiError as error:
        print_message(str(error))


def _wait_for_job(request: UserRequest, poller: Poller) -> JobLocation:
    """Wait until the inputs hold a job, and return it. Raise `LogtuiError` if they hold several."""
    while not (locations := list(islice(request.finder.locations(), 2))):
        poller.pause()
    if len(locations) > 1:
        raise LogtuiError("--print --follow is for one job, and several were found; follow a tree on the screen")
    return locations[0]
