"""Reading JSON, YAML and indented text alike: as lines, each with the headings or keys that it stands under."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

SEPARATOR = " > "
"""What stands between a line and the heading above it, in the form that patterns see."""

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_JSON_TOKEN = re.compile(rf"(?:(?P<key>{_STRING})\s*:\s*)?(?:(?P<bracket>[\[\]{{}}])|(?P<value>{_STRING}|[\w.+-]++))")
_JSON_START = re.compile(r'(?m)^[ \t]*(?:\[\s*)?(?:\{\s*)?"[\w-]{1,100}" ?:')
_LINES_ABOVE_JSON = 4
"""How many lines, such as a prompt and a command, may stand above a text that is taken for JSON."""
_QUOTED_VALUE = re.compile(r"""^([\w.-]+: )(["'])(.*)\2$""")
_MOST_DEPTH = 32
"""The depth below which lines all count as standing under one heading, so that no path grows without bound."""
_LONGEST_HEADING = 200


class OutlineLine(NamedTuple):
    """One line of an outline. Of JSON it is one key, and several may have the same number."""

    number: int
    depth: int
    path: str
    """The headings that it stands under, each followed by the `SEPARATOR`."""
    text: str
    """Its own words, with single spaces between them. A key and its value read `key: value`."""

    @property
    def whole(self) -> str:
        return self.path + self.text


class Outline(NamedTuple):
    """The lines of a text that are not blank. Each item of a list has a line of its own, which is the list's key."""

    lines: Sequence[OutlineLine]
    is_cut_off: bool = False


def read_outline(lines: Sequence[str], first_line: int = 1) -> Outline:
    if _JSON_START.search("\n".join(lines[: _LINES_ABOVE_JSON + 2])):
        return _json_outline("\n".join(lines), first_line)
    return Outline(list(_indented_outline(lines, first_line)))


def block_end(lines: Sequence[OutlineLine], index: int) -> int:
    """The index of the first line after one that does not stand under it."""
    depth = lines[index].depth
    return next((below for below in range(index + 1, len(lines)) if lines[below].depth <= depth), len(lines))


def joined(lines: Iterable[OutlineLine]) -> str:
    """Some lines as patterns see them."""
    return "\n".join(line.whole for line in lines)


class _Headings:
    """The headings that the next line stands under."""

    def __init__(self) -> None:
        self.paths = [""]

    def line(self, number: int, text: str) -> OutlineLine:
        return OutlineLine(number, len(self.paths) - 1, self.paths[-1], text)

    def enter(self, text: str) -> None:
        is_named = text and len(self.paths) <= _MOST_DEPTH
        self.paths.append(self.paths[-1] + (text[:_LONGEST_HEADING].removesuffix(":") + SEPARATOR if is_named else ""))


def _indented_outline(lines: Sequence[str], first_line: int) -> Iterator[OutlineLine]:
    headings, open_lines = _Headings(), list[tuple[int, str]]()
    latest_number = 0
    for number, line in enumerate(lines, first_line):
        if not (words := line.split()):
            continue
        indent = len(line[: line.index(words[0])].expandtabs())
        is_item = words[0] == "-" and len(words) > 1
        # YAML does not indent the items of a list below its key.
        while open_lines and open_lines[-1][0] >= indent + is_item:
            open_lines.pop()
            headings.paths.pop()
            latest_number = 0
        if is_item and open_lines and not latest_number:
            yield OutlineLine(number, len(open_lines) - 1, headings.paths[-2], open_lines[-1][1])
        text = " ".join(words[is_item:])
        text = _QUOTED_VALUE.sub(r"\1\3", text) if text[-1] in "\"'" else text.removesuffix(":") or text
        yield headings.line(number, text)
        open_lines.append((indent + 2 * is_item, text))
        headings.enter(text)
        latest_number = number


def _json_outline(text: str, first_line: int) -> Outline:
    """The keys of some JSON, which need not be valid: people leave parts out, and save it with a prompt."""
    headings, lines = _Headings(), []
    opened: list[tuple[str, str]] = []
    """Each bracket that is open, with the key that it is the value of."""
    start = _JSON_START.search(text)
    counted = start.start() if start else 0
    number = first_line + text.count("\n", 0, counted)
    for token in _JSON_TOKEN.finditer(text, counted):
        number += text.count("\n", counted, counted := token.start())
        in_list = opened[-1][1] if opened and opened[-1][0] == "[" else ""
        key, bracket = _unquoted(token["key"]) if token["key"] else in_list, token["bracket"]
        if not bracket:
            if key:
                lines.append(headings.line(number, f"{key}: {_unquoted(token['value'])}"))
        elif bracket in "[{":
            opened.append((bracket, key))
            if bracket == "{":
                lines.append(headings.line(number, key))
                headings.enter(key)
        elif opened and opened.pop()[0] == "{":
            headings.paths.pop()
    return Outline(lines, is_cut_off=bool(opened))


def _unquoted(token: str) -> str:
    text = token.removeprefix('"').removesuffix('"')
    if "\\" in text:
        with suppress(ValueError):
            text = json.loads(token, strict=False).encode(errors="replace").decode()
    return " ".join(text.split())
