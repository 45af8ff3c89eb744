"""A job's history according to job.events: its statuses, its floats, and how each of them went."""

from collections.abc import Iterable
from itertools import pairwise, zip_longest
from typing import Self

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LineRef, Outcome, Phase, TimelineActivity, TimelinePoint, Wait
from logtui.support import formatting
from logtui.support.clock import seconds_between
from logtui.systems.mmcloud.events import Event, EventKind, EventsCollector, events_after, read_events
from logtui.systems.mmcloud.floats import MOVING_STATUSES, RESTORING, Float, tried_types_in
from logtui.verdict.facts import IN_TRANSIT
from logtui.verdict.inputs import DiagnosisInput

SETTLING_SECONDS = 900
"""How long a job must run on to count as restored. A failed restore is reported within a minute or two."""

_RESTORE_SECONDS = 120
"""How long after a restore began the job is taken to be at work, if nothing has said otherwise."""

_STARTING, _ABOUT_TO_FLOAT = "starting", "about to float"
_SILENT_STATUSES = ("Executing", "Suspended")
_SILENCE_CAVEAT = "MMCloud logs no events while a job is {}, so all may be well; float show -j {} tells"
_STARTING_STATUSES = {"Submitted", "Initializing", "Starting"}
_FAILED_STATUSES = {"FailToComplete", "FailToExecute", "NoAvailableHost", "Cancelled", "Timedout", "CheckpointFailed"}
WAITING_FOR_LICENCE = "WaitingForLicense"
STATUSES = {
    *_STARTING_STATUSES,
    *_FAILED_STATUSES,
    *("Completed", "Executing", "Floating", "Capturing", "Suspending", "Suspended", "Resuming", "Cancelling"),
    WAITING_FOR_LICENCE,
}
"""The statuses that are known to exist, besides `Unknown`."""
_ACTIVITIES = {
    "Completed": TimelineActivity.DONE,
    "Executing": TimelineActivity.WORKING,
    **dict.fromkeys(_FAILED_STATUSES, TimelineActivity.FAILED),
}
"""The activity of each status that is no wait."""


def outcome_of(status: str | None) -> Outcome:
    """The outcome that an MMCloud status stands for."""
    if status is None:
        return Outcome.UNKNOWN
    if status == "Completed":
        return Outcome.SUCCEEDED
    return Outcome.FAILED if status in _FAILED_STATUSES else Outcome.RUNNING


def status_in_words(status: str) -> str:
    return "waiting for a licence" if status == WAITING_FOR_LICENCE else status.lower()


def _status_phase(status: str, since: float | None, job_id: str) -> Phase:
    """The phase that a status stands for. A job that is only `Submitted` may be waiting its turn."""
    words = status_in_words(status)
    if status in ("Initializing", "Starting"):
        return Phase(_STARTING, since, words, IN_TRANSIT)
    if status in _SILENT_STATUSES:
        return Phase(words, since, silence_caveat=_SILENCE_CAVEAT.format(status, job_id))
    is_brief = status in (*MOVING_STATUSES, "Capturing", "Suspending", "Cancelling")
    return Phase(words, since, patience=IN_TRANSIT if is_brief else None)


