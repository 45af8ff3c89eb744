"""The error codes in a message, such as `(code: 8149)`, `exit status 125` and `error[E0308]`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

_NUMBER = r"(?:-?\d{1,5}|0x[0-9A-Fa-f]{1,8})\b(?![.:/-]\d)"
ERROR_CODE = re.compile(
    r"(?=[A-Zcehrs])(?:"  # the first letter rules most places out at once
    r"(?:\b|(?<=\\[nt]))"  # a quoted message may have its line ends escaped
    r"(?P<label>(?i:(?:(?:error|exit|return|status) )?code|(?:exit )?status|exit value|errno|signal|http(?: error)?))"
    rf"[ :=]{{1,3}}(?P<number>{_NUMBER})"
    # After a bare "error", a number that has more words behind it is usually a count.
    rf"|\b(?P<bare_label>(?i:error)) (?P<bare_number>{_NUMBER})(?=[:)\]]| \(|\s*$)"
    r"|(?P<symbol>(?<=(?i:error)[ \[])[A-Z]{1,5}\d{3,5}\b|\bORA-\d{5}\b))"
)
"""A code, with the words that show it to be one."""
_BARE_OUTCOMES = ("0", "1")
"""The codes that say only whether something failed."""
_MAX_SEARCHED_CHARACTERS = 2000
_CACHED_LINES = 100_000
"""Enough for the causes of a large tree, which the screen groups again whenever a job changes."""


def error_codes(texts: Iterable[str]) -> list[str]:
    """Each telling code that the texts hold, once and in order, in a form such as "code 8149" or "E0308"."""
    by_value: dict[str, str] = {}
    for value, code in chain.from_iterable(map(_codes_in, texts)):
        by_value.setdefault(value, code)
    return list(by_value.values())


@lru_cache(_CACHED_LINES)
def _codes_in(text: str) -> tuple[tuple[str, str], ...]:
    """The bare value and the whole form of each telling code in one text."""
    codes = []
    for found in ERROR_CODE.finditer(text, 0, _MAX_SEARCHED_CHARACTERS):
        label, value = found["label"] or found["bare_label"], found["number"] or found["bare_number"]
        if found["symbol"]:
            codes.append((found["symbol"], found["symbol"]))
        elif value not in _BARE_OUTCOMES:
            codes.append((value, f"{label.lower().replace('http', 'HTTP')} {value}"))
    return tuple(codes)
