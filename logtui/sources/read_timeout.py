"""Reads that the screen's thread may give up on, so that a hung mount never freezes the keys."""

import threading
from collections.abc import Callable, Hashable

_TIMEOUT_SECONDS = 0.3
_this_thread = threading.local()
_pending: dict[Hashable, "_ReadThread"] = {}
"""The read that was started and whose result has not been collected, by its key. There is at most one."""


class StalledError(Exception):
    """The error for a read that the disk has not answered yet. Asking again later may work."""


class _ReadThread(threading.Thread):
    """A thread that does one read and keeps the result in `data`."""

    def __init__(self, read: Callable[[], bytes]) -> None:
        super().__init__(daemon=True)
        self._read = read
        self.data = b""

    def run(self) -> None:
        self.data = self._read()


def set_timeout_enabled(enabled: bool) -> None:
    """Turn the timeout of `read_with_timeout` on or off for the calling thread. It starts out off."""
    _this_thread.has_timeout = enabled


def read_with_timeout(key: Hashable, read: Callable[[], bytes]) -> bytes:
    """Call `read`. If this thread's timeout is on, raise `StalledError` rather than wait long for it.

    A read that times out goes on in the background, and a later call with the same `key` collects its result. No other
    read is started while it hangs.
    """
    if not getattr(_this_thread, "has_timeout", False):
        return read()
    if key not in _pending:
        if any(thread.is_alive() for thread in _pending.values()):
            raise StalledError
        _pending.clear()
        _pending[key] = _ReadThread(read)
        _pending[key].start()
        _pending[key].join(_TIMEOUT_SECONDS)
    if _pending[key].is_alive():
        raise StalledError
    return _pending.pop(key).data
