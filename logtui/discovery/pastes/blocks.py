"""The lines of a paste, in the blocks that Markdown makes of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from logtui.sources.encoding import decode
from logtui.text.control_characters import as_displayed
from logtui.text.line_prefix import LinePrefix

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

FENCE = re.compile(r"(?P<quote>(?: ?>)*)\s*(?:(?P<mark>`{3,}|~~~)[\w+-]*|\{(?:noformat|code)(?::[^}]*)?\}|</?pre>)\s*$")
"""A line that opens or closes a block of code, in Markdown, Jira or HTML."""
_GLUED_FENCE = re.compile(r"((?<!`)```(?!`)|</?pre>|\{(?:noformat|code)\})")
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_TIMED_LINE = rb"""(?:\(\d+\.\d{6}\)|\[?\d{4}-\d\d-\d\d[T ]\d\d:)[^\n]*[^\n\r`*>}"]\r?\n"""
"""A line that starts with a time, and does not end in what may be a closing mark."""
_LINE_OR_RUN = re.compile(rb"(?:%b)++|%b" % (_TIMED_LINE, _LINE.pattern))
"""Timed lines that follow each other are taken as one, since they belong together and may be most of a paste."""
_OUTLINE_CHARACTERS = 24
"""How much of a line the parser is shown. Only the start of a line decides which block it is in."""
_WINDOW_LINES = 5000
"""How many lines are parsed at once, which bounds the memory that the parser takes."""


class PasteLine(NamedTuple):
    """One line of a paste, or a run of lines that all start with a time."""

    number: int
    raw: bytes
    """The bytes that a log gets of it, without the last LF."""
    text: str
    """The first line as a terminal would show it."""

    @property
    def last_number(self) -> int:
        return self.number + self.raw.count(b"\n")

    @property
    def last_text(self) -> str:
        """The last line, without white space around it."""
        return decode(self.raw.rpartition(b"\n")[2]).strip()

    @property
    def is_indented(self) -> bool:
        return self.text[:1].isspace()

    def with_text(self, text: str) -> "PasteLine":
        """The line with another text. A run of lines is returned as it is."""
        return self if text == self.text or b"\n" in self.raw else PasteLine(self.number, text.encode(), text)


class BlockKind(Enum):
    """What Markdown takes some lines for."""

    FENCED = auto()
    INDENTED = auto()
    HEADING = auto()
    TEXT = auto()
    """Paragraphs and items of lists, up to a blank line."""


_KINDS = {
    "fence": BlockKind.FENCED,
    "code_block": BlockKind.INDENTED,
    "heading_open": BlockKind.HEADING,
    "paragraph_open": BlockKind.TEXT,
}


class MarkdownBlock(NamedTuple):
    """Some lines that belong together, without their fences, their marks of quoting and the blank ones."""

    kind: BlockKind
    lines: list[PasteLine]
    is_quoted: bool = False
    is_closed: bool = False
    """Whether a fence ends it."""


def lines_of(chunks: Iterable[bytes], wrappers: LinePrefix = LinePrefix()) -> Iterator[PasteLine]:  # noqa: B008 - a tuple
    """The lines in chunks of UTF-8. Their `text` is without any `wrappers`, such as a container's output has."""
    number = 1
    for chunk in chunks:
        for found in (_LINE if wrappers.layers else _LINE_OR_RUN).findall(chunk):
            first = found[: found.find(b"\n")] if found.endswith(b"\n") else found
            yield PasteLine(number, found.removesuffix(b"\n"), decode(wrappers.strip(as_displayed(first))))
            number += found.count(b"\n")


def with_fences_apart(lines: Iterable[PasteLine]) -> Iterator[PasteLine]:
    """The lines, with a line of its own for each fence that touches other text, as in a chat."""
    for line in lines:
        if _GLUED_FENCE.search(line.text) and not (FENCE.match(line.text) or b"\n" in line.raw):
            yield from map(line.with_text, filter(str.strip, _GLUED_FENCE.split(line.text)))
        else:
            yield line


def blocks_of(lines: Iterator[PasteLine]) -> Iterator[MarkdownBlock]:
    """The blocks of a paste. A very long one comes in parts."""
    open_fence: list[PasteLine] = []
    while new_lines := list(islice(lines, _WINDOW_LINES)):
        window, open_fence = [*open_fence, *new_lines], []
        blocks: list[MarkdownBlock] = []
        depth = previous_end = 0
        for token in _parser().parse("\n".join(map(_outline, window))):
            depth += token.nesting if token.tag == "blockquote" else 0
            if not (token.map and (kind := _KINDS.get(token.type))):
                continue
            start, end = token.map
            own, is_closed = window[start:end], False
            around = window[max(0, start - 1) : end + 1]
            if kind is BlockKind.HEADING and sum(each.text[:2] == "# " for each in around) > 1:
                kind = BlockKind.TEXT  # comments, or a test runner's notes
            if kind is BlockKind.FENCED:
                is_closed = len(own) > 1 and bool(FENCE.match(own[-1].text))
                open_fence = own[:1] if end == len(window) and not is_closed else []
                own = own[1:-1] if is_closed else own[1:]
            block = MarkdownBlock(kind, _unquoted(own, depth), depth > 0, is_closed)
            is_like_previous = blocks and (blocks[-1].kind, blocks[-1].is_quoted) == (kind, block.is_quoted)
            if kind is BlockKind.TEXT and start == previous_end and is_like_previous:
                blocks[-1].lines.extend(block.lines)
            else:
                blocks.append(block)
            previous_end = end
        yield from blocks


@cache
def _parser() -> "MarkdownIt":
    """A parser of blocks alone, and of none that a log's rulers, tags or brackets would be taken for."""
    from markdown_it import MarkdownIt  # slow to import, and seldom needed

    return MarkdownIt("zero").enable(["fence", "code", "blockquote", "list", "heading"]).disable("inline")


def _outline(line: PasteLine) -> str:
    """What the parser is shown of a line. A fence counts however it is indented, and nothing else is one."""
    if fence := FENCE.match(line.text):
        return fence["quote"] + (fence["mark"] or "```")
    start = line.text[:_OUTLINE_CHARACTERS].replace("~", "x").replace("`", "x")
    return f"{start}x" if line.text[_OUTLINE_CHARACTERS:].strip() else start


def _unquoted(lines: Sequence[PasteLine], depth: int) -> list[PasteLine]:
    """The lines that are not blank, without the marks of as many levels of quoting."""
    if depth:
        marks = re.compile(rf"^(?: {{0,3}}> ?){{1,{depth}}}")
        lines = [line.with_text(marks.sub("", line.text)) for line in lines]
    return [line for line in lines if line.text.strip()]
