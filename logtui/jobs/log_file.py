"""A handle on one log of a diagnosed job, which holds no file open and can read the log again."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from logtui.model import LineRef, Quote, Unread
from logtui.support import formatting, limits
from logtui.support.background import Steps
from logtui.support.errors import LogtuiError, reason
from logtui.text.line_index import LineIndex, PastedLines
from logtui.text.line_prefix import LinePrefix
from logtui.text.line_set import lowest_bit
from logtui.text.query import SearchQuery


class LogFile(NamedTuple):
    """Where one of a job's logs is, and which of its lines are the job's."""

    name: str
    path: Path
    prefix: LinePrefix = LinePrefix()
    pasted: PastedLines | None = None
    only: tuple[int, ...] | None = None
    """The sorted numbers of the job's lines, in a log that many jobs share. None means every line."""
    is_shared: bool = False
    shared_index: LineIndex | None = None
    """The index of a shared log, which stays open for all jobs."""

    def first_match(self, query: SearchQuery, unread: list[str] | None) -> Steps[Quote | None]:
        """The first of the job's lines that matches. If the log cannot be read, a note is added to `unread`."""
        with self._opened(unread) as index:
            if index is None:
                return None
            if self.only is not None:
                lines = yield from self._own_lines(index)
                mask = query.mask("".join(f"{index.line(line)}\n" for line in lines).encode()) if lines else 0
                return self._quote(index, lines[lowest_bit(mask)]) if mask else None
            while index.grow(include_partial_line=True):
                block = index.blocks[-1]
                if mask := query.mask(index.text(block)):
                    return self._quote(index, block.first + lowest_bit(mask))
                yield
        return None

    def lines_around(self, line: int | None, distance: int) -> Steps[list[Quote]]:
        """The job's lines within `distance` of `line`, or of the log's end if that is None, the nearest first."""
        with self._opened() as index:
            if index is None:
                return []
            lines = yield from self._own_lines(index, math.inf if line is None else line + distance)
            middle = len(lines) if line is None or line not in lines else lines.index(line)
            positions = range(max(0, middle - distance), min(len(lines), middle + distance + 1))
            nearest_first = (lines[each] for each in sorted(positions, key=lambda position: abs(position - middle)))
            return [Quote(LineRef(self.name, each), index.line(each)) for each in nearest_first]
        return []

    def quote(self, line: int) -> Steps[Quote | None]:
        """One line as the file has it. None if there is no such line any more."""
        with self._opened() as index:
            if index is not None and line in (yield from self._own_lines(index, line)):
                return self._quote(index, line)
        return None

    def _own_lines(self, index: LineIndex, wanted: float = math.inf) -> Steps[Sequence[int]]:
        """The numbers of the job's lines, at least as far as the `wanted` one. The index is grown to hold them."""
        last = wanted if self.only is None else max(self.only, default=0)
        while index.last < last and index.grow(include_partial_line=True):
            yield
        return range(index.first, index.last + 1) if self.only is None else [n for n in self.only if n <= index.last]

    @contextmanager
    def _opened(self, unread: list[str] | None = None) -> Iterator[LineIndex | None]:
        """The log's index, or None if its file has gone. A failure to read it ends the `with` block quietly."""
        if self.shared_index:
            yield self.shared_index
            return

        def note(error: Exception) -> None:
            if unread is not None and not isinstance(error, FileNotFoundError | IsADirectoryError):
                unread.append(Unread(f"{self.name} cannot be searched: {reason(error)}"))

        try:
            index = LineIndex.open(self.path, self.prefix, self.pasted)
        except (OSError, LogtuiError) as error:
            note(error)
            yield None
            return
        with closing(index.reader):
            try:
                yield index
            except OSError as error:
                note(error)

    def _quote(self, index: LineIndex, line: int) -> Quote:
        return Quote(LineRef(self.name, line), formatting.shorten(index.original(line), limits.LINE_CHARACTERS))
