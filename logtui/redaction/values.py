"""Values in a line of text: where one ends, and how much it looks like a secret by itself."""

import re
from enum import IntEnum
from typing import NamedTuple

from logtui.redaction.randomness import has_one_case_core, is_random

QUOTE = r"""\\*+["'`‘’“”]"""
"""A quotation mark, which may be escaped, as in a JSON string, or curled by a chat program."""
PLACEHOLDER = r"\[[\w-]+-\d+\]"
"""The text that redaction replaces a value with, such as `[token-1]`."""
UUID = r"(?i:[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12})"
BASE_64 = re.compile(r"[A-Za-z0-9+/]+=*")

_OPENING_QUOTE = re.compile(rf"""(?:(?:[bBfrRu]{{1,2}}|raw|\$)(?={QUOTE}))?(\\*+)(\"\"\"|'''|["'`‘“])""")
"""The start of a string, with any prefix such as `b`. Its groups are any backslashes, and the quote after them."""
_SHELL_QUOTE = r"""'\\''|'"'"'"""
"""The two ways in which a shell writes a quote inside quotes."""
_CLOSING_QUOTES = {"‘": "’", "“": "”"}
_UNQUOTED_VALUE = re.compile(
    r"(?:(?!"
    r"[,;&][\w.-]{1,40}+="  # the next option, as in a=1,b=2 or a=1&b=2
    r"|\]\w{1,10}://"  # [key=…,secret=…]s3://bucket
    rf"|{QUOTE}(?!\w)|</"  # the end of a string or an element that holds the whole setting
    r")\S)++"
)
"""A value with no quotes, which runs to the next space, option, closing quote or closing tag."""
_STAND_IN = re.compile(
    rf"{PLACEHOLDER}|(?:(?i:none|null|nil|nothing|missing|undefined|true|false|yes|no|on|off)|NA"
    r"|\*{3,}|(?i:x{3,})|\W{1,3}|[\[<(]+(?i:redacted|secure|masked|hidden|filtered|not.?set|empty|none|secret)[\]>)]+"
    r"|\(sensitive|<[a-zA-Z_ -]+>|\$[A-Z][A-Z_]*\d?|\$\{[^}]*\}*|\$\([a-z]+|\{\{.*"
    r"|\{\w*\}|%s|[A-Z]\w*(?:Error|Exception))$"
)
"""Text that stands where a value would and is no secret: a constant, a mask, a variable or an exception's name."""
_PATH = re.compile(r"(?:~|\.{0,2}|\w+:/)/|[\w./-]+\.[a-z]{1,5}$")
_NOT_A_PASSWORD = re.compile(r"[\s/=]|\.\.\.|^0x[0-9a-f]{1,16}$|\.\w+:\d+$|^\d{4}-\d\d-\d\d")
"""Signs of something else that mixes letters and digits: a phrase, path, setting, address, `file:line` or date."""
_JOINED_WORDS = re.compile(r"[A-Za-z]++\d*+(?:[_.-][A-Za-z]*+\d*+)+|[a-z\d]++(?:[_.-][a-z\d]++){2,}")

_SHORTEST_UNUSUAL = 6
_LONGEST_RATED = 200
"""The longest unquoted value that is examined. A longer one is taken for a secret.

Passing it over would mean examining the rest of it again for each name in it.
"""


class CharSpan(NamedTuple):
    """A range of characters in a line, as in a slice."""

    start: int
    end: int


class Suspicion(IntEnum):
    """A rating of how much a value looks like a secret. The weaker its context, the higher the rating it needs."""

    NONE = 0
    """Nothing, or something that stands for a value: `None`, `***`, `$TOKEN`."""
    PLAIN = 1
    """A word, a number, a path."""
    NUMBERED = 2
    """Words and numbers joined as in a name: `sample_01`."""
    UNUSUAL = 3
    """A word such as people choose for a password: `hunter22`."""
    RANDOM = 4
    """Long and random, as checksums and ids are too."""
    SCRAMBLED = 5
    """Long and random in both upper and lower case, unlike checksums and ids."""


class Value(NamedTuple):
    """A word or a quoted string that may be a secret. Its span and text leave the quotes out."""

    span: CharSpan
    text: str
    is_quoted: bool

    @property
    def suspicion(self) -> Suspicion:
        if len(self.text) > _LONGEST_RATED and not self.is_quoted:
            return Suspicion.SCRAMBLED
        if not self.text or _STAND_IN.match(self.text):
            return Suspicion.NONE
        if self.is_path:
            return Suspicion.PLAIN
        if is_random(self.text) or re.fullmatch(UUID, self.text):
            return Suspicion.RANDOM if has_one_case_core(self.text) else Suspicion.SCRAMBLED
        is_mixed = re.search(r"[A-Za-z]", self.text) and re.search(r"[\d!#$%&*+?@^]", self.text)
        is_word = len(self.text) >= _SHORTEST_UNUSUAL and not _NOT_A_PASSWORD.search(self.text)
        if not (is_mixed and is_word):
            return Suspicion.PLAIN
        return Suspicion.NUMBERED if _JOINED_WORDS.fullmatch(self.text) else Suspicion.UNUSUAL

    @property
    def is_path(self) -> bool:
        """Whether the value is a path, URL or file name, and not random Base64 that happens to start with a slash."""
        if len(self.text) > _LONGEST_RATED or not _PATH.match(self.text):
            return False
        return not (BASE_64.fullmatch(self.text) and is_random(self.text))


def value_at(line: str, start: int, punctuation: str = ",;:") -> Value:
    """The value that starts at `start`: a string in quotes, or else a word without any `punctuation` after it."""
    if opening := _OPENING_QUOTE.match(line, start):
        span = CharSpan(opening.end(), _end_of_string(line, opening))
        return Value(span, line[span.start : span.end], is_quoted=True)
    unquoted = _UNQUOTED_VALUE.match(line, start)
    word = unquoted[0] if unquoted else ""
    unopened_brackets = "".join(right for left, right in ("()", "[]", "{}") if left not in word)
    word = word.rstrip(punctuation + unopened_brackets)
    return Value(CharSpan(start, start + len(word)), word, is_quoted=False)


def _end_of_string(line: str, opening: re.Match[str]) -> int:
    """The position of the closing quote, which is escaped like the opening one, or else the end of the line."""
    backslashes, quote = opening.groups()
    closing = re.escape(backslashes + _CLOSING_QUOTES.get(quote, quote))
    for found in re.compile(rf"{_SHELL_QUOTE}|(?<!\\)(?P<closing>{closing})").finditer(line, opening.end()):
        if found["closing"]:
            return found.start()
    return len(line)
