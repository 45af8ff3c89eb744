"""What to do about a cause: the remedy that the log bears out, the place in the code, and the user's own terms."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from logtui.logs.frames import StackFrame, innermost_frame
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause
from logtui.next_step import Need, Want
from logtui.rules.remedy import Terms
from logtui.rules.rule import Rule
from logtui.rules.templates import fill_first
from logtui.verdict.citing import ReadMessage
from logtui.verdict.segments import Segment

_LINES_AROUND = 25
"""How many lines above and below a message may hold the evidence for a remedy."""
_MOST_MESSAGE_LINES = 30
_MOST_STATEMENT_CHARACTERS = 160
"""A longer statement is left out. Cutting it could part a secret from the name by which redaction knows it."""
_ANYWHERE = (Need.MEMORY, Need.TIME, Need.RETRY)
"""The needs that may strike at any line, so that the place in the code says little."""


def advised(
    cause: Cause, log: ScannedLog, rule: Rule | None, values: Mapping[str, str], whole: ReadMessage | None
) -> Cause:
    """A cause with the advice that its lines bear out, in place of its rule's. `values` are that rule's groups."""
    if log.rules.is_users(rule) and cause.advice:
        return cause
    need = rule.needs if rule else None
    cited = log.parsed_line(cause.place.line).message.strip()
    message = [cited, *(line.text for line in whole.telling[:_MOST_MESSAGE_LINES])] if whole else [cited]
    surroundings = cache(lambda: message if log.format.is_shared else _lines_around(log, cause))
    if fit := log.rules.remedies.first_to_fit(cause.id, message, surroundings):
        remedy, need, values = fit.remedy, fit.remedy.needs, {**values, **fit.values}
        retry_helps = cause.retry_helps if remedy.retry_helps is None else remedy.retry_helps
        cause = replace(cause, advice=fit.advice, owner=remedy.owner or cause.owner, retry_helps=retry_helps)
    frame = innermost_frame(whole.message, cause.place.line) if whole and need not in _ANYWHERE else None
    if frame and not frame.library:
        place = _own_place(frame, is_all=not (cause.advice or need))
    else:
        place = _library_place(frame) if frame and not (cause.advice or need) else ""
    need = need or (None if cause.advice or place else Need.DETAILS)
    cause = replace(cause, want=Want(need, values, cause.advice, place), advice=_joined(cause.advice, place))
    # The last rules of any log are those for any program.
    for system in (log.format.rule_sets[-1], cause.id.partition(".")[0]):
        cause = in_terms(log.rules.remedies.terms_of(system), cause, {})
    return cause


def in_terms(terms: Terms, cause: Cause, requests: Mapping[str, str]) -> Cause:
    """A cause whose advice is in one system's terms, if that system has words for its need or for the cause itself.

    `requests` are the task's name and what it asked for, by the names that the terms have for them.
    """
    want = cause.want
    if want is None:
        return cause
    known = {name: value for name, value in {**want.values, **requests}.items() if value}
    if words := fill_first(terms.get(cause.id, ()), known):
        return replace(cause, advice=_joined(words, want.after))
    words = fill_first(terms.get(want.need, ()), known) if want.need else ""
    return replace(cause, advice=_joined(want.before, words, want.after)) if words else cause


def _lines_around(log: ScannedLog, cause: Cause) -> Sequence[str]:
    """The lines of a cause's message and those around it, the nearest to the cited one first."""
    line = cause.place.line
    lines = cause.lines or range(line, line + 1)
    around = Segment.of(log, lines.start - _LINES_AROUND, lines.stop - 1 + _LINES_AROUND)
    return [message.strip() for message in around.messages_nearest(line)]


def _own_place(frame: StackFrame, *, is_all: bool) -> str:
    """A sentence on a frame of the user's. `is_all` says that there is no other advice."""
    statement = frame.statement.replace("`", "'") if len(frame.statement) <= _MOST_STATEMENT_CHARACTERS else ""
    place = f"line {frame.line} of {frame.file}" + (f": `{statement}`" if statement else "")
    return f"Look at {place}." if is_all else f"The place in the code is {place}."


def _library_place(frame: StackFrame) -> str:
    return (
        f"It comes from inside {frame.library}, at line {frame.line} of {frame.file.rpartition('/')[2]}. "
        "Check what that was given. If it is in order, look for a version that mends this."
    )


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
