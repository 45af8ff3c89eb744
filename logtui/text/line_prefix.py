"""Detecting and removing what chats, editors and grep put in front of every line of a log.

A prefix may have several layers, such as a chat's `> ` before grep's file name and line number.
"""

import re
from functools import cache
from itertools import pairwise

from logtui.patterns import lazy

_SAMPLE_LINES = 200
_MAX_LAYERS = 4
_PROBE_LINES = 3
"""How many lines in a row, from the middle of a sample, rule a layer out by not having it."""
_SHORT_SAMPLE_LINES = 12
"""The most lines that a sample can have and be too short for that shortcut."""
_INDENTED_SHARE = 0.95
"""The share of lines that must be indented for indentation to be a layer. Any other layer needs only a majority."""
_RISING_SHARE = 0.9
"""The share of leading numbers that must be larger than the one before for them to be line numbers."""
_RISING_SHARE_OF_MANY = 0.7
"""The lower share that is enough among at least `_MANY_NUMBERS`."""
_MANY_NUMBERS = 5

_QUOTE = lazy(rb"[ \t]{0,8}>(?: ?>){0,8} ?")
_JOURNAL = lazy(rb"[A-Z][a-z]{2} [ \d]\d [\d:.]{8,15} \S{1,100} [^\s:]{1,100}: (?=\(\d{2,9}\.\d{6}\))")
"""The system journal's prefix, but only before a line with its own clock. Other lines need the journal's time."""
_NUMBER = lazy(rb" {0,9}(\d{1,10})(?:[:-]|\t| ?\| ?)")
_INDENT = lazy(rb"[ \t]{1,32}")
_BYTES_LITERAL = lazy(rb"""b['"]""")
"""The start of a line that Python printed as `b'...'`."""


class LinePrefix:
    """The prefix that most lines of a sample share, and that is no part of the log."""

    def __init__(self, sample: bytes, extensions: tuple[str, ...] = ()) -> None:
        """Detect the prefix. `extensions` are those of logs whose names grep may print, besides the usual ones."""
        layers = _find_layers(sample, _grep_file_name(extensions))
        self._pattern = None
        if layers:
            self._pattern = re.compile(b"(?m)^" + b"".join(b"(?:%b)?" % layer.pattern for layer in layers))
        self._has_closing_quote = _BYTES_LITERAL in layers

    def is_like(self, other: "LinePrefix") -> bool:
        """Whether the two strip the same prefix."""
        return self._pattern == other._pattern

    def strip(self, text: bytes) -> bytes:
        """The text without the prefix on each line, and without the closing quote of lines printed as `b'...'`."""
        if self._has_closing_quote:
            text = re.sub(rb"""(?m)(?:\\n)?['"]$""", b"", text)
        return self._pattern.sub(b"", text) if self._pattern else text


@cache
def _grep_file_name(extensions: tuple[str, ...]) -> re.Pattern[bytes]:
    """The pattern for the name that grep prints before a line when it searches several files."""
    endings = "|".join([r"log(?:\.\d{1,8})?", "out", "err", "txt", *extensions])
    return re.compile(rf"[^\s:]{{0,200}}\.(?:{endings})[:-](?=\S| {{2}})".encode())


def _find_layers(sample: bytes, file_name: re.Pattern[bytes]) -> list[re.Pattern[bytes]]:
    """The pattern for each layer of the sample's prefix, outermost first."""
    lines = [line for line in sample.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    layers: list[re.Pattern[bytes]] = []
    while len(layers) < _MAX_LAYERS and (layer := _outer_layer(lines, file_name)):
        layers.append(layer)
        lines = [line[match.end() :] if (match := layer.match(line)) else line for line in lines]
        lines = [line for line in lines if line.strip()]
    return layers


def _outer_layer(lines: list[bytes], file_name: re.Pattern[bytes]) -> re.Pattern[bytes] | None:
    """The pattern for what most of the lines start with, if that is a known kind of prefix."""
    middle = len(lines) // 2
    probe = lines[middle : middle + _PROBE_LINES]
    for pattern in (_QUOTE, _JOURNAL, file_name, _BYTES_LITERAL, _NUMBER, _INDENT):
        # Trying a few lines first spares clean logs most of the work.
        if len(lines) > _SHORT_SAMPLE_LINES and not any(map(pattern.match, probe)):
            continue
        matches = [match for match in map(pattern.match, lines) if match]
        if len(matches) * 2 <= len(lines):
            continue
        if pattern is _INDENT:
            if len(matches) >= len(lines) * _INDENTED_SHARE:
                # Only the indentation that they share is a prefix. The rest is the log's own.
                return re.compile(rb"[ \t]{1,%d}" % min(match.end() for match in matches))
        elif pattern is not _NUMBER or _are_line_numbers(matches):
            return pattern
    return None


def _are_line_numbers(matches: list[re.Match[bytes]]) -> bool:
    """Whether the numbers that start the lines keep rising. Pids, ranks, years and hours do not: they repeat."""
    if len(matches) == 1:
        # A lone number counts unless it seems to start a time or a date, or a space follows, as after a pid.
        rest_of_line = matches[0].string[matches[0].end() :]
        return not re.match(rb"\d\d[:-]| ", rest_of_line)
    numbers = [int(match[1]) for match in matches]
    rises = sum(1 for before, after in pairwise(numbers) if before < after)
    share = _RISING_SHARE_OF_MANY if len(numbers) >= _MANY_NUMBERS else _RISING_SHARE
    return rises >= (len(numbers) - 1) * share
