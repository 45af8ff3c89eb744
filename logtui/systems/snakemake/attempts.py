"""The attempts at a run's jobs, and why each failed: by its logs, its cluster job, and the run's own output."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, TaskJob
from logtui.next_step import Need
from logtui.systems.snakemake.job_logs import JobLogs
from logtui.systems.snakemake.ledger import RuleAttempt, SnakemakeRun
from logtui.systems.snakemake.reports import FailureReport, claimants, exception_at, failure_reports, position_of
from logtui.text.masking import masked
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import resources_in
from logtui.verdict.ranking import Candidate, Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import (
    cached_ranking,
    in_output,
    in_own_log,
    managers_report,
    naming_task,
    reported_at,
    stated_reason,
)
from logtui.verdict.tasks import AttemptEvidence, RunTasks

_FAILURES_READ_PAST = 3
"""Past how many other jobs' failures the run's output is always read for a job's, which may overlap thousands."""
_RIVALS = 8
"""How many failures on each side of a job's may have the better claim to some output."""


class SnakemakeTasks(RunTasks[SnakemakeRun, RuleAttempt]):
    """The jobs of one run, which is read from one log."""

    system = "snakemake"
    noun = "rule"

    def __init__(self, inputs: DiagnosisInput, ledgers: Mapping[ScannedLog, SnakemakeRun]) -> None:
        super().__init__(inputs, ledgers)
        ((self._log, self._run),) = ledgers.items()
        self.job_logs = JobLogs(inputs, self._log, self._run)
        self._reports = failure_reports(self._log, self._run)
        self._above_failure: dict[int, list[Candidate]] = {}
        """The candidates between a failure and the one before it, by its position in `_reports`."""

    @property
    def implies_success(self) -> bool:
        return self._run.is_all_done

    def examine(self, attempt: RuleAttempt) -> AttemptEvidence:
        files, job_file = self.job_logs.of(attempt)
        logs = [log for file in files if (log := self.inputs.open(file))]
        ranking = Ranking()
        if failure := attempt.failure:
            position = position_of(failure.line, self._reports)
            report = self._reports[position]
            nearby = self._reports[max(position - _RIVALS, 0) : position + _RIVALS + 1]
            state = report.last, nearby[-1].last, nearby[-1].script, len(failure.copied_logs), attempt.name
            work_out = partial(self._why_failed, attempt, report, nearby, logs)
            ranking = cached_ranking(self.inputs, [self._log, *logs], failure, state, work_out)
        job = TaskJob(attempt.job_id, job_file.path if job_file else None) if attempt.job_id else None
        lines = tuple(line for notice in reversed(attempt.notices) for line in range(notice.line, notice.last + 1))
        return AttemptEvidence(ranking, self._log_to_show(attempt, logs, ranking), job, lines)

    def requests_of(self, attempt: RuleAttempt, need: Need | None) -> Mapping[str, str]:
        is_local = self._run.is_planned and attempt.announcement and not attempt.submission and not attempt.job_id
        amounts = {name: value for name, value in resources_in(attempt.field("resources")).items() if value.isdecimal()}
        rule = attempt.field("rule")
        return {**amounts, "name": rule, "local_rule" if is_local else "rule": rule}

    def missing_logs(self, attempt: RuleAttempt) -> list[str]:
        """The paths of the logs that an attempt names, and that are not there."""
        return [path for path in attempt.logs if self.job_logs.find(path) is None]

    def overwritten_logs(self, attempt: RuleAttempt) -> list[str]:
        """The paths of the logs that an attempt names, and that a later run has written over."""
        logs = self.job_logs
        return [path for path in attempt.logs if (file := logs.find(path)) and logs.is_overwritten(file, attempt)]

    def _why_failed(
        self, attempt: RuleAttempt, report: FailureReport, nearby: Sequence[FailureReport], logs: Sequence[ScannedLog]
    ) -> Ranking:
        log, failure = self._log, report.failure
        own = [candidate for each in logs for candidate in in_own_log(self.inputs, each)]
        if not any(each.last_scanned_line for each in logs):
            own = [candidate for lines in failure.copied_logs for candidate in in_output(Segment.of(log, *lines))]
        candidates = [candidate.with_signs(in_its_own_log=1) for candidate in own]
        printed = self._in_run_output(attempt, report, nearby)
        candidates += printed
        has_reason = any(each.log is log and each.finding.line == failure.line for each in candidates)
        bare_report = [] if has_reason else [managers_report(log, failure.line)]
        ranking = rank([*reported_at(candidates, log, failure.line), *bare_report])
        if any(
            self._is_contested(each, printed, report, nearby) for each in printed if each.finding is ranking.finding
        ):
            ranking = ranking.doubted("another job that failed may have printed it")
        return naming_task(ranking, f"rule {attempt.name}").with_script(report.shell_command())

    def _is_contested(
        self, cause: Candidate, printed: Sequence[Candidate], report: FailureReport, nearby: Sequence[FailureReport]
    ) -> bool:
        """Whether a line of the shared output may as well be that of another job, which has no error of its own."""
        line = cause.finding.line
        rivals = [each for each in nearby if each is report or line in each.prints_in]
        rivals = claimants(cause, rivals) or rivals
        if line in report or sum(each.shape == cause.shape for each in printed) >= len(rivals):
            return False
        if rivals[0] is not report:
            return True
        below = self._output_up_to(position_of(rivals[1].failure.line, self._reports), report.last + 1)
        return not any(each.finding.is_error for each in below)

    def _in_run_output(
        self, attempt: RuleAttempt, report: FailureReport, nearby: Sequence[FailureReport]
    ) -> list[Candidate]:
        """The candidates among what the run printed while an attempt ran, without those that are other jobs'."""
        first = attempt.announcement.last + 1 if attempt.announcement else self._run.first_line
        if attempt.job_id:  # a cluster job prints elsewhere
            first = report.failure.line
        printed = [
            each
            for each in self._latest_output(first, report)
            if masked(each.finding.entry.message.strip()) not in report.script  # as --printshellcmds prints it
        ]
        errors = sum(each.finding.is_error for each in printed)
        return list(filter(None, (_claimed_by(report, each, nearby, errors) for each in printed)))

    def _latest_output(self, first: int, report: FailureReport) -> list[Candidate]:
        """The candidates from a line to a report's end. Above the last few failures, only up to the next error."""
        own = position = position_of(report.failure.line, self._reports)
        candidates = self._output_up_to(position, first)
        has_error = any(each.finding.is_error for each in candidates)
        while position and self._start_above(position) > first:
            if has_error and own - position >= _FAILURES_READ_PAST:
                break
            position -= 1
            if position not in self._above_failure:
                self._output_up_to(position, self._run.first_line)
            found = [each for each in self._above_failure[position] if each.finding.line >= first]
            candidates = [*found, *candidates]
            has_error = has_error or any(each.finding.is_error for each in found)
        return candidates

    def _start_above(self, position: int) -> int:
        """The line of the failure before the one at a position in `_reports`, or else the run's first."""
        return self._reports[position - 1].failure.line if position else self._run.first_line

    def _output_up_to(self, position: int, first: int) -> list[Candidate]:
        """The candidates below line `first` and the report before, up to the end of the report at a position."""
        report, top = self._reports[position], self._start_above(position)
        before = self._reports[max(position - 1, 0) : position]
        found = [
            each
            for each in in_run_output(self._run, Segment.of(self._log, max(first, top), report.last))
            if each.finding.line in report or not any(each.finding.line in other for other in before)
        ]
        if first <= top:  # a later job may claim these, but not their chains, which hold this report
            above = (each for each in found if each.finding.line < report.failure.line)
            self._above_failure[position] = [
                replace(each, chain=tuple) for each in above if each.finding.line not in report
            ]
        return found

    def _log_to_show(self, attempt: RuleAttempt, logs: Sequence[ScannedLog], ranking: Ranking) -> LogRange | None:
        """The attempt's log that holds its cause, or else its first with lines, or else a copy in the run's log."""
        cited = [log for log in logs if ranking.cause and log.name == ranking.cause.place.log]
        if shown := cited or [log for log in logs if log.last_scanned_line]:
            return LogRange(shown[0].name)
        if attempt.failure and attempt.failure.copied_logs:
            return LogRange(self._log.name, *attempt.failure.copied_logs[0])
        return LogRange(logs[0].name) if logs else None


