"""Clocks under which logtui's waits take little or no real time."""

import threading
import time

from logtui.support.clock import Clock

_CHECK_SECONDS = 0.01
"""How often to look for what sends no notice: an event that was set, or a thread that has ended."""


class SimulatedClock(Clock):
    """A clock that stands still while any of its threads is at work, so that a slow machine changes nothing.

    A thread becomes one of its own by waiting on it, or through `start`. Only `step` and `advance` move the time.
    """

    def __init__(self):
        self.elapsed = 0.0
        self._started_at = time.time()
        self._threads = set()
        self._wake_times = {}
        self._interrupted = set()
        self._changed = threading.Condition()

    def now(self):
        return self._started_at + self.elapsed

    def monotonic(self):
        return 1e6 + self.elapsed

    def wait(self, event, seconds):
        thread = threading.current_thread()
        with self._changed:
            self._threads.add(thread)
            self._wake_times[thread] = self.elapsed + seconds
            self._changed.notify_all()
            while thread in self._wake_times and not (event.is_set() or thread in self._interrupted):
                self._changed.wait(_CHECK_SECONDS)
            self._wake_times.pop(thread, None)
        if thread in self._interrupted:
            raise KeyboardInterrupt
        return event.is_set()

    def start(self, thread):
        """Start a thread, and return once it waits or has ended."""
        with self._changed:
            self._threads.add(thread)
            thread.start()
            self._let_threads_work()

    def step(self):
        """Go forward to the end of the first wait that is under way, and return once its thread waits again."""
        with self._changed:
            if thread := min(self._wake_times, key=self._wake_times.get, default=None):
                self.elapsed = max(self.elapsed, self._wake_times.pop(thread))
                self._changed.notify_all()
            self._let_threads_work()

    def advance(self, seconds):
        """Go forward by this much, through every wait that ends on the way."""
        end = self.elapsed + seconds
        with self._changed:
            while any(wake_time <= end for wake_time in self._wake_times.values()):
                self.step()
            self.elapsed = end

    def interrupt(self, thread):
        """End a thread's wait as Ctrl+C would."""
        with self._changed:
            self._interrupted.add(thread)
            self._changed.notify_all()

    def _let_threads_work(self):
        deadline = time.monotonic() + 60
        while any(thread.is_alive() for thread in self._threads - self._wake_times.keys()):
            assert time.monotonic() < deadline, "a thread neither waits nor ends"
            self._changed.wait(_CHECK_SECONDS)


class FastClock(Clock):
    """A clock for a run in another process, which measures and waits ten times as fast as the machine's."""

    def monotonic(self):
        return time.monotonic() * 10

    def wait(self, event, seconds):
        return event.wait(seconds / 10)


if __name__ == "__main__":
    from logtui.cli.main import main

    raise SystemExit(main(clock=FastClock()))
