"""What logtui knows about a job: the values that a diagnosis produces, and that the screen and the reports show.

Start at `Job`, the last class here. Its values nest like this:

    Job                  a batch job, with its `Outcome`
      Cause              why it failed, and the line that proves it
      CountedLines       lines that the user wants counted, whatever became of the job
      Episode            something that it retried, such as one of its tasks, with the `Wait`s that it took
      Attempt            one attempt at it, with its own `Outcome`, `Cause` and `LogRange`
      TimelinePoint      what it was doing from a moment on
      Phase              what it is doing now
      FileSummary        one of its logs

All are plain, frozen values: they hold no open file and may cross threads. They refer to a log by its name, which is
unique within the job. Lines are numbered from 1, and times are seconds since the epoch.
"""

import zlib
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from logtui.next_step import Rerun, Script, Want

JSON_SCHEMA = 1
"""The version of the JSON that these values are written as, and that a baseline is read from."""
UNKNOWN_ERROR = "unknown-error"
"""What follows a system's name in the id of a cause that no rule explains."""
NOT_ALL_READ = "not all could be read"
"""The words that stand beside a verdict which has an `Unread` note."""
SETTLING_SECONDS = 3.0
"""How long the logs of most jobs must be quiet for an outcome to be final. See `Job.settling_seconds`."""
NO_END_SILENCE_SECONDS = 3600.0
"""How long logs must be silent for a job to be taken for over, if they show neither its end nor work in progress."""


class Outcome(StrEnum):
    """How a job, an episode or an attempt ended, or that it has not ended yet."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"
    RUNNING = "running"
    UNKNOWN = "unknown"
    """The logs do not say."""

    @property
    def glyph(self) -> str:
        """The one-character symbol that is shown for it."""
        return {"succeeded": "✔", "failed": "✖", "running": "●", "unknown": "?"}[self]

    @property
    def is_final(self) -> bool:
        return self in (Outcome.SUCCEEDED, Outcome.FAILED)


class Role(StrEnum):
    """What a log line means for the failure, which decides how the line is marked."""

    CAUSE = "cause"
    """The line that proves a cause."""
    CONSEQUENCE = "consequence"
    """A line that followed from a cause."""
    SUSPECT = "suspect"
    """A line that may be the cause, though another was ranked above it or nothing is known to have failed."""
    ERROR = "error"
    """An error that is not known to be a cause, a consequence or harmless."""
    WARNING = "warning"
    HARMLESS = "harmless"
    """An error or a warning that does not matter, because a rule says so or the job got past it."""

    @property
    def glyph(self) -> str:
        """The one-character symbol that is shown beside the line."""
        glyphs = {"cause": "✖", "consequence": "↳", "suspect": "?", "error": "!", "warning": "▲", "harmless": "○"}
        return glyphs[self]


class Owner(StrEnum):
    """Whose fault a failure probably is."""

    JOB = "job"
    """The job's own code, data or resource requests."""
    PLATFORM = "platform"
    """The software and machines that run the job."""
    CLOUD = "cloud"
    """The cloud provider."""
    ACCOUNT = "account"
    """The user's account, such as a quota that is used up."""
    UNKNOWN = "unknown"


class Confidence(StrEnum):
    """How sure logtui is that a line explains a failure, from the surest down."""

    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    """A guess."""


class Unread(str):
    """A note that says that some log could not be read, or not all of it. With one, no job counts as a success."""

    __slots__ = ()


class LineRef(NamedTuple):
    """A reference to one line of one of a job's logs."""

    log: str
    """The log's name: that of its file or, for a pasted log, the title that it stands under."""
    line: int
    """The line's number. A pasted log's lines count from the top of its file; see `Job.number_shown`."""


class Quote(NamedTuple):
    """A log line's text, together with where it is."""

    place: LineRef
    text: str


class LogRange(NamedTuple):
    """A whole log, or the lines of it that belong to one attempt or job."""

    log: str
    """The log's name."""
    first: int = 1
    last: int | None = None
    """The last line, inclusive. None means the end of the log, however far that grows."""
    only: tuple[int, ...] | None = None
    """The sorted numbers of the lines that belong, in a log that many jobs share. None means every line."""

    def holds(self, place: LineRef) -> bool:
        """Whether a line is in this log, from `first` to `last`. `only` is not consulted."""
        return place.log == self.log and self.first <= place.line <= (self.last or place.line)


