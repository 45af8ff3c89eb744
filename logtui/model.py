"""What logtui knows about a job. Plain values: they hold no open file and may cross threads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    RUNNING = "running"
    UNKNOWN = "unknown"

    @property
    def glyph(self) -> str:
        return {"succeeded": "✔", "failed": "✖", "running": "●", "unknown": "?"}[self]

    @property
    def is_final(self) -> bool:
        return self in (Outcome.SUCCEEDED, Outcome.FAILED)


class Role(StrEnum):
    """The part that a line plays in a failure."""

    CAUSE = "cause"
    CONSEQUENCE = "consequence"
    ERROR = "error"
    WARNING = "warning"
    HARMLESS = "harmless"

    @property
    def glyph(self) -> str:
        return {"cause": "✖", "consequence": "↳", "error": "!", "warning": "▲", "harmless": "○"}[self]


class Owner(StrEnum):
    """Whose fault a failure probably is."""

    JOB = "job"
    PLATFORM = "platform"
    CLOUD = "cloud"
    ACCOUNT = "account"
    UNKNOWN = "unknown"


class LineRef(NamedTuple):
    log: str
    line: int


class Quote(NamedTuple):
    place: LineRef
    text: str


class LogRange(NamedTuple):
    """A log, or the lines of it that belong to one attempt or job."""

    log: str
    first: int = 1
    last: int | None = None
    only: tuple[int, ...] | None = None

    def holds(self, place: LineRef) -> bool:
        return place.log == self.log and self.first <= place.line <= (self.last or place.line)


@dataclass(frozen=True, slots=True)
class Cause:
    id: str
    title: str
    place: LineRef
    text: str
    shape: str
    """The message with what varies masked. Equal shapes are the same failure."""
    detail: str = ""
    advice: str = ""
    owner: Owner = Owner.UNKNOWN
    known: bool = True
    retry_helps: bool | None = None
    path: str = ""
    """The file that the failure is about, if it is about one."""
    chain: tuple[Quote, ...] = ()
    """What followed from it."""
    fatal: bool = False
    """Whether its rule says that it ends a program."""
    vagueness: int = 0
    """0 if its line says why, 1 if it is only a symptom, and 2 if no line says."""


@dataclass(frozen=True, slots=True)
class Attempt:
    number: int
    """Counted from 1 within its float or task."""
    outcome: Outcome
    task: str | None = None
    episode: int | None = None
    """An index into `Job.episodes`."""
    log: LogRange | None = None
    start: LineRef | None = None
    lines: tuple[int, int] | None = None
    """The first and last line that announce this attempt in the log of `start`."""
    time: float | None = None
    seconds: float | None = None
    cause: Cause | None = None
    guessed: bool = False
    """Whether the pairing with `log` is a guess."""


@dataclass(frozen=True, slots=True)
class Episode:
    """Something that is tried until it works or is given up: a float, or a task."""

    name: str
    story: str
    outcome: Outcome
    start: LineRef | None = None


class TimelineActivity(StrEnum):
    WORKING = "working"
    WAITING = "waiting"
    FAILED = "failed"
    DONE = "done"


class TimelinePoint(NamedTuple):
    """The point on the timeline from which an activity holds."""

    time: float
    activity: TimelineActivity
    place: LineRef


class Phase(NamedTuple):
    """What an unfinished job is doing."""

    text: str
    since: float | None
    if_quiet: str = ""
    """What to say instead once nothing more has been heard for a long while."""


class Section(NamedTuple):
    """Lines that the log itself sets under a title, and that start out folded."""

    first: int
    last: int
    title: str


class FileSummary(NamedTuple):
    log: str
    path: str
    """From the job's path."""
    format: str
    lines: int | None
    is_pasted: bool = False
    """Whether the file holds other logs too."""


@dataclass(frozen=True)
class Job:
    """What it works out from its attempts is cached: the screen asks at every key, and there may be 100,000."""

    id: str
    path: str
    system: str
    outcome: Outcome
    status: str | None = None
    cause: Cause | None = None
    other_causes: tuple[Cause, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    episodes: tuple[Episode, ...] = ()
    main: LogRange | None = None
    """The log that tells the whole job's story."""
    related: tuple[LogRange, ...] = ()
    """Other logs that the verdict rests on."""
    files: tuple[FileSummary, ...] = ()
    notes: tuple[str, ...] = ()
    timeline: tuple[TimelinePoint, ...] = ()
    phase: Phase | None = None
    time: float | None = None
    """When it failed, or was last heard of."""
    sections: tuple[Section, ...] = ()
    """Of `main`."""
    survived: frozenset[LineRef] = frozenset()
    """Errors that turned out harmless."""
    labels: Mapping[LineRef, str] = field(default_factory=dict)
    """Caveats to show beside single lines."""
    facts: Mapping[str, str] = field(default_factory=dict)
    traits: frozenset[tuple[str, str]] = frozenset()
    """What it may have in common with other jobs, as ("ran on", "node-30")."""
    unreadable: bool = False

    def cite(self, place: LineRef) -> str:
        """A pasted log's lines are numbered as in the file that holds it, so that file is what is cited."""
        holder = next((file.path for file in self.files if file.log == place.log and file.is_pasted), place.log)
        return f"{holder}:{place.line}"

    def causes(self) -> Iterator[Cause]:
        """Every cause that was found, the job's own first."""
        if self.cause:
            yield self.cause
        yield from self.other_causes
        yield from (attempt.cause for attempt in self.attempts if attempt.cause)

    @cached_property
    def focus(self) -> Attempt | None:
        """The attempt that the verdict is about: the one with the cause, or else the latest that matters."""
        if self.cause:
            for attempt in self.attempts:
                if attempt.cause and attempt.cause.place == self.cause.place:
                    return attempt
        shown = self.notable_attempts
        # A good restore leaves no log, so in a job that is over the one to look at is the last that failed.
        logged = [attempt for attempt in shown if attempt.log] if self.outcome is Outcome.SUCCEEDED else []
        return (logged or shown)[-1] if shown else None

    @cached_property
    def notable_attempts(self) -> list[Attempt]:
        """The attempts, episode by episode, without those of tasks that worked at once."""
        notable = (attempt for attempt in self.attempts if attempt.episode is not None or attempt.task is None)
        return sorted(notable, key=lambda attempt: attempt.episode or 0)

    def siblings(self, attempt: Attempt) -> list[Attempt]:
        """All tries of the same float or task."""
        return self._siblings.get((attempt.episode, attempt.task), [attempt])

    @cached_property
    def _siblings(self) -> dict[tuple[int | None, str | None], list[Attempt]]:
        groups: dict[tuple[int | None, str | None], list[Attempt]] = {}
        for attempt in self.notable_attempts:
            groups.setdefault((attempt.episode, attempt.task), []).append(attempt)
        return groups

    def label(self, attempt: Attempt) -> str:
        """Its name for `--attempt`: the try alone, or episode.try where there are several episodes."""
        if attempt.episode is None or len(self.episodes) < 2:
            return str(attempt.number)
        return f"{attempt.episode + 1}.{attempt.number}"
