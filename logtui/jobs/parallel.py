"""Reading many jobs on several cores."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

_MOST_PROCESSES = 4
"""An ops box has other work to do."""
_WORTH_A_PROCESS = 50


def parallel_map(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Like `map`. What a forked helper fails to deliver is done here, so errors are raised here and nothing is lost."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    size = min(cores, _MOST_PROCESSES, len(items) // _WORTH_A_PROCESS)
    if size < 2:
        yield from map(work, items)
        return
    import multiprocessing

    yield work(items[0])  # the helpers inherit what all items share, such as rules and opcenter.log
    items = items[1:]
    context = multiprocessing.get_context("fork")
    pipes: dict[int, Connection] = {}
    helpers = []
    try:
        with suppress(OSError):  # a limit on processes
            for turn in range(1, size):
                pipes[turn], sender = context.Pipe(duplex=False)
                with sender:
                    helper = context.Process(target=_help, args=(work, items[turn::size], sender, [*pipes.values()]))
                    helper.start()
                helpers.append(helper)
        for index, item in enumerate(items):
            yield _collect(pipes.get(index % size), work, item)
    finally:
        for helper in helpers:
            helper.kill()
            helper.join()
        for pipe in pipes.values():
            pipe.close()


def _collect(pipe: "Connection | None", work: Callable[[T], R], item: T) -> R:
    if pipe:
        with suppress(EOFError, OSError):
            result: R = pipe.recv()
            return result
    return work(item)


def _help(work: Callable[[T], R], items: Sequence[T], sender: "Connection", inherited: Sequence["Connection"]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for pipe in inherited:  # so that sending fails once the parent is gone
        pipe.close()
    with suppress(Exception):
        for item in items:
            sender.send(work(item))
