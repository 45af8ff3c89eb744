"""What happened in one run of a workflow: its outcome, its tries and its causes."""

from collections.abc import Iterator, Sequence

from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.ranking import Ranking
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.diagnosis.tasks import RunVerdict, TaskRun, TaskTry, TryEvidence, explained_first
from logtui.model import Job, Outcome
from logtui.systems.toil.collector import TaskCollector
from logtui.systems.toil.crash import leader_crash
from logtui.systems.toil.leaders import TryWithLogs, oldest_first
from logtui.systems.toil.tasks import all_tries, scheduler_job, why_failed


class WorkflowRun:
    """One run of a workflow, with its restarts, as its logs show it now."""

    def __init__(self, inputs: DiagnosisInput, leaders: Sequence[ScannedLog]) -> None:
        self._inputs = inputs
        self._records = all_tries(inputs, leaders)
        self._restarts = max((record.restarts for record in self._records), default=0)
        self._latest_leader = oldest_first(leaders)[-1] if leaders else None
        self._ending = self._latest_leader.collector_as(TaskCollector).ending if self._latest_leader else None
        """The line of the latest leader log that says how the workflow ended."""
        self._crash = self._find_crash(leaders)
        self._outcome = self._find_outcome()
        self.tasks = TaskRun(list(self._tries()), self._examine)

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

    def _find_crash(self, leaders: Sequence[ScannedLog]) -> Ranking | None:
        """Why a leader died, if one did. What stopped a leader before a restart no longer matters."""
        with_tries = {record.leader for record in self._records}
        since_restart = {record.leader for record in self._records if record.restarts == self._restarts}
        outdated = with_tries - since_restart
        for leader in leaders:
            if leader not in outdated and (crash := leader_crash(leader)):
                return crash
        return None

    def _find_outcome(self) -> Outcome:
        if not self._latest_leader:
            return Outcome.UNKNOWN
        if self._crash:
            return Outcome.FAILED
        if not self._ending:
            has_stopped_short = self._latest_leader.collector_as(TaskCollector).has_stopped_short
            return Outcome.FAILED if has_stopped_short else Outcome.RUNNING
        return Outcome.SUCCEEDED if "successfully" in self._ending.entry.message else Outcome.FAILED

    def _tries(self) -> Iterator[TaskTry[TryWithLogs]]:
        last_records = {record.task_try.task: record for record in self._records}
        for record in self._records:
            task_try = record.task_try
            yield TaskTry(
                record,
                task_try.task,
                task_try.name,
                self._outcome_of(record, is_last=record is last_records[task_try.task]),
                record.leader,
                task_try.issue_line,
                task_try.failure_line,
                task_try.stamp,
                log=record.worker_log(),
            )

    def _outcome_of(self, record: TryWithLogs, *, is_last: bool) -> Outcome:
        """The outcome of one try. Success has no line of its own, so a try succeeded if the run got past it."""
        if record.failed:
            return Outcome.FAILED
        if not is_last or not self._latest_leader or self._ending:
            return Outcome.SUCCEEDED
        return Outcome.RUNNING

    def _examine(self, record: TryWithLogs) -> TryEvidence:
        return TryEvidence(why_failed(self._inputs, record) if record.failed else Ranking(), job=scheduler_job(record))


def _precedence(failed_try: tuple[TryWithLogs, Ranking]) -> tuple[bool, int, bool]:
    """A sort key for a task's failures, under which the one that matters most comes first.

    That is the first since the last restart, unless a retry may have cured it or restarting caused it.
    """
    record, (cause, _, _) = failed_try
    got_more_resources = record.task_try.got_more_resources or record.ending.task_try.got_more_resources
    is_curable = bool(cause and cause.retry_helps) or got_more_resources
    return bool(cause and cause.hides_earlier), -record.restarts, is_curable
