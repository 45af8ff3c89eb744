"""The attempts of a run's tasks, and why each failed: by its work folder, its job, and what the run's log says."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Outcome, TaskJob
from logtui.next_step import Need
from logtui.support import limits
from logtui.systems.nextflow.collector import NextflowRun, ProcessAttempt, process_of
from logtui.systems.nextflow.error_block import ErrorBlock, read_error_block
from logtui.systems.nextflow.format import task_hash_in
from logtui.systems.nextflow.task_scripts import requests_in, task_script
from logtui.systems.nextflow.work_folders import TaskOutput, find_work_folder, in_quoted_output, read_output
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import TaskEvent, TaskState
from logtui.verdict.ranking import Candidate, Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import (
    cached_ranking,
    cause_of,
    managers_report,
    naming_task,
    reported_at,
    stated_reason,
)
from logtui.verdict.tasks import AttemptEvidence, RunTasks

_EXIT_STATUS = re.compile(r"exit status \((\d+)\)|; exit: (\d+);")


class NextflowTasks(RunTasks[NextflowRun, ProcessAttempt]):
    """The tasks of one run, which has one log."""

    system = "nextflow"

    def __init__(self, inputs: DiagnosisInput, ledgers: Mapping[ScannedLog, NextflowRun]) -> None:
        super().__init__(inputs, ledgers)
        ((self._log, self._run),) = ledgers.items()
        self._block = read_error_block(self._log, self._run.error_block_line) if self._run.error_block_line else None
        self.fatal: ProcessAttempt | None = None
        """The attempt that ended the run, if one did."""
        self._jobs_found: set[Path] = set()

    @property
    def implies_success(self) -> bool:
        return self._run.has_succeeded

    def gather(self) -> dict[ProcessAttempt, ScannedLog | None]:
        attempts = self._run.attempts
        if self._block:
            blamed = _blamed_attempt(attempts, self._block)
            stamp = blamed.ended.stamp if blamed.ended else self._log.parsed_line(self._block.line).stamp
            self.fatal = replace(blamed, ended=TaskEvent(TaskState.FAILED, self._block.line, stamp))
            position = attempts.index(blamed) if blamed in attempts else len(attempts)
            attempts[position : position + 1] = [self.fatal]
        elif self._run.has_succeeded:  # so an exit status that has no note was one that the process allows
            attempts = [
                replace(each, ended=None) if each.failure_line and not each.sequel else each for each in attempts
            ]
        return dict.fromkeys(attempts, self._log)

    def examine(self, attempt: ProcessAttempt) -> AttemptEvidence:
        inputs = self.inputs
        block = self._block_of(attempt)
        folder = self._work_folder(attempt.key, self._logged_folder(attempt))
        output = read_output(inputs, folder) if folder else TaskOutput(None, None)
        job_folder = inputs.links.job_folder(attempt.job_id) if attempt.job_id else None
        ranking = Ranking()
        if line := attempt.failure_line:
            work_out = partial(self._why_failed, attempt, line, output, job_folder)
            if block or job_folder:  # either may yet grow, and there are few of them
                ranking = work_out()
            else:
                ranking = cached_ranking(inputs, [self._log, *output.logs], attempt, line, work_out)
        # A scheduler such as Slurm writes the job's output into the work folder.
        job_path = job_folder or (output.rest.file.path if output.rest else None)
        job = TaskJob(attempt.job_id, job_path) if attempt.job_id else None
        log = _log_to_show(self._log, output, block, ranking)
        script = (task_script(inputs, folder) if folder and line else None) or (block.script if block else None)
        return AttemptEvidence(ranking.with_script(script), log, job, details=block.landmarks if block else ())

    def requests_of(self, attempt: ProcessAttempt, need: Need | None) -> Mapping[str, str]:
        block, logged = self._block_of(attempt), self._logged_folder(attempt)
        folder = self._work_folder(attempt.key, logged)
        return {
            **(requests_in(self.inputs, folder, need) if folder else {}),
            "process": process_of(attempt.name).rpartition(":")[2],
            "container": block.container if block else "",
            "folder": logged if logged.startswith("/") else "",
        }

    def _notes(self) -> Iterator[str]:
        yield from super()._notes()
        if (found := len(self._jobs_found)) > limits.EXAMINED_TASK_JOBS:
            yield f"Causes were sought in {limits.EXAMINED_TASK_JOBS:,} of the {found:,} jobs that failed tasks ran as"

    def _block_of(self, attempt: ProcessAttempt) -> ErrorBlock | None:
        return self._block if attempt is self.fatal else None

    def _logged_folder(self, attempt: ProcessAttempt) -> str:
        return attempt.folder or (block.work_folder if (block := self._block_of(attempt)) else "")

    def _work_folder(self, task_hash: str, logged_folder: str) -> Path | None:
        """An attempt's work folder, which is sought at each diagnosis only until it is found."""
        cache, key = self.inputs.cache_for(self._log), (task_hash, logged_folder)
        if isinstance(known := cache.get(key), Path):
            return known
        pasted = (path.parent for path in self.inputs.pasted_paths() if task_hash and path.match(f"{task_hash}*/*"))
        found = cache[key] = next(pasted, None) or find_work_folder(
            self.inputs.links, self._run.work_root, logged_folder, task_hash
        )
        return found

    def _why_failed(self, attempt: ProcessAttempt, line: int, output: TaskOutput, job_folder: Path | None) -> Ranking:
        log, block = self._log, self._block_of(attempt)
        status = block.exit_status if block else _exit_status_in(log.parsed_line(line).message)
        if block and not output.has_lines:
            own = in_quoted_output(block.stderr, block.stdout, status)
        else:
            own = output.candidates(self.inputs, status)
        if job_folder:
            self._jobs_found.add(job_folder)
            if len(self._jobs_found) <= limits.EXAMINED_TASK_JOBS:
                own += cause_of(self.inputs.links.inner_job(job_folder))
        if attempt.no_host_line:  # it says less than the job's own logs would
            own.append(replace(managers_report(log, attempt.no_host_line), signs={"given_as_the_reason": 1}))
        reason = (block and block.reason) or Segment(log, line, line)
        report = _reason_given(reason, line, has_exited=status not in ("", "-", "0"))
        return naming_task(rank([*reported_at(own, log, reason.first), report]), f"task {attempt.name or attempt.task}")