class EventHistory:
    """A job's events, grouped into floats, with the outcome of each restore, of each float and of the job."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.floats: list[Float] = []
        self.outcome = Outcome.UNKNOWN
        self.job_id: str | None = None
        self.status: str | None = None
        """The last status that the events give."""
        self.end: Event | None = None
        """The event that ended the job: a final status, or else `Job failed`."""
        self.tried_types: set[str] = set()
        """The instance types that the job considered, asked for or got at any time."""
        self._pending_triggers: list[Event] = []
        """The triggers that no float has followed yet."""
        self._instance_type: str | None = None
        self._status_since: float | None = None
        self._initialized_at: float | None = None
        self._first_executed_at: float | None = None
        self._first_timed: Event | None = None
        self._first_status: Event | None = None
        self._status_points: list[TimelinePoint] = []

    @classmethod
    def of(cls, inputs: DiagnosisInput, logs: list[ScannedLog]) -> "EventHistory":
        """The history in a job's job.events logs, oldest first. A single log's is cached, and extended as it grows."""
        if len(logs) != 1:
            return cls()._extended(read_events(logs))
        log, cache = logs[0], inputs.cache_for(logs[0])
        lines = log.collector_as(EventsCollector).lines
        match cache.get("history"):
            case (log.name, known_lines, EventHistory() as history) if known_lines is lines:
                pass
            case _:
                history = cls()
                cache["history"] = log.name, lines, history
        return history._extended(events_after(log, history.events))

    @property
    def last_float(self) -> Float | None:
        return self.floats[-1] if self.floats else None

    def index_of(self, event: Event) -> int:
        """An event's index in `events`, which is searched from the end."""
        return next(index for index in reversed(range(len(self.events))) if self.events[index] is event)

    def timeline(self) -> list[TimelinePoint]:
        """A point for the first event that has a time, for each change of status, and for the job's end."""
        points, first, end = self._status_points.copy(), self._first_timed, self.end
        if first and first.time is not None and first.kind is not EventKind.STATUS and first is not end:
            before = self._first_status.values["before"] if self._first_status else "Floating"
            points.insert(0, _point(first.time, first.place, before, min(1, len(self.floats))))
        if end and end.time is not None and end.kind is not EventKind.STATUS:
            points.append(TimelinePoint(end.time, TimelineActivity.FAILED, end.place))
        return points

    @property
    def started(self) -> float | None:
        """The time of the first event, unless that is part of a float, as in an excerpt."""
        first = self._first_timed
        is_cut = first and self.floats and self.floats[0].events[0] is first
        return first.time if first and not (is_cut or first is self.end or first in self._pending_triggers) else None

    def start_up(self) -> list[Wait]:
        """How long the job took to get its first instance, if the events show that."""
        seconds = seconds_between(self._initialized_at, self._first_executed_at)
        return [] if seconds is None else [Wait(_STARTING, seconds)]

    def phase(self, job_id: str, *, is_restore_logged: bool) -> Phase | None:
        """What the job is doing, if it is still running. `is_restore_logged` says that a restore log has not ended."""
        if self.outcome is not Outcome.RUNNING:
            return None
        by_status, float_ = _status_phase(self.status or "Executing", self._status_since, job_id), self.last_float
        is_moving = float_ and float_.outcome is Outcome.RUNNING
        if self._pending_triggers and self.status not in MOVING_STATUSES:
            if loss := next(filter(self._takes_instance_away, self._pending_triggers), None):
                return Phase(_ABOUT_TO_FLOAT, loss.time, patience=IN_TRANSIT)
            return Phase(_ABOUT_TO_FLOAT, self._pending_triggers[-1].time, sequel=(SETTLING_SECONDS, by_status))
        if not (float_ and is_moving):
            return by_status
        name, since = float_.phases()[-1]
        since = since or float_.events[0].time
        wording = "about to restore" if name == RESTORING else ""
        if float_.restores:
            wording, since = f"{name}, try {len(float_.restores)}", float_.restores[-1].resumed.time
        has_landed = name == RESTORING and self.status not in MOVING_STATUSES and not is_restore_logged
        return Phase(name, since, wording, IN_TRANSIT, sequel=(_RESTORE_SECONDS, by_status) if has_landed else None)

    def stall(self) -> str:
        """A phrase for what holds the job up until somebody acts. Empty if its status shows nothing of the kind."""
        if self.outcome is not Outcome.RUNNING or self.status != WAITING_FOR_LICENCE:
            return ""
        since = self._status_since
        return f"waiting for a licence since {formatting.clock(since)}" if since else "waiting for a licence"

    def end_last_float(self, outcome: Outcome) -> None:
        """Give an undecided last float the job's outcome, if another log shows an end that the events lack."""
        if outcome.is_final and not self.outcome.is_final and self.last_float and not self.last_float.outcome.is_final:
            self.last_float.outcome = outcome

    def awaits_last_words(self, outcome: Outcome) -> bool:
        """Whether a job with this outcome has failed, and the events have yet to say why after its final status."""
        since_end = self.events[self.index_of(self.end) :] if self.end else []
        has_reason = any(event.finding.is_error and event.kind is not EventKind.STATUS for event in since_end)
        return outcome is Outcome.FAILED and bool(self.events) and not has_reason

    def _extended(self, events: Iterable[Event]) -> Self:
        """Take in more events, and reset each float to what the events alone say of it."""
        # A float's outcome depends on the events of the next, so the last two are not settled.
        first_unsettled = max(0, len(self.floats) - 2)
        if self.floats:
            self.floats[0].remove_cut_restores()
        for event in events:
            self.events.append(event)
            self._add_to_floats(event)
            self._track_state(event)
        self.outcome = self._job_outcome()
        unsettled = self.floats[first_unsettled:]
        for float_, following in zip_longest(unsettled, unsettled[1:]):
            float_.outcome_by_events = self._set_outcomes(float_, following)
        for float_ in self.floats:
            float_.outcome = float_.outcome_by_events
        return self

    def _add_to_floats(self, event: Event) -> None:
        """Add an event to the float that it begins or continues. A trigger between floats is kept for the next."""
        if self._begins_float(event):
            has_start = (
                bool(self._pending_triggers)
                or event.kind is EventKind.RESIZE
                or event.values.get("status") in MOVING_STATUSES
            )
            self.floats.append(Float(self._pending_triggers, has_start, self._instance_type))
            self._pending_triggers = []
        elif event.kind is EventKind.TRIGGER and not self.end and self._is_between_floats:
            recent = [trigger for trigger in self._pending_triggers if not _are_far_apart(trigger, event)]
            self._pending_triggers = [*recent, event]
        if self.last_float:
            self.last_float.add(event)

    def _track_state(self, event: Event) -> None:
        """Update what is known of the job as a whole from an event."""
        self.job_id = self.job_id or event.values.get("job")
        self.tried_types.update(tried_types_in(event.message))
        if event.kind is EventKind.CREATED:
            self.tried_types.add(event.values["type"])
        if event.time is not None:
            self._first_timed = self._first_timed or event
        self._instance_type = event.values.get("type", self._instance_type)
        self.status = event.values.get("status", self.status)
        if event.kind is EventKind.STATUS:
            self._first_status = self._first_status or event
            self._status_since = event.time
            if self.status == "Initializing":
                self._initialized_at = self._initialized_at or event.time
            elif self.status == "Executing":
                self._first_executed_at = self._first_executed_at or event.time
            self.end = event if outcome_of(self.status).is_final else None
            if event.time is not None:
                self._status_points.append(_point(event.time, event.place, event.values["status"], len(self.floats)))
        elif event.message.startswith("Job failed") or event.message.rstrip().endswith(". Job failed"):
            self.end = self.end or event

    def _takes_instance_away(self, trigger: Event) -> bool:
        """Whether a trigger leaves the job no choice but to float. One that the job has outlived does not."""
        present = self.last_float.target_instance if self.last_float else None
        is_final = trigger.values["why"].startswith(("is interr", "is preempted"))
        return is_final and present in (None, trigger.instance) and (trigger.time or 0) >= (self._status_since or 0)

    @property
    def _is_between_floats(self) -> bool:
        return self.last_float is None or self.last_float.has_arrived

    def _begins_float(self, event: Event) -> bool:
        """Whether an event is the first sign of a new float. In an excerpt, almost any step of a float can be."""
        current = self.last_float
        match event.kind:
            case EventKind.STATUS:
                leaves_unseen_float = current is None and event.values["before"] in MOVING_STATUSES
                return (event.values["status"] in MOVING_STATUSES and self._is_between_floats) or leaves_unseen_float
            case EventKind.RESIZE:
                return self._is_between_floats
            case EventKind.CREATED:
                return bool(current.restores) if current else bool(self._pending_triggers)
            case EventKind.FLOATED:
                return current is None
            case EventKind.REQUEUED if current is None:
                return self.status not in _STARTING_STATUSES
            case EventKind.RECOVERING | EventKind.REQUEUED | EventKind.RESUMED:
                return current is None or _is_of_later_float(event, current)
        return False

    def _job_outcome(self) -> Outcome:
        outcome = outcome_of(self.status)
        if self.end and not outcome.is_final:  # `Job failed`, with no final status
            return Outcome.FAILED
        if outcome is Outcome.UNKNOWN and (self.floats or self._pending_triggers):
            return Outcome.RUNNING
        return outcome

    def _set_outcomes(self, float_: Float, following: Float | None) -> Outcome:
        """Set the outcome of each of a float's restores, and return the float's. Any but the last has failed."""
        if not float_.restores:
            return self._outcome_without_restores(float_, following)
        for restore, next_restore in pairwise(float_.restores):
            restore.outcome, restore.ended = Outcome.FAILED, next_restore.resumed.time
        last = float_.restores[-1]
        last.outcome, last.ended = Outcome.RUNNING, None
        since_resume = float_.events_from(last.resumed)
        failure = next((event for event in since_resume if event.kind is EventKind.RESTORE_FAILED), None)
        closing_event = following.events[0] if following else self.end
        if failure:
            last.outcome, last.ended = Outcome.FAILED, failure.time
        elif self._ran_on(last.resumed, float_, following):
            last.outcome = Outcome.SUCCEEDED
        elif closing_event:
            last.outcome, last.ended = Outcome.UNKNOWN, closing_event.time
        # After a failed restore there may be another, until the job is given up or moved again.
        may_be_retried = last.outcome is Outcome.FAILED and not closing_event
        return Outcome.RUNNING if may_be_retried else last.outcome

    def _outcome_without_restores(self, float_: Float, following: Float | None) -> Outcome:
        """How a float went whose events show no restore, going by whether the job got back to work."""
        executing = next((event for event in float_.events if event.values.get("status") == "Executing"), None)
        if executing is None or float_.first_event(EventKind.RESTORE_FAILED):
            return Outcome.UNKNOWN if following else self.outcome
        if self._ran_on(executing, float_, following):
            return Outcome.SUCCEEDED
        return Outcome.UNKNOWN if following or self.end else Outcome.RUNNING

    def _ran_on(self, start: Event, float_: Float, following: Float | None) -> bool:
        """Whether the job worked after an event of a float: it completed, was checkpointed again, or ran for long."""
        if following is None and self.outcome is Outcome.SUCCEEDED:
            return True
        own_events = float_.events_from(start)
        next_events = following.events if following else []
        if any(event.kind is EventKind.CHECKPOINTED for event in [*own_events, *next_events]):
            return True
        # Each of these shows that the job was at work until then.
        interruptions = [event for event in own_events if event.kind is EventKind.TRIGGER or _stops_executing(event)]
        if following and (following.has_start or _stops_executing(next_events[0])):
            interruptions.append(next_events[0])
        return any(_are_far_apart(start, event) for event in interruptions)


