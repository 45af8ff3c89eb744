"""An incident and the edits to it, as plain, frozen values that may cross threads."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from logtui.model import Owner

ALL_JOBS = -1
"""The value of `max_jobs` with which an incident is read with all of its jobs."""


class Status(StrEnum):
    """Where an incident stands. The statuses that need attention come first."""

    RECURRED = "recurred"
    """The incident was solved, and a job has failed of its cause since."""
    OPEN = "open"
    SOLVED = "solved"


class Note(NamedTuple):
    """Something that a user has attached to an incident, such as a ticket or a workaround."""

    time: float
    text: str


class RecordedJob(NamedTuple):
    """One job that had an incident's cause."""

    id: str
    time: float
    node: str
    """The nodes or the instance that the job ran on. Empty if that is not known."""


@dataclass(frozen=True)
class Incident:
    """A cause, with all that has been recorded of it. Its texts from logs are redacted."""

    key: str
    """The `Cause.key` that the incident is known by."""
    cause_id: str
    title: str
    is_known: bool
    """Whether a rule explains the cause. If not, `title` is a log's own text."""
    is_counted: bool
    """Whether the incident is a kind of line that a `[[count]]` rule matches, and not a failure."""
    owner: Owner
    advice: str
    example_job: str
    example: Sequence[str]
    """The lines that show the cause in `example_job`, each after its file and number."""
    status: Status
    solved_as_of: float | None
    """The time of the last failure that there had been when the incident was marked as solved."""
    notes: Sequence[Note]
    """The users' notes, oldest first."""
    count: int
    first_seen: float
    last_seen: float
    nodes: Sequence[tuple[str, int]]
    """Each node with its number of jobs, the commonest first."""
    jobs: Sequence[RecordedJob]
    """The latest jobs that had the cause, as many as were asked for, earliest first."""

    @property
    def is_solved(self) -> bool:
        return self.status is Status.SOLVED

    @property
    def has_recurred(self) -> bool:
        return self.status is Status.RECURRED

    @property
    def searched_lines(self) -> list[str]:
        """The texts in which a search of the incidents looks."""
        notes, nodes = (note.text for note in self.notes), (node for node, _ in self.nodes)
        return [self.key, self.title, self.status, self.advice, *self.example, *notes, *nodes]


class Edit(NamedTuple):
    """A change that a user makes to an incident."""

    incident: str
    """The incident's key, or its cause's id if no other incident has that cause."""
    is_solved: bool | None = None
    """Whether to mark the incident as solved, or as open again. None leaves its status alone."""
    note: str | None = None
    """A note to add. An empty note removes the latest."""
