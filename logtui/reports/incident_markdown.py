"""The wiki page on an incident file: how long it has been quiet, the open incidents, and then the past ones."""

from collections.abc import Iterator, Sequence

from logtui import formatting
from logtui.incidents.incident import Incident
from logtui.reports import verdict
from logtui.reports.github_markdown import MarkdownWriter, code_block, collapsible, sentence, table
from logtui.reports.history import standing
from logtui.reports.incident_summary import counts_line, days_since_last, incident_remark, last_failure, node_list
from logtui.reports.job_markdown import Draft, Report, build_report
from logtui.reports.redaction import Redactor

LISTED_JOBS = 200
"""How many of an incident's latest jobs the page lists."""
_MAX_OPEN_LINES = 5
"""The longest list of jobs that starts out expanded."""


def incident_page(incidents: Sequence[Incident], redactor: Redactor, selected_by: str = "") -> Report:
    """The page on some incidents. `selected_by` says how the user narrowed them, for the page to mention."""

    def write_draft(writer: MarkdownWriter) -> Draft:
        return Draft("Incidents", "\n\n".join(_blocks(incidents, writer, selected_by)))

    job_ids = {job.id for incident in incidents for job in incident.jobs}
    return build_report(write_draft, redactor, job_ids | {incident.example_job for incident in incidents})


def _blocks(incidents: Sequence[Incident], writer: MarkdownWriter, selected_by: str) -> Iterator[str]:
    yield "# Incidents"
    if last := last_failure(incidents):
        yield f"**{days_since_last(incidents)}**, on {formatting.day(last.last_seen)}: {_title(last, writer)}."
    yield f"{counts_line(incidents)}." + (f" Only those {writer.prose(selected_by)}." if selected_by else "")
    sections = {
        "Open incidents": [incident for incident in incidents if not incident.is_solved],
        "Past incidents": [incident for incident in incidents if incident.is_solved],
    }
    for heading, listed in sections.items():
        yield f"## {heading}"
        rows = (_overview_row(incident, writer) for incident in listed)
        yield table(["Jobs", "Cause", "Status", "First seen", "Last seen"], rows) if listed else "None."
        for incident in listed:
            yield from _section(incident, writer)


def _title(incident: Incident, writer: MarkdownWriter) -> str:
    """An incident's title as prose if a rule wrote it, and as code if it is a log's own text."""
    return writer.prose(incident.title, limit=200) if incident.is_known else writer.code(incident.title, limit=200)


def _overview_row(incident: Incident, writer: MarkdownWriter) -> list[str]:
    first, last = formatting.clock(incident.first_seen), formatting.clock(incident.last_seen)
    return [f"{incident.count:,}", _title(incident, writer), incident.status, first, last]


def _section(incident: Incident, writer: MarkdownWriter) -> Iterator[str]:
    """Yield an incident's heading, its facts and notes, its example, and its latest jobs."""
    yield f"### {_title(incident, writer)}"
    yield "\n".join(f"- {fact}" for fact in _facts(incident, writer))
    if incident.example:
        yield f"For example, job {writer.code(incident.example_job, limit=100)}:"
        yield code_block([writer.clean(line) for line in incident.example])
    lines = [writer.clean(f"{formatting.clock(job.time)}  {job.id}  {job.node}".rstrip()) for job in incident.jobs]
    latest = f"The latest {len(lines):,} of " if len(lines) < incident.count else ""
    yield collapsible(latest + formatting.count(incident.count, "job"), lines, is_open=len(lines) <= _MAX_OPEN_LINES)


def _facts(incident: Incident, writer: MarkdownWriter) -> Iterator[str]:
    yield f"{sentence(standing(incident))} Its id is {writer.code(incident.key)}."
    period = formatting.period(incident.first_seen, incident.last_seen)
    yield f"Seen in {formatting.count(incident.count, 'job')}, {period}."
    if incident.is_counted:
        yield sentence(incident_remark(incident))
    else:
        yield verdict.blame_in_full(incident.owner, is_known=incident.is_known)
    if incident.nodes:
        yield f"On {writer.prose(node_list(incident))}."
    if incident.advice:
        yield f"What to try: {writer.advice(incident.advice)}"
    yield from (f"**Note, {formatting.day(note.time)}:** {writer.note(note.text)}" for note in incident.notes)
