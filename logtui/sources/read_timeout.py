"""Reads that the screen's thread may give up on, so that a hung mount never freezes the keys."""

import threading
from collections.abc import Callable, Hashable

_WAIT_SECONDS = 0.3
_this_thread = threading.local()
_hung: dict[Hashable, "_Read"] = {}


class StalledError(Exception):
    """The disk has not answered yet. Asking again later may work."""


class _Read(threading.Thread):
    def __init__(self, read: Callable[[], bytes]) -> None:
        super().__init__(daemon=True)
        self._read = read
        self.data = b""

    def run(self) -> None:
        self.data = self._read()


def set_impatient(impatient: bool) -> None:
    _this_thread.impatient = impatient


def fetch(key: Hashable, read: Callable[[], bytes]) -> bytes:
    """Call `read`. On an impatient thread, raise `StalledError` rather than wait long for it."""
    if not getattr(_this_thread, "impatient", False):
        return read()
    if key not in _hung:
        if any(other.is_alive() for other in _hung.values()):
            raise StalledError
        _hung.clear()
        _hung[key] = _Read(read)
        _hung[key].start()
        _hung[key].join(_WAIT_SECONDS)
    if _hung[key].is_alive():
        raise StalledError
    return _hung.pop(key).data
