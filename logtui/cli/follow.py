"""The `--print --follow` output, which writes a job's rows as its logs grow."""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from logtui.cli.messages import print_message
from logtui.cli.output import check_output, open_output, write_lines
from logtui.discovery.location import JobLocation
from logtui.errors import LogtuiError
from logtui.jobs.log_file import finish
from logtui.jobs.reader import JobReader
from logtui.model import Job
from logtui.reports.listing import FollowPrinter
from logtui.view.request import UserRequest
from logtui.view.session import JobSession
from logtui.view.worker import POLL_SECONDS

_SETTLE_SECONDS = 0.3
"""How long the logs must stay the same size before a fold at the end of one is printed."""


def follow_job(request: UserRequest, output: Path | None) -> None:
    """Write rows until the input ends or the user interrupts.

    A file is written in place, so that others can follow it. Its earlier contents stay until there is a job.
    """
    check_output(output, request)
    with closing(_batches_of_rows(request)) as batches:
        first_batch = next(batches)
        first_rows = list(islice(first_batch, 1))  # making one row reveals most bad input before the file is emptied
        check_output(output, request)  # a log of that name may have appeared during the wait for a job
        with open_output(output, in_place=True) as file:
            write_lines(file, chain(first_rows, first_batch))
            for batch in batches:
                write_lines(file, batch)


def _batches_of_rows(request: UserRequest) -> Generator[Iterator[str], None, None]:
    """Yield the new rows after each read of the logs, until the input ends. None come before the job is selected."""
    from logtui.sources.watch import watching

    changed = threading.Event()
    with watching(request.finder.folders_to_watch, changed.set):
        location = _wait_for_job(request, changed)
        with JobReader(location, request.shared_logs, live=True) as reader:
            printer = FollowPrinter(JobSession(reader, request.view_options), request.attempt)
            previous_sizes, last_growth = (0, 0), time.monotonic()
            checked_job, is_selected = None, False
            while True:
                is_last_read = request.has_ended()
                reader.read()
                sizes = (reader.snapshot.bytes_read, reader.snapshot.total_bytes)
                if sizes != previous_sizes:
                    previous_sizes, last_growth = sizes, time.monotonic()
                has_settled = time.monotonic() - last_growth >= _SETTLE_SECONDS
                if reader.job is not checked_job:
                    checked_job = reader.job
                    is_selected = is_selected or bool(finish(request.selection.apply(reader.job, reader.log_files)))
                    if is_selected:
                        _record(request, reader.job)
                yield printer.new_lines(may_grow=not (is_last_read or has_settled)) if is_selected else iter(())
                if is_last_read:
                    return
                _wait_for_change(changed)


def _record(request: UserRequest, job: Job) -> None:
    """Record the job if there is an incident file. A failure to do so is only reported, and following goes on."""
    try:
        if request.incidents:
            request.incidents.record([job])
    except LogtuiError as error:
        print_message(str(error))


def _wait_for_job(request: UserRequest, changed: threading.Event) -> JobLocation:
    """Wait until the inputs hold a job, and return it. Raise `LogtuiError` if they hold several."""
    while not (locations := list(islice(request.finder.locations(), 2))):
        _wait_for_change(changed)
    if len(locations) > 1:
        raise LogtuiError("--print --follow is for one job, and several were found; follow a tree on the screen")
    return locations[0]


def _wait_for_change(changed: threading.Event) -> None:
    """Wait until a watched folder changes, or until it is time to poll."""
    changed.wait(POLL_SECONDS)
    changed.clear()
