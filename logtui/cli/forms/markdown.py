"""`--markdown`: a redacted report for a GitHub issue or a wiki. With `--send`, a command's answer to it."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from logtui.cli.forms.base import Form, only_for_one_job
from logtui.cli.messages import print_message
from logtui.fleet.triage import Triage
from logtui.jobs.reader import JobReader
from logtui.model import Attempt, Job
from logtui.redaction.redactor import Redactor
from logtui.reports.cause_history import History
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.incident_markdown import LISTED_JOBS, incident_page
from logtui.reports.job_markdown import job_report
from logtui.reports.recipient import Recipient
from logtui.reports.report import Report
from logtui.reports.tree_markdown import tree_report
from logtui.view.session import JobSession

if TYPE_CHECKING:
    from logtui.incidents.incident_file import IncidentFile


class MarkdownForm(Form):
    """The printer of Markdown reports."""

    def job_lines(self, job: Job, reader: JobReader, attempt: Attempt | None, history: History) -> list[str]:
        session = JobSession(reader, self.view_options(reader, attempt))
        return self._lines_of(job_report(session, self._writer(), attempt, history))

    def tree_lines(self, triage: Triage, history: History) -> list[str]:
        return self._lines_of(tree_report(triage, self._writer(), history, str(self.request.selection)))

    def incident_lines(self, file: "IncidentFile", changed_keys: Sequence[str]) -> list[str]:
        selection = self.request.selection
        return self._lines_of(incident_page(file.read(selection, max_jobs=LISTED_JOBS), self._writer(), str(selection)))

    def check_options_for_tree(self, job_count: int) -> None:
        super().check_options_for_tree(job_count)
        options = self.request.view_options
        if options.is_merged:
            raise only_for_one_job("a report with --merged", job_count)
        if options.filters:
            option = "a report filtered by --grep, --exclude or --errors"
            raise only_for_one_job(option, job_count, ", or pick jobs with --containing")
        if options.is_widened or not options.folding:
            print_message("the report on many jobs ignores --no-fold and --widen, which are for that on one")

    def _writer(self) -> MarkdownWriter:
        settings = self.request.settings
        return MarkdownWriter(Redactor(settings.redact, enabled=self.request.redact), settings.links)

    def _lines_of(self, report: Report) -> list[str]:
        """The report's lines or, with `--send`, those that the user's command prints when it is given the report."""
        if (name := self.request.send_to) is None:
            return report.body.removesuffix("\n").split("\n")
        with closing(Recipient(name, self.request.settings)) as recipient:
            return [recipient.label, *recipient.send(report)]
