"""Forked processes that share out the reading of many jobs."""

import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Generic, NamedTuple, NoReturn, TypeVar

T = TypeVar("T")
R = TypeVar("R")

BATCH_SIZE = 12
MIN_ITEMS = 100
"""The fewest items that are worth sharing out."""
_MAX_PROCESSES = 4
"""The most processes in a pool. The number is low because an ops machine has other work to do."""
_MAX_QUEUED_BYTES = 4096
"""The bytes that any pipe can hold. Sending more to a process that is itself sending could block both."""


class _Child(NamedTuple, Generic[T]):
    """One process of a pool."""

    pid: int
    batches: deque[Sequence[T]]
    """The batches that the process has been sent and has not answered, oldest first."""


class ProcessPool(Generic[T, R]):
    """Processes that apply one function to batches of items. With one core, there are none.

    Making the pool forks them, so it should be made before other threads start. A process that meets an error ends,
    and its items come back with no result. The caller then does those itself, so no item or error is lost.
    """

    def __init__(self, work: Callable[[T], R]) -> None:
        self._children: dict[Connection, _Child[T]] = {}
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        with suppress(OSError):  # a limit on processes leaves the work to the caller
            for _ in range(min(cores, _MAX_PROCESSES) if cores > 1 else 0):
                ours, theirs = Pipe()
                with theirs:
                    if pid := os.fork():
                        self._children[ours] = _Child(pid, deque())
                    else:
                        _serve(work, theirs, parents_ends=[ours, *self._children])

    @property
    def is_alive(self) -> bool:
        return bool(self._children)

    @property
    def is_busy(self) -> bool:
        return any(child.batches for child in self._children.values())

    def offer(self, batch: Sequence[T]) -> bool:
        """Give a batch to a process that has no other batch queued, and return whether there was such a process."""
        for connection, child in sorted(self._children.items(), key=lambda each: len(each[1].batches)):
            if len(child.batches) > 1:
                break
            message = pickle.dumps(batch)
            if not child.batches or len(message) <= _MAX_QUEUED_BYTES:
                child.batches.append(batch)
                with suppress(OSError):  # `results` will find that it has ended
                    connection.send_bytes(message)
                return True
        return False

    def results(self, timeout: float | None) -> Iterator[tuple[T, R | None]]:
        """Wait up to `timeout` for a batch to be done, and yield each item of the finished batches with its result."""
        busy = [connection for connection, child in self._children.items() if child.batches]
        ready = wait(busy, timeout) if busy else []
        for connection in [each for each in busy if each in ready]:
            batches = self._children[connection].batches
            try:
                results = connection.recv()
            except (EOFError, OSError):
                self._end(connection)
                yield from ((item, None) for batch in batches for item in batch)
            else:
                yield from zip(batches.popleft(), results, strict=True)

    def close(self) -> None:
        for connection in list(self._children):
            self._end(connection)

    def _end(self, connection: Connection) -> None:
        pid = self._children.pop(connection).pid
        connection.close()
        os.kill(pid, signal.SIGKILL)
        # A child that waits for a dead mount cannot end yet, and must not hold the parent up.
        threading.Thread(target=os.waitpid, args=(pid, 0), daemon=True, name="reaper").start()


def parallel_map(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The result of `work` for each item, in order. The items are shared out if there are many."""
    if len(items) < MIN_ITEMS:
        return list(map(work, items))
    # One item is done before forking, so that the children inherit what all items need, such as rules and shared logs.
    results: dict[int, R | None] = {0: work(items[0])}
    indexes = range(1, len(items))
    batches = deque(indexes[start : start + BATCH_SIZE] for start in range(0, len(indexes), BATCH_SIZE))
    with closing(ProcessPool[int, R](lambda index: work(items[index]))) as pool:
        while pool.is_busy or (batches and pool.is_alive):
            while batches and pool.offer(batches[0]):
                batches.popleft()
            results.update(pool.results(timeout=None))
    return [work(item) if (result := results.get(index)) is None else result for index, item in enumerate(items)]


def _serve(work: Callable[[T], R], connection: Connection, parents_ends: Sequence[Connection]) -> NoReturn:
    """Answer each batch with its results, until the parent is gone or anything goes wrong."""
    try:
        for end in parents_ends:
            end.close()
        while True:
            connection.send([work(item) for item in connection.recv()])
    finally:
        os._exit(0)  # silently, and without the parent's clean-up
