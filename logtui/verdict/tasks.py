"""The tasks of a workflow's run that have failed: their attempts, their episodes, and why each attempt failed."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Generic, NamedTuple, Self, TypeVar

from logtui.logs.scanned_log import ScannedLog
from logtui.model import (
    Attempt,
    Attempts,
    Episode,
    Job,
    LineRef,
    LogRange,
    Outcome,
    Quote,
    TaskJob,
    TimelineActivity,
    TimelinePoint,
)
from logtui.support import formatting, limits
from logtui.verdict.explain import distinct_causes, is_same_failure
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import AttemptT, TaskLedger
from logtui.verdict.ranking import Ranking

LedgerT = TypeVar("LedgerT", bound=TaskLedger[Any])

_ID_SUFFIX_CHARACTERS = 4
"""How much of the end of its id is added to a task's name, to tell it from others of that name."""
_IGNORED_TASKS_NAMED = 3
_FINAL_ACTIVITIES = {Outcome.FAILED: TimelineActivity.FAILED, Outcome.SUCCEEDED: TimelineActivity.DONE}


class AttemptEvidence(NamedTuple):
    """What examining an attempt has shown."""

    ranking: Ranking = Ranking()
    """Why it failed, if it did."""
    log: LogRange | None = None
    job: TaskJob | None = None
    details: tuple[int, ...] = ()
    """The value for `Attempt.details`."""


class RunVerdict(NamedTuple):
    """How a run has turned out."""

    outcome: Outcome
    failures: Sequence[Ranking] = ()
    """What went wrong and was not got past. The first is the cause."""
    closing: Sequence[Quote] = ()
    """The lines with which the run, and the job around it, report the failure. They end the cause's chain."""
    trouble_seen: str = ""
    """For a run with no failures, a sentence on the trouble that its output shows all the same."""


