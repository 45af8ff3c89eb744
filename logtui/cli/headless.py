"""Output without the screen. Nothing here imports Textual."""

import os
import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from logtui import formatting
from logtui.cli.main import complain
from logtui.discovery.location import JobLocation
from logtui.errors import LogtuiError, reason
from logtui.jobs.parallel import parallel_map
from logtui.jobs.reader import JobReader
from logtui.jobs.triage import Triage
from logtui.model import Job
from logtui.reports import summary
from logtui.reports.listing import FollowPrinter, RowPrinter
from logtui.reports.redaction import Redactor
from logtui.text.control_characters import visible
from logtui.view.request import UserRequest
from logtui.view.session import JobSession
from logtui.view.worker import POLL_SECONDS

if TYPE_CHECKING:
    from logtui.reports.job_markdown import Report

_BATCH = 2000
_SETTLE_SECONDS = 0.3


def write(request: UserRequest, mode: str, output: Path | None) -> None:
    output = None if output == Path("-") else output
    if request.follow:
        _write_stream(request, output)
        return
    locations = list(request.finder.locations())
    if not locations:
        raise request.nothing_found()
    _check_output(output, request, locations)
    if len(locations) > 1:
        _refuse_single_job_options(request, mode, len(locations))
        lines = _print_each(request, locations) if mode == "print" else _tree(request, locations, mode)
    else:
        lines = _job(request, locations[0], mode)
    with _opened(output, in_place=False) as file:
        _emit(file, lines)


def _write_stream(request: UserRequest, output: Path | None) -> None:
    """Rows are written in place, so that others can follow the file. An earlier one stays until there is a job."""
    _check_output(output, request)
    with closing(_stream(request)) as batches:
        rows = next(batches)
        first = chain(list(islice(rows, 1)), rows)  # making one row shows most bad input
        _check_output(output, request)  # the wait may have brought a log of that name
        with _opened(output, in_place=True) as file:
            for batch in chain([first], batches):
                _emit(file, batch)


def _check_output(output: Path | None, request: UserRequest, locations: list[JobLocation] | None = None) -> None:
    if output:
        from logtui.reports.destination import check_destination

        check_destination(output, request, locations)


def _refuse_single_job_options(request: UserRequest, mode: str, jobs: int) -> None:
    is_filtered = bool(request.view_options.filters) and mode == "markdown"
    if request.attempt or request.against or is_filtered:
        flag = "--attempt" if request.attempt else "--against" if request.against else "a filtered report"
        raise LogtuiError(f"{flag} is for one job, and {jobs:,} were found; give that job's path")


@contextmanager
def _opened(output: Path | None, *, in_place: bool) -> Iterator[BinaryIO]:
    try:
        if output is None or _is_standard_output(output):
            yield sys.stdout.buffer
        else:
            from logtui.saving import replacing

            with output.open("wb") if in_place else replacing(output) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LogtuiError(f"cannot write to {output or 'standard output'}: {reason(error)}") from None


def _is_standard_output(path: Path) -> bool:
    """Whether it is /dev/stdout or the like. Replacing what that leads to would cut off the shell's later writes."""
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


def _emit(file: BinaryIO, lines: Iterable[str]) -> None:
    lines = iter(lines)
    while batch := list(islice(lines, _BATCH)):
        file.write("\n".join([*map(visible, batch), ""]).encode())
    file.flush()


def _job(request: UserRequest, location: JobLocation, mode: str) -> Iterator[str]:
    with JobReader(location, request.shared_logs) as reader:
        job = reader.read()
        only = request.check(job)
        session = JobSession(reader, request.view_options)
        comparison = summary.against_summary(session, only, request.against) if request.against else []
        if mode == "json":
            from logtui.reports import json_report

            yield from json_report.render([reader.with_line_counts()], only).split("\n")
        elif mode == "markdown":
            from logtui.reports.job_markdown import job_report

            redactor = Redactor(request.settings.redact, enabled=request.redact)
            yield from _report_lines(job_report(session, redactor, only, comparison))
        else:
            yield from summary.job_summary(job, only) if mode == "summary" else RowPrinter(session).new_lines(only)
            yield from ["", *comparison] if comparison else []
            if mode == "print":
                for note in reader.job_files.notes():
                    complain(note)


def _tree(request: UserRequest, locations: list[JobLocation], mode: str) -> Iterator[str]:
    def read(location: JobLocation) -> Job:
        with JobReader(location, request.shared_logs) as reader:
            job = reader.read()
            return reader.with_line_counts() if mode == "json" else job

    jobs = list(parallel_map(read, locations))
    if all(job.unreadable for job in jobs):
        request.check_readable(jobs[0])
    if mode == "json":
        from logtui.reports import json_report

        yield from json_report.render(jobs).split("\n")
    elif mode == "markdown":
        from logtui.reports.tree_markdown import tree_report

        yield from _report_lines(tree_report(Triage(jobs), Redactor(request.settings.redact, enabled=request.redact)))
    else:
        yield from summary.tree_summary(Triage(jobs))


def _report_lines(report: "Report") -> Iterator[str]:
    yield from report.body.split("\n")[:-1]
    if report.random_words and sys.stderr.isatty():  # there is no preview, so tell whoever is there to read it
        complain(f"left in the report, and perhaps secret: {formatting.listing(report.random_words)}")


def _print_each(request: UserRequest, locations: list[JobLocation]) -> Iterator[str]:
    jobs: list[Job] = []
    for location in locations:
        with JobReader(location, request.shared_logs) as reader:
            jobs.append(job := reader.read())
            yield from ([""] if len(jobs) > 1 else []) + [f"=== {job.id} · {job.path} ==="]
            yield from job.notes if job.unreadable else RowPrinter(JobSession(reader, request.view_options)).new_lines()
    if all(job.unreadable for job in jobs):
        request.check_readable(jobs[0])


def _stream(request: UserRequest) -> Generator[Iterator[str], None, None]:
    """The new rows after each look at the disk, until the pipe ends or the user interrupts."""
    from logtui.sources.watch import watching

    wake = threading.Event()
    with watching(request.finder.watched, wake.set):
        while not (locations := list(islice(request.finder.locations(), 2))):
            wake.wait(POLL_SECONDS)
            wake.clear()
        if len(locations) > 1:
            raise LogtuiError("--print --follow is for one job, and several were found; follow a tree on the screen")
        with JobReader(locations[0], request.shared_logs, live=True) as reader:
            follower = FollowPrinter(JobSession(reader, request.view_options), request.attempt)
            sizes, grew = (0, 0), time.monotonic()
            while True:
                is_last = request.has_ended()
                reader.read()
                if (now := (reader.snapshot.bytes_read, reader.snapshot.bytes_in_all)) != sizes:
                    sizes, grew = now, time.monotonic()
                yield follower.news(may_grow=not is_last and time.monotonic() - grew < _SETTLE_SECONDS)
                if is_last:
                    return
                wake.wait(POLL_SECONDS)
                wake.clear()
