"""The tries that a collector keeps of a run, which may have millions of tasks that work at once."""

from collections import deque
from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar

from logtui.model import Outcome, Phase
from logtui.support import formatting

FIRST_TRIES_KEPT = 200
"""How many of a run's first tries are kept whatever becomes of them."""
LATEST_TASKS_KEPT = 2000
"""How many of the tasks that have just succeeded are kept. One may yet be found to have left no output."""
_RUNNING_TASKS_NAMED = 3


class TryRecord(Protocol):
    """A system's record of one try, which it changes as its log goes on."""

    @property
    def task(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def first_line(self) -> int: ...
    @property
    def outcome(self) -> Outcome: ...
    @property
    def is_under_way(self) -> bool:
        """Whether its task is running, or waiting to be tried again, if this is that task's latest try."""


RecordT = TypeVar("RecordT", bound=TryRecord)


class KeptTries(Generic[RecordT]):
    """A run's tries in the order in which they were added, less most of those whose task worked at once."""

    def __init__(self, *, keeps_all: bool) -> None:
        self.unseen_successes = 0
        """How many tasks have succeeded at once without ever being `put`."""
        self.revision = 0
        """A number that goes up at each change to one of the first tries, or to a task that has ever failed."""
        self.under_way: dict[str, RecordT] = {}
        """The latest try of each task that is under way."""
        self.keeps_all = keeps_all
        self._tries: dict[RecordT, None] = {}
        self._by_task: dict[str, list[RecordT]] = {}
        self._lasting_tasks: set[str] = set()
        """The tasks that are never forgotten."""
        self._succeeded: set[str] = set()
        self._put_count = 0
        self._forgotten_tasks = 0
        self._lately_succeeded: deque[str] = deque()

    def __iter__(self) -> Iterator[RecordT]:
        return iter(self._tries)

    def __contains__(self, record: RecordT) -> bool:
        return record in self._tries

    @property
    def count(self) -> int:
        """How many tries there have been, kept or not."""
        return self._put_count + self.unseen_successes

    @property
    def may_forget(self) -> bool:
        """Whether a new task will be forgotten if it succeeds at once."""
        return not self.keeps_all and self.count >= FIRST_TRIES_KEPT

    def latest(self, task: str) -> RecordT | None:
        return tries[-1] if (tries := self._by_task.get(task)) else None

    def latest_of_each(self) -> Iterator[RecordT]:
        return (tries[-1] for tries in self._by_task.values())

    def put(self, record: RecordT) -> list[RecordT]:
        """Take in a try that is new or has changed, and return any that have been forgotten for it."""
        task = record.task
        if record.outcome is Outcome.FAILED or not self.may_forget:
            self._lasting_tasks.add(task)
        if record not in self._tries:
            self._tries[record] = None
            self._by_task.setdefault(task, []).append(record)
            self._put_count += 1
        if task in self._lasting_tasks:
            self.revision += 1
        latest = self._by_task[task][-1]
        if latest.is_under_way:
            self.under_way[task] = latest
        else:
            self.under_way.pop(task, None)
        if latest.outcome is not Outcome.SUCCEEDED:
            self._succeeded.discard(task)
        elif task not in self._succeeded:
            self._succeeded.add(task)
            self._lately_succeeded.append(task)
        return self._forget(self._lately_succeeded.popleft()) if len(self._lately_succeeded) > LATEST_TASKS_KEPT else []

    def progress(self) -> Phase:
        """What the run is doing, if it has not ended."""
        done = formatting.count(len(self._succeeded) + self._forgotten_tasks + self.unseen_successes, "task")
        running = [last.name or last.task for last in sorted(self.under_way.values(), key=lambda last: last.first_line)]
        names = f": {formatting.listing(running, _RUNNING_TASKS_NAMED)}" if running else ""
        return Phase(f"{done} done, {len(running):,} under way{names}", since=None)

    def _forget(self, task: str) -> list[RecordT]:
        if self.keeps_all or task in self._lasting_tasks or task not in self._succeeded:
            return []
        self._succeeded.remove(task)
        self._forgotten_tasks += 1
        forgotten = self._by_task.pop(task)
        for record in forgotten:
            del self._tries[record]
        return forgotten
