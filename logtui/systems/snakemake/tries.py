"""The tries of a run's jobs, and why each failed: by its logs, its cluster job, and the run's own output."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Outcome, TaskJob
from logtui.systems.snakemake.events import Event, EventKind
from logtui.systems.snakemake.exceptions import in_run_output
from logtui.systems.snakemake.job_logs import JobLogs
from logtui.systems.snakemake.runs import RuleTry, Run
from logtui.text.masking import masked
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Candidate, Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import (
    cached_ranking,
    in_output,
    in_own_log,
    managers_account,
    naming_task,
    reported_at,
)
from logtui.verdict.tasks import TaskTry, TryEvidence

_SCRIPT_SEARCH_LINES = 12
"""How far below a failure's last field its script, or the exception that follows it, may start."""
_EXCEPTION_LINES = 8
FAILURE_REACH_LINES = _SCRIPT_SEARCH_LINES + _EXCEPTION_LINES
"""How far below a failure's last field the lines may lie that are read for its cause."""


class RunTries:
    """The tries of one run, as its log shows them now."""

    def __init__(self, inputs: DiagnosisInput, log: ScannedLog, run: Run) -> None:
        self._inputs = inputs
        self._log = log
        self._run = run
        self._job_logs = JobLogs(inputs, run)
        self._failure_lines = sorted(each.failure.line for each in run.tries if each.failure)

    def listed(self, *, has_run_succeeded: bool) -> Iterator[TaskTry[RuleTry]]:
        """Each try, in the order of their starts. A dry run has none: it only says what it would start."""
        for record in [] if self._run.ran_nothing else self._run.tries:
            start, failure = record.start, record.failure
            yield TaskTry(
                record,
                record.task,
                record.name,
                Outcome.SUCCEEDED if has_run_succeeded and not failure else record.outcome,
                self._log,
                start.line if start else None,
                failure.line if failure else None,
                start.stamp if start else "",
                record.external_id,
            )

    def examine(self, record: RuleTry) -> TryEvidence:
        """A try's log and cluster job and, if it failed, why."""
        files, job_file = self._job_logs.of(record)
        logs = [log for file in files if (log := self._inputs.open(file))]
        ranking = Ranking()
        if failure := record.failure:
            last = self._last_line_about(failure)
            state = last, len(failure.copied_logs), record.name
            work_out = partial(self._why_failed, record, failure, last, logs)
            ranking = cached_ranking(self._inputs, [self._log, *logs], failure, state, work_out)
        job = TaskJob(record.external_id, job_file.path if job_file else None) if record.external_id else None
        return TryEvidence(ranking, self._log_to_show(record, logs, ranking), job, record.lines)

    def missing_logs(self, record: RuleTry) -> list[str]:
        """The paths of the logs that a try names, and that are not there."""
        return [path for path in record.logs if self._job_logs.find(path) is None]

    def _why_failed(self, record: RuleTry, failure: Event, last: int, logs: Sequence[ScannedLog]) -> Ranking:
        log = self._log
        own = [candidate for each in logs for candidate in in_own_log(self._inputs, each)]
        if not any(each.last_scanned_line for each in logs):
            own = [candidate for lines in failure.copied_logs for candidate in in_output(Segment.of(log, *lines))]
        candidates = [candidate.with_signs(in_its_own_log=1) for candidate in own]
        candidates += self._in_run_output(record, failure, last)
        report = next((each for each in candidates if each.log is log and each.finding.line == failure.line), None)
        candidates = [each for each in candidates if not (each.log is log and each.finding.only_reports)]
        account = [] if report and not report.finding.only_reports else [managers_account(log, failure.line)]
        return naming_task(rank([*reported_at(candidates, log, failure.line), *account]), f"rule {record.name}")

    def _in_run_output(self, record: RuleTry, failure: Event, last: int) -> list[Candidate]:
        """The candidates among what the run printed while a try ran, which is mixed with the output of other jobs."""
        # A cluster job prints elsewhere.
        first = failure.line if record.external_id else record.start.last + 1 if record.start else self._run.first_line
        script = self._script_of(failure)
        earlier_failures = bisect_left(self._failure_lines, failure.line)
        previous = self._failure_lines[earlier_failures - 1] if earlier_failures else 0
        return [
            candidate.with_signs(another_task_failed_next=candidate.finding.line <= previous)
            for candidate in in_run_output(self._run, Segment.of(self._log, first, last))
            if masked(candidate.finding.entry.message.strip()) not in script  # as --printshellcmds prints it
        ]

    def _script_of(self, failure: Event) -> set[str]:
        """The lines of the shell command that an error block quotes, masked to match the rule's other jobs too."""
        lines = self._log.collector.quoted_code.first_between(failure.line, failure.last + _SCRIPT_SEARCH_LINES)
        return {masked(entry.message.strip()) for _, entry in self._log.parsed_lines(lines.start, lines.stop - 1)}

    def _last_line_about(self, failure: Event) -> int:
        """The end of a failure's block or, before version 8, of the exception that follows that."""
        last = failure.last
        if failure.kind is EventKind.EXCEPTION or not self._run.reports_exception_first:
            position = bisect_right(self._failure_lines, failure.line)
            limit = min([last + _SCRIPT_SEARCH_LINES, *self._failure_lines[position : position + 1]])
            if following := self._run.exceptions_between(last, limit):
                last = following[0].line + _EXCEPTION_LINES
        return min(last, self._log.last_scanned_line)

    def _log_to_show(self, record: RuleTry, logs: Sequence[ScannedLog], ranking: Ranking) -> LogRange | None:
        """The try's log that holds its cause, or else its first with lines, or else a copy in the run's log."""
        cited = [log for log in logs if ranking.cause and log.name == ranking.cause.place.log]
        if shown := cited or [log for log in logs if log.last_scanned_line]:
            return LogRange(shown[0].name)
        if record.failure and record.failure.copied_logs:
            return LogRange(self._log.name, *record.failure.copied_logs[0])
        return LogRange(logs[0].name) if logs else None
