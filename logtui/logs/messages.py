"""Cutting a log into messages: the lines that a reader takes together, such as those of a traceback."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from logtui.logs import shapes
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.shapes import PLAIN, Shape, matches_any
from logtui.model import Role
from logtui.rules.rule import RulePattern
from logtui.support import limits
from logtui.text.parsed_line import Level, ParsedLine

_MOST_BLANK_LINES = 2
"""The most blank lines in a row within a message."""
_MOST_INDENTED_LINES = 40
"""How many lines belong to a message of no known shape only by their indentation. Some programs indent all output."""
_STRAYS_AMONG_FRAMES = 6
"""How many lines the text of an inner exception may take, between the frames of a stack trace."""
_MOST_LINES_UNDER_HEADING = 4
_MOST_LINES_OF_OTHERS = 200
"""How many lines of other processes in a row may interrupt a message."""
_NUMBERED_ITEM = re.compile(r" *\d+: ")


class Part(Enum):
    """What a line is to its message."""

    TEXT = auto()
    REASON = auto()
    """A line that says why: an exception, or one that the message's shape points out."""
    FRAME = auto()
    QUOTED = auto()
    """Source code, a ruler, or anything else that is never evidence."""


class Line(NamedTuple):
    """One line of a log, without the prefix of any program that passed it on."""

    number: int
    entry: ParsedLine
    text: str
    """Its message without white space around it."""
    depth: int
    """How far it is indented."""
    outer: ParsedLine
    """The line with that prefix, as its format parses it."""


@dataclass(eq=False)
class Message:
    """Some lines of one process that belong together. Blank ones are left out."""

    shape: Shape
    parts: list[tuple[Line, Part]] = field(default_factory=list)

    @property
    def first(self) -> int:
        return self.parts[0][0].number

    @property
    def last(self) -> int:
        return self.parts[-1][0].number

    def has(self, patterns: Sequence[RulePattern]) -> bool:
        """Whether any of its lines matches any of the patterns."""
        return bool(patterns) and any(matches_any(patterns, line.text) for line, _ in self.parts)

    def lines(self, *parts: Part) -> list[Line]:
        """Its lines that are any of these parts, in order."""
        return [line for line, part in self.parts if part in parts]


class MessageCutter:
    """Reads the message that starts at any line of a log. It keeps the lines that it has parsed."""

    def __init__(self, log: ScannedLog) -> None:
        self._log = log
        self._lines: dict[int, Line] = {}
        self._has_containers = log.index.prefix.names_writers
        self._containers: dict[int, bytes] = {}

    def line(self, number: int) -> Line:
        if number not in self._lines:
            self._lines[number] = _as_line(number, self._log.parsed_line(number))
        return self._lines[number]

    def container(self, number: int) -> bytes:
        """Which of the containers that share the log wrote a line. Empty if its prefix does not say."""
        if self._has_containers and number not in self._containers:
            self._containers[number] = self._log.index.prefix.writer(self._log.index.raw_line(number))
        return self._containers.get(number, b"")

    def message_at(self, first: int, last: int) -> Message:
        """The message that starts at line `first`, and goes no further than line `last`."""
        head = self.line(first)
        cut = _Cut(head, shapes.shape_starting(head.text) or self._shape_by_place(head), self._is_error)
        for line in self._lines_below(head, min(last, first + limits.MESSAGE_LINES)):
            if not cut.offer(line):
                break
        return cut.message

    def _is_error(self, line: Line) -> bool:
        return self._log.role(line.number) is Role.ERROR

    def _shape_by_place(self, head: Line) -> Shape:
        if head.entry.level is not Level.ERROR:
            return PLAIN
        above = range(head.number - 1, max(head.number - 3, self._log.index.first - 1), -1)
        nearest = next(filter(None, (self.line(number).text for number in above)), "")
        return shapes.shapes()["box"] if shapes.is_ruler(nearest) else PLAIN

    def _lines_below(self, head: Line, last: int) -> Iterator[Line]:
        """The further lines of the process that wrote the head."""
        has_writers = not self._log.format.actors_are_subjects
        latest, container = head.number, self.container(head.number)
        for number in range(head.number + 1, last + 1):
            line = self.line(number)
            is_same_container = not container or self.container(number) in (container, b"")
            if is_same_container and (not has_writers or line.entry.actor == head.entry.actor):
                latest = number
                yield line
            elif (
                is_same_container
                and not head.entry.actor
                and _NUMBERED_ITEM.match(text := self._log.index.line(number))
            ):
                yield _as_line(number, ParsedLine(text, line.entry.level))  # it only looks like a process's label
            elif number - latest > _MOST_LINES_OF_OTHERS:
                return


def _as_line(number: int, outer: ParsedLine) -> Line:
    entry = shapes.relayed(outer)
    text = entry.message.lstrip()
    return Line(number, entry, text.rstrip(), len(entry.message) - len(text), outer)


