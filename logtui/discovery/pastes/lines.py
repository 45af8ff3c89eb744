"""The lines of a paste, and the part of its file that some of them make up."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from logtui.sources.encoding import FileEncoding, decode
from logtui.text.control_characters import as_displayed
from logtui.text.line_index import ByteRange
from logtui.text.line_prefix import LinePrefix

_FENCE = re.compile(r"[\s>]{0,16}(?:(`{3,}|~{3,})\w*|(\{(?:noformat|code))(?::[^}]*)?\})\s*$")
"""A line that opens or closes a block of code, in Markdown or in Jira."""
_GLUED_FENCE = b"```"
_STAMP = re.compile(
    r"[\s>]*+(?:(?:[^\s:]{1,200}[:-])?\d{1,9}[:\t-] *|[^\s:]{1,200}:)?"  # what grep or `cat -n` puts in front
    r'(?:\(\d+\.\d+\) |[(\[]?(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2}[ -] ?\d\d? )?\d\d:\d\d:\d\d|time="|\{")'
)
_SYSTEM_STAMP = re.compile(r'[\s>]*+(?:\(\d+\.\d+\) |\d{4}-\d\d-\d\dT[\d:.]+\d: |time=")')
"""The starts of lines in the logs that have fixed names."""
_EXAMINED_BYTES = 2000
"""How much of each line is examined. A paragraph of prose is often one line."""


class PasteLine(NamedTuple):
    """One line of a paste, with the offsets of its bytes."""

    number: int
    start: int
    end: int
    text: str
    """The start of the line, as a terminal would show it."""

    @property
    def words(self) -> str:
        """The text without the indentation and the marks of quoting around it."""
        return self.text.lstrip(" \t>").rstrip()

    @property
    def fence(self) -> str:
        """The mark of a line that opens or closes a block of code, such as its backticks. Empty for any other."""
        found = _FENCE.match(self.text)
        return found[1] or found[2] if found else ""

    @property
    def is_stamped(self) -> bool:
        """Whether it starts with a time, as a log's lines do and people's do not."""
        return bool(_STAMP.match(self.text))

    @property
    def is_from_timed_log(self) -> bool:
        """Whether it is from a log that has a time on every line, except where a long message goes on."""
        return bool(_SYSTEM_STAMP.match(self.text))


def lines_of(data: bytes, wrappers: LinePrefix = LinePrefix()) -> list[PasteLine]:  # noqa: B008 - a tuple
    """The lines of a text, without any `wrappers` that all of them have, as a container's output does."""
    starts = accumulate((len(raw) + 1 for raw in data.split(b"\n")), initial=0)
    lines, start = [], next(starts)
    displayed = wrappers.strip(as_displayed(FileEncoding().to_utf8(data))).split(b"\n")
    for number, (text, end) in enumerate(zip(displayed, starts, strict=False), 1):
        lines.append(PasteLine(number, start, min(end, len(data)), decode(text[:_EXAMINED_BYTES])))
        start = end
    return lines


def with_fences_apart(lines: Sequence[PasteLine], data: bytes) -> Iterator[PasteLine]:
    """The lines, with a line of its own for each fence that touches a log's first or last line, as in a chat."""
    is_open = False
    for line in lines:
        raw = data[line.start : line.end].rstrip()
        opens = not is_open and raw.startswith(_GLUED_FENCE)
        closes = (is_open or opens) and raw.endswith(_GLUED_FENCE)
        if line.fence or not (opens or closes):
            is_open ^= bool(line.fence)
            yield line
            continue
        is_open = not closes
        fence = line._replace(text=_GLUED_FENCE.decode())
        start = line.start + len(_GLUED_FENCE) if opens else line.start
        end = line.start + len(raw) - len(_GLUED_FENCE) if closes else line.end
        if opens:
            yield fence
        yield PasteLine(line.number, start, end, line.text.strip("`"))
        if closes:
            yield fence


def byte_range_of(lines: Sequence[PasteLine]) -> ByteRange:
    """The part of the file from the first of the lines to the last, in which any other line is skipped."""
    first, last = lines[0], lines[-1]
    skipped = set(range(first.number, last.number)).difference(line.number for line in lines)
    return ByteRange(first.start, last.end, first.number, tuple(sorted(skipped)))


def without_blank_ends(lines: Sequence[PasteLine]) -> Sequence[PasteLine]:
    filled = [index for index, line in enumerate(lines) if line.words]
    return lines[filled[0] : filled[-1] + 1] if filled else []
