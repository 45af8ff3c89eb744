"""The prefilter: finding the few lines of a block that hold a keyword, without a loop over every line."""

from collections.abc import Iterable, Iterator

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

_MAX_FIRST_BYTE_MISSES = 48
"""How often a keyword's first byte may be found without the rest before the whole keyword is searched for."""


class Prefilter:
    """A search for any of several keywords, in one pass over a text. An empty keyword is in every line."""

    def __init__(self, keywords: Iterable[bytes], *, ignores_case: bool = False) -> None:
        self._ignores_case = ignores_case
        distinct = {keyword.lower() if ignores_case else keyword for keyword in keywords}
        sought = [b"\n"] if b"" in distinct else sorted(distinct)
        self._automaton = BytesAhoCorasick(sought, MatchKind.LeftmostFirst, Implementation.DFA)

    def line_starts(self, text: bytes) -> set[int]:
        """The offsets of the lines that hold a keyword. The text must end with an LF."""
        matches = self._automaton.find_matches_as_indexes(text.lower() if self._ignores_case else text)
        return {text.rfind(b"\n", 0, start) + 1 for _, start, _ in matches}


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
