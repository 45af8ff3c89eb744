"""The search for the cause of an MMCloud job's failure, across all of its logs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, LineRef, Outcome, Owner, Quote
from logtui.rules.rule import RuleKind, Situation
from logtui.systems.criu.format import DUMP
from logtui.systems.criu.runs import CriuRun, find_runs, most_telling
from logtui.systems.mmcloud.attempts import RestoreAttempts
from logtui.systems.mmcloud.events import Event, EventKind
from logtui.systems.mmcloud.floats import Restore
from logtui.systems.mmcloud.history import SETTLING_SECONDS, EventHistory
from logtui.systems.mmcloud.opcenter import OpCenterExcerpt
from logtui.systems.mmcloud.records import ending_of
from logtui.verdict.assessment import Assessment
from logtui.verdict.explain import with_detail
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Candidate, Ranking, rank, rule_signs
from logtui.verdict.records import CitedRecord
from logtui.verdict.segments import Segment

_PROGRESS = re.compile(r"Created instance|-> Executing\]|ready to resume")
_PROGRESS_KINDS = (EventKind.CREATED, EventKind.STATUS, EventKind.RESUMED)
_STOPPED_STATUSES = ("Cancelled", "Timedout", "NoAvailableHost", "CheckpointFailed")
"""The statuses of a job that did not fail in its own code."""
_MAX_CHAIN_LINES = 6
_MAX_LEAD_UP_LINES = 4
_LONG_CUT_SECONDS = 7200
_SECONDS_AFTER_END = 1
"""How long after a job's end a line of opcenter.log may still be its cause."""


