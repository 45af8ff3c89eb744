"""The tasks of a workflow's run that have failed: their attempts, their episodes, and why each attempt failed."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, Generic, NamedTuple, Self, TypeVar

from logtui.logs.scanned_log import ScannedLog
from logtui.model import (
    Attempt,
    Attempts,
    Episode,
    LineRef,
    LogRange,
    Outcome,
    TaskJob,
    TimelineActivity,
    TimelinePoint,
)
from logtui.next_step import Need
from logtui.support import formatting, limits
from logtui.support.clock import seconds_between
from logtui.verdict.explain import is_same_failure
from logtui.verdict.facts import AttemptFacts, JobFacts, Retries, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import AttemptT, TaskEvent, TaskLedger, resources_in
from logtui.verdict.ranking import Ranking
from logtui.verdict.segments import Segment

LedgerT = TypeVar("LedgerT", bound=TaskLedger[Any])

_ID_SUFFIX_CHARACTERS = 4
"""How much of the end of its id is added to a task's name, to tell it from others of that name."""
_IGNORED_TASKS_NAMED = 3
_OPENING_LINES = 30


class AttemptEvidence(NamedTuple):
    """What examining an attempt has shown."""

    ranking: Ranking = Ranking()
    """Why it failed, if it did."""
    log: LogRange | None = None
    job: TaskJob | None = None
    details: tuple[int, ...] = ()
    """The lines of the run's log for `Attempt.details`."""


