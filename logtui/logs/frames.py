"""Finding the innermost frame of a stack trace that is the user's own. The table itself is in shapes.toml."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from logtui.logs.messages import Message
from logtui.logs.shapes import frame_table, is_excerpt, is_frame, shape_starting

_LANGUAGE = "the language"
"""The library of a frame in the language's own code, or in a program's entry point, where no fault is to be sought."""


class StackFrame(NamedTuple):
    """A place in a program's source that a stack trace names."""

    file: str
    line: str
    statement: str
    """The source line, if the trace quotes it."""
    library: str
    """The name of the installed package or the language that it is part of. Empty for the user's own code."""


class _FrameForm(NamedTuple):
    """One `[[frames.form]]` of the table."""

    pattern: re.Pattern[str]
    innermost_last: bool
    quotes_statement: bool


def innermost_frame(message: Message, cited_line: int) -> StackFrame | None:
    """The user's frame that is nearest to the fault or, if they have none, the nearest in a named package."""
    lines = {line.number: line.text for line, _ in message.parts}
    fields = next((line.entry.fields for line, _ in message.parts if line.number == cited_line), None)
    if fields and fields.trace:
        lines = dict(enumerate(map(str.strip, fields.trace)))
        cited_line = max(
            (number for number in lines if fields.exception and fields.exception in lines[number]), default=0
        )
    frames = [frame for _, frame in sorted(_frames(lines, cited_line), key=lambda each: each[0])]
    own = (frame for frame in frames if not frame.library)
    packaged = (frame for frame in frames if frame.library != _LANGUAGE)
    return next(own, None) or next(packaged, None)


def _frames(lines: Mapping[int, str], cited_line: int) -> Iterator[tuple[tuple[bool, int], StackFrame]]:
    """Each frame, after a key that sorts those of the cited line's own trace first, from the fault outwards."""
    for (number, text), (next_number, next_text) in pairwise([*lines.items(), (0, "")]):
        for pattern, innermost_last, quotes_statement in _forms():
            if found := pattern.search(text):
                below = next_text if quotes_statement and next_number != cited_line else ""
                statement = below if below and _is_source(below) else ""
                distance = cited_line - number if innermost_last else number - cited_line
                frame = StackFrame(found["file"], found["line"], statement, _library_of(f"{text}\n{statement}"))
                yield (distance < 0, abs(distance)), frame
                break


def _is_source(text: str) -> bool:
    return not (is_frame(text) or is_excerpt(text) or shape_starting(text))


def _library_of(frame: str) -> str:
    found = next(filter(None, (pattern.search(frame) for pattern in _libraries())), None)
    return (found.groupdict().get("name") or _LANGUAGE) if found else ""


@cache
def _forms() -> list[_FrameForm]:
    return [
        _FrameForm(re.compile(form["match"]), form.get("innermost_last", False), form.get("quotes_statement", False))
        for form in frame_table()["form"]
    ]


@cache
def _libraries() -> list[re.Pattern[str]]:
    return list(map(re.compile, frame_table()["libraries"]))
