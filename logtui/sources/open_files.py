"""Each thread's open logs, which stay open for one read, or for one pass that reads much, and no longer.

While any program has a file open, s3fs keeps its old bytes and pads them with NULs, for every reader on the machine.
So no log may stay open while logtui waits. But s3fs also fetches up to 50 MB for the first read after each opening,
so a pass over a large log must not open it again for each block.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


class _ThreadFiles(threading.local):
    """The files that one thread has open. No other thread reads or closes them, so there is no lock."""

    def __init__(self) -> None:
        self.depth = 0
        """How many `kept_open` blocks the thread is inside."""
        self.files: dict[Hashable, BinaryIO] = {}
        self.used: set[Hashable] = set()
        """The keys of the files that have been read since the last `close_unused`."""


_state = _ThreadFiles()


@contextmanager
def kept_open() -> Iterator[None]:
    """Keep the files that this thread reads open until the outermost such block ends."""
    _state.depth += 1
    try:
        yield
    finally:
        _state.depth -= 1
        if not _state.depth:
            close_all()


def use(key: Hashable, open_file: Callable[[], BinaryIO]) -> BinaryIO:
    """This thread's open file with this key, opened with `open_file` if need be. Call it inside `kept_open`."""
    if key not in _state.files:
        _state.files[key] = open_file()
    _state.used.add(key)
    return _state.files[key]


def is_open(key: Hashable) -> bool:
    return key in _state.files


def close(key: Hashable) -> None:
    if file := _state.files.pop(key, None):
        with suppress(OSError):  # a lost mount fails even this
            file.close()


def are_any_open() -> bool:
    return bool(_state.files)


def close_all() -> None:
    """Close this thread's files, as before a wait. Inside `kept_open`, the next read opens its file again."""
    _state.used.clear()
    close_unused()


def close_unused() -> None:
    """Close the files that have not been read since the last call."""
    for key in _state.files.keys() - _state.used:
        close(key)
    _state.used.clear()
