"""Regular expressions that a user wrote, in a search, a rule or the settings, and that must not be able to hang."""

import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from logtui.errors import LogtuiError
from logtui.patterns import REGEX_TOKEN

if TYPE_CHECKING:
    import regex

T = TypeVar("T")

TIME_LIMIT = 1.0
"""In seconds, for one line or for all the lines of about one block."""
TOO_SLOW = "takes too long to match; avoid nested repeats such as (a+)+"

_CHARACTERS_PER_LIMIT = 120_000
_LARGEST_REPEAT = 100_000


class PatternError(LogtuiError):
    """A user's pattern is invalid or too slow."""


def compile_pattern(source: str, flags: int = 0) -> "regex.Pattern[str]":
    """Raises `ValueError`, with words that can follow the pattern in a message."""
    import regex

    if _unrolled_size(source) > _LARGEST_REPEAT + len(source):
        raise ValueError("repeats too often; use smaller numbers in {…}")
    try:
        return regex.compile(source, flags)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None


def _unrolled_size(source: str) -> int:
    """How long the pattern is with its counted repeats written out. Compiling does that, and has no time limit."""
    groups = [[0]]
    for token in REGEX_TOKEN.findall(source):
        if repeat := re.match(r"\{(\d{1,12})[,}]", token):
            groups[-1][-1] *= max(1, int(repeat[1]))
        elif token == "(":
            groups.append([0])
        elif token == ")" and len(groups) > 1:
            size = sum(groups.pop())
            groups[-1].append(size)
        else:
            groups[-1].append(1)
    return sum(map(sum, groups))


class TimedPattern:
    """A pattern in the syntax of `re` that is tried on line after line, within the time limit."""

    def __init__(self, source: str, owner: str) -> None:
        """`owner` says where the pattern stands, for messages."""
        self._name = f"{owner}: {source!r}"
        try:
            re.compile(source)
            self._regex = compile_pattern(_as_re_reads_it(source))
        except (re.error, OverflowError, RecursionError) as error:
            raise PatternError(f"{self._name} is not a regular expression: {error}") from None
        except ValueError as error:
            raise PatternError(f"{self._name} {error}") from None
        self._seconds_left = TIME_LIMIT

    def search(self, text: str) -> "regex.Match[str] | None":
        return self._timed(text, lambda seconds: self._regex.search(text, concurrent=True, timeout=seconds))

    def find_all(self, text: str) -> "list[regex.Match[str]]":
        return self._timed(text, lambda seconds: list(self._regex.finditer(text, concurrent=True, timeout=seconds)))

    def _timed(self, text: str, match: Callable[[float], T]) -> T:
        """Each line earns time, and each match spends it, so a pattern that is fairly slow on all runs out too."""
        earned = (len(text) + 100) * TIME_LIMIT / _CHARACTERS_PER_LIMIT
        seconds, started = min(TIME_LIMIT, self._seconds_left + earned), time.thread_time()
        try:
            return match(seconds)
        except TimeoutError:
            raise PatternError(f"{self._name} {TOO_SLOW}") from None
        finally:
            self._seconds_left = max(0.0, seconds - (time.thread_time() - started))


def _as_re_reads_it(source: str) -> str:
    """A brace before a letter is text to `re`, as in `${e}`, but may ask `regex` for a fuzzy match."""
    return re.sub(r"(\\N\{|\\.)|\{(?=[\d<=+]*[deis])", lambda found: found[1] or r"\{", source)
