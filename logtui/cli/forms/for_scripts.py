"""`--json` and `--ids`: the forms that other programs read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from logtui.cli.forms.base import Form
from logtui.cli.output import print_notes
from logtui.fleet.triage import Triage
from logtui.jobs.reader import JobReader
from logtui.model import Attempt, Job
from logtui.reports import json_report
from logtui.reports.cause_history import History

if TYPE_CHECKING:
    from logtui.incidents.incident_file import IncidentFile


class JsonForm(Form):
    """The printer of the analysis as one JSON object."""

    lists_every_attempt = True

    def job_lines(self, job: Job, reader: JobReader, attempt: Attempt | None, history: History) -> list[str]:
        job = replace(reader.logs.with_line_counts(reader.job), matches=job.matches)
        return self.tree_lines(Triage([job], (), self.request.finder.omissions), history, attempt)

    def tree_lines(self, triage: Triage, history: History, attempt: Attempt | None = None) -> list[str]:
        return json_report.render(triage, history, self.request.shared_logs.rulebook.count_rules, attempt).split("\n")

    def incident_lines(self, file: "IncidentFile", changed_keys: Sequence[str]) -> list[str]:
        incidents = file.read(self.request.selection, max_jobs=json_report.LISTED_JOBS)
        return json_report.render_incidents(incidents).split("\n")


class IdsForm(Form):
    """The printer of job ids. Each id is printed once, so that no job is resubmitted twice."""

    def job_lines(self, job: Job, reader: JobReader, attempt: Attempt | None, history: History) -> Iterator[str]:
        yield job.id
        print_notes(self.request, dict.fromkeys([*job.unread, *self.request.finder.omissions.besides([job]).notes()]))

    def tree_lines(self, triage: Triage, history: History) -> Iterable[str]:
        unreadable = (f"{job.path}: {note}" for job in triage.jobs if job.unreadable for note in job.notes[:1])
        print_notes(self.request, [*unreadable, *triage.notes])
        return dict.fromkeys(job.id for job in triage.jobs)

    def incident_lines(self, file: "IncidentFile", changed_keys: Sequence[str]) -> Iterable[str]:
        return dict.fromkeys(file.job_ids(self.request.selection))
