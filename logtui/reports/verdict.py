"""The verdict in words, the same on the screen and in every report."""

from collections.abc import Iterable

from logtui.model import NOT_ALL_READ, Attempt, Cause, Confidence, CountedLines, Job, Outcome, Owner, Quote, Role
from logtui.support import formatting
from logtui.verdict.explain import is_same_failure

COUNTED_GLYPH = "∑"
"""The symbol for lines that a `[[count]]` rule matches."""
NO_RULE_KNOWS = "no rule knows this error"

_UNFINISHED_QUALIFIERS = {Outcome.RUNNING: "not recovered from yet", Outcome.UNKNOWN: "the last trouble in the log"}
_BLAME_SENTENCES = {
    Owner.JOB: "This is probably the job's fault: it lies in its own code, data or requests, not in the platform.",
    Owner.PLATFORM: "This is probably the platform's fault, not the job's: it lies in the system that ran the job.",
    Owner.CLOUD: "This is probably the cloud's fault, not the job's: it lies with the provider of the machines.",
    Owner.ACCOUNT: "This is probably the account's fault, not the job's: it lies in a quota or a permission.",
    Owner.UNKNOWN: "The logs do not show whose fault this is.",
}


def status(job: Job) -> str:
    """The job's status in its own system's words or, if the logs give none, its outcome."""
    if job.unreadable:
        return "unreadable"
    if job.status:
        return job.status
    return "outcome unknown" if job.outcome is Outcome.UNKNOWN else job.outcome.value


def glyph(job: Job) -> str:
    """The symbol before the headline. A job in trouble that is not known to have failed gets a warning sign."""
    if job.cause:
        return "✖" if job.outcome is Outcome.FAILED else "▲"
    return "▲" if is_worrying(job) else job.outcome.glyph


def is_worrying(job: Job) -> bool:
    """Whether a job that is not known to have failed has stalled, has trouble in its logs, or was not wholly read."""
    if job.unread and not job.unreadable and job.outcome is not Outcome.FAILED:
        return True
    return not job.outcome.is_final and bool(job.stalled or job.trouble_seen)


def headline(job: Job) -> str:
    """The verdict in one phrase: the cause's title or, with no cause, what became of the job."""
    if job.cause:
        return cause_label(job.cause) + job.cause.title
    if job.unreadable:
        return "Nothing could be read"
    if all(file.lines == 0 for file in job.files):
        return "Nothing has been logged"
    if job.stalled:
        return "; ".join(filter(None, [formatting.capitalised(_stall(job)), job.trouble_seen]))
    if job.trouble_seen and job.outcome is not Outcome.SUCCEEDED:
        outcome = "" if job.outcome is Outcome.UNKNOWN else f"{job.outcome}: "
        return formatting.capitalised(outcome + job.trouble_seen)
    match job.outcome:
        case Outcome.SUCCEEDED:
            failures = len(_failed(job.attempts))
            return f"Succeeded, after {formatting.count(failures, 'failed attempt')}" if failures else "Succeeded"
        case Outcome.FAILED:
            return "Failed, with no reason found" if job.unread else "Failed, and the logs do not say why"
        case Outcome.RUNNING:
            return "Running, with no sign of trouble" if job.main else "Not ended, and nothing is logged yet"
        case Outcome.UNKNOWN:
            return "No sign of a failure"


def qualifiers(job: Job) -> list[str]:
    """The phrases that follow a headline: how final and how sure it is, how often it came, and whose fault."""
    unread = [NOT_ALL_READ] if job.unread and not job.unreadable else []
    if not job.cause:
        return unread
    is_in_doubt = job.cause.confidence is Confidence.MEDIUM and not job.cause.is_unexplained
    phrases = [
        _stall(job),
        "" if job.cause.is_chosen else _UNFINISHED_QUALIFIERS.get(job.outcome, ""),
        "not certain" if is_in_doubt else "",
        _recurrence(job),
        "" if job.cause.is_chosen and not job.cause.known else blame(job.cause),
    ]
    return [phrase for phrase in (*phrases, *unread) if phrase]


def blame(cause: Cause) -> str:
    """A phrase that says whose fault the cause probably is."""
    return blame_owner(cause.blamed) if cause.known else NO_RULE_KNOWS


def blame_owner(owner: Owner) -> str:
    return "fault unknown" if owner is Owner.UNKNOWN else f"probably the {owner}'s fault"


def blame_in_full(owner: Owner, *, is_known: bool) -> str:
    """A sentence on whose fault a failure is, for a reader who does not know what logtui means by each owner."""
    return _BLAME_SENTENCES[owner] if is_known else "No rule knows this error, so it is not known whose fault it is."


def cause_label(cause: Cause | None) -> str:
    """What goes before the title of a cause that is only a guess, or that the user chose. Empty for any other."""
    if cause and cause.is_chosen:
        return "User's choice: "
    return "Best guess: " if cause and cause.is_guess else ""


def quoted(text: str) -> str:
    """A log line for quoting by itself, without its indentation."""
    return quoted_in_block(text).lstrip()


