"""Taking the lines that come with every task out of a block, without a loop over them."""

import re
from itertools import accumulate, chain, compress, count, repeat
from operator import add, mul, not_, sub
from typing import Any, NamedTuple


class SkimmedLines(NamedTuple):
    """The matches that were taken out of a text, as lists that have one entry for each."""

    firsts: list[int]
    lasts: list[int]
    tasks: list[bytes | None]
    """The id of the task that each is about, if that matters."""
    successes: list[bytes | None]
    """A true value for each that says that its task has succeeded."""

    def with_task(self) -> tuple[list[int], list[str], list[bytes | None]]:
        """The first lines, the tasks and the successes of the matches that are about a task."""
        tasks = list(map(bytes.decode, filter(None, self.tasks)))
        return list(compress(self.firsts, self.tasks)), tasks, list(compress(self.successes, self.tasks))

    def without_task(self) -> list[int]:
        """The first lines of the matches that are about no task."""
        return list(compress(self.firsts, map(not_, self.tasks)))

    def part(self, start: int, end: int) -> "SkimmedLines":
        """The matches from one position in the lists up to another."""
        part = slice(start, end)
        return SkimmedLines(self.firsts[part], self.lasts[part], self.tasks[part], self.successes[part])


def skim(text: bytes, first_line: int, pattern: re.Pattern[bytes]) -> tuple[bytes, SkimmedLines]:
    """The text with the matching lines left blank, and the matches.

    The pattern must match an LF and then whole lines, without the last one's LF. It has the group `task`, and may have
    `success`. If it can match several lines, the group `lines` must hold all of the match.
    """
    pieces, stride = pattern.split(b"\n" + text), pattern.groups + 1
    kept = pieces[::stride]
    groups: dict[str, list[Any]] = {name: pieces[number::stride] for name, number in pattern.groupindex.items()}
    kept_heights = map(bytes.count, kept[:-1], repeat(b"\n"))
    if "lines" in groups:
        heights = list(map(bytes.count, groups["lines"], repeat(b"\n")))
        lasts = list(accumulate(map(add, kept_heights, heights), initial=first_line - 1))[1:]
        firsts = list(map(sub, map(add, lasts, repeat(1)), heights))
        rest = b"".join(chain.from_iterable(zip(kept, map(mul, [*heights, 0], repeat(b"\n")), strict=True)))
    else:
        firsts = lasts = list(map(add, accumulate(kept_heights), count(first_line)))
        rest = b"\n".join(kept)
    return rest[1:], SkimmedLines(firsts, lasts, groups["task"], groups.get("success") or [None] * len(firsts))
