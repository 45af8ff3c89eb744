"""Why a leader itself died: it raised, or the scheduler that it ran under stopped it."""

from logtui.diagnosis.ranking import is_fatal, likeliest_cause
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Cause
from logtui.systems.slurm.system import is_slurms_doing
from logtui.systems.toil.collector import TaskCollector, TaskTry

_LAST_LINES = 5
_LEAD_UP = 60


def leader_crash(leader: ScannedLog) -> Cause | None:
    ending = leader.collector_as(TaskCollector).ending
    # After failed tasks, whatever the scheduler says follows from them.
    stop = None if ending and "failed" in ending.entry.message else _schedulers_last_word(leader)
    return stop if stop and is_slurms_doing(stop) else _own_exception(leader) or stop


def _schedulers_last_word(leader: ScannedLog) -> Cause | None:
    cause = likeliest_cause(leader, failed=False, first=max(1, leader.scanned - _LAST_LINES))
    is_own = cause and cause.id.startswith("slurm.") and not leader.entry(cause.place.line).message[:1].isspace()
    return cause if is_own else None


def _own_exception(leader: ScannedLog) -> Cause | None:
    findings = leader.collector.findings
    start = max(
        (f.line for f in findings if f.entry.message.startswith(("Traceback (most recent", "toil."))), default=0
    )
    # This one only repeats what the failed tasks have said.
    if not start or any("FailedJobsException" in f.entry.message for f in findings if f.line >= start):
        return None
    # What a helper thread or the scheduler's client said just before may say more.
    tasks_end = max(map(_last_line, leader.collector_as(TaskCollector).tries[-_LEAD_UP:]), default=0)
    cause = likeliest_cause(leader, failed=False, first=min(start, max(start - _LEAD_UP, tasks_end + 1)))
    return cause if cause and is_fatal(leader, cause) else None


def _last_line(told: TaskTry) -> int:
    return max(told.issued or 0, told.failed or 0, *(last or first for first, last in told.blocks))
