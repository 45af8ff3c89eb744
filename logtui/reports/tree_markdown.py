"""The report on many jobs: a section for each cause. Over a folder of builds it serves as an incident page."""

from collections.abc import Iterator

from logtui import formatting
from logtui.jobs.triage import JobGroup, Triage
from logtui.model import Job
from logtui.reports import verdict
from logtui.reports.github_markdown import BUDGET, MarkdownWriter, fenced, table, weight
from logtui.reports.job_markdown import Report, redacted
from logtui.reports.redaction import Redactor
from logtui.reports.summary import seen

_OVERVIEW_ROWS = 30


def tree_report(triage: Triage, redact: Redactor, filter_: str = "") -> Report:
    return redacted(lambda writer: _build(triage, writer, filter_), redact, [job.id for job in triage.jobs])


def _build(triage: Triage, write: MarkdownWriter, filter_: str) -> tuple[str, str]:
    head = [f"## {triage.tally()}", *([f"Only the jobs with {write.code(filter_, 100)}."] if filter_ else [])]
    if triage.groups:
        rows = (
            [f"{len(g.jobs):,}", _title(g, write, 120), g.cause.owner if g.cause else "", seen(g)]
            for g in triage.groups[:_OVERVIEW_ROWS]
        )
        head.append(table(["Jobs", "Cause", "Whose fault", "Seen"], rows))
    room = BUDGET - sum(map(weight, head)) - 1000
    groups = [*triage.groups, *triage.rest]
    sections: list[str] = []
    for group in groups:
        section = "\n\n".join(_section(triage, group, write))
        if weight(section) + 400 > room:
            break
        sections.append(section)
        room -= weight(section) + 400
    # The lists of jobs share what room is left, the small ones first so that they are whole.
    by_size = sorted(range(len(sections)), key=lambda index: len(groups[index].jobs))
    for waiting, index in zip(range(len(sections), 0, -1), by_size, strict=True):
        jobs = _jobs(groups[index], write, room // waiting)
        sections[index] += f"\n\n{jobs}"
        room -= max(0, weight(jobs) - 400)
    if cut := groups[len(sections) :]:
        jobs = formatting.count(sum(len(group.jobs) for group in cut), "job")
        sections.append(f"*Left out to fit GitHub's limit: {formatting.count(len(cut), 'smaller group')} with {jobs}.*")
    return f"Triage of {triage.tally()}".replace(" · ", ", "), "\n\n".join([*head, *sections])


def _title(group: JobGroup, write: MarkdownWriter, limit: int) -> str:
    return (write.code if group.cause and not group.cause.known else write.prose)(group.title, limit)


def _section(triage: Triage, group: JobGroup, write: MarkdownWriter) -> Iterator[str]:
    yield f"### {_title(group, write, 200)} ({formatting.count(len(group.jobs), 'job')})"
    if (cause := group.cause) is None:
        return
    job = group.jobs[0]
    blame = verdict.blame(cause)
    facts = [
        f"{blame[0].upper()}{blame[1:]}. {verdict.retrying(cause)}".strip(),
        seen(group) and f"Seen {seen(group)}.",
    ]
    facts += [f"In common: {write.prose(claim, 300)}." for claim in triage.in_common(group)]
    facts += [f"What to try: {write.advice(cause.advice)}"] if cause.advice else []
    yield "\n".join(f"- {fact}" for fact in facts if fact)
    yield f"For example, job {write.code(job.id, 100)}" + (
        f": {write.prose(cause.detail, 300)}." if cause.detail else ":"
    )
    quotes = [(cause.place, cause.text), *cause.chain[:3]]
    yield fenced([f"{write.clean(job.cite(place), 120)}: {write.clean(text.strip(), 400)}" for place, text in quotes])


def _jobs(group: JobGroup, write: MarkdownWriter, room: int) -> str:
    """With their dates and nodes if there is room, or else their ids alone."""
    lines: list[str] = []
    for describe in (_job_line, lambda job: job.id):
        lines, size = [], 0
        for job in group.jobs:
            line = write.clean(describe(job), 300)
            size += weight(line)
            if size > room:
                break
            lines.append(line)
        if len(lines) == len(group.jobs):
            break
    if more := len(group.jobs) - len(lines):
        lines.append(f"… and {more:,} more, left out to fit GitHub's limit")
    summary = f"<summary>{formatting.count(len(group.jobs), 'job')}</summary>"
    return f"<details{' open' * (len(lines) <= 5)}>{summary}\n\n{fenced(lines)}\n\n</details>"


def _job_line(job: Job) -> str:
    nodes = job.facts.get("node", "")
    build = f"build {job.facts['build']}" if "build" in job.facts else ""
    problem = job.notes[0] if job.unreadable and job.notes else ""
    return "  ".join(filter(None, [job.id, formatting.clock(job.time) if job.time else "", build, nodes, problem]))
