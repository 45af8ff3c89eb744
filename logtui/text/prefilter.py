"""The prefilter: finding the few lines of a block that hold a keyword, without a loop over every line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

_MAX_FIRST_BYTE_MISSES = 48
"""How often a keyword's first byte may be found without the rest before the whole keyword is searched for."""


class Keyword(NamedTuple):
    """A text that a line must hold. An empty one is in every line."""

    text: bytes
    ignores_case: bool = False
    companions: tuple[bytes, ...] = ()
    """Words in lower case, if any, of which the line must also hold one, in any case."""

    def is_in(self, line: bytes) -> bool:
        """Whether a line holds it in the right case, and with a companion."""
        lower = line.lower()
        has_text = self.text.lower() in lower if self.ignores_case else self.text in line
        return has_text and (not self.companions or any(map(lower.__contains__, self.companions)))


class Prefilter:
    """A search for the lines that hold any of several keywords, in one pass over a text."""

    def __init__(self, keywords: Iterable[Keyword]) -> None:
        distinct = set(keywords)
        if not all(keyword.text for keyword in distinct):
            distinct = {Keyword(b"\n")}
        self._ignores_case = any(keyword.ignores_case for keyword in distinct)
        self._keywords_by_text: defaultdict[bytes, list[Keyword]] = defaultdict(list)
        for keyword in sorted(distinct):
            self._keywords_by_text[self._as_searched(keyword.text)].append(keyword)
        self._texts = list(self._keywords_by_text)
        self._sure_spellings = [
            tuple(b"" if each.ignores_case else each.text for each in keywords if not each.companions)
            for keywords in self._keywords_by_text.values()
        ]
        """For each of the `_texts`, what a match may start with to need no closer look."""
        self._automaton = BytesAhoCorasick(self._texts, MatchKind.LeftmostLongest, Implementation.DFA)

    def line_starts(self, text: bytes) -> set[int]:
        """The offsets of the lines that hold a keyword. The text must end with an LF."""
        starts: set[int] = set()
        doubtful: set[int] = set()
        for number, start, _ in self._automaton.find_matches_as_indexes(self._as_searched(text)):
            is_sure = text.startswith(self._sure_spellings[number], start)
            (starts if is_sure else doubtful).add(text.rfind(b"\n", 0, start) + 1)
        starts.update(start for start in doubtful - starts if self._has_keyword(text[start : text.find(b"\n", start)]))
        return starts

    def _as_searched(self, text: bytes) -> bytes:
        return text.lower() if self._ignores_case else text

    def _has_keyword(self, line: bytes) -> bool:
        for number, _, _ in self._overlapping.find_matches_as_indexes(self._as_searched(line), overlapping=True):
            for keyword in self._keywords_by_text[self._texts[number]]:
                if keyword.is_in(line):
                    return True
        return False

    @cached_property
    def _overlapping(self) -> BytesAhoCorasick:
        """A slower search, which also finds a keyword that overlaps another."""
        return BytesAhoCorasick(self._texts)


def positions(text: bytes, keyword: bytes) -> Iterator[int]:
    """The offset of the keyword's first occurrence in each line that holds it. The text must end with an LF."""
    # One byte is found twenty times faster than several, and capitals are rare in logs.
    sought = keyword[:1] if keyword[:1].isupper() else keyword
    misses = 0
    position = 0
    while 0 <= (position := text.find(sought, position)) < len(text):
        if text.startswith(keyword, position):
            yield position
            position = text.find(b"\n", position) + 1
        else:
            position += 1
            misses += 1
            if misses == _MAX_FIRST_BYTE_MISSES:
                sought = keyword


def numbered(text: bytes, starts: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """The lines that start at these offsets, in order, each after its index from 0 among the lines of the text."""
    index = previous = 0
    for start in sorted(starts):
        index += text.count(b"\n", previous, start)
        previous = start
        yield index, text[start : text.find(b"\n", start)]
