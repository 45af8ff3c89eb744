"""The verdict on a job as a document, which decides what is said. Text, Markdown and the screen only lay it out.

Its texts are the spans of `spans.py`. Each part is worked out when it is asked for, as a job may have 100,000 attempts.
"""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from logtui.model import (
    NOT_ALL_READ,
    Attempt,
    Cause,
    Confidence,
    CountedLines,
    Episode,
    Job,
    LineRef,
    Outcome,
    Quote,
    Role,
)
from logtui.reports import verdict
from logtui.reports.cause_history import NO_HISTORY, History
from logtui.reports.spans import BUILD, Advice, Citation, Field, Link, LogText, OwnWords, Phrase
from logtui.support import formatting
from logtui.verdict.explain import is_same_failure

_T = TypeVar("_T")
_MAX_EPISODES = 20
_UNFINISHED = {Outcome.RUNNING: "not recovered from yet", Outcome.UNKNOWN: "the last trouble in the log"}


class CitedLine:
    """A log line with its citation, its role in the failure if it has one, and any caveat."""

    def __init__(self, job: Job, quote: Quote, role: Role | None = None) -> None:
        self.place = quote.place
        self.number = job.number_shown(quote.place)
        self.role = role
        self.glyph = role.glyph if role else " "
        self.citation = Citation(job.cite(quote.place))
        self.indented_text = LogText(verdict.as_displayed(quote.text))
        self.text = LogText(self.indented_text.lstrip())
        self.caveat = job.line_caveats.get(quote.place, "")


class CauseBlock:
    """What is said of one cause or suspect: what it is, where, how sure that is, and what to do."""

    def __init__(self, job: Job, cause: Cause, role: Role = Role.CAUSE) -> None:
        self._job = job
        self._cause = cause
        self.title = verdict.title(cause)
        self.detail = cause.detail
        self.line = CitedLine(job, Quote(cause.place, cause.text), role)
        self.confidence = cause.confidence
        self.is_guess = cause.is_guess
        self.is_chosen = cause.is_chosen
        self.reasons = cause.reasons
        self.advice = Advice(cause.advice)
        self.script_citation = Citation(job.cite(LineRef(cause.script.log, cause.script.line)) if cause.script else "")

    def script_lines(self, limit: int | None = None) -> list[str]:
        """The lines of what the attempt ran, with an ellipsis as the last if there are more."""
        if (script := self._cause.script) is None:
            return []
        lines = script.lines[:limit]
        return [*lines, "…"] if script.is_cut or len(lines) < len(script.lines) else list(lines)

    def message(self) -> list[CitedLine]:
        """The cited line, in its place among the other lines of its message that say something."""
        others = (CitedLine(self._job, quote) for quote in self._cause.message)
        return sorted([self.line, *others], key=lambda line: line.place.line)

    def detail_beside_message(self) -> str:
        """The detail for a form that shows the `message` too. Empty if it only repeats the end of that."""
        below = (line.text for line in self.message() if line.place.line > self.line.place.line)
        return "" if self.detail == " ".join(below) else self.detail

    def consequences(self) -> list[CitedLine]:
        return [CitedLine(self._job, quote, Role.CONSEQUENCE) for quote in self._cause.consequences]

    def evidence(self, max_consequences: int | None = None) -> list[CitedLine]:
        """The lines that led to the cause, its message and its consequences, each once. Its own log's are in order."""
        job, place = self._job, self.line.place
        lead_up = job.lead_up if job.cause and job.cause.place == place else ()
        cited = {line.place: line for line in [*self.consequences()[:max_consequences], *self.message()]}
        before = [CitedLine(job, quote) for quote in lead_up if quote.place not in cited]
        # What led to the cause in other logs stays ahead of its own log's lines, and what followed there behind.
        own = [line for line in [*before, *cited.values()] if line.place.log == place.log]
        return [
            *(line for line in before if line.place.log != place.log),
            *sorted(own, key=lambda line: line.place.line),
            *(line for line in cited.values() if line.place.log != place.log),
        ]


class Qualifiers(NamedTuple):
    """The phrases that follow a headline, in their order. One that does not apply is empty."""

    stall: str = ""
    finality: str = ""
    doubt: str = ""
    recurrence: str = ""
    blame: str = ""
    unread: str = ""

    def stated(self) -> list[str]:
        return [phrase for phrase in self if phrase]


