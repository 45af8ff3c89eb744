"""Merging the tries in a workflow's leader logs, which may repeat, continue or restart one another, into one list."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.systems.toil.collector import LeaderTry, TaskCollector, TryKey


@dataclass(slots=True, eq=False)
class TryWithLogs:
    """One try of a task, with all the logs that record it."""

    task_try: LeaderTry
    leader: ScannedLog | None
    """The log that the line numbers in `task_try` refer to. None if only a worker's file records the try."""
    files: tuple[FoundLog, ...] = ()
    """The files that the worker and the scheduler left for the try, the worker's first."""
    restarts: int = 0
    """How many restarts of the workflow came before the try, in all leader logs."""
    continuation: "TryWithLogs | None" = None
    """The rest of the try in the next leader log, if the log was rotated in the middle of it."""

    @property
    def ending(self) -> "TryWithLogs":
        """The record that shows how the try ended: this one, or its continuation."""
        if self.continuation and (self.continuation.task_try.quoted_logs or not self.task_try.failure_line):
            return self.continuation
        return self

    @property
    def failed(self) -> bool:
        return self.ending.task_try.failure_line is not None

    def worker_log(self) -> LogRange | None:
        """The try's own output: the lines that the leader quotes, or else its first file."""
        ending = self.ending
        if ending.leader and ending.task_try.quoted_logs:
            quoted = ending.task_try.quoted_logs[0]
            return LogRange(ending.leader.name, quoted.first, quoted.last)
        return LogRange(self.files[0].name) if self.files else None


def group_by_task(records: Sequence[TryWithLogs]) -> dict[str, list[TryWithLogs]]:
    tasks = defaultdict(list)
    for record in records:
        tasks[record.task_try.task].append(record)
    return tasks


def oldest_first(leaders: Sequence[ScannedLog]) -> list[ScannedLog]:
    """The leader logs in the order in which they were written. Of equals, the first given counts as the latest.

    They are ordered by how far each got: a --logFile has no times, but a task's version only ever grows.
    """
    if len(leaders) < 2:
        return list(leaders)
    versions = {leader: _issued_versions(leader) for leader in leaders}

    def progress(leader: ScannedLog) -> tuple[int, bool, bool]:
        collector = leader.collector_as(TaskCollector)
        overtaken = [other for other in versions if _is_ahead(versions[leader], versions[other])]
        has_ended = collector.ending is not None
        is_continuation = not collector.has_start
        return len(overtaken), has_ended, is_continuation

    newest_first = sorted(leaders, key=progress, reverse=True)
    return newest_first[::-1]


def track_in_all(leaders: Sequence[ScannedLog], tasks: Iterable[str]) -> None:
    """Have each leader log track some tasks and, if there are several logs, all that it takes to merge them."""
    collectors = [leader.collector_as(TaskCollector) for leader in leaders]
    if len(collectors) > 1:
        for collector in collectors:
            collector.track_later_versions()  # by which `oldest_first` goes
        tasks = {*tasks, *(task_try.task for collector in collectors for task_try in collector.tries)}
    for task in tasks:
        for collector in collectors:
            collector.track(task)


def count_set_aside(leaders: Sequence[ScannedLog]) -> tuple[int, int]:
    """How many tasks no leader log tracks, and how many tries they had. Of several logs, that is a lower bound."""
    tables = [leader.collector_as(TaskCollector).set_aside for leader in leaders]
    tasks = tables[0].count_keys(tables[1:]) if tables else 0
    return tasks, max([tasks, *map(len, tables)])


def merge_tries(leaders: Sequence[ScannedLog]) -> list[TryWithLogs]:
    """Every try once, in the order of issue. One that several logs record is taken from the first of them."""
    if len(leaders) == 1:
        leader = leaders[0]
        return [TryWithLogs(task_try, leader, restarts=task_try.restarts) for task_try in _tries_in(leader)]
    seen: set[TryKey] = set()
    new_tries: dict[ScannedLog, list[LeaderTry]] = {}
    for leader in leaders:
        new_tries[leader] = [task_try for task_try in _tries_in(leader) if task_try.key not in seen]
        seen.update(task_try.key for task_try in new_tries[leader])
    records: list[TryWithLogs] = []
    for leader in oldest_first(leaders):
        if new_tries[leader]:
            _append_tries(records, leader, new_tries[leader])
    return records


def _append_tries(records: list[TryWithLogs], leader: ScannedLog, tries: Sequence[LeaderTry]) -> None:
    """Add the tries of the next leader log. One that was issued in the log before continues its record there."""
    has_start = leader.collector_as(TaskCollector).has_start
    earlier_restarts = records[-1].restarts if records else 0
    if records and has_start:
        earlier_restarts += 1
    continuable = {} if has_start else {record.task_try.task: record for record in records}
    for task_try in tries:
        record = TryWithLogs(task_try, leader, restarts=earlier_restarts + task_try.restarts)
        begun = continuable.pop(task_try.task, None)
        if begun and not task_try.issue_line:
            begun.continuation = record
        else:
            records.append(record)


def _tries_in(leader: ScannedLog) -> list[LeaderTry]:
    return leader.collector_as(TaskCollector).tries


def _issued_versions(leader: ScannedLog) -> dict[str, int]:
    """The version at which the log last issued each task."""
    return {task_try.task: task_try.version or 0 for task_try in _tries_in(leader) if task_try.issue_line}


def _is_ahead(versions: Mapping[str, int], other_versions: Mapping[str, int]) -> bool:
    """Whether one log issued any task at a later version than another log did."""
    return any(versions.get(task, 0) > version for task, version in other_versions.items())
