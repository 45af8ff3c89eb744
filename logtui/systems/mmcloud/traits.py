"""An MMCloud job's user, instances and zone, by which it is compared with other jobs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from logtui.systems.mmcloud.attempts import RestoreAttempts
from logtui.systems.mmcloud.events import EventKind
from logtui.systems.mmcloud.floats import tried_types_in
from logtui.systems.mmcloud.history import EventHistory
from logtui.systems.mmcloud.opcenter import OpCenterExcerpt

_USER = re.compile(r"\buser=\"?([^\s\"]{1,100})")


def job_facts(history: EventHistory, excerpts: Sequence[OpCenterExcerpt]) -> dict[str, str]:
    """The job's last instance type and zone, and its user, as far as they are known, for `Job.facts`."""
    facts = {"instance": " in ".join(_last_instance(history)), "user": _user(excerpts)}
    return {name: value for name, value in facts.items() if value}


def job_traits(
    history: EventHistory, attempts: RestoreAttempts, excerpts: Sequence[OpCenterExcerpt]
) -> Iterator[tuple[str, str]]:
    """What the job may have in common with others: the types that it tried, its hosts, and its last float."""
    yield from (("tried", name) for name in _with_families(_tried_types(history, excerpts)))
    yield from (("restored on", run.host) for run in attempts.runs if run.host)
    float_ = history.last_float
    if float_ is None:
        return
    instance_type, zone = float_.destination()
    if instance_type:
        yield from (("were floating to", name) for name in _with_families([instance_type]))
    if zone:
        yield "were floating into", zone
    if float_.target_instance:
        yield "were floating to", float_.target_instance
    if float_.trigger:
        yield "floated for a", float_.trigger


def _last_instance(history: EventHistory) -> list[str]:
    """The type and then the zone of the instance that the job was last floating to, or else was last on."""
    instance_type, zone = history.last_float.destination() if history.last_float else (None, None)
    if not instance_type:
        created = next((event.values for event in reversed(history.events) if event.kind is EventKind.CREATED), {})
        instance_type, zone = created.get("type"), created.get("zone")
    return [name for name in (instance_type, zone) if name] if instance_type else []


def _user(excerpts: Sequence[OpCenterExcerpt]) -> str:
    """The user whom opcenter.log names with the job. Empty if it names none."""
    return next((found[1] for found in map(_USER.search, _own_messages(excerpts)) if found), "")


def _tried_types(history: EventHistory, excerpts: Sequence[OpCenterExcerpt]) -> Iterator[str]:
    """The instance types that the job considered, asked for or got at any time."""
    yield from history.tried_types
    for message in _own_messages(excerpts):
        yield from tried_types_in(message)


def _own_messages(excerpts: Sequence[OpCenterExcerpt]) -> Iterator[str]:
    """The lines of opcenter.log that name the job or one of its instances."""
    for excerpt in excerpts:
        yield from (each.entry.message for each in excerpt.blameable() if each.line not in excerpt.matched_by_time)


def _with_families(instance_types: Iterable[str]) -> Iterator[str]:
    """Each type, and its family as in `r7iz.*`."""
    for instance_type in instance_types:
        yield instance_type
        yield f"{instance_type.partition('.')[0]}.*"