class AttemptRow:
    """One row of the table of attempts."""

    def __init__(self, job: Job, attempt: Attempt) -> None:
        self.attempt = attempt
        self.start = Citation(job.cite(attempt.start) if attempt.start else "")
        self.log = Citation(verdict.attempt_log(job, attempt)) if attempt.log else OwnWords("no log")
        self.cause_title = self.cause_place = ""
        if cause := attempt.cause:
            own_log = attempt.log or job.main
            is_in_own_log = own_log and own_log.log == cause.place.log
            self.cause_title = verdict.title(cause)
            self.cause_place = f"line {job.number_shown(cause.place)}" if is_in_own_log else job.cite(cause.place)


class AttemptTable(NamedTuple):
    """The episodes and attempts that are listed, and how many episodes are not."""

    episodes: dict[int, Episode]
    """The listed episodes by their indexes in the job."""
    rows: list[AttemptRow]
    unlisted_episodes: int = 0
    is_worth_showing: bool = True
    """False for a job with one attempt or none, where the table would only repeat the verdict."""


class VerdictDocument:
    """The verdict on a job. With `only_attempt`, that attempt takes the place of the other causes and attempts."""

    def __init__(self, job: Job, history: History = NO_HISTORY, only_attempt: Attempt | None = None) -> None:
        self._job = job
        self._history = history
        self._only_attempt = only_attempt
        self.job_id = Link(job.id, job.system)
        self.system = job.system
        self.status = verdict.status(job)
        self.outcome = job.outcome
        self.time = job.time
        self.notes = job.notes
        self.rerun = job.rerun

    def facts(self) -> list[Field]:
        """Where and with what the job ran."""
        return [Field(name, Link(text, name) if name == BUILD else text) for name, text in self._job.facts.items()]

    def present(self) -> str:
        """What a running job is doing, for how long and since when. Empty for any other job."""
        phase = self._job.phase
        since = f", since {formatting.clock_and_zone(phase.since)}" if phase and phase.since else ""
        return verdict.present(self._job, time.time()) + since

    def length(self) -> str:
        """How long the job ran, and how much of that was not work. Empty if unknown, or if a fact says it."""
        phrases = [] if "run time" in self._job.facts else verdict.length(self._job, time.time())
        return OwnWords(", ".join(phrases))

    def glyph(self) -> str:
        return verdict.glyph(self._job)

    def headline(self) -> str:
        return verdict.headline(self._job)

    def qualifiers(self) -> Qualifiers:
        job, cause = self._job, self._job.cause
        unread = OwnWords(NOT_ALL_READ if job.unread and not job.unreadable else "")
        if not cause:
            return Qualifiers(unread=unread)
        is_in_doubt = cause.confidence is Confidence.MEDIUM and not cause.is_unexplained
        return Qualifiers(
            stall=verdict.stall(job),
            finality=OwnWords("" if cause.is_chosen else _finality(job, cause)),
            doubt=OwnWords("not certain" if is_in_doubt else ""),
            recurrence=OwnWords(_recurrence(job, cause)),
            blame=OwnWords("" if cause.is_chosen and not cause.known else verdict.blame(cause)),
            unread=unread,
        )

    def cause(self) -> CauseBlock | None:
        return CauseBlock(self._job, self._job.cause) if self._job.cause else None

    def remarks(self) -> list[Field]:
        """What is known of the cause from before."""
        return list(self._history.remarks(self._job.cause)) if self._job.cause else []

    def other_causes(self, limit: int | None = None) -> list[tuple[str, CauseBlock]]:
        """The job's other causes or else that of the only attempt, each after its label."""
        job, only = self._job, self._only_attempt
        label, causes = (f"Attempt {job.attempt_label(only)}", [only.cause]) if only else ("Also", job.other_causes)
        others = [cause for cause in causes if cause and not (job.cause and job.cause.place == cause.place)]
        return [(label, CauseBlock(job, cause)) for cause in others[:limit]]

    def suspects(self, *, even_if_sure: bool = False) -> list[CauseBlock]:
        suspects = self._job.suspects if even_if_sure else self._job.suspects_to_show
        return [CauseBlock(self._job, suspect, Role.SUSPECT) for suspect in suspects]

    def suspects_heading(self) -> str:
        if cause := self._job.cause:
            return "logtui's own choice" if cause.is_chosen else "Other suspects"
        return "Suspects"

    def episode(self) -> str:
        """A line on the last episode if a log line begins it, or else on that of the verdict's attempt, if any."""
        episodes, focus = self._job.episodes, self._job.focus
        index = -1 if episodes and episodes[-1].start else focus.episode if focus else None
        return "" if index is None else verdict.episode_line(episodes[index])

    def moment(self) -> str:
        """Where in the job's life its cause lies: the try of a task, or else the `episode`.

        A task's id is left out, since it may name the work folder of another try than the cause's.
        """
        job, focus = self._job, self._job.focus
        if not (focus and focus.task and focus.episode is not None):
            return self.episode()
        has_the_cause = focus.cause and job.cause and focus.cause.place == job.cause.place
        return f"{job.episodes[focus.episode].name}, try {focus.number}" if has_the_cause else ""

    def attempt_table(self, max_attempts: int | None = None) -> AttemptTable:
        """The episodes and attempts or, of very many, those from the verdict's on."""
        job, focus = self._job, self._job.focus
        if only := self._only_attempt:
            return AttemptTable(self._episodes([only.episode]), [AttemptRow(job, only)])
        if not job.episodes and len(job.notable_attempts) < 2:
            return AttemptTable({}, [AttemptRow(job, each) for each in job.notable_attempts], is_worth_showing=False)
        indexes = _window(range(len(job.episodes)), focus.episode if focus else None, _MAX_EPISODES)
        theirs = [attempt for attempt in job.notable_attempts if attempt.episode is None or attempt.episode in indexes]
        listed = _window(theirs, focus, max_attempts or len(theirs))
        cut = {attempt.episode for attempt in theirs} - {attempt.episode for attempt in listed}
        episodes = self._episodes(index for index in indexes if index not in cut)
        return AttemptTable(episodes, [AttemptRow(job, each) for each in listed], len(job.episodes) - len(episodes))

    def counted(self) -> list[tuple[Phrase, list[Field]]]:
        """For each kind of counted line: what it is, how many there are and where, and what is known from before."""
        return [(self._counted(lines), list(self._history.remarks(lines.first))) for lines in self._job.counted]

    def matches(self) -> list[CitedLine]:
        """The lines by which `--containing` selected the job."""
        return [CitedLine(self._job, match) for match in self._job.matches]

    def _episodes(self, indexes: Iterable[int | None]) -> dict[int, Episode]:
        return {index: self._job.episodes[index] for index in indexes if index is not None}

    def _counted(self, lines: CountedLines) -> Phrase:
        how_many = f" · {formatting.count(lines.total, 'line')}, {'from' if lines.total > 1 else 'at'} "
        return Phrase(lines.first.title, OwnWords(how_many), Citation(self._job.cite(lines.first.place)))


