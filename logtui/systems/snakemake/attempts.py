"""The attempts at a run's jobs, and why each failed: by its logs, its cluster job, and the run's own output."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, LogRange, TaskJob
from logtui.rules.rule import RuleKind
from logtui.systems.snakemake.job_logs import JobLogs
from logtui.systems.snakemake.ledger import EXCEPTION_LINES, SCRIPT_SEARCH_LINES, RuleAttempt, SnakemakeRun
from logtui.systems.snakemake.notices import Notice, NoticeKind
from logtui.text.masking import masked
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Candidate, Ranking, rank, rule_signs
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import (
    cached_ranking,
    in_output,
    in_own_log,
    managers_report,
    naming_task,
    reported_at,
)
from logtui.verdict.tasks import AttemptEvidence, RunTasks

_FAILURES_READ_PAST = 3
"""Past how many other jobs' failures the run's output is always read for a job's, which may overlap thousands."""
_MESSAGE_LINES = 4
"""How many lines of an exception are read. The first has its name and place, and its message is below that."""


class SnakemakeTasks(RunTasks[SnakemakeRun, RuleAttempt]):
    """The jobs of one run, which is read from one log."""

    noun = "rule"

    def __init__(self, inputs: DiagnosisInput, ledgers: Mapping[ScannedLog, SnakemakeRun]) -> None:
        super().__init__(inputs, ledgers)
        ((self._log, self._run),) = ledgers.items()
        self._job_logs = JobLogs(inputs, self._run)
        self._failure_lines = sorted(each.failure.line for each in self._run.attempts if each.failure)
        self._above_failure: dict[int, list[Candidate]] = {}
        """The candidates between a failure and the one before it, by its position in `_failure_lines`."""

    @property
    def implies_success(self) -> bool:
        return self._run.ending is not None and self._run.ending.kind is NoticeKind.ALL_DONE

    def examine(self, attempt: RuleAttempt) -> AttemptEvidence:
        files, job_file = self._job_logs.of(attempt)
        logs = [log for file in files if (log := self.inputs.open(file))]
        ranking = Ranking()
        if failure := attempt.failure:
            last = self._last_line_about(failure)
            state = last, len(failure.copied_logs), attempt.name
            work_out = partial(self._why_failed, attempt, failure, last, logs)
            ranking = cached_ranking(self.inputs, [self._log, *logs], failure, state, work_out)
        job = TaskJob(attempt.job_id, job_file.path if job_file else None) if attempt.job_id else None
        lines = tuple(line for notice in reversed(attempt.notices) for line in range(notice.line, notice.last + 1))
        return AttemptEvidence(ranking, self._log_to_show(attempt, logs, ranking), job, lines)

    def missing_logs(self, attempt: RuleAttempt) -> list[str]:
        """The paths of the logs that an attempt names, and that are not there."""
        return [path for path in attempt.logs if self._job_logs.find(path) is None]

    def _why_failed(self, attempt: RuleAttempt, failure: Notice, last: int, logs: Sequence[ScannedLog]) -> Ranking:
        log = self._log
        own = [candidate for each in logs for candidate in in_own_log(self.inputs, each)]
        if not any(each.last_scanned_line for each in logs):
            own = [candidate for lines in failure.copied_logs for candidate in in_output(Segment.of(log, *lines))]
        candidates = [candidate.with_signs(in_its_own_log=1) for candidate in own]
        candidates += self._in_run_output(attempt, failure, last)
        report = next((each for each in candidates if each.log is log and each.finding.line == failure.line), None)
        candidates = [each for each in candidates if not (each.log is log and each.finding.only_reports)]
        bare_report = [] if report and not report.finding.only_reports else [managers_report(log, failure.line)]
        return naming_task(rank([*reported_at(candidates, log, failure.line), *bare_report]), f"rule {attempt.name}")

    def _in_run_output(self, attempt: RuleAttempt, failure: Notice, last: int) -> list[Candidate]:
        """The candidates among what the run printed while an attempt ran, mixed with the output of other jobs."""
        first = attempt.announcement.last + 1 if attempt.announcement else self._run.first_line
        if attempt.job_id:  # a cluster job prints elsewhere
            first = failure.line
        script = self._script_of(failure)
        earlier_failures = bisect_left(self._failure_lines, failure.line)
        previous = self._failure_lines[earlier_failures - 1] if earlier_failures else 0
        return [
            candidate.with_signs(another_task_failed_next=candidate.finding.line <= previous)
            for candidate in self._latest_output(first, last, earlier_failures)
            if masked(candidate.finding.entry.message.strip()) not in script  # as --printshellcmds prints it
        ]

    def _latest_output(self, first: int, last: int, earlier_failures: int) -> list[Candidate]:
        """The candidates from line `first` to `last`. Above the last few failures, only as far up as the next error."""
        position = earlier_failures - _FAILURES_READ_PAST
        top = self._failure_lines[position] if position >= 0 else 0
        candidates = found = in_run_output(self._run, Segment.of(self._log, max(first, top), last))
        while top > first and not any(each.finding.is_error and not each.finding.only_reports for each in found):
            bottom, top = top, self._failure_lines[position - 1] if position else self._run.first_line
            if position not in self._above_failure:
                self._above_failure[position] = in_run_output(self._run, Segment.of(self._log, top, bottom - 1))
            found = [each for each in self._above_failure[position] if each.finding.line >= first]
            candidates = [*(each for each in found if not each.finding.only_reports), *candidates]
            position -= 1
        return candidates

    def _script_of(self, failure: Notice) -> set[str]:
        """The lines of the shell command that an error block quotes, masked to match the rule's other jobs too."""
        lines = self._log.collector.quoted_code.first_between(failure.line, failure.last + SCRIPT_SEARCH_LINES)
        return {masked(entry.message.strip()) for _, entry in self._log.parsed_lines(lines.start, lines.stop - 1)}

    def _last_line_about(self, failure: Notice) -> int:
        """The end of a failure's block or, before version 8, of the exception that follows that."""
        last = failure.last
        if failure.kind is NoticeKind.EXCEPTION or not self._run.reports_exception_first:
            position = bisect_right(self._failure_lines, failure.line)
            limit = min([last + SCRIPT_SEARCH_LINES, *self._failure_lines[position : position + 1]])
            if following := self._run.exceptions_between(last, limit):
                last = following[0].line + EXCEPTION_LINES
        return min(last, self._log.last_scanned_line)

    def _log_to_show(self, attempt: RuleAttempt, logs: Sequence[ScannedLog], ranking: Ranking) -> LogRange | None:
        """The attempt's log that holds its cause, or else its first with lines, or else a copy in the run's log."""
        cited = [log for log in logs if ranking.cause and log.name == ranking.cause.place.log]
        if shown := cited or [log for log in logs if log.last_scanned_line]:
            return LogRange(shown[0].name)
        if attempt.failure and attempt.failure.copied_logs:
            return LogRange(self._log.name, *attempt.failure.copied_logs[0])
        return LogRange(logs[0].name) if logs else None


