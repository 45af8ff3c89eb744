"""The one table of precedence, by which the statements of different sources on a job become one.

The outcome is that of the highest authority that knows it. Between equals, an end beats no end and a failure beats a
success. `_DISAGREEMENTS` has the exceptions, and what the user is told of a statement that is overruled.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from logtui.model import Cause, Outcome
from logtui.verdict.facts import Authority, Statement
from logtui.verdict.ranking import MOST_SUSPECTS, Ranking

OUTDATED, OUTPUT, RUN, SCHEDULER = Authority
SUCCEEDED, FAILED, RUNNING, UNKNOWN = Outcome.SUCCEEDED, Outcome.FAILED, Outcome.RUNNING, Outcome.UNKNOWN


class _Ruling(NamedTuple):
    """The outcome of two statements together, and the template of any note on their disagreement."""

    outcome: Outcome
    note: str = ""


_WENT_ON = "The script went on after an error in {log}; {speaker} goes by its last command's status"
_RUN_WITHIN = "{speaker} says {status}, going by the script's last command, but the run in it "
_OUT_OF_DATE = "{speaker} says {status}, so it is taken to be older than the log"
_FAILED_LATER = _Ruling(FAILED, "The {subject}, but {log} shows that the job failed")

_DISAGREEMENTS = {
    # The earlier statement, and the later one.
    ((RUN, SUCCEEDED), (OUTPUT, FAILED)): _FAILED_LATER,
    ((RUN, RUNNING), (OUTPUT, FAILED)): _Ruling(FAILED),
    ((RUN, UNKNOWN), (OUTPUT, SUCCEEDED)): _Ruling(UNKNOWN),
    ((OUTPUT, FAILED), (SCHEDULER, SUCCEEDED)): _Ruling(SUCCEEDED, _WENT_ON),
    ((RUN, FAILED), (SCHEDULER, SUCCEEDED)): _Ruling(FAILED, _RUN_WITHIN + "failed"),
    ((RUN, RUNNING), (SCHEDULER, SUCCEEDED)): _Ruling(UNKNOWN, _RUN_WITHIN + "logged no end"),
    ((SCHEDULER, SUCCEEDED), (OUTPUT, FAILED)): _FAILED_LATER,
    ((OUTPUT, FAILED), (OUTDATED, RUNNING)): _Ruling(FAILED, _OUT_OF_DATE),
    ((OUTPUT, SUCCEEDED), (OUTDATED, RUNNING)): _Ruling(SUCCEEDED, _OUT_OF_DATE),
    ((RUN, FAILED), (OUTDATED, RUNNING)): _Ruling(FAILED, _OUT_OF_DATE),
    ((RUN, SUCCEEDED), (OUTDATED, RUNNING)): _Ruling(SUCCEEDED, _OUT_OF_DATE),
}
_GRAVITY = (UNKNOWN, RUNNING, SUCCEEDED, FAILED)


def settle(statements: Iterable[Statement]) -> Statement:
    """Combine some statements, the earliest first, into one. With none, the outcome is unknown."""
    return reduce(_combine, list(statements) or [Statement(OUTPUT, UNKNOWN)])


def _combine(earlier: Statement, later: Statement) -> Statement:
    earlier, later = _without_guess(earlier, beside=later), _without_guess(later, beside=earlier)
    if _came_after(earlier, later):
        earlier, later = later, earlier
    highest = max(later, earlier, key=lambda each: (each.outcome is not UNKNOWN, each.authority, _gravity(each)))
    sources = (earlier.authority, earlier.outcome), (later.authority, later.outcome)
    outcome, note = _DISAGREEMENTS.get(sources, _Ruling(highest.outcome))
    both = [later, earlier]
    ended = [each for each in both if each.outcome.is_final]
    agreeing = [each for each in both if each.outcome in (outcome, UNKNOWN)]
    later_leads = outcome is not SUCCEEDED and _is_better_reason(later, earlier)
    times = [each.time for each in [*ended, earlier, later] if each.time]
    return Statement(
        max(earlier.authority, later.authority),
        outcome,
        failures=_failures(outcome, earlier, later, later_leads=later_leads),
        closing=[*earlier.closing, *later.closing],
        time=None if not times else times[0] if outcome.is_final else max(times),
        status=next((each.status for each in agreeing if each.status), None),
        finality=(ended or both)[0].finality,
        is_guess=outcome is FAILED and all(each.is_guess for each in both if each.outcome is FAILED),
        is_kill=(later if later_leads else earlier).is_kill,
        phase=earlier.phase or later.phase,
        stalled=earlier.stalled or later.stalled,
        trouble_seen=earlier.trouble_seen or later.trouble_seen,
        notes=[*earlier.notes, *_worded(note, earlier, later), *later.notes],
    )


def _without_guess(statement: Statement, *, beside: Statement) -> Statement:
    """A statement, with no outcome if it only guesses at a failure and another source knows better."""
    knows_better = beside.outcome in (RUNNING, SUCCEEDED) and beside.authority is not OUTDATED
    return statement._replace(outcome=UNKNOWN, is_guess=False) if statement.is_guess and knows_better else statement


def _gravity(statement: Statement) -> int:
    return _GRAVITY.index(statement.outcome)


def _came_after(failure: Statement, success: Statement) -> bool:
    """Whether a failure followed a success that a log states: it stands below that, or is a kill, which ends a job."""
    if not (failure.outcome is FAILED and success.outcome is SUCCEEDED and success.place):
        return False
    log, line = success.place
    return failure.is_kill or (failure.place is not None and failure.place.log == log and failure.place.line > line)


def _worded(note: str, earlier: Statement, later: Statement) -> list[str]:
    """A ruling's note, filled in. It is left out if there is no source to name in it, or no log."""
    cause = (later if later.outcome is FAILED else earlier).cause
    if not note or ("{speaker}" in note and not later.speaker):
        return []
    if "{log}" in note and (cause is None or cause.is_unexplained):
        return []
    subject = earlier.status or ("run succeeded" if earlier.authority is RUN else "job was reported as done")
    return [note.format(speaker=later.speaker, status=later.status, subject=subject, log=cause and cause.place.log)]


