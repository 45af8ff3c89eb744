"""Taking the lines that come with every task out of a block, without a loop over them."""

import re
from bisect import bisect_left
from itertools import accumulate, compress, count, repeat
from operator import add, not_
from typing import NamedTuple


class SkimmedLines(NamedTuple):
    """The lines that a pattern has taken out of a text."""

    numbers: list[int]
    tasks: list[bytes | None]
    """For each line, what the pattern's group captured: the id of the task that it is about, if that matters."""

    def with_task(self) -> tuple[list[int], list[str]]:
        """The numbers of the lines that have a task's id, and those ids."""
        return list(compress(self.numbers, self.tasks)), list(map(bytes.decode, filter(None, self.tasks)))

    def without_task(self) -> list[int]:
        return list(compress(self.numbers, map(not_, self.tasks)))

    def between(self, above: int, below: int) -> "SkimmedLines":
        """Those that lie between two other lines."""
        part = slice(bisect_left(self.numbers, above), bisect_left(self.numbers, below))
        return SkimmedLines(self.numbers[part], self.tasks[part])


def skim(text: bytes, first_line: int, pattern: re.Pattern[bytes]) -> tuple[bytes, SkimmedLines]:
    """The text with the matching lines left blank, and those lines.

    The pattern must have one group, and match an LF and the whole of the one line after it.
    """
    pieces = pattern.split(b"\n" + text)
    kept, tasks = pieces[::2], pieces[1::2]
    kept_lines_above = accumulate(map(bytes.count, kept[:-1], repeat(b"\n")))
    numbers = list(map(add, kept_lines_above, count(first_line)))
    return b"\n".join(kept)[1:], SkimmedLines(numbers, tasks)