def _window(items: Sequence[_T], first: object, size: int) -> Sequence[_T]:
    """At most `size` items in a row: those from `first` on or, if it is near the end or absent, the last ones."""
    start = min(items.index(first) if first in items else len(items), max(0, len(items) - size))
    return items[start : start + size]


def _finality(job: Job, cause: Cause) -> str:
    """How a cause stands in a job that is not known to have ended."""
    is_trying_again = job.phase and job.phase.name == "running" and not job.episodes
    if is_trying_again and any(each.cause is cause for each in job.attempts[-2:-1]):
        return "on the try before this one"
    return _UNFINISHED.get(job.outcome, "")


def _recurrence(job: Job, cause: Cause) -> str:
    """A phrase that says whether the episode's attempts all failed the same way. Empty unless several failed."""
    focus = job.focus
    if not (focus and focus.cause and focus.cause.place == cause.place):
        return ""
    failed = [attempt for attempt in job.siblings(focus) if attempt.outcome is Outcome.FAILED]
    if len(failed) < 2:
        return ""
    same = [attempt for attempt in failed if attempt.cause and is_same_failure(attempt.cause, cause)]
    if len(same) == len(failed):
        return "same in both attempts" if len(same) == 2 else f"same in all {len(same)} attempts"
    rest = [attempt for attempt in failed if attempt not in same]
    if different := [attempt for attempt in rest if attempt.cause and not attempt.cause.is_unexplained]:
        return f"{_attempt_numbers(different)} failed differently"
    return f"in {len(same)} of {len(failed)} attempts; no reason logged for {_attempt_numbers(rest)}"


def _attempt_numbers(attempts: Sequence[Attempt]) -> str:
    """The attempts by number, as in "attempt 2" or "attempts 1 and 3"."""
    numbers = formatting.listing([str(attempt.number) for attempt in attempts])
    return f"attempts {numbers}" if len(attempts) > 1 else f"attempt {numbers}"
