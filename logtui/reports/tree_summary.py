"""The `--summary` output for many jobs: their causes, the commonest first, as plain text."""

from collections.abc import Iterator

from logtui import formatting
from logtui.jobs.triage import JobGroup, Triage, histogram
from logtui.model import Cause
from logtui.reports import verdict
from logtui.reports.summary import shorten_line

_MAX_JOBS_PER_GROUP = 12
_GROUP_INDENT = " " * 9


def tree_summary(triage: Triage) -> Iterator[str]:
    """Yield the lines of a summary of many jobs: a paragraph for each cause, and a line for each other group."""
    yield triage.counts_line()
    for group in triage.groups:
        assert group.cause and group.surest_cause
        yield ""
        title = verdict.guess_label(group.surest_cause) + shorten_line(group.title)
        yield f"{len(group.jobs):>5,}  ✖ {title} · {verdict.blame(group.surest_cause)}"
        yield from (_GROUP_INDENT + detail for detail in _group_details(triage, group, group.cause))
    if triage.outcome_groups:
        yield ""
    for group in triage.outcome_groups:
        yield f"{len(group.jobs):>5,}  {group.title}: {_job_ids(group)}"
        for job in group.jobs[:_MAX_JOBS_PER_GROUP]:
            if job.unreadable and job.notes:
                yield f"{_GROUP_INDENT}{job.path}: {job.notes[0]}"


def _group_details(triage: Triage, group: JobGroup, cause: Cause) -> Iterator[str]:
    """Yield when a group's cause was seen, what its jobs share, an example, the advice and the jobs' ids."""
    if period := seen_period(group):
        yield f"{period}  {histogram(group.times, triage.span)}"
    yield from triage.in_common(group)
    example = group.jobs[0]
    yield f"For example, {example.id}, {example.cite(cause.place)}: {shorten_line(verdict.quoted(cause.text))}"
    if cause.advice:
        yield f"What to try: {cause.advice}"
    yield f"Jobs: {_job_ids(group)}"


def seen_period(group: JobGroup) -> str:
    """The period from a group's first job to its last, or one time if they are the same. Empty if none has a time."""
    if not group.times:
        return ""
    first, last = formatting.clock(group.times[0]), formatting.clock(group.times[-1])
    return first if first == last else f"{first} to {last}"


def _job_ids(group: JobGroup) -> str:
    return formatting.listing([job.id for job in group.jobs], _MAX_JOBS_PER_GROUP)
