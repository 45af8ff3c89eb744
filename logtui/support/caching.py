"""The two bounded caches that `functools` lacks."""

from collections.abc import Callable
from functools import lru_cache, wraps
from threading import Lock
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_CACHED_MESSAGES = 4096
_LONGEST_CACHED_MESSAGE = 300


class LruCache(Generic[K, V]):
    """A cache of the values that were used most recently, which threads may share.

    Unlike `functools.lru_cache`, it can be asked without computing a value, and is freed with its owner.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[K, V] = {}
        """The entries, least recently used first."""
        self._lock = Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            value = self._values.pop(key, None)
            if value is not None:
                self._values[key] = value
            return value

    def put(self, key: K, value: V) -> V:
        """Store a value and return it. If the cache is full, the least recently used one is dropped."""
        with self._lock:
            self._values[key] = value
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
        return value


def cached_by_message(function: Callable[[str], V]) -> Callable[[str], V]:
    """`functools.lru_cache` for a function of a log's message. Long messages are not kept, to bound its memory."""
    cached = lru_cache(_CACHED_MESSAGES)(function)

    @wraps(function)
    def by_message(message: str) -> V:
        return function(message) if len(message) > _LONGEST_CACHED_MESSAGE else cached(message)

    return by_message