@dataclass(frozen=True, slots=True)
class Cause:
    """An explanation of a failure, with the log line that proves it."""

    id: str
    """The id of the rule that explains the line, or `SYSTEM.unknown-error` if none does."""
    title: str
    """One line that says what went wrong: the rule's title or, failing that, the logged message."""
    place: LineRef
    """The line that proves it."""
    text: str
    """That line as the file has it, without escape sequences."""
    shape: str
    """The line's message with numbers, ids, paths and quoted values masked. Equal shapes are the same failure."""
    variant: str = ""
    """The values that the title takes from the log, which tell this cause from others with the same id."""
    detail: str = ""
    """The particulars of this occurrence, such as which file or which system error."""
    advice: str = ""
    """What the user can try."""
    want: Want | None = field(default=None, compare=False)
    """What the advice is made of. None if it is the user's own."""
    script: Script | None = None
    """What the attempt that failed like this ran, if a file or a log holds that."""
    note: str = ""
    """What the user's own rules say of this cause, such as a workaround."""
    link: str = ""
    """The address that the user's own rules give for this cause, such as that of a ticket."""
    owner: Owner = Owner.UNKNOWN
    known: bool = True
    """Whether a rule explains the line. If not, `title` is the log's own text."""
    retry_helps: bool | None = None
    """Whether running the job again unchanged may work. None if no rule says."""
    path: str = ""
    """The file that the failure is about, if it is about one."""
    message: tuple[Quote, ...] = ()
    """The other lines of its message that say something, such as the heading above it. Frames are left out."""
    lines: range = range(0)
    """All the lines of its message, in the log of `place`. Empty if the line stands alone."""
    chain: tuple[Quote, ...] = ()
    """The lines that followed from it: its consequences."""
    vagueness: int = 0
    """How little it explains: 0 if its line says why, 1 if the line is only a symptom, and 2 if no line says."""
    hides_earlier: bool = False
    """Whether the failure only comes of retrying after an earlier one, which is the real cause."""
    confidence: Confidence = Confidence.LOW
    reasons: tuple[str, ...] = ()
    """Phrases that say why the line was ranked as it was, the weightiest first."""
    is_chosen: bool = False
    """Whether the user picked the line, and logtui did not."""

    @property
    def key(self) -> str:
        """The name of this kind of failure across jobs and invocations: the id, with a digest of any variant."""
        if not self.variant:
            return self.id
        return f"{self.id}:{zlib.crc32(self.variant.encode(errors='replace')):08x}"

    @property
    def consequences(self) -> list[Quote]:
        """The lines of its chain that are not among those of its own `message`."""
        own = {quote.place for quote in self.message}
        return [quote for quote in self.chain if quote.place not in own]

    @property
    def unknown_message(self) -> str:
        """The logged message, if no rule explains it. Otherwise empty."""
        return "" if self.known else self.title

    @property
    def group_title(self) -> str:
        """The title that the cause shares with the same failure of other jobs."""
        return self.title if self.known else self.variant

    @property
    def group_identity(self) -> tuple[str, str]:
        """What jobs are grouped by: its id and its `group_title`."""
        return self.id, self.group_title

    @property
    def is_unexplained(self) -> bool:
        """Whether no line says why, so that the cited one only shows the failure."""
        return self.vagueness >= 2

    @property
    def blamed(self) -> Owner:
        """The owner to show to the user. Nobody is blamed on a guess."""
        return Owner.UNKNOWN if self.confidence is Confidence.LOW else self.owner

    @property
    def is_guess(self) -> bool:
        """Whether the line is offered as the reason, but with low confidence."""
        return self.confidence is Confidence.LOW and not self.is_unexplained


class CountedLines(NamedTuple):
    """The lines of a job that one of the user's `[[count]]` rules matches."""

    first: Cause
    """The first of them, in the rule's words."""
    total: int
    time: float | None
    """When the first was logged, if its log says."""


