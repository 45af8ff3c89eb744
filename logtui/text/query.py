"""The text that a user searches or filters for, and quick ways to match it against a block of lines."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, islice, pairwise, product
from typing import TYPE_CHECKING, NamedTuple, Self

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from logtui.sources.encoding import decode
from logtui.support.user_patterns import TIME_LIMIT, TOO_SLOW, PatternError, compile_pattern
from logtui.text.control_characters import count_lines
from logtui.text.literals import required_text
from logtui.text.prefilter import numbered, positions
from logtui.text.structured_lines import structured_line

if TYPE_CHECKING:
    import regex

_HIGHLIGHT_TIMEOUT_SECONDS = 0.002
_MAX_HIGHLIGHTS = 100
_DENSE_MATCHES = 24
"""With this many matches of a literal in a block, it is quicker to mark all at once than to count lines to each."""
_MIN_CASELESS_LENGTH = 5
"""The shortest literal that `regex` skips ahead for as it searches. For a shorter one it is five times slower."""
_PROBE_BYTES = 8192
_FIELD = re.compile(r"(?P<name>[A-Za-z_@][\w.@-]{0,200})=(?P<value>.+)")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9_-]+")
_STRUCTURED_LINE = re.compile(rb"\n(?:\{|(?:time|ts|t|timestamp|level|lvl)=)")

_FLAGS_TO_DIGITS = bytes.maketrans(b"\0\1", b"01")
_LF_TO_ZERO = bytes.maketrans(b"\n", b"0")
_ALL_BUT_NUL_AND_LF = bytes(set(range(256)) - set(b"\0\n"))


class SearchQuery:
    """Plain text or a regular expression to find in lines. It ignores case unless it has a capital letter.

    One of the form `name=value` also finds the structured lines that have such a field.
    Matching has a time limit, so no pattern can hang. A query never changes, and any thread may use it.
    """

    def __init__(self, text: str, *, is_regex: bool = True) -> None:
        """Raises `PatternError` if the text is to be a regular expression and is not a usable one."""
        self.text = text
        self.is_regex = is_regex and bool(re.search(r"[\\.^$*+?()[\]{}|]", text))
        # The capitals of `\S` and `(?P` are syntax, and do not ask for case to matter.
        without_syntax = re.sub(r"\\.|\(\?P", "", text) if self.is_regex else text
        self._ignores_case = without_syntax == without_syntax.lower()
        literal = required_text(text) if self.is_regex else text
        self._literal = literal.encode() if literal.isascii() else b""
        """Text that every match holds, or empty if no ASCII text is known to be in all."""
        self._needs_lowering = self._ignores_case and self._literal.islower()
        self._caseless_prefilter = _caseless_search(self._literal) if self._needs_lowering else None
        self._pattern = self._compile() if self.is_regex or not self._literal else None
        """The compiled query, or None if finding the literal is all that it takes."""
        self._field = FieldQuery.of(text, is_regex=is_regex)

    def mask(self, text: bytes) -> int:
        """One bit for each line of a block, set where it matches. Raises `PatternError` if time runs out."""
        mask = self._text_mask(text)
        return mask | self._field.mask(text) if self._field else mask

    def _text_mask(self, text: bytes) -> int:
        if self._caseless_prefilter and not self._caseless_prefilter(text):
            return 0
        if self._pattern is None:
            return _literal_mask(self._in_literal_case(text), self._literal)
        if not self._caseless_prefilter and self._literal not in self._in_literal_case(text):
            return 0
        try:
            return sum(1 << index for index in self._matching_lines(decode(text)))
        except TimeoutError:
            raise PatternError(f"{self.text!r} {TOO_SLOW}") from None

    def spans(self, line: str) -> list[tuple[int, int]]:
        """The start and end of the first matches in a line, for highlighting. Empty if time runs out."""
        if self._pattern is None:
            found = re.finditer(re.escape(self.text), line, re.IGNORECASE if self._ignores_case else 0)
            return [match.span() for match in islice(found, _MAX_HIGHLIGHTS)]
        try:
            matches = self._pattern.finditer(line, timeout=_HIGHLIGHT_TIMEOUT_SECONDS)
            return [match.span() for match in islice(matches, _MAX_HIGHLIGHTS)]
        except TimeoutError:
            return []

    def _in_literal_case(self, text: bytes) -> bytes:
        """The text as the literal is to be found in it: in lower case, if case is ignored and makes a difference."""
        return text.lower() if self._needs_lowering else text

    def _compile(self) -> "regex.Pattern[str]":
        import regex  # slow to import

        source = self.text if self.is_regex else regex.escape(self.text)
        try:
            return compile_pattern(source, regex.MULTILINE | (regex.IGNORECASE if self._ignores_case else 0))
        except ValueError as error:
            raise PatternError(f"{self.text!r} {error}") from None

    def _matching_lines(self, text: str) -> Iterator[int]:
        """The index of each line of a block that the pattern matches."""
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


class FieldQuery(NamedTuple):
    """A test of one field of structured lines."""

    name: str
    value: "regex.Pattern[str]"
    """The pattern for the field's whole value."""
    literal: bytes
    """Text in lower case that every line with such a field holds, which spares parsing the others."""

    @classmethod
    def of(cls, text: str, *, is_regex: bool) -> Self | None:
        """The query that a text such as `http.status=5..` stands for. None if it names no field."""
        if not (found := _FIELD.fullmatch(text)):
            return None
        import regex  # slow to import

        name, value = found["name"].lower(), found["value"]
        source = value if is_regex else regex.escape(value)
        try:
            pattern = compile_pattern(source, regex.IGNORECASE if value == value.lower() else 0)
        except ValueError:
            return None
        # A level may be written as a number, and any but the plainest characters as escapes.
        words = [] if name == "level" else _PLAIN_WORD.findall(required_text(value) if is_regex else value)
        return cls(name, pattern, max(words, key=len, default="").lower().encode())

    def mask(self, text: bytes) -> int:
        if not _STRUCTURED_LINE.search(b"\n" + text):
            return 0
        lines = numbered(text, (text.rfind(b"\n", 0, at) + 1 for at in positions(text.lower(), self.literal)))
        try:
            return sum(1 << index for index, line in lines if self._is_in(decode(line)))
        except TimeoutError:
            raise PatternError(f"{self.value.pattern!r} {TOO_SLOW}") from None

    def _is_in(self, line: str) -> bool:
        fields = structured_line(line)
        texts = fields.texts_of(self.name) if fields else ()
        return any(self.value.fullmatch(each, concurrent=True, timeout=TIME_LIMIT) for each in texts)


