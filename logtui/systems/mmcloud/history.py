"""What job.events says happened: statuses, floats and their tries."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from logtui.model import Outcome, Phase, TimelineActivity, TimelinePoint
from logtui.patterns import lazy
from logtui.systems.mmcloud.events import Event, EventKind

_FAILED = {"FailToComplete", "FailToExecute", "NoAvailableHost", "Cancelled", "Timedout", "CheckpointFailed"}
_ASKED_FOR = lazy(r"(?:host with|candidate instance type) ([\w.]*\w)(?: in ([\w-]+))?")
_MOVING = {"Floating", "Resuming"}
_TRIGGERS = {
    "is preempted": "preemption",
    "rebalance recommendation": "rebalance notice",
    "need more memory": "wave-ride",
}
SETTLING_SECONDS = 900
"""A failed restore is reported within a minute or two, so a job that runs on for this long was restored."""


def outcome_of(status: str | None) -> Outcome:
    if status is None:
        return Outcome.UNKNOWN
    return Outcome.SUCCEEDED if status == "Completed" else Outcome.FAILED if status in _FAILED else Outcome.RUNNING


@dataclass(eq=False)
class RestoreTry:
    resumed: Event
    """Or the mark of the cut that hides it."""
    requeued: Event | None
    outcome: Outcome = Outcome.RUNNING
    """Going by the events alone."""
    ended: float | None = None
    """The latest time at which its restore can have ended."""


@dataclass(eq=False)
class Float:
    events: list[Event]
    began: bool
    """False if its start is cut off."""
    origin_type: str | None = None
    tries: list[RestoreTry] = field(default_factory=list)
    outcome: Outcome = Outcome.RUNNING

    def first(self, *steps: EventKind) -> Event | None:
        return next((event for event in self.events if event.step in steps), None)

    def value(self, name: str) -> str | None:
        return next((event.values[name] for event in reversed(self.events) if name in event.values), None)

    @property
    def has_arrived(self) -> bool:
        return bool(self.tries) or any(event.values.get("before") in _MOVING for event in self.events)

    @property
    def target(self) -> str | None:
        arrivals = (event for event in reversed(self.events) if event.step in (EventKind.CREATED, EventKind.FLOATED))
        return next((event.instance for event in arrivals), None)

    @property
    def trigger(self) -> str | None:
        if self.first(EventKind.RESIZE):
            return "wave-ride"
        if event := self.first(EventKind.TRIGGER):
            return _TRIGGERS.get(event.values["why"], "spot interruption")
        return "resumption" if any(event.values.get("status") == "Resuming" for event in self.events) else None

    def destination(self) -> tuple[str | None, str | None]:
        """The instance type and zone. A float that got no instance may still say what it asked for."""
        asked = (_ASKED_FOR.search(event.message) for event in reversed(self.events))
        type_, zone = next((found.groups() for found in asked if found), (None, None))
        return self.value("type") or type_, self.value("zone") or zone

    def restore_cut_tries(self, count: int) -> None:
        """Make up the tries to this number, if lines between two of them were cut out."""
        for index, (before, after) in enumerate(pairwise(self.tries), 1):
            between = self.events[self.events.index(before.resumed) : self.events.index(after.resumed)]
            if cut := next((event for event in between if event.step is EventKind.CUT), None):
                lost = [
                    RestoreTry(cut, None, Outcome.FAILED, after.resumed.time) for _ in range(count - len(self.tries))
                ]
                self.tries[index:index] = lost
                return

    def describe(self) -> str:
        """Why it began, and from where to where."""
        leaving = self.first(EventKind.TRIGGER, EventKind.CHECKPOINTED)
        origin = self.origin_type or (leaving and leaving.instance)
        (type_, zone), memory = self.destination(), self.value("memory")
        target = type_ or self.target
        route = [origin and f"from {origin}", target and f"to {target}", zone and f"in {zone}"]
        parts = [self.trigger, memory and f"{memory.replace('->', '→')} GB", " ".join(filter(None, route))]
        return ", ".join(filter(None, parts)) or "its start is not in the events"


class EventHistory:
    def __init__(self, events: Sequence[Event]) -> None:
        self.events = events
        self.floats: list[Float] = []
        self.status: str | None = None
        self.end: Event | None = None
        self._omens: list[Event] = []
        self._instance_type: str | None = None
        for event in events:
            self._take(event)
        self.outcome = Outcome.FAILED if self.end and not outcome_of(self.status).is_final else outcome_of(self.status)
        if self.outcome is Outcome.UNKNOWN and (self.floats or self._omens):
            self.outcome = Outcome.RUNNING
        for index, float_ in enumerate(self.floats):
            self._settle(float_, self.floats[index + 1] if index + 1 < len(self.floats) else None)

    @property
    def job_id(self) -> str | None:
        return next((event.values["job"] for event in self.events if "job" in event.values), None)

    def timeline(self) -> list[TimelinePoint]:
        moments: list[TimelinePoint] = []
        for event in self.events:
            status = event.values.get("status")
            if event.time is not None and (status or event is self.end or not moments):
                activity = _activity(status) if status or event is self.end else self._first_activity()
                moments.append(TimelinePoint(event.time, activity, event.place))
        return moments

    def phase(self) -> Phase | None:
        if self.outcome is not Outcome.RUNNING:
            return None
        changed = next((event.time for event in reversed(self.events) if event.step is EventKind.STATUS), None)
        float_ = self.floats[-1] if self.floats else None
        if float_ is None or float_.outcome is not Outcome.RUNNING:
            omen = self._omens[-1] if self._omens else None
            return Phase("about to float", omen.time) if omen else Phase((self.status or "running").lower(), changed)
        if float_.tries:
            number = len(float_.tries)
            return Phase(f"restoring, try {number}", float_.tries[-1].resumed.time, "restored, as far as the logs say")
        if ready := next(
            (
                e
                for e in float_.events
                if e.step in (EventKind.RECOVERING, EventKind.FLOATED) and "workload" not in e.message
            ),
            None,
        ):
            return Phase("about to restore", ready.time)
        if saved := float_.first(EventKind.CHECKPOINTED, EventKind.CREATED, EventKind.RECOVERING):
            return Phase("waiting for an instance", saved.time)
        return Phase("checkpointing", changed)

    def _first_activity(self) -> TimelineActivity:
        before = next((event.values["before"] for event in self.events if event.step is EventKind.STATUS), "Floating")
        return _activity(before)

    def _take(self, event: Event) -> None:
        current = self.floats[-1] if self.floats else None
        if self._begins_float(event, current):
            is_start = bool(self._omens) or event.step is EventKind.RESIZE or event.values.get("status") in _MOVING
            current = Float(self._omens, is_start, self._instance_type)
            self.floats.append(current)
            self._omens = []
        elif event.step is EventKind.TRIGGER and not self.end and (current is None or current.has_arrived):
            self._omens = [*(omen for omen in self._omens if not _long_after(omen, event)), event]
        if current:
            current.events.append(event)
            if event.step is EventKind.RESUMED:
                previous = current.events[-2] if len(current.events) > 1 else None
                current.tries.append(
                    RestoreTry(event, previous if previous and previous.step is EventKind.REQUEUED else None)
                )
        self._instance_type = event.values.get("type", self._instance_type)
        self.status = event.values.get("status", self.status)
        if event.step is EventKind.STATUS:
            self.end = event if outcome_of(self.status).is_final else None
        elif event.message.startswith("Job failed") or event.message.rstrip().endswith(". Job failed"):
            self.end = self.end or event

    def _begins_float(self, event: Event, current: Float | None) -> bool:
        is_new = current is None or current.has_arrived
        match event.step:
            case EventKind.STATUS:
                leaves_unseen_float = current is None and event.values["before"] in _MOVING
                return (event.values["status"] in _MOVING and is_new) or leaves_unseen_float
            case EventKind.RESIZE:
                return is_new
            case EventKind.CREATED:
                return bool(current.tries) if current else bool(self._omens)
            case EventKind.RECOVERING:
                return current is None or bool(current.tries and self._was_cut_since(current.tries[-1].resumed, event))
            case EventKind.FLOATED:
                return current is None
            case EventKind.REQUEUED | EventKind.RESUMED:
                if current is None:
                    return event.step is EventKind.RESUMED or self.status not in (
                        "Submitted",
                        "Initializing",
                        "Starting",
                    )
                return bool(current.tries) and self._was_cut_since(current.tries[-1].resumed, event)
        return False

    def _was_cut_since(self, earlier: Event, event: Event) -> bool:
        """Whether a whole float may be missing between the two."""
        since = self.floats[-1].events[self.floats[-1].events.index(earlier) :]
        is_other_container = event.values.get("container", earlier.values["container"]) != earlier.values["container"]
        return _long_after(earlier, event) and (is_other_container or any(e.step is EventKind.CUT for e in since))

    def _settle(self, float_: Float, following: Float | None) -> None:
        for attempt, successor in zip(float_.tries, float_.tries[1:], strict=False):
            attempt.outcome, attempt.ended = Outcome.FAILED, successor.resumed.time
        if not float_.tries:
            float_.outcome = self._outcome_without_tries(float_, following)
            return
        last = float_.tries[-1]
        after = float_.events[float_.events.index(last.resumed) :]
        failure = next((event for event in after if event.step is EventKind.RESTORE_FAILED), None)
        if failure:
            last.outcome, last.ended = Outcome.FAILED, failure.time
        elif self._ran_on(last.resumed, after, following):
            last.outcome = Outcome.SUCCEEDED
        elif following or self.end:
            stop = following.events[0] if following else self.end
            last.outcome, last.ended = Outcome.UNKNOWN, stop and stop.time
        # After a failed try there may be another, until the job is given up or moved again.
        is_open = last.outcome is Outcome.FAILED and not following and not self.end
        float_.outcome = Outcome.RUNNING if is_open else last.outcome

    def _ran_on(self, resumed: Event, after: Sequence[Event], following: Float | None) -> bool:
        later = [*after, *(following.events[:1] if following else [])]
        return (
            (following is None and self.outcome is Outcome.SUCCEEDED)
            or any(event.step is EventKind.CHECKPOINTED for event in [*after, *(following.events if following else [])])
            or any(event.values.get("before") == "Executing" and _long_after(resumed, event) for event in later)
            or any(event.step is EventKind.TRIGGER and _long_after(resumed, event) for event in after)
            or bool(following and following.began and _long_after(resumed, following.events[0]))
        )

    def _outcome_without_tries(self, float_: Float, following: Float | None) -> Outcome:
        back = next((event for event in float_.events if event.values.get("status") == "Executing"), None)
        if back is None or float_.first(EventKind.RESTORE_FAILED):
            return Outcome.UNKNOWN if following else self.outcome
        if self._ran_on(back, float_.events[float_.events.index(back) :], following):
            return Outcome.SUCCEEDED
        return Outcome.UNKNOWN if following or self.end else Outcome.RUNNING


def _activity(status: str | None) -> TimelineActivity:
    if status is None or status in _FAILED:
        return TimelineActivity.FAILED
    return {"Completed": TimelineActivity.DONE, "Executing": TimelineActivity.WORKING}.get(
        status, TimelineActivity.WAITING
    )


def _long_after(earlier: Event, later: Event) -> bool:
    return earlier.time is not None and later.time is not None and later.time - earlier.time > SETTLING_SECONDS
