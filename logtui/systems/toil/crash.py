"""Finding why a leader itself died: it raised an exception, or the scheduler that it ran under stopped it."""

from logtui.diagnosis.ranking import is_fatal, likeliest_cause
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Cause
from logtui.systems.slurm.system import is_caused_by_slurm
from logtui.systems.toil.collector import TaskCollector, TaskTry

_FINAL_LINES = 5
"""How far above a log's last line the scheduler's error may be."""
_LEAD_UP_LINES = 60
"""How far above the leader's exception a better cause is sought."""
_EXCEPTION_STARTS = ("Traceback (most recent", "toil.")


def leader_crash(leader: ScannedLog) -> Cause | None:
    """Why the leader died. None if it did not, or if it only gave up because tasks had failed."""
    ending = leader.collector_as(TaskCollector).ending
    # After failed tasks, whatever the scheduler says follows from them.
    have_tasks_failed = ending is not None and "failed" in ending.entry.message
    scheduler_error = None if have_tasks_failed else _final_scheduler_error(leader)
    if scheduler_error and is_caused_by_slurm(scheduler_error):
        return scheduler_error
    return _leader_exception(leader) or scheduler_error


def _final_scheduler_error(leader: ScannedLog) -> Cause | None:
    """The error of Slurm's with which the log ends, unless it is indented, and so quoted from a worker's log."""
    cause = likeliest_cause(leader, failed=False, first=max(1, leader.last_scanned_line - _FINAL_LINES))
    if cause is None or not cause.id.startswith("slurm."):
        return None
    is_quoted = leader.parsed_line(cause.place.line).message[:1].isspace()
    return None if is_quoted else cause


def _leader_exception(leader: ScannedLog) -> Cause | None:
    """The cause of the leader's own last exception, if the log ends with it."""
    findings = leader.collector.findings
    starts = [finding.line for finding in findings if finding.entry.message.startswith(_EXCEPTION_STARTS)]
    if not starts:
        return None
    start = starts[-1]
    # A FailedJobsException only repeats what the failed tasks have said.
    if any("FailedJobsException" in finding.entry.message for finding in findings if finding.line >= start):
        return None
    # What a helper thread or the scheduler's client said just before may say more, but not what a task said.
    recent_tries = leader.collector_as(TaskCollector).tries[-_LEAD_UP_LINES:]
    last_task_line = max(map(_last_line, recent_tries), default=0)
    lead_up = max(start - _LEAD_UP_LINES, last_task_line + 1)
    cause = likeliest_cause(leader, failed=False, first=min(start, lead_up))
    return cause if cause and is_fatal(leader, cause) else None


def _last_line(task_try: TaskTry) -> int:
    """The last line of the leader log that is known to be about the try."""
    quoted_ends = [quoted.last or quoted.first for quoted in task_try.quoted_logs]
    return max(task_try.issue_line or 0, task_try.failure_line or 0, *quoted_ends)