class CauseFinder(NamedTuple):
    """The search for the first link in the chain of trouble that ended a job."""

    inputs: DiagnosisInput
    history: EventHistory
    attempts: RestoreAttempts
    event_logs: Mapping[str, ScannedLog]
    """The job's job.events logs, by name."""
    excerpts: Sequence[OpCenterExcerpt]
    outcome: Outcome
    status: str | None
    shown: CitedRecord | None

    def find(self) -> Ranking:
        """Rank the lines of all the logs. The cause's chain ends with the errors that followed it in the events."""
        if self.outcome is Outcome.SUCCEEDED:
            return Ranking()
        trouble = self._unrecovered_trouble()
        ranking = rank(
            [
                *self._from_criu(),
                *self._from_events(trouble),
                *self._from_own_output(),
                *self._from_opcenter(),
                *self._from_status(),
            ]
        )
        if (cause := ranking.cause) is None:
            return ranking
        errors = [event for event in trouble if event.finding.is_error]
        return ranking._replace(cause=replace(cause, chain=(*cause.chain, *self._aftermath(cause, errors))))

    def lead_up(self, cause: Cause) -> list[Quote]:
        """The last few events that led to a cause: the trouble before it, and the choice of an instance type."""
        followed = {quote.place for quote in cause.chain}
        places = [
            event.place
            for event in self._recent_events()
            if (_is_trouble(event) or event.kind is EventKind.CONSIDERED) and event is not self.history.end
        ]
        earlier = takewhile(lambda place: place not in followed and not _is_at_or_below(place, cause.place), places)
        return [self.event_logs[log].quote(line) for log, line in list(earlier)[-_MAX_LEAD_UP_LINES:]]

    def _latest_messages(self) -> Iterator[str]:
        """The job's recent events and then its lines of opcenter.log, each latest first."""
        yield from (event.message for event in reversed(self._recent_events()))
        for excerpt in self.excerpts:
            findings = sorted(excerpt.blameable(), reverse=True)
            yield from (finding.entry.message for finding in findings if self._may_have_ended_job(excerpt, finding))

    @property
    def _last_float_is_unsuccessful(self) -> bool:
        """Whether the job has floated, and its last float is not known to have succeeded."""
        return bool(self.history.floats) and self.history.floats[-1].outcome is not Outcome.SUCCEEDED

    @property
    def _unsuccessful_float_restores(self) -> Sequence[Restore]:
        """The restores of the last float, or none if that float succeeded."""
        return self.history.floats[-1].restores if self._last_float_is_unsuccessful else []

    @property
    def _last_restore_failed(self) -> bool:
        restores = self._unsuccessful_float_restores
        return bool(restores) and restores[-1].outcome is Outcome.FAILED

    @property
    def _was_moving(self) -> bool:
        """Whether the job was being started, moved or restored when it ended, and so was not at its own work."""
        end = self.history.end
        status = end.values.get("before", self.history.status) if end else self.history.status
        return self._last_restore_failed or status not in ("Executing", None)

    def _unrecovered_trouble(self) -> list[Event]:
        """The errors and warnings in the events that the job did not get past."""
        events = self._recent_events()
        # A resume on the old host is a retreat, not progress.
        has_retreated = any("on original instance" in event.message for event in events)
        steps = [] if has_retreated else [(index, event) for index, event in enumerate(events) if event.kind]
        return [
            event
            for index, event in enumerate(events)
            if _is_trouble(event)
            and not any(step_index > index and _clears(step, event.finding) for step_index, step in steps)
        ]

    def _recent_events(self) -> Sequence[Event]:
        """The events that are late enough to bear on how the job ended."""
        history = self.history
        events = _since_last_long_cut(history.events[self._first_relevant_index() :])
        status = history.end.values.get("before") if history.end else history.status
        if status != "Executing" or self._last_float_is_unsuccessful:
            return events
        # A job that was at work had survived any trouble that was not recent.
        end_time = (history.end or events[-1]).time
        if not end_time:
            return events
        return [event for event in events if not event.time or end_time - event.time <= SETTLING_SECONDS]

    def _first_relevant_index(self) -> int:
        """The index of the event from which trouble counts: the last good restore, or the lead-up to the last float."""
        events, float_ = self.history.events, self.history.last_float
        if float_ is None:
            return 0
        start = float_.events[0]
        if float_.outcome is Outcome.SUCCEEDED:
            return self.history.index_of(float_.restores[-1].resumed if float_.restores else start)
        # What went wrong just before a float may be why it began, or belong to a start that is cut off.
        index = self.history.index_of(start)
        while index and start.time and (time := events[index - 1].time) and start.time - time <= SETTLING_SECONDS:
            index -= 1
        return index

    def _from_events(self, trouble: Sequence[Event]) -> Iterator[Candidate]:
        restores = self._unsuccessful_float_restores
        telling = [event for event in trouble if _may_be_cause(event.finding)]
        seen: Counter[RuleKind | None] = Counter()
        for event in telling:
            finding = event.finding
            signs = {
                **rule_signs(finding),
                "in_the_events": 1,
                "before_any_restore": finding.kind is RuleKind.CAUSE
                and (not restores or event.place <= restores[0].resumed.place),
                "not_the_first": seen[finding.kind],
            }
            seen[finding.kind] += 1
            yield Candidate(self.event_logs[event.place.log], finding, signs, more_context=self._latest_messages)

    def _from_criu(self) -> Iterator[Candidate]:
        if run := self._failed_run():
            yield from (candidate.with_signs(in_the_failed_run=1) for candidate in run.candidates)

    def _failed_run(self) -> CriuRun | None:
        """The run that best explains the last float, or else the best unpaired one, or else a failed dump."""
        has_floats = bool(self.history.floats)
        is_unsuccessful = self._last_float_is_unsuccessful
        runs = self.attempts.last_float_runs() if is_unsuccessful else []
        if not has_floats or (is_unsuccessful and not runs and self.outcome is Outcome.FAILED):
            runs = self.attempts.unpaired_runs
        if runs:
            return None if runs[-1].outcome is Outcome.SUCCEEDED else most_telling(runs)
        if is_unsuccessful or not has_floats or self.status == "CheckpointFailed":
            dumps = find_runs(self.inputs, DUMP)
            if dumps and dumps[-1].outcome is Outcome.FAILED:
                return dumps[-1]
        return None

    def _from_own_output(self) -> list[Candidate]:
        """The candidates in the job's stdout and stderr, if it was not being moved and may have failed by itself."""
        has_failed = self.outcome is Outcome.FAILED and self.status not in _STOPPED_STATUSES
        if self._was_moving or (self.event_logs and not has_failed):
            return []
        files = [file for file in self.inputs.files if file.usual_name.endswith(".autosave")]
        logs = filter(None, map(self.inputs.open, sorted(files, key=lambda file: file.usual_name)))
        assessment = Assessment(map(Segment.of, logs), has_failed=has_failed)
        candidates = assessment.candidates if assessment.certainty else []
        return [replace(candidate, amend=partial(replace, owner=Owner.JOB)) for candidate in candidates]

    def _from_opcenter(self) -> Iterator[Candidate]:
        if self.outcome is not Outcome.FAILED or self._last_restore_failed:
            return
        # A job that was at its own work asked the OpCenter for nothing, so a nameless error is not about it.
        was_at_work = bool(self.history.events) and not self._was_moving
        for excerpt in self.excerpts:
            findings = [
                finding
                for finding in excerpt.blameable()
                if _may_be_cause(finding)
                and finding.kind is not RuleKind.SYMPTOM
                and not (was_at_work and finding.line in excerpt.matched_by_time)
                and self._may_have_ended_job(excerpt, finding)
            ]
            for position, finding in enumerate(findings):
                candidate = _opcenter_candidate(excerpt, finding, findings[:position])
                yield replace(candidate, more_context=self._latest_messages)

    def _may_have_ended_job(self, excerpt: OpCenterExcerpt, finding: Finding) -> bool:
        """Whether a line of opcenter.log was logged around the job's end, and no later event clears it.

        The job survived anything that was logged earlier.
        """
        time = excerpt.log.format.seconds(finding.entry.stamp)
        if not (time and excerpt.ended and -SETTLING_SECONDS <= time - excerpt.ended <= _SECONDS_AFTER_END):
            return False
        return not any(event.time and event.time > time and _clears(event, finding) for event in self.history.events)

    def _from_status(self) -> Iterator[Candidate]:
        """The line that ended a failed job, which stands as the cause if nothing gives a reason."""
        if self.outcome is Outcome.FAILED and (ending := next(self._ending_lines(), None)):
            log, finding = ending
            if finding.kind is not RuleKind.SYMPTOM:
                finding = finding.with_rule(log.rules.standing_for(Situation.UNEXPLAINED))
            yield Candidate(log, finding, {**rule_signs(finding), "reports_the_failure": 1})

    def _ending_lines(self) -> Iterator[tuple[ScannedLog, Finding]]:
        """The lines that say that the job ended, the one in its events first."""
        if (end := self.history.end) and self.history.outcome is Outcome.FAILED:
            yield self.event_logs[end.place.log], end.finding
        for excerpt in self.excerpts:
            for finding in excerpt.blameable():
                if "Job completed" in finding.entry.message:
                    yield excerpt.log, finding
        if self.shown and self.shown.record.state == self.status:
            yield self.shown.log, ending_of(self.shown)

    def _aftermath(self, cause: Cause, errors: Sequence[Event]) -> list[Quote]:
        """The last few errors in the events that followed from a cause, down to the job's own error code."""
        if cause.place.log in self.event_logs:
            errors = [event for event in errors if event.place > cause.place]
        elif restores := self._unsuccessful_float_restores:
            errors = [event for event in errors if event.place > restores[0].resumed.place]
        return [self.event_logs[event.place.log].quote(event.place.line) for event in errors[-_MAX_CHAIN_LINES:]]


