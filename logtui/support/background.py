"""Work that is done in small steps, so that one thread can share its time among many pieces of it."""

import threading
import time
from collections.abc import Callable, Generator
from typing import ClassVar, Generic, TypeVar

from logtui.support.errors import LogtuiError

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Steps = Generator[None, None, T]
"""Work that yields after each small step, and returns a `T`."""

SLICE_SECONDS = 0.02
"""How long a task works before the reading thread turns to other things."""


def finish(steps: Steps[T]) -> T:
    """Go through all the steps at once, and return their result."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


def in_one_step(work: Callable[[], T]) -> Steps[T]:
    """The steps of a function that cannot pause."""
    yield from ()
    return work()


class BackgroundTask(Generic[T_co]):
    """Steps that the reading thread goes through, a slice of time at once.

    Only that thread may call `poll` and `step`. Any thread may call `wait` and read the attributes. A task that follows
    the disk is a subclass, which calls `_start` again whenever there is new work.
    """

    REPORTED_ERRORS: ClassVar[tuple[type[LogtuiError], ...]] = (LogtuiError,)
    """The errors that end only the task, as its `problem`. Any other ends the program."""

    def __init__(self, steps: Steps[T_co] | None = None) -> None:
        self.revision = 0
        """A number that goes up when there is something new to show."""
        self.result: T_co | None = None
        self.problem = ""
        """The message of the error that ended the steps, if one did."""
        self._done = threading.Event()
        self._start(steps)

    @property
    def is_done(self) -> bool:
        return self._done.is_set()

    def wait(self, seconds: float) -> T_co | None:
        """Wait this long at most for the result. None if it is not ready, or if there was a problem."""
        self._done.wait(seconds)
        return self.result

    def poll(self) -> None:
        """Check the disk for new work."""

    def step(self) -> bool:
        """Work for a slice of time, and return whether there was anything to do."""
        if self._steps is None:
            return False
        deadline = time.monotonic() + SLICE_SECONDS
        try:
            next(self._steps)
            while time.monotonic() < deadline:
                next(self._steps)
        except StopIteration as end:
            self.result = end.value
            self._start(None)
        except self.REPORTED_ERRORS as error:
            self.problem = str(error)
            self._start(None)
        self._publish()
        return True

    def _start(self, steps: Steps[T_co] | None) -> None:
        """Go on with these steps in place of any that are left. With None, the task is done."""
        self._steps = steps
        if steps is None:
            self._done.set()
        else:
            self._done.clear()

    def _publish(self) -> None:
        """Let other threads know what the last slice has brought."""
        self.revision += 1
