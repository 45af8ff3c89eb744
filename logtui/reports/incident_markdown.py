"""The wiki page on an incident file: the days since the last failure, the open incidents, and then the past ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from logtui.incidents.incident import Incident, RecordedJob
from logtui.reports import verdict
from logtui.reports.cause_history import standing
from logtui.reports.github_markdown import (
    MAX_OPEN_JOBS,
    MarkdownWriter,
    bullets,
    code_block,
    collapsible,
    sentence,
    table,
)
from logtui.reports.incident_summary import (
    counts_line,
    days_since_last,
    incident_remark,
    jobs_heading,
    last_failure,
    node_list,
)
from logtui.reports.report import Draft, Report, build_report
from logtui.reports.spans import Advice, Link, LogText, UserNote
from logtui.support import formatting

LISTED_JOBS = 200
"""The most jobs that the page lists for one incident."""
_JOBS_PER_PAGE = 2000
"""How many jobs the whole page lists, though each incident lists a few however many incidents there are."""


def incident_page(incidents: Sequence[Incident], writer: MarkdownWriter, selected_by: str) -> Report:
    """The page on some incidents. `selected_by` says how the user narrowed them, for the page to mention."""
    share = max(MAX_OPEN_JOBS, _JOBS_PER_PAGE // max(1, len(incidents)))
    incidents = [replace(incident, jobs=incident.jobs[-share:]) for incident in incidents]

    def write_draft(_max_bytes: int) -> Draft:  # a wiki has no such limit
        return Draft("Incidents", "\n\n".join(_PageBuilder(writer).blocks(incidents, selected_by)))

    for incident in incidents:
        writer.redact.add_ids([incident.example_job, *(job.id for job in incident.jobs)])
    return build_report(write_draft, writer)


class _PageBuilder:
    """A builder of one draft of the page. It redacts stored text again, since redaction improves."""

    def __init__(self, writer: MarkdownWriter) -> None:
        self._writer = writer
        self._clean_node = cache(writer.clean)

    def blocks(self, incidents: Sequence[Incident], selected_by: str) -> Iterator[str]:
        yield "# Incidents"
        if last := last_failure(incidents):
            yield f"**{days_since_last(incidents)}**, on {formatting.day(last.last_seen)}: {self._title(last)}."
        yield f"{counts_line(incidents)}." + (f" Only those {self._writer.prose(selected_by)}." if selected_by else "")
        sections = {
            "Open incidents": [incident for incident in incidents if not incident.is_solved],
            "Past incidents": [incident for incident in incidents if incident.is_solved],
        }
        header = ["Jobs", "Cause", "Status", "First seen", "Last seen"]
        for heading, listed in sections.items():
            yield f"## {heading}"
            yield table(header, map(self._overview_row, listed)) if listed else "None."
            for incident in listed:
                yield from self._section(incident)

    def _title(self, incident: Incident) -> str:
        return self._writer.render(incident.title if incident.is_known else LogText(incident.title), limit=200)

    def _overview_row(self, incident: Incident) -> list[str]:
        first, last = formatting.clock(incident.first_seen), formatting.clock(incident.last_seen)
        return [f"{incident.count:,}", self._title(incident), incident.status, first, last]

    def _section(self, incident: Incident) -> Iterator[str]:
        """Yield an incident's heading, its facts and notes, its example, and its latest jobs."""
        yield f"### {self._title(incident)}"
        yield bullets(self._facts(incident))
        if incident.example:
            yield f"For example, job {self._writer.render(Link(incident.example_job))}:"
            yield code_block([self._writer.clean(line) for line in incident.example])
        lines = list(map(self._job_line, incident.jobs))
        yield collapsible(jobs_heading(incident), code_block(lines), is_open=len(lines) <= MAX_OPEN_JOBS)

    def _facts(self, incident: Incident) -> Iterator[str]:
        yield f"{sentence(standing(incident))} Its id is {self._writer.code(incident.key)}."
        period = formatting.period(incident.first_seen, incident.last_seen)
        yield f"Seen in {formatting.count(incident.count, 'job')}, {period}."
        if incident.is_counted:
            yield sentence(incident_remark(incident))
        else:
            yield verdict.blame_in_full(incident.owner, is_known=incident.is_known)
        if incident.nodes:
            yield f"On {self._writer.prose(node_list(incident))}."
        if incident.advice:
            yield f"What to try: {self._writer.render(Advice(incident.advice))}"
        for note in incident.notes:
            yield f"**Note, {formatting.day(note.time)}:** {self._writer.render(UserNote(note.text))}"

    def _job_line(self, job: RecordedJob) -> str:
        return f"{formatting.clock(job.time)}  {self._writer.clean(job.id)}  {self._clean_node(job.node)}".rstrip()
