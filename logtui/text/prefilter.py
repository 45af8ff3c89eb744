"""The prefilter: finding the few lines of a block that hold a keyword, without a loop over every line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from logtui.text.control_characters import count_lines

_BYTES_WORTH_A_DFA = 2 << 20
"""How much text is searched before the quicker automaton is built, which takes longer than searching a usual log."""
_LONG_GAP_BYTES = 2048
"""From this distance between two lines, those between them are counted more quickly in a copy."""
_MAX_FIRST_BYTE_MISSES = 48
"""How often a keyword's first byte may be found without the rest before the whole keyword is searched for."""


class Keyword(NamedTuple):
    """A text that a line must hold. An empty one is in every line."""

    text: bytes
    ignores_case: bool = False
    companions: tuple[bytes, ...] = ()
    """Words in lower case, if any, of which the line must also hold one, in any case."""

    def is_at(self, offset: int, text: bytes, lower_line: bytes) -> bool:
        """Whether its case and its company are right, given that it is at an offset of a text in some case."""
        has_its_case = self.ignores_case or text.startswith(self.text, offset)
        return has_its_case and (not self.companions or any(map(lower_line.__contains__, self.companions)))


class Prefilter:
    """A search for the lines that may hold any of several keywords, in one pass over a text."""

    def __init__(self, keywords: Iterable[Keyword]) -> None:
        distinct = set(keywords)
        if not all(keyword.text for keyword in distinct):
            distinct = {Keyword(b"\n")}
        self._ignores_case = any(keyword.ignores_case for keyword in distinct)
        by_text = defaultdict(list)
        for keyword in sorted(distinct):
            by_text[keyword.text.lower() if self._ignores_case else keyword.text].append(keyword)
        self._keywords = list(by_text.values())
        """The keywords that each of the automaton's texts stands for."""
        # Leftmost-first is ten times as fast for a few dozen texts, but a match that is then refused may hide another.
        kind = MatchKind.Standard if self._ignores_case else MatchKind.LeftmostFirst
        self._build = partial(BytesAhoCorasick, list(by_text), kind)
        self._automaton = self._build(Implementation.ContiguousNFA)
        self._bytes_until_dfa = _BYTES_WORTH_A_DFA

    def line_starts(self, text: bytes) -> set[int]:
        """The offsets of those lines. The text must end with an LF."""
        if 0 < self._bytes_until_dfa <= len(text):
            self._automaton = self._build(Implementation.DFA)
        self._bytes_until_dfa -= len(text)
        if not self._ignores_case:
            return {text.rfind(b"\n", 0, start) + 1 for _, start, _ in self._automaton.find_matches_as_indexes(text)}
        lower, starts, picked_up_to = text.lower(), set(), 0
        for number, offset, _ in self._automaton.find_matches_as_indexes(lower, overlapping=True):
            if offset >= picked_up_to:
                start, end = text.rfind(b"\n", 0, offset) + 1, text.find(b"\n", offset)
                for keyword in self._keywords[number]:
                    if keyword.is_at(offset, text, lower[start:end]):
                        starts.add(start)
                        picked_up_to = end
                        break
        return starts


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
        gap = start - previous
        index += text.count(b"\n", previous, start) if gap < _LONG_GAP_BYTES else count_lines(text[previous:start])
        previous = start
        yield index, text[start : text.find(b"\n", start)]
