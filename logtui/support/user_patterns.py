"""Regular expressions that a user wrote, in a search, a rule or the settings, and that must not be able to hang."""

import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from logtui.support.errors import LogtuiError

if TYPE_CHECKING:
    import regex

T = TypeVar("T")

TIME_LIMIT = 1.0
"""The seconds that a pattern may take for one line, or for all the lines of about one block together."""
TOO_SLOW = "takes too long to match; avoid nested repeats such as (a+)+"
"""The end of every message about a pattern that ran out of time."""

REGEX_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d*,?\d*\}|.", re.DOTALL)
"""One piece of a regular expression: an escape, a character class, a counted repeat, or any other character."""

_CHARACTERS_PER_LIMIT = 120_000
"""How much text earns a pattern one `TIME_LIMIT`: about one block."""
_LINE_OVERHEAD_CHARACTERS = 100
"""What is added to the length of each line, because even a short one takes time to try."""
_MAX_REPEATED_TOKENS = 100_000
"""How many tokens its counted repeats may add to a pattern."""


class PatternError(LogtuiError):
    """The error for a user's pattern that is invalid or too slow."""


def compile_pattern(source: str, flags: int = 0) -> "regex.Pattern[str]":
    """Compile a pattern with the `regex` package, whose searches take a timeout.

    Raises `ValueError`, with words that can follow the pattern in a message.
    """
    import regex  # slow to import, and most commands have no pattern

    if _unrolled_size(source) > _MAX_REPEATED_TOKENS + len(source):
        raise ValueError("repeats too often; use smaller numbers in {…}")
    try:
        return regex.compile(source, flags)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None


def _unrolled_size(source: str) -> int:
    """How many tokens the pattern has with its counted repeats written out.

    Compiling writes them out, and has no time limit.
    """
    groups = [[0]]  # for each group that is still open, the sizes of its items so far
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
        """Compile the pattern, or raise `PatternError`. `owner` says where the user wrote it, for messages."""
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
        """Call `match` with the seconds that it may take, and raise `PatternError` if it runs out of them.

        Each line earns time and each match spends it, so a pattern that is fairly slow on every line runs out too.
        """
        earned = (len(text) + _LINE_OVERHEAD_CHARACTERS) * TIME_LIMIT / _CHARACTERS_PER_LIMIT
        seconds = min(TIME_LIMIT, self._seconds_left + earned)
        started = time.thread_time()
        try:
            return match(seconds)
        except TimeoutError:
            raise PatternError(f"{self._name} {TOO_SLOW}") from None
        finally:
            self._seconds_left = max(0.0, seconds - (time.thread_time() - started))


def _as_re_reads_it(source: str) -> str:
    """The pattern with those braces escaped that `re` and `regex` would read differently.

    A brace before a letter is text to `re`, as in `${e}`, but may ask `regex` for a fuzzy match.
    """
    # The group matches an escape, which is kept as it is.
    return re.sub(r"(\\N\{|\\.)|\{(?=[\d<=+]*[deis])", lambda found: found[1] or r"\{", source)
