"""Reading JSON, YAML and indented text alike: as lines, each with the headings or keys that it stands under."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

SEPARATOR = " > "
"""What stands between a line and the heading above it, in the form that patterns see."""

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_JSON_TOKEN = re.compile(rf"(?:(?P<key>{_STRING})\s*:\s*)?(?:(?P<bracket>[\[\]{{}}])|(?P<value>{_STRING}|[\w.+-]++))")
_JSON_START = re.compile(r'(?m)^[ \t]*(?:\[\s*)?(?:\{\s*)?"[\w-]{1,100}" ?:')
_JSON_EXCERPT = re.compile(r'(?:[ \t]*[\]}],?\s*\n)*[ \t]*"[\w-]{1,100}" ?:')
"""The start of JSON that begins inside a document, and so may lack any of its brackets."""
_JSON_LINE = re.compile(rf"([ \t]*)(?:({_STRING})\s*:\s*)?({_STRING}|[\w.+-]*)[\s,\[\]{{}}]*")
_YAML_KEY = re.compile(r"(?m)^ +[\w./-]{1,200}:(?: |$)")
"""An indented key, below which any JSON is only some key's value."""
_NEXT_LINE = re.compile(r"[^\n]*\n\s*(\S[^\r\n]*)")
_LINES_ABOVE_JSON = 4
"""How many lines, such as a prompt and a command, may stand above a text that is taken for JSON."""
_KEY_AND_VALUE = re.compile(r"[\w.-]{1,100}: \S")
_CAPITALISED_KEY = re.compile(r"[A-Z][\w ]{0,40}:(?: |$)")
_WRAPPED_VALUE = re.compile(r"""(?P<key>[\w.-]{1,100}: )(?:(["'])(?P<quoted>.*)\2|[|>][+-]? (?P<block>.+))""")
_LONGEST_VALUE = 4000
"""The length beyond which no more lines are joined to a value."""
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


Entry = Sequence[OutlineLine]
"""The lines that tell of one thing, with paths that start inside it."""


class Outline(NamedTuple):
    """The lines of a text that are not blank. Each item of a list has a line of its own, which is the list's key."""

    lines: Sequence[OutlineLine]
    is_cut_off: bool = False
    rest_from: int | None = None
    """The line from which other text follows the JSON, if any does."""


def read_outline(lines: Sequence[str], first_line: int = 1) -> Outline:
    top = "\n".join(lines[: _LINES_ABOVE_JSON + 2])
    if _JSON_EXCERPT.match(top) and any(line.startswith(" ") for line in lines):
        return Outline(_indented_outline(list(_as_indented_text(lines)), first_line, may_wrap=False))
    if (start := _JSON_START.search(top)) and not _YAML_KEY.search(top, 0, start.start()):
        return _json_outline("\n".join(lines), first_line)
    return Outline(_indented_outline(lines, first_line))


def block_end(lines: Sequence[OutlineLine], index: int) -> int:
    """The index of the first line after one that does not stand under it."""
    depth = lines[index].depth
    return next((below for below in range(index + 1, len(lines)) if lines[below].depth <= depth), len(lines))


def cut_into_entries(lines: Sequence[OutlineLine], starts_entry: Callable[[str], object]) -> Iterator[Entry]:
    """Cut an outline at each JSON document, and at each line under no heading that `starts_entry`.

    Such a line heads its entry if it is one word, as the key of a list is. Otherwise it is the entry's first.
    """
    start = index = 0
    while index < len(lines):
        line = lines[index]
        if not line.path and (not line.text or starts_entry(line.text)):
            yield from filter(None, [lines[start:index]])
            start = index
            if line.text and " " not in line.text:
                start = block_end(lines, index)
                yield from filter(None, [_inside(lines[index:start])])
                index = start - 1
        index += 1
    yield from filter(None, [lines[start:]])


def _inside(block: Sequence[OutlineLine]) -> list[OutlineLine]:
    """The lines under a heading, as if they stood at the top."""
    heading, *lines = block
    cut = len(lines[0].path) if lines else 0
    return [line._replace(depth=line.depth - heading.depth - 1, path=line.path[cut:]) for line in lines]


