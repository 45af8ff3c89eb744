"""The `--summary` output for many jobs: their causes, the commonest first, as plain text."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from logtui.fleet.by_value import Dimension, ValueTally, values_of
from logtui.fleet.triage import NOT_NAMED, Example, JobGroup, Triage
from logtui.model import Job, Outcome, Quote
from logtui.next_step import Rerun, merged
from logtui.reports import verdict
from logtui.reports.cause_history import History
from logtui.reports.spans import Field, TextColumn
from logtui.reports.summary import rerun_lines, shorten_line
from logtui.support import formatting

_MAX_RERUNS = 3
_MAX_JOBS_PER_GROUP = 12
_MAX_MATCHES_PER_GROUP = 3
_MAX_CODES = 4
_HOUR = 3600
_GROUP_INDENT = " " * 9
COMMONEST_CAUSE = "commonest cause"
NO_BAR = "·"
_BARS = NO_BAR + "▁▂▃▄▅▆▇█"


class Histograms:
    """Rows of bars that show when each group's jobs ended. All rows cover the same time, on the same scale."""

    def __init__(self, groups: Sequence[JobGroup], span: tuple[float, float] | None, width: int = 16) -> None:
        self._width = width
        self._span = span
        self._counts = {group.identity: self._count_by_column(group.times) for group in groups}
        self.full_bar = max((count for counts in self._counts.values() for count in counts.values()), default=0)
        """How many jobs a bar of full height stands for."""

    def of(self, group: JobGroup) -> str:
        """A group's bars, or spaces if none of its jobs has a time."""
        counts, full_height = self._counts[group.identity], len(_BARS) - 1
        if not counts:
            return " " * self._width
        # Heights are rounded up, so that a single job shows.
        return "".join(_BARS[math.ceil(counts[column] * full_height / self.full_bar)] for column in range(self._width))

    def _count_by_column(self, times: Sequence[float]) -> Counter[int]:
        start, end = self._span or (0, 0)
        duration = (end - start) or 1
        return Counter(min(self._width - 1, int((time - start) / duration * self._width)) for time in times)


def tree_summary(triage: Triage, history: History, selected_by: str) -> Iterator[str]:
    """Yield the lines of a summary of many jobs: a paragraph for each cause, and a line for each other group.

    `selected_by` describes the selection, in words that follow "jobs".
    """
    yield triage.counts_line()
    if selected_by:
        yield f"Only the jobs {selected_by}"
    if triage.by:
        yield from ("", *_value_lines(triage))
    groups = [*triage.groups, *triage.counted_groups]
    histograms = Histograms(groups, triage.span)
    for group in groups:
        assert group.example
        yield ""
        yield f"{len(group.jobs):>5,}  {group_glyph(group)} {shorten_line(group_title(group))} · {group_remark(group)}"
        if period := seen_period(group):
            yield f"{_GROUP_INDENT}{period}  {histograms.of(group)}"
        yield from (_GROUP_INDENT + detail for detail in _group_details(triage, group, group.example, history))
    if triage.outcome_groups:
        yield ""
    for group in triage.outcome_groups:
        yield f"{len(group.jobs):>5,}  {group.title}: {_job_names(triage, group.jobs)}"
        yield from (_GROUP_INDENT + line for line in (*_matching_lines(triage, group), *_job_states(triage, group)))
    if triage.notes:
        yield from ("", *(f"Note: {note}" for note in triage.notes))
    if gone := history.gone(triage.all_jobs):
        yield from ("", "Gone since the baseline:")
        yield from (f"{cause.jobs:>5,}  {shorten_line(cause.title)} · {cause.id}" for cause in gone)


def value_columns(by: Dimension) -> list[TextColumn[ValueTally]]:
    """The columns of the tallies by node, instance type, zone or user."""

    def commonest_cause(tally: ValueTally) -> str:
        cause, count = tally.commonest_cause or (None, 0)
        return f"{verdict.cause_label(cause)}{cause.group_title} ({count:,})" if cause else ""

    return [
        TextColumn(by.value, lambda tally: tally.value or NOT_NAMED),
        TextColumn("jobs", lambda tally: f"{len(tally.stays):,}", is_number=True),
        TextColumn("failed", lambda tally: f"{tally.failed:,}", is_number=True),
        TextColumn("hours lost", lambda tally: formatting.hours(tally.lost_seconds), is_number=True),
        TextColumn(COMMONEST_CAUSE, commonest_cause),
    ]


def value_remarks(triage: Triage) -> list[str]:
    """A sentence on each value that fails far more than the rest, or on there being no value at all."""
    tallies = triage.tallies
    if triage.by and not any(tally.value for tally in tallies):
        known = [each.value for each in Dimension if any(values_of(job, each) for job in triage.jobs)]
        return [
            f"No job's logs name its {triage.by}" + (f"; they name the {formatting.listing(known)}" if known else "")
        ]
    return [f"{tally.value} stands out: {tally.warning}" for tally in tallies if tally.warning]