class TaskJob(NamedTuple):
    """The scheduler's job that ran one attempt at a task."""

    id: str
    path: Path | None = None
    """That job's folder or log, if it is at hand."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """One try at something that can be retried: the whole job, one of its tasks, or one of its episodes."""

    number: int
    """Which attempt this is, counted from 1 within its episode or task."""
    outcome: Outcome
    task: str | None = None
    """The id of the task that was tried, in a system that splits a job into tasks."""
    id: str = ""
    """What the logs call this attempt at a task. In some systems each attempt has an id of its own."""
    episode: int | None = None
    """The index in `Job.episodes` of the episode that it belongs to, if any."""
    log: LogRange | None = None
    """The attempt's own output, if any was found."""
    start: LineRef | None = None
    """The line that announces its start, usually in the job's main log."""
    lines: tuple[int, int] | None = None
    """The first and last line that announce it, in the log of `start` or, with no `start`, in the main log."""
    details: tuple[LineRef, ...] = ()
    """Further lines that say what it was and where its logs are, for a report to quote."""
    time: float | None = None
    """When it started."""
    seconds: float | None = None
    """How long it lasted, once it has ended."""
    machine: str = ""
    """The nodes or the instance that it ran on, if the logs say."""
    resources: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What it used and asked for, by name, such as {"memory": "3.9 GiB of 4.0 GiB"}."""
    cause: Cause | None = None
    """Why it failed, if that was found."""
    guessed: bool = False
    """Whether it is only a guess that `log` belongs to this attempt."""
    job: TaskJob | None = None
    """The scheduler's job that ran the attempt, if the attempt is at a task and the logs say."""


class Attempts(tuple[Attempt, ...]):
    """A job's attempts, with cached groupings of them. The cache lasts as long as diagnoses reuse the tuple."""

    @cached_property
    def notable(self) -> list[Attempt]:
        notable = (attempt for attempt in self if attempt.episode is not None or attempt.task is None)
        return sorted(notable, key=lambda attempt: attempt.episode or 0)

    @cached_property
    def by_episode_and_task(self) -> dict[tuple[int | None, str | None], list[Attempt]]:
        groups: dict[tuple[int | None, str | None], list[Attempt]] = {}
        for attempt in self.notable:
            groups.setdefault((attempt.episode, attempt.task), []).append(attempt)
        return groups


class Wait(NamedTuple):
    """A phase other than work that a job has been through, and how long it took."""

    name: str
    """The `Phase.name` that the job had meanwhile."""
    seconds: float


@dataclass(frozen=True, slots=True)
class Episode:
    """Something that a job tries until it works or is given up, such as a task or a move to another machine."""

    name: str
    """A short heading, such as "task align"."""
    summary: str
    """A one-line summary of what was tried and how it went."""
    outcome: Outcome
    start: LineRef | None = None
    """The line at which it begins. Its heading is shown above that line."""
    label: str = ""
    """Its name in a table, such as "float 2" or "align"."""
    result: str = ""
    """How it went, such as "restored on try 2"."""
    time: float | None = None
    """When it began."""
    seconds: float | None = None
    """How long it lasted, once it has ended."""
    trigger: str = ""
    machine: str = ""
    memory: str = ""
    waits: tuple[Wait, ...] = ()
    """Where its time went, in order."""


class TimelineActivity(StrEnum):
    """What a job was doing during one stretch of its timeline."""

    WORKING = "working"
    WAITING = "waiting"
    """Alive but not at its own work: queued, or being moved."""
    RETRYING = "retrying"
    """At work, with another attempt at something that failed."""
    FAILED = "failed"
    DONE = "done"


class TimelinePoint(NamedTuple):
    """A moment on a job's timeline at which an activity begins. The activity lasts until the next point."""

    time: float
    activity: TimelineActivity
    place: LineRef
    """The line that records the moment."""
    label: str = ""
    """A word or two for a wait or a retry, such as "try 2"."""
    episode: int | None = None
    """The index in `Job.episodes` of the episode that this wait is, if it is one."""


class Patience(NamedTuple):
    """How many seconds a wait may last before the job counts as stuck in it."""

    least: float
    """It may always last this long, however quick others were."""
    default: float
    """The limit if there is nothing to compare it with."""


