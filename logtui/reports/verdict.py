"""The verdict in words, the same on the screen and in every report."""

from collections.abc import Iterable

from logtui import formatting
from logtui.diagnosis.explain import is_same_failure
from logtui.model import Attempt, Cause, Job, Outcome, Owner


def status(job: Job) -> str:
    return "unreadable" if job.unreadable else job.status or job.outcome.value.replace("unknown", "outcome unknown")


def glyph(job: Job) -> str:
    if job.cause:
        return "✖" if job.outcome is Outcome.FAILED else "▲"
    return job.outcome.glyph


def headline(job: Job) -> str:
    if job.cause:
        return job.cause.title
    if job.unreadable:
        return "Nothing could be read"
    if all(file.lines == 0 for file in job.files):
        return "Nothing has been logged"
    failures = sum(attempt.outcome is Outcome.FAILED for attempt in job.attempts)
    return {
        Outcome.SUCCEEDED: "Succeeded"
        + (f", after {formatting.count(failures, 'failed attempt')}" if failures else ""),
        Outcome.FAILED: "Failed, and the logs do not say why",
        Outcome.RUNNING: "Running, with no sign of trouble",
        Outcome.UNKNOWN: "No sign of a failure",
    }[job.outcome]


def qualifiers(job: Job) -> list[str]:
    """What goes after the headline: how often, and whose fault."""
    if not job.cause:
        return []
    unfinished = {Outcome.RUNNING: "not recovered from yet", Outcome.UNKNOWN: "the last trouble in the log"}
    return list(filter(None, [unfinished.get(job.outcome), sameness(job), blame(job.cause)]))


def blame(cause: Cause) -> str:
    if not cause.known:
        return "no rule knows this error"
    return "fault unknown" if cause.owner is Owner.UNKNOWN else f"probably the {cause.owner}'s fault"


def sameness(job: Job) -> str:
    """Whether all tries of the float or task failed the same way."""
    focus, cause = job.focus, job.cause
    if not (focus and cause and focus.cause and focus.cause.place == cause.place):
        return ""
    failed = [attempt for attempt in job.siblings(focus) if attempt.outcome is Outcome.FAILED]
    if len(failed) < 2:
        return ""
    same = [attempt for attempt in failed if attempt.cause and is_same_failure(attempt.cause, cause)]
    if len(same) == len(failed):
        return "same in both attempts" if len(same) == 2 else f"same in all {len(same)} attempts"
    rest = [attempt for attempt in failed if attempt not in same]
    different = [a for a in rest if a.cause and not a.cause.id.endswith(".unexplained")]
    if different:
        return f"{_attempts(different)} failed differently"
    return f"in {len(same)} of {len(failed)} attempts; no reason logged for {_attempts(rest)}"


def _attempts(attempts: Iterable[Attempt]) -> str:
    numbers = [str(attempt.number) for attempt in attempts]
    return f"attempt{'s' * (len(numbers) > 1)} {formatting.listing(numbers)}"


def retrying(cause: Cause) -> str:
    return {True: "A retry is likely to help.", False: "A retry alone is unlikely to help.", None: ""}[
        cause.retry_helps
    ]


def attempt_name(job: Job, attempt: Attempt) -> str:
    episode = job.episodes[attempt.episode].name if attempt.episode is not None else ""
    return f"{episode}, try {attempt.number}" if len(job.episodes) > 1 and episode else f"try {attempt.number}"


def attempt_log(job: Job, attempt: Attempt) -> str:
    part = attempt.log
    if part is None:
        return "no log"
    span = f":{part.first}-{part.last or ''}" if part.first > 1 or part.last else ""
    return part.log + span + (" (a guess)" if attempt.guessed else "")


def why_no_log(attempt: Attempt) -> str:
    if attempt.outcome is Outcome.SUCCEEDED:
        return "This try went well and left no log, which is usual."
    if attempt.outcome is Outcome.RUNNING:
        return "This try has no log yet. One that goes well may never leave any."
    return "This try has no log here."
