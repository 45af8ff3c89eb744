"""What is known of a cause from before, in words: from the baseline, the incident file and the user's rules."""

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from logtui.model import Cause, Job
from logtui.support import formatting

if TYPE_CHECKING:
    from logtui.fleet.baseline import Baseline, BaselineCause
    from logtui.incidents.incident import Incident

_NOTE = "Note"


class Remark(NamedTuple):
    """One line about a cause, such as "History: seen 34 times since 20 February"."""

    label: str
    text: str

    @property
    def is_note(self) -> bool:
        """Whether a user wrote it."""
        return self.label == _NOTE

    def __str__(self) -> str:
        return f"{self.label}: {self.text}"


class History(NamedTuple):
    """The earlier jobs that those of today are seen against. By default there are none."""

    baseline: "Baseline | None" = None
    incidents: "Mapping[str, Incident]" = MappingProxyType({})
    """The recorded incidents by key."""
    causes: tuple[str, ...] = ()
    """The ids or keys that `--cause` gave, to which the list of causes that are gone is kept."""

    def gone(self, jobs: Iterable[Job]) -> "list[BaselineCause]":
        """The causes of the baseline that none of the jobs has, the commonest first."""
        gone = self.baseline.gone_from(jobs) if self.baseline else []
        wanted = {key.partition(":")[0] for key in self.causes}
        return [cause for cause in gone if not wanted or cause.id in wanted]

    def remarks(self, cause: Cause, job_count: int = 1) -> Iterator[Remark]:
        """All that is known of a cause that this many jobs have now. The latest note comes before the earlier ones."""
        if self.baseline:
            before = self.baseline.jobs_with(cause)
            counts = f"{job_count:,} now, {before:,} in the baseline"
            yield Remark("Seen before" if before else "New", counts)
        if incident := self.incidents.get(cause.key):
            yield Remark("History", f"{how_often(incident)} · {standing(incident)}")
            yield from (Remark(_NOTE, note.text) for note in reversed(incident.notes))
        if rule_note := note_of(cause):
            yield Remark(_NOTE, rule_note)


NO_HISTORY = History()


def note_of(cause: Cause) -> str:
    """The note and the link that the user's rules give a cause. Empty if they give neither."""
    return f"{cause.note} {cause.link}".strip()


def how_often(incident: "Incident") -> str:
    """A phrase such as "seen 34 times since 20 February"."""
    if incident.count == 1:
        return f"seen once, on {formatting.day(incident.first_seen)}"
    return f"seen {incident.count:,} times since {formatting.day(incident.first_seen)}"


def standing(incident: "Incident") -> str:
    """An incident's status, with the time as of which it was solved."""
    if incident.solved_as_of is None:
        return incident.status
    solved = f"solved as of {formatting.day(incident.solved_as_of)}"
    return f"recurred after it was {solved}" if incident.has_recurred else solved