def _claimed_by(
    report: FailureReport, candidate: Candidate, nearby: Sequence[FailureReport], errors: int
) -> Candidate | None:
    """A line of the shared output as a candidate for one job's failure. None if it is another job's.

    It is that of the job whose names it has, or else of the next to fail. A later job has a weak claim, if there are
    more `errors` than the jobs ahead of it account for.
    """
    rivals = [each for each in nearby if each.failure.line > candidate.finding.line]
    if candidate.finding.line in report or report not in rivals or len(rivals) == 1:
        return candidate
    claiming = claimants(candidate, rivals) or rivals
    if report not in claiming or claiming.index(report) >= max(errors, 1):
        return None
    return candidate.with_signs(another_task_failed_next=report is not claiming[0])


def in_run_output(run: SnakemakeRun, segment: Segment) -> list[Candidate]:
    """The lines of a run's log that may say why: what programs printed there, and Snakemake's own exceptions."""
    log = segment.log
    candidates = {
        each.finding.line: each
        for each in in_output(segment)
        if not (each.finding.only_reports or each.finding.line in log.collector.quoted_code)
    }
    for exception in run.exceptions_between(segment.first, segment.last):
        if reason := stated_reason(exception_at(log, exception.line)):
            said = range(exception.line, reason.finding.line + 1)
            candidates = {line: each for line, each in candidates.items() if line not in said}
            candidates[reason.finding.line] = reason
    return list(candidates.values())
