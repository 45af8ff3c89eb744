"""The splitting of CRIU logs that were pasted one after another."""

import re
from collections.abc import Iterator, Sequence

from logtui.sources.encoding import decode

_HEADER = re.compile(r"[\s>]*\(00\.\d{6}\) (?:CRIU run id|Version: )")
_STAMP = re.compile(r"[\s>]*\(\d+\.\d+\) ")
_ENDING = re.compile(r"ing FAILED|finished successfully")
_CALLER_LINE = re.compile(r"[\s>]*\d{4}-\d\d-\d\d.\S+: ")
"""A dated line from the log of the program that ran CRIU, which people paste first."""
_CALLER_LINE_BYTES = 80
"""How much of a file's start is enough to tell whether it begins with such a line."""
_FINE_STAMP_CHARACTERS = len("99) ")
"""How much is cut from the end of a run's last timestamp, because its last line or two may be a little out of order."""


class CriuPasteSplitter:
    """A `PasteSplitter` that splits where CRIU's clock starts afresh, after a run's end or the log of CRIU's caller."""

    def is_in(self, sample: bytes) -> bool:
        return b") Version: " in sample or b"(criu/" in sample

    def may_hold_several(self, data: bytes) -> bool:
        return data.count(b") Version: ") > 1 or bool(_CALLER_LINE.match(decode(data[:_CALLER_LINE_BYTES])))

    def has_ended(self, text: str) -> bool:
        return bool(_ENDING.search(text))

    def later_starts(self, lines: Sequence[str]) -> Iterator[int]:
        has_split = may_start = False
        ended_at = ""
        for index, line in enumerate(lines):
            if stamp := _STAMP.match(line):
                if may_start and (not ended_at or _HEADER.match(line) or stamp[0] < ended_at):
                    yield index
                    has_split, may_start = True, False
                if _ENDING.search(line):
                    may_start, ended_at = True, stamp[0][:-_FINE_STAMP_CHARACTERS]
            elif not has_split and not ended_at and _CALLER_LINE.match(line):
                may_start = True
