"""A run of tasks that may each be tried several times, whichever workflow manager ran it.

A system lists the tries that its log records, and says how to examine one. This module numbers them, makes an episode
of each task that ever failed, and builds the `Job`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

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
from logtui.verdict.ranking import Ranking

RecordT = TypeVar("RecordT")

_ID_SUFFIX_CHARACTERS = 4
"""How much of the end of its id is added to a task's name, to tell it from others of that name."""
_IGNORED_TASKS_NAMED = 3
_FINAL_ACTIVITIES = {Outcome.FAILED: TimelineActivity.FAILED, Outcome.SUCCEEDED: TimelineActivity.DONE}


class TaskTry(NamedTuple, Generic[RecordT]):
    """One try of one task, as the run's own log shows it."""

    record: RecordT
    """Whatever else the system knows of the try."""
    task: str
    """The task's id, which all of its tries share."""
    name: str
    outcome: Outcome
    run_log: ScannedLog | None
    """The run's log that the lines are in. None if only the try's own file shows it."""
    start_line: int | None
    failure_line: int | None = None
    stamp: str = ""
    """The timestamp of its start."""
    job_id: str = ""
    """The id of the scheduler's job that it ran as."""
    log: LogRange | None = None
    """Its own output, if that is known without examining it."""
    is_ignored: bool = False
    """Whether the run was told to go on without the task if it fails."""


class TryEvidence(NamedTuple):
    """What examining a try has shown."""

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


