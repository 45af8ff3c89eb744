"""The first link in the chain that ended an MMCloud job, from all of its logs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from logtui.diagnosis.explain import explain
from logtui.diagnosis.findings import Finding
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.ranking import is_fatal, likeliest_cause
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Cause, Outcome, Owner, Quote
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind
from logtui.systems.criu.format import DUMP
from logtui.systems.criu.runs import best_cause, find_runs
from logtui.systems.mmcloud.attempts import RestoreAttempts
from logtui.systems.mmcloud.events import Event, EventKind
from logtui.systems.mmcloud.history import SETTLING_SECONDS, EventHistory
from logtui.systems.mmcloud.opcenter import OpCenterExcerpt

_PROGRESS = lazy(r"Created instance|-> Executing\]|ready to resume")
_CHAIN_LENGTH = 6
_LONG_CUT_SECONDS = 7200


class CauseFinder(NamedTuple):
    inputs: DiagnosisInput
    history: EventHistory
    attempts: RestoreAttempts
    logs: Mapping[str, ScannedLog]
    excerpts: Sequence[OpCenterExcerpt]
    outcome: Outcome

    def cause(self) -> Cause | None:
        if self.outcome is Outcome.SUCCEEDED:
            return None
        trouble = self._unrecovered()
        tries = self.history.floats[-1].tries if self._float_is_in_trouble else []
        early = [event for event in trouble if not tries or event.place <= tries[0].resumed.place]
        sources: list[Callable[[], Cause | None]] = [
            lambda: self._from_events(early, RuleKind.CAUSE),
            self._from_criu,
            lambda: self._from_events(trouble, RuleKind.CAUSE),
            self._from_own_output,
            lambda: self._from_opcenter(RuleKind.CAUSE),
            lambda: self._from_events([event for event in trouble if event.finding.is_error], None),
            lambda: self._from_opcenter(None),
            lambda: self._from_events(trouble, RuleKind.SYMPTOM),
            self._from_status,
        ]
        cause = next(filter(None, (source() for source in sources)), None)
        return cause and replace(cause, chain=(*cause.chain, *self._aftermath(cause, trouble)))

    @property
    def _float_is_in_trouble(self) -> bool:
        return bool(self.history.floats) and self.history.floats[-1].outcome is not Outcome.SUCCEEDED

    def _unrecovered(self) -> list[Event]:
        """The trouble in the events that the job did not get past."""
        history = self.history
        events = list(history.events)
        if self._float_is_in_trouble:
            # What went wrong just before a float may be why it began, or belong to a start that is cut off.
            start = history.floats[-1].events[0]
            lead_up = (e for e in events if e.time and start.time and start.time - e.time <= SETTLING_SECONDS)
            events = events[min(events.index(start), events.index(next(lead_up, start))) :]
        elif history.floats:
            last = history.floats[-1]
            events = events[events.index(last.tries[-1].resumed if last.tries else last.events[0]) :]
        events = _since_last_long_cut(events)
        was_executing = (history.end.values.get("before") if history.end else history.status) == "Executing"
        if was_executing and not self._float_is_in_trouble and (now := (history.end or events[-1]).time):
            events = [event for event in events if now - (event.time or now) <= SETTLING_SECONDS]
        # A resume on the old host is a retreat, not progress.
        retreated = any("on original instance" in event.message for event in events)
        steps = [] if retreated else [(index, event) for index, event in enumerate(events) if event.step]
        return [
            event
            for index, event in enumerate(events)
            if event.finding.entry.level
            and event.finding.kind is not RuleKind.HARMLESS
            and not any(at > index and _clears(later, event.finding) for at, later in steps)
        ]

    def _from_events(self, events: Sequence[Event], kind: RuleKind | None) -> Cause | None:
        event = next((event for event in events if event.finding.kind is kind), None)
        return explain(self.logs[event.place.log], event.finding) if event else None

    def _from_criu(self) -> Cause | None:
        runs = self.attempts.runs_of(len(self.history.floats) - 1) if self._float_is_in_trouble else []
        if not self.history.floats or (self._float_is_in_trouble and not runs and self.outcome is Outcome.FAILED):
            runs = self.attempts.strays
        if runs and runs[-1].outcome is Outcome.SUCCEEDED:
            return None
        if not runs and (
            self._float_is_in_trouble or not self.history.floats or self.history.status == "CheckpointFailed"
        ):
            runs = [run for run in find_runs(self.inputs, DUMP)[-1:] if run.outcome is Outcome.FAILED]
        return best_cause(runs)

    def _from_opcenter(self, kind: RuleKind | None) -> Cause | None:
        """Only what was logged around the job's end: anything earlier, the job survived."""
        if self.outcome is not Outcome.FAILED or self._restore_failed:
            return None
        # A job that was at its own work asked the OpCenter for nothing, so a nameless error is not about it.
        was_at_work = bool(self.history.events) and not self._was_moving
        for excerpt in self.excerpts:
            for finding in (f for f in excerpt.blameable() if not was_at_work or f.line not in excerpt.by_time):
                time = excerpt.log.format.seconds(finding.entry.stamp)
                is_timely = time and excerpt.ended and -SETTLING_SECONDS <= time - excerpt.ended <= 1
                if (
                    finding.kind is kind
                    and (kind or finding.is_error)
                    and is_timely
                    and not self._cleared(finding, time)
                ):
                    return self._explain_opcenter(excerpt, finding)
        return None

    def _cleared(self, finding: Finding, time: float | None) -> bool:
        return any(e.time and time and e.time > time and _clears(e, finding) for e in self.history.events)

    def _explain_opcenter(self, excerpt: OpCenterExcerpt, finding: Finding) -> Cause:
        others = [
            f for f in excerpt.blameable() if f is not finding and f.kind in (RuleKind.CAUSE, RuleKind.CONSEQUENCE)
        ]
        chain = sorted(excerpt.log.quote(other.line) for other in others[:_CHAIN_LENGTH])
        cause = explain(excerpt.log, finding, chain)
        if finding.line in excerpt.by_time:
            return replace(cause, detail="; ".join(filter(None, [cause.detail, "matched to this job by time alone"])))
        return cause

    @property
    def _restore_failed(self) -> bool:
        floats = self.history.floats
        return self._float_is_in_trouble and bool(floats[-1].tries) and floats[-1].tries[-1].outcome is Outcome.FAILED

    @property
    def _was_moving(self) -> bool:
        end = self.history.end
        status = end.values.get("before", self.history.status) if end else self.history.status
        return self._restore_failed or status not in ("Executing", None)

    def _from_own_output(self) -> Cause | None:
        """A job that was not being moved when it ended may have failed in its own code."""
        is_over = self.outcome is Outcome.FAILED and self.history.status not in ("Cancelled", "Timedout")
        if self._was_moving or not (is_over or not self.logs):
            return None
        files = sorted((f for f in self.inputs.files if f.usual_name.endswith(".autosave")), key=lambda f: f.usual_name)
        logs = filter(None, map(self.inputs.open, files))
        found = [(log, cause) for log in logs if (cause := likeliest_cause(log, failed=is_over))]
        # A shell goes on after a missing command, so a crash in the other stream says more.
        found.sort(key=lambda pair: (not is_fatal(*pair), pair[1].id == "plain.command-not-found"))
        return replace(found[0][1], owner=Owner.JOB) if found else None

    def _from_status(self) -> Cause | None:
        if self.outcome is not Outcome.FAILED:
            return None
        endings = [(self.logs[self.history.end.place.log], self.history.end.finding)] if self.history.end else []
        endings += [(e.log, f) for e in self.excerpts for f in e.blameable() if "Job completed" in f.entry.message]
        log, finding = endings[0]
        return explain(log, finding._replace(rule=log.rules["mmcloud.unexplained"]))

    def _aftermath(self, cause: Cause, trouble: Sequence[Event]) -> Iterator[Quote]:
        """What the events made of it, down to the job's own error code."""
        errors = [event for event in trouble if event.finding.is_error and event.place != cause.place]
        if cause.place.log in self.logs:
            errors = [event for event in errors if event.place > cause.place]
        elif self._float_is_in_trouble and (tries := self.history.floats[-1].tries):
            errors = [event for event in errors if event.place > tries[0].resumed.place]
        return (self.logs[event.place.log].quote(event.place.line) for event in errors[-_CHAIN_LENGTH:])


def _since_last_long_cut(events: list[Event]) -> list[Event]:
    """A job that failed anew hours after a cut in its events had got past whatever came before the cut."""
    for index, (cut, after) in reversed(list(enumerate(pairwise(events)))):
        is_long = cut.step is EventKind.CUT and cut.time and after.time and after.time - cut.time > _LONG_CUT_SECONDS
        if is_long and any(event.finding.kind is RuleKind.CAUSE for event in events[index:]):
            return events[index:]
    return events


def _clears(later: Event, finding: Finding) -> bool:
    """Whether an event shows that the job got past earlier trouble."""
    if finding.rule and finding.rule.cleared_by:
        return any(pattern.search(later.message) for pattern in finding.rule.cleared_by)
    return later.step in (EventKind.CREATED, EventKind.STATUS, EventKind.RESUMED) and bool(
        _PROGRESS.search(later.message)
    )
