"""A parallel `map` over forked processes, for reading many jobs on several cores."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

_MAX_PROCESSES = 4
"""The most processes to use, this one included. It is low because an ops machine has other work to do."""
_MIN_ITEMS_PER_PROCESS = 50


def parallel_map(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Apply `work` to each item and yield the results in order, sharing the items out if there are many.

    What a child process fails to deliver is done in this one, so errors are raised here and nothing is lost.
    """
    process_count = min(_usable_cores(), _MAX_PROCESSES, len(items) // _MIN_ITEMS_PER_PROCESS)
    if process_count < 2:
        yield from map(work, items)
        return
    # One item is done before forking, so that the children inherit what all items need, such as rules and shared logs.
    yield work(items[0])
    yield from _map_with_children(work, items[1:], process_count)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _map_with_children(work: Callable[[T], R], items: Sequence[T], process_count: int) -> Iterator[R]:
    """Deal the items out in turn to this process, which is number 0, and to its children."""
    import multiprocessing

    context = multiprocessing.get_context("fork")
    receivers: dict[int, Connection] = {}
    children = []
    try:
        with suppress(OSError):  # a limit on processes leaves the work to this one
            for number in range(1, process_count):
                receivers[number], sender = context.Pipe(duplex=False)
                share = items[number::process_count]
                with sender:
                    child = context.Process(target=_run_child, args=(work, share, sender, [*receivers.values()]))
                    child.start()
                children.append(child)
        for index, item in enumerate(items):
            yield _receive_or_compute(receivers.get(index % process_count), work, item)
    finally:
        for child in children:
            child.kill()
            child.join()
        for receiver in receivers.values():
            receiver.close()


def _receive_or_compute(receiver: "Connection | None", work: Callable[[T], R], item: T) -> R:
    if receiver:
        with suppress(EOFError, OSError):
            result: R = receiver.recv()
            return result
    return work(item)


def _run_child(
    work: Callable[[T], R], items: Sequence[T], sender: "Connection", inherited_receivers: Sequence["Connection"]
) -> None:
    """Send the result for each item to the parent. On an error, stop silently: the parent will meet it again."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for receiver in inherited_receivers:  # so that sending fails once the parent is gone
        receiver.close()
    with suppress(Exception):
        for item in items:
            sender.send(work(item))