def quoted_in_block(text: str) -> str:
    """A log line as a terminal would have left it: without what a carriage return wrote over, as in a progress bar."""
    return text.rpartition("\r")[2].rstrip()


def evidence(job: Job, cause: Cause) -> list[tuple[Role | None, Quote]]:
    """The lines that led to one of a job's causes, its own, and those that followed, each with its role."""
    lead_up = job.lead_up if job.cause and cause.place == job.cause.place else ()
    cited = [(Role.CAUSE, Quote(cause.place, cause.text)), *((Role.CONSEQUENCE, quote) for quote in cause.chain)]
    in_same_log = sorted((line for line in cited if line[1].place.log == cause.place.log), key=lambda line: line[1])
    return [*((None, quote) for quote in lead_up), *in_same_log, *(line for line in cited if line not in in_same_log)]


def counted(job: Job, lines: CountedLines) -> str:
    """A phrase for one kind of a job's counted lines: what they are, how many, and where the first is."""
    where = f"{'from' if lines.total > 1 else 'at'} {job.cite(lines.first.place)}"
    return f"{lines.first.title} · {formatting.count(lines.total, 'line')}, {where}"


def suspects_heading(job: Job) -> str:
    if job.cause and job.cause.is_chosen:
        return "logtui's own choice"
    return "Other suspects" if job.cause else "Suspects"


def _stall(job: Job) -> str:
    """A phrase that says that the job has stalled, and how. Empty if it has not."""
    if not job.stalled:
        return ""
    is_doubtful = job.phase and job.phase.silence_caveat
    return f"{'possibly stalled' if is_doubtful else 'stalled'}: {job.stalled}"


def _recurrence(job: Job) -> str:
    """A phrase that says whether the episode's attempts all failed the same way. Empty unless several failed."""
    focus, cause = job.focus, job.cause
    if not (focus and cause and focus.cause and focus.cause.place == cause.place):
        return ""
    failed = _failed(job.siblings(focus))
    if len(failed) < 2:
        return ""
    same = [attempt for attempt in failed if attempt.cause and is_same_failure(attempt.cause, cause)]
    if len(same) == len(failed):
        return "same in both attempts" if len(same) == 2 else f"same in all {len(same)} attempts"
    rest = [attempt for attempt in failed if attempt not in same]
    different = [attempt for attempt in rest if attempt.cause and not attempt.cause.is_unexplained]
    if different:
        return f"{_attempt_numbers(different)} failed differently"
    return f"in {len(same)} of {len(failed)} attempts; no reason logged for {_attempt_numbers(rest)}"


def _failed(attempts: Iterable[Attempt]) -> list[Attempt]:
    return [attempt for attempt in attempts if attempt.outcome is Outcome.FAILED]


def _attempt_numbers(attempts: Iterable[Attempt]) -> str:
    """The attempts by number, as in "attempt 2" or "attempts 1 and 3"."""
    numbers = [str(attempt.number) for attempt in attempts]
    noun = "attempts" if len(numbers) > 1 else "attempt"
    return f"{noun} {formatting.listing(numbers)}"


def retry_advice(cause: Cause) -> str:
    """A sentence that says whether a retry is likely to help. Empty if that is not known."""
    if cause.retry_helps is None:
        return ""
    return "A retry is likely to help." if cause.retry_helps else "A retry alone is unlikely to help."


def attempt_name(job: Job, attempt: Attempt) -> str:
    """An attempt's name, such as "try 2", after the name of its episode if the job has several."""
    episode = job.episodes[attempt.episode].name if attempt.episode is not None else ""
    return f"{episode}, try {attempt.number}" if len(job.episodes) > 1 and episode else f"try {attempt.number}"


def attempt_log(job: Job, attempt: Attempt) -> str:
    """The name of an attempt's log, with its lines if it has only some, and a warning if the pairing is a guess."""
    log_range = attempt.log
    if log_range is None:
        return "no log"
    text = log_range.log
    if log_range.first > 1 or log_range.last:
        text += f":{log_range.first}-{log_range.last or ''}"
    if attempt.guessed:
        text += " (a guess)"
    return text


def attempt_job(attempt: Attempt) -> str:
    """The words for the scheduler's job that an attempt ran as, such as "job 7906215". Empty if it names none."""
    return f"job {attempt.job.id}" if attempt.job else ""


def attempt_cause_place(job: Job, attempt: Attempt, cause: Cause) -> str:
    """Where an attempt's cause is: its line or, if it is not in the attempt's own log, its file and line."""
    own_log = attempt.log or job.main
    return f"line {cause.place.line}" if own_log and own_log.log == cause.place.log else job.cite(cause.place)


def why_no_log(attempt: Attempt) -> str:
    """The explanation to show for an attempt that has no log."""
    if attempt.outcome is Outcome.SUCCEEDED:
        return "This try went well and left no log, which is usual."
    if attempt.outcome is Outcome.RUNNING:
        return "This try has no log yet. One that goes well may never leave any."
    return "This try has no log here."
