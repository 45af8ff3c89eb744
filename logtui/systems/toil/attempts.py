"""The attempts in a workflow's leader logs and its workers' files, as one list, and why each failed.

Leader logs may repeat, continue or restart one another.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Outcome, TaskJob
from logtui.rules.rule import Scope
from logtui.systems.toil.collector import EXIT_REASON, QUOTE_END, LeaderAttempt, LeaderCollector, LeaderLedger
from logtui.systems.toil.format import SCHEDULER_FILE, WORKER
from logtui.systems.toil.task_ids import TaskVersion, task_worked_on
from logtui.verdict.assessment import Assessment
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import TaskEvent, TaskState
from logtui.verdict.ranking import Candidate, Ranking, rank, rule_signs
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import cached_ranking, in_output, managers_report, reported_at
from logtui.verdict.tasks import AttemptEvidence, RunTasks

_NAME_WITH_ID = re.compile(r"(?P<id>kind--.+-instance--\w+?)_v(?P<version>\d+)\d{3}\.log")
"""A worker file's name that holds a task's id, in which `--` stands for a hyphen and `-` for a slash."""
_LINES_ABOVE_EXIT = 60


class ToilTasks(RunTasks[LeaderLedger, LeaderAttempt]):
    """The tasks of one run of a workflow, with its restarts."""

    system = "toil"

    def __init__(self, inputs: DiagnosisInput, ledgers: Mapping[ScannedLog, LeaderLedger]) -> None:
        super().__init__(inputs, ledgers)
        self._worker_files = [
            file for file in inputs.files if file.format is WORKER or SCHEDULER_FILE.search(file.name)
        ]
        self._keep_shared_tasks()
        self.leaders = _oldest_first(list(ledgers))
        """The leader logs, in the order in which they were written."""
        self._earlier_restarts: dict[ScannedLog, int] = {}
        """For each leader log, how many restarts came before it."""
        self._continuations: dict[LeaderAttempt, tuple[LeaderAttempt, ScannedLog]] = {}
        """The rest of an attempt in the next leader log, where the log was rotated in the middle of it."""
        self._files: dict[LeaderAttempt, list[FoundLog]] = {}
        """The files that the worker and the scheduler left for an attempt, the worker's first."""
        self._merged = self._merge_leaders()
        self._attach_files()
        restarts = {(self.restarts_before(attempt), leader) for attempt, leader in self._merged.items()}
        self.restarts = max((count for count, _ in restarts), default=0)
        since_restart = {leader for count, leader in restarts if count == self.restarts}
        self.outdated_leaders = {leader for _, leader in restarts} - since_restart
        """The logs whose attempts all came before the last restart."""

    @property
    def implies_success(self) -> bool:
        return bool(self.leaders) and self.leaders[-1].collector_as(LeaderCollector).ending is not None

    def gather(self) -> dict[LeaderAttempt, ScannedLog | None]:
        return self._merged

    def output_of(self, attempt: LeaderAttempt) -> LogRange | None:
        """The lines that the leader quotes of an attempt's output, or else its first file."""
        ending, leader = self._ending_of(attempt)
        if leader and ending.quoted_logs:
            return LogRange(leader.name, *ending.quoted_logs[0])
        return LogRange(self._files[attempt][0].name) if attempt in self._files else None

    def examine(self, attempt: LeaderAttempt) -> AttemptEvidence:
        files = self._files.get(attempt, [])
        stderr_first = sorted(files, key=lambda file: ".err." not in file.name)
        names = ((SCHEDULER_FILE.search(file.name), file) for file in stderr_first)
        job = next((TaskJob(name["job_id"], file.path) for name, file in names if name), None)
        return AttemptEvidence(
            self._why_failed(attempt, files) if attempt.outcome is Outcome.FAILED else Ranking(), job=job
        )

    def restarts_before(self, attempt: LeaderAttempt) -> int:
        """How many restarts of the workflow came before an attempt, in all leader logs."""
        leader = self._merged[attempt]
        return self._restarts_in(leader, attempt) if leader else 0

    def got_more_resources(self, attempt: LeaderAttempt) -> bool:
        """Whether Toil answered an attempt's failure with more memory or time."""
        return attempt.got_more_resources or self._ending_of(attempt)[0].got_more_resources

    def _restarts_in(self, leader: ScannedLog, attempt: LeaderAttempt) -> int:
        return self._earlier_restarts[leader] + leader.collector_as(LeaderCollector).restarts_before(attempt)

    def _ending_of(self, attempt: LeaderAttempt) -> tuple[LeaderAttempt, ScannedLog | None]:
        """The part of an attempt that shows how it ended, and the log that this part is in."""
        rest = self._continuations.get(attempt)
        if rest and (rest[0].quoted_logs or rest[0].ended is attempt.ended):
            return rest
        return attempt, self._merged[attempt]

    def _keep_shared_tasks(self) -> None:
        """Have each ledger keep the tasks that a file is of and, if there are several, all that merging them takes."""
        ledgers = self.ledgers.values()
        tasks = {_task_of(file).task for file in self._worker_files}
        if len(ledgers) > 1:
            for ledger in ledgers:
                ledger.keep_later_versions()  # by which `_oldest_first` goes
            tasks.update(attempt.task for ledger in ledgers for attempt in ledger.attempts)
        for ledger in ledgers:
            for task in tasks:
                ledger.keep(task)

    def _merge_leaders(self) -> dict[LeaderAttempt, ScannedLog | None]:
        """Every attempt once, in the order of issue. One that several logs record is taken from the first of them."""
        own_attempts: dict[ScannedLog, list[LeaderAttempt]] = {}
        for leader, ledger in self.ledgers.items():
            seen = {attempt.identity for attempts in own_attempts.values() for attempt in attempts}
            own_attempts[leader] = [attempt for attempt in ledger.attempts if attempt.identity not in seen]
        merged: list[tuple[LeaderAttempt, ScannedLog]] = []
        for leader in filter(own_attempts.get, self.leaders):
            has_start = leader.collector_as(LeaderCollector).has_start
            self._earlier_restarts[leader] = (
                self._restarts_in(merged[-1][1], merged[-1][0]) + has_start if merged else 0
            )
            continuable = {} if has_start else {attempt.task: index for index, (attempt, _) in enumerate(merged)}
            for attempt in own_attempts[leader]:
                index = continuable.pop(attempt.task, None)
                if index is None or attempt.queued:
                    merged.append((attempt, leader))
                    continue
                begun, begun_in = merged[index]
                whole = replace(begun, ended=begun.ended or attempt.ended)
                merged[index], self._continuations[whole] = (whole, begun_in), (attempt, leader)
        return dict(merged)

    def _attach_files(self) -> None:
        """Give each worker's or scheduler's file to its attempt. A worker's that has none makes an attempt."""
        by_task, by_batch_id = defaultdict(list), {}
        for issued in self._merged if self._worker_files else ():
            by_task[issued.task].append(issued)
            by_batch_id[issued.batch_id] = issued
        unissued: set[TaskVersion] = set()
        for file in sorted(self._worker_files, key=lambda file: _task_of(file).version or 0):
            if scheduler_name := SCHEDULER_FILE.search(file.name):
                if attempt := by_batch_id.get(int(scheduler_name["batch_id"])):
                    self._files.setdefault(attempt, []).append(file)
                continue
            worked_on = _task_of(file)
            # The version counts saves, so a worker may see a later one than was issued.
            earlier = [each for each in by_task[worked_on.task] if (each.version or 0) <= (worked_on.version or 0)]
            if earlier:
                self._files.setdefault(earlier[-1], []).insert(0, file)
            elif worked_on not in unissued and (worked_on.task != file.name or not by_batch_id):
                unissued.add(worked_on)
                attempt = self._attempt_in(file, worked_on)
                self._merged[attempt], self._files[attempt] = None, [file]

    def _attempt_in(self, file: FoundLog, worked_on: TaskVersion) -> LeaderAttempt:
        """The attempt that only a worker's file shows. Its end is at no line of a leader's."""
        text = file.sample.text
        name = re.search(r"Working on job '([^']+)'", text)
        attempt = LeaderAttempt(worked_on.task, worked_on.task, name[1] if name else "", version=worked_on.version)
        if "failed_" in file.name or "Exiting the worker because of a failed job" in text:
            attempt.take(TaskEvent(TaskState.FAILED, line=0))
        elif "Finished running the chain of jobs" in text:
            attempt.take(TaskEvent(TaskState.SUCCEEDED, line=0))
        elif (log := self.inputs.open(file)) and any(each.ends is Scope.JOB for each in Segment.of(log).endings()):
            attempt.take(TaskEvent(TaskState.FAILED, line=0))  # a worker that is killed has no last words
        return attempt

    def _why_failed(self, attempt: LeaderAttempt, files: Sequence[FoundLog]) -> Ranking:
        """Why an attempt failed, going by both its own logs and what the leader says of it."""
        ending, leader = self._ending_of(attempt)
        quoted = [Segment.of(leader, first, last) for first, last in ending.quoted_logs if leader]
        # A worker's file repeats the quoted log, so it is read only if that shows no error.
        if files and any(any(segment.errors_upwards()) for segment in quoted):
            files = [file for file in files if SCHEDULER_FILE.search(file.name)]
        logs = [log for file in files if (log := self.inputs.open(file))]
        work_out = partial(_rank_causes, ending, leader, [*quoted, *map(Segment.of, logs)])
        if leader is None:
            return work_out()
        state = ending.exit_line, ending.reason_line, quoted
        return cached_ranking(self.inputs, [leader, *logs], ending, state, work_out)


