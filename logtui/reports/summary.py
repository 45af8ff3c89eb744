"""`--summary`: the verdict as text."""

from collections.abc import Iterator

from logtui import formatting
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.errors import LogtuiError
from logtui.jobs.comparison import ComparedLog, Comparison, LinePattern
from logtui.jobs.triage import JobGroup, Triage, histogram
from logtui.model import Attempt, Cause, Job, LogRange, Role
from logtui.reports import verdict
from logtui.sources.open_files import kept_open
from logtui.view.session import JobSession

_LINE = 400
_EPISODES = 20
_IDS = 12
_DIFFERENCES = 25


def job_summary(job: Job, only: Attempt | None = None) -> Iterator[str]:
    yield "  ".join([job.id, verdict.status(job), f"({', '.join([job.system, *map(' '.join, job.facts.items())])})"])
    yield " · ".join(
        [f"{verdict.glyph(job)} {formatting.shorten(verdict.headline(job), _LINE)}", *verdict.qualifiers(job)]
    )
    if job.phase:
        yield f"  Now: {job.phase.text}" + (f", since {formatting.clock(job.phase.since)}" if job.phase.since else "")
    if job.cause:
        yield from _cause(job, job.cause)
    for cause in [only.cause] if only else job.other_causes:
        if cause and job.cause != cause and (not job.cause or cause.place != job.cause.place):
            yield ""
            yield f"{f'Attempt {job.label(only)}' if only else 'Also'}: {formatting.shorten(cause.title, _LINE)}"
            yield from _cause(job, cause)
    yield from _attempts(job, only)
    if job.notes:
        yield ""
        yield from (f"Note: {note}" for note in job.notes)


def _cause(job: Job, cause: Cause) -> Iterator[str]:
    if cause.detail:
        yield f"  {formatting.shorten(cause.detail, _LINE)}"
    yield ""
    quotes = [(Role.CAUSE, cause.place, cause.text), *((Role.CONSEQUENCE, *quote) for quote in cause.chain)]
    width = max(len(job.cite(place)) for _, place, _ in quotes)
    for role, place, text in quotes:
        label = f"  [{job.labels[place]}]" if place in job.labels else ""
        yield f"  {role.glyph} {job.cite(place):{width}}  {formatting.shorten(text.strip(), _LINE)}{label}"
    if cause.advice:
        yield ""
        yield f"  What to try: {cause.advice}"


def _attempts(job: Job, only: Attempt | None) -> Iterator[str]:
    attempts = [only] if only else job.notable_attempts
    if len(attempts) == 1 and not job.episodes and not only:
        return
    indexes = [only.episode] if only else [*range(len(job.episodes))[:_EPISODES], None]
    if attempts or job.episodes:
        yield ""
    for index in indexes:
        if index is not None:
            episode = job.episodes[index]
            yield f"{episode.outcome.glyph} {episode.name}: {episode.story}"
        for attempt in (attempt for attempt in attempts if attempt.episode == index):
            start = job.cite(attempt.start) if attempt.start else ""
            cause = (
                f"{formatting.shorten(attempt.cause.title, 100)} (line {attempt.cause.place.line})"
                if attempt.cause
                else ""
            )
            columns = [f"try {attempt.number}", attempt.outcome.value, start, verdict.attempt_log(job, attempt), cause]
            yield f"    {attempt.outcome.glyph} " + "  ".join(filter(None, columns))
    if not only and len(job.episodes) > _EPISODES:
        yield f"… and {len(job.episodes) - _EPISODES:,} more; --json has them all"


def tree_summary(triage: Triage) -> Iterator[str]:
    yield triage.tally()
    for group in triage.groups:
        assert group.cause
        job, cause = group.jobs[0], group.cause
        yield ""
        yield f"{len(group.jobs):>5,}  ✖ {formatting.shorten(group.title, _LINE)} · {verdict.blame(cause)}"
        details = [
            seen(group) and f"{seen(group)}  {histogram(group.times, triage.span)}",
            *triage.in_common(group),
            f"For example, {job.id}, {job.cite(cause.place)}: {formatting.shorten(cause.text.strip(), _LINE)}",
            cause.advice and f"What to try: {cause.advice}",
            f"Jobs: {_ids(group)}",
        ]
        yield from (f"         {detail}" for detail in details if detail)
    if triage.rest:
        yield ""
    for group in triage.rest:
        yield f"{len(group.jobs):>5,}  {group.title}: {_ids(group)}"
        yield from (f"         {job.path}: {job.notes[0]}" for job in group.jobs[:_IDS] if job.unreadable and job.notes)


def seen(group: JobGroup) -> str:
    times = list(dict.fromkeys(map(formatting.clock, group.times[:1] + group.times[-1:])))
    return " to ".join(times)


def _ids(group: JobGroup) -> str:
    return formatting.listing([job.id for job in group.jobs], _IDS)


def comparison_sections(
    comparison: Comparison, names: tuple[str, str]
) -> Iterator[tuple[str, ComparedLog, list[LinePattern]]]:
    """Each heading of a comparison, with its kinds of line and the log to find them in."""
    one, other = comparison
    shared = one.shared(other)
    for heading, side, patterns in (
        ("Errors and warnings in both", one, [pattern for pattern in shared if pattern.is_trouble]),
        (f"Only in {names[0]}", one, one.only(other)),
        (f"Only in {names[1]}", other, other.only(one)),
        ("Other lines in both", one, [pattern for pattern in shared if not pattern.is_trouble]),
    ):
        cut = ", of the first 20,000" if one.is_cut or other.is_cut else ""
        yield f"{heading}: {formatting.count(len(patterns), 'kind')} of line{cut}", side, patterns


def against_summary(session: JobSession, attempt: Attempt | None, good: ScannedLog) -> list[str]:
    """`--against`: how an attempt, by default the one that the verdict is about, differs from another log."""
    job = session.job
    attempt = attempt or job.focus
    part = attempt.log if attempt else job.main
    log = (session.snapshot.logs.get(part.log) or session.reader.open(part.log)) if part else None
    if not (part and log):
        raise LogtuiError(f"--against: this attempt of job {job.id} has no log to compare; choose one with --attempt")
    comparison = Comparison(ComparedLog(log, part), ComparedLog(good, LogRange(good.name)))
    with kept_open():
        for _ in comparison.run(session.reader):
            pass
    return list(_comparison_lines(comparison, (part.log, str(good.file.path))))


def _comparison_lines(comparison: Comparison, names: tuple[str, str]) -> Iterator[str]:
    *telling, (last_heading, _, _) = comparison_sections(comparison, names)
    for heading, side, patterns in telling:
        yield heading
        for pattern in patterns[:_DIFFERENCES]:
            times = f"  ×{side.counts[pattern]:,}" if side.counts[pattern] > 1 else ""
            glyph, text = "!" if pattern.is_trouble else " ", formatting.shorten(pattern.text, _LINE)
            yield f"{side.first_lines[pattern]:>8} {glyph} {text}{times}"
        if len(patterns) > _DIFFERENCES:
            yield f"{'':>8}   … and {len(patterns) - _DIFFERENCES:,} more"
    yield last_heading
