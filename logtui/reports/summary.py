"""The `--summary` output: the verdict on one job, as plain text."""

from collections.abc import Iterator

from logtui.model import Attempt, Cause, Job, Quote, Role
from logtui.reports import verdict
from logtui.reports.history import NO_HISTORY, History
from logtui.support import formatting

_MAX_TEXT_LENGTH = 400
_MAX_ATTEMPT_TITLE_LENGTH = 100
_MAX_EPISODES = 20


def job_summary(
    job: Job, only_attempt: Attempt | None = None, *, history: History = NO_HISTORY, with_reasons: bool = False
) -> Iterator[str]:
    """Yield the lines of one job's summary. With `only_attempt`, the job's verdict is followed by that one alone.

    `with_reasons` ends it with why the cause and each suspect were ranked as they were.
    """
    yield from _header_lines(job)
    if job.cause:
        yield from _cause_lines(job, job.cause)
        yield from (f"  {remark}" for remark in history.remarks(job.cause))
    yield from _other_cause_lines(job, only_attempt)
    if not with_reasons:
        yield from _suspect_lines(job)
    yield from _attempt_lines(job, only_attempt)
    for lines in job.counted:
        yield from ("", f"Counted: {shorten_line(verdict.counted(job, lines))}")
        yield from (f"  {remark}" for remark in history.remarks(lines.first))
    if job.matches:
        yield ""
        yield from (f"Match: {job.cite(place)}  {shorten_line(verdict.quoted(text))}" for place, text in job.matches)
    if job.notes:
        yield ""
        yield from (f"Note: {note}" for note in job.notes)
    if with_reasons:
        yield from _ranking_lines(job)


def _header_lines(job: Job) -> Iterator[str]:
    """Yield the job's id, status and facts, then its verdict, then what it is doing if it is unfinished."""
    facts = [job.system, *(f"{name} {value}" for name, value in job.facts.items())]
    yield f"{job.id}  {verdict.status(job)}  ({', '.join(facts)})"
    headline = f"{verdict.glyph(job)} {shorten_line(verdict.headline(job))}"
    yield " · ".join([headline, *verdict.qualifiers(job)])
    if job.phase:
        since = f", since {formatting.clock_and_zone(job.phase.since)}" if job.phase.since else ""
        yield f"  Now: {job.phase.text}{since}"


def _cause_lines(job: Job, cause: Cause) -> Iterator[str]:
    """Yield a cause's detail, its log line and those that followed from it, and its advice."""
    if cause.detail:
        yield f"  {shorten_line(cause.detail)}"
    yield ""
    quotes = [(Role.CAUSE, Quote(cause.place, cause.text))]
    quotes += [(Role.CONSEQUENCE, quote) for quote in cause.chain]
    width = max(len(job.cite(quote.place)) for _, quote in quotes)
    for role, quote in quotes:
        label = f"  [{job.line_caveats[quote.place]}]" if quote.place in job.line_caveats else ""
        yield f"  {role.glyph} {job.cite(quote.place):{width}}  {shorten_line(verdict.quoted(quote.text))}{label}"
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
            yield f"{lead_in}: {shorten_line(cause.title)}"
            yield from _cause_lines(job, cause)


def _suspect_lines(job: Job) -> Iterator[str]:
    if suspects := job.suspects_to_show:
        yield ""
        yield f"{verdict.suspects_heading(job)}:"
        width = max(len(job.cite(suspect.place)) for suspect in suspects)
        for suspect in suspects:
            text = shorten_line(verdict.quoted(suspect.text))
            yield f"  {Role.SUSPECT.glyph} {job.cite(suspect.place):{width}}  {text}"


def _ranking_lines(job: Job) -> Iterator[str]:
    """Yield the cause and each suspect, best first, with the signs that speak for and against it."""
    ranked = [cause for cause in (job.cause, *job.suspects) if cause]
    if ranked:
        yield ""
        yield "How the lines were ranked:"
    for cause in ranked:
        role = Role.CAUSE if cause is job.cause else Role.SUSPECT
        yield f"  {role.glyph} {job.cite(cause.place)} · {cause.confidence} confidence · {shorten_line(cause.title)}"
        yield from (f"      {reason}" for reason in cause.reasons)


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
    columns = [f"try {attempt.number}", attempt.outcome.value, verdict.attempt_job(attempt)]
    if attempt.start:
        columns.append(job.cite(attempt.start))
    columns.append(verdict.attempt_log(job, attempt))
    if cause := attempt.cause:
        title = formatting.shorten(cause.title, _MAX_ATTEMPT_TITLE_LENGTH)
        columns.append(f"{title} ({verdict.attempt_cause_place(job, attempt, cause)})")
    return f"    {attempt.outcome.glyph} " + "  ".join(column for column in columns if column)


def shorten_line(text: str) -> str:
    """A log line or a title, with its middle cut out if it is too long for a summary."""
    return formatting.shorten(text, _MAX_TEXT_LENGTH)