def _is_at_or_below(place: LineRef, other: LineRef) -> bool:
    return place.log == other.log and place.line >= other.line


def _may_be_cause(finding: Finding) -> bool:
    return finding.kind in (RuleKind.CAUSE, RuleKind.SYMPTOM) or (finding.is_error and finding.rule is None)


def _opcenter_candidate(excerpt: OpCenterExcerpt, finding: Finding, earlier: Sequence[Finding]) -> Candidate:
    """A line of opcenter.log as a candidate. Its chain is the job's other known trouble there."""
    others = [other for other in excerpt.blameable() if other is not finding and other.kind and other.kind.is_trouble]
    chain = sorted(excerpt.log.quote(other.line) for other in others[:_MAX_CHAIN_LINES])
    is_nameless = finding.line in excerpt.matched_by_time
    signs = {
        **rule_signs(finding),
        "logged_as_it_ended": 1,
        "matched_by_time": is_nameless,
        "not_the_first": sum(other.kind is finding.kind for other in earlier),
    }
    candidate = Candidate(excerpt.log, finding, signs, chain=chain.copy)
    return replace(candidate, amend=_with_time_caveat) if is_nameless else candidate


def _with_time_caveat(cause: Cause) -> Cause:
    return with_detail(cause, "matched to this job by time alone")


def _since_last_long_cut(events: Sequence[Event]) -> Sequence[Event]:
    """The events from the last long cut that has a known cause after it, or all of them if there is no such cut.

    A cut is the `...` that stands for lines left out of an excerpt, and a long one spans hours. A job that failed anew
    so much later had got past whatever came before.
    """
    for index in reversed(range(len(events) - 1)):
        cut, after = events[index], events[index + 1]
        is_long = cut.kind is EventKind.CUT and cut.time and after.time and after.time - cut.time > _LONG_CUT_SECONDS
        if is_long and any(event.finding.kind is RuleKind.CAUSE for event in events[index:]):
            return events[index:]
    return events


def _is_trouble(event: Event) -> bool:
    """Whether an event is an error or a warning that no rule calls harmless."""
    return bool(event.finding.entry.level) and event.finding.kind is not RuleKind.HARMLESS


def _clears(later: Event, finding: Finding) -> bool:
    """Whether an event shows that the job got past earlier trouble."""
    if finding.rule and finding.rule.cleared_by:
        return any(pattern.search(later.message) for pattern in finding.rule.cleared_by)
    return later.kind in _PROGRESS_KINDS and bool(_PROGRESS.search(later.message))
