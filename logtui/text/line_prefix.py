"""What chats, editors and grep put in front of every line."""

import re
from functools import cache
from itertools import pairwise

from logtui.patterns import lazy

_SAMPLE_LINES = 200
_QUOTE = lazy(rb"[ \t]{0,8}>(?: ?>){0,8} ?")
# Only before a line with a clock of its own. Elsewhere the journal's time is all that there is.
_JOURNAL = lazy(rb"[A-Z][a-z]{2} [ \d]\d [\d:.]{8,15} \S{1,100} [^\s:]{1,100}: (?=\(\d{2,9}\.\d{6}\))")
_NUMBER = lazy(rb" {0,9}(\d{1,10})(?:[:-]|\t| ?\| ?)")
_INDENT = lazy(rb"[ \t]{1,32}")
_BYTES_LITERAL = lazy(rb"""b['"]""")


class LinePrefix:
    """The prefix that most lines of a sample share, and that is no part of the log."""

    def __init__(self, sample: bytes, extensions: tuple[str, ...] = ()) -> None:
        """`extensions` are those of any logs that grep may have named, besides the usual ones."""
        lines = [line for line in sample.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
        layers: list[re.Pattern[bytes]] = []
        while len(layers) < 4 and (layer := _outer_layer(lines, _file_name(extensions))):
            layers.append(layer)
            lines = [line[match.end() :] if (match := layer.match(line)) else line for line in lines]
            lines = [line for line in lines if line.strip()]
        self._pattern = None
        if layers:
            self._pattern = re.compile(b"(?m)^" + b"".join(b"(?:%b)?" % layer.pattern for layer in layers))
        self._in_quotes = _BYTES_LITERAL in layers

    def is_like(self, other: "LinePrefix") -> bool:
        return self._pattern == other._pattern

    def strip(self, text: bytes) -> bytes:
        if self._in_quotes:
            text = re.sub(rb"""(?m)(?:\\n)?['"]$""", b"", text)
        return self._pattern.sub(b"", text) if self._pattern else text


@cache
def _file_name(extensions: tuple[str, ...]) -> re.Pattern[bytes]:
    """The name that grep prints before a line when it searches several files."""
    endings = "|".join([r"log(?:\.\d{1,8})?", "out", "err", "txt", *extensions])
    return re.compile(rf"[^\s:]{{0,200}}\.(?:{endings})[:-](?=\S| {{2}})".encode())


def _outer_layer(lines: list[bytes], file_name: re.Pattern[bytes]) -> re.Pattern[bytes] | None:
    for pattern in (_QUOTE, _JOURNAL, file_name, _BYTES_LITERAL, _NUMBER, _INDENT):
        # Three lines in a row without it rule it out, which spares clean logs most of the work.
        if len(lines) > 12 and not any(map(pattern.match, lines[len(lines) // 2 :][:3])):
            continue
        matches = [match for match in map(pattern.match, lines) if match]
        if len(matches) * 2 <= len(lines):
            continue
        if pattern is _INDENT:
            if len(matches) >= len(lines) * 0.95:
                return re.compile(rb"[ \t]{1,%d}" % min(match.end() for match in matches))
        elif pattern is not _NUMBER or _are_line_numbers(matches):
            return pattern
    return None


def _are_line_numbers(matches: list[re.Match[bytes]]) -> bool:
    """Pids, ranks, years and hours also start lines, but they repeat."""
    numbers = [int(match[1]) for match in matches]
    if len(numbers) == 1:
        return not re.match(rb"\d\d[:-]| ", matches[0].string[matches[0].end() :])
    rising = sum(before < after for before, after in pairwise(numbers))
    return rising >= (len(numbers) - 1) * 0.9 or (len(numbers) > 4 and rising >= (len(numbers) - 1) * 0.7)
