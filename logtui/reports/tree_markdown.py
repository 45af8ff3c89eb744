"""The report on many jobs, with a section for each cause. Over a folder of builds it serves as an incident page."""

from collections.abc import Iterable, Iterator, Sequence

from logtui import formatting
from logtui.jobs.triage import JobGroup, Triage
from logtui.model import Cause, Job, Quote
from logtui.reports import verdict
from logtui.reports.github_markdown import (
    MAX_REPORT_BYTES,
    MarkdownWriter,
    byte_size,
    code_block,
    collapsible,
    sentence,
    table,
)
from logtui.reports.job_markdown import FOOTER_BYTES, Draft, Report, build_report
from logtui.reports.redaction import Redactor
from logtui.reports.tree_summary import seen_period

_MAX_OVERVIEW_ROWS = 30
_MAX_CONSEQUENCES = 3
_MAX_OPEN_LINES = 5
"""The longest list of jobs that starts out expanded."""
_JOB_LIST_RESERVE_BYTES = 400
"""The room set aside with each section for its list of jobs, which is written later."""


def tree_report(triage: Triage, redactor: Redactor, filter_text: str = "") -> Report:
    """The report on a triage's jobs. `filter_text` is what the user chose them by, for the report to mention."""
    job_ids = [job.id for job in triage.jobs]
    return build_report(lambda writer: _write_draft(triage, writer, filter_text), redactor, job_ids)


def _write_draft(triage: Triage, writer: MarkdownWriter, filter_text: str) -> Draft:
    blocks = [f"## {triage.counts_line()}"]
    if filter_text:
        blocks.append(f"Only the jobs with {writer.code(filter_text, limit=100)}.")
    if triage.groups:
        rows = (_overview_row(group, writer) for group in triage.groups[:_MAX_OVERVIEW_ROWS])
        blocks.append(table(["Jobs", "Cause", "Whose fault", "Seen"], rows))

    room = MAX_REPORT_BYTES - byte_size(*blocks) - FOOTER_BYTES
    groups = [*triage.groups, *triage.outcome_groups]
    sections: list[str] = []
    for group in groups:
        section = "\n\n".join(_group_section(triage, group, writer))
        size = byte_size(section) + _JOB_LIST_RESERVE_BYTES
        if size > room:
            break
        sections.append(section)
        room -= size
    included, left_out = groups[: len(sections)], groups[len(sections) :]
    for section, job_list in zip(sections, _job_lists(included, writer, room), strict=True):
        blocks += [section, job_list]

    if left_out:
        group_count = formatting.count(len(left_out), "smaller group")
        job_count = formatting.count(sum(len(group.jobs) for group in left_out), "job")
        blocks.append(f"*Left out to fit GitHub's limit: {group_count} with {job_count}.*")
    return Draft(f"Triage of {triage.counts_line()}".replace(" · ", ", "), "\n\n".join(blocks))


def _overview_row(group: JobGroup, writer: MarkdownWriter) -> list[str]:
    owner = verdict.owner(group.surest_cause) if group.surest_cause else ""
    return [f"{len(group.jobs):,}", _group_title(group, writer, limit=120), owner, seen_period(group)]


def _group_title(group: JobGroup, writer: MarkdownWriter, limit: int) -> str:
    """A group's title as code if it is a log's own text, and otherwise as prose."""
    label = verdict.guess_label(group.surest_cause)
    if group.cause and not group.cause.known:
        return label + writer.code(group.title, limit)
    return label + writer.prose(group.title, limit)


def _group_section(triage: Triage, group: JobGroup, writer: MarkdownWriter) -> Iterator[str]:
    """Yield a group's heading and, if it has a cause, the facts about it and an example."""
    yield f"### {_group_title(group, writer, limit=200)} ({formatting.count(len(group.jobs), 'job')})"
    if group.cause:
        yield "\n".join(f"- {fact}" for fact in _group_facts(triage, group, group.cause, writer))
        yield from _example(group.jobs[0], group.cause, writer)


def _group_facts(triage: Triage, group: JobGroup, cause: Cause, writer: MarkdownWriter) -> Iterator[str]:
    yield f"{sentence(verdict.blame(group.surest_cause or cause))} {verdict.retry_advice(cause)}".strip()
    if period := seen_period(group):
        yield f"Seen {period}."
    for claim in triage.in_common(group):
        yield f"In common: {writer.prose(claim, limit=300)}."
    if cause.advice:
        yield f"What to try: {writer.advice(cause.advice)}"


def _example(job: Job, cause: Cause, writer: MarkdownWriter) -> Iterator[str]:
    """Yield the blocks that quote one job's cause and its first consequences."""
    lead_in = f"For example, job {writer.code(job.id, limit=100)}:"
    yield f"{lead_in} {writer.prose(cause.detail, limit=300)}." if cause.detail else lead_in
    lines = []
    for quote in [Quote(cause.place, cause.text), *cause.chain[:_MAX_CONSEQUENCES]]:
        citation = writer.clean(job.cite(quote.place), limit=120)
        lines.append(f"{citation}: {writer.clean(verdict.quoted(quote.text), limit=400)}")
    yield code_block(lines)


def _job_lists(groups: Sequence[JobGroup], writer: MarkdownWriter, room: int) -> list[str]:
    """The list of jobs for each group. The lists share `room` bytes, the small ones first so that they are whole."""
    job_lists = [""] * len(groups)
    smallest_first = sorted(range(len(groups)), key=lambda index: len(groups[index].jobs))
    for lists_done, index in enumerate(smallest_first):
        share = room // (len(groups) - lists_done)
        job_lists[index] = _job_list(groups[index].jobs, writer, share)
        room -= max(0, byte_size(job_lists[index]) - _JOB_LIST_RESERVE_BYTES)
    return job_lists


def _job_list(jobs: Sequence[Job], writer: MarkdownWriter, room: int) -> str:
    """A collapsible list of the jobs, with their dates and nodes if there is room, or else their ids alone."""
    lines = _lines_that_fit(map(_job_line, jobs), writer, room)
    if len(lines) < len(jobs):
        lines = _lines_that_fit((job.id for job in jobs), writer, room)
    if len(lines) < len(jobs):
        lines.append(f"… and {len(jobs) - len(lines):,} more, left out to fit GitHub's limit")
    return collapsible(formatting.count(len(jobs), "job"), lines, is_open=len(lines) <= _MAX_OPEN_LINES)


def _lines_that_fit(texts: Iterable[str], writer: MarkdownWriter, room: int) -> list[str]:
    """The texts, cleaned, up to the first that does not fit in `room` bytes."""
    lines = []
    for text in texts:
        line = writer.clean(text, limit=300)
        room -= byte_size(line)
        if room < 0:
            break
        lines.append(line)
    return lines


def _job_line(job: Job) -> str:
    """A job's id, with whichever it has of a time, a build, a node, and what is amiss other than a cause."""
    columns = [
        job.id,
        formatting.clock(job.time) if job.time else "",
        f"build {job.facts['build']}" if "build" in job.facts else "",
        job.facts.get("node", ""),
        job.notes[0] if job.unreadable and job.notes else job.stalled or job.trouble_seen,
    ]
    return "  ".join(column for column in columns if column)