def _rank_causes(attempt: LeaderAttempt, leader: ScannedLog | None, output: Sequence[Segment]) -> Ranking:
    # Each log is assessed alone: a worker ends with its exception, so one that the scheduler stopped had not failed.
    own = [candidate for segment in output for candidate in Assessment([segment], has_failed=True).candidates]
    if leader is None or attempt.failure_line is None:
        return rank(own)
    line = attempt.exit_line or attempt.failure_line
    if all(candidate.only_reports for candidate in own):
        own += _printed_above_exit(attempt, leader, line)
    return rank([*reported_at(own, leader, line), managers_report(leader, line, attempt.reason_line)])


def _printed_above_exit(attempt: LeaderAttempt, leader: ScannedLog, exit_line: int) -> list[Candidate]:
    """The errors in the leader's log just above an attempt's exit, and below all that is about another's failure.

    A worker prints there until it has a log of its own, and so does its real-time logger.
    """
    issued = attempt.queued.line if attempt.queued else 0
    above = Segment.of(leader, max(issued + 1, exit_line - _LINES_ABOVE_EXIT), exit_line - 1)
    first = above.first
    for line, entry in leader.parsed_lines(above.first, above.last):
        is_anothers = entry.level and entry.actor not in ("", attempt.task)
        if is_anothers or entry.message.lstrip().startswith((QUOTE_END, EXIT_REASON)):
            first = line + 1
    found = in_output(above._replace(first=first)) if first <= above.last else []
    errors = (each for each in found if each.finding.is_error and not each.only_reports)
    # Many workers print into this one stream, so a line's place in it is no sign.
    return [replace(each, signs={**rule_signs(each.finding), "survivable": 0}) for each in errors]