def with_headings(lines: Iterable[OutlineLine], are_wanted: Iterable[object]) -> Iterator[OutlineLine]:
    """The lines that are wanted, each after those of its headings that have not come yet."""
    headings: list[OutlineLine] = []
    for line, is_wanted in zip(lines, are_wanted, strict=True):
        headings = [*(each for each in headings if each.depth < line.depth), line]
        if is_wanted:
            yield from headings
            headings = []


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


def _indented_outline(texts: Sequence[str], first_line: int, *, may_wrap: bool = True) -> list[OutlineLine]:
    headings, lines = _Headings(), list[OutlineLine]()
    open_lines: list[tuple[int, int]] = []
    """The indentation of each line that the next may stand under, and its index in `lines`."""
    for number, text in enumerate(texts, first_line):
        if not (words := text.split()):
            continue
        indent, is_item = len(text[: text.index(words[0])].expandtabs()), words[0] == "-" and len(words) > 1
        while open_lines and open_lines[-1][0] >= indent + is_item:  # YAML does not indent a list below its key
            open_lines.pop()
            headings.paths.pop()
        own, above = " ".join(words[is_item:]), open_lines[-1][1] if open_lines else None
        if may_wrap and above == len(lines) - 1 and _goes_on(lines[-1].text, own):
            lines[-1] = lines[-1]._replace(text=_unwrapped(f"{lines[-1].text} {own}"))
            continue
        if is_item and above is not None and above < len(lines) - 1:
            lines.append(lines[above]._replace(number=number))
        lines.append(headings.line(number, _unwrapped(own)))
        open_lines.append((indent + 2 * is_item, len(lines) - 1))
        headings.enter(lines[-1].text)
    return lines


def _goes_on(above: str, text: str) -> bool:
    """Whether an indented line is more of the value above it, and no key of its own."""
    is_value = len(above) < _LONGEST_VALUE and bool(_KEY_AND_VALUE.match(above))
    return is_value and (above.partition(": ")[2].startswith(("'", '"', "|", ">")) or not _CAPITALISED_KEY.match(text))


def _unwrapped(text: str) -> str:
    """A line without the colon of a heading, and without the quotes or the mark that YAML puts around a value."""
    if found := _WRAPPED_VALUE.fullmatch(text):
        return found["key"] + (found["quoted"] or found["block"] or "")
    return text.removesuffix(":") or text


def _json_outline(text: str, first_line: int) -> Outline:
    """The keys of some JSON, which need not be valid: people leave parts out, and save it with a prompt."""
    headings, lines = _Headings(), []
    opened: list[tuple[str, str]] = []
    """Each bracket that is open, with the key that it is the value of."""
    start = _JSON_START.search(text)
    counted = start.start() if start else 0
    number, list_line = first_line + text.count("\n", 0, counted), 0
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
                lines.append(headings.line(list_line or number, key))
                headings.enter(key)
        elif opened and opened.pop()[0] == "{":
            headings.paths.pop()
        list_line = number if bracket == "[" else 0  # the first item has the line of its key
        if bracket and not opened and (rest := _NEXT_LINE.match(text, token.end())):
            # Further documents are laid out as the first is, unlike a program's lines of JSON.
            is_compact = number == lines[0].number if lines else False
            if rest[1] not in ("{", "[") and not (is_compact and rest[1][0] in "{["):
                return Outline(lines, rest_from=number + rest[0].count("\n"))
    return Outline(lines, is_cut_off=bool(opened))


def _as_indented_text(lines: Iterable[str]) -> Iterator[str]:
    """Lines of JSON without their quotes and brackets. Each object in a list starts with that list's key."""
    lists: dict[int, str] = {}
    """The key of each list that may be open, by its indentation."""
    for line in lines:
        if not (found := _JSON_LINE.fullmatch(line)):
            yield line
            continue
        indent, key, value = found.groups()
        lists = {width: text for width, text in lists.items() if width < len(indent)}
        text = f"{indent}{_unquoted(key)}: {_unquoted(value)}" if key else indent + _unquoted(value)
        if line.rstrip().endswith("["):
            lists[len(indent)] = text
        yield lists[max(lists)] if lists and line.strip() == "{" else text


def _unquoted(token: str) -> str:
    text = token.removeprefix('"').removesuffix('"')
    if "\\" in text:
        with suppress(ValueError):
            text = json.loads(token, strict=False).encode(errors="replace").decode()
    return " ".join(text.split())