@dataclass(frozen=True, slots=True)
class Phase:
    """What an unfinished job is doing at present."""

    name: str
    """The words for it that all jobs of its system share, such as "waiting for an instance"."""
    since: float | None
    """When the phase began, if the logs say."""
    wording: str = ""
    """The words for this job, if there is more to say than `name`."""
    patience: Patience | None = None
    """None for a phase that may last any time, such as work."""
    sequel: "tuple[float, Phase] | None" = None
    """After how many seconds with no news the job must be in another phase, and that phase."""
    silence_caveat: str = ""
    """A note for a job that is silent for days, if the system logs nothing in this phase even when all is well."""
    is_dead_end: bool = False
    """Whether the job will never leave this phase by itself."""
    usual_seconds: float | None = None
    """How long such a wait has taken this job, or else others."""
    is_overdue: bool = False
    """Whether it has outlasted its `patience`, which is then why the job is `stalled`."""

    @property
    def text(self) -> str:
        return self.wording or self.name


class LastLine(NamedTuple):
    """The message of the last line in one of a job's logs."""

    log: str
    text: str


class Section(NamedTuple):
    """A stretch of lines that the log itself groups under a title, and that starts out folded."""

    first: int
    last: int
    """The last line, inclusive."""
    title: str


class FileSummary(NamedTuple):
    """One entry in the list of a job's logs."""

    log: str
    """The log's name, as in `LineRef.log`."""
    path: str
    """The file that holds it, relative to `Job.path`."""
    format: str
    """The name of its log format."""
    lines: int | None
    """How many lines it has. None if they were not counted, as in a file that is unreadable, or large and unneeded."""
    local_path: Path
    """Where the file is on this machine, which for a copy is in the temporary folder."""
    is_pasted: bool = False
    """Whether it is one of several logs that were pasted into one file."""
    added_lines: tuple[int, ...] = ()
    """The sorted numbers of its lines that a paste has run together with the one before."""


