"""Output without the screen for an incident file, when no job is given."""

from collections.abc import Iterator, Sequence

from logtui.cli.arguments import PrintedForm
from logtui.cli.output import id_lines, report_lines, writer_for
from logtui.incidents.incident import Edit
from logtui.incidents.incident_file import ALL_JOBS, IncidentFile
from logtui.jobs.selection import Selection
from logtui.reports import incident_summary, json_report
from logtui.reports.incident_markdown import LISTED_JOBS, incident_page
from logtui.view.request import UserRequest


def incident_lines(request: UserRequest, file: IncidentFile, mode: PrintedForm, edits: Sequence[Edit]) -> Iterator[str]:
    """Make the user's edits, and yield the incidents. After an edit, a summary has only those that were changed."""
    selection = request.selection
    changed = file.edit(edits) if edits else []
    if mode is PrintedForm.JSON:
        yield from json_report.render_incidents(file.read(selection, max_jobs=json_report.LISTED_JOBS)).split("\n")
    elif mode is PrintedForm.MARKDOWN:
        writer = writer_for(request)
        yield from report_lines(incident_page(file.read(selection, max_jobs=LISTED_JOBS), writer, str(selection)))
    elif mode is PrintedForm.IDS:
        yield from id_lines(job.id for incident in file.read(selection, max_jobs=ALL_JOBS) for job in incident.jobs)
    elif changed:
        incidents = file.read(Selection(causes=tuple(changed)), max_jobs=incident_summary.LISTED_JOBS)
        yield from (line for each in incidents if each.key in changed for line in incident_summary.paragraph(each))
    else:
        incidents = file.read(selection, max_jobs=incident_summary.LISTED_JOBS)
        yield from incident_summary.incident_summary(incidents, str(selection))


def recorded_ids(file: IncidentFile) -> Iterator[str]:
    """Yield the id of every job in the file, which is read only once the first is asked for."""
    yield from (job.id for incident in file.read(max_jobs=ALL_JOBS) for job in incident.jobs)
