"""A float and its restores, as job.events announces them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import NamedTuple

from logtui.model import Attempt, Episode, Outcome, Wait
from logtui.support.clock import seconds_between
from logtui.systems.mmcloud.events import Event, EventKind

MOVING_STATUSES = {"Floating", "Resuming"}
CHECKPOINTING, WAITING_FOR_INSTANCE, RESTORING = "checkpointing", "waiting for an instance", "restoring"
"""The names of a float's phases."""
_SEEKING_INSTANCE = (EventKind.CONSIDERED, EventKind.CREATED, EventKind.RECOVERING)
_REQUESTED_INSTANCE = re.compile(r"(?:host with|candidate instance type) ([\w.]*\w)(?: in ([\w-]+))?")
_CHOSEN_INSTANCE = re.compile(r"instance params: (?:Zone:(?P<zone>[\w-]+),)?InstType:(?P<type>[\w.-]*\w)")
_TRIED_TYPE = re.compile(r"(?:host with |candidate instance type |InstType:|\binstType=\"?)([\w-]+\.[\w-]+)")
_TRIGGER_NAMES = {
    "is preempted": "preemption",
    "rebalance recommendation": "rebalance notice",
    "need more memory": "wave-ride",
}


class Destination(NamedTuple):
    """Where a float was taking the job, as far as the events say."""

    instance_type: str | None
    zone: str | None


@dataclass(eq=False)
class Restore:
    """One restore of the job from its checkpoint, as the events announce it."""

    resumed: Event
    """The `ready to resume` line that began the restore, or the `...` that replaced it in an excerpt."""
    requeued: Event | None
    """The `Requeue job` line just before that, if there is one."""
    outcome: Outcome = Outcome.RUNNING
    """How the restore went, going by the events alone and not by its log."""
    ended: float | None = None
    """The latest time at which the restore can have ended."""


