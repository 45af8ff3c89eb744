"""Where a value ends, and how much it looks like a secret by itself."""

import re
from enum import IntEnum
from typing import NamedTuple

from logtui.patterns import lazy

QUOTE = r"""\\*+["'`‘’“”]"""
"""It may be escaped, as in a JSON string, or curled by a chat program."""
PLACEHOLDER = r"\[[a-z-]+-\d+\]"
BASE_64 = lazy(r"[A-Za-z0-9+/]+=*")

_OPENING = lazy(rf"""(?:(?:[bBfrRu]{{1,2}}|raw|\$)(?={QUOTE}))?(\\*+)(\"\"\"|'''|["'`‘“])""")
_SHELL_QUOTE = r"""'\\''|'"'"'"""
"""How a shell writes a quote inside quotes."""
_CLOSING = {"‘": "’", "“": "”"}
_BARE = lazy(
    r"(?:(?!"
    r"[,;&][\w.-]{1,40}+="  # the next option, as in a=1,b=2 or a=1&b=2
    r"|\]\w{1,10}://"  # [key=…,secret=…]s3://bucket
    rf"|{QUOTE}(?!\w)|</"  # the end of a string or an element that holds the whole setting
    r")\S)++"
)
_STAND_IN = lazy(
    rf"{PLACEHOLDER}|(?:(?i:none|null|nil|nothing|missing|undefined|true|false|yes|no|on|off)|NA"
    r"|\*{3,}|(?i:x{3,})|\W{1,3}|[\[<(]+(?i:redacted|secure|masked|hidden|filtered|not.?set|empty|none|secret)[\]>)]+"
    r"|<[a-zA-Z_ -]+>|\$[A-Z][A-Z_]*\d?|\$\{[^}]*\}*|\$\([a-z]+|\{\{.*|\{\w*\}|%s|[A-Z]\w*(?:Error|Exception))$"
)
_PATH = lazy(r"(?:~|\.{0,2}|\w+:/)/|[\w./-]+\.[a-z]{1,5}$")
_NO_PASSWORD = lazy(r"[\s/=]|\.\.\.|^0x[0-9a-f]{1,16}$|\.\w+:\d+$|^\d{4}-\d\d-\d\d")
_JOINED_WORDS = lazy(r"[A-Za-z]++\d*+(?:[_.-][A-Za-z]*+\d*+)+")
_SEPARATORS = lazy(r"[\W_]+")
_READABLE = lazy(r"(?=(?i:[b-df-hj-np-tv-xz]{0,3}[aeiouy]))(?:[A-Za-z][a-z]{2,}|[A-Z]{4,}(?![a-z]))|\d{4,}")
_SHORTEST_RANDOM = 16
_SHORTEST_UNUSUAL = 6
_LONGEST_WEIGHED = 200
"""A longer word is taken for a secret. Passing it over would mean weighing its rest again for each name in it."""


class Span(NamedTuple):
    start: int
    end: int


class Likeness(IntEnum):
    """How much a value looks like a secret. The less its surroundings tell, the more it needs."""

    NONE = 0
    """Nothing, or something that stands for a value: `None`, `***`, `$TOKEN`."""
    PLAIN = 1
    """A word, a number, a path."""
    NUMBERED = 2
    """Words and numbers joined as in a name: `sample_01`."""
    UNUSUAL = 3
    """What people choose as a password: `hunter22`."""
    RANDOM = 4
    """Long and random, as checksums and ids are too."""
    SCRAMBLED = 5
    """Random in upper and lower case, as they are not."""


class Value(NamedTuple):
    span: Span
    text: str
    is_quoted: bool

    @property
    def likeness(self) -> Likeness:
        if len(self.text) > _LONGEST_WEIGHED and not self.is_quoted:
            return Likeness.SCRAMBLED
        if not self.text or _STAND_IN.match(self.text):
            return Likeness.NONE
        if self.is_path:
            return Likeness.PLAIN
        if is_random(self.text):
            return Likeness.RANDOM if self.text.islower() or self.text.isupper() else Likeness.SCRAMBLED
        is_mixed = re.search(r"[A-Za-z]", self.text) and re.search(r"[\d!#$%&*+?@^]", self.text)
        is_word = len(self.text) >= _SHORTEST_UNUSUAL and not _NO_PASSWORD.search(self.text)
        if not (is_mixed and is_word):
            return Likeness.PLAIN
        return Likeness.NUMBERED if _JOINED_WORDS.fullmatch(self.text) else Likeness.UNUSUAL

    @property
    def is_path(self) -> bool:
        if len(self.text) > _LONGEST_WEIGHED or not _PATH.match(self.text):
            return False
        return not (BASE_64.fullmatch(self.text) and is_random(self.text))


def value_at(line: str, start: int, punctuation: str = ",;:") -> Value:
    """The string in quotes, or else the word less any punctuation after it, that starts here."""
    if opening := _OPENING.match(line, start):
        escapes, quote = opening[1], _CLOSING.get(opening[2], opening[2])
        marks = re.compile(rf"{_SHELL_QUOTE}|(?<!\\)({re.escape(escapes + quote)})").finditer(line, opening.end())
        span = Span(opening.end(), next((mark.start() for mark in marks if mark[1]), len(line)))
        return Value(span, line[span.start : span.end], True)
    word = bare[0] if (bare := _BARE.match(line, start)) else ""
    word = word.rstrip(punctuation + "".join(right for left, right in ("()", "[]", "{}") if left not in word))
    return Value(Span(start, start + len(word)), word, False)


def is_random(word: str) -> bool:
    """Whether it is long, and mostly not made of words and numbers, as names and paths are."""
    pieces = _SEPARATORS.split(word)
    letters = "".join(pieces)
    if len(letters) < _SHORTEST_RANDOM or " " in word or not letters.isascii() or letters.isdecimal():
        return False
    if letters.islower() or letters.isupper():  # with one case, only digits among the letters tell
        return any(len(piece) >= _SHORTEST_RANDOM and len(re.findall(r"\d\D", piece)) >= 3 for piece in pieces)
    unreadable = sum(len(_READABLE.sub("", piece)) for piece in pieces if len(piece) > 2)
    return unreadable > len(letters) * 0.4 and max(map(len, pieces)) >= _SHORTEST_RANDOM // 2