def in_run_output(run: SnakemakeRun, segment: Segment) -> list[Candidate]:
    """The candidates in some lines of a run's log: what programs printed there, and Snakemake's own exceptions."""
    candidates = {candidate.finding.line: candidate for candidate in in_output(segment)}
    for exception in run.exceptions_between(segment.first, segment.last):
        candidates |= {candidate.finding.line: candidate for candidate in _telling_line(segment.log, exception.line)}
    return list(candidates.values())


def _telling_line(log: ScannedLog, heading: int) -> Iterator[Candidate]:
    """The line of an exception that says what is wrong, unless it only passes on a command's failure.

    That is its first line, unless a rule says that this one only reports, as a bare `WorkflowError:` does.
    """
    for line in range(heading, min(heading + _MESSAGE_LINES, log.last_scanned_line + 1)):
        finding = log.finding(line)
        if finding.kind is RuleKind.HARMLESS or (
            finding.only_reports and not finding.entry.message.rstrip().endswith(":")
        ):
            return
        if not finding.only_reports and finding.entry.message.strip():
            error = finding.with_rule(finding.rule)
            candidate = Candidate(log, error, {**rule_signs(error), "given_as_the_reason": 1})
            needs_message = line == heading and not error.is_precise_cause
            yield replace(candidate, amend=partial(_with_message, log)) if needs_message else candidate
            return


def _with_message(log: ScannedLog, cause: Cause) -> Cause:
    """A cause that cites an exception's first line, with the start of the message from the lines below."""
    below = log.parsed_lines(cause.place.line + 1, min(cause.place.line + _MESSAGE_LINES, log.last_scanned_line))
    message = ""
    for _, entry in below:
        message = f"{message} {entry.message.strip()}".strip()
        if not message.endswith(":"):
            break
    return replace(cause, detail="; ".join(filter(None, [message, cause.detail])))
