"""The `--summary` output: the verdict on one job or many, and the `--against` comparison, as plain text."""

from collections.abc import Iterator
from typing import NamedTuple

from logtui import formatting
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.errors import LogtuiError
from logtui.jobs.comparison import ComparedLog, Comparison, LinePattern
from logtui.jobs.triage import JobGroup, Triage, histogram
from logtui.model import Attempt, Cause, Job, LogRange, Quote, Role
from logtui.reports import verdict
from logtui.sources.open_files import kept_open
from logtui.view.session import JobSession

_MAX_TEXT_LENGTH = 400
_MAX_ATTEMPT_TITLE_LENGTH = 100
_MAX_EPISODES = 20
_MAX_JOBS_PER_GROUP = 12
_MAX_PATTERNS_PER_SECTION = 25
_GROUP_INDENT = " " * 9


def job_summary(job: Job, only_attempt: Attempt | None = None) -> Iterator[str]:
    """Yield the lines of one job's summary. With `only_attempt`, the job's verdict is followed by that one alone."""
    yield from _header_lines(job)
    if job.cause:
        yield from _cause_lines(job, job.cause)
    yield from _other_cause_lines(job, only_attempt)
    yield from _attempt_lines(job, only_attempt)
    if job.notes:
        yield ""
        yield from (f"Note: {note}" for note in job.notes)


def _header_lines(job: Job) -> Iterator[str]:
    """Yield the job's id, status and facts, then its verdict, then what it is doing if it is unfinished."""
    facts = [job.system, *(f"{name} {value}" for name, value in job.facts.items())]
    yield f"{job.id}  {verdict.status(job)}  ({', '.join(facts)})"
    headline = f"{verdict.glyph(job)} {_shorten(verdict.headline(job))}"
    yield " · ".join([headline, *verdict.qualifiers(job)])
    if job.phase:
        since = f", since {formatting.clock(job.phase.since)}" if job.phase.since else ""
        yield f"  Now: {job.phase.text}{since}"


def _cause_lines(job: Job, cause: Cause) -> Iterator[str]:
    """Yield a cause's detail, its log line and those that followed from it, and its advice."""
    if cause.detail:
        yield f"  {_shorten(cause.detail)}"
    yield ""
    quotes = [(Role.CAUSE, Quote(cause.place, cause.text))]
    quotes += [(Role.CONSEQUENCE, quote) for quote in cause.chain]
    width = max(len(job.cite(quote.place)) for _, quote in quotes)
    for role, quote in quotes:
        label = f"  [{job.line_caveats[quote.place]}]" if quote.place in job.line_caveats else ""
        yield f"  {role.glyph} {job.cite(quote.place):{width}}  {_shorten(quote.text.strip())}{label}"
    if cause.advice:
        yield ""
        yield f"  What to try: {cause.advice}"


def _other_cause_lines(job: Job, only_attempt: Attempt | None) -> Iterator[str]:
    """Yield the job's other causes, or the cause of `only_attempt`, without repeating the job's own."""
    if only_attempt:
        lead_in = f"Attempt {job.attempt_label(only_attempt)}"
        causes = [only_attempt.cause] if only_attempt.cause else []
    else:
        lead_in = "Also"
        causes = list(job.other_causes)
    for cause in causes:
        if not job.cause or cause.place != job.cause.place:
            yield ""
            yield f"{lead_in}: {_shorten(cause.title)}"
            yield from _cause_lines(job, cause)


def _attempt_lines(job: Job, only_attempt: Attempt | None) -> Iterator[str]:
    """Yield each episode with its attempts, and then the attempts that belong to none."""
    if only_attempt:
        attempts, episode_indexes = [only_attempt], [only_attempt.episode]
    elif job.episodes or len(job.notable_attempts) > 1:
        attempts = job.notable_attempts
        episode_indexes = [*range(min(len(job.episodes), _MAX_EPISODES)), None]
    else:
        return
    yield ""
    for index in episode_indexes:
        if index is not None:
            episode = job.episodes[index]
            yield f"{episode.outcome.glyph} {episode.name}: {episode.summary}"
        yield from (_attempt_line(job, attempt) for attempt in attempts if attempt.episode == index)
    if not only_attempt and len(job.episodes) > _MAX_EPISODES:
        yield f"… and {len(job.episodes) - _MAX_EPISODES:,} more; --json has them all"