def _is_of_later_float(event: Event, float_: Float) -> bool:
    """Whether an event belongs to a float after this one, whose start is missing from the events.

    It must come long after this float's last restore, and either follow a cut or name another container.
    """
    if not float_.restores:
        return False
    resumed = float_.restores[-1].resumed
    container = resumed.values["container"]
    is_other_container = event.values.get("container", container) != container
    follows_cut = any(earlier.kind is EventKind.CUT for earlier in float_.events_from(resumed))
    return _are_far_apart(resumed, event) and (is_other_container or follows_cut)


def _stops_executing(event: Event) -> bool:
    return event.values.get("before") == "Executing"


def _point(time: float, place: LineRef, status: str, float_number: int) -> TimelinePoint:
    """The point at which a job takes on a status. `float_number` is that of its latest float."""
    if activity := _ACTIVITIES.get(status):
        return TimelinePoint(time, activity, place)
    if status in MOVING_STATUSES and float_number:
        return TimelinePoint(time, TimelineActivity.WAITING, place, f"float {float_number}", float_number - 1)
    label = _STARTING if status in _STARTING_STATUSES else status_in_words(status)
    return TimelinePoint(time, TimelineActivity.WAITING, place, label)


def _are_far_apart(earlier: Event, later: Event) -> bool:
    """Whether the later event comes more than `SETTLING_SECONDS` after the earlier. False if a time is missing."""
    return earlier.time is not None and later.time is not None and later.time - earlier.time > SETTLING_SECONDS
