"""The reading thread, which does the reading and diagnosing, so that the screen stays free for keys."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from logtui.sources import open_files
from logtui.support.background import BackgroundTask

POLL_SECONDS = 0.5
"""How often to check the disk for changes when there is no sign of any."""
_MIN_POLL_SECONDS = 0.02
"""How often at most to check the disk after `poll_now`."""
_PROGRESS_SECONDS = 0.2
"""How often at most to announce progress while there is more to do."""
_YIELD_SECONDS = 0.035
"""How long to leave the interpreter to the screen after a key."""
_STOP_SECONDS = 0.2
"""How long to wait for the thread to end."""
_BLOCKED_CPU_SECONDS = _STOP_SECONDS / 10
"""The CPU time, during the wait for the thread to end, below which it is taken to be blocked on the disk."""


class BackgroundWorker:
    """The reading thread, which polls and steps its tasks in turn.

    Its public methods are for other threads, whose requests reach it through a queue. The private ones run on it.
    """

    def __init__(self, changed: Callable[[], object], failed: Callable[[BaseException], object]) -> None:
        """The thread calls `changed` when a task has something new to show, and `failed` if it crashes."""
        self.is_blocked = False
        """Whether the thread failed to stop because it waits for the disk, and not because it is busy."""
        self._on_change = changed
        self._on_failure = failed
        self._requests: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._tasks: dict[BackgroundTask[object], float] = {}
        """The tasks, the most urgent first, each with the time at which it was last polled."""
        self._wake = threading.Event()
        self._is_stopped = False
        self._must_poll = False
        self._yield_until = 0.0
        self._announced_at = 0.0
        self._has_unannounced_change = False
        self._busy_since: float | None = None
        # A daemon, because a read on a dead mount never returns and must not keep the program alive.
        self._thread = threading.Thread(target=self._run, daemon=True, name="reader")

    @property
    def stuck_seconds(self) -> float:
        """How long the present step has taken without using the processor, or 0 between steps."""
        since = self._busy_since  # read once, because the thread may clear it
        return _idle_clock() - since if since else 0.0

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> bool:
        """Ask the thread to end, wait for it briefly, and say whether it has ended."""
        self._is_stopped = True
        self._wake.set()
        if self._thread.is_alive():
            cpu_before = time.process_time()
            self._thread.join(_STOP_SECONDS)
            self.is_blocked = self._thread.is_alive() and time.process_time() - cpu_before < _BLOCKED_CPU_SECONDS
        return not self._thread.is_alive()

    def set_tasks(self, *tasks: BackgroundTask[object]) -> None:
        """Have the thread work on these tasks from now on, the most urgent first."""
        self.call(partial(self._take_tasks, tasks))

    def call(self, request: Callable[[], object]) -> None:
        """Have the thread call something between two steps, after all earlier requests."""
        self._requests.put(request)
        self._wake.set()

    def wake(self) -> None:
        """Have the thread step its tasks now, because one of them may have new work."""
        self._wake.set()

    def poll_now(self) -> None:
        """Have the thread poll its tasks early, because a file may have changed."""
        self._must_poll = True
        self._wake.set()

    def yield_to_screen(self) -> None:
        """Have the thread leave the interpreter to the screen for a moment, because a key has been pressed."""
        self._announced_at = time.monotonic()  # drawing the key's result shows the progress too
        self._yield_until = self._announced_at + _YIELD_SECONDS

    def _take_tasks(self, tasks: tuple[BackgroundTask[object], ...]) -> None:
        self._tasks = {task: self._tasks.get(task, -math.inf) for task in tasks}

    def _poll_interval(self) -> float:
        return _MIN_POLL_SECONDS if self._must_poll else POLL_SECONDS

    def _run(self) -> None:
        try:
            while not self._is_stopped:
                self._wake.clear()
                self._work_until_idle()
                self._wake.wait(self._poll_interval())
        except BaseException as error:
            if not self._is_stopped:
                self._on_failure(error)

    def _work_until_idle(self) -> None:
        with open_files.kept_open():
            while not self._is_stopped and self._work_once():
                open_files.close_unused()
                if (pause := self._yield_until - time.monotonic()) > 0:
                    time.sleep(pause)

    def _work_once(self) -> bool:
        """Serve the requests, poll, and step the tasks up to the first that has work. Say whether one had."""
        self._busy_since, now = _idle_clock(), time.monotonic()
        while not self._requests.empty():
            request = self._requests.get()
            request()
        self._poll_due_tasks(now)
        revisions = [task.revision for task in self._tasks]
        has_worked = any(task.step() for task in self._tasks)
        self._busy_since = None
        if revisions != [task.revision for task in self._tasks]:
            self._has_unannounced_change = True
        # In the midst of a long read, drawing each bit of progress would take half the time.
        if self._has_unannounced_change and (not has_worked or now - self._announced_at > _PROGRESS_SECONDS):
            self._has_unannounced_change, self._announced_at = False, now
            self._on_change()
        return has_worked

    def _poll_due_tasks(self, now: float) -> None:
        interval = self._poll_interval()
        due = [task for task, polled_at in self._tasks.items() if now - polled_at >= interval]
        if due:
            self._must_poll = False
        for task in due:
            self._tasks[task] = now
            task.poll()


def _idle_clock() -> float:
    """A clock that runs only while the program is not computing."""
    return time.monotonic() - time.process_time()
