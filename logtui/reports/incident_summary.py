"""The `--summary` output for an incident file, and the wording that its other forms share."""

import time
from collections.abc import Iterator, Sequence

from logtui.incidents.incident import Incident, Status
from logtui.reports import verdict
from logtui.reports.cause_history import standing
from logtui.support import formatting
from logtui.support.time_zone import on_clock

LISTED_JOBS = 12
"""How many of an incident's latest jobs the summary names."""
_MAX_NODES = 8
_INDENT = " " * 9


def incident_summary(incidents: Sequence[Incident], selected_by: str) -> Iterator[str]:
    """Yield a line of counts, and a paragraph for each incident. `selected_by` says how the user narrowed them."""
    yield " · ".join(filter(None, [counts_line(incidents), days_since_last(incidents)]))
    if selected_by:
        yield f"Only those {selected_by}"
    for incident in incidents:
        yield ""
        yield from paragraph(incident)


def paragraph(incident: Incident) -> Iterator[str]:
    """Yield the lines of the summary that are about one incident."""
    yield f"{incident.count:>5,}  {incident_glyph(incident)} {incident.title} · {standing(incident)}"
    yield from (_INDENT + detail for detail in _details(incident))


def _details(incident: Incident) -> Iterator[str]:
    yield f"{formatting.period(incident.first_seen, incident.last_seen)} · {incident_remark(incident)}"
    yield f"Id: {incident.key}"
    yield from (f"Note, {formatting.day(note.time)}: {note.text}" for note in incident.notes)
    if incident.advice:
        yield f"What to try: {incident.advice}"
    if incident.nodes:
        yield f"On: {node_list(incident)}"
    latest = [job.id for job in reversed(incident.jobs)]
    unlisted = [f"{incident.count - len(latest):,} earlier"] if incident.count > len(latest) else []
    yield f"Jobs: {formatting.listing([*latest, *unlisted], len(latest) + 1)}"


def counts_line(incidents: Sequence[Incident]) -> str:
    """One line that counts the incidents, and how many have each status."""
    statuses = [incident.status for incident in incidents]
    by_status = (f"{statuses.count(status):,} {status}" for status in Status if status in statuses)
    return " · ".join([formatting.count(len(incidents), "incident"), *by_status])


def last_failure(incidents: Sequence[Incident]) -> Incident | None:
    """The incident with the most recent failure. Incidents of counted lines are not failures, and are ignored."""
    return max((each for each in incidents if not each.is_counted), key=lambda each: each.last_seen, default=None)


def days_since_last(incidents: Sequence[Incident]) -> str:
    """A phrase such as "12 days since the last incident". Empty if no job has failed."""
    if (last := last_failure(incidents)) is None:
        return ""
    days = max(0, (on_clock(time.time()).date() - on_clock(last.last_seen).date()).days)
    return f"{formatting.count(days, 'day')} since the last incident"


def incident_glyph(incident: Incident) -> str:
    if incident.is_solved:
        return "✔"
    return verdict.COUNTED_GLYPH if incident.is_counted else "✖"


def incident_remark(incident: Incident) -> str:
    """A phrase that says whose fault an incident probably is, or that it is no failure."""
    if incident.is_counted:
        return "counted, whatever became of the job"
    return verdict.blame_owner(incident.owner) if incident.is_known else verdict.NO_RULE_KNOWS


def jobs_heading(incident: Incident) -> str:
    """The words above a list of an incident's `jobs`, which may be only the latest."""
    latest = f"The latest {len(incident.jobs):,} of " if len(incident.jobs) < incident.count else ""
    return latest + formatting.count(incident.count, "job")


def node_list(incident: Incident) -> str:
    """The commonest nodes with their numbers of jobs, such as "node-17 (3) and node-4 (1)"."""
    return formatting.listing([f"{node} ({jobs:,})" for node, jobs in incident.nodes], _MAX_NODES)
