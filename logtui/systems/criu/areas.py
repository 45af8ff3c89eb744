"""The explanation of a CRIU error that no rule knows, from the source file and the system error that it names."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from logtui.logs.log_format import Description
from logtui.rules.templates import errno_words
from logtui.settings import Schema, Table, packaged, read_toml

_SOURCE_FILE = re.compile(r"(?:Error|Warn) {1,2}\(([\w./-]{1,80}):\d{1,6}\)")
_ERRNO_AT_END = re.compile(r"(?:(?:: |\()([A-Z][a-zA-Z/ -]{5,45})|[ (=](-(?!1\b)\d{1,3}|0xf{13}[0-9a-f]{3}))\)?$")
"""A system error as text, or as a system call's raw result. -1 is left out, as it stands for any failure."""


class Area(NamedTuple):
    """A part of CRIU's work, as areas.toml describes it."""

    files: Sequence[str]
    """Glob patterns for the source files that do this work."""
    doing: str
    """The words that follow "CRIU was". Empty for the area that stands for all others."""
    advice: str
    errors: Mapping[str, str]
    """What each system error means here, by its symbol."""

    def holds(self, source_file: str) -> bool:
        name = source_file.rpartition("/")[2]
        return any(fnmatchcase(source_file if "/" in pattern else name, pattern) for pattern in self.files)


def describe_error(line: str, message: str) -> Description:
    """What CRIU was doing when it logged the line, what the message's system error means there, and what to try."""
    location = _SOURCE_FILE.search(line)
    area = next(area for area in _areas() if area.holds(location[1] if location else ""))
    error = _system_error(message)
    meaning = area.errors.get(error.partition(" ")[0], "")
    return Description(
        detail="; ".join(filter(None, [area.doing and f"CRIU was {area.doing}", error])),
        advice=f"{meaning} {area.advice}".strip(),
    )


def _system_error(message: str) -> str:
    """The system error that ends a message, as "EEXIST (file exists)". Empty if there is none."""
    ending = _ERRNO_AT_END.search(message.strip())
    if not ending:
        return ""
    value = ending[1] or ending[2]
    value = str(_table()["spellings"].get(value, value))
    words = errno_words(value)
    return words if words != value else ""


@cache
def _table() -> Table:
    schema: Schema = {"advice": str, "spellings": dict, "errors": dict, "area": list}
    return read_toml(packaged("systems") / "criu" / "areas.toml", schema)


@cache
def _areas() -> list[Area]:
    """The areas in the order in which they are tried. The last holds every file."""
    table = _table()
    areas = [
        Area(area["files"], area["doing"], area["advice"], table["errors"] | area.get("errors", {}))
        for area in table["area"]
    ]
    return [*areas, Area(["*"], "", table["advice"], table["errors"])]
