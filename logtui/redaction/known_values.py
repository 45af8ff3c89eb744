"""The secrets and names that were recognised in one place, and are therefore replaced in every other."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from ahocorasick_rs import AhoCorasick, MatchKind

from logtui.redaction.identities import is_personal
from logtui.redaction.values import PLACEHOLDER, CharSpan

_SHORTEST_USER_NAME = 3
_SHORTEST_PASSWORD = 4
_SHORTEST_MIXED_VALUE = 6
_SHORTEST_WORD_OR_NUMBER = 12
_SHORTEST_INSIDE_WORD = 8
"""The length from which a secret that is more than a word or a number is replaced even inside another word."""
_LONGEST_VALUE = 1000
_NAMED_PASSWORD = re.compile(r"(?i)(?:pass(?:word|wd|phrase)?|pwd?)(?:_\w+)?(?:\W{1,6}value)?(?:\W{1,6}| is )$")
_NO_PASSWORD = re.compile(r"(?i)\d{1,5}|pass(?:word|wd)?|secret|token|string|changeme|optional|prompt|value|empty")
_PLACEHOLDER = re.compile(PLACEHOLDER)
_CUT_WORD = re.compile(r"(?<![A-Za-z0-9])(?=(\S{4,200}?)…)")
"""Each start of what may be the first part of a value, in a text that has been shortened."""


class KnownValues:
    """A growing set of values, each with its kind, and the search for them in a text."""

    def __init__(self) -> None:
        self._spellings: dict[str, tuple[str, str]] = {}
        """The value and its kind, for each way in which a value may be written."""
        self._search: AhoCorasick | None = None
        self._searched: list[str] = []

    def add(self, value: str, kind: str, before: str = "") -> None:
        """Add a value that was found after some text, unless the same text elsewhere could well be something else."""
        if value not in self._spellings and _is_distinctive(value, kind, before):
            unescaped, encoded = re.sub(r"\\(.)", r"\1", value), quote(value, safe="", errors="replace")
            in_other_cases = (value.upper(), value.capitalize()) if kind == "user" else ()
            for spelling in (value, unescaped, encoded, *in_other_cases):
                self._spellings.setdefault(spelling, (value, kind))

    def start_searching(self) -> None:
        """Have `found_in` look for all that has been added so far."""
        self._searched = list(self._spellings)
        self._search = AhoCorasick(map(_as_utf_8, self._searched), MatchKind.LeftmostLongest)

    def found_in(self, text: str) -> Iterator[tuple[CharSpan, str, str]]:
        """Yield the span, value and kind of each known value that is in a text, whole or cut short."""
        if self._search is None:
            return
        for index, start, end in self._search.find_matches_as_indexes(_as_utf_8(text)):
            value, kind = self._spellings[self._searched[index]]
            may_be_inside = len(value) >= _SHORTEST_INSIDE_WORD and not _is_word_or_number(value)
            if (may_be_inside and kind not in ("user", "ip")) or _stands_whole(text, start, end):
                yield CharSpan(start, end), value, kind
        if "…" in text:
            yield from self._halves_in(text)

    def _halves_in(self, text: str) -> Iterator[tuple[CharSpan, str, str]]:
        """Yield the start of each value that ends at an ellipsis, and the end of each that begins at one."""
        for cut in _CUT_WORD.finditer(text):
            if whole := next((each for each in self._searched if each.startswith(cut[1])), None):
                yield CharSpan(*cut.span(1)), *self._spellings[whole]
        backwards = text[::-1]
        for cut in _CUT_WORD.finditer(backwards):
            end = cut[1][::-1]
            if whole := next((each for each in self._searched if each.endswith(end)), None):
                yield CharSpan(len(text) - cut.end(1), len(text) - cut.start(1)), *self._spellings[whole]


def _is_distinctive(value: str, kind: str, before: str) -> bool:
    if len(value) > _LONGEST_VALUE or _PLACEHOLDER.search(value):
        return False
    if kind == "user":
        return len(value) >= _SHORTEST_USER_NAME and is_personal(value)
    if kind == "private-key" and not value.islower():
        return len(value) >= _SHORTEST_PASSWORD
    if kind == "password" or (kind == "secret" and _NAMED_PASSWORD.search(before)):
        is_ordinary = _NO_PASSWORD.fullmatch(value) or not (value.isdecimal() or is_personal(value))
        return len(value) >= _SHORTEST_PASSWORD and not is_ordinary
    return len(value) >= (_SHORTEST_WORD_OR_NUMBER if _is_word_or_number(value) else _SHORTEST_MIXED_VALUE)


def _is_word_or_number(value: str) -> bool:
    return value.isdecimal() or (value.isalpha() and (value.islower() or value.isupper() or value.istitle()))


def _stands_whole(text: str, start: int, end: int) -> bool:
    """Whether a span is no part of a longer word, nor the kind inside a placeholder."""
    return not (text[max(0, start - 1) : start].isalnum() or re.match(r"[^\W_]|-\d+\]", text[end : end + 12]))


def _as_utf_8(text: str) -> str:
    """The text with a question mark for each surrogate, such as a file's name may hold."""
    return text.encode(errors="replace").decode()
