"""Output without the screen for many jobs, or for those of any number that the user has selected."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from logtui.cli.arguments import PrintedForm
from logtui.cli.messages import print_message
from logtui.cli.output import id_lines, print_notes, report_lines, writer_for
from logtui.cli.recording import Recorder
from logtui.discovery.location import JobLocation
from logtui.fleet.parallel import parallel_map
from logtui.fleet.triage import Triage
from logtui.jobs.log_file import finish
from logtui.jobs.reader import JobReader
from logtui.model import Job
from logtui.reports import json_report
from logtui.reports.printed_rows import printed_rows
from logtui.reports.tree_summary import tree_summary
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.view.request import UserRequest
from logtui.view.session import JobSession


def tree_lines(
    request: UserRequest, locations: list[JobLocation], mode: PrintedForm, recorder: Recorder
) -> Iterator[str]:
    """Read many jobs, and yield the output on those that are selected."""
    _refuse_single_job_options(request, mode, len(locations))
    if mode is PrintedForm.MARKDOWN and (request.view_options.is_widened or not request.view_options.folding):
        print_message("the report on many jobs ignores --no-fold and --widen, which are for that on one")
    if mode is PrintedForm.PRINT:
        return _rows_of_each_job(request, locations, recorder)

    def read(location: JobLocation) -> tuple[Job, bool]:
        with JobReader(location, request.shared_logs, lists_every_try=mode is PrintedForm.JSON) as reader:
            job = reader.read()
            job = reader.logs.with_line_counts(job) if mode is PrintedForm.JSON else job
            return finish(request.selection.apply(job, reader.logs_to_search))

    return triage_lines(request, _triage_of(request, parallel_map(read, locations)), mode, recorder)


def triage_lines(request: UserRequest, triage: Triage, mode: PrintedForm, recorder: Recorder) -> Iterator[str]:
    """Record the selected jobs, and yield one summary, report, JSON object or list of ids on them all."""
    history = recorder.record(triage.jobs, triage.all_jobs)
    if request.selection:
        _explain_selection(request, triage)
    if mode in (PrintedForm.PRINT, PrintedForm.IDS):
        unreadable = (f"{job.path}: {note}" for job in triage.jobs if job.unreadable for note in job.notes[:1])
        print_notes(request, [*(unreadable if mode is PrintedForm.IDS else ()), *triage.notes])
    if mode is PrintedForm.JSON:
        yield from json_report.render(triage, history).split("\n")
    elif mode is PrintedForm.MARKDOWN:
        from logtui.reports.tree_markdown import tree_report

        writer = writer_for(request)
        yield from report_lines(tree_report(triage, writer, history, str(request.selection)))
    elif mode is PrintedForm.IDS:
        yield from id_lines(job.id for job in triage.jobs)
    elif mode is PrintedForm.SUMMARY:
        yield from tree_summary(triage, history, str(request.selection))


def _explain_selection(request: UserRequest, triage: Triage) -> None:
    """Say on standard error which jobs the selection could not judge, and why it kept none if it did not."""
    selection, jobs = request.selection, triage.all_jobs
    if unreadable := sum(job.unreadable for job in jobs):
        print_message(f"{formatting.count(unreadable, 'job')} could not be read, and may belong here too")
    if selection.has_period and (untimed := sum(not (job.unreadable or job.best_known_time) for job in jobs)):
        print_message(f"left out for having no time in the logs: {formatting.count(untimed, 'job')}")
    if not triage.jobs:
        times = [job.best_known_time for job in jobs if job.best_known_time] if selection.has_period else []
        period = f"; those read are of {formatting.period(min(times), max(times))}" if times else ""
        print_message(f"there is no job {selection}{period}")


def _refuse_single_job_options(request: UserRequest, mode: PrintedForm, job_count: int) -> None:
    remedy = "give that job's path"
    if request.attempt:
        option = "--attempt"
    elif request.against:
        option = "--against"
    elif request.view_options.is_merged and mode is PrintedForm.MARKDOWN:
        option = "a report with --merged"
    elif request.view_options.filters and mode is PrintedForm.MARKDOWN:
        option = "a report filtered by --grep, --exclude or --errors"
        remedy += ", or pick jobs with --containing"
    else:
        return
    raise LogtuiError(f"{option} is for one job, and {job_count:,} were found; {remedy}")


def _triage_of(request: UserRequest, results: Sequence[tuple[Job, bool]]) -> Triage:
    """The triage of the selected jobs. Raises `LogtuiError` with the first job's problem if none could be read."""
    jobs = [job for job, _ in results]
    if all(job.unreadable for job in jobs):
        request.check_readable(jobs[0])
    selected = [job for job, is_selected in results if is_selected]
    return Triage(selected, [job for job, is_selected in results if not is_selected], request.finder.omissions)


def _rows_of_each_job(request: UserRequest, locations: list[JobLocation], recorder: Recorder) -> Iterator[str]:
    """Read many jobs one after another, and yield the `--print` rows of each under a heading.

    If there are filters, a job with no line that passes them is left out.
    """
    results = []
    separator: list[str] = []
    for location in locations:
        with JobReader(location, request.shared_logs) as reader:
            job, is_selected = finish(request.selection.apply(reader.read(), reader.logs_to_search))
            results.append((job, is_selected))
            if not is_selected:
                continue
            rows = iter(job.notes) if job.unreadable else printed_rows(JobSession(reader, request.view_options))
            first_rows = list(islice(rows, 1))
            if first_rows or not request.view_options.filters:
                yield from chain(separator, [f"=== {job.id} · {job.path} ==="], first_rows, rows)
                separator = [""]
    yield from triage_lines(request, _triage_of(request, results), PrintedForm.PRINT, recorder)
