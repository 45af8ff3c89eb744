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

from logtui import words
from logtui.analysis.crew import share_out
from logtui.analysis.groups import Triage
from logtui.analysis.reader import JobReader
from logtui.analysis.sites import Site
from logtui.cli import complain
from logtui.errors import LogtuiError, reason
from logtui.model import Job
from logtui.reading.text import visible
from logtui.reports import summary
from logtui.reports.listing import Follower, Printer
from logtui.reports.redaction import Redactor
from logtui.view.pump import POLL_SECONDS
from logtui.view.request import Request
from logtui.view.session import Session

if TYPE_CHECKING:
    from logtui.reports.markdown import Report

_BATCH = 2000
_SETTLE_SECONDS = 0.3


def write(request: Request, mode: str, output: Path | None) -> None:
    output = None if output == Path("-") else output
    if request.follow:
        _write_stream(request, output)
        return
    sites = list(request.finder.sites())
    if not sites:
        raise request.nothing_found()
    _check_output(output, request, sites)
    if len(sites) > 1:
        _refuse_single_job_options(request, mode, len(sites))
        lines = _print_each(request, sites) if mode == "print" else _tree(request, sites, mode)
    else:
        lines = _job(request, sites[0], mode)
    with _opened(output, in_place=False) as file:
        _emit(file, lines)


def _write_stream(request: Request, output: Path | None) -> None:
    """Rows are written in place, so that others can follow the file. An earlier one stays until there is a job."""
    _check_output(output, request)
    with closing(_stream(request)) as batches:
        rows = next(batches)
        first = chain(list(islice(rows, 1)), rows)  # making one row shows most bad input
        _check_output(output, request)  # the wait may have brought a log of that name
        with _opened(output, in_place=True) as file:
            for batch in chain([first], batches):
                _emit(file, batch)


def _check_output(output: Path | None, request: Request, sites: list[Site] | None = None) -> None:
    if output:
        from logtui.reports.destination import check_destination

        check_destination(output, request, sites)


def _refuse_single_job_options(request: Request, mode: str, jobs: int) -> None:
    is_filtered = bool(request.lens.filters) and mode == "markdown"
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


def _job(request: Request, site: Site, mode: str) -> Iterator[str]:
    with JobReader(site, request.library) as reader:
        job = reader.read()
        only = request.check(job)
        session = Session(reader, request.lens)
        comparison = summary.against_summary(session, only, request.against) if request.against else []
        if mode == "json":
            from logtui.reports import as_json

            yield from as_json.render([reader.with_line_counts()], only).split("\n")
        elif mode == "markdown":
            from logtui.reports.markdown import job_report

            redactor = Redactor(request.settings.redact, enabled=request.redact)
            yield from _report_lines(job_report(session, redactor, only, comparison))
        else:
            yield from summary.job_summary(job, only) if mode == "summary" else Printer(session).new_lines(only)
            yield from ["", *comparison] if comparison else []
            if mode == "print":
                for note in reader.shelf.notes():
                    complain(note)


def _tree(request: Request, sites: list[Site], mode: str) -> Iterator[str]:
    def read(site: Site) -> Job:
        with JobReader(site, request.library) as reader:
            job = reader.read()
            return reader.with_line_counts() if mode == "json" else job

    jobs = list(share_out(read, sites))
    if all(job.unreadable for job in jobs):
        request.check_readable(jobs[0])
    if mode == "json":
        from logtui.reports import as_json

        yield from as_json.render(jobs).split("\n")
    elif mode == "markdown":
        from logtui.reports.tree_markdown import tree_report

        yield from _report_lines(tree_report(Triage(jobs), Redactor(request.settings.redact, enabled=request.redact)))
    else:
        yield from summary.tree_summary(Triage(jobs))


def _report_lines(report: "Report") -> Iterator[str]:
    yield from report.body.split("\n")[:-1]
    if report.random_words and sys.stderr.isatty():  # there is no preview, so tell whoever is there to read it
        complain(f"left in the report, and perhaps secret: {words.listing(report.random_words)}")


def _print_each(request: Request, sites: list[Site]) -> Iterator[str]:
    jobs: list[Job] = []
    for site in sites:
        with JobReader(site, request.library) as reader:
            jobs.append(job := reader.read())
            yield from ([""] if len(jobs) > 1 else []) + [f"=== {job.id} · {job.path} ==="]
            yield from job.notes if job.unreadable else Printer(Session(reader, request.lens)).new_lines()
    if all(job.unreadable for job in jobs):
        request.check_readable(jobs[0])


def _stream(request: Request) -> Generator[Iterator[str], None, None]:
    """The new rows after each look at the disk, until the pipe ends or the user interrupts."""
    from logtui.reading.watch import watching

    wake = threading.Event()
    with watching(request.finder.watched, wake.set):
        while not (sites := list(islice(request.finder.sites(), 2))):
            wake.wait(POLL_SECONDS)
            wake.clear()
        if len(sites) > 1:
            raise LogtuiError("--print --follow is for one job, and several were found; follow a tree on the screen")
        with JobReader(sites[0], request.library, live=True) as reader:
            follower = Follower(Session(reader, request.lens), request.attempt)
            progress, grew = (0, 0), time.monotonic()
            while True:
                is_last = request.has_ended()
                reader.read()
                if reader.progress() != progress:
                    progress, grew = reader.progress(), time.monotonic()
                yield follower.news(may_grow=not is_last and time.monotonic() - grew < _SETTLE_SECONDS)
                if is_last:
                    return
                wake.wait(POLL_SECONDS)
                wake.clear()
