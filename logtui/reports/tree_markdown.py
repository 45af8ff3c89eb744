"""The report on many jobs, with a section for each cause."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

from logtui.fleet.by_value import Dimension, ValueTally
from logtui.fleet.triage import JobGroup, Triage
from logtui.model import Cause, Job, Owner, Role
from logtui.redaction.redactor import masked_after_redaction
from logtui.reports import verdict
from logtui.reports.cause_history import History
from logtui.reports.document import CauseBlock
from logtui.reports.github_markdown import (
    MAX_OPEN_JOBS,
    MarkdownWriter,
    bullets,
    byte_size,
    code_block,
    collapsible,
    sentence,
    table,
)
from logtui.reports.job_markdown import rerun_blocks
from logtui.reports.report import Draft, Report, build_report
from logtui.reports.spans import BUILD, Advice, Link, OwnWords, Phrase
from logtui.reports.tree_summary import (
    COMMONEST_CAUSE,
    code_phrases,
    group_remark,
    hours_lost,
    seen_period,
    shared_reruns,
    unended_jobs,
    value_columns,
    value_remarks,
)
from logtui.support import formatting

_MAX_OVERVIEW_ROWS = 30
_MAX_CONSEQUENCES = 3
_MAX_REMARKS = 6
_JOB_LIST_RESERVE_BYTES = 400
"""The room set aside with each section for its list of jobs, which is written later."""


def tree_report(triage: Triage, writer: MarkdownWriter, history: History, selected_by: str) -> Report:
    """The report on a triage's jobs. `selected_by` describes the selection, in words that follow "jobs"."""
    writer.redact.learn_jobs(triage.all_jobs)
    builder = _TreeReportBuilder(triage, writer, history, selected_by)
    return build_report(builder.build, writer)


