"""`--summary`: the verdict as plain text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from logtui.cli.forms.base import Form
from logtui.fleet.triage import Triage
from logtui.jobs.reader import JobReader
from logtui.jobs.selection import Selection
from logtui.model import Attempt, Job
from logtui.reports import incident_summary, summary
from logtui.reports.cause_history import History
from logtui.reports.document import VerdictDocument
from logtui.reports.tree_summary import tree_summary
from logtui.view.log_view import ViewOptions

if TYPE_CHECKING:
    from logtui.incidents.incident_file import IncidentFile


class SummaryForm(Form):
    """The printer of summaries. After an edit of the incident file, it prints only the incidents that changed."""

    def job_lines(self, job: Job, reader: JobReader, attempt: Attempt | None, history: History) -> Iterator[str]:
        comparison = self.comparison_lines(self.view_options(reader, attempt))
        yield from summary.job_summary(VerdictDocument(job, history, attempt))
        yield from ["", *comparison] if comparison else []

    def comparison_lines(self, options: ViewOptions) -> list[str]:
        """The lines on the comparison that `--against` asked for. Empty without it."""
        if options.comparison is None:
            return []
        from logtui.reports.comparison_summary import comparison_lines  # slow to import

        return list(map(summary.shorten_line, comparison_lines(options.comparison)))

    def tree_lines(self, triage: Triage, history: History) -> Iterable[str]:
        return tree_summary(triage, history, str(self.request.selection))

    def incident_lines(self, file: "IncidentFile", changed_keys: Sequence[str]) -> Iterator[str]:
        selection = Selection(causes=tuple(changed_keys)) if changed_keys else self.request.selection
        incidents = file.read(selection, max_jobs=incident_summary.LISTED_JOBS)
        if changed_keys:
            return (line for each in incidents if each.key in changed_keys for line in incident_summary.paragraph(each))
        return incident_summary.incident_summary(incidents, str(selection))
