"""The task ledger: the attempts that a workflow's log records, in little memory even for millions of tasks.

A system turns its log's lines into `TaskEvent`s, and records each against a `TaskAttempt`. The ledger does the rest:

- The routine lines of a task are set aside as numbers, and are read only if the task turns out to matter.
- A task that worked at once is counted and forgotten, unless every attempt is to be listed.
- It tells `RunTasks` when there is news of a task that has failed, so that their causes are not sought again till then.
"""

import re
from abc import ABC, abstractmethod
from collections import OrderedDict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from logtui.logs.findings import CollectorSetting
from logtui.model import Outcome, Phase
from logtui.support import formatting
from logtui.text.key_tables import NumbersByKey

FIRST_ATTEMPTS_KEPT = 200
"""How many of a run's first attempts are kept whatever becomes of them."""
LATEST_TASKS_KEPT = 2000
"""How many of the tasks that have just succeeded are kept. One may yet be found to have left no output."""
AT_WORK = "running"
"""The name of the one phase that a run of tasks has."""
_RUNNING_TASKS_NAMED = 3
_RESOURCE = re.compile(r"(\w+)(?:=|: )([^,]*)")


class TaskState(Enum):
    """A state that a line of a workflow's log puts an attempt in."""

    QUEUED = auto()
    STARTED = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    RETRIED = auto()
    """It has failed, and its task is to be tried again."""
    IGNORED = auto()
    """It has failed, and the run goes on without its task."""


class TaskEvent(NamedTuple):
    """A line that puts an attempt in a state. Whatever the log does not give is empty."""

    state: TaskState
    line: int
    stamp: str = ""
    """The timestamp, as the format's `parse` gives it."""
    machine: str = ""
    resources: str = ""
    """What the attempt asked for, as a list such as `cores: 2, memory: 4 Gi` or `threads=2, mem_mb=300`."""


def describe_progress(done: int, running: Sequence[str]) -> str:
    """Words on how many tasks are done, and on those with these names, which are under way."""
    names = f": {formatting.listing(running, _RUNNING_TASKS_NAMED)}" if running else ""
    return f"{formatting.count(done, 'task')} done, {len(running):,} under way{names}"


def resources_in(listed: str) -> dict[str, str]:
    """The amounts in a `TaskEvent.resources`, by name."""
    return dict(_RESOURCE.findall(listed))


@dataclass(slots=True, eq=False)
class TaskAttempt:
    """One attempt at one task, as a run's log shows it. A subclass may add fields, each with a default."""

    task: str
    """The task's id, which all of its attempts share."""
    key: str
    """What the log's lines call the attempt. A retry may have the same key."""
    name: str = ""
    first_line: int = 0
    """The first line that is about it."""
    number: int = field(default=0, kw_only=True)
    """Which attempt at its task it is, if that is stated and not just counted."""
    job_id: str = ""
    """The id of the scheduler's job that it ran as."""
    queued: TaskEvent | None = None
    started: TaskEvent | None = None
    ended: TaskEvent | None = None
    sequel: TaskEvent | None = None
    """The event that says what the run does about its failure."""

    @property
    def id(self) -> str:
        """The id by which the user knows the attempt."""
        return self.task

    @property
    def start(self) -> TaskEvent | None:
        """The earlier of the events that queue it and start it."""
        if self.queued and self.started:
            return self.queued if self.queued.line < self.started.line else self.started
        return self.queued or self.started

    @property
    def outcome(self) -> Outcome:
        if self.ended is None:
            return Outcome.RUNNING
        return Outcome.SUCCEEDED if self.ended.state is TaskState.SUCCEEDED else Outcome.FAILED

    @property
    def failure_line(self) -> int | None:
        return self.ended.line if self.ended and self.ended.state is TaskState.FAILED else None

    @property
    def is_retried(self) -> bool:
        return self.sequel is not None and self.sequel.state is TaskState.RETRIED

    @property
    def is_ignored(self) -> bool:
        return self.sequel is not None and self.sequel.state is TaskState.IGNORED

    def take(self, event: TaskEvent) -> None:
        """Take in an event, in place of any earlier one for the same step."""
        match event.state:
            case TaskState.QUEUED:
                self.queued = event
            case TaskState.STARTED:
                self.started = event
            case TaskState.SUCCEEDED | TaskState.FAILED:
                self.ended = event
            case _:
                self.sequel = event
                if self.outcome is not Outcome.FAILED:
                    self.ended = event._replace(state=TaskState.FAILED)


