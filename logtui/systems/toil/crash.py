"""Finding why a leader itself died: it raised an exception, or the scheduler that it ran under stopped it."""

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Outcome
from logtui.systems.toil.collector import TASKS_FAILED, TaskCollector
from logtui.verdict.assessment import Assessment
from logtui.verdict.ranking import Ranking
from logtui.verdict.segments import Segment
from logtui.verdict.stack_traces import TRACEBACK_HEADER

_LEAD_UP_LINES = 60
"""How far above the leader's exception a better cause is sought."""


def leader_crash(leader: ScannedLog) -> Ranking | None:
    """Why the leader died. None if it did not, or if it only gave up because tasks had failed."""
    collector = leader.collector_as(TaskCollector)
    last_task_line = collector.last_task_line
    # The collector's findings are the leader's own, without those that it quotes from workers.
    findings = collector.findings
    tracebacks = [finding.line for finding in findings if finding.entry.message.startswith(TRACEBACK_HEADER)]
    fatal = [finding.line for finding in findings if finding.is_fatal and finding.line > last_task_line]
    if collector.ending and "failed" in collector.ending.entry.message:
        fatal = []  # after failed tasks, whatever the scheduler says follows from them
    if not tracebacks and not fatal:
        return None
    start = tracebacks[-1] if tracebacks else fatal[-1]
    if any(_repeats_failed_tasks(finding) for finding in findings if finding.line >= start):
        return None
    # What a helper thread or the scheduler's client said just before may say more, but not what a task said.
    lead_up = max(start - _LEAD_UP_LINES, last_task_line + 1)
    assessment = Assessment([Segment.of(leader, min(start, lead_up))])
    return assessment.ranking if assessment.outcome is Outcome.FAILED else None


def _repeats_failed_tasks(finding: Finding) -> bool:
    return TASKS_FAILED in finding.entry.message
