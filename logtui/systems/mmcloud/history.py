"""A job's history according to job.events: its statuses, its floats, and how each of them went."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from logtui import formatting
from logtui.model import Outcome, Phase, TimelineActivity, TimelinePoint
from logtui.systems.mmcloud.events import Event, EventKind
from logtui.systems.mmcloud.floats import MOVING_STATUSES, Float

SETTLING_SECONDS = 900
"""How long a job must run on to count as restored. A failed restore is reported within a minute or two."""
LAST_WORDS_SECONDS = 40.0
"""How long after a job's final status its cause and its clean-up may be logged. The longest that was seen is 34 s."""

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
_ACTIVITIES = {"Completed": TimelineActivity.DONE, "Executing": TimelineActivity.WORKING}


def outcome_of(status: str | None) -> Outcome:
    """The outcome that an MMCloud status stands for."""
    if status is None:
        return Outcome.UNKNOWN
    if status == "Completed":
        return Outcome.SUCCEEDED
    return Outcome.FAILED if status in _FAILED_STATUSES else Outcome.RUNNING


def status_in_words(status: str) -> str:
    return "waiting for a licence" if status == WAITING_FOR_LICENCE else status.lower()


class EventHistory:
    """A job's events, grouped into floats, with the outcome of each try, of each float and of the job."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.events = events
        self.floats: list[Float] = []
        self.status: str | None = None
        """The last status that the events give."""
        self.end: Event | None = None
        """The event that ended the job: a final status, or else `Job failed`."""
        self._pending_triggers: list[Event] = []
        """The triggers that no float has followed yet."""
        self._instance_type: str | None = None
        for event in events:
            self._add_to_floats(event)
            self._track_state(event)
        self.outcome = self._job_outcome()
        for float_, following in zip_longest(self.floats, self.floats[1:]):
            self._set_outcomes(float_, following)

    @property
    def job_id(self) -> str | None:
        return next((event.values["job"] for event in self.events if "job" in event.values), None)

    @property
    def last_float(self) -> Float | None:
        return self.floats[-1] if self.floats else None

    def timeline(self) -> list[TimelinePoint]:
        """A point for the first event that has a time, for each change of status, and for the job's end."""
        points: list[TimelinePoint] = []
        for event in self.events:
            if event.time is None:
                continue
            status = event.values.get("status")
            if status or event is self.end:
                points.append(TimelinePoint(event.time, _activity(status), event.place))
            elif not points:
                points.append(TimelinePoint(event.time, self._first_activity(), event.place))
        return points

    def phase(self) -> Phase | None:
        """What the job is doing, if it is still running."""
        if self.outcome is not Outcome.RUNNING:
            return None
        status_time = next((event.time for event in reversed(self.events) if event.kind is EventKind.STATUS), None)
        if self.last_float and self.last_float.outcome is Outcome.RUNNING:
            return _float_phase(self.last_float, status_time)
        if self._pending_triggers:
            return Phase("about to float", self._pending_triggers[-1].time)
        return Phase(status_in_words(self.status or "running"), status_time)

    def stall(self) -> str:
        """A phrase for what holds the job up until somebody acts. Empty if its status shows nothing of the kind."""
        if self.outcome is not Outcome.RUNNING or self.status != WAITING_FOR_LICENCE:
            return ""
        since = next(event.time for event in reversed(self.events) if event.kind is EventKind.STATUS)
        return f"waiting for a licence since {formatting.clock(since)}" if since else "waiting for a licence"

    def awaits_last_words(self, outcome: Outcome) -> bool:
        """Whether a job with this outcome has failed, and the events have yet to say why after its final status."""
        since_end = self.events[self.events.index(self.end) :] if self.end else []
        has_reason = any(event.finding.is_error and event.kind is not EventKind.STATUS for event in since_end)
        return outcome is Outcome.FAILED and bool(self.events) and not has_reason

    def _first_activity(self) -> TimelineActivity:
        """What the job was doing before its first change of status. With no such change, it is taken to be floating."""
        before = next((event.values["before"] for event in self.events if event.kind is EventKind.STATUS), "Floating")
        return _activity(before)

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
        """Update the job's instance type, status and end from an event."""
        self._instance_type = event.values.get("type", self._instance_type)
        self.status = event.values.get("status", self.status)
        if event.kind is EventKind.STATUS:
            self.end = event if outcome_of(self.status).is_final else None
        elif event.message.startswith("Job failed") or event.message.rstrip().endswith(". Job failed"):
            self.end = self.end or event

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
                return bool(current.tries) if current else bool(self._pending_triggers)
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

    def _set_outcomes(self, float_: Float, following: Float | None) -> None:
        """Work out how a float and each of its tries went. A try that another follows has failed."""
        if not float_.tries:
            float_.outcome = self._outcome_without_tries(float_, following)
            return
        for restore_try, next_try in pairwise(float_.tries):
            restore_try.outcome, restore_try.ended = Outcome.FAILED, next_try.resumed.time
        last_try = float_.tries[-1]
        since_resume = float_.events_from(last_try.resumed)
        failure = next((event for event in since_resume if event.kind is EventKind.RESTORE_FAILED), None)
        closing_event = following.events[0] if following else self.end
        if failure:
            last_try.outcome, last_try.ended = Outcome.FAILED, failure.time
        elif self._ran_on(last_try.resumed, float_, following):
            last_try.outcome = Outcome.SUCCEEDED
        elif closing_event:
            last_try.outcome, last_try.ended = Outcome.UNKNOWN, closing_event.time
        # After a failed try there may be another, until the job is given up or moved again.
        may_try_again = last_try.outcome is Outcome.FAILED and not closing_event
        float_.outcome = Outcome.RUNNING if may_try_again else last_try.outcome

    def _outcome_without_tries(self, float_: Float, following: Float | None) -> Outcome:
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