class TaskRun(Generic[RecordT]):
    """The tasks of one run that have failed, each of which is an episode. It holds until there is news of one."""

    def __init__(
        self,
        tries: Sequence[TaskTry[RecordT]],
        examine: Callable[[RecordT], TryEvidence],
        *,
        lists_every_try: bool,
        noun: str = "task",
    ) -> None:
        """`tries` are in the order of their starts, and `noun` goes before a task's name.

        Only the tries of tasks that have failed are given to `examine`, those that never recovered first. Unless
        `lists_every_try`, only those become attempts, and `tries` need have no others but the run's first.
        """
        self._tries = tries
        self._noun = noun
        self._lists_every_try = lists_every_try
        self._listed: dict[Outcome, tuple[Attempts, tuple[Episode, ...]]] = {}
        """The attempts and the episodes, by the outcome of the run that they were made for."""
        self._tasks: dict[str, list[TaskTry[RecordT]]] = defaultdict(list)
        for task_try in tries:
            self._tasks[task_try.task].append(task_try)
        ever_failed = {task_try.task for task_try in tries if task_try.outcome is Outcome.FAILED}
        self._episode_indexes = {
            task: index for index, task in enumerate(filter(ever_failed.__contains__, self._tasks))
        }
        gravest_first = sorted(self._episode_indexes, key=self._recovery)
        self._evidence = {
            task: [examine(task_try.record) for task_try in self._tasks[task]]
            for task in gravest_first[: limits.EXAMINED_TASKS]
        }

    def unrecovered(self) -> list[str]:
        """The tasks that failed, are not ignored and have not succeeded since. Those being tried again come last."""
        latest = (self._tasks[task][-1] for task in self._evidence)
        return [last.task for last in latest if last.outcome is not Outcome.SUCCEEDED and not last.is_ignored]

    def failed_for_good(self) -> list[str]:
        """Those of the `unrecovered` tasks that are not being tried again."""
        return [task for task in self.unrecovered() if self._tasks[task][-1].outcome is Outcome.FAILED]

    @cached_property
    def ignored(self) -> list[str]:
        """The tasks that failed, and that the run went on without."""
        return [task for task in self._episode_indexes if self._tasks[task][-1].is_ignored]

    def failed_tries(self, task: str) -> list[tuple[RecordT, Ranking]]:
        """The record of each failed try of a task, in order, with why it failed. None if it was not examined."""
        examined = zip(self._tasks[task], self._evidence.get(task, ()), strict=False)
        return [(task_try.record, evidence.ranking) for task_try, evidence in examined if evidence.ranking.cause]

    def latest_failures(self, tasks: Iterable[str]) -> list[Ranking]:
        """Why some tasks failed, each from its last try back. A task whose failure nothing explains comes last."""
        return explained_first(ranking for task in tasks for ranking in reversed(self._telling_failures(task)))

    def complete(
        self, job: Job, verdict: RunVerdict, main: ScannedLog | None, end_line: int | None, try_count: int
    ) -> Job:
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
            unlisted_attempts=max(0, try_count - len(attempts)),
            episodes=episodes,
            main=LogRange(main.name) if main else None,
            notes=(*job.notes, *self._notes()),
            timeline=self._timeline(verdict.outcome, end, ended_at) if end and ended_at else (),
            phase=job.phase if verdict.outcome is Outcome.RUNNING else None,
            time=ended_at,
        )

    def _telling_failures(self, task: str) -> list[Ranking]:
        """Why each try of a task failed, without those that nothing explains, unless that leaves none."""
        failures = [ranking for _, ranking in self.failed_tries(task)]
        return [each for each in failures if each.cause and not each.cause.is_unexplained] or failures

    def _recovery(self, task: str) -> tuple[bool, bool, bool]:
        """A sort key for the tasks that have failed: those that failed for good are first, the recovered last."""
        last = self._tasks[task][-1]
        return last.outcome is Outcome.SUCCEEDED, last.is_ignored, last.outcome is not Outcome.FAILED

    def _attempts(self, run_outcome: Outcome) -> Iterator[Attempt]:
        """An attempt for each try, numbered within its task."""
        numbers: Counter[str] = Counter()
        unexamined = TryEvidence()
        for task_try in self._tries:
            task, run_log = task_try.task, task_try.run_log
            if not (self._lists_every_try or task in self._episode_indexes):
                continue
            numbers[task] += 1
            evidence = self._evidence[task][numbers[task] - 1] if task in self._evidence else unexamined
            episode = self._episode_indexes.get(task)
            line = task_try.start_line or task_try.failure_line
            yield Attempt(
                numbers[task],
                _outcome_in_run(task_try.outcome, run_outcome),
                task=task,
                episode=episode,
                log=evidence.log or task_try.log,
                start=LineRef(run_log.name, task_try.start_line) if run_log and task_try.start_line else None,
                lines=(line, line) if line and episode is not None else None,
                details=evidence.details,
                time=None if episode is None else _start_time(task_try),
                cause=evidence.ranking.cause,
                job=evidence.job or (TaskJob(task_try.job_id) if task_try.job_id else None),
            )

    def _episodes(self, run_outcome: Outcome) -> Iterator[Episode]:
        names = {task: self._name_of(task) for task in self._episode_indexes}
        name_counts = Counter(names.values())
        for task, name in names.items():
            suffix = f" {task[-_ID_SUFFIX_CHARACTERS:]}" if name_counts[name] > 1 else ""
            outcome = _outcome_in_run(self._tasks[task][-1].outcome, run_outcome)
            yield Episode(f"{self._noun} {name}{suffix}", f"{task} · {self._describe_result(task)}", outcome)

    def _name_of(self, task: str) -> str:
        """The names under which a task was tried, joined by arrows, or its id if it has none."""
        return " → ".join(dict.fromkeys(task_try.name for task_try in self._tasks[task] if task_try.name)) or task

    def _describe_result(self, task: str) -> str:
        """A few words on how a task's tries have turned out."""
        tries = self._tasks[task]
        match tries[-1].outcome:
            case Outcome.SUCCEEDED:
                return f"recovered on try {len(tries)}"
            case Outcome.FAILED:
                causes = [ranking.cause for ranking in self._telling_failures(task) if ranking.cause]
                phrases = [
                    f"failed {formatting.count(len(tries), 'time')}",
                    "" if all(is_same_failure(cause, causes[0]) for cause in causes) else "not always the same way",
                    "ignored" if tries[-1].is_ignored else "",
                ]
                return ", ".join(filter(None, phrases))
        return f"try {len(tries)} has no result yet"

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
        """A point for the first try, and one for each retry of a task that failed. None if no try has a time."""
        first = list(islice(_points(self._tries, TimelineActivity.WORKING), 1))
        retries = (each for task in self._episode_indexes for each in self._tasks[task][1:])
        return first + sorted(_points(retries, TimelineActivity.WAITING)) if first else []


def explained_first(failures: Iterable[Ranking]) -> list[Ranking]:
    """The failures that have a cause, with those whose reason no line gives moved to the end."""
    with_cause = (ranking for ranking in failures if ranking.cause)
    return sorted(with_cause, key=lambda ranking: bool(ranking.cause and ranking.cause.is_unexplained))


def _outcome_in_run(outcome: Outcome, run_outcome: Outcome) -> Outcome:
    """A try's outcome. One with no result counts as running only while the run does."""
    return Outcome.UNKNOWN if outcome is Outcome.RUNNING and run_outcome is not Outcome.RUNNING else outcome


def _points(tries: Iterable[TaskTry[RecordT]], activity: TimelineActivity) -> Iterator[TimelinePoint]:
    for task_try in tries:
        if task_try.run_log and task_try.start_line and (time := _start_time(task_try)):
            yield TimelinePoint(time, activity, LineRef(task_try.run_log.name, task_try.start_line))


def _start_time(task_try: TaskTry[RecordT]) -> float | None:
    log = task_try.run_log
    return log.format.seconds(log.full_stamp(task_try.stamp)) if log and task_try.stamp else None