class RunTasks(ABC, Generic[LedgerT, AttemptT]):
    """The attempts in a run's ledgers, with an episode for each task that has ever failed. Get one from `of`.

    Each system has a subclass, which can `examine` an attempt.
    """

    noun = "task"
    """What goes before a task's name."""

    def __init__(self, inputs: DiagnosisInput, ledgers: Mapping[ScannedLog, LedgerT]) -> None:
        self.inputs = inputs
        self.ledgers = ledgers
        self._listed: dict[Outcome, tuple[Attempts, tuple[Episode, ...]]] = {}
        """The attempts and the episodes, by the outcome of the run that they were made for."""

    @classmethod
    def of(
        cls, inputs: DiagnosisInput, ledgers: Mapping[ScannedLog, LedgerT], *, besides: Sequence[ScannedLog] = ()
    ) -> Self:
        """The tasks in some logs' ledgers. They are reused until a ledger has news, or another file has changed.

        `besides` are further logs whose growth says nothing of any task.
        """
        for ledger in ledgers.values():
            ledger.under_way()  # so that they are counted
        logs = [*ledgers, *besides]
        cache = inputs.cache_for(logs[0]) if logs else {}

        def state() -> object:
            return [ledger.news(log.last_scanned_line) for log, ledger in ledgers.items()], inputs.state_besides(logs)

        match cache.get(cls):
            case (earlier_state, cls() as tasks) if earlier_state == state():
                return tasks
        tasks = cls(inputs, ledgers)
        tasks._examine_failures()
        cache[cls] = state(), tasks  # examining may have opened more logs
        return tasks

    @abstractmethod
    def examine(self, attempt: AttemptT) -> AttemptEvidence:
        """An attempt's log and job and, if it failed, why. It is asked only about tasks that have failed."""

    @property
    @abstractmethod
    def implies_success(self) -> bool:
        """Whether the run has ended in such a way that an attempt with no end of its own must have succeeded."""

    def gather(self) -> dict[AttemptT, ScannedLog | None]:
        """The attempts in order, each with the log that its lines are in. None if only its own file shows it."""
        return {attempt: log for log, ledger in self.ledgers.items() for attempt in ledger.attempts}

    def output_of(self, attempt: AttemptT) -> LogRange | None:
        """An attempt's own output, if that is known without examining it."""
        return None

    @property
    def task_count(self) -> int:
        """How many tasks there have been, other than those that a ledger has forgotten."""
        return len(self._tasks) + TaskLedger.count_unread(list(self.ledgers.values()))[0]

    def unrecovered(self) -> list[str]:
        """The tasks that failed, are not ignored and have not succeeded since. Those being tried again come last."""
        latest = (self._tasks[task][-1] for task in self._evidence)
        return [last.task for last in latest if self._outcome(last) is not Outcome.SUCCEEDED and not last.is_ignored]

    def failed_for_good(self) -> list[str]:
        """Those of the `unrecovered` tasks that are not being tried again."""
        return [task for task in self.unrecovered() if self._tasks[task][-1].outcome is Outcome.FAILED]

    @cached_property
    def ignored(self) -> list[str]:
        """The tasks that failed, and that the run went on without."""
        return [task for task in self._episode_indexes if self._tasks[task][-1].is_ignored]

    def failed_attempts(self, task: str) -> list[tuple[AttemptT, Ranking]]:
        """Each failed attempt at a task, in order, with why it failed. Empty if the task was not examined."""
        examined = zip(self._tasks[task], self._evidence.get(task, ()), strict=False)
        return [(attempt, evidence.ranking) for attempt, evidence in examined if evidence.ranking.cause]

    def latest_failures(self, tasks: Iterable[str]) -> list[Ranking]:
        """Why some tasks failed, each from its last attempt back. A task whose failure nothing explains comes last."""
        return explained_first(ranking for task in tasks for ranking in reversed(self._telling_failures(task)))

    def complete(self, job: Job, verdict: RunVerdict, main: ScannedLog | None, end_line: int | None) -> Job:
        """Fill in a job that has its id, facts, notes and phase. The run ends at `end_line` of `main`, if it has."""
        if verdict.outcome not in self._listed:
            self._listed[verdict.outcome] = (
                Attempts(self._attempts(verdict.outcome)),
                tuple(self._episodes(verdict.outcome)),
            )
        attempts, episodes = self._listed[verdict.outcome]
        causes = [ranking.cause for ranking in verdict.failures if ranking.cause]
        suspects = min(verdict.failures, key=lambda ranking: ranking.cause is None, default=Ranking()).suspects
        cause = causes[0] if causes else None
        if cause:
            closing = (quote for quote in verdict.closing if quote.place != cause.place)
            cause = replace(cause, chain=tuple(dict.fromkeys([*cause.chain, *closing])))
        trouble_seen = self._trouble_seen() or verdict.trouble_seen
        end = LineRef(main.name, end_line or main.last_scanned_line) if main else None
        ended_at = main.time_near(end.line) if main and end else None
        return replace(
            job,
            outcome=verdict.outcome,
            cause=cause,
            other_causes=distinct_causes(causes, besides=causes[0]) if causes else (),
            suspects=suspects,
            trouble_seen="" if cause or verdict.outcome is Outcome.SUCCEEDED else trouble_seen,
            attempts=attempts,
            unlisted_attempts=self._attempt_count() - len(attempts),
            episodes=episodes,
            main=LogRange(main.name) if main else None,
            notes=(*job.notes, *self._notes()),
            timeline=self._timeline(verdict.outcome, end, ended_at) if end and ended_at else (),
            phase=job.phase if verdict.outcome is Outcome.RUNNING else None,
            time=ended_at,
        )

    def _examine_failures(self) -> None:
        """Sort the attempts by task, and examine those of the tasks that have failed, the unrecovered first."""
        self.logs = self.gather()
        """The log that each attempt's lines are in."""
        self._gathered_from = sum(ledger.kept_count for ledger in self.ledgers.values())
        self._tasks: dict[str, list[AttemptT]] = defaultdict(list)
        for attempt in self.logs:
            self._tasks[attempt.task].append(attempt)
        for attempts in self._tasks.values():
            if (last := attempts[-1]).is_retried:  # the retry has not begun, or the log does not show it
                attempts.append(type(last)(last.task, "", last.name))
                self.logs[attempts[-1]] = self.logs[last]
        ever_failed = {attempt.task for attempt in self.logs if attempt.outcome is Outcome.FAILED}
        self._episode_indexes = {
            task: index for index, task in enumerate(filter(ever_failed.__contains__, self._tasks))
        }
        gravest_first = sorted(self._episode_indexes, key=self._recovery)[: limits.EXAMINED_TASKS]
        self._evidence = {task: list(map(self.examine, self._tasks[task])) for task in gravest_first}

    def _attempt_count(self) -> int:
        ledgers = list(self.ledgers.values())
        not_gathered = sum(ledger.recorded_count for ledger in ledgers) - self._gathered_from
        return len(self.logs) + not_gathered + TaskLedger.count_unread(ledgers)[1]

    def _outcome(self, attempt: AttemptT, run_outcome: Outcome = Outcome.RUNNING) -> Outcome:
        """An attempt's outcome. One with no end has succeeded if the run got past it, and runs only while that does."""
        if attempt.ended:
            return attempt.outcome
        if self.implies_success or attempt is not self._tasks[attempt.task][-1]:
            return Outcome.SUCCEEDED
        return Outcome.RUNNING if run_outcome is Outcome.RUNNING else Outcome.UNKNOWN

    def _telling_failures(self, task: str) -> list[Ranking]:
        """Why each attempt at a task failed, without those that nothing explains, unless that leaves none."""
        failures = [ranking for _, ranking in self.failed_attempts(task)]
        return [each for each in failures if each.cause and not each.cause.is_unexplained] or failures

    def _recovery(self, task: str) -> tuple[bool, bool, bool]:
        """A sort key for the tasks that have failed: those that failed for good are first, the recovered last."""
        last = self._tasks[task][-1]
        return self._outcome(last) is Outcome.SUCCEEDED, last.is_ignored, last.outcome is not Outcome.FAILED

    def _attempts(self, run_outcome: Outcome) -> Iterator[Attempt]:
        """The attempts that are to be listed, each numbered within its task."""
        lists_all = all(ledger.lists_all for ledger in self.ledgers.values())
        numbers: Counter[str] = Counter()
        unexamined = AttemptEvidence()
        for attempt, log in self.logs.items():
            task, start = attempt.task, attempt.start
            episode = self._episode_indexes.get(task)
            if episode is None and not lists_all:
                continue
            numbers[task] += 1
            evidence = self._evidence[task][numbers[task] - 1] if task in self._evidence else unexamined
            line = start.line if start else attempt.failure_line
            yield Attempt(
                numbers[task],
                self._outcome(attempt, run_outcome),
                task=task,
                episode=episode,
                log=evidence.log or self.output_of(attempt),
                start=LineRef(log.name, start.line) if log and start else None,
                lines=(line, line) if line and episode is not None else None,
                details=evidence.details,
                time=None if episode is None else self._start_time(attempt),
                cause=evidence.ranking.cause,
                job=evidence.job or (TaskJob(attempt.job_id) if attempt.job_id else None),
            )

    def _episodes(self, run_outcome: Outcome) -> Iterator[Episode]:
        names = {task: self._name_of(task) for task in self._episode_indexes}
        name_counts = Counter(names.values())
        for task, name in names.items():
            suffix = f" {task[-_ID_SUFFIX_CHARACTERS:]}" if name_counts[name] > 1 else ""
            outcome = self._outcome(self._tasks[task][-1], run_outcome)
            yield Episode(f"{self.noun} {name}{suffix}", f"{task} · {self._describe_result(task)}", outcome)

    def _name_of(self, task: str) -> str:
        """The names under which a task was tried, joined by arrows, or its id if it has none."""
        return " → ".join(dict.fromkeys(attempt.name for attempt in self._tasks[task] if attempt.name)) or task

    def _describe_result(self, task: str) -> str:
        """A few words on how the attempts at a task have turned out."""
        attempts = self._tasks[task]
        match self._outcome(attempts[-1]):
            case Outcome.SUCCEEDED:
                return f"recovered on try {len(attempts)}"
            case Outcome.FAILED:
                causes = [ranking.cause for ranking in self._telling_failures(task) if ranking.cause]
                phrases = [
                    f"failed {formatting.count(len(attempts), 'time')}",
                    "" if all(is_same_failure(cause, causes[0]) for cause in causes) else "not always the same way",
                    "ignored" if attempts[-1].is_ignored else "",
                ]
                return ", ".join(filter(None, phrases))
        return f"try {len(attempts)} has no result yet"

    def _trouble_seen(self) -> str:
        """A sentence on the tasks that failed, for a run that has got past them."""
        if not self._episode_indexes:
            return ""
        how = "failed" if self.ignored else "failed at first"
        return f"{formatting.count(len(self._episode_indexes), 'task')} {how}; the run went on"

    def _notes(self) -> Iterator[str]:
        if ignored := self.ignored:
            names = formatting.listing([self._name_of(task) for task in ignored], _IGNORED_TASKS_NAMED)
            yield f"The run ignored the failure of {formatting.count(len(ignored), 'task')}: {names}"
        examined, failed = len(self._evidence), len(self._episode_indexes)
        if examined < failed:
            yield f"Causes were sought for {examined:,} of the {failed:,} tasks that failed"

    def _timeline(self, outcome: Outcome, end: LineRef, ended_at: float) -> tuple[TimelinePoint, ...]:
        last = TimelinePoint(ended_at, _FINAL_ACTIVITIES.get(outcome, TimelineActivity.WORKING), end)
        return (*self._start_points, last) if self._start_points else ()

    @cached_property
    def _start_points(self) -> list[TimelinePoint]:
        """A point for the first attempt, and one for each retry of a task that failed. Empty if none has a time."""
        first = list(islice(self._points(self.logs, TimelineActivity.WORKING), 1))
        retries = (each for task in self._episode_indexes for each in self._tasks[task][1:])
        return first + sorted(self._points(retries, TimelineActivity.WAITING)) if first else []

    def _points(self, attempts: Iterable[AttemptT], activity: TimelineActivity) -> Iterator[TimelinePoint]:
        for attempt in attempts:
            if (log := self.logs[attempt]) and attempt.start and (time := self._start_time(attempt)):
                yield TimelinePoint(time, activity, LineRef(log.name, attempt.start.line))

    def _start_time(self, attempt: AttemptT) -> float | None:
        log, start = self.logs[attempt], attempt.start
        return log.format.seconds(log.full_stamp(start.stamp)) if log and start and start.stamp else None


def explained_first(failures: Iterable[Ranking]) -> list[Ranking]:
    """The failures that have a cause, with those whose reason no line gives moved to the end."""
    with_cause = (ranking for ranking in failures if ranking.cause)
    return sorted(with_cause, key=lambda ranking: bool(ranking.cause and ranking.cause.is_unexplained))
