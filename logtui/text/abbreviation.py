"""Choosing what to cut from a line that is too long: the middles of its paths and ids, and never its words."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_LONG_WORD = re.compile(
    r"(?<![\w.~+@%/-])(?P<path>[\w.~+@%-]*+(?:/[\w.~+@%=-]*+)++)"
    r"|(?<![0-9A-Za-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9A-Za-z]{12,}+)"
)
_SHORTEST_PATH = 20
_SHORTEST_ID = 9


class LongWord(NamedTuple):
    """Where a path or an id stands in a line."""

    start: int
    end: int
    is_path: bool

    @property
    def length(self) -> int:
        return self.end - self.start

    def length_within(self, limit: int) -> int:
        """Its length once it is cut towards a limit. Enough is always left to know it by."""
        return min(self.length, max(limit, _SHORTEST_PATH if self.is_path else _SHORTEST_ID))

    def cut(self, limit: int) -> tuple[int, int]:
        """The start and end of what an ellipsis replaces. A path keeps more of its end, which names the file."""
        kept = self.length_within(limit) - 1
        head = kept // 3 if self.is_path else kept // 2
        return self.start + head, self.end - (kept - head)


def long_words(text: str, keep: Iterable[tuple[int, int]] = ()) -> list[LongWord]:
    """The paths and ids that could be cut, other than those that overlap a range to `keep`."""
    kept, words = list(keep), []
    for found in _LONG_WORD.finditer(text):
        word = LongWord(*found.span(), is_path=bool(found["path"]))
        is_id = not (found[0].isalpha() or found[0].isdecimal())
        is_kept = any(start < word.end and word.start < end for start, end in kept)
        if is_id and not is_kept and word.length_within(0) < word.length:
            words.append(word)
    return words


def limit_that_saves(words: Sequence[LongWord], characters: int) -> int:
    """The greatest length to which the words can be cut for the line to lose so many characters. 0 if there is none."""
    longest = max((word.length for word in words), default=0)
    limits = range(longest, 0, -1)
    return next((n for n in limits if sum(word.length - word.length_within(n) for word in words) >= characters), 0)