@dataclass
class _TreeReportBuilder:
    """The builder of the report on many jobs."""

    triage: Triage
    writer: MarkdownWriter
    history: History
    selected_by: str

    def build(self, max_bytes: int) -> Draft:
        blocks = list(self._overview())
        room = max_bytes - byte_size(*blocks)
        groups = self.triage.all_groups
        sections: list[str] = []
        for group in groups:
            section = "\n\n".join(self._group_section(group))
            size = byte_size(section) + _JOB_LIST_RESERVE_BYTES
            if size > room:
                break
            sections.append(section)
            room -= size
        included, left_out = groups[: len(sections)], groups[len(sections) :]
        for section, job_list in zip(sections, self._job_lists(included, room), strict=True):
            blocks += [section, job_list]

        if left_out:
            group_count = formatting.count(len(left_out), "smaller group")
            job_count = formatting.count(sum(len(group.jobs) for group in left_out), "job")
            blocks.append(f"*Left out to fit GitHub's limit: {group_count} with {job_count}.*")
        return Draft(f"Triage of {self.triage.counts_line()}".replace(" · ", ", "), "\n\n".join(blocks))

    def _overview(self) -> Iterator[str]:
        """Yield the heading, whose fault the failures are, the table of causes, and those that are gone."""
        triage, writer, baseline = self.triage, self.writer, self.history.baseline
        yield f"## {triage.counts_line()}"
        if self.selected_by:
            yield f"Only the jobs {writer.prose(self.selected_by, limit=300)}."
        if triage.notes:
            yield bullets(f"{writer.prose(note, limit=300)}." for note in triage.notes)
        if len(triage.groups) > 1:
            yield _blame_totals(triage.groups)
        if triage.groups:
            header = ["Jobs", *(["In the baseline"] if baseline else []), "Cause", "Whose fault", "Seen"]
            header += ["Hours lost"] if self._has_losses else []
            yield table(header, map(self._overview_row, triage.groups[:_MAX_OVERVIEW_ROWS]))
        if triage.by:
            yield from self._values_section(triage.by)
        if gone := self.history.gone(triage.all_jobs):
            items = [
                f"{self._title(cause.title, cause.unknown_message, limit=120)} ({formatting.count(cause.jobs, 'job')})"
                for cause in gone
            ]
            if len(items) > _MAX_OVERVIEW_ROWS:
                items[_MAX_OVERVIEW_ROWS:] = [f"… and {len(items) - _MAX_OVERVIEW_ROWS:,} more"]
            yield f"Gone since the baseline:\n\n{bullets(items)}"

    def _overview_row(self, group: JobGroup) -> list[str]:
        assert group.cause
        counts = [f"{len(group.jobs):,}"]
        if baseline := self.history.baseline:
            before = baseline.jobs_with(group.cause)
            counts.append("not counted" if before is None else f"{before:,}" if before else "0, **new**")
        owner = group.cause.blamed
        blame = "not known" if owner is Owner.UNKNOWN else f"probably the {owner}'s"
        lost = [formatting.hours(sum(group.losses))] if self._has_losses else []
        return [*counts, self._group_title(group, limit=120), blame, seen_period(group), *lost]

    @cached_property
    def _has_losses(self) -> bool:
        return any(any(group.losses) for group in self.triage.groups)

    def _values_section(self, by: Dimension) -> Iterator[str]:
        """Yield the table by node, instance type, zone or user, and a sentence on any that stands out."""

        def cells(tally: ValueTally) -> list[str]:
            cause, count = tally.commonest_cause or (None, 0)
            title = f"{self._title(cause.group_title, cause.unknown_message, limit=120)} ({count:,})" if cause else ""
            return [title if each.heading == COMMONEST_CAUSE else prose(each.text(tally), 100) for each in columns]

        columns, tallies, prose = value_columns(by), self.triage.tallies, self.writer.prose
        yield f"### By {by}"
        yield table(
            [formatting.capitalised(each.heading) for each in columns], map(cells, tallies[:_MAX_OVERVIEW_ROWS])
        )
        if unlisted := tallies[_MAX_OVERVIEW_ROWS:]:
            yield f"*{len(unlisted):,} more, with {sum(each.failed for each in unlisted):,} failed, not listed.*"
        if remarks := value_remarks(self.triage)[:_MAX_REMARKS]:
            yield bullets(f"{prose(remark, limit=300)}." for remark in remarks)

    def _group_title(self, group: JobGroup, limit: int) -> str:
        label = "Counted: " if group.counted else verdict.cause_label(group.cause)
        return label + self._title(group.title, group.cause.unknown_message if group.cause else "", limit)

    def _title(self, title: str, unknown_message: str, limit: int) -> str:
        """A title as prose or, for an error that no rule knows, its masked message as code."""
        if unknown_message:
            return self.writer.code(masked_after_redaction(self.writer.redact(unknown_message)), limit)
        return self.writer.prose(title, limit)

    def _group_section(self, group: JobGroup) -> Iterator[str]:
        """Yield a group's heading and, if it has a cause, the facts about it and an example."""
        yield f"### {self._group_title(group, limit=200)} ({formatting.count(len(group.jobs), 'job')})"
        if group.example:
            yield bullets(self._group_facts(group, group.example.cause))
            yield from self._example(*group.example)
            yield from rerun_blocks(shared_reruns(group), self.writer)

    def _group_facts(self, group: JobGroup, cause: Cause) -> Iterator[str]:
        writer = self.writer
        if group.counted:
            yield f"{sentence(group_remark(group))} This is counted whatever became of the job."
        else:
            yield f"{verdict.blame_in_full(cause.blamed, is_known=cause.known)} {verdict.retry_advice(cause)}".strip()
        if period := seen_period(group):
            yield f"Seen {period}."
        if cost := hours_lost(group):
            yield f"{cost}."
        if codes := code_phrases(group):
            yield f"Error codes: {writer.prose(', '.join(codes))}."
        for label, text in islice(self.history.remarks(cause, len(group.jobs)), _MAX_REMARKS):
            yield f"{label}: {writer.render(text)}"
        for claim in self.triage.in_common(group):
            yield f"In common: {writer.prose(claim, limit=300)}."
        for label, names in unended_jobs(self.triage, group):
            yield f"{label}: {writer.prose(names, limit=300)}."
        if cause.advice:
            yield f"What to try: {writer.render(Advice(cause.advice))}"

    def _example(self, job: Job, cause: Cause) -> Iterator[str]:
        """Yield the blocks that quote one job's cause, with the lines that led to it and its first consequences."""
        writer = self.writer
        lead_in = f"For example, job {writer.render(self._job_link(job))}"
        lead_in += f" ({writer.prose(cause.detail, limit=300)})" if cause.detail else ""
        evidence = CauseBlock(job, cause).evidence(_MAX_CONSEQUENCES)
        yield f"{lead_in}, where {Role.CAUSE.glyph} marks the line:" if len(evidence) > 1 else f"{lead_in}:"
        yield code_block([f"{line.glyph} {writer.cited(line.citation, line.indented_text)}" for line in evidence])

    def _job_lists(self, groups: Sequence[JobGroup], room: int) -> list[str]:
        """A list of jobs for each group, in `room` bytes together. Small groups go first, so they stay whole."""
        job_lists = [""] * len(groups)
        smallest_first = sorted(range(len(groups)), key=lambda index: len(groups[index].jobs))
        for lists_done, index in enumerate(smallest_first):
            share = room // (len(groups) - lists_done)
            job_lists[index] = self._job_list(groups[index].jobs_by_time, share)
            room -= max(0, byte_size(job_lists[index]) - _JOB_LIST_RESERVE_BYTES)
        return job_lists

    def _job_list(self, jobs: Sequence[Job], room: int) -> str:
        """A collapsible list of the jobs, with as much as there is room for: links, then dates and nodes, or names."""
        summary, clean = formatting.count(len(jobs), "job"), partial(self.writer.clean, limit=300)
        render = partial(self.writer.render, limit=200)
        links = (link for job in jobs for link in (self._job_link(job), _build_link(job)) if link)
        if any(map(self.writer.links.address, links)):
            items = _lines_that_fit((f"- {' · '.join(map(render, self._columns(job)))}" for job in jobs), room)
            if len(items) == len(jobs):
                return collapsible(summary, "\n".join(items), is_open=len(items) <= MAX_OPEN_JOBS)
        lines = _lines_that_fit((clean("  ".join(self._columns(job))) for job in jobs), room)
        if len(lines) < len(jobs):
            lines = _lines_that_fit((clean(self.triage.name_of(job)) for job in jobs), room)
        if len(lines) < len(jobs):
            lines.append(f"… and {len(jobs) - len(lines):,} more, left out to fit GitHub's limit")
        return collapsible(summary, code_block(lines), is_open=len(lines) <= MAX_OPEN_JOBS)

    def _job_link(self, job: Job) -> Link:
        return Link(job.id, job.system, shown_as=self.triage.name_of(job))

    def _columns(self, job: Job) -> list[str]:
        """What a list says of a job: its name, time, build and machine, its matches, and trouble other than a cause."""
        columns = [
            self._job_link(job),
            OwnWords(formatting.clock(job.time) if job.time else ""),
            Phrase(OwnWords("build "), build) if (build := _build_link(job)) else "",
            job.machine,
            *(job.cite(match.place) for match in job.matches),
            job.notes[0] if job.unreadable and job.notes else job.stalled or job.trouble_seen,
        ]
        return [column for column in columns if column]


def _build_link(job: Job) -> Link:
    return Link(job.facts.get(BUILD, ""), BUILD)


def _blame_totals(groups: Sequence[JobGroup]) -> str:
    """A sentence or two on how many of the jobs that have a cause are whose fault."""
    totals = Counter(group.cause.blamed for group in groups if group.cause for _ in group.jobs)
    unknown = totals.pop(Owner.UNKNOWN, 0)
    shares = [f"the {owner}'s in {formatting.count(jobs, 'job')}" for owner, jobs in totals.most_common()]
    sentences = [f"The fault is probably {formatting.listing(shares)}."] if shares else []
    if unknown:
        sentences.append(f"For {formatting.count(unknown, 'job')}, the logs do not show whose fault it is.")
    return " ".join(sentences)


def _lines_that_fit(lines: Iterable[str], room: int) -> list[str]:
    """The lines up to the first that does not fit in `room` bytes."""
    fitting = []
    for line in lines:
        room -= byte_size(line)
        if room < 0:
            break
        fitting.append(line)
    return fitting
