"""Each kind of report, for its preview or to be sent."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.fleet.triage import Triage
from logtui.model import Attempt
from logtui.redaction.redactor import Redactor
from logtui.reports.cause_history import History
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.incident_markdown import LISTED_JOBS, incident_page
from logtui.reports.job_markdown import job_report
from logtui.reports.report import Report
from logtui.reports.tree_markdown import tree_report
from logtui.ui.export.screen import ExportScreen
from logtui.ui.workspace import Workspace
from logtui.view.session import JobSession

if TYPE_CHECKING:
    from logtui.view.incident_task import IncidentTask


def _redacted(workspace: Workspace, name: str, build: Callable[[MarkdownWriter], Report]) -> Callable[[], Report]:
    """A function that makes a report as it is sent: redacted, and below any comment that is kept under `name`."""
    settings, comment = workspace.request.settings, workspace.comments.get(name, "")
    return lambda: build(MarkdownWriter(Redactor(settings.redact), settings.links, comment))


def job_to_send(workspace: Workspace, shown: JobSession) -> Callable[[], Report]:
    session, history = shown.copy(), workspace.history
    return _redacted(workspace, session.job.id, lambda writer: job_report(session, writer, None, history))


def triage_to_send(workspace: Workspace, triage: Triage, selected_by: str) -> Callable[[], Report]:
    history = workspace.history
    return _redacted(workspace, "triage", lambda writer: tree_report(triage, writer, history, selected_by))


def job_preview(workspace: Workspace, shown: JobSession, attempt: Attempt | None) -> ExportScreen:
    """The preview of a job as it is now shown. `attempt` is the one that the user may keep the report to."""
    request, history, session = workspace.request, workspace.history, shown.copy()
    job, location = session.job, session.reader.location

    def build(writer: MarkdownWriter, one_attempt: bool) -> Report:
        return job_report(session, writer, attempt if one_attempt else None, history)

    folders = [location.folder] if location.files is None else []
    one_attempt = bool(request.attempt) if len(job.notable_attempts) > 1 or request.attempt else None
    return ExportScreen(workspace, build, job.id, folders, [job], one_attempt, filters=session.view_options.filters)


def triage_preview(
    workspace: Workspace, name: str, triage: Triage, history: History, selected_by: str, job_folders: Sequence[Path]
) -> ExportScreen:
    def build(writer: MarkdownWriter, _: bool) -> Report:
        return tree_report(triage, writer, history, selected_by)

    return ExportScreen(workspace, build, name, job_folders, triage.all_jobs)


def incidents_preview(
    workspace: Workspace, task: "IncidentTask", incident_keys: Sequence[str], selected_by: str
) -> ExportScreen:
    def build(writer: MarkdownWriter, _: bool) -> Report:
        return incident_page(task.read_again(incident_keys, max_jobs=LISTED_JOBS), writer, selected_by)

    return ExportScreen(workspace, build, "incidents", job_folders=[], is_for_wiki=True)
