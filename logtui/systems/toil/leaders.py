"""One list of tries from a run's leader logs, which may repeat, continue or restart one another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from logtui.model import Part
from logtui.systems.document import Document
from logtui.systems.files import LogFile
from logtui.systems.toil.ledger import Ledger, Try


@dataclass(slots=True)
class Record:
    """One try, and where it is told of."""

    told: Try
    leader: Document | None
    files: tuple[LogFile, ...] = ()
    run: int = 0
    """How many restarts came before it."""
    sequel: "Record | None" = None
    """The rest of it, if the log was rotated in its middle."""

    @property
    def ending(self) -> "Record":
        """The record that tells how the try ended."""
        return self.sequel if self.sequel and (self.sequel.told.blocks or not self.told.failed) else self

    @property
    def failed(self) -> bool:
        return self.ending.told.failed is not None

    def part(self) -> Part | None:
        ending = self.ending
        if ending.leader and ending.told.blocks:
            return Part(ending.leader.name, *ending.told.blocks[0])
        return Part(self.files[0].name) if self.files else None


def by_task(records: Sequence[Record]) -> dict[str, list[Record]]:
    tasks = defaultdict(list)
    for record in records:
        tasks[record.told.task].append(record)
    return tasks


def oldest_first(leaders: Sequence[Document]) -> list[Document]:
    """By how far each got. A --logFile has no times, but a task's version only ever grows."""
    if len(leaders) < 2:
        return list(leaders)
    versions = {
        leader: {told.task: told.version or 0 for told in leader.digest_as(Ledger).tries if told.issued}
        for leader in leaders
    }

    def progress(leader: Document) -> tuple[int, bool, bool]:
        own, ledger = versions[leader], leader.digest_as(Ledger)
        passed = sum(any(own.get(task, 0) > version for task, version in other.items()) for other in versions.values())
        return passed, ledger.ending is not None, not ledger.has_start

    return sorted(leaders, key=progress, reverse=True)[::-1]  # of equals, the first given counts as the latest


def join(leaders: Sequence[Document]) -> list[Record]:
    """Every try once, in the order of issue. One that several logs tell of is taken from the first of them."""
    if len(leaders) == 1:
        return [Record(told, leaders[0], run=told.run) for told in leaders[0].digest_as(Ledger).tries]
    known: set[tuple[str, int | None, int | None]] = set()
    own: dict[Document, list[Try]] = {}
    for leader in leaders:
        own[leader] = [told for told in leader.digest_as(Ledger).tries if told.key not in known]
        known.update(told.key for told in own[leader])
    records: list[Record] = []
    for leader in filter(own.__getitem__, oldest_first(leaders)):
        records += _continue(records, leader, own[leader])
    return records


def _continue(records: Sequence[Record], leader: Document, tries: Sequence[Try]) -> list[Record]:
    has_start = leader.digest_as(Ledger).has_start
    run = records[-1].run + has_start if records else 0
    unfinished = {} if has_start else {record.told.task: record for record in records}
    fresh = []
    for told in tries:
        record = Record(told, leader, run=run + told.run)
        if (begun := unfinished.pop(told.task, None)) and not told.issued:
            begun.sequel = record
        else:
            fresh.append(record)
    return fresh
