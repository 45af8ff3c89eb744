"""A user's search or filter: smart case, text or regular expression, never able to hang."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from typing import TYPE_CHECKING

from logtui.sources.encoding import decode
from logtui.text.control_characters import count_lines
from logtui.text.prefilter import positions, required_text
from logtui.user_patterns import TIME_LIMIT, TOO_SLOW, PatternError, compile_pattern

if TYPE_CHECKING:
    import regex

_LINE_TIMEOUT = 0.002
_SPARSE = 24
_SKIPPING = 5
"""From this length on, `regex` skips ahead as it searches. Below it, it is five times slower."""
_BITS = bytes.maketrans(b"\0\1", b"01")
_LINE_BITS = bytes.maketrans(b"\n", b"0")
_UNMARKED = bytes(set(range(256)) - set(b"\0\n"))


class SearchQuery:
    def __init__(self, text: str, *, is_regex: bool = True) -> None:
        self.text = text
        self.is_regex = is_regex and bool(re.search(r"[\\.^$*+?()[\]{}|]", text))
        letters = re.sub(r"\\.|\(\?P", "", text) if self.is_regex else text
        self._ignores_case = letters == letters.lower()
        needle = required_text(text) if self.is_regex else text
        self._needle = needle.encode() if needle.isascii() else b""
        self._needs_lowering = self._ignores_case and self._needle.islower()
        self._caseless = _caseless(self._needle) if self._needs_lowering and len(self._needle) >= _SKIPPING else None
        self._pattern = None if not self.is_regex and self._needle else self._compile()

    def mask(self, text: bytes) -> int:
        """One bit for each line of a block, set where it matches."""
        if self._caseless and not self._caseless.search(text, concurrent=True):
            return 0
        if self._pattern is None:
            return _literal_mask(text.lower() if self._needs_lowering else text, self._needle)
        if not self._caseless and self._needle not in (text.lower() if self._needs_lowering else text):
            return 0
        try:
            return sum(1 << index for index in self._matching_lines(decode(text)))
        except TimeoutError:
            raise PatternError(f"{self.text!r} {TOO_SLOW}") from None

    def spans(self, line: str) -> list[tuple[int, int]]:
        """Where to highlight."""
        if self._pattern is None:
            found = re.finditer(re.escape(self.text), line, re.IGNORECASE if self._ignores_case else 0)
            return [match.span() for match in islice(found, 100)]
        try:
            return [match.span() for match in islice(self._pattern.finditer(line, timeout=_LINE_TIMEOUT), 100)]
        except TimeoutError:
            return []

    def _compile(self) -> "regex.Pattern[str]":
        import regex

        source = self.text if self.is_regex else regex.escape(self.text)
        try:
            return compile_pattern(source, regex.MULTILINE | (regex.IGNORECASE if self._ignores_case else 0))
        except ValueError as error:
            raise PatternError(f"{self.text!r} {error}") from None

    def _matching_lines(self, text: str) -> Iterator[int]:
        assert self._pattern
        position = index = 0
        while position < len(text):
            found = self._pattern.search(text, position, len(text) - 1, concurrent=True, timeout=TIME_LIMIT)
            if found is None:
                return
            index += text.count("\n", position, found.start())
            start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.start())
            # A match may run on into the next line, and then the line has to match by itself.
            if found.end() <= end or self._pattern.search(text, start, end, concurrent=True, timeout=TIME_LIMIT):
                yield index
            position, index = end + 1, index + 1


def _caseless(needle: bytes) -> "regex.Pattern[bytes]":
    """It rules a block out in half the time that lowering the block would take."""
    import regex

    return regex.compile(regex.escape(needle), regex.IGNORECASE)


def _literal_mask(text: bytes, needle: bytes) -> int:
    found = [] if b"\n" in needle else list(islice(positions(text, needle), _SPARSE))
    if len(found) < _SPARSE:
        gaps = (count_lines(text[start:end]) for start, end in pairwise([0, *found]))
        return sum(1 << index for index in accumulate(gaps))
    # With no step for each line: a match leaves a NUL, which displayed text never has, and all else but LFs goes.
    marks = text.replace(needle, b"\0".ljust(len(needle))).translate(None, _UNMARKED)
    return int(marks.replace(b"\0\n", b"1").translate(_LINE_BITS, b"\0")[::-1] or b"0", 2)


def mask_of(flags: list[bool]) -> int:
    return int(bytes(flags).translate(_BITS)[::-1] or b"0", 2)
