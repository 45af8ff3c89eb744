"""The kinds of line in a log: lines are of one kind if they differ only in numbers, ids and dates.

An error keeps its numbers, which may be the very difference. A log may have millions of kinds, so they are made from a
whole block at once, and only their hashes are kept.
"""

import re
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange
from logtui.support import limits
from logtui.support.background import Steps
from logtui.text.timestamps import ISO_STAMP, MONTHS

NO_SLOT = -1

_TIME_OR_ID = re.compile(
    rf"{ISO_STAMP}|\b0x[0-9a-f]{{7,}}\b|\b[0-9a-f]{{8}}-[0-9a-f-]{{27}}\b|\b(?=[0-9]*[a-f])[0-9a-f]{{8,}}\b"
)
"""A timestamp, an address, a UUID or a hash."""
_ROUGH = bytes.maketrans(b"123456789", b"0" * 9)
"""The table that makes all digits one."""
_DATE_NAMES = (*MONTHS, "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_BACKWARD_NAMES = b"|".join(name.encode()[::-1] for name in _DATE_NAMES)
# A pattern is quick only if it starts with a fixed character, so what stands before a digit is sought backwards.
_AFTER_DIGIT = re.compile(rb"0\w*+(?:[-:., /]0\w*+|-[a-f]++(?=-))*+")
_BEFORE_DIGIT = re.compile(rb"0(?:[A-Za-z_]\w*+|(?:[ ,/-]{1,2}+(?:%b)\b){1,2})" % _BACKWARD_NAMES)
_HEX_LETTERS = re.compile(rb"[a-f](?<!\w.)[a-f](?:[a-f]{4,}+)?+\b")
"""A byte or a hash that happens to have no digit. Words such as "bad" and "added" are of the lengths between."""
_ERROR_MARK = b"\n"
"""What starts the kind of an error, and no other."""
_SLOTS_PER_KIND = 1.5


class BlockKinds:
    """The kinds of the lines that a block has in a range of its log."""

    def __init__(self, log: ScannedLog, log_range: LogRange, number: int) -> None:
        block = log.blocks[number]
        self.first = max(block.first, log_range.first)
        """The number of the first of those lines."""
        last = min(block.last, log_range.last or block.last)
        text = log.index.text_uncached(block) if self.first <= last else b""
        self.lines = text.translate(_ROUGH).split(b"\n")
        """Each line in a rough form, in which many are the same already."""
        del self.lines[max(0, last - block.first + 1) :], self.lines[: self.first - block.first]
        errors = {
            line - self.first: _ERROR_MARK + _masked_error(log, line).encode(errors="replace")
            for line in lines_in(log.errors.mask(number), block.first)
            if self.first <= line <= last
        }
        for position, kind in errors.items():
            self.lines[position] = kind
        ordinary = dict.fromkeys(self.lines)
        for kind in errors.values():
            ordinary.pop(kind, None)
        self.distinct = [*ordinary, *errors.values()]
        """Those of the `lines` that differ."""
        self.kinds = [*_without_ids(b"\n".join(ordinary)).split(b"\n")[: len(ordinary)], *errors.values()]
        """The kind of each of the `distinct` lines."""

    def __getitem__(self, line: int) -> bytes:
        return self._kind_of[self.lines[line - self.first]]

    def __contains__(self, line: int) -> bool:
        return 0 <= line - self.first < len(self.lines)

    def numbered(self) -> Iterator[tuple[int, bytes]]:
        return enumerate(map(self._kind_of.__getitem__, self.lines), self.first)

    @cached_property
    def _kind_of(self) -> dict[bytes, bytes]:
        return dict(zip(self.distinct, self.kinds, strict=True))


class LogKinds:
    """The kinds of line in a range of a log, in a hash table that takes a quarter of the memory of a set."""

    def __init__(self, log: ScannedLog, log_range: LogRange) -> None:
        """The log must have been scanned to its end."""
        self.log = log
        self.log_range = log_range
        self.slots_by_block: list[array[int]] = []
        """For each block, the slots of the kinds that first stand in it."""
        self._room = min(log.last_scanned_line + 1, limits.COMPARED_KINDS)
        self.size = int(_SLOTS_PER_KIND * self._room) + 1
        """How many slots it has, of which some are always free."""
        self._hashes = array("q", [0]) * self.size

    @property
    def is_cut(self) -> bool:
        """Whether the log has more kinds than are kept."""
        return not self._room

    def in_block(self, number: int) -> BlockKinds:
        return BlockKinds(self.log, self.log_range, number)

    def read(self) -> Steps[None]:
        for number in range(len(self.log.blocks)):
            if not self.is_cut:
                self.slots_by_block.append(self._add(self.in_block(number).kinds))
                yield

    def slots(self, kinds: Iterable[bytes]) -> list[int]:
        """The slot of each kind, or `NO_SLOT` for one that the log lacks."""
        hashes, size, slots = self._hashes, self.size, []
        for kind in kinds:
            value = hash(kind) or 1
            slot = value % size
            while (found := hashes[slot]) != value and found:
                slot = (slot + 1) % size
            slots.append(slot if found else NO_SLOT)
        return slots

    def _add(self, kinds: list[bytes]) -> "array[int]":
        """Keep one block's kinds, as far as there is room, and return the slots of those that are new."""
        hashes, size, room = self._hashes, self.size, self._room
        added: list[int] = []
        for kind in kinds:
            value = hash(kind) or 1  # 0 marks a free slot
            slot = value % size
            while (found := hashes[slot]) and found != value:
                slot = (slot + 1) % size
            if not found and room:
                hashes[slot] = value
                added.append(slot)
                room -= 1
        self._room = room
        return array("I", added)


def lines_in(mask: int, first: int) -> Iterator[int]:
    """The lines of a block's mask, given the block's first."""
    return (line for line, bit in enumerate(f"{mask:b}"[::-1], first) if bit == "1") if mask else iter(())


def _without_ids(text: bytes) -> bytes:
    """Lines in their rough form, without separators, hashes, dates, or any word that has a digit."""
    if time := _AFTER_DIGIT.match(text):  # most lines start alike, and this is far quicker than the patterns
        text = text.replace(b"\n%b " % time[0], b"\n")
    backwards = _AFTER_DIGIT.sub(b"0", text)[::-1]
    return _HEX_LETTERS.sub(b"", _BEFORE_DIGIT.sub(b"0", backwards)).translate(None, b"0 -:.,/")[::-1]


def _masked_error(log: ScannedLog, line: int) -> str:
    """A line's message with single spaces, and with `*` for times, ids and what its format calls volatile."""
    message = _TIME_OR_ID.sub("*", " ".join(log.parsed_line(line).message.split()))
    return log.format.volatile.sub("*", message) if log.format.volatile else message