class RunTasks(ABC, Generic[LedgerT, AttemptT]):
    """The attempts in a run's ledgers, with an episode for each task that has ever failed. Get one from `of`.

    Each system has a subclass, which can `examine` an attempt.
    """

    system: str
    """The name of the system, in whose terms the advice is."""
    noun = "task"
    """What goes before a task's name."""

    def __init__(self, inputs: DiagnosisInput, ledgers: Mapping[ScannedLog, LedgerT]) -> None:
        self.inputs = inputs
        self.ledgers = ledgers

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
    def implies_success(self) -> bool:
        """Whether the run has ended in such a way that an attempt with no end of its own must have succeeded."""
        return False

    def requests_of(self, attempt: AttemptT, need: Need | None) -> Mapping[str, str]:
        """The values for the system's terms: an attempt's name, and what it asked for."""
        return {"task": attempt.name, **resources_in(attempt.start.resources if attempt.start else "")}

    def gather(self) -> dict[AttemptT, ScannedLog | None]:
        """The attempts in order, each with the log that its lines are in. None if only its own file shows it."""
        return {attempt: log for log, ledger in self.ledgers.items() for attempt in ledger.attempts}

    def output_of(self, attempt: AttemptT) -> LogRange | None:
        """An attempt's own output, if that is known without examining it."""
        return None

    def times_of(self, attempt: AttemptT) -> tuple[float | None, float | None]:
        """When an attempt was started, and how many seconds later it had ended."""
        started = self._time_of(attempt, attempt.start)
        return started, seconds_between(started, self._time_of(attempt, attempt.ended))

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

    def added_to(
        self, facts: JobFacts, run: Statement, output: Sequence[Segment], main: ScannedLog | None, end_line: int | None
    ) -> JobFacts:
        """Some facts on a job, with its tasks, its run's own statement and what it printed after the run's last work.

        `main` is the run's log, in which the run ends at `end_line` if it has ended.
        """
        end = LineRef(main.name, end_line or main.last_scanned_line) if main else None
        time = main.time_near(end.line) if main and end else None
        started = self._launch_time(main) if main else None
        phase = run.phase and replace(run.phase, since=started)
        notes = [*run.notes, *self._notes()]
        run = run._replace(time=time, phase=phase, trouble_seen=self._trouble_seen(), notes=notes)
        return facts._replace(
            attempts=[AttemptFacts([run], output)],
            started=started,
            retries=self._retries,
            unlisted_attempts=self._attempt_count() - len(self._retries.attempts),
            main=LogRange(main.name) if main else None,
            timeline=self._timeline if time else (),
            timeline_end=(time, end) if time and end else None,
        )

    def _launch_time(self, main: ScannedLog) -> float | None:
        """When the run began: the first time in its part of the log, or else that of its first task."""
        first = max(self.ledgers[main].first_line, main.index.first)
        opening = range(first, min(first + _OPENING_LINES, main.last_scanned_line + 1))
        first_task = (point.time for point in self._timeline[:1])
        return next(filter(None, chain(map(main.seconds, opening), first_task)), None)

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
        self._evidence = {task: list(map(self._examined, self._tasks[task])) for task in gravest_first}

    def _examined(self, attempt: AttemptT) -> AttemptEvidence:
        evidence = self.examine(attempt)
        if (cause := evidence.ranking.cause) is None or cause.want is None:
            return evidence
        terms, requests = self.inputs.rulebook.terms_of(self.system), self.requests_of(attempt, cause.want.need)
        return evidence._replace(ranking=evidence.ranking.in_terms(terms, requests))

    def _attempt_count(self) -> int:
        ledgers = list(self.ledgers.values())
        not_gathered = sum(ledger.recorded_count for ledger in ledgers) - self._gathered_from
        return len(self.logs) + not_gathered + TaskLedger.count_unread(ledgers)[1]

    def _outcome(self, attempt: AttemptT) -> Outcome:
        """An attempt's outcome. One with no end of its own has succeeded if the run has got past it."""
        is_past = self.implies_success or attempt is not self._tasks[attempt.task][-1]
        return Outcome.SUCCEEDED if is_past and not attempt.ended else attempt.outcome

    def _telling_failures(self, task: str) -> list[Ranking]:
        """Why each attempt at a task failed, without those that nothing explains, unless that leaves none."""
        failures = [ranking for _, ranking in self.failed_attempts(task)]
        return [each for each in failures if each.cause and not each.cause.is_unexplained] or failures

    def _recovery(self, task: str) -> tuple[bool, bool, bool]:
        """A sort key for the tasks that have failed: those that failed for good are first, the recovered last."""
        last = self._tasks[task][-1]
        return self._outcome(last) is Outcome.SUCCEEDED, last.is_ignored, last.outcome is not Outcome.FAILED

    @cached_property
    def _retries(self) -> Retries:
        return Retries(Attempts(self._attempts()), tuple(self._episodes()))

    def _attempts(self) -> Iterator[Attempt]:
        """The attempts that are to be listed, each numbered within its task."""
        lists_all = all(ledger.lists_all for ledger in self.ledgers.values())
        counts: Counter[str] = Counter()
        numbers: Counter[str] = Counter()
        unexamined = AttemptEvidence()
        for attempt, log in self.logs.items():
            task, start = attempt.task, attempt.start
            episode = self._episode_indexes.get(task)
            if episode is None and not lists_all:
                continue
            counts[task] += 1
            numbers[task] = attempt.number or numbers[task] + 1
            evidence = self._evidence[task][counts[task] - 1] if task in self._evidence else unexamined
            line = start.line if start else attempt.failure_line
            started, seconds = self.times_of(attempt)
            yield Attempt(
                numbers[task],
                self._outcome(attempt),
                task=task,
                id=attempt.id,
                episode=episode,
                log=evidence.log or self.output_of(attempt),
                start=LineRef(log.name, start.line) if log and start else None,
                lines=(line, line) if line and episode is not None else None,
                details=tuple(LineRef(log.name, line) for line in evidence.details) if log else (),
                time=started,
                seconds=seconds,
                machine=attempt.started.machine if attempt.started else "",
                resources=resources_in(start.resources) if start and episode is not None else {},
                cause=evidence.ranking.cause,
                job=evidence.job or (TaskJob(attempt.job_id) if attempt.job_id else None),
            )

    def _episodes(self) -> Iterator[Episode]:
        names = {task: self._name_of(task) for task in self._episode_indexes}
        name_counts = Counter(names.values())
        for task, name in names.items():
            suffix = f" {task[-_ID_SUFFIX_CHARACTERS:]}" if name_counts[name] > 1 else ""
            attempts, result = self._tasks[task], self._describe_result(task)
            (started, _), (last_started, last_seconds) = self.times_of(attempts[0]), self.times_of(attempts[-1])
            ended = last_started + last_seconds if last_started and last_seconds is not None else None
            latest_id = next((each.id for each in reversed(attempts) if each.key), task)
            yield Episode(
                f"{self.noun} {name}{suffix}",
                result if latest_id == name else f"{latest_id} · {result}",
                self._outcome(attempts[-1]),
                label=name + suffix,
                result=result,
                time=started,
                seconds=seconds_between(started, ended),
            )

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

    @cached_property
    def _timeline(self) -> list[TimelinePoint]:
        """A point for the first attempt, and one for each retry of a task that failed. Empty if none has a time."""
        first = next(filter(None, (self._point(each, TimelineActivity.WORKING) for each in self.logs)), None)
        retries = (
            self._point(attempt, TimelineActivity.RETRYING, f"try {number}")
            for task in self._episode_indexes
            for number, attempt in enumerate(self._tasks[task][1:], 2)
        )
        return [first, *sorted(filter(None, retries))] if first else []

    def _point(self, attempt: AttemptT, activity: TimelineActivity, label: str = "") -> TimelinePoint | None:
        if (log := self.logs[attempt]) and attempt.start and (time := self._time_of(attempt, attempt.start)):
            return TimelinePoint(time, activity, LineRef(log.name, attempt.start.line), label)
        return None

    def _time_of(self, attempt: AttemptT, event: TaskEvent | None) -> float | None:
        log = self.logs[attempt]
        return log.format.seconds(log.full_stamp(event.stamp)) if log and event and event.stamp else None


def explained_first(failures: Iterable[Ranking]) -> list[Ranking]:
    """The failures that have a cause, with those whose reason no line gives moved to the end."""
    with_cause = (ranking for ranking in failures if ranking.cause)
    return sorted(with_cause, key=lambda ranking: bool(ranking.cause and ranking.cause.is_unexplained))
