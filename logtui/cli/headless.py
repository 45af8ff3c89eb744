"""Output without the screen: `--summary`, `--print`, `--markdown` and `--json`, for one job or many.

Importing is most of a short run, so what one job's `--summary` does not need is imported only where it is used.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from logtui import formatting
from logtui.cli.arguments import PrintedForm
from logtui.cli.messages import print_message
from logtui.cli.output import check_output, open_output, write_lines
from logtui.discovery.location import JobLocation
from logtui.errors import LogtuiError
from logtui.jobs.reader import JobReader
from logtui.model import Attempt, Job
from logtui.reports import summary
from logtui.view.request import UserRequest

if TYPE_CHECKING:
    from logtui.reports.job_markdown import Report
    from logtui.reports.redaction import Redactor
    from logtui.view.session import JobSession


def write(request: UserRequest, mode: PrintedForm, output: Path | None) -> None:
    """Read the requested jobs and write them to `output`. None and `-` stand for standard output."""
    if output == Path("-"):
        output = None
    if request.follow:
        from logtui.cli.follow import follow_job

        follow_job(request, output)
        return
    locations = list(request.finder.locations())
    if not locations:
        raise request.nothing_found()
    check_output(output, request, locations)
    if len(locations) == 1:
        lines = _job_lines(request, locations[0], mode)
    else:
        _refuse_single_job_options(request, mode, len(locations))
        if mode is PrintedForm.PRINT:
            lines = _rows_of_each_job(request, locations)
        else:
            lines = _tree_lines(request, locations, mode)
    with open_output(output, in_place=False) as file:
        write_lines(file, lines)


def _refuse_single_job_options(request: UserRequest, mode: PrintedForm, job_count: int) -> None:
    if request.attempt:
        option = "--attempt"
    elif request.against:
        option = "--against"
    elif request.view_options.filters and mode is PrintedForm.MARKDOWN:
        option = "a filtered report"
    else:
        return
    raise LogtuiError(f"{option} is for one job, and {job_count:,} were found; give that job's path")


def _job_lines(request: UserRequest, location: JobLocation, mode: PrintedForm) -> Iterator[str]:
    """Read one job, and yield its output."""
    with JobReader(location, request.shared_logs) as reader:
        job = reader.read()
        attempt = request.check(job)
        comparison = _comparison_lines(request, reader, attempt)
        comparison_paragraph = ["", *comparison] if comparison else []
        match mode:
            case PrintedForm.SUMMARY:
                yield from summary.job_summary(job, attempt)
                yield from comparison_paragraph
            case PrintedForm.PRINT:
                yield from _rows(request, reader, attempt)
                yield from comparison_paragraph
                for note in reader.job_files.notes():
                    print_message(note)
            case PrintedForm.MARKDOWN:
                from logtui.reports.job_markdown import job_report

                yield from _report_lines(job_report(_session(request, reader), _redactor(request), attempt, comparison))
            case PrintedForm.JSON:
                from logtui.reports import json_report

                yield from json_report.render([reader.with_line_counts()], attempt).split("\n")


def _tree_lines(request: UserRequest, locations: list[JobLocation], mode: PrintedForm) -> Iterator[str]:
    """Read many jobs in parallel, and yield one summary, report or JSON object on them all."""
    from logtui.jobs.parallel import parallel_map
    from logtui.jobs.triage import Triage
    from logtui.reports.tree_summary import tree_summary

    def read(location: JobLocation) -> Job:
        with JobReader(location, request.shared_logs) as reader:
            job = reader.read()
            return reader.with_line_counts() if mode is PrintedForm.JSON else job

    jobs = list(parallel_map(read, locations))
    _require_a_readable_job(request, jobs)
    if mode is PrintedForm.JSON:
        from logtui.reports import json_report

        yield from json_report.render(jobs).split("\n")
    elif mode is PrintedForm.MARKDOWN:
        from logtui.reports.tree_markdown import tree_report

        yield from _report_lines(tree_report(Triage(jobs), _redactor(request)))
    else:
        yield from tree_summary(Triage(jobs))


def _rows_of_each_job(request: UserRequest, locations: list[JobLocation]) -> Iterator[str]:
    """Read many jobs one after another, and yield the `--print` rows of each under a heading."""
    jobs: list[Job] = []
    for location in locations:
        with JobReader(location, request.shared_logs) as reader:
            job = reader.read()
            if jobs:
                yield ""
            jobs.append(job)
            yield f"=== {job.id} · {job.path} ==="
            if job.unreadable:
                yield from job.notes
            else:
                yield from _rows(request, reader)
    _require_a_readable_job(request, jobs)


def _require_a_readable_job(request: UserRequest, jobs: list[Job]) -> None:
    """Raise `LogtuiError` with the first job's problem if none of the jobs could be read."""
    if all(job.unreadable for job in jobs):
        request.check_readable(jobs[0])


def _rows(request: UserRequest, reader: JobReader, attempt: Attempt | None = None) -> Iterator[str]:
    from logtui.reports.listing import RowPrinter

    return RowPrinter(_session(request, reader)).new_lines(attempt)


def _comparison_lines(request: UserRequest, reader: JobReader, attempt: Attempt | None) -> list[str]:
    """The comparison with the log that `--against` names, or no lines if there is none."""
    if request.against is None:
        return []
    from logtui.reports.comparison_summary import comparison_summary

    return comparison_summary(_session(request, reader), attempt, request.against)


def _session(request: UserRequest, reader: JobReader) -> "JobSession":
    from logtui.view.session import JobSession

    return JobSession(reader, request.view_options)


def _redactor(request: UserRequest) -> "Redactor":
    from logtui.reports.redaction import Redactor

    return Redactor(request.settings.redact, enabled=request.redact)


def _report_lines(report: "Report") -> Iterator[str]:
    """Yield a report's lines. With no preview to show possible secrets, warn of them if someone is at the terminal."""
    yield from report.body.removesuffix("\n").split("\n")
    if report.random_words and sys.stderr.isatty():
        print_message(f"left in the report, and perhaps secret: {formatting.listing(report.random_words)}")