def _attempt_line(job: Job, attempt: Attempt) -> str:
    columns = [f"try {attempt.number}", attempt.outcome.value]
    if attempt.start:
        columns.append(job.cite(attempt.start))
    columns.append(verdict.attempt_log(job, attempt))
    if cause := attempt.cause:
        columns.append(f"{formatting.shorten(cause.title, _MAX_ATTEMPT_TITLE_LENGTH)} (line {cause.place.line})")
    return f"    {attempt.outcome.glyph} " + "  ".join(column for column in columns if column)


def tree_summary(triage: Triage) -> Iterator[str]:
    """Yield the lines of a summary of many jobs: a paragraph for each cause, and a line for each other group."""
    yield triage.counts_line()
    for group in triage.groups:
        assert group.cause
        yield ""
        yield f"{len(group.jobs):>5,}  ✖ {_shorten(group.title)} · {verdict.blame(group.cause)}"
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
    yield f"For example, {example.id}, {example.cite(cause.place)}: {_shorten(cause.text.strip())}"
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


class ComparisonSection(NamedTuple):
    """One heading of a comparison of two logs, with the kinds of line that go under it."""

    heading: str
    side: ComparedLog
    """The log in which to find those lines."""
    patterns: list[LinePattern]


def comparison_sections(comparison: Comparison, names: tuple[str, str]) -> Iterator[ComparisonSection]:
    """Yield the four sections of a comparison, the most important first. `names` are those of its two logs."""
    one, other = comparison
    one_name, other_name = names
    caveat = ", of the first 20,000" if one.is_cut or other.is_cut else ""

    def section(title: str, side: ComparedLog, patterns: list[LinePattern]) -> ComparisonSection:
        return ComparisonSection(f"{title}: {formatting.count(len(patterns), 'kind')} of line{caveat}", side, patterns)

    shared = one.patterns_shared_with(other)
    yield section("Errors and warnings in both", one, [pattern for pattern in shared if pattern.is_trouble])
    yield section(f"Only in {one_name}", one, one.patterns_not_in(other))
    yield section(f"Only in {other_name}", other, other.patterns_not_in(one))
    yield section("Other lines in both", one, [pattern for pattern in shared if not pattern.is_trouble])


def comparison_summary(session: JobSession, attempt: Attempt | None, baseline: ScannedLog) -> list[str]:
    """The lines for `--against`: how an attempt, by default the one that the verdict is about, differs from a log."""
    job = session.job
    attempt = attempt or job.focus
    log_range = attempt.log if attempt else job.main
    log = None
    if log_range:
        log = session.snapshot.logs.get(log_range.log) or session.reader.open(log_range.log)
    if not (log_range and log):
        raise LogtuiError(f"--against: this attempt of job {job.id} has no log to compare; choose one with --attempt")
    comparison = Comparison(ComparedLog(log, log_range), ComparedLog(baseline, LogRange(baseline.name)))
    with kept_open():
        for _step in comparison.run(session.reader):
            pass
    return list(_comparison_lines(comparison, (log_range.log, str(baseline.file.path))))


def _comparison_lines(comparison: Comparison, names: tuple[str, str]) -> Iterator[str]:
    """Yield each section with its lines, except that the ordinary lines in both logs are only counted."""
    *listed_sections, ordinary_lines = comparison_sections(comparison, names)
    for heading, side, patterns in listed_sections:
        yield heading
        for pattern in patterns[:_MAX_PATTERNS_PER_SECTION]:
            glyph = "!" if pattern.is_trouble else " "
            times = f"  ×{side.counts[pattern]:,}" if side.counts[pattern] > 1 else ""
            yield f"{side.first_lines[pattern]:>8} {glyph} {_shorten(pattern.text)}{times}"
        if len(patterns) > _MAX_PATTERNS_PER_SECTION:
            yield f"{'':>8}   … and {len(patterns) - _MAX_PATTERNS_PER_SECTION:,} more"
    yield ordinary_lines.heading


def _shorten(text: str) -> str:
    return formatting.shorten(text, _MAX_TEXT_LENGTH)
