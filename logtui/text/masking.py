"""The shape of a line: what is left without its numbers, addresses and ids, so that similar lines compare equal."""

import re

from logtui.support.caching import cached_by_message
from logtui.text.control_characters import UNSAFE
from logtui.text.error_codes import ERROR_CODE
from logtui.text.timestamps import MONTHS

_VARYING_BYTES = b"0123456789abcdef "
_VARYING = re.compile(
    r"""(?<![\w'"])(?:'[^']{0,300}'|"[^"]{0,300}")(?!\w)"""  # a quoted value
    r"|(?<![\w.~/-])[\w.~-]*+/[\w.~/+@=-]++"  # a path
    r"|\b(?:[a-z]++-)?[A-Za-z_]*+\d\w*+(?:[.:-]\d\w*+)*+"  # a number, or a word with one in it
)
_DAY_OR_MONTH = re.compile(rf"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|{'|'.join(MONTHS)})(,?) +(?=[A-Z]|$)")
"""A name in a date, at the end of a piece of a message or before the next name."""
_MAX_MASKED_CHARACTERS = 2000
_MAX_PATTERN_CHARACTERS = 300
"""How much of the start of a message a pattern is made from."""


def coarse_shapes(text: bytes) -> list[bytes]:
    """Each line of a block without digits, hex letters and spaces: unreadable, but very fast to compute."""
    shapes = text.translate(None, _VARYING_BYTES).split(b"\n")
    shapes.pop()  # the empty piece after the last LF
    return shapes


@cached_by_message
def masked(message: str) -> str:
    """A message with `*` for each number, id, path and quoted value."""
    return " ".join(_VARYING.sub("*", message[:_MAX_MASKED_CHARACTERS]).split())


def masked_except_codes(message: str) -> str:
    """Like `masked`, but with the message's error codes left in, since they tell one failure from another."""
    message = message[:_MAX_MASKED_CHARACTERS]
    pieces, position = [], 0
    for code in ERROR_CODE.finditer(message):
        pieces += [_VARYING.sub("*", message[position : code.start()]), code[0]]
        position = code.end()
    pieces.append(_VARYING.sub("*", message[position:]))
    return " ".join("".join(pieces).split())


def as_pattern(message: str) -> str:
    """A regular expression for a message and those like it: they may differ in what `masked_except_codes` masks."""
    codes = [code.span() for code in ERROR_CODE.finditer(message)]
    pieces, position = ["^"], 0
    for found in _VARYING.finditer(message):
        if found.end() > _MAX_PATTERN_CHARACTERS:
            return "".join([*pieces, _literal(message[position : min(found.start(), _MAX_PATTERN_CHARACTERS)])])
        if not any(start < found.end() and found.start() < end for start, end in codes):
            pieces += [_literal(message[position : found.start()]), _wildcard(found[0])]
            position = found.end()
    is_whole = len(message) <= _MAX_PATTERN_CHARACTERS
    return "".join([*pieces, _literal(message[position:_MAX_PATTERN_CHARACTERS]), "$" if is_whole else ""])


def _literal(text: str) -> str:
    """A pattern for a text, with no more escapes than it needs. Padding may be of any width, and a date any date."""
    escaped = re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)
    undated = _DAY_OR_MONTH.sub(r"\\w{3}\1\\s+", escaped)
    return UNSAFE.sub(".+", re.sub(r"[ \t]{2,}|\t", r"\\s+", undated))


def _wildcard(value: str) -> str:
    if value[0] in "'\"":
        return f"{value[0]}[^{value[0]}]*{value[0]}"
    return r"\d+" if value.isdecimal() else r"\S+"