def _oldest_first(leaders: Sequence[ScannedLog]) -> list[ScannedLog]:
    """The leader logs in the order in which they were written. Of equals, the first given counts as the latest.

    They are ordered by how far each got: a --logFile has no times, but a task's version only ever grows.
    """
    if len(leaders) < 2:
        return list(leaders)
    versions = {leader: _issued_versions(leader) for leader in leaders}

    def progress(leader: ScannedLog) -> tuple[int, bool, bool]:
        collector = leader.collector_as(LeaderCollector)
        overtaken = [other for other in versions if _is_ahead(versions[leader], versions[other])]
        return len(overtaken), collector.ending is not None, not collector.has_start

    return sorted(leaders, key=progress, reverse=True)[::-1]


def _issued_versions(leader: ScannedLog) -> dict[str, int]:
    """The version at which the log last issued each task."""
    attempts = leader.collector_as(LeaderCollector).ledger.attempts
    return {attempt.task: attempt.version or 0 for attempt in attempts if attempt.queued}


def _is_ahead(versions: Mapping[str, int], other_versions: Mapping[str, int]) -> bool:
    """Whether one log issued any task at a later version than another log did."""
    return any(versions.get(task, 0) > version for task, version in other_versions.items())


def _task_of(file: FoundLog) -> TaskVersion:
    """The task that a worker's file is of. If nothing says, the file's name stands in for the task's id.

    Many tasks share one file name, so an id in the name counts only if the top of the text is cut off.
    """
    if worked_on := task_worked_on(file.sample.text):
        return worked_on
    if name := _NAME_WITH_ID.search(file.name):
        task = "-".join(piece.replace("-", "/") for piece in name["id"].split("--"))
        return TaskVersion(task, int(name["version"]))
    return TaskVersion(file.name, None)
