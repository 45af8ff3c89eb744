"""What is known of a cause from before, in words: from the baseline, the incident file and the user's rules."""

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from logtui.model import Cause, Job
from logtui.reports.spans import Field, UserNote
from logtui.support import formatting

if TYPE_CHECKING:
    from logtui.fleet.baseline import Baseline, BaselineCause
    from logtui.incidents.incident import Incident


class History(NamedTuple):
    """The baseline and the recorded incidents, with which today's jobs are compared. By default both are empty."""

    baseline: "Baseline | None" = None
    incidents: "Mapping[str, Incident]" = MappingProxyType({})
    """The recorded incidents by key."""
    causes: tuple[str, ...] = ()
    """The ids or keys that `--cause` gave. If there are any, `gone` lists only these."""

    def gone(self, jobs: Iterable[Job]) -> "list[BaselineCause]":
        """The causes of the baseline that none of the jobs has, the commonest first."""
        gone = self.baseline.gone_from(jobs) if self.baseline else []
        wanted = {key.partition(":")[0] for key in self.causes}
        return [cause for cause in gone if not wanted or cause.id in wanted]

    def remarks(self, cause: Cause, job_count: int = 1) -> Iterator[Field]:
        """Yield what is known from before of a cause that `job_count` jobs have now. Notes come newest first."""
        if self.baseline and (before := self.baseline.jobs_with(cause)) is not None:
            counts = f"{job_count:,} now, {before:,} in the baseline"
            yield Field("Seen before" if before else "New", counts)
        if incident := self.incidents.get(cause.key):
            yield Field("History", f"{how_often(incident)} · {standing(incident)}")
            yield from (Field("Note", UserNote(note.text)) for note in reversed(incident.notes))
        if rule_note := note_of(cause):
            yield Field("Note", UserNote(rule_note))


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