def _is_better_reason(later: Statement, earlier: Statement) -> bool:
    """Whether the later statement gives the cause: it is a kill, or the earlier shows no crash that explains itself."""
    found, stated = earlier.cause, later.cause
    if found is None or stated is None:
        return stated is not None
    if later.outcome is not FAILED or stated.is_unexplained or _is_same_failure(earlier, later):
        return False
    has_crashed = earlier.outcome is FAILED and not (found.is_guess or found.is_unexplained)
    return later.is_kill or not has_crashed


def _is_same_failure(earlier: Statement, later: Statement) -> bool:
    """Whether a scheduler states what the job's output shows too. A task that failed alike is another failure."""
    is_of_whole_job = earlier.authority is OUTPUT or earlier.is_kill
    ids = [cause.id for each in (earlier, later) for cause in each.causes[:1]]
    return later.authority is SCHEDULER and is_of_whole_job and len(ids) == 2 and ids[0] == ids[1]


def _failures(outcome: Outcome, earlier: Statement, later: Statement, *, later_leads: bool) -> Sequence[Ranking]:
    """The failures of two statements, the cause first. What the output shows is never dropped, only demoted."""
    if outcome is SUCCEEDED:
        return [Ranking(suspects=_as_suspects(earlier) or _as_suspects(later))]
    if later_leads:
        if earlier.authority is not OUTPUT and earlier.causes:
            return [*later.failures, *earlier.failures]
        first, *rest = later.failures
        return [first._replace(suspects=first.suspects or _as_suspects(earlier)), *rest]
    if _is_same_failure(earlier, later):
        first, *rest = (ranking for ranking in earlier.failures if ranking.cause)
        return [first._replace(cause=_in_fuller_words(earlier.causes[0], later.causes[0])), *rest]
    return [*earlier.failures, *([] if later.authority is SCHEDULER and earlier.causes else later.failures)]


def _as_suspects(statement: Statement) -> tuple[Cause, ...]:
    """A statement's cause, if that says anything, and then its suspects."""
    telling = [cause for cause in statement.causes[:1] if not cause.is_unexplained]
    return (*telling, *statement.suspects)[:MOST_SUSPECTS]


def _in_fuller_words(found: Cause, stated: Cause) -> Cause:
    """A cause from the output, with what the scheduler adds to its wording, such as what the job had used."""
    detail = stated.detail if found.detail in stated.detail else found.detail
    fuller = stated if stated.want and stated.want.need else found  # only the record has the amounts
    return replace(found, detail=detail, advice=fuller.advice, want=fuller.want)
