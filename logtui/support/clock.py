"""The clock by which logs are followed: when to look again, and how long something has lasted."""

import threading
import time
from collections.abc import Collection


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


def typical(lengths: Collection[float]) -> float:
    """The median of some lengths of time. `statistics` takes 8 ms to import."""
    ordered = sorted(lengths)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def seconds_between(start: float | None, end: float | None) -> float | None:
    """The time from one moment to another, to the millisecond. None if either is unknown, or the end comes first."""
    return round((end - start) * 1000) / 1000 if start and end and start <= end else None
