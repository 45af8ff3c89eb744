"""What happened in one run of a workflow: its outcome, its tries and its causes."""

from collections.abc import Iterator, Sequence
from functools import partial

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, Outcome
from logtui.systems.toil.collector import TaskCollector
from logtui.systems.toil.crash import leader_crash
from logtui.systems.toil.leaders import TryWithLogs, count_set_aside, oldest_first
from logtui.systems.toil.tasks import all_tries, scheduler_job, why_failed
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Ranking
from logtui.verdict.tasks import RunVerdict, TaskRun, TaskTry, TryEvidence, explained_first


class _TrackedTasks:
    """The tasks that a workflow's logs track, and the order of those logs. It holds until a collector has news."""

    def __init__(self, inputs: DiagnosisInput, leaders: Sequence[ScannedLog]) -> None:
        records = all_tries(inputs, leaders)
        self.try_count = len(records)
        self.restarts = max((record.restarts for record in records), default=0)
        self.latest_leader = oldest_first(leaders)[-1] if leaders else None
        since_restart = {record.leader for record in records if record.restarts == self.restarts}
        self.outdated_leaders = {record.leader for record in records} - since_restart
        """The logs whose tries all came before the last restart."""
        last_records = {record.task_try.task: record for record in records}
        self.task_count = len(last_records)
        is_running = self.latest_leader is not None and not self.latest_leader.collector_as(TaskCollector).ending
        tries = [
            _task_try(record, may_be_running=is_running and record is last_records[record.task_try.task])
            for record in records
        ]
        self.tasks = TaskRun(tries, partial(_examine, inputs), lists_every_try=inputs.lists_every_try)


class WorkflowRun:
    """One run of a workflow, with its restarts, as its logs show it now."""

    def __init__(self, inputs: DiagnosisInput, leaders: Sequence[ScannedLog]) -> None:
        tracked = inputs.carried_forward(leaders, list(map(_news, leaders)), partial(_TrackedTasks, inputs, leaders))
        self.tasks = tracked.tasks
        other_tasks, other_tries = count_set_aside(leaders)
        self.task_count, self.try_count = tracked.task_count + other_tasks, tracked.try_count + other_tries
        self._restarts = tracked.restarts
        self._latest_leader = tracked.latest_leader
        self._ending = self._latest_leader.collector_as(TaskCollector).ending if self._latest_leader else None
        """The line of the latest leader log that says how the workflow ended."""
        # What stopped a leader before a restart no longer matters.
        crashes = (leader_crash(leader) for leader in leaders if leader not in tracked.outdated_leaders)
        self._crash = next(filter(None, crashes), None)
        self._outcome = self._find_outcome()

    def verdict(self) -> RunVerdict:
        """The run's outcome, and its cause: the leader's crash, or else the first failure of an unrecovered task."""
        if self._outcome is Outcome.SUCCEEDED:
            return RunVerdict(self._outcome)
        failures = [self._crash] if self._crash else []
        for task in self.tasks.unrecovered():
            failures += [ranking for _, ranking in sorted(self.tasks.failed_tries(task), key=_precedence)]
        leader, ending = self._latest_leader, self._ending
        closing = [leader.quote(ending.line)] if leader and ending and not self._crash else []
        # Of an excerpt's failures, one whose reason was not cut off is preferred.
        return RunVerdict(self._outcome, explained_first(failures), closing)

    def notes(self, job: Job) -> Iterator[str]:
        """What the user should know beside the run's cause."""
        if not self._latest_leader:
            yield "There is no leader log, so how the run ended is unknown"
        elif self._restarts or self._latest_leader.collector_as(TaskCollector).restarts:
            yield "The run was restarted"
        lost = (attempt for attempt in job.attempts if attempt.cause and attempt.cause.hides_earlier)
        if job.cause and (attempt := next(lost, None)):
            place = job.cause.place
            where = f"it is at {place.log}:{place.line}" if attempt.number > 1 else "it is in an earlier log"
            yield f"The NoSuchFileException comes of restarting a chained job and hides the first failure; {where}"

    def _find_outcome(self) -> Outcome:
        if not self._latest_leader:
            return Outcome.UNKNOWN
        if self._crash:
            return Outcome.FAILED
        if not self._ending:
            has_stopped_short = self._latest_leader.collector_as(TaskCollector).has_stopped_short
            return Outcome.FAILED if has_stopped_short else Outcome.RUNNING
        return Outcome.SUCCEEDED if "successfully" in self._ending.entry.message else Outcome.FAILED


def _news(leader: ScannedLog) -> tuple[int, int]:
    """A value that differs once a leader log has said more of a tracked task."""
    collector = leader.collector_as(TaskCollector)
    return collector.revision, leader.last_scanned_line if collector.is_in_quoted_log else 0


def _task_try(record: TryWithLogs, *, may_be_running: bool) -> TaskTry[TryWithLogs]:
    """A try with its outcome. Success has no line of its own, so a try succeeded if the run got past it."""
    task_try = record.task_try
    return TaskTry(
        record,
        task_try.task,
        task_try.name,
        Outcome.FAILED if record.failed else Outcome.RUNNING if may_be_running else Outcome.SUCCEEDED,
        record.leader,
        task_try.issue_line,
        task_try.failure_line,
        task_try.stamp,
        log=record.worker_log(),
    )


def _examine(inputs: DiagnosisInput, record: TryWithLogs) -> TryEvidence:
    return TryEvidence(why_failed(inputs, record) if record.failed else Ranking(), job=scheduler_job(record))


def _precedence(failed_try: tuple[TryWithLogs, Ranking]) -> tuple[bool, int, bool]:
    """A sort key for a task's failures, under which the one that matters most comes first.

    That is the first since the last restart, unless a retry may have cured it or restarting caused it.
    """
    record, (cause, _, _) = failed_try
    got_more_resources = record.task_try.got_more_resources or record.ending.task_try.got_more_resources
    is_curable = bool(cause and cause.retry_helps) or got_more_resources
    return bool(cause and cause.hides_earlier), -record.restarts, is_curable
