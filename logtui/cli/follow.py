"""The `--print --follow` output, which writes a job's rows as its logs grow."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from logtui.cli.messages import print_message
from logtui.cli.output import check_output, open_output, print_notes, write_lines
from logtui.cli.waiting import SourceWatch, watching_sources
from logtui.discovery.location import JobLocation
from logtui.jobs.endings import EndWatcher
from logtui.jobs.reader import JobReader
from logtui.model import Job, Unread
from logtui.reports.listing import FollowPrinter
from logtui.support.background import finish
from logtui.support.errors import LogtuiError
from logtui.view.request import RunResult, UserRequest
from logtui.view.session import JobSession

_SETTLE_SECONDS = 0.3
"""How long the logs must stay the same size before a fold at the end of one is printed."""


class _Batch(NamedTuple):
    """The rows that one read of the logs added."""

    rows: Iterator[str]
    result: RunResult
    """The job as it then stood."""


def follow_job(request: UserRequest, output: Path | None) -> RunResult:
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


def _batches_of_rows(request: UserRequest) -> Generator[_Batch, None, None]:
    """Yield the new rows after each read of the logs, until the input ends. None come before the job is selected."""
    with watching_sources(request.finder) as watch:
        location = _wait_for_job(request, watch)
        omissions = request.finder.omissions
        print_notes(request, (note for note in omissions.notes() if not isinstance(note, Unread)))
        with JobReader(location, request.shared_logs, live=True, omissions=lambda: omissions) as reader:
            printer = FollowPrinter(JobSession(reader, request.view_options), request.attempt)
            previous_sizes, last_growth = (0, 0), time.monotonic()
            checked_job, is_selected = None, False
            endings, has_ended = EndWatcher(), False
            while True:
                is_last_read, read_at = has_ended or request.has_ended(), watch.current_as_of
                reader.read()
                sizes = (reader.snapshot.bytes_read, reader.snapshot.total_bytes)
                if sizes != previous_sizes:
                    previous_sizes, last_growth = sizes, time.monotonic()
                has_settled = time.monotonic() - last_growth >= _SETTLE_SECONDS
                if reader.job is not checked_job:
                    checked_job = reader.job
                    selecting = request.selection.apply(reader.job, reader.logs_to_search)
                    is_selected = is_selected or finish(selecting)[1]
                    if is_selected:
                        _record(request, reader.job)
                rows = printer.new_lines(may_grow=not (is_last_read or has_settled)) if is_selected else iter(())
                yield _Batch(rows, RunResult([reader.job] if is_selected else [], [reader.job]))
                if is_last_read:
                    return
                is_source_over = location.mirror is not None and location.mirror.is_over
                may_end = request.wait and not watch.is_away([location])
                has_ended = is_source_over or (may_end and endings.has_ended(location, reader.job, read_at))
                if has_ended:
                    reader.stop_following()
                else:
                    watch.wait_for_change()


def _record(request: UserRequest, job: Job) -> None:
    """Record the job if there is an incident file. A failure to do so is only reported, and following goes on."""
    try:
        if request.incidents:
            request.incidents.record([job])
    except LogtuiError as error:
        print_message(str(error))


def _wait_for_job(request: UserRequest, watch: SourceWatch) -> JobLocation:
    """Wait until the inputs hold a job, and return it. Raise `LogtuiError` if they hold several."""
    while not (locations := list(islice(request.finder.locations(), 2))):
        watch.wait_for_change()
    if len(locations) > 1:
        raise LogtuiError("--print --follow is for one job, and several were found; follow a tree on the screen")
    return locations[0]
