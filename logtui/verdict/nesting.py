"""A run of tasks inside a scheduler's job, which may have killed it, or have failed after it."""

from collections.abc import Sequence

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LineRef, Outcome
from logtui.rules.rule import Scope
from logtui.verdict.assessment import Assessment
from logtui.verdict.ranking import Candidate, Ranking, rank, rule_signs
from logtui.verdict.segments import Segment
from logtui.verdict.tasks import RunVerdict

_MOST_CLOSING_LINES = 3


def within_job(
    verdict: RunVerdict, rest: Sequence[Segment], *, ended_at: LineRef | None, may_be_tasks_output: bool
) -> RunVerdict:
    """A run's verdict, amended by what its job printed after the run last started or finished a task.

    The first of `rest` is the remainder of the stream that the run wrote to, and the others are the job's other output.
    `ended_at` is where the run failed of its own accord, if it did. `may_be_tasks_output` says that an error at the end
    of the stream may be that of a task, which the run reports by itself, and so shows no crash.
    """
    endings = [(each.log, finding) for each in rest for finding in filter(each.holds, each.log.collector.endings)]
    closing = [*verdict.closing, *(log.quote(finding.line) for log, finding in endings[-_MOST_CLOSING_LINES:])]
    kills = [(log, finding) for log, finding in endings if _has_killed_run(verdict, log, finding, ended_at)]
    if kills:
        candidates = (Candidate(log, kill, {**rule_signs(kill), "stopped_the_job": 1}) for log, kill in kills)
        return RunVerdict(Outcome.FAILED, [rank(candidates), *verdict.failures], closing)
    if verdict.outcome is Outcome.FAILED:
        return verdict._replace(closing=closing)
    has_job_failed = any(finding.ends is Scope.JOB and finding.only_reports for _, finding in endings)
    assessment = Assessment(rest if has_job_failed else rest[:1], has_failed=has_job_failed)
    if may_be_tasks_output and not has_job_failed:
        if verdict.outcome is Outcome.SUCCEEDED or verdict.failures or assessment.cause is None:
            return verdict
        suspected = Ranking(suspects=(assessment.cause,))
        return verdict._replace(failures=[suspected], trouble_seen="an error was printed, and no task has failed yet")
    failures = [*verdict.failures, assessment.ranking]
    if assessment.outcome is Outcome.FAILED and not _is_late_notice(assessment.ranking.finding, verdict):
        return RunVerdict(Outcome.FAILED, failures, closing)
    if verdict.outcome is Outcome.SUCCEEDED:
        return verdict
    return verdict._replace(failures=failures, trouble_seen=assessment.trouble_seen)


def other_output(logs: Sequence[ScannedLog]) -> list[Segment]:
    """What the latest job wrote to each of some files, to which earlier jobs may have appended too."""
    return [Segment.of(log, log.collector.latest_job_start) for log in logs]


def _has_killed_run(verdict: RunVerdict, log: ScannedLog, ending: Finding, ended_at: LineRef | None) -> bool:
    """Whether a line that ends a step or a job gives the reason why the run is over."""
    if ending.rule is None or ending.only_reports or _is_late_notice(ending, verdict):
        return False
    if ending.rule.outside and verdict.outcome is Outcome.FAILED:
        return True
    has_run_failed_first = ended_at is not None and (ended_at.log != log.name or ended_at.line < ending.line)
    return ending.ends is Scope.JOB and not has_run_failed_first


def _is_late_notice(ending: Finding | None, verdict: RunVerdict) -> bool:
    """Whether a line may only count kills of single processes, which a run that succeeded must have survived."""
    rule = ending.rule if ending else None
    return verdict.outcome is Outcome.SUCCEEDED and rule is not None and rule.outside and rule.ends is Scope.STEP
