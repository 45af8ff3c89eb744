"""One list of tries from a run's leader logs, which may repeat, continue or restart one another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.systems.toil.collector import TaskCollector, TaskTry


@dataclass(slots=True)
class TryRecord:
    """One try, and where it is told of."""

    told: TaskTry
    leader: ScannedLog | None
    files: tuple[LogFile, ...] = ()
    run: int = 0
    """How many restarts came before it."""
    sequel: "TryRecord | None" = None
    """The rest of it, if the log was rotated in its middle."""

    @property
    def ending(self) -> "TryRecord":
        """The record that tells how the try ended."""
        return self.sequel if self.sequel and (self.sequel.told.blocks or not self.told.failed) else self

    @property
    def failed(self) -> bool:
        return self.ending.told.failed is not None

    def part(self) -> LogRange | None:
        ending = self.ending
        if ending.leader and ending.told.blocks:
            return LogRange(ending.leader.name, *ending.told.blocks[0])
        return LogRange(self.files[0].name) if self.files else None


def by_task(records: Sequence[TryRecord]) -> dict[str, list[TryRecord]]:
    tasks = defaultdict(list)
    for record in records:
        tasks[record.told.task].append(record)
    return tasks


def oldest_first(leaders: Sequence[ScannedLog]) -> list[ScannedLog]:
    """By how far each got. A --logFile has no times, but a task's version only ever grows."""
    if len(leaders) < 2:
        return list(leaders)
    versions = {
        leader: {told.task: told.version or 0 for told in leader.collector_as(TaskCollector).tries if told.issued}
        for leader in leaders
    }

    def progress(leader: ScannedLog) -> tuple[int, bool, bool]:
        own, collector = versions[leader], leader.collector_as(TaskCollector)
        passed = sum(any(own.get(task, 0) > version for task, version in other.items()) for other in versions.values())
        return passed, collector.ending is not None, not collector.has_start

    return sorted(leaders, key=progress, reverse=True)[::-1]  # of equals, the first given counts as the latest


def join(leaders: Sequence[ScannedLog]) -> list[TryRecord]:
    """Every try once, in the order of issue. One that several logs tell of is taken from the first of them."""
    if len(leaders) == 1:
        return [TryRecord(told, leaders[0], run=told.run) for told in leaders[0].collector_as(TaskCollector).tries]
    known: set[tuple[str, int | None, int | None]] = set()
    own: dict[ScannedLog, list[TaskTry]] = {}
    for leader in leaders:
        own[leader] = [told for told in leader.collector_as(TaskCollector).tries if told.key not in known]
        known.update(told.key for told in own[leader])
    records: list[TryRecord] = []
    for leader in filter(own.__getitem__, oldest_first(leaders)):
        records += _continue(records, leader, own[leader])
    return records


def _continue(records: Sequence[TryRecord], leader: ScannedLog, tries: Sequence[TaskTry]) -> list[TryRecord]:
    has_start = leader.collector_as(TaskCollector).has_start
    run = records[-1].run + has_start if records else 0
    unfinished = {} if has_start else {record.told.task: record for record in records}
    fresh = []
    for told in tries:
        record = TryRecord(told, leader, run=run + told.run)
        if (begun := unfinished.pop(told.task, None)) and not told.issued:
            begun.sequel = record
        else:
            fresh.append(record)
    return fresh
