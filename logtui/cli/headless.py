"""A run without the screen: waiting if that was asked for, choosing the printed form, and writing it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.cli.arguments import FormName
from logtui.cli.forms.base import Form
from logtui.cli.output import check_output, open_output, write_lines
from logtui.view.request import JobsRead, UserRequest

if TYPE_CHECKING:
    from logtui.incidents.incident import Edit


def write(request: UserRequest, name: FormName, output: Path | None, edits: "Sequence[Edit]") -> JobsRead:
    """Read what was requested, make the edits, write the result, and return the jobs that were read.

    An `output` of None stands for standard output.
    """
    check = partial(check_output, output, request, is_for_ids=name is FormName.IDS)
    if request.follow or request.wait:
        from logtui.cli import follow, waiting  # slow to import

        if request.follow:
            return follow.follow_job(request, output)
        check()  # before hours of waiting, and not only after
        waiting.wait_for_end(request)
    locations = list(request.finder.locations())
    if not (locations or request.is_for_incidents or request.finder.omissions.has_old):
        raise request.nothing_found()
    check(locations)
    form = _form_class(name)(request, edits)
    with open_output(output, in_place=False) as file:
        write_lines(file, form.lines(locations))
        jobs, incidents = form.result.all_jobs, request.incidents if request.is_for_incidents else None
        job_ids = incidents.job_ids() if incidents else (job.id for job in jobs)
        check(locations, jobs, job_ids)  # the logs have led to more files
    if form.recording_error:
        raise form.recording_error
    return form.result


def _form_class(name: FormName) -> type[Form]:
    """Import one form's printer. Importing is most of a short run, and the report's redaction alone takes 50 ms."""
    match name:
        case FormName.SUMMARY:
            from logtui.cli.forms.summary import SummaryForm

            return SummaryForm
        case FormName.PRINT:
            from logtui.cli.forms.rows import RowsForm

            return RowsForm
        case FormName.MARKDOWN:
            from logtui.cli.forms.markdown import MarkdownForm

            return MarkdownForm
        case FormName.JSON | FormName.IDS:
            from logtui.cli.forms.for_scripts import IdsForm, JsonForm

            return JsonForm if name is FormName.JSON else IdsForm