def _blamed_attempt(attempts: list[ProcessAttempt], block: ErrorBlock) -> ProcessAttempt:
    """The one of a run's attempts that an error block is about, or a new one if the log does not show it otherwise."""
    task_hash = task_hash_in(f"workDir: {block.work_folder}")
    unsettled = [each for each in reversed(attempts) if not each.sequel]
    if task_hash:
        matches = [each for each in unsettled if each.key == task_hash]
    else:
        matches = [each for each in unsettled if each.name == block.task_name and each.outcome is not Outcome.SUCCEEDED]
        matches.sort(key=lambda each: each.outcome is not Outcome.FAILED)
    if matches:
        return matches[0]
    latest = {each.task: each for each in attempts if each.name == block.task_name}
    retried = (task for task, last in latest.items() if last.is_retried)
    return ProcessAttempt(next(retried, task_hash or "not started"), task_hash, block.task_name)


def _reason_given(reason: Segment, line: int, *, has_exited: bool) -> Candidate:
    """Nextflow's reason for an attempt's failure. It is the cause itself, unless it only tells how the script ended."""
    log, stated = reason.log, stated_reason(reason)
    if stated is None or (stated.finding.rule is None and reason.first == line):
        return managers_report(log, reason.first)
    chain = [log.quote(line)] if line != reason.first else []
    is_the_cause = stated.finding.is_precise_cause or not has_exited
    return replace(stated, chain=chain.copy).with_signs(given_as_the_reason=is_the_cause)


def _exit_status_in(message: str) -> str:
    found = _EXIT_STATUS.search(message)
    return found[1] or found[2] if found else ""


def _log_to_show(
    run_log: ScannedLog, output: TaskOutput, block: ErrorBlock | None, ranking: Ranking
) -> LogRange | None:
    """The file that holds an attempt's cause, or else its fullest, or else what the error block quotes of it."""
    if ranking.cause and ranking.cause.place.log != run_log.name:
        return LogRange(ranking.cause.place.log)
    quoted = [part for part in (block.stdout, block.stderr) if part] if block and not output.has_lines else []
    if quoted:
        return LogRange(run_log.name, quoted[0].first - 1, quoted[-1].last)  # from the first part's heading
    fullest = min(output.logs, key=lambda log: not log.last_scanned_line, default=None)
    return LogRange(fullest.name) if fullest else None