def mask_of(flags: list[bool]) -> int:
    """The int whose bit N is set where flag N is true."""
    return _mask_from_digits(bytes(flags).translate(_FLAGS_TO_DIGITS))


def _caseless_search(literal: bytes) -> Callable[[bytes], object]:
    """A test for the literal in any case. It rules a block out in a third of the time that lowering would take."""
    if len(literal) >= _MIN_CASELESS_LENGTH:
        import regex  # slow to import

        return partial(regex.compile(regex.escape(literal), regex.IGNORECASE).search, concurrent=True)
    spellings = {bytes(letters) for letters in product(*zip(literal, literal.upper(), strict=True))}
    find_all = BytesAhoCorasick(list(spellings), MatchKind.LeftmostFirst).find_matches_as_indexes
    # Listing every match of a common word would be slow, and such a word is in the first few lines.
    return lambda text: find_all(text[:_PROBE_BYTES]) or find_all(text)


def _literal_mask(text: bytes, literal: bytes) -> int:
    """One bit for each line of a block, set where it holds the literal."""
    if b"\n" in literal:
        return 0
    offsets = list(islice(positions(text, literal), _DENSE_MATCHES))
    if len(offsets) == _DENSE_MATCHES:
        return _dense_literal_mask(text, literal)
    lines_between = (count_lines(text[start:end]) for start, end in pairwise([0, *offsets]))
    return sum(1 << index for index in accumulate(lines_between))


def _dense_literal_mask(text: bytes, literal: bytes) -> int:
    """`_literal_mask` for a block with many matches, with no step in Python for each line."""
    # Each match leaves a NUL, which displayed text never has. Then only NULs and LFs are kept.
    marks = text.replace(literal, b"\0".ljust(len(literal))).translate(None, _ALL_BUT_NUL_AND_LF)
    # An LF after a NUL becomes 1, any other becomes 0, and the remaining NULs go.
    return _mask_from_digits(marks.replace(b"\0\n", b"1").translate(_LF_TO_ZERO, b"\0"))


def _mask_from_digits(digits: bytes) -> int:
    """The int with these binary digits, lowest first."""
    return int(digits[::-1], 2) if digits else 0
