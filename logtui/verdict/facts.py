"""The facts that a system reports about a job, from which `builder.build` makes the verdict.

JobFacts         one job: its id, its logs, and what is known of where it ran
  AttemptFacts   one start of the whole job; most jobs have only one
    Statement    what one source says of how that attempt stands
    Segment      what it printed, which the builder assesses
  Retries        the parts of the job that were attempted one by one, such as its tasks
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple, TypeVar

from logtui.model import (
    NO_END_SILENCE_SECONDS,
    SETTLING_SECONDS,
    Attempt,
    Attempts,
    Cause,
    Episode,
    Job,
    LineRef,
    LogRange,
    Outcome,
    Patience,
    Phase,
    Quote,
    Section,
    TimelinePoint,
    Wait,
)
from logtui.next_step import Rerun
from logtui.verdict.ranking import Ranking
from logtui.verdict.segments import Segment

PartT = TypeVar("PartT", Attempt, Episode)

QUEUED = "queued"
"""The name of the phase in which an attempt waits to start."""
IN_QUEUE = Patience(least=3600, default=86_400)
"""How long a job may wait in a scheduler's queue, where hours are usual."""
IN_TRANSIT = Patience(least=600, default=1800)
"""How long a job may take over one step of being started, stopped or moved."""


class Authority(IntEnum):
    """Who makes a statement, from the least authoritative to the most."""

    OUTDATED = auto()
    """Word that the job was unfinished, which any end overrules: a line that announces its start, or a saved record."""
    OUTPUT = auto()
    """What the job's programs printed."""
    RUN = auto()
    """A program that the job ran and that reports its own end, such as a workflow manager."""
    SCHEDULER = auto()
    """Whatever started the job and saw it end."""


class Finality(Enum):
    """How surely an outcome is the job's end. The value is the seconds of silence after which it is taken to be."""

    JOB_ENDED = SETTLING_SECONDS
    """Whatever ran the job says that it is over."""
    PROGRAM_ENDED = 15.0
    """A program has ended or crashed, and nothing says whether the job has more to do."""
    REASON_IS_DUE = 40.0
    """The job is over, and its scheduler has yet to say why. The longest such wait that was seen is 34 s."""
    MAY_GO_ON = NO_END_SILENCE_SECONDS
    """Only a part of the job has ended, or an attempt that may be retried."""


class Statement(NamedTuple):
    """What one source says of how a job stands."""

    authority: Authority
    outcome: Outcome
    failures: Sequence[Ranking] = ()
    """What went wrong and was not got past, the most telling first. One with no cause may still have suspects."""
    closing: Sequence[Quote] = ()
    """The lines that report the failure, which end the cause's chain."""
    place: LineRef | None = None
    """The line at which the source ended of its own accord. Whatever stands below it in that log came later."""
    time: float | None = None
    """When it ended, or was last heard of."""
    status: str | None = None
    """The source's own word for the job's state."""
    speaker: str = ""
    """What a note calls the source, if the note has to say that it disagrees with another."""
    finality: Finality = Finality.JOB_ENDED
    is_guess: bool = False
    """Whether the outcome is `failed` only because the output ends in trouble, as that of a live job may."""
    is_kill: bool = False
    """Whether the first failure stopped the job from outside, so that what its programs printed only followed."""
    blames_output: bool = False
    """Whether it says that the job's own script failed, so that the reason is to be sought in the output."""
    tasks_may_print: bool = False
    """Whether an error at the end of a run's output may be a task's, which the run reports by itself."""
    phase: Phase | None = None
    stalled: str = ""
    """Why a running job cannot go on, if the source shows that."""
    trouble_seen: str = ""
    """A sentence on any trouble that the source shows, for a job that turns out to have no cause."""
    notes: Sequence[str] = ()

    @property
    def causes(self) -> list[Cause]:
        return [ranking.cause for ranking in self.failures if ranking.cause]

    @property
    def cause(self) -> Cause | None:
        """The cause of the first failure that has one, with the closing lines at the end of its chain."""
        cause = next(iter(self.causes), None)
        if cause is None or not self.closing:
            return cause
        closing = (quote for quote in self.closing if quote.place != cause.place)
        return replace(cause, chain=tuple(dict.fromkeys([*cause.chain, *closing])))

    @property
    def suspects(self) -> tuple[Cause, ...]:
        """The lines that were ranked below `cause` or, if there is no cause, the first suspects of any failure."""
        ranked = (ranking for ranking in self.failures if ranking.cause or ranking.suspects)
        return min(ranked, key=lambda ranking: ranking.cause is None, default=Ranking()).suspects


