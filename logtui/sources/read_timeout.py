"""Reads that the screen's thread may give up on, so that a hung mount never freezes the keys."""

import threading
from collections.abc import Callable, Hashable

_TIMEOUT_SECONDS = 0.3


class StalledError(Exception):
    """The error for a read that the disk has not answered yet. Asking again later may work."""


class _ReadThread(threading.Thread):
    """A thread that does one read and keeps the result in `data`."""

    def __init__(self, key: Hashable, read: Callable[[], bytes]) -> None:
        super().__init__(daemon=True)
        self.key = key
        self._read = read
        self.data = b""

    def run(self) -> None:
        self.data = self._read()


class _ThreadReads(threading.local):
    """Whether a thread's reads time out, and the one whose result it has not collected yet."""

    has_timeout = False
    pending: _ReadThread | None = None


_state = _ThreadReads()


def set_timeout_enabled(enabled: bool) -> None:
    """Turn the timeout of `read_with_timeout` on or off for the calling thread. It starts out off."""
    _state.has_timeout = enabled


def read_with_timeout(key: Hashable, read: Callable[[], bytes]) -> bytes:
    """Call `read`. If this thread's timeout is on, raise `StalledError` rather than wait long for it.

    A read that times out goes on in the background, and a later call with the same `key` collects its result. No other
    read is started while it hangs.
    """
    if not _state.has_timeout:
        return read()
    thread = _state.pending
    if thread is None or (thread.key != key and not thread.is_alive()):
        thread = _state.pending = _ReadThread(key, read)
        thread.start()
        thread.join(_TIMEOUT_SECONDS)
    if thread.key != key or thread.is_alive():
        raise StalledError
    _state.pending = None
    return thread.data