def hours_lost(group: JobGroup) -> str:
    """The hours that a group's failed jobs ran, and for how many if not all say. Empty if none does."""
    known, failed = len(group.losses), sum(job.outcome is Outcome.FAILED for job in group.jobs)
    part = f" in the {known:,} of {failed:,} whose logs give a length" if known < failed else ""
    seconds = sum(group.losses)
    amount = f"{formatting.hours(seconds)} hours" if seconds >= _HOUR else formatting.rough_duration(seconds)
    return f"{amount} lost{part}" if seconds else ""


def _value_lines(triage: Triage) -> Iterator[str]:
    assert triage.by
    columns = value_columns(triage.by)
    rows = [[each.heading for each in columns], *([each.text(tally) for each in columns] for tally in triage.tallies)]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(columns, row, widths, strict=True)
        padded = (text.rjust(width) if column.is_number else text.ljust(width) for column, text, width in cells)
        yield shorten_line("  ".join(padded).rstrip())
    yield from (f"{verdict.WARNING_GLYPH} {remark}" for remark in value_remarks(triage))


def _group_details(triage: Triage, group: JobGroup, example: Example, history: History) -> Iterator[str]:
    """Yield a group's id and codes, its history, what its jobs share, an example, the advice and the jobs' names."""
    job, cause = example
    yield " · ".join([f"Id: {cause.key}", *code_phrases(group)])
    yield from map(str, history.remarks(cause, len(group.jobs)))
    if cost := hours_lost(group):
        yield f"Cost: {cost}"
    yield from triage.in_common(group)
    yield from map(str, unended_jobs(triage, group))
    yield f"For example, {_cited(triage, job, Quote(cause.place, cause.text))}"
    yield from _matching_lines(triage, group)
    if cause.advice:
        yield f"What to try: {cause.advice}"
    yield from rerun_lines(shared_reruns(group))
    yield f"Jobs: {_job_names(triage, group.jobs)}"


def shared_reruns(group: JobGroup) -> list[Rerun]:
    """The commands that run all of a group's jobs again, if a few do, as for the tasks of an array."""
    reruns = merged(job.rerun for job in group.jobs)
    is_whole = not group.counted and all(job.rerun for job in group.jobs)
    return reruns if is_whole and len(reruns) <= _MAX_RERUNS else []


def group_glyph(group: JobGroup) -> str:
    """The symbol before the title of a cause's group. A cause that only the baseline has gets a dash."""
    if group.cause is None:
        return "–"
    return verdict.COUNTED_GLYPH if group.counted else "✖"


def group_title(group: JobGroup) -> str:
    return verdict.cause_label(group.cause) + group.title


def group_remark(group: JobGroup) -> str:
    """The phrase after a group's title: whose fault it is or, for counted lines, how many there are."""
    if group.counted:
        return f"{formatting.count(group.counted_lines, 'line')} counted"
    return verdict.blame(group.cause) if group.cause else ""


def code_phrases(group: JobGroup) -> list[str]:
    """A group's commonest error codes, each with its number of jobs unless all have it."""
    size = len(group.jobs)
    return [
        code if count == size else f"{code} ({count:,} of {size:,})"
        for code, count in group.codes.most_common(_MAX_CODES)
    ]


def unended_jobs(triage: Triage, group: JobGroup) -> list[Field]:
    """The names of a cause's jobs that have not ended, as "Stalled" and "Running"."""
    return [Field(state.title(), _job_names(triage, jobs)) for state, jobs in group.unended.items()]


def seen_period(group: JobGroup) -> str:
    """The period from a group's first job to its last, and for how many if not all have a time. Empty if none has."""
    times, size = group.times, len(group.jobs)
    part = f" ({len(times):,} of {size:,} have a time)" if len(times) < size else ""
    return formatting.period(times[0], times[-1]) + part if times else ""


def _job_states(triage: Triage, group: JobGroup) -> Iterator[str]:
    """Yield what each of a group's first few jobs is doing, or why it cannot be read."""
    for job in group.jobs[:_MAX_JOBS_PER_GROUP]:
        if job.unreadable and job.notes:
            yield f"{job.path}: {job.notes[0]}"
        elif state := job.stalled or verdict.present(job, time.time()):
            yield f"{triage.name_of(job)}: {shorten_line(state)}"


def _matching_lines(triage: Triage, group: JobGroup) -> Iterator[str]:
    """Yield the lines by which the group's first few jobs were selected."""
    for job in group.jobs[:_MAX_MATCHES_PER_GROUP]:
        yield from (f"Match in {_cited(triage, job, match)}" for match in job.matches)


def _cited(triage: Triage, job: Job, quote: Quote) -> str:
    return f"{triage.name_of(job)}, {job.cite(quote.place)}: {shorten_line(verdict.as_displayed(quote.text).lstrip())}"


def _job_names(triage: Triage, jobs: Sequence[Job]) -> str:
    return formatting.listing(list(map(triage.name_of, jobs)), _MAX_JOBS_PER_GROUP)