class AttemptFacts(NamedTuple):
    """What is known of one start of the whole job. A job that is requeued has several."""

    statements: Sequence[Statement] = ()
    """A run's statement first, if there is one, and any scheduler's last."""
    output: Sequence[Segment] = ()
    """What it printed to each stream, standard error first.

    With a run's statement, the first is what followed the run's last work in the stream that the run wrote to.
    """
    span: Segment | None = None
    """Its share of a file that several attempts wrote to."""
    start: LineRef | None = None
    """The line that shows that there was such an attempt, if it has no output."""
    details: tuple[LineRef, ...] = ()
    """The value for `Attempt.details`."""
    started: float | None = None
    seconds: float | None = None
    """How long it ran, if that is stated. Otherwise it lasted until its statements' time."""
    nodes: Sequence[str] = ()
    """The machines that it ran on."""
    resources: Mapping[str, str] = {}
    """What it used and asked for, by name, such as {"memory": "3.9 GiB of 4.0 GiB"}."""
    requests: Mapping[str, str] = {}
    """The values for its system's terms, such as {"mem": "4G"}."""
    shared_logs: Sequence[str] = ()
    """The names of the logs in `output` that earlier attempts wrote to as well, with nothing to tell them apart."""


@dataclass(frozen=True)
class Retries:
    """The parts of a job that were attempted one by one. Reusing one between diagnoses saves going through it again."""

    attempts: Attempts = field(default_factory=Attempts)
    episodes: tuple[Episode, ...] = ()

    @cached_property
    def stopped(self) -> "Retries":
        """The same attempts and episodes in a job that is not running, where none of them can still be."""
        return Retries(Attempts(map(_stopped, self.attempts)), tuple(map(_stopped, self.episodes)))


class JobFacts(NamedTuple):
    """Everything that a system has found out about one job. The fields that are not described are those of `Job`."""

    id: str
    attempts: Sequence[AttemptFacts] = (AttemptFacts(),)
    """Each start of the whole job, in order. There is at least one, and the verdict is on the last."""
    first_number: int = 1
    """The number of the first of `attempts`, if earlier ones are only counted."""
    lists_attempts: bool = False
    """Whether `attempts` become `Job.attempts`. Otherwise those of `retries` do."""
    retries: Retries = Retries()
    unlisted_attempts: int = 0
    other_causes: Sequence[Cause] = ()
    """Why the other jobs failed that its log tells of."""
    main: LogRange | None = None
    """The log that covers the whole job. By default it is the stream of output that says the most."""
    related: Sequence[LogRange] = ()
    records: Sequence[LogRange] = ()
    timeline: Sequence[TimelinePoint] = ()
    timeline_end: tuple[float, LineRef] | None = None
    """The time and the line of a last point that `timeline` lacks. Its activity follows from the outcome."""
    started: float | None = None
    """When the job began, if its first attempt does not say."""
    waits: Sequence[Wait] = ()
    is_dated_by_cause: bool = False
    """Whether the job's time is that of its cause, because a long clean-up may follow that."""
    is_snapshot: bool = False
    """Whether someone saved its state to see what is wrong, so that its last failure matters though it runs again."""
    lead_up: Sequence[Quote] = ()
    rerun: Callable[[], Rerun | None] = lambda: None
    """Gives the command that runs the job again. It is called only if the job has failed."""
    sections: Sequence[Section] = ()
    survived: frozenset[LineRef] = frozenset()
    line_caveats: Mapping[LineRef, str] = {}
    facts: Mapping[str, str] = {}
    """The entries for `Job.facts`, besides the latest attempt's nodes and resources. Empty ones are left out."""
    traits: frozenset[tuple[str, str]] = frozenset()
    notes: Sequence[str] = ()
    notes_on_verdict: Callable[[Job], Iterable[str]] = lambda job: ()
    """Gives the notes that depend on how the verdict has turned out."""


def _stopped(part: PartT) -> PartT:
    return replace(part, outcome=Outcome.UNKNOWN) if part.outcome is Outcome.RUNNING else part
