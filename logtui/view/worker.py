"""The one thread that touches the disk, so that whoever shows the logs never waits for it."""

import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Generic, Protocol, TypeVar

from logtui.errors import LogtuiError
from logtui.sources import open_files

T = TypeVar("T")

POLL_SECONDS = 0.5
_SHORTEST_POLL = 0.02
_PROGRESS_SECONDS = 0.2
_YIELD_SECONDS = 0.035
_STOP_SECONDS = 0.2


class Task(Protocol):
    revision: int
    """Goes up when there is something new to show."""

    def poll(self) -> None: ...

    def step(self) -> bool:
        """Do a little work, and say whether there is more."""
        ...


class OneShotTask(Generic[T]):
    """A task that is done once, for its result."""

    def __init__(self, work: Callable[[], T]) -> None:
        self.revision = 0
        self.result: T | None = None
        self.problem = ""
        self._work = work
        self._done = threading.Event()

    @property
    def is_done(self) -> bool:
        return self._done.is_set()

    def poll(self) -> None:
        pass

    def step(self) -> bool:
        if not self._done.is_set():
            try:
                self.result = self._work()
            except LogtuiError as error:
                self.problem = str(error)
            self._done.set()
            self.revision += 1
        return False

    def wait(self, seconds: float) -> T | None:
        self._done.wait(seconds)
        return self.result


class BackgroundWorker:
    """The reading thread, which polls and steps its tasks in turn. Other threads send it requests through a queue."""

    def __init__(self, changed: Callable[[], object], failed: Callable[[BaseException], object]) -> None:
        """The thread calls `changed` when a task has something new to show, and `failed` if it crashes."""
        self._requests: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._tasks: tuple[Task, ...] = ()
        self.is_blocked = False
        """Whether it failed to stop because it waits for the disk, and not because it is busy."""
        self._changed = changed
        self._failed = failed
        self._wake = threading.Event()
        self._is_stopped = False
        self._must_poll = False
        self._yield_until = self._told_at = 0.0
        self._has_news = False
        self._busy_since: float | None = None
        # A daemon, because a read on a dead mount never returns and must not keep the program alive.
        self._thread = threading.Thread(target=self._run, daemon=True, name="reader")

    @property
    def stuck_seconds(self) -> float:
        """How long the present step has taken."""
        since = self._busy_since
        return time.monotonic() - since if since else 0.0

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> bool:
        """Ask the thread to end, and say whether it has."""
        self._is_stopped = True
        self._wake.set()
        if self._thread.is_alive():
            worked = time.process_time()
            self._thread.join(_STOP_SECONDS)
            self.is_blocked = self._thread.is_alive() and time.process_time() - worked < _STOP_SECONDS / 10
        return not self._thread.is_alive()

    def set_tasks(self, *tasks: Task) -> None:
        """Work on these tasks from now on, the most urgent first."""
        self.call(partial(self._take_tasks, tasks))

    def call(self, request: Callable[[], object]) -> None:
        """Have the thread call something between two steps, after all earlier requests."""
        self._requests.put(request)
        self._wake.set()

    def wake(self) -> None:
        """There is new work."""
        self._wake.set()

    def poll_now(self) -> None:
        """A file may have changed."""
        self._must_poll = True
        self._wake.set()

    def yield_to_screen(self) -> None:
        """Leave the interpreter to the screen for a moment: a key has been pressed."""
        self._told_at = time.monotonic()  # drawing the key's result shows the progress too
        self._yield_until = self._told_at + _YIELD_SECONDS

    def _take_tasks(self, tasks: tuple[Task, ...]) -> None:
        self._tasks = tasks

    def _run(self) -> None:
        polled: dict[int, float] = {}
        try:
            while not self._is_stopped:
                self._wake.clear()
                self._work_until_idle(polled)
                self._wake.wait(_SHORTEST_POLL if self._must_poll else POLL_SECONDS)
        except BaseException as error:
            if not self._is_stopped:
                self._failed(error)

    def _work_until_idle(self, polled: dict[int, float]) -> None:
        with open_files.kept_open():
            while not self._is_stopped and self._turn(polled):
                open_files.close_unused()
                if (pause := self._yield_until - time.monotonic()) > 0:
                    time.sleep(pause)

    def _turn(self, polled: dict[int, float]) -> bool:
        self._busy_since = now = time.monotonic()
        while not self._requests.empty():
            self._requests.get()()
        tasks = self._tasks
        interval = _SHORTEST_POLL if self._must_poll else POLL_SECONDS
        due = [task for task in tasks if now - polled.get(id(task), -POLL_SECONDS) >= interval]
        self._must_poll &= not due
        for task in due:
            polled[id(task)] = now
            task.poll()
        before = [task.revision for task in tasks]
        is_busy = any(task.step() for task in tasks)
        self._busy_since = None
        self._has_news |= before != [task.revision for task in tasks]
        # In the midst of a long read, drawing each bit of progress would take half the time.
        if self._has_news and (not is_busy or now - self._told_at > _PROGRESS_SECONDS):
            self._has_news, self._told_at = False, now
            self._changed()
        return is_busy
