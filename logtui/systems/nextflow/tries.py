"""The tries of a run's tasks, and why each failed: by its work folder, its job, and what the run's log says of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Outcome, TaskJob
from logtui.support import limits
from logtui.systems.nextflow.collector import ProcessTry, Run, task_hash_in
from logtui.systems.nextflow.error_block import ErrorBlock, read_error_block
from logtui.systems.nextflow.work_folders import TaskOutput, find_work_folder, in_quoted_output, read_output
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Candidate, Ranking, rank, rule_signs
from logtui.verdict.task_evidence import cached_ranking, cause_of, managers_account, naming_task, reported_at
from logtui.verdict.tasks import TaskTry, TryEvidence

_EXIT_STATUS = re.compile(r"exit status \((\d+)\)|; exit: (\d+);")


class RunTries:
    """The tries of one run, as its log shows them now."""

    def __init__(self, inputs: DiagnosisInput, log: ScannedLog, run: Run) -> None:
        self._inputs = inputs
        self._log = log
        self._run = run
        self._block = read_error_block(log, run.error_block_line) if run.error_block_line else None
        self.fatal = _fatal_try(run, self._block) if self._block else None
        """The try that ended the run, if one did."""
        self._jobs_diagnosed = 0

    def listed(self, *, has_run_succeeded: bool) -> Iterator[TaskTry[ProcessTry]]:
        """Each try, in the order of their starts."""
        records, fatal = _in_order(self._run), self.fatal
        if fatal and fatal not in self._run.tries:
            records.append(fatal)
        latest = {record.task: record for record in records}
        # Such a retry has not begun yet, or this is console output, which does not show it.
        unseen_retries = [ProcessTry(last.task, "", last.name) for last in latest.values() if last.is_retried]
        for record in [*records, *unseen_retries]:
            outcome = Outcome.FAILED if record is fatal else record.outcome
            if has_run_succeeded and not (record.is_retried or record.is_ignored):
                outcome = Outcome.SUCCEEDED
            yield TaskTry(
                record,
                record.task,
                record.name,
                outcome,
                self._log,
                record.start_line,
                self._failure_line(record),
                record.stamp,
                record.job_id,
                is_ignored=record.is_ignored,
            )

    def examine(self, record: ProcessTry) -> TryEvidence:
        """A try's log and job and, if it failed, why."""
        inputs = self._inputs
        block = self._block if record is self.fatal else None
        folder = self._work_folder(record.hash, record.folder or (block.work_folder if block else ""))
        output = read_output(inputs, folder) if folder else TaskOutput(None, None)
        job_folder = inputs.links.job_folder(record.job_id) if record.job_id else None
        ranking = Ranking()
        if line := self._failure_line(record):
            work_out = partial(self._why_failed, record, line, output, job_folder)
            if block or job_folder:  # either may yet grow, and there are few of them
                ranking = work_out()
            else:
                ranking = cached_ranking(inputs, [self._log, *output.logs], record, line, work_out)
        # A scheduler such as Slurm writes the job's output into the work folder.
        job_path = job_folder or (output.rest.file.path if output.rest else None)
        job = TaskJob(record.job_id, job_path) if record.job_id else None
        log = _log_to_show(self._log, output, block, ranking)
        return TryEvidence(ranking, log, job, details=block.landmarks if block else ())

    def _work_folder(self, task_hash: str, logged_folder: str) -> Path | None:
        """A try's work folder, which is sought at each diagnosis only until it is found."""
        cache, key = self._inputs.cache_for(self._log), (task_hash, logged_folder)
        if isinstance(known := cache.get(key), Path):
            return known
        pasted = (path.parent for path in self._inputs.pasted_paths() if task_hash and path.match(f"{task_hash}*/*"))
        found = cache[key] = next(pasted, None) or find_work_folder(
            self._inputs.links, self._run.work_root, logged_folder, task_hash
        )
        return found

    def _failure_line(self, record: ProcessTry) -> int | None:
        return self._block.line if self._block and record is self.fatal else record.failure_line

    def _why_failed(self, record: ProcessTry, line: int, output: TaskOutput, job_folder: Path | None) -> Ranking:
        log, block = self._log, self._block if record is self.fatal else None
        status = block.exit_status if block else _exit_status_in(log.parsed_line(line).message)
        if block and not output.has_lines:
            own = in_quoted_output(block.stderr, block.stdout, status)
        else:
            own = output.candidates(self._inputs, status)
        if job_folder and self._jobs_diagnosed < limits.EXAMINED_TASK_JOBS:
            self._jobs_diagnosed += 1
            own += cause_of(self._inputs.links.inner_job(job_folder))
        if record.no_host_line:  # it says less than the job's own logs would
            own.append(replace(managers_account(log, record.no_host_line), signs={"given_as_the_reason": 1}))
        reason_line = block.reason.first if block and block.reason and block.reason.last >= block.reason.first else line
        account = _account(log, line, reason_line, has_exited=status not in ("", "-", "0"))
        return naming_task(rank([*reported_at(own, log, reason_line), account]), f"task {record.name or record.task}")


def _in_order(run: Run) -> list[ProcessTry]:
    return sorted(run.tries, key=lambda each: each.first_line)


def _fatal_try(run: Run, block: ErrorBlock) -> ProcessTry:
    """The try that an error block is about. One that the log does not show otherwise gets a new record."""
    task_hash = task_hash_in(f"workDir: {block.work_folder}")
    unsettled = [each for each in reversed(_in_order(run)) if not (each.is_retried or each.is_ignored)]
    if task_hash:
        matches = [each for each in unsettled if each.hash == task_hash]
    else:
        matches = [each for each in unsettled if each.name == block.task_name and each.outcome is not Outcome.SUCCEEDED]
        matches.sort(key=lambda each: each.outcome is not Outcome.FAILED)
    if matches:
        return matches[0]
    latest = {each.task: each for each in run.tries if each.name == block.task_name}
    retried = (task for task, last in latest.items() if last.is_retried)
    return ProcessTry(next(retried, task_hash or "not started"), task_hash, block.task_name)


def _account(log: ScannedLog, line: int, reason_line: int, *, has_exited: bool) -> Candidate:
    """Nextflow's reason for a try's failure. It is the cause itself, unless it only tells how the script ended."""
    finding = log.finding(reason_line)
    if finding.only_reports or (finding.rule is None and reason_line == line):
        return managers_account(log, reason_line)
    finding = finding.with_rule(finding.rule)
    is_the_cause = finding.is_precise_cause or not has_exited
    chain = [log.quote(line)] if line != reason_line else []
    return Candidate(log, finding, {**rule_signs(finding), "given_as_the_reason": is_the_cause}, chain=chain.copy)


def _exit_status_in(message: str) -> str:
    found = _EXIT_STATUS.search(message)
    return found[1] or found[2] if found else ""


def _log_to_show(
    run_log: ScannedLog, output: TaskOutput, block: ErrorBlock | None, ranking: Ranking
) -> LogRange | None:
    """The file that holds a try's cause, or else its fullest, or else what the error block quotes of its output."""
    if ranking.cause and ranking.cause.place.log != run_log.name:
        return LogRange(ranking.cause.place.log)
    quoted = [part for part in (block.stdout, block.stderr) if part] if block and not output.has_lines else []
    if quoted:
        return LogRange(run_log.name, quoted[0].first - 1, quoted[-1].last)  # from the first part's heading
    fullest = min(output.logs, key=lambda log: not log.last_scanned_line, default=None)
    return LogRange(fullest.name) if fullest else None