class _Cut:
    """A message as it is read, line by line."""

    def __init__(self, head: Line, shape: Shape, is_error: Callable[[Line], bool]) -> None:
        is_said = not (shapes.is_frame(head.text) or shapes.is_ruler(head.text))
        self.message = Message(shape, [(head, Part.TEXT if is_said else Part.QUOTED)])
        self._head = head
        self._shape = shape
        self._is_error = is_error
        self._margin = head.depth - 1 if shapes.is_frame(head.text) and head.depth else head.depth
        """The depth beyond which a line counts as indented."""
        self._is_open = shape is not PLAIN
        """Whether the shape's own patterns apply, which they do up to its closing line."""
        self._strays: list[Line] = []
        self._blank_lines = 0
        self._indented_lines = 0
        self._lines_under_heading = 0
        self._has_frames = False
        self._lists_causes = False
        """Whether its further lines are the causes of each other, under a heading that says so."""

    def offer(self, line: Line) -> bool:
        """Take in the next line, and say whether the message may go on below it."""
        shape = self._shape
        if not line.text:
            self._blank_lines += 1
            return self._blank_lines <= _MOST_BLANK_LINES or (self._is_open and self._blank_lines <= shape.strays)
        if self._is_open and matches_any(shape.until, line.text):
            self._take_strays()
            return False
        part = self._part_by_shape(line) or self._usual_part(line)
        self._blank_lines = 0
        if part is None:
            self._strays.append(line)
            return len(self._strays) <= self._most_strays and not self._is_another_message(line)
        self._take_strays()
        self.message.parts.append((line, part))
        return True

    @property
    def _most_strays(self) -> int:
        if self._is_open and self._shape.strays:
            return self._shape.strays
        latest, _ = self.message.parts[-1]
        return _STRAYS_AMONG_FRAMES if shapes.is_inner_exception(latest.text) else 0

    def _is_another_message(self, line: Line) -> bool:
        """Whether a stray line is an error of its own, which a message that has no closing line must not swallow."""
        is_delimited = self._is_open and (self._shape.until or self._shape.through) and not self._shape.yields_to_errors
        return not (is_delimited or self._has_frames) and self._is_error(line)

    def _take_strays(self) -> None:
        self.message.parts += [(line, self._part_in_body(line)) for line in self._strays]
        self._strays.clear()

    def _part_by_shape(self, line: Line) -> Part | None:
        """What a line is by the patterns of the message's shape. None if they do not claim it."""
        shape = self._shape
        if not self._is_open:
            self._is_open = matches_any(shape.resumes, line.text)
            return Part.QUOTED if self._is_open else None
        is_source_code = self._has_frames and line.depth > self._margin
        if not is_source_code and matches_any(shape.through, line.text):
            self._is_open, self._has_frames, self._margin = False, False, line.depth
            return Part.REASON if shape.quotes and not shape.wraps_if else Part.QUOTED
        return self._part_in_body(line) if matches_any(shape.holds, line.text) else None

    def _usual_part(self, line: Line) -> Part | None:
        """What a line is to a message of any shape. None if it does not belong."""
        if shapes.is_frame(line.text) and not (self._strays and self._shape.yields_to_errors):
            if not self._has_frames and line.depth:  # a progress bar may have indented the first line
                self._margin = min(self._margin, line.depth - 1)
            self._has_frames = True
            return Part.FRAME
        if shapes.is_inner_exception(line.text) and (self._has_frames or not self._strays):
            self._lists_causes = line.text.endswith(":")
            return Part.REASON
        if self._strays:
            return None
        if self._is_open:
            is_detail = (line.depth > self._margin and not self._is_graver(line)) or self._is_under_heading(line)
        else:
            is_detail = not line.entry.stamp and (self._is_indented_detail(line) or self._is_under_heading(line))
        is_excerpt = shapes.is_excerpt(line.text) and not line.text.startswith("|")  # that is a table's row
        return self._part_in_body(line) if is_detail or is_excerpt else None

    def _is_indented_detail(self, line: Line) -> bool:
        if line.depth <= self._margin or self._is_graver(line):
            return False
        self._indented_lines += not self._has_frames
        return self._indented_lines <= _MOST_INDENTED_LINES

    def _is_graver(self, line: Line) -> bool:
        """Whether a line is an error that must stand by itself, as its message is none and has no place for one."""
        has_body = self._is_open and not self._shape.yields_to_errors
        return not has_body and self._is_error(line) and not self._is_error(self._head)

    def _is_under_heading(self, line: Line) -> bool:
        """Whether a line follows one that ends in a colon, or finishes the sentence of such a line."""
        above, part = self.message.parts[-1]
        if self._strays or part not in (Part.TEXT, Part.REASON) or self._is_graver(line):
            return False
        is_wrapped = self._lines_under_heading and not self._blank_lines and above.text[-1].islower()
        if not (above.text.endswith(":") or (is_wrapped and not line.text[0].isupper())):
            return False
        self._lines_under_heading += 1
        return self._lines_under_heading <= _MOST_LINES_UNDER_HEADING and not shapes.shape_starting(line.text)

    def _part_in_body(self, line: Line) -> Part:
        shape = self._shape
        if matches_any(shape.reason, line.text) or (self._lists_causes and not shapes.is_excerpt(line.text)):
            return Part.REASON
        is_code = (shape.quotes and self._is_open) or shapes.is_excerpt(line.text)
        return Part.QUOTED if is_code or shapes.is_ruler(line.text) else Part.TEXT
