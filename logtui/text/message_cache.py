"""Remembering what was worked out from a message. Logs repeat their messages, and a tree's jobs each other's."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

T = TypeVar("T")

_CACHED_MESSAGES = 4096
_LONGEST_CACHED_MESSAGE = 300


def cached_by_message(function: Callable[[str], T]) -> Callable[[str], T]:
    """The function with a cache of its results for recent messages, other than long ones."""
    cached = lru_cache(_CACHED_MESSAGES)(function)

    @wraps(function)
    def by_message(message: str) -> T:
        return function(message) if len(message) > _LONGEST_CACHED_MESSAGE else cached(message)

    return by_message