@dataclass(frozen=True)
class Job:
    """The diagnosis of one job: how it ended, why, what it tried, and which logs say so.

    A job that is followed gets a new `Job` whenever its logs grow. What is worked out from the attempts is cached,
    because the screen asks at every key press and there may be 100,000 of them.
    """

    id: str
    """The id that its system gave it or, failing that, the name of its folder or file."""
    path: str
    """Where its logs are, as the user knows it: a folder, an archive, an address, or `-` for a pipe."""
    system: str
    """The name of the system that ran it, which is that of a package in `logtui.systems`."""
    outcome: Outcome
    status: str | None = None
    """The system's own word for its state, if it has one."""
    cause: Cause | None = None
    """What ended it or, in a job that has not ended, the trouble that it has not yet recovered from."""
    rerun: Rerun | None = None
    """For a job that has failed, the command that resumes or resubmits it, if its logs show one."""
    lead_up: tuple[Quote, ...] = ()
    """The few lines that led to `cause`, earliest first."""
    other_causes: tuple[Cause, ...] = ()
    """Failures that are independent of `cause`, and those of attempts that failed differently."""
    suspects: tuple[Cause, ...] = ()
    """Up to three other lines that may be the cause, best first. A job with no cause may have them too."""
    trouble_seen: str = ""
    """For a job with no cause, a sentence on the trouble that its logs show all the same. Empty if they show none."""
    counted: tuple[CountedLines, ...] = ()
    matches: tuple[Quote, ...] = ()
    """For each pattern that the job was selected by, the first line that holds it."""
    attempts: tuple[Attempt, ...] = ()
    """Every attempt at every episode, in order. Those of tasks that never failed are among them only on request."""
    unlisted_attempts: int = 0
    """How many attempts at tasks that never failed are not in `attempts`."""
    episodes: tuple[Episode, ...] = ()
    main: LogRange | None = None
    """The log that covers the whole job, as opposed to one attempt."""
    related: tuple[LogRange, ...] = ()
    """Other logs that the verdict rests on, such as this job's lines in a log that many jobs share."""
    records: tuple[LogRange, ...] = ()
    """The job's own lines in each record file. A file that the verdict cites is among `related` too."""
    prose: LogRange | None = None
    """What people wrote around its logs, if those were pasted into a thread. It is never evidence."""
    files: tuple[FileSummary, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences for the user about what is missing, unreadable or guessed."""
    timeline: tuple[TimelinePoint, ...] = ()
    """What it was doing when, earliest first."""
    phase: Phase | None = None
    """What it is doing now, if it is still running."""
    waits: tuple[Wait, ...] = ()
    """The waits that it has got through, by which the length of another is judged."""
    stalled: str = ""
    """For a running job that seems to get nowhere, a phrase such as "silent since 2024-05-06 08:00". Else empty."""
    started: float | None = None
    seconds: float | None = None
    """How long it lasted, if it is not running and its logs show both ends."""
    time: float | None = None
    """When it failed, or was last heard of."""
    last_active: float | None = field(default=None, compare=False)
    """For a running job, the last sign of life in any of its files."""
    is_live: bool = False
    """Whether it has not ended, and its logs are taken to tell of the present. Its times then run on to now."""
    is_excerpt: bool = False
    """Whether its logs were pasted, so that they say nothing of the present and no more of them will come."""
    clock_lag: float = field(default=0.0, compare=False)
    """How many seconds its logs' clock has been seen to be behind this machine's, as in another time zone."""
    output: tuple[str, ...] = ()
    """For a job that has not ended, the logs besides `main` that its own program has written to."""
    last_line: LastLine | None = None
    """For a job that has not ended, the newest of what it has logged."""
    modified: float | None = field(default=None, compare=False)
    """When the newest of its own logs was written. None if they were read from a copy whose times mean nothing."""
    settling_seconds: float = SETTLING_SECONDS
    """How long the logs must be quiet, once there is an outcome, before nothing more is expected."""
    sections: tuple[Section, ...] = ()
    """The titled sections of the main log."""
    survived: frozenset[LineRef] = frozenset()
    """The error lines that the job got past, and that are therefore shown as harmless."""
    line_caveats: Mapping[LineRef, str] = field(default_factory=dict)
    """Caveats to show beside single lines, such as "matched by time"."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """What is known about where and with what it ran, by name, such as {"node": "node-30"}."""
    traits: frozenset[tuple[str, str]] = frozenset()
    """What it may have in common with other failed jobs, as (verb, value) pairs such as ("ran on", "node-30")."""
    launch_folder: Path | None = field(default=None, compare=False)
    """The folder on this machine from which the paths in its logs start. None for a job from saved JSON."""
    unreadable: bool = False
    """Whether none of its own logs could be read. `notes` says why."""
    if_alive: "Job | None" = None
    """The verdict for a job that is seen to be alive, if only its output's ending in trouble says that it failed.

    A `JobReader` chooses between the two, so none of its jobs has this.
    """

    def cite(self, place: LineRef) -> str:
        """A line's reference as `file:line`.

        A pasted log's lines are numbered as in the file that holds it, so that file is what is cited.
        """
        file = self.files_by_log.get(place.log)
        return f"{file.path if file and file.is_pasted else place.log}:{self.number_shown(place)}"

    def number_shown(self, place: LineRef) -> int:
        """The number that a line has in its file, where several of a pasted log's may have run together."""
        file = self.files_by_log.get(place.log)
        return place.line - bisect_right(file.added_lines if file else (), place.line)

    def numbers_shown(self, lines: LogRange) -> tuple[int, int | None]:
        """The `number_shown` of a range's first line, and of its last if it has one."""
        first = self.number_shown(LineRef(lines.log, lines.first))
        return first, lines.last and self.number_shown(LineRef(lines.log, lines.last))

    @cached_property
    def files_by_log(self) -> Mapping[str, FileSummary]:
        return {file.log: file for file in self.files}

    def causes(self) -> Iterator[Cause]:
        """Every cause that was found, the job's own first."""
        if self.cause:
            yield self.cause
        yield from self.other_causes
        yield from (attempt.cause for attempt in self.attempts if attempt.cause)

    @property
    def unread(self) -> list[str]:
        """The notes that say what could not be read."""
        return [note for note in self.notes if self.unreadable or isinstance(note, Unread)]

    @property
    def is_only_prose(self) -> bool:
        """Whether a thread speaks of the job, and has none of its logs."""
        return self.prose is not None and not (self.main or self.attempts or self.related or self.records)

    @property
    def attempt_count(self) -> int:
        return len(self.attempts) + self.unlisted_attempts

    @property
    def tries(self) -> int:
        """How many attempts there have been at what the verdict is about: the job, its last float or one task."""
        focus = self.focus
        if focus is None or (not focus.task and self.episodes and focus.episode != len(self.episodes) - 1):
            return 0
        return max(attempt.number for attempt in self.siblings(focus))

    @property
    def grouped_causes(self) -> list[Cause]:
        """The causes by which the job is grouped with others: its own, and the first line of each counted kind."""
        return [*filter(None, [self.cause]), *(lines.first for lines in self.counted)]

    @property
    def lines_in_shared_logs(self) -> dict[str, tuple[int, ...]]:
        """The numbers of its own lines in each log that it shares with other jobs, by the log's name."""
        return {each.log: each.only for each in (*self.related, *self.records) if each.only is not None}

    @property
    def best_known_time(self) -> float | None:
        """Its last sign of life, or its `time` or, if its logs have no times, when they were last written."""
        return self.last_active or self.time or self.modified

    def lasted(self, since: float | None, now: float) -> float | None:
        """The whole seconds from a time in its logs until now. None unless it is live, and that time is past."""
        seconds = now - self.clock_lag - since if since and self.is_live else -1
        return int(seconds) if seconds >= 0 else None

    @property
    def whole_attempts(self) -> Sequence[Attempt]:
        """Its attempts if each is a start of the whole job, as after a requeue. Otherwise none."""
        return () if self.episodes or self.is_workflow else self.attempts

    @property
    def is_workflow(self) -> bool:
        """Whether it is a run that has started tasks."""
        return bool(self.unlisted_attempts or (self.attempts and self.attempts[0].task))

    @property
    def machine(self) -> str:
        """Its nodes or else its instance type. Empty if neither is known."""
        return self.facts.get("node") or self.facts.get("instance", "")

    @property
    def instance_type(self) -> str:
        """The first part of its fact "instance", which is worded as "TYPE in ZONE" if the zone is known."""
        return self.facts.get("instance", "").partition(" in ")[0]

    @property
    def zone(self) -> str:
        return self.facts.get("instance", "").partition(" in ")[2]

    @property
    def users(self) -> list[str]:
        """The name of the job's user if it is known, for redaction to replace."""
        return [self.facts["user"]] if "user" in self.facts else []

    @property
    def suspects_to_show(self) -> tuple[Cause, ...]:
        """The suspects that belong beside the verdict: all of them, unless logtui is sure of the cause."""
        is_sure = self.cause and self.cause.confidence is Confidence.HIGH and not self.cause.is_chosen
        return () if is_sure else self.suspects

    @cached_property
    def focus(self) -> Attempt | None:
        """The attempt that the verdict is about: the one with the cause, or else the latest that matters."""
        if self.cause:
            for attempt in self.attempts:
                if attempt.cause and attempt.cause.place == self.cause.place:
                    return attempt
        if self.outcome is Outcome.SUCCEEDED:
            # An attempt that works may leave no log. The one worth reading is then the last that failed.
            for attempt in reversed(self.notable_attempts):
                if attempt.log:
                    return attempt
        return self.notable_attempts[-1] if self.notable_attempts else None

    @property
    def notable_attempts(self) -> list[Attempt]:
        """The attempts worth listing, episode by episode: all but those of tasks that worked at once."""
        return self._attempts.notable

    def siblings(self, attempt: Attempt) -> list[Attempt]:
        """All attempts of the same episode or task, this one included."""
        return self.attempts_at(attempt.episode, attempt.task) or [attempt]

    def attempts_at(self, episode: int | None, task: str | None) -> list[Attempt]:
        """The notable attempts that have this episode and this task."""
        return self._attempts.by_episode_and_task.get((episode, task), [])

    @cached_property
    def _attempts(self) -> Attempts:
        return self.attempts if isinstance(self.attempts, Attempts) else Attempts(self.attempts)

    def attempt_label(self, attempt: Attempt) -> str:
        """The attempt's name for `--attempt`: its number, or "episode.number" where there are several episodes."""
        if attempt.episode is None or len(self.episodes) < 2:
            return str(attempt.number)
        return f"{attempt.episode + 1}.{attempt.number}"