def _float_phase(float_: Float, status_time: float | None) -> Phase:
    """How far an unfinished float has got. Its checkpointing is timed from the last change of status."""
    if float_.tries:
        text = f"restoring, try {len(float_.tries)}"
        return Phase(text, float_.tries[-1].resumed.time, "restored, as far as the logs say")
    for event in float_.events:
        # `Ready to recover workload` comes before there is an instance to restore on.
        if event.kind in (EventKind.RECOVERING, EventKind.FLOATED) and "workload" not in event.message:
            return Phase("about to restore", event.time)
    if waiting := float_.first_event(EventKind.CHECKPOINTED, EventKind.CREATED, EventKind.RECOVERING):
        return Phase("waiting for an instance", waiting.time)
    return Phase("checkpointing", status_time)


def _is_of_later_float(event: Event, float_: Float) -> bool:
    """Whether an event belongs to a float after this one, whose start is missing from the events.

    It must come long after this float's last try, and either follow a cut or name another container.
    """
    if not float_.tries:
        return False
    resumed = float_.tries[-1].resumed
    container = resumed.values["container"]
    is_other_container = event.values.get("container", container) != container
    follows_cut = any(earlier.kind is EventKind.CUT for earlier in float_.events_from(resumed))
    return _are_far_apart(resumed, event) and (is_other_container or follows_cut)


def _stops_executing(event: Event) -> bool:
    return event.values.get("before") == "Executing"


def _activity(status: str | None) -> TimelineActivity:
    """The activity that a status stands for. None is for a job that ended with `Job failed` and no status."""
    if status is None or status in _FAILED_STATUSES:
        return TimelineActivity.FAILED
    return _ACTIVITIES.get(status, TimelineActivity.WAITING)


def _are_far_apart(earlier: Event, later: Event) -> bool:
    """Whether the later event comes more than `SETTLING_SECONDS` after the earlier. False if a time is missing."""
    return earlier.time is not None and later.time is not None and later.time - earlier.time > SETTLING_SECONDS
