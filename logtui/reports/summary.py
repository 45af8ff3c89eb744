"""`--summary`: the verdict as text."""

from collections.abc import Iterator

from logtui import words
from logtui.analysis.compare import Comparison, Side, Sighting
from logtui.analysis.groups import Group, Triage, histogram
from logtui.errors import LogtuiError
from logtui.model import Attempt, Cause, Job, Part, Role
from logtui.reading.open_files import kept_open
from logtui.reports import verdict
from logtui.systems.document import Document
from logtui.view.session import Session

_LINE = 400
_EPISODES = 20
_IDS = 12
_DIFFERENCES = 25


def job_summary(job: Job, only: Attempt | None = None) -> Iterator[str]:
    yield "  ".join([job.id, verdict.status(job), f"({', '.join([job.system, *map(' '.join, job.facts.items())])})"])
    yield " · ".join([f"{verdict.glyph(job)} {words.shorten(verdict.headline(job), _LINE)}", *verdict.qualifiers(job)])
    if job.phase:
        yield f"  Now: {job.phase.text}" + (f", since {words.clock(job.phase.since)}" if job.phase.since else "")
    if job.cause:
        yield from _cause(job, job.cause)
    for cause in [only.cause] if only else job.other_causes:
        if cause and job.cause != cause and (not job.cause or cause.place != job.cause.place):
            yield ""
            yield f"{f'Attempt {job.label(only)}' if only else 'Also'}: {words.shorten(cause.title, _LINE)}"
            yield from _cause(job, cause)
    yield from _attempts(job, only)
    if job.notes:
        yield ""
        yield from (f"Note: {note}" for note in job.notes)


def _cause(job: Job, cause: Cause) -> Iterator[str]:
    if cause.detail:
        yield f"  {words.shorten(cause.detail, _LINE)}"
    yield ""
    quotes = [(Role.CAUSE, cause.place, cause.text), *((Role.CONSEQUENCE, *quote) for quote in cause.chain)]
    width = max(len(job.cite(place)) for _, place, _ in quotes)
    for role, place, text in quotes:
        label = f"  [{job.labels[place]}]" if place in job.labels else ""
        yield f"  {role.glyph} {job.cite(place):{width}}  {words.shorten(text.strip(), _LINE)}{label}"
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
                f"{words.shorten(attempt.cause.title, 100)} (line {attempt.cause.place.line})" if attempt.cause else ""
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
        yield f"{len(group.jobs):>5,}  ✖ {words.shorten(group.title, _LINE)} · {verdict.blame(cause)}"
        details = [
            seen(group) and f"{seen(group)}  {histogram(group.times, triage.span)}",
            *triage.in_common(group),
            f"For example, {job.id}, {job.cite(cause.place)}: {words.shorten(cause.text.strip(), _LINE)}",
            cause.advice and f"What to try: {cause.advice}",
            f"Jobs: {_ids(group)}",
        ]
        yield from (f"         {detail}" for detail in details if detail)
    if triage.rest:
        yield ""
    for group in triage.rest:
        yield f"{len(group.jobs):>5,}  {group.title}: {_ids(group)}"
        yield from (f"         {job.path}: {job.notes[0]}" for job in group.jobs[:_IDS] if job.unreadable and job.notes)


def seen(group: Group) -> str:
    times = list(dict.fromkeys(map(words.clock, group.times[:1] + group.times[-1:])))
    return " to ".join(times)


def _ids(group: Group) -> str:
    return words.listing([job.id for job in group.jobs], _IDS)


def comparison_sections(comparison: Comparison, names: tuple[str, str]) -> Iterator[tuple[str, Side, list[Sighting]]]:
    """Each heading of a comparison, with its kinds of line and the log to find them in."""
    one, other = comparison
    shared = one.shared(other)
    for heading, side, sightings in (
        ("Errors and warnings in both", one, [sighting for sighting in shared if sighting.is_trouble]),
        (f"Only in {names[0]}", one, one.only(other)),
        (f"Only in {names[1]}", other, other.only(one)),
        ("Other lines in both", one, [sighting for sighting in shared if not sighting.is_trouble]),
    ):
        cut = ", of the first 20,000" if one.is_cut or other.is_cut else ""
        yield f"{heading}: {words.count(len(sightings), 'kind')} of line{cut}", side, sightings


def against_summary(session: Session, attempt: Attempt | None, good: Document) -> list[str]:
    """`--against`: how an attempt, by default the one that the verdict is about, differs from another log."""
    job = session.job
    attempt = attempt or job.focus
    part = attempt.log if attempt else job.main
    document = session.document(part.log) if part else None
    if not (part and document):
        raise LogtuiError(f"--against: this attempt of job {job.id} has no log to compare; choose one with --attempt")
    comparison = Comparison(Side(document, part), Side(good, Part(good.name)))
    with kept_open():
        for _ in comparison.run(session.reader):
            pass
    return list(_comparison_lines(comparison, (part.log, str(good.file.path))))


def _comparison_lines(comparison: Comparison, names: tuple[str, str]) -> Iterator[str]:
    *telling, (last_heading, _, _) = comparison_sections(comparison, names)
    for heading, side, sightings in telling:
        yield heading
        for sighting in sightings[:_DIFFERENCES]:
            times = f"  ×{side.counts[sighting]:,}" if side.counts[sighting] > 1 else ""
            glyph, text = "!" if sighting.is_trouble else " ", words.shorten(sighting.text, _LINE)
            yield f"{side.first_lines[sighting]:>8} {glyph} {text}{times}"
        if len(sightings) > _DIFFERENCES:
            yield f"{'':>8}   … and {len(sightings) - _DIFFERENCES:,} more"
    yield last_heading
