"""The clock by which logs are followed: when to look again, and how long a job has been quiet."""

import threading
import time


class Clock:
    """The machine's time. Whatever waits for logs is given one, so that a test can stand in its own.

    Limits on real work, such as a slice of reading or a program's timeout, go by `time` itself.
    """

    def now(self) -> float:
        """The seconds since the epoch, to compare with the times of files and of log lines."""
        return time.time()

    def monotonic(self) -> float:
        """A count of seconds that is never set back, to measure how long something has lasted."""
        return time.monotonic()

    def wait(self, event: threading.Event, seconds: float) -> bool:
        """Wait until the event is set, but no longer than this. Return whether it is set."""
        return event.wait(seconds)


SYSTEM_CLOCK = Clock()
