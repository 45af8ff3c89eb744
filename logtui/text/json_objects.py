"""The objects in a JSON text, each with the lines that it stands on."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from logtui.support.errors import LogtuiError

_NEXT_OBJECT = re.compile(r"[\s,\[]*(?=\{)")


class JsonObject(NamedTuple):
    """A parsed object, with its text."""

    value: dict[str, Any]
    text: str
    first_line: int

    @property
    def lines(self) -> range:
        return range(self.first_line, self.first_line + self.text.count("\n") + 1)

    def line_of(self, pattern: str) -> int:
        """The line on which the first match of a pattern ends, or else the object's first."""
        found = re.search(pattern, self.text)
        return self.first_line + self.text.count("\n", 0, found.end() if found else 0)


def json_objects(text: str, start: int, first_line: int) -> Iterator[JsonObject]:
    """The objects that follow each other from an offset, as in an array. Raises `LogtuiError` for a damaged one."""
    decoder = json.JSONDecoder(strict=False)
    line = first_line + text.count("\n", 0, start)
    while gap := _NEXT_OBJECT.match(text, start):
        line += gap[0].count("\n")
        try:
            value, start = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            raise LogtuiError(f"its JSON is cut off or damaged from line {line:,} on") from None
        found = JsonObject(value, text[gap.end() : start], line)
        yield found
        line = found.lines[-1]
