"""Matching workers' files to the tries of tasks, and finding why each try failed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import TaskJob
from logtui.systems.toil.collector import LeaderTry
from logtui.systems.toil.format import SCHEDULER_FILE, WORKER
from logtui.systems.toil.leaders import TryWithLogs, group_by_task, merge_tries, track_in_all
from logtui.systems.toil.task_ids import TaskVersion, task_worked_on
from logtui.verdict.assessment import Assessment
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import managers_account, reported_at

_NAME_WITH_ID = re.compile(r"(?P<id>kind--.+-instance--\w+?)_v(?P<version>\d+)\d{3}\.log")
"""A worker file's name that holds a task's id, in which `--` stands for a hyphen and `-` for a slash."""


def all_tries(inputs: DiagnosisInput, leaders: Sequence[ScannedLog]) -> list[TryWithLogs]:
    """Every try that a leader log or a worker's file records, of the tasks that any of them tracks."""
    files = [file for file in inputs.files if file.format is WORKER or SCHEDULER_FILE.search(file.name)]
    track_in_all(leaders, [_task_of(file).task for file in files])
    records = merge_tries(leaders)
    return records + list(_attach_files(files, records)) if files else records


def why_failed(inputs: DiagnosisInput, record: TryWithLogs) -> Ranking:
    """Why a try failed. The answer is cached once the lines that it rests on are complete."""
    record = replace(record.ending, files=record.files)
    task_try, leader = record.task_try, record.leader
    are_quotes_complete = all(quoted.last for quoted in task_try.quoted_logs)
    if leader is None or record.files or not are_quotes_complete:  # more may come
        return _rank_causes(inputs, record)
    key = (task_try, task_try.exit_line, task_try.reason_line, task_try.quoted_logs)
    cache = inputs.cache_for(leader)
    ranking = cache.get(key)
    if not isinstance(ranking, Ranking):
        ranking = cache[key] = _rank_causes(inputs, record)
    return ranking


def scheduler_job(record: TryWithLogs) -> TaskJob | None:
    """The scheduler's job that a try ran as, if its output is among the try's files. Standard error is preferred."""
    for file in sorted(record.files, key=lambda file: ".err." not in file.name):
        if name := SCHEDULER_FILE.search(file.name):
            return TaskJob(name["job_id"], file.path)
    return None


def _attach_files(files: Sequence[FoundLog], records: Sequence[TryWithLogs]) -> Iterator[TryWithLogs]:
    """Add each worker's or scheduler's file to the record of its try, and yield a record for each that has none."""
    records_by_task = group_by_task(records)
    record_by_batch_id = {record.task_try.batch_id: record for record in records}
    unissued: set[TaskVersion] = set()
    for file in sorted(files, key=lambda file: _task_of(file).version or 0):
        if scheduler_name := SCHEDULER_FILE.search(file.name):
            if record := record_by_batch_id.get(int(scheduler_name["batch_id"])):
                record.files = (*record.files, file)
            continue
        worked_on = _task_of(file)
        is_identified = worked_on.task != file.name
        if record := _issued_try(records_by_task.get(worked_on.task, []), worked_on.version):
            record.files = (file, *record.files)
        elif worked_on not in unissued and (is_identified or not records):
            unissued.add(worked_on)
            yield _record_from_file(file, worked_on)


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


def _issued_try(records: Sequence[TryWithLogs], version: int | None) -> TryWithLogs | None:
    """The last of a task's tries that was issued at this version or before it.

    The version counts saves, so a worker may see a later one than was issued.
    """
    earlier = [record for record in records if (record.task_try.version or 0) <= (version or 0)]
    return earlier[-1] if earlier else None


def _record_from_file(file: FoundLog, worked_on: TaskVersion) -> TryWithLogs:
    """The record of a try that only a worker's file shows."""
    failed = "failed_" in file.name or "Exiting the worker because of a failed job" in file.sample.text
    name = re.search(r"Working on job '([^']+)'", file.sample.text)
    task_try = LeaderTry(worked_on.task, name[1] if name else "", worked_on.version, failure_line=0 if failed else None)
    return TryWithLogs(task_try, leader=None, files=(file,))


def _rank_causes(inputs: DiagnosisInput, record: TryWithLogs) -> Ranking:
    """Why a try failed, going by both its own logs and what the leader says of it."""
    task_try, leader = record.task_try, record.leader
    # Each log is assessed alone: a worker ends with its exception, so one that the scheduler stopped had not failed.
    assessments = (Assessment([segment], has_failed=True) for segment in _own_output(inputs, record))
    own = [candidate for assessment in assessments for candidate in assessment.candidates]
    if leader is None or task_try.failure_line is None:
        return rank(own)
    line = task_try.exit_line or task_try.failure_line
    return rank([*reported_at(own, leader, line), managers_account(leader, line, task_try.reason_line)])


def _own_output(inputs: DiagnosisInput, record: TryWithLogs) -> list[Segment]:
    """The worker's and the scheduler's logs of a try, whether quoted or in files of their own."""
    leader = record.leader
    quoted = [Segment.of(leader, first, last) for first, last in record.task_try.quoted_logs if leader]
    # A worker's file repeats the quoted log, so it is read only if that shows no error.
    is_enough = any(any(segment.errors_upwards()) for segment in quoted)
    files = [file for file in record.files if not is_enough or SCHEDULER_FILE.search(file.name)]
    return [*quoted, *(Segment.of(log) for file in files if (log := inputs.open(file)))]
