"""The prefilter: finding the few lines of a block that hold a keyword, without a loop over every line."""

from collections.abc import Iterable, Iterator

from logtui.patterns import REGEX_TOKEN, lazy

_MAX_FIRST_BYTE_MISSES = 48
"""How often a keyword's first byte may be found without the rest before the whole keyword is searched for."""
_UNSUPPORTED_SYNTAX = lazy(r"\(\?[a-zA-Z]*[ix#]|\\[xuUNpP0-9]|\[\[|\[:|\{[^\d,]")
"""Syntax that `required_text` does not follow.

That is the flags i and x, comments, numeric and named escapes, nested and POSIX classes, and fuzzy matches.
"""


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


def line_starts(text: bytes, keywords: Iterable[bytes]) -> set[int]:
    """The offsets of the lines that hold any of the keywords. The text must end with an LF."""
    return {text.rfind(b"\n", 0, position) + 1 for keyword in keywords for position in positions(text, keyword)}


def numbered(text: bytes, starts: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """The lines that start at these offsets, in order, each after its index from 0 among the lines of the text."""
    index = previous = 0
    for start in sorted(starts):
        index += text.count(b"\n", previous, start)
        previous = start
        yield index, text[start : text.find(b"\n", start)]


def required_text(pattern: str) -> str:
    """Literal text that every match of a regular expression contains, or "" where that is not obvious.

    It is the longest run of literal characters outside any group.
    """
    if _UNSUPPORTED_SYNTAX.search(pattern):
        return ""
    runs = [""]
    depth = 0  # of groups
    for token in REGEX_TOKEN.findall(pattern):
        if token in "()":
            depth += 1 if token == "(" else -1
            runs.append("")
        elif depth:
            continue
        elif token == "|":
            return ""
        elif token in "?*" or (token[0] == "{" and len(token) > 1):
            runs[-1] = runs[-1][:-1]  # the repeated character may be absent
            runs.append("")
        elif token[0] == "\\" and not token[-1].isalnum():  # escaped punctuation
            runs[-1] += token[-1]
        elif len(token) == 1 and token not in ".^$+":
            runs[-1] += token
        else:
            runs.append("")
    return max(runs, key=len)
