"""Output without the screen: choosing between one job, many and the incident file, and the forms of one job.

Importing is most of a short run, so what one job's `--summary` does not need is imported only where it is used.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.cli.arguments import PrintedForm
from logtui.cli.follow import follow_job
from logtui.cli.output import check_output, open_output, print_notes, report_lines, write_lines, writer_for
from logtui.cli.recording import Recorder
from logtui.cli.waiting import wait_for_end
from logtui.discovery.location import JobLocation
from logtui.fleet.triage import Triage
from logtui.jobs.log_file import finish
from logtui.jobs.reader import JobReader
from logtui.model import Attempt
from logtui.reports import json_report, summary
from logtui.reports.comparison_summary import comparison_summary
from logtui.reports.printed_rows import printed_rows
from logtui.view.request import RunResult, UserRequest
from logtui.view.session import JobSession

if TYPE_CHECKING:
    from logtui.incidents.incident import Edit


def write(request: UserRequest, mode: PrintedForm, output: Path | None, edits: "Sequence[Edit]" = ()) -> RunResult:
    """Read what was requested, make the edits, write the result, and return the jobs that it tells of.

    None and `-` stand for standard output.
    """
    if output == Path("-"):
        output = None
    if request.follow:
        return follow_job(request, output)
    check = partial(check_output, output, request, is_for_ids=mode is PrintedForm.IDS)
    if request.wait:
        check()  # before hours of waiting, and not only after
        wait_for_end(request)
    locations = list(request.finder.locations())
    if not (locations or request.is_for_incidents):
        raise request.nothing_found()
    check(locations)
    recorder = Recorder(request, edits)
    if request.incidents and request.is_for_incidents:
        from logtui.cli.incident_output import incident_lines, recorded_ids

        lines = incident_lines(request, request.incidents, mode, edits)
        job_ids = recorded_ids(request.incidents)
    elif len(locations) == 1:
        lines, job_ids = _job_lines(request, locations[0], mode, recorder), None
    else:
        from logtui.cli.tree_output import tree_lines

        lines, job_ids = tree_lines(request, locations, mode, recorder), None
    with open_output(output, in_place=False) as file:
        write_lines(file, lines)
        jobs = recorder.result.all_jobs
        check(locations, jobs, job_ids or (job.id for job in jobs))  # the logs have led to more files
    recorder.raise_any_problem()
    return recorder.result


def _job_lines(request: UserRequest, location: JobLocation, mode: PrintedForm, recorder: Recorder) -> Iterator[str]:
    """Read one job, and yield its output or, if it is not selected, that for no job."""
    omissions, lists_every_try = request.finder.omissions, mode is PrintedForm.JSON
    with JobReader(
        location, request.shared_logs, lists_every_try=lists_every_try, omissions=lambda: omissions
    ) as reader:
        attempt = request.check(reader.read())
        job, is_selected = finish(request.selection.apply(reader.job, reader.logs_to_search))
        if not is_selected:
            from logtui.cli.tree_output import triage_lines

            yield from triage_lines(request, Triage([], [job], omissions), mode, recorder)
            return
        history = recorder.record([job], [job])
        left_out = omissions.besides([job])
        comparison = _comparison_lines(request, reader, attempt)
        comparison_paragraph = ["", *comparison] if comparison else []
        match mode:
            case PrintedForm.SUMMARY:
                yield from summary.job_summary(job, attempt, history=history)
                yield from comparison_paragraph
            case PrintedForm.PRINT:
                yield from printed_rows(_session(request, reader), attempt)
                yield from comparison_paragraph
                print_notes(request, dict.fromkeys([*job.unread, *reader.job_files.notes(), *left_out.notes()]))
            case PrintedForm.MARKDOWN:
                from logtui.reports.job_markdown import job_report

                writer = writer_for(request)
                yield from report_lines(job_report(_session(request, reader), writer, attempt, comparison, history))
            case PrintedForm.JSON:
                triage = Triage([replace(reader.logs.with_line_counts(reader.job), matches=job.matches)], (), omissions)
                yield from json_report.render(triage, history, attempt).split("\n")
            case PrintedForm.IDS:
                yield job.id
                print_notes(request, dict.fromkeys([*job.unread, *left_out.notes()]))


def _comparison_lines(request: UserRequest, reader: JobReader, attempt: Attempt | None) -> list[str]:
    """The comparison with the log that `--against` names, or no lines if there is none."""
    if request.against is None:
        return []
    return comparison_summary(_session(request, reader), attempt, request.against)


def _session(request: UserRequest, reader: JobReader) -> "JobSession":
    return JobSession(reader, request.view_options)