AttemptT = TypeVar("AttemptT", bound=TaskAttempt)


class TaskLedger(ABC, Generic[AttemptT]):
    """The attempts of one run, as one log shows them. Each system has a subclass, which can read its routine lines."""

    logs_success = True
    """Whether the log says when an attempt succeeds. If not, no task is forgotten, and each takes 12 bytes."""

    def __init__(self, setting: CollectorSetting, first_line: int = 0) -> None:
        self.first_line = first_line
        """The line at which the run begins, in a log that may hold earlier runs too."""
        self.parsed_line = setting.parsed_line
        self.lists_all = setting.keeps_every_attempt
        """Whether the attempts of tasks that never failed are to be listed too."""
        self._revision = 0
        self._awaited_line = 0
        self.clear()

    @abstractmethod
    def read_routine(self, line: int) -> None:
        """Record the events of a line that was given to `see_routine`. The log may have gone far beyond it."""

    def clear(self) -> None:
        """Drop all attempts, and count none."""
        self.recorded_count = 0
        """How many attempts have been recorded, including those that are forgotten."""
        self._by_key: dict[str, AttemptT | None] = {}
        """The latest attempt with each key, or None for a key that is to be kept and has no attempt yet."""
        self._by_task: dict[str, list[AttemptT]] = {}
        self._under_way: dict[str, AttemptT] = {}
        self._lasting_tasks: set[str] = set()
        """The tasks that are never forgotten: the first, and those that have failed."""
        self._succeeded_tasks: set[str] = set()
        self._forgettable_tasks: deque[str] = deque()
        self._forgotten_count = 0
        self._keeps_all = self.lists_all
        self._kept_until_count = FIRST_ATTEMPTS_KEPT
        self._unread_running: dict[str, list[int]] = {}
        """The lines that are set aside under each key, until one says that the attempt has succeeded."""
        self._unread_succeeded: OrderedDict[str, list[int]] = OrderedDict()
        self._unread_unending = NumbersByKey()
        """The lines that are set aside of a log that does not say when an attempt succeeds."""
        self._unread_count = 0
        """How many attempts were set aside and never read, other than those that are known to be running."""
        self._revision += 1

    @property
    def count(self) -> int:
        """How many attempts there have been. One that is running and unread counts from the next `under_way`."""
        return self.recorded_count + self._unread_count

    @property
    def kept_count(self) -> int:
        """How many `attempts` there are."""
        return sum(map(len, self._by_task.values()))

    @property
    def attempts(self) -> list[AttemptT]:
        """The attempts that are recorded and not forgotten, in the order of their first lines."""
        return sorted((each for task in self._by_task.values() for each in task), key=attrgetter("first_line"))

    def record(self, attempt: AttemptT, *events: TaskEvent) -> None:
        """Take in an attempt that is new or has changed, with any events that have happened to it."""
        for event in events:
            attempt.take(event)
        task = attempt.task
        is_lasting = not self.logs_success or not self._may_forget or attempt.outcome is Outcome.FAILED
        attempts = self._by_task.setdefault(task, [])
        if attempt not in attempts:
            attempts.append(attempt)
            self._by_key[attempt.key] = attempt
            self.recorded_count += 1
        if is_lasting or task in self._lasting_tasks:
            self._revision += 1
        if self.logs_success:
            if is_lasting and not self._keeps_all:
                self._lasting_tasks.add(task)
            self._note_progress(attempts[-1])

    def see_routine(self, lines: Sequence[int], keys: Sequence[str], successes: Sequence[object] = ()) -> None:
        """Take in lines that queue or start the attempts with these keys or, where `successes` is true, end them well.

        Those of an attempt that is not recorded are set aside, once the run is past its first attempts.
        """
        if not self.logs_success:
            self._see_unending(lines, keys)
            return
        recorded, running, succeeded = self._by_key, self._unread_running, self._unread_succeeded
        may_set_aside = self._may_forget
        for line, key, is_success in zip(lines, keys, successes, strict=True):
            if key in recorded or key in succeeded or not may_set_aside:
                self._recall(key)
                self.read_routine(line)
                may_set_aside = self._may_forget
            elif is_success:
                succeeded[key] = [*running.pop(key, ()), line]
                self._unread_count += 1
                if len(succeeded) > LATEST_TASKS_KEPT:
                    succeeded.popitem(last=False)
            else:
                running.setdefault(key, []).append(line)

    def latest(self, key: str) -> AttemptT | None:
        """The latest attempt with a key. Any lines of it that were set aside are read first."""
        self._recall(key)
        return self._by_key.get(key)

    def under_way(self) -> Collection[AttemptT]:
        """The latest attempt of each task that is running, or is waiting to be tried again."""
        for key in list(self._unread_running):
            self._recall(key)
        return self._under_way.values()

    def keep(self, key: str) -> None:
        """Read all lines with a key: those that were set aside, and those to come."""
        self._recall(key)
        self._by_key.setdefault(key, None)

    def keep_next(self) -> None:
        """Keep the next attempts as the first are kept, because the run has been restarted."""
        self._kept_until_count = self.count + FIRST_ATTEMPTS_KEPT

    def keep_rest(self) -> None:
        """Keep all attempts from the latest on, because the run has been stopped by one that it has yet to name."""
        self._keeps_all = True
        for key in [*self._unread_succeeded, *self._unread_running]:
            self._recall(key)

    def note_change(self, *, awaited_line: int | None = None) -> None:
        """Have the failed tasks examined again, and then whenever the log grows until it has the `awaited_line`."""
        self._revision += 1
        if awaited_line is not None:
            self._awaited_line = awaited_line

    def news(self, last_line: int) -> object:
        """A value that differs once the log, which now ends at this line, has said more of a task that has failed."""
        return self, self._revision, min(last_line, self._awaited_line)

    def progress(self) -> Phase:
        """What the run is doing, if it has not ended."""
        running = [each.name or each.task for each in sorted(self.under_way(), key=attrgetter("first_line"))]
        done = len(self._succeeded_tasks) + self._forgotten_count + self._unread_count
        return Phase(AT_WORK, None, describe_progress(done, running))

    @staticmethod
    def count_unread(ledgers: Sequence["TaskLedger[Any]"]) -> tuple[int, int]:
        """How many tasks, and how many attempts, are unread in a run's logs. Of several logs, that is a lower bound."""
        attempts = max((ledger._unread_count for ledger in ledgers), default=0)
        tables = [ledger._unread_unending for ledger in ledgers if not ledger.logs_success]
        tasks = tables[0].count_keys(tables[1:]) if tables else attempts
        return tasks, max(tasks, attempts)

    @property
    def _may_forget(self) -> bool:
        return not self._keeps_all and self.count >= self._kept_until_count

    def _see_unending(self, lines: Sequence[int], keys: Sequence[str]) -> None:
        if self._may_forget and self._by_key.keys().isdisjoint(keys):
            self._unread_unending.add_all(zip(keys, lines, strict=True))
            self._unread_count += len(lines)
            return
        for line, key in zip(lines, keys, strict=True):
            if self._may_forget and key not in self._by_key:
                self._see_unending([line], [key])
            else:
                self._recall(key)
                self.read_routine(line)

    def _recall(self, key: str) -> None:
        """Read the lines with a key that were set aside, if there are any."""
        if key in self._by_key:
            return
        if not self.logs_success:
            lines = self._unread_unending.pop(key) if self._unread_count else []
            self._unread_count -= len(lines)
        elif key in self._unread_succeeded:
            lines = self._unread_succeeded.pop(key)
            self._unread_count -= 1
        else:
            lines = self._unread_running.pop(key, [])
        for line in lines:
            self.read_routine(line)

    def _note_progress(self, latest: AttemptT) -> None:
        """Count a task by its latest attempt. If it has just succeeded, an earlier one that did may be forgotten."""
        task = latest.task
        if latest.ended is None or latest.is_retried:
            self._under_way[task] = latest
        else:
            self._under_way.pop(task, None)
        if latest.outcome is not Outcome.SUCCEEDED:
            self._succeeded_tasks.discard(task)
        elif task not in self._succeeded_tasks:
            self._succeeded_tasks.add(task)
            self._forgettable_tasks.append(task)
            if len(self._forgettable_tasks) > LATEST_TASKS_KEPT:
                self._forget(self._forgettable_tasks.popleft())

    def _forget(self, task: str) -> None:
        if self._keeps_all or task in self._lasting_tasks or task not in self._succeeded_tasks:
            return
        self._succeeded_tasks.remove(task)
        self._forgotten_count += 1
        for attempt in self._by_task.pop(task):
            if self._by_key.get(attempt.key) is attempt:
                del self._by_key[attempt.key]
