"""Finding the few lines of a block that matter, without looking at each line."""

from collections.abc import Iterable, Iterator

from logtui.patterns import REGEX_TOKEN, lazy

_MISSES = 48
_TOO_CLEVER = lazy(r"\(\?[a-zA-Z]*[ix#]|\\[xuUNpP0-9]|\[\[|\[:|\{[^\d,]")


def positions(text: bytes, needle: bytes) -> Iterator[int]:
    """Where the needle is, once a line."""
    # One byte is found twenty times faster than several, and capitals are rare in logs.
    misses = 0 if needle[:1].isupper() else _MISSES
    position = 0
    while 0 <= (position := text.find(needle[:1] if misses < _MISSES else needle, position)) < len(text):
        if text.startswith(needle, position):
            yield position
            position = text.find(b"\n", position) + 1
        else:
            misses += 1
            position += 1


def line_starts(text: bytes, needles: Iterable[bytes]) -> set[int]:
    """The offsets of the lines that hold any of the needles. The text ends with an LF."""
    return {text.rfind(b"\n", 0, position) + 1 for needle in needles for position in positions(text, needle)}


def numbered(text: bytes, starts: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """The lines at those offsets in order, each with its index in the text."""
    index = previous = 0
    for start in sorted(starts):
        index += text.count(b"\n", previous, start)
        previous = start
        yield index, text[start : text.find(b"\n", start)]


def required_text(pattern: str) -> str:
    """Plain text that every match of a regular expression contains; empty where that is not obvious."""
    if _TOO_CLEVER.search(pattern):
        return ""
    runs = [""]
    depth = 0
    for token in REGEX_TOKEN.findall(pattern):
        if token in "()":
            depth += 1 if token == "(" else -1
            runs.append("")
        elif depth:
            continue
        elif token == "|":
            return ""
        elif token in "?*" or (token[0] == "{" and len(token) > 1):
            runs[-1:] = runs[-1][:-1], ""
        elif token[0] == "\\" and not token[-1].isalnum():
            runs[-1] += token[-1]
        elif len(token) == 1 and token not in ".^$+":
            runs[-1] += token
        else:
            runs.append("")
    return max(runs, key=len)
