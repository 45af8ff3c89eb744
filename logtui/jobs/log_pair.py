"""Two logs compared as sets of lines, so that the order in which processes wrote them does not matter."""

from dataclasses import dataclass
from itertools import compress, islice

from logtui.jobs.line_kinds import NO_SLOT, BlockKinds, LogKinds, lines_in
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.support.background import Steps
from logtui.text.blocks import BlockCursor
from logtui.text.line_set import LineSet
from logtui.text.query import mask_of

LISTED_KINDS = 500
"""How many kinds of line are kept for each list."""
_LANDMARK_LETTERS = 6
"""How many letters the kind of a line must have, to show how far a log has got."""
_LANDMARK_SEARCH_LINES = 200


@dataclass
class ListedKind:
    """A kind of line that a comparison lists."""

    line: int
    """The first line of that kind."""
    count: int = 0
    """How many such lines there are. It is 0 if they were not counted."""


class LogPair:
    """One of a job's logs, whose lines are sorted into those that another log has too and those that are new.

    It keeps up as the job's log grows. Only the reading thread may call its methods; any may read the attributes.
    """

    def __init__(self, log: ScannedLog, log_range: LogRange, other: LogKinds) -> None:
        """`other` must have been read."""
        self.log = log
        self.log_range = log_range
        self.other = other
        self.new = LineSet(log.index)
        self.shared = LineSet(log.index)
        self.reached = 0
        """The last line that has been sorted."""
        self.shared_trouble: dict[bytes, ListedKind] = {}
        """The first kinds of error and warning that both logs have."""
        self.new_trouble: dict[bytes, ListedKind] = {}
        self.new_ordinary: dict[bytes, ListedKind] = {}
        self._is_matched = bytearray(other.size + 1)
        """Whether the kind in each of the other log's slots is the job's too. The last stands for `NO_SLOT`."""
        self._cursor = BlockCursor()

    def advance(self) -> bool:
        """Sort the lines of one more block, and say whether there was one."""
        log = self.log
        if not log.blocks or self._cursor.offset >= log.blocks[-1].offset + log.blocks[-1].size:
            return False
        number, block, known_lines = self._cursor.step(log.blocks)
        own, is_matched = BlockKinds(log, self.log_range, number), self._is_matched
        slots = self.other.slots(own.kinds)
        for slot in slots:
            is_matched[slot] = True
        lacking = set(compress(own.distinct, map(NO_SLOT.__eq__, slots))) if NO_SLOT in slots else set()
        skipped = own.first - block.first
        new = mask_of(list(map(lacking.__contains__, own.lines))) << skipped if lacking else 0
        shared = (((1 << len(own.lines)) - 1) << skipped) & ~new
        self.new.put(number, new)
        self.shared.put(number, shared)
        trouble, unseen = log.trouble_mask(number), -1 << known_lines
        _add_kinds(self.shared_trouble, own, shared & trouble & unseen, block.first)
        _add_kinds(self.new_trouble, own, new & trouble & unseen, block.first)
        if len(self.new_ordinary) < LISTED_KINDS:
            _add_kinds(self.new_ordinary, own, new & ~trouble & unseen, block.first, counts=False)
        self.reached = block.last
        return True

    def missing_kinds(self, first_line: int = 1, limit: int = LISTED_KINDS) -> Steps[list[ListedKind]]:
        """The first kinds of line with words that only the other log has, from one of its lines on."""
        other, listed = self.other, dict[bytes, ListedKind]()
        for number, firsts in enumerate(other.slots_by_block):
            if len(listed) >= limit:
                break
            if other.log.blocks[number].last >= first_line and not all(map(self._is_matched.__getitem__, firsts)):
                lines = [each for each in other.in_block(number).numbered() if each[0] >= first_line]
                for (line, kind), slot in zip(lines, other.slots(kind for _, kind in lines), strict=True):
                    if slot != NO_SLOT and not self._is_matched[slot] and _letters(kind):
                        listed.setdefault(kind, ListedKind(line))
            yield
        return list(islice(listed.values(), limit))

    def landmark_above(self, line: int) -> tuple[int, int] | None:
        """The nearest shared line with words above a line, and about where the other log has it.

        A line that repeats does not show how far that log had got, so the place is that of the nearest that does not.
        """
        own: BlockKinds | None = None
        nearest = None
        for _ in range(_LANDMARK_SEARCH_LINES):
            if not (line := self.shared.at_or_before(line - 1) or 0):
                break
            if own is None or line not in own:
                own = BlockKinds(self.log, self.log_range, self.log.index.block_at(line))
            if _letters(own[line]) >= _LANDMARK_LETTERS:
                nearest = nearest or (line, own[line])
                if own.lines.count(own.lines[line - own.first]) == 1:
                    return nearest[0], self._first_in_other(own[line])
        return (nearest[0], self._first_in_other(nearest[1])) if nearest else None

    def _first_in_other(self, kind: bytes) -> int:
        (slot,) = self.other.slots([kind])
        block = next(number for number, slots in enumerate(self.other.slots_by_block) if slot in slots)
        return next((number for number, each in self.other.in_block(block).numbered() if each == kind), 1)


def _letters(kind: bytes) -> int:
    return sum(map(str.isalpha, kind.decode(errors="replace")))


def _add_kinds(listed: dict[bytes, ListedKind], own: BlockKinds, mask: int, first: int, *, counts: bool = True) -> None:
    """Add the kinds of a mask's lines to a list, as far as that has room."""
    for line in lines_in(mask, first):
        if own[line] in listed or len(listed) < LISTED_KINDS:
            listed.setdefault(own[line], ListedKind(line)).count += counts
