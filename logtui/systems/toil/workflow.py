"""What happened in one run of a workflow: its outcome, its attempts, its causes and its timeline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logtui import formatting
from logtui.diagnosis.explain import distinct_causes, is_same_failure
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.ranking import Ranking
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Attempt, Cause, Episode, LineRef, Outcome, TimelineActivity, TimelinePoint
from logtui.systems.toil.collector import TaskCollector
from logtui.systems.toil.crash import leader_crash
from logtui.systems.toil.leaders import TryWithLogs, group_by_task, oldest_first
from logtui.systems.toil.tasks import all_tries, why_failed
from logtui.text.timestamps import epoch_seconds

_MOST_EXPLAINED_TASKS = 1000
"""The most failed tasks whose causes are sought, since explaining a try means reading its log again."""
_ID_SUFFIX_CHARACTERS = 4
"""How much of the end of its id is added to a task's name, to tell it from others of that name."""
_FINAL_ACTIVITIES = {Outcome.FAILED: TimelineActivity.FAILED, Outcome.SUCCEEDED: TimelineActivity.DONE}


class WorkflowRun:
    """One run of a workflow, with its restarts, as its logs show it now. Each task with a failed try is an episode."""

    def __init__(self, inputs: DiagnosisInput, leaders: Sequence[ScannedLog]) -> None:
        self._records = all_tries(inputs, leaders)
        self._records_by_task = group_by_task(self._records)
        self._restarts = max((record.restarts for record in self._records), default=0)
        self._latest_leader = oldest_first(leaders)[-1] if leaders else None
        self._ending = self._latest_leader.collector_as(TaskCollector).ending if self._latest_leader else None
        """The line of the latest leader log that says how the workflow ended."""
        self._crash = self._find_crash(leaders)
        self.outcome = self._outcome()

        tasks = self._records_by_task
        failed_tasks = [task for task, records in tasks.items() if any(record.failed for record in records)]
        self._episode_indexes = {task: index for index, task in enumerate(failed_tasks)}
        unrecovered_first = sorted(failed_tasks, key=lambda task: not tasks[task][-1].failed)
        self._explained_tasks = set(unrecovered_first[:_MOST_EXPLAINED_TASKS])

        self._rankings = {
            record: why_failed(inputs, record)
            for record in self._records
            if record.failed and record.task_try.task in self._explained_tasks
        }
        self.attempts = list(self._attempts())
        self._episode_attempts: dict[str, list[Attempt]] = {task: [] for task in failed_tasks}
        """The attempts of each task that has failed at least once."""
        for attempt in self.attempts:
            if attempt.task in self._episode_attempts:
                self._episode_attempts[attempt.task].append(attempt)

    @property
    def task_count(self) -> int:
        return len(self._records_by_task)

    def causes(self) -> tuple[Ranking, tuple[Cause, ...]]:
        """The run's cause with its suspects, and whatever else went wrong in tasks that never recovered.

        The cause is the leader's crash, or else the first failure of such a task.
        """
        if self.outcome is Outcome.SUCCEEDED:
            return Ranking(), ()
        rankings = [self._crash] if self._crash else []
        for task in self._unrecovered_tasks():
            rankings += self._failures_of(task)
        explained = [(ranking, ranking.cause) for ranking in rankings if ranking.cause]
        if not explained:
            return Ranking(), ()
        # Of an excerpt's failures, prefer one whose reason was not cut off.
        explained.sort(key=lambda each: each[1].is_unexplained)
        ranking, cause = explained[0]
        other_causes = distinct_causes((other for _, other in explained), besides=cause)
        if self._latest_leader and self._ending and not self._crash:
            cause = replace(cause, chain=(*cause.chain, self._latest_leader.quote(self._ending.line)))
        return ranking._replace(cause=cause), other_causes

    def trouble_seen(self) -> str:
        """A sentence on the tasks that failed, for a run that has got past them."""
        if self.outcome is Outcome.SUCCEEDED or not self._episode_indexes:
            return ""
        return f"{formatting.count(len(self._episode_indexes), 'task')} failed at first; the run went on"

    def episodes(self) -> Iterator[Episode]:
        """An episode for each task that has failed at least once."""
        names = {task: self._task_name(task) for task in self._episode_attempts}
        name_counts = Counter(names.values())
        for task, attempts in self._episode_attempts.items():
            name = names[task]
            if name_counts[name] > 1:
                name = f"{name} {task[-_ID_SUFFIX_CHARACTERS:]}"
            yield Episode(f"task {name}", f"{task} · {_describe_result(attempts)}", attempts[-1].outcome)

    def notes(self, cause: Cause | None) -> Iterator[str]:
        """What the user should know beside the run's cause."""
        if not self._latest_leader:
            yield "There is no leader log, so how the run ended is unknown"
        elif self._restarts or self._latest_leader.collector_as(TaskCollector).restarts:
            yield "The run was restarted"
        if cause and (lost := self._lost_chained_attempt()):
            where = f"it is at {cause.place.log}:{cause.place.line}" if lost.number > 1 else "it is in an earlier log"
            yield f"The NoSuchFileException comes of restarting a chained job and hides the first failure; {where}"
        failed_tasks = len(self._episode_indexes)
        if len(self._explained_tasks) < failed_tasks:
            yield f"Causes were sought for {_MOST_EXPLAINED_TASKS:,} of the {failed_tasks:,} tasks that failed"

    def timeline(self, main: ScannedLog) -> Iterator[TimelinePoint]:
        """A point for the first try, one for each retry, and one for the end. There are none in a log with no times."""
        points = (TimelinePoint(a.time, TimelineActivity.WORKING, a.start) for a in self.attempts if a.time and a.start)
        first_point = next(points, None)
        if first_point is None or not (ended_at := end_time(main)):
            return
        yield first_point
        for attempt in self.attempts:
            if attempt.number > 1 and attempt.time and attempt.start:
                yield TimelinePoint(attempt.time, TimelineActivity.WAITING, attempt.start)
        activity = _FINAL_ACTIVITIES.get(self.outcome, TimelineActivity.WORKING)
        yield TimelinePoint(ended_at, activity, LineRef(main.name, _end_line(main)))

    def _find_crash(self, leaders: Sequence[ScannedLog]) -> Ranking | None:
        """Why a leader died, if one did. What stopped a leader before a restart no longer matters."""
        with_tries = {record.leader for record in self._records}
        since_restart = {record.leader for record in self._records if record.restarts == self._restarts}
        outdated = with_tries - since_restart
        for leader in leaders:
            if leader not in outdated and (crash := leader_crash(leader)):
                return crash
        return None

    def _outcome(self) -> Outcome:
        if not self._latest_leader:
            return Outcome.UNKNOWN
        if self._crash:
            return Outcome.FAILED
        if not self._ending:
            has_stopped_short = self._latest_leader.collector_as(TaskCollector).has_stopped_short
            return Outcome.FAILED if has_stopped_short else Outcome.RUNNING
        return Outcome.SUCCEEDED if "successfully" in self._ending.entry.message else Outcome.FAILED

    def _attempts(self) -> Iterator[Attempt]:
        """An attempt for each try, in the order of issue, numbered within its task."""
        numbers: dict[str, int] = {}
        for record in self._records:
            task_try = record.task_try
            task = task_try.task
            number = numbers[task] = numbers.get(task, 0) + 1
            line = task_try.issue_line or task_try.failure_line
            leader = record.leader
            yield Attempt(
                number,
                self._outcome_of(record, is_last=number == len(self._records_by_task[task])),
                task=task,
                episode=self._episode_indexes.get(task),
                log=record.worker_log(),
                start=LineRef(leader.name, task_try.issue_line) if leader and task_try.issue_line else None,
                lines=(line, line) if line and task in self._episode_indexes else None,
                time=epoch_seconds(task_try.stamp) if task_try.stamp else None,
                cause=self._rankings.get(record, Ranking()).cause,
            )

    def _outcome_of(self, record: TryWithLogs, *, is_last: bool) -> Outcome:
        """The outcome of one try. Success has no line of its own, so a try succeeded if the run got past it."""
        if record.failed:
            return Outcome.FAILED
        if not is_last or not self._latest_leader or self._ending:
            return Outcome.SUCCEEDED
        return Outcome.RUNNING if self.outcome is Outcome.RUNNING else Outcome.UNKNOWN

    def _unrecovered_tasks(self) -> list[str]:
        """The tasks that failed and have not succeeded since. Those whose latest try has no result yet come last."""
        outcomes = {task: attempts[-1].outcome for task, attempts in self._episode_attempts.items()}
        unrecovered = [task for task, outcome in outcomes.items() if outcome is not Outcome.SUCCEEDED]
        return sorted(unrecovered, key=lambda task: outcomes[task] is not Outcome.FAILED)

    def _failures_of(self, task: str) -> list[Ranking]:
        """Why each of a task's tries failed, with the one that matters most first.

        That is the first failure since the last restart, unless a retry may have cured it or restarting caused it.
        """

        def order(record: TryWithLogs) -> tuple[bool, int, bool]:
            cause = self._rankings[record].cause
            got_more_resources = record.task_try.got_more_resources or record.ending.task_try.got_more_resources
            is_curable = bool(cause and cause.retry_helps) or got_more_resources
            return bool(cause and cause.hides_earlier), -record.restarts, is_curable

        failed = [record for record in self._records_by_task[task] if record in self._rankings]
        return [self._rankings[record] for record in sorted(failed, key=order)]

    def _task_name(self, task: str) -> str:
        """The names under which a task was tried, joined by arrows, or its id if it has none."""
        names = [record.task_try.name for record in self._records_by_task[task] if record.task_try.name]
        return " → ".join(dict.fromkeys(names)) or task

    def _lost_chained_attempt(self) -> Attempt | None:
        """The first attempt that failed only because a chained task cannot be restarted."""
        for attempt in self.attempts:
            if attempt.cause and attempt.cause.hides_earlier:
                return attempt
        return None


def end_time(leader: ScannedLog) -> float | None:
    """When the workflow ended or, if it has not, when the leader last wrote."""
    return leader.time_near(_end_line(leader))


def _end_line(leader: ScannedLog) -> int:
    """The line that says how the workflow ended, or else the log's last.

    The two differ because the leader goes on to repeat workers' logs, with their earlier times.
    """
    ending = leader.collector_as(TaskCollector).ending
    return ending.line if ending else leader.last_scanned_line


def _describe_result(attempts: Sequence[Attempt]) -> str:
    """A few words on how a task's tries have turned out."""
    match attempts[-1].outcome:
        case Outcome.SUCCEEDED:
            return f"recovered on try {len(attempts)}"
        case Outcome.FAILED:
            failed = f"failed {formatting.count(len(attempts), 'time')}"
            causes = [attempt.cause for attempt in attempts if attempt.cause]
            is_always_the_same = all(is_same_failure(cause, causes[0]) for cause in causes)
            return failed if is_always_the_same else f"{failed}, not always the same way"
    return f"try {len(attempts)} has no result yet"