@dataclass(eq=False)
class Float:
    """One move of the job to another instance."""

    events: list[Event]
    """The events from the float's trigger up to the next float, or to the end of the log."""
    has_start: bool
    """Whether the events show the float's beginning. An excerpt may cut that off."""
    origin_type: str | None = None
    """The type of the instance that the job was leaving."""
    restores: list[Restore] = field(default_factory=list)
    outcome_by_events: Outcome = Outcome.RUNNING
    outcome: Outcome = Outcome.RUNNING
    """How the float went, going by all of the job's logs."""
    # Once no later event can change the float, these are kept from one diagnosis to the next.
    settled_attempts: Sequence[Attempt] = ()
    settled_episode: Episode | None = None

    def first_event(self, *kinds: EventKind) -> Event | None:
        return next((event for event in self.events if event.kind in kinds), None)

    def restore_at(self, position: int) -> Restore | None:
        """The restore at this position, or None if the position lies before the first or after the last."""
        return self.restores[position] if 0 <= position < len(self.restores) else None

    def events_from(self, event: Event) -> list[Event]:
        """The given event and all of the float's events after it."""
        return self.events[self.events.index(event) :]

    def add(self, event: Event) -> None:
        """Append an event, and a restore if the event begins one."""
        if event.kind is EventKind.RESUMED:
            follows_requeue = bool(self.events) and self.events[-1].kind is EventKind.REQUEUED
            self.restores.append(Restore(event, requeued=self.events[-1] if follows_requeue else None))
        self.events.append(event)

    def insert_cut_restores(self, total: int) -> None:
        """Bring the number of restores up to `total` with failed ones, if lines between two restores were cut out."""
        for index, (before, after) in enumerate(pairwise(self.restores), 1):
            between = self.events[self.events.index(before.resumed) : self.events.index(after.resumed)]
            if cut := next((event for event in between if event.kind is EventKind.CUT), None):
                self.restores[index:index] = [
                    Restore(cut, requeued=None, outcome=Outcome.FAILED, ended=after.resumed.time)
                    for _ in range(total - len(self.restores))
                ]
                return

    def remove_cut_restores(self) -> None:
        self.restores = [each for each in self.restores if each.resumed.kind is not EventKind.CUT]

    @property
    def has_arrived(self) -> bool:
        """Whether the move itself is over: a restore was tried, or the job has left a moving status."""
        return bool(self.restores) or any(event.values.get("before") in MOVING_STATUSES for event in self.events)

    @property
    def target_instance(self) -> str | None:
        """The id of the instance that the job was moving to."""
        arrivals = (event for event in reversed(self.events) if event.kind in (EventKind.CREATED, EventKind.FLOATED))
        return next((event.instance for event in arrivals), None)

    @property
    def trigger(self) -> str | None:
        """Why the float began, in a word or two."""
        if self.first_event(EventKind.RESIZE):
            return "wave-ride"
        if event := self.first_event(EventKind.TRIGGER):
            return _TRIGGER_NAMES.get(event.values["why"], "spot interruption")
        return "resumption" if any(event.values.get("status") == "Resuming" for event in self.events) else None

    @property
    def began(self) -> float | None:
        """When the job stopped work for it. That may be well after the trigger, as with a want of memory."""
        stop = next((event for event in self.events if event.values.get("status") in MOVING_STATUSES), self.events[0])
        return stop.time if self.has_start else None

    @property
    def memory(self) -> str:
        """The memory that the job moved to and, if the float was for more, what it had before."""
        gigabytes = self._last_value("memory") or self._last_value("gigabytes")
        return f"{gigabytes.replace('->', '→')} GB" if gigabytes else ""

    @property
    def machines(self) -> str:
        """The type of the instance that it went to, after that of the one it left if that differs."""
        target = self.destination().instance_type or self.target_instance or ""
        return f"{self.origin_type} → {target}" if self.origin_type not in (None, target) and target else target

    def phases(self) -> list[tuple[str, float | None]]:
        """The name of each phase that the float has reached, with the time at which it did."""
        before = list(takewhile(lambda event: not _is_arrival(event), self.events))
        checkpoint = next((event for event in before if event.kind is EventKind.CHECKPOINTED), None)
        arrival = [(RESTORING, event.time) for event in self.events[len(before) :][:1]]
        if checkpoint:
            return [(CHECKPOINTING, self.began), (WAITING_FOR_INSTANCE, checkpoint.time), *arrival]
        is_past_checkpoint = arrival or self.trigger == "resumption" or self.first_event(*_SEEKING_INSTANCE)
        return [(WAITING_FOR_INSTANCE if is_past_checkpoint else CHECKPOINTING, self.began), *arrival]

    def waits(self, ended: float | None) -> tuple[Wait, ...]:
        """The length of each phase that is over and has both its times. The last lasted until `ended`."""
        steps = pairwise([*self.phases(), ("", ended)])
        lengths = ((name, seconds_between(start, end)) for (name, start), (_, end) in steps)
        return tuple(Wait(name, seconds) for name, seconds in lengths if seconds is not None)

    def destination(self) -> Destination:
        """The instance type and zone that the float got or, failing that, those that it last asked for."""
        got = Destination(self._last_value("type"), self._last_value("zone"))
        requested = got if all(got) else self._requested_destination()
        return Destination(got.instance_type or requested.instance_type, got.zone or requested.zone)

    def describe(self) -> str:
        """A phrase that says why the float began, and from where to where it went."""
        phrases = []
        if trigger := self.trigger:
            phrases.append(trigger)
        if self._last_value("memory"):
            phrases.append(self.memory)
        if route := self._route():
            phrases.append(route)
        return ", ".join(phrases) or "its start is not in the events"

    def _route(self) -> str:
        """As much as is known of "from A to B in ZONE". An instance is named by its type, or else by its id."""
        departure = self.first_event(EventKind.TRIGGER, EventKind.CHECKPOINTED)
        origin_instance = departure.instance if departure else None
        destination = self.destination()
        route = {
            "from": self.origin_type or origin_instance,
            "to": destination.instance_type or self.target_instance,
            "in": destination.zone,
        }
        return " ".join(f"{preposition} {name}" for preposition, name in route.items() if name)

    def _requested_destination(self) -> Destination:
        for event in reversed(self.events):
            if match := _REQUESTED_INSTANCE.search(event.message):
                return Destination(instance_type=match[1], zone=match[2])
        for event in reversed(self.events):
            if match := _CHOSEN_INSTANCE.search(event.message):
                return Destination(instance_type=match["type"], zone=match["zone"])
        return Destination(instance_type=None, zone=None)

    def _last_value(self, name: str) -> str | None:
        for event in reversed(self.events):
            if name in event.values:
                return event.values[name]
        return None


def _is_arrival(event: Event) -> bool:
    """Whether an event shows the job on its new instance. `Ready to recover workload` comes before there is one."""
    is_ready = event.kind is EventKind.RECOVERING and "workload" not in event.message
    return is_ready or event.kind in (EventKind.FLOATED, EventKind.RESUMED)


def tried_types_in(message: str) -> list[str]:
    """The instance types that a line of job.events or opcenter.log says were considered or asked for."""
    return _TRIED_TYPE.findall(message) if "ype" in message or "host with" in message else []
