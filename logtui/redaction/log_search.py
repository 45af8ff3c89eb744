"""Going through a whole log, quickly, for the few parts that may give a secret or a user's name away."""

from collections.abc import Callable, Iterable, Iterator

from ahocorasick_rs import BytesAhoCorasick

from logtui.patterns import lazy
from logtui.text.control_characters import as_displayed

_HINTS = (
    b"pass pw token secret cred key auth jwt _pat login float mysql mariadb mongo redis ldap curl lftp smbclient sqlcmd "
    b"sqlplus ipmitool zip 7z identified cookie bearer user logname owner uid= home scratch /u/ arn: account @"
).split()
"""A line that names or places a secret holds one of these. A secret with a shape of its own is known anywhere."""
_SAME_SHAPE = bytes.maketrans(b"123456789bcdef", b"000000000aaaaa")
_MAX_SHAPES = 100_000

_KEY_START = lazy(r"-{4,5} ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY")
_KEY_END = lazy(r"-{4,5} ?END [A-Z0-9 ]{0,24}?PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_LINE = lazy(r"[A-Za-z0-9+/]{40,}={0,2}")
_LAST_KEY_LINE = lazy(r"(?<![\w+/])[A-Za-z0-9+/]{2,39}={0,2}$")
_MAX_KEY_LINES = 250


def search_log(chunks: Iterable[bytes], learn: Callable[[str], bool], learn_key_line: Callable[[str], None]) -> None:
    """Pass each line with a hint to `learn`, which says if it found anything, and each line of a private key's body.

    A line is skipped if it differs only in its numbers from one in which nothing was found.
    """
    hints = BytesAhoCorasick(_HINTS)
    barren: set[bytes] = set()
    keys = _KeyReader(learn_key_line)
    for chunk in chunks:
        if keys.is_in_key or b"PRIVATE KEY" in chunk:
            for text in _decoded(chunk).split("\n"):
                keys.read(text.rstrip())
        for line in _lines_with(hints, chunk):
            shape = line.translate(_SAME_SHAPE)
            if shape not in barren and not learn(_decoded(line)):
                if len(barren) > _MAX_SHAPES:
                    barren.clear()
                barren.add(shape)


def _lines_with(hints: BytesAhoCorasick, chunk: bytes) -> Iterator[bytes]:
    line_end = -1
    for _, start, _ in hints.find_matches_as_indexes(chunk.lower()):
        if start > line_end:
            line_end = chunk.find(b"\n", start) % (len(chunk) + 1)
            yield chunk[chunk.rfind(b"\n", 0, start) + 1 : line_end]


def _decoded(text: bytes) -> str:
    return as_displayed(text).decode(errors="replace").rstrip()


class _KeyReader:
    """A reader of lines that picks out the bodies of private keys, whatever stands before and after each line."""

    def __init__(self, on_key_line: Callable[[str], None]) -> None:
        self._on_key_line = on_key_line
        self._lines_left = 0
        self._previous = ""

    @property
    def is_in_key(self) -> bool:
        return self._lines_left > 0

    def read(self, line: str) -> None:
        if self.is_in_key:
            self._lines_left -= 1
            for body in _KEY_LINE.findall(line):
                self._on_key_line(body)
            if end := _KEY_END.search(line):
                self._lines_left = 0
                if last := _LAST_KEY_LINE.search(self._previous.removesuffix(line[end.end() :]).rstrip()):
                    self._on_key_line(last[0])
            self._previous = line
        elif _KEY_START.search(line) and not _KEY_END.search(line):
            self._lines_left, self._previous = _MAX_KEY_LINES, ""
