"""The roster: every task of a run, from a second pass over its log that is made only when someone looks.

The ledger forgets the tasks that worked, to keep the verdict quick and small. The roster needs only the lines that
start a task and say that it has succeeded. All that is known of one that has failed comes from the `Job`.
"""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Attempt, Episode, Job, LineRef, Outcome
from logtui.sources.encoding import decode
from logtui.support import limits
from logtui.support.clock import seconds_between
from logtui.verdict.history_table import (
    HistoryRow,
    HistoryTable,
    TaskUsage,
    asked_for,
    attempt_row,
    failed_task_rows,
    task_row,
)
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import resources_in

UNNAMED = "unnamed"
"""The name of a task that the line which starts it does not name."""
_CACHED_TEXTS = 256


class TaskStart(NamedTuple):
    """What a run's log says of a task as it starts it. The fields that are not described are those of `HistoryRow`."""

    line: int
    name: str
    id: str
    started: float | None = None
    job_id: str = ""
    asked: str = ""
    log_paths: str = ""


class Roster(ABC):
    """The tasks in a run's log. Each workflow manager has a subclass, which belongs to the reading thread."""

    pattern: re.Pattern[str]
    """The lines for `see`, each with the LF before it."""

    def __init__(self, log: ScannedLog, first_line: int, end_line: int = sys.maxsize) -> None:
        """Of the runs in a log, this is the one from `first_line` up to, and not including, `end_line`."""
        self.log = log
        self.lines = range(first_line, end_line)
        self.under_way: dict[object, TaskStart] = {}
        """The tasks that have started and are not known to have succeeded, by any key that `see` chooses."""
        self._next_line = max(first_line, log.index.first)
        self._ended: dict[int, HistoryRow | None] = {}
        """Each task by the line that starts it, in order. One that is under way has no row yet."""

    @abstractmethod
    def see(self, found: re.Match[str], line: int) -> None:
        """Take in a line that matches `pattern`, by calling `start` or `end` if it says so."""

    def logs_of(self, task: HistoryRow, inputs: DiagnosisInput) -> Iterator[Path]:
        """Where the log of a task may be, the most telling first."""
        return iter(())

    def usage_of(self, task_id: str, name: str) -> TaskUsage | None:
        """The value for `HistoryTable.usage_of`, which any thread may call."""
        return None

    def without_end(self, job: Job) -> tuple[Outcome, str]:
        """The outcome and the result of a task whose end is not logged."""
        if job.outcome is Outcome.FAILED:
            return Outcome.UNKNOWN, "cut off"
        return job.outcome, "no end logged" if job.outcome is Outcome.UNKNOWN else job.outcome.value

    def start(self, key: object, task: TaskStart) -> None:
        """Note a task's start, unless it is under way already: its attempts are the ledger's concern."""
        if key not in self.under_way:
            self.under_way[key], self._ended[task.line] = task, None

    def end(self, key: object, time: float | None, result: str = "succeeded", seconds: float | None = None) -> None:
        """Note that a task has succeeded, at a time or else after so many seconds."""
        if task := self.under_way.pop(key, None):
            seconds = seconds_between(task.started, time) if time else seconds
            self._ended[task.line] = self._row(task, Outcome.SUCCEEDED, result, seconds)

    def advance(self, inputs: DiagnosisInput) -> bool:
        """Read one more block of what has been scanned, and say whether there was one."""
        log = self.log
        if self._next_line > log.last_scanned_line or self._is_full:
            return False
        block = log.blocks[log.index.block_at(self._next_line)]
        text = "\n" + decode(log.index.text(block)).split("\n", self._next_line - block.first)[-1]
        line, last, counted = self._next_line - 1, min(block.last, self.lines.stop - 1), 0
        for found in self.pattern.finditer(text):
            line += text.count("\n", counted, counted := found.start() + 1)
            if line <= last:
                self.see(found, line)
        self._next_line = block.last + 1
        return True

    def table(self, job: Job, *, is_complete: bool = True) -> HistoryTable:
        """The tasks so far: those that have failed, then those under way, then the rest in order."""
        outcome, result = self.without_end(job)
        unended = {task.line: self._row(task, outcome, result) for task in self.under_way.values()}
        rows = {**self._ended, **unended}
        so_far = HistoryTable(usage_of=self.usage_of)

        def row_of(episode: Episode, attempts: list[Attempt]) -> HistoryRow:
            starts = (each.start.line if each.start and each.start.log == self.log.name else 0 for each in attempts)
            logged = [so_far.with_usage(row) if (row := rows.pop(line, None)) else None for line in starts]
            return _failed_task(episode, list(map(attempt_row, attempts)), logged)

        failed = failed_task_rows(job, row_of)
        first = [] if outcome is Outcome.SUCCEEDED else [rows.pop(line, None) for line in unended]
        note = f"Only the first {limits.LISTED_TASKS:,} tasks are listed, and any that failed" if self._is_full else ""
        return HistoryTable([*failed, *filter(None, [*first, *rows.values()])], True, is_complete, note, self.usage_of)

    def time_of(self, stamp: str | None) -> float | None:
        """The time of a timestamp as the log's format parses it."""
        return self.log.format.seconds(self.log.full_stamp(stamp)) if stamp else None

    @property
    def _is_full(self) -> bool:
        return len(self._ended) >= limits.LISTED_TASKS

    def _row(self, task: TaskStart, outcome: Outcome, result: str, seconds: float | None = None) -> HistoryRow:
        line, name, task_id, started, job_id, asked, log_paths = task
        place = LineRef(self.log.name, line)
        return HistoryRow(name, outcome, result, place, started, seconds, task_id, job_id, asked, log_paths)


@lru_cache(_CACHED_TEXTS)  # the tasks of one rule mostly ask for the same
def asked_in(resources: str) -> str:
    """Words for a task's requests, from a list of them as `TaskEvent.resources` has it."""
    return asked_for(resources_in(resources).items())


def _failed_task(episode: Episode, attempts: list[HistoryRow], logged: list[HistoryRow | None]) -> HistoryRow:
    """The row of a task that has failed, from its attempts and from whatever the roster has of each."""
    known = next(filter(None, logged), None)
    tries = [
        row._replace(asked=own.asked or row.asked, used=own.used, machine=row.machine or own.machine) if own else row
        for row, own in zip(attempts, logged, strict=True)
    ]
    return task_row(episode, tries)._replace(
        name=known.name if known and known.name != UNNAMED else episode.label,
        log_paths=known.log_paths if known else "",
    )
