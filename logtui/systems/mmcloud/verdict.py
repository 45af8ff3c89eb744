"""The first link in the chain that ended an MMCloud job, from all of its logs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from logtui.model import Cause, Outcome, Owner, Quote
from logtui.patterns import lazy
from logtui.systems.criu.grammar import DUMP
from logtui.systems.criu.runs import best_cause, find_runs
from logtui.systems.document import Document
from logtui.systems.explain import explain
from logtui.systems.format import Finding
from logtui.systems.mmcloud.attempts import Attempts
from logtui.systems.mmcloud.events import Event, Step
from logtui.systems.mmcloud.opcenter import Excerpt
from logtui.systems.mmcloud.story import SETTLING_SECONDS, Story
from logtui.systems.plain.reasoning import is_fatal, likeliest_cause
from logtui.systems.rules import Kind
from logtui.systems.system import Case

_PROGRESS = lazy(r"Created instance|-> Executing\]|ready to resume")
_CHAIN_LENGTH = 6
_LONG_CUT_SECONDS = 7200


class Evidence(NamedTuple):
    case: Case
    story: Story
    attempts: Attempts
    documents: Mapping[str, Document]
    excerpts: Sequence[Excerpt]
    outcome: Outcome

    def cause(self) -> Cause | None:
        if self.outcome is Outcome.SUCCEEDED:
            return None
        trouble = self._unrecovered()
        tries = self.story.floats[-1].tries if self._float_is_in_trouble else []
        early = [event for event in trouble if not tries or event.place <= tries[0].resumed.place]
        sources: list[Callable[[], Cause | None]] = [
            lambda: self._from_events(early, Kind.CAUSE),
            self._from_criu,
            lambda: self._from_events(trouble, Kind.CAUSE),
            self._from_own_output,
            lambda: self._from_opcenter(Kind.CAUSE),
            lambda: self._from_events([event for event in trouble if event.finding.is_error], None),
            lambda: self._from_opcenter(None),
            lambda: self._from_events(trouble, Kind.SYMPTOM),
            self._from_status,
        ]
        cause = next(filter(None, (source() for source in sources)), None)
        return cause and replace(cause, chain=(*cause.chain, *self._aftermath(cause, trouble)))

    @property
    def _float_is_in_trouble(self) -> bool:
        return bool(self.story.floats) and self.story.floats[-1].outcome is not Outcome.SUCCEEDED

    def _unrecovered(self) -> list[Event]:
        """The trouble in the events that the job did not get past."""
        story = self.story
        events = list(story.events)
        if self._float_is_in_trouble:
            # What went wrong just before a float may be why it began, or belong to a start that is cut off.
            start = story.floats[-1].events[0]
            lead_up = (e for e in events if e.time and start.time and start.time - e.time <= SETTLING_SECONDS)
            events = events[min(events.index(start), events.index(next(lead_up, start))) :]
        elif story.floats:
            last = story.floats[-1]
            events = events[events.index(last.tries[-1].resumed if last.tries else last.events[0]) :]
        events = _since_last_long_cut(events)
        was_executing = (story.end.values.get("before") if story.end else story.status) == "Executing"
        if was_executing and not self._float_is_in_trouble and (now := (story.end or events[-1]).time):
            events = [event for event in events if now - (event.time or now) <= SETTLING_SECONDS]
        # A resume on the old host is a retreat, not progress.
        retreated = any("on original instance" in event.message for event in events)
        steps = [] if retreated else [(index, event) for index, event in enumerate(events) if event.step]
        return [
            event
            for index, event in enumerate(events)
            if event.finding.entry.level
            and event.finding.kind is not Kind.HARMLESS
            and not any(at > index and _clears(later, event.finding) for at, later in steps)
        ]

    def _from_events(self, events: Sequence[Event], kind: Kind | None) -> Cause | None:
        event = next((event for event in events if event.finding.kind is kind), None)
        return explain(self.documents[event.place.log], event.finding) if event else None

    def _from_criu(self) -> Cause | None:
        runs = self.attempts.runs_of(len(self.story.floats) - 1) if self._float_is_in_trouble else []
        if not self.story.floats or (self._float_is_in_trouble and not runs and self.outcome is Outcome.FAILED):
            runs = self.attempts.strays
        if runs and runs[-1].outcome is Outcome.SUCCEEDED:
            return None
        if not runs and (self._float_is_in_trouble or not self.story.floats or self.story.status == "CheckpointFailed"):
            runs = [run for run in find_runs(self.case, DUMP)[-1:] if run.outcome is Outcome.FAILED]
        return best_cause(runs)

    def _from_opcenter(self, kind: Kind | None) -> Cause | None:
        """Only what was logged around the job's end: anything earlier, the job survived."""
        if self.outcome is not Outcome.FAILED or self._restore_failed:
            return None
        # A job that was at its own work asked the OpCenter for nothing, so a nameless error is not about it.
        was_at_work = bool(self.story.events) and not self._was_moving
        for excerpt in self.excerpts:
            for finding in (f for f in excerpt.blameable() if not was_at_work or f.line not in excerpt.by_time):
                time = excerpt.document.format.seconds(finding.entry.stamp)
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
        return any(e.time and time and e.time > time and _clears(e, finding) for e in self.story.events)

    def _explain_opcenter(self, excerpt: Excerpt, finding: Finding) -> Cause:
        others = [f for f in excerpt.blameable() if f is not finding and f.kind in (Kind.CAUSE, Kind.CONSEQUENCE)]
        chain = sorted(excerpt.document.quote(other.line) for other in others[:_CHAIN_LENGTH])
        cause = explain(excerpt.document, finding, chain)
        if finding.line in excerpt.by_time:
            return replace(cause, detail="; ".join(filter(None, [cause.detail, "matched to this job by time alone"])))
        return cause

    @property
    def _restore_failed(self) -> bool:
        floats = self.story.floats
        return self._float_is_in_trouble and bool(floats[-1].tries) and floats[-1].tries[-1].outcome is Outcome.FAILED

    @property
    def _was_moving(self) -> bool:
        end = self.story.end
        status = end.values.get("before", self.story.status) if end else self.story.status
        return self._restore_failed or status not in ("Executing", None)

    def _from_own_output(self) -> Cause | None:
        """A job that was not being moved when it ended may have failed in its own code."""
        is_over = self.outcome is Outcome.FAILED and self.story.status not in ("Cancelled", "Timedout")
        if self._was_moving or not (is_over or not self.documents):
            return None
        files = sorted((f for f in self.case.files if f.usual_name.endswith(".autosave")), key=lambda f: f.usual_name)
        documents = filter(None, map(self.case.open, files))
        found = [(document, cause) for document in documents if (cause := likeliest_cause(document, failed=is_over))]
        # A shell goes on after a missing command, so a crash in the other stream says more.
        found.sort(key=lambda pair: (not is_fatal(*pair), pair[1].id == "plain.command-not-found"))
        return replace(found[0][1], owner=Owner.JOB) if found else None

    def _from_status(self) -> Cause | None:
        if self.outcome is not Outcome.FAILED:
            return None
        endings = [(self.documents[self.story.end.place.log], self.story.end.finding)] if self.story.end else []
        endings += [(e.document, f) for e in self.excerpts for f in e.blameable() if "Job completed" in f.entry.message]
        document, finding = endings[0]
        return explain(document, finding._replace(rule=document.rules["mmcloud.unexplained"]))

    def _aftermath(self, cause: Cause, trouble: Sequence[Event]) -> Iterator[Quote]:
        """What the events made of it, down to the job's own error code."""
        errors = [event for event in trouble if event.finding.is_error and event.place != cause.place]
        if cause.place.log in self.documents:
            errors = [event for event in errors if event.place > cause.place]
        elif self._float_is_in_trouble and (tries := self.story.floats[-1].tries):
            errors = [event for event in errors if event.place > tries[0].resumed.place]
        return (self.documents[event.place.log].quote(event.place.line) for event in errors[-_CHAIN_LENGTH:])


def _since_last_long_cut(events: list[Event]) -> list[Event]:
    """A job that failed anew hours after a cut in its events had got past whatever came before the cut."""
    for index, (cut, after) in reversed(list(enumerate(pairwise(events)))):
        is_long = cut.step is Step.CUT and cut.time and after.time and after.time - cut.time > _LONG_CUT_SECONDS
        if is_long and any(event.finding.kind is Kind.CAUSE for event in events[index:]):
            return events[index:]
    return events


def _clears(later: Event, finding: Finding) -> bool:
    """Whether an event shows that the job got past earlier trouble."""
    if finding.rule and finding.rule.cleared_by:
        return any(pattern.search(later.message) for pattern in finding.rule.cleared_by)
    return later.step in (Step.CREATED, Step.STATUS, Step.RESUMED) and bool(_PROGRESS.search(later.message))
